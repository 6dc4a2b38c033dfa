"""The risk that the step after next will force on the agent, however well it then chooses.

The next step can nearly always be made safely, so the danger is to end where the one after cannot.
That is too rare to learn well from experience, but few movers are near enough to cause it. So it is
worked out over every way that they may go: an expectimax search, two steps deep.
"""

from typing import Annotated

import numpy as np

from sidestep.core.cells import cell_at, neighbour
from sidestep.core.grid import DX, DY, MOVE_COUNT, NO_MOVE, OPPOSITE, REST
from sidestep.core.sight import move_between
from sidestep.jit.kernels import Array, inline, kernel
from sidestep.jit.records import Record, Rows
from sidestep.mapping.costmap import ALL_FLAGS, MOVER, WALL, Costmap, can_move
from sidestep.predict.history import ABSOLUTE
from sidestep.predict.motion_model import MotionModel, weigh_moves
from sidestep.predict.recall import imagine
from sidestep.predict.tracks import NOTHING, TrackerState, Tracks

MAX_PROSPECTS = 256
MAX_LEVELS = 8  # movers in one search
NEGLIGIBLE = 1e-5
UNLIKELY = 0.004  # a move's chance

# What the agent may find of a mover after a step: where it is, and the chances of its next move.


class Prospect(Record):
    mover: int
    dx: int
    dy: int
    chance: float
    onward: Annotated[Array, np.float32, MOVE_COUNT]


# The same as it bears on one cell: the risk that it adds to each move from there.


class Threat(Record):
    chance: float
    moves: int
    risks: Annotated[Array, np.float32, MOVE_COUNT]


class Level(Record):
    threats: Annotated[
        Rows[Threat], MOVE_COUNT + 1
    ]  # one mover's. The first stands for all that are harmless
    count: int
    tried: int
    later: int  # a bit for each move that it, or a mover after it, can threaten
    chosen: Threat  # the sum of those chosen for the movers before it


class Traps(Record):
    count: int
    prospects: Annotated[Rows[Prospect], MAX_PROSPECTS]
    levels: Annotated[Rows[Level], MAX_LEVELS + 1]


@kernel
def list_prospects(traps: Traps, model: MotionModel, costmap: Costmap, tracks: Tracks) -> None:
    """A mover that announces will be found with its next move certain. `foresee` must have run."""
    state, history, traps.count = tracks.state, model.imagined[0], 0
    reach = 2 + costmap.state.moves // 4 * 2
    for index in range(state.count):
        track = tracks.movers[index]
        dx, dy = track.x - state.x, track.y - state.y
        is_idle = track.unseen > 0 or track.presumed != NOTHING  # an equal would not close a trap
        if is_idle or abs(dx) + abs(dy) > reach or traps.count + MOVE_COUNT > MAX_PROSPECTS:
            continue
        home = cell_at(costmap.state, track.x, track.y)
        announces = track.intent != NO_MOVE and track.chances[track.intent] == 1
        costmap.flags[home] &= ALL_FLAGS - MOVER
        for move in range(state.mover_moves):
            prospect, first = traps.prospects[traps.count], track.intent if announces else move
            prospect.mover, prospect.dx, prospect.dy = index, dx + DX[first], dy + DY[first]
            prospect.chance = track.onward[move] if announces else track.chances[move]
            cell = neighbour(costmap.state, home, first)
            is_near = abs(prospect.dx) + abs(prospect.dy) < reach
            if prospect.chance < UNLIKELY or not is_near or costmap.flags[cell] & WALL:
                continue
            traps.count += 1
            if not announces:
                imagine(track, track, move, history)
                weigh_moves(model, costmap, track, history, cell, state.mover_moves)
            for second in range(MOVE_COUNT):
                if announces:
                    prospect.onward[second] = second == move
                else:
                    prospect.onward[ABSOLUTE[history.heading, second]] = model.chances[second]
        costmap.flags[home] |= MOVER


@kernel
def forced_risk(traps: Traps, costmap: Costmap, agent: TrackerState, move: int) -> float:
    """The expected risk of the safest move from where a move leads."""
    cell = neighbour(costmap.state, cell_at(costmap.state, agent.x, agent.y), move)
    levels, open_moves = traps.levels, 0
    for second in range(costmap.state.moves + 1):
        open_moves |= int(can_move(costmap, cell, second)) << second
    depth = _list_threats(traps, agent.mover_moves, open_moves, DX[move], DY[move])
    levels[depth].later = 0
    for index in range(depth - 1, -1, -1):
        levels[index].later |= levels[index + 1].later
    levels[0].tried, levels[0].chosen.chance, index, total = 0, 1.0, 0, 0.0
    while index >= 0:
        level = levels[index]
        stays_safe = open_moves & ~(level.chosen.moves | level.later) != 0
        if stays_safe or level.chosen.chance < NEGLIGIBLE:
            index -= 1
        elif index == depth:
            total += level.chosen.chance * _least_risk(level.chosen.risks, open_moves)
            index -= 1
        elif level.tried == level.count:
            index -= 1
        else:
            threat, below = level.threats[level.tried], levels[index + 1]
            below.chosen.chance = level.chosen.chance * threat.chance
            below.chosen.moves, below.tried = level.chosen.moves | threat.moves, 0
            for second in range(MOVE_COUNT):
                below.chosen.risks[second] = level.chosen.risks[second] + threat.risks[second]
            level.tried, index = level.tried + 1, index + 1
    return total


@inline
def _least_risk(risks: Array, open_moves: int) -> float:
    least = 1.0
    for move in range(MOVE_COUNT):
        least = risks[move] if open_moves >> move & 1 and risks[move] < least else least
    return least


@inline
def _list_threats(traps: Traps, actions: int, open_moves: int, x: int, y: int) -> int:
    """Give a level to each mover that can threaten a move from `(x, y)`. Return how many."""
    depth, mover = 0, -1
    for index in range(traps.count):
        prospect = traps.prospects[index]
        dx, dy = prospect.dx - x, prospect.dy - y
        if max(abs(dx), abs(dy)) > 2 or dx == dy == 0:  # on the cell, it is the next step's risk
            continue
        if prospect.mover != mover:
            depth -= int(depth > 0 and traps.levels[depth - 1].later == 0)
            if depth == MAX_LEVELS:
                break
            mover, depth = prospect.mover, depth + 1
            level = traps.levels[depth - 1]
            level.count, level.later, level.threats[0].chance = 1, 0, 1.0
        level = traps.levels[depth - 1]
        threat = level.threats[level.count]
        threat.chance, threat.moves = prospect.chance, 0
        for move in range(MOVE_COUNT):
            threat.risks[move] = 0
        for action in range(actions):
            met = move_between(dx + DX[action], dy + DY[action])
            if met != NO_MOVE and prospect.onward[action] >= UNLIKELY:
                exchanged = OPPOSITE[action] if met == REST else met
                threat.risks[met] += prospect.onward[action]
                threat.risks[exchanged] += prospect.onward[action] * (met == REST)
                threat.moves |= 1 << met | 1 << exchanged
        threat.moves &= open_moves
        if threat.moves:
            level.threats[0].chance -= threat.chance
            level.count, level.later = level.count + 1, level.later | threat.moves
    return depth
