"""All that an avoider may consult, and the last step of every avoider's choice.

An avoider has two methods. `outlook(scene)` says how many moves deep, and how many places wide,
the guidance should be; if deeper than one move, the routes onward are surveyed too.
`choose(scene)` fills `scene.values` and returns a move.
"""

import math
from typing import NamedTuple

from sidestep.core.compiled import Array, Record, inline
from sidestep.core.grid import MOVE_COST, MOVE_COUNT, NO_MOVE, REST
from sidestep.core.random import draw_below
from sidestep.predict.motion import Motion
from sidestep.predict.tracks import Tracks
from sidestep.routing.chart import Chart
from sidestep.routing.guidance import NO_PLACE, Guidance

TIE = 1e-4


class Scene(NamedTuple):
    chart: Chart
    guidance: Guidance
    tracks: Tracks
    motion: Motion
    values: Array  # float64 [move]: higher is better, and minus infinity is not possible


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
