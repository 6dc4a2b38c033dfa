"""Large neighbourhood search over the window (as in WPPL; Jiang, Zhang, Veerapaneni and Li, 2024).

A delayed agent takes a better path, even across the paths of others. Those then find new ones in
the same way, until nobody is displaced. If one cannot get out of the way, the search backtracks, as
in EPIBT (Yukhnevich and Andreychuk, 2026), and whoever displaced it must leave it more time. The
change stands unless it adds to the total loss.
"""

from typing import NamedTuple

import numpy as np

from sidestep.core.random import draw_below
from sidestep.fleet.constants import MAX_DEPTH, NEIGHBOURHOOD, STEP
from sidestep.fleet.floor import Floor, cell_of
from sidestep.fleet.moves.delays import loss_of
from sidestep.fleet.moves.space_time import FIRM, FORBIDDEN, SpaceTime, find_path, new_space_time
from sidestep.fleet.moves.window import NOBODY, Step, Window, conflicts, reserve_path, step_of
from sidestep.fleet.routing.reduced_costs import ReducedCosts
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.jit.records import Record, Rows


class Link(Record):
    """An agent of the neighbourhood. They are listed, and replanned, in the order displaced."""

    agent: int
    pusher: int  # the link that displaced it
    time: int  # at which their paths first met
    notice: int  # what its notice was before
    delay: int  # and its delay
    count: int  # the links that there were when it was replanned
    gain: float  # and the loss that had been saved


class NeighbourhoodState(Record):
    turn: int  # the last agent that was offered one
    count: int  # links
    placed: int  # those that have their new paths
    gain: float


class Neighbourhood(NamedTuple):
    state: NeighbourhoodState
    search: SpaceTime
    links: Rows[Link]
    paths: Rows[Step]  # [link, time], as they were
    warned: Array  # int64: the agents that have been given notice in this attempt


def new_neighbourhood(agents: int) -> Neighbourhood:
    most = NEIGHBOURHOOD + 3 * MAX_DEPTH  # the last path may have three conflicts at each step
    links, paths = Link.zeros(most), Step.zeros((most, MAX_DEPTH + 1))
    search, warned = new_space_time(agents), np.zeros(NEIGHBOURHOOD, np.int64)
    return Neighbourhood(NeighbourhoodState.new(), search, links, paths, warned)


@kernel
def improve(
    hood: Neighbourhood, window: Window, costs: ReducedCosts, floor: Floor, budget: int
) -> None:
    """Give delayed agents their turns, until the searches have tried `budget` actions.

    The paths must be priced. Agents with new goals have the first round to themselves.
    """
    state, agents, stream = hood.state, len(window.members), window.stream
    for agent in range(agents):
        hood.search.notice[agent] = FIRM if window.members[agent].pinned else 0
    last = hood.search.state.work + budget
    for visit in range(NEIGHBOURHOOD * agents):
        if hood.search.state.work >= last:
            break
        agent = state.turn = (state.turn + 1) % agents
        member = window.members[agent]
        is_due = member.fresh or visit >= agents
        if is_due and not member.pinned and member.delay > draw_below(stream, STEP):
            _try_change(hood, window, costs, floor, agent)


@inline
def _try_change(
    hood: Neighbourhood, window: Window, costs: ReducedCosts, floor: Floor, first: int
) -> None:
    """Replan one agent, and all whom that displaces. `gain` is the loss that has been saved."""
    state, notice, stream = hood.state, hood.search.notice, window.stream
    penalty, retries = 1 + draw_below(stream, STEP), 0  # each attempt so tries other paths
    state.count, state.placed, state.gain = 0, 0, 0.0
    _displace(hood, window, floor, first, 0)
    while state.placed < state.count:
        link, is_open = hood.links[state.placed], state.count < NEIGHBOURHOOD
        link.count, link.gain = state.count, state.gain
        limit = int(state.gain / window.members[link.agent].weight)
        price = penalty if is_open else FORBIDDEN
        if find_path(hood.search, window, costs, floor, link.agent, limit, price):
            _place(hood, window, floor, link.agent)
            if state.placed < state.count or state.gain >= 0:
                continue
        if link.agent == first or retries == NEIGHBOURHOOD:
            _undo(hood, window, floor, 0, 0)
            break
        _undo(hood, window, floor, link.pusher, hood.links[link.pusher].count)
        state.gain = hood.links[link.pusher].gain
        notice[link.agent] = link.time + 1
        hood.warned[retries], retries = link.agent, retries + 1
    for link in hood.links[: state.count]:
        notice[link.agent] = 0
    for agent in hood.warned[:retries]:
        notice[agent] = 0


@inline
def _place(hood: Neighbourhood, window: Window, floor: Floor, agent: int) -> None:
    """Reserve an agent's new path, and displace those in its way."""
    state, motion = hood.state, floor.motion
    for time in range(window.state.depth):
        cell = cell_of(motion, step_of(window, agent, time).state)
        target = cell_of(motion, step_of(window, agent, time + 1).state)
        for other in conflicts(window, motion.following, cell, target, time):
            if other != NOBODY and hood.search.notice[other] != FIRM:
                _displace(hood, window, floor, other, time)
    reserve_path(window, motion, agent, 0, agent)
    state.gain -= loss_of(window, floor, agent)
    state.placed += 1


@inline
def _displace(hood: Neighbourhood, window: Window, floor: Floor, agent: int, time: int) -> None:
    """Add a link, and take its agent's path out of the window."""
    state, link = hood.state, hood.links[hood.state.count]
    link.agent, link.pusher, link.time = agent, state.placed, time
    link.delay = window.members[agent].delay
    link.notice, hood.search.notice[agent] = hood.search.notice[agent], FIRM
    for later in range(window.state.depth + 1):
        hood.paths[np.uint64(state.count), np.uint64(later)] = step_of(window, agent, later)
    reserve_path(window, floor.motion, agent, 0, NOBODY)
    state.gain += loss_of(window, floor, agent)
    state.count += 1


@inline
def _undo(hood: Neighbourhood, window: Window, floor: Floor, placed: int, count: int) -> None:
    """Go back to when there were `count` links, of which `placed` had new paths."""
    state = hood.state
    for link in hood.links[placed : state.placed]:
        reserve_path(window, floor.motion, link.agent, 0, NOBODY)
    for index in range(count, state.count):
        agent = as_index(hood.links[index].agent)
        for time in range(window.state.depth + 1):
            window.paths[np.uint64(agent), np.uint64(time)] = hood.paths[index, time]
        reserve_path(window, floor.motion, agent, 0, agent)
        hood.search.notice[agent] = hood.links[index].notice
        window.members[agent].delay = hood.links[index].delay
    state.placed, state.count = placed, count
