"""A floor as a map, whose squares lie between the floor's nodes."""

import math

import numpy as np

from sidestep.core.occupancy import OccupancyMap
from sidestep.jit.kernels import Array
from sidestep.mapping.costmap import SEEN, WALL, as_grid
from sidestep.mapping.floor import Floor, flags_of, seen_box, to_metres


def occupancy_of(floor: Floor) -> OccupancyMap | None:
    """Cropped to what has been seen. None if nothing has."""
    (low, high), (left, right) = seen_box(floor)
    if low == high:
        return None
    box, state = np.s_[low - 1 : high + 1, left - 1 : right + 1], floor.state
    flags = flags_of(floor)[box]
    corners = flags[:-1, :-1], flags[:-1, 1:], flags[1:, :-1], flags[1:, 1:]
    shared: Array = corners[0] & corners[1] & corners[2] & corners[3]
    walls = shared & WALL > 0
    if state["scanned"]:
        rows, columns = np.nonzero(flags & WALL)
        marks = as_grid(floor.costmap, floor.marks)[box][rows, columns]
        hit = marks["weight"] > 0
        walls[(rows - (marks["y"] < 0))[hit], (columns - (marks["x"] < 0))[hit]] = True
    unknown = (shared & SEEN == 0) & ~walls
    x, y = to_metres(state, left - 1.0, low - 1.0)
    return OccupancyMap(
        (walls | unknown)[::-1],
        resolution=float(state["spacing"]),
        origin=(x, y, math.atan2(state["sin"], state["cos"])),
        unknown=unknown[::-1].copy(),
    )
