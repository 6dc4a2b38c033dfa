"""The cost to go across a floor, by fast marching (Sethian, 1996).

The grid planner's steps have eight directions and one price. A robot's route may take any
direction, and pays more near a wall, so that it keeps clear where there is room.
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.jit.kernels import Array, Record, inline, kernel, new_record, record_type
from sidestep.mapping.floor import UNAIMED, Floor, nearest_passable, to_lattice, toll

NODES_PER_CALL = 500_000  # keeps Ctrl-C prompt
UNQUEUED, SETTLED = 0, -1

FRONT_STATE = record_type(queued=np.int64)


class Front(NamedTuple):
    state: Record
    heap: Array  # int32: nodes, from index 1
    places: Array  # int32 [node]: its index in the heap, UNQUEUED or SETTLED
    cost: Array  # the floor's arrays, flat
    room: Array
    space: Array


def spread_cost(floor: Floor, goal: tuple[float, float]) -> bool:
    """Fill the floor's cost. False, with all of it infinite, if the robot cannot be at the goal."""
    floor.cost.fill(math.inf)
    floor.aims.fill(UNAIMED)
    column, row = nearest_passable(floor, *to_lattice(floor.state, *goal), 2 * floor.state.spacing)
    if column == 0:
        return False
    nodes, width = floor.cost.size, floor.cost.shape[1]
    heap, places = np.zeros(nodes + 1, np.int32), np.zeros(nodes, np.int32)
    flat = floor.cost.ravel(), floor.room.ravel(), floor.space.ravel()
    front = Front(new_record(FRONT_STATE, queued=1), heap, places, *flat)
    heap[1], floor.cost[row, column] = row * width + column, 0.0
    while front.state.queued:
        _march(front, floor.state, width)
    return True


@kernel
def _march(front: Front, state: Record, width: int) -> None:
    for _ in range(NODES_PER_CALL):
        if front.state.queued == 0:
            return
        settled = _pop(front)
        for node in (settled - 1, settled + 1, settled - width, settled + width):
            if front.places[node] == SETTLED or front.room[node] < state.passable:
                continue
            step = state.spacing * (1 + toll(state, front.space[node]))
            across, up = _settled_beside(front, node, 1), _settled_beside(front, node, width)
            cost = min(across, up) + step
            if abs(across - up) < step:  # the front comes at a slant
                cost = (across + up + math.sqrt(2 * step**2 - (across - up) ** 2)) / 2
            if cost < front.cost[node]:
                front.cost[node] = cost
                _promote(front, node)


@inline
def _settled_beside(front: Front, node: int, stride: int) -> float:
    before = front.cost[node - stride] if front.places[node - stride] == SETTLED else math.inf
    after = front.cost[node + stride] if front.places[node + stride] == SETTLED else math.inf
    return float(min(before, after))


@inline
def _put(front: Front, place: int, node: int) -> None:
    front.heap[place], front.places[node] = node, place


@inline
def _promote(front: Front, node: int) -> None:
    place = int(front.places[node])
    if place == UNQUEUED:
        front.state.queued += 1
        place = front.state.queued
    while place > 1 and front.cost[front.heap[place // 2]] > front.cost[node]:
        _put(front, place, front.heap[place // 2])
        place //= 2
    _put(front, place, node)


@inline
def _pop(front: Front) -> int:
    heap, cost = front.heap, front.cost
    first, last, place = int(heap[1]), heap[front.state.queued], 1
    front.state.queued -= 1
    while 2 * place <= front.state.queued:
        child = 2 * place
        if child < front.state.queued and cost[heap[child + 1]] < cost[heap[child]]:
            child += 1
        if cost[heap[child]] >= cost[last]:
            break
        _put(front, place, heap[child])
        place = child
    _put(front, place, last)
    front.places[first] = SETTLED
    return first
