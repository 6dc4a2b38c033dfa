"""Scans as drivers send them."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidestep import Map, Scan, SidestepError
from sidestep.world.floor.base import Base
from sidestep.world.floor.laser import Laser, spinning_laser
from sidestep.world.floor.odometer import Odometer, localiser, slipping_wheels
from sidestep.world.floor.site import Site
from tests.robot.floors import new_robot, room, two_rooms, walls_of
from tests.robot.rig import OFFICE, Rig

POSTS = [(x, y, 0.012) for x in (-0.17, 0.17) for y in (-0.17, 0.17)]


def camera(world, **changes):
    return Laser(world, 120, math.radians(70), 5.0, lost=0, **changes)


@pytest.mark.parametrize("backward", [False, True])
def test_each_beam_is_placed_by_its_own_time(backward):
    laser = Laser(OFFICE, 360, math.tau, sweep_time=0.2, latency=0.15, backward=backward)
    rig = Rig().run(3, laser, command=(0.8, 1.5))
    x, y = rig.senses.returns.T
    clearance = Site(OFFICE, 0.3).clearance(np.column_stack([x, y]))
    assert len(x) > 300
    assert clearance.max() < 0.05
    assert max(rig.tracks) == 0


def test_a_late_scan_puts_a_walker_where_they_are_now():
    laser = Laser(OFFICE, 360, math.tau, sweep_time=0.1, latency=0.25)
    rig = Rig().run(3, laser, people=lambda now: [(5, 1 + now)])
    assert rig.senses.forecast[:, 0, :2] == pytest.approx(np.array([[5, 3.9]]), abs=0.08)


@pytest.mark.parametrize("nothing", [math.inf, 0.0, math.nan])
def test_dropouts_erase_no_wall_and_make_no_people(nothing):
    laser = Laser(OFFICE, 360, math.tau, lost=0, dropped=0.33, dropped_run=8, no_return=nothing)
    rig = Rig().run(2, laser)
    before = walls_of(rig.map)
    rig.run(4, laser)
    assert len(before) > 300
    assert np.mean([rig.has_wall(point) for point in before[::10]]) == 1
    assert np.mean(rig.tracks) < 0.1
    assert not any(rig.faults)


@pytest.mark.parametrize("nothing", [math.inf, 0.0, math.nan])
def test_no_return_opens_space_and_in_time_clears_what_has_gone(nothing):
    laser = Laser(None, range_max=4, lost=0, no_return=nothing)
    rig = Rig().run(2, laser, people=[(4, 3)])
    assert rig.has_wall((3.8, 3))
    assert rig.run(0.3, laser).has_wall((3.8, 3))
    assert not rig.run(1, laser).map.walls.any()
    assert not rig.map.blocked[rig.map.to_cell((2, 6))[::-1]]
    assert not any(rig.faults)


@pytest.mark.parametrize("too_near", [math.nan, 0.0, 0.01, math.inf])
def test_what_is_under_range_min_stays_on_the_map(too_near):
    world = room(10, 6, (3.2, 2.95, 3.25, 3))
    laser = camera(world, range_min=0.6, too_near=too_near)
    assert Rig().run(1.6, laser, command=(0.5, 0)).run(3, laser).has_wall((3.2, 3))


@pytest.mark.parametrize("polygon", [None, ((0.3, 0.2), (-0.3, 0.2), (-0.3, -0.2), (0.3, -0.2))])
def test_its_own_posts_are_no_obstacle(polygon):
    rig = Rig(polygon=polygon).run(2, Laser(OFFICE, 360, math.tau, posts=POSTS), command=(0.5, 0))
    assert np.hypot(*(rig.senses.returns - rig.senses.pose[:2]).T).min() > 1
    assert not rig.has_wall((2.5, 3), 1.2)
    assert max(rig.tracks) == 0


def test_specks_are_dropped_and_chair_legs_are_not():
    legs = np.zeros((600, 1000), bool)
    legs[300, [330, 370]] = legs[260, 330] = True
    laser, rig, false = Laser(Map(legs, resolution=0.01), 360, math.tau, specks=0.02), Rig(), []
    for _ in range(20):
        returns = rig.run(0.1, laser, command=(0.3, 0)).senses.returns
        is_near = np.hypot(*(returns - rig.base.pose[:2]).T) < 1.5
        false.append(np.sum(is_near & (returns[:, 0] < 3.2)))
    assert np.mean(false) < 0.3, "of about 3 in each scan"
    assert rig.has_wall((3.3, 3), 0.06)
    assert rig.has_wall((3.3, 3.4), 0.06)
    assert max(rig.tracks) == 0


def test_one_sensor_does_not_clear_what_only_another_sees():
    laser, pallet = Laser(OFFICE), camera(room(10, 6, (4, 2.5, 5, 3.5)), sweep_time=0.3)
    rig = Rig().run(1, laser, pallet).run(1.5, laser, pallet, command=(0, 1)).run(2, laser, pallet)
    assert rig.has_wall((4, 3))
    assert max(rig.tracks) == 0
    assert not any(rig.faults)
    rig.run(1.5, laser, pallet, command=(0, -1)).run(2, laser, camera(room(10, 6)))
    assert not rig.has_wall((4, 3))


def test_a_walker_whom_two_sensors_see_is_one_track():
    rig = Rig().run(2, Laser(OFFICE), camera(OFFICE), people=lambda now: [(5, 2 + now)])
    assert rig.tracks[-10:] == [1] * 10


class Dead:
    def __init__(self, **changes):
        self.laser, self.changes = Laser(OFFICE), changes

    def sweep(self, base, people):
        return replace(self.laser.sweep(base), **self.changes)


@pytest.mark.parametrize(
    ("dead", "reason"),
    [
        (None, "no scan for"),
        (Dead(ranges=np.full(720, np.nan)), "lost its beams"),
        (Dead(ranges=np.full(720, 0.1)), "lost its beams"),
        (Dead(ranges=np.full(720, np.inf)), "no return from walls"),
        (Dead(time=1.95), "no scan for"),
        (Dead(time=-50.0), "s old"),
    ],
    ids=["silent", "lost", "covered", "empty", "frozen", "on another clock"],
)
def test_it_is_blind_until_its_scans_return(dead, reason):
    rig = Rig().run(2, Laser(OFFICE), Laser(OFFICE, seed=1))
    walls = rig.map.walls.sum()
    assert not any(rig.faults)
    assert rig.run(0.8, Laser(OFFICE), dead).senses.fault.kind == "blind"
    assert "scanner 1" in rig.senses.fault.reason
    assert reason in rig.senses.fault.reason
    assert rig.run(2, None, dead).map.walls.sum() >= 0.95 * walls
    assert rig.run(0.1, Laser(OFFICE), Laser(OFFICE)).senses.fault is None


def test_a_camera_that_is_too_near_a_mapped_wall_is_not_blind():
    near_sighted = camera(OFFICE, range_min=0.6)
    rig = Rig((8, 2, 0)).run(1.7, near_sighted, command=(1, 0)).run(1, near_sighted)
    assert len(rig.senses.returns) == 0
    assert not any(rig.faults)


def test_a_slow_sensor_is_not_blind_between_its_scans():
    rig = Rig().run(6, Laser(OFFICE, sweep_time=0.8))
    assert not any(rig.faults[9:])


@pytest.mark.parametrize(
    "fault", [{"time": math.nan}, {"time_increment": 40}, {"no_return": "inf"}], ids=str
)
def test_malformed_timing_is_refused(fault):
    with pytest.raises(SidestepError, match=next(iter(fault))):
        Scan([1.0], 0, 0.1, 5, **fault)


@pytest.mark.parametrize("scan", [[1.0, 2.0], [None] * 9, {"laser": None}], ids=str)
def test_a_list_holds_scans_and_not_too_many(scan):
    with pytest.raises(SidestepError, match=r"sidestep\.Scan|limit of 8"):
        new_robot((1, 1)).act((0, 0, 0), scan=scan)


FAULTS = st.fixed_dictionaries(
    {
        "sweep_time": st.sampled_from([0.0, 0.1, 0.2]),
        "latency": st.sampled_from([0.0, 0.15]),
        "backward": st.booleans(),
        "dropped": st.sampled_from([0.0, 0.05, 0.3]),
        "no_return": st.sampled_from([math.inf, 0.0, math.nan]),
        "specks": st.sampled_from([0.0, 0.02]),
        "posts": st.sampled_from([(), POSTS]),
        "range_max": st.sampled_from([3.5, 12.0]),
    }
)


def trip_in_a_still_world(seed, faults, odometry, door, seconds=14):
    """The least clearance, and how far it got. Its scanner dies for a while, and a pose is wild."""
    random, world = np.random.default_rng(seed), two_rooms(door)
    base = Base((3, random.uniform(1, 5), random.uniform(-3, 3)), True, delay=1, lag=0.1)
    laser, odometer = spinning_laser(world, seed, beams=360, **faults), odometry(base, seed=seed)
    robot = new_robot((7, 3), seed=seed, localise=odometry is slipping_wheels)
    (dies, wild), path = random.integers(5, 60, 2), [base.pose[:2]]
    for cycle in range(10 * seconds):
        (x, y, heading), velocity = odometer.read()
        scan = None if dies <= cycle < dies + 15 else laser.sweep(base)
        pose = x + random.choice([1, 400]) * (cycle == wild), y, heading
        path += base.drive(robot.act(pose, scan=scan, velocity=velocity, time=base.time), 0.1)
        if robot.arrived:
            break
    return Site(world, 0.3).least_clearance(np.array(path)) - 0.3, base.pose[0]


@settings(max_examples=8)
@given(
    st.integers(0, 2**31),
    FAULTS,
    st.sampled_from([Odometer, localiser, slipping_wheels]),
    st.sampled_from([0.0, 0.9]),
)
def test_in_a_still_world_it_touches_nothing_under_any_mix_of_faults(seed, faults, odometry, door):
    clearance, reached = trip_in_a_still_world(seed, faults, odometry, door)
    assert clearance > 0
    assert reached > 5 or door == 0, "standing still is no answer"


@pytest.mark.parametrize(("radius", "is_wall"), [(0.2, False), (0.5, True)])
def test_a_person_who_stops_stays_one_and_a_cart_becomes_a_wall(radius, is_wall):
    rig, laser = Rig(), Laser(room(10, 6))
    for cycle in range(140):
        place = 5, min(1 + cycle / 10, 3)
        rig.show(rig.base.pose, [laser.scan(rig.base.pose, [place], radius)])
        rig.base.drive((0, 0), 0.1)
    assert (rig.tracks[-1], rig.has_wall((5, 3), 0.6)) == (not is_wall, is_wall)


def test_someone_whose_clothes_return_no_beam_for_a_moment_keeps_their_track():
    rig, laser = Rig(), Laser(None)
    for cycle in range(60):
        is_dark = cycle > 30 and cycle % 10 < 6
        people = [] if is_dark else [(5, min(1 + cycle / 10, 3))]
        rig.show(rig.base.pose, [laser.scan(rig.base.pose, people)])
        rig.base.drive((0, 0), 0.1)
    assert set(rig.tracks[20:]) == {1}
    assert not rig.has_wall((5, 3), 0.6)


@pytest.mark.parametrize(("first_x", "is_kept"), [(2.0, False), (3.0, True)])
def test_silence_at_the_limit_clears_only_what_has_never_answered_from_nearer(first_x, is_kept):
    rig, post = Rig((first_x, 3.0, 0.0)), Laser(room(20, 20, (4.8, 2.9, 5, 3.1)), range_max=3)
    rig.run(0.3, post).run(2, post, command=((2 - first_x) / 2, 0))
    assert rig.run(5, Laser(None, range_max=3)).has_wall((4.8, 3)) == is_kept
