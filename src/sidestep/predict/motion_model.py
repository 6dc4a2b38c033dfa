"""A model of a mover's next move, which predictors fill in and forecasts are made from.

A move's weight is a product of factors. Each of a few tables gives one, from a row that describes
the mover's situation; the mover's own manner gives another. Moves are relative to its heading, so
what is learned in one direction holds in all.
"""

from typing import Annotated, Any

import numpy as np

from sidestep.core.cells import neighbour
from sidestep.core.grid import FIRST_DIAGONAL, MOVE_COUNT, NO_MOVE, REST
from sidestep.core.limits import MAX_KINDS
from sidestep.jit.kernels import Array, as_index, dispatched, inline, kernel
from sidestep.jit.records import Record, Rows
from sidestep.mapping.costmap import AGENT, ALL_FLAGS, BESIDE_AGENT, MOVER, WALL, Costmap
from sidestep.predict.history import (
    ABSOLUTE,
    AHEAD,
    BACK,
    LONGEST_MEMORY,
    RECALLS,
    RELATIVE,
    History,
)
from sidestep.predict.recall import LONGEST_MATCH, suggestion
from sidestep.predict.tracks import TABLES, Track, Tracks

# What stands on a move's target. By the last two it learns whether movers shun or seek the agent.
CLEAR, WALLED, HELD, HELD_BY_AGENT, NEAR_AGENT = range(5)
_FLAGS = np.arange(ALL_FLAGS + 1)
GROUND = np.select(
    [_FLAGS & flag > 0 for flag in (WALL, MOVER, AGENT, BESIDE_AGENT)],
    [WALLED, HELD, HELD_BY_AGENT, NEAR_AGENT],
    CLEAR,
).astype(np.uint8)
OBSTACLE = np.array([CLEAR, WALLED, HELD, CLEAR, CLEAR])

REMOTE = 0.01
NEW, WALKING, RESTING = 0, 1, 2  # a mover's mode
# Its phase: new, or four classes of leg length, or four of rest length.
_STEPS = np.arange(LONGEST_MEMORY + 1)
PHASES = np.array([np.digitize(_STEPS, [1, 2, 3, 6]), np.digitize(_STEPS, [1, 2, 4, 8]) + 4])

# Each table's shape, and its first row.
ROOM_SHAPE = (3, 3, 4)  # mode, what is ahead, how many other ways are shut
PHASE_SHAPE = (9, 2)  # phase, whether the way ahead is shut
TURN_SHAPE = (MOVE_COUNT, 2, 2, 3)  # last turn, resting, shut, this leg against the last
TRAFFIC_SHAPE = (MOVE_COUNT, 2)  # the last move that anyone made from its cell, shut
ROOM_ROW, PHASE_ROW, TURN_ROW, TRAFFIC_ROW, GROUND_ROW = (
    int(row)
    for row in np.cumsum([0, *map(np.prod, (ROOM_SHAPE, PHASE_SHAPE, TURN_SHAPE, TRAFFIC_SHAPE))])
)
# GROUND_ROW weighs a move by what stands on its target. The rows after it weigh a recalled move.
RECALL_SHAPE = (RECALLS, 2, 2)  # the recall, whether its match is unbroken, whether it is a rest
RECALL_ROW = GROUND_ROW + 1
RIVALS_SHAPE = (3, 3, 4)  # mode, this leg against the last, others beside the cell ahead or shut
RIVALS_ROW = RECALL_ROW + int(np.prod(RECALL_SHAPE))
ROWS = RIVALS_ROW + int(np.prod(RIVALS_SHAPE))
RUN_COLUMN = np.digitize(np.arange(LONGEST_MATCH + 1), [1, 2, 3, 4, 6, 9, 14, 22])


class MotionModel(Record):
    factors: Annotated[Array, np.float32, MAX_KINDS, ROWS, MOVE_COUNT]  # [kind, row, relative move]
    evidence: Annotated[Array, np.float32, MAX_KINDS, ROWS, MOVE_COUNT]  # the Hessian's diagonal
    likeness: Annotated[Array, np.float64, MAX_KINDS]  # typical moves that each mover starts with
    upsets: int  # how often a move has been made that was given only a REMOTE chance
    # The results of `weigh_moves`, for each relative move.
    chances: Annotated[Array, np.float32, MOVE_COUNT]
    grounds: Annotated[Array, np.uint8, MOVE_COUNT]
    rows: Annotated[Array, np.uint16, TABLES]
    recalled: Annotated[Array, np.int8, RECALLS]  # these two are as in `Track`
    slots: Annotated[Array, np.uint16, RECALLS]
    imagined: Annotated[Rows[History], 4]  # scratch: a mover's history after a move


def new_motion_model() -> MotionModel:
    """A model in which only a mover's own manner counts."""
    model = MotionModel.new(factors=1)
    model.factors[:, GROUND_ROW, [WALLED, HELD]] = 0, 0.02
    return model


@dispatched
def predict(predictor: Any, model: MotionModel, costmap: Costmap, tracks: Tracks) -> None:
    """Give each mover in sight the `chances` of its next moves, and its `manner`."""


@inline
def mark_agent(costmap: Costmap, cell: int, present: bool) -> None:
    """Show an agent to the model, or take it away again."""
    for move in range(FIRST_DIAGONAL):
        near = neighbour(costmap.state, cell, move)
        mark = (BESIDE_AGENT if move else AGENT) if present else 0
        kept = ALL_FLAGS if present else ALL_FLAGS - AGENT - BESIDE_AGENT
        costmap.flags[near] = costmap.flags[near] & kept | mark


@kernel
def weigh_moves(
    model: MotionModel, costmap: Costmap, track: Track, history: History, cell: int, options: int
) -> None:
    """Fill the model's results for a mover, were it on `cell` with `history`."""
    if options == FIRST_DIAGONAL:  # a count that the compiler knows lets it unroll every loop
        _weigh(model, costmap, track, history, cell, as_index(FIRST_DIAGONAL))
    else:
        _weigh(model, costmap, track, history, cell, as_index(MOVE_COUNT))


@inline
def _weigh(
    model: MotionModel, costmap: Costmap, track: Track, history: History, cell: int, options: int
) -> None:
    heading, factors = np.uint64(history.heading), model.factors[np.uint64(track.kind)]
    grounds, chances = model.grounds, model.chances
    for relative in range(1, options):
        target = neighbour(costmap.state, cell, ABSOLUTE[heading, relative])
        grounds[relative] = GROUND[costmap.flags[np.uint64(target)]]
    room, phase, turn, traffic, rivals = _choose_rows(model, costmap, history, cell)
    for relative in range(options):
        chances[relative] = (
            (factors[room, relative] * factors[phase, relative] * factors[rivals, relative])
            * (factors[turn, relative] * factors[traffic, relative])
            * (track.manner[relative] * factors[GROUND_ROW, grounds[relative]])
        )
    for recall in range(RECALLS):
        move = suggestion(track, history, recall)
        model.recalled[recall] = RELATIVE[heading, np.uint64(move)] if move < options else NO_MOVE
        if move < options:
            row = RECALL_ROW + (recall * 2 + track.unbroken[recall]) * 2 + (move == REST)
            column = RUN_COLUMN[np.uint64(history.runs[recall])]
            model.slots[recall] = row * MOVE_COUNT + column
            chances[np.uint64(model.recalled[recall])] *= factors[row, np.uint64(column)]
    total = np.float32(0)
    for relative in range(options):
        total += chances[relative]
    scale = np.float32(1) / total
    for relative in range(MOVE_COUNT):
        chances[relative] = chances[relative] * scale if relative < options else np.float32(0)


@inline
def _choose_rows(
    model: MotionModel, costmap: Costmap, history: History, cell: int
) -> tuple[np.uint16, ...]:
    """The row of each table that describes a mover's situation. Its grounds must be known."""
    heading, grounds, resting = np.uint64(history.heading), model.grounds, history.rested > 0
    ahead, others, rivals = OBSTACLE[grounds[AHEAD]], 0, 0
    target = neighbour(costmap.state, cell, ABSOLUTE[heading, AHEAD])
    shut = int(ahead != CLEAR)
    for side in range(AHEAD, FIRST_DIAGONAL):
        others += int(OBSTACLE[grounds[side]] != CLEAR) * (side != AHEAD)
        beside = neighbour(costmap.state, target, ABSOLUTE[heading, side])
        if side != BACK:  # beyond a wall there may be no cell
            rivals += int(costmap.flags[np.uint64(cell if shut else beside)] & MOVER > 0)
    mode = RESTING if resting else WALKING if history.heading != REST else NEW
    stage = PHASES[int(resting), np.uint64(history.rested if resting else history.leg)]
    leg = int(history.leg >= history.last_leg) + int(history.leg > history.last_leg)
    last_move = RELATIVE[heading, np.uint64(costmap.traffic[np.uint64(cell)].last_move)]
    rows = (
        np.uint16(ROOM_ROW + (mode * 3 + ahead) * 4 + others),
        np.uint16(PHASE_ROW + stage * 2 + shut),
        np.uint16(TURN_ROW + ((history.turn * 2 + resting) * 2 + shut) * 3 + leg),
        np.uint16(TRAFFIC_ROW + last_move * 2 + shut),
        np.uint16(RIVALS_ROW + (mode * 3 + leg) * 4 + (3 if shut else min(rivals, 2))),
    )
    for table in range(TABLES):
        model.rows[table] = rows[table]
    return rows
