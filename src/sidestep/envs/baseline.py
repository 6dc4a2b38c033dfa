"""Sidestep's agents, acting in its environments."""

import itertools
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from sidestep.agent.navigator import Navigator
from sidestep.core.errors import SidestepError
from sidestep.core.grid import MOVES, Cell, Move
from sidestep.envs.tasks import Task
from sidestep.jit.kernels import Array


class Baseline:
    """A `Navigator` that knows the map's size and the goal, and otherwise only what it observes.

    Args:
        env: A Sidestep environment. For a vector, make a `Baseline` for each copy.
        options: Those of `Navigator`, such as `agent`.
    """

    def __init__(self, env: Any, **options: Any) -> None:
        task = getattr(getattr(env, "unwrapped", None), "task", None)
        if not isinstance(task, Task):
            raise SidestepError(f"expected a Sidestep environment, not {reprlib.repr(env)}")
        self._moves = task.moves
        self._goals = None if task.draws_goal else task.goals
        moves = 8 if MOVES[-1] in task.moves else 4
        self.navigator = Navigator(task.simulation.map.size, (0, 0), moves, **options)
        self._ids: dict[Cell, int] | None = None
        self._serials = itertools.count()

    def reset(self, observation: Mapping[str, Array], forget_map: bool = True) -> None:
        """Begin an episode from its first observation. The agent keeps what it has learned."""
        _require_parts(observation)
        drawn = observation["position"] + observation["goal"]
        self.navigator.reset((drawn if self._goals is None else self._goals).tolist(), forget_map)
        self._ids = {}

    def act(self, observation: Mapping[str, Array], info: Mapping[str, Any]) -> int:
        _require_parts(observation)
        if self._ids is None:
            raise SidestepError("no episode has begun: call the baseline's `reset` first")
        ids = {}
        for (x, y), (dx, dy) in _marks(observation, "movers").items():
            # A mover's last move leads back to where it was seen, which identifies it.
            ids[x, y] = self._ids.get((x - dx, y - dy), next(self._serials))
        self._ids = ids
        move = self.navigator.act(
            observation["position"].tolist(),
            observation["walls"],
            movers={number: cell for cell, number in ids.items()},
            intents={ids[cell]: move for cell, move in _marks(observation, "intents").items()},
            collided=info.get("collided", False),
        )
        return self._moves.index(move) if move in self._moves else 0  # a maze allows no rest


def _require_parts(observation: Any) -> None:
    if not isinstance(observation, Mapping) or not {"goal", "position", "walls"} <= {*observation}:
        raise SidestepError("a baseline needs the environment's own observation, not a wrapper's")


def _marks(observation: Mapping[str, Array], name: str) -> dict[Cell, Move]:
    """The move that each marked cell of the map has, in reading order."""
    if name not in observation:
        return {}
    left, top = (observation["position"] - len(observation["walls"]) // 2).tolist()
    marks = np.argwhere(observation[name].transpose(1, 2, 0)).tolist()
    return {(left + x, top + y): MOVES[move] for y, x, move in marks}
