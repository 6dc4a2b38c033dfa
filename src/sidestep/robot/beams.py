"""What each beam of a scan reports, and where it ended."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from sidestep.jit.kernels import Array, kernel
from sidestep.robot.constants import AVERAGED, LEAST_BENDS, LEAST_STRAY
from sidestep.robot.footprint import Footprint, distance_outside
from sidestep.robot.scan import Scan

# The kinds of beam. Those from EMPTY on show that some space is clear.
NEAR, LOST, OWN = 0, 1, 2  # under `range_min`; no reading; returned by the robot itself
EMPTY, FAR, HIT = 3, 4, 5  # no return; a return from too far to map; a return

OWN_MEMORY = AVERAGED / 2  # scans over which a beam is judged to end on the robot
MEDIAN_BEND = 0.6745 * math.sqrt(6)  # of a second difference, in standard deviations


class Beams(NamedTuple):
    """A scan in the floor's frame. Points are complex, `x + iy`."""

    kinds: Array
    ends: Array
    origin: complex  # the scanner's place in the middle of the sweep


def classify(
    scan: Scan, footprint: Footprint, sight: float, noise: float, own: Array
) -> tuple[Array, Array]:
    """Each beam's kind, and its end in the robot's frame.

    `own` is the share of recent scans in which each beam ended inside the robot, and is updated.
    """
    kinds, ends = np.empty(len(own), np.uint8), np.empty(len(own), complex)
    limits = scan.range_min, scan.range_max, scan.no_return, sight
    fan = complex(*scan.mount[:2]), scan.mount[2] + scan.angle_min, scan.angle_increment
    _read_ranges(scan.ranges, *limits, *fan, kinds, ends)
    _find_own(footprint, ends, 2 * max(2 * noise, LEAST_STRAY), own, kinds)
    return kinds, ends


@kernel
def _read_ranges(
    ranges: Array,
    range_min: float,
    range_max: float,
    no_return: float,
    sight: float,
    mount: complex,
    first: float,
    increment: float,
    kinds: Array,
    ends: Array,
) -> None:
    way, turn = cmath.rect(1.0, first), cmath.rect(1.0, increment)
    for beam in range(len(ranges)):
        reading = ranges[beam]
        is_empty = math.isnan(reading) if math.isnan(no_return) else reading == no_return
        reading, length = range_min if reading == -math.inf else reading, min(range_max, sight)
        if is_empty or reading >= range_max:
            kinds[beam] = EMPTY
        elif reading >= sight:
            kinds[beam] = FAR
        elif not reading > 0:
            kinds[beam] = LOST
        elif reading < range_min:
            kinds[beam] = NEAR
        else:
            kinds[beam], length = HIT, reading
        ends[beam], way = mount + length * way, way * turn


@kernel
def _find_own(footprint: Footprint, ends: Array, margin: float, own: Array, kinds: Array) -> None:
    """Noise can put a post of the robot's just outside it, so its usual beams get a margin."""
    for beam in range(len(ends)):
        if kinds[beam] == HIT:
            outside = distance_outside(footprint, ends[beam], margin)
            own[beam] += ((outside < 0) - own[beam]) / OWN_MEMORY
            if outside < (margin if own[beam] > 1 / OWN_MEMORY else 0.0):
                kinds[beam] = OWN


def range_noise(ranges: Array) -> float:
    """Most beams hit something flat, where a range strays from its neighbours' by noise alone."""
    bends = np.abs(np.diff(np.where((ranges > 0) & (ranges < 1e6), ranges, np.nan), 2))
    bends = bends[bends > 0]
    if len(bends) < LEAST_BENDS:
        return 0.0
    median = np.partition(bends, len(bends) // 2)[len(bends) // 2]
    return min(float(median) / MEDIAN_BEND, 2.5 * LEAST_STRAY)
