"""The motion model: how a base moves when it is told to. Only this module tells drives apart.

A velocity has two parts, `(a, b)`: `(vx, vy)` for a holonomic drive, and `(v, w)` for a
differential one. Commands change no faster than the limits on acceleration. The base takes each
some cycles late, and then follows it with a first-order lag.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.jit.records import Record
from sidestep.robot.constants import REVERSE_SHARE, SHORTEST_STEP
from sidestep.robot.plane import wrap

UNLIMITED = 1e6  # m/s^2 or rad/s^2

Pair = Annotated[Array, np.float64, 2]  # a number for each part of a velocity


class MotionModel(Record):
    """For a holonomic drive, the first of each pair of limits is on a vector's length."""

    is_differential: bool
    has_reverse_gear: bool  # it has a front, and may also go backward
    top: Pair
    speed_limit: float  # the top speed for now
    escape_speed: float  # as much or more, to get out of someone's way
    accel: Pair  # what it can keep up
    change: Pair  # the most that the next command may differ from the last
    period: float  # the usual seconds between commands
    hold: float  # the most that the next command is likely to last
    delay: int  # cycles
    lag: float  # s
    deadband: Pair  # a smaller command does nothing
    doubt: float  # s by which delay and lag together may be more than they seem


class Motion(NamedTuple):
    x: float
    y: float
    heading: float
    a: float  # the velocity
    b: float
    command_a: float  # the last command that the base has taken
    command_b: float


@inline
def limit(x: float, y: float, most: float) -> tuple[float, float]:
    """A vector, shortened to `most` if it is longer."""
    scale = min(most / (math.sqrt(x * x + y * y) + 1e-300), 1.0)
    return x * scale, y * scale


@inline
def limit_parts(
    model: MotionModel, a: float, b: float, most_a: float, most_b: float
) -> tuple[float, float]:
    if model.is_differential:
        return min(max(a, -most_a), most_a), min(max(b, -most_b), most_b)
    return limit(a, b, most_a)


@inline
def legal(model: MotionModel, a: float, b: float) -> tuple[float, float]:
    """The nearest velocity that may be commanded."""
    if model.is_differential and not model.has_reverse_gear:
        a = max(a, 0.0)
    return limit_parts(model, a, b, model.top[0], model.top[1])


@inline
def sizes(model: MotionModel, a: float, b: float) -> tuple[float, float]:
    """What the limits on each part apply to. The first is the speed."""
    if model.is_differential:
        return abs(a), abs(b)
    return math.sqrt(a * a + b * b), math.sqrt(a * a + b * b)


@inline
def pooled(model: MotionModel, a: float, b: float) -> tuple[float, float]:
    """A measure of each part, or their mean for both where the parts are alike."""
    return (a, b) if model.is_differential else ((a + b) / 2, (a + b) / 2)


@inline
def turn_rate(model: MotionModel, b: float) -> float:
    return b if model.is_differential else 0.0


@inline
def is_backward(model: MotionModel, a: float) -> bool:
    return model.is_differential and a < 0


@inline
def speed_along(model: MotionModel, motion: Motion, dx: float, dy: float) -> float:
    """The speed in a direction. A differential drive is taken to be turning into it."""
    if model.is_differential:
        return abs(motion.a)
    return (motion.a * dx + motion.b * dy) / (math.sqrt(dx**2 + dy**2) + 1e-12)


@inline
def reaction_time(model: MotionModel) -> float:
    """From a change in the world until the base, on average, answers it."""
    return (1 + model.delay) * model.period + model.lag


@inline
def dodge_time(model: MotionModel, distance: float) -> float:
    """Roughly the time to notice someone and get that far aside. Two wheels must turn first."""
    return reaction_time(model) + (1 + model.is_differential) * math.sqrt(distance / model.accel[0])


@inline
def approach_speed(model: MotionModel, distance: float, final: float, reaction: float) -> float:
    """The fastest from which it slows to `final` within a distance, after a time to react."""
    slack = model.accel[0] * reaction
    squared = slack**2 + final**2 + 2 * model.accel[0] * max(distance, 0.0)
    return max(math.sqrt(squared) - slack, final)


@inline
def time_lost_reaching(model: MotionModel, motion: Motion, vx: float, vy: float) -> float:
    """What it loses in getting up to a velocity, beside a robot that already has it."""
    own_vx, own_vy, turning = motion.a, motion.b, 0.0
    if model.is_differential:
        own_vx, own_vy = motion.a * math.cos(motion.heading), motion.a * math.sin(motion.heading)
        turning = wrap(math.atan2(vy, vx) - motion.heading) ** 2 / (math.pi * model.top[1])
    shortfall = (vx - own_vx) ** 2 + (vy - own_vy) ** 2
    return float(turning + shortfall / (2 * model.accel[0] * model.speed_limit))


@inline
def turn_toward(model: MotionModel, motion: Motion, heading: float, span: float) -> float:
    """The rate of turn that brings a differential drive to a heading."""
    return _rate_for(model, wrap(heading - motion.heading - model.lag * motion.b), span)


@inline
def command_for(
    model: MotionModel,
    motion: Motion,
    vx: float,
    vy: float,
    backward: bool,
    leeway: float,
    span: float,
) -> tuple[float, float]:
    """The command that best brings about a velocity in the map's frame, within `span` seconds.

    Two wheels slow down as they point further from it, and past `leeway` radians only turn.
    """
    if not model.is_differential or (vx == 0 and vy == 0):
        boost = _boost(math.sqrt(vx * vx + vy * vy), model.deadband[0])
        return limit(vx * boost, vy * boost, model.escape_speed)
    facing = motion.heading + model.lag * motion.b + (math.pi if backward else 0.0)
    error = wrap(math.atan2(vy, vx) - facing)
    speed = max(1 - (error / leeway) ** 2, 0.0) ** 2 * math.sqrt(vx * vx + vy * vy)
    speed = min(speed * _boost(speed, model.deadband[0]), model.escape_speed)
    a = -min(speed, REVERSE_SHARE * model.top[0]) if backward else speed
    return a, _rate_for(model, error, span)


@inline
def _rate_for(model: MotionModel, error: float, span: float) -> float:
    braking = math.sqrt(2 * model.accel[1] * abs(error))
    rate = min(abs(error) / (max(span, SHORTEST_STEP) + model.period / 2), braking, model.top[1])
    return math.copysign(rate * _boost(rate, model.deadband[1]), error)


@inline
def _boost(size: float, deadband: float) -> float:
    """Round a command up to one that the base will obey, unless it is nearer to none."""
    return deadband / size if deadband / 2 < size < deadband else 1.0


@inline
def next_command(model: MotionModel, motion: Motion, a: float, b: float) -> tuple[float, float]:
    """As near to `(a, b)` as may follow the last command."""
    change_a, change_b = limit_parts(
        model, a - motion.command_a, b - motion.command_b, model.change[0], model.change[1]
    )
    return motion.command_a + change_a, motion.command_b + change_b


@inline
def obeying(motion: Motion, a: float, b: float) -> Motion:
    return Motion(motion.x, motion.y, motion.heading, motion.a, motion.b, a, b)


@inline
def halted(model: MotionModel, motion: Motion, x: float, y: float, heading: float) -> Motion:
    """The motion once something has stopped it at a pose. It may still be turning."""
    rate, commanded = turn_rate(model, motion.b), turn_rate(model, motion.command_b)
    return Motion(x, y, heading, 0.0, rate, 0.0, commanded)


@kernel
def advance(model: MotionModel, motion: Motion, a: float, b: float, span: float) -> Motion:
    """The motion after `span` seconds of commands that make for `(a, b)`."""
    accel_a, accel_b = model.accel[0], model.accel[1]
    change_a, change_b = limit_parts(
        model, a - motion.command_a, b - motion.command_b, accel_a * span, accel_b * span
    )
    size_a, size_b = sizes(model, change_a, change_b)
    a, moved_a = _follow(model, motion.a, motion.command_a, change_a, size_a / accel_a, span)
    b, moved_b = _follow(model, motion.b, motion.command_b, change_b, size_b / accel_b, span)
    dx, dy, heading = moved_a, moved_b, motion.heading
    if model.is_differential:  # along the chord of an arc
        chord, middle = moved_a * (1 - moved_b**2 / 24), heading + moved_b / 2
        dx, dy, heading = chord * math.cos(middle), chord * math.sin(middle), heading + moved_b
    command_a, command_b = motion.command_a + change_a, motion.command_b + change_b
    return Motion(motion.x + dx, motion.y + dy, heading, a, b, command_a, command_b)


@inline
def _follow(
    model: MotionModel, velocity: float, command: float, change: float, ramp: float, span: float
) -> tuple[float, float]:
    """One part of the velocity at the end of a span, and its integral over the span."""
    late = max(ramp - model.period, 0.0) / 2  # a change that takes several commands comes late
    end = command + change
    if model.lag > 0:
        end += (velocity - command) * _decay(span / model.lag)
        end -= change * _decay((span - late) / model.lag)
    return end, (command + change) * span - late * change - model.lag * (end - velocity)


@inline
def _decay(x: float) -> float:
    """Nearly `exp(-x)`, and several times as fast."""
    return 1 / (1 + x * (1 + x * (0.48 + x * 0.235)))
