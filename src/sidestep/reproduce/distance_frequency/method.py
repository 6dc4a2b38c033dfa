"""The paper's whole method in one compiled call. Lemma 2 is applied here and nowhere else."""

from typing import NamedTuple

import numpy as np

from sidestep.core.compiled import Array, Record, inline, kernel, new_record, record_type
from sidestep.core.map import Map
from sidestep.exploration.api import MOVES_PER_CELL
from sidestep.exploration.course import Course, new_course, walk, with_room
from sidestep.exploration.distance import DistanceFrequency, new_distance_frequency
from sidestep.exploration.explorer import blank_chart
from sidestep.exploration.shortcuts import omit_closed_loops, pinch_loops
from sidestep.reproduce.distance_frequency.mazes import task_of
from sidestep.routing.chart import Chart, forget_walls

NEVER = -1

FINDINGS = record_type(
    first_moves=np.int64,  # of the first path, walked on past Lemma 2; NEVER if it had no end
    second_moves=np.int64,  # after both loop removals
    given_up_at=np.int64,  # the move at which Lemma 2 declares the goal unreachable, or NEVER
)


class Trial(NamedTuple):
    findings: Record
    course: Course
    chart: Chart
    explorer: DistanceFrequency
    scratch: Array  # [cell]


def new_trial(maze: Map) -> Trial:
    task = task_of(maze)
    chart = blank_chart(task)
    course = with_room(new_course(maze.blocked, task, chart), MOVES_PER_CELL * maze.blocked.size)
    explorer = new_distance_frequency(task, chart)
    return Trial(
        new_record(FINDINGS), course, chart, explorer, np.zeros(len(chart.flags), np.int64)
    )


@inline
def first_repeated_move(trail: Array, length: int, made: Array) -> int:
    """Lemma 2: the number of the first move that was made before. `made` starts as zeros."""
    for index in range(1, length):
        step = trail[index] - trail[index - 1]
        direction = 1 << (2 * (abs(step) > 1) + (step > 0))
        if made[trail[index]] & direction:
            return index
        made[trail[index]] |= direction
    return NEVER


@kernel
def run_method(trial: Trial, repeats: int) -> None:
    """Each repeat starts knowing nothing. Repeats serve to time what is over in a microsecond."""
    course, chart, findings, scratch = trial.course, trial.chart, trial.findings, trial.scratch
    for _ in range(repeats):
        forget_walls(chart)
        for cell in range(len(scratch)):
            trial.explorer.visits[cell], trial.explorer.no_more[cell], scratch[cell] = 0, False, 0
        course.state.length = 1
        arrived = walk(course, chart, trial.explorer, len(course.trail))
        length = course.state.length
        findings.given_up_at = first_repeated_move(course.trail, length, scratch)
        findings.first_moves = findings.second_moves = NEVER
        if arrived:
            kept = omit_closed_loops(course.trail, length, scratch)
            findings.first_moves = length - 1
            findings.second_moves = pinch_loops(course.trail, kept, scratch, chart, 1) - 1
