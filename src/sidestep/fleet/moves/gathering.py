"""Agents that can get no nearer for now: their goal is taken, or a held agent blocks the only way.

Of a group with one goal, the first makes for the cell itself. Each of the others makes for a disc
round it, large enough for those ahead of it, and settles there. Where walls leave too little room,
it settles once it has pressed against the others for a while. A settled agent is idle: it keeps
still, and makes way.
"""

import math

from sidestep.core.cells import neighbour
from sidestep.fleet.constants import DEPTH, PUSH, STEP
from sidestep.fleet.floor import NOWHERE, Floor, cell_of, squared_span
from sidestep.fleet.moves.window import NOBODY, Window, occupant, step_of
from sidestep.fleet.routing.reduced_costs import CURRENT, ReducedCosts
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.jit.records import Int32, Record, Rows
from sidestep.mapping.costmap import MOVER


class Group(Record):
    """The agents that have one goal."""

    count: Int32
    ranked: Int32  # those that have been given their places
    first: Int32
    claim: Int32  # the first's, to be so


@kernel
def gather(
    window: Window, costs: ReducedCosts, floor: Floor, groups: Rows[Group], nearest_first: Array
) -> None:
    """Set each agent's reach, and mark those that wait. `groups` is zeroed scratch, by cell."""
    members = window.members
    for agent in nearest_first:
        member, group = members[agent], groups[members[agent].goal]
        on_goal = occupant(window, member.goal, 0) == agent
        member.queued = 0 if on_goal else member.queued + (member.settled or member.queued > 0)
        group.count, claim = group.count + 1, 2**30 if on_goal else 1 + member.queued
        if claim > group.claim and not member.idle:
            group.first, group.claim = agent, claim
    for agent in nearest_first:
        member, group = members[agent], groups[members[agent].goal]
        leg, is_next = costs.legs[agent, CURRENT], member.passing or group.first == agent
        member.reach = 0
        if member.idle or (is_next and not _is_taken(window, floor, agent)):
            member.settled = False
        else:
            group.ranked += 1
            _join(window, floor, agent, as_index(leg.move), group)
        blocker = NOBODY if leg.obstacle == NOWHERE else occupant(window, leg.obstacle, 0)
        is_shut_out = blocker != NOBODY and members[blocker].held > DEPTH
        member.idle |= member.settled or (is_shut_out and not members[blocker].suspect)
    for member in members:
        group = groups[member.goal]
        group.count = group.ranked = group.claim = 0


@inline
def _is_taken(window: Window, floor: Floor, agent: int) -> bool:
    """Whether a mover is on an agent's goal, or another agent that will not leave soon."""
    goal = window.members[agent].goal
    other = occupant(window, goal, 0)
    if other == NOBODY:
        return bool(floor.costmap.flags[goal] & MOVER)
    return other != agent and window.members[other].held > DEPTH


@inline
def _reach_for(count: int) -> int:
    """The squared radius of a disc that holds so many in the half that they come from."""
    return 1 + int(2 * count / math.pi)


@inline
def _join(window: Window, floor: Floor, agent: int, move: int, group: Group) -> None:
    grid, member = floor.costmap.state, window.members[agent]
    cell = cell_of(floor.motion, step_of(window, agent, 0).state)
    ahead = neighbour(grid, cell, move) if move else NOWHERE
    reach, other = _reach_for(group.ranked), occupant(window, ahead, 0)
    span, fellow = squared_span(grid, cell, member.goal), window.members[max(other, 0)]
    is_inside, is_this_side = span <= reach, member.remaining <= 2 * STEP * (1 + math.sqrt(reach))
    is_fellow = other != NOBODY and fellow.goal == member.goal
    touches = is_fellow and (fellow.settled or ahead == member.goal)
    has_arrived = is_inside and is_this_side  # of any wall
    has_stayed = not member.moved or span <= _reach_for(group.count + 1)
    is_stuck = touches and member.waited > PUSH
    member.settled = has_arrived or is_stuck or (member.settled and has_stayed)
    member.reach, member.dwell = 0 if is_inside else reach, 0
    member.passing, step_of(window, agent, 0).stage = False, 0
