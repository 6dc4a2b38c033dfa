"""Reading and writing whole files, with errors that name them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sidestep.core.errors import SidestepError, file_error
from sidestep.core.limits import MAX_FILE_BYTES, MAX_LINES

AnyPath = str | os.PathLike[str]


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise SidestepError(f"expected the path of a file, not {path!r}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for a file named ~draft)


def read_bytes(path: AnyPath) -> bytes:
    try:
        with as_path(path).open("rb") as file:
            too_long = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
            content = b"" if too_long else file.read(MAX_FILE_BYTES + 1)  # a pipe has no size
    except OSError as error:
        raise file_error(path, f"cannot be read: {error.strerror}") from None
    if too_long or len(content) > MAX_FILE_BYTES:
        raise file_error(path, f"is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    return content


def read_text(path: AnyPath) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise file_error(path, "is not UTF-8 text; save it as UTF-8", line) from None


def read_lines(path: AnyPath) -> list[tuple[int, str]]:
    """Each line's number, and its text without trailing white space.

    Blank lines are left out, and so are the fences of a block that was copied from Markdown.
    """
    lines = read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n", MAX_LINES)
    if len(lines) > MAX_LINES and lines[-1]:
        raise file_error(path, f"is longer than the limit of {MAX_LINES:,} lines")
    trimmed = enumerate(map(str.rstrip, lines), 1)
    return [(number, line) for number, line in trimmed if line and not line.startswith("```")]


@contextmanager
def atomic_write(path: AnyPath) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is complete."""
    try:
        target = Path(os.path.realpath(as_path(path)))  # `resolve` has its own error for a loop
        if target.exists() and not target.is_file():
            raise file_error(path, "cannot be written: it is not a regular file")
        draft = target.with_name(f".sidestep-{os.urandom(6).hex()}.part")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)  # a private file stays private
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise file_error(path, f"cannot be written: {error.strerror}") from None


def make_folder(path: AnyPath) -> None:
    try:
        as_path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error(path, f"cannot be made a folder: {error.strerror}") from None


def check_writable(path: AnyPath) -> None:
    """Refuse a file that cannot be written, before the work that would fill it."""
    target = as_path(path).absolute()
    if os.path.isdir(target):  # noqa: PTH112
        raise file_error(path, "cannot be written: it is a folder")
    nearest = next(folder for folder in target.parents if os.path.lexists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise file_error(path, f"cannot be written: {nearest} is not a writable folder")


def write_text(path: AnyPath, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())
