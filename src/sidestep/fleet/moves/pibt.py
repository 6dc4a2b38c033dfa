"""Priority inheritance with backtracking (PIBT; Okumura, Machida, Défago and Tamura, 2022).

Agents claim cells in order. One that wants another's cell makes that one choose first, and tries
its next move if the other cannot get out of the way. `ranking.py` says which moves an agent likes,
and `filling.py` turns the claims into actions.
"""

from typing import NamedTuple

import numpy as np

from sidestep.core.cells import neighbour
from sidestep.core.grid import NO_MOVE, REST
from sidestep.fleet.floor import Floor, cell_of
from sidestep.fleet.moves.ranking import Choice, rank_moves
from sidestep.fleet.moves.window import NOBODY, Window, conflicts, occupant, reserve, step_of
from sidestep.fleet.routing.reduced_costs import ReducedCosts
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.jit.records import Int8, Int32, Record, Rows


class Claim(Record):
    move: Int8  # or NO_MOVE, until it has chosen
    stopped: bool  # it cannot make that move in this step
    pulled_to: Int32  # a cell that it is to follow another into


class Pibt(NamedTuple):
    claims: Rows[Claim]  # [agent], at the step being filled
    stack: Rows[Choice]  # the chain of agents that push one another
    order: Array  # int64: the agents by priority, at the step being filled
    arrived: Array  # int64: scratch


def new_pibt(agents: int) -> Pibt:
    return Pibt(Claim.zeros(agents), Choice.zeros(agents), *np.zeros((2, agents), np.int64))


@inline
def try_claim(pibt: Pibt, window: Window, floor: Floor, agent: int, move: int, time: int) -> bool:
    """Reserve the cell that a move leads to, unless another has, or is coming the other way."""
    cell = cell_of(floor.motion, step_of(window, agent, time).state)
    target = neighbour(floor.costmap.state, cell, move)
    if conflicts(window, True, cell, target, time) != (NOBODY, NOBODY, NOBODY):
        return False
    pibt.claims[np.uint64(agent)].move = move
    reserve(window, target, time + 1, agent)
    return True


@kernel
def choose(
    pibt: Pibt, window: Window, costs: ReducedCosts, floor: Floor, agent: int, time: int
) -> int:
    """Claim a move for an agent and for all whom it pushes.

    Return the length of the chain that moves, which is on the stack. If that is 0, the agent has
    found no move, and has claimed nothing.
    """
    length, pushed = 0, agent
    while True:
        if pushed != NOBODY:
            pusher = as_index(pibt.stack[length - 1].agent) if length else NOBODY
            rank_moves(pibt.stack[length], window, costs, floor, pushed, pusher, agent, time)
            length += 1
        choice, pushed = pibt.stack[length - 1], NOBODY
        chooser = as_index(choice.agent)
        cell = cell_of(floor.motion, step_of(window, chooser, time).state)
        if choice.tried == choice.count:
            pibt.claims[chooser].move, length = REST, length - 1
            window.members[chooser].kept = min(window.members[chooser].kept, time)
            if length == 0:
                return 0
            reserve(window, cell, time + 1, chooser)  # back from the one that pushed it
            continue
        move = as_index(choice.moves[choice.tried])
        choice.tried += 1
        ahead = occupant(window, neighbour(floor.costmap.state, cell, move), time)
        if ahead == agent != chooser and not floor.motion.following:
            continue  # a ring cannot turn, since none of its cells is ever clear
        if try_claim(pibt, window, floor, chooser, move, time):
            if ahead == NOBODY or pibt.claims[ahead].move != NO_MOVE:
                return length
            pushed = ahead
