"""From a leg and a route to a command: the Python side of the controller's kernels."""

import math
from typing import NamedTuple

import numpy as np

from sidestep.core.grid import Point
from sidestep.jit.kernels import Array, in_python
from sidestep.robot.clock import Clock
from sidestep.robot.constants import AT_REST, SHORTEST_STEP, STEP_LENGTHS, STILL, WEIGHTS
from sidestep.robot.control.braking import near_returns
from sidestep.robot.control.identification import Identification, commit, learn_base, note_command
from sidestep.robot.control.motion import UNLIMITED, sizes
from sidestep.robot.control.search import CHOSEN, UNHINDERED, brake, new_search, steer
from sidestep.robot.control.situation import Oncoming, Situation, Weights
from sidestep.robot.control.speed_limits import Slowing, SpeedLimits
from sidestep.robot.footprint import Footprint
from sidestep.robot.inputs import Pose
from sidestep.robot.perception import Perception
from sidestep.robot.planning.encounter import Encounter
from sidestep.robot.planning.leg import Leg
from sidestep.robot.planning.route import Route
from sidestep.robot.settings import RobotSettings


class Response(NamedTuple):
    """How a base follows its commands."""

    delay: float  # s
    lag: float  # s
    deadband: tuple[float, float]  # of each part of a command


def sluggishness(speed: float, accel: float) -> float:
    """The seconds to move a metre from rest, which stretch how far ahead a robot must look."""
    speed = min(max(speed, AT_REST), math.sqrt(2 * accel))
    return max(1 / speed + speed / (2 * accel), 1.0)


class Controller:
    """Learns the base, and chooses its commands.

    Attributes:
        now: What the last decision rested on.
        slowing: The speed limit that it kept to.
        is_at_rest: The base has stopped, and is not being told to move.
    """

    def __init__(self, settings: RobotSettings, footprint: Footprint, seed: int) -> None:
        self._settings, self._search, self._bank = settings, new_search(seed), Identification.new()
        self.limits = SpeedLimits(settings.max_speed)
        self.now = Situation.new(
            footprint=footprint,
            weights=Weights.new(**WEIGHTS),
            caution=settings.caution,
            person_radius=settings.person_radius,
            personal_space=settings.personal_space,
        )
        model, turns = self.now.model, settings.is_differential
        model.is_differential, model.has_reverse_gear = turns, turns and settings.reverse
        model.top[:] = settings.max_speed, settings.max_turn_rate if turns else settings.max_speed
        self._stretch_for(settings.max_speed)
        self.begin()

    def begin(self) -> None:
        """Start from rest, and keep what was learned of the base."""
        self._bank.count, self._command, self.is_at_rest = 0, (0.0, 0.0), True
        self._search.best[:] = 0
        self.limits.begin()
        self._planned, self.slowing = np.zeros((0, 2)), Slowing(self._settings.max_speed, "")

    def observe(self, pose: Pose, measured: Point | None, clock: Clock) -> None:
        """Set where the robot is, and how it will be moving when the next command takes effect."""
        now, model, paths = self.now, self.now.model, self._search.paths
        self._keep_time(clock)
        if measured is not None:
            learn_base(self._bank, model, *measured, clock.elapsed)
        velocity = measured or self._command
        now.x, now.y = pose[:2]
        now.start[:] = commit(self._bank, model, pose, *velocity)
        if self.limits.cruise not in (self._cruise, 0):
            self._stretch_for(self.limits.cruise)
        paths.times[1:] = paths.steps[1:] + model.delay * model.period
        self.is_at_rest = self._is_still(velocity) and self._is_still(self._command, model.deadband)

    def steer(self, leg: Leg, route: Route, encounter: Encounter, perception: Perception) -> Point:
        """The command that begins the best plan."""
        now, floor = self.now, perception.floor
        now.latency, now.swerve_rate = perception.latency, perception.swerve_rate()
        path = np.vstack([(now.x, now.y), self._planned[1:]])
        self.slowing, now.model.escape_speed = self.limits.along(path, now, perception)
        now.model.speed_limit = self.slowing.speed
        now.impatience = route.progress.impatience if floor.state.walled else 0.0
        self._aim(leg, route)
        self._mind(encounter)
        returns = np.empty_like(perception.returns)
        returns = returns[: near_returns(now, perception.returns, floor.state.spacing / 2, returns)]
        field = route.planner.field
        command = steer(self._search, now, floor, field, perception.forecast, returns)
        self._planned = self._path(CHOSEN)
        return self._send(command)

    def brake(self) -> Point:
        """The command that slows it as fast as its limits allow."""
        self._search.best[:] = 0
        self._planned = np.tile((self.now.x, self.now.y), (len(self.times), 1))
        return self._send(brake(self.now))

    @property
    def times(self) -> Array:
        return self._search.paths.times

    @property
    def plan(self) -> Array:
        return self._planned

    @property
    def stride(self) -> float:
        """The metres that it goes in a cycle, at its last command."""
        return in_python(sizes)(self.now.model, *self._command)[0] * self.now.model.period

    @property
    def response(self) -> Response:
        model = self.now.model
        first, second = model.deadband.tolist()
        return Response(float(model.delay * model.period), float(model.lag), (first, second))

    def hindrance(self, forecast: Array) -> int | None:
        """The row of the person for whom the last plan loses time, if it does."""
        if (
            not len(forecast)
            or self._search.best[0].delay < self._search.unhindered.delay + SHORTEST_STEP
        ):
            return None
        offsets = forecast[:, :, :2] - self._path(UNHINDERED)
        gaps = (np.linalg.norm(offsets, axis=2) - forecast[:, :, 2] - forecast[:, :, 3]).min(axis=1)
        return int(gaps.argmin()) if gaps.min() < 2 * self.now.footprint.radius else None

    def _stretch_for(self, cruise: float) -> None:
        """Look as far ahead as a robot with this top speed must. The first steps stay short."""
        self._cruise, paths = cruise, self._search.paths
        self.now.stretch = stretch = sluggishness(cruise, self._settings.max_accel or UNLIMITED)
        stretches = stretch ** np.linspace(0, 2, len(STEP_LENGTHS)).clip(0, 1)
        spans = np.maximum(STEP_LENGTHS * SHORTEST_STEP * stretches, self._settings.dt)
        paths.times[1:] = paths.steps[1:] = spans.cumsum()

    def _keep_time(self, clock: Clock) -> None:
        """Set the limits that depend on the rhythm of the calls."""
        settings, model = self._settings, self.now.model
        model.period, model.hold = clock.period, clock.hold
        second = settings.max_turn_accel if settings.is_differential else settings.max_accel
        limits, since, duty = (settings.max_accel, second), min(clock.elapsed, clock.dt), clock.duty
        model.accel[:] = [UNLIMITED if most is None else most * duty for most in limits]
        model.change[:] = [UNLIMITED if most is None else most * since for most in limits]

    def _is_still(self, velocity: Point, ignored: Array | float = 0.0) -> bool:
        model = self.now.model
        return bool((np.abs(velocity) <= np.maximum(STILL * model.top, ignored / 2)).all())

    def _aim(self, leg: Leg, route: Route) -> None:
        now, target, radius = self.now, self.now.target, self.now.footprint.half_width
        target.x, target.y = leg.point
        target.is_routed, target.is_backward = route.is_routed, leg.is_backward
        target.is_parked = leg.is_parked or route.is_waiting
        target.has_heading, target.heading = leg.heading is not None, leg.heading or 0.0
        target.is_waypoint, target.final_speed = False, 0.0
        if route.wait_at is not None:
            target.stop_at, target.arrival = route.wait_at, -radius
            return
        target.stop_at, target.arrival = leg.stop_at, radius - leg.stop_at
        if leg.onward is not None:
            # It passes a waypoint at full speed on a straight, and stops at one to turn round.
            (x, y), (next_x, next_y) = leg.point, leg.onward
            bend = math.atan2(next_y - y, next_x - x) - math.atan2(y - now.y, x - now.x)
            target.is_waypoint, target.next_x, target.next_y = True, next_x, next_y
            target.final_speed = now.model.speed_limit * (1 + math.cos(bend)) / 2

    def _mind(self, encounter: Encounter) -> None:
        beside, onward = encounter.beside, encounter.onward
        fields = beside.real, beside.imag, onward.real, onward.imag, encounter.berth
        self.now.oncoming = Oncoming.array([fields])[0]

    def _path(self, lane: int) -> Array:
        paths, now = self._search.paths, self.now
        offsets = np.column_stack([paths.x[0, :, lane], paths.y[0, :, lane]])
        return np.asarray(offsets + np.array([now.x, now.y]))

    def _send(self, command: Point) -> Point:
        note_command(self._bank, *command)
        self._command = command
        return command
