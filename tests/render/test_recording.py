import copy
import dataclasses
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidestep import SidestepError, Simulation, explore
from sidestep.core.fleet_replay import FleetReplay, FleetStep
from sidestep.core.grid import MOVES
from sidestep.core.map import Map
from sidestep.core.replay import CrowdReplay, CrowdStep, GridReplay, GridStep, cells_in_view
from sidestep.mazes.exploration.api import as_task
from sidestep.mazes.exploration.replay import replay_of
from sidestep.render import save_replay, show
from sidestep.render.output import scenes_of
from sidestep.world.generators import maze
from tests.render.trips import cart_trip, fleet_run, grid_trip, shifts

cells = st.lists(st.tuples(st.integers(0, 1), st.sampled_from([0, 32767])), max_size=4)


def open_replay(**options):
    return GridReplay(Map(np.zeros((3, 4), bool)), [(3, 2)], **options)


def rows(table):
    return [tuple(row) for row in table.tolist()]


@given(st.lists(st.tuples(cells, cells), max_size=8))
def test_movers_and_plans_read_back_as_recorded(steps):
    replay = open_replay()
    for movers, plan in steps:
        replay.record(GridStep((0, 0), movers=movers, plan=plan))
    assert [(rows(frame.movers), rows(frame.plan)) for frame in replay.frames()] == steps


def test_a_decision_reads_back():
    replay = open_replay()
    forecast = [{(1, 1): 0.5}, {(2, 1): 1.0}]
    replay.record(GridStep((0, 1), (1, 0), True, forecast=forecast, risk={(1, 0): 0.25}))
    replay.record(GridStep((0, 1)))
    first, last = replay.frames()
    assert (replay.walk, replay.collisions) == ([(0, 1), (0, 1)], [0])
    assert (rows(first.move), rows(last.move)) == ([(1, 0)], [])
    assert rows(first.forecast) == [(1, 1, 1, 5000), (2, 1, 2, 10000)]
    assert rows(first.risk) == [(1, 0, 2500)]


class Wanderer:
    """Moves at random, into the map's edge too, and notes each mover that it must meet."""

    def reset(self, goal, forget_map):
        self.random, self.met = np.random.default_rng(1), []

    def act(self, position, movers, intents, **_):
        move = MOVES[self.random.integers(5)]
        there = tuple(np.add(position, move).clip(0, 5))
        ends = {cell: tuple(np.add(cell, intents[name])) for name, cell in movers.items()}
        self.met.append(
            [cell for cell, end in ends.items() if end == there or (cell, end) == (there, position)]
        )
        return move


def test_a_simulated_trip_says_which_it_is_and_who_was_hit():
    world, agent = Map(np.zeros((6, 6), bool), name="yard"), Wanderer()
    simulation = Simulation(world, 14, announce=True, max_steps=300)
    _, replay = simulation.record(agent, ((0, 0), (5, 5)), number=3)
    assert (replay.world, replay.trip) == ("yard (6 x 6) with 14 movers", 3)
    assert [rows(frame.hit) for frame in replay.frames()] == [*agent.met, []]
    assert len(replay.collisions) > 20


def test_the_person_who_was_touched_is_marked():
    replay = CrowdReplay((9, 9), 0.3, 0.2)
    replay.record(CrowdStep(0, (1, 1), True, people=[(1, 1.51), (1.49, 1)]))
    assert rows(next(replay.frames()).hit) == [(49, 0)]


def test_a_contact_that_begins_between_two_steps_counts_once():
    replay = CrowdReplay((9, 9), 0.3, 0.2)
    for time, x in enumerate([1.6, 1.4, 1.6]):
        replay.record(CrowdStep(time, (1, 1), True, people=[(x, 1)]))
    assert replay.collisions == [0]


def test_a_robot_waits_only_if_it_keeps_still_for_a_while_without_turning():
    replay = CrowdReplay((9, 9), 0.3, 0.2)
    poses = [(0, 0), (0, 0), (1, 0), (1, 0), (1, 0), (1, 0), (1, 1), (1, 2), (1, 3)]
    for step, (x, heading) in enumerate(poses):
        replay.record(CrowdStep(step / 4, (x, 0), heading=heading))
    assert np.flatnonzero(scenes_of(replay)[0].tables["agents"]["waiting"]).tolist() == [2, 3, 4]


def test_a_move_that_a_wall_stops_is_explained():
    replay = open_replay()
    replay.record(GridStep((0, 0), (0, -1)))
    replay.record(GridStep((0, 0)))
    assert scenes_of(replay)[0].notes == ["Tried to go up, but could not", ""]


@pytest.mark.parametrize("twin", [copy.copy, lambda replay: pickle.loads(pickle.dumps(replay))])
@pytest.mark.parametrize(
    ("replay", "step"),
    [
        (grid_trip(), GridStep((0, 0), seen=[(0, 9, 1)])),
        (cart_trip(), CrowdStep(9, (1, 1), touched_wall=True)),
        (fleet_run(), FleetStep([(x, 3, 0) for x in range(4)], jobs=list("abcd"))),
    ],
)
def test_a_copy_of_a_replay_is_true_and_independent(twin, replay, step):
    other, page = twin(replay), show(replay).html
    assert show(other).html == page
    other.record(step)
    assert show(replay).html == page != show(other).html


def test_an_explorers_replay_knows_where_its_own_walk_ends():
    world = maze(11, 11, seed=18, loops=0.5)
    own, proven = (explore(world, prove=prove) for prove in (False, True))
    replay = replay_of(proven, world, as_task(world, None, None, 4), 1, "replan", 0)
    assert replay.walk[: replay.proof_begins + 1] == own.walk != replay.walk


def test_only_news_on_the_map_is_kept():
    replay = open_replay()
    view = np.array([[1, 1, 1], [1, 0, -1], [1, 1, -1]])
    replay.record(GridStep((0, 0), seen=cells_in_view((0, 0), view)))
    view[2, 1] = 0
    replay.record(GridStep((0, 0), seen=cells_in_view((0, 0), view)))
    assert [rows(frame.seen) for frame in replay.frames()] == [[(0, 0, 0), (0, 1, 1)], [(0, 1, 0)]]


def test_a_crowd_far_from_the_origin_keeps_its_centimetres():
    replay = CrowdReplay((5e6, 4e5), 0.3, 0.2)
    forecast = [[(5e6 + 1, 4e5, 0.1), (5e6 + 2, 4e5, 0.25)]]
    replay.record(CrowdStep(0, (5e6, 4e5), people=[(5e6 + 0.01, 4e5 - 2)], forecast=forecast))
    (frame,) = replay.frames()
    assert rows(frame.people) == [(1, -200)]
    assert rows(frame.forecast) == [(100, 0, 10), (200, 0, 25)]


numbers = st.integers(-3, 3) | st.sampled_from([40_000, 2**70, 0.5, -1e6, np.nan, np.inf])
pairs = st.tuples(numbers, numbers)
chances = st.dictionaries(pairs, numbers, max_size=2)
tables = st.lists(pairs, max_size=2) | st.lists(st.tuples(numbers, numbers, numbers), max_size=2)
others = st.none() | numbers | pairs | st.sampled_from(["wall", ""])
by_agent = st.dictionaries(numbers, others | st.tuples(st.text(max_size=2), others), max_size=2)
anything = by_agent | (
    st.none() | st.text(max_size=2) | pairs | tables | chances | st.lists(chances, max_size=2)
)


@settings(max_examples=300)
@given(st.integers(0, 2), st.data())
def test_any_step_is_drawn_or_refused_whole(tmp_path, kind, data):
    replay, good = [
        (open_replay(), GridStep((1, 1))),
        (CrowdReplay((2, 2), 0.3, 0.2), CrowdStep(0, (1, 1), people=[(1, 2), (2, 1)])),
        (FleetReplay(np.zeros((4, 4)), known=False), FleetStep([(1, 1), (2, 2)])),
    ][kind]
    name = data.draw(st.sampled_from([field.name for field in dataclasses.fields(good)]))
    replay.record(good)
    try:
        replay.record(dataclasses.replace(good, **{name: data.draw(anything)}))
    except SidestepError:
        assert scenes_of(replay)[0].last_step == 0
    else:
        save_replay(replay, tmp_path / "trip.png")
        assert (tmp_path / "trip.png").read_bytes().startswith(b"\x89PNG")


def test_a_named_agent_is_drawn_only_while_it_is_there():
    (scene,) = scenes_of(shifts())
    present = scene.tables["agents"]["present"].reshape(8, 2).T.tolist()
    assert present == [[0, 1, 1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1, 1, 1]]
    assert (scene.title, scene.chosen, scene.notes[5]) == ("A fleet of 2", 1, "1 standing still")


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (FleetStep([(1, 1, 0), (2, 2, 0)]), "names at every step"),
        (FleetStep({"new": (1, 1, 0)}, goals={"<ann>": (2, 2)}), "goals names '<ann>', who is not"),
        (FleetStep({"new": (1, 1, 0)}, waits={"new": ("agent", 1)}), "waits names 1, who is not"),
        (FleetStep({"new": (1, 1, 0)}, goals=[(2, 2)]), "goals must be a dict"),
        (FleetStep({"<ann>": (1, 1), 7: (2, 2)}), "positions must be"),
    ],
)
def test_a_bad_step_of_named_agents_adds_nothing(step, cause):
    replay = shifts()
    with pytest.raises(SidestepError, match=cause):
        replay.record(step)
    assert (len(replay.frames), list(replay.names)) == (8, ["<ann>", 7])
