"""Steps a second on one core, beside MiniGrid-Dynamic-Obstacles-16x16-v0.

Every environment comes from `gymnasium.make` or `make_vec` with its defaults, takes random actions
drawn beforehand, and is reset as its episodes end.
"""

import sys

import gymnasium
import minigrid  # noqa: F401 (registers the peer)
import numpy as np
from timing import Work, print_table, race

from sidestep.reproduce.double_action.study import Study
from sidestep.reproduce.double_action.trial import Trial

PEER, CROWD = "MiniGrid-Dynamic-Obstacles-16x16-v0", "sidestep.envs:Sidestep/Crowd-v0"
COPIES = 256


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


def vector(name: str, steps: int) -> Work:
    env = gymnasium.make_vec(name, COPIES)
    actions = np.random.default_rng(0).integers(env.single_action_space.n, size=(steps, COPIES))

    def work() -> int:
        env.reset(seed=0)
        for row in actions:
            env.step(row)
        return actions.size

    return work


def main() -> None:
    peer = single(PEER, 1000)
    jobs = (
        ("DAQL learning in the paper's arena, 50 movers", learning, 300),
        ("One Gymnasium environment, 16 x 16 with 8 movers", single(CROWD, 30_000), 20),
        (f"{COPIES} such environments as a vector", vector(CROWD, 2000), 500),
    )
    rows = (race(name, work, peer, target) for name, work, target in jobs)
    sys.exit(not print_table(rows, "Steps a second", "MiniGrid's"))


if __name__ == "__main__":
    main()
