"""How soon the command line starts and stops. Run it on a quiet machine.

    python benchmarks/startup.py

Each command is a new process. Its kernels go to a temporary folder, which is empty for a cold run.
"""

import argparse
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from timing import REPEATS, spread

LONG_RUN = "run rooms:256x256 --movers 5000 --trips 10000"
SHORT_RUN = "run rooms:16x16 --movers 5"
INTERRUPTED = 130  # the exit status
# Ctrl-C comes at these shares of a cold demo's time: in Numba, and then in LLVM.
COLD_MOMENTS = (0.2, 0.65)


class Times(NamedTuple):
    wall: float
    cpu: float


def start(arguments: str, folder: Path) -> subprocess.Popen[bytes]:
    folder.mkdir(exist_ok=True)
    return subprocess.Popen(
        [sys.executable, "-m", "sidestep", *arguments.split()],
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": str(folder)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )


def childrens_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def finish(arguments: str, folder: Path) -> Times:
    wall, cpu = time.perf_counter(), childrens_cpu()
    process = start(arguments, folder)
    _, said = process.communicate()
    assert process.returncode == 0, said.decode()
    return Times(time.perf_counter() - wall, childrens_cpu() - cpu)


def seconds_to_stop(folder: Path, after: float) -> float:
    process = start(LONG_RUN, folder)
    time.sleep(after)
    began = time.perf_counter()
    process.send_signal(signal.SIGINT)
    _, said = process.communicate(timeout=60)
    assert process.returncode == INTERRUPTED, said.decode()
    assert b"Traceback" not in said, said.decode()
    return time.perf_counter() - began


class Row(NamedTuple):
    name: str
    wall: Sequence[float]
    cpu: Sequence[float] = ()


def measure_all(root: Path, repeats: int) -> Iterator[Row]:
    def row(name: str, arguments: str, count: int) -> Row:
        wall, cpu = zip(*(finish(arguments, root / "warm") for _ in range(count)), strict=True)
        return Row(name, wall, cpu)

    yield (cold := row("The demo, cold", "run", 1))
    yield (warm := row("The demo, warm", "run", repeats))
    yield row("`--help`", "--help", repeats)
    waits = [seconds_to_stop(root / f"cold{share}", share * cold.wall[0]) for share in COLD_MOMENTS]
    yield Row("Ctrl-C while compiling", waits)
    finish(SHORT_RUN, root / "warm")  # the demo need not have compiled what a long run uses
    waits = [seconds_to_stop(root / "warm", max(warm.wall) + n / repeats) for n in range(repeats)]
    yield Row("Ctrl-C in a long run", waits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=REPEATS)
    repeats = parser.parse_args().repeats
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    print("| Work | Seconds | CPU seconds |\n" + "| --- " * 3 + "|")
    with tempfile.TemporaryDirectory() as root:
        for name, wall, cpu in measure_all(Path(root), repeats):
            print(f"| {name} | {spread(wall)} | {spread(cpu) if cpu else ''} |", flush=True)


if __name__ == "__main__":
    main()
