"""A* backwards from one goal, until it has covered all the agents that share that goal."""

from typing import NamedTuple

import numpy as np

from sidestep.core.cells import position_of
from sidestep.core.grid import FIRST_DIAGONAL, MOVE_COST, MOVE_COUNT, REST
from sidestep.fleet.constants import DEPTH, STEP
from sidestep.fleet.floor import NOWHERE, Floor, can_go, cell_of, heading_of, move_of
from sidestep.fleet.routing.calendar import NEVER, Calendar, add, empty, new_calendar, take
from sidestep.fleet.routing.flow import Flow, toll
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.jit.records import Record, Rows, UInt8, UInt32
from sidestep.mapping.costmap import WALL, entry_cost

SLACK = DEPTH * STEP  # a search also covers the detours that fit a window


class Box(Record):
    left: int
    top: int
    right: int
    bottom: int


class Node(Record):
    cost: int  # to go
    action: UInt8  # the first of its route
    settled: bool
    reached: UInt32  # the last search that gave it a cost


class SearchState(Record):
    serial: UInt32
    paused: int  # the goal of a search that is not finished, or NOWHERE
    weight: float  # of the estimate in the next search. Above 1 it is quicker, and not exact
    straight: int  # the estimated cost of a straight move
    slanting: int  # and of covering one cell each way


class GoalSearch(NamedTuple):
    state: SearchState
    box: Box  # round the cells that it is to cover
    nodes: Rows[Node]  # [state]
    open_list: Calendar


def new_search(states: int, actions: int) -> GoalSearch:
    nodes, open_list = Node.lazy_zeros(states), new_calendar(states * actions)
    return GoalSearch(SearchState.new(weight=1), Box.new(), nodes, open_list)


@inline
def is_settled(search: GoalSearch, state: int) -> bool:
    node = search.nodes[np.uint64(state)]
    return bool(node.reached == search.state.serial and node.settled)


@inline
def action_cost(floor: Floor, flow: Flow, cell: int, target: int, move: int) -> int:
    """Of an action that makes a move. A turn makes REST."""
    if move == REST:
        return STEP
    steps = MOVE_COST[move] * entry_cost(floor.costmap, target, move)
    return _whole(steps + toll(flow, cell, target, move))


@inline
def _whole(steps: float) -> int:
    return max(int(STEP * steps + 0.5), 1)


@inline
def widen(box: Box, x: int, y: int, is_first: bool) -> None:
    box.left, box.right = (x, x) if is_first else (min(box.left, x), max(box.right, x))
    box.top, box.bottom = (y, y) if is_first else (min(box.top, y), max(box.bottom, y))


@kernel
def search_from(
    search: GoalSearch, floor: Floor, flow: Flow, goal: int, starts: Array, allowance: int
) -> int:
    """Settle the cost to go of each state in `starts` that has a way. Return the actions tried.

    After `allowance` of them it pauses. The next call goes on from there, if it has the same goal.
    """
    motion, open_list = floor.motion, search.open_list
    if goal != search.state.paused:
        _begin(search, floor, goal, starts)
    covered, limit, work, search.state.paused = 0, NEVER, 0, NOWHERE
    while open_list.state.waiting:
        if work > allowance and limit == NEVER:
            search.state.paused = goal
            break
        state = take(open_list)
        if open_list.state.today > limit:
            break
        node = search.nodes[np.uint64(state)]
        # Slack matters only near the agents. On open ground it would cover countless cells.
        is_far = open_list.state.today - node.cost > 8 * SLACK
        if node.settled or (is_far and limit != NEVER):
            continue
        node.settled, work = True, work + motion.actions - 1
        while covered < len(starts) and is_settled(search, starts[covered]):
            covered += 1
            limit = open_list.state.today + SLACK if covered == len(starts) else limit
        for action in range(1, FIRST_DIAGONAL):  # loops of a fixed length compile to less work
            if action < motion.actions:
                _relax(search, floor, flow, state, action)
        if motion.actions == MOVE_COUNT:
            for action in range(FIRST_DIAGONAL, MOVE_COUNT):
                _relax(search, floor, flow, state, action)
    return work


@inline
def _begin(search: GoalSearch, floor: Floor, goal: int, starts: Array) -> None:
    grid, motion, state = floor.costmap.state, floor.motion, search.state
    state.serial, state.straight = state.serial + 1, _whole(state.weight * grid.cheapest)
    diagonal = _whole(state.weight * grid.cheapest * MOVE_COST[FIRST_DIAGONAL])
    state.slanting = min(diagonal, 2 * state.straight) if grid.moves == 8 else 2 * state.straight
    empty(search.open_list)
    for index in range(len(starts)):
        x, y = position_of(grid, cell_of(motion, starts[index]))
        widen(search.box, x, y, index == 0)
    for heading in range(0 if floor.costmap.flags[goal] & WALL else 1 << motion.heading_bits):
        _reach(search, floor, (goal << motion.heading_bits) + heading, 0, REST)


@inline
def _relax(search: GoalSearch, floor: Floor, flow: Flow, state: int, action: int) -> None:
    """Reach the state from which an action leads to a settled one."""
    motion = floor.motion
    before = as_index(state + motion.back[np.uint64(heading_of(motion, state)), np.uint64(action)])
    cell, move = cell_of(motion, before), move_of(motion, state, action)
    if floor.costmap.flags[np.uint64(cell)] & WALL or is_settled(search, before):
        return
    if move == REST or can_go(floor, cell, move):
        cost = action_cost(floor, flow, cell, cell_of(motion, state), move)
        _reach(search, floor, before, search.nodes[np.uint64(state)].cost + cost, action)


@inline
def _reach(search: GoalSearch, floor: Floor, state: int, cost: int, action: int) -> None:
    node, box, least = search.nodes[np.uint64(state)], search.box, search.state
    if node.reached == least.serial and cost >= node.cost:
        return
    node.cost, node.reached, node.action, node.settled = cost, least.serial, action, False
    x, y = position_of(floor.costmap.state, cell_of(floor.motion, state))
    across, down = max(box.left - x, x - box.right, 0), max(box.top - y, y - box.bottom, 0)
    estimate = least.straight * abs(across - down) + least.slanting * min(across, down)
    add(search.open_list, state, cost + estimate)
