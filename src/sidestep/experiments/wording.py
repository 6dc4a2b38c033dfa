"""Scores as text, for the report and the terminal."""

import math
from collections.abc import Collection, Mapping, Sequence

from sidestep.experiments.scores import Score
from sidestep.experiments.statistics import Estimate

UNBROKEN_TO = "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}"
PARTIAL, DOMINATED = "*", "\N{DAGGER}"
PARTIAL_NOTE = f"{PARTIAL} Over the trips that arrived only. Efficiency counts the others as 0."
TOTALS = {"collisions_per_1000_trips": "collisions", "steps_per_trip": "steps"}


def measure_cells(
    measures: Mapping[str, Estimate], scores: Sequence[Score], signed: bool = False
) -> dict[str, str]:
    """By measure. One that leaves out failures of `scores`, or rests on a few trips, is marked."""
    marks = {key: DOMINATED for key in TOTALS if any(TOTALS[key] in one.outliers for one in scores)}
    if any(score.failures for score in scores):
        marks["cost_over_shortest"] = PARTIAL
    return {
        key: estimate_text(estimate, key, signed, marks.get(key, ""))
        for key, estimate in measures.items()
        if key != "arrived"  # the count of failures stands beside these cells
    }


def footnotes(scores: Sequence[Score], shown: Collection[str] = TOTALS) -> list[str]:
    """For the table of one world, which shows some measures."""
    notes = [PARTIAL_NOTE] if any(score.failures for score in scores) else []
    return notes + [f"{DOMINATED} {note}" for note in outlier_notes(scores, shown)]


def outlier_notes(scores: Sequence[Score], shown: Collection[str] = TOTALS) -> list[str]:
    return [
        f"With {score.agent}, {score.outliers[what].sentence(what)}."
        for score in scores
        for key, what in TOTALS.items()
        if key in shown and what in score.outliers
    ]


def bound_notes(scores: Sequence[Score]) -> list[str]:
    """What the clairvoyant could do in one world. Agents differ in it only by their moves."""
    notes = []
    if any(score.impossible for score in scores):
        count = _span([score.impossible for score in scores], ",")
        notes.append(
            f"Of the {scores[0].trips:,} trips, {count} could not be made in time with no "
            "collision, by anyone. They are left out of every figure."
        )
    if bounds := [score.clairvoyant_steps for score in scores if score.clairvoyant_steps]:
        notes.append(
            "A clairvoyant, who knows the map and every mover's future, needs "
            f"{_span(bounds, ',.1f')} steps a trip."
        )
    return notes


def _span(values: Sequence[float], style: str) -> str:
    return " to ".join(dict.fromkeys(format(end(values), style) for end in (min, max)))


def estimate_text(estimate: Estimate, key: str, signed: bool = False, mark: str = "") -> str:
    mean, low, high = ("none" if one is None else number_text(one, key, signed) for one in estimate)
    interval = f" ({low}{UNBROKEN_TO}{high})" if estimate.has_interval else ""
    return mean + mark + interval


def failure_cell(score: Score) -> str:
    counts = {"timed out": score.timeouts, "unreachable": score.unreachable}
    return ", ".join(f"{count:,} {word}" for word, count in counts.items() if count) or "0"


def number_text(value: float, key: str, signed: bool = False) -> str:
    sign = "+" if signed else ""
    if key == "clean":
        nearly_all = 0.999 < abs(value) < 1  # rounding must not hide a failure
        return format(math.copysign(0.999, value) if nearly_all else value, f"{sign}.1%")
    is_fine = key in ("cost_over_shortest", "steps_over_clairvoyant", "efficiency", "throughput")
    decimals = 3 if is_fine else 0 if abs(value) >= 100 else 1
    return format(value, f"{sign},.{decimals}f")
