"""Jobs for a fleet, driven step by step from the user's own loop."""

import itertools
import reprlib
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sidestep.core import checks
from sidestep.core.archives import Saveable, pack_archive, read_archive
from sidestep.core.copying import CopiesDeeply
from sidestep.core.errors import SidestepError
from sidestep.fleet import inputs
from sidestep.fleet.constants import STOPPED_AFTER
from sidestep.fleet.fleet import Fleet
from sidestep.fleet.jobs import storage
from sidestep.fleet.jobs.assignment import assign, blocked_jobs
from sidestep.fleet.jobs.board import Board, Job
from sidestep.fleet.jobs.queues import Ticket, line_up
from sidestep.fleet.jobs.schedule import NONE, Schedule, appended, as_cells, inverse, taken
from sidestep.fleet.jobs.travel import Travel, new_places
from sidestep.fleet.storage import require
from sidestep.jit.kernels import Array
from sidestep.jit.records import Record, Rows

MAX_AGING = 1000
SAVED = ("cell", "heading", "held", "has_stopped")  # of a worker


class Worker(Record):
    """An agent, as of the last call."""

    cell: int
    heading: int
    held: int
    has_stopped: bool  # it has stalled, and has not moved since
    ticket: Ticket


class Dispatcher(CopiesDeeply, Saveable):
    """Gives jobs to a fleet's agents, and drives them from stop to stop.

    Args:
        aging: The weight of a job's wait. Above 0 none starves. At 0, only throughput counts.

    Attributes:
        steps: The calls of `act` so far. A job's times are on this clock.
        closed: The jobs that the last `act` found to be finished or dropped.
    """

    def __init__(self, fleet: Fleet, aging: float = 1.0) -> None:
        if not isinstance(fleet, Fleet):
            raise SidestepError(f"a dispatcher needs a Fleet, not {reprlib.repr(fleet)}")
        self.fleet, self.aging = fleet, checks.real_number(aging, "aging", 0, MAX_AGING)
        self.steps, self.closed = 0, list[Job]()
        self._board = Board(range(fleet.agents or 0))
        self._workers = _new_workers(fleet.agents or 0)
        self._last_travel: Travel | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last_travel": None}  # it is large, and follows from the map

    def add(self, job: Hashable, stops: ArrayLike, dwell: int | Sequence[int] = 0) -> None:
        """Open a job, whose stops are to be made in order.

        Args:
            job: Any name that no open job has.
            dwell: A stop is done when its agent has ended `1 + dwell` steps in a row on it. One
                number, or one for each stop.
        """
        self._board.add(job, stops, dwell, self._travel.walls, self.steps)

    def cancel(self, job: Hashable) -> None:
        """Withdraw an open job, begun or not. Its agent is free."""
        self._board.cancel(job, self.steps)

    def act(
        self,
        positions: Any,
        views: Any = None,
        movers: Any = None,
        intents: Any = None,
        kinds: Any = None,
        *,
        held: Any = None,
    ) -> Any:
        """Take in an observation and return the moves, all as `Fleet.act` does."""
        board, travel, step = self._board, self._travel, self.steps
        names = inputs.as_names(positions, self.fleet.agents)
        former = _former_numbers(board.agents, names)
        workers = self._observed(positions, held, names, former)
        cells, can_work = (
            workers["cell"],
            ~workers["has_stopped"] & (workers["held"] < STOPPED_AFTER),
        )

        ends = np.append(cells, NONE)[inverse(former, len(board.agents))]
        counted, served = board.schedule.after_step(ends)
        schedule = counted if names == board.agents else counted.for_agents(former)
        travel.close(cells[_are_fixed(workers)])
        places = new_places(cells, workers["heading"])
        schedule = assign(schedule, travel, places, can_work, self.aging, step)
        orders = self._orders(workers, schedule, can_work)
        if self.fleet.agents is None:
            orders = {key: _by_name(names, values) for key, values in orders.items()}
        moves = self.fleet.act(
            positions, orders.pop("goals"), views, movers, intents, kinds, **orders
        )

        # Nothing is kept until here, since the fleet may refuse its input.
        stalled = self.fleet.stalled if self.fleet.agents else list(self.fleet.stalled.values())
        workers["has_stopped"] |= np.asarray(stalled) >= STOPPED_AFTER
        self.closed = board.note_stops(counted, served, step)
        self.closed += board.note_assignments(schedule, names, step)
        self._workers, self.steps = workers, step + 1
        return moves

    @property
    def assigned(self) -> Any:
        """For each agent, the name of the job that the last moves serve, or None."""
        jobs = [job and job.name for job in self._board.served_jobs()]
        return jobs if self.fleet.agents else dict(zip(self._board.agents, jobs, strict=True))

    @property
    def stopped(self) -> list[Hashable]:
        """The agents that have stalled and not moved since. They get no jobs until they do."""
        return list(itertools.compress(self._board.agents, self._workers["has_stopped"]))

    @property
    def blocked(self) -> list[Job]:
        """The open jobs that walls or stopped agents keep from going on."""
        if not self.steps:
            return []
        cells, is_fixed = self._workers["cell"], _are_fixed(self._workers)
        self._travel.close(cells[is_fixed])
        serials = blocked_jobs(self._board.schedule, self._travel, cells, is_fixed)
        return [self._board.open[serial] for serial in serials.tolist()]

    @property
    def jobs(self) -> dict[Hashable, Job]:
        """The open jobs by name, oldest first."""
        return {job.name: job for job in self._board.open.values()}

    def job(self, name: Hashable) -> Job:
        """The state and times of an open job, or of one of the latest 100,000 to be closed."""
        return self._board.find(name)

    def to_bytes(self) -> bytes:
        """Its fleet, its jobs and who has them, and which agents have stopped."""
        header = {"format": storage.FORMAT, "version": storage.VERSION}
        arrays = storage.arrays_of(self.fleet, self._board)
        arrays |= {name: self._workers[name].astype(np.int64) for name in SAVED}
        return pack_archive(header | {"aging": self.aging, "steps": self.steps}, arrays)

    @classmethod
    def _read(cls, source: Path | bytes) -> Self:
        with read_archive(source, storage.FORMAT, storage.VERSION, "a saved dispatcher") as archive:
            self = cls(fleet := storage.fleet_of(archive), archive.header["aging"])
            self.steps = checks.whole_number(archive.header["steps"], "steps", 0, 2**62)
            self._board = storage.board_of(archive, fleet, self.steps)
            self._workers = workers = _new_workers(len(self._board.agents))
            for name in SAVED:
                workers[name] = archive.array(name, np.int64, workers.shape)
            require((workers["cell"] >= 0) & (workers["cell"] < np.prod(fleet.size)), "cell")
        return self

    @property
    def _travel(self) -> Travel:
        if not self._last_travel or self._last_travel.version != self.fleet.map_version:
            self._last_travel = Travel(self.fleet)
        return self._last_travel

    def _observed(
        self, positions: Any, held: Any, names: inputs.Names, former: Array
    ) -> Rows[Worker]:
        poses = inputs.as_poses(positions, names, self.fleet.turning, self.fleet.size)
        cells, headings = poses[:, :2] @ (1, self.fleet.size[0]), poses[:, 2:].sum(axis=1) % 4
        workers = taken(appended(self._workers, _new_workers(1)), former)
        workers["has_stopped"] &= (workers["cell"] == cells) & (workers["heading"] == headings)
        workers["cell"], workers["heading"] = cells, headings
        workers["held"] = inputs.as_steps(held, names, "held")
        return workers

    def _orders(self, workers: Rows[Worker], schedule: Schedule, can_work: Array) -> dict[str, Any]:
        """Update the queues, and return the arguments of `Fleet.act` that direct the agents."""
        travel, cells, tickets = self._travel, workers["cell"], workers["ticket"]
        stops, dwell = schedule.upcoming("cell"), schedule.upcoming("dwell")
        can_go = (travel.regions[stops] == travel.regions[cells]) & (can_work | (stops == cells))
        stations = np.where(can_go, stops, NONE)
        line_up(tickets, travel, cells, stations, schedule.stops["cell"], self.steps)
        goals = np.where(tickets["bay"] == NONE, stations, tickets["bay"])
        if len(stopped := np.flatnonzero(workers["has_stopped"])):  # or no recovery would show
            goals[stopped] = travel.beside(cells[stopped], self.steps // STOPPED_AFTER)
        is_admitted, width = (stations != NONE) & (goals == stations), self.fleet.size[0]
        return {
            "goals": as_cells(goals, width),
            "next_goals": as_cells(np.where(is_admitted, schedule.later_cells(), NONE), width),
            "dwell": dwell * is_admitted,
            "held": np.maximum(workers["held"], (1 + dwell - schedule.stood) * (stops == cells)),
        }


def _are_fixed(workers: Rows[Worker]) -> Array:
    return np.asarray(workers["has_stopped"] | (workers["held"] == inputs.FOREVER))


def _by_name(names: Sequence[Hashable], values: Array) -> dict[Hashable, Any]:
    """Masked rows are left out."""
    pairs = zip(names, values.tolist(), strict=True)
    return {name: value for name, value in pairs if value != [None, None]}


def _new_workers(count: int) -> Rows[Worker]:
    workers = Worker.zeros(count)
    workers["ticket"]["station"] = NONE
    return workers


def _former_numbers(before: inputs.Names, now: inputs.Names) -> Array:
    """The number that each agent had at the last call, or NONE."""
    if before == now:
        return np.arange(len(now))
    numbers = {name: number for number, name in enumerate(before)}
    return np.array([numbers.get(name, NONE) for name in now], int)
