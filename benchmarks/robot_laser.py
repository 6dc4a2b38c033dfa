"""Two wheels, a laser and no map: `python benchmarks/robot_laser.py DATA`.

Beside each row is the same robot on the same trips, but given the map and a people detector.
The fields of posts are grown by a cellular automaton, as BARN's are (Perille et al., 2020).
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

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


def score(trips: list[tuple[Scenario, FloorTrip]], setup: Setup, seed: int) -> str:
    outcomes, robot, last = [], None, None
    for number, (scenario, trip) in enumerate(trips):
        if robot is None or (setup.known and scenario is not last):
            robot, last = setup.new_robot(seed, scenario.site and scenario.site.map), scenario
        outcomes.append(FloorSimulation(scenario, setup, seed + number).drive(robot, trip))
    result = summarise(outcomes)
    return (
        f"{result['clean']:.2f} | {result['touched_wall']:.2f} | {result['time_over_shortest']:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds crowds/ and ros/")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--trips", type=int, default=100, help="a fifth of them in buildings")
    options = parser.parse_args()
    seed, fast, slow = options.seed, replace(LASER, max_speed=2.0), replace(LASER, max_speed=1.0)
    late, count = replace(fast, delay=2, lag=0.3), options.trips
    rows = {
        "Fields of posts": (fast, posts(fast, count, seed)),
        "The same, with twice the delay and lag": (late, posts(late, count, seed)),
        "Office, 8 walkers": (
            LASER,
            drawn(simulated_scene(office(seed), 8, LASER, seed), LASER, count, seed),
        ),
    }
    for name in ("zara1/crowds_zara01.txt", "univ/students003.txt"):
        scenario = recorded_scene(load_recording(options.data / "crowds" / name, 25), LASER)
        rows[name] = LASER, drawn(scenario, LASER, count, seed)
    for name in ("intel/intel.yaml", "depot/depot.yaml"):
        scenario = simulated_scene(load_map(options.data / "ros" / name), 0, slow, seed)
        rows[name] = slow, drawn(scenario, slow, max(count // 5, 1), seed)
    print("| World | m/s | Trips | Clean | Touched a wall | Time | Told: clean | Wall | Time |")
    print("| --- " * 9 + "|")
    for name, (setup, drawing) in rows.items():
        trips = list(drawing)
        scores = score(trips, setup, seed), score(trips, replace(setup, **TOLD), seed)
        print(f"| {name} | {setup.max_speed:g} | {len(trips)} | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main()
