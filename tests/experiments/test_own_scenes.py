"""Users' own policies and movers, and reports that do not mislead about them."""

import csv
import html
import json
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

import sidestep
from sidestep import SidestepError
from sidestep.experiments.replay import experiment_in, replay_trip
from sidestep.simulation.outliers import dominant_outliers
from sidestep.world.scripts import Script

pytestmark = pytest.mark.usefixtures("no_figures")

HALL = {"map": np.zeros((2, 5), bool), "start": (0, 0), "goal": (4, 0), "max_steps": 20}
GREEDY = """
from pathlib import Path

WEIGHT = int(Path(__file__).with_name("weights.txt").read_text())

class Model:
    def predict(self, observation):
        assert observation["walls"].shape == (7, 7)  # as in Gymnasium, since no sight is given
        dx, dy = observation["goal"]
        return (2 if dx > 0 else 4) if WEIGHT * abs(dx) > abs(dy) else (3 if dy > 0 else 1)

model = Model()
"""


def east(observation):
    return 2


def compare(**settings):
    result = sidestep.compare({"seeds": 2, "policy": east} | settings, workers=1)
    return result, html.unescape((result.folder / "report.html").read_text("utf-8"))


def rows_of(result):
    with (result.folder / "trips.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_policy_makes_the_same_trips_as_a_navigator_and_is_replayed(write, tmp_path):
    write(GREEDY, "greedy.py"), write("1", "weights.txt")
    path = write("""
        map = "arena:7x7"
        random_trips = true
        seeds = 2
        trips = 3
        [agents.blind]
        [agents.mine]
        policy = "greedy.py:model.predict"
        """)
    rows = rows_of(sidestep.compare(path, tmp_path / "out", workers=2))
    assert [row.pop("agent") for row in rows] == ["blind"] * 6 + ["mine"] * 6
    assert rows[:6] == rows[6:]
    folder = tmp_path / "out"
    ((result, replay),) = replay_trip(experiment_in(folder), folder, "world", ["mine"], 1, 2)
    assert (result.steps, replay.title) == (int(rows[-1]["steps"]), "mine")


def test_a_retrained_policy_does_not_take_over_old_results(tmp_path):
    def experiment(bias):
        return HALL | {"trips": 1, "policy": lambda seen: 2 * int(seen["goal"][0] > bias)}

    for _ in range(2):
        assert sidestep.compare(experiment(0), tmp_path).summary[0]["clean"] == 1
    with pytest.raises(SidestepError, match=r"a policy \(actions of policy\)"):
        sidestep.compare(experiment(1), tmp_path)


def test_all_see_as_far_as_a_model_did_in_training_unless_the_world_says():
    gymnasium = pytest.importorskip("gymnasium")
    space = gymnasium.make("sidestep.envs:Sidestep/Crowd-v0", sight=6).observation_space
    model = SimpleNamespace(predict=east, observation_space=space)
    worlds = {"usual": HALL, "wide": HALL | {"sight": 8}}
    result, _ = compare(worlds=worlds, policy=model, trips=1)
    assert [world.settings["sight"] for world in result.experiment.worlds.values()] == [6, 8]


def test_run_takes_a_policy(write, cli):
    write(GREEDY, "greedy.py"), write("1", "weights.txt")
    done = cli("run", "arena:7x7", "--policy", "greedy.py:model", "--json", apart=True)
    assert json.loads(done.stdout).items() >= {"clean": 1, "steps": 12, "impossible": 0}.items()


def test_a_stable_baselines_model_needs_no_glue():
    ppo, gymnasium = pytest.importorskip("stable_baselines3").PPO, pytest.importorskip("gymnasium")
    model = ppo("MultiInputPolicy", gymnasium.make("sidestep.envs:Sidestep/Crowd-v0"), seed=0)

    def sampling(observation):
        return model.predict(observation)

    agents = {"a": {"policy": model.predict}, "b": {"policy": model}, "c": {"policy": sampling}}
    experiment = HALL | {"movers": 1, "sight": 3, "trips": 2, "seeds": 1, "agents": agents}
    rows, again = (rows_of(sidestep.compare(experiment)) for _ in range(2))
    assert rows == again
    assert [row | {"agent": "b"} for row in rows[:2]] == rows[2:4]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"policy": "ppo.zip"}, "is not opened, since loading a model can run any code"),
        ({"policy": "east"}, "is named like"),
        ({"policy": "json:nothing"}, "cannot load json:nothing: AttributeError"),
        ({"policy": 3}, "must be a function of the observation"),
        ({"caution": 2}, "caution does not apply to a policy"),
        ({"agents": ["blind"]}, "agent does not apply to a policy"),
        ({"scripts": [{"route": [(0, 1)], "than": "stay"}]}, "Did you mean 'then'"),
        ({"scripts": [{"route": [(9, 9)]}]}, "script 0: cell"),
        ({"fps": 10}, "fps applies only to a recording"),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(SidestepError, match=message):
        compare(**HALL | settings)


def test_placed_and_scripted_movers_do_not_sweep_but_lists_of_them_do(write):
    result = sidestep.compare(
        write("""
        map = "arena:5x3"
        trips = 1
        seeds = 1
        agents = ["blind"]
        [worlds.one]
        movers = [[1, 1], [2, 1]]
        scripts = [{ route = [[0, 2], [3, 2]], then = "repeat" }, { route = [[4, 0]] }]
        [worlds.two]
        movers = [[[1, 1]], [[2, 1], [3, 1]]]
        """),
        workers=1,
    )
    simulations = [world.simulation(0) for world in result.experiment.worlds.values()]
    for simulation in simulations:
        simulation.begin((0, 0))
    assert [simulation.mover_cells.tolist() for simulation in simulations] == [
        [[1, 1], [2, 1], [0, 2], [4, 0]],
        [[1, 1]],
        [[2, 1], [3, 1]],
    ]


def test_a_recording_needs_no_map(write):
    samples = [f"{frame} {y} {frame / 2} {y}" for y in (0, 2) for frame in range(9)]
    write("\n".join(samples), "crowd.txt")
    path = write('recording = "crowd.txt"\nfps = 2.5\ntrips = 4\nseeds = 1\nagents = ["blind"]')
    result = sidestep.compare(path, workers=1)
    simulation = result.experiment.worlds["world"].simulation(0)
    simulation.begin((0, 2))
    assert [simulation.map.to_metres(cell) for cell in simulation.mover_cells] == [(0, 0), (0, 2)]
    assert all(int(row["clairvoyant"]) >= float(row["shortest"]) for row in rows_of(result))


def test_impossible_trips_are_counted_apart_and_the_clairvoyant_is_the_bound():
    # In about half of the trips, a guard is there from the start, and never leaves the goal.
    guard = Script([(4, 0)], "stay", enters=1000, random_start=1999)
    result, report = compare(**HALL, scripts=[guard], trips=10)
    lost = [row for row in rows_of(result) if row["outcome"] == "timeout"]
    (summary,) = result.summary
    assert 0 < len(lost) == summary["impossible"] < 20
    assert {row["clairvoyant"] for row in lost} == {"inf"}
    expected = {"timeouts": 0, "clean": 1, "clairvoyant_steps": 4, "steps_over_clairvoyant": 1}
    assert summary.items() >= expected.items()
    assert f"counted apart: {len(lost)} of 20" in report[: report.index("<h2>")]
    for text in (report, str(result)):
        assert "needs 4.0 steps a trip" in text


def test_a_world_with_no_possible_trip_still_gives_a_report(monkeypatch):
    monkeypatch.undo()
    result, report = compare(**HALL, scripts=[Script([(4, 0)], "stay")], trips=2)
    assert (result.summary[0]["clean"], result.summary[0]["impossible"]) == (None, 4)
    assert "Arrived with no collision: none" in report


def test_a_report_says_when_a_few_trips_hold_most_collisions():
    # The policy runs into this one for as long as the trip lasts. A step aside would avoid it.
    guard = Script([(2, 0)], "stay", enters=9500, random_start=9999)
    result, report = compare(**HALL, scripts=[guard], trips=50)
    stuck = sum(row["clean"] == "0" for row in rows_of(result))
    assert 1 < stuck == result.summary[0]["timeouts"] <= 10
    assert f"{stuck} of 100 trips hold 100% of the collisions" in report[: report.index("<h2>")]
    assert "\N{DAGGER} (" in report
    assert "of the collisions" in str(result)


def test_the_terminal_has_no_footnote_for_a_column_that_it_leaves_out():
    class Naps:
        def __init__(self):
            self.rests = iter([(0, 0)] * 90)

        def reset(self, goal, forget_map):
            pass

        def act(self, **_):
            return next(self.rests, (1, 0))

    result = sidestep.compare(HALL | {"agent": Naps, "max_steps": 99, "trips": 10, "seeds": 1})
    assert "1 of 10 trips holds 72% of the steps" in (result.folder / "report.html").read_text()
    assert "of the steps" not in str(result)


def test_outliers_are_few_far_out_and_most_of_the_total():
    assert dominant_outliers(Counter({0: 867, 1: 30, 190: 3})) == (3, 900, 0.95, 30 / 897)
    assert dominant_outliers(Counter({0: 897, 1: 3})) is None
    assert dominant_outliers(Counter({0: 700, 9: 200})) is None
    assert dominant_outliers(Counter({0: 500, 1: 399, 190: 1})) is None
    assert dominant_outliers(Counter({40: 99, 5000: 1})).few == 1
    assert dominant_outliers(Counter({0: 10, 6: 1, 752: 1})).few == 1  # two are far out, of twelve
    assert dominant_outliers(Counter()) is None
