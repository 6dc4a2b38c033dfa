"""The reproduction's settings, and all of its measuring."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

from sidestep.core import checks
from sidestep.core.map import Map
from sidestep.reproduce.distance_frequency import claims, timing
from sidestep.reproduce.distance_frequency.travel import Travel, measure_travel

Size = tuple[int, int]

# The share of `mazes` that each measure uses, as larger mazes and Q-learning take longer.
CLAIM_SHARES = {(8, 7): 1.0, (13, 13): 1.0, (32, 32): 0.4, (64, 64): 0.4}
TRAVEL_SHARES = {(8, 7): 0.08, (13, 13): 0.08, (32, 32): 0.04}
TIMING_SHARE = 0.06
PAPER_SAVING = 0.5  # "about 50% less run time"


@dataclass
class Results:
    mazes: int
    seed: int
    failures: dict[Size, list[claims.Share]] = field(default_factory=dict)
    counterexamples: list[Map] = field(default_factory=list)
    timings: dict[int, list[timing.Timing]] = field(default_factory=dict)  # by area
    travel: dict[Size, list[Travel]] = field(default_factory=dict)

    def count(self, share: float) -> int:
        return math.ceil(self.mazes * share)

    def medians(self, measure: str) -> list[float]:
        """A field of `Timing`, for each area. Q-learning's times have a very long tail."""
        by_area = self.timings.values()
        return [statistics.median(getattr(one, measure) for one in found) for found in by_area]

    def fit(self, measure: str) -> timing.Fit:
        return timing.exponential_fit(list(self.timings), self.medians(measure))

    def area_under(self, measure: str) -> float:
        return self.fit(measure).area(min(self.timings), max(self.timings))

    @property
    def saving(self) -> float:
        """The share of Q-learning's CPU time that the paper's method saves, by equation 10."""
        return 1 - self.area_under("method_seconds") / self.area_under("q_seconds")


def run_study(mazes: int, seed: int, on_progress: Callable[[int, int], None]) -> Results:
    results = Results(checks.whole_number(mazes, "mazes", 1, 1_000_000), checks.as_seed(seed))
    stages = len(CLAIM_SHARES) + len(timing.SIZES) + len(TRAVEL_SHARES) + 1

    def show_progress() -> None:
        on_progress(len(results.failures) + len(results.timings) + len(results.travel), stages)

    for size, share in CLAIM_SHARES.items():
        show_progress()
        results.failures[size] = claims.failure_rates(size, results.count(share), seed)
    for size in timing.SIZES:
        show_progress()
        results.timings[math.prod(size)] = timing.time_size(size, results.count(TIMING_SHARE), seed)
    for size, share in TRAVEL_SHARES.items():
        show_progress()
        results.travel[size] = measure_travel(size, results.count(share), seed)
    show_progress()
    results.counterexamples = claims.smallest_counterexamples()
    return results
