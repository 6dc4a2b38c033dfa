"""What an exploration found."""

import itertools
import math
from dataclasses import dataclass, field
from typing import Literal

from sidestep.core.grid import Cell

Outcome = Literal["reached", "unreachable", "stuck"]


@dataclass(frozen=True)
class Exploration:
    """In a micromouse maze, cells and lengths are in squares, and moves go from cell to cell.

    Attributes:
        outcome: "unreachable" only with a proof; "stuck" if the explorer gave up without one.
        walk: Every cell stepped on, from the start. Of Q-learning, only the last episode.
        route: The best path found from the start to a goal. Empty unless one was reached.
        route_length: Its length, with sqrt(2) for a diagonal. Infinite if there is no route.
        proven_shortest: What was seen rules out any shorter route.
        route_moves: The moves along the route.
        travel: All the moves that were made, in every episode and for the proof.
        proof_travel: Those of them made after the explorer's own walk.
        episodes: How often the explorer set out from the start.
    """

    outcome: Outcome
    walk: list[Cell] = field(repr=False)
    route: list[Cell] = field(repr=False)
    route_length: float
    proven_shortest: bool
    route_moves: int
    travel: int
    proof_travel: int
    episodes: int


def path_length(path: list[Cell]) -> float:
    return math.fsum(itertools.starmap(math.dist, itertools.pairwise(path))) if path else math.inf
