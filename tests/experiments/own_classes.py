"""Classes as a user would write them beside an experiment."""

import os
import random
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np


class Walker:
    """A whole agent for open arenas. It dawdles at random, and less as it gains experience."""

    def __init__(self, dawdle=0.5):
        self.dawdle, self.trips = dawdle, 0
        self.rests, self.turns = random.random, np.random.rand

    def reset(self, goal, forget_map=False):
        self.goal, self.trips = goal, self.trips + 1

    def act(self, position, **_):
        if self.rests() < self.dawdle / self.trips:
            return 0, 0
        dx, dy = np.sign(np.subtract(self.goal, position))
        return (dx, 0) if dx and (not dy or self.turns() < 0.5) else (0, dy)


class Held(Walker):
    """From seed 2 on, it stops before its fourth trip for as long as the file `hold` exists."""

    def __init__(self, seed, signals):
        super().__init__()
        self.seed, self.signals = seed, Path(signals)
        self.rests = self.turns = np.random.default_rng(seed).random

    def reset(self, goal, forget_map=False):
        super().reset(goal)
        if self.trips == 3:
            time.sleep(0.3 * (self.signals / "hold").exists())  # so that a part is handed over
        if self.trips == 4:
            (self.signals / f"at-{self.seed}-{os.getpid()}").touch()
            while self.seed >= 2 and (self.signals / "hold").exists():
                time.sleep(0.02)


class Endless(Walker):
    def __init__(self, signals):
        super().__init__()
        self.signals = Path(signals)

    def reset(self, goal, forget_map=False):
        super().reset(goal)
        if self.trips > 1:
            (self.signals / "beat").touch()
            time.sleep(0.02)


class Clumsy(Walker):
    def __init__(self, how):
        super().__init__()
        self.how = how

    def act(self, position, **seen):
        if self.trips < 3:
            return super().act(position, **seen)
        return os._exit(1) if self.how == "dies" else 1 / 0


@dataclass
class Greedy:
    """An avoider that looks one move ahead."""

    fear: float = 0

    def choose(self, situation):
        cost, risk = situation.cost_to_go, situation.risk
        return min(cost, key=lambda move: cost[move] + self.fear * risk[move])


@dataclass
class Still:
    """A habit, and a predictor that is right about it."""

    weight: float = 1.0

    def move(self, mover, rng):
        return 0, 0

    def predict(self, mover):
        return {(0, 0): self.weight}


class Manhattan:
    """An explorer for open arenas."""

    def cost_to_go(self, believed, goals):
        y, x = np.indices(believed.shape)
        return abs(x - goals[0][0]) + abs(y - goals[0][1])
