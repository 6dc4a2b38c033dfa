"""Explorers, predictors and avoiders written in plain Python, and what they are shown."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.agent.observation import Labels
from sidestep.avoid.choice import Choice
from sidestep.core import checks
from sidestep.core.cells import neighbour, position_of, positions_of
from sidestep.core.errors import SidestepError
from sidestep.core.grid import (
    BLOCKED,
    FIRST_DIAGONAL,
    MOVE_COST,
    MOVE_COUNT,
    MOVES,
    NO_MOVE,
    REST,
    Cell,
    Move,
)
from sidestep.jit.kernels import Array, Interpreted, in_python
from sidestep.mapping.costmap import MOVER, WALL, Costmap, believed_map, can_move
from sidestep.planning.survey import CENTRE
from sidestep.predict.motion_model import MotionModel
from sidestep.predict.risk import STRIKING_DISTANCE, assess_risks
from sidestep.predict.tracks import Track, Tracks


@dataclass(frozen=True)
class TrackedMover:
    """A mover in sight.

    Attributes:
        id: The caller's id, or a number that the tracker gave an anonymous mover.
        last_move: The move that it just made, or None if that was not seen.
        heading: Its last move other than a rest, or None.
        open_moves: Rest, and the straight moves that no known wall and no mover prevents.
        chances: The predicted chance of each next move. Empty when shown to a predictor.
    """

    id: Hashable
    cell: Cell
    kind: str | None
    last_move: Move | None
    heading: Move | None
    open_moves: tuple[Move, ...]
    chances: Mapping[Move, float]


@dataclass(frozen=True)
class TrackedMovers:
    """All the movers in sight, a row each. The fields are those of `TrackedMover`, as arrays.

    Attributes:
        moves: The nine moves as `(dx, dy)` rows: a rest, the straight ones, and the diagonals.
        last_move, heading: Rows of `(dx, dy)`, which are `(0, 0)` where it has not been seen.
        was_seen: Whether its last move was.
        open: For each of `moves`, whether no known wall and no mover is on its target.
    """

    moves: Array
    id: tuple[Hashable, ...]
    cell: Array
    kind: tuple[str | None, ...]
    last_move: Array
    heading: Array
    was_seen: Array
    open: Array

    def __len__(self) -> int:
        return len(self.id)


@dataclass(frozen=True)
class Situation:
    """What an avoider is shown.

    Attributes:
        cost_to_go: For each move that walls allow, the length of the route from where it leads.
        risk: For the same moves, the predicted chance of a collision.
        stalled: Steps since the agent last got nearer its goal.
    """

    position: Cell
    cost_to_go: Mapping[Move, float]
    risk: Mapping[Move, float]
    movers: tuple[TrackedMover, ...]
    stalled: int


class Explorer(Protocol):
    def cost_to_go(self, believed: NDArray[np.int8], goals: tuple[Cell, ...]) -> ArrayLike:
        """A cost for each `[y, x]`, infinite where there is no way. Asked when walls change.

        `believed` holds 0 for free, 1 for blocked and -1 for unseen.
        """


class Predictor(Protocol):
    def predict(self, mover: TrackedMover) -> Mapping[Move, float]:
        """A weight for each move that it may make next. Asked for each mover, at each step."""


class ArrayPredictor(Protocol):
    def predict_all(self, movers: TrackedMovers) -> ArrayLike:
        """A row of weights for each mover: for the first 5 of `movers.moves`, or for all 9."""


class Avoider(Protocol):
    def choose(self, situation: Situation) -> Move:
        """One of the moves in `situation.cost_to_go`. Asked only while movers are about."""


def tracked_movers(
    costmap: Costmap, tracks: Tracks, labels: Labels, predicted: bool = True
) -> tuple[TrackedMover, ...]:
    flags = costmap.flags.reshape(-1, costmap.state.stride)

    def describe(track: Track) -> TrackedMover:
        x, y, number = int(track.x), int(track.y), int(track.id)
        chances = zip(MOVES, track.chances.tolist(), strict=True) if predicted else ()
        open_moves = (
            (dx, dy)
            for dx, dy in MOVES[1:FIRST_DIAGONAL]
            if not flags[y + dy + 1, x + dx + 1] & (WALL | MOVER)
        )
        return TrackedMover(
            id=labels.ids.get(number, number),
            cell=(x, y),
            kind=labels.kinds[track.kind],
            last_move=None if track.move == NO_MOVE else MOVES[track.move],
            heading=None if track.heading == REST else MOVES[track.heading],
            open_moves=(MOVES[REST], *open_moves),
            chances={move: chance for move, chance in chances if chance > 0},
        )

    return tuple(map(describe, _in_sight(tracks)))


def _in_sight(tracks: Tracks) -> list[Track]:
    return [track for track in tracks.movers[: tracks.state.count] if track.unseen == 0]


class PluggedExplorer(Interpreted):
    """It knows only walls, so a mover that stays put is shown as one, if that leaves a way."""

    def __init__(self, explorer: Explorer) -> None:
        self.explorer = explorer
        self.goals: tuple[Cell, ...] = ()
        self._read, self._shown = 0, np.zeros((0, 0), np.int8)
        self._costs: NDArray[np.float64] | None = None

    def set_goals(self, costmap: Costmap, goals: Array) -> None:
        self.goals, self._costs = tuple(map(tuple, goals.tolist())), None

    def revise(self, costmap: Costmap) -> None:
        if self._read != costmap.state.logged:
            self._read = costmap.state.logged
            if not np.array_equal(self._shown, _with_stays(costmap) == BLOCKED):
                self._costs = None

    def cost_to_go(self, costmap: Costmap, cell: int) -> float:
        if self._costs is None:
            shown = _with_stays(costmap)
            self._shown, self._costs = shown == BLOCKED, self._ask(shown)
            if self._costs[cell] == math.inf and costmap.state.stay_count:
                self._costs = self._ask(believed_map(costmap))
        return float(self._costs[cell])

    def route_move(self, costmap: Costmap, cell: int, heading: int) -> int:
        if in_python(position_of)(costmap.state, cell) in self.goals:
            return REST
        costs = {
            move: self.cost_to_go(costmap, in_python(neighbour)(costmap.state, cell, move))
            for move in range(1, costmap.state.moves + 1)
            if in_python(can_move)(costmap, cell, move)
        }
        downhill = [move for move in costs if costs[move] < self.cost_to_go(costmap, cell)]
        return min(downhill, key=lambda move: costs[move] + MOVE_COST[move], default=NO_MOVE)

    def _ask(self, believed: NDArray[np.int8]) -> NDArray[np.float64]:
        answer = self.explorer.cost_to_go(believed, self.goals)
        costs = checks.as_array(answer, "an explorer's cost to go")
        if costs.shape != believed.shape or costs.dtype.kind not in "iuf" or not (costs >= 0).all():
            raise SidestepError(
                f"an explorer must return an array of shape {believed.shape}, "
                "with no negative cost and no NaN"
            )
        return np.pad(costs.astype(float), 1, constant_values=math.inf).ravel()


def _with_stays(costmap: Costmap) -> NDArray[np.int8]:
    believed, state = believed_map(costmap), costmap.state
    x, y = positions_of(state, state.stays["cell"][: state.stay_count]).T
    believed[y, x] = BLOCKED
    return believed


class PluggedAvoider(Interpreted):
    def __init__(self, avoider: Avoider, labels: Labels, is_strict: bool) -> None:
        self.avoider, self.labels, self.is_strict = avoider, labels, is_strict

    def choose(self, choice: Choice, model: MotionModel, costmap: Costmap, tracks: Tracks) -> int:
        survey, risks = choice.survey, np.zeros(MOVE_COUNT)
        assess_risks(costmap, tracks, self.is_strict, risks, STRIKING_DISTANCE)
        offered = np.flatnonzero(survey.regrets < math.inf).tolist()
        # With what the move's own cell costs above 1, so that a plain minimum honours terrain.
        costs = survey.costs[CENTRE] + survey.regrets - MOVE_COST
        situation = Situation(
            position=(int(tracks.state.x), int(tracks.state.y)),
            cost_to_go={MOVES[move]: round(float(costs[move]), 9) for move in offered},
            risk={MOVES[move]: float(risks[move]) for move in offered},
            movers=tracked_movers(costmap, tracks, self.labels),
            stalled=int(choice.stalled),
        )
        move = checks.move_number(self.avoider.choose(situation), "an avoider's move")
        if move not in offered:
            raise SidestepError(
                f"the avoider chose {MOVES[move]} at {situation.position}, "
                f"where only {list(situation.cost_to_go)} are possible"
            )
        return move
