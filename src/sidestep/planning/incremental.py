"""Incremental shortest paths that take unseen cells as free.

This is Multipath Adaptive A* (Hernández, Baier and Asín, 2014). Each search raises the estimate
`h` of the cells that it expands, and adds its path to a tree of routes to the goal. Later
searches stop where they meet the tree. A new wall prunes the routes that ran through it, and a
vanished one lowers `h` until it is consistent again. All costs are integers, so ties are exact.
"""

import math
import mmap
from typing import NamedTuple

import numpy as np

from sidestep.core.grid import DOWN, FIRST_DIAGONAL, LEFT, NO_MOVE, OPPOSITE, REST, RIGHT, UP
from sidestep.jit.kernels import Array, Record, component, inline, kernel, new_record, record_type
from sidestep.mapping.costmap import (
    GOAL,
    IMPASSABLE,
    MAX_CHANGES,
    Costmap,
    can_move,
    neighbour,
    offset_to_goals,
)

# 1393 / 985 is sqrt(2) to within 4e-7. With four moves a step simply costs 1.
STRAIGHT, DIAGONAL = 985, 1393
NO_WAY = 2**60
# One move raises f by at most two diagonals, so the open list fits a ring of buckets (Dial, 1969).
BUCKETS = 4096
NOWHERE = 0  # a border cell, which ends every linked list
UNREACHED, EXPANDED = 0, -1  # `Node.bucket` is one of these, or 1 + the bucket that holds it

NODE = record_type(
    h=np.int64,  # 0 until first needed
    earlier=np.int32,  # neighbours in its bucket
    later=np.int32,
    bucket=np.int16,
    arrived_by=np.int8,
    toward=np.int8,  # the next move of a shortest route, or REST if it is not in the tree
)
PLANNER_STATE = record_type(straight=np.int64, expansions=np.int64)
BLOCK = 128  # nodes are cleared in blocks of this many


@component
class Planner(NamedTuple):
    """The built-in explorer."""

    state: Record
    nodes: Array  # NODE [cell]
    buckets: Array  # int32: the newest cell in each
    reached: Array  # int32: scratch list of cells
    used: Array  # bool [block]: a restart must clear it

    def restart(self, costmap: Costmap) -> None:
        """Drop all that was learned, as new goals or a forgotten map require."""
        _clear(self)
        costmap.state.change_count = 0

    def revise(self, costmap: Costmap) -> None:
        """Take in the costmap's changes."""
        if costmap.state.change_count > 0:
            _revise(self, costmap)

    def cost_to_go(self, costmap: Costmap, cell: int) -> float:
        """The length of a shortest route from a cell, or infinity."""
        if self.nodes[cell].toward == REST and not costmap.flags[cell] & GOAL:
            _search(self, costmap, cell)
        h = self.nodes[cell].h
        return math.inf if h >= NO_WAY else float(h / self.state.straight)

    def route_move(self, costmap: Costmap, cell: int) -> int:
        """The first move of that route, once `cost_to_go` has found it. REST at a goal."""
        if self.nodes[cell].toward == REST and not costmap.flags[cell] & GOAL:
            return NO_MOVE
        return int(self.nodes[cell].toward)


def new_planner(costmap: Costmap) -> Planner:
    cells = len(costmap.flags)
    straight = 1 if costmap.state.moves == 4 else STRAIGHT
    # NumPy would ask for huge pages, and a route across the map would then make all of it resident.
    nodes = np.frombuffer(mmap.mmap(-1, cells * NODE.itemsize, access=mmap.ACCESS_COPY), NODE)
    return Planner(
        new_record(PLANNER_STATE, straight=straight),
        nodes,
        np.zeros(BUCKETS, np.int32),
        np.zeros(cells, np.int32),
        np.zeros(cells // BLOCK + 1, np.bool_),
    )


@inline
def _step_cost(planner: Planner, move: int) -> int:
    return int(planner.state.straight) if move < FIRST_DIAGONAL else DIAGONAL


@inline
def _estimate(planner: Planner, state: Record, cell: int) -> int:
    """`h`, which starts as the distance to the goals' box on a map without walls."""
    node = planner.nodes[cell]
    if node.h == 0:
        dx, dy = offset_to_goals(state, cell)
        far, near = max(abs(dx), abs(dy)), min(abs(dx), abs(dy))
        node.h = far + near if state.moves == 4 else (far - near) * STRAIGHT + near * DIAGONAL
        _note_use(planner, cell)
    return int(node.h)


@inline
def _note_use(planner: Planner, cell: int) -> None:
    planner.used[cell // BLOCK] = True


@kernel
def _clear(planner: Planner) -> None:
    for block in range(len(planner.used)):
        if planner.used[block]:
            planner.used[block] = False
            for cell in range(block * BLOCK, min((block + 1) * BLOCK, len(planner.nodes))):
                planner.nodes[cell].h = 0
                planner.nodes[cell].toward = REST


@inline
def _enqueue(planner: Planner, cell: int, f: int) -> None:
    node, bucket = planner.nodes[cell], f & (BUCKETS - 1)
    node.bucket, node.earlier, node.later = bucket + 1, planner.buckets[bucket], NOWHERE
    planner.nodes[node.earlier].later = cell
    planner.buckets[bucket] = cell


@inline
def _dequeue(planner: Planner, cell: int) -> None:
    node = planner.nodes[cell]
    planner.nodes[node.earlier].later = node.later
    if node.later == NOWHERE:
        planner.buckets[node.bucket - 1] = node.earlier
    else:
        planner.nodes[node.later].earlier = node.earlier


@inline
def _favourite_move(state: Record, cell: int) -> int:
    """Among equals, close the larger gap to the goal: that keeps the most routes open."""
    dx, dy = offset_to_goals(state, cell)
    if abs(dx) > abs(dy):
        return RIGHT if dx > 0 else LEFT
    return DOWN if dy > 0 else UP


@kernel
def _search(planner: Planner, costmap: Costmap, start: int) -> None:
    """A* from `start` to the tree. While a cell is expanded, its `h` holds its `g`."""
    state, nodes = costmap.state, planner.nodes
    f = _estimate(planner, state, start)
    if f >= NO_WAY:
        return
    _enqueue(planner, start, f)
    planner.reached[0], reached, waiting, end = start, 1, 1, NOWHERE
    while waiting > 0 and end == NOWHERE:
        while planner.buckets[f & (BUCKETS - 1)] == NOWHERE:
            f += 1
        cell = int(planner.buckets[f & (BUCKETS - 1)])
        if nodes[cell].toward != REST or costmap.flags[cell] & GOAL:
            end = cell
            break
        _dequeue(planner, cell)
        waiting -= 1
        g = f - nodes[cell].h
        nodes[cell].bucket, nodes[cell].h = EXPANDED, g
        planner.state.expansions += 1
        favourite = _favourite_move(state, cell)
        for turn in range(1, state.moves + 1):
            move = turn if turn >= FIRST_DIAGONAL else ((favourite + turn - 1) & 3) + 1
            near = neighbour(state, cell, move)
            node = nodes[near]
            if node.bucket == EXPANDED or not can_move(costmap, cell, move, IMPASSABLE):
                continue
            rise = g + _step_cost(planner, move) + _estimate(planner, state, near) - f
            if node.bucket == UNREACHED:
                if node.h >= NO_WAY:
                    continue
                planner.reached[reached] = near
                reached += 1
                waiting += 1
            elif rise < (node.bucket - 1 - f) & (BUCKETS - 1):
                _dequeue(planner, near)
            else:
                continue
            node.arrived_by = move
            _enqueue(planner, near, f + rise)
            if rise == 0 and node.toward != REST:
                end = near
    _learn(planner, reached, NO_WAY if end == NOWHERE else f)
    while end != NOWHERE and end != start:
        move = nodes[end].arrived_by
        end = neighbour(state, end, OPPOSITE[move])
        nodes[end].toward = move


@inline
def _learn(planner: Planner, reached: int, cost: int) -> None:
    """Adaptive A*'s update, h = cost - g, which also leaves the open list empty."""
    for index in range(reached):
        node = planner.nodes[planner.reached[index]]
        if node.bucket == EXPANDED:
            node.h = NO_WAY if cost == NO_WAY else cost - node.h
        else:
            planner.buckets[node.bucket - 1] = NOWHERE
        node.bucket = UNREACHED


@kernel
def _revise(planner: Planner, costmap: Costmap) -> None:
    count, costmap.state.change_count = costmap.state.change_count, 0
    if count > MAX_CHANGES:
        _clear(planner)
        return
    for index in range(count):
        if costmap.flags[costmap.changes[index]] & IMPASSABLE:
            _prune(planner, costmap, int(costmap.changes[index]))
    _lower(planner, costmap, count)


@inline
def _prune(planner: Planner, costmap: Costmap, wall: int) -> None:
    """Take out of the tree every route that enters a wall or cuts its corner."""
    state, nodes, pending = costmap.state, planner.nodes, 0
    for move in range(FIRST_DIAGONAL):
        cell = neighbour(state, wall, move)
        toward = nodes[cell].toward
        if toward != REST and (move == REST or not can_move(costmap, cell, toward, IMPASSABLE)):
            nodes[cell].toward = REST
            planner.reached[pending] = cell
            pending += 1
    if costmap.flags[wall] & GOAL:  # a root of the tree, whose diagonal branches remain
        planner.reached[pending] = wall
        pending += 1
    while pending > 0:
        pending -= 1
        cell = int(planner.reached[pending])
        for move in range(1, state.moves + 1):
            child = neighbour(state, cell, move)
            if nodes[child].toward == OPPOSITE[move]:
                nodes[child].toward = REST
                planner.reached[pending] = child
                pending += 1


@inline
def _lower(planner: Planner, costmap: Costmap, count: int) -> None:
    """Spread the lower costs that opened cells allow, first in first out."""
    state, nodes, size = costmap.state, planner.nodes, len(planner.reached)
    first = last = 0
    for index in range(count):
        opened = int(costmap.changes[index])
        if costmap.flags[opened] & IMPASSABLE:
            continue
        if nodes[opened].toward == REST and not costmap.flags[opened] & GOAL:
            nodes[opened].h = NO_WAY  # its neighbours know better than its stale estimate
            _note_use(planner, opened)
        for move in range(FIRST_DIAGONAL + 4):
            cell = neighbour(state, opened, move)
            if not costmap.flags[cell] & IMPASSABLE and nodes[cell].bucket == UNREACHED:
                nodes[cell].bucket, planner.reached[last] = EXPANDED, cell
                last += 1
    while first != last:
        cell = int(planner.reached[first])
        first = (first + 1) % size
        nodes[cell].bucket = UNREACHED
        for move in range(1, state.moves + 1):
            near = neighbour(state, cell, move)
            through = _estimate(planner, state, cell) + _step_cost(planner, move)
            if can_move(costmap, cell, move, IMPASSABLE) and nodes[near].h > through:
                nodes[near].h, nodes[near].toward = through, REST
                if nodes[near].bucket == UNREACHED:
                    nodes[near].bucket, planner.reached[last] = EXPANDED, near
                    last = (last + 1) % size
