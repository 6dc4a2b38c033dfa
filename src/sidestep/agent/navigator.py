"""The step-by-step agent that users drive from their own loop."""

import dataclasses
import math
from collections.abc import Collection, Hashable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.agent import explanation, storage
from sidestep.agent.assembly import network_of, new_store, own_parts
from sidestep.agent.design import Design
from sidestep.agent.observation import Labels, as_cost_changes, as_sightings, as_view, as_world
from sidestep.agent.pipeline import Agent
from sidestep.agent.plugins import (
    ArrayPredictor,
    Avoider,
    Explorer,
    Predictor,
    TrackedMover,
    tracked_movers,
)
from sidestep.agent.store import (
    Store,
    StoredAgent,
    agent_at,
    decide_on,
    scratch,
    sight_of,
)
from sidestep.avoid.deep.value import Value, as_value, shipped_value
from sidestep.avoid.learning import Learning
from sidestep.core import checks
from sidestep.core.archives import Saveable
from sidestep.core.cells import cell_at
from sidestep.core.errors import SidestepError, Unreachable
from sidestep.core.files import AnyPath
from sidestep.core.grid import BLOCKED, MOVES, NO_MOVE, Cell, Move
from sidestep.core.map import Map
from sidestep.core.pickling import PicklesCompactly
from sidestep.core.sight import Sighting
from sidestep.jit.kernels import Array, in_python
from sidestep.jit.records import Rows
from sidestep.mapping.costmap import SHUT, WALL, believed_map, new_costmap, record_costs
from sidestep.planning.nearest import nearest_reachable

Goals = Cell | Collection[Cell]
MAX_FORECAST = 256  # steps


class Navigator(PicklesCompactly, Saveable):
    """Crosses a grid to its goal: it maps the walls, replans, and avoids movers.

    Args:
        world: `(width, height)` if the map is unknown. A `Map` or an array of walls if it is known.
        goal: A cell, or several, any of which counts.
        moves: 4, or 8 with diagonals.
        agent: `sidestep`, `daql`, `q-learning`, `blind`, or an `Avoider` of your own.
        caution: Scales the time that it will give up to avoid a collision.
        predictor: `learned`, `uniform`, `repeat`, or a `Predictor`. The default is `learned`,
            but `uniform` for the built-in baselines.
        explorer: `replan`, `beeline` (straight for the goal, in open arenas), or an `Explorer`.
        learning: The settings of `daql` and `q-learning`.
        costs: Of entering each `[y, x]`: from 0.01, or infinity for a wall.
        value: A `Value` from `sidestep train`, or its file, in place of the shipped one.
        collision_system: `strict`; or POGEMA's `soft` or `priority`, in which a move that would
            collide is refused, and does no harm.
        nearest: A goal that is a wall, or is walled off, means the nearest cell that it can reach.
    """

    def __init__(
        self,
        world: tuple[int, int] | Map | ArrayLike,
        goal: Goals,
        moves: int = 4,
        seed: int = 0,
        *,
        agent: str | Avoider = "sidestep",
        caution: float = 1.0,
        predictor: str | Predictor | ArrayPredictor | None = None,
        explorer: str | Explorer = "replan",
        learning: Learning | None = None,
        costs: ArrayLike | None = None,
        value: Value | AnyPath | None = None,
        collision_system: str = "strict",
        nearest: bool = False,
    ) -> None:
        learning = Learning() if learning is None else learning
        settings = agent, moves, seed, caution, predictor, explorer, learning, collision_system
        self.design, self.value = Design(*settings, nearest), as_value(value)
        self.size, known, terrain = as_world(world, costs)
        if terrain is not None:
            self._require_costs_to_count()
        self.labels, self.on_first_step = Labels(), True
        costmap = new_costmap(self.size, self.design.moves, known, terrain)
        self.arrays = tuple(new_store(self.design, costmap, self.value))
        self.own_parts = own_parts(self.design, self.labels)
        self._states["switches"]["was_given_map"][0] = known is not None
        self.reset(goal)

    def act(
        self,
        position: Cell,
        view: ArrayLike | None = None,
        movers: Mapping[Any, Cell] | Collection[Cell] | None = None,
        intents: Mapping[Any, Move] | None = None,
        kinds: Mapping[Any, Hashable] | None = None,
        collided: bool | None = None,
    ) -> Move:
        """Take in an observation, and return the move to make. On a goal it rests, or dodges.

        Args:
            position: Where the agent really is.
            view: A square centred on it: 0 free, 1 blocked, -1 not seen.
            movers: Those in sight, as `{id: (x, y)}` or, without identities, a sequence of cells.
            intents: The next moves of those that announce them.
            kinds: A label for each mover, where there are types to learn separately.
            collided: Whether the last step ended in a collision. Without a bumper, leave it
                out: it is then worked out from what moved, where that is possible.

        Raises:
            Unreachable: The walls, as last seen, leave no way. The navigator stays usable.
        """
        x, y = position = checks.as_cell(position, "position", self.size)
        if self.on_first_step and view is None and self.was_given_map:
            self._require_free(position)
        seen = as_view(view, position, self.on_first_step)
        bumper = -1 if collided is None else int(checks.flag(collided, "collided"))
        sightings, anonymous = as_sightings(
            movers, intents, kinds, position, self.size, self.labels
        )
        self.on_first_step, observer = False, (x, y, int(anonymous), bumper)
        if self._walled_off_at is not None and self._walled_off_at != self._openings:
            self._aim(self._goals)
        move = self._decide(observer, seen, sightings)
        if move == NO_MOVE and self.design.nearest:
            move = self._decide_for_nearest(observer, seen, sightings)
        if move == NO_MOVE:
            raise Unreachable(f"the walls, as last seen, leave no way from {position} to the goal")
        return MOVES[move]

    def reset(self, goal: Goals, forget_map: bool = False) -> None:
        """Begin a new trip, from anywhere. It drops its tracks, and keeps what it has learned."""
        forget_map = checks.flag(forget_map, "forget_map")
        goals = self._as_goals(goal, self.was_given_map and not forget_map)
        self._agent.begin_trip(np.array(goals, np.int64), forget_map)
        self._goals, self.on_first_step = goals, True
        self._walled_off_at: int | None = None  # the count of openings, while it makes do

    def set_goal(self, goal: Goals) -> None:
        """Change the goal in mid-trip, at any rate. It keeps its tracks, map and patience."""
        if checks.as_goals(goal, self.size) != self._goals:
            self._goals = self._as_goals(goal, self.was_given_map)
            self._aim(self._goals)

    def update_map(self, changes: Mapping[Cell, float]) -> None:
        """Take news from beyond its sight: the cost of entering each cell. Infinity is a wall."""
        cells, costs = as_cost_changes(changes, self.size)
        if ((costs != 1) & (costs < math.inf)).any():
            self._require_costs_to_count()
        record_costs(self.parts.costmap, cells, costs)

    def to_bytes(self) -> bytes:
        """All that it knows, so that a loaded navigator continues exactly as this one would."""
        if self.own_parts:
            raise SidestepError(
                "a navigator with a part of your own cannot be saved: it would lose it"
            )
        flags = self.was_given_map, self.on_first_step
        header = storage.Header(self.size, self._goals, self.design, self.labels, *flags)
        return storage.pack(header, self.value, self.parts)

    @classmethod
    def _read(cls, source: AnyPath | bytes) -> Self:
        with storage.opened(source) as saved:
            header, navigator = saved.header, cls.__new__(cls)  # a subclass has other arguments
            settings = {f.name: getattr(header.design, f.name) for f in dataclasses.fields(Design)}
            Navigator.__init__(navigator, header.size, header.goals, value=saved.value, **settings)
            navigator.labels, navigator.on_first_step = header.labels, header.on_first_step
            navigator._states["switches"]["was_given_map"][0] = header.was_given_map
            saved.restore(navigator.parts)
        return navigator

    def __getstate__(self) -> dict[str, Any]:
        """Without the shipped value, which is large, and which every copy can share."""
        state = super().__getstate__()
        value = None if self.value is shipped_value() else self.value
        return state | {"value": value, "arrays": state["arrays"][:-1]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, value=as_value(state["value"]))
        self.arrays += (network_of(self.design, self.value),)

    @property
    def parts(self) -> Agent:
        """Its parts, as views of its own memory."""
        return in_python(agent_at)(self.arrays, scratch.arrays, 0)._replace(**self.own_parts)

    @property
    def stored(self) -> StoredAgent:
        """Its built-in parts, in the form that is quickest to pass to a kernel."""
        return StoredAgent(self.arrays, scratch.arrays, 0)

    @property
    def _agent(self) -> Agent | StoredAgent:
        return self.parts if self.own_parts else self.stored

    @property
    def was_given_map(self) -> bool:
        return bool(self._states["switches"]["was_given_map"][0])

    @property
    def goals(self) -> tuple[Cell, ...]:
        return tuple(sorted(self._goals, key=lambda cell: cell[::-1]))

    @property
    def believed_map(self) -> NDArray[np.int8]:
        """0 (free), 1 (blocked) or -1 (not seen) for each `[y, x]`."""
        return believed_map(self.parts.costmap)

    @property
    def plan(self) -> list[Cell]:
        """The agent's cell, the one that it just chose, and its route on from there."""
        return list(map(tuple, explanation.planned_cells(self.parts).tolist()))

    @property
    def forecast(self) -> list[dict[Cell, float]]:
        """For each of the next three steps, the chance that a mover ends it on each cell."""
        return self.foresee(3)

    def foresee(self, steps: int) -> list[dict[Cell, float]]:
        """As `forecast`, for any number of steps."""
        steps = checks.whole_number(steps, "steps", 1, MAX_FORECAST)
        return explanation.forecast_cells(self.parts, steps)

    @property
    def risk(self) -> dict[Move, float]:
        """For each move that walls allowed, the chance that it ends in a collision."""
        return explanation.move_risks(self.parts, self.design.is_strict)

    @property
    def reason(self) -> str:
        """Why it did not simply follow its route, in words. Empty if it did."""
        return explanation.reason_for_move(self.parts, lambda: self.risk)

    @property
    def movers(self) -> tuple[TrackedMover, ...]:
        """The movers in sight, each with its predicted next move."""
        parts = self.parts
        return tracked_movers(parts.costmap, parts.tracks, self.labels)

    @property
    def _states(self) -> Any:
        """Its one row of `AgentState`. A field is ten times as quick to reach before the row."""
        return self.arrays[0]

    @property
    def _openings(self) -> int:
        return int(self._states["costmap"]["openings"][0])

    def _as_goals(self, goal: Goals, knows_walls: bool) -> tuple[Cell, ...]:
        goals = checks.as_goals(goal, self.size)
        for cell in () if self.design.nearest else goals:
            if self._flags_at(cell) & (WALL if knows_walls else SHUT):
                try:  # for its message, which tells if x and y seem swapped
                    checks.as_cell(cell, "goal", self.size, self.believed_map == BLOCKED)
                except SidestepError as error:
                    raise Unreachable(str(error)) from None
        return goals

    def _aim(self, goals: tuple[Cell, ...]) -> None:
        self._agent.aim(np.array(goals, np.int64))
        self._walled_off_at = None

    def _decide(self, observer: tuple[int, ...], view: Array, sightings: Rows[Sighting]) -> int:
        if self.own_parts:
            return self.parts.decide(in_python(sight_of)(self.arrays, observer, view, sightings))
        return decide_on(self.arrays, scratch.arrays, observer, view, sightings)

    def _decide_for_nearest(
        self, observer: tuple[int, ...], view: Array, sightings: Rows[Sighting]
    ) -> int:
        """Make for the nearest cell instead of the goal, until a wall opens."""
        parts = self.parts
        here = in_python(cell_at)(parts.costmap.state, *observer[:2])
        self._aim((nearest_reachable(parts.costmap, here, np.array(self._goals, np.int64)),))
        self._walled_off_at, parts.switches.has_observed = self._openings, True
        try:
            return self._decide(observer, view, sightings)
        finally:
            parts.switches.has_observed = False

    def _flags_at(self, cell: Cell) -> int:
        flags = Store._make(self.arrays).flags[0]
        return int(flags[in_python(cell_at)(self._states["costmap"][0], *cell)])

    def _require_free(self, start: Cell) -> None:
        if self._flags_at(start) & WALL:
            checks.as_cell(start, "start", self.size, self.believed_map == BLOCKED)

    def _require_costs_to_count(self) -> None:
        if self.design.explorer != "replan":
            raise SidestepError("only the `replan` explorer can plan with costs")
