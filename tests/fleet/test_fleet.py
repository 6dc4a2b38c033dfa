import copy
import math
import pickle

import numpy as np
import pytest
from numba.core import event

from sidestep import Fleet, SidestepError
from sidestep.world.generators import maze
from tests.fleet.driving import drive, validate, walls_of


@pytest.mark.parametrize("effort", [0, 1])
@pytest.mark.parametrize("length", [2, 12, 90])
def test_two_agents_change_places_at_the_bottom_of_a_dead_end(length, effort):
    walls = walls_of(".." + "#" * length, "." * (length + 2), ".." + "#" * length)
    starts = [(length, 1), (length + 1, 1)]
    history = drive(Fleet(walls, 2, effort=effort), walls, starts, starts[::-1], 3 * length + 80)
    assert history[-1].tolist() == [[length + 1, 1], [length, 1]]


@pytest.mark.parametrize("order", [1, -1])
def test_pibt_alone_swaps_at_a_junction_of_corridors_whoever_is_first(order):
    walls = walls_of(".######", ".######", ".......", ".######", ".......")
    starts, goals = [(2, 4), (1, 4)][::order], [(2, 4), (6, 4)][::order]
    assert (drive(Fleet(walls, 2, effort=0), walls, starts, goals, 30)[-1] == goals).all()


def test_one_waits_in_a_niche_for_the_other_to_pass():
    walls = walls_of("###.###", ".......")
    history = drive(Fleet(walls, 2), walls, [(0, 1), (6, 1)], [(6, 1), (0, 1)], 30)
    assert len(history) - 1 == 8  # six along, and two into the niche and out


def test_a_crowded_maze_is_solved():
    walls = maze(13, 13, seed=2, loops=0.3).blocked
    rng = np.random.default_rng(0)
    starts, goals = (rng.permutation(np.argwhere(~walls)[:, ::-1])[:16] for _ in range(2))
    assert (drive(Fleet(walls, 16), walls, starts, goals, 200)[-1] == goals).all()


def test_an_agent_on_its_goal_makes_way_and_returns():
    walls = walls_of("##.##", ".....")
    history = drive(Fleet(walls, 2), walls, [(0, 1), (2, 1)], [(4, 1), (2, 1)], 9)
    assert history[-1].tolist() == [[4, 1], [2, 1]]
    assert len(history) - 1 == 4


def test_an_agent_whose_goal_is_walled_off_holds_nobody_up():
    walls = walls_of("##.####", ".....#.")
    fleet = Fleet(walls, 2)
    history = drive(fleet, walls, [(0, 1), (2, 1)], [(4, 1), (6, 1)], 10)
    assert history[4, 0].tolist() == [4, 1]
    assert (history[4:] == history[4]).all()
    assert fleet.unreachable.tolist() == [False, True]


def test_what_one_agent_sees_all_know():
    walls = walls_of(".........", ".#######.", ".......#.", "#########")
    starts, goals = [(0, 2), (6, 2)], [(8, 2), (6, 2)]
    history = drive(Fleet((9, 4), 2), walls, starts, goals, 40, sight=3)
    assert history[1, 0].tolist() == [0, 1]  # alone it would have tried the dead end


def test_it_goes_round_mud_and_through_a_door_once_that_opens():
    walls, costs = np.zeros((3, 7), bool), np.ones((3, 7))
    costs[:2, 3] = 9
    fleet = Fleet(walls, 1, costs=costs)
    assert [3, 2] in drive(fleet, walls, [(0, 0)], [(6, 0)], 20)[:, 0].tolist()
    fleet.update_map({(3, y): math.inf for y in range(3)})
    assert fleet.act([(6, 0)], [(0, 0)]).tolist() == [[0, 0]]
    fleet.update_map({(3, 0): 1})
    assert len(drive(fleet, walls, [(6, 0)], [(0, 0)], 20)) - 1 == 6


def test_a_route_far_longer_than_a_patch_is_a_shortest_one():
    walls = np.zeros((300, 300), bool)
    assert len(drive(Fleet(walls, 1, 8), walls, [(0, 0)], [(299, 250)], 400)) - 1 == 299


def test_it_takes_the_long_way_round_someone_who_stays_in_an_aisle():
    walls = walls_of(".....", *[".###."] * 12, ".....")
    history = drive(Fleet(walls, 1), walls, [(0, 0)], [(4, 0)], 70, movers={"Ann": (2, 0)})
    assert history[-1].tolist() == [[4, 0]]
    assert [2, 0] not in history[:, 0].tolist()


def test_it_gives_way_to_someone_who_walks_down_its_aisle():
    walls = walls_of("###.##########", "..............")
    fleet, position = Fleet(walls, 1), np.array([(0, 1)])
    for step in range(30):
        person = {"Ann": (13 - step, 1)} if step < 14 else {}
        end = validate(walls, position, fleet.act(position, [(13, 1)], movers=person))
        cells = position[0].tolist(), end[0].tolist()
        assert cells[1] != [12 - step, 1]
        assert cells != ([12 - step, 1], [13 - step, 1])
        position = end
    assert position.tolist() == [[13, 1]]


def test_a_seed_gives_one_result():
    walls = np.zeros((6, 6), bool)
    starts = np.argwhere(~walls)[:20]
    first, again, other = (
        drive(Fleet(walls, 20, seed=seed, effort=0.1), walls, starts, 5 - starts, 8)
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda fleet: pickle.loads(pickle.dumps(fleet))]
)
def test_a_copy_of_a_fleet_goes_on_as_the_original_does(clone):
    walls = np.zeros((6, 6), bool)
    fleet, starts = Fleet(walls, 12, effort=0.1), np.argwhere(~walls)[:12]
    here = drive(fleet, walls, starts, 5 - starts, 2, movers={"Ann": (5, 0)})[-1]
    twin = clone(fleet)
    assert np.array_equal(*(drive(one, walls, here, 5 - starts, 8) for one in (fleet, twin)))


def test_a_pickle_holds_only_what_has_been_written():
    fleet = Fleet(np.zeros((300, 300), bool), 20, turning=True)
    fleet.act([(x, 0, 0) for x in range(20)], [(x, 30) for x in range(20)])
    assert len(pickle.dumps(fleet)) < 2e6


def test_a_fleet_too_large_for_memory_is_refused(monkeypatch):
    def refuse(*_, **__):
        raise OSError(12, "Cannot allocate memory")

    fleet = Fleet((4, 4))
    monkeypatch.setattr("mmap.mmap", refuse)
    with pytest.raises(SidestepError, match="not enough memory for 1 agents on a map of 4 x 4"):
        fleet.act({"a": (0, 0)})
    assert fleet.names == []


@pytest.mark.parametrize("body", [{"moves": 4}, {"moves": 8}, {"turning": True}])
@pytest.mark.parametrize("is_shared", [False, True])
def test_in_a_rush_of_new_goals_all_set_off_before_their_routes_are_found(is_shared, body):
    walls = np.zeros((300, 400), bool)
    walls[:-1, 200] = True
    starts = np.array([(0, 3 * row, 0)[: 2 + len(body.keys() - {"moves"})] for row in range(30)])
    goals = [(399, 0 if is_shared else y) for y in starts[:, 1]]
    fleet = Fleet(walls, 30, effort=0.1, **body)
    fleet.act(starts)
    assert (fleet.act(starts, goals)[:, 0] == 1).all()
    assert fleet._planner.router.costs.legs["guessed"].any()
    assert not fleet.unreachable.any()
    drive(fleet, walls, fleet.plan[:, 1], goals, 60)
    assert not fleet._planner.router.costs.legs["guessed"].any()


def test_a_door_shuts_once_the_agents_in_it_have_left():
    walls = walls_of(".....")
    fleet = Fleet(walls, 1)
    fleet.act([(0, 0)], [(4, 0)])
    fleet.update_map({(1, 0): math.inf})
    for one in (Fleet.from_bytes(fleet.to_bytes()), fleet):
        assert drive(one, walls, [(1, 0)], [(4, 0)], 3)[-1].tolist() == [[4, 0]]
        assert one.believed_map.tolist() == [[0, 1, 0, 0, 0]]


def test_nothing_is_compiled_or_loaded_after_the_first_act():
    Fleet((3, 3), 1).act([(0, 0)], [(2, 2)])
    with event.install_recorder("numba:compiler_lock") as recorder:
        fleet = Fleet(np.zeros((9, 9), bool), 2, 8, effort=2)
        positions = np.asfortranarray([(0, 0), (4, 4)], np.uint8)
        for movers in ({"a": (7, 7)}, [(7, 6)], None):
            fleet.act(positions, positions[::-1], np.zeros((2, 5, 5), bool), movers)
            fleet.update_map({(2, 2): 3})
    assert not recorder.buffer


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"positions": [(0, 0), (0, 0)]}, r"agents 0 and 1 are both on \(0, 0\)"),
        ({"positions": [(0, 0), (1, 1)]}, r"agent 1 is in a wall, at \(1, 1\)"),
        ({"positions": [(0, 0), (3, 0)]}, "agent 1's position .* outside"),
        ({"positions": [(0, 0), (1.5, 0)]}, "agent 1's position must be two whole numbers"),
        ({"positions": [(0, 0)]}, "for each of the 2 agents"),
        ({"positions": [(0, 0), (1,)]}, "rows have one length"),
        ({"goals": [(-1, 0), (0, 0)]}, "agent 0's goal .* outside"),
        ({"goals": [(0, 0), (10**30, 0)]}, "agent 1's goal .* outside"),
        ({"goals": [(0, 0), (None, 0)]}, "agent 1's goal must be"),
        ({"goals": 3}, "goals must hold"),
        ({"goals": {2: (0, 0)}}, "goals names agent 2, which has no position"),
        ({"next_goals": [None, (5, 5)]}, "agent 1's next goal .* outside"),
        ({"held": {0: -1}}, "held for agent 0"),
        ({"held": {1: math.nan}}, "held for agent 1"),
        ({"held": {"Ann": 1}}, "held names agent 'Ann'"),
        ({"held": 3}, "held must be {agent: steps}"),
        ({"dwell": "long"}, "dwell for agent 0"),
        ({"views": np.zeros((2, 2, 2))}, "odd side"),
        ({"views": [[[0]], [[7]]]}, "agent 1's view may hold only"),
        ({"views": [[[1]], [[0]]]}, "agent 0 is in a wall"),
        ({"movers": {"Ann": (9, 9)}}, "mover 'Ann'"),
        ({"movers": [(2, 0)] * 2001}, "at most 2,000 movers"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(change, message):
    walls = walls_of("...", ".#.", "...")
    usual = {"positions": [(0, 0), (2, 2)], "goals": [(2, 2), (0, 0)]}
    fleet, untouched = Fleet(walls, 2), Fleet(walls, 2)
    with pytest.raises(SidestepError, match=message):
        fleet.act(**usual | change)
    assert np.array_equal(fleet.act(**usual), untouched.act(**usual))
    assert np.array_equal(fleet.plan, untouched.plan)


@pytest.mark.parametrize(
    "change",
    [
        *({"agents": 0}, {"agents": 50_001}, {"world": (5000, 5000)}, {"effort": -1}, {"moves": 6}),
        *({"turning": True, "moves": 8}, {"following": "no"}, {"one_way": [(0, 0)]}),
        *(
            {"one_way": {(9, 9): (1, 0)}},
            {"one_way": {(0, 0): (2, 0)}},
            {"one_way": {(0, 0): (0, 0)}},
        ),
    ],
)
def test_bad_settings_are_refused(change):
    with pytest.raises(SidestepError):
        Fleet(**{"world": (4, 4), "agents": 2} | change)


def test_it_does_not_go_on_bumping_into_someone_who_wants_the_same_cell():
    # Both sides of a collision stay put, so the other looks parked.
    walls, here, bumps = walls_of("##.##", ".....", "##.##"), (0, 1), 0
    fleet, person, way = Fleet(walls, 1), (2, 0), []
    for step in range(60):
        dx, dy = fleet.act([here], [here if step < 30 else (4, 1)], movers={0: person})[0]
        there = here[0] + dx, here[1] + dy
        way = way or ([(2, 1), (2, 2)] if there == (2, 1) and person == (2, 0) else [])
        if way and way[0] == there:
            bumps += 1
        else:
            here, person = there, way.pop(0) if way else person
    assert here == (4, 1)
    assert 1 <= bumps <= 2
