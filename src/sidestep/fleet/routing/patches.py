"""Copying what an agent needs out of a search: its route, and a patch of reduced costs."""

from sidestep.core.cells import cell_at, position_of
from sidestep.core.grid import REST
from sidestep.fleet.constants import PUSH, STEP
from sidestep.fleet.floor import Floor, can_go, cell_of, move_of, state_after
from sidestep.fleet.routing.flow import LONGEST_ROUTE, Flow, Route
from sidestep.fleet.routing.reduced_costs import MOST_COST, UNKNOWN, Leg
from sidestep.fleet.routing.search import Box, GoalSearch, action_cost, is_settled, widen
from sidestep.jit.kernels import Array, as_index, inline


@inline
def trace(search: GoalSearch, floor: Floor, leg: Leg, route: Route, area: int, box: Box) -> None:
    """Copy a leg's route, and lay its patch over as much of that as `area` holds.

    The patch reaches as far to each side as a push can take an agent. `box` is scratch.
    """
    grid, motion, state = floor.costmap.state, floor.motion, as_index(leg.start)
    route.start, route.length, leg.length = cell_of(motion, state), 0, 0
    while True:
        x, y = position_of(grid, cell_of(motion, state))
        widen(box, x, y, leg.length == 0)
        left, top = max(box.left - PUSH, 0), max(box.top - PUSH, 0)
        width = min(box.right + PUSH + 1, grid.width) - left
        height = min(box.bottom + PUSH + 1, grid.height) - top
        if width * height <= area:
            leg.left, leg.top, leg.width, leg.height = left, top, width, height
        action = search.nodes[state].action
        if action == REST:
            return
        if move_of(motion, state, action) != REST and route.length < LONGEST_ROUTE:
            route.moves[route.length] = move_of(motion, state, action)
            route.length += 1
        state, leg.length = state_after(motion, state, action), leg.length + 1


@inline
def fill_patch(search: GoalSearch, floor: Floor, flow: Flow, leg: Leg, rows: Array) -> int:
    """Return the actions that were priced."""
    motion, row, work = floor.motion, leg.first_row, 0
    for y in range(leg.top, leg.top + leg.height):
        first = cell_at(floor.costmap.state, leg.left, y) << motion.heading_bits
        for state in range(first, first + (leg.width << motion.heading_bits)):
            rows[row, REST] = UNKNOWN
            if is_settled(search, state):
                rows[row, REST] = STEP if search.nodes[state].cost else 0
                work += motion.actions - 1
                for action in range(1, motion.actions):
                    rows[row, action] = _reduced_cost(search, floor, flow, state, action)
            row += 1
    first = cell_of(motion, leg.start) << motion.heading_bits
    least = search.nodes[leg.start].cost
    for state in range(first, first + (1 << motion.heading_bits)):
        least = min(least, search.nodes[state].cost) if is_settled(search, state) else least
    for state in range(first, first + (1 << motion.heading_bits)):
        leg.arrival[state - first] = min(max(search.nodes[state].cost - least, 0), 2 * STEP)
    return work


@inline
def _reduced_cost(search: GoalSearch, floor: Floor, flow: Flow, state: int, action: int) -> int:
    motion = floor.motion
    cell, move = cell_of(motion, state), move_of(motion, state, action)
    if not can_go(floor, cell, move):
        return MOST_COST
    node, after, rise = search.nodes[state], state_after(motion, state, action), 3 * STEP
    if action == node.action:
        return 0
    if is_settled(search, after):
        rise = search.nodes[after].cost - node.cost
    cost = action_cost(floor, flow, cell, cell_of(motion, after), move) + rise
    return min(max(cost, 0), MOST_COST)  # a search that was paused may have seen other tolls
