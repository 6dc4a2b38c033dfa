"""An observation: all that passes from the world to an agent."""

from typing import NamedTuple

import numpy as np

from sidestep.core.grid import MOVE_AT, NO_MOVE
from sidestep.jit.kernels import Array, Record, inline, new_record, record_type

OBSERVER = record_type(
    x=np.int64,
    y=np.int64,
    mover_count=np.int64,
    anonymous=np.bool_,  # the movers' ids mean nothing
    collided=np.bool_,  # the last step ended in a collision
    numb=np.bool_,  # it cannot tell, so `collided` means nothing
)
SIGHTING = record_type(
    id=np.int64,
    x=np.int64,
    y=np.int64,
    kind=np.int64,
    pace=np.int64,  # the cells that its intent covers, where that is more than one
    intent=np.int64,
)


class Sight(NamedTuple):
    observer: Record
    cells: Array  # int8 [y, x], a view centred on the observer: FREE, BLOCKED or UNSEEN
    movers: Array  # SIGHTING; the first `observer.mover_count` hold


def new_sight(radius: int) -> Sight:
    side = 2 * radius + 1
    return Sight(new_record(OBSERVER), np.zeros((side, side), np.int8), np.zeros(side**2, SIGHTING))


@inline
def move_between(dx: int, dy: int) -> int:
    """The move that makes a displacement, or NO_MOVE if none does."""
    if abs(dx) > 1 or abs(dy) > 1:
        return NO_MOVE
    return int(MOVE_AT[dy + 1, dx + 1])


@inline
def direction_of(dx: int, dy: int) -> int:
    """The move that is nearest in direction to a displacement of any length."""
    far = max(abs(dx), abs(dy))
    right, left, down, up = 2 * dx > far, -2 * dx > far, 2 * dy > far, -2 * dy > far
    return int(MOVE_AT[1 + down - up, 1 + right - left])
