"""The rows of a recorded crowd: a table of numbers, or TrajNet++'s JSON lines."""

import contextlib
import csv
import json
import math
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidestep.core.errors import file_error
from sidestep.core.files import AnyPath
from sidestep.formats import crowd_header
from sidestep.formats.crowd_header import SECONDS, TIME, Name
from sidestep.formats.letters import Lines

MAX_LINE = 10_000  # characters
MAX_VALUE = 1e19  # a Unix time in nanoseconds fits
MAX_PREAMBLE = 100  # lines above the table that are searched for its header
TRACK_KEYS = frozenset("fpxy")
MISSING = "?"  # TrajNet's mark for a position withheld
NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
# A comment, but not a row that begins with a spreadsheet's #N/A or #DIV/0!.
REMARK = re.compile(r"\s*(%|//|#(?!N/A|[A-Z/0]+[!?]|#+[,;\t]))")
# By the number of columns: frame, person, x and y, and in obsmat.txt also vx and vy.
LAYOUTS = {4: (0, 1, 2, 3), 8: (0, 1, 2, 4, 5, 7)}


class Rows(NamedTuple):
    values: NDArray[np.float64]  # frame, person, x, y; then vx and vy, if the file has them
    lines: NDArray[np.int64]
    samples_per_second: float | None = None
    fps: float | None = None  # frame numbers per second, if the file says


class Layout(NamedTuple):
    columns: tuple[int, ...]  # of `Rows.values`
    names: list[Name]  # of all the columns; without words if there is no header


def parse_table(path: AnyPath, lines: Lines) -> Rows:
    lines = [(number, line) for number, line in lines if not _is_empty(path, number, line)]
    first = next((index for index, (_, line) in enumerate(lines) if _is_data(line)), None)
    if first is None:
        raise file_error(path, "holds no rows of numbers: frame, person, x, y")
    separator, preamble = _separator(lines[first][1]), lines[:first][-MAX_PREAMBLE:]
    body = [(number, line) for number, line in lines[first:] if not REMARK.match(line)]
    columns, names = _layout(path, preamble, body[0], separator)
    values = _read_columns(path, body, separator, columns, len(names))
    values[:, 2:4] *= crowd_header.metres_per_unit(path, preamble, [names[c] for c in columns[2:4]])
    fps = crowd_header.stated_frame_rate(path, preamble)
    for clock in crowd_header.columns_like(names, TIME):
        if (unit := names[clock].unit) in SECONDS:
            span = np.ptp(_read_columns(path, body, separator, (clock,), len(names)))
            fps = float(np.ptp(values[:, 0]) / span / SECONDS[unit]) if span else fps
    is_known = ~np.isnan(values[:, 2:4]).any(axis=1)
    if not is_known.any():
        raise file_error(path, f"every position is missing ({MISSING})")
    return Rows(values[is_known], np.array([number for number, _ in body])[is_known], fps=fps)


def _read_columns(
    path: AnyPath, body: Lines, separator: str | None, columns: tuple[int, ...], width: int
) -> NDArray[np.float64]:
    """A row for each line. A missing position is NaN."""
    unread: dict[Any, Any] = dict.fromkeys({*range(width)} - {*columns}, len)  # any text will do
    with contextlib.suppress(ValueError):  # NumPy is much faster, but takes only plain numbers
        texts = [line for _, line in body]
        table = np.loadtxt(texts, comments=None, delimiter=separator, converters=unread, ndmin=2)
        if table.shape[1] == width and (np.abs(table) <= MAX_VALUE).all():
            return table[:, columns]
    rows = []
    for number, line in body:
        fields = _split(line, separator)
        if not max(columns) < len(fields) <= width:
            raise file_error(path, f"expected {width} columns, but found {len(fields)}", number)
        rows.append(
            [
                math.nan if at >= 2 and fields[c] == MISSING else _number(path, number, fields[c])
                for at, c in enumerate(columns)
            ]
        )
    return np.array(rows)


def _is_empty(path: AnyPath, number: int, line: str) -> bool:
    if len(line) > MAX_LINE:
        raise file_error(path, f"the line is longer than {MAX_LINE} characters", number)
    return not line.strip('",; \t\xa0')


def _is_data(line: str) -> bool:
    """Half numbers is enough: a faulty first row must be reported, not skipped as a title."""
    separator = _separator(line)
    fields = _split(line, separator)
    enough = min(4, len(fields) / 2) if separator else len(fields) / 2  # the rest may be labels
    return not REMARK.match(line) and _count_numbers(fields) >= max(2, enough)


def _count_numbers(fields: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(field)) or field == MISSING for field in fields)


def _separator(line: str) -> str | None:
    """None stands for any white space, between numbers that may have decimal commas."""
    for mark in ";|":
        if mark in line and _count_numbers(_split(line, mark)) >= _count_numbers(line.split(",")):
            return mark
    words = line.replace('"', "").split()
    if "," in line and not (len(words) > 3 and all(map(NUMBER.fullmatch, words))):
        return ","
    return "\t" if "\t" in line.strip() and " " not in line else None


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None or separator not in line:
        fields = line.split()
    elif '"' in line:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        fields = line.split(separator)
    fields = [field.strip().strip("\"'") for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _layout(
    path: AnyPath, preamble: Lines, first: tuple[int, str], separator: str | None
) -> Layout:
    """A header's names outrank the usual order. Remarks may stand between it and the table."""
    row = _split(first[1], separator)
    headers = [(number, _split_header(line, separator)) for number, line in reversed(preamble)]
    for distance, (number, header) in enumerate(headers):
        names = list(map(crowd_header.parse_name, header))
        found = crowd_header.find_columns(names)
        if all(found) and (len(header) == len(row) or (len(header) > len(row) and distance == 0)):
            for matches in found:
                if len(matches) > 1:
                    twins = " and ".join(repr(header[at]) for at in matches)
                    raise file_error(path, f"{twins} name the same thing; remove one", number)
            return Layout(tuple(matches[0] for matches in found), names)

    indent = next(at for at, field in enumerate(row) if field)  # a spreadsheet's empty columns
    if len(row) - indent not in LAYOUTS:
        raise file_error(
            path,
            f"found {len(row) - indent} columns. Expected 4 (frame, person, x, y, in metres), "
            "the 8 of obsmat.txt, or a header that names them, such as '# id frame x/cm y/cm z/cm'",
            first[0],
        )
    columns = tuple(indent + column for column in LAYOUTS[len(row) - indent])
    number, header = (
        headers[0] if headers and len(headers[0][1]) == len(row) else (0, [""] * len(row))
    )
    names = list(map(crowd_header.parse_name, header))
    for matches, column in zip(crowd_header.find_columns(names), columns, strict=False):
        if matches and column not in matches:
            cause = "the header has an unusual order, so it must name all of frame, id, x and y"
            raise file_error(path, cause, number)
    return Layout(columns, names)


def _split_header(line: str, separator: str | None) -> list[str]:
    """Without a label such as `# Columns:`, and with a unit joined to its name, as in `x (m)`."""
    line = re.sub(r"^[#%/ ]*(?:[a-z ]+:)?", "", line, flags=re.I)
    line = re.sub(r" +(?=[(\[/])|(?<=/) +", "", line)
    return _split(line, separator if separator and separator in line else _separator(line))


def _number(path: AnyPath, line: int, field: Any) -> float:
    if type(field) in (int, float) and abs(field) <= MAX_VALUE:
        return float(field)
    field = str(field).replace("\N{MINUS SIGN}", "-")
    value = float(field.replace(",", ".")) if NUMBER.fullmatch(field) else math.inf
    if abs(value) > MAX_VALUE:
        raise file_error(path, f"expected a number, not {field[:40]!r}", line)
    return value


def parse_ndjson(path: AnyPath, lines: Lines) -> Rows:
    values, numbers, rate = [], [], None
    for number, line in lines:
        if REMARK.match(line):
            continue
        entry = _json_object(path, number, line)
        if "scene" in entry:
            scene = entry["scene"]
            if isinstance(scene, dict) and scene.get("fps") is not None:
                stated = _number(path, number, scene["fps"])
                if stated <= 0 or rate not in (None, stated):
                    raise file_error(path, "fps must be positive, and alike in all scenes", number)
                rate = stated
            continue
        track = entry.get("track")
        if not isinstance(track, dict) or not track.keys() >= TRACK_KEYS:
            raise file_error(path, 'expected a "scene", or a "track" with f, p, x and y', number)
        is_forecast = track.get("prediction_number") is not None
        if not is_forecast and MISSING not in (track["x"], track["y"]):
            values.append([_number(path, number, track[key]) for key in "fpxy"])
            numbers.append(number)
    if not values:
        raise file_error(path, "holds no tracks")
    return Rows(np.array(values), np.array(numbers), rate)


def _json_object(path: AnyPath, number: int, line: str) -> dict[str, Any]:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        entry = None
    if not isinstance(entry, dict):
        raise file_error(path, "expected one JSON object on each line", number)
    return entry
