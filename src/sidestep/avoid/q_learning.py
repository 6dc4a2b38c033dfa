"""Ordinary Q-learning on the same states, the baseline of Ngai and Yung (2005)."""

import math
from typing import NamedTuple

import numpy as np

from sidestep.avoid.pairwise import (
    OUT_OF_RANGE,
    RANGE,
    STATES,
    add_goal_seeking,
    join,
    past_state,
    present_state,
    state_of,
)
from sidestep.avoid.scene import Scene, best_move
from sidestep.core.compiled import Array, Record, component, inline, kernel
from sidestep.core.grid import DX, DY, FIRST_DIAGONAL, MOVE_COUNT
from sidestep.core.limits import MAX_KINDS
from sidestep.predict.tracks import collides

SWEEPS = 50


@component
class SingleAction(NamedTuple):
    rule: Record
    q: Array  # float64 [kind, state, agent's action]
    stream: Record

    def outlook(self, scene: Scene) -> tuple[int, int]:
        return 1, MOVE_COUNT

    def choose(self, scene: Scene) -> int:
        agent, joined = scene.tracks.state, 0
        for move in range(MOVE_COUNT):
            scene.values[move] = 0.0
        for index in range(agent.count):
            track = scene.tracks.movers[index]
            state, table = past_state(agent, track), self.q[track.kind]
            if state != OUT_OF_RANGE:
                target = q_target(self.rule, table, track.hit, present_state(agent, track))
                table[state, agent.move] += self.rule.rate * (target - table[state, agent.move])
        for index in range(agent.count):
            track = scene.tracks.movers[index]
            state = present_state(agent, track)
            if state != OUT_OF_RANGE:
                for move in range(self.rule.own_moves):
                    join(self.rule, scene, move, self.q[track.kind, state, move], joined)
                joined += 1
        add_goal_seeking(scene)
        return best_move(scene, self.stream)


def new_single_action(rule: Record, pretrained: bool, stream: Record) -> SingleAction:
    q = np.zeros((MAX_KINDS, STATES, MOVE_COUNT))
    if pretrained:
        _iterate_values(rule, q[0])
        q[1:] = q[0]
    return SingleAction(rule, q, stream)


@inline
def q_target(rule: Record, table: Array, collided: bool, next_state: int) -> float:
    """What equation 1 moves a value toward."""
    best = 0.0 if next_state == OUT_OF_RANGE else -math.inf
    if next_state != OUT_OF_RANGE:
        for move in range(rule.own_moves):
            best = max(best, table[next_state, move])
    return float(rule.discount * best - (rule.penalty if collided else 0.0))


@kernel
def _iterate_values(rule: Record, table: Array) -> None:
    """The values that equation 1 averages to, against one mover that acts at random."""
    for _, state, move in np.ndindex(SWEEPS, STATES, MOVE_COUNT):
        dx, dy, total = state % (2 * RANGE + 1) - RANGE, state // (2 * RANGE + 1) - RANGE, 0.0
        for action in range(FIRST_DIAGONAL):
            collided = collides(dx, dy, move, action)
            moved = state_of(dx + DX[action] - DX[move], dy + DY[action] - DY[move])
            total += q_target(rule, table, collided, state if collided else moved)
        table[state, move] = total / FIRST_DIAGONAL
