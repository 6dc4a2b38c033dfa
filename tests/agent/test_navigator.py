import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep import Map, Navigator, SidestepError, Unreachable
from tests.oracle import distances, walk_length

SEEDS, MOVES = st.integers(0, 10_000), st.sampled_from([4, 8])
DOOR, START, GOAL = (3, 0), (0, 0), (6, 0)


def walls(*rows):
    return np.array([[letter == "#" for letter in row] for row in rows])


def view_of(blocked, position, radius=2):
    (x, y), side = position, 2 * radius + 1
    return np.pad(blocked, radius, constant_values=True)[y : y + side, x : x + side]


def drive(navigator, blocked, start, radius=2):
    """The cells walked until a goal, after checking each step."""
    walk, goals = [start], navigator.goals
    while walk[-1] not in goals:
        x, y = walk[-1]
        dx, dy = navigator.act((x, y), None if radius is None else view_of(blocked, (x, y), radius))
        walk.append((x + dx, y + dy))
        assert len(walk) < 2000, "endless wandering"
    walk_length(blocked, walk, navigator.design.moves)
    return walk


def random_problem(seed, goal_count=1):
    rng = np.random.default_rng(seed)
    width, height = rng.integers(1, 14, 2).tolist()
    blocked = rng.random((height, width)) < 0.33
    start, *goals = map(tuple, rng.integers((width, height), size=(1 + goal_count, 2)).tolist())
    for x, y in (start, *goals):
        blocked[y, x] = False
    return blocked, start, goals


@given(SEEDS, MOVES, st.integers(1, 3), st.integers(1, 3))
def test_on_an_unknown_map_it_arrives_if_and_only_if_there_is_a_way(seed, moves, count, radius):
    blocked, start, goals = random_problem(seed, count)
    navigator = Navigator(blocked.shape[::-1], goals, moves)
    if np.isfinite(distances(blocked, goals, moves)[start[::-1]]):
        assert drive(navigator, blocked, start, radius)[-1] in goals
    else:
        with pytest.raises(Unreachable):
            drive(navigator, blocked, start, radius)
    believed = navigator.believed_map
    assert ((believed == -1) | (believed == blocked)).all()


@given(SEEDS, MOVES, st.integers(1, 4))
def test_on_a_known_map_it_takes_the_shortest_way_to_the_nearest_goal(seed, moves, count):
    blocked, start, goals = random_problem(seed, count)
    shortest = distances(blocked, goals, moves)[start[::-1]]
    navigator = Navigator(blocked, goals, moves)
    if np.isfinite(shortest):
        walk = drive(navigator, blocked, start, radius=None)
        assert walk_length(blocked, walk, moves) == pytest.approx(shortest)
    else:
        with pytest.raises(Unreachable):
            navigator.act(start)


@given(SEEDS, MOVES)
def test_the_route_changes_only_when_a_wall_cuts_it(seed, moves):
    blocked = np.random.default_rng(seed).random((16, 16)) < 0.2
    blocked[0] = blocked[:, -1] = blocked[-1] = blocked[:, 0] = False
    navigator, position, ahead = Navigator((16, 16), (15, 15), moves), (0, 0), []
    while position != (15, 15):
        navigator.act(position, view_of(blocked, position))
        believed, plan = navigator.believed_map == 1, navigator.plan
        beside = (
            (x, y) for a, b in itertools.pairwise(ahead) for x, _ in (a, b) for _, y in (a, b)
        )
        if ahead and not any(believed[y, x] for x, y in beside):
            assert plan == ahead
        assert (plan[0], plan[-1]) == (position, (15, 15))
        position, ahead = plan[1], plan[1:]


@pytest.mark.parametrize("world", [(7, 1), walls("...#...")], ids=["unknown", "known"])
def test_a_shut_door_is_unreachable_until_it_is_seen_open(world):
    navigator = Navigator(world, GOAL)
    for _ in range(2):
        with pytest.raises(Unreachable):
            navigator.act((2, 0), view_of(walls("...#..."), (2, 0)))
        assert (navigator.plan, navigator.risk) == ([], {})
    assert len(drive(navigator, walls("......."), (2, 0))) == 5


def test_a_door_that_shuts_sends_it_round_and_one_that_opens_brings_it_back():
    shut = walls("...#...", "...#...", "...#...", ".......")
    ajar = shut.copy()
    ajar[DOOR[::-1]] = False
    navigator = Navigator(Map(ajar), GOAL)
    for truth, length in [(ajar, 5), (shut, 11), (ajar, 5)]:
        navigator.act((2, 0), view_of(truth, (2, 0)))
        assert (len(navigator.plan), DOOR in navigator.plan) == (length, truth is ajar)


def test_an_unseen_cell_leaves_what_was_believed():
    navigator = Navigator(walls("...#..."), GOAL)
    with pytest.raises(Unreachable):
        navigator.act((2, 0), np.full((5, 5), -1))


def test_a_new_trip_keeps_the_map_unless_told_to_forget():
    navigator = Navigator((7, 1), GOAL)
    with pytest.raises(Unreachable):
        drive(navigator, walls("...#..."), START)
    navigator.reset((5, 0))
    with pytest.raises(Unreachable):
        navigator.act(START)
    navigator.reset((5, 0), forget_map=True)
    assert (navigator.believed_map == -1).all()
    assert (navigator.act(START), navigator.goals) == ((1, 0), ((5, 0),))


def test_position_is_the_truth():
    navigator = Navigator((7, 7), (3, 3))
    for position, move in [
        ((0, 3), (1, 0)),
        ((3, 6), (0, -1)),
        ((3, 3), (0, 0)),
        ((6, 3), (-1, 0)),
    ]:
        assert navigator.act(position) == move


@pytest.mark.parametrize("cell", [DOOR, GOAL])
def test_a_mover_in_the_only_way_is_never_proof(cell):
    corridor, (x, y) = walls("......."), START
    navigator = Navigator(corridor, GOAL)
    for _ in range(200):
        dx, _ = navigator.act((x, y), view_of(corridor, (x, y), 6), {"guard": cell})
        x += 0 if (x + dx, y) == cell else dx
    assert drive(navigator, corridor, (x, y), 6)[-1] == GOAL


def test_a_known_map_refuses_ends_on_its_walls():
    blocked = walls(".#", "..")
    with pytest.raises(SidestepError, match=r"goal \(1, 0\) is on a wall.*swapped"):
        Navigator(blocked, (1, 0))
    with pytest.raises(SidestepError, match=r"start \(1, 0\) is on a wall.*swapped"):
        Navigator(blocked, (0, 0)).act((1, 0))


def test_the_callers_arrays_are_left_alone():
    blocked, view = walls("...", "..."), np.full((3, 3), -1, np.int8)
    navigator = Navigator(blocked, (2, 0))
    navigator.act((0, 0), view)
    navigator.act((0, 0), view_of(walls(".#.", "..."), (0, 0)))
    assert (view == -1).all()
    assert not blocked.any()
