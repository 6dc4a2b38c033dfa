from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from sidestep import Map, SidestepError
from sidestep.core import floorplan
from sidestep.core.floorplan import coarsen, inflate

WALLS = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=16), fill=st.just(False))


@given(WALLS, st.sampled_from([0, 0.04, 0.13, 0.27, 5]))
def test_inflating_blocks_the_cells_where_the_disc_would_overlap_a_wall(blocked, radius):
    walls = np.argwhere(np.pad(blocked, 1, constant_values=True)) - 1
    inflated = inflate(Map(blocked, resolution=0.1), radius).blocked
    for cell in np.ndindex(blocked.shape):
        distance = 0.1 * np.hypot(*(np.abs(walls - cell) - 0.5).clip(0).T).min()
        assert inflated[cell] == (blocked[cell] or distance < radius)


@given(WALLS, st.sampled_from([0.04, 0.1, 0.16, 0.27]))
def test_inflating_in_bands_changes_nothing(blocked, radius):
    world = Map(blocked, resolution=0.1)
    whole = inflate(world, radius).blocked
    with mock.patch.object(floorplan, "BAND_CELLS", 1):
        assert np.array_equal(inflate(world, radius).blocked, whole)


@given(WALLS, st.sampled_from([0.1, 0.15, 0.2, 0.3, 0.37]))
def test_coarsening_keeps_every_wall_where_it_was(blocked, cell_size):
    world = Map(blocked, resolution=0.1, origin=(3.0, -2.0, 0.0))
    coarse = coarsen(world, cell_size)
    for row, column in np.argwhere(blocked):
        for corner in np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * 0.049:
            x, y = coarse.to_cell(world.to_metres((column, row)) + corner)
            assert coarse.blocked[y, x]


def test_coarsening_blocks_no_more_than_it_must():
    blocked = np.zeros((7, 6), bool)
    blocked[6, 3] = True
    coarse = coarsen(Map(blocked, start=(0, 6), resolution=0.1), 0.3)
    assert coarse.blocked.tolist() == [[True, True], [False, False], [False, True]]
    assert coarse.start == (0, 2)


def test_both_need_a_scale_and_a_sensible_size():
    with pytest.raises(SidestepError, match="no scale"):
        inflate(Map(np.zeros((2, 2), bool)), 0.3)
    with pytest.raises(SidestepError, match="below"):
        coarsen(Map(np.zeros((2, 2), bool), resolution=0.1), 0.05)
