"""Telling a stray reading from a chair leg. Each is one return, but a leg's comes again."""

import math
from typing import Annotated

import numpy as np

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.jit.records import Record
from sidestep.robot.beams import EMPTY, HIT, LOST, Beams
from sidestep.robot.constants import REPEATS
from sidestep.robot.mapping.floor import SCANNED, Floor, cell_under, to_lattice
from sidestep.robot.mapping.sweep import Sweep, stray
from sidestep.robot.plane import squared

KEPT_SPECKS = 256  # lone returns


class Specks(Record):
    """A ring of recent lone returns."""

    places: Annotated[Array, np.complex128, KEPT_SPECKS]
    scans: Annotated[Array, np.int64, KEPT_SPECKS]  # the last scan for which each counts
    count: int
    scan: int


@kernel
def drop_specks(specks: Specks, floor: Floor, sweep: Sweep, beams: Beams) -> None:
    """Count each lone return as a lost beam, unless the map or a recent scan has one there."""
    specks.scan += 1
    for beam in range(1, len(beams.kinds) - 1):
        if beams.kinds[beam] != HIT:
            continue
        end = beams.ends[beam]
        distance = math.sqrt(squared(end - beams.origin))
        near = stray(sweep, distance)
        behind = distance + 2 * near
        is_thin = distance * sweep.increment < 3 * near  # else a person may get only one beam
        if is_thin and _passes(beams, beam, -1, behind) and _passes(beams, beam, 1, behind):
            if not (_is_mapped(floor, end) or _has_recurred(specks, end, near)):
                beams.kinds[beam] = LOST
            slot, specks.count = specks.count % KEPT_SPECKS, specks.count + 1
            specks.places[slot], specks.scans[slot] = end, specks.scan + REPEATS


@kernel
def _passes(beams: Beams, beam: int, way: int, distance: float) -> bool:
    """Whether the next beam with a reading, on one side, went farther than `distance`."""
    for step in range(1, REPEATS + 2):
        other = beam + way * step
        if 0 <= other < len(beams.kinds) and beams.kinds[other] >= EMPTY:
            return squared(beams.ends[other] - beams.origin) > distance**2
    return True


@inline
def _is_mapped(floor: Floor, point: complex) -> bool:
    column, row = to_lattice(floor.state, point.real, point.imag)
    flags = 0
    for corner in range(4):
        flags |= floor.flags[cell_under(floor, column + corner % 2 - 0.5, row + corner // 2 - 0.5)]
    return bool(flags & SCANNED)


@inline
def _has_recurred(specks: Specks, point: complex, near: float) -> bool:
    for slot in range(min(specks.count, KEPT_SPECKS)):
        is_recent = specks.scan <= specks.scans[slot] < specks.scan + REPEATS
        if is_recent and squared(specks.places[slot] - point) < near**2:
            return True
    return False
