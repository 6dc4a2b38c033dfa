"""One cheapest route across a known map, for programs that need no agent."""

import functools
import threading
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.core import checks
from sidestep.core.cells import cell_at, neighbour, position_of
from sidestep.core.errors import Unreachable
from sidestep.core.grid import NO_MOVE, REST, Cell
from sidestep.core.map import Map, as_map
from sidestep.core.terrain import as_costs
from sidestep.jit.kernels import Array, kernel
from sidestep.jit.memory import lazy_zeros
from sidestep.mapping.costmap import Costmap, new_costmap
from sidestep.planning.incremental import Planner, new_planner_state
from sidestep.planning.planner import cost_to_go, set_goals
from sidestep.planning.tree import Node, tree_move


def find_route(
    world: Map | ArrayLike,
    start: Cell,
    goal: Cell | Collection[Cell],
    moves: int = 4,
    *,
    costs: ArrayLike | None = None,
) -> NDArray[np.int64]:
    """The `(x, y)` rows of a cheapest route, from the start to the nearest goal.

    The arguments are those of a `Navigator`.

    Raises:
        Unreachable: The walls leave no way.
    """
    world = as_map(world)
    terrain = None if costs is None else as_costs(costs, world.size)
    walls = world.blocked if terrain is None else world.blocked | np.isinf(terrain)
    x, y = checks.as_cell(start, "start", world.size, walls)
    goals = np.array(checks.as_goals(goal, world.size, walls), np.int64)
    costmap = new_costmap(world.size, checks.move_count(moves), walls, terrain)
    planner, route = _workspace(len(costmap.flags), threading.get_ident())
    if not (length := _trace(planner, costmap, goals, x, y, route)):
        raise Unreachable(f"the walls leave no way from {(x, y)} to the goal")
    return route[:length].copy()


@functools.lru_cache(maxsize=1)
def _workspace(cells: int, thread: int) -> tuple[Planner, Array]:
    """Kept for the thread's next call, as to clear a map's nodes can take as long as a search."""
    planner = Planner(new_planner_state(goes_straight=True), Node.lazy_zeros(cells))
    return planner, lazy_zeros(2 * cells, np.int64).reshape(cells, 2)


@kernel
def _trace(planner: Planner, costmap: Costmap, goals: Array, x: int, y: int, route: Array) -> int:
    cell, length = cell_at(costmap.state, x, y), 0
    set_goals(planner, costmap, goals)
    planner.nodes[cell].arrived_by = REST  # or an earlier search would break this one's ties
    if cost_to_go(planner, costmap, cell) == np.inf:
        return 0
    while True:
        route[length, 0], route[length, 1] = position_of(costmap.state, cell)
        move, length = tree_move(planner, cell), length + 1
        if move == NO_MOVE:
            return length
        cell = neighbour(costmap.state, cell, move)
