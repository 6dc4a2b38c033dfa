"""Groups with one goal, agents with names, and saved fleets."""

import json
import math

import numpy as np
import pytest

from sidestep import Fleet, SidestepError
from sidestep.core.archives import pack_archive
from tests.fleet.driving import drive, validate, walls_of

FIELD = np.zeros((15, 24), bool)


@pytest.mark.parametrize("player", [False, True])
@pytest.mark.parametrize("body", [{"moves": 4}, {"moves": 8}, {"turning": True}])
def test_a_group_gathers_and_keeps_still(body, player):
    fleet, point = Fleet(FIELD, 25, effort=0.3, **body), (16, 7)
    starts = [(x, y, 0)[: 2 + fleet.turning] for x in range(5) for y in range(5)]
    history = drive(
        fleet, FIELD, starts, [point] * 25, 100, movers={"player": point} if player else {}
    )
    distances = np.abs(history[-1, :, :2] - point).max(axis=1)
    assert (distances.min(), distances.max() <= 6) == (player, True)
    assert (history[70:] == history[-1]).all()


def test_a_group_settles_along_a_corridor():
    walls = walls_of("." * 30)
    history = drive(
        Fleet(walls, 12, effort=0.3), walls, [(x, 0) for x in range(12)], [(29, 0)] * 12, 90
    )
    assert history[-1, :, 0].min() >= 16
    assert (history[70:] == history[-1]).all()


def test_each_of_a_group_gets_to_the_goal_if_those_before_it_leave():
    fleet, cells, waiting = Fleet(FIELD, 8, effort=0.3), np.array([(0, y) for y in range(8)]), {}
    goals = [(12, 7)] * 8
    for step in range(150):
        cells = validate(FIELD, cells, fleet.act(cells, goals))
        for agent in np.flatnonzero((cells == (12, 7)).all(axis=1)).tolist():
            if step - waiting.setdefault(agent, step) >= 5:
                goals[agent] = (23, agent)
    assert cells.tolist() == [[23, agent] for agent in range(8)]


def test_nearest_goes_to_a_wall_and_on_once_it_opens():
    walls = walls_of("...#..", "...#..")
    fleet = Fleet(walls, 1, nearest=True)
    assert drive(fleet, walls, [(0, 0)], [(5, 1)], 9)[-1].tolist() == [[2, 1]]
    assert not fleet.unreachable.any()
    walls[0, 3] = False
    fleet.update_map({(3, 0): 1})
    assert drive(fleet, walls, [(2, 1)], [(5, 1)], 9)[-1].tolist() == [[5, 1]]


def test_nearest_heeds_arrows():
    walls = walls_of(".......")
    fleet = Fleet(walls, 1, nearest=True, one_way={(4, 0): (-1, 0)})
    assert drive(fleet, walls, [(0, 0)], [(6, 0)], 9)[-1].tolist() == [[3, 0]]
    assert not fleet.unreachable.any()


def test_agents_come_and_go_without_disturbing_the_others():
    fleet, cells = Fleet(FIELD), {"walker": (0, 0)}
    assert fleet.act({}) == {}
    for step in range(23):
        cells = {f"unit {n}": (n, 14) for n in range(step % 7)} | {"walker": cells["walker"]}
        moves = fleet.act(cells, {"walker": (23, 0)})
        assert moves == dict.fromkeys(cells, (0, 0)) | {"walker": (1, 0)}
        cells["walker"] = (step + 1, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([(0, 0)], [(1, 1)]), "positions must be {name: position}"),
        (({"a": (0, 0)}, [(1, 1)]), "goals must be a dict by name"),
        (({"a": (0, 0)}, {"b": (1, 1)}), "goals names agent 'b'"),
        (({"a": (0, 0), "b": (0, 0)},), "agents 'a' and 'b' are both on"),
        (({"a": (0, 99)},), "agent 'a''s position"),
    ],
)
def test_bad_input_names_the_agent(arguments, message):
    with pytest.raises(SidestepError, match=message):
        Fleet(FIELD).act(*arguments)


def taught_fleet():
    costs = np.ones((4, 5))
    costs[0, 1:] = 0.01, 7, math.inf, 1e6
    fleet = Fleet((5, 4), costs=costs, turning=True, following=False, one_way={(1, 2): (0, 1)})
    view = [[0, 0, 0], [0, 0, 1], [0, 0, 0]]
    for step in range(9):
        seen = {"movers": {"Ann": (step % 5, 3)}, "kinds": {"Ann": "picker"}}
        fleet.act({"a": (1, 1, 0)}, views={"a": view}, **seen)
    return fleet


def test_a_saved_fleet_has_its_settings_map_and_learning(tmp_path):
    fleet = taught_fleet()
    fleet.save(tmp_path / "fleet.npz")
    loaded = Fleet.load(tmp_path / "fleet.npz")
    assert (loaded.agents, loaded.turning, loaded.following) == (None, True, False)
    assert np.array_equal(loaded.believed_map, fleet.believed_map)
    assert abs(loaded.travel_graph() - fleet.travel_graph()).max() < 1e-6
    with np.load(tmp_path / "fleet.npz") as first:
        loaded.save(tmp_path / "again.npz")
        with np.load(tmp_path / "again.npz") as second:
            assert all(np.array_equal(first[name], second[name]) for name in first)
            assert first["movers"][3].all()
            assert first["evidence"].std() > 0


@pytest.mark.parametrize(
    ("name", "value"), [("walls", 5), ("costs", -1), ("movers", math.nan), ("factors", 0)]
)
def test_a_file_with_an_impossible_value_is_refused(tmp_path, name, value):
    taught_fleet().save(tmp_path / "fleet.npz")
    with np.load(tmp_path / "fleet.npz") as saved:
        arrays = dict(saved)
    header = json.loads(arrays.pop("header").tobytes())
    arrays[name].flat[0] = value
    with pytest.raises(SidestepError):
        Fleet.from_bytes(pack_archive(header, arrays))
    with pytest.raises(SidestepError, match="upgrade"):
        Fleet.from_bytes(pack_archive(header | {"version": 99}, arrays))
