"""How often the MiniGrid adapter solves MiniGrid's own tasks, under their own step limits."""

import argparse
import statistics
from collections import Counter

import gymnasium
import minigrid  # noqa: F401 (registers the tasks)

from sidestep.adapters.minigrid import BALL, EMPTY, MiniGridDriver, goal_cells

CROSSINGS = ("S9N1", "S9N2", "S9N3", "S11N5")
STATIC = (
    "FourRooms",
    *(f"{kind}Crossing{size}" for kind in ("Simple", "Lava") for size in CROSSINGS),
)
DYNAMIC = ("Dynamic-Obstacles-8x8", "Dynamic-Obstacles-16x16")


class HideBalls(gymnasium.ObservationWrapper):
    """The adapter never walks into a ball that it sees, so a blind agent must see none."""

    def observation(self, observation):
        objects = observation["image"][..., 0]
        objects[objects == BALL] = EMPTY
        return observation


def play(env: gymnasium.Env, driver: MiniGridDriver, seed: int) -> str:
    observation, _ = env.reset(seed=seed)
    driver.reset(goal_cells(env))
    while True:
        action = driver.act(observation, env.unwrapped.agent_pos)
        observation, reward, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            return "solved" if reward > 0 else "crashed" if terminated else "timed out"


def score(task: str, agent: str, seeds: range, sees_balls: bool = True) -> None:
    env = gymnasium.make(f"MiniGrid-{task}-v0")
    env, driver = env if sees_balls else HideBalls(env), MiniGridDriver((1, 1), agent=agent)
    episodes = [(play(env, driver, seed), env.unwrapped.step_count) for seed in seeds]
    endings = Counter(ending for ending, _ in episodes)
    steps = [count for ending, count in episodes if ending == "solved"] or [0]
    name = agent if sees_balls else f"{agent}, shown no balls"
    print(
        f"| {task} | {name} | {endings['solved']} | {endings['crashed']} | {endings['timed out']} "
        f"| {statistics.mean(steps):.1f} | {max(steps)} of {env.unwrapped.max_steps} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=500)
    seeds = range(parser.parse_args().seeds)
    print("| Task | Agent | Solved | Lava or collision | Timed out | Mean steps | Most steps |")
    print("| --- " * 7 + "|")
    for task in STATIC:
        score(task, "sidestep", seeds)
    for task in DYNAMIC:
        score(task, "sidestep", seeds)
        score(task, "blind", seeds)
        score(task, "blind", seeds, sees_balls=False)


if __name__ == "__main__":
    main()
