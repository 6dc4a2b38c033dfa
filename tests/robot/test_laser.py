"""Mapping, finding movers and driving, from laser scans alone."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from sidestep import Robot, Scan, SidestepError, load_map
from sidestep.world.floor.laser import Laser
from tests.robot.floors import both_drives, is_wall, new_robot, room, run, two_rooms, walls_of

HERE = (1.0, 3.0, 0.0)


def watch(robot, laser, seconds, people=lambda _: [], radius=0.2):
    for now in np.arange(0, seconds, 0.1):
        robot.act(HERE, scan=laser.scan(HERE, people(now), radius))


@both_drives
def test_it_finds_its_way_out_of_a_dead_end_and_saves_a_map_that_serves_again(drive, tmp_path):
    world = room(10, 6, (3, 1.5, 6, 1.6), (3, 4.4, 6, 4.5), (5.9, 1.5, 6, 4.5))
    robot, counts = new_robot((9, 3), drive), []
    laser, count = Laser(world, field=math.tau), lambda _: counts.append(len(robot.tracked))
    assert (
        run(robot, (4, 3), 40, laser=laser, each=count, delay=1, lag=0.15).wall_clearance(world) > 0
    )
    assert robot.arrived
    assert max(counts) == 0, "no wall that came into view was taken for a walker"

    robot.map.save(tmp_path / "room.yaml")
    saved = load_map(tmp_path / "room.yaml")
    assert (saved.blocked == robot.map.blocked).all()
    second = new_robot((9, 3), drive, map=saved)
    assert run(second, (4, 3), 40).wall_clearance(world) > 0
    assert second.arrived


def test_it_creeps_through_a_gap_with_five_centimetres_to_spare_on_each_side():
    world, robot = two_rooms(0.7), new_robot((8, 1))
    assert run(robot, (2, 5), 40, laser=Laser(world), delay=1).wall_clearance(world) > 0
    assert robot.arrived


@both_drives
def test_it_gets_past_walkers_that_only_its_laser_shows(drive):
    robot = new_robot((11, 3), drive)
    walkers = lambda now: [(11 - now, 3), (5, 0.5 + 0.6 * now)]  # noqa: E731
    assert run(robot, HERE, 25, walkers, Laser(room(12, 6)), lag=0.15).gap > 0.5
    assert robot.arrived


@pytest.mark.parametrize("noise", [0.01, 0.03])
@pytest.mark.parametrize("pace", [(0, 1), (-0.6, 0), (1, 0)], ids=["across", "toward", "away"])
def test_a_mover_is_tracked_with_its_size_and_leaves_no_wall(pace, noise):
    robot, start = new_robot(HERE[:2]), np.array([4.0, 2.0])
    watch(
        robot,
        Laser(room(10, 6), noise=noise),
        2.05,
        lambda now: [start + now * np.array(pace)],
        0.4,
    )
    assert robot.radii == pytest.approx([0.4], abs=0.05)
    assert robot.forecast[0, :6, :2] == pytest.approx(
        start + np.outer(2 + robot.times[:6], pace), abs=0.3
    )
    assert not any(is_wall(robot.map, start + now * np.array(pace), 0.5) for now in (0, 1, 2))


def test_a_walker_is_expected_behind_a_pillar():
    robot = new_robot(HERE[:2])
    watch(robot, Laser(room(10, 6, (3, 2.4, 3.5, 3.6))), 3.25, lambda now: [(4.5, 0.3 + now)])
    assert robot.forecast[:, 0, :2] == pytest.approx(np.array([[4.5, 3.5]]), abs=0.4)


def test_what_is_put_down_becomes_a_wall_and_what_has_gone_is_cleared():
    robot, empty, boxed = (
        new_robot(HERE[:2]),
        Laser(room(10, 6)),
        Laser(room(10, 6, (4, 2.7, 4.5, 3.3))),
    )
    watch(robot, empty, 0.5)
    watch(robot, boxed, 5)
    assert is_wall(robot.map, (4, 3))
    assert robot.tracked == []
    watch(robot, empty, 0.5)
    assert not is_wall(robot.map, (4, 3), 1)


def test_scans_correct_a_given_map_until_they_are_forgotten():
    given = room(
        10, 6, (4.95, 0, 5.05, 6), (0.9, 2.9, 1.1, 3.1)
    )  # no door, and a wall on the start
    robot = new_robot((8, 3), map=given, correct_map=True)
    run(robot, HERE, 20, laser=Laser(two_rooms(1.0)))
    assert robot.arrived
    robot.reset((1, 1))
    assert not is_wall(robot.map, (5, 3))
    robot.reset((1, 1), forget_map=True)
    assert (robot.map.blocked == given.blocked).all()


def test_it_waits_at_a_closed_door_until_it_opens():
    robot = new_robot((8, 3))
    log = run(robot, (2, 3), 30, laser=Laser(room(5, 6), field=math.tau))
    assert robot.waiting
    assert np.abs(log.commands[-50:]).max() < 0.02
    run(robot, log.pose, 20, laser=Laser(two_rooms(1.0), field=math.tau))
    assert robot.arrived


def test_it_goes_no_faster_than_it_can_stop_within_sight():
    world = room(12, 2, (6, 0, 6.1, 2))
    robot = new_robot((11, 1), max_speed=3.0, max_accel=1.0)
    log = run(robot, (1, 1), 6, laser=Laser(world, range_max=1.3), delay=1)
    assert 0.6 < log.commands[:, 0].max() < math.sqrt(2)
    assert log.path[:, 0].max() > 4.5
    assert log.wall_clearance(world) > 0


def test_the_map_grows_far_from_the_origin_and_keeps_what_it_held():
    east, robot = 5e5, new_robot((5e5 + 1000, 0))
    post = Scan([np.inf] * 5 + [2.0] * 3 + [np.inf] * 5, -0.06, 0.01, 5)
    for x in (0, 60, 60, 130, 130):  # a leap is believed once it is repeated
        robot.act((east + x, 0, 0), scan=post)
    assert all(is_wall(robot.map, (east + x + 2, 0)) for x in (0, 60, 130))


def test_a_scanner_may_be_anywhere_on_the_robot_and_turn_either_way():
    robot, mount = new_robot(HERE[:2]), (0.2, 0.1, math.pi / 2)
    seen = Laser(room(10, 6), noise=0).scan((1.2, 3.1, math.pi / 2))
    last = seen.angle_min + seen.angle_increment * (len(seen.ranges) - 1)
    scan = Scan(seen.ranges[::-1], last, -seen.angle_increment, 12, mount=mount)
    robot.act(HERE, scan=scan)
    assert is_wall(robot.map, (1, 6), 0.06)
    assert is_wall(robot.map, (0, 4), 0.06)
    x, y = scan.points(HERE).T
    assert np.minimum.reduce([abs(x), abs(x - 10), abs(y), abs(y - 6)]).max() < 1e-6


def test_a_person_who_is_both_detected_and_scanned_is_one_track_and_no_wall():
    robot, laser = new_robot(HERE[:2]), Laser(room(10, 6))
    for now in np.arange(0, 1.5, 0.1):
        robot.act(HERE, {"ann": (4, 3)}, scan=laser.scan(HERE, [(4, 3), (3, 0.5 + now)]))
    assert robot.tracked == ["ann", None]
    assert not is_wall(robot.map, (4, 3), 0.5)


@pytest.mark.parametrize(
    "fault",
    [
        {"ranges": []},
        {"ranges": [[1, 2]]},
        {"ranges": ["1"]},
        {"ranges": None},
        {"angle_min": math.nan},
        {"angle_increment": 0},
        {"angle_increment": 1},
        {"range_max": 0},
        {"range_min": -1},
        {"mount": (1, 2)},
    ],
    ids=str,
)
def test_a_malformed_scan_is_refused(fault):
    good = {"ranges": np.ones(90), "angle_min": 0, "angle_increment": 0.01, "range_max": 5}
    with pytest.raises(SidestepError, match=next(iter(fault))):
        Scan(**good | fault)


def test_a_scanner_far_from_the_robot_is_refused_and_leaves_it_usable():
    robot = new_robot((5, 0))
    with pytest.raises(SidestepError, match="mount"):
        robot.act(HERE, scan=Scan([1.0], 0, 0.1, 5, mount=(90, 0, 0)))
    assert robot.map is None
    robot.act(HERE, scan=Scan([1.0], 0, 0.1, 5))
    assert is_wall(robot.map, (2, 3))


def test_movers_larger_than_the_map_and_a_leap_off_it_do_no_harm():
    robot = new_robot(HERE[:2], radius=0.15, person_radius=60)
    watch(robot, Laser(None), 0.6, lambda now: [(3, 2 + now)])
    assert robot.radii.tolist() == [60]
    for _ in range(3):
        assert np.isfinite(robot.act((-5000, 0, 0))).all()


READINGS = st.sampled_from([math.nan, math.inf, -math.inf, 0, -1, 1e300]) | st.floats(0, 20)
SCANS = st.builds(
    Scan,
    st.lists(READINGS, min_size=1, max_size=40),
    st.floats(-math.pi, math.pi),
    st.sampled_from([-0.15, 1e-9, 0.01]),
    st.sampled_from([0.5, 10, math.inf]),
    st.sampled_from([0, 0.4]),
)
POSES = st.tuples(*[st.floats(-1, 1) | st.floats(-1e9, 1e9)] * 3)


@settings(max_examples=25)
@given(st.sampled_from([0.01, 0.3, 5]), st.lists(st.tuples(POSES, st.none() | SCANS), max_size=4))
def test_any_scan_gives_a_legal_command(radius, calls):
    robot = new_robot((3, 0), radius=radius)
    for pose, scan in calls:
        assert (np.abs(robot.act(pose, scan=scan)) <= (1 + 1e-9, 2 + 1e-9)).all()


def test_real_walkers_are_tracked_and_leave_no_wall(data):
    highlevel = pytest.importorskip("rosbags.highlevel")
    robot, tracks, returns = Robot((0, 0), dt=0.1), [], []
    with highlevel.AnyReader(list((data / "scans").glob("*.bag"))) as bag:
        topics = [connection for connection in bag.connections if connection.topic == "/scan"]
        for connection, stamp, raw in bag.messages(topics):
            message = bag.deserialize(raw, connection.msgtype)
            angles = message.angle_min, message.angle_increment
            scan = Scan(message.ranges, *angles, message.range_max, message.range_min)
            robot.act((0, 0, 0), scan=scan, time=stamp / 1e9)
            tracks.append(robot.forecast[:, 0, :2])
            returns.append(scan.points((0, 0, 0)))
    walked, walls = np.vstack(tracks), walls_of(robot.map)
    assert len(walked) > 2000
    assert np.mean(np.linalg.norm(walked[:, None] - walls, axis=2).min(axis=1) < 0.15) < 0.05
    assert np.sum(np.hypot(*walls.T) < 3.5) < 25, "only what is standing there at the end"

    cells = np.vstack([np.unique(np.round(points * 10), axis=0) for points in returns])
    cells, scans = np.unique(cells, axis=0, return_counts=True)
    true_walls, covered = KDTree(cells[scans > len(returns) / 5] / 10), []
    for people, points in zip(tracks, returns, strict=True):
        walkers = points[true_walls.query(points)[0] > 0.25]
        covered.extend(KDTree(people).query(walkers)[0] < 0.5)
    assert np.mean(covered) > 0.95
    assert np.mean(true_walls.query(walked)[0] < 0.15) < 0.01
    assert np.sum(true_walls.query(walls)[0] > 0.25) < 25


LOADS_NOTHING = """
from numba.core import event
import sidestep
from sidestep.world.floor.laser import Laser
from tests.robot.floors import new_robot, run, two_rooms

laser = Laser(two_rooms(1.0))
laser.scan((1, 1, 0))
first = sidestep.Robot((0, 0))
with event.install_recorder("numba:compiler_lock") as loads:
    for robot, sensor in (new_robot((8, 3)), laser), (new_robot((8, 3), map=two_rooms(0.9)), None):
        run(robot, (3, 3), 8, lambda _: [(5, 3)], sensor, delay=1)
        robot.map, robot.route
    run(new_robot((5, 0), "holonomic"), (0, 0), 8, lambda _: [(2, y / 2) for y in range(-20, 20)])
assert not loads.buffer
"""


def python(*arguments):
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, *arguments], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_once_a_robot_is_made_no_kernel_is_loaded():
    python("-c", LOADS_NOTHING)


def test_the_example_drives_in_ir_sim():
    pytest.importorskip("irsim")
    assert "arrived: True, touched: False" in python("examples/ir_sim_robot.py", "--headless")
