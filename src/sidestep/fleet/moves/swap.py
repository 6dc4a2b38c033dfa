"""The swap rule, which lets two agents pass where there is no room to (Okumura, 2023).

If pushing another down a corridor would not get an agent past it, the agent backs away to the last
junction instead, and pulls the other after it.
"""

from sidestep.core.cells import neighbour
from sidestep.core.grid import NO_MOVE, OPPOSITE, REST
from sidestep.fleet.constants import PUSH, STEP
from sidestep.fleet.floor import Floor, can_go, cell_of
from sidestep.fleet.moves.window import NOBODY, TRAVELLING, Window, occupant, step_of
from sidestep.fleet.routing.reduced_costs import (
    ASTRAY,
    CURRENT,
    ReducedCosts,
    reduced_cost,
    row_of,
)
from sidestep.jit.kernels import as_index, inline, kernel

JUNCTION = -2
ENDLESS = 2**31  # cells


@kernel
def swap_partner(
    window: Window, costs: ReducedCosts, floor: Floor, agent: int, time: int, move: int
) -> int:
    """The agent to pull, if one that wants to make `move` should back away instead."""
    grid, cell = floor.costmap.state, cell_of(floor.motion, step_of(window, agent, time).state)
    if move == REST or _way_on(window, floor, neighbour(grid, cell, move), move, time) == JUNCTION:
        return NOBODY
    for side in range(grid.moves + 1):
        toward = move if side == REST else side  # the one ahead comes first
        near = neighbour(grid, cell, toward)
        other = occupant(window, near, time)
        if side == move or other == NOBODY or not can_go(floor, near, OPPOSITE[toward]):
            continue
        if occupant(window, near, time + 1) == other or time < window.members[other].held:
            continue
        # One that is beside the agent would follow it in, and then have to push it.
        pusher, pushed = (agent, other) if side == REST else (other, agent)
        if _must_swap(window, costs, floor, pusher, pushed, cell, move, time):
            way_back = _to_junction(window, floor, cell, as_index(OPPOSITE[move]), time)
            return other if way_back < ENDLESS else NOBODY
    return NOBODY


@inline
def has_right_of_way(
    window: Window, costs: ReducedCosts, floor: Floor, agent: int, move: int
) -> bool:
    """Whether a move leads head-on to another, deep in a corridor, that is nearer an end of it."""
    grid, now, way = floor.costmap.state, as_index(0), move
    cell = cell_of(floor.motion, step_of(window, agent, now).state)
    ahead, other = neighbour(grid, cell, way), NOBODY
    for _ in range(PUSH):
        other = occupant(window, ahead, now)
        if other != NOBODY:
            break
        way = _way_on(window, floor, ahead, way, now)
        if way < REST:
            return False
        ahead = neighbour(grid, ahead, way)
    their_way, own_way_back = as_index(OPPOSITE[way]), as_index(OPPOSITE[move])
    if other == NOBODY or gain(window, costs, floor, other, ahead, their_way, now) <= 0:
        return False
    theirs = _to_junction(window, floor, ahead, way, now)
    if not PUSH < theirs < ENDLESS:
        return False
    return theirs + (agent > other) <= _to_junction(window, floor, cell, own_way_back, now)


@kernel
def _way_on(window: Window, floor: Floor, cell: int, came: int, time: int) -> int:
    """The one move on from a cell entered by `came`, or NO_MOVE, or JUNCTION."""
    grid, way = floor.costmap.state, NO_MOVE
    for move in range(1, grid.moves + 1):
        if move == OPPOSITE[came] or not can_go(floor, cell, move):
            continue
        near = neighbour(grid, cell, move)
        other, exits = occupant(window, near, time), 2
        if other != NOBODY and window.members[other].held > window.state.depth:
            exits = 0
        elif other != NOBODY and window.members[other].goal == near:
            exits = 0
            for out in range(1, grid.moves + 1):
                exits += can_go(floor, near, out)
        if exits > 1:  # a niche is no use while an agent has its goal there
            if way != NO_MOVE:
                return JUNCTION
            way = move
    return way


@inline
def _must_swap(
    window: Window,
    costs: ReducedCosts,
    floor: Floor,
    pusher: int,
    pushed: int,
    cell: int,
    move: int,
    time: int,
) -> bool:
    """Whether, pushed as far as it would be, an agent would still be in the way or want back."""
    grid, member = floor.costmap.state, window.members[pushed]
    ahead, start, onward, pushes = neighbour(grid, cell, move), cell, move, 0
    while True:
        if ahead == member.goal and member.passing and not member.visited:
            return False  # it will have another goal by then
        is_blocked = gain(window, costs, floor, pusher, cell, move, time) > 0
        way = _way_on(window, floor, ahead, move, time) if is_blocked else NO_MOVE
        if way == JUNCTION:
            return False
        if way == NO_MOVE:
            break
        cell, ahead, move, pushes = ahead, neighbour(grid, ahead, way), way, pushes + 1
    is_blocked = is_blocked or not _has_room(window, floor, start, onward, time, pushes)
    back, is_home = as_index(OPPOSITE[move]), cell == window.members[pusher].goal
    will_block = is_home and not window.members[pusher].passing
    if not can_go(floor, ahead, back) or not (is_blocked or will_block):
        return False
    if member.idle or step_of(window, pushed, time).stage != TRAVELLING:
        return is_blocked
    return gain(window, costs, floor, pushed, ahead, back, time) >= 0


@inline
def _has_room(window: Window, floor: Floor, cell: int, move: int, time: int, pushes: int) -> bool:
    """Whether all who are in a corridor can be pushed so many cells along it."""
    for _ in range(len(floor.barred)):
        if pushes == 0 or move < REST:
            break
        cell = neighbour(floor.costmap.state, cell, move)
        pushes -= int(occupant(window, cell, time) == NOBODY)
        move = _way_on(window, floor, cell, move, time)
    return pushes == 0 or move == JUNCTION


@kernel
def gain(
    window: Window, costs: ReducedCosts, floor: Floor, agent: int, cell: int, move: int, time: int
) -> int:
    """1 if a move would bring an agent nearer its goal, -1 if not, and 0 if it cannot tell."""
    if window.members[agent].idle or step_of(window, agent, time).stage != TRAVELLING:
        return -1
    motion = floor.motion
    heading = motion.facing[move]
    row = row_of(costs, floor, costs.legs[agent, CURRENT], (cell << motion.heading_bits) + heading)
    if row == ASTRAY:
        return 0
    delay = reduced_cost(costs, row, motion.toward[heading, move])
    return 1 if delay < STEP * floor.costmap.state.cheapest else -1


@kernel
def _to_junction(window: Window, floor: Floor, start: int, came: int, time: int) -> int:
    """The cells along a corridor, from one entered by `came`. ENDLESS if it has no junction."""
    cell, way = start, came
    for cells in range(len(floor.barred)):  # arrows can make a loop that does not pass the start
        way = _way_on(window, floor, cell, way, time)
        if way < REST:
            return cells if way == JUNCTION else ENDLESS
        cell = neighbour(floor.costmap.state, cell, way)
        if cell == start:
            break
    return ENDLESS
