"""Every built-in predictor in one component, so that choosing another compiles nothing."""

from typing import NamedTuple

import numpy as np

from sidestep.core.cells import cell_at
from sidestep.core.random import STREAM
from sidestep.jit.kernels import Record, component, record_type
from sidestep.mapping.costmap import Costmap
from sidestep.predict.fixed import predict_by_rule
from sidestep.predict.learned import learn_moves, predict_moves
from sidestep.predict.motion_model import mark_agent
from sidestep.predict.tracks import Tracks

PREDICTOR_STATE = record_type(
    learns=np.bool_, persistence=np.float64, accuracy=np.float64, stream=STREAM
)


@component
class BuiltInPredictor(NamedTuple):
    state: Record

    def predict(self, model: Record, costmap: Costmap, tracks: Tracks) -> None:
        state, here = self.state, cell_at(costmap.state, tracks.state.x, tracks.state.y)
        if state.learns:
            learn_moves(model, tracks)
            mark_agent(costmap, here, True)
            predict_moves(model, costmap, tracks)
            mark_agent(costmap, here, False)
        else:
            predict_by_rule(state.persistence, state.accuracy, state.stream, tracks)
