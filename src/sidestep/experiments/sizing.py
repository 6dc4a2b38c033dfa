"""How many agents a site needs: the same work, run with fleets of several sizes."""

import multiprocessing
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.grid import Cell
from sidestep.core.intervals import interval
from sidestep.core.limits import MAX_AGENTS, MAX_TRIPS
from sidestep.core.map import Map, as_map
from sidestep.experiments.workers import MAX_WORKERS, START_METHOD, core_count, die_with_parent
from sidestep.simulation.fleet import FleetSimulation

WARM_UP = 0.2  # the share of a run that is left out, since all agents start their first job at once
LEAST_USUAL_STEPS = 1000
JAMS = 3  # the worst places that are listed
JAM_SIDE = 5  # cells, of the square at each
MAX_SEEDS = 1000


class Jam(NamedTuple):
    cell: Cell  # the one most waited on
    share: float  # of all the waiting, that in the square round it


@dataclass(frozen=True)
class FleetSize:
    """How a fleet of one size did after its warm-up, over all the seeds. An errand counts as a job.

    Attributes:
        throughput, margin: Jobs a step, and half the width of its 95% interval.
        job_time, slow_job_time: The mean and the 95th percentile of the steps from when an agent
            got a job until it was finished. None if no job was.
        waiting: The share of all the agents' steps in which they waited off their goals.
        waits: For each `[y, x]`, the share of the steps in which an agent waited there.
    """

    agents: int
    throughput: float
    margin: float
    job_time: float | None
    slow_job_time: float | None
    waiting: float
    jams: tuple[Jam, ...]
    waits: NDArray[np.float64] = field(repr=False)


class _Run(NamedTuple):
    throughput: float
    durations: list[int]
    waits: NDArray[np.float64]


def size_fleet(
    world: Map | ArrayLike,
    agents: Sequence[int],
    steps: int | None = None,
    seeds: int = 3,
    *,
    seed: int = 0,
    fleet: Mapping[str, Any] | None = None,
    workers: int | None = None,
    progress: Callable[[int, int], None] = lambda *_: None,
    **settings: Any,
) -> list[FleetSize]:
    """Run each number of `agents` on a map that they know, once for each of `seeds` from `seed` up.

    Args:
        steps: Of each run. By default, `usual_steps`.
        fleet: Arguments of `FleetSimulation.new_fleet`, such as `effort`.
        workers: Processes: by default, one for each core.
        settings: Those of `FleetSimulation`, such as `jobs`, `turning` and `dwell`.
    """
    if not isinstance(given := checks.plain(agents), Sequence) or not given:
        raise SidestepError(f"agents must list the sizes to try, not {agents!r}")
    counts = sorted({checks.whole_number(count, "agents", 1, MAX_AGENTS) for count in given})
    world = as_map(world)
    steps = usual_steps(world) if steps is None else steps
    steps = checks.whole_number(steps, "steps", 1, MAX_TRIPS)
    seeds, seed = checks.whole_number(seeds, "seeds", 2, MAX_SEEDS), checks.as_seed(seed)
    workers = checks.whole_number(
        core_count() if workers is None else workers, "workers", 1, MAX_WORKERS
    )
    nothing_to_see = {} if settings.get("movers") else {"sight": 1}
    site = {"world": world, "max_steps": steps + 1} | nothing_to_see | settings
    run = partial(_run, site, dict(fleet or {}))
    run(1, (counts[-1], seed))  # refuses bad settings, and loads the kernels for all workers

    tasks = [(count, seed + offset) for count in counts[::-1] for offset in range(seeds)]
    runs: dict[int, list[_Run]] = {count: [] for count in counts}
    for done, result in enumerate(_shared(partial(run, steps), tasks, workers)):
        runs[tasks[done][0]].append(result)
        progress(done + 1, len(tasks))
    return [_summary(count, runs[count]) for count in counts]


def usual_steps(world: Map) -> int:
    """Ten times a job's time, so that the warm-up outlasts the first jobs.

    A job of two stops takes about as many steps as the map's width plus its height.
    """
    return max(LEAST_USUAL_STEPS, 10 * sum(world.size))


def _run(site: dict[str, Any], fleet: dict[str, Any], steps: int, task: tuple[int, int]) -> _Run:
    simulation = FleetSimulation(agents=task[0], seed=task[1], **site)
    driver, warm_up = simulation.new_fleet(True, **fleet), int(WARM_UP * steps)
    if warm_up:
        simulation.run(driver, warm_up)
    finished, waited = simulation.finished, simulation.waited.copy()
    simulation.run(driver, counted := steps - warm_up)
    durations = simulation.work.durations[finished:]
    return _Run(len(durations) / counted, durations, (simulation.waited - waited) / counted)


def _shared(run: Callable[[Any], _Run], tasks: list[Any], workers: int) -> Iterator[_Run]:
    if workers == 1:
        yield from map(run, tasks)
        return
    context = multiprocessing.get_context(START_METHOD)
    with ProcessPoolExecutor(min(workers, len(tasks)), context, _start_worker) as pool:
        try:
            yield from pool.map(run, tasks)
        except BrokenProcessPool:
            raise SidestepError("a worker died, perhaps for lack of memory") from None


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=die_with_parent, daemon=True).start()


def enough_for(sizes: Sequence[FleetSize], demand: float) -> FleetSize | None:
    """The smallest fleet whose whole interval reaches `demand` jobs a step."""
    return next((size for size in sizes if size.throughput - size.margin >= demand), None)


def _summary(agents: int, runs: list[_Run]) -> FleetSize:
    throughput, margin = map(float, interval(np.array([run.throughput for run in runs])))
    times = [duration for run in runs for duration in run.durations]
    mean, slow = (float(np.mean(times)), float(np.percentile(times, 95))) if times else (None, None)
    waits = np.mean([run.waits for run in runs], axis=0)
    waiting = float(waits.sum()) / agents
    return FleetSize(agents, throughput, margin, mean, slow, waiting, _jams(waits), waits)


def _jams(waits: NDArray[np.float64]) -> tuple[Jam, ...]:
    left, jams, reach = waits.copy(), list[Jam](), JAM_SIDE // 2
    while len(jams) < JAMS and left.any():
        sums = ndimage.uniform_filter(left, JAM_SIDE, mode="constant")
        row, column = divmod(int(sums.argmax()), left.shape[1])
        top, start = max(row - reach, 0), max(column - reach, 0)
        square = left[top : row + reach + 1, start : column + reach + 1]
        y, x = divmod(int(square.argmax()), square.shape[1])
        jams.append(Jam((start + x, top + y), float(square.sum() / waits.sum())))
        square[:] = 0
    return tuple(jams)
