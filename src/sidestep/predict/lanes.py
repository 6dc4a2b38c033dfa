"""How much traffic the passages of each row and column carry, in each direction.

This is knowledge of movers, so it outlasts a forgotten map. It fades as the agent watches, and so
follows traffic that shifts.
"""

import numpy as np

from sidestep.core.grid import OPPOSITE
from sidestep.core.window import spot_at
from sidestep.jit.kernels import Array, inline, kernel, record_type
from sidestep.predict.passages import ALONG, ROW, WIDE
from sidestep.predict.tracks import Tracks

FORWARD, BACKWARD = 0, 1
USUAL_FLOW = 0.02  # expected before any passage is watched
# In cells watched for one step each.
PRIOR_WATCH = 700.0  # before a lane can seem to differ much from the rest
LONGEST_WATCH = 20_000.0
ENOUGH_PASSES = 100.0
BOTH_WAYS = 0.25  # how far a lane's traffic one way is evidence of the other

LANE = record_type(watched=np.float32, passed=(np.float32, 2))


def new_lanes(size: tuple[int, int]) -> Array:
    """LANE for each `[ROW or COLUMN, its y or x]`. The last entry is for all of them together."""
    return np.zeros((2, max(size) + 1), LANE)


@kernel
def watch_lanes(lanes: Array, passages: Array, tracks: Tracks) -> None:
    state = tracks.state
    for axis in range(2):
        watched, overall = lanes[axis], lanes.shape[1] - 1
        for dy in range(-state.reach, state.reach + 1):
            for dx in range(-state.reach, state.reach + 1):
                if passages[axis, spot_at(dx, dy)] != WIDE:
                    for lane in (state.y + dy if axis == ROW else state.x + dx, overall):
                        watched[lane].watched += 1 - watched[lane].watched / LONGEST_WATCH
                        watched[lane].passed[FORWARD] *= 1 - 1 / LONGEST_WATCH
                        watched[lane].passed[BACKWARD] *= 1 - 1 / LONGEST_WATCH
        for index in range(state.count):
            track = tracks.movers[index]
            move = track.move if track.was_seen else track.heading
            inside = passages[axis, spot_at(track.x - state.x, track.y - state.y)] != WIDE
            if track.unseen == 0 and inside and move in (ALONG[axis], OPPOSITE[ALONG[axis]]):
                way = FORWARD if move == ALONG[axis] else BACKWARD
                watched[track.y if axis == ROW else track.x].passed[way] += 1
                watched[overall].passed[way] += 1


@inline
def is_known(lanes: Array, axis: int) -> bool:
    """Whether it has seen traffic enough to tell quiet lanes from those watched longer."""
    passed = lanes[axis, lanes.shape[1] - 1].passed
    return bool(passed[FORWARD] + passed[BACKWARD] >= ENOUGH_PASSES)


@inline
def flow(lanes: Array, axis: int, lane: int, way: int) -> float:
    """The movers that pass a cell of a lane's passages in a step, going one way."""
    own, overall = lanes[axis, lane], lanes[axis, lanes.shape[1] - 1]
    passed = (overall.passed[FORWARD] + overall.passed[BACKWARD]) / 2
    usual = (passed + USUAL_FLOW * PRIOR_WATCH) / (overall.watched + PRIOR_WATCH)
    passed = own.passed[way] + BOTH_WAYS * (own.passed[1 - way] - own.passed[way])
    return float((passed + usual * PRIOR_WATCH) / (own.watched + PRIOR_WATCH))
