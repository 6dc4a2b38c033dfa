"""Letting someone by, where two careful agents would hold each other up for ever.

Head on in a passage, each waits a random time, and the first to tire backs out to where the way
forks, and steps aside. In the open both may keep dodging the same way, until one stands still.
"""

import math

import numpy as np

from sidestep.avoid.scene import Scene
from sidestep.core.grid import FIRST_DIAGONAL, MOVE_COST, MOVE_COUNT, NO_MOVE, OPPOSITE, REST, UP
from sidestep.core.random import draw_uniform
from sidestep.core.window import CENTRE
from sidestep.jit.kernels import Record, inline, kernel, record_type
from sidestep.mapping.costmap import cell_at, position_of
from sidestep.planning.local_graph import NO_PLACE
from sidestep.predict.motion_model import HELD
from sidestep.predict.passages import is_narrow
from sidestep.predict.risk import collision_chance
from sidestep.predict.tracks import NOBODY, mover_at

GOING, BACKING, ASIDE = range(3)
NEAR = 3  # cells along the route within which a mover holds the agent up
BESIDE = 2  # straight moves away
DANCE = 3  # matching moves, to and fro, which are too many for chance
TURN_MERIT = 0.6  # the other will most likely go straight on, so a turn is the better refuge

GIVING_WAY = record_type(
    phase=np.int64,
    other=np.int64,  # the id of the mover in the way
    toward=np.int64,  # the move that leads back to it
    steps=np.int64,  # held up so far; then backed so far; then left to wait
    forked=np.bool_,  # it has backed past a fork
    last_move=np.int64,  # the agent's own, before the one that it just made
    wavered=np.int64,  # the times in a row that it has turned back
    excused=np.int64,  # of the steps without progress, those before it last stood aside
)


@kernel
def give_way(state: Record, temperament: Record, scene: Scene, stream: Record) -> int:
    """The move that giving way calls for, or NO_MOVE. The avoider's values must be filled."""
    turned_back = scene.tracks.state.move == OPPOSITE[state.last_move] != REST
    state.wavered = turned_back * (state.wavered + 1)
    state.last_move = max(scene.tracks.state.move, REST)
    dancing = _watch_dance(scene, turned_back) and collision_chance(scene.tracks, REST) < 0.5
    if dancing and draw_uniform(stream) < 0.5:
        return REST
    move = _back_out(state, temperament, scene, stream)
    for other in range(MOVE_COUNT):
        if move != NO_MOVE and scene.values[other] >= scene.values[move] + temperament.deference:
            return NO_MOVE
    return move


@inline
def held_up_for(state: Record, scene: Scene) -> int:
    """The steps without progress since it last stood aside."""
    state.excused = min(state.excused, scene.guidance.state.stalled)
    return int(scene.guidance.state.stalled - state.excused)


@inline
def start_afresh(state: Record) -> None:
    state.phase, state.last_move = GOING, REST
    state.steps = state.wavered = state.excused = 0


@inline
def _watch_dance(scene: Scene, turned_back: bool) -> bool:
    """Count the dodges that movers match. Return whether one keeps doing so."""
    agent, dancing = scene.tracks.state, False
    for index in range(agent.count):
        track = scene.tracks.movers[index]
        near = track.unseen == 0 and _moves_away(agent, track.x, track.y) <= BESIDE
        if near and track.move == agent.move > REST:
            track.mirrored = min(track.mirrored + (turned_back or track.mirrored == 0), DANCE)
            dancing |= track.mirrored == DANCE and track.intent == NO_MOVE
        else:
            track.mirrored = 0
    return bool(dancing and scene.guidance.state.stalled > 0)


@inline
def _moves_away(agent: Record, x: int, y: int) -> int:
    return int(abs(x - agent.x) + abs(y - agent.y))


@inline
def _back_out(state: Record, temperament: Record, scene: Scene, stream: Record) -> int:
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
        held_up = _count_standoff(state, scene)
        if held_up == 0:
            held_up = _count_wavering(state, scene)
        held_up = min(held_up, held_up_for(state, scene))
        if held_up < temperament.standoff or draw_uniform(stream) >= temperament.tiring:
            return NO_MOVE
        state.phase, state.toward = BACKING, scene.guidance.state.route_move
        state.steps, state.forked = 0, False
    if state.phase == ASIDE:
        state.steps -= _approach(state, scene) <= 0
        state.excused = scene.guidance.state.stalled  # or impatience would step out too soon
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
    """On how many steps the mover now just ahead has been so; 0 unless the place is narrow."""
    places, index, narrow = scene.guidance.places, 0, False
    move = int(scene.guidance.state.route_move)
    for _ in range(NEAR):
        if move <= REST or places[index].links[move] == NO_PLACE:
            break
        narrow |= is_narrow(scene.motion, places[index].spot, move)
        index = places[index].links[move] + 0
        narrow |= is_narrow(scene.motion, places[index].spot, move)
        if scene.motion.ground[places[index].spot] == HELD:
            x, y = position_of(scene.costmap.state, places[index].cell)
            other = scene.tracks.movers[mover_at(scene.tracks, x, y)].id
            state.other, state.steps = other, state.steps + 1 if other == state.other else 1
            return int(state.steps) if narrow else 0
        move = _downhill(scene, index)
    return 0


@inline
def _count_wavering(state: Record, scene: Scene) -> int:
    """A standoff at a distance: each turns back on seeing the other, and so loses sight of it."""
    agent, move, nearest = scene.tracks.state, int(scene.guidance.state.route_move), math.inf
    if state.wavered < DANCE or move <= REST or not is_narrow(scene.motion, CENTRE, move):
        return 0
    for number in range(agent.count):
        track = scene.tracks.movers[number]
        distance = _moves_away(agent, track.x, track.y)
        if distance < nearest:
            state.other, nearest = track.id, distance
    return int(state.wavered)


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
    places, other = scene.guidance.places, _index_of_other(state, scene)
    if other == NOBODY or scene.tracks.movers[other].unseen > 0:
        return other == NOBODY
    if state.phase == BACKING and _approach(state, scene) < 0 and draw_uniform(stream) < 0.5:
        return True
    cell = cell_at(scene.costmap.state, scene.tracks.movers[other].x, scene.tracks.movers[other].y)
    for index in range(scene.guidance.state.count):
        if places[index].cell == cell:
            return bool(places[index].cost >= places[0].cost)
    return False


@inline
def _index_of_other(state: Record, scene: Scene) -> int:
    for index in range(scene.tracks.state.count):
        if scene.tracks.movers[index].id == state.other:
            return index
    return NOBODY


@kernel
def _approach(state: Record, scene: Scene) -> int:
    """How much nearer the other's last move took it."""
    agent, other = scene.tracks.state, _index_of_other(state, scene)
    track = scene.tracks.movers[max(other, 0)]
    if other == NOBODY or track.unseen > 0 or track.move <= REST:
        return 0
    return _moves_away(agent, track.from_x, track.from_y) - _moves_away(agent, track.x, track.y)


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
