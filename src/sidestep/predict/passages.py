"""Passages too narrow to pass in, and a guess at how they go on out of sight."""

import numpy as np

from sidestep.core.grid import DOWN, DX, DY, OPPOSITE, RIGHT
from sidestep.core.window import ATTENTION, SIDE, SPOT_STEP, SPOTS, spot_after, spot_at
from sidestep.jit.kernels import Array, inline, kernel
from sidestep.mapping.costmap import SEEN, Costmap, cell_at
from sidestep.predict.history import ABSOLUTE, TO_LEFT, TO_RIGHT
from sidestep.predict.motion_model import CLEAR, WALLED, Motion, ground_toward
from sidestep.predict.tracks import Tracks

ROW, COLUMN = 0, 1
ALONG = np.array([RIGHT, DOWN])  # the move that goes forward along each axis

WIDE, DOORWAY, AISLE = range(3)  # a passage of three cells or more is an aisle
LONGEST_GUESS = 5  # cells


@kernel
def find_passages(
    passages: Array, guessed_walls: Array, motion: Motion, costmap: Costmap, tracks: Tracks
) -> None:
    """Fill `passages[axis, spot]`, on ground that `lay_ground` has laid.

    An aisle that runs out of sight is taken to go on as far again, or the agent would count on
    stepping aside just where it cannot yet see. The walls so guessed join the ground.
    """
    for spot in range(SPOTS):
        guessed_walls[spot] = False
    _classify(passages, motion)
    any_guessed = False
    for dy in range(-ATTENTION, ATTENTION + 1):
        for dx in range(-ATTENTION, ATTENTION + 1):
            for axis in range(2):
                if passages[axis, spot_at(dx, dy)] == AISLE:
                    for move in (ALONG[axis], OPPOSITE[ALONG[axis]]):
                        any_guessed |= _extend(
                            guessed_walls, motion, costmap, tracks, (dx, dy), move
                        )
    if any_guessed:
        for spot in range(SPOTS):
            motion.ground[spot] = WALLED if guessed_walls[spot] else motion.ground[spot]
        _classify(passages, motion)


@kernel
def _classify(passages: Array, motion: Motion) -> None:
    ground = motion.ground
    for axis in range(2):
        kinds, along, across = passages[axis], SPOT_STEP[ALONG[axis]], SPOT_STEP[ALONG[1 - axis]]
        for spot in range(SIDE, SPOTS - SIDE):
            sides = (ground[spot - across] == WALLED) & (ground[spot + across] == WALLED)
            kinds[spot] = DOORWAY * (sides & (ground[spot] != WALLED))
        for spot in range(SIDE, SPOTS - SIDE):
            if kinds[spot] != WIDE and kinds[spot - along] != WIDE and kinds[spot + along] != WIDE:
                kinds[spot - along] = kinds[spot] = kinds[spot + along] = AISLE


@inline
def _extend(
    guessed_walls: Array,
    motion: Motion,
    costmap: Costmap,
    tracks: Tracks,
    end: tuple[int, int],
    move: int,
) -> bool:
    """Guess the walls of the unseen cells beyond an aisle's cell. Return whether there were any."""
    (dx, dy), side = end, ABSOLUTE[move, TO_RIGHT]
    behind, length = spot_at(dx, dy), 0
    while length < LONGEST_GUESS and is_narrow(motion, behind, move):
        dx, dy, behind = dx + DX[move], dy + DY[move], spot_after(behind, OPPOSITE[move])
        if not _is_unseen(motion, costmap, tracks, dx, dy):
            break
        length += 1
        for sign in (-1, 1):
            wall_dx, wall_dy = dx + sign * DX[side], dy + sign * DY[side]
            if _is_unseen(motion, costmap, tracks, wall_dx, wall_dy):
                guessed_walls[spot_at(wall_dx, wall_dy)] = True
    return length > 0


@inline
def _is_unseen(motion: Motion, costmap: Costmap, tracks: Tracks, dx: int, dy: int) -> bool:
    if motion.ground[spot_at(dx, dy)] != CLEAR or max(abs(dx), abs(dy)) < 2:
        return False
    return (
        not costmap.flags[cell_at(costmap.state, tracks.state.x + dx, tracks.state.y + dy)] & SEEN
    )


@inline
def is_narrow(motion: Motion, spot: int, heading: int) -> bool:
    """Whether there are walls on both sides of one who goes that way."""
    left = ground_toward(motion, heading, spot, TO_LEFT)
    return left == WALLED and ground_toward(motion, heading, spot, TO_RIGHT) == WALLED
