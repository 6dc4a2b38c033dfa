"""An endless supply of jobs for a fleet, and how far each has truly got."""

import reprlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.limits import MAX_STOPS
from sidestep.core.map import Map
from sidestep.core.random import derive_seed
from sidestep.fleet.jobs.board import Board, Job
from sidestep.fleet.jobs.schedule import NONE, Schedule, as_cells
from sidestep.jit.kernels import Array
from sidestep.simulation.errands import InOrder, as_free_cells, free_cells, within_reach

JobSource = int | Sequence[ArrayLike] | InOrder


class Jobs:
    """It keeps `backlog` jobs open. They are named 0, 1, 2 and so on.

    Attributes:
        opened: How many so far.
        durations: For each finished job, the steps since it was given to the agent that did it.
        serving: Each agent's job in the last step, or NONE.
        served: `(agent, job, stops done)` for each stop that the last step finished.
    """

    are_endless, are_over = True, False

    def __init__(
        self,
        source: JobSource,
        places: ArrayLike | None,
        world: Map,
        starts: Array,
        backlog: int,
        dwell: int,
        seed: int,
    ) -> None:
        self.board, self.dwell, self.durations = Board(range(len(starts))), dwell, list[int]()
        self.serving, self.served = np.full(len(starts), NONE), list[tuple[int, int, int]]()
        self._source = (
            source if isinstance(source, InOrder) else _as_groups(source, places, world, starts)
        )
        self._walls, self._backlog = world.blocked, backlog
        self._rng = np.random.default_rng(derive_seed(seed, "jobs"))
        self._steps = self.opened = self._longest = 0
        self._unposted, self._withdrawn = dict[Any, Job](), list[Any]()
        if isinstance(source, InOrder) and not len(source.items):
            raise SidestepError("the list of jobs is empty")
        self._top_up()

    @property
    def goals(self) -> Array:
        return as_cells(self.board.schedule.upcoming("cell"), self._walls.shape[1])

    @property
    def stood(self) -> Array:
        return self.board.schedule.stood

    @property
    def finished(self) -> int:
        return len(self.durations)

    @property
    def longest(self) -> int:
        """The most steps that any job has been open."""
        oldest = next(iter(self.board.open.values()), None)
        return max(self._longest, self._steps - oldest.added if oldest else 0)

    def post(self, dispatcher: Any) -> None:
        for name in self._withdrawn:
            dispatcher.cancel(name)
        for job in self._unposted.values():
            dispatcher.add(job.name, job.stops, dwell=self.dwell)
        self._unposted, self._withdrawn = {}, []

    def as_schedule(self, assigned: Any) -> Schedule:
        """Refuse assignments that break the rules."""
        board, before = self.board, self.board.schedule
        names = list(assigned) if isinstance(assigned, Iterable) else []
        if len(names) != len(before.rows):
            raise SidestepError("with jobs, a step needs `assigned`: each agent's job, or None")
        for name in names:
            if name is not None and name not in board.serials:
                raise SidestepError(f"job {reprlib.repr(name)} is assigned, but is not open")
        serving = np.array([board.serials.get(name, NONE) for name in names])
        taken, counts = np.unique(serving[serving != NONE], return_counts=True)
        for serial in taken[counts > 1]:
            raise SidestepError(f"job {serial} is assigned to two agents")
        owned = before.upcoming("job")
        for serial in owned[(before.upcoming("order") > 0) & (serving != owned)]:
            raise SidestepError(f"job {serial} is begun, so it cannot change hands")
        return before.with_rows(np.searchsorted(before.stops["job"], serving))

    def count_step(self, schedule: Schedule, positions: Array) -> None:
        board, self.serving = self.board, schedule.upcoming("job")
        board.note_assignments(schedule, board.agents, self._steps)
        counted, agents = schedule.after_step(positions @ (1, self._walls.shape[1]))
        pairs = zip(agents.tolist(), self.serving[agents].tolist(), strict=True)
        self.served = [(agent, job, board.open[job].done + 1) for agent, job in pairs]
        self._steps += 1
        for job in board.note_stops(counted, agents, self._steps):
            self.durations.append(self._steps - (job.assigned or 0))
            self._longest = max(self._longest, self._steps - job.added)
        self._top_up()

    def give_up(self, broken: Array, is_open: Array) -> None:
        """Withdraw the jobs that broken agents hold, or that have a stop off `is_open[y, x]`."""
        for job in list(self.board.open.values()):
            is_stranded = job.done and broken[job.agent]  # type: ignore[call-overload]
            if is_stranded or not all(is_open[y, x] for x, y in job.stops[job.done :]):
                self.board.cancel(job.name, self._steps)
                if not self._unposted.pop(job.name, None):
                    self._withdrawn.append(job.name)
        if isinstance(self._source, InOrder):
            jobs = self._source.items
            self._source = InOrder([job for job in jobs if all(is_open[y, x] for x, y in job)])
        else:
            self._source = [cells[is_open[cells[:, 1], cells[:, 0]]] for cells in self._source]
        self._top_up()

    def _top_up(self) -> None:
        while len(self.board.open) < self._backlog and (stops := self._draw()) is not None:
            self.board.add(self.opened, stops, self.dwell, self._walls, self._steps)
            self._unposted[self.opened] = self.board.open[self.opened]
            self.opened += 1

    def _draw(self) -> Any:
        """The next job's stops, or None if breakdowns leave no job that can be done."""
        if isinstance(self._source, InOrder):
            jobs = self._source.items
            return jobs[self.opened % len(jobs)] if len(jobs) else None
        if not all(map(len, self._source)):
            return None
        return [cells[self._rng.integers(len(cells))] for cells in self._source]


def _as_groups(source: Any, places: ArrayLike | None, world: Map, starts: Array) -> list[Array]:
    """For each stop of a job, the cells that it may be on.

    One that no agent can reach is refused: its jobs would stay open, and come to fill the backlog.
    """
    is_open = within_reach(~world.blocked, starts)

    def as_stops(value: Any, name: str) -> Array:
        cells = as_free_cells(value, name, world)
        for x, y in cells[~is_open[cells[:, 1], cells[:, 0]]]:
            raise SidestepError(f"walls shut the {name} ({x}, {y}) off from all the agents")
        return cells

    if isinstance(source, Sequence | np.ndarray) and not isinstance(source, str) and len(source):
        if places is not None:
            raise SidestepError("give either `places` or the cells of each stop of a job")
        return [as_stops(cells, "stop") for cells in source]
    cells = as_stops(free_cells(world) if places is None else places, "place")
    return [cells] * checks.whole_number(source, "the stops of a job", 1, MAX_STOPS)
