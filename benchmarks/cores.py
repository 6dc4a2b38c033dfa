"""`sidestep compare` on two cores against one. Run it on a quiet machine.

    python benchmarks/cores.py

It times the whole command by the wall clock, with its start-up, CSV files and report.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import Row, print_table, rate, spread

SEEDS = 20
EXPERIMENT = """
map = "arena:21x21"
movers = 50
agents = ["{agent}"]
seeds = {seeds}
trips = {trips}
"""


def run_compare(agent: str, trips: int, workers: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cores.toml")
        path.write_text(EXPERIMENT.format(agent=agent, seeds=SEEDS, trips=trips))
        command = "sidestep", "compare", path, "--out", folder, "--workers", str(workers)
        subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL)
    return SEEDS * trips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--agent", default="sidestep")
    parser.add_argument("--seconds", type=float, default=40, help="about how long one core takes")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    def trips_a_second(trips: int, workers: int) -> float:
        return rate(lambda: run_compare(options.agent, trips, workers), time.perf_counter)

    run_compare(options.agent, 2, 1)  # compiles
    few, more = (SEEDS * trips / trips_a_second(trips, 1) for trips in (2, 102))
    trips = round(100 * options.seconds / max(more - few, 0.5))
    pairs = [(trips_a_second(trips, 2), trips_a_second(trips, 1)) for _ in range(options.repeats)]
    two, one = map(spread, zip(*pairs, strict=True))
    name = f"`compare`, {SEEDS} seeds of {trips:,} trips"
    row = Row(name, two, one, spread(a / b for a, b in pairs), target=1.8)
    holds = print_table([row], "Trips a second on two cores", "On one")
    print(f"\nWith next to no trips, the command takes {few:.1f} s, which no core shares.")
    sys.exit(not holds)


if __name__ == "__main__":
    main()
