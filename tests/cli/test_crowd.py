import json

import numpy as np
import pytest
from PIL import Image

from sidestep import load_map


@pytest.fixture
def street(tmp_path):
    """People who walk 12 m along five lanes, one setting out every two seconds."""
    rows = [
        (50 * person + 10 * step, person, 0.5 * (step if person % 2 else 24 - step), person % 5)
        for person in range(30)
        for step in range(25)
    ]
    np.savetxt(tmp_path / "street.txt", rows)
    return "street.txt"


@pytest.fixture
def rooms(tmp_path):
    pixels = np.full((60, 120), 255, np.uint8)
    pixels[:40, 60] = pixels[:, 100] = 0
    Image.fromarray(pixels).save(tmp_path / "rooms.pgm")
    keys = (
        "resolution: 0.1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196"
    )
    (tmp_path / "rooms.yaml").write_text(f"image: rooms.pgm\n{keys}\n")
    return "rooms.yaml"


def test_trips_through_a_recording_repeat_with_their_seed(cli, street, tmp_path):
    arguments = "crowd", street, "--fps", 25, "--trips", 10, "--seed", 8, "--json"
    first, second = cli(*arguments), cli(*arguments, "--replay", "trip.html")
    result = json.loads(first.stdout)
    assert (result["trips"], result["arrived"], result["clean"], result["people"]) == (10, 1, 1, 30)
    assert result["least_clearance"] > 0
    assert second.stdout == first.stdout
    assert (tmp_path / "trip.html").read_bytes().startswith(b"<!doctype html>")


def test_a_flaw_that_is_asked_for_outranks_exact(cli, street):
    trip = "--start", "0,30m", "--goal", "3,30m", "--trips", 1, "--json"
    done = cli("crowd", street, "--fps", 25, "--exact", "--max-accel", 0.2, *trip)
    assert json.loads(done.stdout)["mean_seconds"] > 5  # 2.7 m from rest


def test_a_trip_among_walkers_on_a_map(cli, rooms):
    done = cli("crowd", rooms, "--walkers", 2, "--trips", 1, "--start", "1,5m", "--goal", "90,10")
    assert done.returncode == 0
    assert "Least wall clearance" in done.stdout


def test_what_cannot_be_done_is_explained(cli, street, rooms):
    for arguments, message in [
        ([street], "Give --fps"),
        ([rooms, "--walkers", 0, "--start", "1,5m", "--goal", "11,5m"], "has no way from (1, 5)"),
    ]:
        done = cli("crowd", *arguments)
        assert (done.returncode, done.stdout) == (2, "")
        assert message in done.stderr


def test_with_no_arguments_it_maps_an_office_with_a_laser(cli, tmp_path):
    done = cli("crowd", "--trips", 1, "--json", "--replay", "trip.png", "--save-map", "office.yaml")
    result = json.loads(done.stdout)
    assert (result["arrived"], result["touched_wall"], result["people"]) == (1, 0, 8)
    assert 0.2 < 1 - load_map(tmp_path / "office.yaml").blocked.mean() < 0.95


def test_a_laser_in_a_recorded_crowd(cli, street):
    done = cli(
        "crowd", street, "--fps", 25, "--laser", "--trips", 1, "--json", "--replay", "a.html"
    )
    assert json.loads(done.stdout)["clean"] == 1
