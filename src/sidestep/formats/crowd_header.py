"""What the lines above a recording's table say: its columns, their units and the frame rate."""

import re
from typing import NamedTuple

from sidestep.core.errors import file_error
from sidestep.core.files import AnyPath
from sidestep.formats.letters import Lines

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
UNITS = {  # by their symbols
    "m": r"m|met(er|re)s?",
    "cm": r"cm|centimet(er|re)s?",
    "mm": r"mm|millimet(er|re)s?",
    "ft": r"ft|feet",
    "px": r"px|pix(els?)?",
    "s": r"s|secs?|seconds?",
    "ms": r"ms|msecs?|milliseconds?",
    "us": r"us",
    "ns": r"ns",
}

_SERIAL = "(id|no|nr|num|number|idx|index)?"
_WALKER = "ped|pedestrian|pers|person|human|agent|track|traj|trajectory|object|obj|particle"
FRAME = re.compile(rf"f|fr|frames?{_SERIAL}")
TIME = re.compile(r"t|time(stamp|step)?|step")
PERSON = re.compile(rf"p|pid|id|({_WALKER}){_SERIAL}")
AXES = {axis: re.compile(rf"(pos|position|p)?{axis}(pos|position|m)?") for axis in "xy"}
NOT_A_PLACE = re.compile(r"[va]|vel.*|speed|acc.*|dir.*|std|var|err.*|min|max")

_RATE = r"(\d{1,9}(?:[.,]\d+)?)"
FRAME_RATE = re.compile(
    rf"{_RATE} ?(?:fps|frames per second|frames/s)\b(?!\s*[:=])"
    rf"|\b(?:frame[ _-]?rate|fps|frames per second)(?: ?[(\[]\w+[)\]])?[\s:=,;\"]*{_RATE}",
    re.I,
)
LENGTH_UNIT = re.compile(r"\bunits?\W+(\w+)|\b(?:x|coordinates?|positions?)\b.*?\bin (\w+)", re.I)


class Name(NamedTuple):
    """A column's name in lower case: `PosX [cm]` has the words `pos` and `x`, and the unit `cm`."""

    words: list[str]
    unit: str | None

    def is_like(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.fullmatch("".join(self.words)))


def parse_name(text: str) -> Name:
    stem, *remark = re.split(r"[(\[/]", text, maxsplit=1)
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stem).lower())
    if remark:
        return Name(words, _unit(remark[0].strip(" )]").removeprefix("in ")))
    if len(words) > 1 and (unit := _unit(words[-1])):
        return Name(words[:-1], unit)
    return Name(words, None)


def find_columns(names: list[Name]) -> list[list[int]]:
    """The columns that may be the frame or else the time, the person, x and y."""
    frames, times, people = (columns_like(names, pattern) for pattern in (FRAME, TIME, PERSON))
    places = (columns_like(names, AXES[axis]) or _mentioning(names, axis) for axis in "xy")
    return [(frames or times)[:1], people, *places]


def columns_like(names: list[Name], pattern: re.Pattern[str]) -> list[int]:
    return [at for at, name in enumerate(names) if name.is_like(pattern)]


def stated_frame_rate(path: AnyPath, preamble: Lines) -> float | None:
    for number, line in preamble:
        if found := FRAME_RATE.search(line):
            rate = float((found[1] or found[2]).replace(",", "."))
            if rate < 1e-3:
                raise file_error(path, "the frame rate must be above 0", number)
            return rate
    return None


def metres_per_unit(path: AnyPath, preamble: Lines, axes: list[Name]) -> list[float]:
    """For x and y. A unit in a column's name outranks one in a remark, and the default is 1."""
    remarks = (LENGTH_UNIT.search(line[:200]) for _, line in preamble)
    stated = [axis.unit for axis in axes] + [_unit(it[1] or it[2]) for it in remarks if it]
    unit = next((unit for unit in stated if unit in METRES or unit == "px"), "m")
    if unit == "px":
        raise file_error(path, "its positions are in pixels. Convert them to metres")
    return [METRES.get(axis.unit or unit, METRES[unit]) for axis in axes]


def _mentioning(names: list[Name], axis: str) -> list[int]:
    """Columns such as `x_est` or `worldX`, but not `x_velocity`."""
    return [
        at
        for at, name in enumerate(names)
        if axis in name.words and not any(map(NOT_A_PLACE.fullmatch, name.words))
    ]


def _unit(word: str) -> str | None:
    return next((unit for unit, spelt in UNITS.items() if re.fullmatch(spelt, word, re.I)), None)
