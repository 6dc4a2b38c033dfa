"""What the explorer tells the avoider: the places near the agent, each with its cost to go."""

from typing import Any, NamedTuple

import numpy as np

from sidestep.core.compiled import Array, Record, composite, inline, new_record, record_type
from sidestep.core.grid import DX, DY, MOVE_COUNT, OPPOSITE, REST
from sidestep.core.window import CENTRE, SPOT_STEP, SPOTS
from sidestep.routing.chart import GOAL, IMPASSABLE, Chart, can_move, cell_at, neighbour

MAX_DEPTH = 14
MAX_PLACES = 256
NO_PLACE = -1

PLACE = record_type(
    cost=np.float64,
    cell=np.int32,
    spot=np.int16,
    is_end=np.bool_,  # a goal, or on the rim of the survey
    links=(np.int16, MOVE_COUNT),  # the place that each move leads to, or NO_PLACE
)
GUIDANCE_STATE = record_type(
    route_move=np.int64,  # the explorer's own choice, or NO_MOVE if it has none
    stalled=np.int64,  # steps since the agent last got nearer its goal
    count=np.int64,
    depth=np.int64,
    within=(np.int64, MAX_DEPTH + 1),  # how many places lie within each number of moves
)


class Guidance(NamedTuple):
    state: Record
    places: Array  # PLACE, nearest first; the agent stands on the first
    place_at: Array  # int16 [spot]; stale entries are told by their place's own spot


def new_guidance() -> Guidance:
    return Guidance(
        new_record(GUIDANCE_STATE), np.zeros(MAX_PLACES, PLACE), np.zeros(SPOTS, np.int16)
    )


@composite
def survey(
    explorer: Any, chart: Chart, guidance: Guidance, cell: int, depth: int, enough: int
) -> None:
    """List the places within `depth` moves of a cell, or fewer moves once there are `enough`."""
    _spread(chart, guidance, cell, depth, enough)
    for index in range(guidance.state.count):
        guidance.places[index].cost = explorer.cost_to_go(
            chart, np.int64(guidance.places[index].cell)
        )


@inline
def _spread(chart: Chart, guidance: Guidance, start: int, depth: int, enough: int) -> None:
    state, first = guidance.state, 0
    state.count = state.depth = 0
    _add_place(guidance, start, CENTRE)
    state.within[0] = 1
    while state.depth < depth and first < state.count < enough:
        for index in range(first, state.count):
            place = guidance.places[index]
            if chart.flags[place.cell] & GOAL or state.count > MAX_PLACES - MOVE_COUNT:
                continue
            place.is_end = False
            for move in range(1, chart.state.moves + 1):
                if can_move(chart, int(place.cell), move, IMPASSABLE):
                    spot = place.spot + SPOT_STEP[move]
                    near = int(guidance.place_at[spot])
                    if near >= state.count or guidance.places[near].spot != spot:
                        near = _add_place(guidance, neighbour(chart.state, place.cell, move), spot)
                    place.links[move], guidance.places[near].links[OPPOSITE[move]] = near, index
        first = state.within[state.depth]
        state.depth += 1
        state.within[state.depth] = state.count


@inline
def _add_place(guidance: Guidance, cell: int, spot: int) -> int:
    index = int(guidance.state.count)
    place = guidance.places[index]
    place.cell, place.spot, place.is_end = cell, spot, True
    for move in range(MOVE_COUNT):
        place.links[move] = NO_PLACE
    place.links[REST] = guidance.place_at[spot] = index
    guidance.state.count += 1
    return index


@composite
def trace_route(explorer: Any, chart: Chart, x: int, y: int, route: Array) -> int:
    """Write the cells after `(x, y)` on the explorer's route, as many as fit. Return how many."""
    for length in range(len(route)):
        move = explorer.route_move(chart, cell_at(chart.state, x, y))
        if move <= REST:
            return length
        x, y = x + DX[move], y + DY[move]
        route[length, 0], route[length, 1] = x, y
    return len(route)
