"""Stopping at a goal, to within a tolerance and facing the right way."""

import math

import numpy as np

from sidestep.core.grid import Point
from sidestep.robot.constants import HEADING_TOLERANCE, PARKING, SQUEEZE
from sidestep.robot.inputs import Goal, Pose
from sidestep.robot.mapping.clearance import clearance_at
from sidestep.robot.mapping.floor import Floor
from sidestep.robot.planning.leg import Leg


class Docking:
    """It drives up to the goal, and then turns on the spot.

    A polygon may have no room to turn there, as at a charger. It then docks first at an entry that
    is in line with the goal, and drives straight in: forward or, if need be, backward.
    """

    def __init__(self, turning_radius: float, may_reverse: bool) -> None:
        """`turning_radius` is zero for a disc, which can turn wherever it can stand."""
        self._turning_radius, self._may_reverse = turning_radius, may_reverse
        self._is_settled = self._is_lined_up = False

    def leg(self, pose: Pose, goal: Goal, tolerance: float, floor: Floor, is_docked: bool) -> Leg:
        point, heading = (goal[0], goal[1]), goal[2] if len(goal) == 3 else None
        length = 0.0 if heading is None else self._run_in(point, heading, floor)
        if heading is None or length == 0:
            return self._settle(pose, point, heading, tolerance, floor, is_docked)
        entry = _along(point, heading, -length)
        detour = math.dist(entry, pose[:2]) + math.dist(pose[:2], point) - abs(length)
        if detour > self._turning_radius:
            self._is_lined_up = False
        elif is_at(pose, (*entry, heading), tolerance) or is_at(pose, goal, tolerance):
            self._is_lined_up = True
        if not self._is_lined_up:
            return self._settle(pose, entry, heading, tolerance, floor, False)
        leg = self._settle(pose, point, heading, tolerance, floor, is_docked)
        is_behind = math.cos(math.atan2(point[1] - pose[1], point[0] - pose[0]) - pose[2]) < 0
        return leg._replace(is_straight=True, is_backward=self._may_reverse and is_behind)

    def _settle(
        self,
        pose: Pose,
        point: Point,
        heading: float | None,
        tolerance: float,
        floor: Floor,
        is_docked: bool,
    ) -> Leg:
        """It aims well within the tolerance, so that a jittery pose does not start it off again."""
        distance, content = math.dist(pose[:2], point), tolerance * (2 if is_docked else 1)
        aim = PARKING * min(tolerance, floor.state.radius)
        self._is_settled = distance <= (content if self._is_settled else 2 * PARKING * tolerance)
        if not self._is_settled:
            return Leg(point, aim, is_parked=distance <= floor.state.radius)
        if heading is not None and is_docked and _turn(pose, heading) < HEADING_TOLERANCE / 2:
            heading = None
        return Leg(point, content, is_parked=True, heading=heading)

    def _run_in(self, point: Point, heading: float, floor: Floor) -> float:
        """The metres to drive from the entry, negative if backward. Zero if there is no entry."""
        radius, state = self._turning_radius, floor.state
        roomy = radius + state.needed - state.radius + SQUEEZE
        if not (radius and state.walled) or clearance_at(floor, *point) >= roomy:
            return 0.0
        for sign in (1, -1) if self._may_reverse else (1,):
            for length in (radius * np.arange(0.5, 5, 0.5)).tolist():
                clearance = clearance_at(floor, *_along(point, heading, -sign * length))
                if clearance < state.needed:
                    break
                if clearance >= roomy and length >= radius:
                    return float(sign * length)
        return 0.0


def is_at(pose: Pose, goal: Goal, tolerance: float) -> bool:
    is_facing = len(goal) == 2 or _turn(pose, goal[2]) <= HEADING_TOLERANCE
    return is_facing and math.dist(pose[:2], goal[:2]) <= tolerance


def _turn(pose: Pose, heading: float) -> float:
    return abs(math.remainder(heading - pose[2], math.tau))


def _along(point: Point, heading: float, length: float) -> Point:
    return point[0] + length * math.cos(heading), point[1] + length * math.sin(heading)
