"""One picture of a grid world as it truly is, as an array."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.core.grid import Cell
from sidestep.render.style import rgb

_SIDE = 512  # pixels, unless that leaves a cell less than one
_FREE, _WALL, _GOAL, _MOVER, _AGENT = range(5)


def still_frame(
    blocked: NDArray[np.bool_], position: Cell, goals: Sequence[Cell], movers: ArrayLike = ()
) -> NDArray[np.uint8]:
    """An RGB image, `[y, x, channel]`, whose size depends on the map's alone."""
    contents = blocked.astype(np.uint8)
    for content, cells in ((_GOAL, goals), (_MOVER, movers), (_AGENT, position)):
        x, y = np.array(cells, int).reshape(-1, 2).T
        contents[y, x] = content
    height, width = blocked.shape
    scale = max(1, _SIDE // max(height, width))
    return _tiles(scale)[contents].swapaxes(1, 2).reshape(height * scale, width * scale, 3)


def _tiles(scale: int) -> NDArray[np.uint8]:
    """The picture of a cell, for each thing that it can hold."""
    tiles = np.empty((5, scale, scale, 3), np.uint8)
    offsets = np.arange(scale) - (scale - 1) / 2
    disc = np.hypot(offsets, offsets[:, None]) <= 0.45 * scale
    tiles[:], tiles[_WALL], tiles[_GOAL] = rgb("free"), rgb("wall"), rgb("goal")
    tiles[_MOVER, disc], tiles[_AGENT, disc] = rgb("mover"), rgb("agent")
    return tiles
