"""How each agent's errand is going, and whose delay counts most in the window.

A search that sees only a window could put off an agent for ever. So an agent's delay weighs more
the longer it makes no progress, and one that is cornered is overdue: it is left to PIBT, with the
top priority, until it is past whoever was in its way. Past PATIENCE, so is the worst off.
"""

from sidestep.core.grid import REST
from sidestep.fleet.constants import IMPATIENCE, MAX_DEPTH, PATIENCE, PUSH, STEP
from sidestep.fleet.floor import NOWHERE, Floor, cell_of, move_of, state_after
from sidestep.fleet.moves.swap import has_right_of_way, swap_partner
from sidestep.fleet.moves.window import NOBODY, TRAVELLING, Member, Window, step_of
from sidestep.fleet.routing.reduced_costs import (
    CURRENT,
    NEXT,
    Leg,
    ReducedCosts,
    has_way,
    reduced_cost,
    row_of,
)
from sidestep.jit.kernels import Array, as_index, inline, kernel


@kernel
def note_progress(
    window: Window, costs: ReducedCosts, floor: Floor, states: Array, goals: Array
) -> None:
    """Count the step just made, before the window is advanced or any route renewed."""
    motion, state = floor.motion, window.state
    state.retargeted = 0
    for agent in range(len(states)):
        member, leg = window.members[agent], costs.legs[agent, CURRENT]
        before, loses_ground = step_of(window, agent, 0).state, False
        if states[agent] == state_after(motion, before, member.order):
            delay = reduced_cost(costs, row_of(costs, floor, leg, before), member.order)
            member.behind += delay - STEP
            member.remaining += min(delay - STEP, STEP)
            loses_ground = delay > STEP and move_of(motion, before, member.order) != REST
        member.moved = cell_of(motion, states[agent]) != cell_of(motion, before)
        if member.moved:
            member.yielded = member.yielded + 1 if loses_ground else 0
        on_goal = cell_of(motion, states[agent]) == member.goal
        is_new = goals[agent, CURRENT] != leg.wanted
        if on_goal and not member.visited:
            state.turnover += (is_new - state.turnover) / 4
        state.retargeted += is_new and leg.wanted != NOWHERE
        member.visited |= on_goal
        member.age = 0 if on_goal or member.idle else member.age + 1
        # To be driven back is to yield. Were that to count, the two would take turns at it.
        member.waited = max(member.waited - 1, 0) if on_goal else member.waited + (not loses_ground)
        member.setback = max(member.setback, member.behind)
        if is_new:
            member.visited = member.settled = False
            member.queued = member.nearest = 0
        # To regain a goal is no progress: two agents could take turns at that for ever.
        has_gained = member.behind < 0 and not member.visited
        if has_gained or is_new or member.held or (member.idle and not member.settled):
            _start_afresh(member)


@inline
def _start_afresh(member: Member) -> None:
    member.behind = member.setback = member.waited = member.due = 0


@kernel
def take_goals(
    window: Window, costs: ReducedCosts, floor: Floor, dwell: Array, told: bool, now: int
) -> None:
    """Give each member the goal that its route leads to. `told` says that all will get another."""
    motion, is_lifelong = floor.motion, window.state.turnover > 0.5
    for agent in range(len(window.members)):
        member, leg = window.members[agent], costs.legs[agent, CURRENT]
        step = step_of(window, agent, 0)
        member.fresh, member.goal = leg.goal != member.goal, leg.goal
        on_goal = cell_of(motion, step.state) == leg.goal
        is_told = told or costs.legs[agent, NEXT].aim != NOWHERE
        member.passing = is_told or (is_lifelong and not (member.visited or on_goal))
        member.dwell, member.idle = min(dwell[agent], MAX_DEPTH), not has_way(leg)
        is_served = member.passing and on_goal and member.held and not member.suspect
        step.stage = member.dwell + 1 if is_served else TRAVELLING
        if 2 * window.state.retargeted > len(window.members):
            member.kept = 0
        if leg.searched == now or member.fresh:
            _note_route(member, leg)


@inline
def _note_route(member: Member, leg: Leg) -> None:
    member.remaining = STEP * leg.length
    if member.fresh or leg.length < member.nearest:
        member.nearest = leg.length
        if not member.visited:
            _start_afresh(member)


@kernel
def prioritise(window: Window, costs: ReducedCosts, floor: Floor) -> None:
    """Weigh each agent's delay, and say who is overdue.

    Where goals keep coming, those nearest theirs count most, as in the shortest-job-first rule.
    One that has begun to yield counts less with each move, so that it does not change its mind.
    Of two that meet deep in a corridor, the one with farther to back out counts most.
    """
    members, mean, any_overdue, is_vacant = window.members, 1.0, False, True
    for member in members:
        mean += max(member.remaining, 0) / len(members)
        if member.overdue and not _stays_overdue(member):
            member.overdue = False
            _start_afresh(member)
        any_overdue |= member.overdue
        is_vacant &= not (member.overdue and member.due > PATIENCE)
    worst, longest = NOBODY, PATIENCE
    for agent in range(len(members)):
        member, move = members[agent], as_index(costs.legs[agent, CURRENT].move)
        member.weight = (1 + IMPATIENCE * member.waited) / (1 + IMPATIENCE * member.yielded)
        if member.passing:  # 1 at the mean distance, and 4 at the goal
            member.weight *= 4 * mean / (mean + 3 * max(member.remaining, 0))
        is_free = member.age > 0 and not (member.idle or member.held or member.overdue)
        if is_free and move != REST and has_right_of_way(window, costs, floor, agent, move):
            member.weight *= PUSH
        if is_free and not member.pinned and _is_cornered(window, costs, floor, agent, move):
            member.overdue, member.due = True, member.waited
        elif is_free and member.waited - PUSH * member.yielded > longest:  # backing off takes time
            worst, longest = agent, as_index(member.waited - PUSH * member.yielded)
        member.pulled_to *= member.pinned
        member.pinned, member.pushes = member.pulled_to != NOWHERE and any_overdue, False
    if is_vacant and worst != NOBODY:
        members[worst].overdue, members[worst].due = True, members[worst].waited


@inline
def _is_cornered(window: Window, costs: ReducedCosts, floor: Floor, agent: int, move: int) -> bool:
    """Whether the window holds no way for it past another, and only the swap rule will."""
    member = window.members[agent]
    lost = member.waited + member.yielded
    if not lost or lost + member.delay // STEP <= window.state.depth:
        return False
    return swap_partner(window, costs, floor, agent, as_index(0), move) != NOBODY


@inline
def _stays_overdue(member: Member) -> bool:
    """A hopeless case gives up its turn, the later the farther it has had to back away."""
    is_hopeless = member.waited > member.due + PATIENCE // 2 + 4 * member.setback // STEP
    is_through = member.waited == 0 and not member.pushes
    return not (member.age == 0 or member.idle or member.held or is_hopeless or is_through)
