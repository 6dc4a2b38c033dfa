"""Futures drawn from the motion model: where the movers in sight may go, over several steps.

For each step of each future this keeps the chances of the movers' next moves, not the moves that
were drawn. That is what the agent will know when it gets there, so a plan made against these
futures can count on reacting, but not on foresight. A mover that announces gives the move itself.
"""

from typing import NamedTuple

import numpy as np

from sidestep.core.grid import FIRST_DIAGONAL, MOVE_COUNT, NO_MOVE
from sidestep.core.random import draw_below
from sidestep.core.window import SPOTS, spot_after, spot_at
from sidestep.jit.kernels import Array, Record, inline, kernel, record_type
from sidestep.predict.history import ABSOLUTE, GAIT_FIELDS, advance_gait, copy_gait
from sidestep.predict.motion_model import CLEAR, HELD, Motion, weigh_moves
from sidestep.predict.tracks import MAX_TRACKS, Tracks

# The chances as the agent will know them, and those of announcing movers before they announce.
KNOWN, UNTOLD = 0, 1
CLAIMED = 4  # marks a spot that a mover is entering; the motion model does not see it
BYTE = 255
BYTE_SHIFT = np.array([32, 0, 8, 16, 24, 32, 32, 32, 32], np.uint8)  # other moves fall off the end

MAX_STEPS, MAX_FUTURES = 16, 64

# Latin hypercube sampling: over the futures, a mover's draws at a step cover [0, 1) evenly. Each
# row holds the 64 strata in a scrambled order, whose first half is evenly spread as well.
_SCRAMBLE = np.random.default_rng(0).random((256, 2, MAX_FUTURES // 2)).argsort()
STRATA = (2 * _SCRAMBLE + [[0], [1]]).reshape(256, MAX_FUTURES).astype(np.uint16) << 10

WALKER = record_type(
    track=np.uint16,
    home=np.uint16,  # the spot that it really stands on
    spot=np.uint16,
    move=np.uint8,
    **GAIT_FIELDS,
    order=(np.uint8, MAX_STEPS),  # its row of STRATA at each step
    shift=(np.uint16, MAX_STEPS),
)


class Futures(NamedTuple):
    """At each step, the first place that is not of interest takes all that falls outside."""

    arrivals: (
        Array  # float32 [layer, step, place, future]: the chance that a mover ends the step there
    )
    departures: Array  # uint32, alike: a byte per straight move, the chance of leaving by it
    moves: Array  # uint8 [step, spot, move]: the futures, of MAX_FUTURES, in which it is made
    crowd: Array  # float32 [spot]: the chance that a mover is there at the end
    place_at: Array  # uint16 [spot]
    within: Array  # uint16 [step]: how many places are of interest
    walkers: Array  # WALKER
    stream: Record


def new_futures(steps: int, places: int, count: int, stream: Record) -> Futures:
    shape = (2, steps, places + 1, count)
    return Futures(
        np.zeros(shape, np.float32),
        np.zeros(shape, np.uint32),
        np.zeros((steps, SPOTS, MOVE_COUNT), np.uint8),
        np.zeros(SPOTS, np.float32),
        np.arange(SPOTS, dtype=np.uint16),
        np.zeros(steps, np.uint16),
        np.zeros(MAX_TRACKS, WALKER),
        stream,
    )


@kernel
def imagine(
    futures: Futures, motion: Motion, tracks: Tracks, steps: int, count: int, radius: int
) -> None:
    """Draw `count` futures, on ground that `lay_ground` has laid.

    Movers more than `radius` straight moves away are left standing.
    """
    for layer in range(2 if anyone_announces(tracks) else 1):
        for step in range(steps):
            for place in range(futures.within[step]):
                for future in range(count):
                    futures.arrivals[layer, step, place, future] = 0.0
                    futures.departures[layer, step, place, future] = 0
    for step in range(steps):
        for spot in range(SPOTS):
            for move in range(MOVE_COUNT):
                futures.moves[step, spot, move] = 0
    for spot in range(SPOTS):
        futures.crowd[spot] = motion.ground[spot] == HELD
    walkers = 0
    for index in range(tracks.state.count):
        track, walker = tracks.movers[index], futures.walkers[walkers]
        dx, dy = track.x - tracks.state.x, track.y - tracks.state.y
        if track.unseen == 0 and abs(dx) + abs(dy) <= radius:
            walker.track, walker.home = index, spot_at(dx, dy)
            walker.spot, futures.crowd[walker.home] = walker.home, 0
            walkers += 1
    _send_home(futures, motion, tracks, walkers)
    for index in range(walkers):
        for step in range(steps):
            bits = draw_below(futures.stream, 1 << 24)
            futures.walkers[index].order[step] = bits >> 16
            futures.walkers[index].shift[step] = bits & 0xFFFF
    share = MAX_FUTURES // count
    for future in range(count):
        for step in range(steps):
            for index in range(walkers):
                _choose(futures, motion, tracks, futures.walkers[index], step, future)
            for index in range(walkers):
                walker = futures.walkers[index]
                futures.moves[step, walker.spot, walker.move] += share
                motion.ground[walker.spot] = CLEAR
                walker.spot = spot_after(walker.spot, walker.move)
                motion.ground[walker.spot] = HELD
                advance_gait(walker, walker.move)
        for index in range(walkers):
            futures.crowd[futures.walkers[index].spot] += np.float32(share / MAX_FUTURES)
        _send_home(futures, motion, tracks, walkers)


@inline
def _send_home(futures: Futures, motion: Motion, tracks: Tracks, walkers: int) -> None:
    for index in range(walkers):
        motion.ground[futures.walkers[index].spot] = CLEAR
    for index in range(walkers):
        walker = futures.walkers[index]
        walker.spot, motion.ground[walker.home] = walker.home, HELD
        copy_gait(tracks.movers[walker.track], walker)


@inline
def _choose(
    futures: Futures, motion: Motion, tracks: Tracks, walker: Record, step: int, future: int
) -> None:
    """Draw a walker's next move, and note the chances that the agent would see."""
    track, spot, options = tracks.movers[walker.track], walker.spot, tracks.state.mover_moves
    weights, frame = motion.weights, ABSOLUTE[walker.heading]
    if step == 0:
        for relative in range(options):
            weights[relative] = track.chances[frame[relative]]
    else:
        weigh_moves(motion, track, walker, spot, options)
    total = weights[0] + weights[1] + weights[2] + weights[3] + weights[4]
    for relative in range(FIRST_DIAGONAL, options):
        total += weights[relative]
    draw = (STRATA[walker.order[step], future] + walker.shift[step]) & 0xFFFF
    remaining, drawn = np.float32(np.int32(draw)) * np.float32(2**-16) * total, 0
    for relative in range(FIRST_DIAGONAL - 1):
        remaining -= weights[relative]
        drawn += remaining >= 0
    for relative in range(FIRST_DIAGONAL - 1, options - 1):
        remaining -= weights[relative]
        drawn += remaining >= 0
    target = spot_after(spot, frame[drawn])
    granted = motion.ground[target] == CLEAR
    motion.ground[target] |= CLAIMED * granted
    walker.move = frame[drawn] * granted
    if futures.within[step] == 0:
        return
    ignored, announces = futures.within[step], track.intent != NO_MOVE
    here = min(futures.place_at[spot], ignored)
    if announces:
        there = min(futures.place_at[spot_after(spot, walker.move)], ignored)
        futures.arrivals[KNOWN, step, there, future] += 1
        futures.departures[KNOWN, step, here, future] = BYTE << BYTE_SHIFT[walker.move]
    layer = UNTOLD if announces and step > 0 else KNOWN
    if announces and step == 0:
        return
    arrivals, departures, scale = futures.arrivals[layer, step], 0, np.float32(1) / total
    for relative in range(options):
        move, chance = frame[relative], weights[relative] * scale
        arrivals[min(futures.place_at[spot_after(spot, move)], ignored), future] += chance
        departures |= np.int32(chance * np.float32(BYTE) + np.float32(0.5)) << BYTE_SHIFT[move]
    futures.departures[layer, step, here, future] = departures


@inline
def anyone_announces(tracks: Tracks) -> bool:
    announcing = False
    for index in range(tracks.state.count):
        announcing |= tracks.movers[index].intent != NO_MOVE
    return announcing
