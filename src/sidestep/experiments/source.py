"""The text of an experiment, and errors that point into it."""

import re
import reprlib
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from sidestep.core.errors import SidestepError, file_error
from sidestep.core.files import AnyPath, as_path, read_text

MAX_CHARACTERS = 1_000_000
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class Source(NamedTuple):
    document: Mapping[str, Any]
    folder: Path  # files that the document names are found from here
    name: str = "experiment"
    text: str = ""

    @contextmanager
    def blame(self, *keys: str) -> Iterator[None]:
        """Name the file, the line and the table of `keys` in any error that the block raises."""
        try:
            yield
        except SidestepError as error:
            table = f"in [{keys[0]}.{keys[1]}], " if len(keys) > 1 else ""
            raise file_error(self.name, f"{table}{error}", self._line_of(keys)) from error.__cause__

    def _line_of(self, keys: tuple[str, ...]) -> int | None:
        """The TOML parser keeps no positions, so look for each key after the one before it."""
        text, place, found = re.sub(r"(?m)^[ \t]*#.*$", "", self.text), 0, False
        for key in keys:
            pattern = rf"""(?m)(?:^|[\[.{{,])[ \t]*["']?{re.escape(key)}(?=["']?[ \t]*[=.\]])"""
            if match := re.compile(pattern).search(text, place):
                place, found = match.end(), True
        return text.count("\n", 0, place) + 1 if found else None


def read_source(experiment: AnyPath | Mapping[str, Any]) -> Source:
    """From a TOML file, or from the dictionary that one would hold."""
    if isinstance(experiment, Mapping):
        return Source(experiment, Path.cwd())
    path = as_path(experiment)
    text = read_text(path)
    if len(text) > MAX_CHARACTERS:
        raise file_error(path, f"is longer than the limit of {MAX_CHARACTERS:,} characters")
    try:
        return Source(tomllib.loads(text), path.resolve().parent, str(path), text)
    except ValueError as error:
        raise file_error(path, f"is not valid TOML: {error}") from None
    except RecursionError:
        raise file_error(path, "is nested too deeply") from None


def as_name(value: Any, what: str) -> str:
    """Text that a user chose, and that must fit on one line of a table or a command."""
    if not isinstance(value, str) or not value.strip() or _UNPRINTABLE.search(value):
        raise SidestepError(f"{what} must be one line of text, not {reprlib.repr(value)}")
    return value
