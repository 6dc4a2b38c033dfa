"""What the robot makes of its senses: its pose, the walls, and a forecast of each mover."""

import math
from collections.abc import Hashable
from typing import Any, Literal, NamedTuple

import numpy as np

from sidestep.core.association import new_matching
from sidestep.core.copying import CopiesDeeply
from sidestep.core.errors import SidestepError
from sidestep.core.map import Map
from sidestep.jit.kernels import Array
from sidestep.jit.records import Rows, resized
from sidestep.robot.beams import Beams
from sidestep.robot.clock import Clock
from sidestep.robot.constants import LEADS, LONGEST_PAUSE, STRIDE_TIME
from sidestep.robot.footprint import Footprint
from sidestep.robot.inputs import MAX_PEOPLE, Identities, Pose, as_detections, as_pose
from sidestep.robot.localising.course import Frame
from sidestep.robot.localising.localiser import Believed, Localiser, Odometry
from sidestep.robot.mapping.evidence import clear_swept, mark_walls
from sidestep.robot.mapping.floor import OPAQUE, SCANNED, SIGHT, Floor
from sidestep.robot.mapping.layers import Layers
from sidestep.robot.scan import Scan, as_scans
from sidestep.robot.sensor import Sensor
from sidestep.robot.tracking.detection import Search, expect_the_hidden, find_movers
from sidestep.robot.tracking.forecasting import (
    LEVELS,
    new_forecaster,
    swerve_rate,
    update_forecasts,
    write_forecasts,
)
from sidestep.robot.tracking.tracker import (
    Detection,
    live_tracks,
    move_tracks,
    new_tracker,
    update_tracks,
)


class Reading(NamedTuple):
    """One call's inputs, checked."""

    pose: Pose
    people: Any
    points: Array  # of the people
    scans: tuple[Scan | None, ...]
    time: float | None


class Fault(NamedTuple):
    """Why the senses cannot be driven by."""

    kind: Literal["blind", "lost"]
    reason: str


class Perception(CopiesDeeply):
    """Localises, maps, tracks and forecasts.

    Attributes:
        pose: To steer by, in the frame of the floor.
        believed: The same with `localise`, and otherwise the position as it was given.
        returns: The `(x, y)` of every sensor's latest returns.
        forecast: `(x, y, standard deviation, radius)` for each `[tracked person, time]`.
    """

    def __init__(
        self,
        footprint: Footprint,
        person_radius: float,
        dt: float,
        map: Map | None = None,
        keep_out: Map | None = None,
        localise: bool = False,
        correct_map: bool = False,
    ) -> None:
        self._footprint, radius = footprint, float(footprint.half_width)
        self.layers = Layers(radius, map, keep_out, correct_map, float(footprint.radius) - radius)
        self._localise = localise
        self._search, self.clock = Search.new(person_radius=person_radius), Clock(dt)
        self._now = 1.0  # s on a clock of its own, which never goes back or leaps
        self.tracker, self._forecaster = new_tracker(0), new_forecaster(0)
        self.pose = self.believed = (0.0, 0.0, 0.0)

    @property
    def floor(self) -> Floor:
        return self.layers.floor

    def begin(self, moments: int, forget_map: bool = False) -> None:
        """Drop the tracks and the sensors, and keep what was learned."""
        if forget_map:
            self.layers.forget_scans()
        self._localiser: Localiser | None = None
        self._identities, self.clock = Identities(), Clock(self.clock.dt)
        self._sensors: list[Sensor] = []
        self.tracker.state.used, self.tracker.state.watched = 0, 0.0
        self.forecast = np.zeros((0, moments, 4))
        self.returns = np.zeros((0, 2))
        self.fault: Fault | None = None

    def set_map(self, map: Map | None, keep_out: Map | None) -> None:
        self.layers.set_maps(map, keep_out, self.pose[:2])

    def read(
        self, position: Any, people: Any, scan: Any, time: Any, needs_heading: bool
    ) -> Reading:
        """Check a call's inputs, and change nothing."""
        scans = as_scans(scan)
        for one in filter(None, scans):
            if (offset := math.hypot(*one.mount[:2])) > self._sight:
                raise SidestepError(
                    f"the scanner's mount is {offset:g} m from the robot, past {self._sight:g} m"
                )
        pose = as_pose(position, needs_heading or self._localise or any(scans))
        return Reading(pose, people, as_detections(people), scans, self.clock.check(time))

    def observe(self, reading: Reading) -> None:
        """Take in one call: localise, then map, then track."""
        self.clock.tick(reading.time)
        self._now += min(max(self.clock.elapsed, 1e-6), 2 * LONGEST_PAUSE)
        sensors = self._sensors_with_news(reading)
        scans = self._locate(reading.pose, sensors)
        people = self._detected(reading)
        seeing, movers = self._map(sensors, scans, people)
        self._track(movers, people, seeing)
        self.fault = self._fault()

    def foresee(self, times: Array) -> None:
        forecast = np.empty((self.tracker.state.used, len(times), 4))
        self.forecast = forecast[: write_forecasts(self._forecaster, self.tracker, times, forecast)]

    @property
    def latency(self) -> float:
        """The seconds by which the slowest sensor's scans are out of date when they come."""
        return max((sensor.latency for sensor in self._sensors), default=0.0)

    def swerve_rate(self) -> float:
        return swerve_rate(self._forecaster)

    def newcomers(self) -> Array:
        """The rows of `forecast` for those who have just appeared, and were not there all along."""
        tracks = live_tracks(self.tracker)
        return np.asarray(self.forecast[tracks["entering"] & (tracks["age"] < STRIDE_TIME)])

    def names(self) -> list[Hashable | None]:
        return self._identities.names(live_tracks(self.tracker)["id"])

    def calibration(self) -> dict[float, dict[float, float]]:
        return {
            float(lead): dict(
                zip(LEVELS.tolist(), (score.inside / score.count).tolist(), strict=True)
            )
            for lead, score in zip(LEADS, self._forecaster.scores, strict=True)
            if score.count
        }

    @property
    def _sight(self) -> float:
        return SIGHT * self.layers.spacing

    def _sensors_with_news(self, reading: Reading) -> list[Sensor]:
        self._sensors += map(Sensor, range(len(self._sensors), len(reading.scans)))
        return [
            sensor
            for sensor, scan in zip(self._sensors, reading.scans, strict=False)
            if scan and sensor.take(scan, reading.time, self._now, self._footprint, self._sight)
        ]

    def _locate(self, position: Pose, sensors: list[Sensor]) -> list[Beams]:
        """Set the pose, and place the new scans by it."""
        self.pose = self.believed = position
        if not (self._sensors or self._localise):
            return []
        if localiser := self._localiser:
            localiser.follow(Frame.of(position), self._now, self.layers.spacing)
        else:
            kind = Odometry if self._localise else Believed
            localiser = self._localiser = kind(Frame.of(position), self._now)
        if sensors and (motion := localiser.correct(self.floor, sensors)):
            self.layers.move_scans(motion.turn, motion.place, position[:2])
            move_tracks(self.tracker, motion.turn, motion.place)
            for sensor in self._sensors:
                sensor.move(motion)
        self.pose = localiser.course.last.pose
        self.believed = self.pose if self._localise else position
        return [sensor.place(localiser.course) for sensor in sensors]

    def _detected(self, reading: Reading) -> Rows[Detection]:
        """The caller's people, who are placed in the frame of its position."""
        people, places = Detection.zeros(len(reading.points)), reading.points.view(complex)[:, 0]
        if len(people):
            if self.pose != reading.pose:
                motion = Frame.of(reading.pose).motion_to(Frame.of(self.pose))
                places = motion.turn * places + motion.place
            people["x"], people["y"] = places.real, places.imag
            people["radius"] = self._search.person_radius
            people["id"] = self._identities.number(reading.people, len(people))
        return people

    def _map(
        self, sensors: list[Sensor], scans: list[Beams], people: Rows[Detection]
    ) -> tuple[list[Sensor], Rows[Detection]]:
        """Put the new scans' walls on the floor. Returns the sensors that saw, and their movers."""
        if not (sensors and self._localiser):
            return [], people[:0]
        layers, search, seeing = self.layers, self._search, []
        layers.begin_scanning()
        found, search.count, search.elapsed = Detection.zeros(MAX_PEOPLE), 0, self.clock.elapsed
        for sensor, beams in zip(sensors, scans, strict=True):
            is_covered = layers.cover_beams(self.pose[:2], beams)
            floor, sweep = layers.floor, sensor.sweeps.latest
            can_see = is_covered and sensor.read(floor, beams, self._localiser.error)
            if can_see and not self._localiser.lost:
                clear_swept(floor, sweep, OPAQUE if layers.may_correct else SCANNED)
                find_movers(
                    search, sensor.sweeps, floor, self.tracker, sensor.returns, people, found
                )
                mark_walls(floor, sweep, sensor.returns)
                seeing.append(sensor)
        if seeing:
            layers.stand(self._footprint, Frame.of(self.pose), seeing[0].sweeps.kept == 1)
        self.returns = np.concatenate([sensor.points() for sensor in self._sensors])
        return seeing, found[: search.count]

    def _track(
        self, movers: Rows[Detection], people: Rows[Detection], seeing: list[Sensor]
    ) -> None:
        detections = Detection.zeros(len(movers) + len(people))
        detections[: len(movers)], detections[len(movers) :] = movers, people
        self._make_room(min(self.tracker.state.used + len(detections), 2 * MAX_PEOPLE))
        update_tracks(self.tracker, self.clock.elapsed, detections)
        for sensor in seeing:
            expect_the_hidden(sensor.sweeps.latest, self.tracker)
        update_forecasts(self._forecaster, self.tracker)

    def _fault(self) -> Fault | None:
        for index, sensor in enumerate(self._sensors):
            if reason := sensor.fault(self._now):
                name = f"scanner {index}" if len(self._sensors) > 1 else "its scanner"
                return Fault("blind", f"{name} {reason}")
        return Fault("lost", lost) if self._localiser and (lost := self._localiser.lost) else None

    def _make_room(self, tracks: int) -> None:
        if tracks > len(self.tracker.tracks):
            tracker, forecaster, capacity = self.tracker, self._forecaster, 3 * tracks // 2
            self.tracker = tracker._replace(
                tracks=resized(tracker.tracks, capacity),
                matching=new_matching(capacity, capacity),
            )
            self._forecaster = forecaster._replace(
                latest=resized(forecaster.latest, capacity),
                pending=resized(forecaster.pending, (capacity, len(LEADS))),
            )
