"""The square of cells round the agent in which it attends to movers.

Its cells, called spots, are numbered row by row. Its fixed size is why the cost of avoiding does
not depend on the size of the map.
"""

from sidestep.core.grid import DX, DY
from sidestep.jit.kernels import inline

SIDE = 32
SPOTS = SIDE * SIDE
HALF = SIDE // 2
CENTRE = HALF * SIDE + HALF
SPOT_STEP = DY * SIDE + DX
ATTENTION = 10  # movers farther than this in x or y are ignored


@inline
def spot_at(dx: int, dy: int) -> int:
    return (CENTRE + dy * SIDE + dx) & (SPOTS - 1)


@inline
def spot_after(spot: int, move: int) -> int:
    return int((spot + SPOT_STEP[move]) & (SPOTS - 1))  # the mask shows that it is not negative


@inline
def offset_of(spot: int) -> tuple[int, int]:
    return spot % SIDE - HALF, spot // SIDE - HALF
