"""Train Stable-Baselines3's PPO in Sidestep/Crowd-v0, and score it beside Sidestep's agents.

Needs `pip install stable-baselines3`.
"""

import argparse
import time

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from sidestep.envs import Baseline

SETTINGS = {"movers": 24, "habit": "steady", "max_steps": 100}
FIRST_TEST_SEED = 1_000_000  # training uses seeds from 0


def new_env(**changes) -> gymnasium.Env:
    return gymnasium.make("Sidestep/Crowd-v0", **SETTINGS, **changes)


class Trained:
    """A policy with the two methods of a `Baseline`."""

    def __init__(self, steps: int) -> None:
        # A reward for nearing the goal speeds up learning. Scoring goes without it.
        envs = make_vec_env(lambda: new_env(rewards={"progress": 0.05}), n_envs=64, seed=0)
        self.model = PPO(
            "MultiInputPolicy",
            envs,
            learning_rate=lambda remaining: 2e-3 * remaining,
            n_steps=64,
            batch_size=512,
            n_epochs=4,
            gamma=0.95,
            gae_lambda=0.8,
            seed=0,
        )
        self.model.learn(steps)

    def reset(self, observation) -> None:
        pass

    def act(self, observation, info) -> int:
        return int(self.model.predict(observation, deterministic=True)[0])


def score(name: str, agent, trips: int) -> None:
    """Every agent gets the same seeds, and so the same starts, goals and movers."""
    env, rows = new_env(), []
    for seed in range(FIRST_TEST_SEED, FIRST_TEST_SEED + trips):
        observation, info = env.reset(seed=seed)
        agent.reset(observation)
        total, steps, collisions, ended = 0.0, 0, 0, False
        while not ended:
            action = agent.act(observation, info)
            observation, reward, terminated, truncated, info = env.step(action)
            total, steps, collisions = total + reward, steps + 1, collisions + info["collided"]
            ended = terminated or truncated
        arrived = info["is_success"]
        rows.append((arrived, arrived and not collisions, collisions, steps, total))
    print(f"| {name} | " + " | ".join(f"{mean:.3f}" for mean in np.mean(rows, axis=0)) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000, help="to train for")
    parser.add_argument("--trips", type=int, default=1000, help="to score on")
    options = parser.parse_args()

    torch.set_num_threads(1)
    began = time.process_time()
    policy = Trained(options.steps)
    print(f"PPO trained for {options.steps:,} steps in {time.process_time() - began:.0f} s of CPU.")

    print("| Agent | Arrived | With no collision | Collisions a trip | Steps | Return |")
    print("| --- " * 6 + "|")
    score("PPO", policy, options.trips)
    for name in ("blind", "q-learning", "daql", "sidestep"):
        score(name, Baseline(new_env(), agent=name), options.trips)


if __name__ == "__main__":
    main()
