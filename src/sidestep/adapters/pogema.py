"""Driving POGEMA's agents: as independent navigators, or as one fleet."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sidestep.agent.navigator import Navigator
from sidestep.core import checks
from sidestep.core.copying import CopiesDeeply
from sidestep.core.errors import SidestepError, Unreachable
from sidestep.core.grid import BLOCKED, Cell
from sidestep.core.limits import MAX_SEED
from sidestep.fleet.fleet import Fleet
from sidestep.jit.kernels import Array

Observations = Sequence[Mapping[str, Any]]

ACTIONS = {(0, 0): 0, (0, -1): 1, (0, 1): 2, (-1, 0): 3, (1, 0): 4}
MAX_SIZE = 4095


class PogemaAgents(CopiesDeeply):
    """A navigator for each agent of a POGEMA environment. They do not communicate.

    Args:
        size: The map's longest side, or more. An agent is not told where on the map it starts.
        seed: Agent number i gets `seed + i`.
        collision_system: The environment's: `priority`, `soft` or `block_both`.
        known: Give each the map. That needs `observation_type="MAPF"`; otherwise "POMAPF" will do.
        settings: Passed to each `Navigator`.
    """

    def __init__(
        self,
        size: int,
        seed: int = 0,
        *,
        collision_system: str = "priority",
        known: bool = False,
        **settings: Any,
    ) -> None:
        self.size = checks.whole_number(size, "size", 1, MAX_SIZE)
        self.seed, self.known = checks.as_seed(seed), checks.flag(known, "known")
        system = checks.one_of(
            collision_system, "collision_system", ("priority", "soft", "block_both")
        )
        self.settings: dict[str, Any] = settings | {
            "collision_system": system.replace("block_both", "strict")
        }
        self.navigators: list[Navigator] = []
        self._goals: dict[int, Cell] = {}

    def reset_states(self) -> None:
        """Call this before each episode. Navigators with no map keep how others move."""
        self._goals.clear()
        if self.known:
            self.navigators.clear()

    def act(self, observations: Observations) -> list[int]:
        """POGEMA's action for each agent, from that agent's own observation alone."""
        if self.known:
            positions, goals = _global_cells(observations)
        else:
            positions, goals = (self._cells(observations, key) for key in ("xy", "target_xy"))
        views, occupied = (_field(observations, key) for key in ("obstacles", "agents"))
        middle = views.shape[1] // 2
        occupied[:, middle, middle] = 0
        seer, rows, columns = np.nonzero(occupied)
        others = (positions[seer] + np.column_stack([columns, rows]) - middle).tolist()
        ends = np.searchsorted(seer, np.arange(len(views) + 1)).tolist()
        actions = [ACTIONS[0, 0]] * len(views)
        for number, (position, (x, y)) in enumerate(
            zip(positions.tolist(), goals.tolist(), strict=True)
        ):
            if self._goals.get(number) != (x, y):
                self._aim(number, (x, y), observations[number])
            movers = others[ends[number] : ends[number + 1]]
            try:
                move = self.navigators[number].act(position, views[number], movers)
            except Unreachable:
                continue
            actions[number] = ACTIONS[move]
        return actions

    def _aim(self, number: int, goal: Cell, observation: Mapping[str, Any]) -> None:
        if number == len(self.navigators):
            side, seed = 2 * self.size + 1, (self.seed + number) % MAX_SEED
            world = observation["global_obstacles"] if self.known else (side, side)
            self.navigators.append(Navigator(world, goal, seed=seed, **self.settings))
        elif number in self._goals:  # a new target, in a lifelong episode
            self.navigators[number].set_goal(goal)
        else:
            self.navigators[number].reset(goal, forget_map=True)
        self._goals[number] = goal

    def _cells(self, observations: Observations, key: str) -> Array:
        """POGEMA gives (row, column) from the agent's start, which is the costmap's centre."""
        offsets = _field(observations, key, np.int64)
        if abs(offsets).max() >= self.size:
            raise SidestepError(f"the map is larger than size={self.size}")
        return np.asarray(self.size + offsets[:, ::-1])


class PogemaFleet(CopiesDeeply):
    """One `Fleet` for all the agents of an environment made with `observation_type="MAPF"`.

    Only the `soft` collision system lets an agent into a cell that another is leaving. So once a
    move has been refused, the fleet plans without that.

    Args:
        known: Give it the map. Otherwise it is told only the size, and pools the agents' views.
        on_target: The environment's. With `finish`, an agent vanishes on its target.
        settings: Passed to the `Fleet`.
    """

    def __init__(self, known: bool = False, on_target: str = "finish", **settings: Any) -> None:
        self.on_target = checks.one_of(on_target, "on_target", ("finish", "nothing", "restart"))
        self.known, self.settings = checks.flag(known, "known"), settings
        self.fleet: Fleet | None = None
        self._sent_to: Array | None = None

    def reset_states(self) -> None:
        """Call this before each episode."""
        self.fleet = self._sent_to = None

    def act(self, observations: Observations) -> list[int]:
        """POGEMA's action for each agent."""
        positions, goals = _global_cells(observations)
        views = _field(observations, "obstacles")
        was_refused = self._sent_to is not None and (positions != self._sent_to).any()
        if stops_following := was_refused and "following" not in self.settings:
            self.settings["following"] = False
        if self.fleet is None or stops_following:
            self.fleet = self._new_fleet(observations[0]["global_obstacles"], views.shape[1] // 2)
        has_vanished = (positions == goals).all(axis=1) & (self.on_target == "finish")
        agents = np.flatnonzero(~has_vanished).tolist()
        given = (positions, goals) if self.known else (positions, goals, views)
        cells, targets, *seen = ({agent: rows[agent] for agent in agents} for rows in given)
        moves = self.fleet.act(cells, targets, seen[0] if seen else None)
        steps = [moves.get(agent, (0, 0)) for agent in range(len(views))]
        self._sent_to = positions + steps
        return [ACTIONS[step] for step in steps]

    def _new_fleet(self, obstacles: Array, border: int) -> Fleet:
        """With the walls that the last one saw. POGEMA's map has a border that none can enter."""
        costs, inner = np.full(obstacles.shape, np.inf), np.s_[border:-border, border:-border]
        costs[inner] = np.where(obstacles[inner], np.inf, 1) if self.known else 1
        if self.fleet is not None:
            costs[self.fleet.believed_map == BLOCKED] = np.inf
        return Fleet(costs.shape[::-1], costs=costs, **self.settings)


def _global_cells(observations: Observations) -> tuple[Array, Array]:
    keys = "global_xy", "global_target_xy"
    positions, goals = (_field(observations, key, np.int64)[:, ::-1] for key in keys)
    return positions, goals


def _field(observations: Observations, key: str, dtype: type = np.int8) -> Array:
    """One part of every agent's observation, as a new array."""
    try:
        return np.array([observation[key] for observation in observations], dtype)
    except (KeyError, IndexError, TypeError):
        wanted = "MAPF" if key.startswith("global") else "POMAPF"
        raise SidestepError(
            f'expected a dictionary for each agent: use GridConfig(observation_type="{wanted}")'
        ) from None
