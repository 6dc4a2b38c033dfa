"""Saved dispatchers: a versioned `.npz` of the saved fleet, the jobs as JSON, and the workers."""

import json
from collections.abc import Hashable
from dataclasses import fields
from typing import Any, get_args

import numpy as np

from sidestep.core import checks
from sidestep.core.archives import Archive
from sidestep.core.errors import SidestepError
from sidestep.core.limits import MAX_AGENTS, MAX_FILE_BYTES
from sidestep.fleet.fleet import Fleet
from sidestep.fleet.jobs.board import Board, Job, State
from sidestep.fleet.storage import require
from sidestep.jit.kernels import Array

FORMAT, VERSION = "sidestep-dispatcher", 1
FIELDS = [field.name for field in fields(Job)]


def arrays_of(fleet: Fleet, board: Board) -> dict[str, Array]:
    jobs = [
        {field: getattr(job, field) for field in FIELDS}
        | {"name": _to_json(job.name, "job"), "agent": _to_json(job.agent, "agent")}
        for job in (*board.closed.values(), *board.open.values())
    ]
    text = json.dumps({"agents": [_to_json(name, "agent") for name in board.agents], "jobs": jobs})
    if len(text) > MAX_FILE_BYTES:
        raise SidestepError(f"{len(jobs):,} jobs are too many to save")
    return {
        "fleet": np.frombuffer(fleet.to_bytes(), np.uint8),
        "board": np.frombuffer(text.encode(), np.uint8),
        "stood": board.schedule.stood.astype(np.int64),
    }


def fleet_of(archive: Archive) -> Fleet:
    return Fleet.from_bytes(_bytes_of(archive, "fleet"))


def board_of(archive: Archive, fleet: Fleet, steps: int) -> Board:
    content = json.loads(_bytes_of(archive, "board"))
    names = [_from_json(name) for name in content["agents"]]
    require(len(set(names)) == len(names) <= MAX_AGENTS, "agents")
    require(fleet.agents is None or names == list(fleet.names), "agents")
    board, stood = Board(fleet.names or names), archive.array("stood", np.int64, (len(names),))
    require(stood >= 0, "stood")
    no_walls = np.zeros(fleet.size[::-1], bool)  # a wall may have been put on a stop since
    board.restore([_as_job(entry, steps) for entry in content["jobs"]], no_walls, stood)
    return board


def _bytes_of(archive: Archive, name: str) -> bytes:
    return archive.array(name, np.uint8, (MAX_FILE_BYTES,), or_shorter=True).tobytes()


def _as_job(entry: dict[str, Any], steps: int) -> Job:
    job = Job(**{field: _from_json(entry[field]) for field in FIELDS})
    checks.one_of(job.state, "a job's state", get_args(State))
    checks.whole_number(job.done, "a job's stops done", 0, len(job.stops) - (job.closed is None))
    for time in (job.added, job.assigned or 0, job.begun or 0, job.closed or 0):
        checks.whole_number(time, "a job's time", 0, steps)
    return job


def _to_json(name: Hashable, what: str) -> Any:
    if isinstance(name, tuple):
        return [_to_json(part, what) for part in name]
    plain = name.item() if isinstance(name, np.generic) else name
    if not isinstance(plain, str | int | float | None):
        raise SidestepError(
            f"{what} {name!r:.80} cannot be saved: a name must be text, a number or a tuple of them"
        )
    return plain


def _from_json(value: Any) -> Any:
    return tuple(map(_from_json, value)) if isinstance(value, list) else value
