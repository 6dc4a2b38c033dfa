"""The map as the agent believes it to be.

Cells are numbered row by row, inside a border of walls that spares kernels any bounds check.
"""

from typing import NamedTuple

import numpy as np

from sidestep.core.grid import BLOCKED, DX, DY, FIRST_DIAGONAL, UNSEEN, Cell
from sidestep.jit.kernels import Array, Record, inline, kernel, new_record, record_type

# A cell's flags.
WALL = 1
CLOSED = 2  # routes avoid it for now, though it is no wall
SEEN = 4
GOAL = 8
IMPASSABLE = WALL | CLOSED
TRAFFIC_SHIFT = 4  # the upper bits hold the last move that a mover made from the cell

MAX_CHANGES = 4096

COSTMAP_STATE = record_type(
    width=np.int64,
    height=np.int64,
    stride=np.int64,
    moves=np.int64,
    change_count=np.int64,  # since the explorer last looked; past MAX_CHANGES it starts afresh
    goal_left=np.int64,  # the box round all goals
    goal_top=np.int64,
    goal_right=np.int64,
    goal_bottom=np.int64,
    seen_top=np.int64,  # the rows that hold anything to forget
    seen_bottom=np.int64,
)


class Costmap(NamedTuple):
    state: Record
    flags: Array  # uint8 [cell]
    changes: Array  # int32: cells that became passable or impassable


def new_costmap(size: tuple[int, int], moves: int, known: Array | None = None) -> Costmap:
    """A costmap with nothing seen, or with every wall of `known`."""
    width, height = size
    flags = np.full((height + 2, width + 2), WALL, np.uint8)
    flags[1:-1, 1:-1] = 0 if known is None else known.view(np.uint8) | SEEN
    state = new_record(COSTMAP_STATE, width=width, height=height, stride=width + 2, moves=moves)
    state.seen_bottom = 0 if known is None else height - 1
    return Costmap(state, flags.ravel(), np.zeros(MAX_CHANGES, np.int32))


def as_grid(costmap: Costmap, per_cell: Array) -> Array:
    """A view, indexed `[y, x]`, of an array with an entry for each of the costmap's cells."""
    return per_cell.reshape(-1, costmap.state["stride"])[1:-1, 1:-1]


def believed_map(costmap: Costmap) -> Array:
    """FREE, BLOCKED or UNSEEN for each `[y, x]`."""
    flags = as_grid(costmap, costmap.flags)
    return np.where(flags & SEEN, (flags & WALL).view(np.int8), np.int8(UNSEEN))


def goal_cells(costmap: Costmap) -> tuple[Cell, ...]:
    return tuple((int(x), int(y)) for y, x in np.argwhere(as_grid(costmap, costmap.flags) & GOAL))


@inline
def cell_at(state: Record, x: int, y: int) -> int:
    return int((y + 1) * state.stride + x + 1)


@inline
def position_of(state: Record, cell: int) -> Cell:
    row = int(np.uint32(cell) // np.uint32(state.stride))
    return cell - row * state.stride - 1, row - 1


@inline
def neighbour(state: Record, cell: int, move: int) -> int:
    return int(cell + DY[move] * state.stride + DX[move])


@inline
def offset_to_goals(state: Record, cell: int) -> tuple[int, int]:
    x, y = position_of(state, cell)
    return (
        min(max(x, state.goal_left), state.goal_right) - x,
        min(max(y, state.goal_top), state.goal_bottom) - y,
    )


@inline
def can_move(costmap: Costmap, cell: int, move: int, obstacles: int) -> bool:
    """Whether a move meets none of the flags in `obstacles`, and cuts no wall's corner."""
    if costmap.flags[neighbour(costmap.state, cell, move)] & obstacles:
        return False
    if move < FIRST_DIAGONAL:
        return True
    beside = costmap.flags[cell + DX[move]] | costmap.flags[cell + DY[move] * costmap.state.stride]
    return not beside & obstacles


@inline
def set_flags(costmap: Costmap, cell: int, flags: int) -> None:
    """Replace a cell's flags, noting for the explorer if that opens or shuts it."""
    if ((costmap.flags[cell] & IMPASSABLE) == 0) != ((flags & IMPASSABLE) == 0):
        if costmap.state.change_count < MAX_CHANGES:
            costmap.changes[costmap.state.change_count] = cell
        costmap.state.change_count += 1
    costmap.flags[cell] = flags


@inline
def record_view(costmap: Costmap, x: int, y: int, view: Array) -> None:
    """Take in a view centred on `(x, y)`. It overrides what was seen before."""
    state, radius = costmap.state, len(view) // 2
    top, bottom = max(y - radius, 0), min(y + radius, state.height - 1)
    left, right = max(x - radius, 0), min(x + radius, state.width - 1)
    state.seen_top, state.seen_bottom = min(state.seen_top, top), max(state.seen_bottom, bottom)
    for row in range(top, bottom + 1):
        for column in range(left, right + 1):
            seen = view[np.uint64(row - y + radius), np.uint64(column - x + radius)]
            cell = cell_at(state, column, row)
            flags, now = costmap.flags[np.uint64(cell)], SEEN | (WALL if seen == BLOCKED else 0)
            if flags & (SEEN | WALL) != now and seen != UNSEEN:
                set_flags(costmap, cell, flags & ~WALL | now)


@kernel
def set_goals(costmap: Costmap, goals: Array) -> None:
    """Replace the goals with the `(x, y)` rows of `goals`. The explorer must then restart."""
    state = costmap.state
    for y in range(state.goal_top, state.goal_bottom + 1):
        for x in range(state.goal_left, state.goal_right + 1):
            costmap.flags[cell_at(state, x, y)] &= ~GOAL
    state.goal_left = state.goal_right = goals[0, 0]
    state.goal_top = state.goal_bottom = goals[0, 1]
    for index in range(len(goals)):
        x, y = goals[index, 0], goals[index, 1]
        costmap.flags[cell_at(state, x, y)] |= GOAL
        state.goal_left, state.goal_right = min(state.goal_left, x), max(state.goal_right, x)
        state.goal_top, state.goal_bottom = min(state.goal_top, y), max(state.goal_bottom, y)


@kernel
def forget_walls(costmap: Costmap) -> None:
    """Make every cell unseen. The explorer must then restart."""
    state = costmap.state
    for y in range(state.seen_top, state.seen_bottom + 1):
        row = costmap.flags[cell_at(state, 0, y) : cell_at(state, state.width, y)]
        for x in range(len(row)):
            row[x] &= GOAL
    state.seen_top, state.seen_bottom = state.height - 1, 0
