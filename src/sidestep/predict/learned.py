"""The default predictor: it fits the motion model to the movers as it watches them.

The model is a multinomial logistic regression, fitted online by Newton steps with a diagonal
Hessian. Each mover's manner is a ratio of the moves it made to those expected of it, shrunk to 1.
How far is learned too, by the likelihood's gradient, so that movers which are alike are taken so.
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.core.grid import MOVE_COUNT, NO_MOVE, REST
from sidestep.core.window import spot_at
from sidestep.jit.kernels import Array, Record, component, inline, kernel
from sidestep.mapping.costmap import TRAFFIC_SHIFT, Costmap, cell_at
from sidestep.predict.fixed import believe_intent
from sidestep.predict.history import ABSOLUTE, AHEAD, BACK, RELATIVE
from sidestep.predict.motion_model import (
    CLEAR,
    GROUND_ROW,
    HELD,
    PHASE_ROW,
    PHASE_SHAPE,
    ROOM_ROW,
    ROOM_SHAPE,
    TURN_ROW,
    WALKING,
    Motion,
    ground_toward,
    lay_ground,
    weigh_moves,
)
from sidestep.predict.tracks import Tracks

GAIN = 0.5  # below 1 because every table corrects the same error at once
PRIOR_EVIDENCE = 1.5
MOST_EVIDENCE = 500.0  # never so sure that a change of habit goes unnoticed
LEAST_FACTOR, MOST_FACTOR = 1e-4, 1e4
LEAST_LIKENESS, FIRST_LIKENESS, MOST_LIKENESS = 4.0, 8.0, 200.0
LIKENESS_GAIN = 0.1
MANNER_FADING = 0.98


@component
class Learner(NamedTuple):
    evidence: Array  # float32, as `Motion.factors`: the Hessian's diagonal
    likeness: Array  # float64 [kind]: moves of a typical mover that each individual starts with

    def predict(self, costmap: Costmap, tracks: Tracks, motion: Motion) -> None:
        if tracks.state.count > 0:
            _learn_and_predict(self, costmap, tracks, motion)


def new_learner(motion: Motion) -> Learner:
    """Give the model its prior: walkers tend to walk on, and those at rest to stay."""
    kinds = len(motion.factors)
    room = motion.factors[:, ROOM_ROW:PHASE_ROW].reshape(kinds, *ROOM_SHAPE, MOVE_COUNT)
    phase = motion.factors[:, PHASE_ROW:TURN_ROW].reshape(kinds, *PHASE_SHAPE, MOVE_COUNT)
    room[:, WALKING, CLEAR, :, AHEAD] = 3
    room[:, WALKING, CLEAR, :, BACK] = 0.6
    phase[:, 1:5, 0, AHEAD] = [1, 2, 3, 5]
    phase[:, 5:, :, REST] = [[2], [4], [15], [100]]
    evidence = np.full(motion.factors.shape, PRIOR_EVIDENCE, np.float32)
    return Learner(evidence, np.full(kinds, FIRST_LIKENESS))


@kernel
def _learn_and_predict(learner: Learner, costmap: Costmap, tracks: Tracks, motion: Motion) -> None:
    state = tracks.state
    for index in range(state.count):
        track = tracks.movers[index]
        if track.was_seen and track.move != NO_MOVE and not track.hit:
            # At the edge of sight only those that stay are seen again, which would bias the fit.
            edge = max(abs(track.from_x - state.x), abs(track.from_y - state.y)) >= state.reach
            if not edge or state.reach < 2:
                _learn(learner, motion, track, state.mover_moves)
            _note_traffic(costmap, track)
    lay_ground(motion, costmap, tracks)
    for index in range(state.count):
        track = tracks.movers[index]
        if track.unseen == 0:
            spot = spot_at(track.x - state.x, track.y - state.y)
            _set_manner(track, learner.likeness[track.kind])
            _predict(motion, track, spot, state.mover_moves)


@inline
def _note_traffic(costmap: Costmap, track: Record) -> None:
    if track.move != REST:
        cell = cell_at(costmap.state, track.from_x, track.from_y)
        costmap.flags[cell] = (
            costmap.flags[cell] & (1 << TRAFFIC_SHIFT) - 1 | track.move << TRAFFIC_SHIFT
        )


@inline
def _set_manner(track: Record, likeness: float) -> None:
    for relative in range(MOVE_COUNT):
        made, expected = track.made[relative], track.expected[relative]
        track.manner[relative] = (made + likeness) / (expected + likeness)


@inline
def _predict(motion: Motion, track: Record, spot: int, options: int) -> None:
    for relative in range(MOVE_COUNT):
        track.chances[relative] = track.odds[relative] = 0.0
    rows, total = weigh_moves(motion, track, track, spot, options), 0.0
    track.rows[0], track.rows[1], track.rows[2], track.rows[3] = rows
    for relative in range(options):
        total += motion.weights[relative]
    track.faced, track.held = track.heading, 0
    for relative in range(options):
        track.odds[relative] = motion.weights[relative] / total
        track.chances[ABSOLUTE[track.heading, relative]] = track.odds[relative]
        if relative != REST and ground_toward(motion, track.heading, spot, relative) == HELD:
            track.held |= 1 << relative
    if track.intent != NO_MOVE:
        believe_intent(track)


@inline
def _learn(learner: Learner, motion: Motion, track: Record, options: int) -> None:
    """Correct the prediction that was made a step ago."""
    made = RELATIVE[track.faced, track.move]
    if track.odds[made] == 0:  # the costmap was wrong, or this is the first diagonal move
        return
    _learn_likeness(learner, track, made, options)
    typical = following = 0.0
    for relative in range(options):
        typical += track.odds[relative] / track.manner[relative]
    for relative in range(options):
        chance, happened = float(track.odds[relative]), 1.0 if relative == made else 0.0
        track.made[relative] = MANNER_FADING * track.made[relative] + happened
        track.expected[relative] *= MANNER_FADING
        track.expected[relative] += chance / track.manner[relative] / typical
        following += chance * (track.held >> relative & 1)
        if chance > 0:
            for table in range(len(track.rows)):
                entry = (int(track.kind), int(track.rows[table]), relative)
                _newton_step(learner, motion, entry, chance, happened)
    if following > 0:
        followed = float(track.held >> made & 1)
        _newton_step(learner, motion, (int(track.kind), GROUND_ROW, HELD), following, followed)


@inline
def _learn_likeness(learner: Learner, track: Record, made: int, options: int) -> None:
    likeness, gradient = learner.likeness[track.kind], 0.0
    for relative in range(options):
        pull = 1 / (track.made[relative] + likeness) - 1 / (track.expected[relative] + likeness)
        gradient += ((relative == made) - track.odds[relative]) * likeness * pull
    # The gradient vanishes as likeness grows, and must not, or it could never come down again.
    likeness *= math.exp(LIKENESS_GAIN * gradient * (1 + likeness / FIRST_LIKENESS))
    learner.likeness[track.kind] = min(max(likeness, LEAST_LIKENESS), MOST_LIKENESS)


@inline
def _newton_step(
    learner: Learner, motion: Motion, entry: tuple[int, int, int], chance: float, happened: float
) -> None:
    evidence = min(learner.evidence[entry] + max(chance * (1 - chance), 0.0), MOST_EVIDENCE)
    factor = motion.factors[entry] * math.exp(GAIN * (happened - chance) / evidence)
    learner.evidence[entry] = evidence
    motion.factors[entry] = min(max(factor, LEAST_FACTOR), MOST_FACTOR)
