"""The time of one `Navigator.act` among 100 movers packed into 21 x 21 cells."""

import sys
import time

import numpy as np

import sidestep
from sidestep.world.generators import arena

SIDE, MOVERS, TRIPS, TARGET_MICROSECONDS = 21, 100, 20, 1000
GOAL = (SIDE - 1, SIDE - 1)


def microseconds(habit: str, announce: bool) -> np.ndarray:
    simulation = sidestep.Simulation(arena(SIDE, SIDE), MOVERS, habit, announce=announce)
    navigator, times = sidestep.Navigator((SIDE, SIDE), GOAL), []
    for number in range(1 + TRIPS):
        simulation.begin((0, 0), number)
        navigator.reset(GOAL)
        while simulation.position != GOAL:
            observation, began = simulation.observe(), time.perf_counter()
            move = navigator.act(**observation)
            if number > 0:  # the first trip warms up
                times.append(time.perf_counter() - began)
            simulation.step(move)
    return 1e6 * np.array(times)


def main() -> int:
    print("| Movers | Median, µs | 5th to 95th percentile |\n| --- | --- | --- |")
    slowest = 0.0
    for habit, announce in (("random", False), ("random", True), ("steady", False)):
        low, median, high = np.percentile(microseconds(habit, announce), [5, 50, 95])
        name = habit + (", announced" if announce else "")
        print(f"| {name} | {median:.0f} | {low:.0f} to {high:.0f} |")
        slowest = max(slowest, median)
    return int(slowest >= TARGET_MICROSECONDS)


if __name__ == "__main__":
    sys.exit(main())
