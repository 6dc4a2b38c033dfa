"""One agent's best path through the window, among the paths of the others.

Dijkstra's algorithm on reduced costs is space-time A* (Silver, 2005). They are small whole
numbers, so the queue is a row of buckets.
"""

from typing import Annotated, NamedTuple

import numpy as np

from sidestep.core.grid import DX, DY, MOVE_COUNT, REST
from sidestep.core.random import draw_below
from sidestep.fleet.constants import MAX_DEPTH, PUSH, STEP
from sidestep.fleet.floor import Floor, can_go, cell_of, heading_of, move_of, state_after
from sidestep.fleet.moves.delays import action_delay, goal_delay, row_at
from sidestep.fleet.moves.window import (
    NOBODY,
    TRAVELLING,
    Window,
    conflicts,
    must_rest,
    next_stage,
    risk_of,
    step_of,
)
from sidestep.fleet.routing.reduced_costs import IDLE, MOST_COST, ReducedCosts
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.jit.records import Int16, Int32, Record, Rows, UInt8

MOST_DELAY = 2047
FORBIDDEN = MOST_DELAY + 1
# States are told apart by their offset from the start. Offsets wrap round, so that the table stays
# in the processor's cache; two that far apart hardly ever meet in one search.
SIDE = 32
OFFSETS = SIDE * SIDE
LAYERS = (MAX_DEPTH + 1) * 8  # for each time, heading and leg
MOST_ENTRIES = 4096
END = -1
FIRM = 255


class Entry(Record):
    state: Int32
    place: Int32
    offset: Int16
    displaced: Int32  # the last agent whose path it has crossed
    below: Int16  # the next in its bucket
    parent: Int16
    delay: Int16  # of the action that led here, without its conflict penalties
    action: UInt8
    time: UInt8
    stage: UInt8


class SpaceTimeState(Record):
    serial: int
    work: int  # actions tried, ever
    buckets: Annotated[Array, np.int16, MOST_DELAY + 1]


class SpaceTime(NamedTuple):
    state: SpaceTimeState
    entries: Rows[Entry]
    best: Array  # int64 [place]: the serial number of a search, less the least cost that it found
    notice: Array  # uint8 [agent]: the first time at which its path may be crossed, or FIRM


def new_space_time(agents: int) -> SpaceTime:
    best, notice = np.zeros(OFFSETS * LAYERS, np.int64), np.zeros(agents, np.uint8)
    return SpaceTime(SpaceTimeState.new(), Entry.zeros(MOST_ENTRIES), best, notice)


@kernel
def find_path(
    search: SpaceTime,
    window: Window,
    costs: ReducedCosts,
    floor: Floor,
    agent: int,
    limit: int,
    penalty: int,
) -> bool:
    """Replace an agent's path with the cheapest, if that costs `limit` at most.

    It pays `penalty` for the first agent whose path it crosses, and a push more for each other,
    so that chains end sooner.
    """
    own, motion, member = search.state, floor.motion, window.members[agent]
    own.serial += MOST_DELAY + 1
    limit, cost, count, filled = min(limit, MOST_DELAY), 0, 1, 0
    entry, first = search.entries[0], step_of(window, agent, 0)
    entry.below, entry.place, entry.offset, entry.time = END, 0, 0, 0
    entry.state, entry.stage, entry.displaced = first.state, first.stage, NOBODY
    own.buckets[0], search.best[0] = 0, own.serial
    while cost <= filled and count + MOVE_COUNT <= MOST_ENTRIES:
        index = as_index(own.buckets[np.uint64(cost)])
        if index == END:
            cost += 1
            continue
        entry = search.entries[np.uint64(index)]
        own.buckets[np.uint64(cost)] = entry.below
        if search.best[np.uint64(entry.place)] != own.serial - cost:
            continue
        state, time, stage = as_index(entry.state), as_index(entry.time), as_index(entry.stage)
        if time == window.state.depth:
            _copy_path(search, window, agent, index)
            return True
        own.work += motion.actions - 1
        cell, rests = cell_of(motion, state), must_rest(member, stage, time)
        row = IDLE if rests else row_at(costs, floor, member, agent, state, stage)
        actions = 1 if rests else motion.actions
        action = draw_below(window.stream, actions)  # ties fall differently each time
        for _ in range(actions):
            action = action + 1 if action + 1 < actions else REST
            move, after = move_of(motion, state, action), state_after(motion, state, action)
            target = cell_of(motion, after)
            delay = action_delay(
                costs, floor, member, row, action, cell, target, window.state.depth - time
            )
            if delay > min(limit - cost, MOST_COST) or not can_go(floor, cell, move):
                continue
            if not rests:
                delay += risk_of(window, member, target, time)
                if stage == TRAVELLING and (cell == member.goal or target == member.goal):
                    delay += goal_delay(costs, floor, member, agent, state, after, time)
            charge, displaced = _penalties(
                search, window, floor, cell, target, time, penalty, as_index(entry.displaced)
            )
            total = cost + delay + charge
            onward = next_stage(floor.costmap.state, member, stage, target)
            layer = 8 * (time + 1) + 2 * heading_of(motion, after) + (onward != TRAVELLING)
            offset = entry.offset + DY[move] * SIDE + DX[move] & OFFSETS - 1
            place = offset * LAYERS + layer
            if total <= limit and search.best[np.uint64(place)] < own.serial - total:
                search.best[np.uint64(place)] = own.serial - total
                while filled < total:
                    filled += 1
                    own.buckets[np.uint64(filled)] = END
                new = search.entries[np.uint64(count)]
                new.below, new.parent, new.place = own.buckets[np.uint64(total)], index, place
                new.state, new.time, new.stage, new.offset = after, time + 1, onward, offset
                new.action, new.delay, new.displaced = action, delay, displaced
                own.buckets[np.uint64(total)] = count
                count += 1
    return False


@inline
def _penalties(
    search: SpaceTime,
    window: Window,
    floor: Floor,
    cell: int,
    target: int,
    time: int,
    penalty: int,
    displaced: int,
) -> tuple[int, int]:
    """What a move pays for its conflicts, and the last agent that the path has then displaced."""
    arriving, ahead, behind = conflicts(window, floor.motion.following, cell, target, time)
    if ahead != NOBODY and time == 0 and not floor.motion.following:
        return FORBIDDEN, NOBODY  # no new path would take it off the cell
    total = 0
    for other in (arriving, ahead, behind):
        if other != NOBODY:
            if time < search.notice[np.uint64(other)]:
                total += FORBIDDEN
            elif other != displaced:
                total += penalty if displaced == NOBODY else penalty + PUSH * STEP
            displaced = other
    return total, displaced


@inline
def _copy_path(search: SpaceTime, window: Window, agent: int, index: int) -> None:
    member = window.members[agent]
    member.delay = 0
    while index:
        entry = search.entries[np.uint64(index)]
        step, before = step_of(window, agent, entry.time), step_of(window, agent, entry.time - 1)
        step.state, step.stage, before.action = entry.state, entry.stage, entry.action
        member.delay += entry.delay
        index = as_index(entry.parent)
