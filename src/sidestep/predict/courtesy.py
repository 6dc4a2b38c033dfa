"""Whether movers give way to the agent, as other navigators do.

The motion model knows nothing of the agent, so it overstates the risk from such movers. They show
themselves by not stepping up beside it when they were expected to. How they treat each other is a
first guess at that, until the agent's own evidence outweighs it.

If two navigators each counted on the other's courtesy they would collide. So each counts on it,
and looks for it, only in movers over which it has the right of way.
"""

import math

import numpy as np

from sidestep.core.grid import FIRST_DIAGONAL, NO_MOVE, UP
from sidestep.core.window import CENTRE, spot_after, spot_at
from sidestep.jit.kernels import Record, inline, kernel, record_type
from sidestep.predict.motion_model import HELD, Motion
from sidestep.predict.tracks import Tracks

AGENT, OTHERS = 0, 1
HEARSAY = 12.0  # the most that encounters among others can count for
MEMORY = 60.0  # encounters
HEEDLESS = 0.85  # movers that make this share of the expected steps are taken to ignore the agent
STEEPNESS = 6

# Toward the agent, and toward other movers: the steps up beside them, made and expected.
COURTESY = record_type(made=(np.float64, 2), expected=(np.float64, 2))


@kernel
def watch_courtesy(counts: Record, tracks: Tracks, motion: Motion) -> None:
    """Update `tracks.state.courtesy`, on ground that `lay_ground` has laid."""
    for index in range(tracks.state.count):
        track = tracks.movers[index]
        for whom in range(2):
            if track.was_seen and track.unseen == 0 and track.move != NO_MOVE:
                expected, made = track.nearing_chance[whom], track.nearing[whom] >> track.move & 1
                kept = 1 - expected / MEMORY
                counts.made[whom] = kept * counts.made[whom] + made
                counts.expected[whom] = kept * counts.expected[whom] + expected
            track.nearing[whom] = track.nearing_chance[whom] = 0
        if track.unseen == 0 and track.intent == NO_MOVE:
            _note_nearing(
                track, spot_at(track.x - tracks.state.x, track.y - tracks.state.y), motion
            )
    weight = HEARSAY / max(counts.expected[OTHERS], HEARSAY)
    made = counts.made[AGENT] + weight * counts.made[OTHERS]
    expected = counts.expected[AGENT] + weight * counts.expected[OTHERS]
    share = (made + math.sqrt(made) + 3) / (expected + 1)  # errs high while evidence is scant
    tracks.state.courtesy = 1 - min(share / HEEDLESS, 1.0) ** STEEPNESS


@inline
def _note_nearing(track: Record, spot: int, motion: Motion) -> None:
    """Mark the moves by which a mover would step up beside someone that it should give way to."""
    for move in range(UP, FIRST_DIAGONAL):
        target, whom = spot_after(spot, move), -1
        for onward in range(UP, FIRST_DIAGONAL):
            beside = spot_after(target, onward)
            if beside < spot and whom != AGENT:  # spots are numbered in order of right of way
                whom = (
                    AGENT if beside == CENTRE else OTHERS if motion.ground[beside] == HELD else whom
                )
        if whom >= 0 and motion.ground[target] != HELD and target != CENTRE:
            track.nearing[whom] |= 1 << move
            track.nearing_chance[whom] += track.chances[move]
