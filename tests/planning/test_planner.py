import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidestep.core.grid import MOVES
from sidestep.mapping.costmap import cell_at, new_costmap, record_view, set_goals
from sidestep.planning.incremental import new_planner
from tests import oracle


def planner_for(size, goals, moves):
    costmap = new_costmap(size, moves)
    set_goals(costmap, np.array(goals))
    return costmap, new_planner(costmap)


def route_from(planner, costmap, x, y):
    route = [(x, y)]
    while (move := planner.route_move(costmap, cell_at(costmap.state, *route[-1]))) > 0:
        route.append((route[-1][0] + MOVES[move][0], route[-1][1] + MOVES[move][1]))
    return route


@settings(max_examples=200)
@given(st.integers(0, 10**6), st.sampled_from([4, 8]), st.integers(1, 14), st.integers(1, 14))
def test_agrees_with_scipy_as_walls_come_and_go(seed, moves, width, height):
    rng = np.random.default_rng(seed)
    goals = [tuple(rng.integers((width, height))) for _ in range(rng.integers(1, 4))]
    costmap, planner = planner_for((width, height), goals, moves)
    blocked = np.zeros((height, width), bool)
    for _ in range(12):
        for x, y in rng.integers((width, height), size=(rng.integers(1, 20), 2)):
            blocked[y, x] = rng.random() < 0.4
            record_view(costmap, x, y, np.full((1, 1), blocked[y, x], np.int8))
        planner.revise(costmap)
        truth = oracle.distances(blocked, goals, moves)
        for y, x in rng.permutation(np.argwhere(~blocked))[:5]:
            cost = planner.cost_to_go(costmap, cell_at(costmap.state, x, y))
            assert cost == pytest.approx(truth[y, x], abs=1e-4)
            if np.isfinite(cost):
                route = route_from(planner, costmap, x, y)
                assert route[-1] in goals
                assert oracle.walk_length(blocked, route, moves) == pytest.approx(truth[y, x])


def test_more_changes_than_the_costmap_lists_start_it_afresh():
    costmap, planner = planner_for((151, 151), [(150, 150)], 4)
    start = cell_at(costmap.state, 0, 0)
    assert planner.cost_to_go(costmap, start) == 300
    blocked = np.zeros((151, 151), bool)
    blocked[1::4, :-1] = blocked[3::4, 1:] = True
    record_view(costmap, 75, 75, blocked.astype(np.int8))
    planner.revise(costmap)
    assert planner.cost_to_go(costmap, start) == oracle.distances(blocked, [(150, 150)])[0, 0]


def test_a_wall_off_the_route_leaves_it_alone_and_costs_no_search():
    costmap, planner = planner_for((20, 20), [(19, 19)], 4)
    planner.cost_to_go(costmap, cell_at(costmap.state, 0, 0))
    route, expansions = route_from(planner, costmap, 0, 0), planner.state.expansions
    record_view(costmap, 15, 1, np.ones((1, 1), np.int8))
    planner.revise(costmap)
    planner.cost_to_go(costmap, cell_at(costmap.state, *route[1]))
    assert route_from(planner, costmap, *route[1]) == route[1:]
    assert planner.state.expansions == expansions
