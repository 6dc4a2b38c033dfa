"""Confidence intervals over seeds."""

import math
from typing import Any

from numpy.typing import NDArray
from scipy.special import stdtrit

CONFIDENCE = 0.95


def interval(by_seed: NDArray[Any]) -> tuple[Any, Any]:
    """The mean over the first axis, and half the width of Student's interval round it."""
    seeds = len(by_seed)
    error = by_seed.std(axis=0, ddof=1) / math.sqrt(seeds)
    return by_seed.mean(axis=0), stdtrit(seeds - 1, (1 + CONFIDENCE) / 2) * error
