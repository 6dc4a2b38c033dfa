"""Navigators among each other, and movers that must not be taken for them."""

import numpy as np
import pytest

from sidestep import Navigator
from tests.avoid.scripted import collide, plus, walk, walls

FLOOR = np.zeros((12, 12), bool)
DOOR = walls(*["....#...."] * 2, ".........", *["....#...."] * 2)


def steps_for(blocked, trips, moves=4):
    """Until all have arrived and left. None may collide."""
    team = {n: Navigator(blocked, goal, moves) for n, (_, goal) in enumerate(trips)}
    cells, steps = {n: start for n, (start, _) in enumerate(trips)}, 0
    while cells and steps < 100:
        others = {n: {m: cell for m, cell in cells.items() if m != n} for n in cells}
        ends = {n: plus(cells[n], team[n].act(cells[n], movers=others[n])) for n in cells}
        assert not any(
            collide(cells[n], ends[n], cells[m], ends[m]) for n in cells for m in others[n]
        )
        cells, steps = {n: end for n, end in ends.items() if end != trips[n][1]}, steps + 1
    return steps


@pytest.mark.parametrize("length", [4, 7, 10])
def test_two_that_have_walked_abreast_do_not_both_turn_into_the_cell_between(length):
    blocked = FLOOR.copy()
    blocked[:length, [2, 4, 6]] = True
    trips = [((3, 0), (8, length)), ((5, 0), (0, length))]
    assert steps_for(blocked, trips) <= length + 5 + 10


def test_two_with_diagonals_do_not_set_out_for_the_same_cell():
    assert steps_for(FLOOR, [((5, 0), (11, 6)), ((7, 0), (1, 6))], moves=8) <= 12


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("row", [1, 3])
def test_four_get_through_one_door(moves, row):
    trips = [((0, 0), (8, 4)), ((1, row), (8, 0)), ((8, 2), (0, 4)), ((7, 4), (0, 1))]
    assert steps_for(DOOR, trips, moves) <= 40


@pytest.mark.parametrize("is_blocked", [False, True])
def test_a_mover_that_stops_because_another_is_in_its_way_has_not_stopped_for_the_agent(is_blocked):
    navigator = Navigator(FLOOR, (11, 5))
    for x in (8, 7, 6, 6):
        navigator.act((3, 5), movers={0: (x, 5)} | ({1: (5, 5)} if is_blocked else {}))
    assert navigator.parts.tracks.movers[0].is_equal != is_blocked


@pytest.mark.parametrize("phase", range(10))
def test_a_guard_who_pauses_to_turn_is_not_counted_on_to_wait(phase):
    beat = [(5, y) for y in (1, 1, 1, 2, 3, 4, 4, 4, 3, 2)]
    cells = walk(Navigator(DOOR, (8, 2)), (0, 2), lambda t: {0: beat[(t + phase) % 10]})
    assert cells[-1] == (8, 2)
