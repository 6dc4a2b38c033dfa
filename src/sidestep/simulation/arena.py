"""The arena of Ngai and Yung (2005): an open square, with the movers in a box half way across.

The paper gives only the length of the shortest trip, 80 steps. The box was fitted to its Table 1.
"""

import numpy as np

from sidestep.core.map import Map
from sidestep.simulation.simulation import Simulation

SIDE = 41
START, GOAL = (0, 0), (SIDE - 1, SIDE - 1)
SHORTEST = 2 * (SIDE - 1)
BOX = np.s_[10:30, 10:30]
SIGHT = 2  # a mover any farther cannot collide in one step


def paper_arena(movers: int, seed: int = 0, announce: bool = True) -> Simulation:
    """Movers act at random. They announce their moves, which is the paper's perfect prediction."""
    box = np.zeros((SIDE, SIDE), bool)
    box[BOX] = True
    arena = Map(np.zeros_like(box), START, (GOAL,), name="Ngai and Yung's arena")
    return Simulation(arena, movers, habitat=box, sight=SIGHT, announce=announce, seed=seed)
