"""Many environments, stepped together."""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.envs.batch import Batch, Observation, as_options
from sidestep.envs.conventions import RENDERING, Conventions, as_gymnasium_seed, as_render_mode
from sidestep.envs.pool import TaskPool
from sidestep.envs.stepping import IDLE, RESTART
from sidestep.jit.kernels import Array
from sidestep.simulation.stepped_world import MAX_NUMBER

Seeds = int | Sequence[int | None] | None
MODES = tuple(mode.value for mode in AutoresetMode)


class GridVectorEnv(Conventions, VectorEnv[Observation, Array, Array]):
    """Copies of a `GridEnv`. It gives what a `SyncVectorEnv` of them would, seed for seed.

    Args:
        autoreset_mode: Any of Gymnasium's three. By default a copy whose episode has ended
            ignores its next action, and returns its next episode's first observation.
        max_episode_steps: A further limit, as `gymnasium.make` would add to each copy.
    """

    def __init__(
        self,
        task: str,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        pool = TaskPool(task, **settings)
        self.task, self.render_mode = pool.sample, as_render_mode(render_mode)
        if max_episode_steps is not None:
            limit = checks.whole_number(max_episode_steps, "max_episode_steps", 1, MAX_NUMBER)
            pool.max_steps = min(limit, pool.max_steps)
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self._mode = AutoresetMode(checks.one_of(mode, "autoreset_mode", MODES))
        self.metadata = {**RENDERING, "autoreset_mode": self._mode}
        self.batch, self.num_envs = Batch(pool, num_envs), int(num_envs)
        self.single_observation_space = self.batch.observation_space
        self.single_action_space = Discrete(len(self.task.moves))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._every_copy = np.ones(self.num_envs, bool)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Copy `i` takes `seed + i`, or `seed[i]`.

        The option `reset_mask` picks the copies. `start` and `goal` hold for this episode of each.
        """
        ends, seeds = as_options(options, "reset_mask"), self._seeds(seed)
        mask = checks.as_array(ends.pop("reset_mask", self._every_copy), "reset_mask")
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise SidestepError(f"reset_mask must be {self.num_envs} booleans")
        if not mask.all():
            self.batch.require_reset()
        super().reset(seed=seeds[0])
        own_seed = self._seed_of_new_generator()
        is_first = not self.batch.copies.episodes["begun"][0]
        if own_seed is not None and (seed is None or is_first):
            seeds = [own_seed + copy if one is None else one for copy, one in enumerate(seeds)]
        self.batch.restart({copy: seeds[copy] for copy in np.flatnonzero(mask).tolist()}, ends)
        return self._observations(), self._info(mask)

    def step(self, actions: Array) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        actions, results = self._checked(actions), self.batch.copies.results
        self.batch.require_reset()
        if self._mode is AutoresetMode.DISABLED and self._ended().any():
            raise SidestepError("an episode has ended: `reset` it first, with `reset_mask`")
        self._advance(actions)
        scores = results["reward"].copy(), results["terminated"].copy(), results["truncated"].copy()
        finals = self._restart_ended() if self._mode is AutoresetMode.SAME_STEP else {}
        return self._observations(), *scores, self._info(self._every_copy) | finals

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        if self.render_mode is None:
            return None
        self.batch.require_reset()
        return tuple(map(self.batch.frame, range(self.num_envs)))

    def _seeds(self, seed: Any) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed := checks.plain(seed), list):
            first = as_gymnasium_seed(seed)
            return list(range(first, first + self.num_envs))
        if len(seed) != self.num_envs:
            raise SidestepError(f"{self.num_envs} copies need as many seeds, not {len(seed)}")
        return [None if one is None else as_gymnasium_seed(one) for one in seed]

    def _checked(self, actions: Any) -> Array:
        array, count = checks.whole_array(actions, "actions"), len(self.task.moves)
        is_whole = array.shape == (self.num_envs,) and array.dtype.kind in "iu"
        if not is_whole or array.min() < 0 or array.max() >= count:
            raise SidestepError(
                f"actions must be {self.num_envs} whole numbers from 0 to {count - 1}, "
                f"not {reprlib.repr(actions)}"
            )
        return array

    def _advance(self, actions: Array) -> None:
        self.batch.copies.actions[:] = actions
        self.batch.advance()

    def _ended(self) -> Array:
        results = self.batch.copies.results
        return results["terminated"] | results["truncated"]  # type: ignore[no-any-return]

    def _restart_ended(self) -> dict[str, Any]:
        """Return the entries of `info` that tell how those episodes ended."""
        ended = self._ended()
        if not ended.any():
            return {}
        last = np.full(self.num_envs, None, object)
        for copy in np.flatnonzero(ended).tolist():
            last[copy] = self.batch.observation(copy)
        finals = {"final_obs": last, "final_info": self._info(ended)}
        self._advance(np.where(ended, RESTART, IDLE))
        return finals | {f"_{name}": ended.copy() for name in finals}

    def _observations(self) -> Observation:
        return {name: rows.copy() for name, rows in self.batch.observations.items()}

    def _info(self, mask: Array) -> dict[str, Any]:
        info = {}
        for name in ("collided", "is_success"):
            info[name], info[f"_{name}"] = self.batch.copies.results[name] & mask, mask.copy()
        return info
