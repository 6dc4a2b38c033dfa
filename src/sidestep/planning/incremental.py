"""Incremental cheapest routes that take unseen cells as free.

This is Multipath Adaptive A* (Hernández, Baier and Asín, 2014). Each search raises the estimate
`h` of the cells that it expands, and adds its path to a tree of routes to the goal. Later
searches stop where they meet the tree. A cost that rises prunes the routes that paid it, and one
that falls lowers `h` until it is consistent again. All costs are integers, so ties are exact.

Adaptive A* raises `h` only just enough for the search at hand, so in a large dead end each new wall
has the same cells expanded again. When searches keep doing that, `h` is worked out backward for a
much wider region, as in the learning step of LSS-LRTA* (Koenig and Sun, 2009).
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.core.grid import (
    DOWN,
    FIRST_DIAGONAL,
    LEFT,
    MOVE_COUNT,
    NO_MOVE,
    OPPOSITE,
    REST,
    RIGHT,
    UP,
)
from sidestep.jit.kernels import (
    Array,
    Record,
    as_index,
    component,
    inline,
    kernel,
    new_record,
    record_type,
)
from sidestep.jit.memory import lazy_zeros
from sidestep.mapping.costmap import (
    LOG_SIZE,
    PRICED,
    WALL,
    Costmap,
    can_move,
    cell_at,
    entry_cost,
    logged_cell,
    neighbour,
    position_of,
)
from sidestep.planning.open_list import (
    LISTED_FIELDS,
    NOWHERE,
    OPEN_LIST,
    UNLISTED,
    empty,
    first,
    push,
    remove,
)

STRAIGHT, DIAGONAL = 985, 1393  # their ratio is sqrt(2) to within 4e-7
NO_WAY = 2**60
EXPANDED = -1  # in place of a bucket
AT_GOAL = MOVE_COUNT  # in place of a move
LAST_TOUCHED = -1
# Once searches have expanded REPEATS times as many cells as the largest of them, `h` is relearned
# over REACH times as many. That is a third more cells at worst.
REPEATS, REACH = 24, 8
SMALL_SEARCH = 1000  # cells

NODE = record_type(
    h=np.int64,
    **LISTED_FIELDS,
    arrived_by=np.int8,
    toward=np.int8,  # the next move of a cheapest route, AT_GOAL, or REST if it is not in the tree
    touched=np.int32,  # the node that was given an `h` before this one; 0 until it has one
)
PLANNER_STATE = record_type(
    beeline=np.bool_,
    read=np.int64,  # its cursor in the costmap's log
    touched=np.int64,
    expansions=np.int64,
    recent=np.int64,  # the expansions since `h` was last relearned
    largest=np.int64,  # the most of those in one search
    left=np.int64,  # the box round all goals
    top=np.int64,
    right=np.int64,
    bottom=np.int64,
    open_list=OPEN_LIST,
)


@component
class Planner(NamedTuple):
    """The built-in planner.

    With `beeline` it is the goal seeking of Ngai and Yung (2005), which suits only open arenas:
    the cost to go is the Euclidean distance, and there is no route.
    """

    state: Record
    nodes: Array  # NODE [cell]

    def set_goals(self, costmap: Costmap, goals: Array) -> None:
        _set_goals(self, costmap, goals)

    def revise(self, costmap: Costmap) -> None:
        if self.state.read != costmap.state.logged:
            _revise(self, costmap)

    def cost_to_go(self, costmap: Costmap, cell: int) -> float:
        if self.state.beeline:
            dx, dy = offset_to_goals(self.state, costmap.state, cell)
            return math.sqrt(dx * dx + dy * dy)
        if self.nodes[cell].toward == REST:
            _search(self, costmap, cell)
        h = self.nodes[cell].h
        return math.inf if h >= NO_WAY else float(h / STRAIGHT)

    def route_move(self, costmap: Costmap, cell: int) -> int:
        if self.nodes[cell].toward == AT_GOAL:
            return REST
        return NO_MOVE if self.state.beeline else _preferred_move(self, costmap, cell)


def new_planner(costmap: Costmap, goals: Array, beeline: bool = False) -> Planner:
    """`goals` holds int64 `(x, y)` rows."""
    planner = blank_planner(costmap, beeline)
    planner.set_goals(costmap, goals)
    return planner


def blank_planner(costmap: Costmap, beeline: bool = False) -> Planner:
    """A planner that must be given its goals before it is asked anything."""
    return Planner(new_planner_state(beeline), lazy_zeros(len(costmap.flags), NODE))


def new_planner_state(beeline: bool = False) -> Record:
    return new_record(PLANNER_STATE, beeline=beeline, touched=LAST_TOUCHED)


@inline
def tree_move(planner: Planner, cell: int) -> int:
    """The move by which the last search left a cell. NO_MOVE on a goal, or if there is no way.

    It is quicker than `route_move`, but which of several equals it gives depends on past searches.
    """
    toward = int(planner.nodes[cell].toward)
    return toward if REST < toward < AT_GOAL else NO_MOVE


@inline
def offset_to_goals(box: Record, state: Record, cell: int) -> tuple[int, int]:
    x, y = position_of(state, cell)
    return min(max(x, box.left), box.right) - x, min(max(y, box.top), box.bottom) - y


@inline
def _step_cost(costmap: Costmap, entered: int, move: int) -> int:
    length = STRAIGHT if move < FIRST_DIAGONAL else DIAGONAL
    if costmap.flags[entered] & PRICED:
        return int(length * entry_cost(costmap, entered, move) + 0.5)
    return length


@inline
def _estimate(planner: Planner, state: Record, cell: int) -> int:
    """`h`, which starts as the distance to the goals' box on a map without walls."""
    node = planner.nodes[cell]
    if node.touched == 0:
        dx, dy = offset_to_goals(planner.state, state, cell)
        far, near = max(abs(dx), abs(dy)), min(abs(dx), abs(dy))
        node.h = far * STRAIGHT + near * (STRAIGHT if state.moves == 4 else DIAGONAL - STRAIGHT)
        node.touched, planner.state.touched = planner.state.touched, cell
    return int(node.h)


@kernel
def _set_goals(planner: Planner, costmap: Costmap, goals: Array) -> None:
    box = planner.state
    _restart(planner, costmap, False)
    box.left = box.right = goals[0, 0]
    box.top = box.bottom = goals[0, 1]
    for index in range(len(goals)):
        x, y = goals[index, 0], goals[index, 1]
        box.left, box.right = min(box.left, x), max(box.right, x)
        box.top, box.bottom = min(box.top, y), max(box.bottom, y)
        cell = cell_at(costmap.state, x, y)
        _estimate(planner, costmap.state, cell)
        planner.nodes[cell].toward = AT_GOAL


@inline
def _restart(planner: Planner, costmap: Costmap, keep_goals: bool) -> None:
    state = planner.state
    state.recent = state.largest = 0
    cell, state.touched, state.read = int(state.touched), LAST_TOUCHED, costmap.state.logged
    while cell != LAST_TOUCHED:
        node = planner.nodes[cell]
        before = int(node.touched)
        if keep_goals and node.toward == AT_GOAL:
            node.touched, state.touched = state.touched, cell
        else:
            node.touched, node.toward = 0, REST
        cell = before


@inline
def _favourite_move(planner: Planner, state: Record, cell: int) -> int:
    """Among equals, close the larger gap to the goal: that keeps the most routes open."""
    dx, dy = offset_to_goals(planner.state, state, cell)
    if abs(dx) > abs(dy):
        return RIGHT if dx > 0 else LEFT
    return DOWN if dy > 0 else UP


@inline
def _ranked_move(favourite: int, rank: int) -> int:
    """The moves in rising order of preference, from rank 1."""
    return rank if rank >= FIRST_DIAGONAL else ((favourite + rank - 1) & 3) + 1


@kernel
def _preferred_move(planner: Planner, costmap: Costmap, cell: int) -> int:
    """Of the moves that begin a cheapest route, the most preferred, whatever was asked before."""
    state, nodes, largest = costmap.state, planner.nodes, planner.state.largest
    if planner.state.recent > REPEATS * max(largest, SMALL_SEARCH):
        relearn(planner, costmap, cell, REACH * largest)
    if nodes[cell].toward == REST:
        _search(planner, costmap, cell)
    favourite = _favourite_move(planner, state, cell)
    for rank in range(state.moves if nodes[cell].h < NO_WAY else 0, 0, -1):
        move = _ranked_move(favourite, rank)
        if can_move(costmap, cell, move):
            near = neighbour(state, cell, move)
            left = nodes[cell].h - _step_cost(costmap, near, move)
            if _estimate(planner, state, near) == left and nodes[near].toward == REST:
                _search(planner, costmap, near)
            if nodes[near].h == left:
                return move
    return NO_MOVE


@kernel
def _search(planner: Planner, costmap: Costmap, start: int) -> None:
    """A* from `start` to the tree. While a cell is expanded, its `h` holds its `g`."""
    state, nodes, open_list = costmap.state, planner.nodes, planner.state.open_list
    f = open_list.least = _estimate(planner, state, start)
    if f >= NO_WAY:
        return
    push(open_list, nodes, start, f)
    expanded, end, count = NOWHERE, NOWHERE, 0
    while open_list.count > 0 and end == NOWHERE:
        cell = first(open_list, nodes)
        here, f = nodes[cell], open_list.least
        if here.toward != REST:
            end = cell
            break
        remove(open_list, nodes, cell)
        g = here.h = f - here.h
        here.bucket, here.earlier, expanded = EXPANDED, expanded, cell
        count += 1
        favourite = _favourite_move(planner, state, cell)
        for rank in range(1, state.moves + 1):
            move = _ranked_move(favourite, rank)
            near = neighbour(state, cell, move)
            node = nodes[near]
            if not can_move(costmap, cell, move) or node.bucket == EXPANDED:
                continue
            through = g + _step_cost(costmap, near, move) + _estimate(planner, state, near)
            if through >= (NO_WAY if node.bucket == UNLISTED else node.f):
                continue
            if node.bucket != UNLISTED:
                remove(open_list, nodes, near)
            node.arrived_by = move
            push(open_list, nodes, near, through)
            if through == f and node.toward != REST:
                end = near
    empty(open_list, nodes)
    planner.state.expansions += count
    planner.state.recent += count
    planner.state.largest = max(planner.state.largest, count)
    while expanded != NOWHERE:  # Adaptive A*'s update: h = cost - g
        node = nodes[expanded]
        node.h, node.bucket = NO_WAY if end == NOWHERE else f - node.h, UNLISTED
        expanded = int(node.earlier)
    while end != NOWHERE and end != start:
        move = nodes[end].arrived_by
        end = neighbour(state, end, OPPOSITE[move])
        nodes[end].toward = move


@kernel
def _revise(planner: Planner, costmap: Costmap) -> None:
    state, unread = costmap.state, planner.state.read
    if state.logged - unread > LOG_SIZE or planner.state.beeline:
        _restart(planner, costmap, True)
        return
    planner.state.read = state.logged
    for number in range(unread, state.logged):
        for move in range(state.moves + 1):
            _prune(planner, costmap, neighbour(state, logged_cell(state, number), move))
    _lower(planner, costmap, unread)


@inline
def _prune(planner: Planner, costmap: Costmap, cell: int) -> None:
    """If a cell's move is now barred or costs more, take it and its branches out of the tree."""
    state, nodes, move = costmap.state, planner.nodes, tree_move(planner, cell)
    if move == NO_MOVE:
        return
    entered = neighbour(state, cell, move)
    is_open = not costmap.flags[cell] & WALL and can_move(costmap, cell, move)
    if is_open and nodes[cell].h >= nodes[entered].h + _step_cost(costmap, entered, move):
        return
    nodes[cell].toward, nodes[cell].earlier = REST, NOWHERE
    while cell != NOWHERE:
        pending = as_index(nodes[cell].earlier)
        for move in range(1, state.moves + 1):
            child = neighbour(state, cell, move)
            if nodes[child].toward == OPPOSITE[move]:
                nodes[child].toward, nodes[child].earlier, pending = REST, pending, child
        cell = pending


@inline
def _lower(planner: Planner, costmap: Costmap, unread: int) -> None:
    """Take in the lower costs that the changes allow."""
    state, nodes, open_list = costmap.state, planner.nodes, planner.state.open_list
    open_list.least = 0
    for number in range(unread, state.logged):
        changed = logged_cell(state, number)
        if not costmap.flags[changed] & WALL and nodes[changed].toward == REST:
            _estimate(planner, state, changed)
            nodes[changed].h = NO_WAY  # its neighbours know better than its stale estimate
    for number in range(unread, state.logged):
        changed = logged_cell(state, number)
        for move in range(0 if costmap.flags[changed] & WALL else state.moves + 1):
            cell = neighbour(state, changed, move)
            if not costmap.flags[cell] & WALL and nodes[cell].bucket == UNLISTED:
                push(open_list, nodes, cell, _estimate(planner, state, cell))
    _spread(planner, costmap)


@kernel
def relearn(planner: Planner, costmap: Costmap, cell: int, count: int) -> None:
    """Raise `h` on the `count` cells nearest to one, as far as the tree and their rim allow.

    The queue of this breadth-first search is linked through `later`.
    """
    state, nodes, open_list = costmap.state, planner.nodes, planner.state.open_list
    if costmap.flags[cell] & WALL or _estimate(planner, state, cell) >= NO_WAY:
        return
    planner.state.recent = planner.state.largest = open_list.least = 0
    nodes[cell].bucket, nodes[cell].later, last = EXPANDED, NOWHERE, cell
    while cell != NOWHERE:
        for move in range(1, state.moves + 1 if count > 0 else 0):
            near = neighbour(state, cell, move)
            is_new = can_move(costmap, cell, move) and nodes[near].bucket == UNLISTED
            if is_new and _estimate(planner, state, near) < NO_WAY:
                nodes[near].bucket, nodes[near].later = EXPANDED, NOWHERE
                nodes[last].later = last = near
        here, following = nodes[cell], as_index(nodes[cell].later)
        if count > 0 and here.toward == REST:
            here.h, here.bucket = NO_WAY, UNLISTED
        else:
            push(open_list, nodes, cell, here.h)
        cell, count = following, count - 1
    _spread(planner, costmap)


@kernel
def _spread(planner: Planner, costmap: Costmap) -> None:
    """Dijkstra's search, backward from the open list: it lowers `h` until that is consistent."""
    state, nodes, open_list = costmap.state, planner.nodes, planner.state.open_list
    while open_list.count > 0:
        cell = first(open_list, nodes)
        remove(open_list, nodes, cell)
        for move in range(1, state.moves + 1):
            near = neighbour(state, cell, move)
            node, through = nodes[near], nodes[cell].h + _step_cost(costmap, cell, OPPOSITE[move])
            if node.touched != 0 and node.h > through and can_move(costmap, cell, move):
                if node.bucket != UNLISTED:
                    remove(open_list, nodes, near)
                node.h, node.toward = through, REST
                push(open_list, nodes, near, through)
