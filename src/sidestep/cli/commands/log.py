"""`sidestep log`: replay a recorded laser through the robot, and draw what it makes of it."""

import itertools
import math
import statistics
from pathlib import Path
from typing import Annotated, Any

import typer

from sidestep.cli import console
from sidestep.core import checks
from sidestep.core.errors import file_error
from sidestep.core.files import atomic_write, check_writable
from sidestep.core.limits import MAX_LOG_SCANS

PICTURES = (".png", ".svg", ".pdf")
FIRST_ENTRIES = 20  # from which the log's rate is found


def command(
    file: Annotated[Path, typer.Argument(help="A bag of ROS 1 or ROS 2, or a CARMEN log.")],
    out: Annotated[Path, typer.Option(help="The picture: .png, .svg or .pdf.")] = Path("log.png"),
    scan: Annotated[
        list[str] | None,
        typer.Option(help="A bag's topic. Repeat it for more.", show_default="all"),
    ] = None,
    no_return: Annotated[
        float, typer.Option(help="What a bag's scanner sends for no return: inf, 0 or nan.")
    ] = math.inf,
    sweep: Annotated[
        str, typer.Option(help="How it lists its beams in time: forward or backward.")
    ] = "forward",
    radius: Annotated[float, typer.Option(help="Nearer returns are the robot's own, in m.")] = 0.2,
    localise: Annotated[bool, typer.Option(help="Correct the odometry by the scans.")] = True,
    limit: Annotated[int, typer.Option(help="Stop after this many scans.")] = MAX_LOG_SCANS,
    replay: Annotated[Path | None, typer.Option(help="Save it in motion: .html or .gif.")] = None,
    save_map: Annotated[Path | None, typer.Option(help="Save the map: .yaml.")] = None,
    as_json: console.JsonOption = False,
) -> None:
    """Replay a real laser's log through the robot, and draw its map and the people it tracks."""
    from sidestep.adapters.logs.reading import read_log
    from sidestep.adapters.ros.settings import SWEEPS
    from sidestep.core.occupancy import check_map_path
    from sidestep.core.replay import CrowdReplay
    from sidestep.render import check_replay_path, save_replay
    from sidestep.render.log import draw_log
    from sidestep.robot.robot import Robot
    from sidestep.simulation.floor.logs import LogReplay

    if out.suffix.lower() not in PICTURES:
        raise file_error(out, f"a picture's name must end in one of {', '.join(PICTURES)}")
    for path, check in (
        (out, check_writable),
        (replay, check_replay_path),
        (save_map, check_map_path),
    ):
        if path is not None:
            check(path)
    backward = checks.one_of(sweep, "sweep", SWEEPS) == "backward"
    limit = checks.whole_number(limit, "limit", 1, MAX_LOG_SCANS)
    entries = itertools.islice(read_log(file, scan or (), no_return, backward), limit)
    first = list(itertools.islice(entries, FIRST_ENTRIES))

    with console.progress_bar("Scans"):
        dt = _period([entry.time for entry in first])
        robot = Robot(None, radius=radius, dt=dt, drive="differential", localise=localise)
        run = LogReplay(robot, keeps_scans=replay is not None)
        for entry in itertools.chain(first, entries):
            run.show(*entry)
    if not run.steps or (world := robot.map) is None:
        raise file_error(file, f"has no scan that can be used. {''.join(run.faults)}".strip())
    with atomic_write(out) as picture:
        draw_log(world, run.steps, run.odometry, file.name).savefig(picture, format=out.suffix[1:])
    if save_map is not None:
        world.save(save_map)
    if replay is not None:
        film = CrowdReplay(
            None, radius, robot.settings.person_radius, world, "Robot", world=file.name
        )
        for step in run.steps:
            film.record(step)
        save_replay(film, replay)
    if as_json:
        console.print_json(run.summary())
    else:
        files = {"Picture": out, "Map": save_map, "Replay": replay}
        written = {name: str(path) for name, path in files.items() if path is not None}
        console.print_summary(file.name, _describe(run.summary()) | written)


def _period(times: list[float]) -> float:
    intervals = [after - before for before, after in itertools.pairwise(times) if after > before]
    return min(max(statistics.median(intervals or [0.1]), 0.01), 1.0)


def _describe(result: dict[str, Any]) -> dict[str, str]:
    rows = {
        "Scans": f"{result['scans']} in {result['seconds']:.0f} s, over {result['metres']:.0f} m",
        "Odometry": f"corrected by up to {result['largest_correction']:.2f} m",
        "People tracked": f"{result['mean_tracks']:.2f} at a time, on average",
        "Work": f"{result['milliseconds_per_scan']:.1f} ms for each scan",
    }
    for fault, count in result["faults"].items():
        kind, _, reason = fault.partition(": ")
        rows[kind.capitalize()] = f"at {count} of the scans. At the first, {reason}"
    return rows
