"""Distances to every cell of a maze, and the straightest of its shortest routes."""

from collections.abc import Iterable

import numpy as np

from sidestep.core.compiled import Array, kernel
from sidestep.core.grid import LEFT, MOVES, REST, UP, Cell
from sidestep.routing.chart import IMPASSABLE, Chart, as_grid, cell_at
from sidestep.routing.planner import Planner

SIDES = range(UP, LEFT + 1)


def cell_distances(planner: Planner, chart: Chart) -> Array:
    """The moves from each maze cell to the planner's goal, indexed from the top left."""
    distances = np.zeros((chart.state["height"] // 2, chart.state["width"] // 2))
    _measure(planner, chart, distances)
    return distances


@kernel
def _measure(planner: Planner, chart: Chart, distances: Array) -> None:
    planner.revise(chart)
    for row in range(distances.shape[0]):
        for column in range(distances.shape[1]):
            cell = cell_at(chart.state, 2 * column + 1, 2 * row + 1)
            distances[row, column] = planner.cost_to_go(chart, cell) / 2


def straightest_route(planner: Planner, chart: Chart, origins: Iterable[Cell]) -> list[int]:
    """Of the shortest routes from any of some squares to the planner's goal, the moves of one
    with the fewest turns. Some route must exist."""
    distances, flags = cell_distances(planner, chart), as_grid(chart, chart.flags)
    remaining = {(x, y): distances[y // 2, x // 2] for x, y in origins}
    length = min(remaining.values())
    # For each square and heading at one distance: the turns and moves of the best way there.
    ways: dict[tuple[Cell, int], tuple[int, list[int]]] = {
        (square, REST): (0, []) for square, distance in remaining.items() if distance == length
    }
    for distance in reversed(range(int(length))):
        earlier, ways = ways, {}
        for ((x, y), heading), (turns, moves) in earlier.items():
            for move in SIDES:
                dx, dy = MOVES[move]
                is_open = not flags[y + dy, x + dx] & IMPASSABLE
                if is_open and distances[y // 2 + dy, x // 2 + dx] == distance:
                    pose = (x + 2 * dx, y + 2 * dy), move
                    way = turns + (move != heading), [*moves, move]
                    ways[pose] = min(ways.get(pose, way), way)
    return min(ways.values())[1]
