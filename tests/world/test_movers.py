"""Whole trajectories of movers, checked by code that shares nothing with the simulator."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep import SidestepError, Simulation
from sidestep.world.generators import rooms
from sidestep.world.habits import CHANGE_STEP, HABITS
from tests.oracle import walk_length

MOVES = list(itertools.product((-1, 0, 1), repeat=2))


class Reckless:
    """Asks for any move, open or not."""

    def move(self, mover, rng):
        return MOVES[rng.integers(len(MOVES))]


class Always:
    def __init__(self, move):
        self.move = lambda mover, rng: move


def watch(simulation, start, moves, number=0):
    """The agent's cells, and the movers' as `[step, mover, (x, y)]`."""
    simulation.begin(start, number)
    walk, cells = [start], [simulation.mover_cells]
    for move in moves:
        simulation.step(move)
        walk.append(simulation.position)
        cells.append(simulation.mover_cells)
    return walk, np.array(cells)


def validate(blocked, walk, cells, moves):
    walk_length(blocked, walk, 8)
    for track in cells.transpose(1, 0, 2).tolist():
        walk_length(blocked, track, moves)
    crowds = [list(map(tuple, crowd)) for crowd in cells.tolist()]
    for position, crowd in zip(walk, crowds, strict=True):
        assert len({position, *crowd}) == len(crowd) + 1, "two on one cell"
    for (here, before), (there, after) in itertools.pairwise(zip(walk, crowds, strict=True)):
        for cell, end in zip(before, after, strict=True):
            assert end == cell or end not in before, "a mover entered a cell being left"
            assert (cell, end) != (there, here), "the agent passed through a mover"


@pytest.mark.parametrize("habit", [*HABITS, Reckless()], ids=[*HABITS, "plugged"])
@given(st.integers(1, 7), st.integers(1, 7), st.floats(0, 1), st.integers(0, 1000))
def test_movers_keep_the_rules_at_any_density(habit, width, height, density, seed):
    rng = np.random.default_rng(seed)
    blocked = rng.random((height, width)) < 0.25
    blocked[0, 0] = False
    count = round(density * ((~blocked).sum() - 1))
    simulation = Simulation(blocked, count, habit, seed=seed)
    for number in range(2):  # the second trip must find nothing left of the first
        moves = [MOVES[index] for index in rng.integers(len(MOVES), size=8)]
        walk, cells = watch(simulation, (0, 0), moves, number)
        assert cells.shape == (9, count, 2)
        validate(blocked, walk, cells, 4 if habit in HABITS else 8)


@pytest.mark.parametrize(
    ("agent_move", "mover_move", "collided", "agent_end", "mover_end"),
    [
        ((1, 0), (-1, 0), True, (0, 0), (1, 0)),
        ((1, 0), (0, 0), True, (0, 0), (1, 0)),
        ((0, 0), (-1, 0), True, (0, 0), (1, 0)),
        ((-1, 0), (-1, 0), True, (0, 0), (1, 0)),
        ((1, 1), (0, 1), True, (0, 0), (1, 0)),
        ((1, 0), (0, 1), False, (1, 0), (1, 1)),
        ((0, 1), (-1, 0), False, (0, 1), (0, 0)),
    ],
    ids=["swap", "run into", "hit at rest", "hit at a wall", "same cell", "follow", "flee"],
)
def test_the_collision_rule(agent_move, mover_move, collided, agent_end, mover_end):
    simulation = Simulation(np.zeros((2, 2)), 1, Always(mover_move))
    for number in itertools.count():
        simulation.begin((0, 0), number)
        if simulation.mover_cells.tolist() == [[1, 0]]:
            break
    assert simulation.step(agent_move) == simulation.observe()["collided"] == collided
    assert (simulation.position, tuple(simulation.mover_cells[0])) == (agent_end, mover_end)


def lone_moves(habit, steps=300):
    """The moves of one mover in an open field, with the agent walled in."""
    blocked = np.zeros((200, 200), bool)
    blocked[:2] = True
    blocked[0, 0] = False
    _, cells = watch(Simulation(blocked, 1, habit, seed=5), (0, 0), [(0, 0)] * steps)
    return np.diff(cells[:, 0], axis=0)


@pytest.mark.parametrize(("habit", "share"), [("random", 0.2), ("steady", 0.8), ("errands", 1)])
def test_how_often_a_habit_repeats_its_move(habit, share):
    moves = lone_moves(habit)
    assert (moves[1:] == moves[:-1]).all(axis=1).mean() == pytest.approx(share, abs=0.07)


def turns(moves):
    """Each change of direction: 1 for a right turn, 0 for turning back, and -1 for a left turn."""
    changes = (pair for pair in itertools.pairwise(moves.tolist()) if pair[0] != pair[1])
    return {dx * next_dy - dy * next_dx for (dx, dy), (next_dx, next_dy) in changes}


def test_how_the_habits_with_legs_turn():
    assert (turns(lone_moves("circling")), turns(lone_moves("patrols"))) == ({1}, {0})
    changing = lone_moves("changing")
    assert (turns(changing[:CHANGE_STEP]), turns(changing[CHANGE_STEP:])) == ({1}, {0})


@pytest.mark.parametrize("habit", [*HABITS, Reckless()], ids=[*HABITS, "plugged"])
def test_the_seed_covers_every_habit(habit):
    first, again, other = (
        watch(Simulation(rooms(15, 15), 9, habit, seed=seed), (0, 0), [(0, 0)] * 20)[1].tolist()
        for seed in (7, 7, 8)
    )
    assert first == again != other


def test_movers_keep_to_their_habitat():
    habitat = np.zeros((6, 6), bool)
    habitat[3:] = True
    simulation = Simulation(np.zeros((6, 6)), 8, "mixture", habitat=habitat)
    assert set(watch(simulation, (0, 0), [(0, 0)] * 40)[1][..., 1].ravel()) == {3, 4, 5}


@pytest.mark.parametrize("move", [(2, 0), "up", None, (0.5, 0)])
def test_a_habit_must_return_a_move(move):
    with pytest.raises(SidestepError, match="a habit's move"):
        Simulation(np.zeros((3, 3)), 1, Always(move)).begin((0, 0))
