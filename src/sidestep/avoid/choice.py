"""What every avoider is given beside the costmap and the tracks, and how its choice ends."""

import math
from typing import Annotated, Any

import numpy as np

from sidestep.avoid.tuning import Tuning
from sidestep.core.cells import cell_at
from sidestep.core.grid import MOVE_COUNT, NO_MOVE, REST
from sidestep.core.random import Stream, draw_below
from sidestep.jit.kernels import Array, dispatched, inline
from sidestep.jit.records import Record
from sidestep.mapping.costmap import Costmap
from sidestep.planning.survey import CENTRE, SPOT_STEP, Survey
from sidestep.predict.motion_model import MotionModel
from sidestep.predict.tracks import TrackerState, Tracks

TIE = 1e-4


class Choice(Record):
    survey: Survey
    tuning: Tuning
    collision_price: float  # in steps; 0 where a collision does no harm
    goal_x: int  # the first goal
    goal_y: int
    # How it is getting on.
    stayed: int  # steps for which it has been on its cell
    stalled: int  # steps since it last got nearer its goal than it had been
    setback: float  # the ground that it has lost since then
    advance_count: int  # the moves that have seemed to make progress, since it left a goal
    advances: Annotated[Array, np.int64, 32]  # a ring of them, as cell * MOVE_COUNT + move
    company: float  # the movers that it has met of late
    lapses: int  # how often a mover that was to wait has not
    wary: int  # steps until it trusts one to wait again
    # The decision in hand.
    reliance: float  # on the network, from 0 to 1. The rest is on the search
    trust: float  # the weight of the collisions that either foresees
    remote_risk: float  # the chance of one mover's move that it ignores
    horizon: int  # of the search, in steps
    depth: int  # of the survey, in moves
    gain: float  # the ground that the move just chosen gains, if it is made
    goes_straight: bool  # with the map known and nobody about, it turns as seldom as it can
    consulted: bool  # the avoider chose that move, and `survey` and `values` hold
    values: Annotated[Array, np.float64, MOVE_COUNT]  # higher is better; -inf is not possible


@dispatched
def choose(
    avoider: Any, choice: Choice, model: MotionModel, costmap: Costmap, tracks: Tracks
) -> int:
    """Fill `choice.values`, and return a move."""
    raise NotImplementedError


@inline
def gain_of(choice: Choice, move: int) -> float:
    """The ground that a move gains, in cells: from 1 if it is downhill to -1 if it is uphill."""
    costs = choice.survey.costs
    return float(min(max(costs[CENTRE] - costs[CENTRE + SPOT_STEP[move]], -1.0), 1.0))


@inline
def note_progress(choice: Choice, costmap: Costmap, agent: TrackerState) -> None:
    moved = agent.x != agent.from_x or agent.y != agent.from_y
    choice.stayed = 0 if moved or agent.told == NO_MOVE else choice.stayed + 1
    if choice.survey.route_move == REST:
        end_stall(choice)
    elif agent.told != NO_MOVE:
        _count_stall(choice, costmap, agent, moved)


@inline
def _count_stall(choice: Choice, costmap: Costmap, agent: TrackerState, moved: bool) -> None:
    """Ground is counted a move at a time, so no change of goal or of costs ends a stall."""
    step = cell_at(costmap.state, agent.from_x, agent.from_y) * MOVE_COUNT + agent.told
    choice.setback -= choice.gain if moved else 0.0
    choice.stalled += 1
    if choice.setback < -TIE:
        # A move loses at most 1, so a circuit can seem to gain. Its third lap is no progress.
        if _occurrences(choice.advances, choice.advance_count, step) < 2:
            choice.stalled = 0
        choice.advances[choice.advance_count % len(choice.advances)] = step
        choice.advance_count += 1
    choice.setback = max(choice.setback, 0.0)


@inline
def end_stall(choice: Choice) -> None:
    choice.stalled, choice.setback, choice.advance_count = 0, 0.0, 0


@inline
def _occurrences(ring: Array, written: int, step: int) -> int:
    count = 0
    for index in range(min(written, len(ring))):
        count += int(ring[index] == step)
    return count


@inline
def progress(choice: Choice, move: int) -> float:
    """Goal seeking: each move of a cheapest route scores 1, and a rest 0."""
    regret = choice.survey.regrets[move]
    return -math.inf if regret == math.inf else float(1 - regret)


@inline
def best_move(choice: Choice, stream: Stream) -> int:
    """The move of highest value. Among equals it keeps to the route, or else draws one."""
    values, best, equals = choice.values, REST, 1
    for move in range(1, MOVE_COUNT):
        if values[move] > values[best] + TIE:
            best, equals = move, 1
        elif values[move] >= values[best] - TIE:
            equals += 1
            best = move if draw_below(stream, equals) == 0 else best
    routed = int(choice.survey.route_move)
    return routed if routed != NO_MOVE and values[routed] >= values[best] - TIE else best
