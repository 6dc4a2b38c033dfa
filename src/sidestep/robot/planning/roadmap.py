"""The roadmap: the vertices that routes join, and which of them are linked.

Routes are planned on blocks of the floor's lattice, which are few enough to search quickly. Each
block has one vertex. Near a wall it moves to where there is most room, so a gap that is hardly
wider than the robot still has a chain of vertices down its middle.
"""

from sidestep.jit.kernels import inline, kernel
from sidestep.robot.constants import HAIR
from sidestep.robot.mapping.clearance import SURVEYED, clearance_on_lattice, free_share
from sidestep.robot.mapping.floor import (
    BLOCK,
    TILE,
    WALL,
    Floor,
    FloorState,
    Vertex,
    cell_under,
    to_lattice,
    to_metres,
)

SIDE = TILE // BLOCK  # blocks along a tile
MIDDLE = (BLOCK - 1) / 2


@inline
def blocks_across(state: FloorState) -> int:
    return int(state.columns // BLOCK)


@inline
def to_blocks(state: FloorState, x: float, y: float) -> tuple[float, float]:
    """`(column, row)` in blocks, whose centres are at whole numbers."""
    column, row = to_lattice(state, x, y)
    return (column - MIDDLE) / BLOCK, (row - MIDDLE) / BLOCK


@inline
def from_blocks(state: FloorState, column: float, row: float) -> tuple[float, float]:
    return to_metres(state, BLOCK * column + MIDDLE, BLOCK * row + MIDDLE)


@inline
def is_inner(state: FloorState, column: int, row: int) -> bool:
    """Whether a block has neighbours all round."""
    return bool(0 < column < state.columns // BLOCK - 1 and 0 < row < state.rows // BLOCK - 1)


@inline
def vertex_of(floor: Floor, column: int, row: int) -> Vertex:
    tile = row // SIDE * (floor.state.columns // TILE) + column // SIDE
    if not floor.tiles[tile] & SURVEYED:
        _survey(floor, column - column % SIDE, row - row % SIDE)
        floor.tiles[tile] |= SURVEYED
    return floor.vertices[row * blocks_across(floor.state) + column]


@kernel
def _survey(floor: Floor, left: int, low: int) -> None:
    state = floor.state
    size = BLOCK * state.spacing
    for index in range(SIDE * SIDE):
        block_column, block_row = left + index % SIDE, low + index // SIDE
        column, row = BLOCK * block_column + MIDDLE, BLOCK * block_row + MIDDLE
        clearance = clearance_on_lattice(floor, column, row)
        if floor.flags[cell_under(floor, column, row)] & WALL and size < state.needed:
            clearance = 0.0  # it may be deep in a thick wall, of which only the face is measured
        elif state.needed - size < clearance < state.needed + size / 2:
            column, row, clearance = _climb(floor, column, row, clearance)
        vertex = floor.vertices[block_row * blocks_across(state) + block_column]
        vertex.x, vertex.y = to_metres(state, column, row)
        vertex.clearance = clearance


@inline
def _climb(floor: Floor, column: float, row: float, clearance: float) -> tuple[float, float, float]:
    step = BLOCK / 3.5
    while step * floor.state.spacing > HAIR:
        from_column, from_row = column, row
        for way in range(9):
            next_column, next_row = (
                from_column + step * (way % 3 - 1),
                from_row + step * (way // 3 - 1),
            )
            more = clearance_on_lattice(floor, next_column, next_row)
            if more > clearance:
                column, row, clearance = next_column, next_row, more
        step /= 2
        floor.state.work += 1
    return column, row, clearance


@inline
def is_passable(state: FloorState, vertex: Vertex) -> bool:
    return bool(vertex.clearance >= state.needed + HAIR)


@inline
def are_linked(floor: Floor, one: Vertex, other: Vertex) -> bool:
    """Whether the robot can go straight between two vertices."""
    needed, dx, dy = floor.state.needed + HAIR, other.x - one.x, other.y - one.y
    clearance = min(one.clearance, other.clearance)
    if clearance < needed:
        return False
    if clearance**2 - (dx**2 + dy**2) / 4 >= needed**2:
        return True
    return free_share(floor, one.x, one.y, dx, dy, needed) == 1
