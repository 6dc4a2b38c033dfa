import csv
import itertools
import json
import math
from collections import Counter

import numpy as np
import pytest
from scipy.integrate import quad

from sidestep.cli.commands.reproduce.distance_frequency import command
from sidestep.reproduce.distance_frequency import mazes, pictures
from sidestep.reproduce.distance_frequency.method import NEVER, new_method_run, run_method
from sidestep.reproduce.distance_frequency.timing import exponential_fit
from tests.oracle import distances


def by_the_book(maze):
    """The method in plain Python: the moves of both paths, and Lemma 2's move."""
    (goal,), (width, height) = maze.goals, maze.size
    path, visits, no_more = [maze.start], Counter(), set()
    while path[-1] != goal:
        x, y = path[-1]
        visits[x, y] += 1
        beside = [(x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)]
        free = [
            (i, j)
            for i, j in beside
            if 0 <= i < width and 0 <= j < height and not maze.blocked[j, i]
        ]
        if all(visits[cell] for cell in free):
            no_more.add((x, y))
        path.append(
            min(
                free,
                key=lambda c: (
                    c in no_more,
                    visits[c],
                    (c[0] - goal[0]) ** 2 + (c[1] - goal[1]) ** 2,
                ),
            )
        )
    moves = list(itertools.pairwise(path))
    repeated = next((i + 1 for i, move in enumerate(moves) if move in moves[:i]), NEVER)
    simple = []
    for cell in path:
        simple = [*simple[: simple.index(cell)], cell] if cell in simple else [*simple, cell]
    pinched = [goal]
    while pinched[-1] != maze.start:
        pinched.append(next(cell for cell in simple if math.dist(cell, pinched[-1]) == 1))
    return len(moves), len(pinched) - 1, repeated


def test_the_compiled_method_agrees_with_a_plain_one():
    for maze, shortest in mazes.solvable_mazes((11, 9), 300, seed=5):
        run = new_method_run(maze)
        run_method(run, 2)
        assert tuple(run.findings) == by_the_book(maze)
        assert shortest == distances(maze.blocked, maze.goals)[maze.start[::-1]]


def test_the_pictures_show_what_their_captions_say():
    assert pictures.distance_only(mazes.SCATTERED).moves == pictures.proven(mazes.SCATTERED).moves
    for maze, moves in ((mazes.DEAD_END, [14, 10, 10]), (mazes.CIRCLE, [14, 14, 12])):
        assert "stuck" in pictures.distance_only(maze).title
        assert [panel.moves for panel in pictures.distance_frequency(maze)] == moves
        assert pictures.proven(maze).moves == moves[-1]
    assert pictures.lemma_2(mazes.WALLED_OFF).moves == 15
    assert pictures.lemma_2(mazes.drawn("..BG ..B. S.B. B...")).moves == 7


def test_equation_10_is_the_area_under_the_fit():
    areas = np.arange(56, 170, 10)
    fit = exponential_fit(areas, 3 * np.exp(0.02 * areas))
    assert fit == pytest.approx((3, 0.02))
    assert fit.area(56, 169) == pytest.approx(quad(lambda x: 3 * math.exp(0.02 * x), 56, 169)[0])


def test_the_command_writes_its_report_and_finds_true_counterexamples(capsys, tmp_path):
    command(tmp_path / "out", mazes=20, json=True)
    facts = json.loads(capsys.readouterr().out)
    lemma, second = (mazes.drawn(" ".join(rows)) for rows in facts["counterexamples"])
    assert lemma.blocked.size == second.blocked.size == 12
    assert by_the_book(lemma)[2] != NEVER
    assert by_the_book(second)[1] > distances(second.blocked, second.goals)[second.start[::-1]]
    figures = list((tmp_path / "out").glob("*.png"))
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert report.count("<img") == len(figures) == 8
    opening = report[: report.index("<h2>")]
    for words, claim in (("on a goal in reach", "lemma_2"), ("shorter one exists", "second_path")):
        assert f"{words} in {facts['failures'][-1][claim]['share']:.0%} of solvable 64" in opening
    with (tmp_path / "out/cpu-time.csv").open() as file:
        areas = [int(row["area"]) for row in csv.DictReader(file)]
    assert (min(areas), max(areas)) == (56, 169)
