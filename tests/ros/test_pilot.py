"""What the ROS node decides, without ROS."""

import math
from types import SimpleNamespace as Fields

import pytest

from sidestep import SidestepError
from sidestep.adapters.ros.pilot import Pilot
from tests.robot.floors import is_wall, new_robot


def header(time, frame="odom"):
    return Fields(stamp=Fields(sec=int(time), nanosec=round(time % 1 * 1e9)), frame_id=frame)


def odometry(time, x=0.0, heading=0.0):
    turn = Fields(x=0, y=0, z=math.sin(heading / 2), w=math.cos(heading / 2))
    twist = Fields(linear=Fields(x=0, y=0), angular=Fields(z=0))
    pose = Fields(pose=Fields(position=Fields(x=x, y=0), orientation=turn))
    return Fields(header=header(time), child_frame_id="base", pose=pose, twist=Fields(twist=twist))


def scan(time, ranges=(math.inf,) * 201):
    angles = {"angle_min": -1.0, "angle_increment": 0.01, "range_min": 0.1, "range_max": 8.0}
    return Fields(header=header(time, "laser"), ranges=ranges, **angles)


def goal(frame):
    return Fields(header=header(0, frame), pose=Fields(position=Fields(x=3.0, y=0.0)))


def test_goals_are_placed_or_refused():
    pilot = Pilot(new_robot((0, 0)))
    with pytest.raises(SidestepError, match="before any odometry"):
        pilot.on_goal(goal("odom"))
    pilot.on_odometry(odometry(1, x=1, heading=math.pi / 2), 1)
    for frame in ("map", ""):
        with pytest.raises(SidestepError, match="frame"):
            pilot.on_goal(goal(frame))
    assert not pilot.has_goal
    for frame, place in (("/odom", (3, 0)), ("base", (1, 3))):
        pilot.on_goal(goal(frame))
        assert pilot.robot.goal == pytest.approx(place)


def test_a_scan_is_placed_where_the_robot_was_when_it_was_taken():
    pilot = Pilot(new_robot((9, 0)), mount=(0.1, 0, 0))
    pilot.on_odometry(odometry(1.0), 1.0)
    pilot.on_odometry(odometry(1.4, x=0.8, heading=0.4), 1.4)
    pilot.on_scan(scan(1.1, [math.inf] * 100 + [3.0] + [math.inf] * 100), 1.4)
    pilot.command(1.4)
    assert is_wall(pilot.robot.map, (0.2 + 3.1 * math.cos(0.1), 3.1 * math.sin(0.1)), 0.05)


def test_a_holonomic_command_is_in_the_robots_own_frame():
    pilot = Pilot(new_robot((0, 5), "holonomic"))
    for time in (1, 1.1, 1.2):
        pilot.on_odometry(odometry(time, heading=math.pi / 2), time)
        pilot.on_scan(scan(time), time)
        forward, left, turn = pilot.command(time)
    assert forward > 0.1
    assert (left, turn) == pytest.approx((0, 0), abs=0.03)


@pytest.mark.parametrize(
    ("news", "cause"),
    [
        ((odometry(2), None), "the scan is more than"),
        ((odometry(2), scan(1)), "the scan is more than"),
        ((odometry(2), scan(1.1)), "the scan is more than"),
        ((odometry(1), scan(2)), "the odometry is more than"),
        ((odometry(2), scan(2, [math.nan, 0.0])), "every beam"),
        ((odometry(2, x=math.nan), scan(2)), "must be"),
    ],
    ids=["silent", "repeated", "queued", "odometry", "blind", "not a number"],
)
def test_stale_or_faulty_input_stops_it_until_good_input_comes(news, cause):
    pilot = Pilot(new_robot((9, 0)))

    def hear(pose, ranges, now):
        pilot.on_odometry(pose, now)
        if ranges:
            pilot.on_scan(ranges, now)
        return pilot.command(now)

    hear(odometry(1), scan(1), 1)
    with pytest.raises(SidestepError, match=cause):
        hear(*news, 2)
    speeds = [hear(odometry(now), scan(now), now)[0] for now in (2.1, 2.2, 2.3)]
    assert speeds[0] <= 0.1501 < speeds[-1]
