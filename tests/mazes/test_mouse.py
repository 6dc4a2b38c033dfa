import json
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep import Map, SidestepError
from sidestep.formats.micromouse import parse_maze
from sidestep.mazes.mouse import program
from sidestep.mazes.mouse.contest import Rules, attempt, load_maze, maze_files, misses_marks
from sidestep.mazes.mouse.mouse import Mouse
from sidestep.mazes.mouse.simulator import SENSORS, STRIDES, TURNS, Simulator
from sidestep.world.generators import maze as corridors
from tests.oracle import distances

PYTHON = shlex.quote(sys.executable)
FLOOD_FILL = (
    f"{PYTHON} {shlex.quote(str(Path(__file__).parents[2] / 'examples/flood_fill_mouse.py'))}"
)
DRAWING = """\
o---o---o---o
|         G |
o   o---o   o
|   |       |
o   o   o---o
|           |
o---o---o---o
"""
MAZE = parse_maze("maze", list(enumerate(DRAWING.splitlines(), 1)))
TO_CENTRE = "turnRight\nmoveForward\nturnLeft\nmoveForward\n"


def generated(seed):
    blocked = np.pad(corridors(15, 11, seed, loops=0.3).blocked, 1, constant_values=True)
    return Map(blocked, (1, 11), ((7, 5), (9, 5)), thin_walls=True)


def replies(simulator, script):
    return " ".join(simulator.respond(line) for line in script.split(", "))


def test_the_score_of_a_worked_example():
    simulator = Simulator(MAZE.blocked, [(2, 2)])
    assert replies(simulator, "getStat score, getStat best-run-turns") == "2000 -1"
    replies(simulator, "moveForward, moveForward, turnRight, moveForward 2")
    # Half cells 2 + 2 + 4 count as 2 + 2 + 3. With the turn that is 8, and a tenth of it again.
    assert replies(simulator, "getStat best-run-distance, getStat score") == "8 8.8"
    replies(simulator, "ackReset, moveForward 2, turnRight, moveForward 2")
    assert replies(simulator, "getStat current-run-effective-distance, getStat score") == "21 11"
    replies(simulator, "turnLeft, turnLeft, moveForward 2, turnLeft, moveForward 2")
    replies(simulator, "turnLeft, turnLeft, moveForward 2, turnRight, moveForward 2")
    assert simulator.scorecard.score == pytest.approx(7 + 0.1 * (8 + 22 + 11 + 7))


def test_a_crash_stops_at_the_wall_and_is_charged_in_full():
    simulator = Simulator(MAZE.blocked, [(2, 2)])
    assert replies(simulator, "wallLeft, wallFront 4, wallFront 5") == "true false true"
    assert replies(simulator, "moveForward 5, moveForward, moveForward 0") == "crash crash crash"
    assert (simulator.crashes, simulator.half_cells) == (3, 4)
    assert replies(simulator, "getStat total-distance, wallRight, wallBack") == "10 false false"


def test_diagonals_run_between_the_gaps_in_walls():
    simulator = Simulator(MAZE.blocked, [(2, 2)])
    assert replies(simulator, "wallFrontRight, turnRight, moveForwardHalf") == "true ack ack"
    assert replies(simulator, "turnLeft45, wallFront 3, wallFront 4") == "ack false true"
    assert replies(simulator, "moveForwardHalf 3, getStat score") == "ack 5.05"


@given(
    st.lists(
        st.tuples(
            st.sampled_from([*SENSORS, *STRIDES, *TURNS, "getStat"]),
            st.sampled_from(["", "", "", "1", "3", "-2", "999999999", "x", "1 1"]),
        )
    )
)
def test_any_command_is_answered_or_ignored(commands):
    simulator = Simulator(MAZE.blocked, [(2, 2)])
    for name, argument in commands:
        strays = simulator.strays
        if reply := simulator.respond(f"{name} {argument}"):
            assert reply in ("true", "false", "ack", "crash")
        else:
            assert name == "getStat" or argument
        assert simulator.strays == strays + (not reply)


@pytest.mark.parametrize("seed", range(12))
def test_the_fast_run_is_shortest_even_after_a_reset(seed):
    maze = generated(seed)
    fewest = distances(maze.blocked, maze.goals)[11, 1] / 2
    plain = attempt(maze, Rules())
    assert (plain.failure, plain.crashes, plain.fewest_moves) == (None, 0, fewest)
    for moment in range(1, plain.turns * 2, 7):
        simulator = Simulator(maze.blocked, plain.goals, reset_after=moment)
        assert Mouse(simulator.respond, plain.goals, diagonals=moment % 2 == 0).run()
        assert (simulator.crashes, simulator.respond("wasReset")) == (0, "false")
        assert moment % 2 == 0 or simulator.scorecard.current_run.distance == 2 * fewest


def test_of_equal_routes_it_runs_the_one_with_fewest_turns():
    blocked = np.ones((11, 11), bool)
    blocked[1:-1, 1::2] = blocked[1::2, 1:-1] = False
    found = attempt(Map(blocked, (1, 9), ((9, 1),), thin_walls=True), Rules())
    assert (found.best_run_moves, found.best_run_turns) == (8, 1)


def test_a_zigzag_is_run_diagonally_on_request():
    blocked = np.ones((11, 11), bool)
    blocked[1::2, 1::2] = False
    for corner in range(4):
        blocked[8 - 2 * corner, 1 + 2 * corner] = blocked[7 - 2 * corner, 2 + 2 * corner] = False
    stairs = Map(blocked, (1, 9), ((9, 1),), thin_walls=True)
    square, diagonal = (attempt(stairs, Rules(diagonals=on)) for on in (False, True))
    assert (square.best_run_turns, diagonal.best_run_turns, diagonal.crashes) == (7, 1, 0)
    assert diagonal.score < square.score


def test_it_draws_true_walls_and_distances():
    simulator, said = Simulator(MAZE.blocked, [(2, 2)]), []
    Mouse(lambda line: said.append(line.split()) or simulator.respond(line), [(2, 2)]).run()
    offsets = {"n": (0, -1), "e": (1, 0), "s": (0, 1), "w": (-1, 0)}
    walls = {
        (2 * int(x) + 1 + offsets[side][0], 5 - 2 * int(y) + offsets[side][1])
        for _, x, y, side in (line for line in said if line[0] == "setWall")
    }
    assert len(walls) > 12
    assert all(MAZE.blocked[y, x] for x, y in walls)
    texts = {(line[1], line[2]): line[3] for line in said if line[0] == "setText"}
    assert (texts["0", "0"], texts["2", "2"], len(texts)) == ("4", "0", 9)


def test_a_reply_that_makes_no_sense_is_an_error():
    with pytest.raises(SidestepError, match="answered mazeWidth with 'ack'"):
        Mouse(lambda line: "ack")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import time; time.sleep(60)", "did not finish in 2 s; no command came"),
        ("while True: print('wallLeft')", "stood still for 900 commands"),
        ("while True: print('turnLeft', flush=True); input()", "still going after 900"),
        ("import sys; sys.exit('hello\\x1b[2J')", "exited with status 1: hello"),
        ("1 / 0", "exited with status 1: ZeroDivisionError"),
        ("print('moveForward')", "exited before the goal"),
    ],
)
def test_a_faulty_mouse_fails_with_the_reason(code, reason):
    timeout = 2 if "finish" in reason else 60
    found = attempt(MAZE, Rules(f"{PYTHON} -c {shlex.quote(code)}", timeout=timeout))
    assert reason in found.failure
    assert found.failure.isprintable()
    assert found.score == 2000


@pytest.mark.parametrize(
    ("then", "score", "note"),
    [
        ("print('turnLeft')", 5.7, None),
        ("print('Done'); print('Bye')", 5.6, "ignored 'Done', which is no mms command, and 1 more"),
        ("print('turnLeft'); 1 / 0", 5.7, "but exited with status 1"),
        ("while True: print('turnLeft', flush=True); input()", 5.6, "but was still going"),
        ("while True: print('wasReset', flush=True); input()", 5.6, "but stood still"),
        ("import time; time.sleep(60)", 5.6, "but did not finish in 2 s"),
    ],
)
def test_an_arrival_counts_whatever_follows(then, score, note):
    # The run begins with the first move, and costs 2 + 1 + 2. The total has another turn.
    code = f"print({TO_CENTRE!r}, flush=True)\n{then}"
    found = attempt(
        MAZE, Rules(f"{PYTHON} -c {shlex.quote(code)}", timeout=2 if "sleep" in then else 60)
    )
    assert (found.failure, found.score, found.moves) == (None, pytest.approx(score), 2)
    assert [note in each for each in found.notes] == ([True] if note else [])


def test_on_windows_the_whole_tree_of_processes_is_ended(monkeypatch):
    monkeypatch.setattr(program, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(program.subprocess, "run", run := Mock())
    program._kill(Mock(pid=41))
    assert run.call_args.args == (["taskkill", "/F", "/T", "/PID", "41"],)


def test_a_mouse_is_judged_on_the_marked_goal_only_if_told_of_it():
    told, untold = (attempt(MAZE, Rules(FLOOD_FILL + extra)) for extra in (" {goals}", ""))
    assert (told.goals, told.best_run_moves, told.failure) == (((2, 2),), 4, None)
    assert (untold.goals, untold.best_run_moves, untold.failure) == (((1, 1),), 2, None)
    rules = Rules("mouse"), Rules("mouse {goals}"), Rules("mouse", centre=True), Rules()
    assert [misses_marks(MAZE, each) for each in rules] == [True, False, False, False]


def test_a_script_given_as_the_whole_command_is_explained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my_mouse.py").touch()
    with pytest.raises(SidestepError, match="Give the whole command"):
        attempt(MAZE, Rules("my_mouse.py"))


def test_hidden_files_are_no_mazes(tmp_path):
    (tmp_path / ".venv").mkdir()
    for name in ("a.txt", "._a.txt", ".venv/LICENSE.txt"):
        (tmp_path / name).touch()
    assert maze_files([tmp_path]) == [tmp_path / "a.txt"]


def test_it_solves_every_public_maze_and_beats_flood_fill(data):
    mazes = [load_maze(file) for file in maze_files([data / "micromouse"])]
    ours = [attempt(maze, Rules()) for maze in mazes]
    for found in ours:
        assert found.crashes == 0
        assert (found.failure is None) == (found.fewest_moves is not None)
    sample = slice(1, 24, 4)
    theirs = [attempt(maze, Rules(FLOOD_FILL)) for maze in mazes[sample]]
    assert not any(found.failure for found in theirs)
    assert sum(found.score for found in ours[sample]) < sum(found.score for found in theirs)


def test_the_command_plays_either_side_and_goes_on_past_a_bad_file(cli, tmp_path):
    (tmp_path / "mazes").mkdir()
    (tmp_path / "mazes/a.txt").write_text("not a maze at all")
    (tmp_path / "mazes/b.txt").write_text(DRAWING)
    direct = attempt(MAZE, Rules(centre=True))
    over_pipes = f"{PYTHON} -m sidestep mouse"
    done = cli("mouse", "--maze", "mazes", "--command", over_pipes, "--timeout", 200, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["solved"], report["mean_score"]) == (2, 1, direct.score)
    assert "a.txt: is not a micromouse maze" in done.stderr
    assert "judged on the centre in 1 of the mazes" in done.stderr
