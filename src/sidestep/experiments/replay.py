"""Making a trip of a finished experiment again, to watch it."""

import csv
import warnings
from collections.abc import Sequence
from pathlib import Path

from sidestep.core import checks
from sidestep.core.errors import SidestepError, file_error
from sidestep.core.files import AnyPath, as_path
from sidestep.experiments.database import TRIPS
from sidestep.experiments.experiment import Experiment, read_experiment
from sidestep.experiments.manifest import (
    difference,
    manifest_of,
    other_software,
    read_manifest,
    source_of,
)
from sidestep.experiments.runs import Replay, Row, Run, as_row, record
from sidestep.render.tables import csv_cell
from sidestep.simulation.trips import TripResult

SIDE_BY_SIDE = 2
COMPARED = Row._fields[:-1]  # the clairvoyant's steps say nothing of how a trip went


def experiment_in(folder: AnyPath) -> Experiment:
    """The experiment whose results a folder holds."""
    return read_experiment(source_of(as_path(folder), read_manifest(as_path(folder))))


def replay_trip(
    experiment: Experiment, folder: Path, world: str, agents: Sequence[str], seed: int, trip: int
) -> list[tuple[TripResult, Replay]]:
    """A recording for each agent, checked against the trip's row in the folder."""
    if not 1 <= len(agents) <= SIDE_BY_SIDE:
        raise SidestepError("name one agent, or two to watch side by side")
    runs = [experiment.run_of(world, agent, seed) for agent in agents]
    checks.whole_number(trip, "trip", 0, runs[0].trip_count - 1)
    recordings, change = [], _change_since(experiment, folder)
    for run in runs:
        recorded = _recorded_row(folder / TRIPS, run, trip)
        result, replay = record(run, trip)
        if [str(value) for value in as_row(result)[: len(COMPARED)]] != recorded:
            raise SidestepError(
                f"trip {trip} of {run} no longer goes as {TRIPS} says: "
                + (change or "that file was edited, or a class draws on chance without its `seed`")
            )
        recordings.append((result, replay))
    if change:
        warnings.warn(
            f"this replay ends as {TRIPS} says, but its moves may differ: {change}", stacklevel=3
        )
    return recordings


def _change_since(experiment: Experiment, folder: Path) -> str | None:
    """What might make a trip go otherwise than when the folder was written."""
    old, new = read_manifest(folder), manifest_of(experiment, folder)
    software = other_software(old, new)
    return difference(old, new) or (software and f"it was made by {software}")


def _recorded_row(path: Path, run: Run, trip: int) -> list[str]:
    names = csv_cell(run.world.name), csv_cell(run.agent.name), str(run.seed), str(trip)
    wanted = dict(zip(("world", "agent", "seed", "trip"), names, strict=True)).items()
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                if wanted <= row.items():
                    return [row.get(name, "") for name in COMPARED]
    except (OSError, ValueError, csv.Error):
        pass
    raise file_error(path, "does not hold that trip. Run `sidestep compare` again to write it")
