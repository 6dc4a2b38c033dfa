"""Driving a robot through a scenario, and scoring its trips."""

import math
import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from sidestep.agent.robot_inputs import MAX_PEOPLE
from sidestep.core.grid import Point
from sidestep.core.random import derive_seed
from sidestep.core.replay import CrowdReplay, CrowdStep
from sidestep.jit.kernels import Array
from sidestep.simulation.floor.scenario import FloorTrip, Scenario
from sidestep.simulation.floor.setup import Setup


class Driver(Protocol):
    """A `Robot`, or another controller to compare with it."""

    def reset(self, goal: Point) -> None: ...
    def act(self, position: Point, people: Any) -> Point: ...


class FloorResult(NamedTuple):
    arrived: bool  # with the goal under the robot's disc
    seconds: float
    time_over_shortest: float
    clearance: float  # the least between its edge and a person's; negative if they overlapped
    wall_clearance: float

    @property
    def clean(self) -> bool:
        return self.arrived and min(self.clearance, self.wall_clearance) >= 0


class FloorSimulation:
    """Runs trips. The robot is told its position and the detections, and nothing else."""

    def __init__(self, scenario: Scenario, setup: Setup, seed: int) -> None:
        self._scenario, self._setup = scenario, setup
        self._random = np.random.default_rng(derive_seed(seed, "detections"))

    def drive(
        self, robot: Driver, trip: FloorTrip, replay: CrowdReplay | None = None
    ) -> FloorResult:
        """A touch does not end the trip: people pass through the robot, as they were recorded."""
        setup, playback, site = self._setup, self._scenario.playback, self._scenario.site
        goal, (x, y) = (float(trip.goal[0]), float(trip.goal[1])), map(float, trip.start)
        robot.reset(goal)
        path, least, contact = [(x, y)], math.inf, setup.radius + setup.person_radius
        for step in range(math.ceil(setup.time_allowed(trip.length) / setup.dt)):
            if math.dist((x, y), goal) <= setup.radius:
                break
            time = trip.time + step * setup.dt
            tracks, people = playback.people(time)
            tracks, detections = self._detect(np.array([x, y]), tracks, people)
            named = (
                detections
                if setup.anonymous
                else dict(zip(tracks.tolist(), detections, strict=True))
            )
            vx, vy = map(float, robot.act((x, y), named))
            distance = playback.least_distance((time, time + setup.dt), (x, y, vx, vy), setup.grace)
            if replay is not None:
                reasons = getattr(robot, "plan", ()), getattr(robot, "forecast", ())
                replay.record(
                    CrowdStep(
                        step * setup.dt, (x, y), distance < contact, people, detections, *reasons
                    )
                )
            x, y, least = x + vx * setup.dt, y + vy * setup.dt, min(least, distance)
            path.append((x, y))
        seconds = (len(path) - 1) * setup.dt
        outcome = FloorResult(
            math.dist((x, y), goal) <= setup.radius,
            seconds,
            seconds * setup.max_speed / (trip.length - setup.radius)
            if trip.length > setup.radius
            else 1.0,
            least - contact,
            math.inf if site is None else site.least_room(np.array(path)) - setup.radius,
        )
        if replay is not None:
            replay.record(
                CrowdStep(seconds, (x, y), people=playback.people(trip.time + seconds)[1])
            )
            replay.outcome = "arrived" if outcome.arrived else "out of time"
        return outcome

    def _detect(self, position: Array, tracks: Array, people: Array) -> tuple[Array, Array]:
        setup, site = self._setup, self._scenario.site
        distances = np.hypot(*(people - position).T)
        seen = np.argsort(distances)[: min(int((distances <= setup.sight).sum()), MAX_PEOPLE)]
        if site is not None:
            seen = seen[site.in_view(position, people[seen])]
        seen = self._random.permutation(seen[self._random.random(len(seen)) >= setup.missed])
        return tracks[seen], people[seen] + self._random.normal(0, setup.noise, (len(seen), 2))


def summarise(outcomes: Sequence[FloorResult]) -> dict[str, Any]:
    """Shares of all trips, mean times of those that arrived, and clearances. None if undefined."""
    arrived = [outcome for outcome in outcomes if outcome.arrived]

    def mean(values: list[float]) -> float | None:
        return statistics.fmean(values) if values else None

    def finite(value: float) -> float | None:
        return value if math.isfinite(value) else None

    return {
        "trips": len(outcomes),
        "arrived": len(arrived) / len(outcomes),
        "clean": mean([outcome.clean for outcome in outcomes]),
        "touched_person": mean([outcome.clearance < 0 for outcome in outcomes]),
        "touched_wall": mean([outcome.wall_clearance < 0 for outcome in outcomes]),
        "mean_seconds": mean([outcome.seconds for outcome in arrived]),
        "time_over_shortest": mean([outcome.time_over_shortest for outcome in arrived]),
        "least_clearance": finite(min(outcome.clearance for outcome in outcomes)),
        "median_clearance": finite(statistics.median(outcome.clearance for outcome in outcomes)),
        "least_wall_clearance": finite(min(outcome.wall_clearance for outcome in outcomes)),
    }
