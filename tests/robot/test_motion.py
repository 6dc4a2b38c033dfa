"""Worked examples for the motion model, and for the room that it needs to stop."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep.robot.control.braking import return_overrun, wall_overrun
from sidestep.robot.control.motion import Motion, MotionModel, advance, command_for
from sidestep.robot.control.situation import Situation
from sidestep.robot.footprint import new_footprint
from sidestep.robot.mapping.clearance import clearance_at
from sidestep.robot.mapping.floor import floor_of
from sidestep.world.floor.site import Site
from tests.robot.floors import room

AT_REST = Motion(*[0.0] * 7)
BOXED = room(6, 6, (2, 2, 2.5, 3), (3.2, 2.2, 4, 2.4))
FLOOR, SITE = floor_of(BOXED, 0.3), Site(BOXED, 0.3)


def model(**settings):
    usual = {"top": (1, 2), "accel": (1e6, 1e6), "period": 0.1, "hold": 0.1}
    return MotionModel.new(speed_limit=1, escape_speed=1, **usual | settings)


def test_a_ramp_of_commands():
    # 0.1, 0.2, ... 0.5 m/s for 0.1 s each is 0.15 m, and then 0.5 s at 0.5 m/s.
    after = advance(model(accel=(1, 1)), AT_REST, 0.3, 0.4, 1.0)
    assert (after.x, after.y, after.a, after.b) == pytest.approx((0.24, 0.32, 0.3, 0.4))


def test_a_lag():
    after = advance(model(lag=0.5), AT_REST, 1.0, 0.0, 0.5)
    assert (after.a, after.x) == pytest.approx((1 - 1 / math.e, 0.5 / math.e), abs=0.002)


def test_an_arc():
    after = advance(model(is_differential=True), AT_REST, 1.0, 2.0, 0.25)
    assert after[:3] == pytest.approx((math.sin(0.5) / 2, (1 - math.cos(0.5)) / 2, 0.5), abs=1e-4)


@pytest.mark.parametrize(
    ("wanted", "backward", "command"),
    [((0.8, 0.0), False, (0.8, 0)), ((0.0, -1.0), False, (0, -2)), ((-1.0, 0.0), True, (-0.5, 0))],
)
def test_two_wheels_turn_toward_the_velocity_that_is_wanted(wanted, backward, command):
    got = command_for(model(is_differential=True), AT_REST, *wanted, backward, math.pi / 2, 0.2)
    assert got == pytest.approx(command, abs=1e-6)


@pytest.mark.parametrize(
    ("x", "lag", "is_safe"), [(5.0, 0, True), (5.15, 0, False), (5.0, 0.2, False)]
)
def test_room_to_stop(x, lag, is_safe):
    # From 1 m/s: 0.1 m while the command holds, 0.5 m to brake, 0.2 m of lag. The wall is at 6.
    moving = {"model": model(accel=(1, 1), lag=lag), "start": (x, 5, 0, 1, 0, 1, 0)}
    now = Situation.new(footprint=new_footprint(0.3, None, False), stretch=1, **moving)
    assert (wall_overrun(now, FLOOR, 1.0, 0.0) == 0) == is_safe
    assert (return_overrun(now, np.array([[6.0, 5.0]]), 0.025, 1.0, 0.0) == 0) == is_safe


@pytest.mark.parametrize(("rate", "is_safe"), [(1.0, False), (-1.0, True)])
def test_a_tail_needs_room_to_stop_swinging(rate, is_safe):
    # It turns on through 0.3 rad, which carries the tail 0.2 m sideways. The return is 0.1 m off.
    shape = new_footprint(0.83, ((0.2, 0.2), (-0.8, 0.2), (-0.8, -0.2), (0.2, -0.2)), True)
    turning = {
        "model": model(is_differential=True, accel=(1, 2)),
        "start": (0, 0, 0, 0, rate, 0, rate),
    }
    now = Situation.new(footprint=shape, stretch=1, **turning)
    assert (return_overrun(now, np.array([[-0.7, -0.3]]), 0.025, 0.0, rate) == 0) == is_safe


@given(st.floats(0.2, 5.8), st.floats(0.2, 5.8))
def test_the_clearance_is_the_distance_to_the_nearest_wall(x, y):
    true = min(SITE.clearance(np.array([[x, y]]))[0], FLOOR.state.reach)
    assert true < 0.2 or clearance_at(FLOOR, x, y) == pytest.approx(true, abs=0.003)
