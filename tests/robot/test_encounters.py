"""Other robots in corridors, people behind corners, and a laser that fails."""

import math

import numpy as np
import pytest

from sidestep.world.floor.base import Base
from sidestep.world.floor.laser import Laser
from tests.robot.floors import new_robot, room, run


def meet(width, length, seconds):
    """Two robots with one seed come to a corridor from its ends. Returns paths and reasons."""
    left, right = 5 - length / 2, 5 + length / 2
    world = room(10, 5, (left, 0, right, 2.5 - width / 2), (left, 2.5 + width / 2, right, 5))
    robots = [new_robot(goal, person_radius=0.3, map=world) for goal in ((9.4, 2), (0.6, 3))]
    bases, paths, reasons = [Base((1, 2.5, 0), True), Base((9, 2.5, math.pi), True)], [], set()
    while len(paths) < 10 * seconds and not all(robot.arrived for robot in robots):
        paths.append([base.pose[:2] for base in bases])
        for robot, base, other in zip(robots, bases, paths[-1][::-1], strict=True):
            base.drive(robot.act(base.pose, [other], velocity=base.velocity), 0.1)
            reasons.add(robot.reason.split(",")[0])
    assert all(robot.arrived for robot in robots)
    paths = np.array(paths)
    assert np.linalg.norm(paths[:, 0] - paths[:, 1], axis=1).min() > 0.6
    return paths, reasons


def test_robots_that_have_room_to_pass_keep_to_their_right():
    paths, reasons = meet(1.6, 8, 16)
    east, west = paths[np.abs(paths[:, 0, 0] - paths[:, 1, 0]).argmin()]
    assert east[1] < 2.5 < west[1]
    assert "backing out" not in reasons


def test_of_two_robots_with_no_room_to_pass_one_backs_out_and_waits():
    assert {"backing out", "waiting aside"} <= meet(1.0, 6, 45)[1]


CORNER = room(12, 6, (0, 2.1, 6, 6), (7.2, 2.1, 12, 6))


@pytest.mark.parametrize("lead", [1.0, 1.3, 1.6, 1.9])
def test_it_does_not_drive_into_someone_who_steps_out_of_a_side_passage(lead):
    robot, laser = new_robot((9, 1.6), max_accel=1.0), Laser(CORNER, field=math.tau)
    base, y = Base((3, 1.5, 0), True), 3.3
    while base.pose[0] < 7:
        y = max(y - 0.13 * (base.pose[0] > 6.3 - lead), 0.3)
        scan = laser.scan(base.pose, [(6.3, y)])
        base.drive(robot.act(base.pose, scan=scan, velocity=base.velocity), 0.1)
        assert math.dist(base.pose[:2], (6.3, y)) > 0.5 or base.velocity[0] <= 0.3
        assert base.time < 15


@pytest.mark.parametrize("given_as", ["map", "keep_out"])
def test_it_slows_only_at_a_corner_that_hides_something(given_as):
    log = run(new_robot((11, 1.6), max_accel=0.8, **{given_as: CORNER}), (1, 1.6), 15, lag=0.3)
    x, speeds = log.path[:-1, 0], log.commands[:, 0]
    assert speeds[(abs(x - 3.5) < 0.6) | (abs(x - 8.3) < 0.9)].min() > 0.97
    assert (speeds[abs(x - 5.5) < 1].min() < 0.9) == (given_as == "map")


def test_a_blind_corner_does_not_keep_it_from_escaping_someone_behind_it():
    world = room(14, 3, (0, 1, 6, 3), (7.2, 1, 14, 3))
    alone = run(new_robot((13, 0.5), max_speed=1.5, max_accel=0.8, map=world), (1, 0.5), 15)
    assert alone.commands[abs(alone.path[:-1, 0] - 5.5) < 1, 0].min() < 0.7
    robot = new_robot((13, 0.5), max_speed=1.5, max_accel=0.8, map=world)
    chased = run(robot, (1, 0.5), 8, lambda now: [(1.3 * now - 1, 0.5)])
    assert chased.gap > 0.5


def test_blind_it_brakes_says_so_and_goes_on_when_the_scans_return():
    robot, base, laser = new_robot((9, 2)), Base((1, 2, 0), True), Laser(room(10, 4))
    for cycle in range(150):
        scan = None if 20 <= cycle < 50 else laser.scan(base.pose)
        base.drive(robot.act(base.pose, scan=scan, velocity=base.velocity), 0.1)
        if 35 <= cycle < 50:
            assert (robot.status, base.velocity) == ("blind", (0, 0))
    assert robot.arrived
