"""The robot's shape: a disc or a polygon, in its own frame, with x forward and y to the left."""

import math
from typing import Annotated

import numpy as np

from sidestep.jit.kernels import Array, in_python, inline
from sidestep.jit.records import Record
from sidestep.robot.plane import squared
from sidestep.robot.polygon import MAX_CORNERS, Polygon

MAX_DISCS = 5


class Footprint(Record):
    """A disc has no corners. The first of the discs that cover a footprint is at its origin."""

    radius: float  # of the circle that it sweeps when it turns on the spot
    half_width: float  # of the narrowest gap that it can drive through
    corner_count: int
    corners: Annotated[Array, np.float64, MAX_CORNERS + 1, 2]  # the first is repeated at the end
    disc_count: int
    discs: Annotated[Array, np.float64, MAX_DISCS, 3]  # x, y and radius


def new_footprint(radius: float, polygon: Polygon | None, can_turn: bool) -> Footprint:
    """`radius` is that of the disc, or of the circle round the polygon."""
    footprint = Footprint.new(radius=radius, half_width=radius, disc_count=1)
    footprint.discs[0, 2] = radius
    if polygon is None:
        return footprint
    corners = np.array(polygon)
    footprint.corner_count = len(corners)
    footprint.corners[: len(corners) + 1] = [*polygon, polygon[0]]
    inscribed = -in_python(polygon_distance)(footprint.corners, len(corners), 0.0, 0.0)
    footprint.half_width = np.abs(corners[:, 1]).max() if can_turn else inscribed
    discs = _row_of_discs(corners)
    if discs[0, 2] < radius:
        footprint.disc_count, footprint.discs[0, 2] = 1 + len(discs), 0.0
        footprint.discs[1 : 1 + len(discs)] = discs
    return footprint


def _row_of_discs(corners: Array) -> Array:
    """`(x, y, radius)` of equal discs that cover a polygon's bounding box, along its length."""
    low, size = corners.min(axis=0), np.ptp(corners, axis=0)
    count = min(math.ceil(2 * size.max() / size.min() - 1), MAX_DISCS - 1)
    stride = np.eye(2)[size.argmax()] * size / count
    share = size - stride * (count - 1)
    centres = low + share / 2 + np.outer(range(count), stride)
    return np.column_stack([centres, np.full(count, np.hypot(*share) / 2)])


@inline
def polygon_distance(corners: Array, count: int, x: float, y: float) -> float:
    """From a point to a closed polygon, and negative inside it."""
    least, is_inside = math.inf, False
    for corner in range(count):
        off_x, off_y = x - corners[corner, 0], y - corners[corner, 1]
        dx = corners[corner + 1, 0] - corners[corner, 0]
        dy = corners[corner + 1, 1] - corners[corner, 1]
        along = min(max((off_x * dx + off_y * dy) / (dx * dx + dy * dy), 0.0), 1.0)
        least = min(least, (off_x - along * dx) ** 2 + (off_y - along * dy) ** 2)
        if (off_y < 0) != (y < corners[corner + 1, 1]) and off_x < off_y * dx / dy:
            is_inside = not is_inside
    return -math.sqrt(least) if is_inside else math.sqrt(least)


@inline
def distance_outside(footprint: Footprint, point: complex, enough: float) -> float:
    """From a point to the robot, negative inside. It is exact only up to `enough` metres."""
    beyond = math.sqrt(squared(point)) - footprint.radius
    if beyond > enough or footprint.corner_count == 0:
        return beyond
    return polygon_distance(footprint.corners, footprint.corner_count, point.real, point.imag)


@inline
def extent(footprint: Footprint, dx: float, dy: float) -> float:
    """How far it reaches in the direction of a unit vector of its own frame."""
    farthest = 0.0 if footprint.corner_count else footprint.radius
    for corner in range(footprint.corner_count):
        x, y = footprint.corners[corner, 0], footprint.corners[corner, 1]
        farthest = max(farthest, x * dx + y * dy)
    return farthest


@inline
def swing(footprint: Footprint) -> float:
    """The most that its outline moves, in metres, for each radian that it turns."""
    return footprint.radius if footprint.corner_count else 0.0
