"""Kernels mean what the same Python means, though their loops and indexing are lowered anew."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep.core.caching import cache_folder
from sidestep.core.compiled import inline, kernel

ENDS = st.integers(-6, 6)


@kernel
def list_ranges(start, stop, step, found):
    count, shared = 0, range(start, stop)
    for first in range(start, stop, step):
        for second in shared:
            found[count, 0], found[count, 1] = first, second
            count += 1
    for first in range(stop):
        found[count, 0] = first
        count += 1
        stop -= 1  # a range keeps the ends that it began with
    return count


@given(ENDS, ENDS, ENDS.filter(bool))
def test_ranges(start, stop, step):
    found, expected = np.zeros((2, 200, 2), np.int64)
    count = list_ranges.__wrapped__(start, stop, step, expected)
    assert list_ranges(start, stop, step, found) == count
    assert (found == expected).all()


@inline
def _copy(cube, flags, plane, row, column):
    cube[0, -1, np.uint8(3)] = cube[plane, np.int8(row), column] + 0.5
    flags[row] = cube[plane][row, column] % 2 == 0
    return cube[:, row][plane, column] + len(cube[0]) + flags[-1]


@kernel
def copy_element(cube, flags, plane, row, column):
    return _copy(cube, flags, plane, row, column)


@given(st.integers(-2, 1), st.integers(-3, 2), st.integers(-4, 3))
def test_elements_are_found_from_either_end(plane, row, column):
    cubes, flags = (
        np.tile(np.arange(24, dtype=np.int16), 2).reshape(2, 2, 3, 4),
        np.ones((2, 3), bool),
    )
    expected = _copy.__wrapped__(cubes[0], flags[0], plane, row, column)
    assert copy_element(cubes[1], flags[1], plane, row, column) == expected
    assert (cubes[0] == cubes[1]).all()
    assert (flags[0] == flags[1]).all()


def test_numbas_own_functions_can_call_kernels_that_call_others():
    cube, flags = np.arange(24, dtype=np.int16).reshape(2, 3, 4), np.ones(3, bool)
    theirs = numba.njit(lambda cube, flags: copy_element(cube, flags, 1, 1, 1))
    assert theirs(cube, flags) == 17 + 3 + 1


@kernel
def look_up(table, row, column):
    return table[row, column]


@pytest.mark.parametrize("place", [(2, 0), (-3, 0), (0, 3), (1, -4)])
def test_bounds_checks_cover_each_axis(place, monkeypatch):
    cache_folder()  # which is chosen once, and must not be chosen for the setting below
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    with pytest.raises(IndexError):
        look_up(np.zeros((2, 3)), *place)
