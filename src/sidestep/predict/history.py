"""What is remembered of how a mover has been walking, and moves as seen from its heading."""

import numpy as np

from sidestep.core.grid import MOVE_COUNT, REST
from sidestep.jit.kernels import Record, inline

# Relative to a heading, moves keep their numbers as if the mover faced up.
AHEAD, TO_RIGHT, BACK, TO_LEFT = 1, 2, 3, 4
_CLOCKWISE = [1, 5, 2, 6, 3, 7, 4, 8]


def _turned(heading: int, relative: int) -> int:
    if REST in (heading, relative):
        return relative
    return _CLOCKWISE[(_CLOCKWISE.index(heading) + _CLOCKWISE.index(relative)) % 8]


# Both are indexed [heading, move]. Unsigned tables spare kernels the test for a negative index.
ABSOLUTE = np.array(
    [[_turned(heading, move) for move in range(MOVE_COUNT)] for heading in range(MOVE_COUNT)],
    np.uint8,
)
RELATIVE = np.argsort(ABSOLUTE, axis=1).astype(np.uint8)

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
    # In arithmetic, since the processor could not predict these branches for imagined movers.
    moved, heading, leg = move != REST, gait.heading, gait.leg
    turned = moved & (move != heading)
    gait.turn += turned * (RELATIVE[heading, move] * (heading != REST) - gait.turn)
    gait.last_leg += turned * (leg - gait.last_leg)
    gait.heading += turned * (move - heading)
    gait.leg = min(leg - turned * leg + moved, LONGEST_MEMORY)
    gait.rested = (not moved) * min(gait.rested + 1, LONGEST_MEMORY)


@inline
def copy_gait(source: Record, target: Record) -> None:
    target.heading, target.rested, target.turn = source.heading, source.rested, source.turn
    target.leg, target.last_leg = source.leg, source.last_leg
