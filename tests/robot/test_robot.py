import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sidestep import Robot, SidestepError

DT = 0.2


def drive(robot, people_at, steps=80, start=(0.0, 0.0)):
    """The robot's positions, and its least distance from anyone, checked ten times a step."""
    path, least = [np.array(start)], math.inf
    for step in range(steps):
        velocity = np.array(robot.act(tuple(path[-1]), people_at(step * DT)))
        for share in np.linspace(0, DT, 10):
            for person in people_at(step * DT + share):
                least = min(least, math.dist(path[-1] + share * velocity, person))
        path.append(path[-1] + DT * velocity)
    return np.array(path), least


@pytest.mark.parametrize("max_accel", [None, 2.0, 0.3])
def test_alone_it_goes_straight_and_stops_on_the_goal(max_accel):
    robot = Robot((6, 8), max_accel=max_accel)
    path, _ = drive(robot, lambda _: [])
    assert path[-1] == pytest.approx((6, 8), abs=1e-3)
    assert path[:, 0] * 8 == pytest.approx(path[:, 1] * 6)
    assert path[:, 1].max() < 8.02
    assert robot.arrived


@pytest.mark.parametrize(
    "people_at",
    [
        lambda time: [(10 - 1.3 * time, 0)],
        lambda time: [(5, 4 - 1.1 * time)],
        lambda time: [(-4 + 2.6 * time, 0)],
        lambda _: [(5, 0.6 * place) for place in range(-3, 4)],
    ],
    ids=["head on", "crossing", "from behind", "a standing row"],
)
def test_it_gets_past(people_at):
    path, least = drive(Robot((10, 0), max_accel=2.0), people_at)
    assert least > 0.5
    assert path[-1] == pytest.approx((10, 0), abs=0.1)


@pytest.mark.parametrize(("max_speed", "max_accel"), [(0.22, 2.5), (0.5, 0.5), (1.5, 0.3)])
def test_a_sluggish_robot_gets_round_a_standing_row(max_speed, max_accel):
    robot = Robot((6, 0), max_speed=max_speed, max_accel=max_accel)
    _, least = drive(robot, lambda _: [(3, 0.6 * place) for place in range(-2, 3)], 300)
    assert robot.arrived
    assert least > 0.5


@pytest.mark.parametrize("goal", [(6, 0), (25, 0)])
def test_it_does_not_freeze_before_a_queue_longer_than_its_plans(goal):
    queue = [(3, 0.6 * place) for place in range(-8, 9)]
    path, least = drive(Robot(goal, max_accel=2.0), lambda _: queue, 150)
    assert path[-1] == pytest.approx(goal, abs=0.1)
    assert least > 0.5


def test_at_its_goal_it_steps_aside_and_comes_back():
    path, least = drive(Robot((0, 0), max_accel=2.0), lambda time: [(5 - time, 0)])
    assert least > 0.5
    assert path[-1] == pytest.approx((0, 0), abs=0.05)


def test_caution_widens_the_berth():
    bold, wary = (drive(Robot((10, 0), caution=c), lambda _: [(5, 0)], 40)[1] for c in (0.05, 20))
    assert 0.5 < bold < wary - 0.05


def test_far_from_the_origin_it_is_as_exact():
    east, north = 500_000.0, 5_400_000.0
    robot = Robot((east + 10, north), max_accel=2.0)
    path, least = drive(robot, lambda time: [(east + 10 - time, north)], start=(east, north))
    assert least > 0.5
    assert math.dist(path[-1], robot.goal) < 0.01


@pytest.mark.parametrize("dt", [0.05, 0.2, 0.5])
def test_with_uneven_steps_and_slow_motors_it_keeps_its_limits_and_arrives(dt):
    random, robot = np.random.default_rng(7), Robot((10, 0), max_accel=2.0, dt=dt)
    position, velocity, time, elapsed = np.zeros(2), np.zeros(2), 0.0, dt
    last = velocity
    while not robot.arrived:
        person = (12 - time, 0.1)
        command = np.array(robot.act(position, [person], velocity=velocity, time=1.7e9 + time))
        assert np.linalg.norm(command) <= 1.5 + 1e-9
        assert math.dist(command, last) <= 2.0 * min(elapsed, dt) + 1e-5
        last = command
        assert math.dist(position, person) > 0.5
        assert time < 15
        velocity, elapsed = velocity + 0.8 * (command - velocity), dt * random.uniform(0.4, 1.6)
        position, time = position + elapsed * velocity, time + elapsed


def test_pushed_past_its_top_speed_it_slows_within_both_limits():
    command = Robot((0, 9), max_accel=2.0).act((0, 0), velocity=(1.8, 0))
    assert math.hypot(*command) <= 1.5 + 1e-9
    assert math.dist(command, (1.8, 0)) <= 0.4 + 1e-9


def test_a_clock_in_milliseconds_is_refused_but_pauses_are_not():
    robot = Robot((9, 0))
    for time in (0, 600, 1200, 1200.2, 1400, 1600):
        robot.act((0, 0), time=time)
    with pytest.raises(SidestepError, match="time must be in seconds"):
        robot.act((0, 0), time=1800)


def test_it_explains_its_choice():
    robot = Robot((10, 0))
    assert len(robot.plan) == len(robot.forecast) == 0
    for step in range(4):
        velocity = robot.act((1, 0), {"ann": (4 - 0.2 * step, 0), -1: (0, 7)})
    assert robot.tracked == ["ann", -1]
    assert robot.forecast[0, :, 0] == pytest.approx(3.4 - robot.times, abs=0.15)
    assert robot.plan[1] == pytest.approx((1, 0) + DT * np.array(velocity), abs=1e-5)


FAULTS = [
    {"position": (math.nan, 0)},
    {"position": (1, 2, 3, 4)},
    {"position": "12"},
    {"position": {1, 2}},
    {"position": (1e200, 0)},
    {"people": [(0, math.inf)]},
    {"people": {4: (math.nan, 0)}},
    {"people": {4: None}},
    {"people": (1.0, 2.0)},
    {"people": [(1, 2), (3,)]},
    {"people": [("1", "2")]},
    {"people": np.zeros((1001, 2))},
    {"velocity": (0, math.nan)},
    {"time": math.inf},
    {"time": -1},
]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: str(fault)[:30])
def test_bad_input_is_refused_and_changes_nothing(fault):
    robot, twin = Robot((9, 0), max_accel=2.0), Robot((9, 0), max_accel=2.0)
    assert robot.act((0, 0), [(2, 0)], time=0) == twin.act((0, 0), [(2, 0)], time=0)
    good = {"position": (0.1, 0), "people": [(1.8, 0)], "time": 0.2}
    with pytest.raises(SidestepError):
        robot.act(**good | fault)
    assert robot.act(**good) == twin.act(**good)


@pytest.mark.parametrize(
    "setting",
    [
        {"goal": (0, math.nan)},
        {"radius": -1},
        {"max_speed": 0},
        {"max_accel": 0},
        {"dt": "fast"},
        {"seed": -1},
        {"map": "a.yaml"},
    ],
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(SidestepError, match=next(iter(setting))):
        Robot(**{"goal": (0, 0)} | setting)


COORDINATES = st.sampled_from([0.0, 0.3]) | st.floats(-3, 3) | st.floats(-1e9, 1e9)
POINTS = st.tuples(COORDINATES, COORDINATES)
PEOPLE = st.lists(POINTS, max_size=20) | st.dictionaries(st.integers(0, 3), POINTS)
INTERVALS = st.sampled_from([0, 1e-9, 0.2, 0.2, 0.5, 1e7])


@given(POINTS, st.lists(st.tuples(POINTS, PEOPLE, st.none() | POINTS, INTERVALS), max_size=8))
def test_any_finite_input_gives_a_legal_velocity(goal, calls):
    assume(sum(call[-1] > 100 for call in calls) < 3)  # more would pass for a wrong unit
    robot, time = Robot(goal, max_accel=2.0), 0.0
    for position, people, velocity, interval in calls:
        time += interval
        assert math.hypot(*robot.act(position, people, velocity, time)) <= 1.5 + 1e-9
        assert np.isfinite(robot.forecast).all()
