"""Maps with a scale, made ready for a robot of some size. Beyond a map's edge all is wall."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.map import Map, cell_size_of

ROUNDING = 1e-6  # of a cell: 0.3 / 0.1 is not quite 3


def clearance(world: Map, reach: float) -> NDArray[np.float32]:
    """Metres from each cell's centre to the nearest edge of a wall, or `reach` if that is less."""
    size, (width, height) = cell_size_of(world), world.size
    rows = np.arange(height, dtype=np.float32)[:, None]
    above = rows - np.maximum.accumulate(np.where(world.blocked, rows, np.float32(-1)))
    below = np.minimum.accumulate(np.where(world.blocked, rows, np.float32(height))[::-1])[::-1]
    in_column = (np.minimum(above, below - rows) - 0.5).clip(0, min(reach / size, height)) ** 2
    padded = np.pad(in_column, ((0, 0), (1, 1)))
    squared = padded.copy()
    for shift in range(1, width + 1):
        across = np.float32((shift - 0.5) ** 2)
        if across >= squared.max():
            break
        np.minimum(squared[:, shift:], padded[:, :-shift] + across, out=squared[:, shift:])
        np.minimum(squared[:, :-shift], padded[:, shift:] + across, out=squared[:, :-shift])
    metres: NDArray[np.float32] = np.sqrt(squared[:, 1:-1]) * np.float32(size)
    return metres


def inflate(world: Map, radius: float) -> Map:
    """Block every cell at whose centre a disc of `radius` metres would overlap a wall."""
    radius, size = checks.real_number(radius, "radius", 0, 1e6), cell_size_of(world)
    too_close = clearance(world, radius + size) < radius * (1 - ROUNDING)
    return replace(world, blocked=world.blocked | too_close)


def coarsen(world: Map, cell_size: float) -> Map:
    """The same place in cells of `cell_size` metres, each blocked if any part of it is."""
    factor = checks.real_number(cell_size, "cell size", 1e-6, 1e6) / cell_size_of(world)
    if factor < 1 - ROUNDING:
        raise SidestepError(
            f"a cell size of {cell_size:g} m is below the {world.resolution:g} m of {world.name}"
        )
    # The origin is the bottom left corner, so the new cells are counted from there.
    blocked = _merge_rows(_merge_rows(world.blocked[::-1], factor).T, factor).T[::-1]
    coarse = Map(blocked, resolution=float(cell_size), origin=world.origin, name=world.name)
    return replace(
        coarse,
        start=world.start and coarse.to_cell(world.to_metres(world.start)),
        goals=tuple(dict.fromkeys(coarse.to_cell(world.to_metres(goal)) for goal in world.goals)),
    )


def _merge_rows(blocked: NDArray[np.bool_], factor: float) -> NDArray[np.bool_]:
    count = max(math.ceil(len(blocked) / factor - ROUNDING), 1)
    merged = np.ones((count, blocked.shape[1]), bool)
    for row in range(count):
        first, end = math.floor(row * factor + ROUNDING), math.ceil((row + 1) * factor - ROUNDING)
        if end <= len(blocked):
            merged[row] = blocked[first:end].any(axis=0)
    return merged
