"""What is remembered of how a mover has been walking, and moves as seen from its heading."""

import numpy as np

from sidestep.core.compiled import Record, inline
from sidestep.core.grid import MOVE_COUNT, REST

# Relative to a heading, moves keep their numbers as if the mover faced up.
AHEAD, TO_RIGHT, BACK, TO_LEFT = 1, 2, 3, 4
_CLOCKWISE = [1, 5, 2, 6, 3, 7, 4, 8]


def _turned(heading: int, relative: int) -> int:
    if REST in (heading, relative):
        return relative
    return _CLOCKWISE[(_CLOCKWISE.index(heading) + _CLOCKWISE.index(relative)) % 8]


ABSOLUTE = np.array([[_turned(h, r) for r in range(MOVE_COUNT)] for h in range(MOVE_COUNT)])
RELATIVE = np.argsort(ABSOLUTE, axis=1)  # both are indexed [heading, move]

LONGEST_MEMORY = 250
GAIT_FIELDS = {
    "heading": np.uint8,  # its last move other than a rest; REST until one is seen
    "rested": np.uint8,  # steps that it has just stood still
    "leg": np.uint8,  # moves since it last turned
    "last_leg": np.uint8,
    "turn": np.uint8,  # its last turn, as a relative move; REST until one is seen
}


@inline
def advance_gait(gait: Record, move: int) -> None:
    if move == REST:
        gait.rested = min(gait.rested + 1, LONGEST_MEMORY)
        return
    if move != gait.heading:
        gait.turn = RELATIVE[gait.heading, move] if gait.heading != REST else REST
        gait.heading, gait.last_leg, gait.leg = move, gait.leg, 0
    gait.rested, gait.leg = 0, min(gait.leg + 1, LONGEST_MEMORY)


@inline
def copy_gait(source: Record, target: Record) -> None:
    target.heading, target.rested, target.turn = source.heading, source.rested, source.turn
    target.leg, target.last_leg = source.leg, source.last_leg
