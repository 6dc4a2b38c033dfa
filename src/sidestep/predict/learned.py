"""The default predictor: it fits the motion model to the movers as it watches them.

The model is a multinomial logistic regression, fitted online by Newton steps with a diagonal
Hessian. Each mover's manner is a ratio of the moves it made to those expected of it, shrunk to 1.
How far is learned too, by the likelihood's gradient, so that movers which are alike are taken so.
"""

import numpy as np

from sidestep.core.cells import cell_at
from sidestep.core.grid import MOVE_COUNT, NO_MOVE
from sidestep.jit.kernels import inline, kernel
from sidestep.mapping.costmap import Costmap
from sidestep.predict.fixed import believe_intent
from sidestep.predict.history import ABSOLUTE, RECALLS, RELATIVE
from sidestep.predict.motion_model import (
    GROUND_ROW,
    HELD,
    NEAR_AGENT,
    REMOTE,
    MotionModel,
    weigh_moves,
)
from sidestep.predict.tracks import Track, Tracks

ONE = np.float32(1)
GAIN = np.float32(0.5)  # below 1 because every table corrects the same error at once
MOST_EVIDENCE = np.float32(500)  # never so sure that a change of habit goes unnoticed
LEAST_FACTOR, MOST_FACTOR = np.float32(1e-4), np.float32(1e4)
LEAST_LIKENESS, FIRST_LIKENESS, MOST_LIKENESS = 4.0, 8.0, 200.0
LIKENESS_GAIN = 0.1
MANNER_FADING = np.float32(0.98)


@kernel
def learn_moves(model: MotionModel, tracks: Tracks) -> None:
    """Correct the predictions that were made a step ago."""
    state = tracks.state
    for index in range(state.count):
        track = tracks.movers[index]
        # Only where every move would have been seen: to miss some would bias the fit.
        away = max(abs(track.from_x - state.x), abs(track.from_y - state.y))
        is_fair = (away < state.reach or state.reach < 2) and not (state.unsure and away <= 1)
        if track.was_seen and track.unseen == 0 and track.move != NO_MOVE and is_fair:
            _learn(model, track, state.mover_moves)


@kernel
def predict_moves(model: MotionModel, costmap: Costmap, tracks: Tracks) -> None:
    for index in range(tracks.state.count):
        track = tracks.movers[index]
        if track.unseen > 0:
            continue
        likeness = np.float32(model.likeness[track.kind])
        for relative in range(MOVE_COUNT):
            made, expected = track.made[relative], track.expected[relative]
            track.manner[relative] = (made + likeness) / (expected + likeness)
        cell = cell_at(costmap.state, track.x, track.y)
        weigh_moves(model, costmap, track, track, cell, tracks.state.mover_moves)
        track.faced = track.heading
        for table in range(len(track.rows)):
            track.rows[table] = model.rows[table]
        for recall in range(RECALLS):
            track.recalled[recall], track.slots[recall] = (
                model.recalled[recall],
                model.slots[recall],
            )
            track.boosts[recall] = model.factors[_place_of(track, recall)]
        for relative in range(MOVE_COUNT):
            track.grounds[relative] = model.grounds[relative]
            track.odds[relative] = model.chances[relative]
            track.chances[np.uint64(ABSOLUTE[track.heading, relative])] = model.chances[relative]
        if track.intent != NO_MOVE:
            believe_intent(track)


@inline
def _learn(model: MotionModel, track: Track, options: int) -> None:
    made = RELATIVE[track.faced, track.move]
    if track.odds[made] == 0:  # the costmap was wrong, or this is the first diagonal move
        return
    model.upsets += int(track.odds[made] < REMOTE)
    _learn_recalls(model, track, made, options)
    _learn_likeness(model, track, made, options)
    typical = np.float32(0)
    for relative in range(options):
        typical += track.odds[relative] / track.manner[relative]
    for relative in range(options):
        chance, happened = track.odds[relative], np.float32(relative == made)
        usual = chance / (track.manner[relative] * typical)
        track.made[relative] = MANNER_FADING * track.made[relative] + happened
        track.expected[relative] = MANNER_FADING * track.expected[relative] + usual
        for table in range(len(track.rows) if chance > 0 else 0):
            _newton_step(model, track.kind, track.rows[table], relative, chance, happened)
    for ground in range(HELD, NEAR_AGENT + 1):
        chance = np.float32(0)
        for relative in range(options):
            chance += track.odds[relative] * np.float32(track.grounds[relative] == ground)
        if chance > 0:
            happened = np.float32(track.grounds[made] == ground)
            _newton_step(model, track.kind, np.uint16(GROUND_ROW), ground, chance, happened)


@inline
def _learn_recalls(model: MotionModel, track: Track, made: int, options: int) -> None:
    """A recall's factor is the misses expected without it, over those that happened.

    Its part is then taken out of the odds, so that the rest of the model learns as if alone.
    """
    for recall in range(RECALLS - 1, -1, -1):
        recalled, place = track.recalled[recall], _place_of(track, recall)
        if recalled == NO_MOVE or track.odds[recalled] == 0:
            continue
        track.odds[recalled] /= track.boosts[recall]
        total = np.float32(0)
        for relative in range(options):
            total += track.odds[relative]
        for relative in range(options):
            track.odds[relative] /= total
        expected = model.evidence[place] + ONE - track.odds[recalled]
        missed = model.evidence[place] / model.factors[place] + np.float32(recalled != made)
        model.factors[place] = min(max(expected / missed, LEAST_FACTOR), MOST_FACTOR)
        model.evidence[place] = min(expected, MOST_EVIDENCE)


@inline
def _place_of(track: Track, recall: int) -> tuple[int, int, int]:
    """Of a recall's factor in the model."""
    return track.kind, track.slots[recall] // MOVE_COUNT, track.slots[recall] % MOVE_COUNT


@inline
def _learn_likeness(model: MotionModel, track: Track, made: int, options: int) -> None:
    likeness, gradient = model.likeness[track.kind], 0.0
    for relative in range(options):
        own, usual = track.made[relative] + likeness, track.expected[relative] + likeness
        surprise = (relative == made) - track.odds[relative]
        gradient += surprise * likeness * (usual - own) / (usual * own)
    # The gradient vanishes as likeness grows, and must not, or it could never come down again.
    likeness *= _growth(np.float32(LIKENESS_GAIN * gradient * (1 + likeness / FIRST_LIKENESS)))
    model.likeness[track.kind] = min(max(likeness, LEAST_LIKENESS), MOST_LIKENESS)


@inline
def _newton_step(
    model: MotionModel,
    kind: int,
    row: np.uint16,
    column: int,
    chance: np.float32,
    happened: np.float32,
) -> None:
    evidence = model.evidence[kind, row, column] + abs(chance * (ONE - chance))
    evidence = evidence if evidence < MOST_EVIDENCE else MOST_EVIDENCE
    factor = model.factors[kind, row, column] * _growth(GAIN * (happened - chance) / evidence)
    factor = factor if factor > LEAST_FACTOR else LEAST_FACTOR
    model.evidence[kind, row, column] = evidence
    model.factors[kind, row, column] = factor if factor < MOST_FACTOR else MOST_FACTOR


@inline
def _growth(step: np.float32) -> np.float32:
    """The exponential to second order, which is far quicker, and is never negative."""
    return ONE + step * (ONE + step * np.float32(0.5))
