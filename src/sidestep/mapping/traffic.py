"""The costmap's layer of traffic: how often movers are on each cell, and which way they leave it.

Where there is no room to pass, a toll is charged for the traffic that comes the other way.
"""

import math

import numpy as np

from sidestep.core.grid import FIRST_DIAGONAL, OPPOSITE, REST, SIDES_OF, UNSEEN, UP
from sidestep.jit.kernels import Array, inline, kernel
from sidestep.mapping.costmap import (
    SEEN,
    TRAVELLED,
    WALL,
    Costmap,
    cell_at,
    neighbour,
    note_price,
)

TRAFFIC_MEMORY = 20_000.0  # steps, in which the counts fade to 1 / e
PRIOR_WATCH = 40.0  # a cell starts as if it had been seen empty for so many steps
# Tolls are brought up to date in batches, so that planners have little to repair.
SWEEP_EVERY, SWEEP_CELLS = 16, 4096
LEAST_CHANGE = 0.25


@inline
def note_move(costmap: Costmap, cell: int, move: int) -> None:
    """A mover made a move from a cell."""
    traffic = costmap.traffic[cell]
    if not costmap.flags[cell] & TRAVELLED:
        costmap.flags[cell] |= TRAVELLED
        traffic.faded = costmap.state.clock
    traffic.flows[SIDES_OF[move, 0]] += np.float32(0.5)
    traffic.flows[SIDES_OF[move, 1]] += np.float32(0.5)
    if move != REST:
        traffic.last_move = move


@inline
def note_watch(costmap: Costmap, x: int, y: int, reach: int, view: Array) -> None:
    """A mover on any cell within `reach` would have been seen, unless the view hides it."""
    state, radius = costmap.state, len(view) // 2
    for row in range(max(y - reach, 0), min(y + reach + 1, state.height)):
        first = cell_at(state, 0, row)
        for column in range(max(x - reach, 0), min(x + reach + 1, state.width)):
            if reach > radius or view[row - y + radius, column - x + radius] != UNSEEN:
                costmap.traffic[np.uint64(first + column)].watched += np.float32(1)


@kernel
def sweep_tolls(costmap: Costmap, price: float, crowding: float, against: float) -> None:
    """Fade and price the next batch of cells. `price` is that of one mover a step, head on."""
    state, cells = costmap.state, len(costmap.flags)
    for _ in range(min(SWEEP_CELLS, cells)):
        state.swept = state.swept + 1 if state.swept + 1 < cells else 0
        if costmap.flags[state.swept] & TRAVELLED:
            _price(costmap, state.swept, price, crowding, against)


@inline
def _price(costmap: Costmap, cell: int, price: float, crowding: float, against: float) -> None:
    state, traffic, changed = costmap.state, costmap.traffic[cell], False
    kept = math.exp(min(traffic.faded - state.clock, 0) / TRAFFIC_MEMORY)
    traffic.faded, traffic.watched = state.clock, traffic.watched * kept
    total = 0.0
    for move in range(FIRST_DIAGONAL):
        traffic.flows[move] *= kept
        total += traffic.flows[move]
    for move in range(UP, FIRST_DIAGONAL):
        right = neighbour(state, cell, move % 4 + 1)
        is_narrow = costmap.flags[right] & costmap.flags[2 * cell - right] & WALL
        oncoming = traffic.flows[OPPOSITE[move]]
        toll = price * oncoming * is_narrow + crowding * total
        toll += against * max(oncoming - traffic.flows[move], 0)
        toll /= traffic.watched + PRIOR_WATCH
        if not costmap.flags[cell] & SEEN:  # its walls are forgotten, so its toll can only fade
            toll = traffic.tolls[move] * kept
        if abs(toll - traffic.tolls[move]) > LEAST_CHANGE * max(toll, 1.0):
            traffic.tolls[move], changed = toll, True
    if changed:
        note_price(costmap, cell)
