"""Keeps a cost to go up to date. One field is followed while the next is marched."""

import math

import numpy as np

from sidestep.core.grid import Point
from sidestep.jit.kernels import Array
from sidestep.robot.constants import BUDGET, HASTE, NEARBY
from sidestep.robot.mapping.clearance import clearance_at
from sidestep.robot.mapping.floor import BLOCK, Floor
from sidestep.robot.planning.descent import NOWHERE, find_home, trace, way_from
from sidestep.robot.planning.fast_marching import begin_march, march, new_field
from sidestep.robot.planning.roadmap import from_blocks, to_blocks
from sidestep.robot.planning.tolls import Tolls


class FloorPlanner:
    """Plans on one floor. `lookahead` and `slack` are in metres, and as in a field's state.

    Attributes:
        field: The last that was finished.
        goal: What that leads to. None if there is none yet, or the last march found no way.
        has_failed: The last march found no way.
    """

    def __init__(
        self, floor: Floor, lookahead: float, slack: float, tolls: Tolls | None = None
    ) -> None:
        self.floor, self._slack, tolls = floor, slack, Tolls.new() if tolls is None else tolls
        self.field, self._next = (new_field(floor, tolls, lookahead, slack) for _ in range(2))
        self.goal: Point | None = None
        self._marching_to: Point | None = None
        self._changes, self._cost, self._is_narrow = -1, 0.0, False
        self.has_failed = False

    def forget(self) -> None:
        self.goal = self._marching_to = None
        self._cost, self.has_failed = 0.0, False

    def cost_from(self, position: Point) -> float:
        if self.goal is None:
            return math.inf
        return way_from(self.field, self.floor, *position, clearance_at(self.floor, *position))[0]

    def finish(self, position: Point, goal: Point) -> bool:
        """Plan for as long as it takes. False if there is no way."""
        self._marching_to = None
        while self.advance(position, goal):
            pass
        return self.goal is not None

    def advance(self, position: Point, goal: Point, is_urgent: bool = True) -> bool:
        """Plan for a moment, if anything has changed. True if there is more to do."""
        if self._marching_to is None:
            if not self._is_stale(position, goal):
                return False
            straight = math.dist(position, self._within_floor(goal))
            guess = max(self._cost, math.sqrt(2) * straight)  # the way round a square corner
            self._begin(position, goal, guess + math.sqrt(2) * self._slack)
        state = self._next.state
        budget = BUDGET * (HASTE if is_urgent or goal != self.goal else 1)
        march(self._next, self.floor, budget * (1 if self.goal or self.has_failed else HASTE))
        if state.queued:
            return True
        entry = self._next.entries[state.home]
        is_found = entry.march == state.march
        if not is_found and state.is_cut:
            self._begin(position, goal, 2 * state.bound)
            return True
        self.field, self._next = self._next, self.field
        self.goal, self._marching_to = self._marching_to if is_found else None, None
        self._cost = float(entry.cost) if is_found else 0.0
        self.has_failed = not is_found
        self._is_narrow = state.bound < self._cost + self._slack / 2
        return False

    def route(self, position: Point, length: float) -> tuple[Array, bool]:
        """Points along up to `length` metres of the route, and whether something cuts it short."""
        if self.goal is None:
            return np.zeros((0, 2)), False
        points = np.empty((math.ceil(length / (BLOCK * self.floor.state.spacing)), 2))
        count, is_blocked = trace(self.field, self.floor, *position, points)
        return points[:count], is_blocked

    def whole_route(self, position: Point) -> Array:
        """Points from `position` to the goal, or to anything in the way."""
        cost = min(self.cost_from(position) - self.field.state.beyond, self.field.state.bound)
        return np.vstack([position, self.route(position, 2 * max(cost, 0.0) + self._slack)[0]])

    def _is_stale(self, position: Point, goal: Point) -> bool:
        if goal != self.goal or self._changes != self._count_changes() or self._is_narrow:
            return True
        cost = self.cost_from(position) - self.field.state.beyond
        return bool(cost > self._cost + self._slack / 4)

    def _count_changes(self) -> int:
        return int(self.floor.state.changes + self.field.tolls.changes)

    def _begin(self, position: Point, goal: Point, bound: float) -> None:
        floor, state = self.floor, self._next.state
        home = find_home(floor, *position, clearance_at(floor, *position))
        if home == NOWHERE:
            column, row = to_blocks(floor.state, *position)
            home = round(row) * (floor.state.columns // BLOCK) + round(column)
        state.goal_x, state.goal_y = target = self._within_floor(goal)
        state.beyond, state.home, state.bound = math.dist(target, goal), home, bound
        self._marching_to, self._changes = goal, self._count_changes()
        begin_march(self._next, floor)

    def _within_floor(self, goal: Point) -> Point:
        """A goal beyond the floor is taken to be just inside its edge."""
        state = self.floor.state
        column, row = to_blocks(state, *goal)
        right, top = state.columns // BLOCK - 2, state.rows // BLOCK - 2
        if 1 <= column <= right and 1 <= row <= top:
            return goal
        edge = 2 * NEARBY
        column, row = min(max(column, edge), right - edge), min(max(row, edge), top - edge)
        return from_blocks(state, float(column), float(row))
