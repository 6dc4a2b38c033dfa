"""Moving AI benchmarks: `.map` files and their `.scen` problems (Sturtevant, 2012)."""

import itertools
import re
import warnings
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError, file_error
from sidestep.core.files import AnyPath, as_path, read_lines
from sidestep.core.grid import Cell
from sidestep.core.limits import MAX_LINES
from sidestep.core.map import Map, as_map
from sidestep.formats.letters import MAX_TITLE_LINES, Lines, letter_grid

WALKABLE = ".GSBER"  # ground, grass, swamp, blight; a warehouse's emitters and robots' homes
BLOCKING = "@OTW"  # outside the map twice, trees, and water
ALPHABET = WALKABLE + BLOCKING
TYPES = ("octile", "quartile", "tile")  # those with one letter for each square cell
HEADER = re.compile(r"\s*(type|height|width|map(?=[\s:,;]*$))(?:[\s:=,;]+(\S*?))?[,;]*", re.I)
HEADER_LINES = 4

_WHOLE = r"(-?\d{1,9})(?:\.0+)?"
_NUMBERS = r"[\s,;]+".join([_WHOLE] * 4) + r"[\s,;]+(\d+(?:[.,]\d*)?(?:e[-+]?\d+)?)[\s,;]*"
_SIZE = rf"(?:{_WHOLE}[\s,;]+{_WHOLE}[\s,;]+)?"  # the oldest files give none
PROBLEM = re.compile(rf"\s*{_WHOLE}[\s,;]+([^\s,;].*?)[\s,;]{_SIZE}{_NUMBERS}", re.I)
FIELDS = "bucket, map, width, height, start x, start y, goal x, goal y, length"
# However it is damaged, a line that starts with a bucket or holds four numbers is no title.
NO_TITLE = re.compile(r"^\d[\d.]*[\s,;]|(?:[\s,;]+\d[\d.]*){4}")
MAX_PROBLEM_LINE = 1000


@dataclass(frozen=True, eq=False)
class MovingAIMap(Map):
    """A map that keeps the character code of each `[y, x]`, so that terrain can be priced."""

    letters: NDArray[np.uint8] = field(kw_only=True, repr=False)


class Problem(NamedTuple):
    start: Cell
    goal: Cell
    optimum: float  # with 8 moves


def recognises(lines: Lines) -> bool:
    """One line of a header is not enough: a text maze may have the title `Map` or `Type A`."""
    opening = lines[: MAX_TITLE_LINES + HEADER_LINES]
    return sum(bool(HEADER.fullmatch(line[:80])) for _, line in opening) >= 2


def refuse_without_header(path: AnyPath, lines: Lines) -> None:
    """Say which header a bare drawing needs. Read as a text maze, its `@` would get the blame."""
    rows = [row.strip().upper() for _, row in lines]
    if any("@" in row for row in rows) and not any(row.strip(ALPHABET) for row in rows):
        header = f"'type octile', 'height {len(rows)}', 'width {len(rows[0])}' and 'map'"
        raise file_error(path, f"a Moving AI map must begin with the four lines {header}")


def parse_map(path: AnyPath, lines: Lines) -> Map:
    (width, height), rows = _parse_header(path, lines)
    if len(rows) != height:
        line = rows[height][0] if len(rows) > height else lines[-1][0]
        raise file_error(path, f"the header says {height} rows, but {len(rows)} follow", line)
    letters = letter_grid(path, rows, ALPHABET, width)
    blocked = np.isin(np.arange(256), list(BLOCKING.encode()))[letters]
    return MovingAIMap(blocked, name=as_path(path).name, letters=letters)


def _parse_header(path: AnyPath, lines: Lines) -> tuple[tuple[int, int], Lines]:
    """The map's size, and the lines after its header."""
    lines = list(itertools.dropwhile(lambda line: not HEADER.fullmatch(line[1][:80]), lines))
    size: dict[str, int] = {}
    for index, (number, line) in enumerate(lines):
        match = HEADER.fullmatch(line[:80])
        if not match:
            raise file_error(path, "expected 'type', 'height', 'width' or 'map'", number)
        key, value = match[1].lower(), match[2] or ""
        if key == "type" and value and value.lower() not in TYPES:
            raise file_error(path, f"the type {value!r} is not supported, only 'octile'", number)
        if key in ("height", "width"):
            if not value.isdecimal():
                raise file_error(path, f"the {key} must be a whole number, not {value!r}", number)
            size[key] = int(value)
        elif key == "map":
            if missing := {"height", "width"} - set(size):
                raise file_error(path, f"the header gives no {min(missing)}", number)
            try:
                return checks.map_size((size["width"], size["height"])), lines[index + 1 :]
            except SidestepError as error:
                raise file_error(path, str(error), number) from None
    raise file_error(path, "the file ends inside its header", lines[-1][0])


def load_scenario(path: AnyPath, world: Map, count: int | None = None) -> list[Problem]:
    """The first `count` problems of a `.scen` file that fit its map, or all that do."""
    if count is not None:
        checks.whole_number(count, "the number of problems", 1, MAX_LINES)
    return sift_scenario(path, world)[0][:count]


def first_problems(
    path: AnyPath, world: Map, count: int, wanted: str, at_once: bool = False
) -> list[Problem]:
    """Exactly `count`, one for each of the `wanted`, such as "trips".

    Problems that are to be solved `at_once` must start on different cells.
    """
    problems = load_scenario(path, world, count)
    if len(problems) < count:
        raise SidestepError(f"{path} holds {len(problems)} problems, fewer than {count} {wanted}")
    if at_once and len({problem.start for problem in problems}) < count:
        chosen, lines = set(problems), dict[Cell, int]()
        for line, problem in _read_problems(path, world):
            if problem in chosen and (first := lines.setdefault(problem.start, line)) != line:
                fault = f"two agents start on {problem.start}: this one, and that of line {first}"
                raise file_error(path, fault, line)
    return problems


def sift_scenario(path: AnyPath, world: Map) -> tuple[list[Problem], int]:
    """The problems that fit the map, and how many were left out, with a warning.

    Those have an end on a wall or off the map. The whole file is refused if most are like that, or
    if it fits far better with x and y swapped.
    """
    world = as_map(world)
    numbers, problems = zip(*_read_problems(path, world), strict=True)
    ends = np.array([(*start, *goal) for start, goal, _ in problems]).reshape(-1, 2, 2)
    fits = _are_free(ends, world)
    if misfits := int(np.sum(~fits)):
        share = f"{misfits:,} of {len(fits):,} problems have an end on a wall or off {world.name}"
        first = numbers[fits.argmin()]
        fits_swapped = 10 * np.sum(~_are_free(ends[..., ::-1], world)) < misfits
        if 2 * misfits > len(fits) or (fits_swapped and misfits > 2):  # two may be chance
            hint = "Are x and y swapped?" if fits_swapped else "Is it for another map?"
            raise file_error(path, f"{share}, and this is the first. {hint}", first)
        warnings.warn(
            f"{path}: {share}, and are left out (the first on line {first})", stacklevel=3
        )
    return list(itertools.compress(problems, fits)), misfits


def _are_free(ends: NDArray[np.int64], world: Map) -> NDArray[np.bool_]:
    """For each problem of `ends[problem, start or goal, x or y]`, whether both are free cells."""
    inside = ends.clip(0, np.subtract(world.size, 1))
    is_free = (ends == inside).all(axis=2) & ~world.blocked[inside[..., 1], inside[..., 0]]
    return np.asarray(is_free.all(axis=1))


def _read_problems(path: AnyPath, world: Map) -> list[tuple[int, Problem]]:
    problems: list[tuple[int, Problem]] = []
    for index, (number, line) in enumerate(read_lines(path)):
        text = line.replace('"', "").strip(",; \t")
        if not text or text.startswith("#"):
            continue
        if len(text) > MAX_PROBLEM_LINE:
            raise file_error(path, f"is longer than {MAX_PROBLEM_LINE} characters", number)
        text = " ".join(text.split())
        if problems or index > MAX_TITLE_LINES or NO_TITLE.search(text):
            try:
                problems.append((number, _as_problem(text, world)))
            except SidestepError as error:
                raise file_error(path, str(error), number) from None
    if not problems:
        raise file_error(path, "holds no problems")
    return problems


def _as_problem(text: str, world: Map) -> Problem:
    match = PROBLEM.fullmatch(text)
    # With a field missing, a line would pass for the old form, its width taken into the name.
    if not match or (not match[3] and re.search(r"[\s,;]\d+$", match[2])):
        raise SidestepError(f"expected nine fields: {FIELDS}")
    _, _, width, height, *ends, length = match.groups()
    if width and (int(width), int(height)) != world.size:
        raise SidestepError(
            f"the problem is for a map of {width} x {height}, "
            f"but {world.name} is {world.size[0]} x {world.size[1]}"
        )
    start_x, start_y, goal_x, goal_y = map(int, ends)
    return Problem((start_x, start_y), (goal_x, goal_y), float(length.replace(",", ".")))
