"""How a replay on a grid keeps its steps: only what changed since the last one, compressed."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sidestep.core.frames import Rows

CERTAIN = 10_000  # a chance of 1, in the whole numbers that frames hold


class GridFrame(NamedTuple):
    """A `GridStep` read back as tables of whole numbers."""

    movers: Rows  # (x, y)
    in_sight: Rows  # (x, y)
    plan: Rows  # (x, y)
    forecast: Rows  # (x, y, steps ahead, chance out of CERTAIN)
    seen: Rows  # (x, y, state), only where the belief changed
    move: Rows  # (dx, dy), in one row or none
    risk: Rows  # (dx, dy, chance out of CERTAIN)
    hit: Rows  # (x, y) of the mover that it collided with


COLUMNS = (2, 2, 2, 4, 3, 2, 3, 2)  # of each table in a GridFrame
_NO_CELLS: Rows = np.empty((0, 2), np.int16)


class PackedFrames:
    """Movers are kept as their moves, and a plan without the end that it shares with the last."""

    def __init__(self) -> None:
        self._packed: list[bytes] = []
        self._movers = self._plan = _NO_CELLS

    def append(self, frame: GridFrame) -> None:
        movers, plan = frame.movers, frame.plan
        kept = _shared_tail(plan, self._plan)
        changes = frame._replace(
            movers=movers - self._movers if len(movers) == len(self._movers) else movers,
            plan=plan[: len(plan) - kept],
        )
        header = np.array([kept, *map(len, changes)], np.int32)
        self._packed.append(zlib.compress(b"".join(t.tobytes() for t in (header, *changes)), 1))
        self._movers, self._plan = movers, plan

    def __iter__(self) -> Iterator[GridFrame]:
        movers = plan = _NO_CELLS
        for packed in self._packed:
            content = zlib.decompress(packed)
            header = np.frombuffer(content, np.int32, 1 + len(COLUMNS))
            kept, *lengths = header.tolist()
            tables, offset = [], header.nbytes
            for shape in zip(lengths, COLUMNS, strict=True):
                tables.append(np.ndarray(shape, np.int16, content, offset))
                offset += tables[-1].nbytes
            changes = GridFrame(*tables)
            movers = changes.movers + (movers if len(movers) == len(changes.movers) else 0)
            plan = np.concatenate([changes.plan, plan[len(plan) - kept :]])
            yield changes._replace(movers=movers, plan=plan)


def _shared_tail(first: Rows, second: Rows) -> int:
    """How many rows two tables end with in common."""
    length = min(len(first), len(second))
    differing = np.flatnonzero(first[len(first) - length :] != second[len(second) - length :])
    return length - 1 - int(differing[-1]) // first.shape[1] if len(differing) else length
