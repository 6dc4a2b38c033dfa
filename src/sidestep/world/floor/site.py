"""A floor plan as the simulation meets it: what walls hide, what touches them, and routes."""

import math

import numpy as np
from scipy import ndimage, spatial

from sidestep.core.errors import SidestepError
from sidestep.core.map import Map, cell_size_of
from sidestep.jit.kernels import Array, kernel
from sidestep.mapping.floor import Floor, aim_from, cost_at, new_floor, to_lattice, to_metres
from sidestep.planning.fast_marching import spread_cost

LOOKAHEAD, STRIDE = 0.5, 0.05  # m, in tracing a route
SPARE_ROOM = 0.1  # m, at the places where trips begin and end
MAX_PLACES = 20_000
TOUCH_STEP = 0.005  # m between the points of a path that are checked against the walls


class Site:
    """A map, for discs of one radius."""

    def __init__(self, world: Map, radius: float) -> None:
        self.map, self.radius, self._size = world, radius, cell_size_of(world)
        self._floor = new_floor(world, radius, LOOKAHEAD)
        self._goal: tuple[float, float] | None = None
        self._blocked = np.pad(world.blocked[::-1], 1, constant_values=True)
        beside_free = self._blocked & ndimage.binary_dilation(~self._blocked)
        self._walls = spatial.KDTree(np.argwhere(beside_free)[:, ::-1] + 0.5)

    def open_places(self) -> Array:
        """Points spread over the largest part of the map that hangs together."""
        floor = self._floor
        parts, _ = ndimage.label(floor.room >= floor.state.passable)
        parts[floor.room < floor.state.passable + SPARE_ROOM] = 0
        if not parts.any():
            raise SidestepError(f"{self.map.name} has no room for a radius of {self.radius:g} m")
        nodes = np.argwhere(parts == np.bincount(parts[parts > 0]).argmax())
        nodes = nodes[:: math.ceil(len(nodes) / MAX_PLACES)].astype(float)
        return np.array([to_metres(floor.state, column, row) for row, column in nodes])

    def route(self, start: Array, goal: Array) -> Array | None:
        """Points along the way from `start` to `goal`, if there is one."""
        floor, end = self._floor, (float(goal[0]), float(goal[1]))
        if end != self._goal:
            spread_cost(floor, end)
            self._goal = end
        cost = cost_at(floor, *to_lattice(floor.state, float(start[0]), float(start[1])))[0]
        if cost == math.inf:
            return None
        points = np.empty((int(3 * cost / min(STRIDE, floor.state.spacing)) + 2, 2))
        points[0] = start
        return np.vstack([points[: _trace(floor, points)], goal])

    def in_view(self, position: Array, points: Array) -> Array:
        """For each point, whether no wall stands between it and `position`."""
        here, there = self._in_cells(position), self._in_cells(points)
        shares = np.linspace(0, 1, int(2 * np.abs(there - here).max(initial=0)) + 2)
        along = here + shares[:, None, None] * (there - here)
        return np.asarray(~self._is_blocked(along).any(axis=0))

    def room(self, points: Array) -> Array:
        """Each point's distance from the walls, found without the robot's own lattice."""
        cells = self._in_cells(points)
        nearest = self._walls.query(cells, k=4)[1]
        outside = (np.abs(self._walls.data[nearest] - cells[:, None]) - 0.5).clip(0)
        distances = np.linalg.norm(outside, axis=2).min(axis=1) * self._size
        return np.where(self._is_blocked(cells), 0.0, distances)

    def least_room(self, path: Array) -> float:
        length = distances_along(path)[-1]
        checked = np.linspace(0, length, math.ceil(length / TOUCH_STEP) + 1)
        return float(self.room(np.vstack([path, walk(path, checked)])).min())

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


@kernel
def _trace(floor: Floor, points: Array) -> int:
    """Follow the floor's aims from the first point, and return how many points that fills."""
    x, y = points[0, 0], points[0, 1]
    aim_x, aim_y = x, y
    for count in range(1, len(points)):
        column, row = to_lattice(floor.state, x, y)
        cost, node_column, node_row = cost_at(floor, column, row)
        if cost < math.inf:  # else it has cut a corner, and keeps its aim
            aim_x, aim_y = aim_from(floor, node_column, node_row)
        distance = math.hypot(aim_x - x, aim_y - y)
        if distance < 1e-9:
            return count
        share = min(STRIDE / distance, 1.0)
        x, y = x + share * (aim_x - x), y + share * (aim_y - y)
        points[count, 0], points[count, 1] = x, y
    return len(points)
