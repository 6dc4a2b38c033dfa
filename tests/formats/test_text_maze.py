import pytest
from hypothesis import given

from sidestep import SidestepError
from tests.formats.damage import damaged

ROWS = [".S#..", "B..#G", "..B.G"]
MAZE = "\n".join(ROWS) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        MAZE,
        f"```text\n{MAZE}```\n",
        "\ufeff" + MAZE.lower().replace("\n", " \r\n\r\n"),
        *("\n".join(map(separator.join, ROWS)) for separator in (" ", "  ", "\t", ",", "; ")),
        "\n".join(",".join(f'"{cell}"' for cell in row) + "," for row in ROWS) + "\n,,,,,",
        *(f"{title}\n{MAZE}" for title in ("Map", "Type A", "Maze1", "# my first maze", "MAZE 12")),
    ],
)
def test_a_maze_reads_the_same_however_it_was_typed(read, text):
    world = read(text)
    assert world.blocked.tolist() == [[0, 0, 1, 0, 0], [1, 0, 0, 1, 0], [0, 0, 1, 0, 0]]
    assert (world.start, world.goals) == ((1, 0), ((4, 1), (4, 2)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "sample: is empty"),
        ("S..\n.G\n", "line 2: the row has 2 cells, not 3"),
        ("S..\n\n.SG\n", "line 3: a second start"),
        ("S.X\n..G\n", "line 1: 'X' in column 3"),
        ("XXX\nS.G\n", "line 1: 'X' in column 1"),
        ("0 1 0\n0 0 1\n1 0 0\n", "line 1: '0' in column 1"),
        ("#####\n#S  #\n#####\n", "line 2: ' ' in column 3"),
        ("S,,#\n#,,G\n", "line 1: cell 2 is blank"),
        ("." * 40_000, "line 1: a map of 40000 x 1 is past the limit"),
        (".," * 200_000, "line 1: the row is past the limit"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_maze_names_its_line_and_cause(read, text, message):
    with pytest.raises(SidestepError, match=message):
        read(text)


@given(damaged(MAZE))
def test_a_damaged_maze_is_refused_or_read_as_written(read, text):
    try:
        world = read(text)
    except SidestepError:
        return
    rows = text.replace(",", " ").split()[-len(world.blocked) :]
    assert len(rows) >= len(ROWS)
    assert world.blocked.tolist() == [[letter in "B#" for letter in row] for row in rows]


def test_excels_separator_line_is_skipped(read):
    assert read("sep=;\nS;#\n.;G\n").blocked.tolist() == [[False, True], [False, False]]
