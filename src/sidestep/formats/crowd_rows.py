"""The rows of a recorded crowd: a table of numbers, or TrajNet++'s JSON lines."""

import csv
import json
import math
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidestep.core.errors import file_error
from sidestep.core.files import AnyPath
from sidestep.formats.letters import Lines

MAX_LINE = 10_000  # characters
MAX_VALUE = 1e15
NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
# A comment or a Markdown fence, but not a row that begins with a spreadsheet's #N/A or #DIV/0!.
REMARK = re.compile(r"\s*(%|//|```|#(?!N/A|[A-Z/0]+[!?]|#+[,;\t]))")
COLUMN_NAMES = (  # as they stand in a header, without punctuation or a unit
    re.compile(r"f|fr|frames?(id|no|nr|num|number|idx|index)?|t|time(stamp|step)?|step"),
    re.compile(r"p|pid|id|(ped|pedestrian|person|agent|track|object|obj)(id|no|nr|number)?"),
    re.compile(r"(pos|position|p)?x(pos|position|m)?"),
    re.compile(r"(pos|position|p)?y(pos|position|m)?"),
)
# By the number of columns: frame, person, x and y, and in obsmat.txt also vx and vy.
LAYOUTS = {4: (0, 1, 2, 3), 8: (0, 1, 2, 4, 5, 7)}


class Rows(NamedTuple):
    values: NDArray[np.float64]  # frame, person, x, y; then vx and vy, if the file has them
    lines: NDArray[np.int64]
    samples_per_second: float | None = None


def parse_table(path: AnyPath, lines: Lines) -> Rows:
    lines = [(number, line) for number, line in lines if not _is_empty(path, number, line)]
    first = next((index for index, (_, line) in enumerate(lines) if _is_data(line)), None)
    if first is None:
        raise file_error(path, "holds no rows of numbers: frame, person, x, y")
    separator = _separator(lines[first][1])
    header = _split(lines[first - 1][1].lstrip("#% "), separator) if first else []
    body = [(number, line) for number, line in lines[first:] if not REMARK.match(line)]
    columns, width = _layout(path, header, body[0][0], _split(body[0][1], separator))
    values = np.empty((len(body), len(columns)))
    for index, (number, line) in enumerate(body):
        fields = _split(line, separator)
        if not max(columns) < len(fields) <= width:
            raise file_error(path, f"expected {width} columns, but found {len(fields)}", number)
        values[index] = [_number(path, number, fields[column]) for column in columns]
    return Rows(values, np.array([number for number, _ in body]))


def _is_empty(path: AnyPath, number: int, line: str) -> bool:
    if len(line) > MAX_LINE:
        raise file_error(path, f"the line is longer than {MAX_LINE} characters", number)
    return not line.replace('"', "").replace(",", "").replace(";", "").strip()


def _is_data(line: str) -> bool:
    """Half numbers is enough: a faulty first row must be reported, not skipped as a title."""
    fields = _split(line, _separator(line))
    numbers = sum(bool(NUMBER.fullmatch(field)) for field in fields)
    return not REMARK.match(line) and numbers >= max(2, len(fields) / 2)


def _separator(line: str) -> str | None:
    """None stands for any white space, between numbers that may have decimal commas."""
    for mark in ";|":
        if mark in line:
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
    path: AnyPath, header: list[str], number: int, row: list[str]
) -> tuple[tuple[int, ...], int]:
    """Which columns to read, and how many there are. A header's names outrank the usual order."""
    names = [re.sub(r"[(\[].*|[\W_]", "", name.lower()) for name in header]
    found = [
        [at for at, name in enumerate(names) if wanted.fullmatch(name)] for wanted in COLUMN_NAMES
    ]
    if len(header) >= len(row) and all(found):
        for matches in found[1:]:
            if len(matches) > 1:
                twins = " and ".join(repr(header[at]) for at in matches)
                raise file_error(path, f"{twins} name the same thing; remove one", number - 1)
        found[0].sort(key=lambda at: not names[at].startswith("f"))  # a frame before a time
        return tuple(matches[0] for matches in found), len(header)
    indent = next(at for at, field in enumerate(row) if field)  # a spreadsheet's empty columns
    if len(row) - indent not in LAYOUTS:
        raise file_error(
            path,
            f"found {len(row) - indent} columns. Expected 4 (frame, person, x, y, in metres), "
            "the 8 of obsmat.txt, or a header that names frame, id, x and y",
            number,
        )
    columns = tuple(indent + column for column in LAYOUTS[len(row) - indent])
    for matches, column in zip(found, columns, strict=False):
        if len(header) == len(row) and matches and column not in matches:
            cause = "the header has an unusual order, so it must name all of frame, id, x and y"
            raise file_error(path, cause, number - 1)
    return columns, len(row)


def _number(path: AnyPath, line: int, field: str) -> float:
    field = field.replace("\N{MINUS SIGN}", "-")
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
                stated = _number(path, number, str(scene["fps"]))
                if stated <= 0 or rate not in (None, stated):
                    raise file_error(path, "fps must be positive, and alike in all scenes", number)
                rate = stated
            continue
        track = entry.get("track")
        if not isinstance(track, dict) or not track.keys() >= set("fpxy"):
            raise file_error(path, 'expected a "scene", or a "track" with f, p, x and y', number)
        if track.get("prediction_number") is None:  # the others are a model's forecasts
            values.append([_number(path, number, str(track[key])) for key in "fpxy"])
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
