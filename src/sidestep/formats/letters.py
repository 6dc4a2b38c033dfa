"""Rows of letters, one for each cell, as Moving AI maps and text mazes have them."""

import re

import numpy as np
from numpy.typing import NDArray

from sidestep.core.errors import file_error
from sidestep.core.files import AnyPath

Lines = list[tuple[int, str]]  # each with its number in the file
MAX_TITLE_LINES = 5


def letter_grid(path: AnyPath, rows: Lines, alphabet: str, width: int) -> NDArray[np.uint8]:
    """The upper-case character codes, indexed `[y, x]`."""
    stranger = re.compile(f"[^{re.escape(alphabet + alphabet.lower())}]")
    for number, row in rows:
        if found := stranger.search(row.strip()):
            cause = f"{found[0]!r} in column {found.start() + 1} is not one of {' '.join(alphabet)}"
            raise file_error(path, cause, number)
        if len(row.strip()) != width:
            raise file_error(path, f"the row has {len(row.strip())} cells, not {width}", number)
    letters = "".join(row.strip() for _, row in rows).upper().encode()
    return np.frombuffer(letters, np.uint8).reshape(len(rows), width)
