import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep import SidestepError
from sidestep.world.generators import GENERATORS, arena, maze, rooms, scattered
from tests.junk import JUNK
from tests.oracle import distances

SIDES, SEEDS = st.integers(1, 40), st.integers(0, 1000)


@pytest.mark.parametrize("generator", [arena, rooms, maze])
@given(SIDES, SIDES, SEEDS)
def test_every_free_cell_reaches_the_goal(generator, width, height, seed):
    world = generator(width, height, seed)
    assert (world.size, world.start, world.blocked[0, 0]) == ((width, height), (0, 0), False)
    assert np.array_equal(np.isinf(distances(world.blocked, world.goals)), world.blocked)


@given(SIDES, SIDES, SEEDS)
def test_a_maze_without_loops_is_a_tree(width, height, seed):
    free = ~maze(width, height, seed, loops=0).blocked
    links = (free[1:] & free[:-1]).sum() + (free[:, 1:] & free[:, :-1]).sum()
    assert links == free.sum() - 1


@pytest.mark.parametrize("generator", [scattered, rooms, maze])
def test_the_seed_decides_the_map(generator):
    first, again, other = (generator(31, 23, seed).blocked.tolist() for seed in (7, 7, 8))
    assert first == again != other


@pytest.mark.parametrize("density", [0, 0.3, 1])
def test_scattered_walls_have_their_density_and_spare_both_ends(density):
    world = scattered(100, 80, density=density)
    assert world.blocked.mean() == pytest.approx(density, abs=0.02)
    assert not world.blocked[[0, 79], [0, 99]].any()
    assert world.goals == ((99, 79),)


@given(st.sampled_from(list(GENERATORS.values())), st.integers(0, 2), JUNK)
def test_junk_is_refused_or_makes_a_map_of_that_size(generator, index, value):
    arguments = [9, 7, 0]
    arguments[index] = value
    with contextlib.suppress(SidestepError):
        assert generator(*arguments).size == tuple(arguments[:2])
