"""Worked examples for the kernels that decide a fleet's moves."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from sidestep import Fleet
from sidestep.core.grid import MOVES, RIGHT
from sidestep.fleet.constants import BRIEFEST, COLLISION, STEP
from sidestep.fleet.moves import planner
from sidestep.fleet.routing.flow import WHOLE
from sidestep.fleet.routing.reduced_costs import FIRST_ROW
from sidestep.mapping.costmap import as_grid
from sidestep.world.generators import maze
from tests.fleet.driving import drive, walls_of


def planned(walls, starts, goals, seen=None, **settings):
    """The planner after one step, and its moves. The first agent has the highest priority."""
    fleet = Fleet(walls, len(starts), **{"effort": 0} | settings)
    moves = fleet.act(starts, goals, **seen or {})
    return fleet._planner, [tuple(move) for move in moves.tolist()]


def test_reduced_costs_by_hand():
    """From (1, 1), the goal is one step right. Up enters mud at 3, and is then two steps away."""
    costs = np.ones((3, 3))
    costs[0, 1] = 3
    rows = planned(np.zeros((3, 3), bool), [(1, 1)], [(2, 1)], costs=costs)[0].router.costs.rows
    rest, up, right, down, left = rows[FIRST_ROW + 1 * 3 + 1] / STEP
    assert (rest, up, right, down, left) == (1, 3 + 2 - 1, 0, 1 + 2 - 1, 1 + 2 - 1)


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize(("lowest", "highest"), [(0.1, 5), (1, 5000)])
def test_the_cost_to_go_is_scipys(moves, lowest, highest):
    rng = np.random.default_rng(1)
    walls, costs = rng.random((14, 14)) < 0.2, rng.integers(1, highest, (14, 14)) * 1.0
    walls[0, 0] = walls[-1, -1] = False
    costs[7] = lowest
    graph, padded = np.zeros((196, 196)), np.pad(walls, 1, constant_values=True)
    for y, x in np.argwhere(~walls):
        for dx, dy in MOVES[1 : moves + 1]:
            if not padded[[y + 1, y + 1 + dy, y + 1 + dy], [x + 1 + dx, x + 1, x + 1 + dx]].any():
                cost = round(STEP * np.hypot(dx, dy) * costs[y + dy, x + dx])
                graph[(y + dy) * 14 + x + dx, y * 14 + x] = cost
    found, _ = planned(walls, [(0, 0)], [(13, 13)], moves=moves, costs=costs)
    nodes = as_grid(found.floor.costmap, found.router.search.nodes).ravel()
    assert nodes["settled"][0]
    expected = dijkstra(csr_array(graph), indices=195)
    assert nodes["cost"][nodes["settled"]].tolist() == expected[nodes["settled"]].tolist()


def test_a_route_adds_its_share_to_each_cell_that_it_enters():
    found, _ = planned(walls_of("...."), [(0, 0)], [(2, 0)])
    rates = as_grid(found.floor.costmap, found.router.flow.rates[:, RIGHT].copy())
    assert rates.tolist() == [[0, WHOLE // BRIEFEST, WHOLE // BRIEFEST, 0]]


def test_a_route_goes_round_heavy_traffic_that_comes_the_other_way():
    walls = walls_of("." * 40, "." * 13 + "#" * 14 + "." * 13, "." * 40)
    starts, goals = [(x, 0) for x in range(10)], [(x, 0) for x in range(30, 40)]
    alone, _ = planned(walls, [(27, 0)], [(12, 0)])
    against, _ = planned(walls, [(27, 0), *starts], [(12, 0), *goals])  # the first is routed last
    assert alone.router.routes["length"][0] == 15
    assert against.router.routes["length"][0] == 15 + 4


def test_pibt_pushes_a_chain_of_agents():
    """The first wants the second's cell, which can leave only by pushing the third."""
    _, moves = planned(walls_of("....", "##.#"), [(0, 0), (1, 0), (2, 0)], [(3, 0), None, None])
    assert moves[:2] == [(1, 0), (1, 0)]
    assert moves[2] in [(1, 0), (0, 1)]


@pytest.mark.parametrize("seed", range(4))
def test_one_that_is_pushed_gets_out_of_the_pushers_way(seed):
    scene = walls_of("#.##", "...."), [(0, 1), (1, 1)], [(3, 1), None]
    assert planned(*scene, seed=seed)[1] == [(1, 0), (0, -1)]


def test_one_that_will_get_another_goal_pushes_on_to_this_one():
    """If it were to stay there, it would shut the other in, so they would swap."""
    scene = walls_of(".###", "....", ".###"), [(1, 1), (2, 1)], [(2, 1), (0, 0)]
    assert planned(*scene, seen={"dwell": 0})[1] == [(1, 0), (1, 0)]
    assert planned(*scene)[1] == [(-1, 0), (-1, 0)]


def test_pibt_backtracks_when_the_pushed_cannot_move():
    assert planned(walls_of(".."), [(0, 0), (1, 0)], [(1, 0), (0, 0)])[1] == [(0, 0), (0, 0)]


def test_a_pusher_waits_while_the_pushed_turns():
    _, moves = planned(walls_of("..", "#."), [(0, 0, 0), (1, 0, 0)], [(1, 0), None], turning=True)
    assert moves == [(0, 0, 0), (0, 0, 1)]


def test_the_swap_rule_backs_away_and_pulls():
    """Pushing the second into the dead end would not get the first past it."""
    walls = walls_of(".###", "....", ".###")
    assert planned(walls, [(2, 1), (3, 1)], [(3, 1), (0, 0)])[1] == [(-1, 0), (-1, 0)]


def test_the_search_undoes_a_push_that_costs_more_than_a_wait():
    """PIBT lets the first drive the second back down a corridor. One step aside is cheaper."""
    scene = walls_of("#.###.#", "......."), [(1, 1), (2, 1)], [(6, 1), (0, 1)]
    assert planned(*scene)[1] == [(1, 0), (1, 0)]
    found, moves = planned(*scene, seen={"dwell": 0}, effort=1)
    assert moves == [(0, -1), (-1, 0)]
    assert found.window.members["delay"].tolist() == [2 * STEP, 0]


def test_a_late_agent_keeps_its_path_and_catches_up_by_leaving_out_a_wait(monkeypatch):
    walls = walls_of("##.##", "##.##", ".....", "##.##", "##.##")
    fleet, starts, goals = Fleet(walls, 2), [(0, 2), (2, 0)], [(4, 2), (2, 4)]
    fleet.act(starts, goals, dwell=0)
    before = fleet.plan
    second = int(before[0, 2].tolist() == [2, 2])  # to cross the junction
    monkeypatch.setattr(planner, "improve", lambda *_: None)
    cells = before[:, 1].copy()
    cells[second] = starts[second]
    fleet.act(cells, goals, dwell=0)
    assert np.array_equal(fleet.plan[:, 2:5], before[:, 3:6])


def test_rollouts_untangle_what_one_pass_of_pibt_does_not(monkeypatch):
    walls, rng = maze(9, 9, seed=1).blocked, np.random.default_rng(0)
    trips = [
        [rng.permutation(np.argwhere(~walls)[:, ::-1])[:6] for _ in range(2)] for _ in range(8)
    ]
    monkeypatch.setattr(planner, "improve", lambda *_: None)

    def brought_home(starts, goals):
        fleet = Fleet(walls, 6)
        fleet.act(starts, goals)
        return (fleet.plan[:, -1] == goals).all(axis=1).sum()

    with_rollouts = sum(brought_home(*trip) for trip in trips)
    monkeypatch.setattr(planner.Planner, "_depth_and_rollouts", lambda *_: (planner.MAX_DEPTH, 0))
    assert with_rollouts >= sum(brought_home(*trip) for trip in trips) + 4


def test_agents_that_the_window_cannot_help_are_all_overdue_at_once_and_get_through():
    """The way to pass is 40 steps back, so to the window any move looks worse than a rest."""
    walls = walls_of(*[".." + "#" * 40, "." * 42, ".." + "#" * 40, "#" * 42] * 2)
    starts, goals = [(40, 1), (41, 1), (40, 5), (41, 5)], [(41, 1), (0, 0), (41, 5), (0, 4)]
    fleet = Fleet(walls, 4, effort=0.1)
    history = drive(fleet, walls, starts, goals, 3, dwell=0)
    assert fleet._planner.window.members["overdue"].tolist() == [True, False] * 2
    assert (drive(fleet, walls, history[-1], goals, 90, dwell=0)[-1] == goals).all()


def test_the_risk_of_a_cell_is_the_chance_of_a_mover_there_times_its_price():
    """The mover says that it will come left, at the agent. Entering its cell collides too."""
    seen = {"movers": {"Ann": (2, 0)}, "intents": {"Ann": (-1, 0)}}
    found, moves = planned(walls_of("...."), [(1, 0)], [(3, 0)], seen)
    chances = as_grid(found.floor.costmap, found.window.risks[0]) / COLLISION
    assert chances[0].tolist() == pytest.approx([0, 1, 1, 0], abs=0.1)
    assert moves == [(-1, 0)]
