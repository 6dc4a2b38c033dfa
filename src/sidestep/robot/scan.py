"""One sweep of a laser scanner, in the terms of `sensor_msgs/LaserScan` and REP 117."""

import math
import reprlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError

MAX_BEAMS = 100_000
MAX_SENSORS = 8  # each has a bit in the marks of the walls that it has seen
MOST_TURNS = 1.1  # that a scan may span: some scanners overlap a little, and degrees span far more


@dataclass(frozen=True, eq=False)
class Scan:
    """Ranges in metres, at angles in radians that run anticlockwise from the scanner's front.

    Attributes:
        ranges: One for each beam. `inf`, or `range_max` and more, is no return within range.
            NaN, zero and anything under `range_min` is a lost beam. `-inf` is a thing too near
            to measure.
        angle_min: Of the first beam.
        angle_increment: From each beam to the next. Negative for a clockwise scan.
        mount: The scanner's `(x, y, yaw)` on the robot, where x is forward and y to the left.
        time: Of the first listed beam, on `act`'s clock. By default, the scan has just ended.
        time_increment: Seconds from each beam to the next. Negative if the last was taken first.
        no_return: What the driver sends when nothing is in range: `inf`, 0 or NaN.
    """

    ranges: Any
    angle_min: float
    angle_increment: float
    range_max: float
    range_min: float = 0.0
    mount: tuple[float, float, float] = (0.0, 0.0, 0.0)
    time: float | None = None
    time_increment: float = 0.0
    no_return: float = math.inf

    def __post_init__(self) -> None:
        keep = partial(object.__setattr__, self)
        ranges = checks.as_array(self.ranges, "ranges")
        if ranges.ndim != 1 or ranges.dtype.kind not in "iuf" or not 0 < len(ranges) <= MAX_BEAMS:
            raise SidestepError(
                f"ranges must be a sequence of 1 to {MAX_BEAMS} numbers, "
                f"not {reprlib.repr(self.ranges)}"
            )
        keep("ranges", np.array(ranges, np.float64))
        keep("angle_min", checks.real_number(self.angle_min, "angle_min", -7, 7))
        keep("angle_increment", checks.real_number(self.angle_increment, "angle_increment"))
        span = abs(self.angle_increment) * (len(ranges) - 1)
        if len(ranges) > 1 and not 0 < span <= MOST_TURNS * math.tau:
            raise SidestepError(
                f"{len(ranges)} beams at an angle_increment of {self.angle_increment:g} span "
                f"{span:g} radians. A scan spans more than nothing, and at most one turn"
            )
        keep("range_min", checks.real_number(self.range_min, "range_min", 0, 1e6))
        keep("range_max", checks.real_number(self.range_max, "range_max", 0, math.inf))
        if self.range_max <= self.range_min:
            raise SidestepError(f"range_max must be more than range_min, {self.range_min:g}")
        mount = checks.plain(self.mount)
        if checks.as_array(mount, "mount").shape != (3,):
            raise SidestepError(f"mount must be (x, y, yaw), not {reprlib.repr(self.mount)}")
        keep("mount", tuple(checks.real_number(part, "mount", -100, 100) for part in mount))
        if self.time is not None:
            keep("time", checks.real_number(self.time, "time"))
        keep("time_increment", checks.real_number(self.time_increment, "time_increment", -1, 1))
        nothing = checks.plain(self.no_return)
        if not (isinstance(nothing, int | float) and not isinstance(nothing, bool)):
            raise SidestepError(f"no_return must be inf, 0 or NaN, not {reprlib.repr(nothing)}")
        keep("no_return", float(nothing))

    def points(self, pose: tuple[float, float, float]) -> NDArray[np.float64]:
        """The `(x, y)` of each return, for a robot at `(x, y, heading)`."""
        ranges, (forward, left, yaw) = self.ranges, self.mount
        is_in_range = (ranges > 0) & (ranges >= self.range_min) & (ranges < self.range_max)
        beams = np.flatnonzero(is_in_range & (ranges != self.no_return))
        angles = yaw + self.angle_min + beams * self.angle_increment
        on_robot = complex(forward, left) + ranges[beams] * np.exp(1j * angles)
        places = complex(*pose[:2]) + np.exp(1j * pose[2]) * on_robot
        return np.column_stack([places.real, places.imag])


def as_scans(value: Any) -> tuple[Scan | None, ...]:
    """A place for each sensor, from a scan, a list of them or None."""
    scans = () if value is None else tuple(value) if isinstance(value, list | tuple) else (value,)
    for scan in scans:
        if not isinstance(scan, Scan | None):
            raise SidestepError(
                f"scan must be a sidestep.Scan, or a list of them, not a {type(scan).__name__}"
            )
    if len(scans) > MAX_SENSORS:
        raise SidestepError(f"{len(scans)} sensors are past the limit of {MAX_SENSORS}")
    return scans
