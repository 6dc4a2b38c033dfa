"""How well the next moves of movers are predicted, and how collisions fall as the agent watches.

Trips run corner to corner of an open arena. The learner starts afresh for each habit and seed.
"""

import argparse

import numpy as np

import sidestep
from sidestep.core.intervals import interval
from sidestep.world.generators import arena
from sidestep.world.habits import HABITS

SIDE, SIGHT = 21, 5
MOVERS, DENSE = 40, 100  # for the log loss, and for collisions, which need a crowd to be common
GOAL = (SIDE - 1, SIDE - 1)
BINS = np.array([0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1.001])


def predictions(habit: str, seed: int, trips: int) -> np.ndarray:
    """A row for each move of each mover well in sight: (chance, made, repeats, is open)."""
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
                        (
                            mover.chances.get(m, 0),
                            m == tuple(made[mover.id]),
                            m == mover.last_move,
                            m in mover.open_moves,
                        )
                        for m in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))
                    ]
    return np.array(rows)


def scores(rows: np.ndarray) -> list[float]:
    """Log loss of "any move", "repeats" and the learner; then the calibration error of each."""
    learned, made, repeats, is_open = rows.T
    kept = made[repeats == 1].mean()  # hindsight gives "repeats" its best constant
    forecasts = [np.full(len(rows), 0.2), np.where(repeats, kept, (1 - kept) / 4), learned]
    loss = [-np.log(np.maximum(forecast[made == 1], 1e-6)).mean() for forecast in forecasts]
    # Bins are split by the kind of move too, or a constant base rate would look perfect.
    groups = (2 * repeats + is_open).astype(int)
    cells = [4 * np.digitize(forecast, BINS) + groups for forecast in forecasts]
    gaps = [np.bincount(cell, f - made) for cell, f in zip(cells, forecasts, strict=True)]
    return [*loss, *(np.abs(gap).sum() / len(rows) for gap in gaps)]


def collisions(habit: str, seed: int, trips: int) -> np.ndarray:
    """A row for each trip: with no learning, a new navigator, and one that has watched."""
    simulation = sidestep.Simulation(
        arena(SIDE, SIDE), DENSE, habit, sight=SIGHT, max_steps=500, seed=seed
    )
    trip, rows = [((0, 0), GOAL)], []
    unlearning = sidestep.Navigator((SIDE, SIDE), GOAL, seed=seed, predictor="repeat")
    veteran = sidestep.Navigator((SIDE, SIDE), GOAL, seed=seed)
    simulation.run(veteran, trip * 10, first=trips)
    for number in range(trips):
        agents = unlearning, sidestep.Navigator((SIDE, SIDE), GOAL, seed=seed), veteran
        rows.append([simulation.run(agent, trip, first=number)[0].collisions for agent in agents])
    return np.array(rows)


def show(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=200, help="for each count of collisions")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    names = ("any move", "repeats", "learned")
    show("Habit", *(f"{measure}: {name}" for measure in ("Loss", "Error") for name in names))
    show(*["---"] * 7)
    for habit in HABITS:
        show(habit, *(f"{x:.3f}" for x in scores(predictions(habit, options.seed, 15))))
    print()
    show("Habit", "No learning", "First trip", "After 10 trips or more")
    show(*["---"] * 4)
    for habit in HABITS[3:]:
        means, margins = interval(1000 * collisions(habit, options.seed, options.trips))
        show(habit, *(f"{mean:,.0f} ± {by:,.0f}" for mean, by in zip(means, margins, strict=True)))


if __name__ == "__main__":
    main()
