"""Which way people walk from the places where they first appear, such as doors and corners.

One detection shows no velocity, and the step lost in waiting for a second may be the one needed
to get out of the way. So a newcomer is expected to do as earlier ones did there.
"""

import math

from sidestep.jit.kernels import inline
from sidestep.jit.records import Record, Rows
from sidestep.robot.constants import AVERAGED, STRIDE, WALKING_PACE

PLACES = 64  # along each side of the table, which wraps round; a new place replaces an old one


class Entrance(Record):
    column: int
    row: int
    count: float
    vx: float  # means
    vy: float
    squared_speed: float


def new_entrances() -> Rows[Entrance]:
    return Entrance.zeros((PLACES, PLACES))


@inline
def _entrance_at(entrances: Rows[Entrance], x: float, y: float) -> Entrance:
    column, row = math.floor(x / STRIDE), math.floor(y / STRIDE)
    entrance = entrances[row % PLACES, column % PLACES]
    if entrance.column != column or entrance.row != row:
        entrance.column, entrance.row, entrance.count = column, row, 0.0
    return entrance


@inline
def note_entry(entrances: Rows[Entrance], x: float, y: float, vx: float, vy: float) -> None:
    entrance = _entrance_at(entrances, x, y)
    entrance.count = min(entrance.count + 1, 3 * AVERAGED)
    entrance.vx += (vx - entrance.vx) / entrance.count
    entrance.vy += (vy - entrance.vy) / entrance.count
    entrance.squared_speed += (vx**2 + vy**2 - entrance.squared_speed) / entrance.count


@inline
def expect_entry(entrances: Rows[Entrance], x: float, y: float) -> tuple[float, float, float]:
    """A newcomer's likely velocity, and its variance along each axis."""
    entrance = _entrance_at(entrances, x, y)
    trust = entrance.count / (entrance.count + 0.3)
    vx, vy = trust * entrance.vx, trust * entrance.vy
    seen = (entrance.squared_speed * trust - vx**2 - vy**2) / 2
    return vx, vy, max(seen, 0.0) + (1 - trust) * WALKING_PACE**2
