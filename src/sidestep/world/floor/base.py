"""A simulated base, which may take its commands late, follow them slowly, and ignore small ones."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from sidestep.core.grid import Point

LONGEST_STEP = 0.025  # s


@dataclass
class Base:
    """Its velocity and commands are `(vx, vy)` or, if it is `differential`, `(v, w)`.

    Attributes:
        pose: `(x, y, heading)`.
        delay: The cycles before it takes a command.
        lag: The time constant with which it follows one, in seconds.
        deadband: The least speed that it obeys.
    """

    pose: tuple[float, float, float]
    differential: bool = False
    delay: int = 0
    lag: float = 0.0
    deadband: float = 0.0
    velocity: Point = (0.0, 0.0)

    def __post_init__(self) -> None:
        self._sent = deque([self.velocity] * self.delay)

    def drive(self, command: Sequence[float], seconds: float) -> list[Point]:
        """Go through one cycle. Returns the places passed, at equal intervals, to its end."""
        self._sent.append((float(command[0]), float(command[1])))
        wanted_a, wanted_b = self._sent.popleft()
        if (abs(wanted_a) if self.differential else math.hypot(wanted_a, wanted_b)) < self.deadband:
            wanted_a, wanted_b = 0.0, wanted_b if self.differential else 0.0
        count = math.ceil(seconds / LONGEST_STEP) if self.differential or self.lag else 1
        (x, y, heading), (a, b), span, places = self.pose, self.velocity, seconds / count, []
        kept = math.exp(-span / self.lag) if self.lag else 0.0
        for _ in range(count):
            end_a, end_b = wanted_a + kept * (a - wanted_a), wanted_b + kept * (b - wanted_b)
            dx = wanted_a * span - self.lag * (end_a - a)
            dy = wanted_b * span - self.lag * (end_b - b)
            if self.differential:
                middle, heading = heading + dy / 2, heading + dy
                dx, dy = dx * math.cos(middle), dx * math.sin(middle)
            x, y, a, b = x + dx, y + dy, end_a, end_b
            places.append((x, y))
        self.pose, self.velocity = (x, y, heading), (a, b)
        return places
