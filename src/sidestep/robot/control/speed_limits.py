"""How fast it may go now: the least of the user's limit, the zones' and the blind corners'."""

import math
from typing import NamedTuple

import numpy as np

from sidestep.jit.kernels import Array, in_python
from sidestep.robot.control.blind_corners import corner_speed
from sidestep.robot.control.motion import approach_speed, reaction_time
from sidestep.robot.control.situation import Situation
from sidestep.robot.perception import Perception
from sidestep.robot.speed_mask import SpeedMask

MAX_SAMPLES = 500  # of a mask, along a path


class Slowing(NamedTuple):
    speed: float
    cause: str  # in words, or empty


class SpeedLimits:
    """Each limit that lies ahead is met by slowing in time.

    Attributes:
        limit: The user's, or None.
        cruise: The speed that the user's limit and the zone that it is in allow.
    """

    def __init__(self, max_speed: float) -> None:
        self._max_speed = self.cruise = max_speed
        self.limit: float | None = None
        self.mask: SpeedMask | None = None
        self.begin()

    def begin(self) -> None:
        self._hiding_places = np.zeros((0, 3))

    def along(self, path: Array, now: Situation, perception: Perception) -> tuple[Slowing, float]:
        """The limit for a robot that is about to drive a path of `(x, y)` rows, and for an escape.

        Someone who may be hidden must not keep it from dodging someone who is in plain sight.
        """
        limits = [Slowing(self._max_speed, "")]
        if self.limit is not None:
            limits.append(Slowing(self.limit, "its speed limit"))
        self.cruise = min(limits).speed
        if self.mask is not None:
            here, ahead = self._zone_speeds(self.mask, path, now)
            self.cruise = min(self.cruise, here)
            limits.append(Slowing(ahead, "a slow zone"))
        slowing = min(limits)
        if not perception.floor.state.walled or now.caution == 0:
            return slowing, slowing.speed
        least = min(slowing, self._at_corners(path, now, perception))
        return least, (slowing if len(perception.forecast) else least).speed

    def _at_corners(self, path: Array, now: Situation, perception: Perception) -> Slowing:
        model = now.model
        calls = math.ceil(in_python(reaction_time)(model) / model.period) + 1  # to see them walk
        self._hiding_places = places = np.vstack([np.zeros(3), self._hiding_places[:calls]])
        speed, row = corner_speed(now, perception.floor, path, perception.newcomers(), places)
        x, y, _ = places[row]
        return Slowing(speed, f"a blind corner at ({x:.1f}, {y:.1f})")

    def _zone_speeds(self, mask: SpeedMask, path: Array, now: Situation) -> tuple[float, float]:
        """The limit where it is, and the speed from which it can meet all those on the path."""
        lengths = np.append(0.0, np.hypot(*np.diff(path, axis=0).T).cumsum())
        count = min(math.ceil(2 * lengths[-1] / mask.resolution) + 2, MAX_SAMPLES)
        along = np.linspace(0.0, lengths[-1], count)
        points = np.column_stack([np.interp(along, lengths, part) for part in path.T])
        limits = mask.limits_at(points, self._max_speed)
        zones, firsts = np.unique(limits, return_index=True)
        model, before = now.model, along[np.maximum(firsts - 1, 0)]
        reaction = in_python(reaction_time)(model) + 2 * model.lag  # a lag dies away slowly
        speeds = [
            in_python(approach_speed)(model, distance, limit, reaction)
            for limit, distance in zip(zones.tolist(), before.tolist(), strict=True)
        ]
        return float(limits[0]), float(min(speeds))
