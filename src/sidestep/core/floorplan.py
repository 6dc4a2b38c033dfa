"""Maps with a scale, made ready for a robot of some size. Beyond a map's edge all is wall."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.map import Map, cell_size_of

ROUNDING = 1e-6  # of a cell: 0.3 / 0.1 is not quite 3
BAND_CELLS = 2**19  # inflated at a time, as the distance transform takes about 100 bytes for each
BARE_MARGIN, BARE_CELLS = 1.0, 256  # m round what a bare floor holds, and cells along it


def bare_floor(points: NDArray[np.float64]) -> Map:
    """A map with no walls that holds these `(x, y)` rows."""
    low, span = points.min(axis=0) - BARE_MARGIN, np.ptp(points, axis=0) + 2 * BARE_MARGIN
    resolution = float(span.max()) / BARE_CELLS
    width, height = np.ceil(span / resolution).astype(int)
    origin = (low[0], low[1], 0.0)
    return Map(np.zeros((height, width), bool), resolution=resolution, origin=origin, name="")


def inflate(world: Map, radius: float) -> Map:
    """Block every cell at whose centre a disc of `radius` metres would overlap a wall."""
    reach = checks.real_number(radius, "radius", 0, 1e6) / cell_size_of(world)
    blocked, margin = world.blocked.copy(), math.ceil(reach)
    band = max(BAND_CELLS // world.size[0], 4 * margin)
    for top in range(0, len(blocked), band):
        first = max(top - margin, 0)
        distances = _wall_distances(world.blocked[first : top + band + margin])
        blocked[top : top + band] |= distances[top - first :][:band] < reach * (1 - ROUNDING)
    return replace(world, blocked=blocked)


def _wall_distances(blocked: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Cells from each centre to the nearest wall's edge, which lies on the grid of half cells."""
    from scipy import ndimage

    free = np.pad(~blocked, 1).repeat(2, axis=0).repeat(2, axis=1)
    points = free[1:, 1:] & free[1:, :-1] & free[:-1, 1:] & free[:-1, :-1]
    nearest = ndimage.distance_transform_edt(points, return_distances=False, return_indices=True)
    y, x = np.ogrid[2 : len(points) - 1 : 2, 2 : points.shape[1] - 1 : 2]
    rows, columns = nearest[:, 2:-1:2, 2:-1:2]
    return np.asarray(np.sqrt((rows - y) ** 2 + (columns - x) ** 2) / 2)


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
