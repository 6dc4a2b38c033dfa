"""The true maze, and walks through it. An explorer learns of it only through its chart."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidestep.core.compiled import Array, Record, composite, inline, new_record, record_type
from sidestep.core.grid import NO_MOVE, UNSEEN
from sidestep.exploration.explorer import Explorer, Task, landing, to_numbers
from sidestep.exploration.proof import TOLERANCE
from sidestep.exploration.q_learning import QLearner, greedy_length
from sidestep.exploration.replanning import optimistic_length
from sidestep.routing.chart import GOAL, Chart, new_chart, position_of, record_view, set_goals
from sidestep.routing.planner import new_planner
from sidestep.world.sensor import see_walls

COURSE_STATE = record_type(
    hop=np.int64,
    length=np.int64,  # of the trail
    travel=np.int64,  # moves, over all episodes
    episodes=np.int64,
)


class Course(NamedTuple):
    state: Record
    walls: Array  # int8 [y, x]
    window: Array  # int8 [y, x]: the latest view
    trail: Array  # the cell after each move of this episode, from the start


def new_course(blocked: NDArray[np.bool_], task: Task, chart: Chart, sight: int = 1) -> Course:
    """`sight` is in squares."""
    state = new_record(COURSE_STATE, hop=task.hop, length=1)
    view = np.zeros((2 * sight + 1, 2 * sight + 1), np.int8)
    trail = to_numbers(chart, (task.start,))
    return Course(state, blocked.astype(np.int8), view, trail)


def with_room(course: Course, length: int) -> Course:
    """The course, with a trail that can grow to `length`."""
    if length <= len(course.trail):
        return course
    trail = np.empty(max(length, 2 * len(course.trail)), np.int64)
    trail[: len(course.trail)] = course.trail
    return course._replace(trail=trail)


def true_length(blocked: NDArray[np.bool_], task: Task) -> float:
    """The length of the shortest route in squares, or infinity."""
    chart = new_chart(task.size, task.moves, blocked)
    set_goals(chart, np.array(task.goals, np.int64))
    return optimistic_length(new_planner(chart), chart, to_numbers(chart, (task.start,))[0])


@inline
def look(walls: Array, x: int, y: int, moves: int, view: Array) -> None:
    """The smallest view shows only the cells one move away. In a larger one, walls hide."""
    see_walls(walls, x, y, len(view) > 3, view)
    if len(view) == 3 and moves == 4:
        view[0, 0] = view[0, 2] = view[2, 0] = view[2, 2] = UNSEEN


@composite
def walk(course: Course, chart: Chart, explorer: Explorer, limit: int) -> bool:
    """Let an explorer walk until it stops (True), or the trail is `limit` long (False)."""
    state = course.state
    while state.length < limit:
        cell = course.trail[state.length - 1]
        x, y = position_of(chart.state, cell)
        look(course.walls, x, y, chart.state.moves, course.window)
        record_view(chart, x, y, course.window)
        move = explorer.next_move(chart, cell)
        if move == NO_MOVE:
            return True
        course.trail[state.length] = landing(chart.state, cell, move, state.hop)
        state.length += 1
        state.travel += 1
    return False


class Training(NamedTuple):
    explorer: Explorer  # the learner, or another that wraps it
    learner: QLearner
    shortest: float  # from the true maze. It ends the training, and guides no move.


@composite
def train(course: Course, chart: Chart, training: Training, travel: int) -> bool:
    """Run episodes until the greedy path is shortest or the explorer gives up (True), or until
    the moves total `travel` (False). An episode that fills the trail is cut short."""
    state, learner = course.state, training.learner
    while state.travel < travel:
        state.length, learner.state.last_move, learner.state.improved = 1, NO_MOVE, False
        state.episodes += 1
        stopped = walk(course, chart, training.explorer, len(course.trail))
        arrived = state.length > 1 and chart.flags[course.trail[state.length - 1]] & GOAL != 0
        if stopped and not arrived:
            return True
        if learner.state.improved:
            length = greedy_length(learner, chart, int(course.trail[0]))
            if length < training.shortest + TOLERANCE:
                return True
    return False
