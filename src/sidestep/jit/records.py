"""Records: named fields that a kernel changes in place, declared once for NumPy and for mypy.

    class Mover(Record):
        cell: Int32
        chances: Annotated[Array, np.float32, MOVE_COUNT]

`Mover.new(cell=3)` is one NumPy record and `Mover.zeros(50)` is an array of them. Neither is an
instance of the class, which only describes them, so a misspelt field fails the type check.
"""

import copyreg
import operator
from collections.abc import Iterator
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    Self,
    TypeVar,
    cast,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

import numpy as np

from sidestep.jit import memory

# A plain `int` or `float` field has 64 bits.
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
UInt8 = Annotated[int, np.uint8]
UInt32 = Annotated[int, np.uint32]
Float32 = Annotated[float, np.float32]

Row = TypeVar("Row", bound="Record", covariant=True)


class Fields(np.void):  # type: ignore[misc]  # as np.record does
    """The type of every lone record. Its properties are six times as quick as `np.record`'s."""

    __slots__ = ()


class Record:
    """A field is a number, another record, or an array annotated with its element and shape."""

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        fields = [(name, _dtype_of(hint)) for name, hint in hints.items() if name != "dtype"]
        if hidden := [name for name, _ in fields if hasattr(np.void, name)]:
            raise TypeError(f"NumPy's own attributes would hide the fields {hidden}")
        for name, _ in fields:
            setattr(Fields, name, _field(name))
        cls.dtype = np.dtype((Fields, np.dtype(fields, align=True)))

    @classmethod
    def new(cls, **values: Any) -> Self:
        """One record, with zeros in the fields that are not given."""
        record = np.zeros(1, cls.dtype)[0]
        for name, value in values.items():
            record[name] = value
        return cast(Self, record)

    @classmethod
    def zeros(cls, shape: int | tuple[int, ...]) -> "Rows[Self]":
        """An array of zeroed records."""
        return cast("Rows[Self]", np.zeros(shape, cls.dtype))

    @classmethod
    def array(cls, rows: list[tuple[Any, ...]]) -> "Rows[Self]":
        """An array with a record for each tuple of fields."""
        return cast("Rows[Self]", np.array(rows, cls.dtype))

    @classmethod
    def lazy_zeros(cls, count: int) -> "Rows[Self]":
        """The same, taking memory only as it is written."""
        return cast("Rows[Self]", memory.lazy_zeros(count, cls.dtype))

    if TYPE_CHECKING:

        def item(self) -> tuple[Any, ...]: ...


class Rows(np.ndarray[Any, Any], Generic[Row]):
    """How an array of records is annotated."""

    if TYPE_CHECKING:

        @overload  # type: ignore[override, no-overload-impl]
        def __getitem__(self, key: int | tuple[int, int]) -> Row: ...
        @overload
        def __getitem__(self, key: slice) -> Self: ...
        @overload
        def __getitem__(self, key: Any) -> Any: ...

        def __iter__(self) -> Iterator[Row]: ...  # type: ignore[override]


def resized(rows: Rows[Row], shape: int | tuple[int, ...]) -> Rows[Row]:
    return cast(Rows[Row], np.resize(rows, shape))


def _field(name: str) -> property:
    return property(operator.itemgetter(name), lambda row, value: row.__setitem__(name, value))


def _reduce(record: Fields) -> tuple[Any, ...]:
    """NumPy unpickles a lone record as one that ignores writes, so send it as an array's row."""
    return operator.getitem, (np.array([record]), 0)


copyreg.pickle(Fields, _reduce)


def _dtype_of(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        kind, *details = get_args(hint)
        element = get_args(kind)[0] if get_origin(kind) is Rows else details.pop(0)
        return np.dtype((_dtype_of(element), tuple(details)))
    return hint.dtype if issubclass(hint, Record) else np.dtype({int: np.int64}.get(hint, hint))
