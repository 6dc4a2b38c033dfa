"""The cost to go across a floor, by fast marching (Sethian, 1996), a little at each call.

The grid planner's steps have eight directions. A robot's route may take any, and pays more near a
wall, so that it keeps clear where there is room. The front spreads from the goal, and only over
blocks that could lie on a route not much longer than the robot's (Clawson, Chacon and Vladimirsky,
*Causal domain restriction for Eikonal equations*, 2014).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.jit.memory import lazy_zeros
from sidestep.jit.records import Float32, Int8, Int32, Record, Rows
from sidestep.robot.constants import BREACH, NEARBY
from sidestep.robot.mapping.clearance import clearance_at, free_share
from sidestep.robot.mapping.floor import BLOCK, Floor, Vertex, flags_at
from sidestep.robot.planning.roadmap import (
    are_linked,
    blocks_across,
    is_inner,
    is_passable,
    to_blocks,
    vertex_of,
)
from sidestep.robot.planning.tolls import Tolls, toll_at

UNQUEUED, SETTLED = 0, -1


class FieldState(Record):
    march: int  # the number of this march. Blocks that hold another are unreached
    queued: int
    goal_x: float
    goal_y: float
    beyond: float  # the distance on from there, if the real goal is off the floor
    home: int  # the robot's block
    slack: float  # how much more than the robot's route another may cost, and be marched
    bound: float  # the most that a route may cost
    is_cut: bool  # the bound has kept the front from some block
    lookahead: int  # blocks from each to its aim


class Entry(Record):
    march: Int32
    place: Int32  # its index in the heap, UNQUEUED or SETTLED
    parent: Int32  # the block that its cost came from, or itself near the goal
    cost: Float32  # metres to go, some counting for more
    rate: Float32  # the cost of a metre here
    across: Float32  # the cost of the cheapest linked neighbour along each axis
    up: Float32
    step_across: Int8  # the side that each of those is on
    step_up: Int8
    is_aimed: bool  # see `descent.py`
    aim_x: Float32
    aim_y: Float32


class Field(NamedTuple):
    state: FieldState
    entries: Rows[Entry]  # [block]
    heap: Array  # int32: blocks, from index 1
    tolls: Tolls

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy takes only the blocks of this march."""
        blocks = np.flatnonzero(self.entries["march"] == self.state.march)
        used = blocks, self.entries[blocks], self.heap[: self.state.queued + 1]
        return _restored, (self.state, len(self.entries), self.tolls, *used)


def new_field(floor: Floor, tolls: Tolls, lookahead: float, slack: float) -> Field:
    steps = round(lookahead / (BLOCK * floor.state.spacing))
    state = FieldState.new(march=1, slack=slack, lookahead=min(max(steps, NEARBY), 10 * NEARBY))
    return _empty(state, len(floor.vertices), tolls)


def _empty(state: FieldState, size: int, tolls: Tolls) -> Field:
    return Field(state, Entry.lazy_zeros(size), lazy_zeros(size + 1, np.int32), tolls)


def _restored(
    state: FieldState, size: int, tolls: Tolls, blocks: Array, entries: Array, heap: Array
) -> Field:
    field = _empty(state, size, tolls)
    field.entries[blocks], field.heap[: len(heap)] = entries, heap
    return field


@inline
def seeded_radius(floor: Floor) -> float:
    """Metres round the goal, within which the cost to go is the straight distance."""
    return NEARBY * BLOCK * floor.state.spacing


@inline
def is_reached(field: Field, block: int) -> bool:
    entry = field.entries[block]
    return bool(entry.march == field.state.march and entry.place == SETTLED)


@kernel
def begin_march(field: Field, floor: Floor) -> None:
    """Start afresh, for the goal, home and bound in the field's state."""
    state, x, y = field.state, field.state.goal_x, field.state.goal_y
    state.march, state.queued, state.is_cut = state.march + 1, 0, False
    needed = min(floor.state.needed, clearance_at(floor, x, y))
    goal_column, goal_row = to_blocks(floor.state, x, y)
    for row in range(round(goal_row) - NEARBY, round(goal_row) + NEARBY + 1):
        for column in range(round(goal_column) - NEARBY, round(goal_column) + NEARBY + 1):
            if not is_inner(floor.state, column, row):
                continue
            vertex, block = vertex_of(floor, column, row), row * blocks_across(floor.state) + column
            dx, dy = vertex.x - x, vertex.y - y
            distance = math.sqrt(dx**2 + dy**2)
            is_open = (
                is_passable(floor.state, vertex) and free_share(floor, x, y, dx, dy, needed) == 1
            )
            if distance < seeded_radius(floor) and (is_open or floor.state.scanned):
                entry = _touch(field, floor, vertex, block)
                entry.cost = distance + (0.0 if is_open else 2 * NEARBY * BREACH)
                _promote(field, block)


@kernel
def march(field: Field, floor: Floor, budget: int) -> None:
    """Settle about `budget` blocks. The march is over once nothing is queued."""
    state, across = field.state, blocks_across(floor.state)
    size, end = BLOCK * floor.state.spacing, floor.state.work + budget
    home_column, home_row = state.home % across, state.home // across
    while state.queued and floor.state.work < end:
        floor.state.work += 1
        block = _pop(field)
        column, row, cost = block % across, block // across, field.entries[block].cost
        if block == state.home:
            state.bound = min(state.bound, cost + state.slack)
        to_home = size * math.sqrt((column - home_column) ** 2 + (row - home_row) ** 2)
        if cost + to_home > state.bound:
            state.is_cut = True
            continue
        here = vertex_of(floor, column, row)
        for way in range(9):
            dx, dy = way % 3 - 1, way // 3 - 1
            other = block + dy * across + dx
            if is_reached(field, other) or not is_inner(floor.state, column + dx, row + dy):
                continue
            there = vertex_of(floor, column + dx, row + dy)
            is_linked = are_linked(floor, here, there)
            if is_linked or (floor.state.scanned and _may_open(field, floor, here, there)):
                entry = _touch(field, floor, there, other)
                offer, is_slanted = cost + BREACH, False
                if is_linked:
                    offer, is_slanted = _offer(entry, cost, dx, dy, size)
                if offer < entry.cost:
                    # At a slant, the parent that it already has is the steeper way down.
                    entry.cost, entry.parent = offer, entry.parent if is_slanted else block
                    _promote(field, other)


@inline
def _may_open(field: Field, floor: Floor, one: Vertex, other: Vertex) -> bool:
    """Whether any wall between two vertices is only a scanned one, which may be a door."""
    for part in range(2 * BLOCK + 1 if field.tolls.barriers else 0):
        share = part / (2 * BLOCK)
        x, y = one.x + share * (other.x - one.x), one.y + share * (other.y - one.y)
        if flags_at(floor, x, y) & field.tolls.barriers:
            return False
    return True


@inline
def _offer(entry: Entry, cost: float, dx: int, dy: int, size: float) -> tuple[float, bool]:
    """The cost of a block, given that of a settled neighbour, `(dx, dy)` before it.

    Also says whether the front comes at a slant, between that neighbour and another.
    """
    step = size * entry.rate
    if dx * dy:  # a narrow way may run corner to corner
        return float(cost + math.sqrt(2) * step), False
    if dx and cost < entry.across:
        entry.across, entry.step_across = cost, -dx
    if dy and cost < entry.up:
        entry.up, entry.step_up = cost, -dy
    across, up = float(entry.across), float(entry.up)
    if abs(across - up) < step:
        return (across + up + math.sqrt(2 * step**2 - (across - up) ** 2)) / 2, True
    return float(cost + step), False


@inline
def _touch(field: Field, floor: Floor, vertex: Vertex, block: int) -> Entry:
    entry = field.entries[block]
    if entry.march != field.state.march:
        entry.march, entry.place, entry.is_aimed = field.state.march, UNQUEUED, False
        entry.cost = entry.across = entry.up = np.inf
        entry.parent = block
        entry.rate = 1 + toll_at(field.tolls, floor.state, vertex.x, vertex.y, vertex.clearance)
    return entry


@inline
def _put(field: Field, place: int, block: int) -> None:
    field.heap[place], field.entries[block].place = block, place


@inline
def _promote(field: Field, block: int) -> None:
    entries, place = field.entries, int(field.entries[block].place)
    if place == UNQUEUED:
        field.state.queued += 1
        place = field.state.queued
    while place > 1 and entries[field.heap[place // 2]].cost > entries[block].cost:
        _put(field, place, field.heap[place // 2])
        place //= 2
    _put(field, place, block)


@inline
def _pop(field: Field) -> int:
    heap, entries = field.heap, field.entries
    first, last, place = int(heap[1]), heap[field.state.queued], 1
    field.state.queued -= 1
    while 2 * place <= field.state.queued:
        child = 2 * place
        if child < field.state.queued and entries[heap[child + 1]].cost < entries[heap[child]].cost:
            child += 1
        if entries[heap[child]].cost >= entries[last].cost:
            break
        _put(field, place, heap[child])
        place = child
    _put(field, place, last)
    entries[first].place = SETTLED
    return first
