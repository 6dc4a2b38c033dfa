"""The speed at which the robot may pass the places where someone could be hidden.

Rays from the robot find the corners of the walls. Behind a corner, a person may stand just out of
sight, and step straight into the robot's path. The robot is slow enough if it can be down to a
creep either before it reaches that spot, or before they do.
"""

import math

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.robot.constants import CREEP, STRIDE, WALKING_PACE
from sidestep.robot.control.motion import approach_speed, reaction_time
from sidestep.robot.control.situation import Situation
from sidestep.robot.mapping.clearance import clearance_at, free_share
from sidestep.robot.mapping.floor import OPAQUE, Floor, flags_at
from sidestep.robot.mapping.sweep import PITCH


@kernel
def corner_speed(
    now: Situation, floor: Floor, path: Array, newcomers: Array, places: Array
) -> tuple[float, int]:
    """The speed limit on a path of `(x, y)` rows, and the row of `places` that sets it.

    `places` has `(x, y, limit)` for the worst hiding place of each recent call, and this call fills
    the first. An earlier one still counts if someone may have stepped out, and hidden the corner.
    """
    places[0, 2], places[0, 0], places[0, 1] = _worst_hiding_place(now, floor, path)
    slowest, worst = places[0, 2], 0
    for row in range(1, len(places)):
        x, y = places[row, 0], places[row, 1]
        speed = _passing_speed(now, path, x, y)
        is_binding = speed < math.inf and places[row, 2] < now.model.top[0]
        if is_binding and _is_anyone_near(newcomers, x, y):
            return _creep(now), row  # this is what it slowed for
        if speed < slowest and clearance_at(floor, x, y) < now.person_radius:  # they seem a wall
            slowest, worst = speed, row
    return slowest, worst


@inline
def _creep(now: Situation) -> float:
    return float(max(CREEP, now.model.deadband[0]))


@inline
def _is_anyone_near(forecast: Array, x: float, y: float) -> bool:
    for person in range(len(forecast)):
        if math.hypot(forecast[person, 0, 0] - x, forecast[person, 0, 1] - y) < STRIDE:
            return True
    return False


@inline
def _worst_hiding_place(now: Situation, floor: Floor, path: Array) -> tuple[float, float, float]:
    """Its speed limit, and its x and y, which are NaN if there is none."""
    model, radius = now.model, max(now.person_radius, floor.state.spacing)
    stopping = reaction_time(model) + model.top[0] / model.accel[0]
    reach = (model.top[0] / 2 + WALKING_PACE) * stopping + now.footprint.radius + 4 * radius
    first = _bearing(now, path) - math.pi / 2
    pitch = max(radius / reach, PITCH)  # so that nobody fits between two rays
    slowest, last = (math.inf, math.nan, math.nan), _sight(now, floor, first, reach)
    for ray in range(1, math.ceil(math.pi / pitch) + 1):
        sight = _sight(now, floor, first + ray * pitch, reach)
        if abs(sight - last) > 2 * radius:
            side = 1.0 if sight < last else -1.0  # of the longer ray, on which the wall is
            angle = first + (ray - (side > 0)) * pitch
            is_hidden, x, y = _hiding_place(now, floor, path, angle, side, min(sight, last))
            speed = _passing_speed(now, path, x, y) if is_hidden else math.inf
            if speed < slowest[0]:
                slowest = speed, x, y
        last = sight
    return slowest


@inline
def _bearing(now: Situation, path: Array) -> float:
    """Toward the first point of the path that is clear of the robot."""
    dx = dy = 0.0
    for row in range(len(path)):
        dx, dy = path[row, 0] - now.x, path[row, 1] - now.y
        if dx**2 + dy**2 > now.footprint.radius**2:
            break
    return math.atan2(dy, dx)


@kernel
def _sight(now: Situation, floor: Floor, angle: float, reach: float) -> float:
    """How far a ray goes before a wall hides what is beyond, up to `reach`."""
    dx, dy, distance, half = math.cos(angle), math.sin(angle), 0.0, floor.state.spacing / 2
    while distance < reach:
        x, y = now.x + distance * dx, now.y + distance * dy
        clearance = clearance_at(floor, x, y)
        for corner in range(4 if clearance < 2 * half else 0):  # or it could slip between cells
            east, north = half * (corner % 2 * 2 - 1), half * (corner // 2 * 2 - 1)
            if flags_at(floor, x + east, y + north) & OPAQUE:
                return distance
        distance += max(clearance - half, half)
    return reach


@inline
def _hiding_place(
    now: Situation, floor: Floor, path: Array, angle: float, side: float, corner: float
) -> tuple[bool, float, float]:
    """Whether a person fits behind the corner that a ray grazes, and can step into the path.

    Also says where. Someone who must first walk round another wall is seen in good time.
    """
    dx, dy, radius = math.cos(angle), math.sin(angle), max(now.person_radius, floor.state.spacing)
    for radii in range(2, 5):  # a little past the corner, or a body or two
        distance = corner + radii * radius
        exit_x, exit_y = now.x + distance * dx, now.y + distance * dy
        if clearance_at(floor, exit_x, exit_y) < radius:
            break
        x, y = exit_x - side * radius * dy, exit_y + side * radius * dx
        _, to_x, to_y = _project(path, x, y)
        is_open = free_share(floor, x, y, to_x, to_y, floor.state.spacing) == 1
        if is_open and clearance_at(floor, x, y) >= radius:
            far_side = angle + side * 2 * math.atan2(radius, distance)
            return _sight(now, floor, far_side, distance) < distance, x, y
    return False, 0.0, 0.0


@kernel
def _passing_speed(now: Situation, path: Array, x: float, y: float) -> float:
    model, creep = now.model, _creep(now)
    along, to_x, to_y = _project(path, x, y)
    if along == 0:
        return math.inf  # it is already past, or there is no such place
    aside = math.hypot(to_x, to_y) - now.footprint.half_width - now.person_radius
    along -= now.footprint.radius + now.person_radius
    # On average they step into sight half a cycle before the next scan is taken.
    reaction = model.period / 2 + now.latency + reaction_time(model)
    before_them = creep + model.accel[0] * max(aside / WALKING_PACE - reaction, 0.0)
    return float(max(before_them, approach_speed(model, along, creep, reaction)))


@kernel
def _project(path: Array, x: float, y: float) -> tuple[float, float, float]:
    """How far along a path its nearest point to `(x, y)` is, and the offset to that point."""
    along, least, length, to_x, to_y = 0.0, math.inf, 0.0, 0.0, 0.0
    for row in range(len(path) - 1):
        dx, dy = path[row + 1, 0] - path[row, 0], path[row + 1, 1] - path[row, 1]
        off_x, off_y, span = x - path[row, 0], y - path[row, 1], math.sqrt(dx**2 + dy**2)
        share = min(max((off_x * dx + off_y * dy) / (span**2 + 1e-12), 0.0), 1.0)
        distance = math.sqrt((off_x - share * dx) ** 2 + (off_y - share * dy) ** 2)
        if distance < least:
            along, least = length + share * span, distance
            to_x, to_y = share * dx - off_x, share * dy - off_y
        length += span
    return along, to_x, to_y
