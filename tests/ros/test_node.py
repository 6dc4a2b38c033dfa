"""`sidestep ros` against real `rclpy`, with the robot simulated in this process: `make test-ros`.

Discovery multicasts, so these run only in a network namespace that holds nothing but loopback.
"""

import contextlib
import math
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from sidestep import load_map
from sidestep.formats.ros import from_occupancy_grid, planar_pose
from sidestep.world.floor.site import Site
from tests.robot.floors import room
from tests.ros.turtlebot import TurtleBot

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    pytest.skip("`make test-ros` runs these apart from the network", allow_module_level=True)
rclpy = pytest.importorskip("rclpy")
UNGENERATED = "`make test-ros DATA=FOLDER` generates it from the definitions in FOLDER/ros2"
tf2 = pytest.importorskip("tf2_msgs.msg", reason=f"no tf2_msgs: {UNGENERATED}")
nav2 = pytest.importorskip("nav2_msgs.action", reason=f"no nav2_msgs: {UNGENERATED}")

from action_msgs.msg import GoalStatus  # noqa: E402
from geometry_msgs import msg as geometry  # noqa: E402
from lifecycle_msgs.srv import GetState  # noqa: E402
from nav_msgs import msg as navigation  # noqa: E402
from rcl_interfaces.srv import SetParameters  # noqa: E402
from rclpy.action import ActionClient  # noqa: E402
from rclpy.executors import SingleThreadedExecutor  # noqa: E402
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data  # noqa: E402
from sensor_msgs import msg as sensors  # noqa: E402
from std_msgs.msg import String  # noqa: E402
from std_srvs.srv import Trigger  # noqa: E402
from visualization_msgs.msg import MarkerArray  # noqa: E402

KINDS = SimpleNamespace(**vars(geometry) | vars(navigation) | vars(sensors) | vars(tf2))
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
EXAMPLE = Path(__file__).parents[2] / "examples" / "ros" / "params.yaml"
ROOM, ZONE = room(5, 3.5, (2.3, 3, 2.7, 3.5)), room(5, 3.5, (2.2, 0, 2.8, 1.5))
START, DT = (1.0, 0.8, 0.5), 0.05


class Simulator:
    """A TurtleBot in real time, and a Nav2 client. What is `silent` is not sent."""

    def __init__(self, kind, topic="cmd_vel", silent=(), **scanner):
        self.node = node = rclpy.create_node("simulator")
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(node)
        self.bot = TurtleBot(ROOM, START, KINDS, time.time(), **scanner)
        self.silent, self.commands, self.feedback = set(silent), [], []
        node.create_subscription(kind, topic, self.on_command, qos_profile_sensor_data)
        self.plans = self.record(navigation.Path, "plan")
        self.maps = self.record(navigation.OccupancyGrid, "sidestep/map")
        self.people = self.record(MarkerArray, "sidestep/people")
        self.statuses = self.record(String, "sidestep/status")
        self.scans = node.create_publisher(sensors.LaserScan, "scan", qos_profile_sensor_data)
        self.odometry = node.create_publisher(navigation.Odometry, "odom", qos_profile_sensor_data)
        self.tf = node.create_publisher(tf2.TFMessage, "/tf", 100)
        self.goals = node.create_publisher(geometry.PoseStamped, "goal_pose", 1)
        self.latch("/tf_static", self.bot.static_tf())
        self.to_pose = ActionClient(node, nav2.NavigateToPose, "navigate_to_pose")
        self.through = ActionClient(node, nav2.NavigateThroughPoses, "navigate_through_poses")
        node.create_timer(DT, self.step)

    def record(self, kind, topic):
        heard = []
        self.node.create_subscription(kind, topic, heard.append, 10)
        return heard

    def latch(self, topic, message):
        self.node.create_publisher(type(message), topic, LATCHED).publish(message)

    def on_command(self, message):
        twist = getattr(message, "twist", message)
        self.commands.append((twist.linear.x, twist.angular.z))

    def step(self):
        bot = self.bot
        bot.drive(self.commands[-1] if self.commands else (0, 0), max(time.time() - bot.now, 1e-3))
        odometry, transforms = bot.odometry()
        if "odometry" not in self.silent:
            self.odometry.publish(odometry)
            self.tf.publish(transforms)
        if "localiser" not in self.silent:
            self.tf.publish(bot.localiser_tf())
        if (
            scan := bot.scan(stamped_when_sent=not bot.laser.no_return)
        ) and "scan" not in self.silent:
            self.scans.publish(scan)

    def run(self, seconds, until=lambda: False):
        end = time.monotonic() + seconds
        while time.monotonic() < end and not until():
            self.executor.spin_once(timeout_sec=DT)
        return until()

    def wait(self, future, seconds=10):
        assert self.run(seconds, future.done), self.statuses[-5:]
        return future.result()

    def call(self, kind, name, request):
        client = self.node.create_client(kind, name)
        assert self.run(10, client.service_is_ready)
        return self.wait(client.call_async(request))

    def navigate(self, *goals, frame="map"):
        """The goal's handle, and its result to come."""
        poses = [self.bot.goal(frame, *goal) for goal in goals]
        if len(poses) == 1:
            client, goal = self.to_pose, nav2.NavigateToPose.Goal(pose=poses[0])
        else:
            client, goal = self.through, nav2.NavigateThroughPoses.Goal(poses=poses)
        handle = self.wait(client.send_goal_async(goal, self.feedback.append))
        return handle, handle.get_result_async()

    def is_ready(self):
        is_idle = self.statuses and self.statuses[-1].data.startswith("idle")
        return is_idle and self.to_pose.server_is_ready() and self.through.server_is_ready()

    def is_driven(self):
        return bool(self.commands) and self.commands[-1][0] > 0.1

    def is_stopped(self):
        return self.commands[-1] == (0, 0)

    def is_left_alone(self):
        self.run(1.5)
        count = len(self.commands)
        self.run(1)
        return len(self.commands) == count


@contextlib.contextmanager
def running(folder, arguments, *simulated, **named):
    command = [sys.executable, "-m", "sidestep", "ros", *arguments.split()]
    rclpy.init()
    with subprocess.Popen(command, cwd=folder) as process:
        try:
            simulator = Simulator(*simulated, **named)
            simulator.run(600, lambda: simulator.is_ready() or process.poll() is not None)
            assert simulator.is_ready()
            simulator.run(1.5)
            yield simulator, process
        finally:
            process.kill()
            rclpy.shutdown()


def test_a_turtlebot_4_goes_round_a_keep_out_zone_and_stops_when_cancelled(tmp_path):
    with running(tmp_path, "--model turtlebot4", geometry.TwistStamped) as (simulator, _):
        bot = simulator.bot
        simulator.latch("map", bot.grid(ROOM))
        simulator.latch("keepout_filter_mask", bot.grid(ZONE))
        assert simulator.call(
            Trigger, "lifecycle_manager_navigation/is_active", Trigger.Request()
        ).success
        state = simulator.call(GetState, "bt_navigator/get_state", GetState.Request())
        assert state.current_state.label == "active"
        assert simulator.is_left_alone()
        assert simulator.commands == []

        _, result = simulator.navigate((4, 0.8, 2.0))
        assert simulator.wait(result, 90).status == GoalStatus.STATUS_SUCCEEDED
        assert math.dist(bot.base.pose[:2], (4, 0.8)) < 0.17
        assert abs(math.remainder(bot.base.pose[2] - 2, math.tau)) < 0.15
        assert Site(ZONE, 0.18).least_clearance(np.array(bot.path)) > 0.18
        assert np.abs(np.diff(bot.corrections, axis=0)).max() > 0.05
        first, last = simulator.feedback[2].feedback, simulator.feedback[-1].feedback
        assert first.distance_remaining > 3 > 0.3 > last.distance_remaining
        assert last.current_pose.header.frame_id == "map"
        assert math.dist(planar_pose(last.current_pose.pose)[:2], bot.base.pose[:2]) < 0.1
        assert simulator.is_left_alone()

        handle, result = simulator.navigate((1, 2.5))
        assert simulator.run(15, simulator.is_driven)
        simulator.wait(handle.cancel_goal_async())
        assert simulator.wait(result).status == GoalStatus.STATUS_CANCELED
        assert simulator.is_left_alone()
        assert simulator.is_stopped()
        assert bot.base.pose[0] > 3


def test_a_turtlebot_3_with_no_localiser_is_set_by_parameters(tmp_path):
    arguments = f"--ros-args --params-file {EXAMPLE} -p model:=waffle -p save_map:=room.yaml"
    arguments += " -r cmd_vel:=wheels"
    scanner = {"no_return": 0.0, "range_max": 3.5, "sweep_time": 0.2, "mount": (-0.06, 0, 0)}
    with running(tmp_path, arguments, geometry.Twist, "wheels", {"localiser"}, **scanner) as both:
        simulator, process = both
        refusal = simulator.wait(simulator.navigate((4, 1))[1])
        assert refusal.status == GoalStatus.STATUS_ABORTED
        assert "TF does not join the frame 'map'" in refusal.result.error_msg

        limit = rclpy.Parameter("speed_limit", value=0.15).to_parameter_msg()
        radius = rclpy.Parameter("radius", value=0.1).to_parameter_msg()
        request = SetParameters.Request(parameters=[limit, radius])
        answer = simulator.call(SetParameters, "sidestep/set_parameters", request)
        assert [each.successful for each in answer.results] == [True, False]
        _, replaced = simulator.navigate((3, 0), frame="odom")
        assert simulator.run(10, simulator.is_driven)
        _, result = simulator.navigate((0.8, 0.1), (1.5, 0.3), frame="odom")
        assert simulator.wait(replaced).status == GoalStatus.STATUS_ABORTED
        assert simulator.wait(result, 60).status == GoalStatus.STATUS_SUCCEEDED
        assert max(simulator.commands)[0] == pytest.approx(0.15, abs=0.005)
        remaining = [
            getattr(each.feedback, "number_of_poses_remaining", 2) for each in simulator.feedback
        ]
        assert set(remaining) == {2, 1}
        end = next(plan for plan in reversed(simulator.plans) if plan.poses).poses[-1].pose.position
        assert (end.x, end.y) == pytest.approx((1.5, 0.3), abs=0.05)

        for step in range(25):
            simulator.bot.people = [(4.0, 0.6 + 0.08 * step)]
            simulator.run(0.1)
        assert len(simulator.people[-1].markers) == 3
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0
    for world in (from_occupancy_grid(simulator.maps[-1]), load_map(tmp_path / "room.yaml")):
        assert not world.blocked[world.to_cell((1.0, 0.2))[::-1]]


def test_it_stops_on_stale_input_and_on_exit(tmp_path):
    arguments = (
        "--radius 0.2 --max-speed 0.2 --sweep backward --localise -- --ros-args -r __node:=sidestep"
    )
    with running(tmp_path, arguments, geometry.Twist, silent={"localiser"}) as (simulator, process):
        heard = simulator.record(tf2.TFMessage, "/tf")
        simulator.goals.publish(simulator.bot.goal("map", 3, 0))
        for fault in ("scan", "odometry"):
            assert simulator.run(10, simulator.is_driven)
            simulator.silent.add(fault)
            assert simulator.run(1.5, simulator.is_stopped)
            simulator.run(0.5)
            assert simulator.is_stopped()
            assert f"stopped: the {fault}" in simulator.statuses[-1].data
            simulator.silent.remove(fault)
        assert any(each.transforms[0].header.frame_id == "map" for each in heard)
        _, result = simulator.navigate((3, 0))
        assert simulator.run(10, simulator.is_driven)
        process.terminate()
        assert simulator.wait(result).result.error_msg == "the node was shut down"
        assert simulator.run(2, simulator.is_stopped)
        assert process.wait(20) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--ros-args -p radius:=0.2 -p max_sped:=1", "Did you mean 'max_speed'"),
        ("--radius 0.2 --ros-args --params-file missing.yaml", "ROS refused its arguments"),
        ("--radius 0.2 --max-sped 1", "--max-sped is no option"),
    ],
)
def test_bad_settings_are_explained(cli, arguments, cause):
    done = cli("ros", *arguments.split(), apart=True)
    assert (done.returncode, cause in done.stderr) == (2, True)
