"""Train Stable-Baselines3's PPO in Sidestep/Crowd-v0, and compare it with Sidestep's agents.

Needs `pip install stable-baselines3`.
"""

import argparse
import time

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import sidestep

WORLD = {
    "map": "arena:16x16",
    "random_trips": True,
    "movers": 24,
    "habit": "steady",
    "sight": 3,
    "max_steps": 100,
}
TEST_SEEDS = range(1000, 1010)  # training uses seeds 0 to 63


def new_env() -> gymnasium.Env:
    # A reward for nearing the goal speeds up learning.
    return gymnasium.make("sidestep.envs:Sidestep/Crowd-v0", **WORLD, rewards={"progress": 0.05})


def train(steps: int) -> PPO:
    model = PPO(
        "MultiInputPolicy",
        make_vec_env(new_env, n_envs=64, seed=0),
        learning_rate=lambda remaining: 2e-3 * remaining,
        n_steps=64,
        batch_size=512,
        n_epochs=4,
        gamma=0.95,
        gae_lambda=0.8,
        seed=0,
    )
    return model.learn(steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000, help="to train for")
    parser.add_argument("--trips", type=int, default=100, help="with each of ten seeds")
    parser.add_argument("--out", default="results/ppo", help="a new folder for the report")
    parser.add_argument("--model", default="ppo.zip", help="where to save what it learned")
    options = parser.parse_args()

    torch.set_num_threads(1)
    began = time.process_time()
    model = train(options.steps)
    print(f"PPO trained for {options.steps:,} steps in {time.process_time() - began:.0f} s of CPU.")
    model.save(options.model)

    agents = {"PPO": {"policy": model.predict}, "blind": {}, "daql": {}, "sidestep": {}}
    experiment = WORLD | {"seeds": TEST_SEEDS, "trips": options.trips, "agents": agents}
    comparison = sidestep.compare(experiment, options.out)
    print(comparison)
    print(f"Report: {comparison.folder / 'report.html'}")


if __name__ == "__main__":
    main()
