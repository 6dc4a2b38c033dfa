"""What the ROS node decides, without ROS."""

import math

import numpy as np
import pytest

from sidestep import SidestepError
from sidestep.adapters.ros.frames import Frames, compose
from sidestep.adapters.ros.pilot import Outcome, Pilot
from sidestep.adapters.ros.scans import Mount, Scanner, find_mount, sweep_start
from sidestep.adapters.ros.settings import NodeSettings
from sidestep.world.floor.site import Site
from tests.robot.floors import is_wall, room
from tests.ros.turtlebot import Fields, TurtleBot, place, stamped

ROOM, ZONE = room(6, 4, (2.8, 3.4, 3.2, 4)), room(6, 4, (2.7, 0, 3.3, 2))
START = 1.0, 1.0, 0.5


class Stack:
    """A pilot and a TurtleBot, joined as ROS would join them. What is `silent` is not sent."""

    def __init__(self, silent=(), **settings):
        self.pilot = Pilot(NodeSettings.of({"model": "turtlebot4", "max_speed": 0.5} | settings))
        self.bot, self.silent, self.commands = TurtleBot(ROOM, START), set(silent), []
        if "static" not in self.silent:
            self.pilot.sensors.on_transforms(self.bot.static_tf(), math.inf)
        self.run(0.3)

    def run(self, seconds, trip=None, spoil=lambda message: message):
        bot, sensors = self.bot, self.pilot.sensors
        for _ in range(round(10 * seconds)):
            for _ in range(2):
                bot.drive(self.commands[-1][::2] if self.commands else (0, 0), 0.05)
                odometry, transforms = bot.odometry()
                if "odometry" not in self.silent:
                    sensors.on_odometry(odometry, bot.now)
                    sensors.on_transforms(transforms, bot.now)
                if "localiser" not in self.silent:
                    sensors.on_transforms(bot.localiser_tf(), bot.now)
                if (scan := bot.scan()) and "scan" not in self.silent:
                    sensors.on_scan("scan", spoil(scan), bot.now)
            if (command := self.pilot.command(bot.now)) is not None:
                self.commands.append(command)
            if trip is not None and trip.outcome is not None:
                break

    def begin(self, frame, *goals):
        return self.pilot.begin([self.bot.goal(frame, *goal) for goal in goals], self.bot.now)

    def distance_to(self, *point):
        return math.dist(self.bot.base.pose[:2], point)


def test_it_docks_round_a_keep_out_zone_through_a_jumping_map_frame_and_then_falls_silent():
    stack = Stack()
    stack.pilot.layers.on_grid("map", stack.bot.grid(ROOM))
    stack.pilot.layers.on_grid("keep_out", stack.bot.grid(ZONE))
    stack.run(0.5)
    assert stack.commands == []
    trip = stack.begin("map", (5, 1, 2.0))
    stack.run(40, trip)
    assert trip.outcome is Outcome.ARRIVED
    assert stack.distance_to(5, 1) < 0.17
    assert abs(math.remainder(stack.bot.base.pose[2] - 2, math.tau)) < 0.15
    assert Site(ZONE, 0.18).least_clearance(np.array(stack.bot.path)) > 0.18
    stack.run(1)
    sent = len(stack.commands)
    stack.run(1)
    assert (len(stack.commands), stack.commands[-1]) == (sent, (0, 0, 0))


def test_a_localisers_jumps_are_blended_and_a_leap_moves_the_robot_at_once():
    stack = Stack()
    robot, trip = stack.pilot.robot, stack.begin("map", (5, 1))
    robot.set_speed_limit(0)
    for shift, after_a_cycle in ((0.2, 0.036), (2.0, 2.0)):
        before = robot.pose[0]
        stack.bot.corrections.append(compose((shift, 0, 0), stack.bot.corrections[-1]))
        stack.run(0.1)
        assert robot.pose[0] - before == pytest.approx(after_a_cycle, abs=0.005)
        stack.run(2.5)
        assert robot.pose[0] - before == pytest.approx(shift, abs=0.005)
        assert (robot.goal[:2], len(robot.forecast), trip.outcome) == ((5, 1), 0, None)
    stack.silent.add("localiser")
    stack.run(5.5)
    assert "from 'map' to 'odom' has not come for 5 s" in stack.pilot.status


def test_it_drives_beyond_a_map_that_is_still_being_made():
    stack = Stack()
    stack.pilot.layers.on_grid("map", stack.bot.grid(room(2, 2, (1.5, 0, 2, 2)), value=-1))
    trip = stack.begin("map", (4, 1))
    stack.run(2)
    stack.bot.corrections.append(compose((1, 0, 0), stack.bot.corrections[-1]))  # a loop closes
    stack.run(15, trip)
    assert trip.outcome is Outcome.ARRIVED, stack.pilot.status


def test_a_map_that_comes_again_and_again_from_a_moving_origin_keeps_the_route():
    stack = Stack()
    stack.pilot.layers.on_grid("map", stack.bot.grid(ROOM))
    stack.run(0.5)
    trip, floor = stack.begin("map", (5, 1, 0)), stack.pilot.robot._perception.floor
    for count in range(1, 9):
        message = stack.bot.grid(ROOM)
        message.info.origin.position.x -= 0.013 * count
        stack.pilot.layers.on_grid("map", message)
        stack.run(0.5, trip)
        assert stack.pilot.robot.map.origin[0] == pytest.approx(-0.013 * count, abs=0.025)
    assert stack.pilot.robot._perception.floor is floor
    assert stack.distance_to(*START[:2]) > 1


def test_goals_are_placed_refused_or_replaced():
    stack = Stack(silent={"localiser"})
    first = stack.begin("base_link", (1, 0))
    assert stack.pilot.robot.goal[:2] == pytest.approx((1, 0), abs=0.01)
    for frame, goal, cause in [
        ("map", (1, 1), "TF does not join the frame 'map' to 'odom'"),
        ("", (1, 1), "no frame"),
        ("odom", (math.nan, 1), "finite"),
    ]:
        assert cause in stack.begin(frame, goal).reason
    stack.run(1.5)
    assert stack.pilot.robot.goal[:2] == pytest.approx((1, 0), abs=0.01)
    second = stack.begin("/odom", (1.5, 0), (2, 0.5), (3, 0.5))
    assert (first.outcome, second.outcome) == (Outcome.FAILED, None)
    stack.run(3.5)
    assert 0 < len(second.goals) < 3
    stack.pilot.end(Outcome.CANCELLED)
    stack.run(2)
    assert stack.commands[-1] == (0, 0, 0)
    assert np.abs(np.diff(stack.commands, axis=0))[:, 0].max() < 0.051


def test_it_never_drives_on_a_mount_or_a_mask_that_it_cannot_place():
    stack = Stack(silent={"static", "localiser"}, give_up_after=2)
    trip = stack.begin("odom", (2, 0))
    stack.run(1)
    assert "mount is not known" in stack.pilot.status
    stack.pilot.sensors.on_transforms(stack.bot.static_tf(), math.inf)
    stack.pilot.layers.on_grid("keep_out", stack.bot.grid(ZONE))
    stack.run(2)
    assert set(stack.commands) == {(0, 0, 0)}
    assert (trip.outcome, "'map'" in trip.reason) == (Outcome.FAILED, True)


def _late(message):
    message.header.stamp.sec -= 2
    return message


def _malformed(message):
    message.angle_increment = 1.0
    return message


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("scan", "the scan on 'scan' is more than 0.5 s old"),
        ("odometry", "the odometry is more than 0.5 s old"),
        (_late, "the two clocks differ"),
        (_malformed, "at most one turn"),
    ],
)
def test_stale_or_faulty_input_stops_it_until_good_input_comes(fault, cause):
    stack = Stack()
    trip = stack.begin("map", (5, 3))
    stack.run(2)
    stack.silent = {fault}
    stack.run(1, **{"spoil": fault} if callable(fault) else {})
    assert cause in stack.pilot.status
    assert stack.commands[-1] == (0, 0, 0)
    stack.silent, stopped = set(), len(stack.commands)
    stack.run(1)
    speeds = np.array(stack.commands[stopped - 1 :])[:, 0]
    assert np.diff(speeds).max() < 0.051 < speeds[-1]
    assert trip.outcome is None


def test_odometry_that_restarts_ends_the_trip_but_one_wild_pose_does_not():
    stack = Stack(silent={"localiser"})
    trip = stack.begin("odom", (3.5, 0))
    stack.run(3)
    wild = stack.bot.link("odom", "base_link", (300, 0, 0), lead=0.01)
    stack.pilot.sensors.on_transforms(Fields(transforms=[wild]), stack.bot.now)
    stack.run(1)
    assert trip.outcome is None
    stack.bot.restart_odometry()
    stack.run(2)
    assert (trip.outcome, "odometry started again" in trip.reason) == (Outcome.FAILED, True)
    assert stack.commands[-1] == (0, 0, 0)


def test_with_localise_it_is_its_own_localiser():
    stack = Stack(silent={"localiser"}, localise=True)
    stack.pilot.layers.on_grid("map", stack.bot.grid(ROOM))
    stack.run(0.1)
    assert "send initialpose" in stack.pilot.status
    message = stamped(Fields(), 0, "map")
    place(message.pose.pose.position, message.pose.pose.orientation, START)
    stack.pilot.on_initial_pose(message, stack.bot.now)
    trip = stack.begin("map", (5, 3))
    stack.run(4)
    stack.silent.add("scan")
    stack.run(1)
    stack.silent.remove("scan")
    stack.run(30, trip)
    assert trip.outcome is Outcome.ARRIVED
    assert stack.distance_to(5, 3) < 0.15


def test_a_speed_mask_slows_it():
    stack = Stack()
    stack.pilot.layers.on_grid("speed_mask", stack.bot.grid(room(6, 4, (0, 0, 6, 2)), value=60))
    stack.begin("map", (5, 1))
    stack.run(3)
    assert max(stack.commands)[0] == pytest.approx(0.2, abs=0.01)


def test_a_holonomic_command_is_in_the_robots_own_frame():
    stack = Stack(drive="holonomic")
    stack.bot.base.velocity = 0, 1
    stack.commands.append((0, 0, 1))
    stack.run(1.5)  # someone else turns it on the spot
    stack.commands.append((0, 0, 0))
    stack.run(1)
    stack.begin("base_link", (1, 0))
    stack.run(0.3)
    assert stack.commands[-1] == pytest.approx((0.14, 0, 0), abs=0.04)
    assert is_wall(stack.pilot.robot.map, (0, 2), 0.2)


def test_mounts_come_through_the_whole_tree():
    frames, bot = Frames(), TurtleBot(ROOM, START)
    frames.add(bot.link("base_footprint", "base_link", (0.1, 0, 0)), math.inf)
    frames.add(bot.link("base_footprint", "mast", (0, 0.2, math.pi / 2)), 0)
    frames.add(hanging := bot.link("mast", "laser", (0.3, 0, 0)), math.inf)
    rotation, scan = hanging.transform.rotation, stamped(Fields(), 0, "/laser")
    rotation.x, rotation.w = 1.0, 0.0
    pose, upside_down = find_mount(frames, scan, "base_link", 1)
    assert (pose, upside_down) == (pytest.approx((-0.1, 0.5, math.pi / 2)), True)
    with pytest.raises(SidestepError, match="has not come for"):
        find_mount(frames, scan, "base_link", 60)
    rotation.w = 1.0
    with pytest.raises(SidestepError, match="by 90 degrees"):
        find_mount(frames, scan, "base_link", 1)


@pytest.mark.parametrize(
    ("stamp", "increment", "backward", "first", "step"),
    [
        (9.75, 0.1, False, 9.75, 0.1),
        (9.75, 0.1, True, 9.95, -0.1),
        (10, 0.1, True, 10, -0.1),
        (9.95, -0.1, False, 9.95, -0.1),
    ],
    ids=["as specified", "RPLIDAR", "LDS-01", "a negative increment"],
)
def test_each_drivers_timing(stamp, increment, backward, first, step):
    angles = {"angle_min": -1, "angle_increment": 1, "range_min": 0, "range_max": 5}
    message = Fields(ranges=[1, 2, 3], time_increment=increment, scan_time=0, **angles)
    start = sweep_start(message, stamp, received=10)
    scan = Scanner("scan", backward=backward).read(message, Mount((0, 0, 0), True), start)
    assert (scan.time, scan.time_increment) == pytest.approx((first, step))
    assert (scan.angle_min, scan.angle_increment) == (1, -1)


def test_settings_are_checked():
    settings = NodeSettings.of({"model": "burger", "scans": ["scan", "depth"], "max_speed": 0.1})
    assert (settings.max_speed, settings.no_return) == (0.1, (0, math.inf))
    for given, cause in [
        ({}, "size"),
        ({"radius": 1, "keepout": "a.yaml"}, "Did you mean 'keep_out'"),
        ({"radius": 1, "mount": [0, 0, 0], "scans": ["a", "b"]}, "one scanner"),
        ({"radius": 1, "no_return": "zero"}, "no_return"),
    ]:
        with pytest.raises(SidestepError, match=cause):
            NodeSettings.of(given)
