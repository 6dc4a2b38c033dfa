"""A PettingZoo parallel environment on the fleet's simulator: many agents on endless errands.

Actions number the moves: rest, up, right, down, left, then the diagonals clockwise from up-right.
With `turning` they are rest, a step ahead, a quarter turn clockwise, and one anticlockwise.

An observation is a dict of new arrays. Squares are indexed `[y, x]` and centred on the agent.
    walls: A square of 0 (free), 1 (blocked) or -1 (hidden).
    agents: A square with a 1 on each other agent in sight, or with `turning` 1 plus its heading.
    movers: A square with a 1 on each mover in sight. Left out if there are none.
    position: The agent's `(x, y)`.
    goal: The `(dx, dy)` from the agent to its goal.
    heading: 0 to 3, for +x, +y, -x and -y. Only with `turning`.

No episode terminates. All agents are truncated together, after `max_steps`.
"""

import reprlib
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from sidestep.core import checks
from sidestep.core.copying import CopiesDeeply
from sidestep.core.errors import SidestepError
from sidestep.core.grid import MOVES, UNSEEN
from sidestep.core.limits import MAX_AGENTS, MAX_SEED
from sidestep.envs.conventions import RENDERING, as_gymnasium_seed, as_render_mode
from sidestep.envs.tasks import Rewards, changed_rewards, open_task_map
from sidestep.jit.kernels import Array
from sidestep.render.still import still_frame
from sidestep.simulation.fleet import FleetSimulation
from sidestep.simulation.stepped_world import MAX_NUMBER
from sidestep.world.team import AHEAD

REWARDS = Rewards(goal=1, collision=-1, step=-0.01)
Observations = dict[str, dict[str, Any]]


class FleetEnv(CopiesDeeply, ParallelEnv):  # type: ignore[misc]
    """Each agent's `info` says whether it `collided`, whom it `hit`, and whether it `arrived`.

    Args:
        map: A `Map`, an array of walls, a file or a generated map. By default, 16 x 16 and open.
        rewards: Changes to 1 for a `goal`, -1 for a `collision` with an agent or a mover, -0.01
            for a `step`, times its terrain's cost, and 0 for each cell of `progress`.
        settings: Those of `FleetSimulation`, such as `movers`, `turning`, `late` and `places`.

    Attributes:
        simulation: The present episode's true world.
    """

    metadata: ClassVar[dict[str, Any]] = RENDERING | {"name": "sidestep_fleet_v0"}

    def __init__(
        self,
        map: Any = None,
        agents: int = 8,
        *,
        moves: int = 4,
        sight: int = 3,
        max_steps: int = 256,
        rewards: Mapping[str, float] | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        for name in sorted(settings.keys() & {"jobs", "backlog", "announce", "anonymous", "seed"}):
            raise SidestepError(
                f"the environment takes no `{name}`" + ": `reset` does" * (name == "seed")
            )
        world = open_task_map(np.zeros((16, 16), bool) if map is None else map)
        count = checks.whole_number(agents, "agents", 1, MAX_AGENTS)
        self.max_steps = checks.whole_number(max_steps, "max_steps", 1, MAX_NUMBER - 1)
        self._settings: dict[str, Any] = dict(settings, world=world, agents=count, sight=sight)
        self._settings["max_steps"] = self.max_steps + 1  # so that no errand is given up
        self.simulation, self._rng = FleetSimulation(**self._settings), np.random.default_rng()
        self.rewards = changed_rewards(REWARDS, {} if rewards is None else rewards)
        self.render_mode, self.agents = as_render_mode(render_mode), list[str]()
        self.possible_agents = [f"agent_{number}" for number in range(count)]
        turning = self.simulation.headings is not None
        self._moves = _moves_by_heading(checks.move_count(moves), turning)
        self.action_spaces = {
            name: spaces.Discrete(self._moves.shape[1]) for name in self.possible_agents
        }
        self.observation_spaces = {name: self._new_space() for name in self.possible_agents}
        self.state_space = spaces.Box(0, 4, (4, *world.blocked.shape), np.int8)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, dict[str, Any]]]:
        if seed is not None:
            self._rng = np.random.default_rng(as_gymnasium_seed(seed))
        self.simulation = FleetSimulation(**self._settings, seed=int(self._rng.integers(MAX_SEED)))
        self.agents = list(self.possible_agents)
        return self._observe(), self._infos(np.zeros(len(self.agents), bool))

    def step(self, actions: Mapping[str, Any]) -> tuple[Any, ...]:
        """Every agent needs an action."""
        simulation, names = self.simulation, self.agents
        moves = self._choices()[np.arange(len(names)), self._numbers(actions)]
        before, goals = simulation.positions, simulation.errands.goals.copy()
        simulation.step(moves)
        arrived = np.zeros(len(names), bool)
        arrived[[agent for agent, *_ in simulation.errands.served]] = True
        (x, y), costs = simulation.positions.T, simulation.stage.costs
        progress = np.hypot(*(goals - before).T) - np.hypot(*(goals - simulation.positions).T)
        terms = arrived, simulation.hit, np.ones(len(x)) if costs is None else costs[y, x], progress
        rewards = dict(zip(names, np.dot(self.rewards, terms).tolist(), strict=True))
        observations, infos = self._observe(), self._infos(arrived)
        is_over = simulation.steps >= self.max_steps
        terminations, truncations = dict.fromkeys(names, False), dict.fromkeys(names, is_over)
        self.agents = [] if is_over else names
        return observations, rewards, terminations, truncations, infos

    def actions_of(self, fleet: Any) -> dict[str, int]:
        """What a fleet would do now. `env.simulation.new_fleet()` makes one for this episode."""
        moves = np.asarray(fleet.act(**self.simulation.observe()))
        matches = (self._choices() == moves[:, None]).all(axis=2)
        if not matches.any(axis=1).all():
            raise SidestepError("the fleet made a move that is no action of this environment")
        return dict(zip(self.agents, matches.argmax(axis=1).tolist(), strict=True))

    def state(self) -> NDArray[np.int8]:
        """The whole map, as planes `[y, x]` of walls, agents, movers and goals."""
        simulation = self.simulation
        planes = np.zeros(self.state_space.shape, np.int8)
        planes[0], movers = simulation.map.blocked, simulation.mover_cells
        _, agents_plane, movers_plane, goals_plane = planes.swapaxes(1, 2)  # as [x, y]
        marks = 1 if simulation.headings is None else 1 + simulation.headings
        agents_plane[*simulation.positions.T] = marks
        movers_plane[*movers.T] = goals_plane[*simulation.errands.goals.T] = 1
        return planes

    def render(self) -> NDArray[np.uint8] | None:
        if self.render_mode is None:
            return None
        agents, movers, goals = (np.argwhere(plane)[:, ::-1].tolist() for plane in self.state()[1:])
        return still_frame(self.simulation.map.blocked, agents, goals, movers)

    def _choices(self) -> Array:
        """`[agent, action]`: the move that it stands for."""
        if not self.agents:
            raise SidestepError("no episode is under way: call `reset` first")
        headings = self.simulation.headings
        rows = np.zeros(len(self.agents), int) if headings is None else headings
        return np.asarray(self._moves[rows])

    def _numbers(self, actions: Any) -> list[int]:
        if not isinstance(actions, Mapping):
            raise SidestepError(f"actions must be {{agent: action}}, not {reprlib.repr(actions)}")
        last = self._moves.shape[1] - 1
        return [
            checks.whole_number(actions.get(name), f"{name}'s action", 0, last)
            for name in self.agents
        ]

    def _observe(self) -> Observations:
        simulation, walls = self.simulation, self.simulation.observe()["views"]
        (x, y), side = simulation.positions.T, walls.shape[1]
        planes = np.pad(self.state()[1:3], [(0, 0), *[(side // 2, side // 2)] * 2])
        squares = sliding_window_view(planes, (side, side), (1, 2))[:, y, x]
        agents, movers = squares * (walls != UNSEEN)
        agents[:, side // 2, side // 2] = 0
        parts = {"walls": walls, "agents": agents, "movers": movers, "heading": simulation.headings}
        parts["position"] = simulation.positions.astype(np.int32)
        parts["goal"] = (simulation.errands.goals - simulation.positions).astype(np.int32)
        keys = list(self.observation_spaces[self.agents[0]])
        rows = zip(*(parts[key] for key in keys), strict=True)
        return {
            name: dict(zip(keys, row, strict=True))
            for name, row in zip(self.agents, rows, strict=True)
        }

    def _infos(self, arrived: Array) -> dict[str, dict[str, Any]]:
        hits = map(self._name_of, self.simulation.hit_by.tolist())
        return {
            name: {"collided": hit is not None, "hit": hit, "arrived": is_there}
            for name, hit, is_there in zip(self.agents, hits, arrived.tolist(), strict=True)
        }

    def _name_of(self, body: int) -> str | None:
        """The simulator numbers the agents and then the movers, and nobody as -1."""
        if body >= len(self.agents):
            return f"mover_{body - len(self.agents)}"
        return None if body < 0 else self.agents[body]

    def _new_space(self) -> spaces.Dict:
        simulation, square = self.simulation, self.simulation.stage.world.sight.cells.shape
        far = np.subtract(simulation.map.size, 1, dtype=np.int32)
        turns = simulation.headings is not None
        parts: dict[str, spaces.Space[Any]] = {
            "walls": spaces.Box(-1, 1, square, np.int8),
            "agents": spaces.Box(0, 4 if turns else 1, square, np.int8),
            "position": spaces.Box(0 * far, far, dtype=np.int32),
            "goal": spaces.Box(-far, far, dtype=np.int32),
        }
        if len(simulation.seen):
            parts["movers"] = spaces.Box(0, 1, square, np.int8)
        if turns:
            parts["heading"] = spaces.Discrete(4)
        return spaces.Dict(parts)


parallel_env = FleetEnv  # the name that PettingZoo's own modules use


def _moves_by_heading(moves: int, turning: bool) -> Array:
    if not turning:
        return np.array([MOVES[: moves + 1]])
    if moves != 4:
        raise SidestepError("agents that turn have four headings, so they need moves=4")
    return np.array([[(0, 0, 0), (*ahead, 0), (0, 0, 1), (0, 0, -1)] for ahead in AHEAD])
