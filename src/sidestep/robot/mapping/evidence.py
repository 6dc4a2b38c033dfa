"""The scanned layer: returns put walls on the floor, and beams that pass through take them off."""

import math

import numpy as np

from sidestep.jit.kernels import inline, kernel
from sidestep.jit.records import Rows
from sidestep.robot.constants import HAIR, REPEATS, STRIDE_TIME, TRUSTED
from sidestep.robot.footprint import Footprint, distance_outside
from sidestep.robot.mapping.clearance import outdate
from sidestep.robot.mapping.floor import (
    GIVEN,
    LIFTED,
    OPAQUE,
    SCANNED,
    SWEPT,
    Floor,
    FloorState,
    cell_under,
    to_lattice,
    to_metres,
)
from sidestep.robot.mapping.sweep import (
    BEARINGS,
    PITCH,
    Return,
    Sweep,
    is_faint,
    is_in_range,
    seen_through,
    stray,
)

BEARING_COS, BEARING_SIN = np.cos(PITCH * np.arange(BEARINGS)), np.sin(PITCH * np.arange(BEARINGS))
# Near the scanner, few rays cover every cell. Each starts where its neighbours draw a cell apart.
_GAPS = np.gcd(np.arange(BEARINGS), 64)
RAY_STARTS = np.where(_GAPS == 64, 0, 0.35 / (PITCH * _GAPS)).astype(np.int64)


@inline
def is_fixed(floor: Floor, cell: int) -> bool:
    """Whether a cell holds a wall that was given, or that has stood for a while."""
    if not floor.flags[cell] & SCANNED:
        return bool(floor.flags[cell] & GIVEN)
    mark = floor.marks[cell]
    return bool(floor.flags[cell] & GIVEN or mark.last - mark.first > STRIDE_TIME)


@kernel
def stop_at_walls(floor: Floor, sweep: Sweep) -> tuple[int, float]:
    """Fill `sweep.clear`, where a beam with no return ends at the first wall that it has seen.

    Returns how many bearings met a wall that should have answered, and its length in metres.
    """
    state, flags, silent, length = floor.state, floor.flags, 0, 0.0
    column, row = to_lattice(state, sweep.x, sweep.y)
    beside = int(sweep.increment / PITCH)  # a wall's marks are as far apart as the beams
    for bearing in range(BEARINGS):
        sweep.clear[bearing] = sweep.reach[bearing]
    for bearing in range(BEARINGS):
        if sweep.answered[bearing]:
            continue
        (across, up), silent_at = _ray(state, bearing), 0.0
        for step in range(int(sweep.reach[bearing] / state.spacing) - 2):
            cell = cell_under(floor, column + step * across, row + step * up)
            if not flags[np.uint64(cell)] & OPAQUE:
                continue
            distance = step * state.spacing
            has_stood = flags[cell] & GIVEN or floor.marks[cell].last > floor.marks[cell].first
            if silent_at == 0 and has_stood and _owes(floor, sweep, cell, distance):
                silent_at = distance
            if flags[cell] & SCANNED and floor.marks[cell].sensors & sweep.sensor:
                for aside in range(bearing - beside - 1, bearing + beside + 2):
                    other = aside & (BEARINGS - 1)
                    if not sweep.answered[other]:
                        sweep.clear[other] = min(sweep.clear[other], distance + 2 * state.spacing)
                break
        silent, length = silent + (silent_at > 0), length + silent_at * PITCH
    return silent, length


@inline
def _owes(floor: Floor, sweep: Sweep, cell: int, distance: float) -> bool:
    """Whether a wall should return this sensor's beam. Dark ones do so only from near by.

    A given wall that beams have crossed is glass, or the top of some stairs.
    """
    if not is_in_range(sweep, distance):
        return False
    if not floor.flags[cell] & SCANNED:
        return not floor.flags[cell] & SWEPT
    mark = floor.marks[cell]
    return bool(mark.sensors & sweep.sensor and TRUSTED * distance < mark.farthest)


@kernel
def clear_swept(floor: Floor, sweep: Sweep, layers: int) -> None:
    """Note the space that a sweep has crossed, and doubt those layers' walls in it."""
    state, flags = floor.state, floor.flags
    column, row = to_lattice(state, sweep.x, sweep.y)
    for bearing in range(BEARINGS):
        across, up = _ray(state, bearing)
        for step in range(RAY_STARTS[bearing], int(sweep.clear[bearing] / state.spacing + 0.5)):
            cell = np.uint64(cell_under(floor, column + step * across, row + step * up))
            flags[cell] |= SWEPT
            if flags[cell] & layers and floor.marks[cell].tested != sweep.time + sweep.sensor:
                _doubt(floor, sweep, np.int64(cell), layers)


@inline
def _ray(state: FloorState, bearing: int) -> tuple[float, float]:
    east, north = BEARING_COS[bearing], BEARING_SIN[bearing]
    return state.cos * east + state.sin * north, state.cos * north - state.sin * east


@kernel
def _doubt(floor: Floor, sweep: Sweep, cell: np.int64, layers: int) -> None:
    mark, (row, column) = floor.marks[cell], divmod(int(cell), floor.state.columns)
    mark.tested = sweep.time + sweep.sensor  # the sum tells apart sweeps of the same moment
    is_scanned = floor.flags[cell] & SCANNED != 0
    if is_scanned and not mark.sensors & sweep.sensor:
        return  # it may be under this sensor's beams, or over them
    x, y = to_metres(floor.state, column + mark.x * is_scanned, row + mark.y * is_scanned)
    distance = math.sqrt((x - sweep.x) ** 2 + (y - sweep.y) ** 2)
    proof = seen_through(sweep, sweep.reach, x, y, stray(sweep, distance))
    should_answer = is_in_range(sweep, distance)
    if is_scanned:  # what has only ever been faint has no better claim than this silence
        should_answer = mark.is_faint or _owes(floor, sweep, int(cell), distance)
    if proof < 1 and not should_answer:
        return
    if is_fixed(floor, int(cell)):  # and it may be thin enough to stand between two beams
        proof /= REPEATS * max(2 * distance * sweep.increment / floor.state.spacing, 1.0)
    mark.doubt += proof
    if mark.doubt > 0.99:
        is_corrected = floor.flags[cell] & layers & GIVEN
        floor.flags[cell] = int(floor.flags[cell]) & ~layers | (LIFTED if is_corrected else 0)
        outdate(floor, column, row)


@kernel
def mark_walls(floor: Floor, sweep: Sweep, returns: Rows[Return]) -> None:
    """Each return that is not from a mover puts a wall in its cell, or refines the one there."""
    for index in range(len(returns)):
        point = returns[index]
        if point.is_mover:
            continue
        column, row = to_lattice(floor.state, point.x, point.y)
        node_column, node_row = int(column + 0.5), int(row + 0.5)
        cell = cell_under(floor, column, row)
        mark, is_new = floor.marks[cell], not floor.flags[cell] & SCANNED
        if is_new:
            mark.weight, mark.farthest, mark.sensors, mark.first = 0.0, 0.0, 0, sweep.time
            floor.flags[cell] |= SCANNED | SWEPT
        mark.is_faint = (is_new or mark.is_faint) and is_faint(sweep, point.range)
        # The share of a cell that the return stands for, so that each scan counts alike.
        weight = min(point.range * sweep.increment / floor.state.spacing, 1.0) + 1e-3
        mark.weight, mark.last, mark.doubt = mark.weight + weight, sweep.time, 0.0
        mark.farthest, mark.sensors = max(mark.farthest, point.range), mark.sensors | sweep.sensor
        mark.mean_x += weight / mark.weight * (column - node_column - mark.mean_x)
        mark.mean_y += weight / mark.weight * (row - node_row - mark.mean_y)
        moved = (mark.mean_x - mark.x) ** 2 + (mark.mean_y - mark.y) ** 2
        if is_new or moved > (HAIR / floor.state.spacing) ** 2:
            mark.x, mark.y = mark.mean_x, mark.mean_y
            outdate(floor, node_column, node_row)


@kernel
def clear_wake(floor: Floor, x: float, y: float, radius: float) -> None:
    """A new wall within a mover's disc was that mover, before it was seen to move."""
    column, row = to_lattice(floor.state, x, y)
    left, low, right, top = _window(floor.state, column, row, radius / floor.state.spacing)
    for node_row in range(low, top):
        for node_column in range(left, right):
            cell = node_row * floor.state.columns + node_column
            if floor.flags[cell] & SCANNED and not is_fixed(floor, cell):
                apart = math.sqrt((node_column - column) ** 2 + (node_row - row) ** 2)
                if apart * floor.state.spacing < radius:
                    floor.flags[cell] ^= SCANNED
                    outdate(floor, node_column, node_row)


@kernel
def clear_under(
    floor: Floor,
    footprint: Footprint,
    place: complex,
    turn: complex,
    centre: complex,
    skirt: float,
    restores: bool,
) -> bool:
    """No wall is under the robot. A given one is lifted, and put back once the robot is clear.

    It looks at the cells round `centre`, and says whether any of them is still lifted. Those
    within `skirt` nodes of the robot are taken to be seen.
    """
    state, flags, is_lifting = floor.state, floor.flags, False
    column, row = to_lattice(state, centre.real, centre.imag)
    left, low, right, top = _window(state, column, row, footprint.radius / state.spacing + 3)
    for node_row in range(low, top):
        for node_column in range(left, right):
            cell = node_row * state.columns + node_column
            x, y = to_metres(state, float(node_column), float(node_row))
            point, was = (complex(x, y) - place) * turn.conjugate(), int(flags[cell])
            outside = distance_outside(footprint, point, 2 * state.spacing) / state.spacing
            if outside < -1:
                flags[cell] = was & ~OPAQUE | SWEPT | (LIFTED if was & GIVEN else 0)
            elif outside < skirt and not was & OPAQUE:
                flags[cell] |= SWEPT
            elif outside > 2 and was & LIFTED and restores:
                flags[cell] ^= LIFTED | GIVEN
            if (was ^ flags[cell]) & OPAQUE:
                outdate(floor, node_column, node_row)
            is_lifting |= flags[cell] & LIFTED != 0
    return is_lifting and restores


@inline
def _window(
    state: FloorState, column: float, row: float, radius: float
) -> tuple[int, int, int, int]:
    left, right = max(int(column - radius), 0), min(int(column + radius) + 2, state.columns)
    return left, max(int(row - radius), 0), right, min(int(row + radius) + 2, state.rows)
