"""All that a caller may pass to a navigator: it works, or raises a `SidestepError`."""

import contextlib
import enum

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sidestep import Navigator, SidestepError, Unreachable
from sidestep.core.grid import MOVES
from tests.junk import JUNK

SETTINGS = {"world": (9, 7), "goal": (8, 6), "moves": 4, "seed": 0, "caution": 1.0}
VIEW = np.array([[-1, 0, 0], [1, 0, 1], [0, 1, 0]])  # only the way up is open
OBSERVATION = {
    "position": (4, 3),
    "view": VIEW,
    "movers": {1: (6, 6)},
    "intents": {1: (0, 0)},
    "kinds": {1: "cart"},
    "collided": False,
}
Team = enum.Enum("Team", ["RED", "BLUE"])


def new_navigator():
    return Navigator(**SETTINGS)


@pytest.mark.parametrize("name", [*SETTINGS, "agent", "predictor", "explorer", "learning"])
@settings(max_examples=40)
@given(value=JUNK)
def test_junk_for_a_setting(name, value):
    with contextlib.suppress(SidestepError):
        navigator = Navigator(**SETTINGS | {name: value})
        assert navigator.act((0, 0)) in MOVES


@pytest.mark.parametrize("name", OBSERVATION)
@given(value=JUNK)
def test_junk_in_an_observation_teaches_nothing(name, value):
    navigator = new_navigator()
    try:
        assert navigator.act(**OBSERVATION | {name: value}) in MOVES[:5]
    except Unreachable:
        pass
    except SidestepError:
        assert (navigator.believed_map == -1).all()
        assert navigator.act(**OBSERVATION) == (0, -1)


@given(JUNK, JUNK | st.booleans())
def test_a_refused_reset_keeps_the_goal(goal, forget_map):
    navigator = new_navigator()
    try:
        navigator.reset(goal, forget_map)
    except SidestepError:
        assert navigator.goals == ((8, 6),)
    else:
        assert set(navigator.goals) == set(map(tuple, np.reshape(list(goal), (-1, 2)).tolist()))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"position": (3, 8)}, r"position \(3, 8\) is outside.*swapped"),
        ({"position": (4.5, 3)}, "two whole numbers"),
        ({"view": np.zeros((4, 4), int)}, "odd side"),
        ({"view": [[0], [0, 0]]}, "one length"),
        ({"view": np.ones((3, 3), int)}, "own cell"),
        *(({"view": np.diag([n, 0, 0])}, "only 0") for n in (2, 256, 0.5, np.nan, np.inf, 1j)),
        ({"view": VIEW.astype(np.uint8)}, "only 0"),
        ({"movers": {"bob": (9, 0)}}, r"mover 'bob' at \(9, 0\) is outside"),
        ({"movers": [(6, 6)]}, "identities"),
        ({"intents": {1: (4, 0)}}, "up to 3 cells in one of the 8 directions"),
        ({"movers": dict.fromkeys(range(16), (0, 0)), "kinds": dict(enumerate(range(16)))}, "15"),
    ],
)
def test_a_faulty_observation_is_explained(change, message):
    with pytest.raises(SidestepError, match=message):
        new_navigator().act(**OBSERVATION | change)


def test_a_door_may_shut_on_the_agent(tmp_path):
    navigator = Navigator((5, 1), (4, 0))
    navigator.act((0, 0))
    navigator.save(tmp_path / "saved.npz")
    for agent in (navigator, Navigator.load(tmp_path / "saved.npz")):
        assert agent.act((1, 0), view=np.diag([0, 1, 0])) == (1, 0)


def test_movers_in_sight_are_kept_though_their_ids_change_at_every_step():
    navigator = Navigator((21, 21), (20, 20), agent="blind", predictor="learned")
    for step in range(9):
        navigator.act((10, 10), movers={(step, n): divmod(n, 21) for n in range(100)})
        assert len(navigator.movers) == 100


@pytest.mark.parametrize(
    "view",
    [VIEW.tolist(), VIEW.astype(float), VIEW.astype(">i2"), np.asfortranarray(VIEW), VIEW == 1],
    ids=["lists", "floats", "big-endian", "column order", "booleans"],
)
def test_a_view_may_come_in_any_form(view):
    navigator = new_navigator()
    assert navigator.act(np.array([4, 3], np.uint8), view) == (0, -1)
    assert np.array_equal(navigator.believed_map[2:5, 3:6], view)


@pytest.mark.parametrize("movers", [None, [], {}, np.zeros((0, 2))], ids=repr)
def test_kinds_and_intents_may_cover_movers_out_of_sight(movers):
    assert new_navigator().act(**OBSERVATION | {"movers": movers}) == (0, -1)


@pytest.mark.parametrize(
    "ids",
    [(1, "1"), (-1.0, -2.0), ((0, -1), (0, -2)), (2**70, 2**71), tuple(Team), (object(), None)],
    ids=lambda ids: type(ids[1]).__name__,
)
def test_movers_are_followed_by_any_id(ids):
    navigator, (first, second) = new_navigator(), ids
    navigator.act((0, 0), movers={first: (2, 2), second: (4, 4)})
    navigator.act((0, 0), movers={second: (4, 3), first: (3, 2)}, kinds={first: "cart"})
    seen = {mover.id: (mover.cell, mover.last_move, mover.kind) for mover in navigator.movers}
    assert seen == {first: ((3, 2), (1, 0), "cart"), second: ((4, 3), (0, -1), None)}


CELLS = st.tuples(st.integers(0, 24), st.integers(0, 12))
NAMED = st.dictionaries(st.integers(-2, 8), CELLS)
VIEWS = st.sampled_from([1, 3, 7, 41]).flatmap(
    lambda side: arrays(np.int8, (side, side), elements=st.sampled_from([0, 0, -1, 1]))
)
INTENTS = st.dictionaries(st.integers(-2, 8), st.sampled_from(MOVES))


@given(st.sampled_from([4, 8]), st.data())
def test_impossible_histories_still_get_legal_moves(moves, data):
    """The agent and the movers jump about, share cells and stand in walls."""
    navigator = Navigator((25, 13), (24, 12), moves)
    for _ in range(5):
        (x, y), view = data.draw(CELLS), data.draw(VIEWS)
        movers = data.draw(NAMED | st.lists(CELLS))
        intents = data.draw(INTENTS) if isinstance(movers, dict) else None
        view[len(view) // 2, len(view) // 2] = 0
        with contextlib.suppress(Unreachable):
            dx, dy = navigator.act((x, y), view, movers, intents, None, data.draw(st.booleans()))
            walls = np.pad(navigator.believed_map == 1, 1, constant_values=True)[y:, x:]
            assert (dx, dy) in MOVES[: moves + 1]
            assert not walls[[1 + dy, 1, 1 + dy], [1 + dx, 1 + dx, 1]].any()
            assert all(0 <= risk <= 1 for risk in navigator.risk.values())
            assert all(0 < chance <= 1 for step in navigator.forecast for chance in step.values())


@pytest.mark.parametrize("named", [True, False])
def test_more_movers_than_there_are_cells(named):
    navigator, rng = Navigator((25, 25), (24, 24)), np.random.default_rng(0)
    for step in range(4):
        cells = rng.integers(25, size=(3000, 2))
        movers = dict(enumerate(cells, 3000 * step)) if named else cells
        assert navigator.act((12, 12), movers=movers) in MOVES[:5]
