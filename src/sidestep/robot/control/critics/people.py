"""The critics of a plan's place among the people. Each judges a whole batch of paths at once."""

import math

import numpy as np

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.robot.constants import (
    BATCH,
    CREEP,
    CUTOFF,
    FREEDOM,
    NEAR_FUTURE,
    SHARP_TURN_REACH,
    STRIDE_TIME,
    SWAY,
    WALKING_PACE,
)
from sidestep.robot.control.motion import dodge_time
from sidestep.robot.control.situation import MOMENTS, Paths, Situation
from sidestep.robot.footprint import Footprint

Box = tuple[float, float, float, float]  # left, right, low and high
Stride = tuple[float, float, float, float]  # a person's x and y, before and after a step


@kernel
def add_risks(now: Situation, paths: Paths, lanes: int, forecast: Array) -> None:
    """Set the risk of the first `lanes` paths. `forecast` is as `Perception` gives it."""
    for lane in range(BATCH):
        paths.risk[lane] = 0.0
    for step in range(1, MOMENTS if len(forecast) else 0):
        box = _extent(paths.x, step, lanes) + _extent(paths.y, step, lanes)
        collision_risk(now, paths, step, box, forecast)
        sharp_turns(now, paths, step, box, forecast)
        intrusion(now, paths, step, box, forecast)


@inline
def collision_risk(now: Situation, paths: Paths, step: int, box: Box, forecast: Array) -> None:
    """For the closest approach to each person during a step, measured in spreads of the forecast.

    It matters most in the next second, as the robot will see more and plan again. Just touching
    someone in the first 0.2 s costs 5.4 s, and keeping 0.2 m from them 0.05 s. A robot that cannot
    dodge within one of their steps pays in proportion, as it is less able to mend a bad guess.
    """
    model, time = now.model, paths.times[step]
    span = time - paths.times[step - 1]
    footsteps = dodge_time(model, now.footprint.half_width) / (STRIDE_TIME / 2 * now.stretch)
    price = now.caution * now.weights.collision_risk * span * max(footsteps, 1.0)
    price *= math.exp(-paths.steps[step] / (NEAR_FUTURE / 2 * now.stretch + model.lag))
    for person in range(len(forecast)):
        stride, radius = _stride(now, forecast, person, step), forecast[person, step, 3]
        speed = _length(stride) / span
        lasting = forecast[person, step, 2] / (1 + time / NEAR_FUTURE)
        # Those who stand while it is held up may be waiting for it, so it trusts them to stay.
        lasting *= 1 - now.impatience * max(1 - speed / CREEP, 0.0)
        spread = SWAY + lasting
        if _gap(box, stride) < now.footprint.radius + radius + CUTOFF * spread:
            # The wider a forecast is, from side to side, the less likely is each place in it.
            diluted = price / (1 + 2 * spread / (now.footprint.half_width + radius))
            _add_touch(now.footprint, paths, step, stride, radius, spread, diluted)


@inline
def sharp_turns(now: Situation, paths: Paths, step: int, box: Box, forecast: Array) -> None:
    """For being too near to dodge a walker who turns, where walkers are known to turn sharply.

    If they do so every 10 s, spending the first 0.2 s at a walker's heels costs 9.6 s.
    """
    span = paths.times[step] - paths.times[step - 1]
    price = now.caution * now.weights.sharp_turns * now.swerve_rate * _discounted(now, paths, step)
    helpless = dodge_time(now.model, now.footprint.half_width)
    for person in range(len(forecast) if price > 0 else 0):
        stride = _stride(now, forecast, person, step)
        # A turn that is too late to answer comes, on average, half that time earlier.
        x, y = _ahead(stride, -helpless / 2 / span)
        contact, speed = now.footprint.radius + forecast[person, step, 3], _length(stride) / span
        reach = contact + SHARP_TURN_REACH * speed * helpless
        if _gap(box, (x, y, x, y)) < reach:
            _add_zone(
                paths, step, (x, y, x, y), contact, reach, price * min(speed / WALKING_PACE, 1.0)
            )


@inline
def intrusion(now: Situation, paths: Paths, step: int, box: Box, forecast: Array) -> None:
    """For being within `personal_space` of the strip that someone is about to walk.

    Spending the first 0.2 s on its centre line costs 6.3 s, and half way to its edge a quarter.
    """
    span = paths.times[step] - paths.times[step - 1]
    for person in range(len(forecast) if now.personal_space > 0 else 0):
        stride = _stride(now, forecast, person, step)
        x, y = _ahead(stride, NEAR_FUTURE / span)
        contact = now.footprint.radius + forecast[person, step, 3]
        strip = stride[2], stride[3], x, y
        reach = contact + now.personal_space + now.footprint.half_width
        if _gap(box, strip) < reach:
            price = now.weights.intrusion * _discounted(now, paths, step)
            _add_zone(paths, step, strip, 0.0, reach, price)


@inline
def _discounted(now: Situation, paths: Paths, step: int) -> float:
    """A step's seconds, counting for less the further ahead they are."""
    span = paths.times[step] - paths.times[step - 1]
    return float(span * math.exp(-paths.times[step] / (NEAR_FUTURE * now.stretch)))


@inline
def _stride(now: Situation, forecast: Array, person: int, step: int) -> Stride:
    before_x, before_y = forecast[person, step - 1, 0], forecast[person, step - 1, 1]
    after_x, after_y = forecast[person, step, 0], forecast[person, step, 1]
    return before_x - now.x, before_y - now.y, after_x - now.x, after_y - now.y


@inline
def _length(stride: Stride) -> float:
    return math.sqrt((stride[2] - stride[0]) ** 2 + (stride[3] - stride[1]) ** 2)


@inline
def _ahead(stride: Stride, strides: float) -> tuple[float, float]:
    """Where someone is after so many more of the same."""
    start_x, start_y, end_x, end_y = stride
    return end_x + strides * (end_x - start_x), end_y + strides * (end_y - start_y)


@inline
def _extent(values: Array, step: int, lanes: int) -> tuple[float, float]:
    least = most = values[0, step, 0]
    for lane in range(lanes):
        least = min(least, values[0, step - 1, lane], values[0, step, lane])
        most = max(most, values[0, step - 1, lane], values[0, step, lane])
    return least, most


@inline
def _gap(box: Box, stride: Stride) -> float:
    """At most the distance from a person to any of the paths, which lie in the box."""
    left, right, low, high = box
    start_x, start_y, end_x, end_y = stride
    gap_x = max(left - max(start_x, end_x), min(start_x, end_x) - right, 0.0)
    gap_y = max(low - max(start_y, end_y), min(start_y, end_y) - high, 0.0)
    return math.sqrt(gap_x**2 + gap_y**2)


@kernel
def _add_touch(
    footprint: Footprint,
    paths: Paths,
    step: int,
    stride: Stride,
    radius: float,
    spread: float,
    price: float,
) -> None:
    """Charge every path for its closest approach to one person during one step."""
    single = np.float32  # eight lanes to an instruction
    start_x, start_y = single(stride[0]), single(stride[1])
    end_x, end_y = single(stride[2]), single(stride[3])
    zero, one, tail = single(0), single(1), single(FREEDOM - 2)
    for lane in range(BATCH):
        paths.gap[lane] = np.inf
    for disc in range(footprint.disc_count):
        contact = single(radius + footprint.discs[disc, 2])
        x_before, y_before = paths.x[disc, step - 1], paths.y[disc, step - 1]
        x_after, y_after = paths.x[disc, step], paths.y[disc, step]
        for lane in range(BATCH):
            x, y = x_before[lane] - start_x, y_before[lane] - start_y
            dx, dy = x_after[lane] - end_x - x, y_after[lane] - end_y - y
            closest = min(max(-(x * dx + y * dy) / (dx * dx + dy * dy + single(1e-9)), zero), one)
            x, y = x + closest * dx, y + closest * dy
            paths.gap[lane] = min(paths.gap[lane], np.sqrt(x * x + y * y) - contact)
    sharpness, weight, exposure = single(1 / spread), single(price), paths.exposure[step]
    at_cutoff = (one - single(CUTOFF) / np.sqrt(tail + single(CUTOFF**2))) ** 2
    for lane in range(BATCH):
        # A smooth step with a heavy tail. It keeps rising inside contact, so that a touch that
        # cannot be avoided is still made slight.
        spare = paths.gap[lane] * sharpness
        chance = one - spare / np.sqrt(tail + spare * spare)
        paths.risk[lane] += weight * exposure[lane] * max(chance * chance - at_cutoff, zero)


@kernel
def _add_zone(
    paths: Paths, step: int, strip: Stride, inner: float, outer: float, price: float
) -> None:
    """Charge every path that ends a step near a line: in full within `inner`, fading to `outer`."""
    single = np.float32
    start_x, start_y = single(strip[0]), single(strip[1])
    dx, dy = single(strip[2] - strip[0]), single(strip[3] - strip[1])
    zero, one, per_squared = single(0), single(1), single(1 / (dx * dx + dy * dy + 1e-9))
    edge, sharpness, weight = single(outer), single(1 / (outer - inner + 1e-6)), single(price)
    path_x, path_y, exposure = paths.x[0, step], paths.y[0, step], paths.exposure[step]
    for lane in range(BATCH):
        x, y = path_x[lane] - start_x, path_y[lane] - start_y
        along = min(max((x * dx + y * dy) * per_squared, zero), one)
        x, y = x - along * dx, y - along * dy
        depth = min(max((edge - np.sqrt(x * x + y * y)) * sharpness, zero), one)
        paths.risk[lane] += weight * exposure[lane] * depth * depth
