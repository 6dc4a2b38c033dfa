"""An exploration as a replay."""

import numpy as np

from sidestep.core.grid import BLOCKED
from sidestep.core.map import Map
from sidestep.core.replay import GridReplay, GridStep, cells_in_view
from sidestep.exploration.course import look
from sidestep.exploration.explorer import Task, blank_chart
from sidestep.exploration.result import Exploration
from sidestep.routing.chart import believed_map


def replay_of(result: Exploration, world: Map, task: Task, sight: int, title: str) -> GridReplay:
    """Walk it again, and record what each step showed. `sight` is in squares."""
    outcome = "proven shortest" if result.proven_shortest else result.outcome
    replay = GridReplay(world, task.goals, title, outcome=outcome, route=result.route)
    walls, view = world.blocked.astype(np.int8), np.zeros((2 * sight + 1,) * 2, np.int8)
    given = np.argwhere(believed_map(blank_chart(task)).T == BLOCKED)  # a maze's posts and frame
    seen = np.insert(given, 2, BLOCKED, axis=1)
    for x, y in result.walk[:: task.hop]:
        look(walls, x, y, task.moves, view)
        replay.record(GridStep((x, y), seen=np.vstack([seen, cells_in_view((x, y), view)])))
        seen = seen[:0]
    return replay
