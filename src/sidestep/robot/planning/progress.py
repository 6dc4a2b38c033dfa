"""Whether the robot is getting anywhere."""

import math

from sidestep.core.grid import Point
from sidestep.robot.constants import CROSSING_TIME, HEADWAY


class Progress:
    """Times the robot's want of headway.

    Attributes:
        stuck: The seconds since it last made headway.
        stretch: The controller's, which lengthens a stall.
    """

    def __init__(self, radius: float, slack: float) -> None:
        self._radius, self._slack, self.stretch = radius, slack, 1.0
        self._goal: Point = (math.inf, math.inf)
        self.restart()

    def restart(self) -> None:
        self.stuck = self._since_stall = 0.0
        self._best = math.inf  # the least cost to go so far

    def update(self, goal: Point, to_go: float, is_waiting: bool, elapsed: float) -> bool:
        """Count the time. True once for each `stall_time` that passes without headway."""
        if math.dist(goal, self._goal) > self._radius:
            self._goal = goal
            self.restart()
        self.stuck, self._since_stall = self.stuck + elapsed, self._since_stall + elapsed
        if to_go < self._best - HEADWAY and not is_waiting:
            self._best, self.stuck, self._since_stall = to_go, 0.0, 0.0
        elif to_go > self._best + self._slack:  # a new route, with a new measure of headway
            self._best = to_go
        if self._since_stall < self.stall_time:
            return False
        self._best, self._since_stall = to_go, 0.0
        return True

    @property
    def stall_time(self) -> float:
        """The seconds without headway that make a stall."""
        return CROSSING_TIME * float(self.stretch)

    @property
    def impatience(self) -> float:
        """From 0 to 1, which it reaches soon after a stall."""
        return min(max(self.stuck / self.stall_time - 0.5, 0.0), 1.0)
