import contextlib
import itertools
import json
import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep import Map, SidestepError, explore, load_map
from sidestep.mazes.exploration.api import EXPLORERS
from sidestep.reproduce.distance_frequency.mazes import DEAD_END, WALLED_OFF, drawn
from sidestep.world.generators import maze as corridors
from tests.oracle import distances, walk_length

SECTION_4 = [(2, 3), (2, 2), (2, 3), (3, 3), (4, 3), (4, 2), (5, 2), (5, 1), (5, 0), (6, 0)]
SECTION_4 += [(6, 1), (6, 2), (6, 3), (5, 3), (5, 2), (5, 1)]


def random_maze(rng):
    """Scattered walls or, one time in four, a micromouse maze; with up to three goals."""
    thin_walls = rng.random() < 0.25
    height, width = rng.integers(1, 8 if thin_walls else 15, 2) * (1 + thin_walls) + thin_walls
    blocked = rng.random((height, width)) < rng.uniform(0, 0.5)
    may_stand = np.ones_like(blocked)
    if thin_walls:
        blocked[::2, ::2] = blocked[[0, -1]] = blocked[:, [0, -1]] = True
        blocked[1::2, 1::2] = may_stand[::2] = may_stand[:, ::2] = False
    cells = rng.choice(np.argwhere(may_stand), rng.integers(2, 5))
    blocked[tuple(cells.T)] = False
    start, *goals = ((x, y) for y, x in cells.tolist())
    return Map(blocked, start, tuple(goals), thin_walls=thin_walls)


def assert_sound(maze, result, moves):
    shortest = distances(maze.blocked, maze.goals, moves)[maze.start[::-1]]
    assert result.walk[0] == maze.start
    walk_length(maze.blocked, result.walk, moves)
    if result.outcome == "unreachable":
        assert shortest == math.inf
    if result.outcome == "reached":
        assert set(result.walk) & set(maze.goals)
        assert result.route[0] == maze.start
        assert result.route[-1] in maze.goals
        assert walk_length(maze.blocked, result.route, moves) == pytest.approx(result.route_length)
    if result.proven_shortest:
        assert result.route_length == pytest.approx(shortest)


@pytest.mark.parametrize("explorer", EXPLORERS)
def test_no_verdict_contradicts_scipy_and_no_walk_crosses_a_wall(explorer):
    rng, outcomes = np.random.default_rng(EXPLORERS.index(explorer)), set()
    for _ in range(750):
        maze, moves, prove = random_maze(rng), rng.choice([4, 8]), rng.random() < 0.7
        sight = 1 if explorer == "q-learning" else rng.choice([1, 1, 2, 4])
        options = {"sight": sight, "max_moves": rng.choice([3, 5000, 5000])}
        result = explore(maze, explorer=explorer, moves=moves, prove=prove, **options)
        assert_sound(maze, result, moves)
        assert not prove or result.proven_shortest or result.outcome == "unreachable"
        outcomes.add(result.outcome)
    assert outcomes == {"reached", "unreachable", "stuck"}


@pytest.mark.parametrize("moves", [4, 8])
def test_verdicts_rest_only_on_what_was_seen(moves):
    """Whatever lies in the cells beside no step of the walk, the exploration is the same."""
    rng = np.random.default_rng(5)
    for _ in range(100):
        maze = random_maze(rng)
        result = explore(maze.blocked, maze.start, maze.goals, moves=moves)
        seen = np.zeros_like(maze.blocked)
        for (x, y), dx, dy in itertools.product(result.walk, (-1, 0, 1), (-1, 0, 1)):
            if moves == 8 or not (dx and dy):
                seen[np.clip(y + dy, 0, len(seen) - 1), np.clip(x + dx, 0, seen.shape[1] - 1)] = 1
        assert explore(maze.blocked & seen, maze.start, maze.goals, moves=moves) == result


def test_a_proof_on_a_large_map_walks_little_of_it():
    blocked = np.zeros((300, 300), bool)
    blocked[145:156, 150] = True
    maze = Map(blocked, (140, 150), ((160, 150),))
    result = explore(maze)
    assert_sound(maze, result, 4)
    assert result.proven_shortest
    assert result.travel < 3 * result.route_length


def test_distance_frequency_makes_the_moves_of_section_4_and_walks_on_to_a_proof():
    result = explore(WALLED_OFF, explorer="distance-frequency", prove=False)
    assert result.walk[:16] == SECTION_4
    assert result.outcome == "unreachable"
    assert (1, 3) in result.walk
    given_up = explore(WALLED_OFF, explorer="distance-frequency", prove=False, max_moves=15)
    assert (given_up.walk, given_up.outcome) == (SECTION_4, "stuck")


def test_a_repeated_move_decides_nothing():
    result = explore(drawn("..BG ..B. S.B. B..."), explorer="distance-frequency", prove=False)
    assert (result.outcome, result.route_length) == ("reached", 7)


def test_the_second_path_is_not_taken_on_trust():
    maze = drawn(".G... .BBB. .S... BB..B")
    own, proven = (explore(maze, explorer="distance-frequency", prove=on) for on in (False, True))
    assert (own.route_length, own.proven_shortest) == (8, False)
    assert (proven.route_length, proven.proven_shortest) == (4, True)
    assert proven.walk[: len(own.walk)] == own.walk
    assert proven.proof_travel == proven.travel - own.travel


def test_distance_only_is_stuck_in_a_dead_end_until_the_proof_takes_over():
    stuck = explore(DEAD_END, explorer="distance", prove=False)
    assert (stuck.outcome, stuck.route) == ("stuck", [])
    assert stuck.walk == [(3, 6), (3, 5), (3, 4), (3, 3), (3, 4)]
    assert explore(DEAD_END, explorer="distance").route_length == 10


def test_q_learning_trains_until_its_route_is_shortest():
    maze = corridors(9, 9, seed=5, loops=0.3)
    first, again, other = (
        explore(maze, explorer="q-learning", prove=False, seed=seed) for seed in (1, 1, 2)
    )
    assert first == again != other
    assert first.route_length == distances(maze.blocked, maze.goals)[0, 0]
    assert first.episodes > 1
    assert first.travel > len(first.walk)


def test_every_public_micromouse_maze_is_proven(data):
    table = r"^\| `(\w+/[^`]+)` \| \d+ x \d+ \|[^|]+\| \d+ \| (\d+|no path) \| m"
    mazes = re.findall(table, (data / "README.md").read_text(), re.MULTILINE)
    assert len(mazes) == 38
    for name, fewest in mazes:
        maze = load_map(data / "micromouse" / name)
        result = explore(maze)
        assert_sound(maze, result, 4)
        if fewest == "no path":
            assert result.outcome == "unreachable"
        else:
            assert (result.route_moves, result.proven_shortest) == (int(fewest), True)


ODD = st.sampled_from(
    [None, -1, 0, 2.5, True, "x", (), (0, 0), (9, 9), [(1, 1), 2], [[1, 0]], 10**30]
)


@given(
    st.dictionaries(
        st.sampled_from(
            ["blocked", "start", "goal", "explorer", "moves", "prove", "sight", "seed", "max_moves"]
        ),
        ODD,
        max_size=2,
    )
)
def test_odd_arguments_give_a_result_or_an_error(odd):
    with contextlib.suppress(SidestepError):
        usual = {"blocked": np.zeros((3, 3), bool), "start": (0, 0), "goal": (2, 2)}
        assert explore(**usual | odd).outcome == "reached"


def test_a_place_between_maze_cells_is_refused():
    blocked = np.ones((3, 5), bool)
    blocked[1, 1:4] = False
    with pytest.raises(SidestepError, match="between two maze cells"):
        explore(Map(blocked, thin_walls=True), (1, 1), (2, 1))


def test_the_command_counts_maze_cells_from_the_bottom_left(cli, tmp_path):
    (tmp_path / "m.map").write_text(
        "+---+---+---+\n|       |   |\n+   +   +---+\n|   |       |\n+---+---+---+"
    )
    done = cli("explore", "m.map", "--goal", "2,0", "--json", "--replay", "walk.html")
    facts = json.loads(done.stdout)
    assert facts["route"] == [[0, 0], [0, 1], [1, 1], [1, 0], [2, 0]]
    assert (done.returncode, facts["route_moves"], facts["proven_shortest"]) == (0, 4, True)
    assert (tmp_path / "walk.html").exists()
    walled_off = cli("explore", "m.map", "--goal", "2,1")
    assert walled_off.returncode == 1
    assert "unreachable" in walled_off.stdout
