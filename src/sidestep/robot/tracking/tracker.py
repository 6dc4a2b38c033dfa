"""From detections to tracks: a constant-velocity Kalman filter for each person.

The two axes share one covariance. The detector's noise is measured from the detections, so an
exact simulator is followed at once and a noisy sensor is smoothed.
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.core.association import UNMATCHED, Matching, match, new_matching
from sidestep.jit.kernels import Array, inline, kernel
from sidestep.jit.records import Record, Rows
from sidestep.robot.constants import (
    AVERAGED,
    CREEP,
    HAIR,
    LEARNED,
    LIMB,
    LONGEST_PAUSE,
    MAX_PERSON_SPEED,
    NEAR_FUTURE,
    REPEATS,
    STRIDE_TIME,
    SURPRISE,
    SWERVE,
    WALKING_PACE,
)
from sidestep.robot.tracking.entrances import (
    Entrance,
    expect_entry,
    new_entrances,
    note_entry,
)

ANONYMOUS = -1
MEAN_LOG_CHI_SQUARED = math.log(2) - float(np.euler_gamma)  # with two degrees of freedom


class Detection(Record):
    x: float
    y: float
    radius: float
    variance: float  # beyond the usual noise, along each axis
    age: float  # s since it was there
    id: int
    sensor: int  # the bit of the scanner that made it, or 0 for the caller


class Track(Record):
    id: int
    sensor: int  # of its last detection
    hits: int  # 0 marks a free slot
    unseen: float  # seconds since the last detection
    age: float  # seconds since the first
    found_age: float  # its age when it last came out of hiding, perhaps as someone else
    memory: float  # the seconds for which it may go unseen
    radius: float
    rest_x: float  # a place that it has kept near to, and its age on getting there
    rest_y: float
    rest_age: float
    entering: bool  # it appeared while the robot watched, and is not yet noted
    x: float
    y: float
    vx: float
    vy: float
    var_position: float
    covariance: float
    var_velocity: float
    first_x: float
    first_y: float
    entry_vx: float  # what its entrance suggests. A wrong hint must not mislead the filter
    entry_vy: float
    entry_variance: float
    usual_vx: float
    usual_vy: float
    kick_x: float  # the last correction to the velocity
    kick_y: float
    unrest: float  # the mean square of the velocity's departure from the usual
    seen_x: float  # the last detection
    seen_y: float
    seen_age: float
    stride_x: float  # to it from the one before
    stride_y: float
    stride_time: float


class TrackerState(Record):
    used: int  # no slot from here on holds a track
    watched: float  # seconds since the first look
    log_noise: float  # of the variance of a detection, along each axis
    noise_samples: int


class Tracker(NamedTuple):
    state: TrackerState
    tracks: Rows[Track]  # a track keeps its slot for life
    matching: Matching  # of detections with slots
    entrances: Rows[Entrance]


def new_tracker(capacity: int) -> Tracker:
    state = TrackerState.new(log_noise=2 * math.log(LIMB / 2), noise_samples=REPEATS)
    return Tracker(state, Track.zeros(capacity), new_matching(capacity, capacity), new_entrances())


def live_tracks(tracker: Tracker) -> Array:
    tracks = tracker.tracks[: tracker.state.used]
    live: Array = tracks[tracks["hits"] > 0]
    return live


def standing_people(tracker: Tracker) -> Array:
    """The `(x, y, radius)` of those who have hardly moved of late."""
    tracks = live_tracks(tracker)
    is_slow = np.hypot(tracks["usual_vx"], tracks["usual_vy"]) < CREEP
    standing = tracks[is_slow & (tracks["age"] > NEAR_FUTURE)]
    return np.column_stack([standing["x"], standing["y"], standing["radius"]])


def move_tracks(tracker: Tracker, turn: complex, shift: complex) -> None:
    """Take each place `z` to `turn * z + shift`, and turn each velocity."""
    tracks = tracker.tracks
    places = "", "rest_", "first_", "seen_"
    vectors = "v", "entry_v", "usual_v", "kick_", "stride_"
    for name in places + vectors:
        moved = turn * (tracks[name + "x"] + 1j * tracks[name + "y"]) + shift * (name in places)
        tracks[name + "x"], tracks[name + "y"] = moved.real, moved.imag


@kernel
def update_tracks(tracker: Tracker, elapsed: float, detections: Rows[Detection]) -> None:
    """Move on by `elapsed` seconds, and take in detections, the ANONYMOUS first."""
    state, tracks = tracker.state, tracker.tracks
    noise = math.exp(state.log_noise)
    for slot in range(state.used):
        _coast(tracks[slot], elapsed)
    _associate(tracker, detections)
    for row in range(len(detections)):
        slot, seen = tracker.matching.partners[row], detections[row]
        if slot != UNMATCHED:
            track = tracks[slot]
            if seen.variance == 0:
                _measure_noise(state, track, seen.x, seen.y)
                track.radius += (seen.radius - track.radius) / min(track.hits, AVERAGED)
            _allow_for_a_turn(track, seen, noise + seen.variance)
            _correct(track, seen, noise + seen.variance)
    for slot in range(state.used):
        track = tracks[slot]
        if track.unseen > track.memory:
            track.hits = 0
        elif track.entering and track.unseen == 0 and track.age > STRIDE_TIME:
            track.entering = False
            note_entry(tracker.entrances, track.first_x, track.first_y, track.vx, track.vy)
    for row in range(len(detections)):
        if tracker.matching.partners[row] == UNMATCHED:
            _begin(tracker, tracks[_free_slot(tracker)], detections[row], noise)
    state.watched += elapsed
    while state.used > 0 and tracks[state.used - 1].hits == 0:
        state.used -= 1


@inline
def _coast(track: Track, elapsed: float) -> None:
    track.x += track.vx * elapsed
    track.y += track.vy * elapsed
    drift = SWERVE**2 * elapsed / STRIDE_TIME
    track.var_position += elapsed * (
        2 * track.covariance + elapsed * (track.var_velocity + drift / 3)
    )
    track.covariance += elapsed * (track.var_velocity + drift / 2)
    track.var_velocity += drift
    track.unseen += elapsed
    track.age += elapsed
    if track.unseen > LONGEST_PAUSE:
        track.hits = 0


@inline
def _associate(tracker: Tracker, detections: Rows[Detection]) -> None:
    """Set each detection's partner: the track with its id, or the likeliest over all pairings."""
    tracks, matching, used = tracker.tracks, tracker.matching, tracker.state.used
    noise, nameless = math.exp(tracker.state.log_noise), 0
    while nameless < len(detections) and detections[nameless].id == ANONYMOUS:
        nameless += 1
    for slot in range(used):
        track = tracks[slot]
        variance = _leeway(track, noise)
        vagueness = 2 * math.log(1 + variance / (noise + LIMB**2)) if track.hits else math.inf
        for row in range(nameless):
            dx, dy = _innovation(track, detections[row])
            cost = (dx**2 + dy**2) / (variance + detections[row].variance) + vagueness
            if track.hits and dx**2 + dy**2 < track.radius**2:  # nobody else has room to be there
                cost = min(cost, SURPRISE - 1e-3)
            matching.costs[row, slot] = cost
    for row in range(nameless, len(detections)):
        matching.partners[row] = UNMATCHED
        for slot in range(used):
            track = tracks[slot]
            if track.hits and track.id == detections[row].id:
                jump = math.hypot(detections[row].x - track.x, detections[row].y - track.y)
                if jump < MAX_PERSON_SPEED * track.unseen + 8 * math.sqrt(noise) + 3 * LIMB:
                    matching.partners[row] = slot
                else:
                    track.hits = 0
                for other in range(nameless):
                    matching.costs[other, slot] = math.inf
                break
    match(matching, nameless, used, SURPRISE)


@inline
def _measure_noise(state: TrackerState, track: Track, x: float, y: float) -> None:
    """Of three detections in a row, the middle one strays from their line by noise alone.

    A mean of logarithms is hardly moved by the few that are real turns, or wrong pairings.
    """
    if track.hits < 2 or track.stride_time + track.unseen <= 0:
        return
    share = track.stride_time / (track.stride_time + track.unseen)
    off_x = (1 - share) * track.stride_x - share * (x - track.seen_x)
    off_y = (1 - share) * track.stride_y - share * (y - track.seen_y)
    sample = (off_x**2 + off_y**2) / (1 + share**2 + (1 - share) ** 2)
    state.noise_samples = min(state.noise_samples + 1, LEARNED)
    surprise = math.log(sample + HAIR**2) - MEAN_LOG_CHI_SQUARED - state.log_noise
    state.log_noise += surprise / state.noise_samples


@inline
def _innovation(track: Track, seen: Detection) -> tuple[float, float]:
    return seen.x - track.x + seen.age * track.vx, seen.y - track.y + seen.age * track.vy


@inline
def _leeway(track: Track, noise: float) -> float:
    """The variance of where a track may next be detected, if they have only swerved."""
    return track.var_position + noise + (SWERVE * track.unseen) ** 2


@inline
def _allow_for_a_turn(track: Track, seen: Detection, noise: float) -> None:
    """Someone found far from where they were expected has had a new velocity since last seen."""
    dx, dy = _innovation(track, seen)
    if dx**2 + dy**2 > SURPRISE * _leeway(track, noise):
        since = track.unseen + track.seen_age
        track.var_velocity += WALKING_PACE**2
        track.covariance += WALKING_PACE**2 * since
        track.var_position += (WALKING_PACE * since) ** 2


@inline
def _correct(track: Track, seen: Detection, noise: float) -> None:
    """A late detection measures the position less `age` times the velocity."""
    with_position = track.var_position - seen.age * track.covariance
    with_velocity = track.covariance - seen.age * track.var_velocity
    variance = with_position - seen.age * with_velocity + noise
    position_gain, velocity_gain = with_position / variance, with_velocity / variance
    (error_x, error_y), x, y = _innovation(track, seen), seen.x, seen.y
    track.x += position_gain * error_x
    track.y += position_gain * error_y
    track.vx += velocity_gain * error_x
    track.vy += velocity_gain * error_y
    track.var_velocity -= velocity_gain * with_velocity
    track.covariance -= position_gain * with_velocity
    track.var_position -= position_gain * with_position

    if track.hits > 1:
        track.kick_x, track.kick_y = velocity_gain * error_x, velocity_gain * error_y
    rate = min(track.unseen / max(min(track.age, NEAR_FUTURE), 1e-9), 1.0)
    track.usual_vx += rate * (track.vx - track.usual_vx)
    track.usual_vy += rate * (track.vy - track.usual_vy)
    departure = (track.vx - track.usual_vx) ** 2 + (track.vy - track.usual_vy) ** 2
    track.unrest += min(track.unseen / NEAR_FUTURE, 1.0) * (departure - track.unrest)

    if track.hits > 1 and track.unseen > REPEATS * track.stride_time:
        track.found_age = track.age
    track.stride_x, track.stride_y = x - track.seen_x, y - track.seen_y
    track.stride_time, track.unseen = track.unseen, 0.0
    track.seen_x, track.seen_y, track.seen_age, track.sensor = x, y, seen.age, seen.sensor
    track.hits, track.memory = track.hits + 1, STRIDE_TIME
    if math.hypot(track.x - track.rest_x, track.y - track.rest_y) > CREEP * STRIDE_TIME:
        track.rest_x, track.rest_y, track.rest_age = track.x, track.y, track.age


@inline
def _free_slot(tracker: Tracker) -> int:
    """An empty slot or, when all are taken, that of the track unseen for longest."""
    state, tracks, stalest = tracker.state, tracker.tracks, 0
    for slot in range(state.used):
        if tracks[slot].hits == 0:
            return slot
        if tracks[slot].unseen > tracks[stalest].unseen:
            stalest = slot
    if state.used == len(tracks):
        return stalest
    state.used += 1
    return int(state.used - 1)


@inline
def _begin(tracker: Tracker, track: Track, seen: Detection, noise: float) -> None:
    x, y, unknown = seen.x, seen.y, WALKING_PACE**2
    track.id, track.sensor = seen.id, seen.sensor
    track.radius, track.seen_age = seen.radius, seen.age
    track.hits, track.unseen, track.age = 1, 0.0, 0.0
    track.memory, track.rest_age, track.found_age = STRIDE_TIME, 0.0, 0.0
    track.x = track.first_x = track.seen_x = track.rest_x = x
    track.y = track.first_y = track.seen_y = track.rest_y = y
    track.vx = track.vy = track.usual_vx = track.usual_vy = 0.0
    track.kick_x = track.kick_y = track.unrest = 0.0
    track.var_position = noise + seen.variance + seen.age**2 * unknown
    track.covariance, track.var_velocity = seen.age * unknown, unknown
    track.entering = tracker.state.watched > STRIDE_TIME  # else perhaps only missed so far
    track.entry_vx, track.entry_vy, track.entry_variance = 0.0, 0.0, unknown
    if track.entering:
        track.entry_vx, track.entry_vy, track.entry_variance = expect_entry(tracker.entrances, x, y)
