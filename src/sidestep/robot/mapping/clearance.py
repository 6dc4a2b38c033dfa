"""The clearance at any point of a floor: its distance from the nearest wall.

Each node knows the wall that is nearest to it. A point's clearance is its distance from the walls
of the four nodes round it, which is exact even in the middle of a narrow gap, where interpolation
is not. A tile is worked out when it is first asked about, and again after a wall near it changes.
"""

import math

import numpy as np

from sidestep.jit.kernels import inline, kernel
from sidestep.robot.mapping.floor import (
    GIVEN,
    KEPT_OUT,
    SCANNED,
    TILE,
    TILE_NODES,
    WALL,
    Floor,
    Nearest,
    is_inside,
    to_lattice,
)

MEASURED, EMPTY, SURVEYED = 1, 2, 4  # a tile's flags. The last is for `planning/roadmap.py`
NODE_ROW, NODE_COLUMN = np.array(np.divmod(np.arange(TILE_NODES), TILE + 1), np.float32)
TILE_WORK = 20  # the cost of looking for a tile's walls. Each that is found adds 1


@inline
def clearance_at(floor: Floor, x: float, y: float) -> float:
    """Metres to the nearest wall, but no more than the floor's `reach`."""
    column, row = to_lattice(floor.state, x, y)
    return clearance_on_lattice(floor, column, row)


@inline
def clearance_on_lattice(floor: Floor, column: float, row: float) -> float:
    state = floor.state
    if not is_inside(state, column, row):
        return 0.0
    tile_column, tile_row = int(column) // TILE, int(row) // TILE
    tile = tile_row * (state.columns // TILE) + tile_column
    if not floor.tiles[tile] & MEASURED:
        _measure(floor, tile_column, tile_row)
    if floor.tiles[tile] & EMPTY:
        return float(state.reach)
    across, up, nearest = column - TILE * tile_column, row - TILE * tile_row, floor.nearest[tile]
    first, least = int(up) * (TILE + 1) + int(across), math.inf
    for corner in range(4):
        node = first + corner // 2 * (TILE + 1) + corner % 2
        least = min(least, (nearest.x[node] - across) ** 2 + (nearest.y[node] - up) ** 2)
    return float(min(math.sqrt(least) * state.spacing, state.reach))


@kernel
def free_share(floor: Floor, x: float, y: float, dx: float, dy: float, needed: float) -> float:
    """How much of a straight move keeps `needed` metres from the walls."""
    length, least_step = math.sqrt(dx**2 + dy**2) + 1e-12, floor.state.spacing / 2
    share = further = 0.0
    while share < 1:
        clearance = clearance_at(floor, x + further * dx, y + further * dy)
        if clearance < needed and further > 0:
            break
        share = min(further + max(clearance - needed, 0.0) / length, 1.0)
        further = min(share + least_step / length, 1.0)
    return share


@kernel
def outdate(floor: Floor, column: int, row: int) -> None:
    """Call this when the wall at a node comes, goes or moves."""
    state = floor.state
    span, across = int(state.reach / state.spacing) + 1, state.columns // TILE
    for tile_row in range(max(row - span, 0) // TILE, min(row + span, state.rows - 1) // TILE + 1):
        for tile in range(max(column - span, 0) // TILE, min((column + span) // TILE + 1, across)):
            floor.tiles[tile_row * across + tile] = 0
    state.changes += 1


@kernel
def _measure(floor: Floor, tile_column: int, tile_row: int) -> None:
    state, flags, stride = floor.state, floor.flags, floor.state.columns
    tile = tile_row * (state.columns // TILE) + tile_column
    left, low, span = TILE * tile_column, TILE * tile_row, int(state.reach / state.spacing) + 1
    nearest, walls = floor.nearest[tile], 0
    for row in range(max(low - span, 1), min(low + TILE + span + 1, state.rows - 1)):
        for column in range(max(left - span, 1), min(left + TILE + span + 1, state.columns - 1)):
            cell = row * stride + column
            if not flags[np.uint64(cell)] & WALL:
                continue
            # Inside a layer's thick wall, only the face matters.
            inner = flags[cell - 1] & flags[cell + 1] & flags[cell - stride] & flags[cell + stride]
            faces, x, y = flags[cell] & ~inner, float(column - left), float(row - low)
            if faces & (GIVEN | KEPT_OUT):
                _add_wall(nearest, np.float32(x), np.float32(y), walls == 0)
                walls += 1
            if faces & SCANNED:
                mark = floor.marks[cell]
                _add_wall(nearest, np.float32(x + mark.x), np.float32(y + mark.y), walls == 0)
                walls += 1
    floor.tiles[tile] |= MEASURED if walls else MEASURED | EMPTY
    state.work += TILE_WORK + walls


@kernel
def _add_wall(nearest: Nearest, x: np.float32, y: np.float32, is_first: bool) -> None:
    for node in range(TILE_NODES if is_first else 0):
        nearest.squared[node] = np.inf
    for node in range(TILE_NODES):
        across, up = NODE_COLUMN[node] - x, NODE_ROW[node] - y
        squared = across * across + up * up
        is_nearer = squared < nearest.squared[node]
        nearest.x[node] = x if is_nearer else nearest.x[node]
        nearest.y[node] = y if is_nearer else nearest.y[node]
        nearest.squared[node] = squared if is_nearer else nearest.squared[node]
