"""The order in which an agent tries its moves in PIBT."""

from typing import Annotated

import numpy as np

from sidestep.core.cells import neighbour
from sidestep.core.grid import MOVE_COUNT, REST
from sidestep.core.random import draw_uniform
from sidestep.fleet.constants import STEP
from sidestep.fleet.floor import Floor, can_go, cell_of, heading_of, move_of, state_after
from sidestep.fleet.moves.delays import action_delay, row_at
from sidestep.fleet.moves.swap import gain, swap_partner
from sidestep.fleet.moves.window import (
    NOBODY,
    TRAVELLING,
    Member,
    Window,
    occupant,
    risk_of,
    step_of,
)
from sidestep.fleet.routing.reduced_costs import MOST_COST, ReducedCosts
from sidestep.jit.kernels import Array, as_index, inline
from sidestep.jit.records import Int32, Record


class Choice(Record):
    agent: Int32
    partner: Int32  # the agent that it pulls if it gets its first move
    count: Int32
    tried: Int32
    moves: Annotated[Array, np.uint8, MOVE_COUNT]  # best first
    keys: Annotated[Array, np.float32, MOVE_COUNT]  # that sort them


@inline
def is_safe(window: Window, floor: Floor, member: Member, cell: int, move: int, time: int) -> bool:
    """No agent is made to run far more risk than it would at rest."""
    risk = risk_of(window, member, neighbour(floor.costmap.state, cell, move), time)
    return can_go(floor, cell, move) and risk < risk_of(window, member, cell, time) + MOST_COST


@inline
def rank_moves(
    choice: Choice,
    window: Window,
    costs: ReducedCosts,
    floor: Floor,
    agent: int,
    pusher: int,
    leader: int,
    time: int,
) -> None:
    """List an agent's moves by their delay. Ties go to vacant cells, and then by lot.

    One that is pushed counts a step more for staying in the way of its `pusher` (hindrance;
    Okumura and Nagai, 2025). One that is to swap puts the most delay first, and the fewest turns,
    so that it keeps to its choice. It pushes its partner only if it has no other way to back off,
    or the two would go to and fro at a junction. Nobody is pushed into dear terrain, until an
    overdue `leader` has waited for as long as that would cost.
    """
    grid, member, step = floor.costmap.state, window.members[agent], step_of(window, agent, time)
    cell, most = cell_of(floor.motion, step.state), MOST_COST
    if window.members[leader].overdue:
        most += STEP * window.members[leader].age
    choice.agent, choice.partner, choice.tried = agent, NOBODY, 0
    for sign in (1, -1):
        choice.count = 0
        for move in range(grid.moves + 1):
            if not is_safe(window, floor, member, cell, move, time):
                continue
            target = neighbour(grid, cell, move)
            turns, turning, delay = _delays(window, costs, floor, agent, move, time)
            other = occupant(window, target, time)
            if delay > most:
                continue
            if sign > 0:
                hinders = pusher != NOBODY and move != REST
                hinders = hinders and gain(window, costs, floor, pusher, cell, move, time) > 0
                key = turning + delay + STEP * hinders
            elif other == choice.partner:
                key = -STEP - 1
            else:
                key = -STEP if move == REST else STEP * (turns - 2) - max(delay, STEP + 2)
            tie = ((other != NOBODY) + draw_uniform(window.stream)) / 2
            _insert(choice, move, key + risk_of(window, member, target, time) + tie)
        if sign > 0 and step.stage == TRAVELLING and not member.idle:
            best = as_index(choice.moves[0])
            choice.partner = swap_partner(window, costs, floor, agent, time, best)
        if choice.partner == NOBODY:
            return


@inline
def _delays(
    window: Window, costs: ReducedCosts, floor: Floor, agent: int, move: int, time: int
) -> tuple[int, int, int]:
    """The turns that face a move, their delay, and the delay of then making it."""
    motion, member, step = floor.motion, window.members[agent], step_of(window, agent, time)
    state, cell, turns, turning = as_index(step.state), cell_of(motion, step.state), 0, 0
    left = window.state.depth - time
    while True:
        action = as_index(motion.toward[heading_of(motion, state), move])
        row = row_at(costs, floor, member, agent, state, step.stage)
        after = state_after(motion, state, action)
        delay = action_delay(costs, floor, member, row, action, cell, cell_of(motion, after), left)
        if move_of(motion, state, action) == move:
            return turns, turning, delay
        state, turns, turning = after, turns + 1, turning + delay


@inline
def _insert(choice: Choice, move: int, key: float) -> None:
    index = int(choice.count)
    while index > 0 and choice.keys[index - 1] > key:
        choice.moves[index], choice.keys[index] = choice.moves[index - 1], choice.keys[index - 1]
        index -= 1
    choice.moves[index], choice.keys[index] = move, key
    choice.count += 1
