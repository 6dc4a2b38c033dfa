"""The papers' mazes: `S` start, `G` goal, `B` or `#` barrier, `.` free."""

import re

import numpy as np

from sidestep.core import checks
from sidestep.core.errors import SidestepError, file_error
from sidestep.core.files import AnyPath, as_path
from sidestep.core.limits import MAX_SIDE
from sidestep.core.map import Map
from sidestep.formats.letters import MAX_TITLE_LINES, Lines, letter_grid

ALPHABET = "SGB#."
SEPARATOR = re.compile(r" *[\t,;] *| +")
MAX_LINE = 8 * MAX_SIDE  # characters, with room for separators and quotes


def parse_maze(path: AnyPath, lines: Lines) -> Map:
    rows = [(number, cells) for number, line in lines if (cells := _cells(path, number, line))]
    if not rows:
        raise file_error(path, "is empty")
    for _ in range(min(MAX_TITLE_LINES, len(rows) - 1)):
        if _is_title(rows[0][1], len(rows[-1][1])):
            del rows[0]
    try:
        width, _ = checks.map_size((len(rows[0][1]), len(rows)))
    except SidestepError as error:
        raise file_error(path, str(error), rows[0][0]) from None
    letters = letter_grid(path, rows, ALPHABET, width)
    starts, goals = (
        tuple((int(x), int(y)) for y, x in np.argwhere(letters == ord(mark))) for mark in "SG"
    )
    if len(starts) > 1:
        raise file_error(path, "a second start: a maze has one S", rows[starts[1][1]][0])
    blocked = (letters == ord("B")) | (letters == ord("#"))
    return Map(blocked, starts[0] if starts else None, goals, name=as_path(path).name)


def _cells(path: AnyPath, number: int, line: str) -> str:
    """`B . G` is three cells. In `#  ##` the spaces may be cells, so they stay, to be refused."""
    if len(line) > MAX_LINE:
        raise file_error(path, f"the row is past the limit of {MAX_SIDE} cells", number)
    row = line.replace('"', "").removeprefix("sep=").strip(" \t,;")  # Excel's hint is no row
    cells = SEPARATOR.split(row) if any(mark in row for mark in " \t,;") else [row]
    if any(len(cell) > 1 for cell in cells):
        return row
    if row and "" in cells:
        raise file_error(path, f"cell {cells.index('') + 1} is blank; a free cell is '.'", number)
    return "".join(cells)


def _is_title(row: str, width: int) -> bool:
    """Mostly other characters, and not a row's shape: a faulty row must not be dropped."""
    visible = SEPARATOR.sub("", row).upper()
    strangers = len(visible) - sum(map(visible.count, ALPHABET))
    is_row_shaped = len(row) == width and not row.istitle() and visible == row.upper()
    return strangers > max(1, len(visible) / 2) and not is_row_shaped
