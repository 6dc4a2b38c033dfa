"""Agents that come and go. Those that stay keep their routes, their paths and their history."""

from typing import cast

import numpy as np

from sidestep.fleet.floor import Floor, cell_of
from sidestep.fleet.moves.window import NOBODY, Window, reserve_path, step_of
from sidestep.fleet.routing.flow import count_route
from sidestep.fleet.routing.reduced_costs import (
    CURRENT,
    FIRST_ROW,
    NEXT,
    ReducedCosts,
    new_rows,
    rows_of_leg,
)
from sidestep.fleet.routing.router import Router
from sidestep.jit.kernels import Array, kernel
from sidestep.jit.records import Row, Rows


def regrouped(
    router: Router, window: Window, floor: Floor, previous: Array
) -> tuple[Router, Window]:
    """`previous` holds the number that each agent had, or NOBODY if it is new."""
    costs, stays = _regrouped_costs(router.costs, floor, previous), previous != NOBODY
    numbers = np.full(len(window.members) + 1, NOBODY)  # the last is NOBODY's own
    numbers[previous[stays]] = np.flatnonzero(stays)
    sharers, starts = np.zeros((2, len(previous)), np.int32)
    routes, members = _taken(router.routes, previous), _taken(window.members, previous)
    paths = _taken(window.paths, previous)
    _renumber(router, window, floor, numbers)
    return (
        router._replace(costs=costs, routes=routes, sharers=sharers, starts=starts),
        window._replace(members=members, paths=paths),
    )


def _taken(rows: Rows[Row], previous: Array) -> Rows[Row]:
    taken, stays = np.zeros((len(previous), *rows.shape[1:]), rows.dtype), previous != NOBODY
    taken[stays] = rows[previous[stays]]
    return cast(Rows[Row], taken)


def _regrouped_costs(costs: ReducedCosts, floor: Floor, previous: Array) -> ReducedCosts:
    """A patch stays where it is in memory, and a newcomer takes the room of one that has left."""
    legs, rows, is_new = _taken(costs.legs, previous), costs.rows, previous == NOBODY
    size = rows_of_leg(floor, CURRENT) + rows_of_leg(floor, NEXT)
    if FIRST_ROW + len(legs) * size > len(rows):
        rows = new_rows(floor, max(len(legs), 2 * len(costs.legs)))
        for leg in legs[legs["width"] > 0]:
            count = int(leg.width * leg.height) << int(floor.motion.heading_bits)
            patch = np.s_[leg.first_row : leg.first_row + count]
            rows[patch] = costs.rows[patch]
    firsts = legs["first_row"]
    free = np.setdiff1d(np.arange(FIRST_ROW, len(rows), size), firsts[:, CURRENT])
    firsts[is_new, CURRENT] = free[: np.count_nonzero(is_new)]
    firsts[:, NEXT] = firsts[:, CURRENT] + rows_of_leg(floor, CURRENT)
    return ReducedCosts(legs, rows)


@kernel
def _renumber(router: Router, window: Window, floor: Floor, numbers: Array) -> None:
    """Put each agent's new number in the reservation table, and take out those that have left."""
    router.state.served = numbers[router.state.served]
    for agent in range(len(window.members)):
        reserve_path(window, floor.motion, agent, -1, numbers[agent])
        if numbers[agent] == NOBODY:
            count_route(router.flow, floor.costmap.state, router.routes[agent], -1)
            router.flow.obstacles[cell_of(floor.motion, step_of(window, agent, 0).state)].toll = 0
