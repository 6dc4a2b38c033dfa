"""Where each agent of a fleet is to go, and how each of its errands went."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from sidestep.core import checks, rows
from sidestep.core.errors import SidestepError
from sidestep.core.map import Map
from sidestep.core.random import derive_seed
from sidestep.jit.kernels import Array
from sidestep.jit.records import Record
from sidestep.simulation.trips import largest_region


@dataclass(frozen=True)
class InOrder:
    """Goals, or jobs' lists of stops, that are handed out in this order and then start again."""

    items: Sequence[Any]


class Errand(Record):
    number: int  # the agent's own number, plus the fleet's size for each errand before
    start: Annotated[Array, np.int64, 2]
    goal: Annotated[Array, np.int64, 2]
    steps: int
    collisions: int
    cost: float
    arrived: bool


class Errands:
    """Endless errands among `places`, or else one trip each, to get to `goals` and stay there.

    Attributes:
        current: Each agent's errand. A trip's steps and cost run until it is on its goal for good.
        serving: The number of each agent's errand in the last step.
        served: `(agent, number, 1)` for each errand that the last step finished.
        durations: The steps of each endless errand that has been finished.
    """

    def __init__(
        self,
        starts: Array,
        max_steps: int,
        seed: int,
        places: Array | InOrder | None = None,
        goals: Array | None = None,
        dwell: int = 0,
    ) -> None:
        self._places, self._max_steps, self.dwell = places, max_steps, dwell
        self._seed, self._steps = int(derive_seed(seed, "errands")), 0
        self.are_endless, self.longest = goals is None, 0
        self.current, self._renewed = Errand.zeros(len(starts)), Errand.zeros(0)
        self.current["number"], self.current["start"] = np.arange(len(starts)), starts
        self.goals[:] = [self._draw_goal(one) for one in self.current] if goals is None else goals
        self.current["arrived"] = (starts == self.goals).all(axis=1) & (goals is not None)
        self.finished, self._spent = int(self.current["arrived"].sum()), np.zeros(len(starts))
        self.stood, self.durations = np.zeros(len(starts), int), list[int]()
        self.serving, self.served = np.arange(len(starts)), list[tuple[int, int, int]]()
        self._works = np.ones(len(starts), bool)
        self._is_open: Array | None = None

    @property
    def goals(self) -> Array:
        return np.asarray(self.current["goal"])

    @property
    def are_over(self) -> bool:
        is_late = self._steps >= self._max_steps
        return not self.are_endless and (is_late or self.finished == len(self.current))

    @property
    def ended(self) -> Array:
        """The errands that ended at the last step. Trips all end together."""
        return self.current if self.are_over else self._renewed

    def orders(self) -> dict[str, Any]:
        """The arguments of `Fleet.act` that say what the agents are to do."""
        held = np.where(self.stood > 0, 1.0 + self.dwell - self.stood, 0)
        return {"goals": self.goals.copy()} | (
            {"dwell": self.dwell, "held": held} if self.dwell else {}
        )

    def count_step(self, positions: Array, costs: Array, hit: Array) -> None:
        current, arrived = self.current, (positions == self.goals).all(axis=1)
        self.stood = np.where(arrived, self.stood + 1, 0)
        arrived &= self.stood > self.dwell
        self._steps, self._spent = self._steps + 1, self._spent + costs
        current["collisions"] += hit
        if self.are_endless:
            current["steps"] += 1
            current["cost"] += costs
        else:
            busy = ~(arrived & current["arrived"])
            current["steps"][busy], current["cost"][busy] = self._steps, self._spent[busy]
        current["arrived"], self.serving = arrived, current["number"].copy()
        self.longest = int(current["steps"].max(where=self._works, initial=self.longest))
        self.finished = self.finished * self.are_endless + int(arrived.sum())
        if self.are_endless:
            numbers = self.serving[arrived].tolist()
            self.served = [(number % len(current), number, 1) for number in numbers]
            self.durations += current["steps"][arrived].tolist()
            is_given_up = current["steps"] >= self._max_steps
            if self._is_open is not None:
                is_given_up |= ~self._is_open[self.goals[:, 1], self.goals[:, 0]]
            self._renew(arrived | is_given_up, positions)

    def give_up(self, broken: Array, is_open: Array) -> None:
        """From now on, give up each errand whose goal is not `is_open[y, x]`."""
        self._works, self._is_open = ~broken, is_open

    def _renew(self, is_over: Array, positions: Array) -> None:
        self._renewed, self.stood[is_over] = self.current[is_over], 0
        fresh = np.zeros_like(self._renewed)
        fresh["number"], fresh["start"] = (
            self._renewed["number"] + len(positions),
            positions[is_over],
        )
        for errand in fresh:
            errand["goal"] = self._draw_goal(errand)
        self.current[is_over] = fresh

    def _draw_goal(self, errand: Any) -> Array:
        """It depends on the seed and the errand's number, so two fleets can be given the same."""
        if isinstance(self._places, InOrder):
            return np.asarray(self._places.items[errand["number"] % len(self._places.items)])
        rng = np.random.default_rng([self._seed, errand["number"]])
        first, second = rng.choice(np.asarray(self._places), 2, replace=False)
        return np.asarray(second if (first == errand["start"]).all() else first)


def free_cells(world: Map) -> Array:
    """An `(x, y)` row for each cell of the largest connected region."""
    return np.argwhere(largest_region(world))[:, ::-1]


def within_reach(is_free: Array, cells: Array) -> Array:
    """True at each `[y, x]` that connects to one of some free cells."""
    regions = ndimage.label(is_free)[0]
    return np.isin(regions, regions[cells[:, 1], cells[:, 0]])


def as_starts(given: ArrayLike | None, world: Map, agents: int, seed: int) -> tuple[Array, Array]:
    """The agents' cells and headings: those given, facing +x, or else at random."""
    if given is not None:
        cells = as_free_cells(given, "start", world)
        rows.require_apart(rows.as_rows(cells, "start", agents))
        return cells, np.zeros(agents, int)
    region = free_cells(world)
    if agents > len(region):
        raise SidestepError(f"{agents} agents do not fit: there is room for {len(region)}")
    placing, facing = (
        np.random.default_rng(derive_seed(seed, use)) for use in ("starts", "headings")
    )
    cells = np.ascontiguousarray(placing.choice(region, agents, replace=False))
    return cells, facing.integers(4, size=agents)


def as_places(places: ArrayLike | InOrder | None, world: Map) -> Array | InOrder:
    """The cells that errands lead to."""
    if isinstance(places, InOrder):
        return InOrder(as_free_cells(places.items, "goal", world))  # type: ignore[arg-type]
    if places is None:
        return free_cells(world)
    cells = np.array(checks.as_goals(places, world.size, world.blocked))
    if len(cells) < 2:
        raise SidestepError("errands need at least two places to go between")
    return cells


def as_free_cells(value: Any, name: str, world: Map) -> Array:
    """One or more rows of `(x, y)`. `name` is that of one row."""
    cells = checks.whole_array(value, f"{name}s")
    if cells.shape[1:] != (2,) or not len(cells) or cells.dtype.kind not in "iu":
        raise SidestepError(f"{name}s must be a list of cells (x, y), not {reprlib.repr(value)}")
    inside = cells.clip(0, np.subtract(world.size, 1))
    for cell in cells[(cells != inside).any(axis=1) | world.blocked[inside[:, 1], inside[:, 0]]]:
        checks.as_cell(cell, f"the {name}", world.size, world.blocked)
    return np.array(cells, np.int64, order="C")


def as_trips(trips: Sequence[Any], world: Map) -> tuple[Array, Array]:
    """The starts and the goals."""
    ends = checks.whole_array(trips, "trips")
    if ends.shape[1:] != (2, 2):
        raise SidestepError("agents must be a number, or a (start, goal) for each")
    for agent, (start, goal) in enumerate(ends):
        checks.as_cell(start, f"agent {agent}'s start", world.size, world.blocked)
        checks.as_cell(goal, f"agent {agent}'s goal", world.size, world.blocked)
    starts, goals = np.array(ends.transpose(1, 0, 2), np.int64, order="C")
    rows.require_apart(starts)
    return starts, goals
