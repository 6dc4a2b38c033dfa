"""What the database says of each agent in each world."""

import functools
import heapq
import itertools
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidestep.experiments.database import Database
from sidestep.experiments.experiment import Experiment
from sidestep.experiments.runs import Row, as_row
from sidestep.experiments.statistics import (
    Estimate,
    by_measure,
    estimate,
    estimates,
    fleet_measure,
    summarise_run,
)
from sidestep.simulation.trips import TripResult

WORST_TRIPS = 2  # of each agent in each world
MAX_CURVE_POINTS = 30


class WorstTrip(NamedTuple):
    seed: int
    row: Row


@dataclass(frozen=True)
class Score:
    """One agent in one world, over the trips after its practice.

    Attributes:
        trips, timeouts, unreachable: Counts over all seeds.
        per_seed: For each of `MEASURES`, its value with each seed.
        worst: Failures come first, then the most collisions, then the highest cost over shortest.
        steps_per_second: The speed of simulation, which alone differs from one time to the next.
    """

    world: str
    agent: str
    trips: int
    timeouts: int
    unreachable: int
    per_seed: dict[str, NDArray[np.float64]] = field(repr=False)
    worst: list[WorstTrip] = field(repr=False)
    steps_per_second: float = field(repr=False)
    runs: range = field(repr=False)

    @property
    def failures(self) -> int:
        return self.timeouts + self.unreachable

    @functools.cached_property
    def means(self) -> dict[str, Estimate]:
        return estimates(self.per_seed)

    def minus(self, other: "Score") -> dict[str, Estimate]:
        """The differences from another agent, paired by seed."""
        return {key: estimate(self.per_seed[key] - other.per_seed[key]) for key in self.per_seed}


def read_scores(experiment: Experiment, database: Database) -> dict[tuple[str, str], Score]:
    seeds, seconds, scores = experiment.seeds, database.finished(), {}
    for index, (world, agent) in enumerate(itertools.product(experiment.worlds, experiment.agents)):
        settings = experiment.worlds[world].settings
        runs = range(index * len(seeds), (index + 1) * len(seeds))
        counted = experiment.worlds[world].counted_trips
        summaries = [summarise_run(database, run, counted) for run in runs]
        for summary in summaries if settings["fleet"] else ():
            summary |= fleet_measure(summary, settings["fleet"], is_endless=not settings["scen"])
        timeouts, unreachable = (
            sum(round(summary[key] * len(counted)) for summary in summaries)
            for key in ("timeout", "unreachable")
        )
        steps = sum(summary["steps"] for summary in summaries)
        steps += sum(
            one.steps for run in runs for one in database.results(run, range(counted.start))
        )
        results = (
            (seed, result)
            for seed, run in zip(seeds, runs, strict=True)
            for result in database.results(run, counted)
        )
        worst = heapq.nlargest(WORST_TRIPS, results, key=lambda pair: _badness(pair[1]))
        scores[world, agent] = Score(
            world,
            agent,
            len(seeds) * len(counted),
            timeouts,
            unreachable,
            per_seed=by_measure(summaries),
            worst=[WorstTrip(seed, Row(*as_row(result))) for seed, result in worst],
            steps_per_second=steps / max(sum(seconds[run] for run in runs), 1e-9),
            runs=runs,
        )
    return scores


def _badness(result: TripResult) -> tuple[bool, int, float]:
    return not result.arrived, result.collisions, result.cost_over_shortest if result.arrived else 0


def learning_curve(
    database: Database, score: Score, trips: int
) -> dict[float, dict[str, Estimate]]:
    """The measures over each stretch of trips, practice too, by the number at its middle."""
    points = min(MAX_CURVE_POINTS, math.ceil(math.sqrt(trips)))
    edges = [trips * point // points for point in range(points + 1)]
    curve = {}
    for first, end in itertools.pairwise(edges):
        summaries = [summarise_run(database, run, range(first, end)) for run in score.runs]
        curve[(first + end - 1) / 2] = estimates(by_measure(summaries))
    return curve
