import numpy as np
import pytest

from sidestep import SidestepError, Unreachable, find_route
from tests.planning.test_planner import cheapest


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("seed", range(10))
def test_a_route_is_legal_and_costs_what_scipy_says(seed, moves):
    costs = np.random.default_rng(seed).choice([1, 1, 1, 2.5, np.inf], (9, 14))
    goals = [(13, 8), (13, 0)]
    costs[:2, :2] = costs[8, 13] = costs[0, 13] = 1
    least, free = cheapest(costs, goals, moves)[0, 0], np.zeros(costs.shape)
    if least == np.inf:
        with pytest.raises(Unreachable):
            find_route(free, (0, 0), goals, moves, costs=costs)
        return
    route = find_route(free, (0, 0), goals, moves, costs=costs)
    lengths = np.hypot(*np.diff(route, axis=0).T)
    assert route[0].tolist() == [0, 0]
    assert tuple(route[-1]) in goals
    assert lengths.max() < (1.5 if moves == 8 else 1.1)
    assert lengths @ costs[route[1:, 1], route[1:, 0]] == pytest.approx(least, rel=1e-3)


def test_routes_of_one_cell_of_every_cell_and_of_none():
    assert find_route([[0, 0]], (1, 0), (1, 0)).tolist() == [[1, 0]]
    assert find_route([[0, 0]], (1, 0), (0, 0)).tolist() == [[1, 0], [0, 0]]
    with pytest.raises(Unreachable):
        find_route([[0, 1], [1, 0]], (0, 0), (1, 1), moves=8)
    with pytest.raises(SidestepError, match="on a wall"):
        find_route([[0, 0]], (0, 0), (1, 0), costs=[[1, np.inf]])


def test_a_route_does_not_depend_on_the_calls_before_it():
    rng = np.random.default_rng(0)
    problems = []
    for shape in [(12, 20), (20, 12)] * 10:  # as many cells, so they share a workspace
        blocked = rng.random(shape) < 0.1
        ends = rng.permutation(np.argwhere(~blocked))[:2, ::-1].tolist()
        problems.append((blocked, *map(tuple, ends)))
    forward = [find_route(*problem).tolist() for problem in problems]
    backward = [find_route(*problem).tolist() for problem in reversed(problems)]
    assert forward == backward[::-1]
