"""Routing round movers that stay in the way.

A cell that one holds is closed for a while, if the way round is worth the time already spent
waiting. A mover is never proof that there is no way: closures lift before routes run out.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sidestep.avoid.scene import Scene
from sidestep.core.compiled import Array, Record, composite, inline, kernel, new_record, record_type
from sidestep.core.grid import UNSEEN
from sidestep.core.sight import Sight
from sidestep.predict.tracks import Tracks
from sidestep.routing.chart import CLOSED, GOAL, Chart, cell_at, position_of, set_flags
from sidestep.routing.guidance import trace_route

MAX_CLOSURES = 64
ROUTE_WATCHED = 6  # cells
LEAST_WAIT = 4  # steps, before a mover counts as in the way
DETOUR_PER_WAIT = 1.5  # cells of detour that each step of waiting justifies
NOBODY = -1

CLOSURE = record_type(cell=np.int64, steps_left=np.int64)
DETOUR_STATE = record_type(
    enabled=np.bool_,
    nearest=np.float64,  # the least cost to go so far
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
    chart, state = scene.chart, detours.state
    here = cell_at(chart.state, sight.observer.x, sight.observer.y)
    if state.count > 0:
        _lift_stale(detours, scene, sight)
    changed, before = chart.state.change_count > 0, math.inf
    trying = False
    while True:  # one loop, so that the search is compiled in once
        explorer.revise(chart)
        cost = float(explorer.cost_to_go(chart, here))
        if trying:
            changed = _judge_closure(detours, chart, cost - before) or changed
            trying = False
        elif cost == math.inf and state.count > 0:
            lift_all(detours, chart)
        elif state.enabled and before == math.inf and cost < math.inf:
            before = cost
            trying = _try_closure(detours, explorer, scene)
        if chart.state.change_count == 0:
            break
    if state.enabled:
        stalled = scene.guidance.state.stalled + 1
        scene.guidance.state.stalled = 0 if cost < state.nearest else stalled
        state.nearest = cost if changed else min(cost, state.nearest)
    return cost


@inline
def mover_at(tracks: Tracks, x: int, y: int) -> int:
    for index in range(tracks.state.count):
        track = tracks.movers[index]
        if track.x == x and track.y == y and track.unseen == 0:
            return index
    return NOBODY


@composite
def _try_closure(detours: Detours, explorer: Any, scene: Scene) -> bool:
    """Close the first cell of the route that a mover has held for long, if there is one."""
    chart, tracks, state = scene.chart, scene.tracks, detours.state
    if tracks.state.count == 0 or state.count == MAX_CLOSURES:
        return False
    for step in range(trace_route(explorer, chart, tracks.state.x, tracks.state.y, detours.route)):
        x, y = detours.route[step, 0], detours.route[step, 1]
        index, cell = mover_at(tracks, x, y), cell_at(chart.state, x, y)
        if index == NOBODY or chart.flags[cell] & GOAL or tracks.movers[index].rested < 2:
            continue
        waited = max(int(tracks.movers[index].rested), int(scene.guidance.state.stalled))
        if waited >= (state.retry_after if cell == state.refused else LEAST_WAIT):
            closure = detours.closures[state.count]
            closure.cell, closure.steps_left = cell, waited
            state.count += 1
            set_flags(chart, cell, int(chart.flags[cell] | CLOSED))
            return True
    return False


@inline
def _judge_closure(detours: Detours, chart: Chart, detour: float) -> bool:
    """Keep the newest closure, or lift it. Until now its `steps_left` held the time waited."""
    closure = detours.closures[detours.state.count - 1]
    waited = closure.steps_left
    if detour <= DETOUR_PER_WAIT * waited:
        closure.steps_left = 4 * (waited + int(detour))  # long enough to be well on the way round
        return True
    detours.state.refused = closure.cell
    detours.state.retry_after = min(detour / DETOUR_PER_WAIT, 2.0 * waited)
    _lift(detours, chart, detours.state.count - 1)
    return False


@kernel
def _lift_stale(detours: Detours, scene: Scene, sight: Sight) -> None:
    """Lift the closures that have run out, and those seen to be empty."""
    agent, radius = scene.tracks.state, len(sight.cells) // 2
    for index in range(detours.state.count - 1, -1, -1):
        closure = detours.closures[index]
        closure.steps_left -= 1
        x, y = position_of(scene.chart.state, closure.cell)
        dx, dy = x - agent.x, y - agent.y
        distance = max(abs(dx), abs(dy))
        hidden = distance <= radius and sight.cells[dy + radius, dx + radius] == UNSEEN
        empty = distance <= agent.reach and not hidden and mover_at(scene.tracks, x, y) == NOBODY
        if empty or distance == 0 or closure.steps_left <= 0:
            _lift(detours, scene.chart, index)


@inline
def lift_all(detours: Detours, chart: Chart) -> None:
    while detours.state.count > 0:
        _lift(detours, chart, 0)


@kernel
def _lift(detours: Detours, chart: Chart, index: int) -> None:
    cell = int(detours.closures[index].cell)
    set_flags(chart, cell, int(chart.flags[cell] & ~CLOSED))
    detours.state.count -= 1
    detours.closures[index] = detours.closures[detours.state.count]
