"""Explorers that take unseen cells as free. If no route is left even so, none exists."""

import math
from typing import NamedTuple

from sidestep.core.grid import NO_MOVE
from sidestep.jit.kernels import component, inline
from sidestep.mapping.costmap import Costmap
from sidestep.mazes.exploration.explorer import Walker, next_move
from sidestep.planning.incremental import Planner
from sidestep.planning.planner import cost_to_go, revise
from sidestep.planning.tree import tree_move


@inline
def optimistic_length(planner: Planner, costmap: Costmap, cell: int) -> float:
    """No true route from the cell to a goal is shorter. Infinite if there can be none."""
    revise(planner, costmap)
    return cost_to_go(planner, costmap, cell)


@component
class Replanner(NamedTuple):
    """Follows a shortest route, and finds another whenever a wall cuts it."""

    planner: Planner

    def next_move(self, costmap: Costmap, cell: int) -> int:
        optimistic_length(self.planner, costmap, cell)
        return tree_move(self.planner, cell)


@component
class Watchful(NamedTuple):
    """Lets another explorer walk until the costmap proves that the goal is out of reach."""

    explorer: Walker
    planner: Planner

    def next_move(self, costmap: Costmap, cell: int) -> int:
        has_news = self.planner.state.read != costmap.state.logged
        if has_news and optimistic_length(self.planner, costmap, cell) == math.inf:
            return NO_MOVE
        return next_move(self.explorer, costmap, cell)
