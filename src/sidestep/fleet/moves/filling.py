"""Filling the window a step at a time: with the paths that agents keep to, and then by PIBT.

PIBT deals in cells. An agent makes the move that it claimed only if it faces that way, and the
cell will be clear. Otherwise it turns or waits, and so do those behind it.
"""

from sidestep.core.cells import neighbour
from sidestep.core.grid import NO_MOVE, REST
from sidestep.fleet.floor import NOWHERE, Floor, cell_of, heading_of, move_of, state_after
from sidestep.fleet.moves.delays import row_at
from sidestep.fleet.moves.pibt import Pibt, choose, try_claim
from sidestep.fleet.moves.ranking import is_safe
from sidestep.fleet.moves.window import (
    NOBODY,
    TRAVELLING,
    Window,
    must_rest,
    next_stage,
    occupant,
    reserve,
    step_of,
)
from sidestep.fleet.routing.reduced_costs import ReducedCosts, best_action
from sidestep.jit.kernels import Array, as_index, inline, kernel


@kernel
def fill_window(
    pibt: Pibt, window: Window, costs: ReducedCosts, floor: Floor, order: Array
) -> None:
    """Give everyone a path in an empty window. `order` lists the agents, highest priority first.

    Overdue agents choose before those that keep to paths, and they before the rest.
    """
    members = window.members
    for index in range(len(order)):
        pibt.order[index], pibt.claims[index].pulled_to = order[index], members[index].pulled_to
    for time in range(window.state.depth):
        _begin_step(pibt, window, floor, time)
        for agent in range(len(members)):  # not by `order`, which a rollout shuffles
            if members[agent].overdue and _is_busy(window, floor, agent, time):
                _decide(pibt, window, costs, floor, agent, time)
        for agent in range(len(members)):
            _keep(pibt, window, floor, agent, time)
        for agent in pibt.order:
            if pibt.claims[agent].move == NO_MOVE:
                _decide(pibt, window, costs, floor, agent, time)
        for agent in range(len(members)):
            if not _is_ready(pibt, window, floor, agent, time):
                _hold_back(pibt, window, floor, agent, time)
        for agent in range(len(members)):
            _act(pibt, window, costs, floor, agent, time)


@inline
def _is_busy(window: Window, floor: Floor, agent: int, time: int) -> bool:
    member, step = window.members[agent], step_of(window, agent, time)
    is_home = cell_of(floor.motion, step.state) == member.goal
    return not (member.idle or is_home or step.stage != TRAVELLING)


@inline
def _begin_step(pibt: Pibt, window: Window, floor: Floor, time: int) -> None:
    """Send those that have arrived to the back of the order, and claim for those with no choice."""
    busy = arrived = 0
    for agent in pibt.order:
        claim = pibt.claims[agent]
        claim.move, claim.stopped = NO_MOVE, False
        if must_rest(window.members[agent], step_of(window, agent, time).stage, time):
            try_claim(pibt, window, floor, agent, REST, time)
        elif claim.pulled_to != NOWHERE and occupant(window, claim.pulled_to, time) == NOBODY:
            _pull(pibt, window, floor, agent, as_index(claim.pulled_to), time)
        if claim.move <= REST:
            claim.pulled_to = NOWHERE
        if _is_busy(window, floor, agent, time):
            pibt.order[busy], busy = agent, busy + 1
        else:
            pibt.arrived[arrived], arrived = agent, arrived + 1
    for index in range(arrived):
        pibt.order[busy + index] = pibt.arrived[index]


@inline
def _keep(pibt: Pibt, window: Window, floor: Floor, agent: int, time: int) -> None:
    member, step = window.members[agent], step_of(window, agent, time)
    if time < member.kept and pibt.claims[agent].move == NO_MOVE:
        move = move_of(floor.motion, step.state, step.action)
        can_keep = is_safe(window, floor, member, cell_of(floor.motion, step.state), move, time)
        if not (can_keep and try_claim(pibt, window, floor, agent, move, time)):
            member.kept = time


@kernel
def _decide(
    pibt: Pibt, window: Window, costs: ReducedCosts, floor: Floor, agent: int, time: int
) -> None:
    """PIBT, and then the pulls of the swap rule. All whom an overdue agent moves are pinned."""
    if pibt.claims[agent].move != NO_MOVE:
        return
    length, leader = choose(pibt, window, costs, floor, agent, time), window.members[agent]
    pins = leader.overdue
    leader.pushes |= pins and length > 1
    if length == 0:
        _hold_back(pibt, window, floor, agent, time)
    for level in range(length - 1, -1, -1):
        choice = pibt.stack[level]
        member, partner = window.members[choice.agent], as_index(choice.partner)
        member.kept, member.pinned = min(member.kept, time), member.pinned or pins
        if partner != NOBODY and choice.tried == 1 and pibt.claims[partner].move == NO_MOVE:
            cell = cell_of(floor.motion, step_of(window, choice.agent, time).state)
            _pull(pibt, window, floor, partner, cell, time)
            window.members[partner].pinned |= pins
            leader.pushes |= pins


@kernel
def _pull(pibt: Pibt, window: Window, floor: Floor, agent: int, target: int, time: int) -> None:
    """An agent that cannot follow at once goes on claiming the cell, so that the gap closes."""
    grid, cell = floor.costmap.state, cell_of(floor.motion, step_of(window, agent, time).state)
    member = window.members[agent]
    for move in range(1, grid.moves + 1):
        leads_there = neighbour(grid, cell, move) == target
        can_follow = leads_there and is_safe(window, floor, member, cell, move, time)
        if can_follow and try_claim(pibt, window, floor, agent, move, time):
            pibt.claims[agent].pulled_to, member.kept = target, min(member.kept, time)


@inline
def _is_ready(pibt: Pibt, window: Window, floor: Floor, agent: int, time: int) -> bool:
    motion, state, move = floor.motion, step_of(window, agent, time).state, pibt.claims[agent].move
    if move == REST:
        return True
    target = neighbour(floor.costmap.state, cell_of(motion, state), move)
    is_clear = motion.following or occupant(window, target, time) == NOBODY
    return bool(is_clear and heading_of(motion, state) == motion.facing[move])


@kernel
def _hold_back(pibt: Pibt, window: Window, floor: Floor, agent: int, time: int) -> None:
    """Keep an agent on its cell, and so the line of agents that counted on it leaving."""
    while agent != NOBODY and not pibt.claims[agent].stopped:
        cell = cell_of(floor.motion, step_of(window, agent, time).state)
        target = neighbour(floor.costmap.state, cell, pibt.claims[agent].move)
        if occupant(window, target, time + 1) == agent:
            reserve(window, target, time + 1, NOBODY)
        member, follower = window.members[agent], occupant(window, cell, time + 1)
        reserve(window, cell, time + 1, agent)
        pibt.claims[agent].stopped, member.kept = True, min(member.kept, time)
        agent = follower


@inline
def _act(
    pibt: Pibt, window: Window, costs: ReducedCosts, floor: Floor, agent: int, time: int
) -> None:
    """Turn a claim into an action. An agent that stays may use the time to turn toward its goal."""
    motion, member, claim = floor.motion, window.members[agent], pibt.claims[agent]
    step, after = step_of(window, agent, time), step_of(window, agent, time + 1)
    if must_rest(member, step.stage, time):
        member.kept = member.kept if step.action == REST else min(member.kept, time)
        step.action = REST
    elif time >= member.kept:
        action = as_index(motion.toward[heading_of(motion, step.state), claim.move])
        if claim.move == REST:
            row = row_at(costs, floor, member, agent, step.state, step.stage)
            action = max(best_action(costs, row), REST)
        stays = claim.stopped or claim.move == REST
        step.action = REST if stays and move_of(motion, step.state, action) != REST else action
    after.state = state_after(motion, step.state, step.action)
    after.stage = next_stage(floor.costmap.state, member, step.stage, cell_of(motion, after.state))
    if time == 0:
        member.pulled_to = claim.pulled_to
