import contextlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sidestep
from sidestep import SidestepError
from sidestep.experiments.experiment import GENERAL_KEYS, read_experiment
from sidestep.experiments.manifest import difference, manifest_of
from sidestep.experiments.settings import AGENT_SETTINGS, WORLD_SETTINGS
from sidestep.experiments.source import read_source
from sidestep.simulation.trips import random_trips

EXAMPLES = Path(__file__).parents[2] / "examples"
MAP = 'map = "arena:7x7"\n'


def read(experiment):
    return read_experiment(read_source(experiment))


def test_lists_sweep_and_keys_at_the_top_are_defaults(write):
    experiment = read(
        write("""
        seeds = [7, 3]
        map = "arena:9x9"
        movers = [1, 2]
        [worlds.near]
        start = [1, 2]
        goal = [[3, 3], "4,4"]
        movers = 5
        [worlds.far]
        [agents.daql]
        learning.rate = [0.1, 0.5]
        [agents.own]
        agent = "daql"
        predictor = ["repeat", {class = "mine:Still", weight = [1, 2]}]
        """)
    )
    assert list(experiment.worlds) == [
        *("near goal=3,3", "near goal=4,4", "far movers=1", "far movers=2")
    ]
    assert list(experiment.agents) == [
        *("daql learning.rate=0.1", "daql learning.rate=0.5", "own predictor=repeat"),
        *(f"own predictor=mine:Still predictor.weight={weight}" for weight in (1, 2)),
    ]
    assert len(experiment.runs) == 4 * 5 * 2
    near = experiment.worlds["near goal=3,3"]
    assert near.settings["movers"] == 5
    assert set(near.trips(near.map_for(7), 7)) == {((1, 2), ((3, 3),))}
    assert experiment.agents["daql learning.rate=0.5"].settings["learning"].rate == 0.5


def test_a_generator_follows_the_seed_unless_it_has_its_own():
    names = ["scattered:20x20", "scattered:20x20:5"]
    free, fixed = read({"map": names, "density": 0.1}).worlds.values()
    assert not np.array_equal(free.map_for(0).blocked, free.map_for(5).blocked)
    assert np.array_equal(fixed.map_for(0).blocked, free.map_for(5).blocked)
    assert 0.05 < fixed.map_for(0).blocked.mean() < 0.15


def test_random_trips_begin_as_in_run_and_do_not_repeat_by_the_block():
    world = read({"map": "arena:40x40", "random_trips": True, "trips": 9000}).worlds["world"]
    trips = list(world.trips(world.map_for(3), 3))
    assert trips[:50] == random_trips(world.map_for(3), 50, 3)
    assert len(trips) == 9000
    assert len(set(trips)) > 8800


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAP + "trps = 3", "line 2: unknown key 'trps'. Did you mean 'trips'"),
        (MAP + "[agent.daql]", "line 2: .*expected a class"),
        (
            MAP + "[agents.blind]\n# cautoin = 1\n[agents.daql]\ncautoin = 1",
            r"line 5: in \[agents.daql\], .*mean 'caution'",
        ),
        (MAP + "[agents.daql]\nlearning.rte = 1", "line 3: .*mean 'rate'"),
        (MAP + "[agents.dqal]", "line 2: .*mean 'daql'.*needs a line such as"),
        (MAP + "[agents.daql]\nseeds = 3", "line 3: .*belongs at the top"),
        (MAP + "[worlds.a]\ncaution = 3", r"line 3: .*belongs in \[agents.NAME\]"),
        (MAP + "[[agents]]\nagent = 'daql'", r"line 2: .*headed \[agents.NAME\]"),
        (MAP + "[worlds.a]\nsight = 2\n[worlds.b]\nsight = [1, 0]", "line 5: .*sight must be"),
        (MAP + "habit = 'stedy'", "line 2: .*mean 'steady'"),
        (MAP + "movers = 49", "49 movers do not fit"),
        (MAP + "movers = []", "line 2: movers is an empty list"),
        (MAP + "movers = [2, 2]", "comes twice"),
        (MAP + "seeds = [2, 2]", "line 2: the seed 2 comes twice"),
        (MAP + "agents = ['daql']\nbaseline = 'dql'", "line 3: .*mean 'daql'"),
        (MAP + "goal = [7, 0]", "outside the 7 x 7 map"),
        (MAP + "practice = 20", "must leave some"),
        (MAP + "density = 0.1", "only to a map such as scattered"),
        (MAP + "random_trips = true\ngoal = [1, 1]", "only one of"),
        (MAP + "seeds = 100000\nmovers = [1, 2]", "past the limit"),
        (MAP + "seeds = 10000000000", "seeds must be"),
        (MAP + "\n".join(f"{k} = {list(range(1, 999))}" for k in ("movers", "trips")), "the limit"),
        ("map = 'scattered:9x9'\nstart = [2, 2]\nseeds = 50", "with seed .* on a wall"),
        ("map = 'missing.map'", "line 1: .*missing.map: cannot be read"),
        ("", "no map is given"),
        (MAP + "trips = ", "not valid TOML"),
        ("a = " + "[" * 5000, "nested too deeply"),
        (MAP + "predictor = 'mine.py:Stil'", "line 2: .*mean 'Still'"),
        (MAP + "predictor = 'nowhere:Still'", "line 2: .*No module named 'nowhere'"),
        (MAP + "predictor = {class = 'mine.Still', wieght = 1}", "line 2: .*mean 'weight'"),
        (MAP + "predictor = 'mine:Greedy'", "`predict` method"),
        (MAP + "habit = 'mine:Greedy'", "habit"),
        (MAP + "agent = 'mine:Held'", "cannot make mine:Held: TypeError"),
        (MAP + "agent = 'mine:Walker'\ncaution = 2", "whole agent, so caution does not apply"),
        (MAP + "agent = 'mine:Walker'\nknown = true", "no argument `world`"),
        (MAP + "agent = 'mine:Walker'\nmoves = 8", "moves is 8, but"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_before_any_work(write, tmp_path, text, message):
    with pytest.raises(SidestepError, match=rf"trial\.toml.*{message}"):
        sidestep.compare(write(text), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "options", [{"workers": 0}, {"scheduler": ""}, {"scheduler": "a", "workers": 1}, {"out": 3}]
)
def test_bad_arguments_are_refused(options):
    with pytest.raises(SidestepError):
        sidestep.compare({"map": "arena:3x3"}, **options)


def test_how_a_file_is_saved_does_not_make_it_another_experiment(write, tmp_path):
    plain = write(MAP + "movers = 3\n[agents.daql]\ncaution = 2\nmoves = 8")
    saved = tmp_path / "saved.toml"
    text = "\ufeff# mine\n\nmovers = 3\n" + MAP + "[agents.daql]\nmoves = 8\ncaution = 2.0\n"
    saved.write_bytes(text.replace("\n", "\r\n").encode())
    assert difference(*(manifest_of(read(path), tmp_path) for path in (plain, saved))) is None


def test_a_name_is_any_one_line_of_text():
    title = "\N{WOMAN}\N{ZERO WIDTH JOINER}\N{ROCKET}\N{NO-BREAK SPACE}é"
    assert read({"map": "arena:3x3", "title": title}).title == title
    with pytest.raises(SidestepError, match="one line of text"):
        read({"map": "arena:3x3", "worlds": {"two\nlines": {}}})


@pytest.mark.parametrize("name", ["ablation", "caution", "predictors"])
def test_the_examples_are_valid(name):
    assert len(read(EXAMPLES / f"{name}.toml").agents) > 2


KEYS = st.sampled_from([*GENERAL_KEYS, *WORLD_SETTINGS, *AGENT_SETTINGS, "class", "daql", 1])
WORDS = st.sampled_from(["arena:3x3", "daql", "steady", "1,1", "x.y", "", "\0", "a" * 300 + ".b"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 9) | st.floats() | WORDS | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_document_is_an_experiment_or_a_clear_error(document):
    with contextlib.suppress(SidestepError):
        experiment = read({"map": "arena:4x4"} | document)
        assert manifest_of(experiment, Path())["seeds"] == experiment.seeds
        assert experiment.runs
