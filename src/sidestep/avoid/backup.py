"""The cost to go among movers, worked backward from the horizon over sampled futures.

At each place and step of each future the agent takes the move that looks best on what it will
know by then, and carries back what that move really costs in that future (after Longstaff and
Schwartz, 2001). So a cell is dear not because a mover may come near it, but because no safe move
may be left there. The inner loops run across futures, and compile to vector instructions.
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.avoid.effort import Effort
from sidestep.avoid.scene import Scene
from sidestep.core.grid import MOVE_COST, MOVE_COUNT, OPPOSITE, UP
from sidestep.jit.kernels import Array, Record, inline, kernel
from sidestep.planning.local_graph import MAX_DEPTH, MAX_ONWARD, MAX_PLACES, NO_PLACE
from sidestep.predict.futures import BYTE, BYTE_SHIFT, KNOWN, UNTOLD, Futures, anyone_announces

CERTAIN = np.float32(1)
# For each move: the byte of `Futures.departures` that holds the opposite move, and its unit.
ONCOMING = (np.int64(BYTE) << BYTE_SHIFT[OPPOSITE].astype(np.int64)).astype(np.uint32)
PER_ONCOMING = (1 / np.maximum(ONCOMING, 1)).astype(np.float32)


class Backup(NamedTuple):
    """All are float32. Only two steps are kept at a time, by their parity."""

    costs: Array  # [parity, place, future]: to go, from there and then
    means: Array  # [parity, place]: the same over all futures
    beyond: Array  # [place]: to go from there, once the futures end
    tolls: Array  # [step, place]: a chance of trouble that the futures cannot show
    looks: Array  # [future]: how good the best move so far looks
    shut: Array  # [future]: the chance that every way out so far is taken
    traps: Array  # [future]: the chance of that, and of someone coming at the agent


class Terms(NamedTuple):
    """What holds at one place and step, in every future."""

    step: int
    fine: np.float32  # for a collision
    bounced: np.float32  # that, and the cost to go from where it leaves the agent
    foresight: np.float32
    trap: np.float32


def new_backup(futures: int) -> Backup:
    shapes = [(2, MAX_PLACES, futures), (2, MAX_PLACES), MAX_PLACES + MAX_ONWARD]
    shapes += [(MAX_DEPTH + 1, MAX_PLACES), futures, futures, futures]
    return Backup(*(np.zeros(shape, np.float32) for shape in shapes))


@kernel
def back_up(
    backup: Backup,
    temperament: Record,
    scene: Scene,
    futures: Futures,
    effort: Effort,
    penalty: float,
) -> None:
    """Leave in `backup.means[1]` the cost to go from each place after the next step."""
    steps, count, announced = effort.steps, effort.futures, anyone_announces(scene.tracks)
    state, places = scene.guidance.state, scene.guidance.places
    foresight, trap = np.float32(temperament.foresight), np.float32(temperament.trap)
    for step in range(steps, 0, -1):
        fine = np.float32(penalty * temperament.fading**step)
        for index in range(state.within[min(step, state.depth)]):
            place, costs = places[index], backup.costs[step & 1, index, :count]
            if step == steps or place.is_end:
                for future in range(count):
                    costs[future] = backup.beyond[index]
            else:
                terms = Terms(step, fine, fine + backup.means[~step & 1, index], foresight, trap)
                _react(backup, futures, place, terms, costs)
                if announced:
                    _price_traps(backup, futures, place, terms, costs)
            toll, total = fine * backup.tolls[step, index], np.float32(0)
            for future in range(count):
                costs[future] += toll
                total += costs[future]
            backup.means[step & 1, index] = total / count


@inline
def _react(backup: Backup, futures: Futures, place: Record, terms: Terms, costs: Array) -> None:
    """Fill `costs` with what the best-looking move from a place costs in each future."""
    step, bounced, looks, later = terms.step, terms.bounced, backup.looks, ~terms.step & 1
    for future in range(len(costs)):
        looks[future] = math.inf
    for move in range(MOVE_COUNT):
        there = place.links[move]
        if there == NO_PLACE:
            continue
        arrivals = futures.arrivals[KNOWN, step, there]
        departures = futures.departures[KNOWN, step, there]
        onward, mean = backup.costs[later, there], backup.means[later, there]
        length, mask, unit = np.float32(MOVE_COST[move]), ONCOMING[move], PER_ONCOMING[move]
        for future in range(len(costs)):
            risk = arrivals[future] + np.float32(np.uint32(departures[future] & mask)) * unit
            risk = risk if risk < CERTAIN else CERTAIN
            guess = mean + terms.foresight * (onward[future] - mean)
            look = length + guess + risk * (bounced - guess)
            cost = length + onward[future] + risk * (bounced - onward[future])
            best_look, best_cost = looks[future], costs[future]
            if look < best_look:
                best_look, best_cost = look, cost
            looks[future], costs[future] = best_look, best_cost


@inline
def _price_traps(
    backup: Backup, futures: Futures, place: Record, terms: Terms, costs: Array
) -> None:
    """Among movers that announce, charge for the chance of a trap, not for the few traps drawn.

    A trap needs one neighbour to come at the agent, and every other way out to be taken.
    """
    step, shut, traps = terms.step, backup.shut, backup.traps
    for future in range(len(costs)):
        shut[future], traps[future] = 1, 0
    for move in range(UP, MOVE_COUNT):
        there = place.links[move]
        if there == NO_PLACE:
            continue
        arrivals = futures.arrivals[UNTOLD, step, there]
        departures = futures.departures[UNTOLD, step, there]
        mask, unit = ONCOMING[move], PER_ONCOMING[move]
        for future in range(len(costs)):
            comes = np.float32(np.uint32(departures[future] & mask)) * unit
            taken = arrivals[future] if arrivals[future] < CERTAIN else CERTAIN
            traps[future] = traps[future] * taken + shut[future] * comes
            shut[future] *= taken
    for future in range(len(costs)):
        drawn = np.float32(backup.looks[future] > terms.bounced)
        costs[future] += terms.fine * (terms.trap * traps[future] - drawn)
