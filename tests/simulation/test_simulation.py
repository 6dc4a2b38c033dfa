import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sidestep import Navigator, SidestepError, Simulation
from sidestep.simulation.journey import Journey
from sidestep.simulation.trips import TripResult, random_trips, summarise
from sidestep.world.generators import rooms, scattered
from sidestep.world.scripts import Script
from tests.junk import JUNK
from tests.oracle import distances, walk_length

WORLD = rooms(31, 23, seed=5)
TRIPS = random_trips(WORLD, 4, seed=5)
CROWDS = {
    "random": {},
    "announced errands": {"habit": "errands", "announce": True},
    "anonymous and hidden": {"habit": "steady", "anonymous": True, "occlusion": True},
    "anonymous and sparse": {"movers": 12, "anonymous": True, "sight": 2},
    "far sight": {"habit": "mixture", "sight": 14},
    "packed": {"movers": 300, "max_steps": 60},
}


def pair(crowd, moves=4, known=False):
    simulation = Simulation(WORLD, **{"movers": 70, "seed": 5, "max_steps": 300} | CROWDS[crowd])
    return simulation, Navigator(WORLD if known else WORLD.size, TRIPS[0].goal, moves, seed=5)


class ThroughAct:
    """Hides a navigator, so that the simulation must call `act`."""

    def __init__(self, navigator):
        self.reset, self.act, self.moves = navigator.reset, navigator.act, navigator.design.moves


class Diagonal:
    moves = 8

    def reset(self, goal, forget_map):
        pass

    def act(self, **observation):
        return 1, 1


def walk_in_the_loop(simulation, navigator, trip, number):
    journey, walk = Journey(simulation, navigator, trip, number, None), [trip.start]
    while journey.step() is not None:
        walk.append(simulation.position)
    return walk


def walk_by_hand(simulation, navigator, trip, number):
    simulation.begin(trip.start, number)
    navigator.reset(trip.goal, forget_map=not navigator.was_given_map)
    walk = [trip.start]
    while walk[-1] != trip.goal and len(walk) <= simulation.max_steps:
        simulation.step(navigator.act(**simulation.observe()))
        walk.append(simulation.position)
    return walk


@pytest.mark.parametrize("crowd", CROWDS)
@pytest.mark.parametrize(("moves", "known"), [(4, False), (8, True)])
def test_the_compiled_loop_and_act_walk_the_same_cells(crowd, moves, known):
    (compiled, first), (by_hand, second) = pair(crowd, moves, known), pair(crowd, moves, known)
    for number, trip in enumerate(TRIPS):
        walk = walk_by_hand(by_hand, second, trip, number)
        assert walk_in_the_loop(compiled, first, trip, number) == walk
        assert np.array_equal(compiled.mover_cells, by_hand.mover_cells)
        walk_length(WORLD.blocked, walk, moves)


@pytest.mark.parametrize("crowd", ["random", "announced errands", "packed"])
def test_results_are_the_same_when_recorded_or_made_through_act(crowd):
    simulation, navigator = pair(crowd)
    plain = simulation.run(navigator, TRIPS)
    simulation, navigator = pair(crowd)
    assert [simulation.record(navigator, t, number=n)[0] for n, t in enumerate(TRIPS)] == plain
    simulation, navigator = pair(crowd)
    assert simulation.run(ThroughAct(navigator), TRIPS) == plain


@pytest.mark.parametrize("wrap", [lambda navigator: navigator, ThroughAct], ids=["compiled", "act"])
def test_each_way_that_a_trip_can_end(wrap):
    blocked = np.zeros((3, 12), bool)
    blocked[:, 10] = True
    trips = [((0, 0), (3, 2)), ((0, 0), (0, 0)), ((0, 0), (9, 0)), ((9, 0), (11, 0))]
    trips.append(((0, 0), [(9, 2), (4, 0)]))
    results = Simulation(blocked, max_steps=4).run(wrap(Navigator((12, 3), (0, 0), 8)), trips)
    diagonal = pytest.approx(1 + 2 * math.sqrt(2))
    assert [(trip.outcome, trip.steps, trip.cost, trip.shortest) for trip in results] == [
        ("arrived", 3, diagonal, diagonal),
        ("arrived", 0, 0, 0),
        ("timeout", 4, 4, 9),
        ("unreachable", 0, 0, math.inf),
        ("arrived", 4, 4, 4),
    ]


def test_a_second_trip_is_shortest_only_if_the_map_is_kept():
    trips, simulation = [(WORLD.start, WORLD.goals)] * 6, Simulation(WORLD, sight=1)
    kept, forgotten = (
        simulation.run(Navigator(WORLD.size, WORLD.goals), trips * 3, forget_map=forget)
        for forget in (False, None)
    )
    assert kept[-1].cost == kept[-1].shortest < kept[0].cost == forgotten[-1].cost


def test_a_summary_by_hand():
    ends = [("arrived", 10, 0, 10), ("arrived", 16, 2, 16), ("timeout", 50, 1, 50)]
    results = [
        TripResult(0, (0, 0), ((1, 1),), *end, 8) for end in [*ends, ("unreachable", 4, 0, 4)]
    ]
    assert summarise(results) == {
        "trips": 4,
        "arrived": 0.5,
        "clean": 0.25,
        "unreachable": 0.25,
        "timeout": 0.25,
        "collisions": 3,
        "collisions_per_1000_trips": 750,
        "cost_over_shortest": 1.625,
        "steps": 80,
    }
    assert summarise(results[2:])["cost_over_shortest"] is None


@given(st.integers(0, 1000))
def test_random_trips_can_be_made_and_more_only_adds(seed):
    blocked = scattered(9, 7, seed, density=0.4).blocked
    trips = random_trips(blocked, 5, seed)
    assert trips[:2] == random_trips(blocked, 2, seed)
    assert all(0 < distances(blocked, [goal])[y, x] < math.inf for (x, y), goal in trips)


def kind_of_scalar(value):
    is_scalar = isinstance(value, int | float | np.generic) or getattr(value, "shape", None) == ()
    return np.asarray(value).dtype.kind if is_scalar else "none"


def is_whole(value, least, most):
    is_number = kind_of_scalar(value) in ("i", "u", "f") and np.isfinite(value)
    return bool(is_number and value == int(value) and least <= int(value) <= most)


def is_flag(value):
    return kind_of_scalar(value) == "b"


# For each argument, whether a value must be accepted. None where junk may be valid by chance.
SETTINGS = {
    "world": lambda value: None,
    "movers": lambda value: None if np.iterable(value) else is_whole(value, 0, 15),
    "habit": lambda value: isinstance(value, str) and value == "lanes",
    "sight": lambda value: is_whole(value, 1, 256),
    "occlusion": is_flag,
    "habitat": lambda value: value is None,
    "max_steps": lambda value: value is None or is_whole(value, 1, 2**62),
    "seed": lambda value: is_whole(value, 0, 2**63 - 1),
}
ARGUMENTS = {
    "agent": lambda value: False,
    "trips": lambda value: None,
    "first": lambda value: is_whole(value, 0, 2**62),
    "forget_map": lambda value: value is None or is_flag(value),
}


@settings(max_examples=150)
@given(st.sampled_from(list(SETTINGS)), JUNK)
@example("habit", "lanes")
@example("movers", 15)
@example("movers", 16)
def test_junk_for_a_setting_is_refused_and_sense_is_not(name, value):
    try:
        simulation = Simulation(**{"world": np.zeros((4, 4)), name: value})
        simulation.begin((0, 0))
    except SidestepError:
        assert not SETTINGS[name](value)
    else:
        assert SETTINGS[name](value) is not False
        assert simulation.observe()["position"] == (0, 0)


@settings(max_examples=150)
@given(st.sampled_from(list(ARGUMENTS)), JUNK)
@example("first", 7)
@example("forget_map", True)
def test_junk_for_a_run_is_refused_and_sense_is_not(name, value):
    arguments = {"agent": Diagonal(), "trips": [((0, 0), (3, 3))], name: value}
    try:
        results = Simulation(np.zeros((4, 4))).run(**arguments)
    except SidestepError:
        assert not ARGUMENTS[name](value)
    else:
        assert ARGUMENTS[name](value) is not False
        assert name == "trips" or [result.steps for result in results] == [3]


def test_misuse_is_explained():
    simulation = Simulation(WORLD)
    with pytest.raises(SidestepError, match="no trip has begun"):
        simulation.step((0, 0))
    with pytest.raises(SidestepError, match="the navigator's map"):
        simulation.run(Navigator((23, 31), (1, 1)), TRIPS)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copied_simulation_goes_on_as_the_original_would(clone):
    def future(one):
        steps = [
            (one.step((1, 0)), repr(one.observe()), one.mover_cells.tolist()) for _ in range(9)
        ]
        return steps, one.clairvoyant_steps(*TRIPS[1])

    simulation = Simulation(WORLD, 80, "steady", scripts=[Script(TRIPS[0], "repeat")])
    simulation.begin(TRIPS[0].goal)
    future(simulation)
    twin = clone(simulation)
    assert future(simulation) == future(twin)
    assert len(pickle.dumps(simulation)) < 40 * WORLD.blocked.size
