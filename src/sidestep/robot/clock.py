"""The rhythm of the control loop, which on real hardware is uneven."""

from typing import Any

from sidestep.core import checks
from sidestep.core.errors import SidestepError

SMOOTHING = 0.1  # the weight of the newest interval
LATENESS = 1.5  # how much longer than any recent interval the next may prove
PAUSE = 5  # an interval of this many periods is a pause, and says little about the next


class Clock:
    """The intervals between commands, in seconds.

    Attributes:
        elapsed: The last.
        period: The usual one.
        hold: The longest that the next is likely to be.
    """

    def __init__(self, dt: float) -> None:
        self.dt = self.elapsed = self.period = self.hold = self._allowed = dt
        self._last: float | None = None

    def check(self, time: Any) -> float | None:
        if time is None:
            return None
        seconds = checks.real_number(time, "time")
        if self._last is not None and seconds < self._last:
            raise SidestepError(
                f"time went back, from {self._last} to {seconds}. Call reset() to start a new clock"
            )
        return seconds

    def tick(self, time: float | None) -> None:
        self.elapsed = (
            self.dt if time is None or self._last is None else min(time - self._last, 1e6)
        )
        self._last = time
        interval = min(max(self.elapsed, self.dt / 100), PAUSE * self.period)
        self.period += SMOOTHING * (interval - self.period)
        self._allowed += SMOOTHING * (min(interval, self.dt) - self._allowed)
        expected = self.dt if time is None else LATENESS * max(interval, self.period)
        self.hold = max(expected, self.hold + SMOOTHING / 5 * (expected - self.hold))

    @property
    def duty(self) -> float:
        """The share of the acceleration limit that can be kept up.

        A late command may alter the velocity no more than a punctual one.
        """
        return self._allowed / self.period
