"""The graph that a fleet plans on: its states, and the actions that join them.

A state is a cell and, if agents turn, a heading. An action takes one step. Without turning the
actions are the moves. With it they are a rest, a step ahead and the two quarter turns. Tables say
where each leads, so the searches are the same for every kind of agent.
"""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sidestep.core.cells import Numbering, cells_at, position_of, positions_of
from sidestep.core.grid import (
    DOWN,
    DX,
    DY,
    LEFT,
    MOVE_COST,
    MOVE_COUNT,
    REST,
    RIGHT,
    UP,
    Cell,
    Move,
)
from sidestep.jit.kernels import Array, as_index, inline
from sidestep.jit.memory import lazy_zeros
from sidestep.jit.records import Record
from sidestep.mapping.costmap import WALL, Costmap, as_grid, can_move

NOWHERE = 0  # a cell of the border
AHEAD = np.array([RIGHT, DOWN, LEFT, UP])  # the move of each heading
FORWARD, CLOCKWISE, ANTICLOCKWISE = 1, 2, 3  # the actions of an agent that turns, after REST


class Motion(Record):
    heading_bits: int  # the low bits of a state
    actions: int
    following: bool  # an agent may enter a cell that another is leaving
    turns: Annotated[Array, np.int8, MOVE_COUNT]  # [action]
    moves: Annotated[Array, np.uint8, 4, MOVE_COUNT]  # [heading, action]
    forth: Annotated[Array, np.int32, 4, MOVE_COUNT]  # [heading, action]: added to the state
    back: Annotated[Array, np.int32, 4, MOVE_COUNT]  # the same, to the state that it came from
    toward: Annotated[Array, np.uint8, 4, MOVE_COUNT]  # [heading, move]: the first action of it
    facing: Annotated[Array, np.uint8, MOVE_COUNT]  # [move]: the heading that it is made with


class Floor(NamedTuple):
    motion: Motion
    costmap: Costmap
    barred: Array  # uint16 [cell]: a bit for each move from it that goes against an arrow


def new_floor(
    costmap: Costmap, turning: bool, following: bool, one_way: Mapping[Cell, Move]
) -> Floor:
    grid, barred = costmap.state, lazy_zeros(len(costmap.flags), np.uint16)
    offsets = DY * grid.stride + DX
    for (x, y), (dx, dy) in one_way.items():
        cell = int(cells_at(grid, (x, y)))
        for move in np.flatnonzero(DX * dx + DY * dy < 0).tolist():
            barred[[cell, cell - offsets[move]]] |= 1 << move
    motion = Motion.new(heading_bits=2 * turning, following=following)
    if turning:
        motion.actions, motion.turns[CLOCKWISE], motion.turns[ANTICLOCKWISE] = 4, 1, -1
        motion.moves[:, FORWARD], motion.facing[AHEAD] = AHEAD, range(4)
        for heading in range(4):
            around = np.roll(AHEAD, -heading)
            motion.toward[heading, around] = FORWARD, CLOCKWISE, CLOCKWISE, ANTICLOCKWISE
    else:
        motion.actions = grid.moves + 1
        motion.moves[0] = motion.toward[0] = range(MOVE_COUNT)
    count = 1 << motion.heading_bits
    headings, steps = np.arange(count)[:, None], offsets[motion.moves[:count]] * count
    motion.forth[:count] = (headings + motion.turns) % count - headings + steps
    motion.back[:count] = (headings - motion.turns) % count - headings - steps
    return Floor(motion, costmap, barred)


@inline
def cell_of(motion: Motion, state: int) -> int:
    return as_index(state) >> motion.heading_bits


@inline
def heading_of(motion: Motion, state: int) -> int:
    return as_index(state) & (1 << motion.heading_bits) - 1


@inline
def move_of(motion: Motion, state: int, action: int) -> int:
    return as_index(motion.moves[np.uint64(heading_of(motion, state)), np.uint64(action)])


@inline
def state_after(motion: Motion, state: int, action: int) -> int:
    return as_index(state + motion.forth[np.uint64(heading_of(motion, state)), np.uint64(action)])


@inline
def can_go(floor: Floor, cell: int, move: int) -> bool:
    """Whether a move meets no wall and goes against no arrow."""
    return can_move(floor.costmap, cell, move) and not floor.barred[np.uint64(cell)] >> move & 1


@inline
def squared_span(grid: Numbering, cell: int, other: int) -> int:
    (x, y), (other_x, other_y) = position_of(grid, cell), position_of(grid, other)
    return (x - other_x) ** 2 + (y - other_y) ** 2


def states_at(floor: Floor, poses: Array) -> Array:
    """The state of each row of `(x, y)` or `(x, y, heading)`."""
    states = cells_at(floor.costmap.state, poses[:, :2]) << floor.motion.heading_bits
    return np.asarray(states + poses[:, 2:].sum(axis=1) % 4, np.int32)


def poses_of(floor: Floor, states: Array) -> Array:
    """The reverse of `states_at`, for an array of any shape."""
    places = positions_of(floor.costmap.state, states >> floor.motion.heading_bits)
    if not floor.motion.heading_bits:
        return places
    return np.concatenate([places, states[..., None] % 4], axis=-1)


def travel_graph(floor: Floor) -> csr_array:
    """The cost in steps of each action, between states numbered without the border."""
    motion, costmap = floor.motion, floor.costmap
    grid, headings = costmap.state, 1 << motion.heading_bits
    is_free = costmap.flags & WALL == 0
    numbers = np.zeros(len(is_free), np.int32)
    as_grid(costmap, numbers)[...] = np.arange(grid.width * grid.height).reshape(grid.height, -1)
    numbers *= headings
    free, edges = np.flatnonzero(is_free), []
    for heading in range(headings):
        for action in range(1, motion.actions):
            move = int(motion.moves[heading, action])
            across, down = DX[move], DY[move] * grid.stride
            is_open = is_free[free + across] & is_free[free + down] & is_free[free + across + down]
            cells = free[is_open & (floor.barred[free] >> move & 1 == 0)]
            targets, onward = (
                cells + across + down,
                (heading + int(motion.turns[action])) % headings,
            )
            costs = MOVE_COST[move] * (1 + costmap.terrain[targets] * (move != REST))
            edges.append((costs, numbers[cells] + heading, numbers[targets] + onward))
    costs, starts, ends = map(np.concatenate, zip(*edges, strict=True))
    return csr_array((costs, (starts, ends)), shape=(grid.width * grid.height * headings,) * 2)
