"""The mazes of the reproduction."""

import math
from collections.abc import Iterator

import numpy as np

from sidestep.core.map import Map
from sidestep.core.random import derive_seed
from sidestep.formats.text_maze import parse_maze
from sidestep.mazes.exploration.api import as_task
from sidestep.mazes.exploration.explorer import Briefing
from sidestep.mazes.exploration.maze import true_length

DENSITY = 0.3


def drawn(rows: str) -> Map:
    """A maze in the paper's letters, with a space between rows."""
    return parse_maze("maze", list(enumerate(rows.split(), 1)))


def letters(maze: Map) -> str:
    """The inverse of `drawn`."""
    assert maze.start is not None
    grid = np.where(maze.blocked, "B", ".")
    grid[maze.start[::-1]], grid[maze.goals[0][::-1]] = "S", "G"
    return " ".join(map("".join, grid))


def task_of(maze: Map) -> Briefing:
    return as_task(maze, None, None, 4)


# The paper's text describes these situations. Only the last can be rebuilt from it, by its moves.
SCATTERED = drawn("......BG ..B..... ....B.B. .B...... ...B.B.. .B...... S..B....")
DEAD_END = drawn("...G.... ........ ..BBB... ..B.B... ..B.B... ........ ...S....")
CIRCLE = drawn("....G... ........ .BBBBBB. .B....B. ........ ........ ....S...")
WALLED_OFF = drawn("BBBGB.. BBBBB.. BB.B... ..S....")


def solvable_mazes(size: tuple[int, int], count: int, seed: int) -> Iterator[tuple[Map, int]]:
    """Random walls, start and goal, each maze with the moves of its shortest route."""
    rng = np.random.default_rng(derive_seed(seed, f"mazes of {size}"))
    while count:
        blocked = rng.random(size[::-1]) < DENSITY
        start, goal = ((x, y) for y, x in rng.choice(np.argwhere(~blocked), 2, False).tolist())
        shortest = true_length(blocked, Briefing(size, start, (goal,)))
        if shortest < math.inf:
            count -= 1
            yield Map(blocked, start, (goal,)), int(shortest)
