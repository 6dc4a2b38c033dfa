"""A robot's everyday scenes: `python benchmarks/robot_scenes.py`.

Two wheels with gentle limits, no reverse gear and no map drive by a cheap spinning scanner. The
base is late and lags.
"""

import argparse
import math
import statistics
from collections.abc import Callable

import numpy as np

from sidestep import Map, Robot
from sidestep.world.floor.base import Base
from sidestep.world.floor.laser import spinning_laser
from sidestep.world.floor.site import Site

DT, RADIUS, CREEP = 0.1, 0.25, 0.3
GENTLE = {"max_speed": 0.5, "max_accel": 0.5, "max_turn_rate": 1.0, "max_turn_accel": 2.0}
CART = [(0.5, 0.3), (-0.5, 0.3), (-0.5, -0.3), (0.5, -0.3)]

Outcome = tuple[bool, float, float]  # whether it went well, the seconds, and the scene's measure


def room(width: float, height: float, *boxes: tuple[float, ...]) -> Map:
    """Boxes are `(left, bottom, right, top)`."""
    blocked = np.zeros((round(20 * height), round(20 * width)), bool)
    for left, bottom, right, top in np.rint(20 * np.reshape(boxes, (-1, 4))).astype(int):
        blocked[bottom:top, left:right] = True
    return Map(blocked[::-1], resolution=0.05)


def drive(
    world: Map,
    trips: list[tuple],
    seconds: float,
    seed: int,
    walkers: Callable[[Base], list] = lambda _: [],
    **settings: object,
) -> tuple[bool, np.ndarray]:
    """Whether all arrived, and `(x, y, heading, speed)` for each `[robot, cycle]`."""
    usual = {"radius": RADIUS, "person_radius": RADIUS, "reverse": False, "dt": DT, **GENTLE}
    robots = [Robot(goal, drive="differential", seed=seed, **usual | settings) for _, goal in trips]
    bases = [Base(start, differential=True, delay=1, lag=0.15) for start, _ in trips]
    lasers, rows = [spinning_laser(world, 2 * seed + n) for n in range(len(trips))], []
    while bases[0].time < seconds and not all(robot.arrived for robot in robots):
        for robot, base, laser in zip(robots, bases, lasers, strict=True):
            others = [other.pose[:2] for other in bases if other is not base] + walkers(base)
            scan = laser.sweep(base, others, RADIUS)
            base.drive(robot.act(base.pose, None, base.velocity, base.time, scan), DT)
        rows.append([(*base.pose, base.velocity[0]) for base in bases])
    return all(robot.arrived for robot in robots), np.swapaxes(rows, 0, 1)


def cart(seed: int) -> Outcome:
    """A cart of 1 m by 0.6 m, through a door of 0.85 m. The measure is its least gap."""
    random, world = np.random.default_rng(seed), room(7, 5, (3.4, 0, 3.6, 2), (3.4, 2.85, 3.6, 5))
    start, goal = random.uniform((1, 1, -3), (2.6, 4, 3)), random.uniform((4.5, 1), (6, 4))
    arrived, (path,) = drive(world, [(tuple(start), goal)], 40, seed, footprint=CART)
    corners = np.array([complex(*corner) for corner in CART])
    outline = np.linspace(corners, np.roll(corners, 1), 40).ravel()
    swept = (path[:, :1] + 1j * path[:, 1:2] + outline * np.exp(1j * path[:, 2:3])).ravel()
    gap = Site(world, RADIUS).clearance(np.column_stack([swept.real, swept.imag])).min()
    return arrived and gap > 0, DT * len(path), gap


def dock(seed: int) -> Outcome:
    """A dock 5 cm from a wall, with a tolerance of 3 cm. The measure is the miss."""
    start, goal = np.random.default_rng(seed).uniform((1, 1, -3), (3, 2, 3)), (2, 3.7, math.pi / 2)
    arrived, (path,) = drive(room(4, 4), [(tuple(start), goal)], 40, seed, tolerance=0.03)
    miss, askew = math.dist(path[-1, :2], goal[:2]), math.remainder(path[-1, 2] - goal[2], math.tau)
    return arrived and miss <= 0.03 and abs(askew) <= 0.1, DT * len(path), miss


def meeting(width: float) -> Callable[[int], Outcome]:
    def scene(seed: int) -> Outcome:
        """Two robots come to a corridor 5 m long. The measure is the least gap between them."""
        world = room(10, 5, (2.5, 0, 7.5, 2), (2.5, 2 + width, 7.5, 5))
        one, other = np.random.default_rng(seed).uniform((0.8, 1.5, -1), (1.6, 3.5, 1), (2, 3))
        trips = [(tuple(one), (9, 1)), ((10 - other[0], other[1], other[2] + math.pi), (1, 4))]
        arrived, paths = drive(world, trips, 100, seed)
        gap = np.hypot(*(paths[0] - paths[1])[:, :2].T).min() - 2 * RADIUS
        return arrived and gap > 0, DT * paths.shape[1], gap

    return scene


def corner(seed: int) -> Outcome:
    """At 1 m/s, someone steps out of a side passage. The measure is its speed at any touch."""
    world, places = room(10, 5, (0, 2, 5, 5), (6.2, 2, 10, 5)), [(5.3, 3.2)]
    trigger = np.random.default_rng(seed).uniform(2.8, 4.3)

    def walker(base: Base) -> list:
        x, y = places[-1]
        stride = 1.3 * DT * (base.pose[0] > trigger)
        places.append((x, y - stride) if y > 0.4 else (max(x - stride, 0.3), y))
        return places[-1:]

    fast = {"max_speed": 1.0, "max_accel": 1.0}
    arrived, (path,) = drive(world, [((1.5, 1.3, 0), (8, 1.5))], 25, seed, walker, **fast)
    speed = path[np.hypot(*(path[:, :2] - places[1:]).T) < 2 * RADIUS, 3].max(initial=0)
    return arrived and speed <= CREEP, DT * len(path), speed


SCENES = {
    "cart": (cart, min),
    "dock": (dock, max),
    "pass": (meeting(1.4), min),
    "squeeze": (meeting(1.25), min),
    "back-out": (meeting(0.9), min),
    "corner": (corner, max),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(SCENES), help=", ".join(SCENES))
    parser.add_argument("--trips", type=int, default=8)
    options = parser.parse_args()
    print("| Scene | Went well | Median seconds | Longest | Worst of its measure |")
    print("| --- " * 5 + "|")
    for name in options.scenes:
        scene, worst = SCENES[name]
        good, seconds, measures = zip(*map(scene, range(options.trips)), strict=True)
        times = f"{statistics.median(seconds):.0f} | {max(seconds):.0f}"
        print(
            f"| {name} | {sum(good)} of {len(good)} | {times} | {worst(measures):.3f} |", flush=True
        )


if __name__ == "__main__":
    main()
