"""Shortest paths from SciPy, and a check of walks. Neither shares code with the product."""

import itertools
import math

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra


def distances(blocked, goals, moves=4):
    """The length of the shortest path from each [y, x] to any goal; infinite where none is."""
    height, width = blocked.shape
    free = np.pad(~blocked, 1)
    number = np.pad(np.arange(blocked.size).reshape(blocked.shape), 1)

    def shifted(array, dx, dy):
        return array[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

    starts, ends, lengths = [], [], []
    for dx, dy in [(1, 0), (0, 1), (1, 1), (-1, 1)][: moves // 2]:
        legal = ~blocked & shifted(free, dx, dy) & shifted(free, dx, 0) & shifted(free, 0, dy)
        starts.append(shifted(number, 0, 0)[legal])
        ends.append(shifted(number, dx, dy)[legal])
        lengths.append(np.full(legal.sum(), math.hypot(dx, dy)))
    edges = (np.concatenate(starts).astype(np.int32), np.concatenate(ends).astype(np.int32))
    graph = coo_array((np.concatenate(lengths), edges), shape=(blocked.size, blocked.size))
    sources = [y * width + x for x, y in goals if not blocked[y, x]]
    if not sources:
        return np.full(blocked.shape, np.inf)
    found = dijkstra(graph.tocsr(), directed=False, indices=sources, min_only=True)
    return found.reshape(blocked.shape)


def walk_length(blocked, walk, moves=4):
    """The length of a walk, after asserting that each of its steps is legal."""
    height, width = blocked.shape
    length = 0.0
    for (x, y), (next_x, next_y) in itertools.pairwise(walk):
        dx, dy = abs(next_x - x), abs(next_y - y)
        assert (dx + dy if moves == 4 else max(dx, dy)) <= 1, f"a jump from {(x, y)}"
        assert 0 <= next_x < width
        assert 0 <= next_y < height
        assert not blocked[[next_y, y, next_y], [next_x, next_x, x]].any(), f"a wall at {(x, y)}"
        length += math.hypot(dx, dy)
    return length
