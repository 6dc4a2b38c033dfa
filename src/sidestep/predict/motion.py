"""A model of a mover's next move, which predictors fill in and futures are drawn from.

A move's weight is a product of factors. Each of a few tables gives one, from a row that describes
the mover's situation; the mover's own manner gives another. Moves are relative to its heading, so
what is learned in one direction holds in all.
"""

from typing import NamedTuple

import numpy as np

from sidestep.core.compiled import Array, Record, inline, kernel
from sidestep.core.grid import MOVE_COUNT, REST
from sidestep.core.limits import MAX_KINDS
from sidestep.core.window import HALF, SIDE, SPOT_STEP, SPOTS, spot_at
from sidestep.predict.gait import ABSOLUTE, AHEAD, BACK, LONGEST_MEMORY, RELATIVE, TO_LEFT, TO_RIGHT
from sidestep.predict.tracks import Tracks
from sidestep.routing.chart import TRAFFIC_SHIFT, WALL, Chart, cell_at

CLEAR, WALLED, HELD = 0, 1, 2  # what stands on a spot
GROUND_MASK = 3

NEW, WALKING, RESTING = 0, 1, 2  # a mover's mode
# Its phase: new, or four classes of leg length, or four of rest length.
_STEPS = np.arange(LONGEST_MEMORY + 1)
WALKING_PHASE = np.digitize(_STEPS, [1, 2, 3, 6])
RESTING_PHASE = np.digitize(_STEPS, [1, 2, 4, 8]) + 4

# Each table's shape, and its first row.
ROOM_SHAPE = (3, 3, 4)  # mode, what is ahead, how many other ways are shut
PHASE_SHAPE = (9, 2)  # phase, whether the way ahead is shut
TURN_SHAPE = (MOVE_COUNT, 2, 2, 3)  # last turn, resting, shut, this leg against the last
TRAFFIC_SHAPE = (MOVE_COUNT, 2)  # the last move that anyone made from its cell, shut
ROOM_ROW, PHASE_ROW, TURN_ROW, TRAFFIC_ROW, FOLLOWING_ROW = (
    int(row)
    for row in np.cumsum([0, *map(np.prod, (ROOM_SHAPE, PHASE_SHAPE, TURN_SHAPE, TRAFFIC_SHAPE))])
)
ROWS = FOLLOWING_ROW + 1  # that last row weighs moves onto a cell that another mover holds


class Motion(NamedTuple):
    factors: Array  # float32 [kind, row, relative move]
    ground: Array  # uint8 [spot]: CLEAR, WALLED or HELD
    traffic: Array  # uint8 [spot]
    weights: Array  # float32 [relative move]: the result of `weigh_moves`


def new_motion() -> Motion:
    """A model in which only a mover's own manner counts."""
    factors = np.ones((MAX_KINDS, ROWS, MOVE_COUNT), np.float32)
    factors[:, FOLLOWING_ROW] = 0.02
    spots = np.zeros(SPOTS, np.uint8)
    return Motion(factors, spots, spots.copy(), np.zeros(MOVE_COUNT, np.float32))


@kernel
def lay_ground(motion: Motion, chart: Chart, tracks: Tracks) -> None:
    """Copy the window round the agent from the chart, fence it, and put the movers on it."""
    x, y = tracks.state.x, tracks.state.y
    for spot in range(SPOTS):
        motion.ground[spot] = WALLED
    left, right = max(1 - HALF, -x), min(SIDE - HALF - 1, chart.state.width - x)
    for dy in range(max(1 - HALF, -y), min(SIDE - HALF - 1, chart.state.height - y)):
        for dx in range(left, right):
            flags = chart.flags[np.uint64(cell_at(chart.state, x + dx, y + dy))]
            motion.ground[np.uint64(spot_at(dx, dy))] = flags & WALL
            motion.traffic[np.uint64(spot_at(dx, dy))] = flags >> TRAFFIC_SHIFT
    for index in range(tracks.state.count):
        track = tracks.movers[index]
        if track.unseen == 0:
            motion.ground[spot_at(track.x - x, track.y - y)] = HELD


@inline
def ground_toward(motion: Motion, gait: Record, spot: int, relative: int) -> int:
    near = np.uint64(spot + SPOT_STEP[np.uint64(ABSOLUTE[gait.heading, np.uint64(relative)])])
    return int(motion.ground[near] & GROUND_MASK)


@inline
def situation_rows(motion: Motion, gait: Record, spot: int) -> tuple[int, int, int, int]:
    """The row of each table for a mover on a spot."""
    ahead = ground_toward(motion, gait, spot, AHEAD)
    shut = int(ahead != CLEAR)
    others = (
        int(ground_toward(motion, gait, spot, TO_RIGHT) != CLEAR)
        + int(ground_toward(motion, gait, spot, BACK) != CLEAR)
        + int(ground_toward(motion, gait, spot, TO_LEFT) != CLEAR)
    )
    resting = int(gait.rested > 0)
    mode = RESTING if resting else min(int(gait.heading), WALKING)
    phase = RESTING_PHASE[gait.rested] if resting else WALKING_PHASE[gait.leg]
    leg = int(gait.leg >= gait.last_leg) + int(gait.leg > gait.last_leg)
    traffic = RELATIVE[gait.heading, motion.traffic[np.uint64(spot)]]
    return (
        ROOM_ROW + (mode * 3 + ahead) * 4 + others,
        PHASE_ROW + phase * 2 + shut,
        TURN_ROW + ((int(gait.turn) * 2 + resting) * 2 + shut) * 3 + leg,
        TRAFFIC_ROW + traffic * 2 + shut,
    )


@inline
def weigh_moves(motion: Motion, track: Record, gait: Record, spot: int, options: int) -> float:
    """Fill `motion.weights` for a mover, were it on `spot` with `gait`. Return their sum."""
    room, phase, turn, traffic = situation_rows(motion, gait, spot)
    factors, total = motion.factors[track.kind], np.float32(0)
    for relative in range(np.uint64(options)):
        weight = track.manner[relative] * (
            (factors[np.uint64(room), relative] * factors[np.uint64(phase), relative])
            * (factors[np.uint64(turn), relative] * factors[np.uint64(traffic), relative])
        )
        if relative != REST:
            ground = ground_toward(motion, gait, spot, relative)
            weight *= factors[FOLLOWING_ROW, 0] if ground == HELD else np.float32(ground == CLEAR)
        motion.weights[relative] = weight
        total += weight
    return total  # type: ignore[return-value]
