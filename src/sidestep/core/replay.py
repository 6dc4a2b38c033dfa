"""Recorded trips: what simulators fill in, and what `sidestep.render` draws.

A step is one moment: where everyone is, what the agent sees from there, and what it decides.
A trip of n moves has n + 1 steps, the last of which has no move.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.core.grid import UNSEEN, Cell, Move
from sidestep.core.map import Map

Point = tuple[float, float]
Rows = NDArray[Any]  # a table of numbers, with a row for each cell or person

CERTAIN = 10_000  # a chance of 1, in the whole numbers that frames hold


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


class Frame(NamedTuple):
    """A step read back as tables of whole numbers: cells, or centimetres from a robot's goal."""

    movers: Rows  # (x, y)
    in_sight: Rows  # (x, y)
    plan: Rows  # (x, y)
    forecast: Rows  # (x, y, steps ahead, chance out of CERTAIN); in a crowd, (x, y, spread)
    seen: Rows = np.empty((0, 3), np.int16)  # (x, y, state), only where the belief changed
    move: Rows = np.empty((0, 2), np.int16)  # (dx, dy), in one row or none
    risk: Rows = np.empty((0, 3), np.int16)  # (dx, dy, chance out of CERTAIN)

    def filled(self) -> set[str]:
        """The names of the tables that have rows."""
        return {name for name, rows in zip(self._fields, self, strict=True) if len(rows)}


_COLUMNS = (2, 2, 2, 4, 3, 2, 3)  # of each table in a grid's Frame


@dataclass(eq=False)
class GridReplay:
    """A trip across a grid or a thin-walled maze.

    Attributes:
        map: The true walls.
        title: Names the agent or the trip.
        known: Whether the agent was given the map.
        outcome: How the trip ended, in a word or two.
        route: The `(x, y)` of a best path found, which the last step shows.
        walk: The agent's cell at each step.
        collisions: The steps whose move ended in a collision.
        filled: The tables of a `Frame` that have rows at some step.
    """

    map: Map
    goals: Sequence[Cell]
    title: str = ""
    known: bool = False
    outcome: str = ""
    route: ArrayLike = ()
    walk: list[Cell] = field(default_factory=list, init=False, repr=False)
    collisions: list[int] = field(default_factory=list, init=False, repr=False)
    filled: set[str] = field(default_factory=set, init=False, repr=False)

    def __post_init__(self) -> None:
        blocked = self.map.blocked
        self._belief = (
            blocked.astype(np.int8) if self.known else np.full_like(blocked, UNSEEN, "i1")
        )
        self._packed: list[bytes] = []
        self._movers = self._plan = _table((), 2)

    def record(self, step: GridStep) -> None:
        """Add a step. Only what changed since the last one is kept, compressed."""
        if step.collided:
            self.collisions.append(len(self.walk))
        self.walk.append((int(step.position[0]), int(step.position[1])))
        movers, plan = _table(step.movers, 2), _table(step.plan, 2)
        kept = shared_tail(plan, self._plan)
        forecast = [
            (*cell, ahead, round(chance * CERTAIN))
            for ahead, chances in enumerate(step.forecast, 1)
            for cell, chance in chances.items()
        ]
        changes = (
            movers - self._movers if len(movers) == len(self._movers) else movers,
            step.in_sight,
            plan[: len(plan) - kept],
            forecast,
            self._take_in(_table(step.seen, 3)),
            () if step.move is None else step.move,
            [(*move, round(chance * CERTAIN)) for move, chance in step.risk.items()],
        )
        tables = Frame._make(map(_table, changes, _COLUMNS))
        self.filled |= tables.filled()
        header = np.array([kept, *map(len, tables)], np.int32)
        self._packed.append(zlib.compress(b"".join(t.tobytes() for t in (header, *tables)), 1))
        self._movers, self._plan = movers, plan

    def frames(self) -> Iterator[Frame]:
        """Every step, from the first."""
        movers = plan = _table((), 2)
        for packed in self._packed:
            content = zlib.decompress(packed)
            header = np.frombuffer(content, np.int32, 1 + len(_COLUMNS))
            kept, *lengths = header.tolist()
            tables, offset = [], header.nbytes
            for shape in zip(lengths, _COLUMNS, strict=True):
                tables.append(np.ndarray(shape, np.int16, content, offset))
                offset += tables[-1].nbytes
            changes = Frame(*tables)
            movers = changes.movers + (movers if len(movers) == len(changes.movers) else 0)
            plan = np.concatenate([changes.plan, plan[len(plan) - kept :]])
            yield changes._replace(movers=movers, plan=plan)

    def _take_in(self, seen: Rows) -> Rows:
        """Update the belief, and return the rows that changed it. A view may overhang the map."""
        x, y, _ = seen.T
        width, height = self.map.size
        seen = seen[(x >= 0) & (x < width) & (y >= 0) & (y < height)]
        news: Rows = seen[self._belief[seen[:, 1], seen[:, 0]] != seen[:, 2]]
        self._belief[news[:, 1], news[:, 0]] = news[:, 2]
        return news


@dataclass(frozen=True)
class CrowdStep:
    """One moment of a robot's trip, in seconds and metres.

    Attributes:
        collided: Whether the robot touched someone or something, here or on its next move.
        people: The true `(x, y)` of everyone present.
        detections: The `(x, y)` that the robot was given.
        plan: The `(x, y)` that it means to pass.
        forecast: `(x, y, spread)` for each `[person, time ahead]`; spread is a standard deviation.
    """

    time: float
    position: Point
    collided: bool = False
    people: ArrayLike = ()
    detections: ArrayLike = ()
    plan: ArrayLike = ()
    forecast: ArrayLike = ()


@dataclass(eq=False)
class CrowdReplay:
    """A robot's trip among people. Attributes are as in `GridReplay`, but in metres."""

    goal: Point
    radius: float
    person_radius: float
    map: Map | None = None
    title: str = ""
    outcome: str = ""
    times: list[float] = field(default_factory=list, init=False, repr=False)
    walk: list[Point] = field(default_factory=list, init=False, repr=False)
    collisions: list[int] = field(default_factory=list, init=False, repr=False)
    filled: set[str] = field(default_factory=set, init=False, repr=False)

    def __post_init__(self) -> None:
        self._frames: list[Frame] = []
        self._touching = False

    def record(self, step: CrowdStep) -> None:
        """Add a step. A contact that lasts several steps counts as one collision."""
        if step.collided and not self._touching:
            self.collisions.append(len(self.walk))
        self._touching = step.collided
        self.times.append(float(step.time))
        self.walk.append((float(step.position[0]), float(step.position[1])))
        people, detections, plan = map(self.centimetres, (step.people, step.detections, step.plan))
        self._frames.append(Frame(people, detections, plan, self.centimetres(step.forecast, 3)))
        self.filled |= self._frames[-1].filled()

    def frames(self) -> Iterator[Frame]:
        """Every step, from the first."""
        return iter(self._frames)

    def centimetres(self, metres: ArrayLike, columns: int = 2) -> Rows:
        """Rows that begin with `(x, y)`, as frames hold them."""
        rows = np.array(metres, np.float64).reshape(-1, columns)
        rows[:, :2] -= self.goal
        return np.rint(rows * 100).astype(np.int32)


Replay = GridReplay | CrowdReplay


def cells_in_view(position: Cell, view: NDArray[Any]) -> Rows:
    """A square view centred on `position`, as the rows that `GridStep.seen` takes."""
    y, x = np.nonzero(view != UNSEEN)
    radius = len(view) // 2
    return np.column_stack([x + position[0] - radius, y + position[1] - radius, view[y, x]])


def shared_tail(first: Rows, second: Rows) -> int:
    """How many rows two tables end with in common."""
    length = min(len(first), len(second))
    differing = np.flatnonzero(first[len(first) - length :] != second[len(second) - length :])
    return length - 1 - int(differing[-1]) // first.shape[1] if len(differing) else length


def _table(rows: Any, columns: int) -> Rows:
    return np.array(rows).astype(np.int16).reshape(-1, columns)  # MAX_SIDE fits
