"""What a player expects of one character: among guards, on its goal, and with nobody about."""

import itertools

import numpy as np
import pytest

from sidestep import Navigator, Unreachable, find_route
from tests.avoid.scripted import plus, walk, walls

ROOM = np.zeros((9, 14), bool)
VAULT = walls("..........", "......###.", "......#.#.", "......###.")


def stay(navigator, start, script, steps):
    """The agent's cells, whether or not it is on its goal."""
    cells = [start]
    for step in range(steps):
        cells.append(plus(cells[-1], navigator.act(cells[-1], movers=script(step))))
    return cells


def turns_in(cells):
    return len([*itertools.groupby(map(tuple, np.diff(cells, axis=0)))]) - 1


@pytest.mark.parametrize("steps_per_cell", [1, 2, 3])
@pytest.mark.parametrize("phase", range(0, 8, 3))
def test_it_waits_for_the_gap_behind_a_guard_at_a_door(steps_per_cell, phase):
    door = walls("....#....", "....#....", ".........", "....#....", "....#....")
    guard = lambda t: {0: (5, abs((t // steps_per_cell + phase) % 8 - 4))}  # noqa: E731
    cells = walk(Navigator(door, (8, 2)), (0, 2), guard)
    assert cells[-1] == (8, 2)
    assert len(cells) - 1 <= 8 + 4 * steps_per_cell


@pytest.mark.parametrize("bay", [2, 4, 6])
def test_it_takes_the_bay_for_a_walker_that_will_not_stop(bay):
    corridor = walls("." * 16, "#" * bay + "." + "#" * (15 - bay))
    cells = walk(
        Navigator(corridor, (15, 0)),
        (0, 0),
        lambda t: {0: (14 - t, 0)} if t < 15 else {},
        sees=lambda *_: True,
    )
    assert (bay, 1) in cells
    assert cells[-1] == (15, 0)


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("walks_in", [False, True])
def test_it_waits_still_beside_an_occupied_goal(moves, walks_in):
    def other(step):
        return {0: (9, min(step, 4) if walks_in else 4)} if step < 150 else {}

    cells = stay(Navigator(ROOM, (9, 4), moves), (1, 3), other, 160)
    assert len(set(cells[30:150])) == 1
    assert np.abs(np.subtract(cells[149], (9, 4))).max() <= 2
    assert cells[-1] == (9, 4)


@pytest.mark.parametrize("steps_per_cell", [1, 3])
def test_it_does_not_flinch_at_a_guard_that_keeps_to_its_beat(steps_per_cell):
    guard = lambda t: {0: (3 + abs(t // steps_per_cell % 10 - 5), 3)}  # noqa: E731
    cells = stay(Navigator(ROOM, (6, 4)), (6, 4), guard, 200)
    assert set(cells[30 * steps_per_cell :]) == {(6, 4)}


def test_it_passes_an_oncoming_mover_on_the_right():
    cells = walk(Navigator(ROOM, (13, 4)), (0, 4), lambda t: {0: (13 - t, 4)} if t < 14 else {})
    assert {y for _, y in cells} == {4, 5}


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("goal", [(13, 8), (5, 8), (13, 2)])
def test_of_the_shortest_routes_it_takes_one_with_few_turns(moves, goal):
    navigator = Navigator(ROOM, goal, moves)
    cells = walk(navigator, (0, 0), lambda _: {})
    route = find_route(ROOM, (0, 0), goal, moves)
    assert len(cells) == len(route) == 1 + (sum(goal) if moves == 4 else max(goal))
    assert turns_in(cells) == turns_in(route) == 1


@pytest.mark.parametrize(("goal", "end"), [((7, 2), (7, 0)), ((6, 2), (5, 2))])
def test_nearest_means_the_nearest_cell_within_reach(goal, end):
    navigator = Navigator(VAULT, goal, nearest=True)
    assert stay(navigator, (8, 0), lambda _: {}, 12)[-1] == end
    assert navigator.goals == (goal,)


def test_nearest_goes_on_to_the_goal_when_a_door_opens():
    navigator = Navigator(VAULT, (7, 2), nearest=True)
    here = stay(navigator, (0, 2), lambda _: {}, 8)[-1]
    navigator.update_map({(8, 2): 1})
    assert (here, stay(navigator, here, lambda _: {}, 12)[-1]) == ((5, 2), (7, 2))


def test_a_goal_on_a_wall_is_refused_alike_wherever_it_is_given():
    navigator = Navigator(VAULT, (0, 0))
    for give in (navigator.set_goal, navigator.reset, lambda goal: Navigator(VAULT, goal)):
        with pytest.raises(Unreachable, match=r"goal \(6, 2\) is on a wall"):
            give((6, 2))
    assert navigator.goals == ((0, 0),)


def test_cornered_it_backs_away_for_as_long_as_it_can():
    """The guard seems sure to come on to the dead end, but turns before it."""
    guard = lambda t: {0: (2 + abs(9 - t), 0)}  # noqa: E731
    cells = walk(Navigator(walls("." * 20), (19, 0)), (0, 0), guard, steps=12)
    assert max(cells) > (2, 0)
