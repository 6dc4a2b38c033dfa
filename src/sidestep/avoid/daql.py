"""Double-Action Q-learning (Ngai and Yung, 2005): values that depend on the mover's action too."""

import math
from typing import NamedTuple

import numpy as np

from sidestep.avoid.learning import UPDATES
from sidestep.avoid.pairwise import (
    OUT_OF_RANGE,
    RANGE,
    STATES,
    add_goal_seeking,
    join,
    past_state,
    present_state,
)
from sidestep.avoid.scene import Scene, best_move
from sidestep.core.compiled import Array, Record, component, inline, kernel
from sidestep.core.grid import MOVE_COUNT, NO_MOVE
from sidestep.core.limits import MAX_KINDS
from sidestep.predict.tracks import collides

MEAN, MAX, PREDICTED, EXPECTED = range(len(UPDATES))


@component
class DoubleAction(NamedTuple):
    rule: Record
    q: Array  # float64 [kind, state, mover's action, agent's action]
    stream: Record

    def outlook(self, scene: Scene) -> tuple[int, int]:
        return 1, MOVE_COUNT

    def choose(self, scene: Scene) -> int:
        agent, joined = scene.tracks.state, 0
        for move in range(MOVE_COUNT):
            scene.values[move] = 0.0
        for index in range(agent.count):  # every mover in range teaches its kind's table
            _learn(self, agent, scene.tracks.movers[index])
        for index in range(agent.count):
            track = scene.tracks.movers[index]
            state = present_state(agent, track)
            if state != OUT_OF_RANGE:
                for move in range(self.rule.own_moves):
                    value = 0.0
                    for action in range(agent.mover_moves):
                        value += track.chances[action] * self.q[track.kind, state, action, move]
                    join(self.rule, scene, move, value, joined)
                joined += 1
        add_goal_seeking(scene)
        return best_move(scene, self.stream)


def new_double_action(rule: Record, pretrained: bool, stream: Record) -> DoubleAction:
    q = np.zeros((MAX_KINDS, STATES, MOVE_COUNT, MOVE_COUNT))
    if pretrained:
        _fill_fixed_point(rule, q)
    return DoubleAction(rule, q, stream)


@kernel
def _fill_fixed_point(rule: Record, q: Array) -> None:
    """Where equation 3 converges in the open.

    One mover whose action is known can always be dodged, so every next state is worth 0 and
    only the reward remains.
    """
    for kind, state, action, move in np.ndindex(q.shape):
        dy, dx = divmod(state, 2 * RANGE + 1)
        if collides(dx - RANGE, dy - RANGE, move, action):
            q[kind, state, action, move] = -rule.penalty


@inline
def _learn(learner: DoubleAction, agent: Record, track: Record) -> None:
    state, next_state = past_state(agent, track), present_state(agent, track)
    if state == OUT_OF_RANGE or track.move == NO_MOVE:
        return
    rule, table = learner.rule, learner.q[track.kind]
    target = -rule.penalty if track.hit else 0.0
    if next_state != OUT_OF_RANGE:
        onward = next_value(rule, table[next_state], track.chances, agent.mover_moves)
        target += rule.discount * onward
    table[state, track.move, agent.move] += rule.rate * (
        target - table[state, track.move, agent.move]
    )


@inline
def next_value(rule: Record, q: Array, chances: Array, actions: int) -> float:
    """The value of a state from its `q[mover's action, agent's action]`, by the chosen update."""
    total = expected = predicted = 0.0
    highest = likeliest = -math.inf
    for action in range(actions):
        best = -math.inf
        for move in range(rule.own_moves):
            best = max(best, q[action, move])
        total += best
        expected += chances[action] * best
        highest = max(highest, best)
        if chances[action] > likeliest:
            likeliest, predicted = chances[action], best
    if rule.update == MEAN:
        return total / actions  # equation 3
    if rule.update == MAX:
        return highest  # equation 2
    return predicted if rule.update == PREDICTED else expected
