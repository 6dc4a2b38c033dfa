import json
import pickle

import numpy as np
import pytest
from PIL import Image

from sidestep import FleetSimulation, Map, SidestepError
from sidestep.experiments.sizing import WARM_UP, enough_for, size_fleet, usual_steps
from sidestep.simulation.errands import InOrder
from tests.jobs.floor import drawn

ROW, AHEAD, REST = drawn("......"), (1, 0, 0), (0, 0, 0)
SITE = "type octile\nheight 5\nwidth 9\nmap\n" + "S.......E\n" * 5


def test_an_agent_that_turns_steps_only_ahead():
    simulation = FleetSimulation(ROW, 1, starts=[(2, 0)], turning=True)
    for move in (AHEAD, (0, 0, -1), (0, 0, -1), (-1, 0, 0)):
        simulation.step([move])
    assert simulation.observe()["positions"].tolist() == [[2, 0, 2]]
    assert simulation.result.waiting == 0
    for move in (AHEAD, (-1, 0, 1), (0, 0, 2)):
        with pytest.raises(SidestepError, match="agent 0's move must be a step straight ahead"):
            simulation.step([move])


def test_walls_and_arrows_stop_a_move():
    simulation = FleetSimulation(ROW, 3, starts=[(0, 0), (3, 0), (5, 0)], one_way={(2, 0): (1, 0)})
    simulation.step([(-1, 0)] * 3)
    assert simulation.positions[:, 0].tolist() == [0, 3, 4]
    assert simulation.bumped.tolist() == [True, True, False]


def test_those_behind_a_broken_agent_wait_and_have_not_collided():
    starts, places = [(0, 0), (1, 0), (2, 0)], InOrder([(5, 0)])
    simulation = FleetSimulation(ROW, 3, starts=starts, places=places, broken={2: 1})
    for _ in range(3):
        simulation.step([(1, 0)] * 3)
    assert simulation.positions[:, 0].tolist() == [1, 2, 3]
    assert (simulation.result.conflicts, simulation.broken.tolist()) == (0, [False, False, True])
    assert simulation.waited.tolist() == [[0, 2, 2, 0, 0, 0]]


def test_an_agent_misses_its_share_of_steps():
    simulation = FleetSimulation(np.zeros((1, 400), bool), 1, starts=[(0, 0)], late=0.25)
    missed = 0
    for _ in range(300):
        simulation.step([(1, 0)])
        missed += simulation.late[0]
    assert simulation.positions[0, 0] == 300 - missed
    assert 50 < missed < 100


@pytest.mark.parametrize(("following", "ends", "hit_by"), [(True, [1, 2], -1), (False, [0, 2], 1)])
def test_following_can_be_forbidden(following, ends, hit_by):
    simulation = FleetSimulation(ROW, 2, starts=[(0, 0), (1, 0)], following=following)
    simulation.step([(1, 0), (1, 0)])
    assert (simulation.positions[:, 0].tolist(), simulation.hit_by.tolist()) == (ends, [hit_by, -1])


def test_a_collision_says_who_was_hit():
    simulation = FleetSimulation(ROW, 5, starts=[(0, 0), (1, 0), (2, 0), (3, 0), (5, 0)])
    simulation.step([(1, 0), (-1, 0), (0, 0), (1, 0), (-1, 0)])
    assert simulation.hit_by.tolist() == [1, 0, -1, 4, 3]
    simulation = FleetSimulation(drawn(".."), 1, 1, starts=[(0, 0)])
    simulation.step([(1, 0)])
    assert simulation.hit_by.tolist() == [1]


def test_an_errand_ends_after_its_dwell():
    simulation = FleetSimulation(ROW, 1, starts=[(0, 0)], places=InOrder([(2, 0), (0, 0)]), dwell=3)
    result = simulation.run(simulation.new_fleet(known=True), 20)
    assert (result.errands, result.mean_errand, result.waiting) == (4, 5, 0)


def test_jobs_are_counted_by_the_simulator_and_its_rules_are_kept():
    jobs = InOrder([[(1, 0), (2, 0)]])
    simulation = FleetSimulation(ROW, 2, starts=[(0, 0), (5, 0)], jobs=jobs)
    simulation.step([(1, 0), (0, 0)], [0, None])
    faults = {None: "needs `assigned`", (0, 0): "two agents", (0, 9): "not open", (1, 0): "begun"}
    for assigned, message in faults.items():
        with pytest.raises(SidestepError, match=message):
            simulation.step([(1, 0), (0, 0)], assigned)
    assert simulation.goals.tolist() == [[2, 0], [None, None]]
    simulation.step([(1, 0), (0, 0)], [0, None])
    assert (simulation.finished, simulation.result.mean_errand, simulation.steps) == (1, 2, 2)


@pytest.mark.parametrize("jobs", [None, 2])
def test_work_goes_on_round_broken_robots(jobs):
    floor, faults = np.zeros((8, 12), bool), {"late": 0.1, "broken": 3, "dwell": 2}
    simulation = FleetSimulation(floor, 10, turning=True, jobs=jobs, **faults)
    driver = simulation.new_fleet(effort=0.1)
    early = simulation.run(driver, 200).errands
    twins = pickle.loads(pickle.dumps((simulation, driver)))
    result = simulation.run(driver, 200)
    assert result.errands - early > 0.6 * early > 20
    assert (result.conflicts, simulation.broken.sum()) == (0, 3)
    assert result.longest_errand < 250
    assert twins[0].run(twins[1], 200).errands == result.errands


@pytest.mark.parametrize(
    "work", [{"jobs": [[(0, 0)], [(1, 0), (5, 0)]]}, {"jobs": 2, "places": [(0, 0), (5, 0)]}]
)
def test_a_stop_that_no_agent_can_reach_is_refused(work):
    floor = drawn("....#.")
    with pytest.raises(SidestepError, match=r"\(5, 0\) off from all the agents"):
        FleetSimulation(floor, 2, **work)
    assert FleetSimulation(floor, 2, starts=[(0, 0), (5, 0)], **work).work.opened == 3


def test_a_sizing_of_a_large_site_outlasts_its_first_jobs():
    """A fifth of 1,000 steps would end before most of them, and count that time as idle."""
    small, large = (usual_steps(Map(np.zeros(shape, bool))) for shape in ((17, 36), (140, 500)))
    assert small == 1000
    assert WARM_UP * large >= 2 * (500 + 140)  # the longest job of two stops takes no more


def test_a_sizing_finds_the_station_that_limits_a_site():
    shelves = [(x, 0) for x in range(11)]
    settings = {"jobs": [shelves, [(5, 8)]], "dwell": 4, "fleet": {"effort": 0.1}, "workers": 1}
    one, many, more = sizes = size_fleet(np.zeros((9, 11), bool), [14, 1, 8], 300, 2, **settings)
    assert one.throughput == pytest.approx(1 / one.job_time, rel=0.15)
    assert 0.15 < many.throughput <= 0.21 > more.throughput  # a visit takes five steps
    assert one.waiting < many.waiting < more.waiting
    assert more.jams[0].cell[1] >= 4
    assert (enough_for(sizes, 0.1), enough_for(sizes, 0.3)) == (many, None)


def test_the_command_sizes_a_site(cli, tmp_path):
    (tmp_path / "site.map").write_text(SITE)
    options = "--jobs", "S,E", "--turning", "--steps", 80, "--effort", 0.1, "--demand", 0.1
    done = cli("fleet", "site.map", "--agents", "1, 6", *options, "--plot", "a.png", "--json")
    found = json.loads(done.stdout)
    assert ([size["agents"] for size in found["sizes"]], found["enough"]) == ([1, 6], 6)
    with Image.open(tmp_path / "a.png") as plot:
        assert plot.width > 1000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--agents", "1,000"], "--agents must look like 1000"),
        (["--jobs", "S,R"], "no free cell of site.map is 'R'"),
        (["--demand", "2"], "--demand does not go with one fleet"),
    ],
)
def test_the_command_refuses_what_it_would_ignore_or_misread(cli, tmp_path, options, message):
    (tmp_path / "site.map").write_text(SITE)
    done = cli("fleet", "site.map", *options)
    assert (done.returncode, message in done.stderr) == (2, True)
