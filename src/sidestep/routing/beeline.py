"""The first paper's goal seeking, which knows the goal's position and nothing of walls."""

import math
from typing import NamedTuple

from sidestep.core.compiled import component
from sidestep.core.grid import NO_MOVE
from sidestep.routing.chart import Chart, offset_to_goals


@component
class Beeline(NamedTuple):
    """An explorer whose cost to go is the Euclidean distance. It suits only open arenas."""

    scale: float = 1.0  # the paper gives none

    def restart(self, chart: Chart) -> None:
        chart.state.change_count = 0

    def revise(self, chart: Chart) -> None:
        chart.state.change_count = 0

    def cost_to_go(self, chart: Chart, cell: int) -> float:
        dx, dy = offset_to_goals(chart.state, cell)
        return self.scale * math.sqrt(dx * dx + dy * dy)

    def route_move(self, chart: Chart, cell: int) -> int:
        return NO_MOVE
