"""The least cost of a trip with the map known, which is the yardstick for an agent's cost."""

import numpy as np

from sidestep.core.cells import cell_at
from sidestep.core.grid import Cell
from sidestep.core.map import Map
from sidestep.jit.kernels import Array, in_python
from sidestep.mapping.costmap import new_costmap
from sidestep.planning.incremental import blank_planner


class Yardstick:
    """One planner serves every trip, and keeps its routes for as long as the goals stay."""

    def __init__(self, world: Map, moves: int, costs: Array | None = None) -> None:
        self._costmap = new_costmap(world.size, moves, world.blocked, costs)
        self._planner = blank_planner(self._costmap)
        self._goals: tuple[Cell, ...] = ()
        self._last: tuple[Cell, float] | None = None

    def cost(self, start: Cell, goals: tuple[Cell, ...]) -> float:
        """Infinite if there is no way."""
        costmap = self._costmap
        if goals != self._goals:
            self._planner.set_goals(costmap, np.array(goals, np.int64))
            self._goals, self._last = goals, None
        if self._last is None or self._last[0] != start:
            cell = in_python(cell_at)(costmap.state, *start)
            self._last = start, self._planner.cost_to_go(costmap, cell)
        return self._last[1]
