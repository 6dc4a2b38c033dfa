"""The window: every agent's path for the next few steps, and a reservation table of their cells."""

from typing import NamedTuple

import numpy as np

from sidestep.core.cells import Numbering
from sidestep.core.random import Stream, new_stream
from sidestep.fleet.constants import HORIZON, MAX_DEPTH, PATIENCE, STEP
from sidestep.fleet.floor import Motion, cell_of, squared_span
from sidestep.jit.kernels import Array, as_index, inline
from sidestep.jit.memory import lazy_zeros
from sidestep.jit.records import Float32, Int32, Record, Rows, UInt8

NOBODY = -1
TRAVELLING = 0  # the first stage of a path. See `next_stage`


class Step(Record):
    """An agent at one time of the window, and the action that it then takes."""

    state: Int32
    action: UInt8
    stage: UInt8


class Member(Record):
    goal: Int32
    kept: Int32  # the first steps of its path, which it is to keep to if it can
    held: Int32  # the first steps, in which it cannot move
    dwell: Int32  # steps that it stays on its goal, if it is passing
    delay: Int32  # of its whole path
    weight: Float32  # of that delay
    reach: Int32  # the squared distance from its goal that is near enough, if it is one of a group
    passing: bool  # it is expected to get another goal once it has reached this one
    idle: bool  # it has nowhere to go, or can get no nearer for now
    overdue: bool  # it has gone without progress for too long, or is cornered
    pushes: bool  # it is overdue, and moves others in this window
    pinned: bool  # it is overdue or in the way of one that is, so PIBT alone moves it
    pulled_to: Int32  # a cell that it is to follow an overdue agent into
    # Its errand so far. `priorities.py` and `gathering.py` keep these.
    fresh: bool  # its goal changed at this step
    moved: bool  # to another cell, in the last step
    visited: bool  # it has been on this goal
    settled: bool  # it waits by a goal that is taken
    queued: Int32  # the steps since it first did so
    age: Int32  # the steps since it was on a goal
    waited: Int32  # the steps since it was nearer its goal than ever
    due: Int32  # what that was when it became overdue
    yielded: Int32  # the moves in a row that have taken it away from its goal
    behind: Int32  # the progress that it must make to be so again
    setback: Int32  # the most that it has been behind since
    remaining: Int32  # about the cost of the rest of its route
    nearest: Int32  # the length of the shortest route that it has had to this goal
    # How it carries out its orders. `stalls.py` keeps these.
    order: UInt8  # its last action
    late: bool  # it did not make that action
    suspect: bool  # it misses so many that the others plan as if it stood still
    missed: Int32  # orders in a row
    stood: Int32  # the steps since the first of those
    lateness: Float32  # the running share of its orders that it misses


class WindowState(Record):
    depth: int
    risky: int  # the steps for which any risk is marked
    turnover: float  # the share of recent arrivals that were given another goal at once
    retargeted: int  # the agents whose goals changed at this step


class Window(NamedTuple):
    state: WindowState
    stream: Stream
    members: Rows[Member]  # [agent]
    paths: Rows[Step]  # [agent, time]; 0 is now
    reservations: Array  # uint16 [cell, time]: an agent plus 1
    risks: Array  # uint16 [step, cell]: the cost of ending that step there, for fear of movers


def new_window(cells: int, seed: int) -> Window:
    """One with no agents yet."""
    return Window(
        WindowState.new(depth=1),
        new_stream(seed, "fleet"),
        Member.zeros(0),
        Step.zeros((0, MAX_DEPTH + 1)),
        lazy_zeros(cells * (MAX_DEPTH + 1), np.uint16).reshape(cells, -1),
        lazy_zeros(HORIZON * cells, np.uint16).reshape(-1, cells),
    )


@inline
def step_of(window: Window, agent: int, time: int) -> Step:
    step: Step = window.paths[np.uint64(agent), np.uint64(time)]
    return step


@inline
def occupant(window: Window, cell: int, time: int) -> int:
    """The agent that has reserved a cell for a time, or NOBODY."""
    return as_index(window.reservations[np.uint64(cell), np.uint64(time)]) - 1


@inline
def reserve(window: Window, cell: int, time: int, agent: int) -> None:
    window.reservations[np.uint64(cell), np.uint64(time)] = agent + 1


@inline
def reserve_path(window: Window, motion: Motion, agent: int, start: int, owner: int) -> None:
    """Give the cells of an agent's path after time `start` to `owner`: itself or NOBODY."""
    for time in range(start + 1, window.state.depth + 1):
        reserve(window, cell_of(motion, step_of(window, agent, time).state), time, owner)


@inline
def conflicts(
    window: Window, following: bool, cell: int, target: int, time: int
) -> tuple[int, int, int]:
    """Whom a move that starts at `time` would run into.

    They are the agent that ends on `target`, the one that starts there, and the one that ends on
    `cell`. Where following is allowed, the last two count only if they are one, coming head-on.
    """
    arriving = occupant(window, target, time + 1)
    if target == cell:
        return arriving, NOBODY, NOBODY
    ahead, behind = occupant(window, target, time), occupant(window, cell, time + 1)
    if following:
        return arriving, ahead if ahead == behind else NOBODY, NOBODY
    return arriving, ahead, behind


@inline
def risk_of(window: Window, member: Member, target: int, time: int) -> int:
    """The cost, for fear of movers, of an action that starts at `time` and ends on `target`.

    So that an agent does not wait for ever, it accepts half of what it has already lost by waiting.
    """
    if time >= window.state.risky:
        return 0
    risk = as_index(window.risks[np.uint64(time), np.uint64(target)])
    return max(risk - STEP // 2 * min(member.waited, PATIENCE), 0)


@inline
def next_stage(grid: Numbering, member: Member, stage: int, target: int) -> int:
    """A path is TRAVELLING until it passes its goal or joins its group, and then counts the dwell.

    One that is to stay on its goal is always TRAVELLING, since it must come back if it is pushed.
    """
    has_arrived = stage != TRAVELLING or (member.passing and target == member.goal)
    if member.reach and not has_arrived:
        has_arrived = squared_span(grid, target, member.goal) <= member.reach
    return as_index(min(stage, member.dwell)) + 1 if has_arrived else TRAVELLING


@inline
def must_rest(member: Member, stage: int, time: int) -> bool:
    return bool(time < member.held or TRAVELLING < stage <= member.dwell)
