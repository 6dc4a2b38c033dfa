"""`sidestep.Robot`: positions and detections in, a velocity out."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sidestep.agent.clock import Clock
from sidestep.agent.robot_inputs import Identities, as_detections, as_point
from sidestep.avoid.sampling.rollout import SITUATION, limit
from sidestep.avoid.sampling.steering import new_search, sluggishness, steer
from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.grid import Point
from sidestep.core.map import Map
from sidestep.jit.kernels import Array, new_record
from sidestep.planning.floor_route import Route
from sidestep.predict.association import new_matching
from sidestep.predict.metric.forecasting import (
    LEADS,
    LEVELS,
    new_forecaster,
    update_forecasts,
    write_forecasts,
)
from sidestep.predict.metric.tracking import (
    live_tracks,
    new_tracker,
    standing_people,
    update_tracks,
)

UNLIMITED = 1e6  # m/s^2
FIRST_CAPACITY = 32  # tracks

People = Mapping[Any, Sequence[float]] | ArrayLike


class Robot:
    """A holonomic disc that crosses a crowd. Units are metres and seconds.

    Args:
        goal: Where to go. Once there it stays, and steps aside for people.
        radius, person_radius: Of the discs that must not touch.
        max_speed: No command is faster.
        max_accel: No command differs from the last by more than this allows. None for no limit.
        dt: The time between calls to `act`.
        seed: Of the search for plans.
        map: A map with a scale, whose walls it will go round.
        caution: Scales the delay that it accepts to avoid a risk.
    """

    def __init__(
        self,
        goal: Point,
        radius: float = 0.3,
        person_radius: float = 0.2,
        max_speed: float = 1.5,
        max_accel: float | None = None,
        dt: float = 0.2,
        seed: int = 0,
        map: Map | None = None,
        caution: float = 1.0,
    ) -> None:
        radius = checks.real_number(radius, "radius", 0.001, 100)
        max_speed = checks.real_number(max_speed, "max_speed", 0.001, 100)
        self._dt = checks.real_number(dt, "dt", 1e-4, 10)
        self._max_accel = (
            None if max_accel is None else checks.real_number(max_accel, "max_accel", 0.001, 1e5)
        )
        self._now = new_record(
            SITUATION,
            radius=radius,
            contact=radius + checks.real_number(person_radius, "person_radius", 0, 100),
            max_speed=max_speed,
            stretch=sluggishness(max_speed, self._max_accel or UNLIMITED),
            caution=checks.real_number(caution, "caution", 0, 1000),
        )
        if map is not None and not isinstance(map, Map):
            raise SidestepError(
                "map must be load_map(path) or Map(blocked, resolution=...), "
                f"not a {type(map).__name__}"
            )
        self._search = new_search(self._dt, self._now["stretch"], checks.as_seed(seed))
        self._route = Route(self._now, map)
        self._tracker = new_tracker(FIRST_CAPACITY)
        self._forecaster = new_forecaster(FIRST_CAPACITY)
        self.reset(goal)

    def reset(self, goal: Point) -> None:
        """Begin a new trip, from rest. Tracks are dropped, and what was learned is kept."""
        self._route.begin(as_point(goal, "goal"))
        self._velocity = (0.0, 0.0)
        self._clock, self._identities = Clock(self._dt), Identities()
        self._tracker.state["used"], self._tracker.state["watched"] = 0, 0.0
        self._search.best[:] = 0
        self._forecast = np.zeros((0, len(self.times), 3))
        self._has_plan = False

    def act(
        self,
        position: Point,
        people: People | None = None,
        velocity: Point | None = None,
        time: float | None = None,
    ) -> Point:
        """The velocity to hold until the next call.

        Args:
            position: Where the robot is.
            people: Those detected, as `{id: (x, y)}` or, without ids, a sequence of `(x, y)`.
            velocity: As measured. By default, the last command.
            time: Seconds on any clock that does not go back. By default, `dt` after the last call.

        Raises:
            Unreachable: The map leaves no way to the goal for a robot of this radius.
            SidestepError: An argument is faulty. Neither error changes the robot.
        """
        position, detections = as_point(position, "position"), as_detections(people)
        velocity = self._velocity if velocity is None else as_point(velocity, "velocity")
        time = self._clock.check(time)
        self._route.place(position)
        self._clock.tick(time)
        self._observe(detections, self._identities.number(people, len(detections)))
        if self._route.has_stalled(self._clock.elapsed):
            self._route.go_round(position, standing_people(self._tracker))
        self._set_motion(velocity)
        self._velocity = steer(self._search, self._now, self._route.floor, self._forecast)
        self._has_plan = True
        return self._velocity

    @property
    def goal(self) -> Point:
        return self._route.goal

    @property
    def arrived(self) -> bool:
        """Whether the goal has been under the robot's disc, at a call since the last `reset`."""
        return self._route.arrived

    @property
    def times(self) -> Array:
        """The seconds ahead to which `plan` and `forecast` refer, from 0."""
        return np.array(self._search.paths["times"])

    @property
    def plan(self) -> Array:
        """`(x, y)` for each of `times`: the path that the last command begins."""
        paths = self._search.paths
        offsets = np.column_stack([paths["path_x"][:, 0], paths["path_y"][:, 0]]).astype(np.float64)
        return offsets + np.array([self._now.x, self._now.y]) if self._has_plan else offsets[:0]

    @property
    def forecast(self) -> Array:
        """`(x, y, standard deviation)` for each `[tracked person, one of times]`."""
        return self._forecast.copy()

    @property
    def tracked(self) -> list[Hashable | None]:
        """The id of the person in each row of `forecast`, or None where there was none."""
        return self._identities.names(live_tracks(self._tracker)["id"])

    @property
    def calibration(self) -> dict[float, dict[float, float]]:
        """For each lead time, the share of people found inside its 50%, 90% and 99% discs."""
        return {
            float(lead): dict(
                zip(LEVELS.tolist(), (score["inside"] / score["count"]).tolist(), strict=True)
            )
            for lead, score in zip(LEADS, self._forecaster.scores, strict=True)
            if score["count"]
        }

    def _observe(self, detections: Array, ids: Array) -> None:
        self._make_room(2 * len(detections))
        update_tracks(self._tracker, self._clock.elapsed, detections, ids)
        update_forecasts(self._forecaster, self._tracker)
        times = self._search.paths["times"]
        forecast = np.empty((self._tracker.state["used"], len(times), 3))
        count = write_forecasts(self._forecaster, self._tracker, times, forecast)
        self._forecast = forecast[:count]

    def _make_room(self, tracks: int) -> None:
        if tracks > len(self._tracker.tracks):
            tracker, forecaster, capacity = self._tracker, self._forecaster, 3 * tracks // 2
            self._tracker = tracker._replace(
                tracks=np.resize(tracker.tracks, capacity),
                matching=new_matching(capacity, capacity),
            )
            self._forecaster = forecaster._replace(
                latest=np.resize(forecaster.latest, capacity),
                pending=np.resize(forecaster.pending, (capacity, len(LEADS))),
            )

    def _set_motion(self, velocity: Point) -> None:
        now, clock = self._now, self._clock
        now["period"], now["hold"] = clock.period, clock.hold
        now["vx"], now["vy"] = within_limit = limit(*velocity, now["max_speed"])
        if self._max_accel is None:
            now["accel"] = now["change"] = UNLIMITED
        else:  # shedding any excess speed comes first
            allowed = self._max_accel * min(clock.elapsed, clock.dt)
            now["change"] = max(allowed - math.dist(velocity, within_limit), 0.0)
            now["accel"] = self._max_accel * clock.duty
