"""Proving a route shortest, with little walking.

A sure route uses only cells seen free. An optimistic one may use unseen cells too, so no true
route is shorter than the best optimistic one, and a sure route of that length is shortest.
Until then, some optimistic route is shorter. It starts as a sure route and then depends on an
unseen cell. The prover walks towards the nearest such cell, until none is left.
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.core.compiled import Array, Record, component, inline, kernel, new_record, record_type
from sidestep.core.grid import DX, FIRST_DIAGONAL, NO_MOVE, OPPOSITE, REST
from sidestep.exploration.explorer import Task, to_numbers
from sidestep.routing.chart import (
    CLOSED,
    GOAL,
    IMPASSABLE,
    SEEN,
    WALL,
    Chart,
    can_move,
    cell_at,
    neighbour,
    new_chart,
    position_of,
    set_flags,
    set_goals,
)
from sidestep.routing.planner import DIAGONAL, NOWHERE, STRAIGHT, Planner, new_planner

TOLERANCE = 0.1 / STRAIGHT  # the planner's lengths differ by at least ten times this, or not at all
DIAGONAL_LENGTH = DIAGONAL / STRAIGHT
FAR = 20_000  # cells searched in vain before asking whether any doubt is left, which is slow

PROVER_STATE = record_type(
    start=np.int64,
    sight=np.int64,
    best=np.float64,  # the length of the shortest sure route
    target=np.int64,  # the unseen cell that the present errand is for
    errand=np.int64,  # its number
)
STOP = record_type(
    errand=np.int64,  # the last errand whose search came here
    arrived_by=np.int64,
    onward=np.int64,  # that errand's next move, or REST if it does not pass
)


@component
class Prover(NamedTuple):
    """An explorer for once a goal has been reached. It stops when the proof is complete."""

    state: Record
    goals: Array  # cells
    optimist: Planner  # to the goals, on the explorer's chart
    sure_chart: Chart  # unseen cells are closed, and the start is the goal
    sure: Planner
    stops: Array  # STOP [cell]
    queue: Array  # scratch list of cells

    def next_move(self, chart: Chart, cell: int) -> int:
        state, stop = self.state, self.stops[cell]
        _take_in(self, chart, cell)
        state.best = _sure_length(self, _nearest_goal(self))
        on_errand = stop.errand == state.errand and stop.onward != REST
        if on_errand and _is_clear(self, chart, cell) and _is_promising(self, chart, state.target):
            return int(stop.onward)
        return int(stop.onward) if _plan_errand(self, chart, cell) else NO_MOVE


def new_prover(task: Task, chart: Chart, optimist: Planner, sight: int = 1) -> Prover:
    """A prover that takes over a chart, and the planner that has been following it."""
    sure_chart = new_chart(task.size, task.moves)
    sure_chart.flags[:] = np.where(chart.flags & (SEEN | WALL), chart.flags & WALL, CLOSED)
    set_goals(sure_chart, np.array([task.start], np.int64))
    start, cells = to_numbers(chart, (task.start,))[0], len(chart.flags)
    return Prover(
        new_record(PROVER_STATE, start=start, sight=sight),
        to_numbers(chart, task.goals),
        optimist,
        sure_chart,
        new_planner(sure_chart),
        np.zeros(cells, STOP),
        np.zeros(cells, np.int64),
    )


def sure_route(prover: Prover) -> Array:
    """The cells of a shortest sure route from the start to a goal, which must exist."""
    return prover.queue[: _trace_route(prover)][::-1].copy()


@kernel
def _trace_route(prover: Prover) -> int:
    chart, cell, length = prover.sure_chart, _nearest_goal(prover), 0
    while True:
        prover.queue[length] = cell
        length += 1
        if cell == prover.state.start:
            return length
        cell = neighbour(chart.state, cell, prover.sure.route_move(chart, cell))


@kernel
def _nearest_goal(prover: Prover) -> int:
    """The goal with the shortest sure route."""
    nearest, least = NOWHERE, math.inf
    for goal in prover.goals:
        length = _sure_length(prover, goal)
        if length < least:
            nearest, least = goal, length
    return nearest


@kernel
def _sure_length(prover: Prover, cell: int) -> float:
    if prover.sure_chart.flags[cell] & IMPASSABLE:
        return math.inf
    return prover.sure.cost_to_go(prover.sure_chart, cell)


@inline
def _take_in(prover: Prover, chart: Chart, cell: int) -> None:
    """Bring both planners up to date with what has been seen from a cell."""
    state, sight, sure_chart = chart.state, prover.state.sight, prover.sure_chart
    x, y = position_of(state, cell)
    for row in range(max(y - sight, 0), min(y + sight + 1, state.height)):
        for column in range(max(x - sight, 0), min(x + sight + 1, state.width)):
            near = cell_at(state, column, row)
            if chart.flags[near] & (SEEN | WALL) == SEEN:
                set_flags(sure_chart, near, sure_chart.flags[near] & GOAL)
    prover.sure.revise(sure_chart)
    prover.optimist.revise(chart)


@kernel
def _is_promising(prover: Prover, chart: Chart, cell: int) -> bool:
    """Whether a cell is unseen, and the first doubt on some route shorter than the best."""
    if chart.flags[cell] & (SEEN | WALL):
        return False
    state = chart.state
    for side in range(1, state.moves + 1):
        before = neighbour(state, cell, side)
        spare = prover.state.best - TOLERANCE - _sure_length(prover, before)
        if spare <= 0:
            continue
        for move in range(1, state.moves + 1):
            after, diagonal = neighbour(state, before, move), move >= FIRST_DIAGONAL
            passes_corner = diagonal and cell in (before + DX[move], after - DX[move])
            if (after == cell or passes_corner) and can_move(chart, before, move, WALL):
                left = spare - (DIAGONAL_LENGTH if diagonal else 1.0)
                if _may_be_within(prover, chart, after, left):
                    return True
    return False


@inline
def _may_be_within(prover: Prover, chart: Chart, cell: int, length: float) -> bool:
    optimist = prover.optimist
    if optimist.nodes[cell].h >= length * optimist.state.straight:  # an estimate is never too high
        return False
    return optimist.cost_to_go(chart, cell) < length


@inline
def _is_clear(prover: Prover, chart: Chart, cell: int) -> bool:
    """Whether no wall has turned up on the rest of the errand."""
    while prover.stops[cell].onward != REST:
        move = prover.stops[cell].onward
        if not can_move(chart, cell, move, WALL):
            return False
        cell = neighbour(chart.state, cell, move)
    return True


@kernel
def _plan_errand(prover: Prover, chart: Chart, origin: int) -> bool:
    """Mark the way to the nearest promising cell, breadth first, if there is one.

    The way may cross unseen cells: it is shorter, and what it shows often settles the doubt.
    """
    state, stops, queue = prover.state, prover.stops, prover.queue
    state.errand += 1
    stops[origin].errand, cell, first, last = state.errand, origin, 0, 0
    while not _is_promising(prover, chart, cell):
        for move in range(1, chart.state.moves + 1):
            near = neighbour(chart.state, cell, move)
            stop = stops[near]
            if stop.errand != state.errand and can_move(chart, cell, move, WALL):
                stop.errand, stop.arrived_by, stop.onward = state.errand, move, REST
                queue[last] = near
                last += 1
        if first == last or (first == FAR and _is_proven(prover, chart)):
            return False
        cell = queue[first]
        first += 1
    state.target = cell
    while cell != origin:
        onward = stops[cell].arrived_by
        cell = neighbour(chart.state, cell, OPPOSITE[onward])
        stops[cell].onward = onward
    return True


@inline
def _is_proven(prover: Prover, chart: Chart) -> bool:
    return not _may_be_within(prover, chart, prover.state.start, prover.state.best - TOLERANCE)
