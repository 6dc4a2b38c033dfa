"""Following movers from one observation to the next, with or without identities."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from sidestep.core.association import UNMATCHED, Matching, match
from sidestep.core.cells import cell_at
from sidestep.core.grid import DX, DY, FIRST_DIAGONAL, MOVE_COUNT, NO_MOVE
from sidestep.core.limits import MAX_KINDS, MAX_PACE
from sidestep.core.sight import Sight, Sighting, move_between
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.jit.records import Int8, Int32, Record, Rows
from sidestep.mapping.costmap import ALL_FLAGS, MOVER, Costmap
from sidestep.predict.actions import determine_actions
from sidestep.predict.forecast import Forecast
from sidestep.predict.history import RECALLS
from sidestep.predict.recall import GAP, Memory, forget, place_of, remember

ATTENTION = 10  # a navigator ignores movers farther than this in x or y
MAX_TRACKS = 512  # more than the cells within ATTENTION
TRACK_MEMORY = 128  # steps for which a mover out of sight is remembered, if it has an id
MATCHABLE = 2  # and if it has none
HINTS = 1024
TABLES = 5  # of the motion model, that each give a factor for a mover's situation
# Data association, in negative log chances.
NEWCOMER_COST = 8.0  # of a detection that continues no track
MISSED_COST = 4.0
ODD_MOVE_CHANCE = 1e-3  # of a move that the predictor ruled out


# For `avoid/deep/manners.py`: what the agent presumes of a mover, and whose turn it is.
NOTHING, GOES, WAITS = range(3)
BY_RULE, MOVER_FIRST, AGENT_FIRST = range(3)
STAND_OFF = 0.1  # of a collision: the worth of being in the way of an equal, which would stop


class Track(Memory):
    id: int
    x: Int32  # where it was last seen
    y: Int32
    from_x: Int32  # where it was a step before; valid if it `was_seen`
    from_y: Int32
    unseen: Int32  # steps since it was in sight
    stayed: Int32  # steps for which it has been on its cell, pushing or not
    kind: Int8
    intent: Int8  # its announced next move, or NO_MOVE
    move: Int8  # the move that it just made or tried, or NO_MOVE
    pace: Int8  # the most cells that it has covered in a step, or 0
    was_seen: bool  # at the step before
    hit: bool  # it just collided with the agent
    chances: Annotated[Array, np.float32, MOVE_COUNT]  # of each next move: the predictor's result
    onward: Annotated[Array, np.float32, MOVE_COUNT]  # of each move after its likeliest
    manner: Annotated[Array, np.float32, MOVE_COUNT]  # its own factor on each relative move
    # The rest is the learned predictor's memory of this mover and of its last prediction.
    made: Annotated[Array, np.float32, MOVE_COUNT]  # how often it made each relative move
    expected: Annotated[Array, np.float32, MOVE_COUNT]  # how often a typical mover would have
    odds: Annotated[Array, np.float32, MOVE_COUNT]  # of each relative move, were it not announced
    rows: Annotated[Array, np.uint16, TABLES]  # the model's rows that gave the odds
    grounds: Annotated[Array, np.uint8, MOVE_COUNT]  # what stood on each relative move's target
    faced: Int8  # its heading then
    recalled: Annotated[Array, np.int8, RECALLS]  # the relative move that each recall expected
    slots: Annotated[Array, np.uint16, RECALLS]  # its factor's row * MOVE_COUNT + column
    boosts: Annotated[Array, np.float32, RECALLS]  # and that factor
    # How it stands with the agent.
    is_equal: bool  # it seems to keep the same conventions
    pauses: bool  # it has stopped with nobody near, so to stop for the agent shows nothing
    has_seen_wait: bool  # the agent has rested near it, and so may be taken for an equal
    near_for: Int8  # steps for which it has been near
    turn_of: Int8
    presumed: Int8
    presumed_move: Int8  # that it makes in the forecast, if anything is presumed


class TrackerState(Record):
    count: int
    memory: int  # steps for which a mover out of sight is remembered
    is_pooled: bool  # many agents share it, so all that follows about "the agent" is unused
    x: int  # the agent
    y: int
    from_x: int
    from_y: int
    told: int  # the move that it last chose, or NO_MOVE on a new trip
    move: int  # the move that it just made or tried, or NO_MOVE
    unsure: bool  # it stayed, and cannot tell whether anyone ran into it
    reach: int  # the farthest that a mover has been seen
    mover_moves: int  # 5, or 9 once a mover has moved diagonally
    serial: int  # the last id given to an anonymous mover
    paces: Annotated[Array, np.int8, MAX_KINDS]  # the most that any mover of each kind has shown
    hints: Annotated[Array, np.int32, HINTS]  # where each id was last found, by its low bits


class Tracks(NamedTuple):
    state: TrackerState
    movers: Rows[Track]  # the first `state.count` hold
    matching: Matching  # scratch
    forecast: Forecast  # scratch


def new_tracker_state(memory: int, is_pooled: bool = False) -> TrackerState:
    settings = {"memory": memory, "is_pooled": is_pooled, "mover_moves": FIRST_DIAGONAL}
    return TrackerState.new(told=NO_MOVE, move=NO_MOVE, paces=1, **settings)


@kernel
def follow(tracks: Tracks, costmap: Costmap, sight: Sight) -> None:
    """Take in one agent's observation, and work out the moves that led to it."""
    state, observer = tracks.state, sight.observer
    state.from_x, state.from_y, state.x, state.y = state.x, state.y, observer.x, observer.y
    update_tracks(tracks, costmap, sight.movers[: observer.mover_count], observer.anonymous)
    determine_actions(state, tracks.movers, observer)


@inline
def update_tracks(
    tracks: Tracks, costmap: Costmap, sightings: Rows[Sighting], anonymous: bool
) -> None:
    """Bring the tracks, and the costmap's MOVER flags, up to date with a step's sightings."""
    state = tracks.state
    _age(tracks, costmap, min(state.memory, MATCHABLE) if anonymous else state.memory)
    known, row = state.count, 0
    if anonymous:
        _associate(tracks, sightings)
    for sighting in sightings:
        if row < len(tracks.movers) and distance_to(state, sighting) <= ATTENTION:
            partners = tracks.matching.partners
            found = int(partners[row]) if anonymous else _find(tracks, sighting.id, known)
            row += 1
            if found == UNMATCHED:
                found = _open_track(tracks, sighting, anonymous)
            if found != UNMATCHED:
                _take_sighting(state, tracks.movers[found], sighting)
                costmap.flags[cell_at(costmap.state, sighting.x, sighting.y)] |= MOVER


@inline
def drop_tracks(tracks: Tracks, costmap: Costmap) -> None:
    _age(tracks, costmap, tracks.state.memory)
    tracks.state.count, tracks.state.told = 0, NO_MOVE


@inline
def pace_of(state: TrackerState, track: Track) -> int:
    """The cells that a mover may cover in a step. Until it has moved, the most of its kind."""
    return int(track.pace if track.pace else state.paces[track.kind])


@inline
def leap_of(state: TrackerState, track: Track, move: int) -> tuple[int, int]:
    """Where a move takes a mover. A fast one that goes on may do so between two directions."""
    pace, dx, dy = pace_of(state, track), track.x - track.from_x, track.y - track.from_y
    if track.was_seen and move == track.move != track.intent and max(abs(dx), abs(dy)) == pace:
        return int(dx), int(dy)
    return int(pace * DX[move]), int(pace * DY[move])


@inline
def distance_to(state: TrackerState, seen: Sighting | Track) -> int:
    """From the agent, in x or y. Pooled sightings count as near: each is near to someone."""
    return 0 if state.is_pooled else int(max(abs(seen.x - state.x), abs(seen.y - state.y)))


@inline
def on_the_way(leap: int, part: int, pace: int) -> int:
    """How far along one axis a mover is, after so many cells of a leap."""
    return (2 * leap * part + pace) // (2 * pace)


@kernel
def _age(tracks: Tracks, costmap: Costmap, memory: int) -> None:
    state = tracks.state
    for index in range(state.count - 1, -1, -1):
        track = tracks.movers[index]
        track.was_seen, track.hit = track.unseen == 0, False
        costmap.flags[cell_at(costmap.state, track.x, track.y)] &= ALL_FLAGS - MOVER
        track.from_x, track.from_y = track.x, track.y
        track.move, track.intent = track.intent, NO_MOVE
        track.unseen += 1
        if track.unseen > memory:
            state.count -= 1
            tracks.movers[index] = tracks.movers[state.count]


@inline
def _find(tracks: Tracks, wanted: int, known: int) -> int:
    hinted = int(tracks.state.hints[wanted & (HINTS - 1)])
    if hinted < known and tracks.movers[hinted].id == wanted:
        return hinted
    for index in range(known):
        if tracks.movers[index].id == wanted:
            tracks.state.hints[wanted & (HINTS - 1)] = index
            return index
    return UNMATCHED


@kernel
def _associate(tracks: Tracks, sightings: Rows[Sighting]) -> None:
    """The likeliest pairing of sightings with tracks, by the moves predicted a step ago."""
    state, rows = tracks.state, 0
    for sighting in sightings:
        if rows < len(tracks.movers) and distance_to(state, sighting) <= ATTENTION:
            for column in range(state.count):
                cost = _pairing_cost(state, tracks.movers[column], sighting)
                tracks.matching.costs[rows, column] = cost
            rows += 1
    match(tracks.matching, rows, state.count, NEWCOMER_COST)


@inline
def _pairing_cost(state: TrackerState, track: Track, sighting: Sighting) -> float:
    dx, dy = sighting.x - track.x, sighting.y - track.y
    if max(abs(dx), abs(dy)) > MAX_PACE:
        return math.inf
    move = move_between(dx, dy)
    if track.was_seen and move != NO_MOVE:
        novelty = NEWCOMER_COST / 8 if move >= state.mover_moves else 0.0
        return novelty - math.log(track.chances[move] + ODD_MOVE_CHANCE)
    if track.unseen == MATCHABLE and abs(dx) + abs(dy) <= 2:
        return float(MISSED_COST + abs(dx) + abs(dy))
    # A leap is believed only where a mover at a walk could neither have come into sight nor left.
    inside = max(distance_to(state, sighting), distance_to(state, track)) < state.reach - 1
    if track.was_seen and (inside or pace_of(state, track) > 1):
        return float(NEWCOMER_COST * (1 - 1 / (8 * (abs(dx) + abs(dy)))))
    return math.inf


@inline
def _open_track(tracks: Tracks, sighting: Sighting, anonymous: bool) -> int:
    """With no room, it replaces a track that has been out of sight too long to be matched."""
    index = int(tracks.state.count)
    if index < len(tracks.movers):
        tracks.state.count += 1
    else:
        index = 0
        while tracks.movers[index].unseen <= MATCHABLE:
            index += 1
            if index == len(tracks.movers):
                return UNMATCHED
    track = tracks.movers[index]
    tracks.state.serial += 1
    track.id = tracks.state.serial if anonymous else sighting.id
    track.x = track.from_x = sighting.x
    track.y = track.from_y = sighting.y
    track.was_seen = track.hit = track.has_seen_wait = track.pauses = False
    track.is_equal, track.near_for, track.turn_of, track.presumed = False, 0, BY_RULE, NOTHING
    track.move, track.unseen, track.stayed, track.pace = NO_MOVE, 0, 0, 0
    forget(track)
    for move in range(MOVE_COUNT):
        track.made[move] = track.expected[move] = track.odds[move] = 0.0
    return index


@inline
def _take_sighting(state: TrackerState, track: Track, sighting: Sighting) -> None:
    covered = max(abs(sighting.x - track.x), abs(sighting.y - track.y))
    track.stayed = 0 if covered else min(track.stayed + track.unseen, 2**30)
    if track.was_seen and covered <= MAX_PACE:
        track.pace = max(track.pace, covered)
    if track.unseen > 1:
        remember(track, as_index(GAP), place_of(track.x, track.y), place_of(sighting.x, sighting.y))
    track.x, track.y, track.unseen = sighting.x, sighting.y, 0
    track.kind, track.intent = sighting.kind, sighting.intent
    track.pace = max(track.pace, sighting.pace)
    state.paces[track.kind] = max(state.paces[track.kind], track.pace)
    state.reach = max(state.reach, distance_to(state, sighting))
    if track.intent >= FIRST_DIAGONAL:
        state.mover_moves = MOVE_COUNT
