"""`sidestep.Robot`: a pose, laser scans or detections in, and a velocity out."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import fields
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sidestep.core import checks
from sidestep.core.copying import CopiesDeeply
from sidestep.core.errors import SidestepError
from sidestep.core.grid import Point
from sidestep.core.map import Map
from sidestep.core.occupancy import OccupancyMap
from sidestep.jit.kernels import Array
from sidestep.robot.control.controller import Controller, Response
from sidestep.robot.explanation import Explanation
from sidestep.robot.footprint import new_footprint
from sidestep.robot.inputs import Goal, Pose, as_goal, as_goals, as_point
from sidestep.robot.mapping.clearance import free_share
from sidestep.robot.mapping.floor import flags_at
from sidestep.robot.perception import Perception
from sidestep.robot.planning.encounter import Encounter
from sidestep.robot.planning.leg import Leg
from sidestep.robot.planning.mission import Mission
from sidestep.robot.planning.route import Route
from sidestep.robot.scan import Scan
from sidestep.robot.settings import RobotSettings, checked
from sidestep.robot.speed_mask import SpeedMask
from sidestep.robot.status import Report, Status

People = Mapping[Any, Sequence[float]] | ArrayLike


class Robot(CopiesDeeply):
    """Drives to a goal among walls and people. Units are metres, seconds and radians.

    Args:
        goal: `(x, y)`, `(x, y, heading)` or None. Once there it stays, and steps aside for people.
        seed: Of the search for plans.
        map: A map with a scale, whose walls it will go round.
        keep_out: Another, whose walls it never enters, whatever it sees.
        speed_mask: Zones with speed limits.

    `RobotSettings` describes the other arguments.
    """

    __slots__ = (
        "__weakref__",
        "_controller",
        "_encounter",
        "_leg",
        "_mission",
        "_perception",
        "_route",
        "_settings",
    )

    def __init__(
        self,
        goal: Sequence[float] | None,
        radius: float = RobotSettings.radius,
        person_radius: float = RobotSettings.person_radius,
        max_speed: float = RobotSettings.max_speed,
        max_accel: float | None = RobotSettings.max_accel,
        dt: float = RobotSettings.dt,
        seed: int = 0,
        map: Map | None = None,
        caution: float = RobotSettings.caution,
        *,
        drive: str = RobotSettings.drive,
        max_turn_rate: float = RobotSettings.max_turn_rate,
        max_turn_accel: float | None = RobotSettings.max_turn_accel,
        reverse: bool = RobotSettings.reverse,
        personal_space: float = RobotSettings.personal_space,
        footprint: ArrayLike | None = RobotSettings.footprint,
        tolerance: float | None = RobotSettings.tolerance,
        give_up_after: float | None = RobotSettings.give_up_after,
        localise: bool = RobotSettings.localise,
        correct_map: bool = RobotSettings.correct_map,
        keep_out: Map | None = None,
        speed_mask: SpeedMask | None = None,
    ) -> None:
        given, seed = locals(), checks.as_seed(seed)
        settings = RobotSettings(**{each.name: given[each.name] for each in fields(RobotSettings)})
        shape = new_footprint(settings.radius, settings.footprint, settings.is_differential)
        self._settings, self._controller = settings, Controller(settings, shape, seed)
        self._perception = Perception(
            shape,
            settings.person_radius,
            settings.dt,
            map,
            keep_out,
            settings.localise,
            settings.correct_map,
        )
        self._mission = Mission(settings, shape)
        self._encounter = Encounter(shape, settings.max_speed, seed)
        horizon = float(self._controller.times[-1])
        self._route = Route(self._perception.layers, shape, settings.max_speed, horizon)
        self.set_speed_mask(speed_mask)
        self.reset(goal)
        _load_kernels()

    def act(
        self,
        position: Sequence[float],
        people: People | None = None,
        velocity: Point | None = None,
        time: float | None = None,
        scan: Scan | Sequence[Scan | None] | None = None,
    ) -> Point:
        """The command to hold until the next call: `(vx, vy)` in the map's frame, or `(v, w)`.

        Args:
            position: `(x, y, heading)`. A holonomic disc without a scan needs only `(x, y)`.
            people: Those detected, as `{id: (x, y)}` or, without ids, a sequence of `(x, y)`.
            velocity: As measured, in the terms of a command. By default, the last command.
            time: Seconds on any clock that does not go back. By default, `dt` after the last call.
            scan: If there is a new one. A list has a place for each sensor.

        Raises:
            Unreachable: A given map leaves no way to the goal, and there has been no scan.
            SidestepError: An argument is faulty. Neither error changes the robot.
        """
        perception, controller, route = self._perception, self._controller, self._route
        needs_heading = self._settings.is_differential or self._settings.footprint is not None
        reading = perception.read(position, people, scan, time, needs_heading)
        measured = None if velocity is None else as_point(velocity, "velocity")
        if not any(reading.scans) and self._mission.point:
            route.check(reading.pose[:2], self._mission.point)

        perception.observe(reading)
        controller.observe(perception.pose, measured, perception.clock)
        perception.foresee(controller.times)
        self._leg = leg = self._plan()
        if leg is None or perception.fault or controller.limits.limit == 0:
            return controller.brake()
        return controller.steer(leg, route, self._encounter, perception)

    def _plan(self) -> Leg | None:
        """Choose where to head, and bring the route there up to date. None if it is to rest."""
        perception, controller, route = self._perception, self._controller, self._route
        mission, pose, here = self._mission, perception.pose, perception.pose[:2]
        reach = controller.stride + route.allowance
        leg = mission.next_leg(pose, perception.floor, reach, controller.is_at_rest)
        if leg is None:
            return None
        leg = self._encounter.redirect(leg, route, perception, controller.times)
        route.follow(here, leg)
        if mission.arrived or controller.limits.limit == 0:
            route.progress.restart()
        route.progress.stretch = controller.now.stretch
        route.mind_standers(here, leg, perception.tracker, perception.clock.elapsed)
        if route.progress.stuck > (self._settings.give_up_after or math.inf):
            mission.failure = f"no headway for {route.progress.stuck:.0f} s: {self.reason}"
            return None
        return leg

    def reset(self, goal: Sequence[float] | None, forget_map: bool = False) -> None:
        """Begin a new trip, from rest. Tracks are dropped, and what was learned is kept.

        `forget_map` also drops what scans have shown, which leaves any map that was given.
        """
        goals = [] if goal is None else [self._as_goal(goal)]
        self._perception.begin(len(self.times), checks.flag(forget_map, "forget_map"))
        self._controller.begin()
        self._encounter.begin()
        self.cancel()
        self._mission.assign(goals, False, None)

    def set_goal(self, goal: Sequence[float], tolerance: float | None = None) -> None:
        """Head for another goal, at any speed and as often as you like."""
        self._assign([self._as_goal(goal)], False, tolerance)

    def set_waypoints(
        self, goals: Sequence[Sequence[float]], patrol: bool = False, tolerance: float | None = None
    ) -> None:
        """Pass each goal in turn and stop at the last or, on a `patrol`, go round for ever."""
        goals = [self._as_goal(goal) for goal in as_goals(goals)]
        self._assign(goals, checks.flag(patrol, "patrol"), tolerance)

    def cancel(self) -> None:
        """Drop the goals. The next commands brake, and then keep it at rest."""
        self._mission.assign([], False, None)
        self._encounter.forget()
        self._route.begin()
        self._leg = None

    def set_speed_limit(self, speed: float | None) -> None:
        """Slow to this many metres a second. Zero holds it still, and None lifts the limit."""
        limit = None if speed is None else checks.real_number(speed, "the speed limit", 0, math.inf)
        self._controller.limits.limit = limit

    def set_speed_mask(self, mask: SpeedMask | None) -> None:
        if mask is not None and not isinstance(mask, SpeedMask):
            raise SidestepError(
                f"speed_mask must come from load_speed_mask, not be a {type(mask).__name__}"
            )
        self._controller.limits.mask = mask

    def set_map(self, map: Map | None, keep_out: Map | None = None) -> None:
        """Replace both given maps. Scans, tracks and goals are kept."""
        self._perception.set_map(map, keep_out)

    @property
    def settings(self) -> RobotSettings:
        """As given. To change one, make another robot."""
        return self._settings

    @property
    def speed_limit(self) -> float | None:
        return self._controller.limits.limit

    @property
    def goal(self) -> Goal | None:
        """What it is heading for now."""
        return next(iter(self._mission.goals), None)

    @property
    def waypoints(self) -> list[Goal]:
        """The goals that are still to come, from `goal` on."""
        return list(self._mission.goals)

    @property
    def arrived(self) -> bool:
        """Whether it has been over its last goal. With a heading or a tolerance, stopped there."""
        return self._mission.arrived

    @property
    def waiting(self) -> bool:
        """Whether it is keeping still because its way is blocked, or is not yet planned."""
        return self._leg is not None and (self._route.is_waiting or self._encounter.is_aside)

    @property
    def status(self) -> Status:
        """What it is doing, in a word or two."""
        return self._report().status

    @property
    def reason(self) -> str:
        """Why, in a sentence."""
        return self._report().reason

    @property
    def waiting_for(self) -> Point | None:
        """The place of the person or the wall that holds it up."""
        return self._report().waiting_for

    @property
    def pose(self) -> Pose:
        """Where it believes that it is."""
        return self._perception.believed

    @property
    def map(self) -> OccupancyMap | None:
        """The walls as they are now believed to be. None until there is a map or a scan."""
        return self._perception.layers.occupancy()

    @property
    def route(self) -> Array:
        """`(x, y)` along the way that it means to take, up to the goal or anything in the way."""
        if self._leg is None:
            return np.zeros((0, 2))
        return self._route.points(self._perception.pose[:2], self._leg.point)

    @property
    def distance_remaining(self) -> float:
        """Metres along `route`, and then straight through the rest of `waypoints`."""
        here = [self._perception.pose[:2]] if len(self.plan) else []
        places = [*here, *self.route.tolist(), *(goal[:2] for goal in self._mission.goals)]
        return sum((math.dist(*ends) for ends in pairwise(places)), 0.0)

    @property
    def times(self) -> Array:
        """The seconds ahead to which `plan` and `forecast` refer, from 0."""
        return np.array(self._controller.times)

    @property
    def plan(self) -> Array:
        """`(x, y)` for each of `times`: the path that the last command begins."""
        return self._controller.plan.copy()

    @property
    def forecast(self) -> Array:
        """`(x, y, standard deviation)` for each `[tracked person, one of times]`."""
        return self._perception.forecast[:, :, :3].copy()

    @property
    def radii(self) -> Array:
        """The radius of the person in each row of `forecast`."""
        return self._perception.forecast[:, 0, 3].copy()

    @property
    def tracked(self) -> list[Hashable | None]:
        """The id of the person in each row of `forecast`, or None where there was none."""
        return self._perception.names()

    @property
    def calibration(self) -> dict[float, dict[float, float]]:
        """For each lead time, the share of people found inside its 50%, 90% and 99% discs."""
        return self._perception.calibration()

    @property
    def response(self) -> Response:
        """What the measured velocities have shown of the base."""
        return self._controller.response

    def _as_goal(self, value: Any) -> Goal:
        goal, layers = as_goal(value, self._settings.is_differential), self._perception.layers
        if layers.given is not None and not layers.floor.state.scanned:
            layers.given.to_cell((goal[0], goal[1]))
        return goal

    def _assign(self, goals: list[Goal], is_patrol: bool, tolerance: float | None) -> None:
        """A goal that has moved by less than the robot's radius is still the same trip."""
        tolerance, before = checked("tolerance", tolerance), self._mission.point
        if before is None:
            self._route.progress.restart()
        if before is None or math.dist(before, goals[0][:2]) > self._settings.radius:
            self._encounter.forget()
            self._leg = None
        self._mission.assign(goals, is_patrol, tolerance)

    def _report(self) -> Report:
        parts = self._perception, self._mission, self._encounter, self._route, self._controller
        return Explanation(*parts, self._leg).report()


_is_loaded = False


def _load_kernels() -> None:
    """Have a robot of no consequence use every kernel, so that none is loaded in mid-trip."""
    global _is_loaded
    if not _is_loaded:
        _is_loaded = True
        robot = Robot((2.0, 0.0))
        robot.act((0, 0, 0), velocity=(0, 0), scan=Scan([1.0, 1.0], 2, 0.1, 2))
        robot.set_map(None, Map(np.ones((1, 1), bool), resolution=1.0))
        robot.set_goal((1e6, 0.0))
        robot.act((0, 0))
        robot.cancel()
        robot.act((0, 0))
        free_share(robot._perception.floor, 0.0, 0.0, 1.0, 0.0, 0.0)
        flags_at(robot._perception.floor, 0.0, 0.0)
