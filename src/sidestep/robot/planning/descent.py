"""Following a marched cost downhill: the way from any point, and the whole route."""

import math

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.robot.constants import NEARBY
from sidestep.robot.mapping.clearance import clearance_at, free_share
from sidestep.robot.mapping.floor import BLOCK, Floor
from sidestep.robot.planning.fast_marching import Entry, Field, is_reached
from sidestep.robot.planning.roadmap import (
    are_linked,
    blocks_across,
    from_blocks,
    is_inner,
    is_passable,
    to_blocks,
    vertex_of,
)
from sidestep.robot.planning.tolls import is_stood_on

NOWHERE = -1


@kernel
def find_home(floor: Floor, x: float, y: float, clearance: float) -> int:
    """The block of a near vertex that is in straight reach of a point, or NOWHERE."""
    state, needed = floor.state, min(floor.state.needed, clearance - 1e-6)
    exact_column, exact_row = to_blocks(state, x, y)
    own_column, own_row = math.floor(exact_column + 0.5), math.floor(exact_row + 0.5)
    home, least = NOWHERE, math.inf
    for ring in range(NEARBY + 1):
        for row in range(own_row - ring, own_row + ring + 1):
            for column in range(own_column - ring, own_column + ring + 1):
                if not is_inner(state, column, row):
                    continue
                vertex = vertex_of(floor, column, row)
                dx, dy = vertex.x - x, vertex.y - y
                squared = dx**2 + dy**2
                if squared >= least or not is_passable(state, vertex):
                    continue
                is_plain = min(clearance, vertex.clearance) ** 2 - squared / 4 >= needed**2
                if is_plain or free_share(floor, x, y, dx, dy, needed) == 1:
                    home, least = row * blocks_across(state) + column, squared
        if home != NOWHERE:
            break
    return home


@kernel
def way_from(
    field: Field, floor: Floor, x: float, y: float, clearance: float
) -> tuple[float, float, float]:
    """The cost to go, or infinity, and the offset to a place some way along the best route."""
    state, block = floor.state, find_home(floor, x, y, clearance)
    if block == NOWHERE or not is_reached(field, block):
        return math.inf, 0.0, 0.0
    entry, vertex = field.entries[block], floor.vertices[block]
    if not entry.is_aimed:
        _find_aim(field, floor, block)
    off_x, off_y = x - vertex.x, y - vertex.y
    length = math.sqrt(entry.aim_x**2 + entry.aim_y**2) + 1e-9
    ahead = (off_x * entry.aim_x + off_y * entry.aim_y) / length
    # In the open it runs parallel to its vertex's way. Near a wall it makes for the same place.
    pull = min(max((state.reach - clearance) / (state.reach - state.needed), 0.0), 1.0)
    if field.tolls.overhang and pull > 0:  # a polygon must be in line well before a gap
        pull = 1.0
    cost = entry.cost - entry.rate * ahead + field.state.beyond
    return cost, entry.aim_x - pull * off_x, entry.aim_y - pull * off_y


@kernel
def _find_aim(field: Field, floor: Floor, start: int) -> None:
    """Note the offset to the farthest place in plain view, within the field's lookahead."""
    origin, across = floor.vertices[start], blocks_across(floor.state)
    block, column, row = start, float(start % across), float(start // across)
    dx = dy = 0.0
    for step in range(field.state.lookahead):
        is_last = field.entries[block].parent == block
        block, column, row, x, y = _descend(field, floor, block, column, row)
        further_x, further_y = x - origin.x, y - origin.y
        # Cutting a corner must not take it much nearer a wall than its route goes.
        least = min(origin.clearance, floor.vertices[block].clearance)
        needed = (floor.state.needed + least) / 2
        if field.tolls.overhang:  # and a polygon's corners have even less to spare
            needed = (needed + least) / 2
        if step and free_share(floor, origin.x, origin.y, further_x, further_y, needed) < 1:
            break
        dx, dy = further_x, further_y
        if is_last:
            break
    entry = field.entries[start]
    entry.aim_x, entry.aim_y, entry.is_aimed = dx, dy, True


@kernel
def _descend(
    field: Field, floor: Floor, block: int, column: float, row: float
) -> tuple[int, float, float, float, float]:
    """One step downhill: the next block, and the place in it, both in blocks and in metres."""
    entry, state, across = field.entries[block], floor.state, blocks_across(floor.state)
    if entry.parent == block:
        return block, column, row, field.state.goal_x, field.state.goal_y
    right, up = _fall(entry, entry.across, entry.step_across), _fall(entry, entry.up, entry.step_up)
    steepest = max(abs(right), abs(up))
    if steepest > 0 and floor.vertices[block].clearance > state.needed + BLOCK * state.spacing:
        column, row = column + right / steepest, row + up / steepest
        following = int(row + 0.5) * across + int(column + 0.5)
        if is_reached(field, following) and field.entries[following].cost < entry.cost:
            x, y = from_blocks(state, column, row)
            if floor.vertices[following].clearance > state.needed + BLOCK * state.spacing:
                return following, column, row, x, y
    block = int(entry.parent)
    vertex = vertex_of(floor, block % across, block // across)
    return block, float(block % across), float(block // across), vertex.x, vertex.y


@inline
def _fall(entry: Entry, neighbour: float, side: int) -> float:
    return float(max(entry.cost - neighbour, 0.0) * side)


@kernel
def trace(field: Field, floor: Floor, x: float, y: float, points: Array) -> tuple[int, bool]:
    """Fill `points` with the route from a point, as far as the goal or anything in the way.

    Returns how many that fills, and whether something is in the way.
    """
    home, across = find_home(floor, x, y, clearance_at(floor, x, y)), blocks_across(floor.state)
    if home == NOWHERE or not is_reached(field, home):
        return 0, False
    block, column, row = home, float(home % across), float(home // across)
    is_clear = False
    for count in range(len(points)):
        before = block
        block, column, row, x, y = _descend(field, floor, block, column, row)
        was_clear, is_clear = is_clear, not is_stood_on(field.tolls, floor.state, x, y)
        if not is_clear and (was_clear or count >= NEARBY):  # it may have to back out first
            return count, True
        if not are_linked(floor, floor.vertices[before], floor.vertices[block]):
            return count, True
        points[count, 0], points[count, 1] = x, y
        if block == before:
            return count + 1, False
    return len(points), False
