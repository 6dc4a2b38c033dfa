"""The way to the goal: straight, round a map's walls, or round people who will not move."""

import math

import numpy as np

from sidestep.core.errors import SidestepError, Unreachable
from sidestep.core.grid import Point
from sidestep.core.map import Map
from sidestep.jit.kernels import Array, Record
from sidestep.mapping import floor as floors
from sidestep.mapping.floor import Floor
from sidestep.planning.fast_marching import spread_cost

LOOKAHEAD = 0.5  # s at full speed: how far along its route the robot aims
STALL_TIME, STALL_DISTANCE = 2.5, 0.5  # s for a nimble robot, and m: less headway is a stall
DETOUR_REACH, DETOUR_MARGIN, DETOUR_CELL = 10.0, 4.0, 0.25  # m, of the ground that a detour may use


class Route:
    """Keeps the robot's situation pointed at its goal.

    Attributes:
        floor: The walls and the cost to go, with any detour.
        arrived: The goal has been under the robot's disc.
    """

    def __init__(self, now: Record, world: Map | None) -> None:
        self._now, self._map = now, world
        self._radius, self._lookahead = float(now["radius"]), LOOKAHEAD * float(now["max_speed"])
        self._plain = floors.open_ground()
        if world is not None:
            self._plain = floors.new_floor(world, self._radius, self._lookahead)
        self._best, self._waited = math.inf, 0.0  # the least cost to go so far, and how long ago
        self._marched_to: Point | None = None

    def begin(self, goal: Point) -> None:
        if self._map is not None and goal != self._marched_to:
            self._map.to_cell(goal)
            self._marched_to = None  # in case the marching is interrupted
            self._goal_fits = spread_cost(self._plain, goal)
            self._marched_to = goal
        self.goal, self.arrived = goal, False
        self._follow(self._plain, goal)

    def place(self, position: Point) -> None:
        """Set where the robot is and what it heads for, or raise and change nothing."""
        now = self._now
        if self._map is None and self.floor is not self._plain and self._is_past_detour(position):
            self._follow(self._plain, self.goal)
        heading_for, self._to_go = self._target, math.dist(position, self._target)
        now["routed"] = False
        if self.floor.state["walled"]:
            place = floors.to_lattice(self.floor.state, *position)
            self._to_go = floors.cost_at(self.floor, *place)[0]
            needed = self.floor.state["needed"]
            if self._to_go == math.inf and self._map is not None:
                heading_for = self._nearest_way(self._map, position)
                needed *= 1 - 1e-9  # which lets it move where no route runs
            now["routed"] = self._to_go < math.inf
            now["needed"] = min(needed, floors.room_at(self.floor, *place))
        self.arrived = self.arrived or math.dist(position, self.goal) <= self._radius
        now["x"], now["y"] = position
        now["goal_x"], now["goal_y"] = heading_for
        now["parked"] = self.arrived or heading_for != self._target

    def has_stalled(self, elapsed: float) -> bool:
        """Whether it has made no headway for a while. Saying so starts the count again."""
        self._waited += elapsed
        if self._now["parked"] or self._to_go < self._best - STALL_DISTANCE:
            self._best, self._waited = self._to_go, 0.0
        if self._waited < STALL_TIME * self._now["stretch"]:
            return False
        self._waited = 0.0
        return True

    def go_round(self, position: Point, standing: Array) -> None:
        """Make it dear to pass these people, who may block more than a plan can see round."""
        floor, target = self._plain, self.goal
        if len(standing) and self._map is None:
            floor, target = self._ground_ahead(position)
        if len(standing):
            person_radius = self._now["contact"] - self._radius
            floor = floors.with_people(floor, standing, person_radius)
            spread_cost(floor, target)
        self._follow(floor, target)
        self.place(position)

    def _follow(self, floor: Floor, target: Point) -> None:
        self.floor, self._target = floor, target
        self._best, self._waited = math.inf, 0.0

    def _ground_ahead(self, position: Point) -> tuple[Floor, Point]:
        """An empty floor round the robot, and the place on it that is nearest the goal."""
        half = DETOUR_REACH + DETOUR_MARGIN + 2 * self._radius
        side, corner = math.ceil(2 * half / DETOUR_CELL), (position[0] - half, position[1] - half)
        ground = Map(np.zeros((side, side), bool), resolution=DETOUR_CELL, origin=(*corner, 0.0))
        floor = floors.new_floor(ground, self._radius, self._lookahead, most_parts=2)
        self._detour_from, distance = position, math.dist(position, self.goal)
        if distance <= DETOUR_REACH:
            return floor, self.goal
        x, y = position + np.subtract(self.goal, position) * DETOUR_REACH / distance
        return floor, (float(x), float(y))

    def _is_past_detour(self, position: Point) -> bool:
        has_strayed = math.dist(position, self._detour_from) > DETOUR_REACH + DETOUR_MARGIN / 2
        return has_strayed or math.dist(position, self._target) < self._radius + DETOUR_MARGIN / 4

    def _nearest_way(self, world: Map, position: Point) -> Point:
        """For a robot that is too near a wall for any route, the nearest place on one."""
        floor, (column, row) = self.floor, world.to_cell(position)
        if world.blocked[row, column]:
            raise SidestepError(
                f"position {_show(position)} is inside a wall of {world.name}, or in unknown space"
            )
        if not self._goal_fits:
            raise Unreachable(
                f"the goal {_show(self.goal)} is within the radius of {self._radius:g} m of a wall"
                ", or of unknown space"
            )
        place = floors.to_lattice(floor.state, *position)
        column, row = floors.nearest_passable(floor, *place, 2 * floor.state["passable"])
        if floor.cost[row, column] == math.inf:
            raise Unreachable(
                f"{world.name} has no way from {_show(position)} to {_show(self.goal)} "
                f"for a radius of {self._radius:g} m"
            )
        return floors.to_metres(floor.state, float(column), float(row))


def _show(point: Point) -> str:
    return f"({point[0]:g}, {point[1]:g})"
