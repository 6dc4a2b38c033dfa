"""What the default predictor picks up, seen through `Navigator.movers`."""

import itertools

import numpy as np
import pytest

from sidestep import Navigator, Simulation

HERE = (10, 10)
SQUARE = [(12, 6), (13, 6), (14, 6), (14, 7), (14, 8), (13, 8), (12, 8), (12, 7)]


def watcher():
    navigator = Navigator((21, 21), (0, 20))
    navigator.act(HERE, movers={"far": (20, 20)})  # shows how far it can see
    return navigator


def chances_after(navigator, paths, **extras):
    for cells in zip(*paths.values(), strict=True):
        navigator.act(HERE, movers=dict(zip(paths, cells, strict=True)), **extras)
    return {mover.id: mover.chances for mover in navigator.movers}


def loop(cells, steps):
    return list(itertools.islice(itertools.cycle(cells), steps))


def test_its_prior_is_that_a_walker_walks_on_but_not_into_a_wall():
    path = {0: [(x, 5) for x in range(6, 11)]}
    assert chances_after(watcher(), path)[0][1, 0] > 0.6
    blocked = np.zeros((21, 21), bool)
    blocked[5, 11] = True
    assert (1, 0) not in chances_after(Navigator(blocked, (0, 20)), path)[0]


def test_it_learns_where_a_circling_mover_turns():
    assert chances_after(watcher(), {0: loop(SQUARE, 3)})[0][0, 1] < 0.3
    assert chances_after(watcher(), {0: loop(SQUARE, 163)})[0][0, 1] > 0.9


@pytest.mark.parametrize("steps_per_cell", [1, 2, 5])
def test_a_mover_that_repeats_itself_is_soon_foreseen_many_steps_ahead(steps_per_cell):
    beat = [cell for cell in SQUARE + SQUARE[-2:0:-1] for _ in range(steps_per_cell)]
    navigator, cells = watcher(), loop(beat, 2 * len(beat) + 20)
    chances_after(navigator, {0: cells[:-20]})
    assert all(
        step[cell] > 0.95 for step, cell in zip(navigator.foresee(20), cells[-20:], strict=True)
    )


def test_it_remembers_a_beat_after_losing_sight_of_the_mover():
    navigator = watcher()
    chances_after(navigator, {0: loop(SQUARE, 20)})
    for _ in range(50):
        navigator.act(HERE, movers={})
    assert chances_after(navigator, {0: SQUARE[:3]})[0][0, 1] > 0.9


def test_a_veteran_of_restless_crowds_does_not_fear_a_mover_that_stands_still():
    navigator = Navigator((21, 21), (20, 20))
    Simulation(np.zeros((21, 21), bool), 8).run(navigator, [((0, 0), (20, 20))] * 3)
    navigator.reset((0, 20))
    assert chances_after(navigator, {0: [(12, 10)] * 10})[0][0, 0] > 0.98


def test_it_unlearns_a_habit_that_changes():
    navigator = watcher()
    chances_after(navigator, {0: loop(SQUARE, 400)})
    assert chances_after(navigator, {1: loop(SQUARE[::-1], 402)})[1][1, 0] > 0.8


def test_a_newcomer_is_expected_to_behave_as_its_kind_does():
    navigator = watcher()
    for number in range(0, 60, 2):
        paths = {number: [(5, 5)] * 3, number + 1: [(13, 13), (14, 13), (15, 13)]}
        chances_after(navigator, paths, kinds={number: "crate", number + 1: "cart"})
    seen = chances_after(
        navigator, {"a": [(6, 14)], "b": [(14, 6)]}, kinds={"a": "crate", "b": "cart"}
    )
    assert seen["a"][0, 0] > 0.8
    assert seen["b"][0, 0] < 0.1


def test_it_finds_the_true_chances_of_random_movers():
    navigator = Navigator((21, 21), (20, 20))
    Simulation(np.zeros((21, 21), bool), 40, seed=5).run(navigator, [((0, 0), (20, 20))] * 30)
    found = []
    for row in range(6, 15):  # each cell has its own last move, which counts for a little
        navigator.reset((0, 20))
        found.append(list(chances_after(navigator, {0: [(13, row), (14, row)]})[0].values()))
    assert np.mean(found, axis=0) == pytest.approx([0.2] * 5, abs=0.06)


def test_it_learns_whether_individuals_differ():
    likeness = {}
    for habit in ("random", "mixture"):
        navigator = Navigator((15, 15), (14, 14))
        Simulation(np.zeros((15, 15), bool), 25, habit).run(navigator, [((0, 0), (14, 14))] * 25)
        likeness[habit] = navigator.parts.model["likeness"][0]
    assert likeness["random"] > 3 * likeness["mixture"]


def test_anonymous_movers_keep_their_tracks_as_they_pass_each_other():
    navigator = watcher()
    for step in range(9):
        navigator.act(HERE, movers=sorted([(6 + step, 7), (14 - step, 6)]))
        headings = {mover.cell[1]: mover.heading for mover in navigator.movers}
        assert step == 0 or headings == {7: (1, 0), 6: (-1, 0)}


def test_a_mover_that_keeps_pushing_is_not_taken_for_parked():
    """With no bumper, being bounced back by the agent looks just like resting."""
    navigator = Navigator(np.zeros((1, 9), bool), (8, 0))
    for x in [4, 3, 2, *[1] * 20]:
        navigator.act((0, 0), movers={0: (x, 0)})
    assert navigator.risk[0, 0] > 0.5


def test_it_does_not_go_on_ramming_a_mover_that_it_expected_to_walk_on():
    """Navigators in a row would otherwise hold each other still for ever."""
    navigator = Navigator(np.zeros((1, 30), bool), (29, 0), caution=0.05)
    for x in range(20):
        navigator.act((x, 0), movers={0: (x + 1, 0)})
    moves = [navigator.act((19, 0), movers={0: (20, 0)}) for _ in range(10)]
    assert moves.count((1, 0)) <= 2


def test_it_learns_that_a_walker_turns_only_where_another_may_take_the_cell_ahead():
    simulation = Simulation(np.zeros((15, 15), bool), 30, "lanes", seed=3)
    navigator = Navigator((15, 15), (14, 14), caution=0.2)
    simulation.run(navigator, [((0, 0), (14, 14))] * 40)

    def chance_of_going_on(others):
        navigator.reset((14, 14), forget_map=True)
        for x in (4, 5):
            navigator.act((5, 9), movers={0: (x, 6)} | (others if x == 5 else {}))
        return navigator.movers[0].chances[1, 0]

    assert 1 - chance_of_going_on({1: (6, 5)}) > 3 * (1 - chance_of_going_on({}))


def test_it_heeds_remote_chances_only_once_some_have_come_true():
    novice, veteran = (Navigator((15, 15), (14, 14)) for _ in range(2))
    simulation = Simulation(np.zeros((15, 15), bool), 20, "errands", seed=1)
    simulation.run(veteran, [((0, 0), (14, 14))] * 20)
    for navigator in (novice, veteran):
        navigator.reset((14, 14))
        navigator.act((0, 0), movers={0: (3, 3)})
    assert veteran.parts.choice.remote_risk < novice.parts.choice.remote_risk / 3
