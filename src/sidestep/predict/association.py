"""Which detection belongs to which track: the Hungarian method, by shortest augmenting paths."""

import math
from typing import NamedTuple

import numpy as np

from sidestep.jit.kernels import Array, kernel, record_type

UNMATCHED = -1
COLUMN = record_type(
    price=np.float64, slack=np.float64, row=np.int32, reached_from=np.int32, settled=np.bool_
)


class Matching(NamedTuple):
    costs: Array  # float64 [row, column], filled by the caller; may be infinite
    partners: Array  # int32 [row]: the result, a column or UNMATCHED
    row_prices: Array
    columns: Array  # COLUMN: the real ones, a way out for each row, and the search's root


def new_matching(rows: int, columns: int) -> Matching:
    return Matching(
        np.zeros((rows, columns)),
        np.zeros(rows, np.int32),
        np.zeros(rows),
        np.zeros(columns + rows + 1, COLUMN),
    )


@kernel
def match(matching: Matching, rows: int, columns: int, unmatched_cost: float) -> None:
    """Pair rows with columns at the least total cost. A row left alone costs `unmatched_cost`."""
    table, root = matching.columns, columns + rows
    for column in range(root + 1):
        table[column].price, table[column].row = 0.0, UNMATCHED
    for row in range(rows):
        matching.row_prices[row], table[root].row = 0.0, row
        for column in range(root + 1):
            table[column].slack, table[column].settled = math.inf, False
        current = root
        while table[current].row != UNMATCHED:
            table[current].settled = True
            holder, nearest, least = table[current].row, root, math.inf
            for column in range(root):
                entry = table[column]
                if entry.settled:
                    continue
                cost = matching.costs[holder, column] if column < columns else unmatched_cost
                reduced = cost - matching.row_prices[holder] - entry.price
                if reduced < entry.slack:
                    entry.slack, entry.reached_from = reduced, current
                if entry.slack < least or (entry.slack == least and entry.row == UNMATCHED):
                    nearest, least = column, entry.slack
            for column in range(root + 1):
                if table[column].settled:
                    matching.row_prices[table[column].row] += least
                    table[column].price -= least
                else:
                    table[column].slack -= least
            current = nearest
        while current != root:
            earlier = table[current].reached_from
            table[current].row = table[earlier].row
            current = earlier
    for column in range(root):
        if table[column].row != UNMATCHED:
            matching.partners[table[column].row] = column if column < columns else UNMATCHED
