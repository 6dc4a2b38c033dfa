"""What one scan shows, in the floor's frame: where beams returned, and the space that they crossed.

That space is kept as a distance for each of a fixed set of bearings, whatever the scanner.
"""

import cmath
import math
from typing import Annotated

import numpy as np

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.jit.records import Record, Rows
from sidestep.robot.beams import EMPTY, HIT, LOST, NEAR, Beams
from sidestep.robot.constants import LEAST_STRAY, NARROW, REPEATS, TRUSTED
from sidestep.robot.plane import squared, wrap

BEARINGS = 1024
PITCH = math.tau / BEARINGS


class Sweep(Record):
    x: float
    y: float
    time: float
    age: float  # s since its first beam
    beam_time: float  # s from each beam to the next
    beams: int
    increment: float  # without its sign
    range_min: float
    range_max: float
    noise: float  # the standard deviation of a return's distance from its surface
    sensor: int  # a bit, of its own for each
    credit: float  # what a beam with no return proves, where one with a return proves 1
    reach: Annotated[Array, np.float32, BEARINGS]  # how far the beams claim to have gone
    clear: Annotated[Array, np.float32, BEARINGS]  # the same, but silence ends at a mapped wall
    answered: Annotated[Array, np.uint8, BEARINGS]  # returns bear the claim out


class Return(Record):
    x: float
    y: float
    range: float
    stray: float
    beam: int
    is_fixed: bool  # it lies on a wall of long standing
    is_mover: bool


@inline
def stray(sweep: Sweep, distance: float) -> float:
    """How far a return may be from the thing that it hit. Its bearing is known to a pitch."""
    return float(max(2 * sweep.noise, LEAST_STRAY) + PITCH * distance)


@kernel
def read_beams(sweep: Sweep, beams: Beams, returns: Rows[Return]) -> int:
    """Fill a sweep's bearings, and `returns`. Says how many those are."""
    kinds, count, beam, last, lost = beams.kinds, 0, 0, -1, 0
    last_angle = last_range = gap_range = 0.0
    for bearing in range(BEARINGS):
        sweep.reach[bearing], sweep.answered[bearing] = np.inf, True
    for beam in range(len(kinds)):
        if kinds[beam] < EMPTY:
            lost += REPEATS + 1 if kinds[beam] == NEAR else kinds[beam] == LOST
            continue
        end = beams.ends[beam]
        distance, angle = math.sqrt(squared(end - beams.origin)), cmath.phase(end - beams.origin)
        if kinds[beam] == HIT:
            point, count = returns[count], count + 1
            point.x, point.y, point.range, point.beam = end.real, end.imag, distance, beam
            point.stray = stray(sweep, distance)
        elif kinds[beam] == EMPTY:
            if last < 0 or kinds[last] != EMPTY:
                gap_range = _range_of_gap(sweep, beams, last, beam)
            distance = min(distance, gap_range)
        is_shadow = (beam - last - 1 - lost) * sweep.increment > NARROW
        if last < 0 or lost > REPEATS or is_shadow:
            last, last_angle, last_range = beam, angle, distance
        is_answered = beam - last < 2 and kinds[beam] != EMPTY and kinds[last] != EMPTY
        _clear_wedge(sweep, last_angle, angle, min(distance, last_range), is_answered)
        last, last_angle, last_range, lost = beam, angle, distance, 0
    if last >= 0 and kinds[0] >= EMPTY:  # close the circle, if it goes all the way round
        first = cmath.phase(beams.ends[0] - beams.origin)
        if abs(wrap(first - last_angle)) < 1.5 * sweep.increment < NARROW:
            shorter = min(last_range, float(sweep.reach[bearing_of(first)]))
            _clear_wedge(sweep, last_angle, first, shorter, False)
    for bearing in range(BEARINGS):
        if sweep.reach[bearing] == np.inf:
            sweep.reach[bearing] = 0.0
    return count


@inline
def _range_of_gap(sweep: Sweep, beams: Beams, before: int, first: int) -> float:
    """A few beams without a return, between two with one, go no farther than those."""
    after = first
    while after < len(beams.kinds) and beams.kinds[after] <= EMPTY:
        after += 1
    if before < 0 or after == len(beams.kinds) or (after - first) * sweep.increment > NARROW:
        return math.inf
    one, other = beams.ends[before] - beams.origin, beams.ends[after] - beams.origin
    return math.sqrt(max(squared(one), squared(other)))


@inline
def bearing_of(angle: float) -> int:
    return math.floor(angle / PITCH + 0.5) & (BEARINGS - 1)


@kernel
def _clear_wedge(sweep: Sweep, one: float, other: float, distance: float, answered: bool) -> None:
    other = one + wrap(other - one)
    low, high = math.floor(min(one, other) / PITCH + 0.5), math.floor(max(one, other) / PITCH + 0.5)
    for turned in range(low, high + 1):
        bearing = turned & (BEARINGS - 1)
        sweep.reach[bearing] = min(sweep.reach[bearing], distance)
        sweep.answered[bearing] &= answered


@kernel
def seen_through(sweep: Sweep, ranges: Array, x: float, y: float, margin: float) -> float:
    """From 0 to 1, the proof that beams passed a point, and `margin` metres beside and beyond it.

    `ranges` is the sweep's `reach` or its `clear`. Less than 1 is for beams with no return, and
    means nothing unless a thing there should have answered.
    """
    distance = math.sqrt((x - sweep.x) ** 2 + (y - sweep.y) ** 2)
    middle = bearing_of(math.atan2(y - sweep.y, x - sweep.x))
    for aside in range(int(margin / (distance + margin) / PITCH + 0.5) + 1):
        left, right = (middle + aside) & (BEARINGS - 1), (middle - aside) & (BEARINGS - 1)
        if min(ranges[left], ranges[right]) <= distance + margin:
            return 0.0
    return 1.0 if sweep.answered[middle] else sweep.credit


@inline
def is_faint(sweep: Sweep, distance: float) -> bool:
    """Whether a thing is so near the scanner's limit that it may often fail to return a beam."""
    return bool(distance > TRUSTED * sweep.range_max)


@inline
def is_in_range(sweep: Sweep, distance: float) -> bool:
    """Whether a thing at that distance should return a beam."""
    return sweep.range_min + stray(sweep, distance) < distance and not is_faint(sweep, distance)
