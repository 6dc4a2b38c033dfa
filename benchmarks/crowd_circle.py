"""Circle crossing among ORCA walkers who do not see the robot: `python benchmarks/crowd_circle.py`.

The layout follows CrowdNav (Chen, Liu, Kreiss and Alahi, 2019). Sidestep and ORCA drive the same
trips, with exact positions, identities and no limit on acceleration.
"""

import argparse
import math

import numpy as np
import pyrvo

from sidestep.core.recording import Recording
from sidestep.simulation.floor.scenario import FloorTrip, Scenario
from sidestep.simulation.floor.setup import Setup
from sidestep.simulation.floor.trips import FloorResult, FloorSimulation, summarise
from sidestep.world.floor.playback import Playback

RADIUS, SPEED, DT = 0.3, 1.0, 0.25  # of robot and walkers alike
START_GAP, JITTER = 0.2, 0.5  # m
NEIGHBOURHOOD, NEIGHBOURS, WALKER_HORIZON, WALKER_MARGIN = 10.0, 10, 5.0, 0.01
# Walkers, the circle's radius, and whether they take a new goal on arrival.
CASES = [(5, 4.0, False), (20, 6.0, True)]
ORCA_SETTINGS = [(0.01, 5.0), (0.2, 1.5), (0.2, 5.0)]  # the robot's margin and horizon
SETUP = Setup(RADIUS, RADIUS, SPEED, dt=DT, sight=100.0, grace=0.0).made_exact()


def new_simulator(dt: float, horizon: float, radius: float, speed: float) -> pyrvo.RVOSimulator:
    return pyrvo.RVOSimulator(dt, NEIGHBOURHOOD, NEIGHBOURS, horizon, horizon, radius, speed)


def toward(position, goal, seconds: float) -> tuple[float, float]:
    """The velocity that gets there in that time, or as soon as the speed allows."""
    dx, dy = goal[0] - position[0], goal[1] - position[1]
    rate = 1 / max(math.hypot(dx, dy) / SPEED, seconds)
    return dx * rate, dy * rate


class Orca:
    """ORCA as the robot's controller. It too is given positions, and takes velocities from them."""

    def __init__(self, margin: float, horizon: float) -> None:
        self._settings = DT, horizon, RADIUS + margin / 2, SPEED

    def reset(self, goal, forget_map=True) -> None:
        self._goal, self._velocity, self._before = goal, (0.0, 0.0), {}

    def act(self, position, people, velocity=None, scan=None) -> tuple[float, float]:
        position = position[:2]
        simulator = new_simulator(*self._settings)  # one that is cleared misses its neighbours
        simulator.add_agent(position)
        simulator.set_agent_velocity(0, self._velocity)
        simulator.set_agent_pref_velocity(0, toward(position, self._goal, DT))
        for person, point in people.items():
            velocity = (point - self._before.get(person, point)) / DT
            simulator.set_agent_velocity(simulator.add_agent(point.tolist()), velocity.tolist())
        simulator.do_step()
        self._before, self._velocity = people, simulator.get_agent_velocity(0).to_tuple()
        return self._velocity


def near_circle(circle: float, taken: list, random: np.random.Generator) -> np.ndarray:
    """A point near the circle, clear of those taken."""
    while True:
        angle = random.uniform(0, 2 * math.pi)
        point = circle * np.array([math.cos(angle), math.sin(angle)])
        point += random.uniform(-JITTER, JITTER, 2)
        if all(math.dist(point, other) > 2 * RADIUS + START_GAP for other in taken):
            return point


def cross(count: int, circle: float, renewed: bool, trip: FloorTrip, seed: list[int]) -> Recording:
    """The walkers' tracks, which can be made beforehand because they ignore the robot."""
    random, taken = np.random.default_rng(seed), [trip.start, trip.goal]
    simulator = new_simulator(DT, WALKER_HORIZON, RADIUS + WALKER_MARGIN, SPEED)
    goals = []
    for _ in range(count):
        start = near_circle(circle, taken, random)
        simulator.add_agent(start.tolist())
        taken += [start, -start]
        goals.append((-start).tolist())
    times = np.arange(0, SETUP.time_allowed(trip.length) + 2 * DT, DT)
    points = np.empty((count, len(times), 2))
    for step in range(len(times)):
        for walker in range(count):
            points[walker, step] = here = simulator.get_agent_position(walker).to_tuple()
            if renewed and math.dist(here, goals[walker]) < RADIUS:
                goals[walker] = near_circle(circle, goals, random).tolist()
            simulator.set_agent_pref_velocity(walker, toward(here, goals[walker], 1.0))
        simulator.do_step()
    tracks = np.repeat(np.arange(count), len(times))
    return Recording(np.tile(times, count), tracks, points.reshape(-1, 2), count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Walkers | Driver | Clean | Touched | Seconds |\n" + "| --- " * 5 + "|")
    for count, circle, renewed in CASES:
        trip = FloorTrip(np.array([0, -circle]), np.array([0, circle]), 0.0, 2 * circle)
        drivers = {"Sidestep": SETUP.new_robot(options.seed)}
        drivers |= {f"ORCA, {m:g} m margin, {h:g} s": Orca(m, h) for m, h in ORCA_SETTINGS}
        outcomes: dict[str, list[FloorResult]] = {name: [] for name in drivers}
        for number in range(options.trips):
            walkers = cross(count, circle, renewed, trip, [options.seed, number])
            course = FloorSimulation(
                Scenario(Playback(walkers), walkers.points, walkers.times), SETUP, 0
            )
            for name, driver in drivers.items():
                outcomes[name].append(course.drive(driver, trip))
        for name, result in zip(drivers, map(summarise, outcomes.values()), strict=True):
            print(
                f"| {count} | {name} | {result['clean']:.3f} | {result['touched_person']:.3f} "
                f"| {result['mean_seconds']:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
