"""Where movers may be beyond their next move, if each goes on as the motion model says."""

import numpy as np

from sidestep.core.grid import DX, DY, MOVE_COUNT, REST
from sidestep.core.limits import MAX_PACE
from sidestep.jit.kernels import Array, Record, inline, kernel
from sidestep.mapping.costmap import ALL_FLAGS, MOVER, WALL, Costmap, cell_at
from sidestep.predict.history import ABSOLUTE, RELATIVE, extend_history
from sidestep.predict.motion_model import weigh_moves
from sidestep.predict.tracks import ATTENTION, Tracks, leap_of

FORECAST_STEPS = 3
FORECAST_RADIUS = ATTENTION + FORECAST_STEPS * MAX_PACE
NEGLIGIBLE = 1e-3


@inline
def likeliest(chances: Array) -> int:
    best = REST
    for move in range(1, MOVE_COUNT):
        best = move if chances[move] > chances[best] else best
    return best


@kernel
def _weigh_from(
    model: Record, costmap: Costmap, track: Record, history: Record, cell: int, options: int
) -> None:
    """As `weigh_moves`, for a mover that has left the cell on which it now stands."""
    home = cell_at(costmap.state, track.x, track.y)
    costmap.flags[home] &= ALL_FLAGS - MOVER
    weigh_moves(model, costmap, track, history, cell, options)
    costmap.flags[home] |= MOVER


@inline
def second_move(
    model: Record, costmap: Costmap, track: Record, first: int, options: int
) -> tuple[int, float]:
    """A mover's likeliest move after a first, and its chance."""
    cell = cell_at(costmap.state, track.x + DX[first], track.y + DY[first])
    if costmap.flags[cell] & WALL:
        return REST, 0.0
    history = model.imagined[0]
    extend_history(track, first, history)
    _weigh_from(model, costmap, track, history, cell, options)
    relative = likeliest(model.chances)
    return int(ABSOLUTE[history.heading, relative]), float(model.chances[relative])


@kernel
def _spread_chances(
    model: Record, costmap: Costmap, tracks: Tracks, paths: Array, occupancy: Array
) -> None:
    """Add the chance of each path to `occupancy[step, y, x]`, which is centred on the agent.

    `paths` is scratch: a float row for each step, to hold x, y, the next move to try, and the
    chance of each move. The search is depth first.
    """
    state = tracks.state
    for index in range(state.count):
        track = tracks.movers[index]
        step = -1 if track.unseen else 0
        paths[0, 0], paths[0, 1], paths[0, 2] = track.x, track.y, REST
        for move in range(MOVE_COUNT):
            paths[0, 3 + move] = track.chances[move]
        while step >= 0:
            path, move = paths[step], int(paths[step, 2])
            if move == MOVE_COUNT:
                step -= 1
                continue
            path[2], chance = move + 1, path[3 + move]
            if chance < NEGLIGIBLE:
                continue
            x, y = _landing(costmap, state, track, int(path[0]), int(path[1]), move)
            occupancy[step, y - state.y + FORECAST_RADIUS, x - state.x + FORECAST_RADIUS] += chance
            if step + 1 < FORECAST_STEPS:
                history = model.imagined[step]
                if step == 0:
                    extend_history(track, move, history)
                else:
                    extend_history(model.imagined[step - 1], move, history)
                cell = cell_at(costmap.state, x, y)
                _weigh_from(model, costmap, track, history, cell, state.mover_moves)
                step += 1
                paths[step, 0], paths[step, 1], paths[step, 2] = x, y, REST
                for onward in range(MOVE_COUNT):
                    relative = RELATIVE[history.heading, onward]
                    paths[step, 3 + onward] = chance * model.chances[relative]


@inline
def _landing(
    costmap: Costmap, state: Record, track: Record, x: int, y: int, move: int
) -> tuple[int, int]:
    """A mover whose move would end on a wall stays where it is."""
    dx, dy = leap_of(state, track, move)
    inside = 0 <= x + dx < costmap.state.width and 0 <= y + dy < costmap.state.height
    if inside and not costmap.flags[cell_at(costmap.state, x + dx, y + dy)] & WALL:
        return x + dx, y + dy
    return x, y


def occupancy_forecast(model: Record, costmap: Costmap, tracks: Tracks) -> Array:
    """The chance that a mover ends each step on each cell, as `[step, y, x]` round the agent."""
    occupancy = np.zeros((FORECAST_STEPS, 2 * FORECAST_RADIUS + 1, 2 * FORECAST_RADIUS + 1))
    if tracks.state["count"]:
        paths = np.zeros((FORECAST_STEPS, 3 + MOVE_COUNT))
        _spread_chances(model, costmap, tracks, paths, occupancy)
    return np.minimum(occupancy, 1.0)
