"""The danger of passages too narrow to pass in: being shut in by a mover at each end.

Futures of the movers in sight cannot show it while one of the two, or both, are out of sight. So
it is charged as a toll on each step, from the traffic that the passage's lane is known to carry.
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.avoid.scene import Scene
from sidestep.core.grid import MOVE_COUNT, OPPOSITE, REST, UP
from sidestep.core.window import HALF, SIDE, SPOTS, offset_of, spot_after, spot_at
from sidestep.jit.kernels import Array, Record, inline, kernel
from sidestep.mapping.costmap import offset_to_goals
from sidestep.planning.local_graph import NO_PLACE, is_direct
from sidestep.predict.futures import MAX_FUTURES, Futures
from sidestep.predict.lanes import BACKWARD, FORWARD, flow, is_known, new_lanes
from sidestep.predict.motion_model import WALLED
from sidestep.predict.passages import AISLE, ALONG, COLUMN, LONGEST_GUESS, ROW, WIDE

SHADOW = 8  # cells ahead of a mover in which it is felt
# The chance that a mover will shut the way, if it is not simply coming.
GOES_STRAIGHT = 0.85  # at each opening between
LOITERS = 0.5  # at rest outside
TURNS_BACK = 0.4  # going away inside, where it may meet someone

FARTHEST_LANE = 24  # rows or columns away
LONGEST_STAY = 100  # cells that the agent may expect to follow one lane
LAST_AISLE = 10  # cells, for which there is no choice of lane


class Aisles(NamedTuple):
    lanes: Array  # LANE [axis, lane]
    passages: Array  # uint8 [axis, spot]: WIDE, DOORWAY or AISLE
    guessed_walls: Array  # bool [spot]
    line_costs: Array  # float64 [a row or column of the window]: of going on by the best lane
    best_risks: Array  # float64 [axis]: per cell, in the lane that the agent should make for


def new_aisles(size: tuple[int, int]) -> Aisles:
    passages, guessed_walls = np.zeros((2, SPOTS), np.uint8), np.zeros(SPOTS, np.bool_)
    return Aisles(new_lanes(size), passages, guessed_walls, np.zeros(SIDE), np.zeros(2))


@inline
def is_cramped(aisles: Aisles, scene: Scene) -> bool:
    cramped = False
    for index in range(scene.guidance.state.count):
        spot = scene.guidance.places[index].spot
        cramped |= aisles.passages[ROW, spot] != WIDE or aisles.passages[COLUMN, spot] != WIDE
    return cramped


@kernel
def choose_lanes(
    aisles: Aisles, temperament: Record, scene: Scene, penalty: float, beyond: Array
) -> None:
    """Add to `beyond[place]` the cost of getting to a quiet lane and following it to the goal.

    That takes the lanes to be joined by cross ways, so it holds only while no known wall has
    lengthened the route.
    """
    agent, places, costs = scene.tracks.state, scene.guidance.places, aisles.line_costs
    to_goal = offset_to_goals(scene.costmap.state, int(places[0].cell))
    has_choice = scene.guidance.state.wary > 0 and is_direct(scene.costmap, scene.guidance)
    for axis in range(2):
        aisles.best_risks[axis] = math.inf
        stay = min(abs(to_goal[axis]) - LAST_AISLE, LONGEST_STAY)
        in_sight = _aisles_in_sight(aisles, axis, agent.reach)
        if stay <= 0 or in_sight == 0 or not (has_choice and is_known(aisles.lanes, axis)):
            continue
        own, goal = agent.y if axis == ROW else agent.x, to_goal[1 - axis]
        for line in range(SIDE):
            costs[line] = math.inf
        last = min(own + FARTHEST_LANE, aisles.lanes.shape[1] - 2)
        for lane in range(max(own - FARTHEST_LANE, 0), last + 1):
            away, usable = lane - own, aisles.lanes[axis, lane].watched > 0
            if abs(away) <= agent.reach:
                usable = in_sight >> (away + HALF) & 1 == 1
            risk = _pincer_risk(aisles, temperament, axis, lane)
            for line in range(SIDE * usable):
                detour = abs(line - HALF - away) + abs(away - goal) - abs(line - HALF - goal)
                cost = temperament.pace * detour + penalty * stay * risk
                if line == HALF and cost < costs[line]:
                    aisles.best_risks[axis] = risk
                costs[line] = min(costs[line], cost)
        for index in range(scene.guidance.state.count):
            line = offset_of(int(places[index].spot))[1 - axis] + HALF
            beyond[index] += costs[line] - costs[HALF]


@inline
def _aisles_in_sight(aisles: Aisles, axis: int, reach: int) -> int:
    """A bit for each of the window's rows, or columns, that has one."""
    lines = 0
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1):
            if aisles.passages[axis, spot_at(dx, dy)] == AISLE:
                lines |= 1 << ((dy if axis == ROW else dx) + HALF)
    return lines


@inline
def _pincer_risk(aisles: Aisles, temperament: Record, axis: int, lane: int) -> float:
    """The chance, for each cell of a lane, of being shut in by two movers not yet in sight."""
    flows = flow(aisles.lanes, axis, lane, FORWARD) * flow(aisles.lanes, axis, lane, BACKWARD)
    return float(temperament.pincer * flows)


@kernel
def price_passages(
    aisles: Aisles, temperament: Record, scene: Scene, futures: Futures, tolls: Array
) -> None:
    """Fill `tolls[step, place]`, up to the horizon, with the chance of being shut in.

    A risk that the best lane has too is left out, since waiting would only put it off.
    """
    agent, steps = scene.tracks.state, len(tolls) - 1
    for index in range(scene.guidance.state.count):
        spot = int(scene.guidance.places[index].spot)
        dx, dy = offset_of(spot)
        for step in range(len(tolls)):
            tolls[step, index] = 0
        for axis in range(2):
            passages, lane = aisles.passages[axis], agent.y + dy if axis == ROW else agent.x + dx
            if passages[spot] == WIDE:
                continue
            excess, rate = 0.0, temperament.doorway_toll
            if passages[spot] == AISLE:
                risk = _pincer_risk(aisles, temperament, axis, lane)
                excess, rate = max(risk - aisles.best_risks[axis], 0.0), temperament.aisle_toll
            for way in (FORWARD, BACKWARD):
                closing = rate * flow(aisles.lanes, axis, lane, way)
                move = ALONG[axis] if way == FORWARD else OPPOSITE[ALONG[axis]]
                for step in range(1, len(tolls)):
                    shut = _shut(passages, scene, futures.moves[min(step, steps - 1)], spot, move)
                    tolls[step, index] += excess / 2 + closing * shut
        tolls[steps, index] *= temperament.linger
    _price_guessed_walls(aisles, scene, tolls)


@inline
def _price_guessed_walls(aisles: Aisles, scene: Scene, tolls: Array) -> None:
    """Leaving an aisle through one costs what going on along it would.

    To forbid it would bend routes where there is no danger, and the guess changes at each step.
    """
    places = scene.guidance.places
    for index in range(scene.guidance.state.count):
        if not aisles.guessed_walls[places[index].spot]:
            continue
        for move in range(UP, MOVE_COUNT):
            near = places[index].links[move]
            if near != NO_PLACE and not aisles.guessed_walls[places[near].spot]:
                for step in range(1, len(tolls)):
                    going_on = LONGEST_GUESS * tolls[step - 1, near]
                    tolls[step, index] = max(tolls[step, index], going_on)


@inline
def _shut(passages: Array, scene: Scene, moves: Array, spot: int, move: int) -> float:
    """The chance that a mover in sight shuts one way out of a passage."""
    count, weight = 0.0, 1.0
    for _ in range(SHADOW):
        spot = spot_after(spot, move)
        if scene.motion.ground[spot] == WALLED:
            break
        count += weight * moves[spot, OPPOSITE[move]]
        if passages[spot] == WIDE:
            count += weight * LOITERS * moves[spot, REST]
            weight *= GOES_STRAIGHT
        else:
            count += weight * (moves[spot, REST] + TURNS_BACK * moves[spot, move])
    return min(count / MAX_FUTURES, 1.0)
