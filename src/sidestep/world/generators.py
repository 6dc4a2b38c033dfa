"""Seeded maps. Each marks a start at the top left and a goal at the bottom right."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.limits import MAX_SIDE
from sidestep.core.map import Map
from sidestep.jit.kernels import Array, inline, kernel

MAX_MAZE_CELLS = 2048 * 2048


def arena(width: int, height: int, seed: int = 0) -> Map:
    """No walls at all."""
    return _marked(_canvas(width, height, seed)[0], "arena")


def scattered(width: int, height: int, seed: int = 0, density: float = 0.2) -> Map:
    """Each cell is a wall with chance `density`. The goal may be out of reach."""
    blocked, rng = _canvas(width, height, seed)
    chance = checks.real_number(density, "density", 0, 1)
    blocked[:] = rng.random(blocked.shape, np.float32) < chance
    blocked[0, 0] = blocked[-1, -1] = False
    return _marked(blocked, "scattered")


def rooms(width: int, height: int, seed: int = 0, room: int = 7, door: int = 2) -> Map:
    """Rooms of side `room`, all connected, with about half of the spare doors open as well."""
    blocked, rng = _canvas(width, height, seed)
    pitch = 1 + checks.whole_number(room, "room", 1, MAX_SIDE)
    door = checks.whole_number(door, "door", 1, room)
    columns, rows = max(1, (width + 1) // pitch), max(1, (height + 1) // pitch)
    blocked[:, pitch - 1 : (columns - 1) * pitch : pitch] = True
    blocked[pitch - 1 : (rows - 1) * pitch : pitch] = True
    for x, y, eastward in _passages(columns, rows, 0.5, rng).tolist():
        along, across, grid = (y, x, blocked) if eastward else (x, y, blocked.T)
        span = min(pitch - 1, len(grid))
        first = along * pitch + rng.integers(max(1, span - door + 1))
        grid[first : first + door, (across + 1) * pitch - 1] = False
    return _marked(blocked, "rooms")


def maze(width: int, height: int, seed: int = 0, loops: float = 0.1) -> Map:
    """Corridors one cell wide, all connected. `loops` is the share of spare walls removed."""
    blocked, rng = _canvas(width, height, seed)
    if blocked.size > MAX_MAZE_CELLS:
        raise SidestepError(f"a generated maze has at most {MAX_MAZE_CELLS:,} cells")
    blocked[1::2] = blocked[:, 1::2] = True
    spare = checks.real_number(loops, "loops", 0, 1)
    x, y, eastward = _passages((width + 1) // 2, (height + 1) // 2, spare, rng).T
    blocked[2 * y + 1 - eastward, 2 * x + eastward] = False
    return _marked(blocked, "maze")


def warehouse(
    width: int, height: int, seed: int = 0, aisle: int = 1, shelf: int = 10, margin: int = 3
) -> Map:
    """Rows of shelves, `shelf` long and two deep, with aisles between and a margin at each end."""
    blocked, _ = _canvas(width, height, seed)
    sizes = {"aisle": aisle, "shelf": shelf, "margin": margin}
    aisle, shelf, margin = (checks.whole_number(n, name, 1, MAX_SIDE) for name, n in sizes.items())

    def shelved(side: int, length: int, clear: int) -> NDArray[np.bool_]:
        span = max(side - 2 * clear + aisle, 0) // (length + aisle) * (length + aisle) - aisle
        along = np.arange(side) - (side - span) // 2
        return (along >= 0) & (along < span) & (along % (length + aisle) < length)

    blocked[:] = shelved(height, 2, aisle)[:, None] & shelved(width, shelf, margin)
    return _marked(blocked, "warehouse")


GENERATORS: dict[str, Callable[..., Map]] = {
    generator.__name__: generator for generator in (arena, scattered, rooms, maze, warehouse)
}


def _canvas(width: int, height: int, seed: int) -> tuple[NDArray[np.bool_], np.random.Generator]:
    size = checks.map_size((width, height))
    return np.zeros(size[::-1], bool), np.random.default_rng(checks.as_seed(seed))


def _marked(blocked: NDArray[np.bool_], name: str) -> Map:
    last_free = blocked.size - 1 - int(np.argmin(blocked.ravel()[::-1]))
    y, x = divmod(last_free, blocked.shape[1])
    return Map(blocked, start=(0, 0), goals=((x, y),), name=name)


def _passages(columns: int, rows: int, spare: float, rng: np.random.Generator) -> NDArray[np.intp]:
    """Rows of (x, y, 1 east or 0 south): a random spanning tree, and a share of other edges."""
    exists = np.ones((rows, columns, 2), bool)
    exists[-1, :, 0] = exists[:, -1, 1] = False
    y, x, eastward = np.nonzero(exists)
    here = y * columns + x
    ends = np.column_stack([here, here + np.where(eastward, 1, columns)])
    order, in_tree = np.argsort(rng.permutation(len(ends))), np.zeros(len(ends), bool)
    _span(ends, order, np.arange(rows * columns), in_tree)
    return np.column_stack([x, y, eastward])[in_tree | (rng.random(len(ends)) < spare)]


@kernel
def _span(ends: Array, order: Array, parents: Array, in_tree: Array) -> None:
    """Kruskal's algorithm. SciPy's takes longer to import than the demo takes to run."""
    for edge in order:
        first, second = _root(parents, ends[edge, 0]), _root(parents, ends[edge, 1])
        in_tree[edge], parents[first] = first != second, second


@inline
def _root(parents: Array, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
