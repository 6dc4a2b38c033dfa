"""Where a plan takes the robot: through the motion model, along the route, and up to any wall."""

import math

from sidestep.jit.kernels import inline, kernel
from sidestep.robot.constants import HEADING_TOLERANCE, LINGER, SQUEEZE
from sidestep.robot.control.motion import (
    Motion,
    advance,
    approach_speed,
    command_for,
    halted,
    is_backward,
    limit,
    speed_along,
    time_lost_reaching,
    turn_toward,
)
from sidestep.robot.control.outline import wall_gap
from sidestep.robot.control.situation import (
    STEPS,
    Paths,
    Plan,
    Rollout,
    Situation,
    Step,
    starting_motion,
)
from sidestep.robot.mapping.clearance import clearance_at, free_share
from sidestep.robot.mapping.floor import Floor
from sidestep.robot.planning.descent import way_from
from sidestep.robot.planning.fast_marching import Field, seeded_radius
from sidestep.robot.planning.tolls import squeeze_toll, toll_at

Way = tuple[float, float, float]  # the cost to go, and the offset to the place to head for


@kernel
def roll_out(
    now: Situation,
    floor: Floor,
    field: Field,
    plan: Plan,
    rollout: Rollout,
    paths: Paths,
    lane: int,
) -> None:
    """Set a plan's first command, and write its steps into `rollout` and its path into a lane."""
    model, target, motion = now.model, now.target, starting_motion(now)
    clearance = clearance_at(floor, motion.x, motion.y) if floor.state.walled else floor.state.reach
    way, weight = _find_way(now, floor, field, motion, clearance, 0.0), 1.0
    _place_discs(now, paths, 0, lane, Motion(now.x, now.y, motion.heading, 0.0, 0.0, 0.0, 0.0))
    for index in range(STEPS):
        step, before = rollout.steps[index], motion
        step.time, step.span = paths.steps[index + 1], paths.steps[index + 1] - paths.steps[index]
        a, b = _command(now, plan, motion, way, clearance, step)
        if index == 0:
            plan.a, plan.b = a, b
        motion = advance(model, motion, a, b, step.span)
        step.is_backward = is_backward(model, a) and not target.is_backward
        step.is_backward &= clearance >= now.footprint.radius
        motion, clearance = _meet_walls(now, floor, field, before, motion, clearance, step)
        step.x, step.y, step.turn = motion.x, motion.y, motion.heading - before.heading
        way = _find_way(now, floor, field, motion, clearance, way[0] + step.distance)
        step.to_go, step.closing = way[0], speed_along(model, motion, way[1], way[2])
        step.weight = weight
        if not target.is_parked and (weight < 1 or way[0] <= target.arrival):
            weight *= LINGER
        if target.is_waypoint and weight < 1:
            way = math.inf, target.next_x - motion.x, target.next_y - motion.y
        _place_discs(now, paths, index + 1, lane, motion)
        paths.exposure[index + 1, lane] = 1.0 if target.is_waypoint else step.weight
    vx, vy = _route_velocity(now, way, 0.0, model.period)
    rollout.time_to_speed_up = time_lost_reaching(model, motion, vx, vy) if weight == 1 else 0.0


@inline
def _is_near_target(now: Situation, floor: Floor, x: float, y: float) -> bool:
    return (now.target.x - x) ** 2 + (now.target.y - y) ** 2 < seeded_radius(floor) ** 2


@inline
def _find_way(
    now: Situation, floor: Floor, field: Field, motion: Motion, clearance: float, at_most: float
) -> Way:
    """`at_most` is the cost to go from a place that the field does not reach."""
    target, x, y = now.target, motion.x, motion.y
    dx, dy = target.x - x, target.y - y
    cost = straight = math.sqrt(dx**2 + dy**2)
    if target.is_routed and not (
        _is_near_target(now, floor, x, y) and free_share(floor, x, y, dx, dy, now.needed / 2) == 1
    ):
        cost, dx, dy = way_from(field, floor, x, y, clearance)
        cost = max(at_most + target.stop_at if cost == math.inf else cost, straight)
    return (cost - target.stop_at, dx, dy) if cost > target.stop_at else (0.0, 0.0, 0.0)


@inline
def _route_velocity(now: Situation, way: Way, coasting: float, span: float) -> tuple[float, float]:
    """It neither passes the place ahead within the span, nor overshoots the target."""
    model = now.model
    fastest = approach_speed(model, way[0] - coasting, now.target.final_speed, model.period / 2)
    return limit(way[1] / span, way[2] / span, min(fastest, model.speed_limit))


@inline
def _command(
    now: Situation, plan: Plan, motion: Motion, way: Way, clearance: float, step: Step
) -> tuple[float, float]:
    """The command that a plan makes for during one step."""
    model, start, span, rate = now.model, step.time - step.span, step.span, 1 / step.span
    coasting = model.lag * speed_along(model, motion, way[1], way[2])
    route_vx, route_vy = _route_velocity(now, way, coasting, span)
    first = min(max((plan.duration[0] - start) * rate, 0.0), 1.0)  # shares of the step
    second = min(max((plan.duration[0] + plan.duration[1] - start) * rate, 0.0), 1.0) - first
    pace = 1 + first * (plan.pace[0] - 1) + second * (plan.pace[1] - 1)
    vx = pace * route_vx + first * plan.vx[0] + second * plan.vx[1]
    vy = pace * route_vy + first * plan.vy[0] + second * plan.vy[1]
    if now.target.has_heading and vx == 0 and vy == 0:
        return 0.0, turn_toward(model, motion, now.target.heading, span)
    backward = now.target.is_backward or (plan.is_backward and first > 0.5)
    leeway, shape = math.pi / 2, now.footprint
    if shape.corner_count:  # a polygon's nose must not stray by more than it has to spare
        leeway = max((clearance - shape.half_width) / shape.radius, HEADING_TOLERANCE)
        leeway = min(leeway, math.pi / 2)
    return command_for(model, motion, vx, vy, backward, leeway, span)


@inline
def _meet_walls(
    now: Situation,
    floor: Floor,
    field: Field,
    before: Motion,
    after: Motion,
    clearance: float,
    step: Step,
) -> tuple[Motion, float]:
    """Cut a move short at a wall, and return it with its clearance. Sets the step's tolls too."""
    dx, dy, turn = after.x - before.x, after.y - before.y, after.heading - before.heading
    length, share, new_clearance, middle = math.sqrt(dx**2 + dy**2), 1.0, clearance, clearance
    step.toll = 0.0
    if floor.state.walled:
        new_clearance = clearance_at(floor, after.x, after.y)
        least = min(clearance, new_clearance) ** 2 - length**2 / 4  # squared, all along the move
        if least < now.needed**2:
            share = free_share(floor, before.x, before.y, dx, dy, now.needed)
        if now.footprint.corner_count and least < (now.footprint.radius + now.margin) ** 2:
            share, step.toll = _sweep_polygon(now, floor, before, after, share)
            turn *= share
    step.distance = share * length
    x, y = before.x + share * dx / 2, before.y + share * dy / 2
    if share < 1:
        end_x, end_y = before.x + share * dx, before.y + share * dy
        after = halted(now.model, after, end_x, end_y, before.heading + turn)
        new_clearance = clearance_at(floor, end_x, end_y)
    # Only where the cost to go counts the tolls are they won back by going on.
    if now.target.is_routed and not _is_near_target(now, floor, x, y):
        middle = clearance_at(floor, x, y) if floor.state.walled else middle
        step.toll += step.distance * toll_at(field.tolls, floor.state, x, y, middle)
    return after, new_clearance


@kernel
def _sweep_polygon(
    now: Situation, floor: Floor, before: Motion, after: Motion, most: float
) -> tuple[float, float]:
    """The share of a move, up to `most`, that keeps the outline off the walls, and a toll."""
    dx, dy, turn = after.x - before.x, after.y - before.y, after.heading - before.heading
    swept = math.sqrt(dx**2 + dy**2) + now.footprint.radius * abs(turn)
    parts, toll = math.ceil(most * swept / (now.footprint.half_width / 2)), 0.0
    for part in range(parts):
        share = most * (part + 1) / parts
        x, y, heading = before.x + share * dx, before.y + share * dy, before.heading + share * turn
        pose = Motion(x, y, heading, 0.0, 0.0, 0.0, 0.0)
        spare = wall_gap(now.footprint, floor, pose, now.margin + SQUEEZE) - now.margin
        if spare < 0:
            return most * part / parts, toll
        toll += squeeze_toll(spare, SQUEEZE) * most * swept / parts
    return most, toll


@inline
def _place_discs(now: Situation, paths: Paths, moment: int, lane: int, motion: Motion) -> None:
    x, y, discs = motion.x - now.x, motion.y - now.y, now.footprint.discs
    paths.x[0, moment, lane], paths.y[0, moment, lane] = x, y
    if now.footprint.disc_count > 1:
        cos, sin = math.cos(motion.heading), math.sin(motion.heading)
        for disc in range(1, now.footprint.disc_count):
            paths.x[disc, moment, lane] = x + cos * discs[disc, 0] - sin * discs[disc, 1]
            paths.y[disc, moment, lane] = y + sin * discs[disc, 0] + cos * discs[disc, 1]
