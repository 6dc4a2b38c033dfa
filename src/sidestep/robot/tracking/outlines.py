"""The shapes in a scan: runs of returns that lie on one thing, and the discs that fit them."""

import math

from sidestep.jit.kernels import inline, kernel
from sidestep.jit.records import Rows
from sidestep.robot.constants import CLAIM, DAMPING, FITS, REPEATS, SURE
from sidestep.robot.mapping.sweep import Return

Disc = tuple[float, float, float]  # x, y and radius


@inline
def distance_between(returns: Rows[Return], one: int, other: int) -> float:
    dx, dy = returns[one].x - returns[other].x, returns[one].y - returns[other].y
    return math.sqrt(dx**2 + dy**2)


@kernel
def end_of_outline(returns: Rows[Return], first: int, increment: float) -> int:
    """The index after the last return that lies on the same thing as `first`."""
    nearest = notch = first
    for index in range(first + 1, len(returns)):
        point, before = returns[index], returns[index - 1]
        is_apart = distance_between(returns, index - 1, index) > CLAIM + increment * point.range
        if is_apart or point.is_fixed != before.is_fixed:
            return index
        depth = returns[notch].range - max(returns[nearest].range, point.range)
        if depth > SURE * point.stray:
            return notch + 1
        if point.range < returns[nearest].range:
            nearest = notch = index
        elif point.range > returns[notch].range:
            notch = index
    return len(returns)


@inline
def is_whole(returns: Rows[Return], first: int, end: int, beams: int) -> bool:
    """Whether both sides of an outline are its own, and not where something else hides it."""
    for side in range(2):
        own, other = (first, first - 1) if side else (end - 1, end)
        if not REPEATS <= returns[own].beam < beams - REPEATS:
            return False
        is_beside = 0 <= other < len(returns) and abs(returns[other].beam - returns[own].beam) <= 2
        if is_beside and returns[other].range < returns[own].range + returns[own].stray:
            return False
    return True


@inline
def half_width(returns: Rows[Return], first: int, end: int, increment: float) -> float:
    """The radius of a disc that would fill the same angle."""
    middle = returns[(first + end) // 2].range
    sine = math.sin(min((returns[end - 1].beam - returns[first].beam + 1) * increment / 2, 1.0))
    chord = distance_between(returns, first, end - 1) + increment * middle
    return float(min(middle * sine / (1 - sine), 0.65 * chord))


@kernel
def fit_disc(returns: Rows[Return], origin: tuple[float, float], radius: float) -> Disc:
    """The disc of that radius whose near side, seen from `origin`, lies best along the returns."""
    x = y = 0.0
    for index in range(len(returns)):
        point = returns[index]
        behind = math.pi / 4 * radius / point.range  # the mean depth of a disc's visible half
        x += (point.x + behind * (point.x - origin[0])) / len(returns)
        y += (point.y + behind * (point.y - origin[1])) / len(returns)
    for _ in range(FITS):
        xx, xy, yy, pull_x, pull_y = DAMPING, 0.0, DAMPING, 0.0, 0.0
        for index in range(len(returns)):
            dx, dy = returns[index].x - x, returns[index].y - y
            distance = math.sqrt(dx**2 + dy**2) + 1e-9
            dx, dy = dx / distance, dy / distance
            xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
            pull_x, pull_y = pull_x + dx * (distance - radius), pull_y + dy * (distance - radius)
        determinant = xx * yy - xy**2
        x += (yy * pull_x - xy * pull_y) / determinant
        y += (xx * pull_y - xy * pull_x) / determinant
    return x, y, radius
