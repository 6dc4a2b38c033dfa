"""Backing out of a passage so that someone can come through.

Two careful agents that meet head on would wait for each other for ever. Each waits a random
time, and the first to tire backs out to where the way forks, steps aside, and lets the other by.
"""

import math

import numpy as np

from sidestep.avoid.aisles import is_narrow
from sidestep.avoid.scene import Scene
from sidestep.core.compiled import Record, inline, kernel, record_type
from sidestep.core.grid import (
    DX,
    DY,
    FIRST_DIAGONAL,
    MOVE_COST,
    MOVE_COUNT,
    NO_MOVE,
    OPPOSITE,
    REST,
    UP,
)
from sidestep.core.random import draw_uniform
from sidestep.predict.motion import HELD
from sidestep.predict.tracks import mover_at
from sidestep.routing.chart import cell_at, position_of
from sidestep.routing.guidance import NO_PLACE

GOING, BACKING, ASIDE = range(3)
NEAR = 3  # cells along the route within which a mover holds the agent up
TURN_MERIT = 0.6  # the other will most likely go straight on, so a turn is the better refuge

GIVING_WAY = record_type(
    phase=np.int64,
    other=np.int64,  # the id of the mover in the way
    toward=np.int64,  # the move that leads back to it
    steps=np.int64,  # held up so far; then backed so far; then left to wait
    forked=np.bool_,  # it has backed past a fork
)


@kernel
def give_way(state: Record, temperament: Record, scene: Scene, stream: Record) -> int:
    """The move that giving way calls for, or NO_MOVE."""
    agent = scene.tracks.state
    if (
        state.phase == BACKING
        and agent.move > REST
        and (agent.x, agent.y) != (agent.from_x, agent.from_y)
    ):
        state.toward = OPPOSITE[agent.move]
    if state.phase != GOING and _is_over(state, scene, stream):
        state.phase, state.steps = GOING, 0
    if state.phase == GOING:
        held_up = min(_count_standoff(state, scene), scene.guidance.state.stalled)
        if held_up < temperament.standoff or draw_uniform(stream) >= temperament.tiring:
            return NO_MOVE
        state.phase, state.toward = BACKING, scene.guidance.state.route_move
        state.steps, state.forked = 0, False
    if state.phase == ASIDE:
        state.steps -= 1
        scene.guidance.state.stalled = 0  # or impatience would step out in front of the other
        state.phase = ASIDE if state.steps > 0 else GOING
        return REST
    move, exits = _way_back(state, scene, stream)
    state.steps += 1
    if state.forked:  # a second cell from the fork, if there is one, lets the other pass freely
        state.phase, state.steps = ASIDE, int(temperament.wait_aside) + state.steps // 2
        move = max(move, REST)
    elif move == NO_MOVE:
        state.phase, state.steps = GOING, 0
    state.forked = exits > 1
    return move


@inline
def _count_standoff(state: Record, scene: Scene) -> int:
    """For how many steps the same mover has been just ahead in a narrow place, or 0."""
    places, index, narrow = scene.guidance.places, 0, False
    move = int(scene.guidance.state.route_move)
    for _ in range(NEAR):
        if move <= REST or places[index].links[move] == NO_PLACE:
            break
        narrow |= is_narrow(scene.motion, places[index].spot, move)
        index = places[index].links[move] + 0
        narrow |= is_narrow(scene.motion, places[index].spot, move)
        if scene.motion.ground[places[index].spot] == HELD:
            x, y = position_of(scene.chart.state, places[index].cell)
            other = scene.tracks.movers[mover_at(scene.tracks, x, y)].id
            state.other, state.steps = other, state.steps + 1 if other == state.other else 1
            return int(state.steps) if narrow else 0
        move = _downhill(scene, index)
    return 0


@inline
def _downhill(scene: Scene, index: int) -> int:
    places, best, least = scene.guidance.places, REST, math.inf
    for move in range(UP, MOVE_COUNT):
        near = places[index].links[move]
        nearer = near != NO_PLACE and places[near].cost < places[index].cost
        if nearer and places[near].cost + MOVE_COST[move] < least:
            best, least = move, places[near].cost + MOVE_COST[move]
    return best


@inline
def _is_over(state: Record, scene: Scene, stream: Record) -> bool:
    """Whether the other is forgotten, or has passed. If both are backing, a coin decides."""
    agent = scene.tracks.state
    places = scene.guidance.places
    for number in range(scene.tracks.state.count):
        track = scene.tracks.movers[number]
        if track.id == state.other:
            if state.phase == BACKING and track.unseen == 0 and track.move > REST:
                away = DX[track.move] * (track.x - agent.x) + DY[track.move] * (track.y - agent.y)
                if away > 0 and draw_uniform(stream) < 0.5:
                    return True
            cell = cell_at(scene.chart.state, track.x, track.y)
            for index in range(scene.guidance.state.count):
                if places[index].cell == cell and track.unseen == 0:
                    return bool(places[index].cost >= places[0].cost)
            return False
    return True


@inline
def _way_back(state: Record, scene: Scene, stream: Record) -> tuple[int, int]:
    """A free move away from the other, or NO_MOVE; and how many ways lead away."""
    places, chosen, exits, best = scene.guidance.places, NO_MOVE, 0, -1.0
    for move in range(UP, FIRST_DIAGONAL):
        near = places[0].links[move]
        if move != state.toward and near != NO_PLACE:
            exits += 1
            merit = draw_uniform(stream) + (0.0 if move == OPPOSITE[state.toward] else TURN_MERIT)
            if scene.motion.ground[places[near].spot] != HELD and merit > best:
                chosen, best = move, merit
    return chosen, exits
