"""Agents that turn, stop, run late and keep to one-way aisles."""

import math

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from sidestep import Fleet, SidestepError
from sidestep.fleet.waits import Wait
from tests.fleet.driving import drive, validate, walls_of


def test_a_robot_turns_round_and_takes_one_corner():
    walls = np.zeros((4, 4), bool)
    history = drive(Fleet(walls, 1, turning=True), walls, [(0, 0, -2)], [(3, 3)], 20)
    assert len(history) - 1 == 1 + 3 + 1 + 3


def test_a_pose_needs_a_whole_heading():
    fleet = Fleet((3, 3), 1, turning=True)
    with pytest.raises(SidestepError, match=r"three numbers, \(x, y, heading\)"):
        fleet.act([(0, 0)], [(1, 1)])
    with pytest.raises(SidestepError, match="agent 0's heading"):
        fleet.act([(0, 0, 1.57)], [(1, 1)])


@pytest.mark.parametrize("turning", [False, True])
def test_a_lone_agent_takes_the_time_that_the_travel_graph_gives(turning):
    rng = np.random.default_rng(3)
    walls = rng.random((9, 9)) < 0.2
    walls[0, 0] = walls[8, 8] = False
    one_way = {(x, 4): (-1, 0) for x in range(9)} | {(4, y): (0, -1) for y in range(1, 4)}
    fleet = Fleet(walls, 1, turning=turning, one_way=one_way)
    least = dijkstra(fleet.travel_graph(), indices=0)[-fleet.headings :].min()
    assert len(drive(fleet, walls, [(0, 0, 0)[: 2 + turning]], [(8, 8)], 60)) - 1 == least


@pytest.mark.parametrize(("next_goal", "heading"), [((2, 6), 1), ((6, 2), 0)])
def test_a_robot_arrives_facing_its_next_goal(next_goal, heading):
    walls = walls_of("...####", ".#.####", ".......", *["##.####"] * 4)
    fleet = Fleet(walls, 1, turning=True)
    history = drive(fleet, walls, [(0, 0, 1 - heading)], [(2, 2)], 9, next_goals=[next_goal])
    assert history[-1, 0].tolist() == [2, 2, heading]


def test_the_plan_holds_a_dwell_and_then_goes_on():
    fleet = Fleet(walls_of("......"), 1)
    fleet.act([(0, 0)], [(2, 0)], next_goals=[(5, 0)], dwell=3)
    assert fleet.plan[0, :9, 0].tolist() == [0, 1, 2, 2, 2, 2, 3, 4, 5]


@pytest.mark.parametrize("following", [True, False])
@pytest.mark.parametrize("turning", [False, True])
@pytest.mark.parametrize("length", [30, 200])
def test_one_backs_all_the_way_out_of_a_tunnel(length, turning, following):
    walls = walls_of(".." + "#" * length + "..", "." * (length + 4), ".." + "#" * length + "..")
    starts = np.array([(0, 1, 0), (length + 3, 1, 2)])[:, : 2 + turning]
    fleet = Fleet(walls, 2, turning=turning, following=following, effort=0.1)
    most = 2.5 * length + 60 if turning else 2 * length + 40
    history = drive(fleet, walls, starts, starts[::-1, :2], int(most))
    assert np.array_equal(history[-1, :, :2], starts[::-1, :2])


@pytest.mark.parametrize("following", [True, False])
def test_one_backs_off_from_a_dead_end_that_is_too_full_to_push_into(following):
    walls = walls_of("." * 9, "." * 9, *["####.####"] * 8)
    starts, goals = [(4, y) for y in range(4, 10)], [(4, 7), *((x, 0) for x in range(0, 10, 2))]
    fleet = Fleet(walls, 6, following=following, effort=0)
    assert (drive(fleet, walls, starts, goals, 120, dwell=0)[:, 0] == goals[0]).all(axis=1).any()


def test_a_block_of_robots_that_may_not_follow_comes_apart():
    walls = walls_of("." * 12, "." * 12)
    starts = [(x, y) for x in range(3, 9) for y in range(2)]
    goals = [(x + 6 if x < 6 else x - 6, y) for x, y in starts]
    fleet = Fleet(walls, 12, following=False, effort=0)
    assert np.array_equal(drive(fleet, walls, starts, goals, 250)[-1], goals)


def test_one_that_backs_out_slowly_is_not_taken_for_stuck():
    walls = walls_of(".." + "#" * 200 + "..", "." * 204, ".." + "#" * 200 + "..")
    starts = np.array([(0, 1, 0), (203, 1, 2)])
    fleet = Fleet(walls, 2, turning=True, following=False, effort=0)
    history = drive(fleet, walls, starts, starts[::-1, :2], 700)
    assert np.array_equal(history[-1, :, :2], starts[::-1, :2])


@pytest.mark.parametrize("effort", [0, 0.1])
@pytest.mark.parametrize("following", [True, False])
def test_a_queue_backs_out_of_a_dead_end_to_let_an_idle_robot_leave(following, effort):
    walls = walls_of(*["###.###"] * 9, *["......."] * 3)
    fleet = Fleet(walls, 3, turning=True, following=following, effort=effort)
    starts, goals = [(3, 0, 3), (3, 1, 3), (3, 2, 3)], [None, (3, 0), (3, 0)]
    assert (drive(fleet, walls, starts, goals, 110, dwell=3)[:, 1:, 1] == 0).any()


@pytest.mark.parametrize("its_goal", [(14, 1), (7, 1), None])
def test_it_goes_round_an_aisle_where_a_robot_has_stalled(its_goal):
    walls = walls_of("." + "#" * 13 + ".", "." * 15, "." + "#" * 13 + ".", "." * 15)
    fleet = Fleet(walls, 2, effort=0.1)
    history = drive(fleet, walls, [(2, 1), (7, 1)], [(12, 1), its_goal], 50, late=lambda _: [1])
    assert history[-1].tolist() == [[12, 1], [7, 1]]
    assert fleet.stalled[0] == 0


def test_a_robot_that_recovers_goes_on():
    walls, fleet = walls_of("........"), Fleet(walls_of("........"), 2)
    starts, goals = [(0, 0), (2, 0)], [(6, 0), (7, 0)]
    history = drive(fleet, walls, starts, goals, 60, late=lambda step: [1] * (step < 40))
    assert history[-1].tolist() == [[6, 0], [7, 0]]
    assert fleet.stalled.tolist() == [0, 0]


def test_only_the_robot_that_fails_is_counted_as_stalled():
    walls, fleet = walls_of("....."), Fleet(walls_of("....."), 2)
    drive(fleet, walls, [(0, 0), (1, 0)], [(3, 0), (4, 0)], 10, late=lambda _: [1])
    assert fleet.stalled.tolist() == [0, 9]


@pytest.mark.parametrize("period", [2, 4])
def test_a_fast_agent_overtakes_a_slow_one(period):
    walls = np.zeros((3, 60), bool)
    starts, goals = [(0, 1), (3, 1)], [(50, 1), (59, 1)]
    history = drive(
        Fleet(walls, 2), walls, starts, goals, 65, late=lambda t: [1] * (t % period > 0)
    )
    assert history[-1, 0].tolist() == [50, 1]
    assert history[-1, 1, 0] >= 3 + 60 // period


@pytest.mark.parametrize(("steps", "goes_round"), [(3, False), (math.inf, True)])
def test_it_waits_for_a_short_hold_and_goes_round_a_long_one(steps, goes_round):
    walls = walls_of(".....", *[".###."] * 6, ".....")
    fleet, poses = Fleet(walls, 2), np.array([(1, 0), (2, 0)])
    move = fleet.act(poses, [(4, 1), None], held={1: steps})
    assert move.tolist() == [[-1 if goes_round else 0, 0], [0, 0]]


def test_who_must_wait_for_a_late_agent():
    fleet = Fleet(walls_of("......"))
    fleet.act({"a": (0, 0), "b": (1, 0), "c": (2, 0)}, {"a": (3, 0), "b": (4, 0), "c": (5, 0)})
    assert fleet.must_wait(["b"]) == {"a", "b"}
    with pytest.raises(SidestepError, match="late names agent 'd'"):
        fleet.must_wait(["d"])


def test_each_agent_says_why_it_waits():
    walls = walls_of("....#.", "######", "......", "######", "......")
    cells = {"home": (0, 0), "free": (1, 0), "lost": (3, 0), "stuck": (1, 2), "behind": (0, 2)}
    goals = {"home": (0, 0), "lost": (5, 0), "stuck": (5, 2), "behind": (4, 2), "shy": (5, 4)}
    fleet = Fleet(walls)
    fleet.act(
        cells | {"shy": (0, 4)},
        goals,
        movers={"Ann": (1, 4)},
        intents={"Ann": (0, 0)},
        held={"stuck": 2},
    )
    assert fleet.waits == {
        "home": Wait("arrived"),
        "free": Wait("idle"),
        "lost": Wait("unreachable"),
        "stuck": Wait("held"),
        "behind": Wait("agent", "stuck"),
        "shy": Wait("mover", (1, 4)),
    }
    assert str(fleet.waits["behind"]) == "waits for agent 'stuck'"


@pytest.mark.parametrize("price", [100, 1e6, math.inf])
def test_a_crowd_queues_for_a_bridge_and_does_not_wade(price):
    walls, costs = np.zeros((7, 11), bool), np.ones((7, 11))
    costs[:, 5], costs[3] = price, 1
    starts = np.array([(x, y) for x in (0, 1, 9, 10) for y in range(7)])
    goals = (10, 0) + starts * (-1, 1)
    history = drive(Fleet(walls, 28, costs=costs, effort=0.2), walls, starts, goals, 150, sight=2)
    assert np.array_equal(history[-1], goals)
    assert (costs[history[..., 1], history[..., 0]] == 1).all()


def test_routes_keep_away_from_a_door_that_people_use():
    walls = walls_of(*["....#...."] * 3, ".........", *["....#...."] * 5, ".........")
    doors = []
    for steps in (0, 200):
        fleet = Fleet(walls, 1)
        for step in range(steps):
            fleet.act([(0, 0)], movers={step // 3: (3 + step % 3, 3)})
        cells = drive(Fleet.from_bytes(fleet.to_bytes()), walls, [(0, 5)], [(8, 5)], 30)[:, 0]
        doors += cells[cells[:, 0] == 4, 1].tolist()
    assert doors == [3, 9]


def test_an_agent_with_arrows_all_against_it_is_unreachable():
    fleet = Fleet(walls_of("..."), 1, one_way={(1, 0): (-1, 0)})
    assert validate(walls_of("..."), [(0, 0)], fleet.act([(0, 0)], [(2, 0)])).tolist() == [[0, 0]]
    assert fleet.unreachable.tolist() == [True]
