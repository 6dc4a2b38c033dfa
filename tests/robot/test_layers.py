"""The given map, the keep-out mask and what is scanned, and the map that is saved from them."""

import copy
import math
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from sidestep import Map, SidestepError, load_map
from sidestep.core.occupancy import OccupancyMap
from sidestep.robot.mapping.floor import SEEN, WALL, flags_at
from sidestep.world.floor.laser import Laser, spinning_laser
from sidestep.world.floor.odometer import slipping_wheels
from tests.robot.floors import new_robot, room, run, two_rooms
from tests.robot.rig import OFFICE, Rig

BARE, STAIRS = room(10, 6), room(10, 6, (4, 0, 6, 4))


def is_forbidden(rig, x, y):
    return bool(flags_at(rig.senses.floor, float(x), float(y)) & WALL)


@pytest.mark.parametrize("layer", ["map", "keep_out"])
def test_it_goes_round_what_it_sees_straight_across(layer):
    robot = new_robot((8, 2), **{layer: STAIRS})
    assert run(robot, (2, 2), 25, laser=Laser(BARE)).wall_clearance(STAIRS) > 0
    assert robot.arrived


def test_correcting_the_map_leaves_the_mask_and_saves_the_correction():
    mask = room(10, 6, (2, 5, 3, 6))
    rig = Rig(map=two_rooms(0), keep_out=mask, correct_map=True).run(2, Laser(two_rooms(1.0)))
    assert is_forbidden(rig, 2.5, 5)
    assert not rig.has_wall((2.5, 5), 0.5), "the mask is no part of the map"
    assert not rig.has_wall((5, 3), 0.35)
    assert rig.has_wall((5, 3.6))


@pytest.mark.parametrize(("size", "yaw"), [(0.013, 0.0), (0.05, 0.7), (0.4, 2.0), (0.4, math.pi)])
def test_a_mask_of_any_scale_and_placing_is_covered_closely(size, yaw):
    blocked = np.zeros((round(4 / size),) * 2, bool)
    blocked[len(blocked) // 2, 1:-1] = True
    mask = Map(blocked, resolution=size, origin=(3.01, 2.02, yaw))
    floor = Rig(keep_out=mask).run(0.1, Laser(None)).senses.floor
    middle = np.array([mask.to_metres((x, len(blocked) // 2)) for x in range(1, len(blocked) - 1)])
    assert all(flags_at(floor, *point) & WALL for point in middle.tolist())
    aside = middle + (size / 2 + 0.13) * np.array([-math.sin(yaw), math.cos(yaw)])
    assert not any(flags_at(floor, *point) & WALL for point in aside.tolist())


def test_a_stale_wall_under_the_robot_lets_it_go_and_is_put_back():
    given = room(10, 6, (1.95, 2.95, 2.05, 3.05))
    robot = new_robot((5, 3), map=given)
    run(robot, (2, 3), 10, laser=Laser(BARE))
    assert robot.arrived
    assert flags_at(robot._perception.floor, 2.0, 3.0) & WALL
    assert robot.map.walls[given.blocked].all()


def test_new_maps_keep_the_scans_and_a_bad_one_changes_nothing():
    rig = Rig().run(1, Laser(OFFICE))
    turned = replace(STAIRS, origin=(0.02, -0.1, 0.03))
    rig.senses.set_map(turned, None)
    assert rig.has_wall((7, 4.3))
    with pytest.raises(SidestepError, match="keep_out must be"):
        rig.senses.set_map(None, STAIRS.blocked)
    assert is_forbidden(rig, 5, 2)
    rig.senses.set_map(None, None)
    assert rig.has_wall((7, 4.3))
    assert not is_forbidden(rig, 5, 2)


def test_a_map_that_lines_up_with_the_last_keeps_the_route_and_takes_effect():
    robot, laser = new_robot((8, 2), map=BARE), Laser(BARE)
    pose, floor = run(robot, (2, 2), 0.5, laser=laser).pose, robot._perception.floor
    grown = replace(room(11, 6, (5, 0, 7, 4)), origin=(-1, 0, 0))
    robot.set_map(grown)
    assert robot._perception.floor is floor
    assert len(robot.route) > 2
    assert run(robot, pose, 25, laser=laser).wall_clearance(STAIRS) > 0
    assert robot.arrived
    robot.set_map(BARE)
    robot.set_goal((2, 2))
    assert run(robot, robot.pose, 15, laser=laser).path[:, 1].max() < 3, "the stairs have gone"


def test_a_map_that_leaves_its_unknown_open_has_no_wall_round_it():
    unknown = np.zeros((40, 40), bool)
    unknown[:, 20:] = True
    live = OccupancyMap(np.zeros_like(unknown), resolution=0.05, origin=(1, 2, 0), unknown=unknown)
    rig = Rig(map=live)
    assert flags_at(rig.senses.floor, 1.5, 3.0) & SEEN
    assert flags_at(rig.senses.floor, 2.5, 3.0) == flags_at(rig.senses.floor, 3.0, 3.0) == 0
    assert rig.run(1, Laser(OFFICE)).has_wall((7, 4.3))


@pytest.mark.parametrize("size", [0.01, 0.05, 0.25])
@pytest.mark.parametrize("correct_map", [False, True])
def test_scanning_and_saving_again_and_again_changes_nothing(size, correct_map, tmp_path):
    walls = np.pad(np.zeros((round(4 / size), round(6 / size)), bool), 2, constant_values=True)
    walls[: round(1.5 / size), round(3 / size)] = True
    unknown = np.zeros_like(walls)
    unknown[:, 0] = True
    given = world = OccupancyMap(walls, resolution=size, origin=(1, -2, 0.4), unknown=unknown)
    start = (*given.to_metres((round(2 / size), round(2 / size))), 0.0)
    for seed in range(2):
        rig = Rig(start, map=world, correct_map=correct_map)
        rig.run(0.5, Laser(given, seed=seed)).map.save(tmp_path / "floor.yaml")
        world = load_map(tmp_path / "floor.yaml")
        assert (world.resolution, world.origin) == (size, given.origin)
        assert np.array_equal(world.blocked, walls)
        assert np.array_equal(world.unknown, unknown)


def test_what_scans_add_to_a_given_map_is_saved():
    rig = Rig(map=BARE).run(1, Laser(OFFICE))
    assert rig.has_wall((7, 4.3))
    assert rig.map.size == BARE.size


@pytest.mark.parametrize("written", range(4))
def test_a_save_that_is_killed_leaves_a_pair_that_agrees(written, tmp_path, monkeypatch):
    old, new = OccupancyMap.of(BARE), OccupancyMap.of(replace(room(3, 2), origin=(5, 5, 0)))
    path, rename, left = tmp_path / "floor.yaml", Path.replace, iter(range(written))
    old.save(path)

    def dying(draft, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return rename(draft, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Path, "replace", dying)
        new.save(path)
    found = load_map(path)
    assert (found.size, found.origin) in [(each.size, each.origin) for each in (old, new)]
    new.save(path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["floor.pgm", "floor.yaml"]


@pytest.mark.parametrize("copied", [copy.copy, lambda rig: pickle.loads(pickle.dumps(rig))])
def test_a_copy_of_the_senses_goes_on_as_they_would(copied):
    def people(now):
        return [(5.5, 1 + now)]

    laser, rig = spinning_laser(OFFICE), Rig(odometer=slipping_wheels, localise=True, map=BARE)
    rig.run(1.5, laser, command=(0.5, 0.3), people=people)
    assert len(pickle.dumps(rig.senses)) < 1e6
    twin, twins_laser = copy.deepcopy((rig, laser))
    twin.senses = copied(rig.senses)
    for each, sensor in (rig, laser), (twin, twins_laser):
        each.run(1, sensor, command=(0.5, 0.3), people=people)
    assert twin.senses.pose == rig.senses.pose
    assert np.array_equal(twin.senses.forecast, rig.senses.forecast)
    assert np.array_equal(twin.map.blocked, rig.map.blocked)
