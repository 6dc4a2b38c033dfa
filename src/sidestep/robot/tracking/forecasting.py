"""Where each tracked person will be, and how far off that may prove.

A forecast starts as constant velocity. For each of a few lead times, one regression learns how
people depart from it and another learns the spread. Both learn from the robot's own forecasts as
these fall due. Errors are taken to follow a round Student's t, as people sometimes turn sharply.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.jit.records import Record, Rows
from sidestep.robot.constants import (
    AVERAGED,
    CREEP,
    FREEDOM,
    LEADS,
    LEAST_STRAY,
    NEAR_FUTURE,
    REPEATS,
    STRIDE,
    STRIDE_TIME,
    SWERVE,
    WALKING_PACE,
)
from sidestep.robot.tracking.regression import (
    FORGETTING,
    TERMS,
    Regression,
    add_sample,
    evaluate,
    refit,
)
from sidestep.robot.tracking.tracker import Track, Tracker

LEAD_COUNT = len(LEADS)
DEVIATION = math.sqrt(FREEDOM / (FREEDOM - 2))  # its standard deviation, over its scale
LEVELS = np.array([0.5, 0.9, 0.99])
# The radius, in standard deviations, of the disc that holds each of those shares.
LEVEL_RADII = np.sqrt(FREEDOM * ((1 - LEVELS) ** (-2 / FREEDOM) - 1)) / DEVIATION
# The spread is fitted to the 90% disc, where near misses are decided. Fitted to all errors, it
# would shrink to suit the many people who walk dead straight.
OUTSIDE, FITTED_RADIUS = float(1 - LEVELS[1]), float(LEVEL_RADII[1])
DENSITY = FREEDOM * OUTSIDE * (1 - OUTSIDE ** (2 / FREEDOM))  # of log error, at that disc's edge

TURN_LEAD = int(LEADS.searchsorted(NEAR_FUTURE))  # the lead at which sharp turns are counted

# The terms of the drift: changes of velocity that a person may be about to make.
SLOWING, STOPPING, RESUMING, TURNING, KEEPING_PACE = range(TERMS)
# The terms of the spread: signs of how hard a person is to foresee.
ANYONE, STRANGE, SELDOM_SEEN, STANDING, RESTLESS = range(TERMS)


class Guess(Record):
    made_at: float  # the track's age
    x: float
    y: float
    vx: float
    vy: float
    trends: Annotated[Array, np.float64, 2, TERMS]  # [axis, term]
    signs: Annotated[Array, np.float64, TERMS]
    # The mean velocity until each lead, less (vx, vy).
    drift_x: Annotated[Array, np.float64, LEAD_COUNT]
    drift_y: Annotated[Array, np.float64, LEAD_COUNT]
    spread: Annotated[Array, np.float64, LEAD_COUNT]  # the standard deviation, over the lead


class Score(Record):
    count: int
    inside: Annotated[Array, np.int64, len(LEVELS)]
    walking: float  # recent guesses about someone who had been walking in sight for a while
    turned: float  # those after which they went quite another way


class Forecaster(NamedTuple):
    drifts: Rows[Regression]  # [lead]
    spreads: Rows[Regression]  # [lead], of the logarithm
    scores: Rows[Score]  # [lead]
    latest: Rows[Guess]  # [slot]
    pending: Rows[Guess]  # [slot, lead]: those that will be checked


def new_forecaster(capacity: int) -> Forecaster:
    spreads = Regression.zeros(LEAD_COUNT)
    spreads["prior"][:, :3] = spreads["weights"][:, :3] = math.log(SWERVE / 2), 1.0, 0.5
    return Forecaster(
        Regression.zeros(LEAD_COUNT),
        spreads,
        Score.zeros(LEAD_COUNT),
        Guess.zeros(capacity),
        Guess.zeros((capacity, LEAD_COUNT)),
    )


def swerve_rate(forecaster: Forecaster) -> float:
    """How many times a second a walker turns sharply, which no spread round a forecast covers."""
    score = forecaster.scores[TURN_LEAD]
    return float(score.turned / (score.walking + 3 * AVERAGED) / LEADS[TURN_LEAD])


@kernel
def update_forecasts(forecaster: Forecaster, tracker: Tracker) -> None:
    """Guess afresh for every track, and learn from the guesses that have fallen due."""
    for slot in range(tracker.state.used):
        track, guess = tracker.tracks[slot], forecaster.latest[slot]
        if track.hits == 0:
            continue
        _describe(tracker, slot, guess)
        _predict(forecaster, guess)
        for lead in range(LEAD_COUNT):
            waited = track.age - forecaster.pending[slot, lead].made_at
            # Tracks start being checked at different ages, so that every age is learned.
            if track.unseen == 0 and track.hits in (1, 1 + (slot + lead) % LEAD_COUNT):
                forecaster.pending[slot, lead] = guess
            elif track.unseen == 0 and waited > LEADS[lead] - 1e-6:
                _learn(forecaster, lead, forecaster.pending[slot, lead], track)
                forecaster.pending[slot, lead] = guess
    for lead in range(LEAD_COUNT):
        refit(forecaster.drifts[lead], float(REPEATS))
        refit(forecaster.spreads[lead], float(REPEATS))


@kernel
def write_forecasts(forecaster: Forecaster, tracker: Tracker, times: Array, out: Array) -> int:
    """Fill `out[person, time]` with `(x, y, standard deviation, radius)`. Returns how many."""
    count = 0
    for slot in range(tracker.state.used):
        if tracker.tracks[slot].hits == 0:
            continue
        guess = forecaster.latest[slot]
        for index in range(len(times)):
            time, lead = times[index], 0
            while lead < LEAD_COUNT - 2 and time > LEADS[lead + 1]:
                lead += 1
            share = min(max((time - LEADS[lead]) / (LEADS[lead + 1] - LEADS[lead]), 0.0), 1.0)
            out[count, index, 0] = guess.x + time * (guess.vx + _mix(guess.drift_x, lead, share))
            out[count, index, 1] = guess.y + time * (guess.vy + _mix(guess.drift_y, lead, share))
            spread = time * _mix(guess.spread, lead, share)
            out[count, index, 2] = max(spread, math.sqrt(tracker.tracks[slot].var_position))
            out[count, index, 3] = tracker.tracks[slot].radius
        count += 1
    return count


@inline
def _mix(values: Array, index: int, share: float) -> float:
    return float(values[index] + share * (values[index + 1] - values[index]))


@inline
def _describe(tracker: Tracker, slot: int, guess: Guess) -> None:
    """Set the terms of both regressions. None depends on the direction of the axes."""
    track = tracker.tracks[slot]
    guess.made_at, guess.x, guess.y = track.age, track.x, track.y
    guess.vx, guess.vy = track.vx, track.vy
    standing = 1 / (1 + ((track.vx**2 + track.vy**2) / CREEP**2) ** 2)
    _set_trend(guess, SLOWING, -track.vx, -track.vy)
    _set_trend(guess, STOPPING, -standing * track.vx, -standing * track.vy)
    _set_trend(guess, RESUMING, track.usual_vx - track.vx, track.usual_vy - track.vy)
    _set_trend(guess, TURNING, track.kick_x, track.kick_y)
    along_x, along_y = _pace_of_company(tracker, track)
    _set_trend(guess, KEEPING_PACE, along_x, along_y)
    stranger = track.hits == 1  # whose velocity has not been seen
    if stranger:
        guess.vx, guess.vy = track.entry_vx, track.entry_vy
        lead = track.unseen + track.seen_age
        guess.x, guess.y = track.x + lead * guess.vx, track.y + lead * guess.vy
    unrest = math.log(0.1 + 6 * min(math.sqrt(track.unrest), 1.0))
    guess.signs[ANYONE] = 1.0
    guess.signs[STRANGE] = math.sqrt(track.entry_variance) if stranger else 0.0
    guess.signs[SELDOM_SEEN] = 0.0 if stranger else (2 / track.hits) ** 2 + track.unseen
    guess.signs[STANDING] = 0.0 if stranger else standing
    guess.signs[RESTLESS] = 0.0 if track.hits < 4 else unrest


@inline
def _set_trend(guess: Guess, term: int, x: float, y: float) -> None:
    guess.trends[0, term], guess.trends[1, term] = x, y


@inline
def _pace_of_company(tracker: Tracker, track: Track) -> tuple[float, float]:
    """The mean velocity, less its own, of those who walk near a person and much as they do."""
    company, along_x, along_y = -0.7, 0.0, 0.0  # the person counts for less than a companion
    for other in tracker.tracks[: tracker.state.used if track.hits > 1 else 0]:
        if other.hits > 1:
            dvx, dvy = other.vx - track.vx, other.vy - track.vy
            apart = ((other.x - track.x) ** 2 + (other.y - track.y) ** 2) / STRIDE**2
            likeness = 1 / (1 + (apart + (dvx**2 + dvy**2) / SWERVE**2) ** 3)
            company += likeness
            along_x, along_y = along_x + likeness * dvx, along_y + likeness * dvy
    return along_x / company, along_y / company


@inline
def _predict(forecaster: Forecaster, guess: Guess) -> None:
    for lead in range(LEAD_COUNT):
        guess.drift_x[lead] = evaluate(forecaster.drifts[lead], guess.trends[0])
        guess.drift_y[lead] = evaluate(forecaster.drifts[lead], guess.trends[1])
        spread = math.exp(evaluate(forecaster.spreads[lead], guess.signs))
        guess.spread[lead] = min(max(spread, LEAST_STRAY / STRIDE_TIME), 3 * WALKING_PACE)


@kernel
def _learn(forecaster: Forecaster, lead: int, guess: Guess, track: Track) -> None:
    """Score a guess, and teach each regression what would have been a better one."""
    waited, spread = track.age - guess.made_at, guess.spread[lead]
    drift_x = (track.seen_x + track.seen_age * track.vx - guess.x) / waited - guess.vx
    drift_y = (track.seen_y + track.seen_age * track.vy - guess.y) / waited - guess.vy
    error = math.hypot(drift_x - guess.drift_x[lead], drift_y - guess.drift_y[lead]) / spread
    score = forecaster.scores[lead]
    score.count += 1
    for level in range(len(LEVELS)):
        score.inside[level] += error <= LEVEL_RADII[level]
    speed = math.hypot(guess.vx, guess.vy)
    # In a crowd, a track that was hidden and then turns has most often passed to someone else.
    if speed > 2 * CREEP and guess.made_at > max(track.found_age, STRIDE_TIME):
        is_sharp = math.hypot(drift_x, drift_y) > speed + CREEP  # more than a stop
        score.walking = FORGETTING * score.walking + 1
        score.turned = FORGETTING * score.turned + is_sharp

    weight = (FREEDOM + 2) / (FREEDOM + (error * DEVIATION) ** 2)
    add_sample(forecaster.drifts[lead], guess.trends[0], drift_x, weight)
    add_sample(forecaster.drifts[lead], guess.trends[1], drift_y, weight)
    better = math.log(spread) + ((error > FITTED_RADIUS) - OUTSIDE) / DENSITY
    add_sample(forecaster.spreads[lead], guess.signs, better, 1.0)
