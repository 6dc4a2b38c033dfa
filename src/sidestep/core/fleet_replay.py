"""A fleet's run, as its simulator records it and `sidestep.render` draws it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sidestep.core.map import Map
from sidestep.core.replay import Rows

MAX_BODY_STEPS = 10_000_000  # agents and movers, times steps
NEVER = 2**31 - 1


class FleetFrame(NamedTuple):
    """One moment. Each table has an `(x, y)` or a flag for each agent, or for each mover."""

    agents: Rows
    goals: Rows
    hit: Rows  # the move that led here ended in a collision
    movers: Rows
    in_sight: Rows
    errands: int  # goals reached so far; with one trip each, the agents that are on theirs


@dataclass(eq=False)
class FleetReplay:
    """A run of n steps has n + 1 frames.

    Attributes:
        discovered: For each `[y, x]`, the step at which the fleet first knew it, or NEVER.
        followed: The agent that a player follows at first, if any.
    """

    map: Map
    discovered: Rows = field(repr=False)
    title: str = "Fleet"
    subtitle: str = ""
    followed: int | None = None
    frames: list[FleetFrame] = field(default_factory=list, repr=False)

    def discover(self, known: Rows) -> None:
        """Note the `[y, x]` that the fleet knows at the last frame."""
        np.minimum(self.discovered, max(len(self.frames) - 1, 0), out=self.discovered, where=known)
