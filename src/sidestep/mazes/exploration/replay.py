"""An exploration as a replay."""

import numpy as np

from sidestep.core.grid import BLOCKED
from sidestep.core.map import Map
from sidestep.core.replay import GridReplay, GridStep, cells_in_view
from sidestep.mapping.costmap import believed_map
from sidestep.mazes.exploration.explorer import Briefing, blank_costmap
from sidestep.mazes.exploration.maze import look
from sidestep.mazes.exploration.result import Exploration


def replay_of(
    result: Exploration, world: Map, briefing: Briefing, sight: int, title: str, seed: int
) -> GridReplay:
    """Walk it again, and record what each step showed. `sight` is in squares."""
    outcome = "proven shortest" if result.proven_shortest else result.outcome
    replay = GridReplay(
        world, briefing.goals, title, outcome=outcome, route=result.route, seed=seed
    )
    walls, view = world.blocked.astype(np.int8), np.zeros((2 * sight + 1,) * 2, np.int8)
    posts_and_frame = np.argwhere(believed_map(blank_costmap(briefing)).T == BLOCKED)
    seen = np.insert(posts_and_frame, 2, BLOCKED, axis=1)
    for x, y in result.walk[:: briefing.hop]:
        look(walls, x, y, briefing.moves, view)
        replay.record(GridStep((x, y), seen=np.vstack([seen, cells_in_view((x, y), view)])))
        seen = seen[:0]
    if result.proof_travel:
        replay.proof_begins = len(replay.walk) - 1 - result.proof_travel
    return replay
