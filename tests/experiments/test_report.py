"""The report says what was found. Agents here waste a set number of steps, so that is known."""

import html
import re

import pytest

import sidestep
from sidestep.experiments import figures


class Dawdler:
    """Rests, and then walks east. Odd seeds add `noise` rests."""

    def __init__(self, seed, rests=0, noise=0):
        self.rests = rests + noise * (seed % 2)

    def reset(self, goal, forget_map):
        self.script = iter([(0, 0)] * self.rests)

    def act(self, **_):
        return next(self.script, (1, 0))


def report_of(agents, out=None, **settings):
    tables = {name: {"agent": {"class": Dawdler, **own}} for name, own in agents.items()}
    world = {"map": "arena:5x2", "start": (0, 0), "goal": (4, 0), "seeds": 6, "trips": 2}
    result = sidestep.compare(world | settings | {"agents": tables}, out, workers=1)
    return html.unescape((result.folder / "report.html").read_text("utf-8"))


def marks(report):
    """For each row of the tables with marks, its agent and the mark of each cell."""
    rows = re.findall(r"<tr><td>(\w+)</td>(.*)</tr>", report[: report.index("<h2>Method")])
    return [(name, re.findall(r'<td(?: class="(\w+)")?>', cells)) for name, cells in rows]


def test_it_opens_with_its_finding_and_plot_and_marks_what_is_more_than_chance():
    report = report_of(
        {
            "base": {"rests": 4},
            "quick": {"noise": 1},
            "slow": {"rests": 8, "noise": 1},
            "level": {"rests": 3, "noise": 2},
            "stuck": {"rests": 99},
        },
        max_steps=20,
    )
    opening = report[report.index("<h1>") : report.index("<h2>")]
    safest, quickest = re.findall(r'class="finding">(.*)</p>', opening)
    assert safest.startswith("Safest: base, quick, slow and level.")
    assert quickest.startswith(
        "Quickest: quick. Efficiency: 0.900, against 0.508 for the next, lev"
    )
    assert quickest.endswith("is more than chance.")
    assert opening.count("<img") == 1
    assert marks(report) == [
        ("base", ["best", "", "", "", "", ""]),
        ("quick", ["best", "", "", "best", "best", "best"]),
        ("slow", ["best", "", "", "", "", ""]),
        ("level", ["best", "", "", "", "", ""]),
        ("stuck", [""] * 6),
        ("quick", ["", "", "better", "better", "better"]),
        ("slow", ["", "", "worse", "worse", "worse"]),
        ("level", [""] * 5),
        ("stuck", [""] * 5),
    ]


@pytest.mark.usefixtures("no_figures")
def test_leads_are_counted_over_worlds_and_a_small_one_is_called_chance():
    report = report_of({"steady": {"rests": 4}, "fitful": {"rests": 3, "noise": 2}}, sight=[1, 2])
    assert "collision): a tie in 2 of 2 worlds." in report
    assert "(efficiency): fitful in 2 of 2 worlds (0 by more than chance)." in report
    assert report.count("may be chance") == 2
    assert "Figures show the first 0 of 2 worlds" in report


def test_every_agent_has_a_learning_curve(monkeypatch):
    drawn, draw = [], figures.learning_curves
    monkeypatch.setattr(figures, "learning_curves", lambda own: drawn.append([*own]) or draw(own))
    report_of({name: {} for name in "abcdefghi"}, seeds=1)
    assert drawn == [list("abcde"), list("fghi")]


@pytest.mark.usefixtures("no_figures")
def test_each_replay_command_writes_a_file_of_its_own(tmp_path):
    names = ["a b", "A-b", "../a/b", "é" * 300]
    experiment = {"map": "arena:3x3", "seeds": 1, "trips": 2}
    sidestep.compare(experiment | {"agents": {n: {"agent": "blind"} for n in names}}, tmp_path)
    report = html.unescape((tmp_path / "report.html").read_text("utf-8"))
    files = re.findall(r"--out '?(.*?)'?</code>", report)
    assert files[:2] == ["world-a-b-seed-0-trip-0.html", "world-a-b-seed-0-trip-1.html"]
    assert len(set(files)) == 8
    for name in files:
        (tmp_path / name).touch()


@pytest.mark.usefixtures("no_figures")
def test_a_setting_that_was_switched_off_is_told():
    report = report_of({"plain": {}}, seeds=1, clairvoyant=False)
    assert "clairvoyant = false" in report
    assert "occlusion" not in report
