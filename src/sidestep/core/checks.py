"""Checks on what callers pass. Kernels check nothing, so input comes through here first."""

import difflib
import math
import numbers
import operator
import reprlib
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sidestep.core.errors import SidestepError
from sidestep.core.grid import MOVES, Cell
from sidestep.core.limits import MAX_CELLS, MAX_SEED, MAX_SIDE

_NOT_PAIRS = (set, frozenset, dict, bytes)  # they unpack, but not as x and y


def whole_number(value: Any, name: str, least: int, most: int) -> int:
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not is_whole or not least <= value <= most:
        raise SidestepError(
            f"{name} must be a whole number from {least} to {most}, not {reprlib.repr(value)}"
        )
    return int(value)


def real_number(value: Any, name: str, least: float = -1e300, most: float = 1e300) -> float:
    if isinstance(value, np.floating):
        value = float(value)  # beside a float32, the bounds would round or overflow
    is_real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_real or not least <= value <= most:
        wanted = "a finite number" if least == -1e300 else f"a number from {least:g} to {most:g}"
        raise SidestepError(f"{name} must be {wanted}, not {reprlib.repr(value)}")
    return float(value)


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise SidestepError(f"{name} must be true or false, not {reprlib.repr(value)}")
    return bool(value)


def as_seed(value: Any) -> int:
    return whole_number(value, "seed", 0, MAX_SEED)


def move_count(value: Any) -> int:
    if not isinstance(value, numbers.Integral) or int(value) not in (4, 8):
        raise SidestepError(f"moves must be 4 or 8, not {reprlib.repr(value)}")
    return int(value)


def one_of(value: Any, name: str, known: Collection[str]) -> str:
    if isinstance(value, str) and value in known:
        return value
    nearest = difflib.get_close_matches(str(value).lower(), known, n=1)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    raise SidestepError(
        f"unknown {name} {reprlib.repr(value)}. {hint}Choose from: {', '.join(known)}"
    )


def whole_pair(value: Any, name: str) -> tuple[int, int]:
    try:
        x, y = value
        if type(value) is tuple or not isinstance(value, _NOT_PAIRS):  # the first is quicker
            return operator.index(x), operator.index(y)
    except (TypeError, ValueError):
        pass
    raise SidestepError(f"{name} must be two whole numbers, not {reprlib.repr(value)}")


def move_number(value: Any, name: str, moves: int = 8) -> int:
    """The number of a move `(dx, dy)`."""
    move = whole_pair(value, name)
    if move not in MOVES[: moves + 1]:
        raise SidestepError(f"{name} must be (0, 0) or one of the {moves} moves, not {move}")
    return MOVES.index(move)


def real_pair(value: Any, name: str) -> tuple[float, float]:
    try:
        x, y = value
        if not isinstance(value, _NOT_PAIRS):
            return real_number(x, f"x of {name}"), real_number(y, f"y of {name}")
    except (TypeError, ValueError):
        pass
    raise SidestepError(f"{name} must be two numbers, not {reprlib.repr(value)}")


def map_size(value: Any) -> tuple[int, int]:
    width, height = whole_pair(value, "a map's (width, height)")
    if min(width, height) < 1:
        raise SidestepError(f"a map of {width} x {height} has no cells")
    if max(width, height) > MAX_SIDE or width * height > MAX_CELLS:
        side = math.isqrt(MAX_CELLS)
        raise SidestepError(
            f"a map of {width} x {height} is past the limit: "
            f"as many cells as {side} x {side}, and {MAX_SIDE} along a side"
        )
    return width, height


def as_array(value: Any, name: str) -> NDArray[Any]:
    try:
        return np.asarray(value)
    except (TypeError, ValueError, OverflowError):
        raise SidestepError(f"{name} must be an array whose rows have one length") from None


def as_blocked(value: Any) -> NDArray[np.bool_]:
    """A map's walls as a new boolean array."""
    array = as_array(value, "a map")
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise SidestepError(
            f"a map must be a 2-dimensional array of booleans, not {array.dtype} {array.shape}"
        )
    map_size(array.shape[::-1])
    if array.dtype.kind != "b" and not ((array == 0) | (array == 1)).all():
        raise SidestepError("a map may hold only 0 or False (free), and 1 or True (blocked)")
    return np.array(array, dtype=bool, order="C")


def as_cell(
    value: Any, name: str, size: tuple[int, int], blocked: NDArray[np.bool_] | None = None
) -> Cell:
    """A cell on the map and, if `blocked` is given, off its walls."""
    x, y = cell = whole_pair(value, name)
    if cause := _fault(x, y, size, blocked):
        hint = "" if _fault(y, x, size, blocked) else f". Are x and y swapped? ({y}, {x}) would fit"
        raise SidestepError(f"{name} ({x}, {y}) {cause}{hint}")
    return cell


def _fault(x: int, y: int, size: tuple[int, int], blocked: NDArray[np.bool_] | None) -> str | None:
    if not (0 <= x < size[0] and 0 <= y < size[1]):
        return f"is outside the {size[0]} x {size[1]} map"
    return "is on a wall" if blocked is not None and blocked[y, x] else None


def as_goals(
    value: Any, size: tuple[int, int], blocked: NDArray[np.bool_] | None = None
) -> tuple[Cell, ...]:
    """One cell or several, as a tuple of cells."""
    try:
        cells = list(value)
    except TypeError:
        cells = []
    if not cells:
        raise SidestepError(f"goal must be a cell (x, y) or several, not {reprlib.repr(value)}")
    if isinstance(cells[0], numbers.Number):
        cells = [value]
    return tuple(dict.fromkeys(as_cell(cell, "goal", size, blocked) for cell in cells))
