import numpy as np
import pytest

from sidestep import Robot
from sidestep.robot.tracking.regression import TERMS, Regression, add_sample, refit
from sidestep.world.floor.laser import Laser
from tests.robot.rig import Rig

AWAY = (100.0, 100.0)
DT = 0.2


def velocities(robot):
    return (robot.forecast[:, 5, :2] - robot.forecast[:, 0, :2]) / robot.times[5]


def test_anonymous_people_keep_their_tracks_through_noise_misses_and_a_crossing():
    random, robot = np.random.default_rng(1), Robot(AWAY)
    starts, paces = np.array([[-5, 0], [5, 0.6], [0.3, -5]]), np.array([[1, 0], [-1, 0], [0, 1]])
    for step in range(40):
        seen = starts + paces * step * DT + random.normal(0, 0.05, (3, 2))
        robot.act(AWAY, random.permutation(seen)[step % 5 == 4 :] if step else seen)
    assert velocities(robot) == pytest.approx(paces, abs=0.3)


def test_the_unseen_are_expected_for_a_moment_and_then_forgotten():
    robot = Robot(AWAY)
    for step in range(5):
        robot.act(AWAY, [(step * DT, 0)])
    robot.act(AWAY, [])
    assert robot.forecast[0, 0, :2] == pytest.approx((1, 0), abs=0.02)
    for _ in range(5):
        robot.act(AWAY, [])
    assert robot.tracked == []


def test_an_id_that_jumps_is_someone_new():
    robot = Robot(AWAY)
    for x in (0, 0.2, 0.4, 30):
        robot.act(AWAY, {1: (x, 0)})
    assert robot.forecast[:, -1, :2].tolist() == [[30, 0]]


def test_someone_large_who_turns_back_at_speed_keeps_their_track():
    robot = Robot(AWAY, person_radius=0.5, dt=0.1)
    for step in range(-20, 3):
        robot.act(AWAY, [(0.15 * abs(step), 0)])
        assert len(robot.forecast) == 1
    assert velocities(robot)[0] == pytest.approx((1.5, 0), abs=0.4)


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_turn_is_not_counted_if_it_was_made_out_of_sight(is_hidden):
    rig = Rig()
    for step in range(300):
        x = abs(step % 60 - 30)  # it turns at 0 and at 30
        seen = {} if is_hidden and not 2 < x < 28 else {1: (0.1 * x, 0)}
        rig.senses.observe(rig.senses.read(AWAY, seen, None, None, False))
    assert (rig.senses.swerve_rate() == 0) == is_hidden


def test_failed_beams_do_not_cut_someone_in_two():
    rig, laser = Rig(), Laser(None, noise=0, lost=0)
    for step in range(15):
        place = 4 - 0.05 * step, 3
        scan = laser.scan(rig.base.pose, [place], 0.5)
        scan.ranges[356:364] = np.inf
        rig.show(rig.base.pose, [scan])
        rig.base.drive((0, 0), 0.1)
    assert rig.senses.forecast[:, 0, [0, 1, 3]] == pytest.approx(
        np.array([[*place, 0.5]]), abs=0.05
    )


def test_tracks_survive_a_growing_crowd():
    robot = Robot(AWAY)
    for step in range(6):
        robot.act(AWAY, {n: (step * DT, 3.0 * n) for n in range(1 + 30 * step)})
    assert robot.tracked == list(range(151))
    assert velocities(robot)[0] == pytest.approx((1, 0), abs=0.05)


def test_a_newcomer_is_expected_to_walk_as_others_did_from_that_door():
    robot = Robot(AWAY)
    for step in range(101):
        robot.act(AWAY, {step // 10: (2.5, 0.5 + DT * (step % 10))})
    assert velocities(robot)[robot.tracked.index(10)] == pytest.approx((0, 1), abs=0.15)


def watch_wanderers(robot, agility):
    random = np.random.default_rng(3)
    points, paces = 20.0 * np.array(list(np.ndindex(6, 6))), np.zeros((36, 2))
    for _ in range(400):
        paces = 0.95 * paces + random.normal(0, agility, paces.shape)
        points = points + DT * paces
        robot.act(AWAY, dict(enumerate(points + random.normal(0, 0.03, points.shape))))
    return np.median(robot.forecast[:, 5, 2])


def test_the_spread_is_learned_from_its_errors_and_outlasts_a_reset():
    calm, lively = Robot(AWAY), Robot(AWAY)
    assert watch_wanderers(lively, 0.25) > 3 * watch_wanderers(calm, 0.03)
    for robot in (calm, lively):
        assert robot.calibration[0.8][0.9] == pytest.approx(0.9, abs=0.03)
        robot.reset(AWAY)
        assert robot.tracked == []
        for _ in range(8):
            robot.act(AWAY, [(0, 0)])
    assert lively.forecast[0, 5, 2] > 2 * calm.forecast[0, 5, 2]


def test_the_regression_finds_the_least_squares_weights():
    random, model = np.random.default_rng(0), Regression.zeros(1)[0]
    terms, targets = random.normal(size=(40, TERMS)), random.normal(size=40)
    for row, target in zip(terms, targets, strict=True):
        add_sample(model, row, target, 1.0)
    for _ in range(50):
        refit(model, 1e-6)
    assert model["weights"] == pytest.approx(np.linalg.lstsq(terms, targets, None)[0], abs=0.005)
