"""Means and paired differences with confidence intervals. A seed is one observation.

The trips of one run are not independent, as the agent learns from each. So a run is first
reduced to one number, and Student's t is applied to those.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.core.intervals import interval
from sidestep.experiments.database import Database

OVER_SHORTEST = "CASE WHEN outcome = 'arrived' THEN coalesce(cost / nullif(shortest, 0), 1.0) END"
CLEAN = "outcome = 'arrived' AND collisions = 0"


class Measure(NamedTuple):
    label: str
    sql: str  # over the trips of a run
    bounds: tuple[float, float] = (0.0, math.inf)


SHARE = (0.0, 1.0)
MEASURES = {
    "arrived": Measure("Arrived", "avg(outcome = 'arrived')", SHARE),
    "clean": Measure("Arrived with no collision", f"avg({CLEAN})", SHARE),
    "collisions_per_1000_trips": Measure("Collisions per 1000 trips", "1000 * avg(collisions)"),
    "cost_over_shortest": Measure("Cost over shortest", f"avg({OVER_SHORTEST})", (1.0, math.inf)),
    "efficiency": Measure("Efficiency", f"avg(coalesce(1 / {OVER_SHORTEST}, 0))", SHARE),
    "steps_per_trip": Measure("Steps per trip", "avg(steps)"),
}


class Estimate(NamedTuple):
    """A mean and its 95% interval. One seed gives no interval, and none gives no mean."""

    mean: float | None
    low: float | None = None
    high: float | None = None


def estimate(per_seed: ArrayLike, least: float = -math.inf, most: float = math.inf) -> Estimate:
    """NaN marks a seed with no value. The interval stays within what is possible."""
    values = np.asarray(per_seed, float)
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else None)
    mean, margin = map(float, interval(values))
    return Estimate(mean, max(mean - margin, min(least, mean)), min(mean + margin, most))


def measure_runs(
    database: Database, runs: Sequence[int], trips: range
) -> dict[str, NDArray[np.float64]]:
    """Each measure over some of the trips, with a value for each run."""
    columns = ", ".join(measure.sql for measure in MEASURES.values())
    sql = f"SELECT {columns} FROM trips WHERE run = ? AND trip >= ? AND trip < ?"
    table = [next(database.query(sql, run, trips.start, trips.stop)) for run in runs]
    return dict(zip(MEASURES, np.array(table, float).T, strict=True))


def estimates(per_seed: dict[str, NDArray[np.float64]]) -> dict[str, Estimate]:
    return {key: estimate(values, *MEASURES[key].bounds) for key, values in per_seed.items()}
