"""Small measures in the plane, for kernels."""

import math

import numpy as np

from sidestep.jit.kernels import inline


@inline
def wrap(angle: float) -> float:
    """The same angle, within half a turn of zero."""
    return float(angle - math.tau * np.rint(angle * (1 / math.tau)))


@inline
def squared(point: complex) -> float:
    return point.real * point.real + point.imag * point.imag
