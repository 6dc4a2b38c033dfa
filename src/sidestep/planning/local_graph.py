"""What the explorer tells the avoider: the places near the agent, each with its cost to go."""

import math
from typing import Any, NamedTuple

import numpy as np

from sidestep.core.grid import DX, DY, MOVE_COUNT, OPPOSITE, REST
from sidestep.core.window import CENTRE, SPOTS, offset_of, spot_after
from sidestep.jit.kernels import Array, Record, composite, inline, new_record, record_type
from sidestep.mapping.costmap import (
    GOAL,
    IMPASSABLE,
    Costmap,
    can_move,
    cell_at,
    neighbour,
    offset_to_goals,
)
from sidestep.planning.planner import cost_to_go, route_move

MAX_DEPTH = 14
MAX_PLACES = 256
ONWARD = 12  # how much nearer the goal `survey_onward` goes
MAX_ONWARD = 256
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
    wary=np.int64,  # steps for which the avoider wants a say, even with no mover tracked
    count=np.int64,
    onward=np.int64,  # more places after those, which have only their downhill links
    depth=np.int64,
    within=(np.int64, MAX_DEPTH + 1),  # how many places lie within each number of moves
)


class Guidance(NamedTuple):
    state: Record
    places: Array  # PLACE, nearest first; the agent stands on the first
    place_at: Array  # int16 [spot]; stale entries are told by their place's own spot


def new_guidance() -> Guidance:
    return Guidance(
        new_record(GUIDANCE_STATE),
        np.zeros(MAX_PLACES + MAX_ONWARD, PLACE),
        np.zeros(SPOTS, np.int16),
    )


@composite
def survey(
    explorer: Any, costmap: Costmap, guidance: Guidance, cell: int, depth: int, enough: int
) -> None:
    """List the places within `depth` moves of a cell, or fewer moves once there are `enough`."""
    _spread(costmap, guidance, cell, depth, enough)
    for index in range(guidance.state.count):
        guidance.places[index].cost = cost_to_go(
            explorer, costmap, int(guidance.places[index].cell)
        )


@composite
def survey_onward(explorer: Any, costmap: Costmap, guidance: Guidance) -> None:
    """Follow every route that leads downhill from the rim of a survey."""
    state, places, index = guidance.state, guidance.places, 0
    surveyed = state.count
    while index < state.count <= len(places) - MOVE_COUNT:
        place = places[index]
        if place.cost == math.inf:
            _cut_off(guidance, index)
        dx, dy = offset_of(int(place.spot))
        inside = max(abs(dx), abs(dy)) < MAX_DEPTH
        if place.is_end and inside and places[0].cost - ONWARD < place.cost < math.inf:
            for move in range(1, costmap.state.moves + 1):
                if can_move(costmap, int(place.cell), move, IMPASSABLE):
                    cell = neighbour(costmap.state, place.cell, move)
                    cost = cost_to_go(explorer, costmap, cell)
                    if cost < place.cost:
                        place.links[move] = _place_on(guidance, cell, spot_after(place.spot, move))
                        places[place.links[move]].cost = cost
        index += 1
    state.count, state.onward = surveyed, state.count - surveyed


@inline
def _cut_off(guidance: Guidance, index: int) -> None:
    """Leave no link to a place. A user's explorer may forbid a cell that holds no wall."""
    for move in range(1, MOVE_COUNT):
        near = guidance.places[index].links[move]
        if near != NO_PLACE:
            guidance.places[near].links[OPPOSITE[move]] = NO_PLACE


@inline
def _spread(costmap: Costmap, guidance: Guidance, start: int, depth: int, enough: int) -> None:
    state, first = guidance.state, 0
    state.count = state.depth = 0
    _place_on(guidance, start, CENTRE)
    state.within[0] = 1
    while state.depth < depth and first < state.count < enough:
        for index in range(first, state.count):
            place = guidance.places[index]
            if costmap.flags[place.cell] & GOAL or state.count > MAX_PLACES - MOVE_COUNT:
                continue
            place.is_end = False
            for move in range(1, costmap.state.moves + 1):
                if can_move(costmap, int(place.cell), move, IMPASSABLE):
                    cell = neighbour(costmap.state, place.cell, move)
                    near = _place_on(guidance, cell, spot_after(place.spot, move))
                    place.links[move], guidance.places[near].links[OPPOSITE[move]] = near, index
        first = state.within[state.depth]
        state.depth += 1
        state.within[state.depth] = state.count


@inline
def _place_on(guidance: Guidance, cell: int, spot: int) -> int:
    """The index of the place on a spot, which is added if there is none."""
    index = int(guidance.place_at[spot])
    if index < guidance.state.count and guidance.places[index].spot == spot:
        return index
    index = int(guidance.state.count)
    place = guidance.places[index]
    place.cell, place.spot, place.is_end = cell, spot, True
    for move in range(MOVE_COUNT):
        place.links[move] = NO_PLACE
    place.links[REST] = guidance.place_at[spot] = index
    guidance.state.count += 1
    return index


@inline
def is_direct(costmap: Costmap, guidance: Guidance) -> bool:
    """Whether no known wall has lengthened the agent's route."""
    dx, dy = offset_to_goals(costmap.state, int(guidance.places[0].cell))
    saving = 0.0 if costmap.state.moves == 4 else (2 - math.sqrt(2)) * min(abs(dx), abs(dy))
    return bool(guidance.places[0].cost < abs(dx) + abs(dy) - saving + 0.1)


@composite
def trace_route(explorer: Any, costmap: Costmap, x: int, y: int, route: Array) -> int:
    """Write the cells after `(x, y)` on the explorer's route, as many as fit. Return how many."""
    for length in range(len(route)):
        move = route_move(explorer, costmap, cell_at(costmap.state, x, y))
        if move <= REST:
            return length
        x, y = x + DX[move], y + DY[move]
        route[length, 0], route[length, 1] = x, y
    return len(route)
