"""A*'s open list: a radix heap (Ahuja, Mehlhorn, Orlin and Tarjan, 1990), linked through the nodes.

It takes keys of any size, provided that none is below the last one taken. Among equal keys the
newest comes first. It needs no memory beyond the nodes' own, so planners carry no scratch space.
"""

import numpy as np

from sidestep.jit.kernels import Array, Record, as_index, inline, record_type

BUCKETS = 64
NOWHERE = 0  # a border cell, which ends every linked list
UNLISTED = 0  # `bucket` is this, or 1 + the bucket that holds the node

OPEN_LIST = record_type(
    least=np.int64,  # the last key taken
    count=np.int64,
    newest=(np.int32, BUCKETS),
)
LISTED_FIELDS = {"f": np.int64, "earlier": np.int32, "later": np.int32, "bucket": np.int8}


@inline
def push(open_list: Record, nodes: Array, cell: int, f: int) -> None:
    # The bucket is the bit length of where the keys differ, read from a float's exponent.
    exponent = np.float64(f ^ open_list.least).view(np.int64) >> 52
    node, bucket = nodes[cell], max(int(exponent) - 1022, 0)
    node.f, node.bucket = f, bucket + 1
    node.earlier, node.later = open_list.newest[bucket], NOWHERE
    nodes[node.earlier].later = open_list.newest[bucket] = cell
    open_list.count += 1


@inline
def remove(open_list: Record, nodes: Array, cell: int) -> None:
    node = nodes[cell]
    nodes[node.earlier].later = node.later
    if node.later == NOWHERE:
        open_list.newest[node.bucket - 1] = node.earlier
    else:
        nodes[node.later].earlier = node.earlier
    node.bucket = UNLISTED
    open_list.count -= 1


@inline
def first(open_list: Record, nodes: Array) -> int:
    """The cell with the least key. The list must not be empty."""
    if open_list.newest[0] == NOWHERE:
        bucket = 1
        while open_list.newest[bucket] == NOWHERE:
            bucket += 1
        cell, open_list.newest[bucket] = as_index(open_list.newest[bucket]), NOWHERE
        least = nodes[cell].f
        while nodes[cell].earlier != NOWHERE:
            cell = as_index(nodes[cell].earlier)
            least = min(least, nodes[cell].f)
        open_list.least = least
        while cell != NOWHERE:  # from the oldest, so that equal keys keep their order
            later = as_index(nodes[cell].later)
            open_list.count -= 1
            push(open_list, nodes, cell, nodes[cell].f)
            cell = later
    return as_index(open_list.newest[0])


@inline
def empty(open_list: Record, nodes: Array) -> None:
    bucket = 0
    while open_list.count > 0:
        cell, open_list.newest[bucket] = as_index(open_list.newest[bucket]), NOWHERE
        while cell != NOWHERE:
            nodes[cell].bucket = UNLISTED
            open_list.count -= 1
            cell = as_index(nodes[cell].earlier)
        bucket += 1
