"""Explorers that take unseen cells as free. If no route is left even so, none exists."""

import math
from typing import NamedTuple

from sidestep.core.compiled import component, inline
from sidestep.core.grid import NO_MOVE, REST
from sidestep.exploration.explorer import Explorer
from sidestep.routing.chart import Chart
from sidestep.routing.planner import Planner


@inline
def optimistic_length(planner: Planner, chart: Chart, cell: int) -> float:
    """No true route from the cell to a goal is shorter. Infinite if there can be none."""
    planner.revise(chart)
    return planner.cost_to_go(chart, cell)


@component
class Replanner(NamedTuple):
    """Follows a shortest route, and finds another whenever a wall cuts it."""

    planner: Planner

    def next_move(self, chart: Chart, cell: int) -> int:
        optimistic_length(self.planner, chart, cell)
        move = self.planner.route_move(chart, cell)
        return NO_MOVE if move == REST else move


@component
class Watchful(NamedTuple):
    """Lets another explorer walk until the chart proves that the goal is out of reach."""

    explorer: Explorer
    planner: Planner

    def next_move(self, chart: Chart, cell: int) -> int:
        has_news = chart.state.change_count > 0
        if has_news and optimistic_length(self.planner, chart, cell) == math.inf:
            return NO_MOVE
        return self.explorer.next_move(chart, cell)
