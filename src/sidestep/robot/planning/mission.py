"""The goals that the robot has been given, and how far it has got with them."""

import math

from sidestep.core.grid import Point
from sidestep.robot.constants import PARKING
from sidestep.robot.footprint import Footprint
from sidestep.robot.inputs import Goal, Pose
from sidestep.robot.mapping.floor import Floor
from sidestep.robot.planning.docking import Docking, is_at
from sidestep.robot.planning.leg import Leg
from sidestep.robot.settings import RobotSettings


class Mission:
    """Waypoints are passed, and the last goal is parked at. A patrol has no last goal.

    Attributes:
        goals: Those still to come.
        failure: Why it has given up, or None.
    """

    def __init__(self, settings: RobotSettings, footprint: Footprint) -> None:
        self._settings, self._radius = settings, float(footprint.half_width)
        turning_radius = settings.radius if settings.footprint else 0.0
        self._docking = Docking(turning_radius, settings.reverse)
        self.goals: list[Goal] = []
        self.failure: str | None = None
        self.arrived = self._is_patrol = False
        self._tolerance: float | None = None

    @property
    def point(self) -> Point | None:
        """Where it is heading, unless it is idle or has given up."""
        return (self.goals[0][0], self.goals[0][1]) if self.goals and not self.failure else None

    def assign(self, goals: list[Goal], is_patrol: bool, tolerance: float | None) -> None:
        tolerance = self._settings.tolerance if tolerance is None else tolerance
        self.arrived = self.arrived and (goals, tolerance) == (self.goals, self._tolerance)
        self.goals, self._is_patrol, self._tolerance = goals, is_patrol, tolerance
        self.failure = None

    def next_leg(self, pose: Pose, floor: Floor, reach: float, is_at_rest: bool) -> Leg | None:
        """What to do now, if anything. A waypoint is passed within `reach` of the robot's edge."""
        point = self.point
        if point and len(self.goals) > 1 and math.dist(pose[:2], point) <= self._radius + reach:
            self.goals = self.goals[1:] + self.goals[:1] * self._is_patrol
            point = self.point
        if point is None:
            return None
        if len(self.goals) > 1:
            return Leg(point, onward=(self.goals[1][0], self.goals[1][1]))
        goal, parking = self.goals[0], PARKING * self._radius
        if len(goal) == 2 and self._tolerance is None:
            self.arrived = self.arrived or math.dist(pose[:2], point) <= self._radius
            return Leg(point, parking if self._settings.is_differential else 0.0, self.arrived)
        tolerance = self._tolerance or parking
        self.arrived = self.arrived or (is_at_rest and is_at(pose, goal, tolerance))
        return self._docking.leg(pose, goal, tolerance, floor, self.arrived)
