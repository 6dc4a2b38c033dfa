"""`sidestep mouse`: a mouse for mms, or mms's side for any mouse."""

import statistics
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.table import Table

from sidestep.cli import console
from sidestep.cli.places import parse_point
from sidestep.core.errors import SidestepError
from sidestep.core.grid import Cell

if TYPE_CHECKING:
    from sidestep.mazes.mouse.contest import Attempt, Rules

COLUMNS = ("Score", "Moves", "Turns", "Crashes", "Best run", "Fewest")


def command(
    more_mazes: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="FILE")] = None,
    maze: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE...", help="Stand in for mms on these files or folders."),
    ] = None,
    command: Annotated[
        str | None,
        typer.Option(help="Starts your mouse. The word {goals} becomes the goal cells, each X,Y."),
    ] = None,
    goal: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y", help="A goal cell, from the bottom left. Repeat for several."),
    ] = None,
    centre: Annotated[
        bool,
        typer.Option("--centre", help="Aim for the centre whatever a file marks, as mms does."),
    ] = False,
    diagonals: Annotated[
        bool, typer.Option("--diagonals", help="Run zigzags diagonally, with mms's half steps.")
    ] = False,
    timeout: Annotated[float, typer.Option(help="Seconds that your mouse has for a maze.")] = 30,
    reset_after: Annotated[
        int | None, typer.Option(help="Press the reset button after this many moves and turns.")
    ] = None,
    json: console.JsonOption = False,
) -> None:
    """Be a mouse for the mms simulator or, with --maze, score any mouse without mms."""
    goals = tuple(map(_goal_cell, goal or ()))
    paths = [*(maze or ()), *(more_mazes or ())]
    if paths:
        from sidestep.mazes.mouse.contest import Rules

        rules = Rules(command, goals, centre, diagonals, timeout, reset_after)
        raise typer.Exit(_score(paths, rules, json))
    if command is not None or reset_after is not None or json:
        raise SidestepError("--command, --reset-after and --json need --maze FILE")
    raise typer.Exit(_play(goals, diagonals))


def _goal_cell(text: str) -> Cell:
    (x, y), in_metres = parse_point(text, "goal")
    if in_metres or not (x.is_integer() and y.is_integer()):
        raise SidestepError(f"goal must be a maze cell such as 7,8, not {text!r}")
    return int(x), int(y)


def _play(goals: tuple[Cell, ...], diagonals: bool) -> int:
    from sidestep.mazes.mouse.mouse import Mouse
    from sidestep.mazes.mouse.protocol import over_standard_streams

    if sys.stdin.isatty():
        console.messages.print("Waiting for mms to answer. To run without mms, give --maze FILE.")
    with console.compilation_notice():
        solved = Mouse(over_standard_streams, goals, diagonals).run()
    console.messages.print("Ran a route proven shortest." if solved else "The goal is walled off.")
    return 0 if solved else console.NOT_REACHED


def _score(paths: list[Path], rules: "Rules", json: bool) -> int:
    """A file that cannot be read is reported, and costs none of the other results."""
    from sidestep.mazes.mouse.contest import attempt, load_maze, maze_files, misses_marks

    files, mazes, unread = maze_files(paths), [], []
    for file in files:
        try:
            mazes.append(replace(load_maze(file), name=str(file)))
        except SidestepError as error:
            console.report_error(str(error))
            unread.append(str(error))
    if not mazes:
        return console.BAD_INPUT
    attempts: list[Attempt] = []
    with console.progress_bar("Running mazes") as show:
        for maze in mazes:
            show(len(attempts), len(mazes))
            attempts.append(attempt(maze, rules))
    summary = _summary(attempts)
    if json:
        console.print_json({**summary, "mazes": list(map(asdict, attempts)), "unread": unread})
    else:
        _print_table(attempts, summary)
    if untold := sum(misses_marks(maze, rules) for maze in mazes):
        console.report_warning(
            f"your mouse was judged on the centre in {untold} of the mazes, which mark another "
            "goal. To compare it with Sidestep's, put {goals} in its command, or give both --centre"
        )
    if unread:
        return console.BAD_INPUT
    return console.NOT_REACHED if len(files) == 1 and attempts[0].failure else 0


def _summary(attempts: list["Attempt"]) -> dict[str, Any]:
    scores = [attempt.score for attempt in attempts if attempt.fewest_moves is not None]
    return {
        "solvable": len(scores),
        "solved": sum(attempt.failure is None for attempt in attempts),
        "crashes": sum(attempt.crashes for attempt in attempts),
        "mean_score": round(statistics.fmean(scores), 2) if scores else None,
    }


def _print_table(attempts: list["Attempt"], summary: dict[str, Any]) -> None:
    table = Table(box=None, pad_edge=False)
    table.add_column("Maze", overflow="fold")
    for name in COLUMNS:
        table.add_column(name, justify="right", no_wrap=True)
    for found in attempts:
        counts = found.moves, found.turns, found.crashes, found.best_run_moves, found.fewest_moves
        cells = ("-" if count is None else f"{count:.10g}" for count in counts)
        table.add_row(Path(found.maze).name, f"{found.score:.1f}", *cells)
    console.output.print(table)
    for found in attempts:
        if found.failure:
            console.output.print(f"{found.maze}: {found.failure}", style="red", soft_wrap=True)
        for note in found.notes:
            console.output.print(f"{found.maze}: {note}", style="yellow", soft_wrap=True)
    line = "Solved {solved} of {solvable} solvable mazes, with {crashes} crashes."
    mean = " Mean score {mean_score:.1f}; lower is better." if summary["solvable"] else ""
    console.output.print((line + mean).format(**summary), style="bold", soft_wrap=True)
