"""What every planner on a grid answers. Users know a planner of their own as an *explorer*."""

from typing import Any

from sidestep.jit.kernels import dispatched
from sidestep.mapping.costmap import Costmap


@dispatched
def restart(planner: Any, costmap: Costmap) -> None:
    """Drop all that was learned, as new goals or a forgotten map require."""


@dispatched
def revise(planner: Any, costmap: Costmap) -> None:
    """Take in the costmap's changes."""


@dispatched
def cost_to_go(planner: Any, costmap: Costmap, cell: int) -> float:
    """The cost of the cheapest route from a cell, or infinity."""
    raise NotImplementedError


@dispatched
def route_move(planner: Any, costmap: Costmap, cell: int) -> int:
    """The first move of that route, once it has been found. REST at a goal, or else NO_MOVE."""
    raise NotImplementedError
