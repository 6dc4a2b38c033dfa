"""How much imagining a decision is worth."""

import math
from typing import NamedTuple

import numpy as np

from sidestep.avoid.scene import Scene
from sidestep.core.grid import MOVE_COUNT, NO_MOVE, REST
from sidestep.jit.kernels import Array, Record, inline, kernel
from sidestep.planning.local_graph import NO_PLACE
from sidestep.predict.futures import MAX_FUTURES
from sidestep.predict.tracks import Tracks

PREDICTABLE = 0.55  # the mean chance of a mover's likeliest move


class Effort(NamedTuple):
    steps: int
    futures: int  # in a round
    rounds: int  # at most
    predictable: bool


@kernel
def plan_effort(temperament: Record, tracks: Tracks) -> Effort:
    """Predictable movers need few futures, and repay a long horizon. Erratic ones need many."""
    in_sight, sureness = 0, np.float32(0)
    for index in range(tracks.state.count):
        track, likeliest = tracks.movers[index], np.float32(0)
        if track.unseen == 0:
            for move in range(MOVE_COUNT):
                chance = track.chances[move] if track.intent == NO_MOVE else track.odds[move]
                likeliest = chance if chance > likeliest else likeliest
            in_sight, sureness = in_sight + 1, sureness + likeliest
    predictable = bool(sureness >= PREDICTABLE * in_sight)
    futures = MAX_FUTURES // 2 if predictable else MAX_FUTURES
    per_step = futures * max(in_sight, 1)
    steps = min(max(temperament.work // per_step, temperament.least_steps), temperament.most_steps)
    rounds = min(max(temperament.most_work // (per_step * steps), 1), temperament.most_rounds)
    return Effort(int(steps), futures, int(rounds), predictable)


@inline
def doubt(scene: Scene, costs: Array, futures: int, rounds: int) -> float:
    """By how many steps another move may beat the best, from a round's `costs[place, future]`."""
    links, best, most = scene.guidance.places[0].links, REST, 0.0
    for move in range(MOVE_COUNT):
        best = move if scene.values[move] > scene.values[best] else best
    for move in range(MOVE_COUNT):
        if links[move] != NO_PLACE:
            total = squares = 0.0
            for future in range(futures):
                difference = costs[links[move], future] - costs[links[best], future]
                total, squares = total + difference, squares + difference * difference
            variance = max(squares / futures - (total / futures) ** 2, 0.0) / (futures * rounds)
            most = max(most, math.sqrt(variance) - (scene.values[best] - scene.values[move]) / 2)
    return most
