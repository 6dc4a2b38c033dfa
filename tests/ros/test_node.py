"""`sidestep ros` against real `rclpy`, with the robot simulated in this process: `make test-ros`.

Discovery multicasts, so these run only in a network namespace that holds nothing but loopback.
"""

import math
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest

from sidestep import Map, load_map
from sidestep.formats.ros import from_occupancy_grid
from sidestep.world.floor.base import Base
from sidestep.world.floor.laser import Laser

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    pytest.skip("`make test-ros` runs these apart from the network", allow_module_level=True)
rclpy = pytest.importorskip("rclpy")
geometry, navigation, sensors = (
    pytest.importorskip(f"{name}_msgs.msg") for name in ("geometry", "nav", "sensor")
)

DT, GOAL, BOX = 0.05, (5.0, 2.0), (2.75, 2.0)


class Simulator:
    """A room with a box in it, in real time."""

    def __init__(self, stamped):
        blocked = np.zeros((80, 120), bool)
        blocked[30:50, 50:60] = True
        self.laser = Laser(Map(blocked, resolution=0.05))
        self.base = Base((1.0, 2.0, 1.0), differential=True, lag=0.1)
        self.node = node = rclpy.create_node("simulator")
        self.commands, self.plans, self.maps, self.path, self.silent = [], [], [], [], set()
        kind = geometry.TwistStamped if stamped else geometry.Twist
        node.create_subscription(kind, "wheels", self.on_command, 10)
        node.create_subscription(navigation.Path, "plan", self.plans.append, 1)
        node.create_subscription(navigation.OccupancyGrid, "sidestep/map", self.maps.append, 1)
        self.scans = node.create_publisher(sensors.LaserScan, "scan", 1)
        self.odometry = node.create_publisher(navigation.Odometry, "odom", 1)
        self.goals = node.create_publisher(geometry.PoseStamped, "goal_pose", 1)
        node.create_timer(DT, self.step)

    def on_command(self, message):
        twist = getattr(message, "twist", message)
        self.commands.append((twist.linear.x, twist.angular.z))

    def step(self):
        self.path += self.base.drive(self.commands[-1] if self.commands else (0, 0), DT)
        (x, y, heading), scan = self.base.pose, self.laser.scan(self.base.pose)
        odometry = navigation.Odometry(child_frame_id="base_link")
        odometry.header.stamp, odometry.header.frame_id = (
            self.node.get_clock().now().to_msg(),
            "odom",
        )
        pose, twist = odometry.pose.pose, odometry.twist.twist
        pose.position.x, pose.position.y = x, y
        pose.orientation.z, pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)
        twist.linear.x, twist.angular.z = self.base.velocity
        message = sensors.LaserScan(ranges=scan.ranges.tolist(), range_max=scan.range_max)
        message.header.stamp, message.angle_min = odometry.header.stamp, scan.angle_min
        message.angle_increment = 1.0 if "sense" in self.silent else scan.angle_increment
        if "odometry" not in self.silent:
            self.odometry.publish(odometry)
        if "scan" not in self.silent:
            self.scans.publish(message)

    def send_goal(self, frame):
        goal = geometry.PoseStamped()
        goal.header.frame_id, (goal.pose.position.x, goal.pose.position.y) = frame, GOAL
        self.goals.publish(goal)

    def run(self, seconds, until=lambda: False):
        end = time.monotonic() + seconds
        while time.monotonic() < end and not until():
            rclpy.spin_once(self.node, timeout_sec=DT)
        return until()

    def is_driven(self):
        return bool(self.commands) and self.commands[-1][0] > 0.1

    def is_stopped(self):
        return self.commands[-1] == (0, 0)


@pytest.fixture(params=[False, True], ids=["Twist", "TwistStamped"])
def running(request, tmp_path):
    options = ["--radius", "0.25", "--save-map", "room.yaml", *["--stamped"] * request.param]
    command = [sys.executable, "-m", "sidestep", "ros", *options]
    command += ["--", "--ros-args", "-r", "cmd_vel:=wheels"]
    rclpy.init()
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            simulator = Simulator(request.param)
            assert simulator.run(300, simulator.goals.get_subscription_count)
            simulator.run(1.5)
            yield simulator, process
        finally:
            process.kill()
            rclpy.shutdown()


def test_it_refuses_a_strange_frame_then_drives_maps_and_saves(running, tmp_path):
    simulator, process = running
    simulator.send_goal("map")
    simulator.run(1)
    assert simulator.commands == []
    simulator.send_goal("odom")
    assert simulator.run(40, lambda: math.dist(simulator.base.pose[:2], GOAL) < 0.25)
    gaps = (np.abs(np.array(simulator.path) - BOX) - (0.25, 0.5)).clip(0)
    assert np.hypot(*gaps.T).min() > 0.25
    end = simulator.plans[-1].poses[-1].pose.position
    assert (end.x, end.y) == pytest.approx(GOAL)
    process.send_signal(signal.SIGINT)
    assert "Refused: the goal is in frame 'map'" in process.communicate(timeout=20)[1]
    assert process.returncode == 0
    for world in (from_occupancy_grid(simulator.maps[-1]), load_map(tmp_path / "room.yaml")):
        assert world.blocked[world.to_cell(BOX)[::-1]]
        assert not world.blocked[world.to_cell((2.0, 2.0))[::-1]]


def test_it_stops_on_stale_or_faulty_input_and_on_exit(running):
    simulator, process = running
    simulator.send_goal("odom")
    for fault in ("scan", "odometry", "sense"):
        assert simulator.run(10, simulator.is_driven)
        simulator.silent = {fault}
        assert simulator.run(1.5, simulator.is_stopped)
        simulator.run(0.5)
        assert simulator.is_stopped()
        simulator.silent = set()
    assert simulator.run(10, simulator.is_driven)
    process.terminate()
    simulator.run(2)
    assert simulator.is_stopped()
    assert process.wait(20) == 0
