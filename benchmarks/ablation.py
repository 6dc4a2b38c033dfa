"""What each part of the default navigator adds: it is switched off, and all else is kept.

python benchmarks/ablation.py
"""

import argparse
import math
from functools import partial

import numpy as np
from everyday import score

from sidestep import Map, Navigator, Simulation, Value
from sidestep.predict.learned import MOST_EVIDENCE
from sidestep.predict.motion_model import RECALL_ROW, RIVALS_ROW
from sidestep.simulation.trips import random_trips, summarise
from sidestep.training.gradients import new_optimiser
from sidestep.world.generators import arena, warehouse

SCENES = (
    "A slow guard at the only door",
    "A guard in a passage with a bay",
    "Two navigators, two rooms",
)
ARENA, CORNERS = arena(21, 21), ((0, 0), (20, 20))
CROWDS = {
    "Arena, 100 patrols": (ARENA, 100, "patrols"),
    "Arena, 50 random": (ARENA, 50, "random"),
    "Warehouse, 30 on errands": (warehouse(61, 31, 7), 30, "errands"),
}
UNTRAINED = Value(new_optimiser(np.random.default_rng(0))[[0, 0]], {})
TUNINGS = {
    "Nothing": {},
    "Memory": {},
    "Search": {"horizon": 0},
    "Conventions": {"near": 0, "keep_right": 0},
    "Training: random weights": {},
    "Tolls": {},
    "Inertia": {"inertia": 0},
    "Blur": {"blur": 0},
    "The route's bonus": {"route_bonus": 0},
    "Less trust in a dense crowd": {"least_trust": 1},
    "Counting those met of late": {"lately": 1},
    "The falling price": {"patience": math.inf},
}


def without(part: str, *arguments) -> Navigator:
    navigator = Navigator(*arguments, value=UNTRAINED if part.startswith("Training") else None)
    for name, value in TUNINGS[part].items():
        navigator.parts.choice.tuning[name] = value
    if part == "Memory":  # a recalled move gets no weight, as if it had long proved worthless
        navigator.parts.model.factors[:, RECALL_ROW:RIVALS_ROW] = 1
        navigator.parts.model.evidence[:, RECALL_ROW:RIVALS_ROW] = MOST_EVIDENCE
    navigator.parts.switches.layers = part != "Tolls"
    return navigator


def cross(part: str, world: Map, movers: int, habit: str, count: int) -> str:
    trips = [CORNERS] * count if world is ARENA else random_trips(world, count)
    simulation = Simulation(world, movers, habit, max_steps=500)
    total = summarise(simulation.run(without(part, world.size, trips[0][1]), trips))
    return f"{1 - total['clean']:.1%} at {total['cost_over_shortest']:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--trips", type=int, default=500)
    options = parser.parse_args()
    columns = ["Without", *SCENES, *CROWDS]
    print("| " + " | ".join(columns) + " |\n" + "| --- " * len(columns) + "|")
    for part in TUNINGS:
        cells = [score(family, options.scenes, 4, partial(without, part)) for family in SCENES]
        cells += [cross(part, *crowd, options.trips) for crowd in CROWDS.values()]
        print(f"| {part} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
