"""The chance that an agent's next move ends in a collision."""

from sidestep.core.cells import cell_at, neighbour
from sidestep.core.grid import MOVE_COUNT, REST
from sidestep.core.limits import MAX_PACE
from sidestep.jit.kernels import Array, inline, kernel
from sidestep.mapping.costmap import Costmap
from sidestep.predict.forecast import Forecast, collides
from sidestep.predict.futures import list_next_moves
from sidestep.predict.tracks import Tracks

STRIKING_DISTANCE = MAX_PACE + 1  # no mover beyond it can collide with the agent in a step


@inline
def move_risk(forecast: Forecast, cell: int, target: int) -> float:
    """The chance that a move from `cell` to `target`, made now, ends in a collision."""
    risk = 0.0
    for arrival in forecast.arrivals[0, : forecast.counts[0]]:
        risk += arrival.chance * collides(cell, target, arrival.origin, arrival.cell)
    return min(risk, 1.0)


@kernel
def assess_risks(
    costmap: Costmap, tracks: Tracks, is_strict: bool, risks: Array, radius: int
) -> None:
    """Fill `risks[move]` for the agent, and so begin a forecast of the movers within `radius`."""
    here = cell_at(costmap.state, tracks.state.x, tracks.state.y)
    list_next_moves(costmap, tracks, radius)
    for move in range(MOVE_COUNT):
        risks[move] = move_risk(tracks.forecast, here, neighbour(costmap.state, here, move))
    if not is_strict:  # in the other collision systems, whoever stands still is never hit
        risks[REST] = 0.0
