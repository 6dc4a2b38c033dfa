"""Tolls: the extra cost of passing near walls, and through people who have stood in the way.

Someone who has stood for long is likely to stand as long again. So their toll grows with the wait,
until a way round is cheaper. The time lost is then never many times that of the better choice.
"""

import math
from typing import Annotated

import numpy as np

from sidestep.core.grid import Point
from sidestep.jit.kernels import Array, inline
from sidestep.jit.records import Record
from sidestep.robot.constants import (
    COMFORT,
    IN_SIGHT,
    LIMB,
    SQUEEZE,
    SQUEEZE_TOLL,
    STANDER_TOLL,
    WALL_TOLL,
)
from sidestep.robot.mapping.floor import FloorState

MAX_STANDERS = 64


class Tolls(Record):
    overhang: float  # how much more clearance a polygon needs to turn than to drive straight
    barriers: int  # the flags of walls that can never go, and that no toll will pass
    changes: int  # to the standers, so far
    count: int
    standers: Annotated[Array, np.float64, MAX_STANDERS, 4]  # x, y, radius and toll


@inline
def toll_at(tolls: Tolls, floor: FloorState, x: float, y: float, clearance: float) -> float:
    """The extra cost of each metre travelled at a point with this clearance from the walls.

    Wherever a polygon could not turn with room to spare is a squeeze. So its route takes a door
    squarely, by the shortest way between two places where it can.
    """
    blocking, squeeze = 0.0, SQUEEZE + 2 * tolls.overhang
    for index in range(tolls.count):
        gap = _gap_to(tolls, index, x, y)
        if gap < floor.needed:
            blocking = max(blocking, tolls.standers[index, 3])
        clearance = min(clearance, max(gap, floor.needed + squeeze))
    spare = max(clearance - floor.needed, 0.0)
    nearness = max(1 - spare / (COMFORT * floor.radius + tolls.overhang), 0.0)
    return float(WALL_TOLL * nearness**2 + squeeze_toll(spare, squeeze) + blocking)


@inline
def squeeze_toll(spare: float, squeeze: float) -> float:
    return SQUEEZE_TOLL * max(1 - spare / squeeze, 0.0)


@inline
def is_stood_on(tolls: Tolls, floor: FloorState, x: float, y: float) -> bool:
    least = math.inf
    for index in range(tolls.count):
        least = min(least, _gap_to(tolls, index, x, y))
    return least < floor.needed


@inline
def _gap_to(tolls: Tolls, index: int, x: float, y: float) -> float:
    dx, dy = tolls.standers[index, 0] - x, tolls.standers[index, 1] - y
    return float(math.sqrt(dx**2 + dy**2) - tolls.standers[index, 2] - LIMB)


def note_standers(tolls: Tolls, standing: Array, position: Point, lost: float) -> None:
    """Add to the toll of each `(x, y, radius)` row, for a wait worth `lost` metres."""
    known = tolls.standers[: tolls.count]
    same = _are_the_same(standing, known)
    raised = (same * known[:, 3]).max(axis=1, initial=0) + STANDER_TOLL * lost
    rows = np.vstack([np.column_stack([standing, raised]), known[~same.any(axis=0)]])
    _keep(tolls, rows[np.argsort(np.hypot(*(rows[:, :2] - position).T))[:MAX_STANDERS]])


def drop_the_departed(tolls: Tolls, standing: Array, position: Point) -> None:
    """Those who are out of sight are remembered, or the robot would turn back to look."""
    known = tolls.standers[: tolls.count]
    is_there = _are_the_same(standing, known).any(axis=0)
    kept = is_there | (np.hypot(*(known[:, :2] - position).T) > IN_SIGHT)
    if not kept.all():
        _keep(tolls, known[kept])


def drop_all(tolls: Tolls) -> None:
    if tolls.count:
        _keep(tolls, np.zeros((0, 4)))


def _keep(tolls: Tolls, rows: Array) -> None:
    tolls.count, tolls.changes = len(rows), tolls.changes + 1
    tolls.standers[: len(rows)] = rows


def _are_the_same(standing: Array, known: Array) -> Array:
    """`[standing, known]`: whether their discs, with a berth round each, overlap."""
    distances = np.linalg.norm(standing[:, None, :2] - known[None, :, :2], axis=2)
    return np.asarray(distances < 2 * (known[:, 2] + LIMB))
