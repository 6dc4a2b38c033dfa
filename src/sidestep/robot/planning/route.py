"""The way to a goal: straight, round walls, or round people who will not move. Or a wait."""

import math

import numpy as np

from sidestep.core.errors import SidestepError, Unreachable
from sidestep.core.grid import Point
from sidestep.jit.kernels import Array
from sidestep.robot.constants import HEADWAY, LOOKAHEAD
from sidestep.robot.footprint import Footprint
from sidestep.robot.mapping.clearance import clearance_at
from sidestep.robot.mapping.floor import GIVEN, KEPT_OUT, SIGHT
from sidestep.robot.mapping.layers import Layers
from sidestep.robot.planning import tolls
from sidestep.robot.planning.leg import Leg
from sidestep.robot.planning.planner import FloorPlanner
from sidestep.robot.planning.progress import Progress
from sidestep.robot.tracking.tracker import Tracker, standing_people

NO_POINTS = np.zeros((0, 2))


class Route:
    """Keeps a plan across the floor. `horizon` is the seconds that the controller looks ahead.

    Attributes:
        is_routed: The planner's field leads to the goal. If not, the way is straight.
        ahead: `(x, y)` along the route, up to anything in the way. It reaches twice as far as the
            controller looks, as those who come the other way close that much.
        wait_at: The cost to go at which to stop, short of what blocks the way. Else None.
    """

    def __init__(self, layers: Layers, footprint: Footprint, speed: float, horizon: float) -> None:
        self._layers, self._speed = layers, speed
        self._lookahead = max(LOOKAHEAD * speed, float(footprint.radius))
        self._standoff = 2 * float(footprint.radius)  # from what blocks its way, where it waits
        self._slack = horizon * speed + self._standoff  # how far it may stray from its route
        self.tolls = tolls.Tolls.new(overhang=footprint.radius - footprint.half_width)
        self.progress = Progress(float(footprint.half_width), self._slack)
        self._planner: FloorPlanner | None = None
        self.begin()

    @property
    def planner(self) -> FloorPlanner:
        """One for the floor as it now is."""
        layers, floor = self._layers, self._layers.floor
        is_fixed = layers.given is not None and not layers.may_correct
        self.tolls.barriers = GIVEN * is_fixed | KEPT_OUT * (layers.keep_out is not None)
        if self._planner is None or self._planner.floor is not floor:
            self._planner = FloorPlanner(floor, self._lookahead, self._slack, self.tolls)
        return self._planner

    @property
    def is_waiting(self) -> bool:
        return self.wait_at is not None and self._to_go < self.wait_at + HEADWAY

    @property
    def allowance(self) -> float:
        """How far short it may pass a waypoint. Once stalled, it skips one that is occupied."""
        return 3 * self._standoff * self.progress.impatience

    def begin(self) -> None:
        """Forget the last trip."""
        tolls.drop_all(self.tolls)
        self.progress.restart()
        self.is_routed, self.ahead, self._to_go, self._is_new = False, NO_POINTS, math.inf, True
        self.wait_at: float | None = None

    def check(self, position: Point, goal: Point) -> None:
        """Where a given map is all that there is, raise if it leaves no way."""
        world, floor, planner = self._layers.given, self._layers.floor, self.planner
        if world is None or floor.state.scanned:
            return
        (column, row), (goal_column, goal_row) = world.to_cell(position), world.to_cell(goal)
        radius = floor.state.radius
        if world.blocked[row, column]:
            raise SidestepError(
                f"position {show(position)} is inside a wall of {world.name}, or in unknown space"
            )
        too_near = clearance_at(floor, *goal) < radius - floor.state.spacing
        if too_near or world.blocked[goal_row, goal_column]:
            raise Unreachable(
                f"the goal {show(goal)} is within the radius of {radius:g} m of a wall"
                ", or of unknown space"
            )
        if (self._is_new or planner.has_failed) and not planner.finish(position, goal):
            raise Unreachable(
                f"{world.name} has no way from {show(position)} to {show(goal)} "
                f"for a radius of {radius:g} m"
            )

    def follow(self, position: Point, leg: Leg) -> None:
        """Plan a little, and see whether the way ahead is open."""
        state, goal, straight = self._layers.floor.state, leg.point, math.dist(position, leg.point)
        is_urgent = not self.is_routed
        self._to_go, self.is_routed, self.ahead, self.wait_at = straight, False, NO_POINTS, None
        is_new, self._is_new = self._is_new, False
        if leg.is_straight or not (state.walled or self.tolls.count):
            self.planner.forget()
            return
        if state.scanned or self._layers.given is None:
            self._layers.cover(position, SIGHT * state.spacing)
        planner = self.planner
        # The field to a goal that has moved a little serves until the next one is ready.
        moved = 0.0 if planner.goal is None else math.dist(planner.goal, goal)
        if moved > (0.0 if is_new else max(straight, self._standoff) / 2):
            planner.forget()
        # A new wall across the route is answered in haste. Other changes can wait.
        ahead, is_blocked = planner.route(position, 2 * self._slack)
        followed = planner.field
        planner.advance(position, goal, is_urgent or is_blocked)
        if planner.field is not followed:
            ahead, is_blocked = planner.route(position, 2 * self._slack)
        if planner.goal is None:
            self.wait_at = math.inf if state.walled and not leg.is_parked else None
        elif (cost := planner.cost_from(position)) < math.inf:
            self._to_go, self.is_routed, self.ahead = cost, True, ahead
            if is_blocked and not leg.is_parked:
                clear = ahead[np.hypot(*(ahead - ahead[-1:]).T) >= self._standoff]
                self.wait_at = (
                    planner.cost_from(tuple(clear[-1].tolist())) if len(clear) else math.inf
                )

    def points(self, position: Point, goal: Point) -> Array:
        """`(x, y)` along the whole route, up to the goal or anything in the way."""
        if self.is_routed:
            return self.planner.whole_route(position)
        return NO_POINTS.copy() if self.is_waiting else np.array([position, goal])

    def mind_standers(self, position: Point, leg: Leg, tracker: Tracker, elapsed: float) -> None:
        """At each stall, make it more costly to pass those who stand still."""
        has_stalled = self.progress.update(leg.point, self._to_go, self.is_waiting, elapsed)
        if not (has_stalled or self.tolls.count):
            return
        standing = standing_people(tracker)
        tolls.drop_the_departed(self.tolls, standing, position)
        if has_stalled and len(standing) and not leg.is_parked:
            lost = self.progress.stall_time * self._speed
            tolls.note_standers(self.tolls, standing, position, lost)


def show(point: Point) -> str:
    return f"({point[0]:g}, {point[1]:g})"
