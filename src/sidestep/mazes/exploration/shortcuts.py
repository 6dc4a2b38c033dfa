"""The two ways in which Al-Dayaa and Megherbi (2006) shorten a first path.

Both rewrite `path[:length]` in place and return its new length. `places` is scratch space with
an entry for each cell; what it held before does not matter.
"""

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.mapping.costmap import Costmap, can_move
from sidestep.mazes.exploration.explorer import landing


@inline
def _is_among_first(path: Array, count: int, places: Array, cell: int) -> bool:
    return bool(0 <= places[cell] < count and path[places[cell]] == cell)


@kernel
def omit_closed_loops(path: Array, length: int, places: Array) -> int:
    """Section 3.3: on meeting a cell again, drop all that was walked since."""
    kept = 0
    for index in range(length):
        cell = path[index]
        if _is_among_first(path, kept, places, cell):
            kept = places[cell]
        path[kept], places[cell] = cell, kept
        kept += 1
    return kept


@kernel
def pinch_loops(path: Array, length: int, places: Array, costmap: Costmap, hop: int) -> int:
    """Section 3.4: back from the goal, enter each cell from its earliest neighbour on the path.

    The path must have no closed loop.
    """
    for index in range(length):
        places[path[index]] = index
    first = place = length - 1  # the pinched path grows backwards, over cells already passed
    while place > 0:
        cell, earliest = path[first], place - 1
        for move in range(1, costmap.state.moves + 1):
            if can_move(costmap, cell, move):
                near = landing(costmap.state, cell, move, hop)
                if _is_among_first(path, earliest, places, near):
                    earliest = places[near]
        first, place = first - 1, earliest
        path[first] = path[place]
    for index in range(first, length):
        path[index - first] = path[index]
    return length - first
