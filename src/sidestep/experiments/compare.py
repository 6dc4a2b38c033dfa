"""`compare`: run an experiment, or finish it, and write up its results."""

import contextlib
import io
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from typing import Any, Self

from rich.console import Console

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.files import AnyPath, as_path, read_text
from sidestep.experiments import tables
from sidestep.experiments.cluster import run_on_cluster
from sidestep.experiments.database import DIFFERENCES, SUMMARY, TRIPS, Database, open_database
from sidestep.experiments.experiment import Experiment, read_experiment
from sidestep.experiments.manifest import manifest_of, other_software, read_manifest
from sidestep.experiments.replay import replay_trip
from sidestep.experiments.report import ExperimentReport
from sidestep.experiments.runs import Replay, smoke_test
from sidestep.experiments.scores import Score, read_scores
from sidestep.experiments.source import as_name, read_source
from sidestep.experiments.statistics import Estimate
from sidestep.experiments.terminal import print_scores
from sidestep.experiments.workers import MAX_WORKERS, core_count, run_locally
from sidestep.render.report import REPORT

Progress = Callable[[int, int], None]


class _Lease:
    """A temporary folder lasts as long as this, which a comparison shares with its copies."""

    def __deepcopy__(self, _: object) -> Self:
        return self


class Comparison:
    """A finished experiment. As the last line of a notebook's cell, it shows its report.

    Attributes:
        folder: Where its files are.
        scores: By `(world, agent)`.
        summary, differences: The rows of the CSV files of those names, as dictionaries.
    """

    def __init__(self, experiment: Experiment, folder: Path, scores: tables.Scores) -> None:
        self.experiment, self.folder, self.scores = experiment, folder, scores
        self._lease = _Lease()
        self.summary = tables.summary_rows(experiment, scores)
        self.differences = tables.difference_rows(experiment, scores)

    def score(self, world: str, agent: str) -> Score:
        world = checks.one_of(world, "world", self.experiment.worlds)
        return self.scores[world, checks.one_of(agent, "agent", self.experiment.agents)]

    def difference(self, world: str, agent: str, other: str) -> dict[str, Estimate]:
        """For each measure, `agent` minus `other`, paired by seed."""
        return self.score(world, agent).minus(self.score(world, other))

    def replay(self, world: str, *agents: str, seed: int, trip: int) -> list[Replay]:
        """One agent's trip, or two agents', for `show` or `save_replay` of `sidestep.render`."""
        recordings = replay_trip(self.experiment, self.folder, world, agents, seed, trip)
        return [replay for _, replay in recordings]

    def __str__(self) -> str:
        text = io.StringIO()
        plain = Console(
            file=text, width=100, color_system=None, force_jupyter=False, markup=False, emoji=False
        )
        print_scores(self.experiment, self.scores, plain)
        return text.getvalue().rstrip()

    def _repr_html_(self) -> str:
        page, style = escape(read_text(self.folder / REPORT)), "width: 100%; height: 720px"
        return f'<iframe title="Report" sandbox srcdoc="{page}" style="{style}"></iframe>'


def compare(
    experiment: AnyPath | Mapping[str, Any],
    out: AnyPath | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Give every agent the same trips, and write tables, a manifest and a report.

    Args:
        experiment: A TOML file, or the dictionary that one would hold. A dictionary may also
            hold classes and maps themselves.
        out: The folder of results. If it holds part of this experiment, the rest is made.
            By default a temporary one, which lasts as long as the result.
        workers: How many processes to use. By default, one for each core.
        scheduler: The address of a Dask scheduler, to run there instead.
        progress: Called with the number of trips made, and of all trips.
    """
    if workers is not None:
        checks.whole_number(workers, "workers", 1, MAX_WORKERS)
    if scheduler is not None and as_name(scheduler, "scheduler") and workers is not None:
        raise SidestepError("give either workers or a scheduler, which has its own")
    if progress is not None and not callable(progress):
        raise SidestepError("progress must be a function of (done, total)")
    plan = read_experiment(read_source(experiment))
    with plan.source.blame():
        smoke_test(plan.runs)
    with contextlib.ExitStack() as cleanup:
        lasting = None if out is None else as_path(out)
        folder = lasting or Path(tempfile.mkdtemp(prefix="sidestep-"))
        if not lasting:
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        manifest = manifest_of(plan, folder)
        with open_database(folder, manifest) as database:
            _make_trips(plan, database, scheduler or workers or core_count(), progress)
            comparison = Comparison(plan, folder.resolve(), read_scores(plan, database))
            tables.write_trips(folder / TRIPS, plan, database)
            tables.write_rows(folder / SUMMARY, comparison.summary)
            tables.write_rows(folder / DIFFERENCES, comparison.differences)
            provenance = read_manifest(folder)
            report = ExperimentReport(plan, comparison.scores, database, lasting)
            report.write(provenance, software := other_software(provenance, manifest))
            report.save(folder / REPORT)
        weakref.finalize(comparison._lease, cleanup.pop_all().close)
    if software:
        warnings.warn(
            f"the trips in {folder} were made by {software}. Only the tables and the report were "
            "written again. For new trips, choose another folder",
            stacklevel=2,
        )
    return comparison


def _make_trips(
    experiment: Experiment, database: Database, where: str | int, progress: Progress | None
) -> None:
    """Make the runs that the database lacks, on a scheduler or with a number of workers."""
    finished = database.finished()
    runs = {number: run for number, run in enumerate(experiment.runs) if number not in finished}
    total = sum(run.trip_count for run in experiment.runs)
    done = total - sum(run.trip_count for run in runs.values())
    progress = progress or (lambda *_: None)
    progress(done, total)
    if not runs:
        return
    batches = run_on_cluster(runs, where) if isinstance(where, str) else run_locally(runs, where)
    with contextlib.closing(batches):
        for batch in batches:
            database.add(batch)
            done += len(batch.rows)
            progress(done, total)
