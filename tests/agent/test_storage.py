import copy
import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep import Navigator, SidestepError, Simulation, Unreachable
from sidestep.agent.tables import tables_of
from sidestep.predict.motion_model import GROUND_ROW
from sidestep.world.generators import rooms

WORLD = rooms(23, 15, seed=1)
STORED = Path(__file__).parent / "stored"


def memory_of(navigator):
    return tables_of(navigator.parts, len(navigator.labels.kinds))


def first_part(array, like):
    return array[tuple(map(slice, like.shape))]


def drive(navigator, simulation, steps):
    moves = []
    for _ in range(steps):
        moves.append(navigator.act(**simulation.observe()))
        simulation.step(moves[-1])
    return moves


def under_way(steps=12, **settings):
    simulation = Simulation(WORLD, 30, "steady", seed=2)
    navigator = Navigator(WORLD.size, WORLD.goals, seed=3, **settings)
    simulation.begin(WORLD.start)
    drive(navigator, simulation, steps)
    return navigator, simulation


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "navigator.npz"
    under_way()[0].save(path)
    return path


def rewritten(saved, path, **changes):
    with np.load(saved, allow_pickle=False) as archive:
        arrays = dict(archive)
    for name, change in changes.items():
        arrays[name] = change(arrays[name])
    np.savez(path, **arrays)
    return path


def with_header(**fields):
    def change(header):
        return np.frombuffer(json.dumps(json.loads(header.tobytes()) | fields).encode(), np.uint8)

    return change


@pytest.mark.parametrize("steps", [0, 1, 12, 30])
@pytest.mark.parametrize("settings", [{}, {"moves": 8, "caution": 2}, {"agent": "daql"}])
def test_a_loaded_navigator_continues_as_one_that_was_never_saved(tmp_path, steps, settings):
    original, simulation = under_way(steps, **settings)
    twin, twin_simulation = under_way(steps, **settings)
    twin.save(tmp_path / "navigator")
    loaded = Navigator.load(tmp_path / "navigator")
    assert (loaded.design, loaded.plan, loaded.risk) == (
        original.design,
        original.plan,
        original.risk,
    )
    assert drive(loaded, twin_simulation, 40) == drive(original, simulation, 40)
    for name, column in memory_of(original).items():
        np.testing.assert_array_equal(memory_of(loaded)[name], column, name)
    trips = [((0, 14), (22, 0))] * 2
    assert twin_simulation.run(loaded, trips) == simulation.run(original, trips)


def test_kinds_and_named_movers_survive(tmp_path):
    navigator = Navigator((9, 9), (8, 8))
    navigator.act((0, 0), movers={"ann": (3, 3)}, kinds={"ann": "person"})
    navigator.save(tmp_path / "n.npz")
    loaded = Navigator.load(tmp_path / "n.npz")
    assert [(m.id, m.kind) for m in loaded.movers] == [("ann", "person")]
    loaded.act((0, 1), movers={"ann": (4, 3)}, kinds={"ann": "person"})
    assert [(m.id, m.kind, m.last_move) for m in loaded.movers] == [("ann", "person", (1, 0))]


@pytest.mark.parametrize("agent", ["sidestep", "daql"])
def test_format_1_opens_whole(agent):
    path = STORED / f"{agent}-1.npz"
    navigator = Navigator.load(path)
    memory = memory_of(navigator)
    with np.load(path, allow_pickle=False) as old:
        flags, count = old["chart"].reshape(17, 25)[1:-1, 1:-1], old["tracker.count"][0]
        np.testing.assert_array_equal(
            navigator.believed_map, np.where(flags & 4, flags.view(np.int8) & 1, -1)
        )
        last_moves = np.zeros_like(flags)
        last_moves[memory["traffic.y"], memory["traffic.x"]] = memory["traffic.last_move"]
        np.testing.assert_array_equal(last_moves, flags >> 4)
        np.testing.assert_array_equal(
            memory["motion.factors"][:, :GROUND_ROW], old["motion"][:, :-1]
        )
        assert count > 0
        for column in ("id", "x", "y", "heading", "made", "chances"):
            np.testing.assert_array_equal(
                memory[f"tracks.{column}"], old[f"tracks.{column}"][:count]
            )
        learned = {"q.values": "avoider.q"}
        if agent == "sidestep":
            learned = {f"motion.{name}": f"predictor.{name}" for name in ("evidence", "likeness")}
        for name, old_name in learned.items():
            np.testing.assert_array_equal(first_part(memory[name], old[old_name]), old[old_name])
    assert (navigator.design.agent, navigator.size, navigator.goals) == (
        agent,
        (23, 15),
        ((22, 14),),
    )
    assert Simulation(WORLD, 5).run(navigator, [((0, 0), (22, 14))])[0].arrived


@pytest.mark.parametrize("agent", ["sidestep", "daql"])
def test_release_0_2_opens_whole(agent):
    navigator = Navigator.load(STORED / f"{agent}-2.npz")
    memory = memory_of(navigator) | navigator.value.arrays()
    with np.load(STORED / f"{agent}-2.npz", allow_pickle=False) as old:
        assert ("value.embedding" in old) == (agent == "sidestep")
        for name in set(old) - {"header", "progress.tried"}:  # nothing reads its last few moves
            np.testing.assert_array_equal(first_part(memory[name], old[name]), old[name], name)
    simulation = under_way(0)[1]
    assert len(drive(navigator, simulation, 5)) == 5
    assert Simulation(WORLD, 5).run(navigator, [((0, 0), (22, 14))])[0].arrived


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.copy,
        copy.deepcopy,
        lambda one: pickle.loads(pickle.dumps(one)),
        lambda one: Navigator.from_bytes(one.to_bytes()),
    ],
)
def test_a_copy_is_true_small_and_independent(duplicate):
    (original, simulation), twin_simulation = under_way(), under_way()[1]
    assert len(pickle.dumps(original)) < 50_000
    twin = duplicate(original)
    assert drive(original, simulation, 30) == drive(twin, twin_simulation, 30)


def test_a_copy_shares_the_shipped_value_and_keeps_what_a_game_added():
    original = Navigator((5, 5), (4, 4), collision_system="soft")
    original.inventory = np.full(1000, "sword", object)
    twin = pickle.loads(pickle.dumps(original))
    assert twin.value is original.value
    assert np.shares_memory(twin.arrays[-1], original.arrays[-1])
    assert twin.inventory.tolist() == ["sword"] * 1000


@pytest.mark.parametrize("data", [b"", b"PK", "n.npz", None])
def test_other_bytes_are_refused(data):
    with pytest.raises(SidestepError, match="saved navigator"):
        Navigator.from_bytes(data)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"header": with_header(version=3)}, "upgrade"),
        ({"header": with_header(format="other")}, "not a saved navigator"),
        ({"header": with_header(size=[10**6, 10**6])}, "past the limit"),
        ({"header": with_header(size=[24, 15])}, "wrong type or shape"),
        ({"header": with_header(tables={"motion": 3})}, "`motion` table version 3"),
        ({"map.walls": lambda walls: walls + 2}, "map.walls"),
        ({"motion.factors": lambda factors: factors * np.nan}, "motion"),
        ({"motion.factors": lambda factors: factors.astype(object)}, "wrong type"),
        ({"traffic.x": lambda x: x + 100}, "traffic.x"),
        ({"tracks.rows": lambda rows: rows + 5000}, "tracks.rows"),
        ({"tracks.id": lambda ids: np.repeat(ids, 600)}, "wrong type or shape"),
    ],
)
def test_an_inconsistent_or_newer_file_is_refused(saved, tmp_path, changes, cause):
    with pytest.raises(SidestepError, match=f"bad.npz: .*{cause}"):
        Navigator.load(rewritten(saved, tmp_path / "bad.npz", **changes))


@given(st.data())
def test_a_damaged_file_is_refused_or_unharmed(saved, tmp_path, data):
    content = bytearray(saved.read_bytes())
    position = data.draw(st.integers(0, len(content) - 1))
    content[position] ^= data.draw(st.integers(1, 255))
    (tmp_path / "bad.npz").write_bytes(content[: data.draw(st.sampled_from([None, position]))])
    try:
        loaded = memory_of(Navigator.load(tmp_path / "bad.npz"))
    except SidestepError:
        return
    for name, array in memory_of(Navigator.load(saved)).items():
        np.testing.assert_array_equal(loaded[name], array)


@given(st.data())
def test_any_one_changed_number_is_refused_or_still_usable(saved, tmp_path, data):
    with zipfile.ZipFile(io.BytesIO(saved.read_bytes())) as archive:
        name = data.draw(st.sampled_from(archive.namelist())).removesuffix(".npy")
    value = np.array(data.draw(st.sampled_from([-2, -1, 0, 3, 9, 200, 2**31 - 1, 2**62])))

    def change(array):
        array = array.copy()
        if array.size:
            index = data.draw(st.integers(0, min(array.size, 60) - 1))
            array.flat[index] = value.astype(array.dtype)
        return array

    try:
        navigator = Navigator.load(rewritten(saved, tmp_path / "odd.npz", **{name: change}))
        moves = drive(navigator, under_way()[1], 3)
    except Unreachable:
        assert name == "map.walls"
    except SidestepError as error:
        assert "odd.npz" in str(error)  # noqa: PT017
    else:
        assert all(abs(dx) + abs(dy) <= 1 for dx, dy in moves)


def test_a_part_of_one_s_own_is_not_dropped_in_silence(tmp_path):
    class Still:
        def predict(self, mover):
            return {(0, 0): 1}

    with pytest.raises(SidestepError, match="cannot be saved"):
        Navigator((5, 5), (4, 4), predictor=Still()).save(tmp_path / "n.npz")
    assert not list(tmp_path.iterdir())
    twin = copy.deepcopy(Navigator((5, 5), (4, 4), predictor=Still()))
    assert isinstance(twin.own_parts["predictor"].predictor, Still)


def test_the_command_line_saves_and_loads(cli, tmp_path):
    assert cli("run", "rooms:23x15", "--movers", 9, "--save", "n.npz").returncode == 0
    assert (Navigator.load(tmp_path / "n.npz").believed_map != -1).any()
    assert json.loads(cli("run", "rooms:23x15", "--load", "n.npz", "--json").stdout)["arrived"] == 1
    refused = cli("run", "rooms:23x15", "--load", "n.npz", "--moves", 8)
    assert (refused.returncode, "--moves cannot change" in refused.stderr) == (2, True)


def test_a_path_that_cannot_be_saved_to_is_refused_before_any_trip(cli, tmp_path):
    (tmp_path / "file").touch()
    refused = cli("run", "arena:9x9", "--trips", 10**7, "--save", "file/n.npz")
    assert (refused.returncode, "not a writable folder" in refused.stderr) == (2, True)
