"""The floor as a robot believes it to be: a lattice with a place in metres, and its layers.

Each cell stands round a node of the lattice, `(column, row)` from the bottom left. A wall is a
point: a given map's are the nodes that touch its blocked squares, and a scanned one may lie
anywhere in its cell. Arrays start as zeros, and take memory and time only where they are used.
"""

import math
import zlib
from typing import Annotated, Any, NamedTuple

import numpy as np

from sidestep.core.errors import SidestepError
from sidestep.core.map import Map, cell_size_of
from sidestep.core.occupancy import OccupancyMap
from sidestep.jit.kernels import Array, inline, kernel
from sidestep.jit.records import Float32, Record, Rows, UInt8
from sidestep.robot.constants import COMFORT

# A cell's flags. Each layer has its own, so that none can erase another.
GIVEN, KEPT_OUT, SCANNED = 1, 2, 4  # a wall of the given map, of `keep_out`, or that returned beams
CHARTED, SWEPT = 8, 16  # the given map shows the cell, or a beam has crossed it
LIFTED = 32  # a given wall that is set aside, as the robot is on it or scans may correct the map
OPAQUE = GIVEN | SCANNED
WALL = OPAQUE | KEPT_OUT
SEEN = CHARTED | SWEPT

TILE = 16  # nodes along the side of a tile, the unit in which layers are brought up to date
TILE_NODES = 296  # those of a tile with its far edges, rounded up to whole vectors
BLOCK = 4  # nodes along the side of a block, the unit in which routes are planned
SIGHT = 300  # nodes: the farthest that a scan is mapped
MARGIN = 24 * TILE  # nodes round a given map, so that no scan from inside it needs a larger floor
MAX_SIDE = 8192  # nodes
MAX_MAP_CELLS = 4100 * 4100
USUAL_RADIUS, USUAL_SPACING = 0.3, 0.05  # m; other robots' lattices are finer or coarser by octaves
ROUNDING = 1e-4  # nodes: one grid's corners often lie exactly on another's


class FloorState(Record):
    walled: bool  # False on open ground, of which nothing is known
    scanned: bool  # so walls may prove wrong, and what is unseen may hold one
    x: float  # of node (0, 0)
    y: float
    cos: float  # of the lattice's yaw
    sin: float
    spacing: float  # metres between nodes
    columns: int
    rows: int
    radius: float  # the robot's
    needed: float  # the clearance that its centre keeps from walls
    reach: float  # the most clearance that is told apart
    changes: int  # to anything that routes depend on, so far
    work: int  # spent on tiles so far, in blocks marched


class Mark(Record):
    """What scans have shown of a wall. Offsets are from its node, in nodes."""

    x: Float32  # where clearances take it to be
    y: Float32
    mean_x: Float32  # of the returns
    mean_y: Float32
    weight: Float32  # of the returns
    doubt: Float32  # from scans that have seen through it since the last return. At 1 it goes
    farthest: Float32  # the greatest range from which it has returned a beam
    sensors: UInt8  # a bit for each that has seen it
    is_faint: bool  # it has answered only from the limit of their range
    first: float  # the times of the first and last returns
    last: float
    tested: float  # the time of the last scan that may have seen through it


class Nearest(Record):
    """For each node of a tile, the wall that is nearest to it."""

    x: Annotated[Array, np.float32, TILE_NODES]
    y: Annotated[Array, np.float32, TILE_NODES]
    squared: Annotated[Array, np.float32, TILE_NODES]


class Vertex(Record):
    # see `planning/roadmap.py`
    x: float
    y: float
    clearance: float


class Floor(NamedTuple):
    state: FloorState
    flags: Array  # uint8 [cell], row by row
    marks: Rows[Mark]  # [cell]
    tiles: Array  # uint8 [tile]: which of its layers are up to date
    nearest: Rows[Nearest]  # [tile]
    vertices: Rows[Vertex]  # [block]

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the rows in use are copied, out of hundreds of megabytes."""
        walls = np.flatnonzero(self.flags & OPAQUE)
        used: tuple[Any, ...] = (
            slice(None),
            walls[self.marks["last"][walls] + self.marks["tested"][walls] != 0],
            slice(None),
            np.flatnonzero(self.tiles),
            np.flatnonzero(self.vertices.view(np.uint8).reshape(len(self.vertices), -1).any(1)),
        )
        parts = [
            (rows, zlib.compress(array[rows].tobytes(), 1))
            for array, rows in zip(self[1:], used, strict=True)
        ]
        return _unpacked, (self.state, parts)


def _unpacked(state: FloorState, parts: list[tuple[Any, bytes]]) -> Floor:
    floor = empty_floor(state, state.columns, state.rows)
    for array, (rows, packed) in zip(floor[1:], parts, strict=True):
        array[rows] = np.frombuffer(zlib.decompress(packed), array.dtype)
    return floor


def open_ground(radius: float) -> Floor:
    """A floor of which nothing is known, until `Layers.cover` puts it under the robot."""
    return empty_floor(_new_state(radius, _usual_spacing(radius)), TILE, TILE)


def floor_of(world: Map, radius: float) -> Floor:
    """A floor with a map's walls, on a lattice whose nodes lie on the corners of its cells."""
    size, finest = cell_size_of(world), _usual_spacing(radius) / 2
    left, low, width, height = _open_box(world)
    if size < finest / 2:
        spacing = size * (finest // size)
    else:
        most = (MAX_SIDE - 2 * MARGIN - TILE) // max(width, height)
        spacing = size / max(min(math.ceil(size / finest / 2 - 0.1), most), 1)
    columns, rows = (math.ceil(side * size / spacing) for side in (width, height))
    if width * height * min(size / spacing, 1) ** 2 > MAX_MAP_CELLS:
        raise SidestepError(
            f"{world.name} is past a robot's limit of 4096 x 4096 cells. Crop it, or enlarge its "
            "cells with sidestep.core.floorplan.coarsen"
        )
    state, (x, y, yaw) = _new_state(radius, spacing), world.origin
    state.x, state.y, state.cos, state.sin = x, y, math.cos(yaw), math.sin(yaw)
    corner = left * size / spacing - MARGIN, low * size / spacing - MARGIN
    state.x, state.y = to_metres(state, *corner)
    floor = empty_floor(state, *(TILE * (n // TILE + 1) + 2 * MARGIN for n in (columns, rows)))
    lay_map(floor, world)
    return floor


def empty_floor(state: FloorState, columns: int, rows: int) -> Floor:
    state.columns, state.rows = columns, rows
    cells = int(columns * rows)
    return Floor(
        state,
        np.zeros(cells, np.uint8),
        Mark.lazy_zeros(cells),
        np.zeros(cells // TILE**2, np.uint8),
        Nearest.lazy_zeros(cells // TILE**2),
        Vertex.lazy_zeros(cells // BLOCK**2),
    )


def lay_map(floor: Floor, world: Map) -> None:
    """Fill the given layer. A wall runs round the map, unless it lets its unknown be entered."""
    left, low, width, height = _open_box(world)
    box = np.s_[low : low + height, left : left + width]
    blocked = world.blocked[::-1][box]
    unknown = world.unknown[::-1][box] if isinstance(world, OccupancyMap) else None
    known = np.ones_like(blocked) if unknown is None else blocked | ~unknown
    walls = np.pad(blocked, 1, constant_values=known.all())
    _lay(floor, world, known, (left, low), CHARTED)
    _lay(floor, world, walls, (left - 1, low - 1), GIVEN)


def lay_keep_out(floor: Floor, mask: Map) -> None:
    """Fill the keep-out layer. As in Nav2, a mask's unknown cells forbid nothing."""
    walls = mask.walls if isinstance(mask, OccupancyMap) else mask.blocked
    _lay(floor, mask, walls[::-1], (0, 0), KEPT_OUT)


def _lay(floor: Floor, world: Map, cells: Array, first: tuple[int, int], flag: int) -> None:
    """`cells[row, column]` are those of a map from `first` on, counted from its bottom left."""
    state, size, (x, y, yaw) = floor.state, cell_size_of(world), world.origin
    side = size / state.spacing * complex(math.cos(yaw), math.sin(yaw))
    side *= complex(state.cos, -state.sin)
    corner = complex(*to_lattice(state, x, y)) + side * complex(*first)
    state.walled = True
    _flag_squares(floor, np.array(cells, order="C"), corner, side, flag)


@kernel
def _flag_squares(floor: Floor, cells: Array, corner: complex, side: complex, flag: int) -> None:
    """Flag the nodes on and round each true square. `side` is a square's lower edge, in nodes."""
    state, parts = floor.state, min(math.ceil(abs(side) - ROUNDING), MAX_SIDE)
    is_square_on = abs(side.real * side.imag) < 1e-9  # so a run of squares is one box
    parts = 1 if is_square_on else parts
    along = side / parts
    for row in range(cells.shape[0] * parts):
        column, squares = 0, cells[row // parts]
        while column < len(squares) * parts:
            end = column + 1
            if squares[column // parts]:
                while is_square_on and end < len(squares) and squares[end]:
                    end += 1
                run, up = along * (end - column), along * 1j
                middle = corner + along * column + up * row + (run + up) / 2
                wide = (abs(run.real) + abs(up.real)) / 2 - ROUNDING
                high = (abs(run.imag) + abs(up.imag)) / 2 - ROUNDING
                left, right = _span(middle.real, wide, state.columns)
                low, top = _span(middle.imag, high, state.rows)
                for node_row in range(low, top):
                    for node in range(left, right):
                        floor.flags[np.uint64(node_row * state.columns + node)] |= flag
            column = end


@inline
def _span(middle: float, half: float, count: int) -> tuple[int, int]:
    return max(math.floor(middle - half), 0), min(math.ceil(middle + half) + 1, count)


def _open_box(world: Map) -> tuple[int, int, int, int]:
    """The left column, the lowest row, the width and the height that hold a map's free cells."""
    solid = world.blocked[::-1]
    rows, columns = np.flatnonzero(~solid.all(axis=1)), np.flatnonzero(~solid.all(axis=0))
    if len(rows) == 0:
        raise SidestepError(f"{world.name} has no free cell")
    left, low = int(columns[0]), int(rows[0])
    return left, low, int(columns[-1]) + 1 - left, int(rows[-1]) + 1 - low


def flags_of(floor: Floor) -> Array:
    """A view of the flags, indexed `[row, column]`."""
    return floor.flags.reshape(floor.state.rows, floor.state.columns)


def _usual_spacing(radius: float) -> float:
    return float(USUAL_SPACING * 2.0 ** round(math.log2(radius / USUAL_RADIUS)))


def _new_state(radius: float, spacing: float) -> FloorState:
    # A wall's points, and those of a path that are checked, have gaps that overstate the clearance.
    needed = radius + min(spacing**2 / (4 * radius), spacing) + 0.001
    reach = max(needed + COMFORT * radius, 2 * BLOCK * spacing)
    return FloorState.new(cos=1.0, spacing=spacing, radius=radius, needed=needed, reach=reach)


@inline
def to_lattice(state: FloorState, x: float, y: float) -> tuple[float, float]:
    east, north = (x - state.x) * (1 / state.spacing), (y - state.y) * (1 / state.spacing)
    return state.cos * east + state.sin * north, state.cos * north - state.sin * east


@inline
def to_metres(state: FloorState, column: float, row: float) -> tuple[float, float]:
    return (
        state.x + (state.cos * column - state.sin * row) * state.spacing,
        state.y + (state.sin * column + state.cos * row) * state.spacing,
    )


@inline
def is_inside(state: FloorState, column: float, row: float) -> bool:
    return bool(0 <= column < state.columns - 1 and 0 <= row < state.rows - 1)


@inline
def cell_under(floor: Floor, column: float, row: float) -> int:
    """The cell at a place inside the lattice."""
    return int(int(row + 0.5) * floor.state.columns + int(column + 0.5))


@inline
def flags_at(floor: Floor, x: float, y: float) -> int:
    column, row = to_lattice(floor.state, x, y)
    if not is_inside(floor.state, column, row):
        return 0
    return int(floor.flags[cell_under(floor, column, row)])
