"""Named tuples that are converted for kernels once, and not at every call.

Numba takes about 50 microseconds to type and unpack an agent's arrays, far more than a step.
Kernels change those arrays only in place, so their addresses can be unpacked once and kept.
"""

from collections.abc import Iterator
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import NativeValue, intrinsic, register_model, unbox

from sidestep.core.compiled import Array, Interpreted, kernel
from sidestep.core.lowering import WholeTupleModel

Parts = TypeVar("Parts", bound=tuple[Any, ...])
WORDS = 2048  # room for the addresses and shapes of about 200 arrays


def pin(parts: Parts) -> Parts:
    """A stand-in with the same fields. A tuple with a plain-Python part is left as it is."""
    if numba.config.DISABLE_JIT or any(isinstance(part, Interpreted) for part in parts):
        return parts
    return cast(Parts, Pinned(parts))


class Pinned:
    def __init__(self, parts: Any) -> None:
        vars(self).update(parts._asdict(), _fields=parts._fields)
        self._parts, self._native = parts, np.zeros(WORDS, np.int64)
        _keep(parts, self._native)
        self._address = self._native.ctypes.data
        self._numba_type_ = _PinnedType(numba.typeof(parts).types, type(parts))

    def __iter__(self) -> Iterator[Any]:
        yield from self._parts

    def __reduce__(self) -> tuple[Any, ...]:
        return pin, (self._parts,)  # a copy has addresses of its own


class _PinnedType(numba.types.NamedTuple):  # type: ignore[misc]
    """Inside a kernel it is the named tuple itself."""

    def __init__(self, *description: Any) -> None:
        super().__init__(*description)
        self.name: str = f"Pinned{self.name}"


register_model(_PinnedType)(WholeTupleModel)


@unbox(_PinnedType)  # type: ignore[untyped-decorator]
def _unbox(kind: Any, pinned: Any, c: Any) -> Any:
    number = c.pyapi.object_getattr_string(pinned, "_address")
    address = c.pyapi.long_as_voidptr(number)
    c.pyapi.decref(number)
    pointer = c.builder.bitcast(address, c.context.get_value_type(kind).as_pointer())
    return NativeValue(c.builder.load(pointer))


@intrinsic  # type: ignore[untyped-decorator]
def _store(_: Any, parts: Any, native: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        assert context.get_abi_sizeof(values[0].type) <= 8 * WORDS
        data = context.make_array(native)(context, builder, values[1]).data
        builder.store(values[0], builder.bitcast(data, values[0].type.as_pointer()))
        return context.get_dummy_value()

    return numba.types.none(parts, native), generate


@kernel
def _keep(parts: Any, native: Array) -> None:
    _store(parts, native)
