"""A recorded trip of any kind, in the one form that pictures and the player draw.

A scene lies on a map and is measured in its cells: cell `(x, y)` is centred on those
coordinates, and y grows downwards. A crowd with no map gets a bare floor.
"""

import math
import reprlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.floorplan import bare_floor
from sidestep.core.map import Map
from sidestep.core.replay import CrowdReplay, Frame, GridReplay, Replay, Rows, cell_table

_SMALLEST_BODY = 0.05  # metres: a point is drawn with this radius


class LegendEntry(NamedTuple):
    shape: str
    ink: str
    label: str


@dataclass(frozen=True, eq=False)
class Scene:
    replay: Replay
    map: Map
    known: bool
    walk: Rows
    goals: Rows
    route: Rows
    agent_radius: float
    mover_radius: float
    frames: Callable[[], Iterator[Frame]]
    reasons: Sequence[str] = ()
    proof_begins: int | None = None

    @property
    def is_crowd(self) -> bool:
        return isinstance(self.replay, CrowdReplay)

    @property
    def last_step(self) -> int:
        return len(self.walk) - 1

    @property
    def body_radius(self) -> float:
        """The size by which a picture's scale is chosen."""
        return max(self.agent_radius, self.mover_radius)

    @property
    def seconds(self) -> list[float]:
        """The time of each step since the first, for a crowd."""
        times = self.replay.times if isinstance(self.replay, CrowdReplay) else []
        return [time - times[0] for time in times]

    def trails(self, step: int) -> dict[str, slice]:
        """For each ink, the part of the walk up to a step that it draws."""
        if self.proof_begins is None or step < self.proof_begins:
            return {"trail": np.s_[0 : step + 1]}
        return {
            "trail": np.s_[0 : self.proof_begins + 1],
            "proof": np.s_[self.proof_begins : step + 1],
        }

    def attempts(self, step: int, frame: Frame) -> Rows:
        """`(x, y, dx, dy)` of the moves that collide at a step: the agent's, and the mover's."""
        if step not in self.replay.collisions or not len(frame.move):
            return np.empty((0, 4), int)
        starts = np.vstack([self.walk[step], frame.hit])
        moves = self.walk[step] + frame.move - starts
        return np.hstack([starts, moves]).compress(moves.any(axis=1), axis=0)

    def legend(self) -> list[LegendEntry]:
        """What this scene shows, and no more."""
        filled, crowd = self.replay.filled, self.is_crowd
        keys = {
            LegendEntry("disc", "agent", "robot" if crowd else "agent"): True,
            LegendEntry("star", "goal", "goal"): True,
            LegendEntry("line", "trail", "walked"): True,
            LegendEntry("line", "proof", "walked for the proof"): self.proof_begins is not None,
            LegendEntry("diamond", "proof", "the proof begins"): self.proof_begins is not None,
            LegendEntry("dots", "plan", "plan"): "plan" in filled,
            LegendEntry("line", "route", "best route"): len(self.route) > 0,
            LegendEntry("disc", "mover", "person"): crowd and "movers" in filled,
            LegendEntry("ring", "text", "track" if "scan" in filled else "detection"): crowd
            and "in_sight" in filled,
            LegendEntry("dots", "route", "scan"): "scan" in filled,
            LegendEntry("disc", "mover", "mover"): not crowd and "movers" in filled,
            LegendEntry("ring", "hidden_mover", "out of sight"): not crowd and "movers" in filled,
            LegendEntry("square", "forecast", "forecast"): "forecast" in filled,
            LegendEntry("cross", "collision", "collision"): len(self.replay.collisions) > 0,
            LegendEntry("arrow", "collision", "attempted move"): bool(self.replay.collisions)
            and "move" in filled,
            LegendEntry("hoop", "collision", "who was hit"): "hit" in filled,
            LegendEntry("square", "unseen_free", "not seen"): not self.known,
        }
        return [key for key, shown in keys.items() if shown]


def scenes_of(replays: Any) -> list[Scene]:
    """Check and convert one replay, or two that are watched together."""
    trips = list(replays) if isinstance(replays, list | tuple) else [replays]
    grids = [trip for trip in trips if isinstance(trip, GridReplay)]
    crowds = [trip for trip in trips if isinstance(trip, CrowdReplay)]
    if len(trips) not in (1, 2) or len(trips) not in (len(grids), len(crowds)):
        raise SidestepError(f"expected a replay, or two of one kind, not {reprlib.repr(replays)}")
    if not all(trip.walk for trip in trips):
        raise SidestepError("a replay with no steps cannot be drawn")
    if grids:
        return [_grid_scene(trip) for trip in grids]
    return [_crowd_scene(trip, trip.map or _floor_under(crowds)) for trip in crowds]


def joint_legend(scenes: Sequence[Scene]) -> list[LegendEntry]:
    return list(dict.fromkeys(key for scene in scenes for key in scene.legend()))


def _grid_scene(replay: GridReplay) -> Scene:
    radius = 0.6 if replay.map.thin_walls else 0.42
    if (proof := replay.proof_begins) is not None:
        proof = checks.whole_number(proof, "proof_begins", 0, len(replay.walk) - 1)
    return Scene(
        replay,
        replay.map,
        known=replay.known,
        walk=np.array(replay.walk),
        goals=np.reshape(replay.goals, (-1, 2)),
        route=cell_table(replay.route, "route"),
        agent_radius=radius,
        mover_radius=radius,
        frames=replay.frames,
        reasons=replay.reasons,
        proof_begins=proof,
    )


def _crowd_scene(replay: CrowdReplay, floor: Map) -> Scene:
    """The map stays upright, as its image is, and the trip is turned by its yaw."""
    corner = np.array(floor.to_metres((0, 0)))
    resolution, yaw = floor.resolution or 1.0, floor.origin[2]
    cos, sin = math.cos(yaw), math.sin(yaw)
    turn = np.array([[cos, sin], [sin, -cos]]) / resolution
    goal = (replay.goal - corner) @ turn

    def in_cells(centimetres: Rows) -> Rows:
        metres = centimetres / 100
        return np.column_stack([goal + metres[:, :2] @ turn, metres[:, 2:] / resolution])

    return Scene(
        replay,
        floor,
        known=replay.known,
        walk=(replay.walk - corner) @ turn,
        goals=goal[None],
        route=np.empty((0, 2)),
        agent_radius=max(replay.radius, _SMALLEST_BODY) / resolution,
        mover_radius=max(replay.person_radius, _SMALLEST_BODY) / resolution,
        frames=lambda: (
            Frame._make(map(in_cells, frame))._replace(seen=frame.seen) for frame in replay.frames()
        ),
    )


def _floor_under(replays: Sequence[CrowdReplay]) -> Map:
    """A map with no walls, that holds everyone throughout."""
    places = [np.array([*replay.walk, replay.goal]) for replay in replays]
    places += [frame.movers / 100 + replay.goal for replay in replays for frame in replay.frames()]
    return bare_floor(np.concatenate(places))
