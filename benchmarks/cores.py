"""`sidestep compare` on two cores against one. Run it on a quiet machine.

    python benchmarks/cores.py

It times the whole command by the wall clock, with its start-up, CSV files and report.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import Row, measure, print_table, rate, spread

from sidestep import Navigator, Simulation
from sidestep.world.generators import arena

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
    parser.add_argument("--seconds", type=float, default=60, help="of trips, on one core")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    def trips_a_second(trips: int, workers: int) -> float:
        return rate(lambda: run_compare(options.agent, trips, workers), time.perf_counter)

    simulation = Simulation(arena(21, 21), 50)
    navigator = Navigator((21, 21), (20, 20), agent=options.agent)
    pace = measure(lambda: len(simulation.run(navigator, [((0, 0), (20, 20))] * 10)), repeats=1)
    trips = math.ceil(options.seconds * pace.median / SEEDS)
    pairs = [(trips_a_second(trips, 2), trips_a_second(trips, 1)) for _ in range(options.repeats)]
    two, one = map(spread, zip(*pairs, strict=True))
    name = f"`compare`, {SEEDS} seeds of {trips:,} trips"
    row = Row(name, two, one, spread(a / b for a, b in pairs))
    print_table([row], "Trips a second on two cores", "On one")


if __name__ == "__main__":
    main()
