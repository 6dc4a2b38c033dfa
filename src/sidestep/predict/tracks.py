"""Following movers from one observation to the next, with or without identities.

This holds the first paper's action determination module: it works out the move that each mover
made, even one that a collision undid.
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.core.grid import DX, DY, FIRST_DIAGONAL, MOVE_COUNT, NO_MOVE, REST
from sidestep.core.sight import Sight, move_between
from sidestep.core.window import ATTENTION
from sidestep.jit.kernels import Array, Record, inline, kernel, new_record, record_type
from sidestep.predict.association import UNMATCHED, Matching, match, new_matching
from sidestep.predict.history import GAIT_FIELDS, advance_gait

MAX_TRACKS = 512  # more than the cells within ATTENTION
NEWCOMER_COST = 8.0  # negative log chance of a detection that continues no track
ODD_MOVE_CHANCE = 1e-3  # of a move that the predictor ruled out
MISSED_COST = 4.0
PARKED = 3  # steps at rest
NOBODY = -1

TRACK = record_type(
    id=np.int64,
    x=np.int32,  # where it was last seen
    y=np.int32,
    from_x=np.int32,  # where it was a step before; valid if `move` is
    from_y=np.int32,
    unseen=np.int32,  # steps since it was in sight
    kind=np.uint8,
    intent=np.int8,  # its announced next move, or NO_MOVE
    move=np.int8,  # the move that it just made or tried, or NO_MOVE
    was_seen=np.bool_,  # at the step before
    hit=np.bool_,  # it just collided with the agent
    **GAIT_FIELDS,
    chances=(np.float32, MOVE_COUNT),  # of each next move: the predictor's result
    manner=(np.float32, MOVE_COUNT),  # its own factor on each relative move
    mirrored=np.uint8,  # the times in a row that it has dodged to and fro along with the agent
    nearing=(np.uint8, 2),  # a bit for each move that takes it beside the agent, or beside others
    nearing_chance=(np.float32, 2),
    odds=(np.float32, MOVE_COUNT),  # the chance of each relative move, were it not announced
    # The rest is the learned predictor's memory of this mover and of its last prediction.
    made=(np.float32, MOVE_COUNT),  # how often it made each relative move
    expected=(np.float32, MOVE_COUNT),  # how often a typical mover would have
    rows=(np.uint16, 4),  # the model's rows that gave the odds
    held=np.uint16,  # a bit for each relative move onto another mover's cell
    faced=np.uint8,  # its heading then
)
TRACKER_STATE = record_type(
    count=np.int64,
    memory=np.int64,  # steps for which a mover out of sight is remembered
    x=np.int64,  # the agent
    y=np.int64,
    from_x=np.int64,
    from_y=np.int64,
    told=np.int64,  # the move that it last chose, or NO_MOVE on a new trip
    move=np.int64,  # the move that it just made or tried, or NO_MOVE
    rested=np.int64,  # steps that it has just stood still
    reach=np.int64,  # the farthest that a mover has been seen
    mover_moves=np.int64,  # 5, or 9 once a mover has moved diagonally
    courtesy=np.float64,  # from 0 to 1: how far movers can be trusted to give way
    serial=np.int64,  # the last id given to an anonymous mover
)


class Tracks(NamedTuple):
    state: Record
    movers: Array  # TRACK; the first `state.count` hold
    matching: Matching


def new_tracks(memory: int) -> Tracks:
    state = new_record(TRACKER_STATE, memory=memory, told=NO_MOVE, mover_moves=FIRST_DIAGONAL)
    return Tracks(state, np.zeros(MAX_TRACKS, TRACK), new_matching(MAX_TRACKS, MAX_TRACKS))


@inline
def collides(dx: int, dy: int, move: int, mover_move: int) -> bool:
    """Whether the agent and a mover at offset `(dx, dy)` end together or exchange cells."""
    end_x, end_y = dx + DX[mover_move], dy + DY[mover_move]
    together = end_x == DX[move] and end_y == DY[move]
    return bool(together or (end_x == 0 and end_y == 0 and dx == DX[move] and dy == DY[move]))


@inline
def mover_at(tracks: Tracks, x: int, y: int) -> int:
    """The index of a mover in sight on a cell, or NOBODY."""
    for index in range(tracks.state.count):
        track = tracks.movers[index]
        if track.x == x and track.y == y and track.unseen == 0:
            return index
    return NOBODY


@inline
def follow(tracks: Tracks, sight: Sight) -> None:
    """Bring the tracks up to date with an observation."""
    state, observer = tracks.state, sight.observer
    state.from_x, state.from_y, state.x, state.y = state.x, state.y, observer.x, observer.y
    _age(tracks)
    known = state.count
    if observer.anonymous:
        _match_anonymous(tracks, sight)
    row = 0
    for index in range(observer.mover_count):
        sighting = sight.movers[index]
        if row < MAX_TRACKS and _distance(state, sighting) <= ATTENTION:
            found = UNMATCHED
            if observer.anonymous:
                found = tracks.matching.partners[row]
            else:
                for candidate in range(known):
                    found = candidate if tracks.movers[candidate].id == sighting.id else found
            row += 1
            if found == UNMATCHED:
                found = _open_track(tracks, sighting, observer.anonymous)
            if found != UNMATCHED:
                _take_sighting(state, tracks.movers[found], sighting)
    _determine_actions(tracks, observer)


@inline
def _distance(state: Record, sighting: Record) -> int:
    return int(max(abs(sighting.x - state.x), abs(sighting.y - state.y)))


@inline
def _age(tracks: Tracks) -> None:
    state = tracks.state
    for index in range(state.count - 1, -1, -1):
        track = tracks.movers[index]
        track.was_seen, track.hit = track.unseen == 0, False
        track.from_x, track.from_y = track.x, track.y
        track.move, track.intent = track.intent, NO_MOVE
        track.unseen += 1
        if track.unseen > state.memory:
            state.count -= 1
            tracks.movers[index] = tracks.movers[state.count]


@kernel
def _match_anonymous(tracks: Tracks, sight: Sight) -> None:
    """The likeliest pairing of sightings with tracks, by the moves predicted a step ago."""
    rows = 0
    for index in range(sight.observer.mover_count):
        sighting = sight.movers[index]
        if rows == MAX_TRACKS or _distance(tracks.state, sighting) > ATTENTION:
            continue
        for column in range(tracks.state.count):
            track = tracks.movers[column]
            dx, dy = sighting.x - track.x, sighting.y - track.y
            move, cost = move_between(dx, dy), math.inf
            if track.was_seen and move != NO_MOVE:
                cost = -math.log(track.chances[move] + ODD_MOVE_CHANCE)
                cost += NEWCOMER_COST / 8 if move >= tracks.state.mover_moves else 0.0
            elif track.unseen == 2 and abs(dx) + abs(dy) <= 2:
                cost = MISSED_COST + abs(dx) + abs(dy)
            tracks.matching.costs[rows, column] = cost
        rows += 1
    match(tracks.matching, rows, tracks.state.count, NEWCOMER_COST)


@inline
def _open_track(tracks: Tracks, sighting: Record, anonymous: bool) -> int:
    """With no room, it replaces a track that has been out of sight too long to be matched."""
    index = int(tracks.state.count)
    if index < MAX_TRACKS:
        tracks.state.count += 1
    else:
        index = 0
        while tracks.movers[index].unseen <= 2:
            index += 1
            if index == MAX_TRACKS:
                return UNMATCHED
    track = tracks.movers[index]
    tracks.state.serial += 1
    track.id = tracks.state.serial if anonymous else sighting.id
    track.was_seen = track.hit = False
    track.move = NO_MOVE
    track.heading = track.rested = track.leg = track.last_leg = track.turn = track.mirrored = 0
    for move in range(MOVE_COUNT):
        track.made[move] = track.expected[move] = track.odds[move] = 0.0
    return index


@inline
def _take_sighting(state: Record, track: Record, sighting: Record) -> None:
    track.x, track.y, track.unseen = sighting.x, sighting.y, 0
    track.kind, track.intent = sighting.kind, sighting.intent
    state.reach = max(state.reach, _distance(state, sighting))
    if track.intent >= FIRST_DIAGONAL:
        state.mover_moves = MOVE_COUNT


@inline
def _determine_actions(tracks: Tracks, observer: Record) -> None:
    """A mover's action is its displacement, unless it may have been bounced back by the agent."""
    state = tracks.state
    made = move_between(state.x - state.from_x, state.y - state.from_y)
    state.move = made if state.told != NO_MOVE else NO_MOVE
    stayed = state.move == REST
    state.rested = stayed * min(state.rested + 1, PARKED)
    bounced = stayed and (state.told != REST if observer.numb else observer.collided)
    suspects = suspect = 0
    for index in range(state.count):
        track = tracks.movers[index]
        if not track.was_seen or track.unseen > 0:
            continue
        announced = track.move
        track.move = move_between(track.x - track.from_x, track.y - track.from_y)
        if track.move == REST and stayed:
            if announced != NO_MOVE:
                track.hit = collides(track.x - state.x, track.y - state.y, state.told, announced)
                track.move = announced if track.hit else REST
            elif (bounced or observer.numb) and _move_to_meet(state, track) != NO_MOVE:
                # Taking this for a rest would make a mover that keeps pushing look parked.
                suspects, suspect, track.move = suspects + 1, index, NO_MOVE
                meeting = _move_to_meet(state, track)
                pushed = bounced or track.chances[meeting] > track.chances[REST]
                advance_gait(track, meeting if pushed else REST)
            elif bounced and track.rested == 0 and _faces_agent(state, track):
                track.move = NO_MOVE  # it may have been held up behind the agent
        if track.move >= FIRST_DIAGONAL:
            state.mover_moves = MOVE_COUNT
        if track.move != NO_MOVE and not track.hit:
            advance_gait(track, track.move)
    if bounced:
        state.move = state.told
        if suspects == 1:
            track = tracks.movers[suspect]
            track.move, track.hit = _move_to_meet(state, track), True


@inline
def _faces_agent(state: Record, track: Record) -> bool:
    return bool(track.x + DX[track.heading] == state.x and track.y + DY[track.heading] == state.y)


@inline
def _move_to_meet(state: Record, track: Record) -> int:
    """The move that takes a mover to where the agent was told to go, or NO_MOVE."""
    move = move_between(state.x + DX[state.told] - track.x, state.y + DY[state.told] - track.y)
    return move if move < state.mover_moves else NO_MOVE
