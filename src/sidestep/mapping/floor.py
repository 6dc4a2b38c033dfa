"""A floor plan as a robot of one radius meets it: the room at each point, and the way to go.

Values stand on a lattice through the corners of the map's cells, and finer than they are, where
the distance to the walls is exact. Lattice coordinates are `(column, row)` from the bottom left.
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.core.errors import SidestepError
from sidestep.core.map import Map, cell_size_of
from sidestep.jit.kernels import Array, Record, inline, kernel, new_record, record_type

MAX_NODES = 4100 * 4100
FINE_NODES = 6_000_000  # cells are divided only while the lattice stays below this
COMFORT = 0.4  # m of spare room, past which a wall costs nothing
WALL_TOLL = 0.8  # extra metres for each metre that skims a wall
SQUEEZE, SQUEEZE_TOLL = 0.03, 8.0  # the same, for gaps that must be crept through
BLOCK_TOLL = 25.0  # and for ground where someone stands, and may stay
UNAIMED = -128
MAX_AIM = 100  # nodes

FLOOR_STATE = record_type(
    walled=np.bool_,  # False on open ground, where the arrays mean nothing
    x=np.float64,  # of node (0, 0)
    y=np.float64,
    cos=np.float64,  # of the map's yaw
    sin=np.float64,
    spacing=np.float64,  # metres between nodes
    needed=np.float64,  # the room that the robot's centre keeps
    passable=np.float64,  # the room at the nodes that routes use
    lookahead=np.int64,  # nodes from each to its aim
)


class Floor(NamedTuple):
    state: Record
    room: Array  # float32 [row, column]: metres to the nearest wall; 0 all round the edge
    space: Array  # the same, but less near any people whom routes should go round
    cost: Array  # float32 [row, column]: metres to go, those near walls counting for more
    aims: Array  # int8 [row, column, axis]: the offset to a node further on, once it is needed


def open_ground() -> Floor:
    return _with_room(new_record(FLOOR_STATE, spacing=1.0), np.zeros((2, 2), np.float32))


def new_floor(world: Map, radius: float, lookahead: float, most_parts: int = 1000) -> Floor:
    from scipy.ndimage import distance_transform_edt

    size, free = cell_size_of(world), ~world.blocked[::-1]
    rows, columns = np.flatnonzero(free.any(axis=1)), np.flatnonzero(free.any(axis=0))
    if len(rows) == 0:
        raise SidestepError(f"{world.name} has no free cell")
    free = free[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    if free.size > MAX_NODES:
        raise SidestepError(
            f"{world.name} is past a robot's limit of 4096 x 4096 cells. Crop it, or enlarge its "
            "cells with sidestep.core.floorplan.coarsen"
        )
    # An even number of parts puts nodes along the middle of every straight passage.
    halves = min(math.ceil(2 * size / radius), math.isqrt(FINE_NODES // free.size) // 2)
    parts = min(max(2 * halves, 1), most_parts)
    free = np.pad(free.repeat(parts, axis=0).repeat(parts, axis=1), 1)
    off_walls = free[:-1, :-1] & free[:-1, 1:] & free[1:, :-1] & free[1:, 1:]
    spacing = size / parts
    room = np.asarray(distance_transform_edt(off_walls, sampling=spacing), np.float32)

    x, y, yaw = world.origin
    cos, sin, right, up = math.cos(yaw), math.sin(yaw), columns[0] * size, rows[0] * size
    # Interpolation, and the gaps between the points checked, overstate the room at a corner.
    needed = radius + min(spacing**2 / (4 * radius), spacing) + 0.001
    state = new_record(FLOOR_STATE, walled=True, cos=cos, sin=sin, spacing=spacing, needed=needed)
    state.x, state.y = x + cos * right - sin * up, y + sin * right + cos * up
    state.passable = needed + spacing / 10
    state.lookahead = min(max(round(lookahead / spacing), 2), MAX_AIM)
    return _with_room(state, room)


def with_people(floor: Floor, people: Array, person_radius: float) -> Floor:
    """A floor, still to be marched, on which people narrow the space but close no way."""
    space, spacing = floor.room.copy(), floor.state.spacing
    span = math.ceil((person_radius + floor.state.needed + COMFORT) / spacing)
    for x, y in people.tolist():
        column, row = to_lattice(floor.state, x, y)
        low, left = max(int(row) - span, 0), max(int(column) - span, 0)
        near = space[low : max(int(row) + span + 2, 0), left : max(int(column) + span + 2, 0)]
        rows, columns = np.indices(near.shape)
        gap = np.hypot(columns + left - column, rows + low - row) * spacing - person_radius
        np.minimum(near, gap, out=near)
    return _with_room(floor.state, floor.room)._replace(space=space)


def _with_room(state: Record, room: Array) -> Floor:
    return Floor(state, room, room, np.zeros_like(room), np.zeros((*room.shape, 2), np.int8))


@inline
def to_lattice(state: Record, x: float, y: float) -> tuple[float, float]:
    east, north = (x - state.x) / state.spacing, (y - state.y) / state.spacing
    return state.cos * east + state.sin * north, state.cos * north - state.sin * east


@inline
def to_metres(state: Record, column: float, row: float) -> tuple[float, float]:
    return (
        state.x + (state.cos * column - state.sin * row) * state.spacing,
        state.y + (state.sin * column + state.cos * row) * state.spacing,
    )


@inline
def _is_inside(floor: Floor, column: float, row: float) -> bool:
    return bool(0 <= column < floor.room.shape[1] - 1 and 0 <= row < floor.room.shape[0] - 1)


@inline
def _interpolate(values: Array, column: float, row: float) -> float:
    left, low = int(column), int(row)
    across, up = column - left, row - low
    lower = (1 - across) * values[low, left] + across * values[low, left + 1]
    upper = (1 - across) * values[low + 1, left] + across * values[low + 1, left + 1]
    return float((1 - up) * lower + up * upper)


@inline
def room_at(floor: Floor, column: float, row: float) -> float:
    return _interpolate(floor.room, column, row) if _is_inside(floor, column, row) else 0.0


@inline
def space_at(floor: Floor, column: float, row: float) -> float:
    return _interpolate(floor.space, column, row) if _is_inside(floor, column, row) else 0.0


@inline
def toll(state: Record, space: float) -> float:
    """The extra cost of each metre travelled with this much space."""
    spare = max(space - state.needed, 0.0)
    near, tight = max(1 - spare / COMFORT, 0.0), max(1 - spare / SQUEEZE, 0.0)
    blocked = space < state.needed - SQUEEZE
    return float(WALL_TOLL * near**2 + SQUEEZE_TOLL * tight + BLOCK_TOLL * blocked)


@kernel
def cost_at(floor: Floor, column: float, row: float) -> tuple[float, int, int]:
    """The cost to go, or infinity, and the cheapest of the four nodes round the point."""
    if not _is_inside(floor, column, row):
        return math.inf, 0, 0
    least, best_column, best_row = math.inf, 0, 0
    for node_row in range(int(row), int(row) + 2):
        for node_column in range(int(column), int(column) + 2):
            if floor.cost[node_row, node_column] < least:
                least = floor.cost[node_row, node_column]
                best_column, best_row = node_column, node_row
    smooth = _interpolate(floor.cost, column, row)
    if not smooth < math.inf:
        away = math.sqrt((column - best_column) ** 2 + (row - best_row) ** 2)
        smooth = least + 2 * away * floor.state.spacing
    return smooth, best_column, best_row


@kernel
def free_share(floor: Floor, x: float, y: float, dx: float, dy: float, needed: float) -> float:
    """How much of a straight move keeps `needed` metres from the walls, and within the routes."""
    state = floor.state
    length = math.sqrt(dx**2 + dy**2) + 1e-12
    column, row = to_lattice(state, x, y)
    end_column, end_row = to_lattice(state, x + dx, y + dy)
    share, room = 0.0, room_at(floor, column, row)
    while share < 1:
        further = min(share + max(room - needed, state.spacing / 2) / length, 1.0)
        at_column, at_row = (
            column + further * (end_column - column),
            row + further * (end_row - row),
        )
        room = room_at(floor, at_column, at_row)
        if room < needed:
            break
        is_tight = needed == state.needed and room < needed + 2 * state.spacing
        if is_tight and cost_at(floor, at_column, at_row)[0] == math.inf:
            break
        share = further
    return share


@kernel
def nearest_passable(floor: Floor, column: float, row: float, reach: float) -> tuple[int, int]:
    """The nearest node with room for the robot, no further than `reach` metres, or `(0, 0)`."""
    span = int(reach / floor.state.spacing) + 1
    least, best_column, best_row = (reach / floor.state.spacing) ** 2, 0, 0
    height, width = floor.room.shape
    for node_row in range(max(int(row) - span, 0), min(int(row) + span + 1, height)):
        for node_column in range(max(int(column) - span, 0), min(int(column) + span + 1, width)):
            squared = (node_column - column) ** 2 + (node_row - row) ** 2
            if squared < least and floor.room[node_row, node_column] >= floor.state.passable:
                least, best_column, best_row = squared, node_column, node_row
    return best_column, best_row


@inline
def aim_from(floor: Floor, column: int, row: int) -> tuple[float, float]:
    """A point in plain view, in metres, some way along the best route from a node."""
    if floor.aims[row, column, 0] == UNAIMED:
        _find_aim(floor, column, row)
    aim_column, aim_row = column + floor.aims[row, column, 0], row + floor.aims[row, column, 1]
    return to_metres(floor.state, float(aim_column), float(aim_row))


@kernel
def _find_aim(floor: Floor, start_column: int, start_row: int) -> None:
    cost, column, row = floor.cost, start_column, start_row
    exact_column, exact_row = float(column), float(row)
    for step in range(floor.state.lookahead):
        right = _fall(cost[row, column - 1], cost[row, column], cost[row, column + 1])
        up = _fall(cost[row - 1, column], cost[row, column], cost[row + 1, column])
        steepest = max(abs(right), abs(up))
        if steepest == 0:
            break
        exact_column, exact_row = exact_column + right / steepest, exact_row + up / steepest
        next_column, next_row = int(exact_column + 0.5), int(exact_row + 0.5)
        if not cost[next_row, next_column] < cost[row, column]:
            next_column, next_row = column + int(right / steepest), row + int(up / steepest)
            exact_column, exact_row = float(next_column), float(next_row)
        middle = room_at(floor, (start_column + next_column) / 2, (start_row + next_row) / 2)
        if step > 1 and middle < floor.state.passable:
            break
        column, row = next_column, next_row
    floor.aims[start_row, start_column, 0] = column - start_column
    floor.aims[start_row, start_column, 1] = row - start_row


@inline
def _fall(before: float, here: float, after: float) -> float:
    """How steeply the cost falls along an axis: negative if it falls backward."""
    return max(here - after, 0.0) if after < before else -max(here - before, 0.0)
