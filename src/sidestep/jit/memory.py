"""Arrays as large as a map, of which an agent touches only a little."""

import mmap

import numpy as np
from numpy.typing import DTypeLike

from sidestep.jit.kernels import Array


def lazy_zeros(count: int, dtype: DTypeLike) -> Array:
    """Zeros that take memory a page at a time, as they are written.

    NumPy would ask for huge pages, and one route across the map would make all of it resident.
    """
    pages = mmap.mmap(-1, count * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, dtype)
