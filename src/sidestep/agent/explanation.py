"""Why a navigator chose its move. Asking changes nothing that it will do."""

import numpy as np

from sidestep.agent.pipeline import Agent
from sidestep.core.grid import MOVES, NO_MOVE, Cell, Move
from sidestep.core.random import new_stream
from sidestep.core.window import HALF, SIDE, SPOTS
from sidestep.jit.kernels import Array
from sidestep.mapping.costmap import WALL, can_move, cell_at
from sidestep.planning.local_graph import trace_route
from sidestep.predict.futures import KNOWN, imagine, new_futures
from sidestep.predict.motion_model import lay_ground
from sidestep.predict.risk import collision_chance

FORECAST_STEPS, FORECAST_FUTURES = 3, 64
LEAST_CHANCE = 0.005


def planned_cells(agent: Agent) -> Array:
    """`(x, y)` rows: the agent's cell, the one that it chose, and the route on from there."""
    costmap, state = agent.scene.costmap, agent.scene.tracks.state
    if state["told"] == NO_MOVE:
        return np.zeros((0, 2), np.int64)
    here = np.array([state["x"], state["y"]])
    there = here + MOVES[state["told"]]
    if agent.explorer.cost_to_go(costmap, cell_at(costmap.state, *here)) == 0:
        return here[None]
    room = 256
    while True:
        route = np.empty((room, 2), np.int64)
        length = trace_route(agent.explorer, costmap, int(there[0]), int(there[1]), route)
        if length < room:
            return np.vstack([here, there, route[:length]])
        room *= 8


def move_risks(agent: Agent) -> dict[Move, float]:
    costmap, tracks = agent.scene.costmap, agent.scene.tracks
    if tracks.state["told"] == NO_MOVE:
        return {}
    here = cell_at(costmap.state, tracks.state["x"], tracks.state["y"])
    return {
        MOVES[move]: collision_chance(tracks, move)
        for move in range(costmap.state["moves"] + 1)
        if can_move(costmap, here, move, WALL)
    }


def occupancy_forecast(agent: Agent) -> list[dict[Cell, float]]:
    costmap, _, tracks, motion, _ = agent.scene
    if tracks.state["count"] == 0:
        return [{} for _ in range(FORECAST_STEPS)]
    futures = new_futures(FORECAST_STEPS, SPOTS, FORECAST_FUTURES, new_stream(0, "forecast"))
    futures.within[:] = SPOTS
    lay_ground(motion, costmap, tracks)
    imagine(futures, motion, tracks, FORECAST_STEPS, FORECAST_FUTURES, SIDE)
    left, top = int(tracks.state["x"]) - HALF, int(tracks.state["y"]) - HALF
    return [
        {
            (left + spot % SIDE, top + spot // SIDE): min(float(chances[spot]), 1.0)
            for spot in np.flatnonzero(chances >= LEAST_CHANCE).tolist()
        }
        for chances in futures.arrivals[KNOWN].mean(axis=2)
    ]
