"""A world's `costs`, and an agent's `value` and `collision_system`."""

import hashlib
import json
import pickle
import shutil

import numpy as np
import pytest

import sidestep
from sidestep import SidestepError
from sidestep.avoid.deep.value import SHIPPED
from sidestep.experiments.experiment import read_experiment
from sidestep.experiments.runs import _set_up, batches
from sidestep.experiments.source import read_source

pytestmark = pytest.mark.usefixtures("no_figures")

# Straight through the water is 2 steps, and round it 4.
FORD = "type octile\nheight 2\nwidth 3\nmap\n.W.\n...\n"
ONE_TRIP = "seeds = 1\ntrips = 1\nstart = [0, 0]\ngoal = [2, 0]\n"


def test_prices_sweep_and_decide_the_route(write):
    write(FORD, "ford.map")
    text = 'map = "ford.map"\ncosts.W = [2, 9, inf]\nagents = ["blind"]\nknown = true\n'
    rows = sidestep.compare(write(ONE_TRIP + text), workers=1).summary
    assert [(row["costs.W"], row["steps_per_trip"]) for row in rows] == [(2, 2), (9, 4), ("inf", 4)]
    assert [row["cost_over_shortest"] for row in rows] == [1, 1, 1]


def test_a_file_of_costs_is_hashed_and_a_changed_one_refused(write, tmp_path):
    np.save(tmp_path / "mud.npy", [[1, 9, 1], [1, 1, 1]])
    path = write(ONE_TRIP + 'map = "arena:3x2"\ncosts = "mud.npy"\nagents = ["blind"]')
    assert sidestep.compare(path, tmp_path / "out").summary[0]["steps_per_trip"] == 4
    np.save(tmp_path / "mud.npy", [[1, 2, 1], [1, 1, 1]])
    with pytest.raises(SidestepError, match=r"has changed.*mud\.npy"):
        sidestep.compare(path, tmp_path / "out")


def test_costs_give_away_no_wall_of_an_unknown_map():
    told = []

    class Listener:
        def __init__(self, costs):
            told.append(costs)

        def reset(self, goal, forget_map):
            pass

        def act(self, **_):
            return 0, 0

    experiment = {"map": "scattered:9x9", "costs": np.ones((9, 9)), "max_steps": 1, "seeds": 2}
    sidestep.compare(experiment | {"agents": [Listener], "trips": 1}, workers=1)
    assert told
    assert all((costs == 1).all() for costs in told)


def test_a_value_is_hashed_and_travels_with_its_run(write, tmp_path):
    shutil.copy(SHIPPED, tmp_path / "mine.npz")
    world = 'map = "arena:7x7"\nmovers = 6\nseeds = 1\ntrips = 3\n'
    path = write(world + '[agents.sidestep]\nvalue = "mine.npz"\ncollision_system = "soft"')
    result = sidestep.compare(path, tmp_path / "out")
    inputs = json.loads((tmp_path / "out/manifest.json").read_text())["inputs"]
    assert inputs == {"mine.npz": hashlib.sha256(SHIPPED.read_bytes()).hexdigest()}

    sent = pickle.dumps(read_experiment(read_source(path)).runs[0])
    (tmp_path / "mine.npz").unlink()
    run = pickle.loads(sent)
    with _set_up(run) as setup:
        assert setup.agent.value is run.agent.value
        assert setup.agent.design.collision_system == "soft"
    steps = [row[6] for batch in batches(0, run) for row in batch.rows]
    assert np.mean(steps) == result.summary[0]["steps_per_trip"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('costs = "none.npy"', r"line 2: .*none\.npy: cannot be read"),
        ("costs = { W = 3 }", "line 2: .*no letters to price"),
        ('costs = "mud.npy"\nexplorer = "beeline"', "plan with costs"),
        ('value = "mud.npy"', r"line 2: .*mud\.npy"),
        ('collision_system = "sofft"', "mean 'soft'"),
    ],
)
def test_a_mistake_is_named_before_any_work(write, tmp_path, line, message):
    np.save(tmp_path / "mud.npy", np.full((3, 3), 2))
    with pytest.raises(SidestepError, match=message):
        sidestep.compare(write(f'map = "arena:3x3"\n{line}'), tmp_path / "out")
    assert not (tmp_path / "out").exists()
