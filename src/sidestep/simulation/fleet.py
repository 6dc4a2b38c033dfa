"""A fleet in the true world: on endless errands, on endless jobs, or on one trip each."""

import itertools
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.core import checks
from sidestep.core.copying import CopiesDeeply
from sidestep.core.errors import SidestepError
from sidestep.core.grid import Cell, Move
from sidestep.core.limits import MAX_AGENTS, MAX_DWELL, MAX_OPEN_JOBS
from sidestep.core.map import Map
from sidestep.fleet.fleet import Fleet
from sidestep.fleet.jobs.board import Job
from sidestep.fleet.jobs.dispatcher import Dispatcher
from sidestep.jit.kernels import Array
from sidestep.simulation.errands import (
    Errand,
    Errands,
    InOrder,
    as_places,
    as_starts,
    as_trips,
    within_reach,
)
from sidestep.simulation.fleet_result import FleetResult
from sidestep.simulation.fleet_stage import FleetStage
from sidestep.simulation.jobs import Jobs, JobSource
from sidestep.simulation.places import shown_world
from sidestep.simulation.stepped_world import MAX_NUMBER
from sidestep.simulation.trips import TripResult
from sidestep.world.collisions import NOBODY
from sidestep.world.crowd import mover_cells
from sidestep.world.plugins import Habit
from sidestep.world.team import Team


class FleetSimulation(CopiesDeeply):
    """The true world of a fleet, with the movers and the sensor of a `Simulation`.

    Args:
        agents: How many there are. They get a new goal on reaching one, or else jobs.
            Or a `(start, goal)` for each, which is then to get there and stay.
        places: The cells that errands lead to. By default, any in the largest connected region.
        heedless: Movers walk into agents. By default they keep off the cells where agents stand,
            though they cannot tell where one will go.
        starts: A cell for each agent, which then faces +x. By default they start at random.
        turning, following, one_way: As for `Fleet`.
        late: The chance that an agent misses a step. Nobody is told.
        broken: So many agents stop for good within 100 steps. Or `{agent: step}`. Nobody is told.
        dwell: A goal or a stop is done when its agent has ended `1 + dwell` steps in a row on it.
        jobs: The number of stops in a job, or for each stop the cells that it may be on.
        backlog: The jobs that are kept open, for each agent.
        settings: Those of `Simulation`, such as `sight` and `costs`. An errand that has lasted
            `max_steps` is given up.

    Attributes:
        hit, bumped, late: For each agent, whether at the last step it collided, was stopped by a
            wall or an arrow, or missed its move.
        ordered, made: The last step's moves, as they were given and as they came out.
        hit_by: Whom it hit: -1, an agent's number, or the number of agents plus a mover's.
        seen: For each mover, whether it was in the last observation.
        waited: For each `[y, x]`, the steps that agents have waited there.
    """

    def __init__(
        self,
        world: Map | ArrayLike,
        agents: int | Sequence[tuple[Cell, Cell]],
        movers: int = 0,
        habit: str | Habit = "errands",
        *,
        places: ArrayLike | InOrder | None = None,
        heedless: bool = False,
        seed: int = 0,
        starts: ArrayLike | None = None,
        turning: bool = False,
        following: bool = True,
        one_way: Mapping[Cell, Move] | None = None,
        late: float = 0.0,
        broken: int | Mapping[int, int] = 0,
        dwell: int = 0,
        jobs: JobSource | None = None,
        backlog: float = 1.5,
        **settings: Any,
    ) -> None:
        if settings.get("scripts"):
            raise SidestepError("a fleet's movers cannot be scripted: place them, with a habit")
        self.stage = stage = FleetStage(world, movers, habit, seed=seed, **settings)
        self.map, self.heedless = stage.map, checks.flag(heedless, "heedless")
        self.following = checks.flag(following, "following")
        count = len(agents) if isinstance(agents, Sequence) else agents
        self.agents = count = checks.whole_number(count, "agents", 1, MAX_AGENTS)
        dwell, facing = checks.whole_number(dwell, "dwell", 0, MAX_DWELL), np.zeros(count, int)
        self.work: Errands | Jobs
        if isinstance(agents, Sequence):
            if dwell or jobs is not None or starts is not None:
                raise SidestepError("with one trip each, there can be no dwell, jobs or starts")
            cells, goals = as_trips(agents, self.map)
            self.work = Errands(cells, stage.max_steps, seed, goals=goals)
        else:
            cells, facing = as_starts(starts, self.map, count, stage.seed)
            self.work = self._endless_work(cells, places, jobs, backlog, dwell)
        headings = facing if checks.flag(turning, "turning") else None
        self._team = Team(self.map, cells, headings, one_way, late, broken, seed)
        self.steps = self._collisions = self._conflicts = self._busy = 0
        self.seconds, self.waited = 0.0, np.zeros(self.map.blocked.shape, np.int64)
        self.bumped, self.late = np.zeros((2, count), bool)
        self.hit_by = np.full(count, NOBODY)
        self.ordered, self.made = np.zeros((2, *self._team.poses.shape), np.int64)
        self.seen = np.zeros(len(stage.world.crowd.movers), bool)
        stage.admit(cells, self.heedless)
        self._note_breakdowns()

    def new_fleet(self, known: bool = False, **settings: Any) -> Any:
        """A `Fleet` for this world or, with jobs, a `Dispatcher` of one, which takes `aging` too.

        It gets the terrain, but the walls only if they are `known`.
        """
        shown, costs = shown_world(self.map, self.stage.costs, known)
        rules: dict[str, Any] = {"turning": self.headings is not None, "following": self.following}
        rules |= {"one_way": self.one_way, "seed": self.stage.seed, "costs": costs}
        aging = settings.pop("aging", 1.0) if isinstance(self.work, Jobs) else None
        fleet = Fleet(shown, self.agents, **rules | settings)
        return fleet if aging is None else Dispatcher(fleet, aging)

    def post_jobs(self, dispatcher: Any) -> None:
        """Tell a dispatcher of the jobs that were opened or withdrawn since the last such call."""
        if isinstance(self.work, Jobs):
            self.work.post(dispatcher)

    def observe(self) -> dict[str, Any]:
        """What the agents sense now, as the arguments of `Fleet.act` or of `Dispatcher.act`."""
        sensed, self.seen = self.stage.sense(self.positions)
        orders = self.work.orders() if isinstance(self.work, Errands) else {}
        return {"positions": self._team.poses} | orders | sensed

    def step(self, moves: ArrayLike, assigned: Any = None) -> None:
        """Move the agents and the movers. Walls and arrows stop a move, and so do collisions.

        Args:
            assigned: With jobs, the one that each agent's move serves, or None.
        """
        team, work, here = self._team, self.work, self.positions
        made = team.as_moves(moves)
        schedule = work.as_schedule(assigned) if isinstance(work, Jobs) else None
        self.ordered, self.made = made.copy(), made
        missed = team.draw_late() | self.broken
        self.late = missed & ~self.broken & made.any(axis=1)
        barred = team.barred(made[:, :2])
        self.bumped, made[barred] = barred & ~missed, 0
        outcome = self.stage.move(here, made[:, :2], missed, self.following)
        made[outcome.stopped | missed] = 0
        team.carry_out(made)

        is_busy = np.ma.filled((here != work.goals).any(axis=1), False) & ~self.late & ~self.broken
        x, y = here[is_busy & ~made.any(axis=1)].T
        self.waited[y, x] += 1
        self._busy += int(is_busy.sum())
        self._collisions += int(outcome.hit.sum())
        self._conflicts += int(outcome.clashed.sum())
        self.steps, self.hit_by = self.steps + 1, outcome.hit_by
        if isinstance(work, Errands):
            work.count_step(self.positions, self._costs_of(made), self.hit)
        elif schedule:
            work.count_step(schedule, self.positions)
        self._note_breakdowns()
        self.stage.choose_moves(self.positions, self.heedless)

    def play(self, fleet: Any, steps: int) -> Iterator[dict[str, Any]]:
        """As `run`, a step at a time. Before each, it yields what the agents observe."""
        if isinstance(self.work, Jobs) and not hasattr(fleet, "assigned"):
            raise SidestepError("jobs need a Dispatcher, such as `new_fleet` makes")
        for _ in range(checks.whole_number(steps, "steps", 1, MAX_NUMBER)):
            if self.work.are_over:
                return
            yield (observation := self.observe())
            began = time.process_time()
            self.post_jobs(fleet)
            moves = fleet.act(**observation)
            self.seconds += time.process_time() - began
            self.step(moves, getattr(fleet, "assigned", None))

    def run(self, fleet: Any, steps: int) -> FleetResult:
        """Go on for `steps`, or with one trip each until all are on their goals.

        Args:
            fleet: A `Fleet` or, with jobs, a `Dispatcher`. Or any object that acts as they do.
        """
        for _ in self.play(fleet, steps):
            pass
        return self.result

    def results(self, fleet: Any) -> Iterator[TripResult]:
        """Run for as long as it takes to give each errand, in the order of their numbers.

        Agent i makes errands i, i + n, i + 2n and so on.
        """
        waiting: dict[int, Errand] = {}
        number, errands = 0, self.errands
        for _ in itertools.chain(self.play(fleet, MAX_NUMBER), [None]):
            waiting |= {int(errand["number"]): errand for errand in errands.ended}
            while number in waiting:
                yield self.trip_result(waiting.pop(number), fleet)
                number += 1

    def trip_result(self, errand: Errand, fleet: Any) -> TripResult:
        number, start, goal, steps, collisions, cost, arrived = errand.item()
        start, goals = tuple(start.tolist()), (tuple(goal.tolist()),)
        shortest = self.stage.shortest(start, goals, getattr(fleet, "moves", 4))
        outcome = "arrived" if arrived else "unreachable" if shortest == math.inf else "timeout"
        return TripResult(number, start, goals, outcome, steps, collisions, cost, shortest)

    @property
    def result(self) -> FleetResult:
        work, endless = self.work, self.work.are_endless
        return FleetResult(
            agents=self.agents,
            steps=self.steps,
            errands=work.finished,
            throughput=work.finished / max(self.steps, 1) if endless else None,
            sum_of_costs=None if endless else int(self.errands.current["steps"].sum()),
            collisions=self._collisions,
            conflicts=self._conflicts,
            waiting=int(self.waited.sum()) / max(self._busy, 1),
            longest_errand=work.longest,
            seconds=self.seconds,
            mean_errand=float(np.mean(work.durations)) if work.durations else None,
        )

    @property
    def positions(self) -> Array:
        """A row of `(x, y)` for each agent."""
        return self._team.positions

    @property
    def headings(self) -> Array | None:
        return self._team.headings

    @property
    def one_way(self) -> dict[Cell, Move]:
        return dict(self._team.one_way)

    @property
    def hit(self) -> NDArray[np.bool_]:
        return np.asarray(self.hit_by != NOBODY)

    @property
    def broken(self) -> NDArray[np.bool_]:
        return self._team.breaks_at <= self.steps

    @property
    def dwelling(self) -> NDArray[np.bool_]:
        return (self.work.stood > 0) & self.work.are_endless

    @property
    def goals(self) -> np.ma.MaskedArray[Any, Any]:
        """Each agent's goal or next stop. The row of an agent with none is masked."""
        return np.ma.MaskedArray(self.work.goals, copy=True)

    @property
    def jobs(self) -> list[Job | None] | None:
        """With jobs, each agent's."""
        return self.work.board.served_jobs() if isinstance(self.work, Jobs) else None

    @property
    def finished(self) -> int:
        return self.work.finished

    @property
    def errands(self) -> Errands:
        if isinstance(self.work, Jobs):
            raise SidestepError("a simulation with jobs has no errands: read `jobs` or `result`")
        return self.work

    @property
    def mover_cells(self) -> NDArray[np.int32]:
        """The true `(x, y)` of every mover."""
        return mover_cells(self.stage.world.crowd)

    def _endless_work(
        self, starts: Array, places: Any, jobs: JobSource | None, backlog: float, dwell: int
    ) -> Errands | Jobs:
        seed, max_steps = self.stage.seed, self.stage.max_steps
        if jobs is None:
            return Errands(starts, max_steps, seed, as_places(places, self.map), dwell=dwell)
        each = checks.real_number(backlog, "backlog", 0, MAX_OPEN_JOBS // self.agents)
        return Jobs(jobs, places, self.map, starts, max(int(each * self.agents), 1), dwell, seed)

    def _costs_of(self, moves: Array) -> Array:
        """Of the moves that were just made."""
        costs, (x, y) = np.hypot(*moves[:, :2].T), self.positions.T
        return np.asarray(
            np.maximum(costs if self.stage.costs is None else costs * self.stage.costs[y, x], 1)
        )

    def _note_breakdowns(self) -> None:
        """The site withdraws the work that a new breakdown makes impossible."""
        if (self._team.breaks_at == self.steps).any():
            is_free, (x, y) = ~self.map.blocked, self.positions[self.broken].T
            is_free[y, x] = False
            self.work.give_up(self.broken, within_reach(is_free, self.positions[~self.broken]))
