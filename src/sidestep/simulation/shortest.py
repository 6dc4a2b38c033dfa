"""The least cost of a trip with the map known, which is the yardstick for an agent's cost."""

import numpy as np

from sidestep.core.grid import Cell
from sidestep.core.map import Map
from sidestep.routing.chart import cell_at, new_chart, set_goals
from sidestep.routing.planner import new_planner


class Yardstick:
    """One planner serves every trip, and keeps its routes for as long as the goals stay."""

    def __init__(self, world: Map, moves: int) -> None:
        self._chart = new_chart(world.size, moves, world.blocked)
        self._planner = new_planner(self._chart)
        self._goals: tuple[Cell, ...] = ()
        self._last: tuple[Cell, float] | None = None

    def cost(self, start: Cell, goals: tuple[Cell, ...]) -> float:
        """Infinite if there is no way."""
        chart = self._chart
        if goals != self._goals:
            set_goals(chart, np.array(goals, np.int64))
            self._planner.restart(chart)
            self._goals, self._last = goals, None
        if self._last is None or self._last[0] != start:
            self._last = start, self._planner.cost_to_go(chart, cell_at(chart.state, *start))
        return self._last[1]
