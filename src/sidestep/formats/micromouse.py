"""Micromouse mazes: drawings (mazefiles' `.txt`, mms's `.map`) and mms's `.num` lists.

Walls lie between cells, so W x H cells become (2W+1) x (2H+1) squares. Builders count cells
from the bottom left; squares count from the top left, like every other map.
"""

import re

import numpy as np
from numpy.typing import NDArray

from sidestep.core.errors import file_error
from sidestep.core.files import AnyPath, as_path
from sidestep.core.grid import Cell
from sidestep.core.map import Map
from sidestep.formats.letters import MAX_TITLE_LINES, Lines

MAX_MAZE_SIDE = 1024  # cells; contests use 16 or 32
SIDES = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}

RAIL = re.compile(r"[oO+.*]([-=_]{1,9})[oO+.*]")  # a wall between two posts
RECORD = re.compile(r"[\s,;]*" + r"[\s,;]+".join([r'"?(\d{1,9})(?:\.0+)?"?'] * 6) + r"[\s,;]*")
SPACE = ord(" ")


def recognises(lines: Lines) -> bool:
    opening = [line.lstrip()[:200] for _, line in lines[: MAX_TITLE_LINES + 1]]
    return any(RAIL.match(line) or RECORD.fullmatch(line) for line in opening)


def parse_maze(path: AnyPath, lines: Lines) -> Map:
    """Without marks, the start is the bottom left cell and the goal is the centre."""
    is_drawing = any(RAIL.match(line.lstrip()) for _, line in lines[: MAX_TITLE_LINES + 1])
    blocked, starts, goals = (_parse_drawing if is_drawing else _parse_list)(path, lines)
    size = blocked.shape[1] // 2, blocked.shape[0] // 2
    return Map(
        blocked,
        starts[0] if starts else to_square((0, 0), size),
        goals or tuple(to_square(cell, size) for cell in centre_cells(size)),
        thin_walls=True,
        name=as_path(path).name,
    )


def centre_cells(size: tuple[int, int]) -> tuple[Cell, ...]:
    """mms's goal: two cells wide along an even side, and one along an odd side."""
    columns, rows = (sorted({(side - 1) // 2, side // 2}) for side in size)
    return tuple((x, y) for y in rows for x in columns)


def to_square(cell: Cell, size: tuple[int, int]) -> Cell:
    """The square of a cell, in a maze of `size` cells."""
    return 2 * cell[0] + 1, 2 * (size[1] - cell[1]) - 1


def to_maze_cell(square: Cell, size: tuple[int, int]) -> Cell:
    """The cell of a square with odd x and y, in a maze of `size` cells."""
    return square[0] // 2, size[1] - 1 - square[1] // 2


Parsed = tuple[NDArray[np.bool_], tuple[Cell, ...], tuple[Cell, ...]]  # walls, starts, goals


def _parse_drawing(path: AnyPath, lines: Lines) -> Parsed:
    drawn = [i for i, (_, line) in enumerate(lines) if RAIL.search(line) or line.lstrip()[0] == "|"]
    rows = lines[drawn[0] : drawn[-1] + 1]  # without a title above or a note below
    letters, pitch = _letters(path, rows)

    def refuse(faults: NDArray[np.bool_], cause: str) -> None:
        if faults.any():
            row, column = np.argwhere(faults)[0]
            raise file_error(path, f"column {column + 1}: {cause}", rows[row][0])

    inked = letters != SPACE
    is_rail = (np.arange(len(rows)) % 2 == 0)[:, None]
    between_posts = np.arange(letters.shape[1]) % pitch != 0
    marked = (letters == ord("S")) | (letters == ord("G"))
    inside = ~is_rail & between_posts
    refuse(inside & inked & ~marked, "a cell may hold only S or G")
    refuse(~inside & marked, "S and G belong inside a cell")
    past_first = between_posts & np.roll(between_posts, 1)
    refuse(is_rail & past_first & (letters != np.roll(letters, 1, 1)), "a wall is partly drawn")
    outline = np.pad(np.zeros_like(inked)[1:-1, 1:-1], 1, constant_values=True)
    refuse(outline & ~inked, "the outer wall has a gap")

    blocked = np.zeros((len(rows), 2 * (letters.shape[1] // pitch) + 1), bool)
    blocked[::2, ::2] = True
    blocked[::2, 1::2], blocked[1::2, ::2] = inked[::2, 1::pitch], inked[1::2, ::pitch]
    starts, goals = (
        tuple(dict.fromkeys((2 * (x // pitch) + 1, y) for y, x in np.argwhere(found).tolist()))
        for found in (letters == ord("S"), letters == ord("G"))
    )
    if len(starts) > 1:
        raise file_error(path, "a second start: a maze has one S", rows[starts[1][1]][0])
    return blocked, starts, goals


def _letters(path: AnyPath, rows: Lines) -> tuple[NDArray[np.uint8], int]:
    """The drawing's upper-case character codes, and the distance between its posts."""
    first_number, first = rows[0]
    indent, rail = len(first) - len(first.lstrip()), RAIL.match(first.lstrip())
    width = len(first) - indent
    if rail is None or (width - 1) % (len(rail[1]) + 1):
        raise file_error(path, "expected the north wall, such as +---+---+", first_number)
    pitch = len(rail[1]) + 1
    _check_size(path, (width // pitch, len(rows) // 2), first_number)
    for number, row in rows:
        if len(row) != len(first) or row[:indent].strip():
            cause = f"the row has {len(row)} characters, and must line up with {len(first)} above"
            raise file_error(path, cause, number)
    if len(rows) < 3 or len(rows) % 2 == 0:
        raise file_error(path, "rows of walls and of cells must alternate to the end", rows[-1][0])
    text = "".join(row[indent:] for _, row in rows).replace("\N{NO-BREAK SPACE}", " ")
    codes = np.frombuffer(text.replace("\t", " ").encode("ascii", "replace").upper(), np.uint8)
    return codes.reshape(len(rows), width), pitch


def _parse_list(path: AnyPath, lines: Lines) -> Parsed:
    records = _records(path, lines)
    numbers, x, y, walls = records[:, 0], records[:, 1], records[:, 2], records[:, 3:]

    def refuse(faults: NDArray[np.bool_], cause: str) -> None:
        if faults.any():
            index = faults.argmax()
            raise file_error(path, f"cell ({x[index]}, {y[index]}) {cause}", numbers[index])

    width, height = int(x.max()) + 1, int(y.max()) + 1
    _check_size(path, (width, height), numbers[np.maximum(x, y).argmax()])
    refuse(walls.max(axis=1) > 1, "has a wall that is neither 0 nor 1")
    listed, firsts = np.unique(y * width + x, return_index=True)
    refuse(~np.isin(np.arange(len(x)), firsts), "is listed twice")
    if len(listed) < width * height:
        row, column = divmod(int(np.setdiff1d(np.arange(width * height), listed)[0]), width)
        raise file_error(path, f"cell ({column}, {row}) is missing", numbers[-1])

    blocked = np.ones((2 * height + 1, 2 * width + 1), bool)
    blocked[1:-1, 1::2] = blocked[1::2, 1:-1] = False
    sides = [(2 * (height - y) - 1 + dy, 2 * x + 1 + dx) for dx, dy in SIDES.values()]
    for side, has_wall in zip(sides, walls.T, strict=True):
        blocked[side] |= has_wall == 1
    for name, side, has_wall in zip(SIDES, sides, walls.T, strict=True):
        refuse(blocked[side] != has_wall, f"lacks the {name} wall that lies on its other side")
    return blocked, (), ()


def _records(path: AnyPath, lines: Lines) -> NDArray[np.int64]:
    """Rows of the line's number, X, Y, N, E, S and W."""
    if len(lines) > MAX_MAZE_SIDE**2 + MAX_TITLE_LINES:
        raise file_error(path, f"lists more than {MAX_MAZE_SIDE} x {MAX_MAZE_SIDE} cells")
    records: list[tuple[int, ...]] = []
    for number, line in lines:
        if found := RECORD.fullmatch(line):
            records.append((number, *map(int, found.groups())))
        elif line.strip(" \t,;") and (records or not any(map(str.isalpha, line))):  # not a title
            raise file_error(path, "expected six whole numbers: X Y N E S W", number)
    if not records:
        raise file_error(path, "holds no maze")
    return np.array(records, np.int64)


def _check_size(path: AnyPath, size: tuple[int, int], line: int) -> None:
    if max(size) > MAX_MAZE_SIDE:
        cause = f"a maze of {size[0]} x {size[1]} cells is past the limit of {MAX_MAZE_SIDE} a side"
        raise file_error(path, cause, line)
