"""Scoring a mouse on maze files."""

import math
import os
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from sidestep.core import checks
from sidestep.core.errors import SidestepError, file_error
from sidestep.core.files import AnyPath, as_path, read_lines
from sidestep.core.grid import Cell
from sidestep.core.map import Map
from sidestep.formats.micromouse import (
    centre_cells,
    parse_maze,
    recognises,
    to_maze_cell,
    to_square,
)
from sidestep.mazes.exploration.explorer import Briefing
from sidestep.mazes.exploration.maze import true_length
from sidestep.mazes.mouse.mouse import Mouse
from sidestep.mazes.mouse.program import run_program
from sidestep.mazes.mouse.protocol import MouseFailure, MouseStopped
from sidestep.mazes.mouse.simulator import Simulator

SUFFIXES = (".txt", ".map", ".num")
GOALS_FIELD = "{goals}"


@dataclass(frozen=True)
class Rules:
    """How each maze is run.

    Attributes:
        command: Starts a mouse; by default Sidestep's own runs. The word `{goals}` becomes an
            argument `X,Y` for each goal cell. A mouse that is not told is judged on the centre.
        goals: Maze cells, in place of those that each file marks.
        centre: Make the centre the goal whatever the file marks, as mms does.
        diagonals: Let Sidestep's own mouse run diagonally.
        timeout: The seconds that a command may take over one maze.
        reset_after: Press the reset button after this many moves and turns.
    """

    command: str | None = None
    goals: tuple[Cell, ...] = ()
    centre: bool = False
    diagonals: bool = False
    timeout: float = 30.0
    reset_after: int | None = None

    def __post_init__(self) -> None:
        checks.real_number(self.timeout, "timeout", 0.01, 86_400)
        if self.reset_after is not None:
            checks.whole_number(self.reset_after, "reset_after", 1, 10**9)
        if self.centre and self.goals:
            raise SidestepError("the goal is either the centre or the cells given, not both")
        if self.command is not None:
            _split(self.command)
            if self.diagonals:
                raise SidestepError(
                    "--diagonals is for Sidestep's own mouse; yours may always use them"
                )


@dataclass(frozen=True)
class Attempt:
    """One mouse in one maze. Moves are in maze cells.

    Attributes:
        failure: Why it never arrived, and so scores 2000.
        notes: Faults that did not cost it the maze.
    """

    maze: str
    goals: tuple[Cell, ...]
    fewest_moves: int | None  # None if the goal is walled off
    score: float
    moves: float
    turns: int
    crashes: int
    best_run_moves: float | None
    best_run_turns: int | None
    failure: str | None
    notes: tuple[str, ...]


def maze_files(paths: Iterable[AnyPath]) -> list[Path]:
    """The files given, and those of the usual suffixes under the folders given, unless hidden."""
    files: list[Path] = []
    for path in map(as_path, paths):
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in SUFFIXES
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if path.is_dir() and not inside:
            raise file_error(path, f"holds no file that ends in {', '.join(SUFFIXES)}")
        files += inside or [path]
    return files


def load_maze(path: AnyPath) -> Map:
    if not recognises(lines := read_lines(path)):
        raise file_error(
            path, "is not a micromouse maze: expected walls such as o---o, or rows of X Y N E S W"
        )
    maze = parse_maze(path, lines)
    if maze.start != (1, maze.size[1] - 2):
        raise file_error(path, "marks a start other than the bottom left cell, where mms starts")
    return maze


def attempt(maze: Map, rules: Rules) -> Attempt:
    """Run a mouse through a maze from `load_maze`."""
    size, goals = _size_in_cells(maze), _goals(maze, rules)
    simulator, fault = Simulator(maze.blocked, goals, rules.reset_after), None
    try:
        if rules.command is None:
            Mouse(simulator.respond, goals, rules.diagonals).run()
        else:
            run_program(_arguments(rules.command, goals), simulator.respond, rules.timeout)
    except MouseFailure as error:
        fault = error
    briefing = Briefing(
        maze.size, to_square((0, 0), size), tuple(to_square(goal, size) for goal in goals)
    )
    shortest, standing = true_length(maze.blocked, briefing), simulator.standing
    if isinstance(fault, MouseStopped):  # in mms its owner would press Cancel at a good moment
        standing = simulator.best_standing or standing
    best_run = standing.best_run
    return Attempt(
        maze=maze.name,
        goals=goals,
        fewest_moves=None if shortest == math.inf else int(shortest) // 2,
        score=round(standing.score, 2),
        moves=standing.half_cells / 2,
        turns=standing.turns,
        crashes=standing.crashes,
        best_run_moves=None if best_run is None else best_run.distance / 2,
        best_run_turns=None if best_run is None else best_run.turns,
        failure=None if best_run else _failure(fault, shortest < math.inf),
        notes=tuple(_notes(simulator, fault)),
    )


def misses_marks(maze: Map, rules: Rules) -> bool:
    """Whether the centre stands in for other marked goals only because the mouse is not told."""
    return set(_goals(maze, rules)) != set(_goals(maze, replace(rules, command=None)))


def _failure(fault: MouseFailure | None, is_solvable: bool) -> str:
    if not is_solvable:
        return "the goal is walled off" + (f"; the mouse {fault}" if fault else "")
    return str(fault or "exited before the goal")


def _notes(simulator: Simulator, fault: MouseFailure | None) -> Iterator[str]:
    if fault and simulator.best_standing:
        scored = ", so its best arrival is scored" * isinstance(fault, MouseStopped)
        yield f"reached the goal, but {fault}{scored}"
    if simulator.strays:
        others = f", and {simulator.strays - 1:,} more like it" * (simulator.strays > 1)
        yield f"ignored {simulator.first_stray[:60]!r}, which is no mms command{others}"


def _size_in_cells(maze: Map) -> tuple[int, int]:
    return maze.size[0] // 2, maze.size[1] // 2


def _goals(maze: Map, rules: Rules) -> tuple[Cell, ...]:
    size = _size_in_cells(maze)
    if rules.goals:
        return checks.as_goals(rules.goals, size)
    is_told = rules.command is None or GOALS_FIELD in _split(rules.command)
    if is_told and not rules.centre:
        return tuple(to_maze_cell(goal, size) for goal in maze.goals)
    return centre_cells(size)


def _arguments(command: str, goals: tuple[Cell, ...]) -> list[str]:
    cells = [f"{x},{y}" for x, y in goals]
    return [part for word in _split(command) for part in (cells if word == GOALS_FIELD else [word])]


def _split(command: str) -> list[str]:
    try:
        words = shlex.split(command.replace("\\", "/") if os.name == "nt" else command)
    except ValueError as error:
        raise SidestepError(f"the command {command!r} cannot be read: {error}") from None
    if not words:
        raise SidestepError("the command is empty")
    return words
