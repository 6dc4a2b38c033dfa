"""Keeping every agent's reduced costs fit for use, with one search for a group that shares a goal.

A leg is due for a search if its goal is new, or if the next stretch of its route leaves its patch
or meets a wall or a stopped agent. The other legs take turns within a smaller budget: first those
near a change of the costmap, and then all, which is how they learn of traffic.

Where the legs that are due strain the budget, searches weight their estimates (Pohl, 1970). Next
legs then go without. Their searches are always weighted, as only their first steps are used.
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.core.cells import position_of
from sidestep.core.grid import NO_MOVE, REST
from sidestep.fleet.constants import BRIEFEST, DEPTH, HASTE, PATCH_AREA, PUSH
from sidestep.fleet.floor import NOWHERE, Floor, can_go, cell_of, move_of, squared_span, state_after
from sidestep.fleet.routing.flow import WHOLE, Flow, Route, count_route, new_flow
from sidestep.fleet.routing.patches import fill_patch, trace
from sidestep.fleet.routing.reduced_costs import (
    CURRENT,
    NEXT,
    SMALL_AREA,
    Leg,
    ReducedCosts,
    best_action,
    new_rows,
    row_of,
)
from sidestep.fleet.routing.search import (
    Box,
    GoalSearch,
    is_settled,
    new_search,
    search_from,
    widen,
)
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.jit.records import Record, Rows
from sidestep.mapping.costmap import LOG_SIZE, CostmapState, logged_cell

UNLIMITED = 2**60


class RouterState(Record):
    step: int
    due_turn: int  # the agent that was last looked at, for a search that is due
    turn: int  # and for one that is not
    served: int  # the agent of the last search, or -1 if it has left
    which: int  # and its leg
    allowance: int  # actions that may still be tried in this step
    credit: int  # and to refresh routes
    load: float  # the running mean of the work on legs that are due, over the allowance
    logged: int  # changes of the costmap that have been read
    box: Box  # scratch
    spare: Route  # that of a next leg, which is no part of the flow


class Router(NamedTuple):
    state: RouterState
    costs: ReducedCosts
    routes: Rows[Route]  # [agent]
    flow: Flow
    search: GoalSearch
    sharers: Array  # int32: the agents of one search
    starts: Array  # int32: their states


def new_router(floor: Floor) -> Router:
    """One with no agents yet."""
    cells, motion = len(floor.costmap.flags), floor.motion
    return Router(
        RouterState.new(),
        ReducedCosts(Leg.zeros((0, 2)), new_rows(floor, 0)),
        Route.zeros(0),
        new_flow(cells, int(floor.costmap.state.moves), bool(motion.heading_bits)),
        new_search(cells << int(motion.heading_bits), int(motion.actions)),
        *np.zeros((2, 0), np.int32),
    )


@kernel
def set_legs(router: Router, floor: Floor, states: Array, goals: Array) -> None:
    """Begin a step. `goals` is `[agent, leg]`."""
    router.state.step += 1
    _read_log(router, floor.costmap.state)
    for agent in range(len(states)):
        leg, onward = router.costs.legs[agent, CURRENT], router.costs.legs[agent, NEXT]
        if goals[agent, CURRENT] != leg.wanted:
            leg.wanted = leg.aim = goals[agent, CURRENT]
            leg.errand = leg.searched = onward.goal = onward.width = 0
            leg.due = leg.aim != NOWHERE
            _set_off(leg, floor.costmap.state, cell_of(floor.motion, states[agent]))
        if goals[agent, NEXT] != onward.aim:
            onward.aim, onward.goal, onward.width = goals[agent, NEXT], NOWHERE, 0
        if leg.aim == NOWHERE:
            count_route(router.flow, floor.costmap.state, router.routes[agent], -1)
            router.routes[agent].length = 0
        leg.start, onward.start = states[agent], leg.aim << floor.motion.heading_bits


@inline
def _set_off(leg: Leg, grid: CostmapState, cell: int) -> None:
    """Until its search, an agent heads straight for a new goal, unless the old one is near that."""
    shift, span = squared_span(grid, leg.goal, leg.aim), squared_span(grid, cell, leg.aim)
    if not leg.due or not leg.width or 4 * shift > span:
        leg.goal, leg.width, leg.guessed = leg.aim, 0, leg.due
        leg.length = int(math.sqrt(span)) if leg.due else 0


@kernel
def reroute(router: Router, floor: Floor, allowance: int, refreshing: int) -> None:
    """Try about `allowance` actions, and of those `refreshing` for legs that are not due.

    Agents that turn have more states, and no frame rate to keep up, so they may overrun.
    """
    state, legs, agents = router.state, router.costs.legs, len(router.routes)
    most, is_urgent, first = allowance << floor.motion.heading_bits, False, state.due_turn
    state.allowance = most
    if router.search.state.paused != NOWHERE:
        _resume(router, floor)
    for visit in range(1, agents + 1):
        agent = (first + visit) % agents
        leg, onward = legs[agent, CURRENT], legs[agent, NEXT]
        steps = _look_ahead(router, floor, leg)
        if state.allowance > 0 and leg.due:
            _serve(router, floor, agent, CURRENT)
            state.due_turn, steps = agent, _look_ahead(router, floor, leg)
        is_wanted = steps < DEPTH and not leg.due and onward.goal != onward.aim
        if state.allowance > 0 and is_wanted and HASTE * state.load <= 1:
            _serve(router, floor, agent, NEXT)
        is_urgent |= leg.affected
    state.load += ((most - max(state.allowance, 0)) / allowance - state.load) / PUSH
    state.credit = min(state.credit, 0) + refreshing * (4 if is_urgent else 1)
    for visit in range(2 * agents):
        if min(state.credit, state.allowance) <= 0:
            break
        agent = state.turn = (state.turn + 1) % agents
        leg = legs[agent, CURRENT]
        is_old = state.step - leg.searched > PUSH and leg.length > 0
        if leg.affected or (is_old and visit >= agents):
            state.credit -= _serve(router, floor, agent, CURRENT)


@inline
def _resume(router: Router, floor: Floor) -> None:
    """Go on with a paused search.

    If its goal has moved, the new one is searched to the end, since it may move at every step.
    """
    state, search = router.state, router.search.state
    aim = router.costs.legs[state.served, state.which].aim if state.served >= 0 else NOWHERE
    has_moved = aim != search.paused
    if has_moved:
        search.paused = NOWHERE
    if aim != NOWHERE:
        allowance = state.allowance
        state.allowance = UNLIMITED if has_moved else allowance
        work = _serve(router, floor, state.served, state.which)
        state.allowance = allowance - work


@inline
def _read_log(router: Router, grid: CostmapState) -> None:
    """Mark the legs that have no way, and those whose patches meet the box round the changes."""
    box, first = router.state.box, router.state.logged
    if first == grid.logged:
        return
    router.state.logged, is_lost = grid.logged, grid.logged - first > LOG_SIZE
    for number in range(grid.logged if is_lost else first, grid.logged):
        x, y = position_of(grid, logged_cell(grid, number))
        widen(box, x, y, number == first)
    for agent in range(len(router.routes)):
        leg = router.costs.legs[agent, CURRENT]
        across = leg.left <= box.right and box.left < leg.left + leg.width
        down = leg.top <= box.bottom and box.top < leg.top + leg.height
        leg.affected |= leg.aim != NOWHERE and (is_lost or leg.width == 0 or (across and down))


@kernel
def _look_ahead(router: Router, floor: Floor, leg: Leg) -> int:
    """Follow a route for a window's depth, and note what is on it. Return the steps to the goal."""
    motion, state = floor.motion, as_index(leg.start)
    leg.move, leg.obstacle = REST, NOWHERE
    leg.affected &= leg.aim != NOWHERE
    for steps in range(DEPTH if leg.width else 0):
        action = best_action(router.costs, row_of(router.costs, floor, leg, state))
        if action == REST:
            return steps
        if action == NO_MOVE:
            leg.due = True
            break
        cell, move = cell_of(motion, state), move_of(motion, state, action)
        state = state_after(motion, state, action)
        target = cell_of(motion, state)
        obstacle = router.flow.obstacles[np.uint64(target)]
        if leg.move == REST:
            leg.move = move
        if move != REST and obstacle.toll and target != leg.goal:
            leg.obstacle = leg.obstacle or target
            leg.due |= obstacle.since > leg.searched
        if not can_go(floor, cell, move):
            leg.due = True
            break
    return DEPTH


@inline
def _list_sharers(router: Router, floor: Floor, first: int, which: int) -> int:
    """List the legs with one's goal that are due, or were last renewed with it. Return their count.

    They must start near it, or the search would have to cover the whole map.
    """
    grid, legs, own = floor.costmap.state, router.costs.legs, router.costs.legs[first, which]
    cell, is_resumed = cell_of(floor.motion, own.start), router.search.state.paused == own.aim
    reach, count = max(squared_span(grid, cell, own.aim) // 16, SMALL_AREA), 0
    for agent in range(len(legs)) if which == CURRENT else range(first, first + 1):
        leg = legs[agent, which]
        if leg.aim != own.aim:
            continue
        is_along = leg.due or (leg.searched == own.searched and not is_resumed)
        is_near = squared_span(grid, cell, cell_of(floor.motion, leg.start)) <= reach
        if agent == first or (is_along and is_near):
            router.sharers[count], router.starts[count], leg.due = agent, leg.start, True
            count += 1
    return count


@kernel
def _serve(router: Router, floor: Floor, first: int, which: int) -> int:
    """Renew a leg, and those that share its search. Return the actions tried."""
    grid, legs, search = floor.costmap.state, router.costs.legs, router.search
    goal, count = as_index(legs[first, which].aim), _list_sharers(router, floor, first, which)
    for agent in router.sharers[: count if which == CURRENT else 0]:
        count_route(router.flow, grid, router.routes[agent], -1)
    state = router.state
    search.state.weight = max(HASTE * state.load, 1.0) if which == CURRENT else HASTE
    work = searched = search_from(
        search, floor, router.flow, goal, router.starts[:count], state.allowance
    )
    # Many who share a search can afford more searches, and so smaller patches.
    area = max(PATCH_AREA // count, SMALL_AREA) if which == CURRENT else SMALL_AREA
    for agent in router.sharers[: 0 if search.state.paused else count]:
        leg = legs[agent, which]
        if work > max(state.allowance, searched):
            search.state.paused = goal  # a large group takes a few steps
            break
        route = router.routes[agent] if which == CURRENT else router.state.spare
        leg.goal, leg.searched = goal, router.state.step
        leg.due = leg.guessed = leg.affected = False
        leg.width = leg.length = route.length = 0
        if is_settled(search, leg.start):
            trace(search, floor, leg, route, area, state.box)
            work += fill_patch(search, floor, router.flow, leg, router.costs.rows)
            # An errand of n steps passes each of its cells once in n steps.
            leg.errand = leg.errand or leg.length
            route.share = WHOLE // max(leg.errand, BRIEFEST)
    for agent in router.sharers[: count if which == CURRENT else 0]:
        count_route(router.flow, grid, router.routes[agent], 1)
    state.served, state.which, state.allowance = first, which, state.allowance - work
    return work
