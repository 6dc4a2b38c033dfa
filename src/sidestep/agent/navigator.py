"""The step-by-step agent that users drive from their own loop."""

import numbers
from collections.abc import Collection, Hashable, Mapping
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.agent import explanation, storage
from sidestep.agent.design import Design, assemble
from sidestep.agent.observation import Labels, as_sightings, as_view
from sidestep.agent.pipeline import begin_trip, decide
from sidestep.agent.plugins import Avoider, Explorer, Predictor, TrackedMover, tracked_movers
from sidestep.avoid.learning import Learning
from sidestep.core import checks
from sidestep.core.errors import Unreachable
from sidestep.core.files import AnyPath
from sidestep.core.grid import MOVES, NO_MOVE, Cell, Move
from sidestep.core.map import Map, as_map
from sidestep.core.sight import OBSERVER, Sight
from sidestep.mapping.costmap import WALL, as_grid, believed_map, goal_cells

Goals = Cell | Collection[Cell]


class Navigator:
    """Crosses a grid to its goal: it maps the walls, replans, and avoids movers.

    Args:
        world: `(width, height)` if the map is unknown. A `Map` or an array of walls if it is known.
        goal: A cell, or several, any of which counts.
        moves: 4, or 8 with diagonals.
        agent: `sidestep`, `daql`, `q-learning`, `blind`, or an `Avoider` of your own.
        caution: Scales the time that it will give up to avoid a collision.
        predictor: `learned`, `uniform`, `repeat`, or a `Predictor`. The default is `learned`,
            but `uniform` for the built-in baselines.
        explorer: `replan`, `beeline` (the first paper's, for open arenas), or an `Explorer`.
        learning: The settings of `daql` and `q-learning`.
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
        predictor: str | Predictor | None = None,
        explorer: str | Explorer = "replan",
        learning: Learning | None = None,
    ) -> None:
        learning = Learning() if learning is None else learning
        self.design = Design(agent, moves, seed, caution, predictor, explorer, learning)
        known = None if _is_size(world) else as_map(world).blocked
        self.size = checks.map_size(world if known is None else known.shape[::-1])
        self.was_given_map = known is not None
        goals = checks.as_goals(goal, self.size, known)
        self.labels = Labels()
        self.parts = assemble(self.design, self.size, known, self.labels)
        self._observer = np.zeros(1, OBSERVER)  # a whole row is set much faster than its fields
        self.on_first_step = True
        self.reset(goals)

    def act(
        self,
        position: Cell,
        view: ArrayLike | None = None,
        movers: Mapping[Any, Cell] | Collection[Cell] | None = None,
        intents: Mapping[Any, Move] | None = None,
        kinds: Mapping[Any, Hashable] | None = None,
        collided: bool | None = None,
    ) -> Move:
        """Take in an observation, and return the move to make: `(0, 0)` on a goal.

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
            costmap = self.parts.scene.costmap
            flags = as_grid(costmap, costmap.flags)
            if flags[y, x] & WALL:
                checks.as_cell(position, "start", self.size, (flags & WALL).astype(bool))
        seen, numb = as_view(view, position, self.on_first_step), collided is None
        collided = not numb and checks.flag(collided, "collided")
        sightings, anonymous = as_sightings(
            movers, intents, kinds, position, self.size, self.labels
        )
        self._observer[0] = x, y, len(sightings), anonymous, collided, numb
        self.on_first_step = False
        move = decide(self.parts, Sight(self._observer[0], seen, sightings))
        if move == NO_MOVE:
            raise Unreachable(f"the walls, as last seen, leave no way from {position} to the goal")
        return MOVES[move]

    def reset(self, goal: Goals, forget_map: bool = False) -> None:
        """Begin a new trip, from anywhere. It drops its tracks, and keeps what it has learned."""
        goals = np.array(checks.as_goals(goal, self.size), np.int64)
        begin_trip(self.parts, goals, checks.flag(forget_map, "forget_map"))
        self.on_first_step = True

    def save(self, path: AnyPath) -> None:
        """Write all that it knows to an `.npz` file, atomically."""
        storage.save(self, path)

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """A navigator that continues exactly as the saved one would."""
        return cast(Self, storage.load(cls, path))

    @property
    def goals(self) -> tuple[Cell, ...]:
        return goal_cells(self.parts.scene.costmap)

    @property
    def believed_map(self) -> NDArray[np.int8]:
        """0 (free), 1 (blocked) or -1 (not seen) for each `[y, x]`."""
        return believed_map(self.parts.scene.costmap)

    @property
    def plan(self) -> list[Cell]:
        """The agent's cell, the one that it just chose, and its route on from there."""
        return list(map(tuple, explanation.planned_cells(self.parts).tolist()))

    @property
    def forecast(self) -> list[dict[Cell, float]]:
        """For each of the next three steps, the chance that a mover ends it on each cell."""
        return explanation.occupancy_forecast(self.parts)

    @property
    def risk(self) -> dict[Move, float]:
        """For each move that walls allowed, the chance that it ends in a collision."""
        return explanation.move_risks(self.parts)

    @property
    def movers(self) -> tuple[TrackedMover, ...]:
        """The movers in sight, each with its predicted next move."""
        return tracked_movers(self.parts.scene.costmap, self.parts.scene.tracks, self.labels)


def _is_size(world: Any) -> bool:
    if isinstance(world, np.ndarray):
        return bool(world.shape == (2,))
    return isinstance(world, tuple | list) and any(isinstance(n, numbers.Number) for n in world[:2])
