"""The cost of each cell at each time in the window, for fear of movers.

At the next step it is the chance of a collision, times its price. Later an agent will see a mover
coming and can wait, so the cost is only the time that it may lose, over futures drawn at random.
"""

from typing import NamedTuple

import numpy as np

from sidestep.fleet.constants import COLLISION, DODGE, HORIZON, MEETING
from sidestep.fleet.moves.window import NOBODY, Window, occupant
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.jit.memory import lazy_zeros
from sidestep.jit.records import Record
from sidestep.predict.forecast import Forecast, share_of

MOST_RISK = 2**16 - 1


class HazardsState(Record):
    count: int
    collision: float


class Hazards(NamedTuple):
    state: HazardsState
    marked: Array  # int64: the entries of the window's risks that are not 0


def new_hazards(cells: int, caution: float) -> Hazards:
    state = HazardsState.new(collision=caution * COLLISION)
    return Hazards(state, lazy_zeros(HORIZON * cells, np.int64))


@kernel
def mark_hazards(hazards: Hazards, window: Window, forecast: Forecast) -> None:
    """Replace the window's risks. The window must have been advanced."""
    for index in range(hazards.state.count):
        window.risks.flat[hazards.marked[index]] = 0
    hazards.state.count, collision = 0, hazards.state.collision
    window.state.risky = HORIZON if forecast.counts[0] else 0
    for arrival in forecast.arrivals[0, : forecast.counts[0]]:
        origin, cell = as_index(arrival.origin), as_index(arrival.cell)
        _add(hazards, window, cell, 0, collision * arrival.chance)
        if occupant(window, cell, 0) != NOBODY and origin != cell:  # they must not exchange cells
            _add(hazards, window, origin, 0, collision * arrival.chance)
    for step in range(1, HORIZON):
        share = share_of(forecast, step)
        for arrival in forecast.arrivals[step, : forecast.counts[step]]:
            origin, cell = as_index(arrival.origin), as_index(arrival.cell)
            if cell != origin:
                cost = min(collision * arrival.chance, DODGE) + MEETING * arrival.chance
                _add(hazards, window, cell, step, share * cost)
            # To enter the cell that it is leaving is to meet it, or to follow too closely.
            cost = 0.0 if arrival.in_passing else (DODGE + MEETING) * arrival.chance
            _add(hazards, window, origin, step, share * cost)


@inline
def _add(hazards: Hazards, window: Window, cell: int, time: int, cost: float) -> None:
    before = window.risks[time, cell]
    window.risks[time, cell] = int(min(before + cost + 0.5, MOST_RISK))
    if before == 0 and window.risks[time, cell] > 0:
        hazards.marked[hazards.state.count] = time * window.risks.shape[1] + cell
        hazards.state.count += 1
