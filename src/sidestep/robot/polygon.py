"""A user's footprint, checked."""

import contextlib
import json
import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError

MAX_CORNERS = 64

Polygon = tuple[tuple[float, float], ...]


def as_polygon(value: Any, smallest: float, largest: float) -> Polygon:
    """Corners may run either way round, and a repeated one counts once. Nav2's text will do.

    The bounds are on the metres from the origin to the outline.
    """
    if isinstance(value, str):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    rows = checks.as_array(checks.plain(value), "footprint")
    if rows.ndim != 2 or rows.shape[1] != 2 or rows.dtype.kind not in "iuf":
        raise SidestepError(f"footprint must be a list of (x, y), not {reprlib.repr(value)}")
    if not np.hypot(*rows.T).max(initial=0) <= largest:
        raise SidestepError(f"a footprint's corners must be finite, and within {largest} m")
    corners = rows[:, 0].astype(float) + 1j * rows[:, 1].astype(float)
    corners = corners[np.abs(corners - np.roll(corners, -1)) > 1e-9]
    if not 3 <= len(corners) <= MAX_CORNERS:
        raise SidestepError(f"a footprint has 3 to {MAX_CORNERS} corners, not {len(corners)}")
    if _crosses_itself(corners):
        raise SidestepError("the footprint's edges cross. List its corners in order, round it")
    if not all(_surrounds(corners, smallest * 1j**way) for way in range(4)):
        raise SidestepError(
            "the footprint must surround (0, 0), which is the point whose pose is given"
        )
    return tuple((corner.real, corner.imag) for corner in corners.tolist())


def _surrounds(corners: NDArray[Any], point: complex) -> bool:
    turns = np.angle((np.roll(corners, -1) - point) * (corners - point).conj())
    return bool(abs(turns.sum()) > 1.5 * np.pi)


def _crosses_itself(corners: NDArray[Any]) -> bool:
    """Two edges cross if each has its ends on opposite sides of the other."""
    ends = np.roll(corners, -1)
    across = (ends - corners).conj()[:, None]
    sides = [(across * (points - corners[:, None])).imag for points in (corners, ends)]
    straddles = sides[0] * sides[1] < -1e-12
    return bool((straddles & straddles.T).any())
