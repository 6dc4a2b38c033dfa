"""The share of POGEMA's agents that arrive: Sidestep's navigators beside POGEMA's own A*.

Run it in an environment with pogema==1.4.0. Every episode gets new agents, which know nothing.
"""

import argparse

import numpy as np
from pogema import BatchAStarAgent, GridConfig, pogema_v0

from sidestep.adapters.pogema import PogemaAgents

SIZE = 32
TARGETS = {16: 0.99, 32: 0.96, 64: 0.85}


def arrivals(policy, agents: int, seed: int) -> float:
    config = GridConfig(
        size=SIZE,
        density=0.3,
        num_agents=agents,
        obs_radius=5,
        max_episode_steps=128,
        seed=seed,
        observation_type="POMAPF",
    )
    env = pogema_v0(config)
    observations, _ = env.reset()
    while True:
        observations, _, terminated, truncated, infos = env.step(policy.act(observations))
        if all(terminated) or all(truncated):
            return infos[0]["metrics"]["ISR"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--agents", type=int, nargs="+", choices=TARGETS, default=TARGETS)
    options = parser.parse_args()
    seeds = range(options.seeds)
    print("| Agents | POGEMA's A* | Sidestep | Target |\n| --- | --- | --- | --- |")
    for agents in options.agents:
        peer = [arrivals(BatchAStarAgent(), agents, seed) for seed in seeds]
        ours = [arrivals(PogemaAgents(SIZE, 100 * seed), agents, seed) for seed in seeds]
        error = np.std(ours, ddof=1) / np.sqrt(len(ours))
        shares = f"{np.mean(peer):.3f} | {np.mean(ours):.3f} ± {error:.3f}"
        print(f"| {agents} | {shares} | {TARGETS[agents]} |", flush=True)


if __name__ == "__main__":
    main()
