"""Steps a second on one core, beside MiniGrid-Dynamic-Obstacles-16x16-v0.

Every environment comes from `gymnasium.make` or `make_vec` with its defaults, takes random actions
drawn beforehand, and is reset as its episodes end.
"""

import gymnasium
import numpy as np
from timing import Work, print_table, race

from sidestep import Navigator, Simulation
from sidestep.reproduce.double_action.study import Study
from sidestep.reproduce.double_action.trial import Trial
from sidestep.world.generators import arena

PEER, CROWD = "minigrid:MiniGrid-Dynamic-Obstacles-16x16-v0", "sidestep.envs:Sidestep/Crowd-v0"
COPIES = 256
SIDE, TRIPS = 21, 100


def crossing(compiled: bool) -> Work:
    """From corner to corner of an open square, among movers that act at random."""
    start, goal = (0, 0), (SIDE - 1, SIDE - 1)
    simulation, navigator = Simulation(arena(SIDE, SIDE), 50), Navigator((SIDE, SIDE), goal)

    def run() -> int:
        return sum(trip.steps for trip in simulation.run(navigator, [(start, goal)] * TRIPS))

    def step_by_hand() -> int:
        steps = 0
        for number in range(TRIPS):
            simulation.begin(start, number)
            navigator.reset(goal, forget_map=True)
            while simulation.position != goal:
                simulation.step(navigator.act(**simulation.observe()))
                steps += 1
        return steps

    return run if compiled else step_by_hand


def learning() -> int:
    """A whole run of the paper's experiment, from an empty table, set-up included."""
    study = Study()
    trial = Trial(study.setting("daql", 1.0, 50), 0, study.episodes)
    while not trial.finished:
        trial.advance()
    return int(trial.trips["steps"].sum())


def single(name: str, steps: int) -> Work:
    env = gymnasium.make(name)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=steps).tolist()

    def work() -> int:
        env.reset(seed=0)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    return work


def vector(copies: int, steps: int, **settings: object) -> Work:
    env = gymnasium.make_vec(CROWD, copies, **settings)
    actions = np.random.default_rng(0).integers(env.single_action_space.n, size=(steps, copies))

    def work() -> int:
        env.reset(seed=0)
        for row in actions:
            env.step(row)
        return actions.size

    return work


def main() -> None:
    peer = single(PEER, 1000)
    jobs = (
        ("The default navigator among 50 movers, by `Simulation.run`", crossing(compiled=True)),
        ("The same, by `observe`, `act` and `step`", crossing(compiled=False)),
        ("DAQL learning in the paper's arena, 50 movers", learning),
        ("One Gymnasium environment, 16 x 16 with 8 movers", single(CROWD, 30_000)),
        (f"{COPIES} such environments as a vector", vector(COPIES, 2000)),
    )
    print_table((race(name, work, peer) for name, work in jobs), "Steps a second", "MiniGrid's")


if __name__ == "__main__":
    main()
