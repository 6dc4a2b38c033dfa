"""Stepping every copy of an environment in one compiled call."""

import math
from typing import NamedTuple

import numpy as np

from sidestep.core.random import STREAM, draw_below
from sidestep.core.sight import OBSERVER, Sight
from sidestep.jit.kernels import Array, Record, inline, kernel, record_type
from sidestep.world.crowd import CROWD_STATE, Crowd
from sidestep.world.habits import Habits
from sidestep.world.sensor import Sensor
from sidestep.world.world import World, begin_world, step_world

RESTART, IDLE = -1, -2  # orders, given in place of an action

RULES = record_type(
    goal_reward=np.float64,
    collision_reward=np.float64,
    step_reward=np.float64,
    progress_reward=np.float64,
    first_move=np.int64,  # the number of action 0's move
    max_steps=np.int64,
    draws_goal=np.bool_,
    end_on_collision=np.bool_,
    occlusion=np.bool_,
    announce=np.bool_,
    habit=np.int64,
)
EPISODE = record_type(
    crowd=CROWD_STATE,
    stream=STREAM,
    observer=OBSERVER,
    seed=np.uint64,
    begun=np.int64,  # episodes since it was seeded
    first_goal=np.int64,  # its rows of the table of goals
    goal_count=np.int64,
    distance=np.float64,  # to the nearest goal
)
RESULT = record_type(
    reward=np.float64,
    terminated=np.bool_,
    truncated=np.bool_,
    collided=np.bool_,
    is_success=np.bool_,
)


class Shared(NamedTuple):
    rules: Array  # one RULES
    walls: Array
    habitat: Array
    slopes: Array  # the habits'
    starts: Array  # int32 (x, y) rows
    goals: Array
    sightings: Array  # scratch


class Copies(NamedTuple):
    """Each array has a row for each copy."""

    actions: Array  # int64
    episodes: Array  # EPISODE
    results: Array  # RESULT
    movers: Array
    occupants: Array
    walls_seen: Array  # this and the rest are the observation, as `tasks` describes it
    movers_seen: Array
    intents_seen: Array
    position: Array
    goal: Array


@kernel
def advance(shared_arrays: tuple[Array, ...], copies_arrays: tuple[Array, ...]) -> None:
    """Carry out each copy's action. One whose episode has ended begins the next instead.

    It takes plain tuples of arrays: passing names or a lone record would cost more than a step.
    """
    shared, copies = Shared(*shared_arrays), Copies(*copies_arrays)
    rules = shared.rules[0]
    habits = Habits(rules.habit, shared.slopes)
    sensor = Sensor(rules.occlusion, rules.announce, False)
    for copy in range(len(copies.actions)):
        action, episode, result = copies.actions[copy], copies.episodes[copy], copies.results[copy]
        if action == IDLE:
            continue
        crowd = Crowd(
            episode.crowd,
            episode.stream,
            copies.movers[copy],
            copies.occupants[copy],
            shared.habitat,
        )
        sight = Sight(episode.observer, copies.walls_seen[copy], shared.sightings)
        world = World(shared.walls, crowd, habits, sensor, sight, episode.seed)
        begins = action == RESTART or result.terminated or result.truncated
        if begins:
            _begin(shared, world, episode)
        else:
            step_world(world, rules.first_move + action)
        gain = _locate(shared, copies, copy)
        _judge(rules, episode, result, gain)
        result.reward = 0.0 if begins else result.reward
        _draw_movers(world, copies.movers_seen[copy], copies.intents_seen[copy])


@inline
def _begin(shared: Shared, world: World, episode: Record) -> None:
    stream, starts, goals = episode.stream, shared.starts, shared.goals
    stream.state = ~episode.seed ^ np.uint64(episode.begun)  # `begin_world` seeds it anew
    start = draw_below(stream, len(starts))
    x, y = np.int64(starts[start, 0]), np.int64(starts[start, 1])
    episode.first_goal, episode.goal_count = 0, len(goals)
    while shared.rules[0].draws_goal:
        episode.first_goal, episode.goal_count = draw_below(stream, len(goals)), 1
        if goals[episode.first_goal, 0] != x or goals[episode.first_goal, 1] != y:
            break
    begin_world(world, episode.begun, x, y)  # type: ignore[arg-type]
    episode.begun += 1


@inline
def _locate(shared: Shared, copies: Copies, copy: int) -> float:
    """Observe the position and the nearest goal. Return the distance gained toward it."""
    episode, nearest = copies.episodes[copy], math.inf
    x, y = episode.observer.x, episode.observer.y
    copies.position[copy, 0], copies.position[copy, 1] = x, y
    for row in range(episode.first_goal, episode.first_goal + episode.goal_count):
        dx, dy = shared.goals[row, 0] - x, shared.goals[row, 1] - y
        distance = math.sqrt(dx * dx + dy * dy)
        if distance < nearest:
            nearest, copies.goal[copy, 0], copies.goal[copy, 1] = distance, dx, dy
    gain, episode.distance = episode.distance - nearest, nearest
    return float(gain)


@inline
def _judge(rules: Record, episode: Record, result: Record, gain: float) -> None:
    result.collided, result.is_success = episode.observer.collided, episode.distance == 0
    result.terminated = result.is_success or (result.collided and rules.end_on_collision)
    result.truncated = not result.terminated and episode.crowd.step >= rules.max_steps
    result.reward = (
        rules.step_reward
        + rules.progress_reward * gain
        + rules.collision_reward * result.collided
        + rules.goal_reward * result.is_success
    )


@inline
def _draw_movers(world: World, last_moves: Array, intents: Array) -> None:
    for spot in range(last_moves.size):
        last_moves.flat[spot] = 0
    for spot in range(intents.size):
        intents.flat[spot] = 0
    observer, radius = world.sight.observer, len(world.sight.cells) // 2
    for index in range(observer.mover_count):
        sighting = world.sight.movers[index]
        row, column = sighting.y - observer.y + radius, sighting.x - observer.x + radius
        last_moves[world.crowd.movers[sighting.id].last_move, row, column] = 1
        if world.sensor.announce:
            intents[sighting.intent, row, column] = 1
