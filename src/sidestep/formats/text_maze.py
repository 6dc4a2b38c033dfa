"""The papers' mazes: `S` start, `G` goal, `B` or `#` barrier, `.` free."""

import re

import numpy as np

from sidestep.core import checks
from sidestep.core.errors import SidestepError, file_error
from sidestep.core.files import AnyPath, as_path
from sidestep.core.map import Map
from sidestep.formats.letters import Lines, letter_grid

ALPHABET = "SGB#."
SEPARATOR = re.compile(r"[ \t,;]+")


def parse_maze(path: AnyPath, lines: Lines) -> Map:
    rows = [(number, cells) for number, line in lines if (cells := _without_separators(line))]
    while len(rows) > 1 and _is_title(rows[0][1]):
        del rows[0]
    if not rows:
        raise file_error(path, "is empty")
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


def _without_separators(line: str) -> str:
    """`B . G` is three cells. In `#  ##` the spaces may be cells, so they stay, to be refused."""
    cells = SEPARATOR.split(line.strip(" \t,;"))
    return "".join(cells) if all(len(cell) <= 1 for cell in cells) else line.strip()


def _is_title(row: str) -> bool:
    """Mostly other characters: one wrong letter makes a faulty row, which must not be dropped."""
    visible = SEPARATOR.sub("", row).upper()
    strangers = len(visible) - sum(map(visible.count, ALPHABET))
    return strangers > max(1, len(visible) / 2)
