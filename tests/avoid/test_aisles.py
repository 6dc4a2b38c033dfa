"""What the default agent makes of narrow passages, and of the traffic in them."""

import numpy as np
import pytest

from sidestep import Navigator
from sidestep.core.grid import MOVES
from sidestep.core.window import spot_at
from sidestep.predict.lanes import BACKWARD, FORWARD, flow
from sidestep.predict.passages import AISLE, COLUMN, DOORWAY, ROW, WIDE

# Three aisles, on rows 0, 2 and 4, with a cross way at every eleventh column.
RACKS = np.zeros((5, 45), bool)
RACKS[1::2] = True
RACKS[:, ::11] = False


def view_from(x, y):
    return np.pad(RACKS, 5, constant_values=True)[y : y + 11, x : x + 11]


def has_watched_row_2():
    """A mover goes each way along it, ten steps in twenty, and none along the others."""
    navigator = Navigator((45, 5), (44, 2))
    for step in range(600):
        lap, x = divmod(step, 20)
        cell = (17 + x if lap % 2 else 27 - x, 2)
        navigator.act((22, 0), view=view_from(22, 0), movers={lap: cell} if x <= 10 else {})
    return navigator


def test_passages_are_told_by_their_length():
    navigator = Navigator(RACKS, (44, 2))
    navigator.act((11, 2), movers={0: (15, 0)})
    passages = navigator.parts.avoider.aisles.passages
    assert passages[ROW, spot_at(1, 0)] == passages[ROW, spot_at(-3, 2)] == AISLE
    assert passages[COLUMN, spot_at(0, 1)] == DOORWAY
    assert passages[ROW, spot_at(0, 0)] == passages[COLUMN, spot_at(0, 0)] == WIDE


def test_an_aisle_is_guessed_to_go_on_out_of_sight_but_the_map_is_not_changed():
    navigator = Navigator((45, 5), (44, 2))
    navigator.act((11, 2), view=view_from(11, 2), movers={0: (15, 0)})
    passages = navigator.parts.avoider.aisles.passages
    assert [passages[ROW, spot_at(dx, 0)] for dx in (6, 10, 11)] == [AISLE, AISLE, WIDE]
    assert (navigator.believed_map[:, 17:] == -1).all()


def test_it_counts_the_traffic_of_each_lane():
    lanes = has_watched_row_2().parts.avoider.aisles.lanes
    for way in (FORWARD, BACKWARD):  # one mover passes in 40 steps
        assert flow(lanes, ROW, 2, way) == pytest.approx(1 / 40, rel=0.25)
        assert flow(lanes, ROW, 0, way) < 1 / 400


@pytest.mark.parametrize(("watched", "rows"), [(False, [{2}]), (True, [{0}, {4}, {0, 4}])])
def test_it_leaves_a_busy_lane_for_a_quiet_one(watched, rows):
    navigator = has_watched_row_2() if watched else Navigator((45, 5), (44, 2))
    navigator.reset((44, 2), forget_map=True)
    cells = [(0, 2)]
    while cells[-1] != (44, 2) and len(cells) < 70:
        x, y = cells[-1]
        dx, dy = navigator.act((x, y), view=view_from(x, y), movers={0: (0, 4)} if x < 5 else {})
        cells.append((x + dx, y + dy))
    assert cells[-1] == (44, 2)
    assert {y for x, y in cells if x in (5, 16, 27)} in rows


@pytest.mark.parametrize("seed", range(12))
def test_guesses_do_not_turn_it_from_its_route_where_no_mover_is_near(seed):
    """One mover, seen at the start, keeps it wary for the 40 steps after."""
    blocked = np.random.default_rng(seed).random((24, 24)) < 0.3
    blocked[:2, :2] = blocked[-1] = blocked[:, 0] = False
    navigator, (x, y) = Navigator((24, 24), (23, 23)), (0, 0)
    for step in range(45):
        view = np.pad(blocked, 5, constant_values=True)[y : y + 11, x : x + 11]
        dx, dy = navigator.act((x, y), view=view, movers={} if step else {0: (5, 5)})
        places = navigator.parts.scene.guidance.places
        if step and (x, y) != (23, 23):
            assert places["cost"][places["links"][0][MOVES.index((dx, dy))]] < places["cost"][0]
        x, y = x + dx, y + dy
