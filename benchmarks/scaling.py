"""How time and memory grow with the map, the movers and the trips.

    python benchmarks/scaling.py

Each case runs in a new process, whose peak memory includes Python and its libraries. The maps are
generated rooms, and the movers are `steady`. The first trip goes from corner to corner, and the
rest are drawn at random. Times are CPU times, and include each trip's true shortest path.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from timing import measure

import sidestep
from sidestep import Navigator, Simulation
from sidestep.simulation.trips import Trip, random_trips, summarise
from sidestep.world.generators import arena, rooms


class Case(NamedTuple):
    side: int
    movers: int
    trips: int


CASES = {
    "Usual": Case(256, 500, 10),
    "Ten times the area": Case(810, 500, 10),
    "Ten times the movers": Case(256, 5000, 10),
    "Ten times the trips": Case(256, 500, 100),
    "Largest": Case(4096, 10_000, 3),
}


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def warm_up(agent: str) -> None:
    Simulation(arena(4, 4), 2).run(Navigator((4, 4), (3, 3), agent=agent), [((0, 0), (3, 3))])


def run_case(case: Case, agent: str) -> tuple[dict[str, Any], float, float]:
    warm_up(agent)
    world = rooms(case.side, case.side)
    trips = [Trip(world.start, world.goals), *random_trips(world, case.trips - 1)]
    began = time.process_time()
    simulation = Simulation(world, case.movers, "steady")
    summary = summarise(simulation.results(Navigator(world.size, (0, 0), agent=agent), trips))
    return summary, time.process_time() - began, peak_megabytes()


def run_compare(trips: int) -> float:
    sidestep.compare({"map": "arena:5x5", "agents": ["blind"], "trips": trips // 5}, workers=1)
    return peak_megabytes()


def in_new_process(function: Any, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def start_costs(side: int, agent: str) -> tuple[float, float]:
    """Microseconds for a whole trip of two steps: simulated, and through `reset` and `act`."""
    world, middle = arena(side, side), side // 2
    simulation, navigator = Simulation(world), Navigator(world.size, (0, 0), agent=agent)
    trips = [Trip((middle + n, middle), (middle + n + 1, middle + 1)) for n in range(20)]

    def simulate() -> int:
        return len(simulation.run(navigator, trips))

    def drive() -> int:
        for (x, y), goal in trips:
            navigator.reset(goal, forget_map=True)
            dx, dy = navigator.act((x, y))
            navigator.act((x + dx, y + dy))
        return len(trips)

    return 1e6 / measure(simulate).median, 1e6 / measure(drive).median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--agent", default="sidestep")
    agent, show = parser.parse_args().agent, partial(print, flush=True)
    in_new_process(warm_up, agent)  # a compiler's memory is no part of a case

    show("| Case | Map | Movers | Trips | Arrived | Steps | Seconds | µs a step | Peak MB |")
    show("| --- " * 9 + "|")
    for name, case in CASES.items():
        summary, seconds, peak = in_new_process(run_case, case, agent)
        steps, step_time = summary["steps"], 1e6 * seconds / summary["steps"]
        show(
            f"| {name} | {case.side} x {case.side} | {case.movers:,} | {case.trips} "
            f"| {summary['arrived']:.0%} | {steps:,} | {seconds:.2f} | {step_time:.1f} "
            f"| {peak:.0f} |"
        )

    show("\n| Trips in `compare` | Peak MB |\n| --- | --- |")
    in_new_process(warm_up, "blind")
    for trips in (5_000, 50_000):
        show(f"| {trips:,} | {in_new_process(run_compare, trips):.0f} |")

    show("\n| A new trip of two steps | Simulated, µs | Through `reset` and `act`, µs |")
    show("| --- " * 3 + "|")
    for side in (64, 512, 4096):
        show("| {0} x {0} | {1:,.0f} | {2:,.0f} |".format(side, *start_costs(side, agent)))


if __name__ == "__main__":
    main()
