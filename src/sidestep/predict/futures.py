"""Futures drawn from the motion model: where the movers in sight may go, over several steps.

For each step of each future this keeps the chances of the movers' next moves, not the moves that
were drawn. That is what the agent will know when it gets there, so a plan made against these
futures can count on reacting, but not on foresight. A mover that announces gives the move itself.
"""

from typing import NamedTuple

import numpy as np

from sidestep.core.compiled import Array, Record, inline, kernel, record_type
from sidestep.core.grid import FIRST_DIAGONAL, MOVE_COUNT, NO_MOVE, REST
from sidestep.core.random import draw_uniform
from sidestep.core.window import SPOT_STEP, SPOTS, spot_at
from sidestep.predict.gait import ABSOLUTE, GAIT_FIELDS, advance_gait, copy_gait
from sidestep.predict.motion import CLEAR, HELD, Motion, weigh_moves
from sidestep.predict.tracks import MAX_TRACKS, Tracks

CLAIMED = 4  # marks a spot that a mover is entering; the motion model does not see it
BYTE = 255

WALKER = record_type(track=np.uint16, spot=np.uint16, move=np.uint8, **GAIT_FIELDS)


class Futures(NamedTuple):
    """The last place of each table takes what falls outside the places of interest."""

    arrivals: Array  # float32 [step, place, future]: the chance that a mover ends the step there
    departures: Array  # uint32, alike: a byte per straight move, the chance of leaving by it
    place_at: Array  # uint16 [spot]
    within: Array  # int64 [step]: how many places are of interest, or 0 after the last step
    walkers: Array  # WALKER
    stream: Record


def new_futures(steps: int, places: int, count: int, stream: Record) -> Futures:
    shape = (steps, places + 1, count)
    return Futures(
        np.zeros(shape, np.float32),
        np.zeros(shape, np.uint32),
        np.arange(SPOTS, dtype=np.uint16),
        np.zeros(steps, np.int64),
        np.zeros(MAX_TRACKS, WALKER),
        stream,
    )


@kernel
def imagine(futures: Futures, motion: Motion, tracks: Tracks, steps: int, count: int) -> None:
    """Draw `count` futures, on ground that `lay_ground` has laid."""
    for step in range(steps):
        for place in range(futures.within[step]):
            for future in range(count):
                futures.arrivals[step, place, future] = 0.0
                futures.departures[step, place, future] = 0
    walkers = _place_walkers(futures, motion, tracks, 0)
    for future in range(count):
        for step in range(steps):
            for index in range(walkers):
                _choose(futures, motion, tracks, futures.walkers[index], step, future)
            for index in range(walkers):
                walker = futures.walkers[index]
                motion.ground[walker.spot] = CLEAR
                walker.spot += SPOT_STEP[walker.move]
                motion.ground[walker.spot] = HELD
                advance_gait(walker, int(walker.move))
        _place_walkers(futures, motion, tracks, walkers)


@inline
def _place_walkers(futures: Futures, motion: Motion, tracks: Tracks, placed: int) -> int:
    for index in range(placed):
        motion.ground[futures.walkers[index].spot] = CLEAR
    count = 0
    for index in range(tracks.state.count):
        track, walker = tracks.movers[index], futures.walkers[count]
        if track.unseen == 0:
            walker.track = index
            walker.spot = spot_at(track.x - tracks.state.x, track.y - tracks.state.y)
            copy_gait(track, walker)
            motion.ground[walker.spot] = HELD
            count += 1
    return count


@inline
def _choose(
    futures: Futures, motion: Motion, tracks: Tracks, walker: Record, step: int, future: int
) -> None:
    track, spot, options = tracks.movers[walker.track], int(walker.spot), tracks.state.mover_moves
    weights, frame = motion.weights, ABSOLUTE[walker.heading]
    if step == 0:
        total = np.float32(1)
        for relative in range(options):
            weights[relative] = track.chances[frame[relative]]
    elif options == FIRST_DIAGONAL:  # a constant count lets the compiler unroll the usual case
        total = np.float32(weigh_moves(motion, track, walker, spot, FIRST_DIAGONAL))
    else:
        total = np.float32(weigh_moves(motion, track, walker, spot, MOVE_COUNT))
    remaining, drawn = np.float32(draw_uniform(futures.stream)) * total, 0
    for relative in range(options - 1):
        remaining -= weights[np.uint64(relative)]
        drawn += int(remaining >= 0)
    move = frame[np.uint64(drawn)]
    target = np.uint64(spot + SPOT_STEP[np.uint64(move)])
    granted = motion.ground[target] == CLEAR
    motion.ground[target] |= CLAIMED if granted else 0
    walker.move = move if granted else REST
    if track.intent != NO_MOVE:
        _note(futures, step, future, spot, int(walker.move), np.float32(1))
    else:
        scale = np.float32(1) / total
        for relative in range(options):
            index = np.uint64(relative)
            _note(futures, step, future, spot, frame[index], weights[index] * scale)


@inline
def _note(
    futures: Futures, step: int, future: int, spot: int, move: int, chance: np.float32
) -> None:
    layer, column = np.uint64(step), np.uint64(future)
    arrival = futures.place_at[np.uint64(spot + SPOT_STEP[np.uint64(move)])]
    if arrival < futures.within[layer]:
        futures.arrivals[layer, arrival, column] += chance
        departure = futures.place_at[np.uint64(spot)]
        if REST < move < FIRST_DIAGONAL and departure < futures.within[layer]:
            share = np.uint32(chance * np.float32(BYTE) + np.float32(0.5))
            futures.departures[layer, departure, column] |= share << 8 * (move - 1)
