"""Bases that obey late, slowly or not at all, and how the robot behaves on them."""

import math

import numpy as np
import pytest

from sidestep import Map, Robot, SidestepError
from sidestep.world.floor.base import Base
from tests.robot.floors import both_drives, new_robot, room, run, two_rooms


@both_drives
@pytest.mark.parametrize("flaws", [{"lag": 0.5}, {"delay": 3, "lag": 0.22}])
def test_it_learns_a_slow_base_and_takes_it_through_a_door(drive, flaws):
    world = two_rooms(1.0)
    robot = new_robot((8.5, 5), drive, map=world)
    assert run(robot, (3, 1), 25, **flaws).wall_clearance(world) >= 0
    assert robot.arrived
    assert robot.response[:2] == pytest.approx((0.1 * flaws.get("delay", 0), flaws["lag"]))


def test_it_learns_through_noise_in_the_measured_velocity():
    random, robot = np.random.default_rng(0), new_robot((4, 3))
    base = Base((0, 0, 0), differential=True, delay=2, lag=0.3)
    for _ in range(80):
        base.drive(robot.act(base.pose, velocity=random.normal(base.velocity, 0.03)), 0.1)
    assert robot.response.delay + robot.response.lag == pytest.approx(0.5, abs=0.1)
    assert math.dist(base.pose[:2], (4, 3)) < 0.3


@both_drives
@pytest.mark.parametrize("seed", range(2))
def test_a_late_base_that_meets_a_walker_keeps_off_the_walls(drive, seed):
    world = room(12, 1.6)
    robot = new_robot((11, 0.8), drive, map=world, seed=seed)
    log = run(robot, (1, 0.8), 7, lambda now: [(11 - 1.1 * now, 0.95)], delay=1 + seed)
    assert log.wall_clearance(world) >= 0


@both_drives
def test_it_gets_out_of_a_deadband(drive):
    robot = new_robot((3, 0), drive, max_speed=0.5, max_accel=0.5, dt=0.05)
    log = run(robot, (0, 0), 12, stay=True, deadband=0.08)
    assert log.path[-1] == pytest.approx((3, 0), abs=0.12)
    assert robot.response.deadband[0] == pytest.approx(0.08, abs=0.03)


@both_drives
def test_a_base_that_is_held_is_not_wound_up_to_full_speed(drive):
    robot = new_robot((30, 0), drive, max_speed=2.0, max_accel=0.3)
    speeds = [robot.act((0, 0, 0), velocity=(0, 0))[0] for _ in range(100)]
    assert 0.1 < max(speeds) < 1.3


@both_drives
def test_weak_brakes_do_not_carry_it_past_the_goal(drive):
    robot = new_robot((10, 5), drive, map=room(20, 10), max_speed=1.5, max_accel=0.5)
    log = run(robot, (2, 5), 16, stay=True, lag=0.3)
    assert log.path[:, 0].max() == pytest.approx(10, abs=0.3)
    assert log.commands[-10:] == pytest.approx(0, abs=0.02)


@both_drives
def test_it_waits_and_then_takes_the_long_way_round(drive):
    blocked = np.zeros((50, 160), bool)
    blocked[10:40, 20:-20] = True
    robot = new_robot((15, 1.5), drive, map=Map(blocked, resolution=0.1), dt=0.2)
    log = run(robot, (10.5, 0.5), 72, lambda _: [(12.5, 0.5)])
    assert robot.arrived
    assert log.gap > 0.5
    assert log.path[:20, 0].min() > 10


@both_drives
def test_at_the_only_door_it_waits_still_and_goes_once_it_is_free(drive):
    robot = new_robot((8.5, 3), drive, map=two_rooms(0.9))
    log = run(robot, (3, 3), 25, lambda _: [(5, 3)])
    assert robot.waiting
    assert np.abs(log.commands[150:]).max() < 0.02
    run(robot, log.pose, 9)
    assert robot.arrived


@both_drives
def test_a_goal_that_moves_at_every_call_costs_no_track_and_no_jolt(drive):
    robot = new_robot((10, 0), drive)
    log = run(
        robot,
        (0, 0),
        6.5,
        lambda now: [(4, 1.4 * (now - 4.3))],
        each=lambda now: robot.set_goal((10 + 0.3 * now, 0)),
    )
    changes = np.abs(np.diff(log.commands, axis=0))
    assert log.gap > 0.5
    assert (changes.max(axis=0) <= (0.1501, 0.4001 if drive == "differential" else 0.1501)).all()


def test_it_turns_round_if_it_may_not_reverse():
    robot = new_robot((-2, 0), reverse=False, max_turn_rate=1.0)
    log = run(robot, (0, 0), 15, lambda now: [(3 - 0.6 * now, 0.1)])
    assert robot.arrived
    assert log.commands[:, 0].min() >= 0
    assert np.abs(log.commands[:, 1]).max() == pytest.approx(1.0)


def test_personal_space_keeps_it_from_cutting_in_front_of_a_walker():
    def nearest_to_their_next_steps(space):
        robot = Robot((8, 0), max_accel=2.0, max_speed=1.0, personal_space=space)
        path = run(robot, (0, 0), 15, lambda now: [(4, now - 5.3)]).path
        ahead = 0.2 * np.arange(len(path))[:, None] + np.linspace(0, 1.25, 6) - 5.3
        assert robot.arrived
        return np.hypot(path[:, :1] - 4, path[:, 1:] - ahead).min()

    assert nearest_to_their_next_steps(0) < 0.5 < 0.7 < nearest_to_their_next_steps(0.3)


@pytest.mark.parametrize("name", ["max_speed", "caution", "goal", "map", "settings", "anything"])
def test_no_attribute_can_be_set(name):
    robot = Robot((9, 3))
    for holder in (robot, robot.settings):
        with pytest.raises(AttributeError):
            setattr(holder, name, 0.2)


def test_two_wheels_need_a_heading():
    with pytest.raises(SidestepError, match="heading"):
        new_robot((9, 3)).act((0, 0))
