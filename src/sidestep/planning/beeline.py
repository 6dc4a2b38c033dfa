"""The first paper's goal seeking, which knows the goal's position and nothing of walls."""

import math
from typing import NamedTuple

from sidestep.core.grid import NO_MOVE
from sidestep.jit.kernels import component
from sidestep.mapping.costmap import Costmap, offset_to_goals


@component
class Beeline(NamedTuple):
    """An explorer whose cost to go is the Euclidean distance. It suits only open arenas."""

    scale: float = 1.0  # the paper gives none

    def restart(self, costmap: Costmap) -> None:
        costmap.state.change_count = 0

    def revise(self, costmap: Costmap) -> None:
        costmap.state.change_count = 0

    def cost_to_go(self, costmap: Costmap, cell: int) -> float:
        dx, dy = offset_to_goals(costmap.state, cell)
        return self.scale * math.sqrt(dx * dx + dy * dy)

    def route_move(self, costmap: Costmap, cell: int) -> int:
        return NO_MOVE
