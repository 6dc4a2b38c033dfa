"""Fleets: throughput on large maps and among people, a game's tick, and time and memory at scale.

DATA holds `movingai/` (movingai.com/benchmarks) and `runners/`, with two maps of the League of
Robot Runners 2023 (leagueofrobotrunners.org).
"""

import argparse
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from sidestep import Fleet, FleetSimulation, Map, load_costs, load_map
from sidestep.simulation.trips import largest_region
from sidestep.world.generators import warehouse

SEEDS, TICKS = 3, 600


def warm_up() -> None:
    simulation = FleetSimulation(np.zeros((3, 3), bool), 1)
    simulation.run(simulation.new_fleet(), 1)


def errands(world: Map, agents: int, steps: int, places=None, effort: float = 1) -> str:
    """Throughput, milliseconds a step, and this process's peak memory."""
    warm_up()
    simulation = FleetSimulation(world, agents, places=places, sight=1)
    result = simulation.run(simulation.new_fleet(known=True, effort=effort), steps)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    return f"{result.throughput:.1f} | {1e3 * result.seconds / steps:.1f} | {megabytes:,}"


def in_new_process(*arguments) -> str:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(errands, *arguments).result()


def large(data: Path) -> Iterator[str]:
    yield "Map | Agents | Steps | Effort | Throughput | Milliseconds a step | Peak MB"
    for name, agents, steps in (("sortation_small", 600, 450), ("warehouse_large", 8000, 1000)):
        world = load_map(data / "runners" / f"{name}.map")
        places = np.argwhere(load_costs({"E": 2, "S": 2}, world) == 2)[:, ::-1]
        for effort in (0, 1, 4) if agents < 1000 else (1,):
            figures = in_new_process(world, agents, steps, places, effort)
            yield f"{name} | {agents:,} | {steps:,} | {effort} | {figures}"


def people(data: Path) -> Iterator[str]:
    yield "Map | Agents | People | Known | Throughput | Collisions per 1000 errands | Longest"
    for name, agents, crowd in (("warehouse-10-20-10-2-1", 100, 100), ("room-32-32-4", 30, 20)):
        world = load_map(data / "movingai" / f"{name}.map")
        for movers, known in ((0, True), (crowd, True), (crowd, False)):
            runs = [FleetSimulation(world, agents, movers, seed=seed) for seed in range(SEEDS)]
            results = [run.run(run.new_fleet(known), 1000) for run in runs]
            done, hits = np.sum([(one.errands, one.collisions) for one in results], axis=0)
            longest = max(one.longest_errand for one in results)
            figures = f"{done / 1000 / SEEDS:.2f} | {1000 * hits / done:.1f} | {longest}"
            yield f"{name} | {agents} | {movers} | {'yes' if known else 'no'} | {figures}"


def game(data: Path) -> Iterator[str]:
    yield "Goals | Mean milliseconds a tick | First tick | Slowest after it"
    world, rng = load_map(data / "movingai" / "Berlin_0_256.map"), np.random.default_rng(0)
    streets = np.argwhere(largest_region(world))[:, ::-1]
    warm_up()
    for is_chase in (False, True):
        fleet, player = Fleet(world, 200, moves=8), FleetSimulation(world, 1)
        runner, positions = player.new_fleet(known=True, moves=8), rng.permutation(streets)[:200]
        goals, ticks = rng.choice(streets, 200), []
        for _ in player.play(runner, TICKS):
            goals[:] = player.positions if is_chase else goals
            began = time.process_time()
            positions += fleet.act(positions, goals, movers=player.positions if is_chase else None)
            ticks.append(1e3 * (time.process_time() - began))
            arrived = (positions == goals).all(axis=1)
            goals[arrived] = rng.choice(streets, arrived.sum())
        name = "One moving player" if is_chase else "Each its own"
        yield f"{name} | {np.mean(ticks):.1f} | {ticks[0]:.0f} | {max(ticks[1:]):.0f}"


def scale(_: Path) -> Iterator[str]:
    yield "Warehouse | Agents | Throughput | Milliseconds a step | Peak MB"
    for width, height, agents in (
        (160, 64, 100),
        (160, 64, 1000),
        (506, 202, 1000),
        (1600, 640, 1000),
    ):
        figures = in_new_process(warehouse(width, height), agents, 300)
        yield f"{width} x {height} | {agents:,} | {figures}"


def main() -> None:
    tables = {table.__name__: table for table in (large, scale, people, game)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    options = parser.parse_args()
    for name in options.tables:
        rows = tables[name](options.data)
        header = next(rows)
        print(f"\n| {header} |\n{'| --- ' * (header.count('|') + 1)}|")
        for row in rows:
            print(f"| {row} |", flush=True)


if __name__ == "__main__":
    main()
