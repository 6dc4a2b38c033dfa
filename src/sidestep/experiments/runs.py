"""A run: one agent's trips in one world with one seed, in order, learning as it goes."""

import contextlib
import itertools
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sidestep.core.replay import GridReplay
from sidestep.experiments.agents import forgets_map, new_agent
from sidestep.experiments.plugins import explained, seeded_globals
from sidestep.experiments.settings import Variant
from sidestep.experiments.sweep import describe
from sidestep.experiments.worlds import Stage
from sidestep.simulation.trips import TripResult

BATCH_SECONDS = 0.25
REHEARSAL_STEPS = 10


class Run(NamedTuple):
    world: Stage
    agent: Variant
    seed: int

    def __str__(self) -> str:
        return f"agent {self.agent.name!r} in world {self.world.name!r} with seed {self.seed}"

    @property
    def trip_count(self) -> int:
        return int(self.world.settings["trips"])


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


class TripBatch(NamedTuple):
    """Some trips of a run, on their way to the database."""

    run: int
    rows: list[tuple[Any, ...]]  # each a `Row`
    seconds: float  # spent simulating the run so far
    is_last: bool


def as_row(result: TripResult) -> tuple[Any, ...]:
    ends = *result.start, *result.goals[0]
    counts = result.steps, result.collisions, result.cost, result.shortest
    return result.number, *ends, result.outcome, *counts


class _Cast:
    """A run's simulation, agent and trips, newly made."""

    def __init__(self, run: Run, max_steps: int | None = None) -> None:
        self.simulation = run.world.simulation(run.seed, max_steps)
        trips = run.world.trips(self.simulation.map, run.seed)
        first = next(trips)
        self.agent = new_agent(run.agent, self.simulation.map, first, run.seed)
        self.trips = itertools.chain([first], trips)
        self.forget_map = forgets_map(run.agent)

    def results(self, count: int | None = None) -> Iterator[TripResult]:
        trips = itertools.islice(self.trips, count)
        return self.simulation.results(self.agent, trips, forget_map=self.forget_map)


@contextlib.contextmanager
def _casting(run: Run, max_steps: int | None = None) -> Iterator[_Cast]:
    is_plugged = run.world.plugins or run.agent.plugins
    with explained(str(run)), seeded_globals(run.seed) if is_plugged else contextlib.nullcontext():
        yield _Cast(run, max_steps)


def batches(number: int, run: Run) -> Iterator[TripBatch]:
    """Make a run's trips, and hand them over a few at a time."""
    with _casting(run) as cast:
        rows, due = [], time.monotonic() + BATCH_SECONDS
        for result in cast.results():
            rows.append(as_row(result))
            is_last = result.number == run.trip_count - 1
            if is_last or time.monotonic() > due:
                yield TripBatch(number, rows, cast.simulation.seconds, is_last)
                rows, due = [], time.monotonic() + BATCH_SECONDS


def record(run: Run, trip: int) -> tuple[TripResult, GridReplay]:
    """Make a trip again. The agent first makes those before it, to know what it knew then."""
    with _casting(run) as cast:
        for _ in cast.results(trip):
            pass
        result, replay = cast.simulation.record(
            cast.agent, next(cast.trips), number=trip, forget_map=cast.forget_map
        )
    replay.title = run.agent.name
    return result, replay


def audition(runs: Iterable[Run]) -> None:
    """Try each agent with a class of the user's, so that a mistake shows before any work."""
    plugged = [run for run in runs if run.agent.plugins]
    for run in plugged:
        with _casting(run):
            pass
    rehearse(plugged)


def rehearse(runs: Iterable[Run]) -> None:
    """Make a few steps with each mix of parts, so that its kernels are compiled and loaded."""
    mixes = {}
    for run in runs:
        parts = [run.agent.settings[key] for key in ("agent", "predictor", "explorer")]
        mixes[*map(describe, parts), bool(run.world.plugins)] = run
    for run in mixes.values():
        with _casting(run, REHEARSAL_STEPS) as cast:
            next(cast.results())
