"""The default agent in small scripted scenes, and against its baselines."""

import numpy as np
import pytest

from sidestep import Navigator, Simulation
from sidestep.core.grid import DOWN, LEFT, RIGHT
from sidestep.simulation.trips import summarise
from tests.avoid.scripted import collide, plus, walk, walls, without_search

TWO_DOORS = walls(
    "...#...",
    ".......",
    "...#...",
    "...#...",
    "...#...",
    "...#...",
    ".......",
)
TWO_AISLES = walls(
    "............",
    "..########..",
    "............",
)


@pytest.mark.parametrize("agent", ["sidestep", "daql"])
def test_it_routes_round_a_mover_parked_in_a_doorway(agent):
    cells = walk(Navigator(TWO_DOORS, (6, 1), agent=agent), (0, 1), lambda _: {0: (3, 1)})
    assert cells[-1] == (6, 1)
    assert (3, 6) in cells


@pytest.mark.parametrize("agent", ["sidestep", "daql"])
@pytest.mark.parametrize("held", [(3, 1), (6, 1)], ids=["the only door", "the goal"])
def test_it_waits_for_a_mover_that_leaves_no_way(agent, held):
    one_door = TWO_DOORS.copy()
    one_door[6, 3] = True
    navigator = Navigator(one_door, (6, 1), agent=agent)
    cells = walk(navigator, (0, 1), lambda step: {0: held} if step < 300 else {}, steps=330)
    assert cells[-1] == (6, 1)
    assert len(cells) > 300


def test_it_takes_the_free_aisle_when_someone_is_coming_down_the_nearer():
    cells = walk(Navigator(TWO_AISLES, (11, 0)), (0, 0), lambda t: {0: (6 - t, 0)} if t < 7 else {})
    assert cells[-1] == (11, 0)
    assert not any(y == 0 and x > 2 for x, y in cells[:6])


def test_it_backs_out_of_a_corridor_for_a_mover_that_keeps_coming():
    corridor = walls("#.##########", "............")
    script = lambda t: {0: (11 - t, 1)} if t < 12 else {}  # noqa: E731
    cells = walk(Navigator(corridor, (11, 1)), (4, 1), script)
    assert (1, 0) in cells
    assert cells[-1] == (11, 1)


HEAD_ON = {
    "in the open": walls(*["." * 13] * 3),
    "with just room to pass": walls("#" * 13, *["." * 13] * 2),
    "between two rooms": walls("...#######...", "." * 13, "...#######..."),
    "with one niche": walls("###.#########", "." * 13, "#" * 13),
}


def meet(scene, moves, shorter):
    """The steps that two navigators take to swap ends, and their collisions."""
    ends = cells = (0, 1), (12 - shorter, 1)
    pair = [Navigator(HEAD_ON[scene], ends[1 - i], moves) for i in range(2)]
    hits = [False]
    while cells != ends[::-1] and len(hits) <= 300:
        chosen = [
            pair[i].act(cells[i], movers={0: cells[1 - i]}, collided=hits[-1]) for i in (0, 1)
        ]
        after = tuple(map(plus, cells, chosen))
        hits.append(collide(cells[0], after[0], cells[1], after[1]))
        cells = cells if hits[-1] else after
    return len(hits) - 1, sum(hits)


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("scene", HEAD_ON)
def test_two_navigators_that_meet_head_on_pass_without_colliding(scene, moves):
    steps, collisions = np.array([meet(scene, moves, shorter) for shorter in range(2)]).T
    assert steps.max() <= (20 if scene in ("in the open", "with just room to pass") else 60)
    assert not collisions.any()


def test_it_keeps_out_of_a_trap_that_one_step_cannot_show():
    """Going on is safe for a step, but then movers stand at both ends of the passage."""
    passage = walls("..####..", "........", "..####..")
    movers, intents = {0: (4, 1), 1: (1, 0)}, {0: (-1, 0), 1: (0, 1)}
    moves = {
        agent: Navigator(passage, (7, 1), agent=agent).act((1, 1), movers=movers, intents=intents)
        for agent in ("sidestep", "daql")
    }
    assert moves["daql"] == (1, 0)
    assert moves["sidestep"] in [(-1, 0), (0, 1)]


def test_risk_and_forecast_follow_an_announcement():
    navigator = Navigator((9, 9), (8, 4))
    move = navigator.act((4, 4), movers={"cart": (6, 4)}, intents={"cart": (-1, 0)})
    assert navigator.risk == {(0, 0): 0, (0, -1): 0, (1, 0): 1, (0, 1): 0, (-1, 0): 0}
    assert navigator.forecast[0] == {(5, 4): 1}
    assert sum(navigator.forecast[2].values()) == pytest.approx(1, abs=0.05)
    assert navigator.plan[:2] == [(4, 4), plus((4, 4), move)]
    assert navigator.plan[-1] == (8, 4)


def crossing(habit, **settings):
    simulation = Simulation(np.zeros((15, 15), bool), 25, habit, seed=7)
    navigator = Navigator((15, 15), (14, 14), **settings)
    return summarise(simulation.run(navigator, [((0, 0), (14, 14))] * 40))


@pytest.mark.parametrize("habit", ["random", "steady"])
def test_it_collides_far_less_than_daql(habit):
    ours, theirs = crossing(habit), crossing(habit, agent="daql")
    assert ours["arrived"] == 1
    assert ours["collisions"] < theirs["collisions"] / 2


def test_caution_trades_time_for_safety():
    bold, wary = crossing("random", caution=0.02), crossing("random", caution=2)
    assert bold["collisions"] > 2 * wary["collisions"]
    assert bold["cost_over_shortest"] < wary["cost_over_shortest"]


def test_it_does_not_contest_one_cell_for_ever():
    """Shut in, with a gap on one side: each try for it would bounce both back."""
    navigator = Navigator(np.zeros((1, 15), bool), (14, 0))
    for step in range(4):
        navigator.act((7, 0), movers={0: (3 + step, 0), 1: (12 - step, 0)})
    moves = [navigator.act((7, 0), movers={0: (6, 0), 1: (9, 0)}) for _ in range(12)]
    assert moves.count((1, 0)) <= len(moves) / 2


def test_shut_in_it_stays_free_to_follow_whoever_leaves():
    navigator = Navigator(TWO_AISLES, (11, 0))
    for _ in range(30):
        navigator.act((5, 0), movers={0: (4, 0), 1: (6, 0)})
    assert np.isfinite(navigator.parts.choice["values"][[RIGHT, LEFT]]).all()


def test_boxed_in_by_movers_at_rest_it_does_not_ram_them():
    navigator = Navigator((9, 9), (8, 8))
    navigator.act((0, 0), movers={0: (2, 0), 1: (0, 2)})
    moves = [navigator.act((0, 0), movers={0: (1, 0), 1: (0, 1)}) for _ in range(200)]
    assert set(moves[10:]) == {(0, 0)}  # at first they seem to be coming on


def test_in_a_crowd_it_keeps_a_choice_of_moves():
    """With far to go across and little down, it saves the moves down for dodging."""
    crowd = dict(enumerate((x, y) for x in (0, 2) for y in range(0, 11, 2)))
    for goal, move in (((19, 7), (1, 0)), ((7, 19), (0, 1))):
        movers = crowd if move == (1, 0) else {i: cell[::-1] for i, cell in crowd.items()}
        navigator = without_search(Navigator((20, 20), goal))
        navigator.act((5, 5), movers=movers)
        values = navigator.parts.choice["values"]
        assert (values[RIGHT] - values[DOWN]) * (move[0] - move[1]) > 0.3


def test_a_standing_crowd_beside_the_way_does_not_hold_it_back():
    crowd = dict(enumerate((x, y) for x in range(30) for y in (0, 1, 2, 8, 9, 10)))
    cells = walk(Navigator((30, 11), (29, 5)), (0, 5), lambda _: crowd)
    assert len(cells) == 30


def test_a_long_way_round_is_taken_in_the_end_for_a_mover_parked_deep_in_a_corridor():
    """Each time it backs out to let the mover by, it loses sight of it."""
    ring = np.ones((30, 26), bool)
    ring[[1, -1]] = ring[1:, [1, -1]] = ring[0, 1] = False
    cells = walk(Navigator(ring, (25, 1)), (1, 1), lambda _: {0: (16, 1)}, steps=400)
    assert cells[-1] == (25, 1)


@pytest.mark.parametrize("shorter", range(3))
def test_where_collisions_do_no_harm_two_that_mirror_each_other_still_pass(shorter):
    ends = cells = (0, 1), (12 - shorter, 1)
    world = HEAD_ON["between two rooms"]
    pair = [Navigator(world, ends[1 - i], seed=i, collision_system="soft") for i in range(2)]
    for _ in range(200):
        after = [plus(cells[i], pair[i].act(cells[i], movers=[cells[1 - i]])) for i in range(2)]
        if after[0] == after[1] and after[0] not in cells:  # the first wins a contested cell
            cells = after[0], cells[1]
        elif not collide(cells[0], after[0], cells[1], after[1]):
            cells = tuple(after)
    assert cells == ends[::-1]
