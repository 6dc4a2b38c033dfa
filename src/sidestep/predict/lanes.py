"""How busy each row and column has been with movers that walk along it.

This is knowledge of movers, not of walls, so it outlasts a forgotten map. It fades as the agent
watches, and so follows traffic that shifts.
"""

import numpy as np

from sidestep.core.compiled import Array, inline, kernel, record_type
from sidestep.core.grid import DX, DY
from sidestep.predict.tracks import Tracks

ROW, COLUMN = 0, 1
PRIOR_STEPS = 100.0  # of watching a lane before it can seem to differ from the rest
MEMORY_STEPS = 4000.0

WATCH = record_type(steps=np.float32, walkers=np.float32)


def new_lanes(size: tuple[int, int]) -> Array:
    """WATCH for each `[ROW or COLUMN, its y or x]`. The last entry is for all of them together."""
    return np.zeros((2, max(size) + 1), WATCH)


@kernel
def watch_lanes(lanes: Array, tracks: Tracks) -> None:
    state, overall = tracks.state, lanes.shape[1] - 1
    for axis in range(2):
        watched, own = lanes[axis], state.y if axis == ROW else state.x
        first, last = max(own - state.reach, 0), min(own + state.reach, overall - 1)
        for lane in range(first, last + 1):
            watched[lane].steps += 1 - watched[lane].steps / MEMORY_STEPS
            watched[lane].walkers *= 1 - 1 / MEMORY_STEPS
        watched[overall].steps += last + 1 - first - watched[overall].steps / MEMORY_STEPS
        watched[overall].walkers *= 1 - 1 / MEMORY_STEPS
        for index in range(state.count):
            track = tracks.movers[index]
            if track.unseen == 0 and (DX[track.heading] if axis == ROW else DY[track.heading]) != 0:
                watched[track.y if axis == ROW else track.x].walkers += 1
                watched[overall].walkers += 1


@inline
def busyness(lanes: Array, axis: int, lane: int) -> float:
    """A lane's traffic, as a multiple of the mean over lanes."""
    watched, overall = lanes[axis, lane], lanes[axis, lanes.shape[1] - 1]
    mean = (overall.walkers + 1) / (overall.steps + 1)
    return float((watched.walkers / mean + PRIOR_STEPS) / (watched.steps + PRIOR_STEPS))
