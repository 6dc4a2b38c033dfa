"""What the learned predictor believes before it has watched anyone. All of it is soon revised."""

import numpy as np

from sidestep.core.grid import FIRST_DIAGONAL, MOVE_COUNT, REST
from sidestep.core.limits import MAX_KINDS
from sidestep.predict.history import AHEAD, BACK, TO_LEFT, TO_RIGHT
from sidestep.predict.learned import FIRST_LIKENESS
from sidestep.predict.motion_model import (
    CLEAR,
    NEW,
    PHASE_ROW,
    PHASE_SHAPE,
    RECALL_ROW,
    RIVALS_ROW,
    ROOM_ROW,
    ROOM_SHAPE,
    TURN_ROW,
    WALKING,
    MotionModel,
    new_motion_model,
)

PRIOR_EVIDENCE = 1.5
# The factor on a recalled move, for matches of 0, 1, 2, 3, 4, 6, 9, 14 and 22 moves or more.
_GAIT = np.array([1, 1.2, 1.5, 2, 3, 5, 10, 30, 100])
_RECALLS = (
    *[_GAIT**1.3] * 2,  # by moves: to move, and to rest
    *[_GAIT**2] * 2,  # the same, if it has never done otherwise
    [1, 2, 4, 8, 16, 40, 100, 300, 1000],  # by place, in the same order
    [1, 1.5, 3, 6, 12, 30, 100, 300, 1000],
    [1.5, 8, 30, 100, 300, 1000, 3000, 1e4, 1e4],
    [1, 2, 6, 60, 600, 3000, 1e4, 1e4, 1e4],
)


def new_learned_model() -> MotionModel:
    """Walkers tend to walk on, all others to stay, and anyone to do as before."""
    model = new_motion_model()
    room = model.factors[:, ROOM_ROW:PHASE_ROW].reshape(MAX_KINDS, *ROOM_SHAPE, MOVE_COUNT)
    phase = model.factors[:, PHASE_ROW:TURN_ROW].reshape(MAX_KINDS, *PHASE_SHAPE, MOVE_COUNT)
    room[:, NEW, :, :, REST] = 6
    room[:, WALKING, CLEAR, :, AHEAD] = 3
    room[:, WALKING, CLEAR, :, BACK] = 1.2
    room[:, WALKING, CLEAR][..., [TO_RIGHT, TO_LEFT]] = 0.3
    room[:, WALKING, CLEAR, :, FIRST_DIAGONAL:] = 0.11
    phase[:, 1:5, 0, AHEAD] = [1, 2, 3, 5]
    phase[:, 5:, :, REST] = [[2], [4], [15], [100]]
    model.factors[:, RECALL_ROW:RIVALS_ROW] = _RECALLS
    model.evidence[:], model.likeness[:] = PRIOR_EVIDENCE, FIRST_LIKENESS
    return model
