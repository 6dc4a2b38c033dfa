"""One decision, from an observation to a move. The simulator and `Navigator.act` both call this."""

import math
from typing import Any, NamedTuple

from sidestep.avoid.detours import Detours, find_route, lift_all
from sidestep.avoid.scene import Scene, choose, outlook
from sidestep.core.grid import NO_MOVE, REST
from sidestep.core.sight import Sight
from sidestep.jit.kernels import Array, composite
from sidestep.mapping.costmap import GOAL, cell_at, forget_walls, record_view, set_goals
from sidestep.planning.local_graph import survey, survey_onward
from sidestep.planning.planner import restart, route_move
from sidestep.predict.motion_model import predict
from sidestep.predict.tracks import follow


class Agent(NamedTuple):
    scene: Scene
    detours: Detours
    explorer: Any
    predictor: Any
    avoider: Any


@composite
def begin_trip(agent: Agent, goals: Array, forget_map: bool) -> None:
    """Take new goals, given as `(x, y)` rows. Drop the tracks, and keep what was learned."""
    scene = agent.scene
    lift_all(agent.detours, scene.costmap)
    if forget_map:
        forget_walls(scene.costmap)
    set_goals(scene.costmap, goals)
    restart(agent.explorer, scene.costmap)
    scene.tracks.state.count, scene.tracks.state.told = 0, NO_MOVE
    scene.guidance.state.stalled = scene.guidance.state.wary = agent.detours.state.refused = 0
    agent.detours.state.nearest = math.inf


@composite
def decide(agent: Agent, sight: Sight) -> int:
    """The next move, or NO_MOVE if the walls as last seen leave no way to a goal."""
    scene, x, y = agent.scene, sight.observer.x, sight.observer.y
    costmap, tracks, here = scene.costmap, scene.tracks, cell_at(scene.costmap.state, x, y)
    record_view(costmap, x, y, sight.cells)
    follow(tracks, sight)
    predict(agent.predictor, costmap, tracks, scene.motion)
    move = NO_MOVE
    if find_route(agent.detours, agent.explorer, scene, sight) < math.inf:
        move = scene.guidance.state.route_move = route_move(agent.explorer, costmap, here)
        if costmap.flags[here] & GOAL:
            move = REST
        elif tracks.state.count > 0 or scene.guidance.state.wary > 0 or move == NO_MOVE:
            depth, enough = outlook(agent.avoider, scene)
            survey(agent.explorer, costmap, scene.guidance, here, depth, enough)
            if depth > 1:
                survey_onward(agent.explorer, costmap, scene.guidance)
            move = choose(agent.avoider, scene)
    tracks.state.told = move
    return int(move)
