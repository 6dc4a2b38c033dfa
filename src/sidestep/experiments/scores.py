"""What the database says of each agent in each world."""

import itertools
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidestep.experiments.database import Database
from sidestep.experiments.experiment import Experiment
from sidestep.experiments.runs import Row
from sidestep.experiments.statistics import (
    MEASURES,
    OVER_SHORTEST,
    Estimate,
    estimate,
    estimates,
    measure_runs,
)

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

    @property
    def means(self) -> dict[str, Estimate]:
        return estimates(self.per_seed)

    def minus(self, other: "Score") -> dict[str, Estimate]:
        """The differences from another agent, paired by seed."""
        return {key: estimate(self.per_seed[key] - other.per_seed[key]) for key in MEASURES}


def read_scores(experiment: Experiment, database: Database) -> dict[tuple[str, str], Score]:
    seeds, seconds, scores = experiment.seeds, database.finished(), {}
    for index, (world, agent) in enumerate(itertools.product(experiment.worlds, experiment.agents)):
        settings = experiment.worlds[world].settings
        runs = range(index * len(seeds), (index + 1) * len(seeds))
        counted = range(settings["practice"], settings["trips"])
        whole = f"FROM trips WHERE run >= {runs.start} AND run < {runs.stop}"
        part = f"{whole} AND trip >= {counted.start}"
        counts = "count(*), sum(outcome = 'timeout'), sum(outcome = 'unreachable')"
        trips, timeouts, unreachable = next(database.query(f"SELECT {counts} {part}"))
        (steps,) = next(database.query(f"SELECT sum(steps) {whole}"))
        order = f"outcome = 'arrived', collisions DESC, {OVER_SHORTEST} DESC, run, trip"
        worst = database.query(f"SELECT * {part} ORDER BY {order} LIMIT {WORST_TRIPS}")
        scores[world, agent] = Score(
            world,
            agent,
            trips,
            timeouts,
            unreachable,
            per_seed=measure_runs(database, runs, counted),
            worst=[WorstTrip(seeds[run - runs.start], Row(*row)) for run, *row in worst],
            steps_per_second=steps / max(sum(seconds[run] for run in runs), 1e-9),
            runs=runs,
        )
    return scores


def learning_curve(
    database: Database, score: Score, trips: int
) -> dict[float, dict[str, Estimate]]:
    """The measures over each stretch of trips, practice too, by the number at its middle."""
    points = min(MAX_CURVE_POINTS, math.ceil(math.sqrt(trips)))
    edges = [trips * point // points for point in range(points + 1)]
    return {
        (first + end - 1) / 2: estimates(measure_runs(database, score.runs, range(first, end)))
        for first, end in itertools.pairwise(edges)
    }
