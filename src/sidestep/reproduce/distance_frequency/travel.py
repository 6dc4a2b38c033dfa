"""How far each explorer walks, on its own and for a proof."""

from typing import NamedTuple

import numpy as np

from sidestep.mazes.exploration.api import EXPLORERS, explore
from sidestep.reproduce.distance_frequency.mazes import solvable_mazes
from sidestep.reproduce.distance_frequency.timing import MAX_TRAINING_MOVES


class Travel(NamedTuple):
    """Means over the same mazes. Moves of explorers that gave up count too."""

    explorer: str
    shortest_moves: float
    own_moves: float
    reached: float  # shares of the mazes, at the end of its own walk
    found_shortest: float
    moves_with_proof: float


def measure_travel(size: tuple[int, int], count: int, seed: int) -> list[Travel]:
    rows: dict[str, list[tuple[float, ...]]] = {name: [] for name in EXPLORERS}
    for index, (maze, shortest) in enumerate(solvable_mazes(size, count, seed)):
        for name in EXPLORERS:
            own, proven = (
                explore(maze, explorer=name, prove=prove, seed=index, max_moves=MAX_TRAINING_MOVES)
                for prove in (False, True)
            )
            reached, found_shortest = own.outcome == "reached", own.route_length == shortest
            rows[name].append((shortest, own.travel, reached, found_shortest, proven.travel))
    return [Travel(name, *np.mean(rows[name], axis=0).tolist()) for name in EXPLORERS]
