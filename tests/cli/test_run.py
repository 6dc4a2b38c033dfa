import errno
import json
import os
import select
import signal
import subprocess
import sys
from unittest.mock import Mock

import pytest
from PIL import Image

MAZE = "S.#.\n..#G\n....\n"


@pytest.fixture
def run(tmp_path, cli):
    """`sidestep run`, beside maze.txt. Returns its status, output and messages."""
    (tmp_path / "maze.txt").write_text(MAZE)

    def run(arguments):
        done = cli("run", *arguments.split())
        return done.returncode, done.stdout, done.stderr

    return run


def test_the_demo_arrives_and_draws_its_replay(cli, tmp_path):
    done = cli("run", apart=True)
    assert done.returncode == 0, done.stderr
    assert "1 of 1" in done.stdout
    with Image.open(tmp_path / "sidestep-demo.gif") as replay:
        assert replay.n_frames > 50


def test_the_demos_navigator_is_the_default_one():
    code = """
import sidestep
from sidestep.cli import demo

walks = []
for kind in (sidestep.Navigator, demo.DemoNavigator):
    navigator = kind((7, 3), (6, 1))
    walks.append([navigator.act((x, 1), movers={0: (5 - x, 1)}) for x in range(3)])
assert walks[0] == walks[1] != [(1, 0)] * 3
"""
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True
    )


def test_json_is_one_object_that_the_seed_decides(run):
    def summary(seed):
        status, output, _ = run(f"rooms:23x15 --movers 30 --trips 3 --seed {seed} --json")
        result = json.loads(output)
        assert (status, result["trips"], result["arrived"]) == (0, 3, 1)
        assert result.pop("seconds") > 0
        return result

    assert summary(7) == summary(7) != summary(8)


@pytest.mark.parametrize(
    ("arguments", "steps"),
    [
        ("", 6),
        ("--moves 8", 5),
        ("--start 3,2", 1),
        ("--goal 3,0 --goal 0,2", 2),
        ("--scen trips.scen --trips 2", 7 + 1),
    ],
)
def test_trips_come_from_the_marks_the_options_or_a_scenario(run, tmp_path, arguments, steps):
    (tmp_path / "trips.scen").write_text("version 1\n0 m 4 3 0 0 3 0 6.41\n0 m 4 3 0 0 0 1 1\n")
    status, output, _ = run(f"maze.txt --known --json {arguments}")
    assert (status, json.loads(output)["steps"]) == (0, steps)


def test_only_a_single_trip_that_fails_has_status_1(run, tmp_path):
    (tmp_path / "shut.txt").write_text("S#G\n")
    status, output, _ = run("shut.txt --json")
    assert (status, json.loads(output)["unreachable"]) == (1, 1)
    status, output, _ = run("maze.txt --max-steps 2")
    assert (status, "Timeout" in output) == (1, True)
    assert run("shut.txt --trips 2")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.map", "missing.map: cannot be read"),
        ("maze.txt --scen maze.txt", "maze.txt: holds no problems"),
        ("--scen trips.scen", "needs the map"),
        ("maze.txt --start 2,1", "start (2, 1) is on a wall. Are x and y swapped?"),
        ("maze.txt --goal 9,9", "outside the 4 x 3 map"),
        ("maze.txt --start here", "must look like 12,7"),
        ("maze.txt --start 1,1m", "no scale in metres"),
        ("maze.txt --movers 10", "do not fit"),
        ("maze.txt --movers -1", "movers must be"),
        ("maze.txt --habit stedy", "Did you mean 'steady'?"),
        ("maze.txt --agent DAQL", "Did you mean 'daql'?"),
        ("maze.txt --moves 6", "4 or 8"),
        ("maze.txt --trips 0", "--trips must be"),
        ("maze.txt --trips many", "--trips"),
        ("maze.txt --caution nan", "caution must be"),
        ("maze.txt --replay trip.mp4", ".gif"),
        ("maze:99999x99999", "past the limit"),
    ],
)
def test_bad_input_has_status_2_and_names_its_cause(run, arguments, message):
    status, output, messages = run(f"{arguments} --json")
    assert (status, output) == (2, "")
    assert message in messages


@pytest.mark.parametrize("error", [MemoryError(), OSError(errno.ENOMEM, "no room")])
def test_running_out_of_memory_gets_a_message(run, monkeypatch, error):
    monkeypatch.setattr("sidestep.cli.places.open_map", Mock(side_effect=error))
    status, _, messages = run("maze.txt")
    assert (status, "not enough memory" in messages) == (2, True)


def test_help_imports_nothing_slow(cli):
    done = cli("run", "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "movers" in done.stdout
    assert "typer" in imported
    assert not imported & {"numba", "scipy", "matplotlib"}


@pytest.mark.skipif(os.name != "posix", reason="needs a terminal and signals")
def test_ctrl_c_stops_an_endless_trip_without_a_traceback(tmp_path):
    """Movers fill a corridor. The progress bar shows that the second has begun."""
    (tmp_path / "corridor.txt").write_text("S" + "." * 30 + "G")
    (tmp_path / "trips.scen").write_text("0 m 32 1 0 0 0 0 0\n0 m 32 1 0 0 31 0 31\n")
    arguments = f"corridor.txt --scen trips.scen --trips 2 --movers 20 --max-steps {10**15}"
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "sidestep", "run", *arguments.split()],
        cwd=tmp_path,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            shown = b""
            while shown.count(b"50%") < 3:
                assert select.select([screen], [], [], 120)[0], shown
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
            assert b"Traceback" not in os.read(screen, 65536)
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)


def test_a_scenario_runs_without_the_problems_that_end_in_water(cli, tmp_path):
    (tmp_path / "a.map").write_text("type octile\nheight 1\nwidth 4\nmap\n...W\n")
    (tmp_path / "a.scen").write_text("".join(f"0 a.map 4 1 0 0 {x} 0 {x}\n" for x in (1, 3, 2)))
    done = cli("run", "a.map", "--scen", "a.scen", "--trips", 3, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["trips"], result["steps"]) == (0, 2, 3)
    assert "1 of 3 problems" in done.stderr
