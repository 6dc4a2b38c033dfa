import copy
import io
import json
import math
import pickle

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import dijkstra

from sidestep import Dispatcher, Fleet, SidestepError
from sidestep.core.archives import pack_archive
from sidestep.fleet.jobs.matching import pair_up
from sidestep.fleet.jobs.search import END, FAR, STEP
from sidestep.fleet.jobs.travel import Travel, new_places
from sidestep.world.generators import rooms, warehouse
from tests.foreign import each_library
from tests.jobs.floor import Floor, drawn

OPEN = np.zeros((9, 21), bool)


def random_places(seed, settings, agents, jobs):
    """A travel, agents, jobs with prices, and SciPy's cost of each pair."""
    rng, walls = np.random.default_rng(seed), rooms(23, 15, seed).blocked
    free = np.flatnonzero(~walls)
    arrows = {(cell % 23, cell // 23): (1, 0) for cell in rng.choice(free, 10).tolist()}
    fleet = Fleet(walls, 1, costs=rng.integers(1, 4, walls.shape), one_way=arrows, **settings)
    starts = new_places(rng.choice(free, agents), rng.integers(fleet.headings, size=agents))
    ends = new_places(rng.choice(free, jobs), steps=rng.integers(20, size=jobs))
    steps = dijkstra(
        fleet.travel_graph(), indices=starts["cell"] * fleet.headings + starts["heading"]
    )
    steps = steps.reshape(agents, -1, fleet.headings).min(axis=2)[:, ends["cell"]]
    return Travel(fleet), starts, ends, steps + ends["cost"] / STEP


@pytest.mark.parametrize("settings", [{}, {"turning": True}, {"moves": 8}])
@pytest.mark.parametrize("seed", range(3))
def test_a_shortlist_holds_the_cheapest_jobs_by_true_travel_time(settings, seed):
    travel, agents, jobs, expected = random_places(seed, settings, 10, 30)
    found, costs = travel.cheapest(agents, jobs, 5, False, FAR)
    costs = np.where(found == END, np.inf, costs / STEP)
    assert costs == pytest.approx(np.sort(expected)[:, :5], rel=0.02)
    found, costs = travel.cheapest(jobs, agents, 3, True, FAR)
    costs = np.where(found == END, np.inf, (costs + jobs["cost"][:, None]) / STEP)
    assert costs == pytest.approx(np.sort(expected.T)[:, :3], rel=0.02)


@pytest.mark.parametrize(("agents", "jobs", "excess"), [(4, 30, 0), (30, 4, 0), (30, 60, 0.1)])
def test_a_matching_is_as_good_as_the_hungarian_method_or_nearly(agents, jobs, excess):
    travel, starts, ends, costs = random_places(4, {"turning": True}, agents, jobs)
    partners = pair_up(travel, starts, ends, np.full(agents, -1))
    rows = np.flatnonzero(partners >= 0)
    assert len(set(partners[rows])) == len(rows) == min(agents, jobs)
    assert (
        costs[rows, partners[rows]].sum()
        <= (1 + excess) * costs[linear_sum_assignment(costs)].sum()
    )


def test_a_job_goes_to_the_agent_that_is_nearest_round_the_walls():
    floor = Floor(drawn("..........", "#########.", ".........."), [(0, 0), (7, 2)])
    floor.add("job", (0, 2))
    assert floor.step() == [None, "job"]


def test_it_reports_each_state_and_time():
    floor = Floor(OPEN, [(0, 0)])
    floor.step()
    floor.add("job", (3, 0), (3, 0), (5, 0), dwell=2)
    states = [floor.dispatcher.job("job").state]
    for _ in range(13):
        floor.step()
        states.append(floor.dispatcher.job("job").state)
    assert states == ["waiting"] + ["assigned"] * 5 + ["begun"] * 7 + ["finished"]
    [job] = floor.dispatcher.closed
    assert (job.added, job.assigned, job.begun, job.closed, job.agent) == (1, 1, 6, 13, 0)
    assert floor.finished == {"job": 13}
    assert floor.dispatcher.jobs == {}


def test_a_job_changes_hands_until_it_is_begun_and_not_after():
    floor = Floor(OPEN, [(0, 0), (20, 0)])
    floor.add("near", (19, 0), dwell=2)
    floor.add("far", (18, 8), (0, 8))
    assert floor.step() == ["far", "near"]
    floor.finish("near", within=3)
    assert floor.step() == [None, "far"]
    floor.finish(within=30)  # the idle agent is then nearer the second stop


@pytest.mark.parametrize(("aging", "is_done"), [(1, True), (0, False)])
def test_aging_serves_a_far_job_though_near_ones_never_end(aging, is_done):
    floor = Floor(OPEN, [(0, 0)], aging)
    floor.add("far", (12, 8))
    for step in range(300):
        if not floor.left.keys() - {"far"}:
            floor.add(step, (step % 2, 0))
        floor.step()
    assert ("far" in floor.finished) == is_done


def test_a_robot_that_stops_loses_its_job_and_works_again_when_it_recovers():
    floor = Floor(OPEN, [(5, 4, 0), (20, 4, 2)])
    floor.add("job", (8, 4))
    floor.finish(within=25, late=[0])
    assert floor.dispatcher.stopped == [0]
    floor.add("under it", (5, 4))
    assert floor.step(late=[0]) == [None, None]
    assert [job.name for job in floor.dispatcher.blocked] == ["under it"]
    floor.finish(within=20)
    assert floor.dispatcher.stopped == []


def test_the_load_on_a_stopped_robot_is_blocked_and_stays_its_own():
    floor = Floor(OPEN, [(0, 0), (0, 8)])
    floor.add("job", (1, 0), (9, 0))
    floor.step()
    assert floor.dispatcher.blocked == []
    for _ in range(12):
        assert floor.step(late=[0]) == ["job", None]
    assert [(job.name, job.state) for job in floor.dispatcher.blocked] == [("job", "begun")]
    floor.finish(within=25)
    assert floor.dispatcher.blocked == []


def test_a_robot_that_is_held_or_shut_in_gets_no_job():
    floor = Floor(drawn("....#####", ".........", "....#####"), [(8, 1), (6, 1), (0, 0)])
    floor.add("job", (5, 1))
    floor.add("other", (4, 1))
    assert floor.step(held={1: math.inf}) == [None, None, "other"]


def test_a_job_waits_while_any_of_its_stops_is_walled_off():
    floor = Floor(drawn("..#.."), [(0, 0)])
    floor.add("job", (1, 0), (4, 0))
    assert floor.step() == [None]
    floor.dispatcher.fleet.update_map({(2, 0): 1})
    floor.walls[0, 2] = False
    floor.finish(within=6)


@pytest.mark.parametrize("seed", range(3))
def test_a_long_queue_leaves_the_way_to_its_station_clear(seed):
    walls = np.zeros((13, 17), bool)
    walls[:2], walls[:2, 8] = True, False
    cells = [(x, y) for x in range(1, 17, 2) for y in (8, 10, 12)]
    floor = Floor(walls, [(*cell, 3) for cell in cells], seed=seed)
    for job, cell in enumerate(cells):
        floor.add(job, cell, (8, 0), dwell=3)
    for _ in range(60):
        floor.step()
    waiting = [cell for cell, job in zip(floor.cells, floor.step(), strict=True) if job is not None]
    assert sum(abs(x - 8) <= 1 and y <= 3 for x, y in waiting) <= 2
    floor.finish(within=16 * len(cells))


@pytest.mark.parametrize("seed", range(4))
def test_no_job_starves_among_late_robots_and_the_books_agree(seed):
    rng, walls = np.random.default_rng(seed), warehouse(29, 13).blocked
    free = [tuple(cell) for cell in rng.permutation(np.argwhere(~walls)[:, ::-1]).tolist()]
    poses = [(*cell, 0)[: 2 + seed % 2] for cell in free[:40]]
    floor = Floor(walls, poses, following=seed < 2, seed=seed)
    for job in range(120):
        stops = [free[rng.integers(12)] for _ in range(rng.integers(1, 4))]
        floor.add(job, *stops, dwell=int(rng.integers(3)))
    while floor.left:
        floor.step(late=np.flatnonzero(rng.random(40) < 0.1))
        assert floor.steps < 1200
    floor.step()
    assert {job: floor.dispatcher.job(job).closed for job in range(120)} == floor.finished


def test_named_agents_come_and_go():
    dispatcher = Dispatcher(Fleet(OPEN, effort=0.1))
    dispatcher.add("begun", [(0, 0), (9, 0)])
    dispatcher.add("not begun", [(9, 8)])
    dispatcher.act({"a": (0, 0), "b": (5, 8)})
    assert dispatcher.act({"b": (6, 8), "a": (0, 0)}) == {"a": (1, 0), "b": (1, 0)}
    dispatcher.act({"c": (20, 8)})
    assert [(job.name, job.state, job.agent) for job in dispatcher.closed] == [
        ("begun", "dropped", "a")
    ]
    assert dispatcher.assigned == {"c": "not begun"}
    assert dispatcher.act({}) == {}
    assert dispatcher.job("not begun").state == "waiting"


def test_a_cancelled_job_frees_its_agent_and_its_name():
    dispatcher = Dispatcher(Fleet(OPEN, 1))
    dispatcher.add("job", [(0, 0), (5, 0)])
    dispatcher.act([(0, 0)]), dispatcher.act([(0, 0)])
    dispatcher.cancel("job")
    assert (dispatcher.assigned, dispatcher.job("job").state) == ([None], "cancelled")
    with pytest.raises(SidestepError, match="job 'job' is already cancelled"):
        dispatcher.cancel("job")
    dispatcher.add("job", [(1, 5)])
    assert dispatcher.act([(1, 0)]).tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a", [(1, 1)]), "job 'a' is already open"),
        (("b", []), "job 'b': stops must be a list of cells"),
        (("b", (1, 1)), "job 'b': stops must be a list of cells"),
        (("b", [(1, 1), (2, 0)]), r"job 'b': the stop \(2, 0\) is on a wall"),
        (("b", [(1, 1), (7, 0)]), r"job 'b': the stop \(7, 0\) is outside"),
        (("b", [(1.5, 1)]), "job 'b': the stop must be two whole numbers"),
        (("b", [(1, 1)], -1), "job 'b': dwell must be a whole number"),
        (("b", [(1, 1)], [1, 2]), "job 'b': dwell must be a number, or one for each"),
        ((["b"], [(1, 1)]), r"job \['b'\] needs a name"),
        ((None, [(1, 1)]), "cannot be named None"),
    ],
)
def test_a_bad_job_is_named_and_changes_nothing(arguments, message):
    dispatcher = Dispatcher(Fleet(drawn("..#", "..."), 1))
    dispatcher.add("a", [(0, 1)])
    with pytest.raises(SidestepError, match=message):
        dispatcher.add(*arguments)
    assert list(dispatcher.jobs) == ["a"]


def test_a_step_that_is_refused_does_not_count():
    floor = Floor(OPEN, [(0, 0)])
    floor.add("job", (0, 0), dwell=2)
    for _ in range(4):
        with pytest.raises(SidestepError, match="views"):
            floor.dispatcher.act(floor.poses, views=[1])
        floor.step()
    assert floor.dispatcher.job("job").closed == floor.finished["job"] == 3


@each_library
def test_stops_may_be_another_librarys_array(foreign):
    dispatcher = Dispatcher(Fleet(OPEN, 1))
    dispatcher.add(0, foreign([(1, 2), (3, 4)]), dwell=foreign([0, 2]))
    assert (dispatcher.job(0).stops, dispatcher.job(0).dwell) == (((1, 2), (3, 4)), (0, 2))


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda given: pickle.loads(pickle.dumps(given))]
)
def test_a_copy_goes_on_as_the_original_does(clone):
    floor = Floor(OPEN, [(x, 0, 0) for x in range(6)])
    for job in range(12):
        floor.add(job, (job, 5), (20, 4), dwell=2)
    for _ in range(25):
        floor.step(late=[0])
    twin = copy.deepcopy(floor)
    twin.dispatcher = clone(floor.dispatcher)
    for one in (twin, floor):
        one.finish(within=300)
    assert (twin.finished, twin.cells) == (floor.finished, floor.cells)


def busy_floor():
    """With jobs that are finished, cancelled, begun, assigned and waiting, and a stopped robot."""
    floor = Floor(OPEN, [(x, 0, 0) for x in range(4)])
    for job in range(9):
        floor.add(("order", job) if job % 2 else str(job), (job, 3), (job + 3, 5), dwell=2)
    floor.dispatcher.add(np.int64(7), [(20, 8)])
    floor.dispatcher.cancel(7)
    for _ in range(22):
        floor.step(late=[0])
    return floor


def test_a_saved_dispatcher_has_its_jobs_and_goes_on_with_them(tmp_path):
    floor = busy_floor()
    before = floor.dispatcher
    before.save(tmp_path / "site.npz")
    floor.dispatcher = after = Dispatcher.load(tmp_path / "site.npz")
    names = [7, *floor.left, *floor.finished]
    assert [after.job(name) for name in names] == [before.job(name) for name in names]
    assert {after.job(name).state for name in names} >= {"finished", "begun", "waiting"}
    assert (after.steps, after.stopped, after.assigned) == (22, [0], before.assigned)
    floor.finish(within=100)
    floor.step()
    assert {name: after.job(name).closed for name in floor.finished} == floor.finished


def test_a_saved_dispatcher_keeps_named_agents_and_their_dwell():
    dispatcher, cells = Dispatcher(Fleet(OPEN)), {("cart", 1): (0, 0), "b": (9, 0)}
    assert Dispatcher.from_bytes(dispatcher.to_bytes()).assigned == {}
    dispatcher.add(0.5, [(0, 0)], dwell=3)
    for _ in range(5):
        dispatcher = Dispatcher.from_bytes(dispatcher.to_bytes())
        dispatcher.act(cells)
    [job] = dispatcher.closed
    assert (job.name, job.agent, job.closed) == (0.5, ("cart", 1), 4)


def test_a_name_that_cannot_be_saved_is_refused_and_no_file_is_written(tmp_path):
    dispatcher = Dispatcher(Fleet(OPEN, 1))
    dispatcher.add(frozenset("a"), [(0, 0)])
    with pytest.raises(SidestepError, match=r"job frozenset\({'a'}\) cannot be saved"):
        dispatcher.save(tmp_path / "site.npz")
    assert not list(tmp_path.iterdir())


def test_a_saved_job_that_cannot_be_is_refused():
    with np.load(io.BytesIO(busy_floor().dispatcher.to_bytes())) as saved:
        arrays = dict(saved)
    header, text = json.loads(arrays.pop("header").tobytes()), arrays["board"].tobytes()
    for change in (
        *({"stops": [[99, 0]]}, {"done": 2}, {"added": -1}, {"state": "lost"}, {"name": {}}),
        *({"state": "begun", "agent": 9}, {"state": "waiting", "done": 1}, {"stops": None}),
    ):
        board = json.loads(text)
        board["jobs"][-1] |= change
        arrays["board"] = np.frombuffer(json.dumps(board).encode(), np.uint8)
        with pytest.raises(SidestepError, match="the saved data"):
            Dispatcher.from_bytes(pack_archive(header, arrays))
