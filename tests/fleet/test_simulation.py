import copy
import csv
import json
import pickle

import numpy as np
import pytest
from PIL import Image

from sidestep import FleetSimulation, SidestepError, compare
from sidestep.render import save_replay
from sidestep.render.style import rgb
from sidestep.simulation.fleet_recording import record_fleet
from sidestep.world.generators import rooms, warehouse
from tests.fleet.driving import views_of, walls_of


class Leftwards:
    def move(self, mover, rng):
        return (-1, 0)


def test_agents_that_collide_stay_and_so_does_the_queue_behind():
    simulation = FleetSimulation(walls_of("....."), [((x, 0), (2, 0)) for x in (0, 1, 3)])
    simulation.step([(1, 0), (1, 0), (-1, 0)])
    assert simulation.positions.tolist() == [[0, 0], [1, 0], [3, 0]]
    simulation.step([(1, 0), (-1, 0), (0, 1)])
    assert simulation.positions.tolist() == [[0, 0], [1, 0], [3, 0]]
    simulation.step([(1, 0), (1, 0), (0, 0)])
    assert simulation.positions.tolist() == [[1, 0], [2, 0], [3, 0]]
    result = simulation.result
    assert (result.conflicts, result.collisions, result.errands) == (4, 0, 1)
    assert (result.sum_of_costs, result.waiting) == (9, 7 / 9)


@pytest.mark.parametrize(("heedless", "collisions"), [(False, 0), (True, 1)])
def test_only_a_heedless_mover_walks_into_an_agent(heedless, collisions):
    trip = (0, 0), (1, 0)
    simulation = FleetSimulation(walls_of(".."), [trip], 1, Leftwards(), heedless=heedless)
    simulation.step([(0, 0)])
    assert simulation.result.collisions == collisions
    simulation.step([(1, 0)])
    assert simulation.result.collisions == collisions + 1
    assert simulation.mover_cells.tolist() == [[1, 0]]


def test_the_fleet_sees_what_is_near_any_agent_and_nobody_shares_a_cell():
    world, rng = rooms(23, 15), np.random.default_rng(0)
    simulation = FleetSimulation(world, 12, 40, sight=2, heedless=True)
    for _ in range(30):
        seen, movers = simulation.observe(), simulation.mover_cells
        near = abs(movers[:, None] - seen["positions"]).max(axis=2).min(axis=1) <= 2
        assert seen["movers"] == {n: tuple(movers[n]) for n in np.flatnonzero(near)}
        assert np.array_equal(seen["views"], views_of(world.blocked, seen["positions"], 2))
        assert len(np.unique(np.vstack([movers, seen["positions"]]), axis=0)) == 52
        simulation.step(rng.integers(-1, 2, (12, 2)))


def test_a_warehouse_among_people_is_served_safely():
    simulation = FleetSimulation(warehouse(40, 19), 20, 10)
    result = simulation.run(simulation.new_fleet(effort=0.3), 300)
    assert result.throughput > 0.5
    assert result.conflicts == 0
    assert result.collisions <= 5
    assert result.longest_errand < 200


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((5,), "5 agents do not fit"),
        ((3, 2), "2 movers do not fit"),
        (([((0, 0), (1, 1))] * 2,), "agents 0 and 1 are both on"),
        (([((0, 0), (2, 1))],), "agent 0's goal"),
        (("many",), "a number, or a"),
    ],
)
def test_a_world_that_cannot_be_is_refused(arguments, message):
    with pytest.raises(SidestepError, match=message):
        FleetSimulation(np.zeros((2, 2), bool), *arguments)


def test_a_replay_shows_the_map_filling_in(tmp_path):
    simulation = FleetSimulation(walls_of("." * 30), [((0, 0), (9, 0))], sight=2)
    replay = record_fleet(simulation, simulation.new_fleet(), 50)
    news = [frame.seen[:, 0].tolist() for frame in replay.frames]
    assert news == [[0, 1, 2], *([x] for x in range(3, 11)), []]
    save_replay(replay, tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as film:
        assert film.n_frames == 10
        colours = {colour for _, colour in film.convert("RGB").getcolors()}
    assert {rgb("agent"), rgb("unseen_free")} <= colours


def test_the_command_solves_a_scenario(cli, tmp_path):
    (tmp_path / "a.map").write_text("type octile\nheight 2\nwidth 7\nmap\n@@@.@@@\n.......\n")
    rows = (f"0\ta.map\t7\t2\t{start}\t1\t{6 - start}\t1\t6\n" for start in (0, 6))
    (tmp_path / "a.scen").write_text("version 1\n" + "".join(rows))
    done = cli("fleet", "a.map", "--scen", "a.scen", "--agents", 2, "--known", "--json")
    assert json.loads(done.stdout)["sum_of_costs"] == 8 + 7
    refused = cli("fleet", "a.map", "--scen", "a.scen", "--agents", 3)
    assert refused.returncode == 2
    assert "fewer than 3 agents" in refused.stderr
    (tmp_path / "a.scen").write_text("version 1\n" + "0\ta.map\t7\t2\t0\t1\t6\t1\t6\n" * 2)
    refused = cli("fleet", "a.map", "--scen", "a.scen", "--agents", 2)
    assert "a.scen, line 3: two agents start on (0, 1)" in refused.stderr


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda given: pickle.loads(pickle.dumps(given))]
)
def test_a_copy_goes_on_as_the_original_does(clone):
    class Greedy:
        def act(self, positions, goals, **_):
            return np.sign(goals - positions)

    simulation = FleetSimulation(np.zeros((9, 9), bool), 3, 4)
    simulation.run(Greedy(), 5)
    twin = clone(simulation)
    first, second = twin.run(Greedy(), 30), simulation.run(Greedy(), 30)
    assert (first.steps, first.errands, first.collisions) == (35, second.errands, second.collisions)
    assert np.array_equal(twin.mover_cells, simulation.mover_cells)


def test_the_demo_writes_a_replay(cli, tmp_path):
    done = cli("fleet", "--steps", 20)
    assert "0 between agents" in done.stdout
    assert (tmp_path / "sidestep-fleet.html").exists()


def test_compare_takes_robots_that_turn_and_dwell():
    sweep = {"map": "arena:8x8", "fleet": 3, "trips": 3, "seeds": 2, "effort": 0.1}
    sweep |= {"turning": [False, True], "dwell": [0, 4]}
    plain, dwells, turns, _ = (row["throughput"] for row in compare(sweep, workers=1).summary)
    assert plain > turns > dwells


def test_in_compare_each_agent_makes_one_trip_of_a_scenario(tmp_path):
    (tmp_path / "a.map").write_text("type octile\nheight 2\nwidth 4\nmap\n....\n....\n")
    (tmp_path / "a.scen").write_text("version 1\n0 a 4 2 0 0 3 0 3\n0 a 4 2 0 1 2 1 2\n")
    files = {"map": str(tmp_path / "a.map"), "scen": str(tmp_path / "a.scen")}
    score = compare(files | {"fleet": 2, "seeds": 1}, workers=1).score("world", "sidestep")
    assert (score.trips, score.means["sum_of_costs"].mean) == (2, 5)


def test_compare_sweeps_fleets(tmp_path):
    sweep = {"map": "arena:8x8", "fleet": [2, 6], "trips": 3, "seeds": 2, "effort": [0, 0.2]}
    comparison = compare(sweep, tmp_path, workers=1)
    with (tmp_path / "trips.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["fleet"] == "6"]
    errands = {(row["seed"], row["trip"], row["goal_x"], row["goal_y"]) for row in rows}
    assert len(rows) == 2 * len(errands) == 2 * 2 * 6 * 3
    few, _, many, _ = (row["throughput"] for row in comparison.summary)
    assert many > 1.5 * few
    report = (tmp_path / "report.html").read_text()
    opening = "Most productive (throughput)", "Throughput: higher is better", "Safety against time"
    assert "To watch two of these fleets side by side" in report
    assert sorted(opening, key=report.index) == list(opening)
    [replay] = comparison.replay("world fleet=6", "sidestep effort=0", seed=1, trip=8)
    assert replay.followed == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"turning": True}, "turning applies only to a fleet"),
        ({"effort": 2}, "effort applies only to a fleet"),
        ({"fleet": 2, "agent": "daql"}, "daql cannot drive a fleet"),
        ({"fleet": 2, "predictor": "uniform"}, "predictor does not apply"),
        ({"worlds": {"a": {"fleet": 2}, "b": {}}}, "either every world"),
    ],
)
def test_compare_refuses_settings_that_would_be_ignored(settings, message):
    with pytest.raises(SidestepError, match=message):
        compare({"map": "arena:8x8"} | settings)
