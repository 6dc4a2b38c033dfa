"""Scores as text, for the report and the terminal."""

import math
from collections.abc import Mapping

from sidestep.experiments.scores import Score
from sidestep.experiments.statistics import Estimate

UNBROKEN_TO = "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}"
PARTIAL = "*"
PARTIAL_NOTE = f"{PARTIAL} Over the trips that arrived only. Efficiency counts the others as 0."


def measure_cells(
    measures: Mapping[str, Estimate], is_partial: bool, signed: bool = False
) -> dict[str, str]:
    """By measure. A cost that leaves failed trips out is marked."""
    return {
        key: estimate_text(estimate, key, signed, is_partial and key == "cost_over_shortest")
        for key, estimate in measures.items()
        if key != "arrived"  # the count of failures stands beside these cells
    }


def estimate_text(estimate: Estimate, key: str, signed: bool = False, partial: bool = False) -> str:
    mean, low, high = ("none" if one is None else number_text(one, key, signed) for one in estimate)
    interval = f" ({low}{UNBROKEN_TO}{high})" if estimate.has_interval else ""
    return mean + PARTIAL * partial + interval


def failure_cell(score: Score) -> str:
    counts = {"timed out": score.timeouts, "unreachable": score.unreachable}
    return ", ".join(f"{count:,} {word}" for word, count in counts.items() if count) or "0"


def number_text(value: float, key: str, signed: bool = False) -> str:
    sign = "+" if signed else ""
    if key == "clean":
        nearly_all = 0.999 < abs(value) < 1  # rounding must not hide a failure
        return format(math.copysign(0.999, value) if nearly_all else value, f"{sign}.1%")
    is_fine = key in ("cost_over_shortest", "efficiency", "throughput")
    decimals = 3 if is_fine else 0 if abs(value) >= 100 else 1
    return format(value, f"{sign},.{decimals}f")
