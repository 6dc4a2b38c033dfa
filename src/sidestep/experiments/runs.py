"""A run: one agent's trips in one world with one seed, in order, learning as it goes."""

import contextlib
import dataclasses
import itertools
import math
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sidestep.core.fleet_replay import FleetReplay
from sidestep.core.replay import GridReplay
from sidestep.experiments.agents import AgentVariant, forgets_map, new_agent
from sidestep.experiments.fleets import FleetSetup
from sidestep.experiments.plugins import explained, seeded_globals
from sidestep.experiments.sweep import describe
from sidestep.experiments.worlds import WorldVariant
from sidestep.simulation.journey import moves_of
from sidestep.simulation.trips import TripResult

Replay = GridReplay | FleetReplay

BATCH_SECONDS = 0.25
WARM_UP_STEPS = 10


class Run(NamedTuple):
    world: WorldVariant
    agent: AgentVariant
    seed: int

    def __str__(self) -> str:
        return f"agent {self.agent.name!r} in world {self.world.name!r} with seed {self.seed}"

    @property
    def trip_count(self) -> int:
        return self.world.trip_count


class Row(NamedTuple):
    """A trip as the database and the CSV file hold it. Of several goals, this is the first."""

    trip: int
    start_x: int
    start_y: int
    goal_x: int
    goal_y: int
    outcome: str
    steps: int
    collisions: int
    cost: float
    shortest: float
    clairvoyant: float | None = None


class TripBatch(NamedTuple):
    """Some trips of a run, on their way to the database."""

    run: int
    rows: list[tuple[Any, ...]]  # each a `Row`
    seconds: float  # spent simulating the run so far
    is_last: bool


def as_row(result: TripResult) -> tuple[Any, ...]:
    ends = *result.start, *result.goals[0]
    counts = result.steps, result.collisions, result.cost, result.shortest, result.clairvoyant
    return result.number, *ends, result.outcome, *counts


def as_result(row: Sequence[Any]) -> TripResult:
    number, start_x, start_y, goal_x, goal_y, *rest = row
    return TripResult(number, (start_x, start_y), ((goal_x, goal_y),), *rest)


class _Setup:
    """A run's simulation, agent and trips, newly made."""

    def __init__(self, run: Run, max_steps: int | None = None) -> None:
        self.simulation = run.world.simulation(run.seed, max_steps)
        world = self.simulation.map
        trips = run.world.trips(world, run.seed)
        first = next(trips)
        self.agent = new_agent(run.agent, world, run.world.costs_on(world), first, run.seed)
        self.trips = itertools.chain([first], trips)
        self.forget_map = forgets_map(run.agent)
        has_movers = len(self.simulation.world.crowd.movers) > 0
        self._foresees = has_movers and run.world.settings["clairvoyant"] is not False

    def results(self, count: int | None = None) -> Iterator[TripResult]:
        trips = itertools.islice(self.trips, count)
        results = self.simulation.results(self.agent, trips, forget_map=self.forget_map)
        return map(self._with_bound, results)

    def _with_bound(self, result: TripResult) -> TripResult:
        bound = math.inf if result.shortest == math.inf else None
        if self._foresees:
            trip = result.start, result.goals, result.number
            bound = self.simulation.clairvoyant_steps(*trip, moves_of(self.agent))
        return dataclasses.replace(result, clairvoyant=bound)

    def record(self, trip: int) -> tuple[TripResult, GridReplay]:
        """The agent first makes the trips before, to know what it knew then."""
        for _ in self.results(trip):
            pass
        return self.simulation.record(
            self.agent, next(self.trips), number=trip, forget_map=self.forget_map
        )


@contextlib.contextmanager
def _set_up(run: Run, max_steps: int | None = None) -> Iterator[_Setup | FleetSetup]:
    is_plugged = run.world.plugins or run.agent.plugins
    with explained(str(run)), seeded_globals(run.seed) if is_plugged else contextlib.nullcontext():
        yield FleetSetup(*run, max_steps) if run.world.settings["fleet"] else _Setup(run, max_steps)


def batches(number: int, run: Run) -> Iterator[TripBatch]:
    """Make a run's trips, and hand them over a few at a time."""
    with _set_up(run) as setup:
        rows, due = [], time.monotonic() + BATCH_SECONDS
        for result in setup.results():
            rows.append(as_row(result))
            is_last = result.number == run.trip_count - 1
            if is_last or time.monotonic() > due:
                yield TripBatch(number, rows, setup.simulation.seconds, is_last)
                rows, due = [], time.monotonic() + BATCH_SECONDS


def record(run: Run, trip: int) -> tuple[TripResult, Replay]:
    """Make a trip again."""
    with _set_up(run) as setup:
        result, replay = setup.record(trip)
    replay.title = run.agent.name
    place = describe(run.world.settings["map"]) or run.world.settings["recording"]
    replay.world, replay.seed = f"{run.world.name} ({place})", run.seed
    return result, replay


def smoke_test(runs: Iterable[Run]) -> None:
    """Try each agent that only building can check, so that a mistake shows before any work."""
    kinds: dict[tuple[str, bool], Run] = {}
    for run in runs:
        has_costs = run.world.costs is not None  # which not every explorer can plan with
        is_fleet = run.world.settings["fleet"] is not None
        if is_fleet or run.agent.needs_smoke_test or (has_costs and run.agent.settings["explorer"]):
            kinds.setdefault((run.agent.name, has_costs), run)
    doubtful = kinds.values()
    for run in doubtful:
        with _set_up(run):
            pass
    warm_up(doubtful)


def warm_up(runs: Iterable[Run]) -> None:
    """Make a few steps with each mix of parts, so that its kernels are compiled and loaded."""
    mixes = {}
    for run in runs:
        parts = [run.agent.settings[key] for key in ("agent", "policy", "predictor", "explorer")]
        mixes[*map(describe, parts), bool(run.world.plugins)] = run
    for run in mixes.values():
        with _set_up(run, WARM_UP_STEPS) as setup:
            next(setup.results())
