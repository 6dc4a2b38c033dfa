"""The flow of a fleet along its own routes, and the toll that this puts on a move.

As in Guided-PIBT (Chen, Harabor, Li and Stuckey, 2024), a new route pays for going against the
others and for crowding them. One-way lanes then form wherever the traffic needs them. It also pays
for the cells where movers have often been seen, and for those where an agent has stopped.
"""

from typing import Annotated, NamedTuple

import numpy as np

from sidestep.core.cells import Numbering, neighbour
from sidestep.core.grid import OPPOSITE, REST
from sidestep.fleet.constants import (
    CROSSING,
    CROWDING,
    DODGE,
    HEAD_ON,
    MEETING,
    STEP,
    TRAFFIC_MEMORY,
    TURNING,
)
from sidestep.jit.kernels import Array, inline
from sidestep.jit.memory import lazy_zeros
from sidestep.jit.records import Float32, Int32, Record, Rows

LONGEST_ROUTE = 512  # moves; the rest of a route is too far off to count
WHOLE = 2**14  # a flow of one agent a step


class Route(Record):
    start: Int32  # a cell
    length: Int32
    share: Int32  # of a whole flow
    moves: Annotated[Array, np.uint8, LONGEST_ROUTE]


class Obstacle(Record):
    """What stands in the way on a cell, besides the flow."""

    toll: Int32  # in steps, for an agent that is not expected to leave soon
    since: Int32  # the step at which that was last raised
    movers: Float32  # the share of recent steps in which a mover was seen there, over `fading`


class FlowState(Record):
    scale: float  # of the product of three rates
    fading: float  # it shrinks at each step, which spares a pass over the map


class Flow(NamedTuple):
    state: FlowState
    rates: Array  # int32 [cell, move] by which routes enter it. REST holds the sum of all moves
    obstacles: Rows[Obstacle]  # [cell]


def new_flow(cells: int, moves: int, turning: bool) -> Flow:
    rates = lazy_zeros(cells * (moves + 1), np.int32).reshape(cells, -1)
    state = FlowState.new(scale=(TURNING if turning else 1) / WHOLE**3, fading=1)
    return Flow(state, rates, Obstacle.lazy_zeros(cells))


@inline
def toll(flow: Flow, cell: int, target: int, move: int) -> float:
    """The steps that an agent can expect to lose to others, on a move from cell to target.

    The fleet's part grows as the cube of its flow, since light traffic is dodged at almost no cost.
    The movers' part grows as the wait in a queue does: without bound, as the cell is always taken.
    """
    obstacle, entering = flow.obstacles[np.uint64(target)], flow.rates[np.uint64(target), REST]
    steps = float(obstacle.toll)
    if obstacle.movers:
        taken = min(obstacle.movers * flow.state.fading, 1 - 1 / TRAFFIC_MEMORY)
        steps += (DODGE + MEETING) / STEP * taken / (1 - taken)
    if entering:
        oncoming = flow.rates[np.uint64(cell), np.uint64(OPPOSITE[move])]
        crossing = entering - flow.rates[np.uint64(target), np.uint64(move)]
        meetings = HEAD_ON * oncoming + CROSSING * crossing + CROWDING * entering
        steps += flow.state.scale * meetings * entering * entering
    return float(steps)


def count_movers(flow: Flow, cells: Array) -> None:
    """Count a step in which movers were seen on these cells."""
    flow.state.fading *= 1 - 1 / TRAFFIC_MEMORY
    if flow.state.fading < 1e-20:
        shares = flow.obstacles["movers"]
        shares[np.flatnonzero(shares)] *= flow.state.fading
        flow.state.fading = 1
    if len(cells):
        flow.obstacles["movers"][cells] += 1 / (TRAFFIC_MEMORY * flow.state.fading)


@inline
def count_route(flow: Flow, grid: Numbering, route: Route, sign: int) -> None:
    """Add a route to the flow, or with a sign of -1 take it out."""
    cell = int(route.start)
    for index in range(route.length):
        move = route.moves[index]
        cell = neighbour(grid, cell, move)
        flow.rates[cell, move] += sign * route.share
        flow.rates[cell, REST] += sign * route.share
