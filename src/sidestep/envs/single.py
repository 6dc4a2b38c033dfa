"""One environment."""

import operator
import reprlib
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.envs.batch import RENDERING, Batch, Observation, new_task, refuse_options
from sidestep.envs.stepping import RESTART


class GridEnv(gymnasium.Env[Observation, Any]):
    """One of `tasks.TASKS`, which take the `settings` and describe the rules.

    `info` says whether the step `collided`, and whether it `is_success`: it reached a goal.
    """

    metadata = RENDERING

    def __init__(self, task: str, render_mode: str | None = None, **settings: Any) -> None:
        self.task, self.render_mode = new_task(task, render_mode, settings), render_mode
        self._batch, self._under_way = Batch(self.task, 1), False
        self.observation_space = self._batch.observation_space
        self.action_space = gymnasium.spaces.Discrete(len(self.task.moves))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        refuse_options(options)
        super().reset(seed=None if seed is None else checks.as_seed(seed))
        self._batch.seed(0, seed, self.np_random)
        observation, *_, info = self._advance(RESTART)
        return observation, info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < len(self.task.moves):
            raise SidestepError(
                f"an action must be a whole number from 0 to {len(self.task.moves) - 1}, "
                f"not {reprlib.repr(action)}"
            )
        if not self._under_way:
            raise SidestepError("no episode is under way: call `reset` first")
        return self._advance(number)

    def render(self) -> NDArray[np.uint8] | None:
        if self.render_mode is None:
            return None
        self._batch.require_reset()
        return self._batch.frame(0)

    def _advance(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        batch.copies.actions[0] = action
        batch.advance()
        reward, terminated, truncated, collided, is_success = batch.copies.results.item(0)
        self._under_way = not (terminated or truncated)
        info = {"collided": collided, "is_success": is_success}
        return batch.observation(0), reward, terminated, truncated, info
