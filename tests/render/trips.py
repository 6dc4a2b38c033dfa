"""Small made-up trips, whose every position the tests know."""

import numpy as np

from sidestep.core.map import Map
from sidestep.core.replay import (
    CrowdReplay,
    CrowdStep,
    GridReplay,
    GridStep,
    cells_in_view,
)


def grid_trip(size=(20, 10), moves=12, collisions=(), title="east"):
    """East along row 4 from (1, 4), turning back at the edge, under a wall along row 2.

    A mover keeps pace in sight on row 6, and another stands out of sight at (3, 8).
    """
    blocked = np.zeros(size[::-1], bool)
    blocked[2] = True
    goal = (size[0] - 1, 4)
    replay = GridReplay(Map(blocked), [goal], title, outcome="timed out")
    view = np.zeros((5, 5), int)
    view[0] = 1
    lap = [*range(1, size[0] - 2), *range(size[0] - 2, 1, -1)]
    for step in range(moves + 1):
        x = lap[step % len(lap)]
        replay.record(
            GridStep(
                (x, 4),
                move=(1, 0) if step < moves else None,
                collided=step in collisions,
                movers=[(x, 6), (3, 8)],
                in_sight=[(x, 6)],
                seen=cells_in_view((x, 4), view),
                plan=[(ahead, 4) for ahead in range(x + 1, size[0])],
                forecast=[{(x + 1, 6): 1.0}, {(x + 1, 6): 0.25}],
                risk={(0, 0): 0.0, (1, 0): 0.03, (0, 1): 0.5},
            )
        )
    return replay


def eventful_trip(title="careful"):
    """On a known 9 x 7 map it waits at (3, 3), and then meets a mover from (4, 4) on (4, 3)."""
    world = Map(np.zeros((7, 9), bool), name="yard.map")
    replay = GridReplay(world, [(8, 6)], title, known=True, seed=12, trip=0)
    movers = {"movers": [(4, 4)], "in_sight": [(4, 4)]}
    replay.record(GridStep((3, 3), (0, 0), reason="waiting for <a> mover", **movers))
    replay.record(GridStep((3, 3), (1, 0), collided=True, hit=(4, 4), **movers))
    replay.record(GridStep((3, 3), **movers))
    return replay


def maze_trip():
    """North from the bottom left of a maze of 3 x 2 cells, and then east for a proof."""
    blocked = np.zeros((5, 7), bool)
    blocked[:, 0] = blocked[3, 2] = True
    replay = GridReplay(Map(blocked, thin_walls=True), [(5, 3)], known=True, proof_begins=1)
    for square in (1, 3), (1, 1), (3, 1), (5, 1):
        replay.record(GridStep(square))
    return replay


def crowd_trip(floor=None, start=(1.0, 1.0), moves=10, touching=()):
    """East at 1 m/s, with a person who keeps pace 1 m to the north."""
    replay = CrowdReplay((start[0] + 4, start[1]), 0.3, 0.2, floor, "robot")
    for step in range(moves + 1):
        x, y = start[0] + 0.2 * step, start[1]
        replay.record(
            CrowdStep(
                100 + 0.2 * step,
                (x, y),
                collided=step in touching,
                people=[(x, y + 1)],
                detections=[(x - 0.1, y + 1.1)],
                plan=[(x + 0.5, y), (x + 1, y)],
                forecast=[[(x + 0.5, y + 1, 0.1), (x + 1, y + 1, 0.3)]],
            )
        )
    return replay
