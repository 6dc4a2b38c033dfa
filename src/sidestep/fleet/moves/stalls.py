"""Agents that do not move: those that are held, and those that are seen to miss their orders.

One that misses many more than the others is suspect. The others plan as if it stood still, and it
is ordered on whenever its way is clear. The cell of one that is expected to stand for long carries
a toll, so that routes go round it once that is the cheaper way.
"""

from sidestep.core.grid import REST
from sidestep.fleet.constants import DEPTH, LATENESS_GAIN, MAX_DEPTH, MISSES, STEP, SUSPICION
from sidestep.fleet.floor import Floor, can_go, cell_of, move_of, state_after
from sidestep.fleet.moves.delays import row_at
from sidestep.fleet.moves.window import NOBODY, Member, Window, occupant, reserve, risk_of, step_of
from sidestep.fleet.routing.flow import Flow
from sidestep.fleet.routing.reduced_costs import ReducedCosts, best_action
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.mapping.stays import STAY_TOLL


@kernel
def note_stalls(
    window: Window, floor: Floor, flow: Flow, states: Array, held: Array, now: int
) -> None:
    """Compare where agents are with their orders, before the window is advanced."""
    motion, members, total = floor.motion, window.members, 0.0
    for agent in range(len(states)):
        _count_order(window, floor, states, agent)
        total += members[agent].lateness
    for agent in range(len(states)):
        member, cell = members[agent], cell_of(motion, states[agent])
        others = (total - member.lateness) / max(len(states) - 1, 1)
        member.suspect = member.lateness > others + SUSPICION and not held[agent]
        member.held = MAX_DEPTH + 1 if member.suspect else held[agent]
        left = cell_of(motion, step_of(window, agent, 0).state)
        if left != cell:
            flow.obstacles[left].toll = 0
    for agent in range(len(states)):
        member, obstacle = members[agent], flow.obstacles[cell_of(motion, states[agent])]
        toll = held[agent] if held[agent] > DEPTH else 0
        if member.missed >= MISSES:
            toll = max(toll, int(STAY_TOLL * member.stood) if member.late else obstacle.toll)
        if toll > 2 * obstacle.toll:  # by doubling, so that routes are seldom searched again
            obstacle.toll, obstacle.since = toll, now
        obstacle.toll = min(obstacle.toll, toll)


@inline
def _count_order(window: Window, floor: Floor, states: Array, agent: int) -> None:
    """It is no fault of an agent's if the one ahead of it did not leave."""
    motion, member, state = floor.motion, window.members[agent], step_of(window, agent, 0).state
    target = cell_of(motion, state_after(motion, state, member.order))
    ahead = occupant(window, target, 0)
    is_blocked = ahead != NOBODY and ahead != agent and cell_of(motion, states[ahead]) == target
    member.late = member.order != REST and states[agent] == state and not is_blocked
    if member.late:
        member.missed += 1
        member.lateness += LATENESS_GAIN * (1 - member.lateness)
    else:
        # With no news of it, the fleet comes to doubt that it has stopped, and tries it again.
        member.missed *= states[agent] == state
        member.lateness *= 1 - LATENESS_GAIN / (1 + member.missed)
    member.stood = member.stood + 1 if member.missed else 0


@kernel
def give_orders(window: Window, costs: ReducedCosts, floor: Floor, tried: Array) -> None:
    """Order each agent's first action, and a suspect's best if it can. `tried` is scratch."""
    count = 0
    for agent in range(len(window.members)):
        member = window.members[agent]
        member.order = step_of(window, agent, 0).action
        target = _try_again(window, costs, floor, member, agent) if member.suspect else 0
        if target:
            reserve(window, target, 1, agent)
            tried[count], count = target, count + 1
    for target in tried[:count]:
        reserve(window, target, 1, NOBODY)


@inline
def _try_again(
    window: Window, costs: ReducedCosts, floor: Floor, member: Member, agent: int
) -> int:
    """Return the cell that a suspect is ordered into, or 0."""
    motion, step = floor.motion, step_of(window, agent, 0)
    action = max(best_action(costs, row_at(costs, floor, member, agent, step.state, step.stage)), 0)
    cell, move = cell_of(motion, step.state), move_of(motion, step.state, action)
    target = cell_of(motion, state_after(motion, step.state, action))
    is_clear = occupant(window, target, 0) == NOBODY == occupant(window, target, 1)
    is_safe = risk_of(window, member, target, 0) <= risk_of(window, member, cell, 0) + STEP
    if move == REST or (is_clear and is_safe and can_go(floor, cell, move)):
        member.order = action
    return as_index(target if move_of(motion, step.state, member.order) != REST else 0)
