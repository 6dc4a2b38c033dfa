"""Trips across unknown 512 x 512 maps without movers, beside replanning with pyastar2d.

    python benchmarks/unknown_maps.py DATA

All make the same trips with 4 moves, see 5 cells in each direction, take unseen cells as free, and
begin each trip with no map. The peer searches afresh only when a new wall lies on its path. Ties
between routes fall differently, so the walks differ: the second table gives their lengths.
"""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyastar2d
from timing import Row, print_table, rate, spread

from sidestep import Map, Navigator, Simulation, load_map
from sidestep.formats.movingai import load_scenario
from sidestep.simulation.trips import Trip

MAPS = ("16room_000", "AR0011SR", "IceFloes", "maze512-8-0", "random512-25-0")
LENGTHS = (100, 200, 300, 400, 500)  # a trip on each map for each of these optimal lengths
SIGHT = 5
SIDE = 2 * SIGHT + 1
REPEATS = 3


def maps_and_trips(data: Path, lengths: Sequence[int]) -> Iterator[tuple[Map, list[Trip]]]:
    for name in MAPS:
        world = load_map(data / "movingai" / f"{name}.map")
        problems = load_scenario(data / "movingai" / f"{name}.map.scen", world)
        optima = np.array([problem.optimum for problem in problems])
        yield world, [Trip(*problems[abs(optima - length).argmin()][:2]) for length in lengths]


def walk_compiled(simulation: Simulation, navigator: Navigator, trips: list[Trip]) -> int:
    """This also finds each trip's true shortest path, as every simulated trip does."""
    results = simulation.run(navigator, trips)
    assert all(result.arrived for result in results)
    return sum(result.steps for result in results)


def walk_through_act(world: Map, navigator: Navigator, trips: list[Trip]) -> int:
    walls, steps = np.pad(world.blocked, SIGHT, constant_values=True).view(np.int8), 0
    for (x, y), goal in trips:
        navigator.reset(goal, forget_map=True)
        while (x, y) != goal:
            dx, dy = navigator.act((x, y), walls[y : y + SIDE, x : x + SIDE])
            x, y, steps = x + dx, y + dy, steps + 1
    return steps


def walk_with_pyastar(world: Map, trips: list[Trip]) -> int:
    true, steps = np.where(world.blocked, np.inf, 1).astype(np.float32), 0
    for (x, y), goal in trips:
        believed, ahead = np.ones_like(true), []
        on_path = np.zeros(true.shape, bool)
        while (x, y) != goal:
            view = np.s_[max(y - SIGHT, 0) : y + SIGHT + 1, max(x - SIGHT, 0) : x + SIGHT + 1]
            believed[view] = true[view]
            if not ahead or np.count_nonzero(on_path[view] & world.blocked[view]):
                path = pyastar2d.astar_path(believed, (y, x), goal[::-1], allow_diagonal=False)
                on_path[:] = False
                on_path[path[:, 0], path[:, 1]] = True
                ahead = path[:0:-1].tolist()
            (y, x), steps = ahead.pop(), steps + 1
    return steps


def race_on(world: Map, trips: list[Trip], agent: str) -> tuple[list[Row], list[int]]:
    """Two rows and each walker's steps. One timing of the peer, by far the slowest, serves both."""
    navigator = Navigator(world.size, trips[0].goal, agent=agent)
    walks = (
        partial(walk_compiled, Simulation(world, sight=SIGHT), navigator, trips),
        partial(walk_through_act, world, navigator, trips),
        partial(walk_with_pyastar, world, trips),
    )
    steps = [walk() for walk in walks]  # which also warms them up
    steps_a_second = np.array([[rate(walk) for walk in walks] for _ in range(REPEATS)])
    compiled, stepped, peer = (steps_a_second / steps * len(trips)).T
    rows = [
        Row(f"{world.name}, {how}", spread(ours), spread(peer), spread(ours / peer))
        for how, ours in (("compiled", compiled), ("through `act`", stepped))
    ]
    return rows, steps


def race_all(data: Path, agent: str, lengths: list[str]) -> Iterator[Row]:
    for world, trips in maps_and_trips(data, LENGTHS):
        rows, (ours, _, peers) = race_on(world, trips, agent)
        lengths.append(f"| {world.name} | {ours:,} | {peers:,} |")
        yield from rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="a folder that holds movingai/")
    parser.add_argument("--agent", default="sidestep")
    options, lengths = parser.parse_args(), []
    rows = race_all(options.data, options.agent, lengths)
    print_table(rows, "Trips a second", "pyastar2d")
    print("\n| Map | Steps | Steps with pyastar2d |\n| --- | --- | --- |", *lengths, sep="\n")


if __name__ == "__main__":
    main()
