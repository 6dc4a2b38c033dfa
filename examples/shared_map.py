"""How much sooner does a fleet learn a maze, and deliver, with one map than with a map each?

    python examples/shared_map.py

Distance-and-Frequency's paper ends by proposing agents that share what they learn. Here every
agent has one delivery to make in a maze that nobody has seen, and then goes on to others. Agents
with a map each run in copies of the maze, so they never even have to wait for one another.
"""

import argparse

import numpy as np

import sidestep
from sidestep.world.generators import maze

SIGHT, LEARNED, MOST_STEPS = 2, 0.9, 20_000


def learn_and_deliver(world: sidestep.Map, agents: int, seed: int) -> tuple[int, float]:
    """The steps until 90% of the maze is known, and the mean steps of the first deliveries."""
    simulation = sidestep.FleetSimulation(world, agents, sight=SIGHT, seed=seed)
    fleet, learned, deliveries = simulation.new_fleet(effort=0.25), None, []
    for _ in simulation.play(fleet, MOST_STEPS):
        ended = simulation.errands.ended
        deliveries += ended["steps"][ended["number"] < agents].tolist()
        if learned is None and (fleet.believed_map >= 0).mean() >= LEARNED:
            learned = simulation.steps
        if learned is not None and len(deliveries) == agents:
            return learned, float(np.mean(deliveries))
    raise SystemExit(f"the maze was not learned in {MOST_STEPS} steps")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--side", type=int, default=41)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    mazes = [maze(options.side, options.side, seed) for seed in range(options.seeds)]
    print("| Agents | Steps to learn 90% of the maze | Steps of a first delivery |")
    print("| --- | --- | --- |")
    alone = [learn_and_deliver(world, 1, seed) for seed, world in enumerate(mazes * 4)]
    print("| Any number, with a map each | {:.0f} | {:.0f} |".format(*np.mean(alone, axis=0)))
    for agents in (2, 4, 8, 16, 32, 64):
        runs = [learn_and_deliver(world, agents, seed) for seed, world in enumerate(mazes)]
        print("| {}, with one map | {:.0f} | {:.0f} |".format(agents, *np.mean(runs, axis=0)))


if __name__ == "__main__":
    main()
