"""A map with movers on it, to run whole trips in or to step by hand."""

import reprlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.grid import MOVES, Cell, Move
from sidestep.core.limits import MAX_MOVERS, MAX_SIGHT
from sidestep.core.map import Map, as_map
from sidestep.core.random import derive_seed
from sidestep.core.replay import GridReplay
from sidestep.core.sight import new_sight
from sidestep.simulation.journey import MAX_NUMBER, Journey
from sidestep.simulation.recording import record_journey
from sidestep.simulation.shortest import Yardstick
from sidestep.simulation.trips import Trip, TripResult
from sidestep.world.crowd import mover_cells, new_crowd
from sidestep.world.habits import HABITS, new_habits
from sidestep.world.plugins import Habit, PluggedHabit
from sidestep.world.sensor import Sensor
from sidestep.world.world import World, begin_world, step_world

NOWHERE = -1


class Simulation:
    """The true world. Agents get only its observations.

    Args:
        world: A `Map`, or an array of walls.
        movers: How many there are.
        habit: How they move: one of `HABITS`, or a `Habit` of your own.
        sight: How many cells the agent sees in each direction.
        occlusion: Walls hide what lies behind them.
        announce: Movers in sight tell their next move.
        anonymous: Movers come without identities.
        habitat: True at the `[y, x]` that movers keep to. By default, every free cell.
        max_steps: A trip times out after this many. By default, 1000 and four per free cell.
        seed: With a trip's number, it decides all that the movers do.

    Attributes:
        seconds: The time spent so far in simulating trips.
    """

    def __init__(
        self,
        world: Map | ArrayLike,
        movers: int = 0,
        habit: str | Habit = "random",
        *,
        sight: int = 5,
        occlusion: bool = False,
        announce: bool = False,
        anonymous: bool = False,
        habitat: ArrayLike | None = None,
        max_steps: int | None = None,
        seed: int = 0,
    ) -> None:
        self.map, self.seconds = as_map(world), 0.0
        free, seed = ~self.map.blocked, checks.as_seed(seed)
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
        crowd = new_crowd(free, checks.whole_number(movers, "movers", 0, MAX_MOVERS))
        if callable(getattr(habit, "move", None)) and not isinstance(habit, str | type):
            habits: Any = PluggedHabit(habit)
        else:
            habits = new_habits(checks.one_of(habit, "habit", HABITS), crowd, seed)
        walls = self.map.blocked.view(np.int8)
        self.world = World(walls, crowd, habits, sensor, seen, derive_seed(seed, "world"))
        self._yardsticks: dict[int, Yardstick] = {}  # for 4 moves, and for 8
        seen.observer["x"] = NOWHERE

    def begin(self, start: Cell, number: int = 0) -> None:
        """Put the agent on `start`, and place the movers as for the trip of that number."""
        x, y = checks.as_cell(start, "start", self.map.size, self.map.blocked)
        begin_world(self.world, checks.whole_number(number, "number", 0, MAX_NUMBER), x, y)

    def observe(self) -> dict[str, Any]:
        """What the agent senses now, as the arguments of `Navigator.act`."""
        position, (observer, view, sightings) = self.position, self.world.sight
        rows = sightings[: observer["mover_count"]].tolist()
        cells = {number: (x, y) for number, x, y, _, _ in rows}
        announced = self.world.sensor.announce
        return {
            "position": position,
            "view": view.copy(),
            "movers": list(cells.values()) if self.world.sensor.anonymous else cells,
            "intents": {row[0]: MOVES[row[-1]] for row in rows} if announced else None,
            "collided": bool(observer["collided"]),
        }

    def step(self, move: Move) -> bool:
        """Move the agent and the movers, and return whether they collided. Walls stop a move."""
        self._require_trip()
        return step_world(self.world, checks.move_number(move, "move"))

    @property
    def position(self) -> Cell:
        self._require_trip()
        return int(self.world.sight.observer["x"]), int(self.world.sight.observer["y"])

    @property
    def mover_cells(self) -> NDArray[np.int32]:
        """The true `(x, y)` of every mover."""
        self._require_trip()
        return mover_cells(self.world.crowd)

    def run(
        self, agent: Any, trips: Iterable[Trip], *, first: int = 0, forget_map: bool | None = None
    ) -> list[TripResult]:
        """Make the trips in turn, numbered from `first`. The agent keeps what it learns.

        Args:
            agent: A `Navigator`, or any object with its `reset` and `act`.
            trips: Pairs of a start and a goal.
            forget_map: Begin each trip with no map. By default, unless the agent was given one.
        """
        return list(self.results(agent, trips, first=first, forget_map=forget_map))

    def results(
        self, agent: Any, trips: Iterable[Trip], *, first: int = 0, forget_map: bool | None = None
    ) -> Iterator[TripResult]:
        """As `run`, but each trip is made only when its result is asked for."""
        if not isinstance(trips, Iterable):
            raise SidestepError(f"trips must be (start, goal) pairs, not {reprlib.repr(trips)}")
        for number, trip in enumerate(trips, checks.whole_number(first, "first", 0, MAX_NUMBER)):
            journey = Journey(self, agent, trip, number, forget_map)
            journey.finish()
            yield self._result(journey)

    def record(
        self, agent: Any, trip: Trip, *, number: int = 0, forget_map: bool | None = None
    ) -> tuple[TripResult, GridReplay]:
        """Make one trip just as `run` would, and keep all that a replay shows."""
        journey = Journey(self, agent, trip, number, forget_map)
        replay = record_journey(journey)
        return self._result(journey), replay

    def _require_trip(self) -> None:
        if self.world.sight.observer["x"] == NOWHERE:
            raise SidestepError("no trip has begun: call `begin(start)` first")

    def _result(self, journey: Journey) -> TripResult:
        self.seconds += journey.seconds
        if journey.moves not in self._yardsticks:
            self._yardsticks[journey.moves] = Yardstick(self.map, journey.moves)
        return journey.result(self._yardsticks[journey.moves].cost(journey.start, journey.goals))
