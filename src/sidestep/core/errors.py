"""Errors that a user can cause."""

from os import PathLike


class SidestepError(Exception):
    """Bad input, or a request that cannot be met. The message names the cause."""


class Unreachable(SidestepError):
    """The walls, as last seen, leave no way to the goal."""


def file_error(path: str | PathLike[str], cause: str, line: int | None = None) -> SidestepError:
    """An error that names the file and, counting from 1, the line."""
    place = f"{path}" if line is None else f"{path}, line {line}"
    return SidestepError(f"{place}: {cause}")
