"""The rhythm of the control loop, which on real hardware is uneven."""

from typing import Any

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.robot.constants import AVERAGED, GAP, LATENESS, LONGEST_PAUSE, REPEATS

SMOOTHING = 1 / AVERAGED  # the weight of the newest interval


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
        self._before: dict[str, Any] = {"_last": None}  # the clock as it was before the last tick
        self._gaps = 0

    def check(self, time: Any) -> float | None:
        if time is None:
            return None
        seconds = checks.real_number(time, "time")
        interval = 0.0 if self._last is None else seconds - self._last
        if interval < 0 and not self._disowns(seconds - interval, seconds):
            raise SidestepError(
                f"time went back, from {self._last} to {seconds}. Call reset() to start a new clock"
            )
        if self._gaps + 1 == REPEATS and self._is_gap(interval):
            raise SidestepError(
                f"time must be in seconds, but it keeps rising by as much as {interval:g} "
                f"where dt is {self.dt:g}. Call reset() to start a new clock"
            )
        return seconds

    def tick(self, time: float | None) -> None:
        if time is not None and self._last is not None and time < self._last:
            vars(self).update(self._before, _last=None)
        self._before = {name: value for name, value in vars(self).items() if name != "_before"}
        self.elapsed = (
            self.dt if time is None or self._last is None else min(time - self._last, 1e6)
        )
        self._last, self._gaps = time, self._gaps + 1 if self._is_gap(self.elapsed) else 0
        interval = min(max(self.elapsed, self.dt / 100), REPEATS * self.period)  # or a pause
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

    def _is_gap(self, interval: float) -> bool:
        return interval > max(GAP * self.dt, LONGEST_PAUSE)

    def _disowns(self, last: float, time: float) -> bool:
        """Whether a time that goes back shows the last one to have been wild."""
        before = self._before["_last"]
        return self._is_gap(last - time) or (before is not None and time >= before)
