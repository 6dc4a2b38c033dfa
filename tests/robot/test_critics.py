"""The worked example in each critic's docstring."""

import math

import numpy as np
import pytest

from sidestep.jit.kernels import in_python
from sidestep.robot.constants import SHORTEST_STEP, STEP_LENGTHS, WEIGHTS
from sidestep.robot.control.critics import driving, walls
from sidestep.robot.control.critics.people import add_risks
from sidestep.robot.control.motion import MotionModel
from sidestep.robot.control.situation import Paths, Rollout, Situation, Target, Weights
from sidestep.robot.footprint import new_footprint

SPANS = SHORTEST_STEP * STEP_LENGTHS
TIMES = SPANS.cumsum()
FIRST_SECOND = TIMES < 1.01


def situation(accel=(0.5, 2), **fields):
    model = MotionModel.new(
        is_differential=True, top=(1, 2), speed_limit=1, accel=accel, period=0.1
    )
    shape, weights = new_footprint(0.3, None, True), Weights.new(**WEIGHTS)
    return Situation.new(
        model=model, footprint=shape, weights=weights, stretch=1, caution=1, **fields
    )


def rollout(**fields):
    made = Rollout.new()
    for name, value in {"time": TIMES, "span": SPANS, "weight": 1, **fields}.items():
        made.steps[name] = value
    return made


def cost(critic, subject, **fields):
    return in_python(critic)(situation(**fields), subject)


@pytest.mark.parametrize(("rest", "seconds"), [(0, 9.7), (1, 10.7)])
def test_travel_time(rest, seconds):
    steps, target = rollout(to_go=10 - (TIMES - rest).clip(0)), Target.new(arrival=0.3)
    assert cost(driving.travel_time, steps, target=target) == pytest.approx(seconds, abs=0.005)


def test_impatience_makes_an_early_rest_cost_more_than_a_late_one():
    early, late = rollout(to_go=10 - (TIMES - 1).clip(0)), rollout(to_go=10 - TIMES.clip(0, 2.8))
    patient, impatient = (
        cost(driving.travel_time, early, impatience=n)
        - cost(driving.travel_time, late, impatience=n)
        for n in (0, 1)
    )
    assert patient == pytest.approx(0)
    assert impatient > 0.5


def test_overshoot():
    assert cost(driving.overshoot, rollout(closing=1)) == pytest.approx(2.74, abs=0.01)
    assert cost(driving.overshoot, rollout(closing=1, to_go=0.8)) == 0


@pytest.mark.parametrize(
    ("critic", "fields", "seconds"),
    [
        (driving.absence, {"to_go": FIRST_SECOND * 0.5}, 0.5),
        (driving.fidgeting, {"distance": FIRST_SECOND * SPANS}, 0.3),
        (driving.fidgeting, {"distance": SPANS, "to_go": 1}, 0),
        (driving.turning, {"turn": [1, -1, *[0] * 10]}, 0.3),
        (driving.reversing, {"distance": SPANS, "is_backward": FIRST_SECOND}, 3),
        (walls.wall_tolls, {"toll": FIRST_SECOND * 0.16}, 0.8),
    ],
)
def test_the_critics_that_add_up_steps(critic, fields, seconds):
    assert cost(critic, rollout(**fields)) == pytest.approx(seconds)


def test_speeding():
    now = situation()
    now.model.escape_speed = 2
    assert in_python(walls.speeding)(now, rollout(distance=SPANS * (1 + FIRST_SECOND / 2))) == (
        pytest.approx(2.25)
    )


@pytest.mark.parametrize(("y", "seconds"), [(0, 3), (-0.5, 1.5), (-1, 0)])
def test_keeping_right(y, seconds):
    steps, heading_east = rollout(x=TIMES, y=y), (1.1, 0, 1, 0, 1)
    assert cost(walls.keeping_right, steps, oncoming=heading_east) == pytest.approx(seconds)


def risk(x, y, speed=0.0, touches=True, accel=1e12, **fields):
    """Of resting at the origin for the first step, at whose end someone who walks east is there."""
    now, times = situation(accel=(accel, accel), **fields), np.append(0, TIMES)
    now.weights.collision_risk *= touches
    paths, forecast = Paths.new(steps=times, times=times), np.zeros((1, len(times), 4))
    paths.exposure[1], forecast[0] = 1, (x, y, 0, 0.2)
    forecast[0, :, 0] += speed * (times - times[1])
    add_risks(now, paths, 1, forecast)
    return paths.risk[0]


def test_collision_risk():
    assert [risk(0, 0.5), risk(0, 0.7), risk(0, 1)] == pytest.approx([5.42, 0.05, 0], abs=0.04)


def test_a_touch_costs_a_robot_twice_as_much_if_it_needs_two_footsteps_to_dodge():
    accel = 0.3 / 0.45**2  # 0.1 s to react, 0.45 s to turn and 0.45 s to move its radius
    assert risk(0, 0.5, accel=accel) == pytest.approx(2 * risk(0, 0.5))


def test_sharp_turns():
    at_heels = {"x": 0.55, "y": 0, "speed": 1.3, "touches": False}
    assert risk(**at_heels, swerve_rate=0.1) == pytest.approx(9.6, abs=0.05)
    assert risk(**at_heels) == 0


@pytest.mark.parametrize(("y", "seconds"), [(0, 6.3), (0.5, 6.3 / 4), (1, 0)])
def test_intrusion(y, seconds):
    got = risk(-1, y, speed=1.0, touches=False, personal_space=0.2)
    assert math.isclose(got, seconds, abs_tol=0.01)
