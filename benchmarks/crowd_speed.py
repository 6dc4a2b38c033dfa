"""A robot's decision among 50 people, beside one ORCA step: `python benchmarks/crowd_speed.py`.

ORCA is told each velocity and looks one step ahead. The robot tracks, learns, forecasts and plans.
"""

import numpy as np
from crowd_circle import new_simulator
from timing import Row, print_table, race

import sidestep

PEOPLE, STEPS, DT, HALF_SIDE, NOISE = 50, 200, 0.2, 6.0, 0.05
HERE, GOAL = (0.0, 0.0), (20.0, 0.0)  # the robot is held in the thick of the crowd


def milling_crowd(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Positions and velocities by `[step, person]`, of people who turn back at a square's edge."""
    unfolded = random.uniform(0, 4 * HALF_SIDE, (PEOPLE, 2))
    unfolded = unfolded + random.uniform(-1, 1, (PEOPLE, 2)) * DT * np.arange(STEPS)[:, None, None]
    points = np.abs(unfolded % (4 * HALF_SIDE) - 2 * HALF_SIDE) - HALF_SIDE
    return points, np.gradient(points, DT, axis=0)


def compare(anonymous: bool) -> Row:
    random = np.random.default_rng(0)
    points, velocities = milling_crowd(random)
    if anonymous:
        noisy = points + random.normal(0, NOISE, points.shape)
        seen = [list(map(tuple, random.permutation(step).tolist())) for step in noisy]
    else:
        seen = [dict(enumerate(map(tuple, step))) for step in points.tolist()]
    robot = sidestep.Robot(GOAL, max_accel=2.0, dt=DT)
    states = list(zip(points.tolist(), velocities.tolist(), strict=True))

    def decide() -> int:
        robot.reset(GOAL)
        for people in seen:
            robot.act(HERE, people)
        return STEPS

    def step_orca() -> int:
        for positions, paces in states:
            simulator = new_simulator(DT, 1.5, 0.35, 1.5)
            simulator.set_agent_pref_velocity(simulator.add_agent(HERE), (1.5, 0.0))
            for position, pace in zip(positions, paces, strict=True):
                simulator.set_agent_velocity(simulator.add_agent(position), pace)
            simulator.do_step()
            simulator.get_agent_velocity(0)
        return STEPS

    name = "noisy and anonymous" if anonymous else "with identities"
    return race(f"Decision among {PEOPLE} people, {name}", decide, step_orca)


if __name__ == "__main__":
    print_table(map(compare, (False, True)), "Decisions per second", "pyrvo")
