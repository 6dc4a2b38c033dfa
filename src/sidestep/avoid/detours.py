"""Routing round movers that stay in the way.

A cell that one holds is closed for a while, if the way round is worth the time already spent
waiting. A mover is never proof that there is no way: closures lift before routes run out.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sidestep.avoid.scene import Scene
from sidestep.core.grid import DX, DY, FIRST_DIAGONAL, UNSEEN, UP
from sidestep.core.sight import Sight
from sidestep.jit.kernels import Array, Record, composite, inline, kernel, new_record, record_type
from sidestep.mapping.costmap import (
    CLOSED,
    GOAL,
    WALL,
    Costmap,
    cell_at,
    neighbour,
    position_of,
    set_flags,
)
from sidestep.planning.local_graph import trace_route
from sidestep.planning.planner import cost_to_go, revise
from sidestep.predict.tracks import NOBODY, mover_at

MAX_CLOSURES = 64
ROUTE_WATCHED = 6  # cells
LEAST_WAIT = 4  # steps, before a mover counts as in the way
DETOUR_PER_WAIT = 1.5  # cells of detour that each step of waiting justifies
JAMMED = 16  # steps without progress, after which even a restless mover in a tight place counts

CLOSURE = record_type(cell=np.int64, steps_left=np.int64)
DETOUR_STATE = record_type(
    enabled=np.bool_,
    nearest=np.float64,  # the least cost to go so far
    last=np.float64,  # the cost to go a step ago
    count=np.int64,
    refused=np.int64,  # the cell whose detour was last found too long
    retry_after=np.float64,  # the wait that would justify it
)


class Detours(NamedTuple):
    state: Record
    closures: Array  # CLOSURE
    route: Array  # int64 [step, (x, y)]


def new_detours(enabled: bool) -> Detours:
    state = new_record(DETOUR_STATE, enabled=enabled, nearest=math.inf)
    return Detours(state, np.zeros(MAX_CLOSURES, CLOSURE), np.zeros((ROUTE_WATCHED, 2), np.int64))


@composite
def find_route(detours: Detours, explorer: Any, scene: Scene, sight: Sight) -> float:
    """Bring the explorer up to date, and return the agent's cost to go."""
    costmap, state = scene.costmap, detours.state
    here = cell_at(costmap.state, sight.observer.x, sight.observer.y)
    walls_changed, before, trying = costmap.state.change_count > 0, math.inf, False
    if state.count > 0:
        _lift_stale(detours, scene, sight)
    while True:  # one loop, so that the search is compiled in once
        revise(explorer, costmap)
        cost = float(cost_to_go(explorer, costmap, here))
        if trying:
            _judge_closure(detours, costmap, cost - before)
            trying = False
        elif cost == math.inf and state.count > 0:
            lift_all(detours, costmap)
        elif state.enabled and before == math.inf and cost < math.inf:
            before = cost
            trying = _try_closure(detours, explorer, scene)
        if costmap.state.change_count == 0:
            break
    if state.enabled:
        _count_stall(state, scene.guidance.state, cost, walls_changed)
    return cost


@inline
def _count_stall(state: Record, guidance: Record, cost: float, walls_changed: bool) -> None:
    """Only a new least cost ends a stall. A step along a detour at least does not lengthen it."""
    if cost < state.nearest:
        guidance.stalled = 0
    elif state.count == 0 or cost >= state.last:
        guidance.stalled += 1
    state.nearest, state.last = cost if walls_changed else min(cost, state.nearest), cost


@composite
def _try_closure(detours: Detours, explorer: Any, scene: Scene) -> bool:
    """Close the first cell of the route that a mover has held for long, if there is one."""
    costmap, tracks, state = scene.costmap, scene.tracks, detours.state
    if tracks.state.count == 0 or state.count == MAX_CLOSURES or _is_shut_in(scene):
        return False
    for step in range(
        trace_route(explorer, costmap, tracks.state.x, tracks.state.y, detours.route)
    ):
        x, y = detours.route[step, 0], detours.route[step, 1]
        index, cell = mover_at(tracks, x, y), cell_at(costmap.state, x, y)
        if index == NOBODY or costmap.flags[cell] & GOAL:
            continue
        rested, stalled = tracks.movers[index].rested + 0, scene.guidance.state.stalled
        jammed = (rested >= 2 or stalled >= JAMMED) and _walls_beside(costmap, cell) >= 2
        waited = max(rested, stalled) if jammed else rested
        if waited >= (state.retry_after if cell == state.refused else LEAST_WAIT):
            closure = detours.closures[state.count]
            closure.cell, closure.steps_left = cell, waited
            state.count += 1
            set_flags(costmap, cell, int(costmap.flags[cell] | CLOSED))
            return True
    return False


@inline
def _walls_beside(costmap: Costmap, cell: int) -> int:
    walls = 0
    for move in range(UP, FIRST_DIAGONAL):
        walls += costmap.flags[neighbour(costmap.state, cell, move)] & WALL
    return walls


@kernel
def _is_shut_in(scene: Scene) -> bool:
    """Whether movers hold every way out. The agent must then be free to follow any that leaves."""
    costmap, agent, ways = scene.costmap, scene.tracks.state, 0
    for move in range(UP, FIRST_DIAGONAL):
        x, y = agent.x + DX[move], agent.y + DY[move]
        if not costmap.flags[cell_at(costmap.state, x, y)] & WALL:
            if mover_at(scene.tracks, x, y) == NOBODY:
                return False
            ways += 1
    return ways > 1


@inline
def _judge_closure(detours: Detours, costmap: Costmap, detour: float) -> None:
    """Keep the newest closure, or lift it. Until now its `steps_left` held the time waited."""
    closure = detours.closures[detours.state.count - 1]
    waited = closure.steps_left
    if detour <= DETOUR_PER_WAIT * waited:
        closure.steps_left = 4 * (waited + int(detour))  # long enough to be well on the way round
        return
    detours.state.refused = closure.cell
    detours.state.retry_after = min(detour / DETOUR_PER_WAIT, 2.0 * waited)
    _lift(detours, costmap, detours.state.count - 1)


@kernel
def _lift_stale(detours: Detours, scene: Scene, sight: Sight) -> None:
    """Lift the closures that have run out, and those seen to be empty."""
    agent, radius = scene.tracks.state, len(sight.cells) // 2
    shut_in = _is_shut_in(scene)
    for index in range(detours.state.count - 1, -1, -1):
        closure = detours.closures[index]
        closure.steps_left -= 1
        x, y = position_of(scene.costmap.state, closure.cell)
        dx, dy = x - agent.x, y - agent.y
        distance = max(abs(dx), abs(dy))
        hidden = distance <= radius and sight.cells[dy + radius, dx + radius] == UNSEEN
        empty = distance <= agent.reach and not hidden and mover_at(scene.tracks, x, y) == NOBODY
        if empty or distance == 0 or closure.steps_left <= 0 or (distance == 1 and shut_in):
            _lift(detours, scene.costmap, index)


@inline
def lift_all(detours: Detours, costmap: Costmap) -> None:
    while detours.state.count > 0:
        _lift(detours, costmap, 0)


@kernel
def _lift(detours: Detours, costmap: Costmap, index: int) -> None:
    cell = int(detours.closures[index].cell)
    set_flags(costmap, cell, int(costmap.flags[cell] & ~CLOSED))
    detours.state.count -= 1
    detours.closures[index] = detours.closures[detours.state.count]
