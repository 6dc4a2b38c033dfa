"""A model of a mover's next move, which predictors fill in and futures are drawn from.

A move's weight is a product of factors. Each of a few tables gives one, from a row that describes
the mover's situation; the mover's own manner gives another. Moves are relative to its heading, so
what is learned in one direction holds in all.
"""

from typing import Any, NamedTuple

import numpy as np

from sidestep.core.grid import FIRST_DIAGONAL, MOVE_COUNT, REST
from sidestep.core.limits import MAX_KINDS
from sidestep.core.window import HALF, SIDE, SPOTS, spot_after, spot_at
from sidestep.jit.kernels import Array, Record, dispatched, inline, kernel
from sidestep.mapping.costmap import TRAFFIC_SHIFT, WALL, Costmap, cell_at
from sidestep.predict.history import (
    ABSOLUTE,
    AHEAD,
    BACK,
    LONGEST_MEMORY,
    RELATIVE,
    TO_LEFT,
    TO_RIGHT,
)
from sidestep.predict.tracks import Tracks

CLEAR, WALLED, HELD = 0, 1, 2  # what stands on a spot
GROUND_MASK = 3

NEW, WALKING, RESTING = 0, 1, 2  # a mover's mode
# Its phase: new, or four classes of leg length, or four of rest length.
_STEPS = np.arange(LONGEST_MEMORY + 1)
WALKING_PHASE = np.digitize(_STEPS, [1, 2, 3, 6]).astype(np.uint8)
RESTING_PHASE = np.digitize(_STEPS, [1, 2, 4, 8]).astype(np.uint8) + 4

# Each table's shape, and its first row.
ROOM_SHAPE = (3, 3, 4)  # mode, what is ahead, how many other ways are shut
PHASE_SHAPE = (9, 2)  # phase, whether the way ahead is shut
TURN_SHAPE = (MOVE_COUNT, 2, 2, 3)  # last turn, resting, shut, this leg against the last
TRAFFIC_SHAPE = (MOVE_COUNT, 2)  # the last move that anyone made from its cell, shut
ROOM_ROW, PHASE_ROW, TURN_ROW, TRAFFIC_ROW, GROUND_ROW = (
    int(row)
    for row in np.cumsum([0, *map(np.prod, (ROOM_SHAPE, PHASE_SHAPE, TURN_SHAPE, TRAFFIC_SHAPE))])
)
ROWS = GROUND_ROW + 1  # that last row weighs a move by what stands on its target


class Motion(NamedTuple):
    factors: Array  # float32 [kind, row, relative move]
    ground: Array  # uint8 [spot]: CLEAR, WALLED or HELD
    traffic: Array  # uint8 [spot]
    weights: Array  # float32 [relative move]: the result of `weigh_moves`


@dispatched
def predict(predictor: Any, costmap: Costmap, tracks: Tracks, motion: Motion) -> None:
    """Give each mover in sight the chances of its next moves."""


def new_motion() -> Motion:
    """A model in which only a mover's own manner counts."""
    factors = np.ones((MAX_KINDS, ROWS, MOVE_COUNT), np.float32)
    factors[:, GROUND_ROW, WALLED], factors[:, GROUND_ROW, HELD] = 0, 0.02
    spots = np.zeros(SPOTS, np.uint8)
    return Motion(factors, spots, spots.copy(), np.zeros(MOVE_COUNT, np.float32))


@kernel
def lay_ground(motion: Motion, costmap: Costmap, tracks: Tracks) -> None:
    """Copy the window round the agent from the costmap, fence it, and put the movers on it."""
    x, y = tracks.state.x, tracks.state.y
    for spot in range(SPOTS):
        motion.ground[spot] = WALLED
    left, right = max(1 - HALF, -x), min(SIDE - HALF - 1, costmap.state.width - x)
    for dy in range(max(1 - HALF, -y), min(SIDE - HALF - 1, costmap.state.height - y)):
        for dx in range(left, right):
            flags = costmap.flags[np.uint64(cell_at(costmap.state, x + dx, y + dy))]
            motion.ground[spot_at(dx, dy)] = flags & WALL
            motion.traffic[spot_at(dx, dy)] = flags >> TRAFFIC_SHIFT
    for index in range(tracks.state.count):
        track = tracks.movers[index]
        if track.unseen == 0:
            motion.ground[spot_at(track.x - x, track.y - y)] = HELD


@inline
def ground_toward(motion: Motion, heading: int, spot: int, relative: int) -> int:
    return int(motion.ground[spot_after(spot, ABSOLUTE[heading, relative])] & GROUND_MASK)


@inline
def weigh_moves(
    motion: Motion, track: Record, gait: Record, spot: int, options: int
) -> tuple[int, int, int, int]:
    """Fill `motion.weights` for a mover, were it on `spot` with `gait`. Return the rows used."""
    heading, factors = gait.heading, motion.factors[track.kind]
    ahead = ground_toward(motion, heading, spot, AHEAD)
    right = ground_toward(motion, heading, spot, TO_RIGHT)
    back = ground_toward(motion, heading, spot, BACK)
    left = ground_toward(motion, heading, spot, TO_LEFT)
    shut, resting = ahead != CLEAR, gait.rested > 0
    others = (right != CLEAR) + (back != CLEAR) + (left != CLEAR)
    mode = max(RESTING * resting, WALKING * (heading != REST))
    stage = max(RESTING_PHASE[gait.rested] * resting, WALKING_PHASE[gait.leg] * 1)
    leg = (gait.leg >= gait.last_leg) + (gait.leg > gait.last_leg)
    room = ROOM_ROW + (mode * 3 + ahead) * 4 + others
    phase = PHASE_ROW + stage * 2 + shut
    turn = TURN_ROW + ((gait.turn * 2 + resting) * 2 + shut) * 3 + leg
    traffic = TRAFFIC_ROW + RELATIVE[heading, motion.traffic[spot]] * 2 + shut
    rows = (room, phase, turn, traffic)
    motion.weights[REST] = _weight(factors, rows, track, REST, CLEAR)
    motion.weights[AHEAD] = _weight(factors, rows, track, AHEAD, ahead)
    motion.weights[TO_RIGHT] = _weight(factors, rows, track, TO_RIGHT, right)
    motion.weights[BACK] = _weight(factors, rows, track, BACK, back)
    motion.weights[TO_LEFT] = _weight(factors, rows, track, TO_LEFT, left)
    for diagonal in range(FIRST_DIAGONAL, options):
        ground = ground_toward(motion, heading, spot, diagonal)
        motion.weights[diagonal] = _weight(factors, rows, track, diagonal, ground)
    return rows


@inline
def _weight(
    factors: Array, rows: tuple[int, int, int, int], track: Record, relative: int, ground: int
) -> Any:
    return (
        (factors[rows[0], relative] * factors[rows[1], relative])
        * (factors[rows[2], relative] * factors[rows[3], relative])
        * (track.manner[relative] * factors[GROUND_ROW, ground])
    )
