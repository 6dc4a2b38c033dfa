"""The search: backward induction over cells and steps, in each future of a forecast.

In a future the agent knows where the movers are, but of their next moves only the chances, as it
will when that time comes. So a danger that it could see and step away from costs only the step.
Costs are regrets, so all that lies beyond the search is worth 0.
"""

import math
from typing import Annotated

import numpy as np

from sidestep.avoid.choice import TIE, Choice
from sidestep.core.cells import neighbour, position_of
from sidestep.core.grid import MOVE_COST, MOVE_COUNT, NO_MOVE, OPPOSITE, REST
from sidestep.jit.kernels import Array, as_index, inline, kernel, vectorised
from sidestep.jit.records import Record, Rows
from sidestep.mapping.costmap import Costmap, can_move, entry_cost
from sidestep.planning.survey import CENTRE, MAX_DEPTH, SIDE, SPOT_STEP, SPOTS, Survey
from sidestep.predict.forecast import Arrival, collides
from sidestep.predict.tracks import TrackerState, Tracks

HORIZON, FUTURES, MAX_ARRIVALS = 14, 8, 4096  # the room for steps, and for what is in each
DISCOUNT = 0.98  # a step, so that it backs away even from a collision that seems certain
BARRED = 1e9
ONE = np.float32(1)


class Lookahead(Record):
    """Scratch. Its costs are in steps, and are kept for each of the survey's spots."""

    first: int  # the spots that the survey reached lie in this range
    last: int
    regrets: Annotated[Array, np.float32, MOVE_COUNT, SPOTS]
    exchanges: Annotated[Array, np.float32, MOVE_COUNT, SPOTS]  # of a move into an oncoming mover
    leaves: Annotated[Array, np.float32, SPOTS]  # 0 where the search ends, and otherwise BARRED
    dangers: Annotated[Array, np.float32, FUTURES, SPOTS]  # of arriving in the step at hand
    values: Annotated[Array, np.float32, FUTURES, SPOTS]  # of all that follows that arrival
    means: Annotated[Array, np.float32, SPOTS]  # of those values
    weights: Annotated[Array, np.float32, SPOTS]
    onward: Annotated[Array, np.float32, SPOTS]
    spots: Annotated[Array, np.uint16, MAX_ARRIVALS]  # of the step's arrivals


@kernel
def look_ahead(
    search: Lookahead, choice: Choice, costmap: Costmap, tracks: Tracks, price: float
) -> None:
    """Leave in `search.means` the expected cost of all that follows a move to each next spot."""
    forecast, agent = tracks.forecast, tracks.state
    remote, blur = choice.remote_risk, np.float32(choice.tuning.blur)
    _lay_out(search, choice.survey, costmap, choice.depth)
    _fill(search.values, 0, SPOTS, 0.0)
    for step in range(choice.horizon - 1, 0, -1):
        arrivals = forecast.arrivals[step, : forecast.counts[step]]
        fine = price * DISCOUNT**step
        _fill(search.dangers, search.first, search.last, 0.0)
        for index, arrival in enumerate(arrivals):
            spot = search.spots[index] = _spot_of(costmap, agent, arrival.cell)
            search.dangers[np.uint64(arrival.future), spot] += danger(arrival.chance, fine, remote)
        _pool(search, min(step + 1, MAX_DEPTH))
        first = 0
        for future in range(FUTURES):
            last = _price_exchanges(search, arrivals, first, future, fine, remote)
            _step_back(search, future, costmap.state.moves, min(step, MAX_DEPTH - 1), blur)
            first = _price_exchanges(search, arrivals[:last], first, future, 0.0, remote)
    # The next step's risk is known exactly. Here it rules out futures in which a cell is taken.
    _fill(search.dangers, 0, SPOTS, 0.0)
    for arrival in forecast.arrivals[1, : forecast.counts[1]]:
        search.dangers[np.uint64(arrival.future), _spot_of(costmap, agent, arrival.origin)] = price
    _pool(search, as_index(1))


@inline
def drop_walled_off(choice: Choice, costmap: Costmap, tracks: Tracks) -> None:
    """A mover that is near, but that the survey did not reach, has a long way round a wall."""
    forecast, agent, kept = tracks.forecast, tracks.state, 0
    for index in range(forecast.state.walkers):
        track = tracks.movers[forecast.walkers[index].track]
        dx, dy = track.x - agent.x, track.y - agent.y
        is_near = abs(dx) + abs(dy) <= choice.depth and forecast.walkers[index].pace == 1
        if not is_near or choice.survey.costs[CENTRE + dy * SIDE + dx] < math.inf:
            forecast.walkers[kept] = forecast.walkers[index]
            kept += 1
    forecast.state.walkers = kept


@kernel
def is_route_clear(choice: Choice, costmap: Costmap, tracks: Tracks) -> bool:
    """Whether a cheapest route meets no danger in any future, so that no search could better it."""
    survey, forecast, spot = choice.survey, tracks.forecast, CENTRE
    cell, move = as_index(survey.cells[0]), survey.route_move
    for step in range(choice.horizon):
        if move == NO_MOVE:
            return False
        target = neighbour(costmap.state, cell, move)
        for arrival in forecast.arrivals[step, : forecast.counts[step]]:
            meets = collides(cell, target, arrival.origin, arrival.cell)
            if meets and arrival.chance > choice.remote_risk:
                return False
        cell, spot = target, spot + SPOT_STEP[move]
        if move != REST:
            if survey.costs[spot] == 0 or survey.depths[spot] >= choice.depth:
                break
            move = NO_MOVE
            for other in range(1, costmap.state.moves + 1):
                move = other if _regret(survey, costmap, spot, cell, other) < TIE else move
    return True


@inline
def danger(chance: float, price: float, remote: float) -> float:
    """The cost of a chance of a collision, in steps."""
    return price * max(chance - remote, 0.0)


@inline
def _fill(table: Array, first: int, last: int, value: float) -> None:
    for row in range(len(table)):
        part = table[row, first:last]
        for spot in range(len(part)):
            part[spot] = value


@inline
def _band(search: Lookahead, moves_away: int) -> tuple[int, int]:
    """A range of spots that holds all those which the agent can reach in so many moves."""
    reach = moves_away * (SIDE + 1)
    return max(CENTRE - reach, search.first), min(CENTRE + reach + 1, search.last)


@inline
def _spot_of(costmap: Costmap, agent: TrackerState, cell: int) -> np.uint64:
    """A cell outside the survey is given its first corner, which is always a leaf."""
    x, y = position_of(costmap.state, as_index(cell))
    dx, dy = x - agent.x, y - agent.y
    return np.uint64(CENTRE + dy * SIDE + dx if max(abs(dx), abs(dy)) <= MAX_DEPTH else 0)


@inline
def _lay_out(search: Lookahead, survey: Survey, costmap: Costmap, depth: int) -> None:
    """The search ends at the survey's rim, and on a goal unless the agent is there already."""
    _fill(search.regrets, 0, SPOTS, BARRED)
    for spot in range(SPOTS):
        search.leaves[spot] = 0
    search.first = search.last = CENTRE
    for index in range(survey.count):
        spot, cell = survey.spots[index], as_index(survey.cells[index])
        search.first, search.last = min(search.first, spot), max(search.last, spot + 1)
        is_goal = survey.costs[spot] == 0
        if survey.depths[spot] < depth and (spot == CENTRE or not is_goal):
            search.leaves[spot], search.regrets[REST, spot] = BARRED, 0 if is_goal else 1
            for move in range(1, costmap.state.moves + 1):
                search.regrets[move, spot] = _regret(survey, costmap, spot, cell, move)


@inline
def _regret(survey: Survey, costmap: Costmap, spot: int, cell: int, move: int) -> float:
    if not can_move(costmap, cell, move):
        return BARRED
    cost = MOVE_COST[move] * entry_cost(costmap, neighbour(costmap.state, cell, move), move)
    return float(min(cost - survey.costs[spot] + survey.costs[spot + SPOT_STEP[move]], BARRED))


@inline
def _price_exchanges(
    search: Lookahead, arrivals: Rows[Arrival], first: int, future: int, price: float, remote: float
) -> int:
    """Price the moves that oppose a future's arrivals, from `first`. Return where those end."""
    index = np.uint64(first)
    while index < np.uint64(len(arrivals)) and arrivals[index].future == future:
        arrival = arrivals[index]
        if arrival.cell != arrival.origin:
            back = np.uint64(OPPOSITE[np.uint64(arrival.move)])
            search.exchanges[back, search.spots[index]] = danger(arrival.chance, price, remote)
        index += np.uint64(1)
    return as_index(index)


@vectorised
def _pool(search: Lookahead, moves_away: int) -> None:
    """Each spot's mean value, over the futures in which the agent would dare to go there."""
    first, last = _band(search, moves_away)
    means, weights = search.means[first:last], search.weights[first:last]
    for spot in range(len(means)):
        means[spot] = weights[spot] = 0
    for future in range(FUTURES):
        dangers, values = search.dangers[future, first:last], search.values[future, first:last]
        for spot in range(len(means)):
            weight = ONE / (ONE + dangers[spot])
            means[spot] += weight * values[spot]
            weights[spot] += weight
    for spot in range(len(means)):
        means[spot] /= weights[spot]


@vectorised
def _step_back(
    search: Lookahead, future: int, moves: int, moves_away: int, blur: np.float32
) -> None:
    """Replace a future's values with those of a step earlier.

    They are first blurred toward the mean, or the agent would count on luck that it cannot foresee.
    """
    (first, last), (low, high) = _band(search, moves_away), _band(search, moves_away + 1)
    onward, means = search.onward[low:high], search.means[low:high]
    dangers, values = search.dangers[future, low:high], search.values[future, low:high]
    for spot in range(len(onward)):
        onward[spot] = dangers[spot] + values[spot] + blur * (means[spot] - values[spot])
    values, leaves = search.values[future, first:last], search.leaves[first:last]
    for spot in range(len(values)):
        values[spot] = leaves[spot]
    for move in range(moves + 1):
        regrets, exchanges = search.regrets[move, first:last], search.exchanges[move, first:last]
        onward = search.onward[first + SPOT_STEP[move] : last + SPOT_STEP[move]]
        for spot in range(len(values)):
            cost = regrets[spot] + exchanges[spot] + onward[spot]
            values[spot] = cost if cost < values[spot] else values[spot]
