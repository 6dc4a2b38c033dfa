"""`sidestep.Value`: the default avoider's trained networks, and their file."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from sidestep.avoid.deep.network import Network
from sidestep.core.archives import Archive, Saveable, pack_archive, read_archive
from sidestep.core.errors import SidestepError
from sidestep.core.files import AnyPath
from sidestep.jit.kernels import Array

FORMAT, VERSION = "sidestep-value", 1
SYSTEMS = ("strict", "soft")  # each has a network; the second serves `priority` too
SHIPPED = Path(__file__).with_name("value.npz")


@dataclass(frozen=True, eq=False)
class Value(Saveable):
    """What `sidestep train` makes. Give it, or its file's path, to a `Navigator` as `value`.

    Attributes:
        networks: A Network.dtype for each of SYSTEMS.
        training: How it was made.
    """

    networks: Array
    training: Mapping[str, Any]

    @classmethod
    def _read(cls, source: Path | bytes) -> Self:
        with read_archive(source, FORMAT, VERSION, "a file from `sidestep train`") as archive:
            return cls.from_archive(archive, archive.header["training"])

    def to_bytes(self) -> bytes:
        header = {"format": FORMAT, "version": VERSION, "training": self.training}
        return pack_archive(header, self.arrays())

    def arrays(self) -> dict[str, Array]:
        """The weights as they are stored, in half precision."""
        return {
            f"value.{name}": self.networks[name].astype(np.float16)
            for name in Network.dtype.names or ()
        }

    @classmethod
    def from_archive(cls, archive: Archive, training: Any) -> Self:
        networks = Network.lazy_zeros(len(SYSTEMS))  # aligned, so quicker for vector loads
        for name in Network.dtype.names or ():
            weights = archive.array(f"value.{name}", np.float16, networks[name].shape)
            if not np.isfinite(weights).all():
                raise SidestepError(f"is inconsistent: a weight of its {name} layer is not finite")
            networks[name] = weights
        return cls(networks, dict(training))


@functools.cache
def shipped_value() -> Value:
    return Value.load(SHIPPED)


def as_value(value: Value | AnyPath | None) -> Value:
    if value is None:
        return shipped_value()
    return value if isinstance(value, Value) else Value.load(value)
