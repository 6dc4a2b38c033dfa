"""A floor plan as the simulation meets it: what walls hide, what touches them, and routes."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import ndimage, spatial

from sidestep.core.errors import SidestepError
from sidestep.core.floorplan import inflate
from sidestep.core.map import Map, cell_size_of
from sidestep.jit.kernels import Array
from sidestep.robot.mapping.floor import floor_of
from sidestep.robot.planning.planner import FloorPlanner

STRIDE = 0.05  # m between the points of a route
SPARE_ROOM = 0.1  # m, at the places where trips begin and end
MAX_PLACES = 20_000
TOUCH_STEP = 0.005  # m between the points of a path that are checked against the walls


class Site:
    """A map, for discs of one radius. Beyond its edge all is wall, unless it is only a mask."""

    def __init__(self, world: Map, radius: float, is_mask: bool = False) -> None:
        self.map, self.radius, self._size = world, radius, cell_size_of(world)
        self._blocked = np.pad(world.blocked[::-1], 1, constant_values=not is_mask)
        beside_free = self._blocked & ndimage.binary_dilation(~self._blocked)
        self._walls = spatial.KDTree(np.argwhere(beside_free)[:, ::-1] + 0.5)

    @cached_property
    def _planner(self) -> FloorPlanner:
        return FloorPlanner(floor_of(self.map, self.radius), lookahead=0.0, slack=1.0)

    def within(self, mask: "Site") -> "Site":
        """The same with a mask's zones for walls too."""
        rows, columns = np.indices(self.map.blocked.shape)
        east, north, yaw = self.map.origin
        centres = (columns + 0.5 + 1j * (self.map.size[1] - rows - 0.5)) * self._size
        centres = complex(east, north) + centres * np.exp(1j * yaw)
        masked = mask._is_blocked(mask._in_cells(np.stack([centres.real, centres.imag], axis=2)))
        return Site(replace(self.map, blocked=self.map.blocked | masked), self.radius)

    def open_places(self, turning_radius: float = 0.0) -> Array:
        """Points spread over the largest part of the map that hangs together."""
        roomy = ~inflate(self.map, self.radius + self._size / 2).blocked
        parts, _ = ndimage.label(roomy, np.ones((3, 3)))
        parts[inflate(self.map, max(self.radius, turning_radius) + SPARE_ROOM).blocked] = 0
        if not parts.any():
            raise SidestepError(f"{self.map.name} has no room for a radius of {self.radius:g} m")
        cells = np.argwhere(parts == np.bincount(parts[parts > 0]).argmax())
        cells = cells[:: math.ceil(len(cells) / MAX_PLACES)].tolist()
        return np.array([self.map.to_metres((x, y)) for y, x in cells])

    def route(self, start: Array, goal: Array) -> Array | None:
        """Points along the way from `start` to `goal`, if there is one."""
        here, end = (float(start[0]), float(start[1])), (float(goal[0]), float(goal[1]))
        if not self._planner.finish(here, end):
            return None
        corners = self._planner.whole_route(here)
        length = distances_along(corners)[-1]
        return walk(corners, np.linspace(0, length, math.ceil(length / STRIDE) + 2))

    def in_view(self, position: Array, points: Array) -> Array:
        """For each point, whether no wall stands between it and `position`."""
        here, there = self._in_cells(position), self._in_cells(points)
        shares = np.linspace(0, 1, int(2 * np.abs(there - here).max(initial=0)) + 2)
        along = here + shares[:, None, None] * (there - here)
        return np.asarray(~self._is_blocked(along).any(axis=0))

    def clearance(self, points: Array) -> Array:
        """Each point's distance from the walls, found without the robot's own lattice."""
        cells = self._in_cells(points)
        if not self._walls.n:
            return np.full(len(cells), math.inf)
        nearest = self._walls.query(cells, k=range(1, min(self._walls.n, 4) + 1))[1]
        outside = (np.abs(self._walls.data[nearest] - cells[:, None]) - 0.5).clip(0)
        distances = np.linalg.norm(outside, axis=2).min(axis=1) * self._size
        return np.where(self._is_blocked(cells), 0.0, distances)

    def least_clearance(self, path: Array) -> float:
        length = distances_along(path)[-1]
        checked = np.linspace(0, length, math.ceil(length / TOUCH_STEP) + 1)
        return float(self.clearance(np.vstack([path, walk(path, checked)])).min())

    def _in_cells(self, points: Array) -> Array:
        """`(column, row)` in `_blocked`, with fractions."""
        x, y, yaw = self.map.origin
        turn = np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
        cells: Array = (points - np.array([x, y])) @ turn / self._size + 1
        return cells

    def _is_blocked(self, cells: Array) -> Array:
        index = cells.clip(0, np.array(self._blocked.shape[::-1]) - 1).astype(np.intp)
        blocked: Array = self._blocked[index[..., 1], index[..., 0]]
        return blocked


def distances_along(path: Array) -> Array:
    return np.append(0.0, np.cumsum(np.hypot(*np.diff(path, axis=0).T)))


def walk(path: Array, distances: Array) -> Array:
    """The points that lie those distances along a path."""
    lengths = distances_along(path)
    return np.column_stack([np.interp(distances, lengths, axis) for axis in path.T])
