"""What any person would do: among parked movers, on the goal, in mud, and with news."""

import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from sidestep import Navigator, SidestepError, Simulation, Unreachable
from sidestep.core.grid import MOVES
from tests import oracle
from tests.avoid.scripted import in_square, plus, walk, walls


def in_circle(here, cell):
    return math.dist(here, cell) <= 4


@settings(max_examples=250)
@given(
    st.integers(0, 10**6),
    st.sampled_from([4, 8]),
    st.sampled_from([(0, 0.1), (0, 0.35), (0.25, 0.03), (0.2, 0.15)]),
    st.sampled_from([in_square, in_circle]),
    st.sampled_from(["strict", "soft"]),
)
def test_among_parked_movers_it_arrives_whenever_a_way_exists(seed, moves, shares, sees, system):
    rng = np.random.default_rng(seed)
    draws = rng.random(rng.integers(3, 20, 2))
    blocked, parked = draws < shares[0], draws > 1 - shares[1]
    free = [(x, y) for y, x in np.argwhere(~blocked & ~parked).tolist()]
    assume(len(free) > 1)
    start, goal = (free[index] for index in rng.choice(len(free), 2, replace=False))
    way = oracle.distances(blocked | parked, [goal], moves)[start[::-1]]
    assume(math.isfinite(way))
    movers = dict(enumerate((x, y) for y, x in np.argwhere(parked).tolist()))
    navigator = Navigator(blocked, goal, moves, seed, collision_system=system)
    cells = walk(navigator, start, lambda _: movers, int(4 * way) + 25, sees, system == "soft")
    assert cells[-1] == goal


@pytest.mark.parametrize("depth", [3, 6, 9])
def test_it_gets_out_of_a_cup_of_parked_movers(depth):
    cup = [(14, y) for y in range(3, 16)] + [(14 - x, y) for x in range(1, depth) for y in (3, 15)]
    cells = walk(Navigator((24, 19), (21, 9)), (1, 9), lambda _: dict(enumerate(cup)), 110)
    assert cells[-1] == (21, 9)


def test_an_idle_mover_behind_it_is_no_reason_to_dawdle():
    navigator = Navigator(walls(".........", "####.####"), (0, 0))
    assert len(walk(navigator, (4, 0), lambda _: {0: (7, 0)})) <= 6


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("side", MOVES[1:5])
def test_on_its_goal_it_steps_aside_and_comes_back(moves, side):
    navigator, here, cells = Navigator((15, 15), (7, 7), moves), (7, 7), []
    for away in range(4, -8, -1):
        cart, intent = (7 + away * side[0], 7 + away * side[1]), (-side[0], -side[1])
        move = navigator.act(here, movers={"cart": cart}, intents={"cart": intent})
        assert navigator.risk[move] == 0
        cells.append(here := plus(here, move))
    assert cells[:2] == cells[-2:] == [(7, 7)] * 2
    assert navigator.reason == "on its goal"


@pytest.mark.parametrize("pace", [2, 3])
@pytest.mark.parametrize("phase", range(6))
def test_it_crosses_the_paths_of_fast_movers(pace, phase):
    def script(step):
        return {x: (x, abs((pace * (step + phase * x)) % 24 - 12)) for x in (4, 8, 12)}

    assert walk(Navigator((16, 13), (15, 6)), (0, 6), script)[-1] == (15, 6)


def test_a_fast_mover_is_a_risk_all_along_its_way():
    navigator = Navigator((9, 9), (8, 4))
    navigator.act((4, 4), movers={0: (5, 2)}, intents={0: (0, 3)})
    assert navigator.risk == {(0, 0): 0, (0, -1): 0, (1, 0): 1, (0, 1): 0, (-1, 0): 0}
    assert navigator.forecast[0] == {(5, 5): 1}


@pytest.mark.parametrize("system", ["soft", "priority"])
def test_where_a_refused_move_is_harmless_it_follows_close_behind(system):
    navigator = Navigator(walls("." * 80), (29, 0), collision_system=system)
    cells = walk(navigator, (0, 0), lambda step: {0: (step + 1, 0)}, steps=60)
    assert len(cells) <= 32
    assert navigator.risk[0, 0] == 0


@pytest.mark.parametrize("agent", ["sidestep", "daql", "blind"])
@pytest.mark.parametrize("onlookers", [{}, {0: (0, 0)}])
def test_it_goes_round_mud(agent, onlookers):
    costs = np.ones((7, 9))
    costs[1:6, 4] = 25
    navigator = Navigator((9, 7), (8, 4), agent=agent, costs=costs)
    cells = walk(navigator, (0, 4), lambda _: onlookers)
    assert cells[-1] == (8, 4)
    assert sum(costs[y, x] for x, y in cells[1:]) <= 14


def test_a_trip_pays_for_the_terrain_that_it_enters():
    costs = np.array([[1, 7, 1], [1, 2, 1], [1, np.inf, 1]])
    simulation, trip = Simulation(np.zeros((3, 3)), costs=costs), ((0, 0), (2, 0))
    (wise,) = simulation.run(Navigator((3, 3), (2, 0), costs=costs), [trip])
    (naive,) = simulation.run(Navigator((3, 3), (2, 0)), [trip])
    assert (wise.cost, wise.shortest, naive.cost) == (5, 5, 8)


def test_news_opens_shuts_and_prices_cells():
    navigator = Navigator(walls("..#..", "..#..", "....."), (4, 0))
    navigator.update_map({(2, 0): 1})
    assert len(walk(navigator, (0, 0), lambda _: {})) == 5
    navigator.update_map({(2, 0): 9})
    assert (2, 2) in walk(navigator, (0, 0), lambda _: {})
    navigator.update_map({(2, 0): math.inf, (2, 2): math.inf})
    with pytest.raises(Unreachable):
        navigator.act((0, 0))


@pytest.mark.parametrize(
    "bad", [{(1, 0): 0.0}, {(1, 0): math.nan}, {(9, 0): 1}, {(1, 0): "1"}, [1]]
)
def test_bad_news_changes_nothing(bad):
    navigator = Navigator(walls("..."), (2, 0))
    with pytest.raises(SidestepError):
        navigator.update_map({(0, 0): math.inf} | bad if isinstance(bad, dict) else bad)
    assert not navigator.believed_map.any()


@pytest.mark.parametrize(
    ("circuit", "mud"),
    [
        ({(1, 2): (-1, -1), (0, 1): (1, 0), (1, 1): (0, 1)}, 1),
        ({(1, 2): (0, -1), (1, 1): (1, 0), (2, 1): (0, 1), (2, 2): (-1, 0)}, 9),
    ],
)
def test_going_round_in_a_circuit_is_no_progress(circuit, mud):
    class Circling:
        def choose(self, situation):
            return circuit[situation.position]

    costs = np.ones((9, 9))
    costs[2, :2] = costs[2, 3:] = costs[3, 2:] = mud
    navigator = Navigator((9, 9), (1, 8), moves=8, agent=Circling(), costs=costs)
    walk(navigator, (1, 2), lambda _: {0: (5, 0)}, steps=50)
    assert navigator.parts.choice["stalled"] >= 40


def test_a_new_goal_keeps_the_tracks_and_the_patience():
    navigator = Navigator(walls("........"), (7, 0))
    for step in range(12):
        navigator.set_goal((7 - step % 2, 0))
        navigator.act((0, 0), movers={"crate": (1, 0)})
    assert navigator.goals == ((6, 0),) == (navigator.plan[-1],)
    assert navigator.parts.choice["stalled"] == 11
    assert navigator.movers[0].chances[0, 0] > 0.9
    assert navigator.reason.startswith("waiting")


def test_infinite_terrain_stays_shut_and_a_door_can_be_seen_to_open():
    costs, clear = np.ones((2, 5)), np.zeros((9, 9), int)
    costs[0, 2] = math.inf
    navigator = Navigator((5, 2), (4, 0), costs=costs)
    navigator.update_map({(2, 1): math.inf})
    navigator.reset((4, 0), forget_map=True)
    navigator.update_map({(2, 1): math.inf})
    navigator.act((0, 0), clear)
    assert navigator.believed_map[:, 2].tolist() == [1, 0]
    navigator.update_map({(2, 0): 1})
    navigator.act((0, 0), clear)
    assert navigator.believed_map[:, 2].tolist() == [0, 0]


@pytest.mark.parametrize("is_news", [False, True])
def test_it_goes_out_of_its_way_for_a_road(is_news):
    costs = np.ones((4, 20))
    costs[3] = 0.25
    navigator = Navigator((20, 4), (19, 0), costs=None if is_news else costs)
    navigator.act((0, 0))
    navigator.update_map({(x, 3): 0.25 for x in range(20 * is_news)})
    assert sum(costs[y, x] for x, y in walk(navigator, (0, 0), lambda _: {})[1:]) == 10


@pytest.mark.parametrize(("risk", "steps"), [(0.06, 150), (0.2, 450)])
def test_a_moderate_risk_that_never_passes_is_taken_in_the_end(risk, steps):
    class Doubtful:
        def predict(self, mover):
            return {(0, 0): 1 - risk, (0, 1): risk}

    navigator = Navigator(walls("####.####", "........."), (8, 1), predictor=Doubtful())
    cells = walk(navigator, (0, 1), lambda _: {"guard": (4, 0)}, steps)
    assert cells[-1] == (8, 1)
    assert len(cells) > steps / 5
