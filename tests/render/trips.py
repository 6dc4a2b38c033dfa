"""Small made-up trips, whose every position the tests know."""

import numpy as np

from sidestep.core.fleet_replay import FleetReplay, FleetStep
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


def cart_trip():
    """A cart 1.2 m long drives north along x = 2 in an 8 x 6 m room, towards a wall at y = 5.

    It waits for Ann at steps 2 and 3, touches her at steps 4 and 5 and Bob too at 5, and touches
    the wall at step 8. The square from (5, 1) to (7, 3) is kept out.
    """
    blocked, barred = np.zeros((60, 80), bool), np.ones((10, 10), bool)
    blocked[:10] = True
    replay = CrowdReplay(
        (7, 4),
        0.65,
        0.2,
        Map(blocked, resolution=0.1, name="store"),
        "cart",
        "gave up",
        footprint=[(0.6, 0.25), (-0.6, 0.25), (-0.6, -0.25), (0.6, -0.25)],
        keep_out=Map(barred, resolution=0.2, origin=(5, 1, 0)),
        waypoints=[(4, 4)],
        goal_heading=0,
        seed=3,
        trip=7,
    )
    for step, y in enumerate([1, 1.5, 2, 2, 2, 2.5, 3, 3.7, 4.42, 4.42]):
        waits = step in (2, 3)
        replay.record(
            CrowdStep(
                step / 2,
                (2, y),
                heading=np.pi / 2 if step < 9 else None,
                people=[(2.4, 2.7), (1.6, 3)],
                names=["<Ann>", "Bob"],
                touched={4: [0], 5: [0, 1]}.get(step, ()),
                touched_wall=step == 8,
                reason="giving way to <Ann>" * waits,
                waiting_for=(2.4, 2.7) if waits else None,
            )
        )
    return replay


def fleet_run(size=(12, 8), title="<b>four</b>"):
    """Four agents that turn, for 60 steps, under a block of rock that fills rows 0 and 1.

    Agent 0 drives east along row 3 with job "<crate>", and back. Agent 1 waits at (3, 5) for
    agent 2, which is broken down at (4, 5). Agent 3 is idle at (8, 6), where a mover hits it at
    step 2, and agent 1 runs into agent 2 at step 7. Each step discovers one more column.
    """
    blocked, costs = np.zeros(size[::-1], bool), np.ones(size[::-1])
    blocked[:2], costs[7, :2] = True, 9
    world = Map(blocked, name="depot")
    replay = FleetReplay(world, title, False, costs, one_way={(6, 7): (1, 0)}, seed=5)
    far = (size[0] - 1, 3)
    for step in range(61):
        believed = np.where(np.arange(size[0]) <= step, blocked, -1)
        believed[:2, 3:] = -1
        x, heading = (step % 20, 0) if step % 20 < 10 else (20 - step % 20, 2)
        replay.record(
            FleetStep(
                [(x, 3, heading), (3, 5, 0), (4, 5, 1), (8, 6, 3)],
                [far, (6, 5), (0, 6), None],
                moves=[(1 - heading, 0, 0), (step == 7, 0, 0), (0, 0, 0), (0, 0, 0)],
                waits={1: ("agent", 2), 2: ("broken", None)},
                collisions={2: {3: (9, 6)}, 7: {1: 2, 2: 1}}.get(step, {}),
                jobs=["<crate>", None, None, None],
                begun=[step > 4, False, False, False],
                next_goals=[(0, 7), None, None, None],
                movers=[(9, 6), (11, 7)],
                in_sight=[True, False],
                believed_map=believed,
                done=step // 20,
            )
        )
    return replay


def shifts():
    """Nobody at first. "<ann>" drives along row 1 at steps 1 to 4, and 7 waits from step 3 on."""
    replay = FleetReplay(Map(np.zeros((8, 12), bool)), followed=7)
    for step in range(8):
        poses = {7: (6, 5, 1)} if step >= 3 else {}
        poses |= {"<ann>": (step, 1, 0)} if 1 <= step <= 4 else {}
        both = len(poses) == 2
        replay.record(
            FleetStep(
                poses,
                dict.fromkeys(poses, (9, 1)),
                {name: (name != 7, 0, 0) for name in poses},
                waits={7: ("agent", "<ann>")} if both else {},
                collisions={"<ann>": 7} if step == 4 else {},
                jobs={7: "crate"} if step >= 3 else {},
            )
        )
    return replay
