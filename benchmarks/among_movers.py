"""Safety and cost of the default navigator, in packed arenas and on two Moving AI maps.

    python benchmarks/among_movers.py DATA

It uses only what release 0.1.0 has too, so it measures that as well when run with its Python.
"""

import argparse
from pathlib import Path

import numpy as np

import sidestep
from sidestep.core.intervals import interval
from sidestep.formats.movingai import load_scenario
from sidestep.simulation.trips import summarise
from sidestep.world.generators import arena

SIDE = 21
HABITS = ("random", "steady", "errands", "patrols", "circling", "lanes", "mixture", "changing")
MAPS = {"warehouse-10-20-10-2-1": 150, "room-32-32-4": 20}  # with their movers
MAX_STEPS = 1000


def worlds(data: Path, trips: int):
    """A name, a map, its trips, and the arguments of its simulation."""
    packed = arena(SIDE, SIDE), [((0, 0), (SIDE - 1, SIDE - 1))] * trips
    for movers in (100, 50):
        yield f"Arena, {movers} random, announced", *packed, {"movers": movers, "announce": True}
    for habit in HABITS:
        yield f"Arena, 50 {habit}", *packed, {"movers": 50, "habit": habit}
    for habit in ("patrols", "circling"):
        yield f"Arena, 100 {habit}", *packed, {"movers": 100, "habit": habit}
    for name, movers in MAPS.items():
        world = sidestep.load_map(data / "movingai" / f"{name}.map")
        scenario = next((data / "movingai").glob(f"{name}*.scen"))
        problems = [(one.start, one.goal) for one in load_scenario(scenario, world, trips // 2)]
        yield (
            f"{name}, {movers} on errands",
            world,
            problems,
            {"movers": movers, "habit": "errands"},
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="a folder that holds movingai/")
    parser.add_argument("--trips", type=int, default=200, help="for each seed; half on the maps")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--agent", default="sidestep")
    options = parser.parse_args()
    print("| World | Arrived | Clean | Collisions | Cost |\n" + "| --- " * 5 + "|")
    for name, world, trips, settings in worlds(options.data, options.trips):
        runs = []
        for seed in range(options.seeds):
            simulation = sidestep.Simulation(world, max_steps=MAX_STEPS, seed=seed, **settings)
            navigator = sidestep.Navigator(world.size, trips[0][1], seed=seed, agent=options.agent)
            runs.append(simulation.run(navigator, trips))
        total = summarise(result for run in runs for result in run)
        rates = np.array([summarise(run)["collisions_per_1000_trips"] for run in runs])
        collisions, margin = interval(rates)
        print(
            f"| {name} | {total['arrived']:.3f} | {total['clean']:.3f} "
            f"| {collisions:,.0f} ± {margin:,.0f} | {total['cost_over_shortest']:.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
