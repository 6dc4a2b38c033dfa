"""How fast it may go now: the least of the user's limit, the zones', and those for people."""

import math
from typing import NamedTuple

import numpy as np

from sidestep.jit.kernels import Array, in_python
from sidestep.robot.constants import CREEP, SWAY
from sidestep.robot.control.blind_corners import corner_speed
from sidestep.robot.control.motion import approach_speed, reaction_time, sizes
from sidestep.robot.control.situation import Situation, starting_motion
from sidestep.robot.perception import Perception
from sidestep.robot.speed_mask import SpeedMask

MAX_SAMPLES = 500  # of a mask, along a path
MAX_HIDING_PLACES = 32  # that are remembered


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
        self._hiding_places = np.full((MAX_HIDING_PLACES, 3), np.nan)

    def along(self, path: Array, now: Situation, perception: Perception) -> Slowing:
        """The limit for a robot that is about to drive a path of `(x, y)` rows."""
        floor, forecast = perception.floor, perception.forecast
        limits = [Slowing(self._max_speed, "")]
        if self.limit is not None:
            limits.append(Slowing(self.limit, "its speed limit"))
        self.cruise = min(limits).speed
        if self.mask is not None:
            here, ahead = self._zone_speeds(self.mask, path, now)
            self.cruise = min(self.cruise, here)
            limits.append(Slowing(ahead, "a slow zone"))
        if floor.state.walled and now.caution > 0:
            speed, row = corner_speed(now, floor, path, perception.newcomers(), self._hiding_places)
            x, y, _ = self._hiding_places[row]
            limits.append(Slowing(speed, f"a blind corner at ({x:.1f}, {y:.1f})"))
        gaps = np.hypot(*(forecast[:, 0, :2] - path[0]).T) - forecast[:, 0, 3]
        if now.caution > 0 and gaps.min(initial=math.inf) < now.footprint.half_width + SWAY:
            # Speeding away from someone who has walked into it could drag them.
            start = in_python(starting_motion)(now)
            speed = in_python(sizes)(now.model, start.command_a, start.command_b)[0]
            limits.append(Slowing(max(float(speed), CREEP / 2), "someone who is touching it"))
        return min(limits)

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
