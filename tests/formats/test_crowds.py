import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep import SidestepError
from sidestep.formats.crowds import load_recording

ROWS = [(10 * step, 1, 0.5 * step, -2.25) for step in range(4)]
ROWS += [(10 * step, 7, 3.5, 0.5 * step) for step in range(1, 4)]


def table(rows=ROWS, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def ndjson(rows=ROWS, fps=2.5):
    entries = [{"scene": {"id": 0, "p": 1, "s": 0, "e": 30, "fps": fps}}]
    entries += [{"track": dict(zip("fpxy", row, strict=True))} for row in rows]
    entries += [{"track": {"f": 10, "p": 1, "x": 9, "y": 9, "prediction_number": 0}}]
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def obsmat():
    rows = [(f, p, x, 0, y, 1.25 * (p == 1), 0, 1.25 * (p == 7)) for f, p, x, y in ROWS]
    return "".join("".join(f"   {value:.7e}" for value in row) + "\r\n" for row in rows)


@pytest.fixture
def load(saved):
    return lambda text, fps=25: load_recording(saved(text), fps)


FORMS = {
    "tabs": table(),
    "spaces": table(separator="   "),
    "commas": table(separator=", "),
    "decimal commas": table(separator=";").replace(".", ","),
    "tabs and decimal commas": table().replace(".", ","),
    "windows": "\ufeff" + table().replace("\n", "\r\n\r\n"),
    "titled": "Lobby, 3 May\n,,,\nFrame,ID,X (m),Y (m)\n" + table(separator=",") + ",,,\n",
    "unknown names": "a b c d\n" + table(separator=" "),
    "named columns": "# y,note,ped_id,pos_x,frame\n"
    + table([(y, '"a, b"', p, x, f) for f, p, x, y in ROWS], ","),
    "many labels": "frame,id,x,y,a,b,c,d,e\n"
    + table([(*row, "R&amp;D", *"bcde") for row in ROWS], ","),
    "quoted": table([[f'"{value}"' for value in row] for row in ROWS], ","),
    "repeated and reversed": table(ROWS[::-1] + ROWS[:1]),
    "obsmat": obsmat(),
    "ndjson": ndjson(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_tracks(load, form):
    recording = load(FORMS[form], None if form == "ndjson" else 25)
    assert recording.times == pytest.approx([0, 0.4, 0.8, 1.2, 0.4, 0.8, 1.2])
    assert recording.tracks.tolist() == [0, 0, 0, 0, 1, 1, 1]
    assert recording.points.tolist() == [[x, y] for _, _, x, y in ROWS]
    assert recording.people == 2


CM = [(p, f, 100 * x, 100 * y, 176) for f, p, x, y in ROWS]
SELF_DESCRIBED = {
    "pedpy": "# description: hall_01\n# framerate: 25.00\n\n# PersID\tFrame\tX\tY\tZ\n"
    + table([(p, f, x, y, 1.76) for f, p, x, y in ROWS]),
    "petrack": "# framerate: 25 fps\n# id frame x/cm y/cm z/cm\n# z: head\n" + table(CM, " "),
    "jupedsim": "#framerate: 25\n#X,Y,Z: the coordinates (in cm)\n#ID\tFR\tX\tY\tZ\n" + table(CM),
    "spaced units": "Filmed at 25 fps\nColumns: id frame x [cm] y [cm] z [m]\n" + table(CM, " "),
    "estimates": "fps,25\nid,frame,label,vx_est,x_est,y_est,y_vel\n"
    + table([(p, f, "ped", 9, x, y, 9) for f, p, x, y in ROWS], ","),
    "milliseconds": "time_ms;trackId;xCenter;yCenter\n"
    + table([(40 * f, p, x, y) for f, p, x, y in ROWS], ";"),
    "frames and seconds": "frame,t (s),id,x,y\n"
    + table([(f, f / 25, p, x, y) for f, p, x, y in ROWS], ","),
    "withheld": "# fps = 25\n" + table([(0, 7, "?", "?"), *ROWS, (40, 1, "?", "?")], " "),
}


@pytest.mark.parametrize("form", SELF_DESCRIBED)
def test_a_file_is_read_as_its_header_says(load, form):
    recording = load(SELF_DESCRIBED[form], None)
    assert recording.times == pytest.approx([0, 0.4, 0.8, 1.2, 0.4, 0.8, 1.2])
    assert recording.points == pytest.approx(np.array(ROWS)[:, 2:])


def test_a_jam_is_believed_if_the_file_states_its_rate(load):
    with pytest.warns(UserWarning, match="would be 0.125 m/s"):
        assert load("# 2.5 fps\n" + table(), None).times[-1] == 12


def test_a_gap_or_a_jump_starts_a_new_track(load):
    walk = [(0, 0), (10, 0.5), (20, 1), (40, 2), (50, 2.5), (60, 9), (70, 9.5)]
    recording = load(table([(frame, 1, x, 0) for frame, x in walk]))
    assert (recording.tracks.tolist(), recording.people) == ([0, 0, 0, 1, 1, 2, 2], 1)


@pytest.mark.parametrize(
    ("text", "fps", "message"),
    [
        (table(), None, "Give --fps.* 25 for UCY.* 15 for ETH"),
        (obsmat(), None, "velocities suggest 25"),
        (obsmat(), 15, "about 25, not --fps 15"),
        (table(), 2.5, "frame rate.*centimetres.*column order"),
        (table([(f, p, 100 * x, 100 * y) for f, p, x, y in ROWS]), 25, "would be 125 m/s"),
        (table([(p, f, x, y) for f, p, x, y in ROWS]), 25, "column order"),
        (table([(x, y, f, p) for f, p, x, y in ROWS]), 25, "line 1: person -2.25 is not a whole"),
        (
            table([*ROWS, (0, 1, 5, 5)]),
            25,
            "line 8: person 1 is somewhere else in frame 0, on line 1",
        ),
        (table([(0, 1, "0.o", 1), *ROWS]), 25, "line 1: expected a number, not '0.o'"),
        (table([*ROWS, (40, 1, "nan", 1)]), 25, "line 8: expected a number"),
        (table([("#N/A", 1, 2, 1), *ROWS]), 25, "line 1: expected a number, not '#N/A'"),
        (table([*ROWS, (40, 1, 2)]), 25, "line 8: expected 4 columns, but found 3"),
        (table([(*row, 1.8) for row in ROWS]), 25, "line 1: found 5 columns"),
        ("when who y x\n" + table(), 25, "line 1: the header has an unusual order"),
        ("frame id x_est y_est x_raw\n" + table(CM), 25, "line 1: 'x_est' and 'x_raw' name the"),
        ("frame id x/px y/px\n" + table(), 25, "in pixels"),
        ("# framerate: 0\n" + table(), None, "line 1: the frame rate must be above 0"),
        ("# 25 fps\nid frame x y z\n" + table(CM), None, "would be 125 m/s"),
        ("0 1 ? ?\n", 25, "every position is missing"),
        (table([*ROWS, ("?", 1, 2, 1)]), 25, "line 8: expected a number"),
        (ndjson() + "{broken\n", None, "line 10: expected one JSON object"),
        (ndjson(fps=None), None, "Give --fps"),
        ("", 25, "holds no rows"),
        ("\n" * 2_000_000 + table(), 25, "limit of 2,000,000 lines"),
        ("1\f" * 6000, 25, "line 1: the line is longer than 10000"),
        (table(), 0, "fps must be"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named(load, text, fps, message):
    with pytest.raises(SidestepError, match=message):
        load(text, fps)


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from([*FORMS.values(), *SELF_DESCRIBED.values()]),
    st.integers(0, 200),
    st.text(max_size=5),
)
def test_damage_gives_walkable_tracks_or_an_error(load, text, at, junk):
    try:
        recording = load(text[:at] + junk + text[at + 2 :])
    except SidestepError:
        return
    assert np.isfinite(recording.points).all()
    assert ((recording.speeds >= 0) & (recording.speeds < 8)).all()


@pytest.mark.parametrize(
    ("name", "fps", "rows", "people", "tracks", "speed"),
    [
        ("eth/biwi_eth.txt", 15, 5492, 360, 360, 1.47),
        ("eth/obsmat.txt", 15, 8908, 360, 360, 1.47),
        ("zara1/crowds_zara01.txt", 25, 5153, 148, 148, 1.15),
        ("zara1/obsmat.txt", 25, 5024, 148, 148, 1.19),
        ("zara1/crowds_zara01.ndjson", None, 4965, 148, 148, 1.15),
        ("univ/students001.txt", 25, 21813, 415, 415, 0.52),
        ("univ/students003.txt", 25, 17953, 434, 434, 0.72),
        ("univ/uni_examples.txt", 25, 2747, 118, 118, 1.46),
        ("pedpy/traj_UNI_CORR_500_01.txt", None, 25536, 148, 148, 1.45),
        ("wildtrack/wildtrack.ndjson", None, 9518, 313, 313 + 34 + 7, 0.82),
    ],
)
def test_public_recordings(data, name, fps, rows, people, tracks, speed):
    recording = load_recording(data / "crowds" / name, fps)
    assert (len(recording.times), recording.people) == (rows, people)
    assert len(np.unique(recording.tracks)) == tracks
    assert np.median(recording.speeds) == pytest.approx(speed, abs=0.01)
