"""A recorded run of any body, in the one form that pictures and the player draw.

A scene lies on a map and is measured in its cells: cell `(x, y)` is centred on those
coordinates, and y grows downwards. Its tables hold rows for each step, and each of its layers
draws one mark at some rows of one table. The layers are also the legend.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from sidestep.core.frames import ReplayBase, Rows
from sidestep.core.map import Map
from sidestep.render.ground import Ground, Pane
from sidestep.render.style import SQUARE, Outline

EVER = 2**30  # steps
NOW, SO_FAR, BEFORE = (0, 0), (-EVER, 0), (-EVER, -1)

Shape = Outline | Literal[
    "disc", "ring", "hoop",  # circles, filled or with a rim
    "line", "dots",  # a path through the rows
    "cell",  # the row's cell, tinted by its `strength` out of FULL
    "cloud",  # likewise a disc, whose radius is the row's `spread`
    "heat",  # each cell, tinted by how many rows lie on it
    "edge",  # an arrow to the nearest row, while all are out of view
]  # fmt: skip


class Table:
    """Named columns, whose rows are grouped by step.

    Layers read `x` and `y`, and `turn`, in degrees clockwise from up. Rows belong to the agent
    in the column `agent`, or without one to each agent in turn.
    """

    def __init__(self, counts: ArrayLike, **columns: Rows) -> None:
        self.starts = np.concatenate([[0], np.cumsum(counts, dtype=int)])
        self.columns = columns

    @classmethod
    def of(cls, steps: Sequence[Rows], names: str = "x y") -> Self:
        """From the rows of each step. What never moves is given as one step."""
        columns = np.concatenate(steps).T
        return cls([len(rows) for rows in steps], **dict(zip(names.split(), columns, strict=True)))

    @classmethod
    def at(cls, steps: ArrayLike, **columns: Rows) -> Self:
        """From the step of each row, in order."""
        return cls(np.bincount(np.asarray(steps, int)), **columns)

    def __getitem__(self, name: str) -> Rows:
        return self.columns[name]

    @property
    def steps(self) -> Rows:
        """The step of each row."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def between(self, first: int, last: int) -> slice:
        starts, most = self.starts, len(self.starts) - 1
        return slice(
            starts.item(min(max(first, 0), most)), starts.item(min(max(last + 1, 0), most))
        )

    def points(self, rows: slice | Rows) -> Rows:
        return self._points[rows]

    @cached_property
    def _points(self) -> Rows:
        return np.column_stack([self["x"], self["y"]])


class Layer(NamedTuple):
    """One kind of mark.

    Attributes:
        label: In the legend. Only a part of another mark, such as its rim, has none.
        size: Its radius, or a path's width, in cells.
        least: The same in pixels, however small the cells are.
        where: A column, and the value that it has in the rows to draw.
        span: The first and last step whose rows are drawn, counted from the present one.
        chosen: It is drawn only for the agent that is chosen, if any is.
        ahead: Cells by which it stands off from its row, the way that the row is turned.
        switch: Names a button of the player that hides it. With `off`, it starts hidden.
        landmark: It is also drawn on the player's small picture of the whole map.
    """

    label: str
    table: str
    shape: Shape
    ink: str
    size: float = 0
    least: float = 0
    where: tuple[str, int] | None = None
    span: tuple[int, int] = NOW
    pane: Pane = "both"
    chosen: bool = False
    ahead: float = 0
    switch: str = ""
    off: bool = False
    landmark: bool = False


class Collision(NamedTuple):
    step: int
    agent: int
    words: str


@dataclass(eq=False, kw_only=True)
class Scene:
    """Every scene has the tables "agents", of all at each step, and "seen": `(x, y, state)`.

    Attributes:
        body: The radius by which a view's scale is chosen.
        least_body: Pixels. If the whole map would show `body` smaller, the player opens close up.
        statuses, notes: For each step, how the run stands, and what the picture cannot say.
        chosen: The agent that a close-up follows.
        user_frame: The matrix that takes `(x, y, 1)` to the coordinates that users know.
        precision: The page keeps fractions to this many a cell.
        words: Lists of text that the player looks up by the numbers in a table.
    """

    title: str
    subtitle: str
    map: Map
    known: bool
    ground: Ground
    tables: dict[str, Table]
    layers: list[Layer]
    body: float
    statuses: list[str]
    notes: list[str]
    collisions: list[Collision]
    least_body: float = 2.5
    agents: int = 1
    chosen: int | None = 0
    panes: tuple[Pane, ...] = ("belief", "truth")
    user_frame: Rows = field(default_factory=lambda: np.eye(3, 2))
    is_metric: bool = False
    precision: float = 1
    steps_a_second: float = 10
    proof_begins: int | None = None
    omission: str = ""
    words: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.title = joined("", self.title)
        self.layers = [layer for layer in self.layers if self._is_ever_drawn(layer)]

    @property
    def last_step(self) -> int:
        return len(self.statuses) - 1

    def rows(self, layer: Layer, first: int, last: int) -> Rows:
        """The numbers of the rows that a layer draws, among those of some steps."""
        table = self.tables[layer.table]
        span = table.between(first, last)
        rows = np.arange(span.start, span.stop)
        if layer.chosen and "agent" in table.columns:
            rows = rows[table["agent"][span] == self.chosen]
        elif layer.chosen:
            rows = rows[self.chosen :: self.agents]
        return rows[table[layer.where[0]][rows] == layer.where[1]] if layer.where else rows

    def position(self, step: int) -> Rows:
        """Of the chosen agent."""
        row = step * self.agents + (self.chosen or 0)
        return np.asarray(self.tables["agents"].points(slice(row, row + 1))[0], float)

    def _is_ever_drawn(self, layer: Layer) -> bool:
        if (table := self.tables.get(layer.table)) is None:
            return False
        if layer.where:
            return bool((table[layer.where[0]] == layer.where[1]).any())
        return bool(table.starts[-1])


def legend_of(scenes: Sequence[Scene], layers: Collection[Layer], pane: Pane) -> list[Layer]:
    """An entry for each label among some layers, and for each kind of ground."""
    ground = {label: ink for scene in scenes for label, ink in scene.ground.legend.items()}
    if pane == "both" and {"wall", "not seen"} <= ground.keys():
        ground["wall, not seen"] = "unseen_wall"
    entries = [*layers, *(Layer(label, "", SQUARE, ink) for label, ink in ground.items())]
    return list({entry.label: entry for entry in entries if entry.label}.values())


def subtitle_of(replay: ReplayBase, world: Map) -> str:
    """Which trip this is."""
    numbers = {"seed": replay.seed, "trip": replay.trip}
    parts = [f"{name} {number}" for name, number in numbers.items() if number is not None]
    return joined(", ", replay.world or world.name, *parts)


def joined(separator: str, *parts: object) -> str:
    return separator.join(str(part) for part in parts if part)


def counted(count: int, noun: str) -> str:
    """Such as "2 collisions". Nothing for none."""
    return f"{count:,} {noun}{'s' * (count > 1)}" if count else ""


def statuses_of(moments: Sequence[str], collisions: Sequence[Collision], outcome: str) -> list[str]:
    """To each step's own words, add the collisions so far, and to the last's how the run ended."""
    counts = np.bincount(np.array([one.step for one in collisions], int), minlength=len(moments))
    statuses = [
        joined(", ", moment, counted(count, "collision"))
        for moment, count in zip(moments, counts.cumsum().tolist(), strict=True)
    ]
    return [*statuses[:-1], joined(", ", statuses[-1], outcome)]


def notes_of(collisions: Sequence[Collision], *clauses: Sequence[object]) -> list[str]:
    """For a lone agent's each step, a sentence of its collisions and then its other clauses."""
    steps = [[*parts] for parts in zip(*clauses, strict=True)]
    for one in reversed(collisions):
        steps[one.step].insert(0, one.words)
    notes = (joined("; ", *parts) for parts in steps)
    return [note[:1].upper() + note[1:] for note in notes]


def turns_of(dx: Rows, dy: Rows) -> Rows:
    """Whole degrees clockwise from up."""
    return np.asarray(np.rint(np.degrees(np.arctan2(dx, -dy, dtype=float))), np.int16)
