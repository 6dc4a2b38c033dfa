"""Real processes, stopped midway. Every socket here is on 127.0.0.1."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

import sidestep
from sidestep import SidestepError

pytestmark = pytest.mark.usefixtures("no_figures")


def wait_for(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Trial:
    """An experiment of six runs, whose last four wait while `hold` exists."""

    def __init__(self, write, folder):
        (folder / "a.txt").write_text("S.....\n......\n......\n.....G\n")
        self.folder, self.out = folder, folder / "out"
        agent = f"{{class = 'mine.py:Held', signals = '{folder}'}}"
        self.path = write(f'map = "a.txt"\nmovers = 3\nseeds = 6\ntrips = 8\nagent = {agent}')
        serial = sidestep.compare(self.path, workers=1)
        self.expected = (serial.folder / "trips.csv").read_text()
        self.forget_arrivals()
        (folder / "hold").touch()

    def arrivals(self):
        """`(seed, process)` for each run that has reached its fourth trip."""
        return sorted(tuple(map(int, at.name.split("-")[1:])) for at in self.folder.glob("at-*"))

    def forget_arrivals(self):
        for mark in self.folder.glob("at-*"):
            mark.unlink()

    def two_waiting(self):
        waiting = {pid for seed, pid in self.arrivals() if seed >= 2}
        return waiting if len(waiting) == 2 else None

    def release(self):
        (self.folder / "hold").unlink()


@pytest.fixture
def trial(write, tmp_path):
    return Trial(write, tmp_path)


@pytest.fixture
def start(tmp_path):
    """Start a Python module in a process group of its own, and end it with the test."""
    started = []

    def start(*arguments, cwd=tmp_path, **options):
        command = [sys.executable, "-m", *map(str, arguments)]
        options |= {"text": True, "start_new_session": True}
        started.append(subprocess.Popen(command, cwd=cwd, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.mark.parametrize("stop", ["Ctrl-C", "kill -9"])
def test_a_stopped_run_leaves_no_worker_and_resumes(trial, start, stop):
    arguments = "compare", trial.path, "--out", trial.out, "--workers", 2
    process = start("sidestep", *arguments, stderr=subprocess.PIPE)
    workers = wait_for(trial.two_waiting)
    if stop == "Ctrl-C":
        with pytest.raises(SidestepError, match="another run is writing"):
            sidestep.compare(trial.path, trial.out)
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.kill()
    wait_for(lambda: all(map(is_gone, workers)), 10)
    assert "Traceback" not in process.communicate(timeout=10)[1]
    assert process.returncode != 0

    trial.release()
    trial.forget_arrivals()
    reports = []
    sidestep.compare(trial.path, trial.out, progress=lambda *counts: reports.append(counts))
    assert (trial.out / "trips.csv").read_text() == trial.expected
    assert [seed for seed, _ in trial.arrivals()] == [2, 3, 4, 5]
    assert (reports[0], reports[-1]) == ((16, 48), (48, 48))


def test_a_full_disk_is_explained_and_the_run_resumes(trial, cli):
    resource = pytest.importorskip("resource")
    trial.release()
    arguments = "compare", trial.path, "--out", trial.out
    cap = resource.RLIMIT_FSIZE, (40_000, 40_000)
    done = cli(*arguments, preexec_fn=lambda: resource.setrlimit(*cap))
    assert done.returncode == 2
    assert "cannot be written" in done.stderr
    trial.forget_arrivals()
    resumed = cli(*arguments)
    assert "95% confidence" in resumed.stdout
    assert "of the 48 trips are already in" in resumed.stderr
    assert (trial.out / "trips.csv").read_text() == trial.expected
    assert 0 < len(trial.arrivals()) < 6


def test_a_folder_is_refused_unless_it_is_this_experiments(tmp_path, monkeypatch):
    experiment = {"map": "arena:3x3", "agents": ["blind"], "seeds": 1, "trips": 1}
    sidestep.compare(experiment, tmp_path)
    sidestep.compare(experiment | {"title": "Only the report changes"}, tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for change in ({"seeds": 2}, {"movers": 1}, {"moves": 8}):
        with pytest.raises(SidestepError, match="holds a different experiment"):
            sidestep.compare(experiment | change, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("sidestep.experiments.manifest.code_digest", lambda: "upgraded")
        with pytest.warns(UserWarning, match="made by another source of sidestep"):
            sidestep.compare(experiment | {"title": "Only the report changes"}, tmp_path)
    after = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert [path.name for path in after if after[path] != before[path]] == ["report.html"]

    (tmp_path / "ledger.sqlite").write_text("not a database " * 20)
    with pytest.raises(SidestepError, match="is damaged"):
        sidestep.compare(experiment, tmp_path)
    (tmp_path / "manifest.json").unlink()
    with pytest.raises(SidestepError, match=r"trips\.csv of other work"):
        sidestep.compare(experiment, tmp_path)


COMPILE_ON_CUE = """
from numba.core import event
from sidestep.core.random import draw_bits, new_stream
from sidestep.jit.process_lock import take_turns_compiling
take_turns_compiling()
print(flush=True)
input()
with event.install_recorder("numba:compile") as compilations:
    draw_bits(new_stream(0, "test"))
print(bool(compilations.buffer))
"""


def test_of_two_workers_on_a_cold_cache_only_one_compiles(start, tmp_path):
    (tmp_path / "worker.py").write_text(COMPILE_ON_CUE)
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    workers = [start("worker", env=cold, **pipes) for _ in range(2)]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        print(file=worker.stdin, flush=True)
    assert sorted(worker.stdout.readline().strip() for worker in workers) == ["False", "True"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def cluster(start, tmp_path_factory):
    """The address of a scheduler with two workers, which run in an empty folder."""
    distributed = pytest.importorskip("distributed")
    port, away = free_port(), tmp_path_factory.mktemp("cluster")
    address = f"tcp://127.0.0.1:{port}"
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    options = {"cwd": away, "stderr": subprocess.DEVNULL}
    start("dask", "scheduler", "--port", port, *local, **options)
    for _ in range(2):
        start("dask", "worker", address, "--nthreads", 1, "--no-nanny", *local, **options)
    with distributed.Client(address, timeout=200) as client:
        client.wait_for_workers(2, timeout=200)
    return address


def test_a_cluster_that_loses_a_worker_gives_a_serial_runs_results(trial, cluster, start, write):
    arguments = "compare", trial.path, "--out", trial.out, "--scheduler", cluster, "--json"
    process = start("sidestep", *arguments, stdout=subprocess.PIPE)
    wait_for(lambda: (trial.out / "manifest.json").exists())
    away = [
        (trial.folder / name).rename(trial.folder / f"{name}~") for name in ("mine.py", "a.txt")
    ]
    os.kill(min(wait_for(trial.two_waiting)), signal.SIGKILL)
    trial.release()
    assert json.loads(process.communicate(timeout=200)[0])["rows"][0]["counted_trips"] == 48
    assert (trial.out / "trips.csv").read_text() == trial.expected
    assert len(trial.arrivals()) > 6  # the lost run was made again

    # The surviving worker drops its task when the run is killed.
    away[0].rename(trial.folder / "mine.py")
    agent = f"{{class = 'mine.py:Endless', signals = '{trial.folder}'}}"
    path = write(f'map = "arena:3x3"\nseeds = 1\ntrips = 1000000\nagent = {agent}')
    process = start("sidestep", "compare", path, "--out", "endless", "--scheduler", cluster)
    beat = trial.folder / "beat"
    wait_for(beat.exists)
    process.kill()

    def is_quiet():
        with contextlib.suppress(FileNotFoundError):
            beat.unlink()
        time.sleep(1)
        return not beat.exists()

    wait_for(is_quiet, 30)
