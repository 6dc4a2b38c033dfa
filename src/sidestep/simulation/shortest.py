"""The least cost of a trip with the map known, which is the yardstick for an agent's cost."""

import numpy as np

from sidestep.core.grid import Cell
from sidestep.core.map import Map
from sidestep.routing.chart import cell_at, new_chart, set_goals
from sidestep.routing.planner import new_planner


def shortest_cost(world: Map, start: Cell, goals: tuple[Cell, ...], moves: int) -> float:
    """Infinite if there is no way."""
    chart = new_chart(world.size, moves, world.blocked)
    set_goals(chart, np.array(goals, np.int64))
    return new_planner(chart).cost_to_go(chart, cell_at(chart.state, *start))
