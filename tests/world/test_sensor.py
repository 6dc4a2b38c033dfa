import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from sidestep import Simulation

SIDES = st.integers(1, 12)


def begun(width, height, seed, **sensing):
    """A random map about a third full of movers, with the agent on one of its free cells."""
    rng = np.random.default_rng(seed)
    blocked, start = rng.random((height, width)) < 0.25, (rng.integers(width), rng.integers(height))
    blocked[start[::-1]] = False
    simulation = Simulation(blocked, int((~blocked).sum()) // 3, seed=seed, **sensing)
    simulation.begin(start)
    return simulation


@given(SIDES, SIDES, st.integers(1, 7), st.booleans(), st.integers(0, 1000))
def test_a_view_holds_the_truth_in_sight_and_nothing_else(width, height, sight, occlusion, seed):
    simulation = begun(width, height, seed, sight=sight, occlusion=occlusion)
    walls = np.pad(simulation.map.blocked, sight, constant_values=True)
    for move in [(1, 0), (0, 1), (-1, -1), (0, 0)]:
        simulation.step(move)
        seen, (x, y), side = simulation.observe(), simulation.position, 2 * sight + 1
        hidden = seen["view"] == -1
        assert occlusion or not hidden.any()
        assert not hidden[sight - 1 : sight + 2, sight].any()
        assert not hidden[sight, sight - 1 : sight + 2].any()
        assert np.array_equal(seen["view"][~hidden], walls[y : y + side, x : x + side][~hidden])
        assert seen["movers"] == {
            number: (column, row)
            for number, (column, row) in enumerate(simulation.mover_cells.tolist())
            if max(abs(column - x), abs(row - y)) <= sight
            and not hidden[row - y + sight, column - x + sight]
        }


def test_a_wall_hides_what_lies_behind_it():
    blocked = np.zeros((7, 7), bool)
    blocked[3, 4] = True
    simulation = Simulation(blocked, sight=3, occlusion=True)
    simulation.begin((3, 3))
    hidden = np.argwhere(simulation.observe()["view"] == -1)[:, ::-1]
    assert hidden.tolist() == [[6, 2], [5, 3], [6, 3], [6, 4]]


@given(st.integers(0, 1000))
def test_every_free_cell_in_sight_can_be_walked_to(seed):
    simulation = begun(12, 12, seed, sight=11, occlusion=True)
    regions, _ = ndimage.label(~simulation.map.blocked)
    x, y = simulation.position
    rows, columns = np.nonzero(simulation.observe()["view"] == 0)
    assert set(regions[rows + y - 11, columns + x - 11]) == {regions[y, x]}


@pytest.mark.parametrize(("walls", "seen"), [([(1, 0)], 0), ([(1, 0), (0, 1)], -1)])
def test_sight_passes_one_corner_but_not_between_two(walls, seen):
    blocked = np.zeros((3, 3), bool)
    blocked[tuple(np.transpose(walls))] = True
    simulation = Simulation(blocked, sight=2, occlusion=True)
    simulation.begin((0, 0))
    assert simulation.observe()["view"].diagonal()[3:].tolist() == [seen, seen]


def test_anonymous_movers_come_in_reading_order_which_tells_nothing():
    simulation = begun(9, 9, 0, sight=8, anonymous=True)
    in_order = sorted(map(tuple, simulation.mover_cells.tolist()), key=lambda cell: cell[::-1])
    assert simulation.observe()["movers"] == in_order
