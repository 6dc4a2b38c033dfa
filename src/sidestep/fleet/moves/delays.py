"""What a path through the window costs its agent, and the loss that the searches make small."""

import numpy as np

from sidestep.fleet.constants import MAX_DEPTH, STEP
from sidestep.fleet.floor import Floor, cell_of, heading_of
from sidestep.fleet.moves.window import (
    TRAVELLING,
    Member,
    Window,
    must_rest,
    risk_of,
    step_of,
)
from sidestep.fleet.routing.reduced_costs import (
    CURRENT,
    FIRST_ROW,
    IDLE,
    MOST_COST,
    NEXT,
    ReducedCosts,
    reduced_cost,
    row_of,
)
from sidestep.jit.kernels import inline, kernel
from sidestep.mapping.costmap import PRICED

UNFINISHED = MAX_DEPTH * STEP  # an agent that is to stay on its goal may need another window
DEAREST = 2**24  # of one action, so that a path's delay fits 32 bits


@inline
def row_at(
    costs: ReducedCosts, floor: Floor, member: Member, agent: int, state: int, stage: int
) -> int:
    """The row of reduced costs that an agent goes by, at a stage of its path."""
    if member.idle or (member.reach and stage != TRAVELLING):
        return IDLE
    leg = costs.legs[np.uint64(agent), np.uint64(CURRENT if stage == TRAVELLING else NEXT)]
    return row_of(costs, floor, leg, state)


@inline
def action_delay(
    costs: ReducedCosts,
    floor: Floor,
    member: Member,
    row: int,
    action: int,
    cell: int,
    target: int,
    left: int,
) -> int:
    """An action's reduced cost, with the terrain that a capped or shared row leaves out.

    Tolls can make every way round dearer than waiting, and a jam would then never clear. So the
    longer an agent has waited, the nearer a detour over plain floor comes to costing only the steps
    that are `left` in the window. Were it to cost less, the agent would go to and fro.
    """
    delay = reduced_cost(costs, row, action)
    if target != cell and floor.costmap.flags[np.uint64(target)] & PRICED:
        if delay == MOST_COST or row < FIRST_ROW:
            delay += min(int(STEP * max(floor.costmap.terrain[np.uint64(target)], 0)), DEAREST)
    elif delay > left * STEP:
        delay = left * STEP + (delay - left * STEP) // (1 + member.waited)
    return delay


@inline
def goal_delay(
    costs: ReducedCosts, floor: Floor, member: Member, agent: int, state: int, after: int, time: int
) -> int:
    """What an action of a travelling agent costs besides, for reaching or leaving its goal.

    One that is passing may arrive facing away from its next goal. One that is to stay undoes the
    time that it has spent there, if it leaves.
    """
    motion = floor.motion
    if member.passing:
        onward = costs.legs[np.uint64(agent), NEXT]
        arrives = cell_of(motion, after) == member.goal and onward.width > 0
        return int(onward.arrival[heading_of(motion, after)]) if arrives else 0
    leaves = cell_of(motion, state) == member.goal != cell_of(motion, after)
    return STEP // 2 * time if leaves else 0


@kernel
def price_paths(window: Window, costs: ReducedCosts, floor: Floor) -> float:
    """Work out the delay of every path, and return the total loss."""
    motion, loss = floor.motion, 0.0
    for agent in range(len(window.members)):
        member = window.members[agent]
        member.delay = 0
        for time in range(window.state.depth):
            step, after = step_of(window, agent, time), step_of(window, agent, time + 1).state
            if not must_rest(member, step.stage, time):
                row = row_at(costs, floor, member, agent, step.state, step.stage)
                cell, target = cell_of(motion, step.state), cell_of(motion, after)
                member.delay += action_delay(
                    costs, floor, member, row, step.action, cell, target, window.state.depth - time
                )
                member.delay += risk_of(window, member, target, time)
                if step.stage == TRAVELLING:
                    member.delay += goal_delay(costs, floor, member, agent, step.state, after, time)
        loss += loss_of(window, floor, agent)
    return loss


@inline
def is_unfinished(window: Window, floor: Floor, agent: int) -> bool:
    member, end = window.members[np.uint64(agent)], step_of(window, agent, window.state.depth)
    is_home = end.stage != TRAVELLING or cell_of(floor.motion, end.state) == member.goal
    return not (member.passing or member.idle or is_home)


@inline
def loss_of(window: Window, floor: Floor, agent: int) -> float:
    """An agent's part of the loss. Its path must be priced."""
    member = window.members[np.uint64(agent)]
    return float(member.weight * member.delay + UNFINISHED * is_unfinished(window, floor, agent))
