"""How well the next moves of movers are predicted, and how collisions fall as the agent watches.

Trips run corner to corner of an open arena. The learner starts afresh for each habit and seed.
"""

import argparse
from collections import defaultdict

import numpy as np

import sidestep
from sidestep.world.generators import arena
from sidestep.world.habits import HABITS

SIDE, SIGHT = 21, 5
MOVERS, DENSE = 40, 100  # for the log loss, and for collisions, which need a crowd to be common
GOAL = (SIDE - 1, SIDE - 1)
BINS = np.array([0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1.001])


def predictions(habit: str, seed: int, trips: int) -> np.ndarray:
    """A row for each move of each mover well in sight: (chance, made, repeats its last move)."""
    simulation = sidestep.Simulation(arena(SIDE, SIDE), MOVERS, habit, sight=SIGHT, seed=seed)
    navigator, rows = sidestep.Navigator((SIDE, SIDE), GOAL, seed=seed), []
    for number in range(trips):
        simulation.begin((0, 0), number)
        navigator.reset(GOAL)
        while (here := simulation.position) != GOAL:
            move, before = navigator.act(**simulation.observe()), simulation.mover_cells
            if simulation.step(move):
                continue  # a collision undoes a mover's move
            made = simulation.mover_cells - before
            for mover in navigator.movers:
                if (
                    mover.last_move is not None
                    and np.abs(np.subtract(mover.cell, here)).max() < SIGHT
                ):
                    rows += [
                        (mover.chances.get(m, 0), m == tuple(made[mover.id]), m == mover.last_move)
                        for m in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))
                    ]
    return np.array(rows)


def losses(rows: np.ndarray) -> list[float]:
    """Log loss of "any move", "repeats" and the learner; then the learner's calibration error."""
    learned, made, repeats = rows.T
    kept = made[repeats == 1].mean()  # hindsight gives "repeats" its best constant
    forecasts = [np.full(len(rows), 0.2), np.where(repeats, kept, (1 - kept) / 4), learned]
    gaps = np.bincount(np.digitize(learned, BINS), learned - made)
    loss = [-np.log(np.maximum(forecast[made == 1], 1e-6)).mean() for forecast in forecasts]
    return [*loss, np.abs(gaps).sum() / len(rows)]


def collisions(habit: str, seed: int, trips: int) -> dict[str, float]:
    """Per trip, on the same trips: a new navigator for each, and one that has watched before."""
    simulation = sidestep.Simulation(
        arena(SIDE, SIDE), DENSE, habit, sight=SIGHT, max_steps=500, seed=seed
    )
    trip = [((0, 0), GOAL)]
    veteran = sidestep.Navigator((SIDE, SIDE), GOAL, seed=seed)
    simulation.run(veteran, trip * 10, first=trips)
    counts: dict[str, float] = defaultdict(float)
    for number in range(trips):
        agents = {
            "first trip": sidestep.Navigator((SIDE, SIDE), GOAL, seed=seed),
            "after 10 trips or more": veteran,
        }
        for name, agent in agents.items():
            counts[name] += simulation.run(agent, trip, first=number)[0].collisions / trips
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=40, help="for each count of collisions")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Habit | Any move | Repeats | Learned | Calibration error |\n" + "| --- " * 5 + "|")
    for habit in HABITS:
        figures = losses(predictions(habit, options.seed, 15))
        print(
            f"| {habit} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |", flush=True
        )
    print("\n| Habit | First trip | After 10 trips or more |\n" + "| --- " * 3 + "|")
    for habit in HABITS[3:]:
        counts = collisions(habit, options.seed, options.trips).values()
        print(f"| {habit} | " + " | ".join(f"{1000 * n:.0f}" for n in counts) + " |", flush=True)


if __name__ == "__main__":
    main()
