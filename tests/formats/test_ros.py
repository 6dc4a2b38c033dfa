import math
from types import SimpleNamespace as Message

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import sidestep
from sidestep.formats import ros

KEYS = {
    "image": "floor.png",
    "resolution": "0.5",
    "origin": "[1.0, 2, 0]",
    "negate": "0",
    "occupied_thresh": "0.65",
    "free_thresh": "0.196",
}
GREYS = np.array([[0, 50, 89, 90, 128, 205, 206, 255]], np.uint8)


def write_map(folder, pixels=GREYS, **changes):
    keys = {key: value for key, value in (KEYS | changes).items() if value is not None}
    Image.fromarray(pixels).save(folder / "floor.png")
    (folder / "floor.yaml").write_text("".join(f"{key}: {value}\n" for key, value in keys.items()))
    return folder / "floor.yaml"


def occupancy(path):
    return ros.read_occupancy(ros.read_description(path))[0].tolist()


@pytest.mark.filterwarnings("ignore:.*usually means unknown")
@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [100, 100, 100, -1, -1, -1, 0, 0]),
        ({"negate": "True"}, [0, -1, -1, -1, -1, 100, 100, 100]),
        ({"negate": "y"}, [0, -1, -1, -1, -1, 100, 100, 100]),
        ({"negate": "N", "free_thresh": 0, "occupied_thresh": 0}, [100] * 7 + [0]),
        ({"mode": "Scale"}, [100, 100, 100, 99, 67, 0, 0, 0]),
        ({"mode": "raw", "negate": 1}, [0, 50, 89, 90, -1, -1, -1, -1]),
        ({"free_thresh": 0, "occupied_thresh": 1}, [100, -1, -1, -1, -1, -1, -1, 0]),
    ],
)
def test_modes_and_thresholds(tmp_path, changes, expected):
    path = write_map(tmp_path, **changes)
    assert occupancy(path) == expected
    assert sidestep.load_map(path).blocked[0].tolist() == [value != 0 for value in expected]


def test_a_translucent_pixel_is_unknown_except_in_raw_mode(tmp_path):
    pixels = np.array([[[255, 255, 255, 255], [255, 255, 255, 254], [0, 0, 0, 0]]], np.uint8)
    assert occupancy(write_map(tmp_path, pixels)) == [0, -1, -1]
    assert occupancy(write_map(tmp_path, pixels, mode="raw")) == [-1, -1, 0]


def test_it_says_when_unknown_grey_becomes_free(tmp_path):
    with pytest.warns(UserWarning, match="1 cells have the grey that usually means unknown"):
        assert not sidestep.load_map(write_map(tmp_path, free_thresh=0.25)).blocked[0, 5]


def test_the_origin_turns_with_its_yaw(tmp_path):
    white = np.full((2, 4), 255, np.uint8)
    world = sidestep.load_map(write_map(tmp_path, white, origin=f"[1, 2, {math.pi / 2}]"))
    assert world.to_metres((3, 0)) == pytest.approx((0.25, 3.75))
    assert world.to_cell((0.25, 3.75)) == (3, 0)


def test_paths_may_begin_in_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    write_map(tmp_path, image="~/floor.png")
    assert sidestep.load_map("~/floor.yaml").size == (8, 1)


def occupancy_grid(data):
    quarter_turn = Message(x=0.0, y=0.0, z=math.sqrt(0.5), w=math.sqrt(0.5))
    origin = Message(position=Message(x=1.0, y=2.0), orientation=quarter_turn)
    return Message(info=Message(width=4, height=2, resolution=0.5, origin=origin), data=data)


@pytest.mark.parametrize(
    ("options", "blocked"),
    [
        ({}, [[1, 1, 1, 1], [0, 0, 0, 1]]),
        ({"free_thresh": 0.49}, [[0, 1, 1, 1], [0, 0, 0, 0]]),
        ({"block_unknown": False}, [[0, 1, 1, 0], [0, 0, 0, 0]]),
    ],
)
def test_a_graded_live_grid(options, blocked):
    world = ros.from_occupancy_grid(occupancy_grid([0, 3, 25, 26, 49, 65, 100, -1]), **options)
    assert world.blocked.tolist() == blocked
    assert world.to_metres((3, 0)) == pytest.approx((0.25, 3.75))


def test_a_faulty_live_grid_is_refused():
    with pytest.raises(sidestep.SidestepError, match="4 x 2 needs as many"):
        ros.from_occupancy_grid(occupancy_grid([0] * 7))
    with pytest.raises(sidestep.SidestepError, match="expected an OccupancyGrid"):
        ros.from_occupancy_grid(np.zeros((2, 4)))


def test_a_bare_image_has_no_scale(tmp_path):
    (tmp_path / "plain.pgm").write_text("P2 # drawn by hand\n3 1 15\n0 15 7\n")
    world = sidestep.load_map(tmp_path / "plain.pgm")
    assert (world.blocked.tolist(), world.resolution) == ([[True, False, True]], None)
    Image.fromarray(~world.blocked).save(tmp_path / "scan.TIF")
    assert sidestep.load_map(tmp_path / "scan.TIF").blocked.tolist() == [[True, False, True]]


def test_as_people_type_it(tmp_path):
    path = write_map(tmp_path, resolution="5e-1")
    text = path.read_text().replace("image: ", "Image:\t").replace("\n", " # note\r\n\r\n")
    path.write_text(text, encoding="utf-8-sig", newline="")
    assert sidestep.load_map(path).resolution == 0.5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"resolution": "0,05"}, "line 2: resolution must be a number"),
        ({"resolution": "nan"}, "line 2: resolution must be a number"),
        ({"origin": "[1, 2]"}, "line 3: origin must be three numbers"),
        ({"negate": None}, "has no 'negate'"),
        ({"mode": "binary"}, "line 7: mode must be one of"),
        ({"free_thresh": 0.7}, "line 6: .* swapped"),
        ({"image": "lost.pgm"}, "line 1: the image .*lost.pgm does not exist"),
        ({"image": "floor.yaml"}, "is not a PGM"),
        ({"note": "a" * 70_000}, "longer than the limit"),
        ({"image": '"a\\0b"'}, "line 1: the image .* does not exist"),
        ({"Negate": 1}, "line 7: negate is given twice"),
    ],
)
def test_faults_are_named(tmp_path, changes, message):
    with pytest.raises(sidestep.SidestepError, match=message):
        sidestep.load_map(write_map(tmp_path, **changes))


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["floor.yaml", "floor.png"]), st.integers(0, 110), st.binary(max_size=4))
def test_damage_gives_a_map_or_an_error(tmp_path, name, at, junk):
    path = write_map(tmp_path)
    content = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(content[:at] + junk + content[at + 2 :])
    try:
        assert sidestep.load_map(path).size == (8, 1)
    except sidestep.SidestepError as error:
        assert str(tmp_path) in str(error)  # noqa: PT017


@pytest.mark.filterwarnings("ignore")
def test_public_maps(data):
    maps = {path.parent.name + "/" + path.stem: path for path in data.glob("ros/*/*.yaml")}
    willow = ros.read_occupancy(ros.read_description(maps["willow/willow-2010-02-18-0.10"]))
    assert ((willow == 100).sum(), (willow == -1).sum()) == (544, 234_377)
    worlds = {name: sidestep.load_map(path) for name, path in maps.items()}
    assert worlds["stata/stata_basement"].size == (1730, 1300)
    assert worlds["random100/100by100_10"].blocked.mean() == pytest.approx(0.1, abs=0.01)
    assert worlds["turtlebot3/map"].to_metres((0, 383)) == pytest.approx((-9.975, -9.975))
    assert [name for name, world in worlds.items() if world.blocked.all()] == ["fetch/3_1_16_limit"]
