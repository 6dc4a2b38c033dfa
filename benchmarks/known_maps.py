"""One route on a known 512 x 512 map, beside pyastar2d and tcod.

    python benchmarks/known_maps.py DATA

Each is handed the map in its own form, made beforehand: walls, float32 weights or tcod's graph. It
keeps no route from the call before, and ends with the cells of a shortest route with 4 moves.
The problems are those of unknown_maps.py.
"""

import argparse
from collections.abc import Callable, Sized
from functools import partial
from pathlib import Path

import numpy as np
import pyastar2d
import tcod.path
from numpy.typing import NDArray
from timing import REPEATS, rate, spread
from unknown_maps import LENGTHS, maps_and_trips

from sidestep import Navigator, find_route
from sidestep.core.grid import Cell
from sidestep.simulation.trips import Trip

Walls = NDArray[np.bool_]
Finder = Callable[[Cell, Cell], Sized]


def with_navigator(walls: Walls, start: Cell, goal: Cell) -> Sized:
    navigator = Navigator(walls, goal)
    navigator.act(start)
    return navigator.plan


def with_pyastar(weights: NDArray[np.float32], start: Cell, goal: Cell) -> Sized:
    return pyastar2d.astar_path(weights, start[::-1], goal[::-1], allow_diagonal=False)


def with_tcod(graph: tcod.path.SimpleGraph, start: Cell, goal: Cell) -> Sized:
    finder = tcod.path.Pathfinder(graph)
    finder.add_root(start[::-1])
    return finder.path_to(goal[::-1])


def finders_on(walls: Walls) -> list[Finder]:
    weights = np.where(walls, np.float32(np.inf), np.float32(1))
    graph = tcod.path.SimpleGraph(cost=(~walls).view(np.int8), cardinal=1, diagonal=0)
    return [
        partial(find_route, walls),
        partial(with_navigator, walls),
        partial(with_pyastar, weights),
        partial(with_tcod, graph),
    ]


def route_lengths(find: Finder, trips: list[Trip]) -> int:
    return sum(len(find(*trip)) for trip in trips)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="a folder that holds movingai/")
    print(
        "| Map | `find_route`, ms | `Navigator.plan` | pyastar2d | tcod | Times the faster peer |"
    )
    print("| --- " * 6 + "|")
    for world, trips in maps_and_trips(parser.parse_args().data, LENGTHS):
        works = [partial(route_lengths, find, trips) for find in finders_on(world.blocked)]
        (cells,) = {work() for work in works}  # all must agree
        rates = np.array([[rate(work) for work in works] for _ in range(REPEATS)])
        times = (f"{ms:.2f}" for ms in 1000 * cells / len(trips) / np.median(rates, axis=0))
        ratio = spread(rates[:, 0] / rates[:, 2:].max(axis=1))
        print(f"| {world.name} | {' | '.join(times)} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
