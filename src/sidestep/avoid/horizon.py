"""What the way on will cost from each place, once the futures end.

A crowd makes some routes dearer than their length. It stays a while where it is thick, and it
holds up a route that leaves no choice of move more than one that leaves two. A soft minimum over
the routes that lead on prices both.
"""

import math

from sidestep.avoid.scene import Scene
from sidestep.core.grid import FIRST_DIAGONAL, MOVE_COST, MOVE_COUNT, UP
from sidestep.core.window import offset_of, spot_after, spot_at
from sidestep.jit.kernels import Array, Record, inline, kernel
from sidestep.mapping.costmap import GOAL, offset_to_goals
from sidestep.planning.local_graph import NO_PLACE, ONWARD, is_direct
from sidestep.predict.motion_model import HELD, WALLED

EDGE_BLUR = 4.0  # cells over which the movers in sight have spread past the edge of sight
FAR = 1e9  # a user's explorer may give any cost, and these are summed as float32
LEAST_SOFTNESS = 1e-3
MOST_DISCOUNT = 0.7  # of a cell's cost; if an empty one were free, the agent would hang back


@kernel
def price_horizon(
    beyond: Array, temperament: Record, scene: Scene, crowd: Array, cramped: bool
) -> None:
    """Fill `beyond[place]`, given the chance `crowd[spot]` that a mover ends up on each spot."""
    state, places, density = scene.guidance.state, scene.guidance.places, _density(scene)
    hindrance = 0.0 if cramped else min(density / temperament.dense, 1.0)
    softness = max(hindrance * temperament.softness, LEAST_SOFTNESS)
    total = state.count + state.onward
    is_open = scene.costmap.state.moves == 4 and is_direct(scene.costmap, scene.guidance)
    for index in range(total):
        across, down = offset_to_goals(scene.costmap.state, int(places[index].cell))
        beyond[index] = is_open * softness * _lack_of_choice(abs(across), abs(down))
    floor = places[0].cost - ONWARD
    for level in range(ONWARD + 2 * state.depth + 1):  # each move of a route goes down a level
        for index in range(total):
            if level < places[index].cost - floor <= level + 1:
                excess = _excess_crowd(scene, crowd, int(places[index].spot), density)
                surcharge = max(temperament.crowding * excess, -MOST_DISCOUNT * temperament.pace)
                beyond[index] = surcharge + _soft_minimum(beyond, places, index, softness)
    for index in range(state.count):
        farther = places[index].cost - places[0].cost
        beyond[index] += temperament.pace * min(max(farther, -FAR), FAR)
        if scene.costmap.flags[places[index].cell] & GOAL:
            beyond[index] -= hindrance * temperament.last_step


@inline
def _soft_minimum(beyond: Array, places: Array, index: int, softness: float) -> float:
    """Of the surcharges downhill from a place. Two equal choices add nothing to it."""
    least, weight = math.inf, 0.0
    for move in range(UP, MOVE_COUNT):
        near = places[index].links[move]
        if near != NO_PLACE and places[near].cost < places[index].cost:
            extra = beyond[near] + max(MOVE_COST[move] + places[near].cost - places[index].cost, 0)
            ratio = math.exp(-abs(extra - least) / softness) if weight > 0 else 0.0
            weight = weight * ratio + 1 if extra < least else weight + ratio
            least = min(least, extra)
    return least - softness * math.log(min(weight / 2, 1)) if weight > 0 else float(beyond[index])


@inline
def _lack_of_choice(across: int, down: int) -> float:
    """What the soft minimum would add up to on an open floor, by Stirling's count of its routes."""
    wide, tall = across + 0.5, down + 0.5
    mean = (wide + tall) / 2
    return wide * math.log(wide / mean) + tall * math.log(tall / mean)


@inline
def _density(scene: Scene) -> float:
    """The share of the free cells that movers hold, as far out as any has been seen."""
    reach, held, free = scene.tracks.state.reach, 0, 0
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1):
            held += scene.motion.ground[spot_at(dx, dy)] == HELD
            free += scene.motion.ground[spot_at(dx, dy)] != WALLED
    return held / max(free, 1)


@inline
def _excess_crowd(scene: Scene, crowd: Array, spot: int, density: float) -> float:
    """The movers on and beside a spot, less those that the same density all over would give."""
    usual, excess = density, 0.0
    for offset in offset_of(spot):
        usual *= min(max((scene.tracks.state.reach + 0.5 - abs(offset)) / EDGE_BLUR + 0.5, 0), 1)
    for move in range(FIRST_DIAGONAL):
        near = spot_after(spot, move)
        if scene.motion.ground[near] != WALLED:
            excess += crowd[near] - usual
    return excess
