"""What each agent knows of its cost to go: the reduced cost of every action, on a patch of the map.

An action's reduced cost is its cost plus the cost to go after it, less the cost to go before. The
best action has none, and those along a path add up to its delay. A patch has a limited area and
lies over the next stretch of the agent's route, so memory does not grow with the map.

An agent has two legs: one to its goal, and a short one from there toward its next goal.
"""

from typing import Annotated, NamedTuple

import numpy as np

from sidestep.core.cells import neighbour, position_of
from sidestep.core.grid import MOVE_COUNT, NO_MOVE, REST
from sidestep.fleet.constants import PATCH_AREA, STEP
from sidestep.fleet.floor import Floor, can_go, cell_of, heading_of, squared_span
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.jit.memory import lazy_zeros
from sidestep.jit.records import Int32, Record, Rows

MOST_COST = 254  # greater reduced costs are stored as this
UNKNOWN = 255
SMALL_AREA = PATCH_AREA // 8
# The first rows are shared: for an agent with nowhere to go, for a state off its patch, and for
# each heading and move that a guess can call for.
IDLE, ASTRAY, FIRST_GUESS = range(3)
FIRST_ROW = FIRST_GUESS + 4 * MOVE_COUNT
CURRENT, NEXT = range(2)


class Leg(Record):
    left: Int32  # of its patch
    top: Int32
    width: Int32  # 0 if it has none
    height: Int32
    first_row: int
    goal: Int32  # the cell that the patch leads to
    arrival: Annotated[Array, np.uint8, 4]  # [heading] at the start: its cost, over the best one's
    wanted: Int32  # the goal that it was given
    aim: Int32  # that, or the nearest cell that it can reach. It becomes `goal` when searched
    start: Int32  # a state
    move: Int32  # the next of its route, or REST
    obstacle: Int32  # the first cell of its route, before the goal, that an agent blocks
    length: Int32  # of its route in steps, when it was searched
    errand: Int32  # and of its first route to this goal
    searched: Int32  # the step of its last search, or 0 if its goal is new
    due: bool  # it needs a search as soon as can be
    guessed: bool  # until then, it leads straight toward its goal
    affected: bool  # the costmap has changed since, in a way that may matter to it


class ReducedCosts(NamedTuple):
    legs: Rows[Leg]  # [agent, CURRENT or NEXT]
    rows: Array  # uint8 [row, action], with a row for each state of each patch


def rows_of_leg(floor: Floor, leg: int) -> int:
    area = SMALL_AREA if leg == NEXT else PATCH_AREA
    return int(min(len(floor.costmap.flags), area) << floor.motion.heading_bits)


def new_rows(floor: Floor, agents: int) -> Array:
    count = FIRST_ROW + agents * (rows_of_leg(floor, CURRENT) + rows_of_leg(floor, NEXT))
    rows = lazy_zeros(count * int(floor.motion.actions), np.uint8).reshape(count, -1)
    rows[IDLE, 1:], rows[ASTRAY], rows[ASTRAY, REST] = 1, 3 * STEP, STEP
    guesses = rows[FIRST_GUESS:FIRST_ROW].reshape(4, MOVE_COUNT, -1)
    guesses[...], guesses[..., REST] = 2 * STEP, STEP
    np.put_along_axis(guesses, floor.motion.toward[..., None] % rows.shape[1], 0, axis=2)
    return rows


@inline
def row_of(costs: ReducedCosts, floor: Floor, leg: Leg, state: int) -> int:
    """The row that holds the reduced costs of a state's actions."""
    x, y = position_of(floor.costmap.state, cell_of(floor.motion, state))
    if not (0 <= x - leg.left < leg.width and 0 <= y - leg.top < leg.height):
        return ASTRAY if leg.width else _guess(floor, leg, as_index(state)) if leg.guessed else IDLE
    spot = (y - leg.top) * leg.width + x - leg.left
    row = leg.first_row + (spot << floor.motion.heading_bits) + heading_of(floor.motion, state)
    return ASTRAY if costs.rows[np.uint64(row), REST] == UNKNOWN else row


@kernel
def _guess(floor: Floor, leg: Leg, state: int) -> int:
    """The row that favours the move which ends nearest the goal, as the crow flies."""
    grid, cell = floor.costmap.state, cell_of(floor.motion, state)
    best, least = REST, squared_span(grid, cell, leg.goal)
    for move in range(1, grid.moves + 1):
        span = squared_span(grid, neighbour(grid, cell, move), leg.goal)
        if span < least and can_go(floor, cell, move):
            best, least = move, span
    return FIRST_GUESS + heading_of(floor.motion, state) * MOVE_COUNT + best


@inline
def has_way(leg: Leg) -> bool:
    return leg.width > 0 or leg.guessed


@inline
def reduced_cost(costs: ReducedCosts, row: int, action: int) -> int:
    return as_index(costs.rows[np.uint64(row), np.uint64(action)])


@inline
def best_action(costs: ReducedCosts, row: int) -> int:
    """An action with no reduced cost: REST on the goal, and NO_MOVE off the patch."""
    for action in range(costs.rows.shape[1]):
        if reduced_cost(costs, row, action) == 0:
            return action
    return NO_MOVE
