import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep import SidestepError, load_map

DRAWING = """\
+---+---+---+
|       |   |
+   +   +   +
|   |       |
+---+---+---+
"""
LIST = "0 0 0 1 1 1\n0 1 1 0 0 1\n1 0 0 0 1 1\n1 1 1 1 0 0\n2 0 0 1 1 0\n2 1 1 1 0 1\n"
SQUARES = ["#######", "#...#.#", "#.#.#.#", "#.#...#", "#######"]
BLOCKED = np.array([[square == "#" for square in row] for row in SQUARES])


@pytest.mark.parametrize(
    "text",
    [
        DRAWING,
        DRAWING.replace("+", "o"),
        DRAWING.upper().replace("+", "O"),
        "\ufeff" + DRAWING.replace("\n", " \r\n\r\n"),
        "Practice maze\n-------------\n" + DRAWING + "Drawn on Monday\n",
        "".join(f"    {line}\n" for line in DRAWING.splitlines()),
        DRAWING.replace("---", "--")
        .replace("       ", "     ")
        .replace("   +", "  +")
        .replace("|   |", "|  |"),
        LIST,
        "X,Y,N,E,S,W\r\n" + LIST.replace(" ", ",").replace("\n", "\r\n,,,,,\r\n"),
        "\n".join(reversed(LIST.replace(" ", "\t").splitlines())),
    ],
)
def test_every_form_gives_the_same_maze(read, text):
    maze = read(text)
    assert np.array_equal(maze.blocked, BLOCKED)
    assert maze.thin_walls
    assert maze.start == (1, 3)
    assert set(maze.goals) == {(3, 1), (3, 3)}  # one cell wide along the odd side


def test_marks_replace_the_usual_start_and_goal(read):
    maze = read(DRAWING.replace("|       |   |", "| g   S | G |"))
    assert (maze.start, maze.goals) == ((3, 1), ((1, 1), (5, 1)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DRAWING.replace("|   |       |", "|   |      |"), "line 4: the row has 12"),
        (DRAWING.replace("|   |       |", "|    |      |"), "line 4: column 6: a cell may hold"),
        (DRAWING.replace("+   +   +   +", "+   +-  +   +"), "line 3: column 7: a wall is partly"),
        (DRAWING.replace("+---+---+---+", "+---+   +---+", 1), "line 1: column 6: the outer wall"),
        (DRAWING.replace("|   |       |", "| S | S     |"), "line 4: a second start"),
        (DRAWING[:-14], "line 4: rows of walls and of cells must alternate"),
        ("+" + "---+" * 1025, "past the limit"),
        (LIST.replace("1 1 1 1 0 0", "1 1 1 0 0 0"), r"line 4: cell \(1, 1\) lacks the east wall"),
        (LIST.replace("0 0 0 1 1 1", "0 0 0 1 0 1"), r"line 1: cell \(0, 0\) lacks the south wall"),
        (LIST.replace("1 0 0 0 1 1\n", ""), r"cell \(1, 0\) is missing"),
        (LIST + "1 0 0 0 1 1", r"line 7: cell \(1, 0\) is listed twice"),
        (LIST.replace("0 0 0 1 1 1", "0 0 0 2 1 1"), "line 1: .* neither 0 nor 1"),
        (LIST.replace("0 0 0 1 1 1", "0 0 0 1 1"), "line 1: expected six"),
        (LIST + "999999999 999999999 1 1 1 1", "line 7: .* past the limit"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(SidestepError, match=message):
        read(text)


@given(
    st.sampled_from([DRAWING, LIST]),
    st.integers(0, 71),
    st.integers(0, 20),
    st.text("+-|SG 01\n\té", max_size=3),
)
def test_damage_gives_a_sound_maze_or_an_error(read, text, place, cut, extra):
    with contextlib.suppress(SidestepError):
        maze = read(text[:place] + extra + text[place + cut :])
        if maze.thin_walls:
            assert maze.blocked[[0, -1]].all()
            assert maze.blocked[:, [0, -1]].all()
            assert not maze.blocked[1::2, 1::2].any()


def test_the_same_public_maze_in_two_formats(data):
    drawn, listed = (load_map(data / f"micromouse/mms/blank.{kind}") for kind in ("map", "num"))
    assert np.array_equal(drawn.blocked, listed.blocked)
    assert set(listed.goals) == {(15, 15), (15, 17), (17, 15), (17, 17)}
