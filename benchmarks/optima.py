"""Routes on known maps, against the optima of Moving AI scenarios.

    python benchmarks/optima.py DATA

A navigator with 8 moves walks each problem in the simulator, so a route is measured as walked.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from sidestep import Navigator, Simulation, load_map
from sidestep.formats.movingai import load_scenario
from sidestep.simulation.trips import Trip

TOLERANCE = 0.01  # some files give two decimals
LEFT_OUT = "battleground"  # its scenario was made for an older map


def scenarios(data: Path) -> Iterator[tuple[Path, Path]]:
    for map_path in sorted((data / "movingai").glob("*.map")):
        if map_path.stem != LEFT_OUT:
            for pattern in (f"{map_path.name}.scen", f"{map_path.stem}-*.scen"):
                yield from ((map_path, path) for path in sorted(map_path.parent.glob(pattern)))


def differences(map_path: Path, scenario: Path, every: int = 1) -> list[float]:
    """How far each walk is from its optimum. Infinite for one that did not arrive."""
    world = load_map(map_path)
    problems = load_scenario(scenario, world)[::-every]
    navigator = Navigator(world, problems[0].goal, moves=8)
    results = Simulation(world).results(navigator, (Trip(*problem[:2]) for problem in problems))
    return [
        abs(result.cost - problem.optimum) if result.arrived else float("inf")
        for result, problem in zip(results, problems, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds movingai/")
    pairs, misses = list(scenarios(parser.parse_args().data)), 0
    if not pairs:
        parser.error("found no map with a scenario")
    print(f"| Map | Problems | Within {TOLERANCE} | Largest difference | CPU seconds |")
    print("| --- " * 5 + "|")
    for map_path, scenario in pairs:
        began = time.process_time()
        found = differences(map_path, scenario)
        within = sum(difference <= TOLERANCE for difference in found)
        row = f"{len(found):,} | {within:,} | {max(found):.1g} | {time.process_time() - began:.1f}"
        print(f"| {map_path.stem} | {row} |", flush=True)
        misses += len(found) - within
    sys.exit(misses > 0)


if __name__ == "__main__":
    main()
