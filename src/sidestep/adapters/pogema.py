"""Driving POGEMA's agents: one independent navigator each, with no communication."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sidestep.agent.navigator import Navigator
from sidestep.core import checks
from sidestep.core.errors import SidestepError, Unreachable
from sidestep.core.grid import Cell
from sidestep.core.limits import MAX_SEED

ACTIONS = {(0, 0): 0, (0, -1): 1, (0, 1): 2, (-1, 0): 3, (1, 0): 4}
NEEDED = ("obstacles", "agents", "xy", "target_xy")
MAX_SIZE = 4095


class PogemaAgents:
    """A policy for a POGEMA environment made with `observation_type="POMAPF"` or `"MAPF"`.

    Args:
        size: The map's longest side, or more. An agent is not told where on the map it starts.
        seed: Agent number i gets `seed + i`.
        settings: Passed to each `Navigator`.
    """

    def __init__(self, size: int, seed: int = 0, **settings: Any) -> None:
        self.size = checks.whole_number(size, "size", 1, MAX_SIZE)
        self.seed, self.settings = checks.as_seed(seed), settings
        self.navigators: list[Navigator] = []
        self._goals: dict[int, Cell] = {}

    def reset_states(self) -> None:
        """Call this before each episode. Maps are forgotten; how others move is not."""
        self._goals.clear()

    def act(self, observations: Sequence[Mapping[str, Any]]) -> list[int]:
        """POGEMA's action for each agent, from that agent's own observation alone."""
        if not all(isinstance(o, Mapping) and all(k in o for k in NEEDED) for o in observations):
            raise SidestepError(
                'expected a dictionary for each agent: use GridConfig(observation_type="POMAPF")'
            )
        return [self._act(number, observation) for number, observation in enumerate(observations)]

    def _act(self, number: int, observation: Mapping[str, Any]) -> int:
        x, y = position = self._cell(observation["xy"])
        goal = self._cell(observation["target_xy"])
        if number == len(self.navigators):
            side, seed = 2 * self.size + 1, (self.seed + number) % MAX_SEED
            self.navigators.append(Navigator((side, side), goal, seed=seed, **self.settings))
        navigator = self.navigators[number]
        if self._goals.get(number) != goal:  # a new episode, or a new target in a lifelong one
            navigator.reset(goal, forget_map=number not in self._goals)
            self._goals[number] = goal
        if position == goal:
            return ACTIONS[0, 0]
        view = np.asarray(observation["obstacles"]).astype(np.int8)
        offsets = np.argwhere(observation["agents"]) - len(view) // 2
        others = [(x + dx, y + dy) for dy, dx in offsets.tolist() if dx or dy]
        try:
            return ACTIONS[navigator.act(position, view=view, movers=others)]
        except Unreachable:
            return ACTIONS[0, 0]

    def _cell(self, offset: Any) -> Cell:
        """POGEMA gives (row, column) from the agent's start, which is the costmap's centre."""
        row, column = checks.whole_pair(offset, "a position")
        if max(abs(row), abs(column)) >= self.size:
            raise SidestepError(f"the map is larger than size={self.size}")
        return self.size + column, self.size + row
