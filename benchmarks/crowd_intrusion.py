"""How often the robot stands where a walker is about to be: `python benchmarks/crowd_intrusion.py`.

The setting follows CrowdNav++ (Liu et al., 2023). Twenty ORCA walkers, who ignore the robot, cross
a circle and now and then change their goals. The robot crosses the square inside it. A step
intrudes if it is within 0.6 m of one of the next five positions of a walker whom the robot sees.
"""

import argparse
import math

import numpy as np
from crowd_circle import DT, RADIUS, SPEED, WALKER_HORIZON, WALKER_MARGIN, Orca, new_simulator

import sidestep

WALKERS, RADII, SPEEDS = 20, (0.3, 0.5), (0.5, 1.5)
HALF_SIDE, SHORTEST_TRIP, SIGHT, STEPS = 6.0, 8.0, 5.0, 200
CIRCLE = HALF_SIDE * math.sqrt(2)
WHIM_STEPS, WHIM_CHANCE = 20, 0.5  # how often a walker may take another goal, and the chance
NEXT_STEPS, TOO_NEAR = 5, 0.6
SETTINGS = [(0.5, 0.0), (0.5, 0.05), (0.4, 0.1)]  # person_radius and personal_space


def on_circle(random: np.random.Generator) -> np.ndarray:
    angle = random.uniform(0, math.tau)
    return CIRCLE * np.array([math.cos(angle), math.sin(angle)]) + random.uniform(-1, 1, 2)


def draw_trip(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The robot's ends, the walkers' radii, and their places by `[step, walker]`."""
    ends = np.zeros((2, 2))
    while math.dist(*ends) < SHORTEST_TRIP:
        ends = random.uniform(-HALF_SIDE, HALF_SIDE, (2, 2))
    radii, speeds = random.uniform(*RADII, WALKERS), random.uniform(*SPEEDS, WALKERS)
    simulator, taken = new_simulator(DT, WALKER_HORIZON, RADIUS, SPEED), list(ends)
    for walker in range(WALKERS):
        start = on_circle(random)
        while min(math.dist(start, other) for other in taken) < 2.5 * RADII[1]:
            start = on_circle(random)
        taken.append(start)
        simulator.add_agent(start.tolist())
        simulator.set_agent_radius(walker, radii[walker] + WALKER_MARGIN)
        simulator.set_agent_max_speed(walker, speeds[walker])
    goals, places = -np.array(taken[2:]), np.empty((STEPS + NEXT_STEPS + 1, WALKERS, 2))
    for step, here in enumerate(places):
        here[:] = [simulator.get_agent_position(walker).to_tuple() for walker in range(WALKERS)]
        is_fickle = (random.random(WALKERS) < WHIM_CHANCE) & (step % WHIM_STEPS == WHIM_STEPS - 1)
        for walker in np.flatnonzero(is_fickle | (np.hypot(*(goals - here).T) < radii)):
            goals[walker] = on_circle(random)
        wishes = (goals - here) / np.maximum(np.hypot(*(goals - here).T) / speeds, 1)[:, None]
        for walker, wish in enumerate(wishes.tolist()):
            simulator.set_agent_pref_velocity(walker, wish)
        simulator.do_step()
    return ends, radii, places


def drive(driver, ends: np.ndarray, radii: np.ndarray, places: np.ndarray) -> tuple:
    """Whether it arrived untouched, the seconds, and the share of its steps that intruded."""
    here, intrusions, along = ends[0], [], np.linspace(0, 1, 6)[:, None, None]
    driver.reset(tuple(ends[1]))
    for step in range(STEPS):
        seen = np.flatnonzero(np.hypot(*(places[step] - here).T) - radii - RADIUS <= SIGHT)
        ahead = places[step + 1 : step + 1 + NEXT_STEPS, seen]
        intrusions.append((np.linalg.norm(ahead - here, axis=2) < TOO_NEAR).any())
        people = dict(zip(seen.tolist(), places[step, seen], strict=True))
        before, here = here, here + DT * np.array(driver.act(tuple(here), people))
        offsets = (1 - along) * (places[step] - before) + along * (places[step + 1] - here)
        is_touched = (np.linalg.norm(offsets, axis=2) < radii + RADIUS).any()
        if is_touched or math.dist(here, ends[1]) < RADIUS:
            return not is_touched, DT * (step + 1), np.mean(intrusions)
    return False, DT * STEPS, np.mean(intrusions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    drivers = {
        f"`person_radius={size:g}, personal_space={space:g}`": sidestep.Robot(
            (0, 0), RADIUS, size, SPEED, dt=DT, seed=options.seed, personal_space=space
        )
        for size, space in SETTINGS
    }
    drivers["ORCA, 0.6 m margin, 5 s"] = Orca(0.6, 5.0)
    random, outcomes = np.random.default_rng(options.seed), []
    for _ in range(options.trips):
        trip = draw_trip(random)
        outcomes.append([drive(driver, *trip) for driver in drivers.values()])
    print("| Driver | Success | Intrusion | Seconds |\n" + "| --- " * 4 + "|")
    for name, (clean, seconds, shares) in zip(
        drivers, np.transpose(outcomes, (1, 2, 0)), strict=True
    ):
        taken = seconds[clean > 0].mean()
        print(f"| {name} | {clean.mean():.1%} | {shares.mean():.1%} | {taken:.1f} |")


if __name__ == "__main__":
    main()
