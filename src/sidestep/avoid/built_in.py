"""Every built-in avoider in one component, so that choosing another compiles nothing."""

from typing import NamedTuple

import numpy as np

from sidestep.avoid.choice import best_move, progress
from sidestep.avoid.daql import DOUBLE_ACTION_SHAPE, DoubleAction
from sidestep.avoid.deep.policy import POLICY, appraise_moves, value_moves
from sidestep.avoid.pairwise import RULE, value_by_pairs
from sidestep.avoid.q_learning import SINGLE_ACTION_SHAPE, SingleAction
from sidestep.core.grid import MOVE_COUNT
from sidestep.core.random import STREAM
from sidestep.jit.kernels import Record, component, record_type
from sidestep.mapping.costmap import Costmap
from sidestep.predict.tracks import Tracks

AGENTS = ("sidestep", "daql", "q-learning", "blind")
DEEP, DOUBLE_ACTION, SINGLE_ACTION, BLIND = range(len(AGENTS))

AVOIDER_STATE = record_type(
    agent=np.int64,
    stream=STREAM,
    policy=POLICY,
    rule=RULE,
    double_q=(np.float64, DOUBLE_ACTION_SHAPE),
    single_q=(np.float64, SINGLE_ACTION_SHAPE),
)


@component
class BuiltInAvoider(NamedTuple):
    state: Record
    network: Record

    def choose(self, choice: Record, model: Record, costmap: Costmap, tracks: Tracks) -> int:
        state = self.state
        if state.agent == DEEP:
            appraise_moves(state.policy, self.network, choice, model, costmap, tracks)
            value_moves(state.policy, choice, state.stream)
        elif state.agent == DOUBLE_ACTION:
            value_by_pairs(DoubleAction(state.rule, state.double_q), choice, costmap, tracks)
        elif state.agent == SINGLE_ACTION:
            value_by_pairs(SingleAction(state.rule, state.single_q), choice, costmap, tracks)
        else:
            for move in range(MOVE_COUNT):
                choice.values[move] = progress(choice, move)
        return best_move(choice, state.stream)
