"""Explorers, predictors and avoiders written in plain Python, and what they are shown."""

import math
import reprlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.agent.observation import Labels
from sidestep.avoid.scene import Scene
from sidestep.core import checks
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
from sidestep.jit.kernels import Interpreted, Record
from sidestep.mapping.costmap import (
    CLOSED,
    GOAL,
    IMPASSABLE,
    WALL,
    Costmap,
    as_grid,
    believed_map,
    can_move,
    goal_cells,
    neighbour,
)
from sidestep.planning.local_graph import NO_PLACE
from sidestep.predict.fixed import believe_intent, set_manner_from_chances
from sidestep.predict.motion_model import Motion
from sidestep.predict.risk import collision_chance
from sidestep.predict.tracks import Tracks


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


class Avoider(Protocol):
    def choose(self, situation: Situation) -> Move:
        """One of the moves in `situation.cost_to_go`. Asked only while movers are about."""


def tracked_movers(
    costmap: Costmap, tracks: Tracks, labels: Labels, predicted: bool = True
) -> tuple[TrackedMover, ...]:
    in_sight = _in_sight(tracks)
    held = {(int(track["x"]), int(track["y"])) for track in in_sight}
    flags = costmap.flags.reshape(-1, costmap.state["stride"])

    def describe(track: Record) -> TrackedMover:
        x, y, number = int(track["x"]), int(track["y"]), int(track["id"])
        chances = zip(MOVES, track["chances"].tolist(), strict=True) if predicted else ()
        open_moves = (
            (dx, dy)
            for dx, dy in MOVES[1:FIRST_DIAGONAL]
            if not flags[y + dy + 1, x + dx + 1] & WALL and (x + dx, y + dy) not in held
        )
        return TrackedMover(
            id=labels.ids.get(number, number),
            cell=(x, y),
            kind=labels.kinds[track["kind"]],
            last_move=None if track["move"] == NO_MOVE else MOVES[track["move"]],
            heading=None if track["heading"] == REST else MOVES[track["heading"]],
            open_moves=(MOVES[REST], *open_moves),
            chances={move: chance for move, chance in chances if chance > 0},
        )

    return tuple(map(describe, in_sight))


def _in_sight(tracks: Tracks) -> list[Record]:
    return [track for track in tracks.movers[: tracks.state["count"]] if track["unseen"] == 0]


class PluggedExplorer(Interpreted):
    def __init__(self, explorer: Explorer) -> None:
        self.explorer = explorer
        self.costs: NDArray[np.float64] | None = None

    def restart(self, costmap: Costmap) -> None:
        self.costs, costmap.state["change_count"] = None, 0

    def revise(self, costmap: Costmap) -> None:
        if costmap.state["change_count"]:
            self.restart(costmap)

    def cost_to_go(self, costmap: Costmap, cell: int) -> float:
        if self.costs is None:
            believed = believed_map(costmap)
            believed[as_grid(costmap, costmap.flags) & CLOSED != 0] = BLOCKED
            answer = self.explorer.cost_to_go(believed, goal_cells(costmap))
            costs = checks.as_array(answer, "an explorer's cost to go")
            if (
                costs.shape != believed.shape
                or costs.dtype.kind not in "iuf"
                or not (costs >= 0).all()
            ):
                raise SidestepError(
                    f"an explorer must return an array of shape {believed.shape}, "
                    "with no negative cost and no NaN"
                )
            self.costs = np.pad(costs.astype(float), 1, constant_values=math.inf).ravel()
        return float(self.costs[cell])

    def route_move(self, costmap: Costmap, cell: int) -> int:
        if costmap.flags[cell] & GOAL:
            return REST
        costs = {
            move: self.cost_to_go(costmap, neighbour(costmap.state, cell, move))
            for move in range(1, costmap.state["moves"] + 1)
            if can_move(costmap, cell, move, IMPASSABLE)
        }
        downhill = [move for move in costs if costs[move] < self.cost_to_go(costmap, cell)]
        return min(downhill, key=lambda move: costs[move] + MOVE_COST[move], default=NO_MOVE)


class PluggedPredictor(Interpreted):
    def __init__(self, predictor: Predictor, labels: Labels) -> None:
        self.predictor, self.labels = predictor, labels

    def predict(self, costmap: Costmap, tracks: Tracks, motion: Motion) -> None:
        movers = tracked_movers(costmap, tracks, self.labels, predicted=False)
        for track, mover in zip(_in_sight(tracks), movers, strict=True):
            track["chances"] = chances = _as_chances(self.predictor.predict(mover))
            if chances[FIRST_DIAGONAL:].any():
                tracks.state["mover_moves"] = MOVE_COUNT
            set_manner_from_chances(track)
            if track["intent"] != NO_MOVE:
                believe_intent(track)


def _as_chances(weights: Mapping[Move, float]) -> NDArray[np.float64]:
    if not isinstance(weights, Mapping):
        raise SidestepError(f"a predictor must return {{move: weight}}: {reprlib.repr(weights)}")
    chances = np.zeros(MOVE_COUNT)
    for move, weight in weights.items():
        number = checks.move_number(move, "a predicted move")
        chances[number] = checks.real_number(weight, f"the weight of {move}", 0, 1e30)
    if not chances.any():
        raise SidestepError("a predictor must give some move a weight above 0")
    chances /= chances.sum()
    return chances


class PluggedAvoider(Interpreted):
    def __init__(self, avoider: Avoider, labels: Labels) -> None:
        self.avoider, self.labels = avoider, labels

    def outlook(self, scene: Scene) -> tuple[int, int]:
        return 1, MOVE_COUNT

    def choose(self, scene: Scene) -> int:
        places, tracks = scene.guidance.places, scene.tracks
        links = {move: to for move, to in enumerate(places["links"][0]) if to != NO_PLACE}
        situation = Situation(
            position=(int(tracks.state["x"]), int(tracks.state["y"])),
            cost_to_go={MOVES[move]: float(places["cost"][to]) for move, to in links.items()},
            risk={MOVES[move]: collision_chance(tracks, move) for move in links},
            movers=tracked_movers(scene.costmap, tracks, self.labels),
            stalled=int(scene.guidance.state["stalled"]),
        )
        move = checks.move_number(self.avoider.choose(situation), "an avoider's move")
        if move not in links:
            raise SidestepError(
                f"the avoider chose {MOVES[move]} at {situation.position}, "
                f"where only {list(situation.cost_to_go)} are possible"
            )
        return move
