"""People's tracks, recorded or simulated, in metres and seconds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Recording:
    """Samples, sorted by track and then by time. People walk straight from each to the next.

    Attributes:
        tracks: The number of each sample's track. A gap or a jump starts a new one, so a person
            is nowhere in between.
        people: How many different people the tracks belong to.
    """

    times: NDArray[np.float64]
    tracks: NDArray[np.int64]
    points: NDArray[np.float64]
    people: int
    name: str = "recording"

    @cached_property
    def strides(self) -> NDArray[np.intp]:
        """The samples that have another after them on their track, in order of time."""
        followed = np.flatnonzero(self.tracks[1:] == self.tracks[:-1])
        return followed[np.argsort(self.times[followed], kind="stable")]

    @cached_property
    def speeds(self) -> NDArray[np.float64]:
        """Of each stride."""
        lengths = np.hypot(*(self.points[self.strides + 1] - self.points[self.strides]).T)
        speeds: NDArray[np.float64] = lengths / np.diff(self.times)[self.strides]
        return speeds
