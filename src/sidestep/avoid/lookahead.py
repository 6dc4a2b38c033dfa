"""The default avoider: it looks several steps ahead, and counts on reacting as it goes.

It draws futures of the movers, then works backward from the horizon. At each place and step of
each future it takes the move that looks best on what will be known by then, and carries back what
that move really costs in that future (after Longstaff and Schwartz, 2001). So a cell is dear not
because a mover may come near it, but because no safe move may be left there.
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.avoid.scene import Scene, best_move
from sidestep.core.compiled import Array, Record, component, inline, kernel, new_record, record_type
from sidestep.core.grid import FIRST_DIAGONAL, MOVE_COST, MOVE_COUNT, OPPOSITE, REST
from sidestep.core.window import SPOTS
from sidestep.predict.futures import BYTE, Futures, imagine, new_futures
from sidestep.predict.motion import lay_ground
from sidestep.predict.tracks import collision_chance
from sidestep.routing.guidance import MAX_DEPTH, MAX_PLACES, NO_PLACE

MOST_FUTURES = 256

SETTINGS = record_type(
    penalty=np.float64,
    fading=np.float64,
    foresight=np.float64,
    pace=np.float64,
    patience=np.float64,
    work=np.float64,
    futures=np.int64,
    places=np.int64,
    least=np.int64,
    most=np.int64,
    a=np.float64,
    b=np.float64,
    c=np.float64,
)


@component
class Lookahead(NamedTuple):
    settings: Record
    futures: Futures
    costs: Array  # float32 [step's parity, place, future]: to go, from there and then
    means: Array  # float32 [step's parity, place]: the same over all futures
    looks: Array  # float32 [future]: how good the best move so far looks

    def outlook(self, scene: Scene) -> tuple[int, int]:
        return _horizon(self, scene), self.settings.places

    def choose(self, scene: Scene) -> int:
        _value_moves(self, scene)
        return best_move(scene, self.futures.stream)


def new_lookahead(caution: float, stream: Record) -> Lookahead:
    return Lookahead(
        new_record(
            SETTINGS,
            penalty=100 * caution,
            fading=0.9,
            foresight=0.5,
            pace=1.0,
            patience=40,
            work=80,
            futures=64,
            places=60,
            least=4,
            most=12,
        ),
        new_futures(MAX_DEPTH, MAX_PLACES, MOST_FUTURES + 8, stream),
        np.zeros((2, MAX_PLACES, MOST_FUTURES + 8), np.float32),
        np.zeros((2, MAX_PLACES), np.float32),
        np.zeros(MOST_FUTURES, np.float32),
    )


@inline
def _horizon(lookahead: Lookahead, scene: Scene) -> int:
    """Few movers leave time to look far, and in a dense crowd the far future is a blur anyway."""
    in_sight = 0
    for index in range(scene.tracks.state.count):
        in_sight += scene.tracks.movers[index].unseen == 0
    if in_sight == 0:
        return 1
    s = lookahead.settings
    return min(max(int(s.work / in_sight), s.least), s.most)


@kernel
def _value_moves(lookahead: Lookahead, scene: Scene) -> None:
    guidance, futures, settings = scene.guidance, lookahead.futures, lookahead.settings
    places, steps, count = guidance.places, _horizon(lookahead, scene), settings.futures
    for spot in range(SPOTS):
        futures.place_at[spot] = MAX_PLACES
    for index in range(guidance.state.count):
        futures.place_at[places[index].spot] = index
    for step in range(steps):  # the first step's risk is known exactly, and needs no futures
        futures.within[step] = (
            guidance.state.within[min(step + 1, guidance.state.depth)] if step else 0
        )
    lay_ground(scene.motion, scene.chart, scene.tracks)
    imagine(futures, scene.motion, scene.tracks, steps, count)

    penalty = settings.penalty / (1 + (guidance.state.stalled / settings.patience) ** 2)
    for step in range(steps, 0, -1):
        for index in range(guidance.state.within[min(step, guidance.state.depth)]):
            place = places[index]
            leaving = settings.pace * (place.cost - places[0].cost)
            if step == steps or place.is_end:
                _settle(lookahead, step, index, count, leaving)
            else:
                _back_up(lookahead, place, step, index, count, penalty * settings.fading**step)
    for move in range(MOVE_COUNT):
        there = places[0].links[move]
        scene.values[move] = -math.inf
        if there != NO_PLACE:
            risk = collision_chance(scene.tracks, move)
            onward = (1 - risk) * lookahead.means[1, there] + risk * (
                penalty + lookahead.means[1, 0]
            )
            scene.values[move] = -MOVE_COST[move] - onward


@inline
def _settle(lookahead: Lookahead, step: int, index: int, count: int, cost: float) -> None:
    costs = lookahead.costs[step & 1, index]
    for future in range(count):
        costs[future] = cost
    lookahead.means[step & 1, index] = cost


@inline
def _back_up(
    lookahead: Lookahead, place: Record, step: int, index: int, count: int, penalty: float
) -> None:
    costs, looks, later = lookahead.costs[step & 1, index], lookahead.looks, ~step & 1
    foresight, fine = np.float32(lookahead.settings.foresight), np.float32(penalty)
    bounced = fine + lookahead.means[later, index]
    for future in range(count):
        looks[future] = math.inf
    for move in range(MOVE_COUNT):
        there = place.links[move]
        if there == NO_PLACE:
            continue
        arrivals = lookahead.futures.arrivals[step, there]
        departures = lookahead.futures.departures[step, there]
        onward, mean = lookahead.costs[later, there], lookahead.means[later, there]
        length, shift = np.float32(MOVE_COST[move]), np.uint32(8 * (OPPOSITE[move] - 1) & 31)
        per_share = np.float32(1 / BYTE if REST < move < FIRST_DIAGONAL else 0)
        for future in range(count):
            exchange = np.float32(np.int32(departures[future] >> shift & BYTE)) * per_share
            risk = min(arrivals[future] + exchange, np.float32(1))
            guess = mean + foresight * (onward[future] - mean)
            look = length + guess + risk * (bounced - guess)
            cost = length + onward[future] + risk * (bounced - onward[future])
            better = look < looks[future]
            looks[future] = look if better else looks[future]
            costs[future] = cost if better else costs[future]
    total = np.float32(0)
    for future in range(count):
        total += costs[future]
    lookahead.means[step & 1, index] = total / count
