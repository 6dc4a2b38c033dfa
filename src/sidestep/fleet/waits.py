"""Why an agent was told to rest, and who must rest too if one is late."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from sidestep.core.grid import REST
from sidestep.fleet.constants import DEPTH
from sidestep.fleet.floor import NOWHERE, Floor, cell_of, state_after
from sidestep.fleet.moves.window import NOBODY, Window, conflicts, occupant, step_of
from sidestep.fleet.routing.reduced_costs import CURRENT, ReducedCosts, best_action, row_of
from sidestep.jit.kernels import Array, as_index, inline, kernel

_SENTENCES = {
    "arrived": "is on its goal",
    "idle": "has no goal",
    "held": "is held",
    "unreachable": "has no way to its goal",
    "queue": "queues for its goal, behind agent {!r}",
    "agent": "waits for agent {!r}",
    "mover": "waits for the mover at {}",
    "route": "waits for a better plan",
}
REASONS = tuple(_SENTENCES)
ARRIVED, IDLE, HELD, UNREACHABLE, QUEUE, AGENT, MOVER, ROUTE = range(len(REASONS))
MOVING = -1


class Wait(NamedTuple):
    """Why an agent rests.

    Attributes:
        reason: One of `REASONS`.
        blocker: The other agent for "queue" and "agent", and the mover's cell for "mover".
    """

    reason: str
    blocker: Hashable = None

    def __str__(self) -> str:
        return _SENTENCES[self.reason].format(self.blocker)


@kernel
def explain_waits(window: Window, costs: ReducedCosts, floor: Floor, answers: Array) -> None:
    """Fill a row for each agent: a reason, and an agent, or for MOVER the cell that it fears."""
    for agent in range(len(window.members)):
        answers[agent, 0], answers[agent, 1] = _explain(window, costs, floor, agent)


@inline
def _explain(window: Window, costs: ReducedCosts, floor: Floor, agent: int) -> tuple[int, int]:
    member, leg = window.members[agent], costs.legs[agent, CURRENT]
    if member.order != REST:
        return MOVING, NOBODY
    if member.held and not member.suspect:
        return HELD, NOBODY
    if leg.aim == NOWHERE:
        return IDLE, NOBODY
    if cell_of(floor.motion, step_of(window, agent, 0).state) == leg.aim:
        return ARRIVED, NOBODY
    if leg.goal != leg.aim or leg.guessed:
        return ROUTE, NOBODY
    if leg.width == 0:
        return UNREACHABLE, NOBODY
    owner = occupant(window, leg.goal, 0)
    if member.settled and owner != NOBODY:
        return QUEUE, owner
    if member.idle and leg.obstacle != NOWHERE:
        return AGENT, occupant(window, leg.obstacle, 0)
    return _first_hindrance(window, costs, floor, agent)


@inline
def _first_hindrance(
    window: Window, costs: ReducedCosts, floor: Floor, agent: int
) -> tuple[int, int]:
    """What it would meet first, if it set off along its route now."""
    motion, leg = floor.motion, costs.legs[agent, CURRENT]
    state = as_index(step_of(window, agent, 0).state)
    for step in range(DEPTH):
        action = max(best_action(costs, row_of(costs, floor, leg, state)), REST)
        cell, state = cell_of(motion, state), state_after(motion, state, action)
        target, time = cell_of(motion, state), min(step, window.state.depth - 1)
        for other in conflicts(window, motion.following, cell, target, time):
            if other != NOBODY and other != agent:
                return QUEUE if window.members[other].goal == leg.goal else AGENT, other
        if step < window.state.risky and window.risks[step, target]:
            return MOVER, target
    return ROUTE, NOBODY


def held_up(cells: Array, targets: Array, late: list[int]) -> set[int]:
    """The late agents, and all who would run into one that stays."""
    movers = np.flatnonzero(cells != targets)
    entering = dict(zip(targets[movers].tolist(), movers.tolist(), strict=True))
    staying: set[int] = set()
    for first in late:
        agent: int | None = first
        while agent is not None and agent not in staying:
            staying.add(agent)
            agent = entering.get(int(cells[agent]))
    return staying
