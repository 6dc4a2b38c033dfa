"""Versioned `.npz` files of plain arrays, with a header in JSON. Nothing is ever unpickled."""

import io
import json
import math
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError, file_error
from sidestep.core.files import AnyPath, as_path, atomic_write, read_bytes

MAX_HEADER_BYTES = 2**22
# The zip file fails in one of these ways, or NumPy does, as it reads an array's header as Python.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, TokenError)
_MISFITS = (AttributeError, KeyError, OverflowError, TypeError, ValueError)


class Saveable(ABC):
    """An object that is kept as an archive: in a file, or as bytes within a user's own file."""

    @abstractmethod
    def to_bytes(self) -> bytes:
        """What `save` would write."""

    def save(self, path: AnyPath) -> None:
        """Write it to an `.npz` file, atomically."""
        data = self.to_bytes()
        with atomic_write(path) as file:
            file.write(data)

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """Open a file that `save` wrote, in this release or an earlier one."""
        return cls._read(as_path(path))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """As `load`, from what `to_bytes` gave."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise SidestepError(
                f"expected the bytes of a saved {cls.__name__.lower()}, not {type(data).__name__}"
            )
        return cls._read(bytes(data))

    @classmethod
    @abstractmethod
    def _read(cls, source: Path | bytes) -> Self: ...


class Archive:
    def __init__(self, members: zipfile.ZipFile) -> None:
        self._members = members
        self.header = json.loads(
            self.array("header", np.uint8, (MAX_HEADER_BYTES,), True).tobytes()
        )

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._members.namelist()

    def array(
        self, name: str, dtype: DTypeLike, shape: tuple[int, ...], or_shorter: bool = False
    ) -> NDArray[Any]:
        """An array whose type and shape are checked before anything is allocated for it."""
        with self._members.open(f"{name}.npy") as member:
            np.lib.format.read_magic(member)
            found, fortran_order, kind = np.lib.format.read_array_header_1_0(member)
            if or_shorter and found and 0 <= found[0] <= shape[0]:
                shape = (found[0], *shape[1:])
            if fortran_order or kind != dtype or found != shape:
                raise SidestepError(f"is inconsistent: {name} has the wrong type or shape")
            size = math.prod(shape) * kind.itemsize
            data = member.read(size + 1)  # reaching the end is what verifies the checksum
            return np.frombuffer(data, kind).reshape(shape)


def pack_archive(header: Mapping[str, Any], arrays: Mapping[str, Any]) -> bytes:
    plain: dict[str, Any] = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    text, packed = np.frombuffer(json.dumps(header).encode(), np.uint8), io.BytesIO()
    np.savez_compressed(packed, header=text, **plain)
    return packed.getvalue()


def write_archive(path: AnyPath, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    with atomic_write(path) as file:
        file.write(pack_archive(header, arrays))


@contextmanager
def read_archive(
    source: AnyPath | bytes, kind: str, newest: int, described: str
) -> Iterator[Archive]:
    """Open a file of a format, or its bytes. Whatever proves wrong is an error that names it."""
    path = "the saved data" if isinstance(source, bytes) else source
    content = source if isinstance(source, bytes) else read_bytes(source)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as members:
            archive = Archive(members)
            if archive.header["format"] != kind:
                raise SidestepError(f"is not {described}")
            require_version(archive.header["version"], newest, "format")
            yield archive
    except SidestepError as error:
        raise file_error(path, str(error)) from None
    except (*_DAMAGE, *_MISFITS) as error:
        raise file_error(path, f"is damaged, or is not {described} ({error})") from None


def require_version(version: Any, newest: int, name: str) -> None:
    if checks.whole_number(version, f"its {name} version", 1, 2**31) > newest:
        raise SidestepError(
            f"has {name} version {version}, but this Sidestep reads up to {newest}: upgrade it"
        )
