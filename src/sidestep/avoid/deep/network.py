"""The network: a sum of one vector for each input, and two small layers on top.

That sum is equation 4 of Ngai and Yung (2005), with a vector in place of each mover's number.
Inputs and rectified units are mostly zero, so every layer adds up only the rows of the others.
"""

import math

import numpy as np

from sidestep.avoid.deep.inputs import INPUTS
from sidestep.jit.kernels import Array, Record, record_type, vectorised

FIRST, SECOND, THIRD = 128, 64, 32
DELAY, COLLISIONS, OUTPUTS = range(3)
DELAY_SCALE = 10.0  # steps
MOST_LOG_COLLISIONS = 2.5
MAX_ACTIVE = 512
BLOCK = 4  # rows that are added in one pass

# The last row of each later layer is its bias.
NETWORK = record_type(
    embedding=(np.float32, (INPUTS, FIRST)),
    second=(np.float32, (FIRST + 1, SECOND)),
    third=(np.float32, (SECOND + 1, THIRD)),
    last=(np.float32, (THIRD + 1, OUTPUTS)),
)
SPARSE = record_type(
    count=np.int64, rows=(np.uint16, MAX_ACTIVE + BLOCK), weights=(np.float32, MAX_ACTIVE + BLOCK)
)
ACTIVATIONS = record_type(layers=(SPARSE, 3), sums=(np.float32, FIRST))


@vectorised
def evaluate(network: Record, inputs: Record, activations: Record) -> tuple[float, float]:
    """The delay and the collisions still to come, both discounted."""
    sums, layers = activations.sums, activations.layers
    _add_rows(network.embedding, inputs, sums)
    _rectify(sums, FIRST, layers[0])
    _add_rows(network.second, layers[0], sums)
    _rectify(sums, SECOND, layers[1])
    _add_rows(network.third, layers[1], sums)
    _rectify(sums, THIRD, layers[2])
    _add_rows(network.last, layers[2], sums)
    log_collisions = min(float(sums[COLLISIONS]), MOST_LOG_COLLISIONS)
    return DELAY_SCALE * float(sums[DELAY]), math.exp(log_collisions)


@vectorised
def _add_rows(table: Array, active: Record, sums: Array) -> None:
    rows, weights = active.rows, active.weights
    for spare in range(active.count, active.count + BLOCK):
        rows[spare], weights[spare] = 0, 0
    for unit in range(table.shape[1]):
        sums[unit] = 0
    for block in range((active.count + BLOCK - 1) // BLOCK):
        k = BLOCK * block
        a, b, c, d = table[rows[k]], table[rows[k + 1]], table[rows[k + 2]], table[rows[k + 3]]
        p, q, r, s = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for unit in range(table.shape[1]):
            sums[unit] += (p * a[unit] + q * b[unit]) + (r * c[unit] + s * d[unit])


@vectorised
def _rectify(sums: Array, width: int, active: Record) -> None:
    count = np.uint64(0)
    for unit in range(width):  # each is written, and kept by counting it: no branch to mispredict
        active.rows[count], active.weights[count] = unit, sums[unit]
        count += np.uint64(sums[unit] > 0)
    active.rows[count], active.weights[count] = width, 1
    active.count = count + np.uint64(1)
