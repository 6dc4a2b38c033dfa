"""Gymnasium environments on the simulator's kernels. Importing this package registers them.

`tasks` describes each one: its actions, observations, rewards and endings.
"""

import gymnasium

from sidestep.envs.baseline import Baseline
from sidestep.envs.tasks import TASKS

__all__ = ["Baseline"]

for _task in TASKS:
    gymnasium.register(
        f"Sidestep/{_task}-v0",
        entry_point="sidestep.envs.single:GridEnv",
        vector_entry_point="sidestep.envs.vector:GridVectorEnv",
        kwargs={"task": _task},
    )
