"""Recorded crowds: from a file's rows to tracks in seconds, if they look like people walking."""

import math
import warnings

import numpy as np
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import file_error
from sidestep.core.files import AnyPath, as_path, read_lines
from sidestep.core.recording import Recording
from sidestep.formats.crowd_rows import Rows, parse_ndjson, parse_table

GAP = 1.5  # usual steps between samples, past which some are missing
SPRINT, JITTER = 5.0, 0.25  # m/s, m: a stride longer than both allow is a jump
FASTEST_MEDIAN, SLOWEST_TENTH = 2.2, 0.35  # m/s; the second is for the quickest tenth of strides
RATE_TOLERANCE = 0.15
USUAL_RATES = (
    "25 for UCY (zara, students, uni_examples) and the ETH hotel, 15 for ETH (biwi_eth, seq_eth), "
    "2.5 where frames count up by one in steps of 0.4 s, 1 where the column holds seconds"
)


def load_recording(path: AnyPath, fps: float | None = None) -> Recording:
    """Read a table, `obsmat.txt` or TrajNet++. `fps` counts frame numbers, not samples."""
    fps = None if fps is None else checks.real_number(fps, "fps", 1e-3, 1e9)
    rows = _in_order(path, _read_rows(path))
    frames, people, points = rows.values[:, 0], rows.values[:, 1], rows.values[:, 2:4]
    steps, same_person = np.diff(frames), np.diff(people) == 0
    if not same_person.any():
        raise file_error(path, "nobody is in two frames. The columns must be frame, person, x, y")
    usual_step = float(np.quantile(steps[same_person], 0.5, method="lower"))
    joined = same_person & (steps < GAP * usual_step)
    lengths = np.hypot(*np.diff(points, axis=0).T)
    per_frame = lengths[joined] / steps[joined]
    stated = rows.samples_per_second * usual_step if rows.samples_per_second else rows.fps
    fps = _frame_rate(path, fps, stated, _implied_rate(rows, joined, per_frame))
    _check_speeds(path, fps, per_frame * fps, is_stated=bool(stated))
    joined &= lengths <= SPRINT * steps / fps + JITTER
    if not joined.any():
        raise file_error(path, "every step is a jump. The columns must be frame, person, x, y")
    tracks = np.concatenate([[0], np.cumsum(~joined)]).astype(np.int64)
    count = len(np.unique(people))
    return Recording(frames / fps, tracks, np.ascontiguousarray(points), count, as_path(path).name)


def _read_rows(path: AnyPath) -> Rows:
    lines = read_lines(path)
    is_json = bool(lines) and lines[0][1].lstrip().startswith(("{", "[{"))
    is_json = is_json or as_path(path).suffix.lower() in (".ndjson", ".jsonl", ".json")
    return parse_ndjson(path, lines) if is_json else parse_table(path, lines)


def _in_order(path: AnyPath, rows: Rows) -> Rows:
    """Sorted by person and frame, without repeats."""
    if len(broken := np.flatnonzero(rows.values[:, 1] % 1)):
        cause = "is not a whole number. The columns must be frame, person, x, y"
        person, line = rows.values[broken[0], 1], int(rows.lines[broken[0]])
        raise file_error(path, f"person {person:g} {cause}", line)
    order = np.lexsort((rows.values[:, 0], rows.values[:, 1]))
    values, lines = rows.values[order], rows.lines[order]
    changes = np.abs(np.diff(values[:, :4], axis=0)) > 1e-9
    repeated = ~changes[:, :2].any(axis=1)
    if len(clashes := np.flatnonzero(repeated & changes.any(axis=1))):
        (frame, person), earlier = values[clashes[0], :2], lines[clashes[0]]
        cause = f"person {person:g} is somewhere else in frame {frame:g}, on line {earlier}"
        raise file_error(path, cause, int(lines[clashes[0] + 1]))
    kept = np.concatenate([[True], ~repeated])
    return rows._replace(values=values[kept], lines=lines[kept])


def _implied_rate(
    rows: Rows, joined: NDArray[np.bool_], per_frame: NDArray[np.float64]
) -> float | None:
    """The frame rate at which the positions agree with the file's own velocities, if it has any."""
    if rows.values.shape[1] == 4:
        return None
    speeds = np.hypot(*rows.values[:-1, 4:][joined].T)
    moving = (speeds > SLOWEST_TENTH) & (per_frame > 1e-12)
    return float(np.median(speeds[moving] / per_frame[moving])) if moving.any() else None


def _frame_rate(
    path: AnyPath, fps: float | None, stated: float | None, implied: float | None
) -> float:
    if fps is None:
        if stated:
            return stated
        hint = "" if implied is None else f". Its velocities suggest {implied:.3g}"
        raise file_error(
            path,
            "does not state its frame rate. Give --fps, in frame numbers per second: "
            f"{USUAL_RATES}{hint}",
        )
    if implied and not math.isclose(fps, implied, rel_tol=RATE_TOLERANCE):
        raise file_error(
            path, f"its velocities need a frame rate of about {implied:.3g}, not --fps {fps:g}"
        )
    if stated and not math.isclose(fps, stated, rel_tol=1e-3):
        warnings.warn(f"{path}: --fps {fps:g} replaces the file's own {stated:g}", stacklevel=3)
    return fps


def _check_speeds(path: AnyPath, fps: float, speeds: NDArray[np.float64], is_stated: bool) -> None:
    """A file that states its frame rate may show a jam or a run, and only draws a warning."""
    moving = speeds[speeds > 0]
    if len(moving) == 0:
        return
    median, brisk = np.median(speeds), np.quantile(moving, 0.9)
    if median <= FASTEST_MEDIAN and brisk >= SLOWEST_TENTH:
        return
    doubt = file_error(
        path,
        f"the median walking speed would be {median:.3g} m/s, where about 1.3 is usual. "
        f"Check the frame rate (--fps is {fps:g}; it is {USUAL_RATES}), that positions are in "
        "metres and not centimetres or pixels, and the column order: frame, person, x, y",
    )
    if not is_stated or median > SPRINT:
        raise doubt
    warnings.warn(str(doubt), stacklevel=3)
