"""The node's topics and timers. Importing this needs `rclpy`."""

import array
import math
import signal
import time
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import LaserScan

from sidestep.adapters.ros import pilot as pilots
from sidestep.core.errors import SidestepError
from sidestep.formats.ros import FREE, OCCUPIED, UNKNOWN

PLAN_PERIOD, MAP_PERIOD = 0.5, 2.0  # s
MOST_POSES = 200  # in a published plan
FAREWELL = 0.2  # s for the last stop to leave, before the node does
ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP")


def spin(pilot: pilots.Pilot, stamped: bool, ros_arguments: list[str]) -> None:
    """Drive until a signal ends it, and command a stop however it ends."""
    # ROS's own handlers would shut the publishers down before the stop could be sent.
    rclpy.init(args=["sidestep", *ros_arguments], signal_handler_options=SignalHandlerOptions.NO)
    endings: list[int] = []
    for ending in signal.Signals:
        if ending.name in ENDINGS:
            signal.signal(ending, lambda number, _: endings.append(number))
    driver = Driver(pilot, stamped)
    try:
        while not endings:
            rclpy.spin_once(driver.node, timeout_sec=pilot.robot.settings.dt)
    finally:
        driver.send(pilots.STOP)
        time.sleep(FAREWELL)
        rclpy.shutdown()


class Driver:
    """Until it has a goal it sends no command, and so leaves the base to others."""

    def __init__(self, pilot: pilots.Pilot, stamped: bool) -> None:
        self.node = node = rclpy.create_node("sidestep")
        self._pilot, self._stamped, self._trouble = pilot, stamped, ""
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._commands = node.create_publisher(TwistStamped if stamped else Twist, "cmd_vel", 1)
        self._plans = node.create_publisher(Path, "plan", 1)
        self._maps = node.create_publisher(OccupancyGrid, "~/map", latched)
        node.create_subscription(LaserScan, "scan", self._on_scan, qos_profile_sensor_data)
        node.create_subscription(Odometry, "odom", self._on_odometry, qos_profile_sensor_data)
        node.create_subscription(PoseStamped, "goal_pose", self._on_goal, 1)
        node.create_timer(pilot.robot.settings.dt, self._drive)
        node.create_timer(PLAN_PERIOD, self._publish_plan)
        node.create_timer(MAP_PERIOD, self._publish_map)
        self._body_frame = ""
        node.get_logger().info("Waiting for a goal")

    def send(self, command: pilots.Twist) -> None:
        twist = Twist()
        twist.linear.x, twist.linear.y, twist.angular.z = command
        message = (
            self._headed(TwistStamped(twist=twist), self._body_frame) if self._stamped else twist
        )
        self._commands.publish(message)

    def _now(self) -> float:
        return float(self.node.get_clock().now().nanoseconds / 1e9)

    def _on_scan(self, message: Any) -> None:
        self._pilot.on_scan(message, self._now())

    def _on_odometry(self, message: Any) -> None:
        self._body_frame = message.child_frame_id
        self._pilot.on_odometry(message, self._now())

    def _on_goal(self, message: Any) -> None:
        try:
            self._pilot.on_goal(message)
        except SidestepError as error:
            self.node.get_logger().error(f"Refused: {error}")

    def _drive(self) -> None:
        if not self._pilot.has_goal:
            return
        try:
            command, trouble = self._pilot.command(self._now()), ""
        except SidestepError as error:
            command, trouble = pilots.STOP, str(error)
        self.send(command)
        if trouble and trouble != self._trouble:
            self.node.get_logger().warning(f"Stopped: {trouble}")
        self._trouble = trouble

    def _publish_plan(self) -> None:
        route, plan = self._pilot.robot.route, self._headed(Path(), self._pilot.frame)
        for x, y in route[
            np.linspace(0, len(route) - 1, min(len(route), MOST_POSES), dtype=int)
        ].tolist():
            pose = PoseStamped(header=plan.header)
            pose.pose.position.x, pose.pose.position.y = x, y
            plan.poses.append(pose)
        self._plans.publish(plan)

    def _publish_map(self) -> None:
        if not self._maps.get_subscription_count() or (world := self._pilot.robot.map) is None:
            return
        grid = self._headed(OccupancyGrid(), self._pilot.frame)
        info, (x, y, yaw) = grid.info, world.origin
        info.resolution, (info.width, info.height) = world.resolution, world.size
        info.origin.position.x, info.origin.position.y = x, y
        info.origin.orientation.z, info.origin.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        cells = np.full(world.blocked.shape, FREE, np.int8)
        cells[world.blocked], cells[world.unknown] = OCCUPIED, UNKNOWN
        grid.data = array.array("b", cells[::-1].tobytes())
        self._maps.publish(grid)

    def _headed(self, message: Any, frame: str) -> Any:
        message.header.stamp, message.header.frame_id = self.node.get_clock().now().to_msg(), frame
        return message
