"""Whether a command leaves room to stop: short of walls, of unseen space, and of the raw returns.

Braking at once is always among the plans, so a robot that is safe stays safe. An overrun is zero if
the robot can follow a command and then stop, and is more the deeper and farther it would intrude.
"""

import cmath
import math

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.robot.constants import AT_REST, CREEP, HAIR, SHORTEST_STEP, SQUEEZE, WALKING_PACE
from sidestep.robot.control.motion import Motion, advance, obeying, sizes, turn_rate
from sidestep.robot.control.outline import wall_gap
from sidestep.robot.control.situation import Situation, starting_motion
from sidestep.robot.footprint import Footprint, distance_outside, extent, swing
from sidestep.robot.mapping.floor import SEEN, Floor, flags_at
from sidestep.robot.plane import squared

MAX_SPANS = 1000  # into which a stop is divided


@kernel
def wall_overrun(now: Situation, floor: Floor, a: float, b: float) -> float:
    """Into the walls of the map, or into space that no scan has seen."""
    model, spacing, motion = now.model, floor.state.spacing, obeying(starting_motion(now), a, b)
    held, enough = model.hold + model.doubt, now.margin + spacing
    gap, depth, total = wall_gap(now.footprint, floor, motion, enough), 0.0, 0.0
    for _ in range(MAX_SPANS):
        before, speed = motion, sizes(model, motion.a, motion.b)[0]
        motion, held, swept = _brake(now, motion, held, max(gap - now.margin, spacing / 2))
        if swept == 0:
            break
        gap = wall_gap(now.footprint, floor, motion, enough)
        haste = min(max(speed - CREEP, 0.0) / (WALKING_PACE - CREEP), 1.0)
        depth = max(depth, now.margin + haste * SQUEEZE - gap)  # at speed it holds a line less well
        if floor.state.scanned and _noses_into_the_unseen(now.footprint, floor, before, motion):
            depth = max(depth, spacing / 4)
        total += depth * swept
    return total


@kernel
def return_overrun(
    now: Situation, returns: Array, least_stride: float, a: float, b: float
) -> float:
    """Into the latest returns, whatever the map and the tracker have made of them."""
    motion, held = obeying(starting_motion(now), a, b), now.model.hold + now.model.doubt
    gap, depth, total = _return_gap(now.footprint, returns, motion), 0.0, 0.0
    margin = min(HAIR, gap - 1e-6)  # from what is already too near, it may move away
    for _ in range(MAX_SPANS):
        motion, held, swept = _brake(now, motion, held, max(gap - margin, least_stride))
        if swept == 0:
            break
        gap -= swept
        if gap < margin + least_stride:
            gap = _return_gap(now.footprint, returns, motion)
        depth = max(depth, margin - gap)
        total += depth * swept
    return total


@kernel
def near_returns(now: Situation, returns: Array, apart: float, near: Array) -> int:
    """Copy those that the robot could reach before it stops, `apart` metres from each other.

    Returns their count.
    """
    model, start, count = now.model, starting_motion(now), 0
    speed = min(sizes(model, start.command_a, start.command_b)[0] + model.change[0], model.top[0])
    speed = max(speed, sizes(model, start.a, start.b)[0])
    reach = speed * (model.hold + model.doubt + model.lag + speed / model.accel[0] / 2)
    reach += now.footprint.radius + 2 * apart
    last_x = last_y = math.inf
    for index in range(len(returns)):
        x, y = returns[index, 0], returns[index, 1]
        is_apart = (x - last_x) ** 2 + (y - last_y) ** 2 >= apart**2
        if is_apart and (x - start.x) ** 2 + (y - start.y) ** 2 < reach**2:
            near[count, 0], near[count, 1], last_x, last_y = x, y, x, y
            count += 1
    return count


@kernel
def _brake(
    now: Situation, motion: Motion, held: float, stride: float
) -> tuple[Motion, float, float]:
    """Go on by up to `stride` metres: with the same command while it is `held`, and then braking.

    Returns the motion, the seconds for which the command is still held, and the most that any
    point of the outline has moved, which is zero once it has stopped.
    """
    model, arm, a, b = now.model, swing(now.footprint), motion.command_a, motion.command_b
    speed = max(sizes(model, motion.a, motion.b)[0], sizes(model, a, b)[0])
    speed += arm * max(abs(turn_rate(model, motion.b)), abs(turn_rate(model, b)))
    if speed < AT_REST:
        return motion, held, 0.0
    span = min(stride / speed, SHORTEST_STEP / 2 * now.stretch, held if held > 0 else math.inf)
    after = advance(model, motion, a if held > 0 else 0.0, b if held > 0 else 0.0, span)
    swept = math.sqrt((after.x - motion.x) ** 2 + (after.y - motion.y) ** 2) + 1e-12
    return after, held - span, swept + arm * abs(after.heading - motion.heading)


@inline
def _noses_into_the_unseen(footprint: Footprint, floor: Floor, before: Motion, at: Motion) -> bool:
    dx, dy = at.x - before.x, at.y - before.y
    length, nose = math.sqrt(dx**2 + dy**2), footprint.radius
    if length == 0:
        return False
    dx, dy = dx / length, dy / length
    if footprint.corner_count:
        cos, sin = math.cos(at.heading), math.sin(at.heading)
        nose = extent(footprint, cos * dx + sin * dy, cos * dy - sin * dx)
    nose -= floor.state.spacing / 2
    return not flags_at(floor, at.x + nose * dx, at.y + nose * dy) & SEEN


@kernel
def _return_gap(footprint: Footprint, returns: Array, motion: Motion) -> float:
    """Metres from the outline to the nearest return."""
    unturn, gap = cmath.rect(1.0, -motion.heading), math.inf
    for index in range(len(returns)):
        offset = complex(returns[index, 0] - motion.x, returns[index, 1] - motion.y)
        if squared(offset) < (gap + footprint.radius) ** 2:
            gap = min(gap, distance_outside(footprint, unturn * offset, gap))
    return gap
