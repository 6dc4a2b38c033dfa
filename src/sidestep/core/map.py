"""A map: its walls, the marks that its file made, and its place in metres."""

import math
import reprlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.grid import Cell


@dataclass(frozen=True, eq=False)
class Map:
    """A grid of free and blocked cells.

    Attributes:
        blocked: True at each wall, indexed `[y, x]`.
        start, goals: The cells that the file marks, if any.
        resolution: Metres per cell, if the map has a scale.
        origin: `(x, y, yaw)` of the bottom left corner, in metres and radians.
        thin_walls: A micromouse maze, whose cells are the squares with odd x and y.
    """

    blocked: NDArray[np.bool_]
    start: Cell | None = None
    goals: tuple[Cell, ...] = ()
    resolution: float | None = None
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    thin_walls: bool = False
    name: str = "map"

    def __post_init__(self) -> None:
        keep = partial(object.__setattr__, self)
        keep("blocked", checks.as_blocked(self.blocked))
        if self.start is not None:
            keep("start", checks.as_cell(self.start, "start", self.size))
        unmarked = isinstance(self.goals, tuple | list) and not self.goals
        keep("goals", () if unmarked else checks.as_goals(self.goals, self.size))
        if self.resolution is not None:
            keep("resolution", checks.real_number(self.resolution, "resolution", 1e-6, 1e6))
        if checks.as_array(self.origin, "origin").shape != (3,):
            raise SidestepError(f"origin must be (x, y, yaw), not {reprlib.repr(self.origin)}")
        keep("origin", tuple(checks.real_number(part, "origin") for part in self.origin))

    @property
    def size(self) -> tuple[int, int]:
        """`(width, height)` in cells."""
        return self.blocked.shape[1], self.blocked.shape[0]

    def to_metres(self, cell: Cell) -> tuple[float, float]:
        """The centre of a cell, in the map's frame."""
        column, row = checks.as_cell(cell, "cell", self.size)
        scale = cell_size_of(self)
        right, up = (column + 0.5) * scale, (self.size[1] - row - 0.5) * scale
        x, y, yaw = self.origin
        cos, sin = math.cos(yaw), math.sin(yaw)
        return x + cos * right - sin * up, y + sin * right + cos * up

    def to_cell(self, point: tuple[float, float]) -> Cell:
        """The cell that holds a point of the map's frame."""
        x, y = checks.real_pair(point, "a point")
        east, north, yaw = x - self.origin[0], y - self.origin[1], self.origin[2]
        cos, sin = math.cos(yaw), math.sin(yaw)
        right = (cos * east + sin * north) / cell_size_of(self)
        up = (cos * north - sin * east) / cell_size_of(self)
        if not (0 <= right < self.size[0] and 0 <= up < self.size[1]):
            raise SidestepError(f"({x:g}, {y:g}) m is outside {self.name}")
        return int(right), self.size[1] - 1 - int(up)


def cell_size_of(world: Map) -> float:
    if world.resolution is None:
        raise SidestepError(f"{world.name} has no scale in metres; a ROS map's YAML gives one")
    return world.resolution


def as_map(value: Any) -> Map:
    """A `Map`, or an array of walls made into one."""
    return value if isinstance(value, Map) else Map(value)
