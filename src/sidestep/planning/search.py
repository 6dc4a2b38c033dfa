"""Multipath Adaptive A* (Hernández, Baier and Asín, 2014).

Each search raises the estimate `h` of the cells that it expands, and adds its path to the tree.
Later searches stop where they meet the tree.
"""

from sidestep.core.cells import neighbour
from sidestep.core.grid import (
    DOWN,
    FIRST_DIAGONAL,
    LEFT,
    NO_MOVE,
    OPPOSITE,
    REST,
    RIGHT,
    UP,
)
from sidestep.jit.kernels import (
    Record,
    inline,
    kernel,
)
from sidestep.mapping.costmap import Costmap, can_move
from sidestep.planning.open_list import (
    NOWHERE,
    UNLISTED,
    empty,
    first,
    push,
    remove,
)
from sidestep.planning.repair import relearn
from sidestep.planning.tree import EXPANDED, NO_WAY, Tree, estimate, offset_to_goals, step_cost

# Once searches have expanded REPEATS times as many cells as the largest of them, `h` is relearned
# over REACH times as many. That is a third more cells at worst.
REPEATS, REACH = 24, 8
SMALL_SEARCH = 1000  # cells


@inline
def _favourite_move(tree: Tree, state: Record, cell: int) -> int:
    """Among equals, close the larger gap to the goal: that keeps the most routes open."""
    dx, dy = offset_to_goals(tree.state, state, cell)
    if abs(dx) > abs(dy):
        return RIGHT if dx > 0 else LEFT
    return DOWN if dy > 0 else UP


@inline
def _ranked_move(favourite: int, rank: int) -> int:
    """The moves in rising order of preference, from rank 1."""
    return rank if rank >= FIRST_DIAGONAL else ((favourite + rank - 1) & 3) + 1


@kernel
def preferred_move(tree: Tree, costmap: Costmap, cell: int) -> int:
    """Of the moves that begin a cheapest route, the most preferred, whatever was asked before."""
    state, nodes, largest = costmap.state, tree.nodes, tree.state.largest
    if tree.state.recent > REPEATS * max(largest, SMALL_SEARCH):
        relearn(tree, costmap, cell, REACH * largest)
    if nodes[cell].toward == REST:
        search(tree, costmap, cell)
    favourite = _favourite_move(tree, state, cell)
    for rank in range(state.moves if nodes[cell].h < NO_WAY else 0, 0, -1):
        move = _ranked_move(favourite, rank)
        if can_move(costmap, cell, move):
            near = neighbour(state, cell, move)
            left = nodes[cell].h - step_cost(costmap, near, move)
            if estimate(tree, state, near) == left and nodes[near].toward == REST:
                search(tree, costmap, near)
            if nodes[near].h == left:
                return move
    return NO_MOVE


@kernel
def search(tree: Tree, costmap: Costmap, start: int) -> None:
    """A* from `start` to the tree. While a cell is expanded, its `h` holds its `g`."""
    state, nodes, open_list = costmap.state, tree.nodes, tree.state.open_list
    f = open_list.least = estimate(tree, state, start)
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
        favourite = _favourite_move(tree, state, cell)
        for rank in range(1, state.moves + 1):
            move = _ranked_move(favourite, rank)
            near = neighbour(state, cell, move)
            node = nodes[near]
            if not can_move(costmap, cell, move) or node.bucket == EXPANDED:
                continue
            through = g + step_cost(costmap, near, move) + estimate(tree, state, near)
            if through >= (NO_WAY if node.bucket == UNLISTED else node.f):
                continue
            if node.bucket != UNLISTED:
                remove(open_list, nodes, near)
            node.arrived_by = move
            push(open_list, nodes, near, through)
            if through == f and node.toward != REST:
                end = near
    empty(open_list, nodes)
    tree.state.expansions += count
    tree.state.recent += count
    tree.state.largest = max(tree.state.largest, count)
    while expanded != NOWHERE:  # Adaptive A*'s update: h = cost - g
        node = nodes[expanded]
        node.h, node.bucket = NO_WAY if end == NOWHERE else f - node.h, UNLISTED
        expanded = int(node.earlier)
    while end != NOWHERE and end != start:
        move = nodes[end].arrived_by
        end = neighbour(state, end, OPPOSITE[move])
        nodes[end].toward = move
