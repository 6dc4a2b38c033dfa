"""The time of a step among 100 movers packed into 21 x 21 cells: through `act`, and simulated.

It uses only what release 0.1.0 has too, so it measures that as well when run with its Python.
"""

import time

import numpy as np

import sidestep
from sidestep.world.generators import arena

SIDE, MOVERS, TRIPS, MAX_STEPS = 21, 100, 20, 300
GOAL = (SIDE - 1, SIDE - 1)


def microseconds(habit: str, announce: bool) -> tuple[np.ndarray, float]:
    """The CPU time of each `act`, and the mean time of a whole step in the simulator."""
    world = arena(SIDE, SIDE)
    simulation = sidestep.Simulation(world, MOVERS, habit, announce=announce, max_steps=MAX_STEPS)
    navigator, times = sidestep.Navigator((SIDE, SIDE), GOAL), []
    for number in range(1 + TRIPS):
        simulation.begin((0, 0), number)
        navigator.reset(GOAL)
        for _ in range(MAX_STEPS):
            if simulation.position == GOAL:
                break
            observation, began = simulation.observe(), time.thread_time()
            move = navigator.act(**observation)
            if number > 0:  # the first trip warms up
                times.append(time.thread_time() - began)
            simulation.step(move)
    simulation.run(navigator, [((0, 0), GOAL)])
    began = time.thread_time()
    steps = sum(result.steps for result in simulation.run(navigator, [((0, 0), GOAL)] * TRIPS))
    return 1e6 * np.array(times), 1e6 * (time.thread_time() - began) / steps


def main() -> None:
    print("| Movers | `act`, median µs | 5th to 95th percentile | Simulated, mean µs |")
    print("| --- " * 4 + "|")
    for habit, announce in (("random", False), ("random", True), ("steady", False)):
        times, simulated = microseconds(habit, announce)
        low, median, high = np.percentile(times, [5, 50, 95])
        name = habit + (", announced" if announce else "")
        print(f"| {name} | {median:.0f} | {low:.0f} to {high:.0f} | {simulated:.0f} |")


if __name__ == "__main__":
    main()
