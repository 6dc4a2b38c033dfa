"""Jobs by name: taking them in, and reporting each one's state and times."""

import reprlib
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.grid import Cell
from sidestep.core.limits import MAX_CLOSED_JOBS, MAX_DWELL, MAX_OPEN_JOBS, MAX_STOPS
from sidestep.fleet.jobs.schedule import NONE, Schedule, Stop, appended, new_schedule, taken
from sidestep.jit.kernels import Array

State = Literal["waiting", "assigned", "begun", "finished", "cancelled", "dropped"]


@dataclass(frozen=True, slots=True)
class Job:
    """A job as it stood when it was asked for. Times count the steps that had been taken.

    Attributes:
        dwell: For each stop.
        state: It is `begun` once its first stop is done, and `dropped` if its agent then leaves.
        agent: The number or name of the agent that has it, or that had it when it closed.
        done: How many of its stops.
        assigned: When it was given to that agent.
        closed: When it was finished, cancelled or dropped.
    """

    name: Hashable
    stops: tuple[Cell, ...]
    dwell: tuple[int, ...]
    added: int
    state: State = "waiting"
    agent: Hashable | None = None
    done: int = 0
    assigned: int | None = None
    begun: int | None = None
    closed: int | None = None


class Board:
    """The open jobs, and the latest closed ones.

    Attributes:
        agents: Their names, in the schedule's order.
    """

    def __init__(self, agents: Sequence[Hashable]) -> None:
        self.agents = agents
        self.open: dict[int, Job] = {}  # by serial number
        self.serials: dict[Hashable, int] = {}
        self.closed: OrderedDict[Hashable, Job] = OrderedDict()
        self._schedule = new_schedule(len(agents))
        self._new_stops: list[tuple[int, ...]] = []
        self._cancelled: list[int] = []
        self._next_serial = 0

    @property
    def schedule(self) -> Schedule:
        if self._new_stops:
            stops = appended(self._schedule.stops, Stop.array(self._new_stops))
            self._schedule, self._new_stops = self._schedule._replace(stops=stops), []
        if self._cancelled:
            self._schedule, self._cancelled = self._schedule.without(self._cancelled), []
        return self._schedule

    def served_jobs(self) -> list[Job | None]:
        """Each agent's job."""
        return [self.open.get(serial) for serial in self.schedule.upcoming("job").tolist()]

    def add(self, name: Hashable, stops: Any, dwell: Any, walls: Array, step: int) -> None:
        if _as_name(name) in self.serials:
            raise SidestepError(f"{_called(name)} is already open")
        if len(self.open) >= MAX_OPEN_JOBS:
            raise SidestepError(f"{_called(name)} is past the limit of {MAX_OPEN_JOBS:,} open jobs")
        try:
            cells = _as_stops(stops, walls)
            dwells = _as_dwells(dwell, len(cells))
        except SidestepError as error:
            raise SidestepError(f"{_called(name)}: {error}") from None
        serial, self._next_serial = self._next_serial, self._next_serial + 1
        self.open[serial], self.serials[name] = Job(name, cells, dwells, step), serial
        self.closed.pop(name, None)
        for order, (x, y) in enumerate(cells):
            last_x, last_y = cells[max(order - 1, 0)]
            cell, leg = y * walls.shape[1] + x, abs(x - last_x) + abs(y - last_y)
            is_last = order == len(cells) - 1
            self._new_stops.append((serial, order, is_last, cell, dwells[order], leg, step))

    def restore(self, jobs: list[Job], walls: Array, stood: Array) -> None:
        """Fill a new board with saved jobs, as far on as they were."""
        for job in jobs:
            if job.closed is not None:
                self.closed[job.name] = job
            else:
                self.add(job.name, job.stops, job.dwell, walls, job.added)
                self.open[self.serials[job.name]] = job
        done, stops = np.array([job.done for job in self.open.values()] + [0]), self.schedule.stops
        stops = taken(stops, np.flatnonzero(stops["order"] >= done[stops["job"]]))
        own = {job.agent: serial for serial, job in self.open.items() if job.state != "waiting"}
        serials = np.array([own.get(agent, NONE) for agent in self.agents], int)
        for serial in sorted(self.open.keys() - serials.tolist()):
            if (job := self.open[serial]).done or job.state != "waiting":
                raise SidestepError(f"is inconsistent: {_called(job.name)} has no agent of its own")
        self._schedule = Schedule(stops, np.searchsorted(stops["job"], serials), stood.copy())

    def find(self, name: Hashable) -> Job:
        if _as_name(name) in self.serials:
            return self.open[self.serials[name]]
        if name not in self.closed:
            raise SidestepError(f"there is no {_called(name)}")
        return self.closed[name]

    def cancel(self, name: Hashable, step: int) -> None:
        if (job := self.find(name)).closed is not None:
            raise SidestepError(f"{_called(name)} is already {job.state}")
        self._cancelled.append(self.serials[name])
        self._close(self.serials[name], "cancelled", step)

    def note_stops(self, schedule: Schedule, served: Array, step: int) -> list[Job]:
        """Adopt the outcome of `Schedule.after_step`. Return the jobs that it finished."""
        finished = []
        for serial in self.schedule.upcoming("job")[served].tolist():
            job = self.open[serial]
            begun = job.begun if job.done else step
            self.open[serial] = replace(job, state="begun", done=job.done + 1, begun=begun)
            if job.done + 1 == len(job.stops):
                finished.append(self._close(serial, "finished", step))
        self._schedule = schedule
        return finished

    def note_assignments(
        self, schedule: Schedule, agents: Sequence[Hashable], step: int
    ) -> list[Job]:
        """Adopt a schedule with other assignments or agents. Return the jobs that it dropped."""
        before, after, dropped = self.schedule.upcoming("job"), schedule.upcoming("job"), []
        rows = np.arange(len(after))
        if agents == self.agents:
            rows = np.flatnonzero(before != after)
            before, after = before[rows], after[rows]
        for serial in sorted(set(before.tolist()) - {NONE, *after.tolist()}):
            if self.open[serial].done:
                dropped.append(self._close(serial, "dropped", step))
            else:
                self.open[serial] = replace(
                    self.open[serial], state="waiting", agent=None, assigned=None
                )
        for row, serial in zip(rows.tolist(), after.tolist(), strict=True):
            if (job := self.open.get(serial)) and job.agent != (agent := agents[row]):
                self.open[serial] = replace(job, state="assigned", agent=agent, assigned=step)
        self._schedule, self.agents = schedule, agents
        return dropped

    def _close(self, serial: int, state: State, step: int) -> Job:
        job = replace(self.open.pop(serial), state=state, closed=step)
        del self.serials[job.name]
        self.closed[job.name] = job
        if len(self.closed) > MAX_CLOSED_JOBS:
            self.closed.popitem(last=False)
        return job


def _called(name: Any) -> str:
    return f"job {name!r:.80}"


def _as_name(name: Any) -> Hashable:
    try:
        hash(name)
    except TypeError:
        raise SidestepError(f"{_called(name)} needs a name that can be a dict's key") from None
    if name is None:
        raise SidestepError("a job cannot be named None, which means no job")
    return name  # type: ignore[no-any-return]


def _as_stops(stops: Any, walls: Array) -> tuple[Cell, ...]:
    given = checks.plain(stops)
    is_list = isinstance(given, Sequence) and not isinstance(given, str | bytes)
    if not is_list or not given or isinstance(given[0], int | float):
        raise SidestepError(f"stops must be a list of cells (x, y), not {reprlib.repr(stops)}")
    if len(given) > MAX_STOPS:
        raise SidestepError(f"it has {len(given):,} stops, and the limit is {MAX_STOPS:,}")
    size = walls.shape[1], walls.shape[0]
    return tuple(checks.as_cell(stop, "the stop", size, walls) for stop in given)


def _as_dwells(dwell: Any, stops: int) -> tuple[int, ...]:
    given = checks.plain(dwell)
    if not isinstance(given, list | tuple):
        return (checks.whole_number(given, "dwell", 0, MAX_DWELL),) * stops
    if len(given) != stops:
        raise SidestepError(f"dwell must be a number, or one for each of the {stops} stops")
    return tuple(checks.whole_number(steps, "dwell", 0, MAX_DWELL) for steps in given)
