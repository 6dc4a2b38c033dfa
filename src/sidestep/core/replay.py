"""Recorded trips: what simulators fill in, and what `sidestep.render` draws.

A step is one moment: where everyone is, what the agent sees from there, and what it decides.
A trip of n moves has n + 1 steps, the last of which has no move.
"""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.frames import (
    NOTHING_SEEN,
    Belief,
    ReplayBase,
    Rows,
    as_reason,
    cell_table,
    number_table,
)
from sidestep.core.grid import UNSEEN, Cell, Move, Point
from sidestep.core.grid_frames import CERTAIN, COLUMNS, GridFrame, PackedFrames
from sidestep.core.map import Map, as_map, cell_size_of
from sidestep.core.occupancy import OccupancyMap
from sidestep.core.terrain import as_costs

WALL, SOMETHING = "a wall", "something"  # what a robot touched, if not a person
_SCAN_STRIDE = 2  # every return would only make the file larger
_FARTHEST = 1e7  # metres from a replay's origin: as centimetres, they fit 32 bits


@dataclass(frozen=True)
class GridStep:
    """One moment of a trip on a grid.

    Attributes:
        position: The agent's cell.
        move: The move that it chose here.
        collided: Whether that move ended in a collision.
        movers: The true `(x, y)` of every mover, in the same order at each step.
        in_sight: The `(x, y)` of those that the agent sees.
        seen: `(x, y, FREE or BLOCKED)` for cells sensed here. Those already known may repeat.
        plan: The cells that the agent means to pass.
        forecast: For each of the next few steps, the chance that a mover is on a cell.
        risk: The chance that each move ends in a collision.
        hit: The cell of the mover that it collided with.
        reason: Why it chose that move, in a few words. Above all, why it waits.
    """

    position: Cell
    move: Move | None = None
    collided: bool = False
    movers: ArrayLike = ()
    in_sight: ArrayLike = ()
    seen: ArrayLike = ()
    plan: ArrayLike = ()
    forecast: Sequence[Mapping[Cell, float]] = ()
    risk: Mapping[Move, float] = field(default_factory=dict)
    hit: Cell | None = None
    reason: str = ""


@dataclass(eq=False)
class GridReplay(ReplayBase):
    """A trip across a grid or a thin-walled maze.

    Attributes:
        map: The true walls.
        title: Names the agent.
        known: Whether the agent was given the map.
        outcome: How the trip ended, in a word or two.
        route: The `(x, y)` of a best path found, which the last step shows.
        proof_begins: The step from which an explorer walks only to prove its verdict.
        costs: The terrain: what it costs to enter each `[y, x]`.
        collisions: The steps whose move ended in a collision.
        walk, reasons: The agent's cell at each step, and why it moved as it did.
    """

    map: Map
    goals: Sequence[Cell]
    title: str = ""
    known: bool = False
    outcome: str = ""
    route: ArrayLike = ()
    proof_begins: int | None = None
    costs: ArrayLike | None = field(default=None, kw_only=True, repr=False)
    collisions: list[int] = field(default_factory=list, init=False, repr=False)
    walk: list[Cell] = field(default_factory=list, init=False, repr=False)
    reasons: list[str] = field(default_factory=list, init=False, repr=False)

    def __post_init__(self) -> None:
        self.map = as_map(self.map)
        self.goals = checks.as_goals(self.goals, self.map.size)
        self.costs = None if self.costs is None else as_costs(self.costs, self.map.size)
        self._belief = Belief(self.map, self.known)
        self._frames = PackedFrames()

    def record(self, step: GridStep) -> None:
        """Add a step. Bad input raises, and adds nothing."""
        position, frame = checks.as_cell(step.position, "position", self.map.size), _frame(step)
        reason = as_reason(step.reason)
        self._frames.append(frame._replace(seen=self._belief.news_in_rows(frame.seen)))
        if step.collided:
            self.collisions.append(len(self.walk))
        self.walk.append(position)
        self.reasons.append(reason)

    def frames(self) -> Iterator[GridFrame]:
        """Every step, from the first."""
        return iter(self._frames)


@dataclass(frozen=True)
class CrowdStep:
    """One moment of a robot's trip, in seconds and metres.

    Attributes:
        collided: Whether it touched anything, here or on its next move. `touched` and
            `touched_wall` say what. Without them, it is whoever overlaps it here.
        people: The true `(x, y)` of everyone present.
        detections: The `(x, y)` that the robot was given, or is tracking with its laser.
        plan: The `(x, y)` that it means to pass.
        forecast: `(x, y, spread)` for each `[person, time ahead]`; spread is a standard deviation.
        heading: In radians, if the robot has one.
        scan: The `(x, y)` of its laser's returns.
        map: What it has mapped so far. It shows if the replay has a map that is not `known`.
        reason: What it is doing and why, in its own words.
        waiting_for: The `(x, y)` of the person or wall that holds it up.
        names: One for each row of `people`, by which a collision names them.
        touched: The numbers of the rows of `people` that it touched, here or on its next move.
        touched_wall: Whether it touched a wall, likewise.
        believed: The `(x, y)` or `(x, y, heading)` where it believes that it is.
    """

    time: float
    position: Point
    collided: bool = False
    people: ArrayLike = ()
    detections: ArrayLike = ()
    plan: ArrayLike = ()
    forecast: ArrayLike = ()
    heading: float | None = None
    scan: ArrayLike = ()
    map: OccupancyMap | None = None
    reason: str = ""
    waiting_for: Point | None = None
    names: Sequence[object] | NDArray[Any] = ()
    touched: ArrayLike = ()
    touched_wall: bool = False
    believed: Sequence[float] | None = None


class CrowdFrame(NamedTuple):
    """A `CrowdStep` read back as tables, in centimetres from the replay's `origin`."""

    people: Rows  # (x, y), as are the next five
    detections: Rows
    plan: Rows
    scan: Rows
    waiting_for: Rows
    believed: Rows
    forecast: Rows  # (x, y, spread)
    hit: Rows  # (x, y) of the people whom it touches
    touched_wall: bool
    seen: Rows  # (x, y, state) of the map's cells, only where the belief changed


@dataclass(eq=False)
class CrowdReplay(ReplayBase):
    """A robot's trip among people. Attributes are as in `GridReplay`, but in metres.

    Attributes:
        goal: None if it has none, as in a sensor's log.
        footprint: Its polygon, with x forward and y to the left. By default, a disc of `radius`.
        keep_out: A map whose walls it must never enter.
        waypoints: The `(x, y)` that it is to pass on the way.
        collisions: The step at which each unbroken contact began.
        touched: For each collision, who or what it was with.
    """

    goal: Point | None
    radius: float
    person_radius: float
    map: Map | None = None
    title: str = ""
    outcome: str = ""
    known: bool = True
    footprint: ArrayLike | None = field(default=None, kw_only=True)
    keep_out: Map | None = field(default=None, kw_only=True)
    waypoints: ArrayLike = field(default=(), kw_only=True)
    goal_heading: float | None = field(default=None, kw_only=True)
    collisions: list[int] = field(default_factory=list, init=False, repr=False)
    touched: list[str] = field(default_factory=list, init=False, repr=False)
    times: list[float] = field(default_factory=list, init=False, repr=False)
    walk: list[Point] = field(default_factory=list, init=False, repr=False)
    headings: list[float | None] = field(default_factory=list, init=False, repr=False)
    reasons: list[str] = field(default_factory=list, init=False, repr=False)

    def __post_init__(self) -> None:
        self.goal = None if self.goal is None else checks.real_pair(self.goal, "goal")
        self.goal_heading = _angle(self.goal_heading, "goal_heading")
        checks.real_number(self.radius, "radius", 0, _FARTHEST)
        checks.real_number(self.person_radius, "person_radius", 0, _FARTHEST)
        self.waypoints = number_table(self.waypoints, "waypoints", 2, _FARTHEST)
        if self.footprint is not None:
            self.footprint = number_table(self.footprint, "footprint", 2, _FARTHEST)
            if len(self.footprint) < 3 or not self.footprint.any():
                raise SidestepError("a footprint needs at least three corners")
        for world in (self.map, self.keep_out):
            if world is not None:
                cell_size_of(as_map(world))
        self.known = self.known or self.map is None
        self._belief = None if self.map is None or self.known else Belief(self.map, known=False)
        self._frames: list[CrowdFrame] = []
        self._touching: set[str] = set()

    @property
    def origin(self) -> Point:
        """The first position. Frames count from there, so a far map keeps its centimetres."""
        return self.walk[0]

    def record(self, step: CrowdStep) -> None:
        """Add a step. An unbroken contact with one person, or with walls, is one collision."""
        time, heading = checks.real_number(step.time, "time"), _angle(step.heading, "heading")
        position, reason = checks.real_pair(step.position, "position"), as_reason(step.reason)
        origin = self.origin if self.walk else position

        def centimetres(name: str, columns: int = 2) -> Rows:
            given = getattr(step, name)
            metres = number_table(() if given is None else given, name, columns, 1e300)
            metres = number_table(metres - (*origin, 0)[:columns], name, columns, _FARTHEST)
            return np.asarray(np.rint(100 * metres), np.int32)

        people, forecast = centimetres("people"), centimetres("forecast", 3)
        if (forecast[:, 2] < 0).any():
            raise SidestepError("a forecast's spread cannot be negative")
        is_pose = checks.as_array(step.believed, "believed").size == 3
        rows, touching = self._contacts(step, people - centimetres("position").astype(float))
        frame = CrowdFrame(
            people,
            centimetres("detections"),
            centimetres("plan"),
            centimetres("scan")[::_SCAN_STRIDE],
            centimetres("waiting_for"),
            centimetres("believed", 2 + is_pose)[:, :2],
            forecast,
            people[rows],
            WALL in touching,
            self._news(step.map),
        )
        for other in sorted(touching - self._touching):
            self.collisions.append(len(self.walk))
            self.touched.append(other)
        self._touching = touching
        self.times.append(time)
        self.walk.append(position)
        self.headings.append(heading)
        self.reasons.append(reason)
        self._frames.append(frame)

    def frames(self) -> Iterator[CrowdFrame]:
        """Every step, from the first."""
        return iter(self._frames)

    def _contacts(self, step: CrowdStep, offsets: Rows) -> tuple[list[int], set[str]]:
        """The rows of the people whom it touches, and words for all that it touches."""
        names, count = checks.plain(step.names), len(offsets)
        if not isinstance(names, list | range) or len(names) not in (0, count):
            raise SidestepError(f"names must be a list of one for each of the {count} people")
        given = checks.as_array(step.touched, "touched").ravel().tolist()
        rows = [checks.whole_number(row, "a row in touched", 0, count - 1) for row in given]
        if step.collided and not rows and not step.touched_wall:
            overlap = np.hypot(*offsets.T) < 100 * (self.radius + self.person_radius)
            if not (rows := np.flatnonzero(overlap).tolist()):
                return [], self._touching or {SOMETHING}
            if SOMETHING in self._touching:  # the same contact, begun on the move that led here
                return rows, self._touching
        people = {f"person {names[row]}" if names else "a person" for row in rows}
        return rows, people | ({WALL} if step.touched_wall else set())

    def _news(self, mapped: OccupancyMap | None) -> Rows:
        if mapped is None or self.map is None or self._belief is None:
            return NOTHING_SEEN
        if not isinstance(mapped, OccupancyMap):
            raise SidestepError(f"map must be as `Robot.map` gives it, not {reprlib.repr(mapped)}")
        return self._belief.news_in_map(mapped.states_on(self.map))


def cells_in_view(position: Cell, view: NDArray[Any]) -> Rows:
    """A square view centred on `position`, as the rows that `GridStep.seen` takes."""
    y, x = np.nonzero(view != UNSEEN)
    radius = len(view) // 2
    return np.column_stack([x + position[0] - radius, y + position[1] - radius, view[y, x]])


def _angle(radians: float | None, name: str) -> float | None:
    return None if radians is None else checks.real_number(radians, name)


def _frame(step: GridStep) -> GridFrame:
    try:
        forecast = [
            (*cell, ahead, round(chance * CERTAIN))
            for ahead, chances in enumerate(step.forecast, 1)
            for cell, chance in chances.items()
        ]
        risk = [(*move, round(chance * CERTAIN)) for move, chance in step.risk.items()]
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise SidestepError("forecast and risk must be as a Navigator gives them") from None
    move, hit = (() if pair is None else pair for pair in (step.move, step.hit))
    tables = (step.movers, step.in_sight, step.plan, forecast, step.seen, move, risk, hit)
    frame = GridFrame(*map(cell_table, tables, GridFrame._fields, COLUMNS))
    if len(frame.move) > 1:
        raise SidestepError(f"move must be (dx, dy), not {reprlib.repr(move)}")
    if (abs(frame.seen[:, 2]) > 1).any() or (abs(frame.risk[:, :2]) > 1).any():
        raise SidestepError("a seen cell's state, and each part of a move, must be -1, 0 or 1")
    return frame
