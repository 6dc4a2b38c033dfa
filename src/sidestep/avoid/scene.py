"""All that an avoider may consult, and the last step of every avoider's choice.

An avoider has two methods. `outlook(scene)` says how many moves deep, and how many places wide,
the guidance should be; if deeper than one move, the routes onward are surveyed too.
`choose(scene)` fills `scene.values` and returns a move.
"""

import math
from typing import Any, NamedTuple

from sidestep.core.grid import MOVE_COST, MOVE_COUNT, NO_MOVE, REST
from sidestep.core.random import draw_below
from sidestep.jit.kernels import Array, Record, dispatched, inline
from sidestep.mapping.costmap import Costmap
from sidestep.planning.local_graph import NO_PLACE, Guidance
from sidestep.predict.motion_model import Motion
from sidestep.predict.tracks import Tracks

TIE = 1e-4


class Scene(NamedTuple):
    costmap: Costmap
    guidance: Guidance
    tracks: Tracks
    motion: Motion
    values: Array  # float64 [move]: higher is better, and minus infinity is not possible


@dispatched
def outlook(avoider: Any, scene: Scene) -> tuple[int, int]:
    """How many moves deep, and how many places wide, it wants surveyed."""
    raise NotImplementedError


@dispatched
def choose(avoider: Any, scene: Scene) -> int:
    """Fill `scene.values`, and return a move."""
    raise NotImplementedError


@inline
def progress(scene: Scene, move: int) -> float:
    """Goal seeking: the cost to go that a move saves. Each move of a shortest route scores 1."""
    places = scene.guidance.places
    there = places[0].links[move]
    if there == NO_PLACE:
        return -math.inf
    return float(places[0].cost - places[there].cost - (MOVE_COST[move] - 1))


@inline
def best_move(scene: Scene, stream: Record) -> int:
    """The move of highest value. Among equals it keeps to the route, or else draws one."""
    best, equals = REST, 1
    for move in range(1, MOVE_COUNT):
        if scene.values[move] > scene.values[best] + TIE:
            best, equals = move, 1
        elif scene.values[move] >= scene.values[best] - TIE:
            equals += 1
            best = move if draw_below(stream, equals) == 0 else best
    routed = int(scene.guidance.state.route_move)
    return (
        routed if routed != NO_MOVE and scene.values[routed] >= scene.values[best] - TIE else best
    )
