import math

import numpy as np

from sidestep import Simulation


class Chases:
    def move(self, mover, rng):
        self.saw = mover.agent
        x, y = mover.cell
        return min(mover.open_moves, key=lambda to: math.dist((x + to[0], y + to[1]), mover.agent))


def test_a_habit_sees_the_agent_and_can_hunt_it_down():
    habit, collisions = Chases(), 0
    simulation = Simulation(np.zeros((7, 12), bool), 1, habit)
    simulation.begin((9, 2))
    for move in [(1, 0), (0, 1)] + [(0, 0)] * 12 + [(-1, 0), (0, -1), (1, 0), (0, 1)]:
        assert habit.saw == simulation.position
        collisions += simulation.step(move)
    assert collisions >= 2
