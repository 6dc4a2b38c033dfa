"""Why a navigator chose its move. Asking changes nothing that it will do."""

from collections.abc import Callable

import numpy as np

from sidestep.agent.pipeline import Agent
from sidestep.core.cells import cell_at, positions_of
from sidestep.core.grid import MOVE_COUNT, MOVES, NO_MOVE, REST, Cell, Move
from sidestep.jit.kernels import Array, in_python
from sidestep.mapping.costmap import can_move
from sidestep.planning.survey import trace_route
from sidestep.predict.forecast import new_forecast, share_of
from sidestep.predict.futures import draw_futures, list_next_moves
from sidestep.predict.risk import STRIKING_DISTANCE, assess_risks
from sidestep.predict.tracks import ATTENTION, GOES

LEAST_CHANCE = 0.005  # that is worth showing
FUTURES = 64  # that are drawn to show a forecast
NO_REGRET = 0.01  # steps


def planned_cells(agent: Agent) -> Array:
    """`(x, y)` rows: the agent's cell, the one that it chose, and the route on from there."""
    state = agent.tracks.state
    if state.told == NO_MOVE:
        return np.zeros((0, 2), np.int64)
    here = np.array([state.x, state.y])
    there = here + MOVES[state.told]
    if state.told == REST == _route_move(agent):
        return here[None]
    agent.planner.revise(agent.costmap)  # `update_map` may have been called since
    room, heading = 256, int(state.told) if agent.choice.goes_straight else REST
    while True:
        route = np.empty((room, 2), np.int64)
        length = trace_route(
            agent.planner, agent.costmap, int(there[0]), int(there[1]), heading, route
        )
        if length < room:
            return np.vstack([here, there, route[:length]])
        room *= 8


def move_risks(agent: Agent, is_strict: bool) -> dict[Move, float]:
    state, risks = agent.costmap.state, np.zeros(MOVE_COUNT)
    if agent.tracks.state.told == NO_MOVE:
        return {}
    assess_risks(agent.costmap, agent.tracks, is_strict, risks, STRIKING_DISTANCE)
    here = in_python(cell_at)(state, agent.tracks.state.x, agent.tracks.state.y)
    moves = (
        move for move in range(state.moves + 1) if in_python(can_move)(agent.costmap, here, move)
    )
    return {MOVES[move]: float(risks[move]) for move in moves}


def forecast_cells(agent: Agent, steps: int) -> list[dict[Cell, float]]:
    forecast = new_forecast(steps, FUTURES, max(agent.tracks.state.count, 1))
    tracks, found = agent.tracks._replace(forecast=forecast), []
    list_next_moves(agent.costmap, tracks, ATTENTION)
    draw_futures(agent.model, agent.costmap, tracks, steps, 0)
    for step, count in enumerate(forecast.counts):
        arrivals = forecast.arrivals[step, :count]
        cells, places = np.unique(arrivals["cell"], return_inverse=True)
        weights = arrivals["chance"] * ~arrivals["in_passing"] * in_python(share_of)(forecast, step)
        chances = np.minimum(np.bincount(places, weights), 1)
        shown = chances >= LEAST_CHANCE
        positions = map(tuple, positions_of(agent.costmap.state, cells[shown]).tolist())
        found.append(dict(zip(positions, chances[shown].tolist(), strict=True)))
    return found


def reason_for_move(agent: Agent, risks: Callable[[], dict[Move, float]]) -> str:
    """Why it did not simply follow its route. Empty if it did."""
    move, survey = agent.tracks.state.told, agent.choice.survey
    if move == NO_MOVE:
        return ""
    if (routed := _route_move(agent)) == REST:
        return "on its goal" if move == REST else "stepping aside from its goal"
    if not agent.choice.consulted or survey.regrets[move] < NO_REGRET:
        return ""
    doing = "waiting" if move == REST else "dodging"
    if routed != NO_MOVE and risks()[MOVES[routed]] >= LEAST_CHANCE:
        return f"{doing}: a mover may take the next cell of the route"
    if (
        routed != NO_MOVE
        and (agent.tracks.movers["presumed"][: agent.tracks.state.count] == GOES).any()
    ):
        return f"{doing}: another agent has right of way"
    if agent.choice.reliance < 0.5:
        return f"{doing}: a mover is expected farther along the route"
    return f"{doing}: going on looks likely to end hemmed in by movers"


def _route_move(agent: Agent) -> int:
    state, costmap = agent.tracks.state, agent.costmap
    agent.planner.revise(costmap)
    return int(
        agent.planner.route_move(costmap, in_python(cell_at)(costmap.state, state.x, state.y), REST)
    )
