"""The League of Robot Runners' files: the problems of 2023 and 2024, and results for PlanViz.

A place is `y * width + x`. All agents start facing +x.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError, file_error
from sidestep.core.files import AnyPath, as_path, read_lines, read_text, write_text
from sidestep.core.grid import Cell
from sidestep.core.limits import MAX_AGENTS, MAX_OPEN_JOBS, MAX_STOPS
from sidestep.core.map import Map
from sidestep.formats.letters import MAX_TITLE_LINES
from sidestep.formats.maps import load_map

VERSION = "2024 LoRR"
FILE_KEYS = "mapFile", "agentFile", "taskFile"
_NUMBER = r"(\d{1,12})(?:\.0+)?"
_PLACES = re.compile(rf"{_NUMBER}(?:(?:\s*[,;]\s*|\s+){_NUMBER})*", re.ASCII)


@dataclass(frozen=True)
class Problem:
    """A contest problem. It does not say how many steps to run for.

    Attributes:
        tasks: The stops of each. In 2023 there is one, and agent i of n gets tasks i, i + n, ...
        backlog: In 2024, the open tasks for each agent. In 2023, None.
    """

    name: str
    world: Map
    starts: list[Cell]
    tasks: list[list[Cell]]
    backlog: float | None


@dataclass
class Results:
    """A run, as the contest records it. The first step ends at time 1.

    Attributes:
        starts: An `(x, y, heading)` for each agent.
        planned, made: For each step, a byte for each agent, from `action_letters`.
        schedules: For each agent, `(time, task)` whenever its task changed.
        events: `(time, agent, task, stops done)` for each stop that was made.
        tasks: `(task, time when it was revealed, stops)`.
    """

    starts: list[list[int]]
    schedules: list[list[tuple[int, int]]]
    planned: list[bytes] = field(default_factory=list)
    made: list[bytes] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    events: list[tuple[int, int, int, int]] = field(default_factory=list)
    tasks: list[tuple[int, int, Sequence[Cell]]] = field(default_factory=list)
    finished: int = 0


def load_problem(path: AnyPath) -> Problem:
    """Read a problem's `.json`, and the map, agent and task files that it names."""
    try:
        settings = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise file_error(path, f"is not JSON: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise file_error(path, "is not a problem of the League of Robot Runners") from None
    try:
        files, agents, backlog = _checked(settings)
    except SidestepError as error:
        raise file_error(path, str(error)) from None
    map_file, agent_file, task_file = (as_path(path).parent / file for file in files)
    world = load_map(map_file)
    tasks = _read_rows(task_file, world, 1 if backlog is None else MAX_STOPS)
    starts = _read_starts(agent_file, world, agents)
    return Problem(as_path(path).stem, world, starts, list(tasks.values()), backlog)


def _checked(settings: Any) -> tuple[list[str], int, float | None]:
    for key in (*FILE_KEYS, "teamSize"):
        if not isinstance(settings, dict) or key not in settings:
            raise SidestepError(
                f"has no {key!r}, so it is no problem of the League of Robot Runners"
            )
        if key in FILE_KEYS and not isinstance(settings[key], str):
            raise SidestepError(f"{key} must be the path of a file")
    files = [settings[key].replace("\\", "/") for key in FILE_KEYS]
    agents = checks.whole_number(settings["teamSize"], "teamSize", 1, MAX_AGENTS)
    if "version" not in settings and "taskAssignmentStrategy" in settings:
        checks.one_of(settings["taskAssignmentStrategy"], "taskAssignmentStrategy", ["roundrobin"])
        return files, agents, None
    checks.one_of(settings.get("version", VERSION), "version", [VERSION])
    reveal = settings.get("numTasksReveal", 1)
    return files, agents, checks.real_number(reveal, "numTasksReveal", 0, MAX_OPEN_JOBS // agents)


def _read_starts(path: Path, world: Map, agents: int) -> list[Cell]:
    rows, lines = _read_rows(path, world, 1), dict[Cell, int]()
    if len(rows) < agents:
        raise file_error(path, f"holds {len(rows):,} agents, fewer than the teamSize of {agents:,}")
    for line, (start,) in list(rows.items())[:agents]:
        if (first := lines.setdefault(start, line)) != line:
            raise file_error(
                path, f"two agents start on {start}: this one, and that of line {first}", line
            )
    return list(lines)


def _read_rows(path: Path, world: Map, most: int) -> dict[int, list[Cell]]:
    """The cells on each line, by its number. The first line of numbers counts the others."""
    width, is_free = world.size[0], (~world.blocked).ravel().tolist()
    count, rows = None, dict[int, list[Cell]]()
    for index, (line, text) in enumerate(read_lines(path)):
        text = text.partition("#")[0].replace('"', "").strip(" \t,;")
        if not _PLACES.fullmatch(text):
            if text and (count is not None or index >= MAX_TITLE_LINES):
                raise file_error(path, f"expected whole numbers, not {text[:40]!r}", line)
            continue
        places = list(map(int, re.findall(_NUMBER, text)))
        if count is None:
            count, count_line = places[0], line
            continue
        if len(places) > most:
            raise file_error(path, f"holds {len(places)} places, and may hold {most}", line)
        for place in places:
            if place >= len(is_free) or not is_free[place]:
                fault = "is on a wall of" if place < len(is_free) else "is outside"
                raise file_error(path, f"the place {place} {fault} {world.name}", line)
        rows[line] = [(place % width, place // width) for place in places]
    if not rows:
        raise file_error(path, "holds no places")
    if count != len(rows):
        raise file_error(
            path, f"gives a count of {count:,}, but {len(rows):,} lines follow", count_line
        )
    return rows


def action_letters(moves: NDArray[np.int64]) -> bytes:
    """For each row of `(dx, dy, turn)`: Forward, Right, Counter-clockwise or Wait."""
    letters = np.array([b"W", b"R", b"F", b"C"])
    return bytes(letters[np.where(moves[:, :2].any(axis=1), 2, moves[:, 2] % 4)].tobytes())


def save_results(results: Results, path: AnyPath) -> None:
    """Write the output format of 2024, which holds the tasks of 2023 too."""
    schedules = [",".join(f"{time}:{task}" for time, task in own) for own in results.schedules]
    content = {
        "actionModel": "MAPF_T",
        "version": VERSION,
        "teamSize": len(results.starts),
        "numTaskFinished": results.finished,
        "makespan": len(results.made),
        "start": [[y, x, "ESWN"[heading]] for x, y, heading in results.starts],
        "actualPaths": _paths(results.made),
        "plannerPaths": _paths(results.planned),
        "plannerTimes": results.seconds,
        "errors": [],
        "actualSchedule": schedules,
        "plannerSchedule": schedules,
        "scheduleErrors": [],
        "events": results.events,
        "tasks": [
            [task, time, [part for x, y in stops for part in (y, x)]]
            for task, time, stops in results.tasks
        ],
    }
    write_text(path, json.dumps(content))


def _paths(steps: list[bytes]) -> list[str]:
    letters, agents = b"".join(steps), len(steps[0])
    return [",".join(letters[agent::agents].decode()) for agent in range(agents)]
