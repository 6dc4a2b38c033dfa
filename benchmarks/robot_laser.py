"""Two wheels, a laser and no map: `python benchmarks/robot_laser.py DATA`.

The scanner is a cheap spinning one. The Intel building is at life size, 0.05 m a cell.
The fields of posts are grown by a cellular automaton, as BARN's are (Perille et al., 2020).
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from sidestep import Map, load_map
from sidestep.formats.crowds import load_recording
from sidestep.simulation.floor.scenario import FloorTrip, Scenario, recorded_scene, simulated_scene
from sidestep.simulation.floor.setup import Setup
from sidestep.simulation.floor.trips import FloorSimulation, summarise
from sidestep.world.floor.office import office
from sidestep.world.floor.site import Site

LASER = replace(Setup(drive="differential").with_laser(), patience=15.0)
TOLD = {"laser": False, "known": True, "sight": 8.0, "noise": 0.05, "missed": 0.05}
POST_ENDS, TIGHTEST = (np.array([2.25, 1.0]), np.array([2.25, 10.0])), 0.36  # m of room on the way

Trips = Iterator[tuple[Scenario, FloorTrip]]


def posts(setup: Setup, count: int, seed: int) -> Trips:
    random = np.random.default_rng(seed)
    while count:
        field = random.random((30, 30)) < random.uniform(0.15, 0.35)
        for _ in range(random.integers(2, 5)):
            around = (
                ndimage.convolve(field.astype(int), np.ones((3, 3), int), mode="constant") - field
            )
            field = (around >= 5) | (field & (around > 1))
        blocked = np.pad(field, ((20, 20), (0, 0))).repeat(3, axis=0).repeat(3, axis=1)
        world = Map(np.pad(blocked, ((10, 0), (0, 0))), resolution=0.05)
        if Site(world, TIGHTEST).route(*POST_ENDS) is not None:
            scenario, count = simulated_scene(world, 0, setup, seed), count - 1
            yield scenario, scenario.draw_trip(setup, random, POST_ENDS)


def drawn(scenario: Scenario, setup: Setup, count: int, seed: int) -> Trips:
    random = np.random.default_rng(seed)
    return ((scenario, scenario.draw_trip(setup, random)) for _ in range(count))


def score(trips: list[tuple[Scenario, FloorTrip]], setup: Setup, seed: int) -> dict[str, Any]:
    outcomes, robot, last = [], None, None
    for number, (scenario, trip) in enumerate(trips):
        if robot is None or (setup.known and scenario is not last):
            robot, last = setup.new_robot(seed, scenario.site and scenario.site.map), scenario
        outcomes.append(FloorSimulation(scenario, setup, seed + number).drive(robot, trip))
    return summarise(outcomes)


def rows(data: Path, count: int, seed: int) -> dict[str, tuple[Setup, Callable[[Setup], Trips]]]:
    """For each row's name, its setup and how to draw its trips."""

    def building(name: str, walkers: int = 0, **scale: float) -> Callable[[Setup], Trips]:
        def trips(setup: Setup) -> Trips:
            world = replace(load_map(data / "ros" / name), **scale) if name else office(seed)
            return drawn(simulated_scene(world, walkers, setup, seed), setup, count // 2, seed)

        return trips

    def crowd(name: str) -> Callable[[Setup], Trips]:
        return lambda setup: drawn(
            recorded_scene(load_recording(data / "crowds" / name, 25), setup), setup, count, seed
        )

    fast, slow = replace(LASER, max_speed=2.0), replace(LASER, max_speed=1.0)
    intel, field = (
        building("intel/intel.yaml", resolution=0.05),
        partial(posts, count=count, seed=seed),
    )
    return {
        "posts": (fast, field),
        "posts-late": (replace(fast, delay=2, lag=0.3), field),
        "office": (LASER, building("", walkers=8)),
        "zara1": (LASER, crowd("zara1/crowds_zara01.txt")),
        "univ": (LASER, crowd("univ/students003.txt")),
        "intel": (slow, intel),
        "intel-wheels": (replace(slow, odometry="wheels", localise=True), intel),
        "depot": (slow, building("depot/depot.yaml")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds crowds/ and ros/")
    parser.add_argument("rows", nargs="*", help="by default, all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--trips", type=int, default=100, help="half as many in buildings")
    parser.add_argument("--told", action="store_true", help="give it the map and a detector")
    options = parser.parse_args()
    known = rows(options.data, options.trips, options.seed)
    print("| World | m/s | Trips | Clean | Touched a wall | Time |")
    print("| --- " * 6 + "|")
    for name in options.rows or known:
        setup, draw = known[name]
        setup = replace(setup, **TOLD) if options.told else setup
        trips = list(draw(setup))
        result = score(trips, setup, options.seed)
        scores = "{clean:.2f} | {touched_wall:.2f} | {time_over_shortest:.2f}".format(**result)
        print(f"| {name} | {setup.max_speed:g} | {len(trips)} | {scores} |", flush=True)


if __name__ == "__main__":
    main()
