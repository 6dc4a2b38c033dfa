"""The cell to make for when a goal is a wall, or is walled off."""

import numpy as np

from sidestep.core.cells import neighbour, position_of
from sidestep.core.grid import Cell
from sidestep.jit.kernels import Array, as_index, kernel
from sidestep.mapping.costmap import Costmap, can_move


def nearest_reachable(
    costmap: Costmap, start: int, goals: Array, barred: Array | None = None
) -> Cell:
    """Of the cells that `start` can reach, the nearest to a goal in a straight line.

    Of equals it is the fewest steps away. `goals` holds int64 `(x, y)` rows.
    `barred` is a uint16 for each cell, with a bit for each move from it that is forbidden.
    """
    queue, reached = np.empty(len(costmap.flags), np.int32), np.zeros(len(costmap.flags), bool)
    barred = np.zeros(len(reached), np.uint16) if barred is None else barred
    nearest = _flood(costmap, barred, int(start), goals, queue, reached)
    y, x = divmod(nearest, int(costmap.state.stride))
    return x - 1, y - 1


@kernel
def _flood(
    costmap: Costmap, barred: Array, start: int, goals: Array, queue: Array, reached: Array
) -> int:
    """Breadth first, so the first of equals is the fewest steps away."""
    queue[0], reached[start], done, count = start, True, 0, 1
    nearest, least = start, 2**62
    while done < count and least > 0:
        cell, done = as_index(queue[done]), done + 1
        x, y = position_of(costmap.state, cell)
        for goal in goals:
            squared = (goal[0] - x) ** 2 + (goal[1] - y) ** 2
            if squared < least:
                nearest, least = cell, squared
        for move in range(1, costmap.state.moves + 1):
            near = neighbour(costmap.state, cell, move)
            if not reached[near] and can_move(costmap, cell, move) and not barred[cell] >> move & 1:
                queue[count], reached[near], count = near, True, count + 1
    return nearest
