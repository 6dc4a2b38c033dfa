"""Copies of one task: the state that single and vector environments share."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.grid import BLOCKED, FIRST_DIAGONAL, MOVES, UNSEEN
from sidestep.core.random import derive_seed
from sidestep.envs.stepping import EPISODE, RESULT, RULES, Copies, Shared, advance
from sidestep.envs.tasks import TASKS, Task
from sidestep.jit.kernels import Array, new_record
from sidestep.render.still import still_frame
from sidestep.world.crowd import mover_cells

Observation = dict[str, Array]

MAX_COPIES = 2**20
MAX_BYTES = 2**32  # of all copies' state and observations together
RENDERING: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 10}


def new_task(name: str, render_mode: str | None, settings: dict[str, Any]) -> Task:
    if render_mode is not None:
        checks.one_of(render_mode, "render_mode", RENDERING["render_modes"])
    return TASKS[checks.one_of(name, "task", TASKS)](**settings)


def refuse_options(options: dict[str, Any] | None) -> None:
    if options:
        raise SidestepError(f"unknown reset options {list(options)}: settings go to `make`")


class Batch:
    def __init__(self, task: Task, count: int) -> None:
        checks.whole_number(count, "num_envs", 1, MAX_COPIES)
        self.task, self.copies = task, _copy(task, count)
        self._arguments = tuple(_share(task)), tuple(self.copies)
        copies, farthest = self.copies, max(task.simulation.map.size)
        parts = {
            "goal": (copies.goal, -farthest, farthest),
            "intents": (copies.intents_seen, 0, 1),
            "movers": (copies.movers_seen, 0, 1),
            "position": (copies.position, 0, farthest),
            "walls": (copies.walls_seen, UNSEEN, BLOCKED),
        }
        self.observations = {name: rows for name, (rows, _, _) in parts.items() if rows.size}
        self.observation_space: spaces.Space[Any] = spaces.Dict(
            {
                name: spaces.Box(low, high, rows.shape[1:], rows.dtype.type)
                for name, (rows, low, high) in parts.items()
                if rows.size
            }
        )

    def seed(self, copy: int, seed: int | None, rng: np.random.Generator) -> None:
        """Its episodes will have the movers of `Simulation(seed=seed)`'s trips, in order.

        Without a seed a copy goes on to its next episode, or if it has had none, takes `rng`'s.
        """
        episode = self.copies.episodes[copy]
        if seed is not None or not episode["begun"]:
            seed = int(rng.integers(2**63)) if seed is None else seed
            episode["seed"], episode["begun"] = derive_seed(seed, "world"), 0

    def advance(self) -> None:
        """Carry out `copies.actions`."""
        advance(*self._arguments)

    def observation(self, copy: int) -> Observation:
        return {name: rows[copy].copy() for name, rows in self.observations.items()}

    def require_reset(self) -> None:
        if not self.copies.episodes["begun"].all():
            raise SidestepError("no episode has begun: call `reset` first")

    def frame(self, copy: int) -> NDArray[np.uint8]:
        episode, simulation = self.copies.episodes[copy], self.task.simulation
        crowd = simulation.world.crowd._replace(movers=self.copies.movers[copy])
        goals = self.task.goals[episode["first_goal"] :][: episode["goal_count"]].tolist()
        position = self.copies.position[copy].tolist()
        return still_frame(simulation.map.blocked, position, goals, mover_cells(crowd))


def _share(task: Task) -> Shared:
    walls, crowd, habits, sensor, sight, _ = task.simulation.world
    rules = new_record(
        RULES,
        **{f"{name}_reward": value for name, value in task.rewards._asdict().items()},
        first_move=MOVES.index(task.moves[0]),
        max_steps=task.max_steps,
        draws_goal=task.draws_goal,
        end_on_collision=task.end_on_collision,
        occlusion=sensor.occlusion,
        announce=sensor.announce,
        habit=habits.choice,
    )
    return Shared(
        np.array([rules]),
        walls,
        crowd.habitat,
        habits.slopes,
        task.starts,
        task.goals,
        sight.movers,
    )


def _copy(task: Task, count: int) -> Copies:
    _, crowd, _, sensor, sight, _ = task.simulation.world
    planes = FIRST_DIAGONAL if len(crowd.movers) else 0
    episode = np.zeros((), EPISODE)
    episode["crowd"] = crowd.state
    one = Copies(
        actions=np.zeros((), np.int64),
        episodes=episode,
        results=np.zeros((), RESULT),
        movers=crowd.movers,
        occupants=crowd.occupants,
        walls_seen=sight.cells,
        movers_seen=np.zeros((planes, *sight.cells.shape), np.int8),
        intents_seen=np.zeros((planes if sensor.announce else 0, *sight.cells.shape), np.int8),
        position=np.zeros(2, np.int32),
        goal=np.zeros(2, np.int32),
    )
    room = MAX_BYTES // sum(array.nbytes for array in one)
    if count > room:
        raise SidestepError(f"{count:,} copies are past the limit of 4 GiB, which holds {room:,}")
    return Copies(*(np.repeat(array[None], count, axis=0) for array in one))
