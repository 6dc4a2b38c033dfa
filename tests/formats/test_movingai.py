import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep import Map, SidestepError, load_map
from sidestep.formats.movingai import load_scenario
from tests.formats.damage import damaged

MAP = "type octile\nheight 3\nwidth 5\nmap\n.GS@.\nOTW..\n.....\n"
WALLS = [[0, 0, 0, 1, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0]]
SCENARIO = "version 1\n0\ta.map\t5\t3\t4\t0\t0\t2\t5.41421356\n1\ta.map\t5\t3\t0\t0\t2\t0\t2\n"
PROBLEMS = [((4, 0), (0, 2), 5.41421356), ((0, 0), (2, 0), 2)]
AS_SAVED = {
    "clean": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "lower case": str.lower,
    "upper case": str.upper,
    "blank rows and padding": lambda text: text.replace("\n", " \n\n  "),
    "no last newline": str.rstrip,
    "title": lambda text: "Map 2\n" + text,
}


def test_a_drawing_with_no_header_is_told_the_one_that_it_needs(saved):
    with pytest.raises(SidestepError, match="'type octile', 'height 3', 'width 5' and 'map'"):
        load_map(saved(MAP.partition("map\n")[2]))


@pytest.mark.parametrize("change", AS_SAVED.values(), ids=AS_SAVED)
def test_files_read_the_same_however_they_were_saved(saved, change):
    world = load_map(saved(change(MAP)))
    assert world.blocked.tolist() == WALLS
    assert (world.start, world.goals) == (None, ())  # S is swamp, and G is ground
    assert load_scenario(saved(change(SCENARIO)), world) == PROBLEMS


@pytest.mark.parametrize(
    "text",
    [
        SCENARIO.replace("\t", " "),
        SCENARIO.replace("\t", ","),
        SCENARIO.replace("\t", ";").replace("5.4", "5,4"),
        SCENARIO.replace("a.map", '"my maps/level 2"'),
        SCENARIO.replace("version 1\n", "").replace("\t5\t3", ""),
        re.sub(r"(?<!\S)(\d)(?=\s)", r"\1.0", SCENARIO),
        SCENARIO + "# the end\n,,,\n",
    ],
    ids=["spaces", "commas", "decimal comma", "spaced name", "oldest form", "points", "comment"],
)
def test_other_forms_of_scenario(saved, text):
    assert load_scenario(saved(text), Map(WALLS)) == PROBLEMS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("height 3", "height 4", "line 7: the header says 4 rows, but 3 follow"),
        ("height 3", "height 2", "line 7: the header says 2 rows, but 3 follow"),
        ("width 5", "width 30000", "line 5: the row has 5 cells, not 30000"),
        ("3\nwidth 5", "30000\nwidth 30000", "line 4: a map of 30000 x 30000 is past the limit"),
        ("width 5", "width 0", "line 4: a map of 0 x 3 has no cells"),
        ("width 5", "width five", "line 3: the width must be a whole number"),
        ("width 5\n", "", "line 3: the header gives no width"),
        ("map\n", "", "line 4: expected 'type'"),
        ("octile", "octile-corner", "line 1: the type 'octile-corner' is not supported"),
        ("OTW", "OXW", "line 6: 'X' in column 2"),
        (MAP[MAP.index("map") :], "", "line 3: the file ends inside its header"),
    ],
)
def test_a_faulty_map_names_its_line_and_cause(saved, old, new, message):
    with pytest.raises(SidestepError, match=f"sample, {message}"):
        load_map(saved(MAP.replace(old, new)))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 a.map 5 3 2 0 4 2", "expected nine fields"),  # its last five would fit the oldest form
        ("a.map 5 3 4 0 0 2 5.4", "expected nine fields"),
        ("0 a.map 5 3 4 0 0 2 far", "expected nine fields"),
        ("0 a.map 3 5 0 0 2 0 2", "the problem is for a map of 3 x 5"),
        ("0 a.map 5 3 0 0 2 0 2" + "0" * 1000, "is longer than"),
    ],
    ids=lambda text: text[:25],
)
def test_a_faulty_first_problem_is_not_taken_for_a_title(saved, line, message):
    with pytest.raises(SidestepError, match=f"sample, line 2: {message}"):
        load_scenario(saved(SCENARIO.replace("\n", f"\n{line}\n", 1)), Map(WALLS))


def test_the_letters_of_other_dialects(read):
    assert read(MAP.replace(".....", "EeBrS")).blocked.tolist() == WALLS


def scenario_of(*ends):
    return "version 1\n" + "".join(f"0 a.map 5 3 {' '.join(four)} 1\n" for four in ends)


def test_problems_with_an_end_in_water_or_off_the_map_are_left_out(saved):
    path = saved(scenario_of("0021", "4002", "0020", "0050", "4232"))
    with pytest.warns(UserWarning, match=r"2 of 5 problems .* left out \(the first on line 2\)"):
        problems = load_scenario(path, Map(WALLS), 2)
    assert [problem[:2] for problem in problems] == [((4, 0), (0, 2)), ((0, 0), (2, 0))]


@pytest.mark.parametrize(
    ("ends", "message"),
    [
        (["0020", "0100", "1100"], "line 3: 2 of 3 problems .* another map"),  # 0100 fits swapped
        (["0020", "0100", "0400"], "line 3: 2 of 3 problems .* x and y swapped"),
        (["0020"] * 7 + ["0100", "0400", "2300"], "line 9: 3 of 10 problems .* x and y swapped"),
    ],
)
def test_a_scenario_that_is_mostly_wrong_or_swapped_is_refused(saved, ends, message):
    with pytest.raises(SidestepError, match=message):
        load_scenario(saved(scenario_of(*ends)), Map(WALLS), 1)


def test_a_scenario_needs_a_problem(saved):
    with pytest.raises(SidestepError, match="holds no problems"):
        load_scenario(saved("version 1\n"), Map(WALLS))


@given(damaged(MAP))
def test_a_damaged_map_is_refused_or_read_as_written(saved, text):
    try:
        world = load_map(saved(text))
    except SidestepError:
        return
    assert world.blocked.tolist() == [
        [letter in "@OTW" for letter in row] for row in text.upper().split()[-3:]
    ]


@pytest.mark.filterwarnings("ignore:.*left out")
@given(damaged(SCENARIO))
def test_a_damaged_scenario_is_refused_or_gives_free_cells(saved, text):
    try:
        problems = load_scenario(saved(text), Map(WALLS))
    except SidestepError:
        return
    assert not any(WALLS[y][x] for problem in problems for x, y in problem[:2])


@given(st.binary(max_size=40))
def test_any_bytes_are_a_map_or_an_error(tmp_path, content):
    (tmp_path / "sample").write_bytes(content)
    try:
        world = load_map(tmp_path / "sample")
    except SidestepError:
        return
    assert 0 < world.blocked.size <= len(content)


def test_the_public_maps_and_scenarios(data):
    paths = sorted((data / "movingai").glob("*.map"))
    assert paths
    for path in paths:
        world, rows = load_map(path), path.read_text().split()[7:]
        assert np.array_equal(world.blocked, np.isin([list(row) for row in rows], list("@OTW")))
        (scenario,) = path.parent.glob(f"{path.stem}*.scen")
        if path.stem == "battleground":  # its scenario was made for an older map
            with pytest.warns(UserWarning, match="15 of 1,237 problems"):
                assert len(load_scenario(scenario, world)) == 1222
        else:
            lines = scenario.read_text().strip().splitlines()[1:]
            found = [[*start, *goal, cost] for start, goal, cost in load_scenario(scenario, world)]
            assert found == [list(map(float, line.split()[4:])) for line in lines]
