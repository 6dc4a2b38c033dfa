"""A map with movers on it, stepped by hand."""

import dataclasses
import math
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.core import checks
from sidestep.core.cells import cells_at
from sidestep.core.copying import CopiesDeeply
from sidestep.core.errors import SidestepError
from sidestep.core.grid import MOVES, Cell, Move
from sidestep.core.limits import MAX_MOVERS, MAX_SIGHT
from sidestep.core.map import Map, as_map
from sidestep.core.random import derive_seed
from sidestep.core.sight import new_sight
from sidestep.core.terrain import as_costs
from sidestep.simulation.clairvoyant import Clairvoyant
from sidestep.simulation.shortest import Yardstick
from sidestep.world.crowd import Crowd, mover_cells, new_crowd, present_movers
from sidestep.world.habits import HABITS, new_habits
from sidestep.world.plugins import ArrayHabit, Habit, PluggedHabit, is_own_habit
from sidestep.world.scripts import Script, as_scripts, with_scripts
from sidestep.world.sensor import Sensor
from sidestep.world.world import World, begin_world, step_world

NOWHERE = -1
MAX_NUMBER = 2**62


class SteppedWorld(CopiesDeeply):
    """All of a `Simulation` that needs no agent, which is where its arguments are described."""

    def __init__(
        self,
        world: Map | ArrayLike,
        movers: int | Sequence[Cell] = 0,
        habit: str | Habit | ArrayHabit = "random",
        *,
        scripts: Sequence[Script] = (),
        sight: int = 5,
        occlusion: bool = False,
        announce: bool = False,
        anonymous: bool = False,
        habitat: ArrayLike | None = None,
        costs: ArrayLike | None = None,
        max_steps: int | None = None,
        seed: int = 0,
    ) -> None:
        self.map, self.seconds = as_map(world), 0.0
        self.costs = None if costs is None else as_costs(costs, self.map.size)
        if self.costs is not None:
            self.map = dataclasses.replace(
                self.map, blocked=self.map.blocked | np.isinf(self.costs)
            )
        free = ~self.map.blocked
        self.seed = seed = checks.as_seed(seed)
        limit = 1000 + 4 * int(free.sum()) if max_steps is None else max_steps
        self.max_steps = checks.whole_number(limit, "max_steps", 1, MAX_NUMBER)
        switches = {"occlusion": occlusion, "announce": announce, "anonymous": anonymous}
        sensor = Sensor(*(checks.flag(value, name) for name, value in switches.items()))
        if announce and anonymous:
            raise SidestepError("movers cannot both announce their moves and be anonymous")
        if habitat is not None:
            if (allowed := checks.as_blocked(habitat)).shape != free.shape:
                raise SidestepError(f"habitat must have the map's shape, {free.shape}")
            free &= allowed
        seen = new_sight(checks.whole_number(sight, "sight", 1, MAX_SIGHT))
        crowd, walls = _new_crowd(free, movers), self.map.blocked.view(np.int8)
        if is_own_habit(habit):
            habits: Any = PluggedHabit(habit, walls, len(crowd.movers))
        else:
            habits = new_habits(checks.one_of(habit, "habit", HABITS), crowd, seed)
        crowd = with_scripts(crowd, as_scripts(scripts), self.map)
        self.world = World(walls, crowd, habits, sensor, seen, derive_seed(seed, "world"))
        self._yardsticks: dict[int, Yardstick] = {}  # for 4 moves, and for 8
        self._clairvoyants: dict[int, Clairvoyant] = {}
        seen.observer.x = NOWHERE

    def __getstate__(self) -> dict[str, Any]:
        """Without what is large, and is made again when it is needed."""
        return vars(self) | {"_yardsticks": {}, "_clairvoyants": {}}

    def begin(self, start: Cell, number: int = 0) -> None:
        """Put the agent on `start`, and place the movers as for the trip of that number."""
        x, y = checks.as_cell(start, "start", self.map.size, self.map.blocked)
        begin_world(self.world, checks.whole_number(number, "number", 0, MAX_NUMBER), x, y)

    def observe(self) -> dict[str, Any]:
        """What the agent senses now, as the arguments of `Navigator.act`."""
        (_, view, sightings), sensor = self.world.sight, self.world.sensor
        x, y, count, _, collided, _ = self._require_trip()
        seen = sightings[:count]
        ids, cells = seen["id"].tolist(), zip(seen["x"].tolist(), seen["y"].tolist(), strict=True)
        intents = None
        if sensor.announce:
            intents = dict(zip(ids, [MOVES[move] for move in seen["intent"].tolist()], strict=True))
        return {
            "position": (x, y),
            "view": view.copy(),
            "movers": list(cells) if sensor.anonymous else dict(zip(ids, cells, strict=True)),
            "intents": intents,
            "collided": collided,
        }

    def step(self, move: Move) -> bool:
        """Move the agent and the movers, and return whether they collided. Walls stop a move."""
        self._require_trip()
        return step_world(self.world, checks.move_number(move, "move"))

    @property
    def position(self) -> Cell:
        x, y, *_ = self._require_trip()
        return x, y

    @property
    def mover_cells(self) -> NDArray[np.int32]:
        """The true `(x, y)` of every mover that is on the map."""
        self._require_trip()
        return mover_cells(self.world.crowd)

    @property
    def mover_ids(self) -> NDArray[np.intp]:
        """The id of each row of `mover_cells`. Scripted movers come after the others."""
        self._require_trip()
        return present_movers(self.world.crowd)

    def shortest(self, start: Cell, goals: tuple[Cell, ...], moves: int) -> float:
        """The least cost of a trip, with the map known and no movers."""
        if moves not in self._yardsticks:
            self._yardsticks[moves] = Yardstick(self.map, moves, self.costs)
        return self._yardsticks[moves].cost(start, goals)

    def clairvoyant_steps(
        self, start: Cell, goal: Any, number: int = 0, moves: int = 4
    ) -> float | None:
        """The fewest steps in which anyone could make the trip of that number with no collision.

        Infinite if nobody could within `max_steps`. None if the movers may heed the agent: a habit
        of your own is taken to, unless it has `ignores_agent = True`.
        """
        size, blocked, moves = self.map.size, self.map.blocked, checks.move_count(moves)
        start = checks.as_cell(start, "start", size, blocked)
        goals = checks.as_goals(goal, size, blocked)
        number, habit = checks.whole_number(number, "number", 0, MAX_NUMBER), self.world.habit
        if self.shortest(start, goals, moves) == math.inf:
            return math.inf
        if isinstance(habit, PluggedHabit) and not getattr(habit.habit, "ignores_agent", False):
            return None
        if moves not in self._clairvoyants:
            self._clairvoyants[moves] = Clairvoyant(self.world, moves)
        return self._clairvoyants[moves].steps(start, goals, number, self.max_steps)

    def _require_trip(self) -> tuple[Any, ...]:
        """Return the fields of its `Observer`."""
        fields: tuple[Any, ...] = self.world.sight.observer.item()
        if fields[0] == NOWHERE:
            raise SidestepError("no trip has begun: call `begin(start)` first")
        return fields


def _new_crowd(habitat: NDArray[np.bool_], movers: Any) -> Crowd:
    """From how many there are, or from the cell on which each starts."""
    homes = checks.plain(movers)
    if not isinstance(homes, list):
        return new_crowd(habitat, checks.whole_number(homes, "movers", 0, MAX_MOVERS))
    if len(homes) > MAX_MOVERS or not all(isinstance(home, list) for home in homes):
        hint = ". Give a Script in `scripts`" if any(isinstance(h, Script) for h in homes) else ""
        raise SidestepError(
            f"movers must be a number or a list of cells, not {reprlib.repr(movers)}{hint}"
        )
    cells: dict[Cell, int] = {}
    barred, (height, width) = ~habitat, habitat.shape
    for number, home in enumerate(homes):
        cell = checks.as_cell(home, f"mover {number} at", (width, height), barred)
        if cells.setdefault(cell, number) != number:
            raise SidestepError(f"movers {cells[cell]} and {number} are both placed on {cell}")
    crowd = new_crowd(habitat, len(cells))
    crowd.movers["home"] = cells_at(crowd.state, np.reshape(list(cells), (-1, 2)))
    return crowd
