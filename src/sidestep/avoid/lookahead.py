"""The default avoider: it looks several steps ahead, and counts on reacting as it goes."""

import math
from typing import NamedTuple

import numpy as np

from sidestep.avoid.aisles import price_aisles
from sidestep.avoid.backup import Backup, back_up, new_backup
from sidestep.avoid.giving_way import GIVING_WAY, give_way
from sidestep.avoid.scene import Scene, best_move
from sidestep.avoid.temperament import new_temperament
from sidestep.core.compiled import Array, Record, component, inline, kernel, new_record
from sidestep.core.grid import MOVE_COST, MOVE_COUNT, NO_MOVE
from sidestep.core.window import SPOTS
from sidestep.predict.courtesy import COURTESY, watch_courtesy
from sidestep.predict.futures import MAX_FUTURES, Futures, imagine, new_futures
from sidestep.predict.lanes import new_lanes, watch_lanes
from sidestep.predict.motion import lay_ground
from sidestep.predict.tracks import Tracks, collision_chance
from sidestep.routing.guidance import MAX_DEPTH, MAX_PLACES, NO_PLACE

ENOUGH_PLACES = 60  # five moves deep in the open, and much deeper in aisles
PREDICTABLE = 0.55  # the mean chance of a mover's likeliest move
FUTURES_ROW = MAX_FUTURES + 8  # rows a power of two apart would crowd the processor's cache


@component
class Lookahead(NamedTuple):
    temperament: Record
    giving_way: Record
    courtesy: Record
    lanes: Array
    stream: Record
    futures: Futures
    backup: Backup

    def outlook(self, scene: Scene) -> tuple[int, int]:
        return _effort(self.temperament, scene.tracks)[0], ENOUGH_PLACES

    def choose(self, scene: Scene) -> int:
        return _choose(self, scene)


def new_lookahead(caution: float, size: tuple[int, int], stream: Record) -> Lookahead:
    return Lookahead(
        new_temperament(caution),
        new_record(GIVING_WAY),
        new_record(COURTESY),
        new_lanes(size),
        stream,
        new_futures(MAX_DEPTH, MAX_PLACES, FUTURES_ROW, stream),
        new_backup(FUTURES_ROW),
    )


@kernel
def _effort(temperament: Record, tracks: Tracks) -> tuple[int, int, bool]:
    """How many steps and futures to imagine, and whether the movers are predictable.

    Predictable movers need few futures, and repay a long horizon. Erratic ones need many, and
    seldom get far.
    """
    in_sight, sureness = 0, np.float32(0)
    for index in range(tracks.state.count):
        track, likeliest = tracks.movers[index], np.float32(0)
        if track.unseen == 0:
            for move in range(MOVE_COUNT):
                chance = track.chances[move] if track.intent == NO_MOVE else track.odds[move]
                likeliest = chance if chance > likeliest else likeliest
            in_sight, sureness = in_sight + 1, sureness + likeliest
    predictable = sureness > PREDICTABLE * in_sight
    count = MAX_FUTURES // 2 if predictable else MAX_FUTURES
    affordable = temperament.work / count / max(in_sight, 1)
    steps = int(min(max(affordable, temperament.least_steps), temperament.most_steps))
    return steps, count, bool(predictable)


@kernel
def _choose(lookahead: Lookahead, scene: Scene) -> int:
    temperament, futures, tracks = lookahead.temperament, lookahead.futures, scene.tracks
    lay_ground(scene.motion, scene.chart, tracks)
    watch_lanes(lookahead.lanes, tracks)
    watch_courtesy(lookahead.courtesy, tracks, scene.motion)

    steps, count, predictable = _effort(temperament, tracks)
    _aim_futures(futures, scene, steps)
    imagine(futures, scene.motion, tracks, steps, count, 2 * steps if predictable else steps + 2)
    tolls = lookahead.backup.tolls
    cramped = price_aisles(temperament, scene, lookahead.lanes, futures.place_at, tolls)

    penalty, later_penalty = _penalties(temperament, scene, cramped and predictable)
    back_up(lookahead.backup, temperament, scene, futures, (steps, count), later_penalty)
    after, links = lookahead.backup.means[1], scene.guidance.places[0].links
    for move in range(MOVE_COUNT):
        scene.values[move] = -math.inf
        if links[move] != NO_PLACE:
            risk = collision_chance(tracks, move)
            onward = (1 - risk) * after[links[move]] + risk * (penalty + after[0])
            scene.values[move] = -MOVE_COST[move] - onward

    best = best_move(scene, lookahead.stream)
    polite = give_way(lookahead.giving_way, temperament, scene, lookahead.stream)
    if polite != NO_MOVE and scene.values[polite] > scene.values[best] - temperament.deference:
        return polite
    return best


@inline
def _aim_futures(futures: Futures, scene: Scene, steps: int) -> None:
    """Have the futures note only the places that the agent can reach by each step."""
    state = scene.guidance.state
    for spot in range(SPOTS):
        futures.place_at[spot] = MAX_PLACES
    for index in range(state.count):
        futures.place_at[scene.guidance.places[index].spot] = index
    for step in range(1, steps):  # the first step's risk is known exactly
        futures.within[step] = state.within[min(step + 1, state.depth)]


@inline
def _penalties(temperament: Record, scene: Scene, repeats: bool) -> tuple[float, float]:
    """The price of a collision at the next step, and at later ones.

    It falls while the agent is stalled, so that a risk which never passes cannot freeze it.
    """
    heedless = 1 - scene.tracks.state.courtesy
    patience = temperament.patience * max(heedless, temperament.shared_patience)
    share = 1 / (1 + (scene.guidance.state.stalled / patience) ** 2)
    penalty = temperament.penalty * max(share, temperament.least_share)
    penalty *= 1 + repeats * heedless * (temperament.cramped - 1)
    return (
        penalty * max(heedless, temperament.shared_penalty),
        max(penalty * heedless, min(penalty, temperament.penalty * temperament.jam_penalty)),
    )
