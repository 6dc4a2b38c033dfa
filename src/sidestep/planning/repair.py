"""Bringing the tree and its estimates up to date.

A cost that rises prunes the routes that paid it, and one that falls lowers `h` until it is
consistent again.
"""

import numpy as np

from sidestep.core.cells import neighbour
from sidestep.core.grid import NO_MOVE, OPPOSITE, REST
from sidestep.jit.kernels import as_index, inline, kernel
from sidestep.mapping.costmap import LOG_SIZE, WALL, Costmap, can_move, logged_cell
from sidestep.planning.open_list import NOWHERE, UNLISTED, first, push, remove
from sidestep.planning.tree import EXPANDED, NO_WAY, Tree, estimate, restart, step_cost, tree_move


@kernel
def repair(tree: Tree, costmap: Costmap) -> None:
    state, unread = costmap.state, tree.state.read
    if state.logged - unread > LOG_SIZE or tree.state.beeline:
        restart(tree, costmap, True)
        return
    tree.state.read = state.logged
    for number in range(unread, state.logged):
        for move in range(state.moves + 1):
            _prune(tree, costmap, neighbour(state, logged_cell(state, number), move))
    _lower(tree, costmap, unread)


@inline
def _prune(tree: Tree, costmap: Costmap, cell: int) -> None:
    """If a cell's move is now barred or costs more, take it and its branches out of the tree."""
    state, nodes, move = costmap.state, tree.nodes, tree_move(tree, cell)
    if move == NO_MOVE:
        return
    entered = neighbour(state, cell, move)
    is_open = not costmap.flags[cell] & WALL and can_move(costmap, cell, move)
    if is_open and nodes[cell].h >= nodes[entered].h + step_cost(costmap, entered, move):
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
def _lower(tree: Tree, costmap: Costmap, unread: int) -> None:
    """Take in the lower costs that the changes allow."""
    state, nodes, open_list = costmap.state, tree.nodes, tree.state.open_list
    open_list.least = 0
    for number in range(unread, state.logged):
        changed = logged_cell(state, number)
        if not costmap.flags[changed] & WALL and nodes[changed].toward == REST:
            estimate(tree, state, changed)
            nodes[changed].h = NO_WAY  # its neighbours know better than its stale estimate
    for number in range(unread, state.logged):
        changed = logged_cell(state, number)
        for move in range(0 if costmap.flags[changed] & WALL else state.moves + 1):
            cell = neighbour(state, changed, move)
            if not costmap.flags[cell] & WALL and nodes[cell].status == UNLISTED:
                push(open_list, nodes, cell, estimate(tree, state, cell))
    _spread(tree, costmap)


@kernel
def relearn(tree: Tree, costmap: Costmap, cell: int, count: int) -> None:
    """Raise `h` on `count` cells in and round a region, as far as the tree and their rim allow.

    Adaptive A* raises it only just enough for the search at hand, so in a large dead end each new
    wall has the same cells expanded again. This is the learning step of LSS-LRTA* (Koenig and Sun,
    2009). The region is linked from `cell` through `earlier`, and grows breadth first.
    """
    state, nodes, open_list = costmap.state, tree.nodes, tree.state.open_list
    open_list.least, last, nodes[cell].status = 0, cell, EXPANDED
    while nodes[last].earlier != NOWHERE:
        last = as_index(nodes[last].earlier)
        nodes[last].status = EXPANDED
    while cell != NOWHERE:
        for move in range(1, state.moves + 1 if count > 0 else 0):
            near = neighbour(state, cell, move)
            node = nodes[np.uint64(near)]
            is_new = node.status == UNLISTED and can_move(costmap, cell, move)
            if is_new and estimate(tree, state, near) < NO_WAY:
                node.status, node.earlier = EXPANDED, NOWHERE
                nodes[np.uint64(last)].earlier = last = near
        here = nodes[np.uint64(cell)]
        following = as_index(here.earlier)
        if count > 0 and here.toward == REST:
            here.h, here.status = NO_WAY, UNLISTED
        else:
            push(open_list, nodes, cell, here.h)
        cell, count = following, count - 1
    _spread(tree, costmap)


@kernel
def _spread(tree: Tree, costmap: Costmap) -> None:
    """Dijkstra's search, backward from the open list: it lowers `h` until that is consistent."""
    nodes, open_list = tree.nodes, tree.state.open_list
    while open_list.count > 0:
        cell = first(open_list, nodes)
        remove(open_list, nodes, cell)
        for move in range(1, costmap.state.moves + 1):
            near = neighbour(costmap.state, cell, move)
            node = nodes[np.uint64(near)]
            through = open_list.least + step_cost(costmap, cell, OPPOSITE[np.uint64(move)])
            if node.h > through and node.touched != 0 and can_move(costmap, cell, move):
                if node.status != UNLISTED:
                    remove(open_list, nodes, near)
                node.h, node.toward = through, REST
                push(open_list, nodes, near, through)
