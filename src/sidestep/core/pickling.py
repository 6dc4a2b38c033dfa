"""Exact and compact copies of objects whose arrays are as large as a map, but mostly zeros."""

import zlib
from typing import Any

import numpy as np

from sidestep.core.copying import CopiesDeeply
from sidestep.jit.kernels import Array
from sidestep.jit.memory import lazy_zeros

PAGE = 4096  # bytes


class PicklesCompactly(CopiesDeeply):
    """Of the arrays among its attributes and their tuples, only written pages are copied."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: _packed(value) for name, value in vars(self).items()}


def _packed(value: Any) -> Any:
    """What to pickle in place of a value. It is unpickled as the value itself."""
    if type(value) is tuple:
        return tuple(map(_packed, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(_packed, value))
    is_plain = type(value) is np.ndarray and not value.dtype.hasobject
    return _Pages(value) if is_plain and value.nbytes > PAGE else value


class _Pages:
    """Stands for an array in a pickle, and comes out of it as that array."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __reduce__(self) -> tuple[Any, ...]:
        pages, rest = _split(np.ascontiguousarray(self._array))
        written = np.flatnonzero(pages.max(axis=1))
        content = zlib.compress(pages[written].tobytes(), 1)
        return _unpacked, (self._array.shape, self._array.dtype, written, content, rest.tobytes())


def _unpacked(
    shape: tuple[int, ...], dtype: np.dtype[Any], written: Array, content: bytes, last: bytes
) -> Array:
    array = lazy_zeros(int(np.prod(shape)), dtype).reshape(shape)
    pages, rest = _split(array)
    pages[written] = np.frombuffer(zlib.decompress(content), np.uint8).reshape(-1, PAGE)
    rest[:] = np.frombuffer(last, np.uint8)
    return array


def _split(array: Array) -> tuple[Array, Array]:
    """An array's bytes, as whole pages and the rest."""
    data = array.reshape(-1).view(np.uint8)
    whole = len(data) - len(data) % PAGE
    return data[:whole].reshape(-1, PAGE), data[whole:]
