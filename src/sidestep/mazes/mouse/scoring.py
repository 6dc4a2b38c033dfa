"""mms's statistics and score, as its Stats.cpp and Window.cpp compute them.

mms's README counts distance in cells, but its code counts half cells. This follows the code,
so that a mouse gets the score that mms would show.
"""

from dataclasses import dataclass, field, replace

UNSOLVED_SCORE = 2000.0
RESET_PENALTY = 15.0
TOTAL_WEIGHT = 0.1


@dataclass
class Tally:
    distance: int = 0  # half cells
    turns: int = 0
    effective_distance: float = 0.0

    @property
    def cost(self) -> float:
        return self.turns + self.effective_distance


@dataclass
class Scorecard:
    """A run begins with a move out of the start cell, and ends on stopping in the goal."""

    total: Tally = field(default_factory=Tally)
    current_run: Tally = field(default_factory=Tally)
    best_run: Tally | None = None
    running: bool = False
    penalty: float = 0.0

    @property
    def score(self) -> float:
        if self.best_run is None:
            return UNSOLVED_SCORE
        return self.best_run.cost + TOTAL_WEIGHT * self.total.cost

    def start_run(self) -> None:
        self.current_run = Tally(effective_distance=self.penalty)
        self.total.effective_distance += self.penalty
        self.running, self.penalty = True, 0.0

    def finish_run(self) -> None:
        self.running = False
        if self.best_run is None or self.current_run.cost < self.best_run.cost:
            self.best_run = replace(self.current_run)

    def add_move(self, half_cells: int) -> None:
        """After its first cell, a straight run costs half as much."""
        for tally in self._open_tallies():
            tally.distance += half_cells
            tally.effective_distance += min(half_cells, half_cells / 2 + 1)

    def add_turn(self) -> None:
        for tally in self._open_tallies():
            tally.turns += 1

    def add_reset(self) -> None:
        self.running, self.penalty = False, RESET_PENALTY

    def statistics(self) -> dict[str, float]:
        """By the names that `getStat` takes. Those of a best run are -1 until there is one."""
        tallies = {
            "total": self.total,
            "current-run": self.current_run,
            "best-run": self.best_run or Tally(-1, -1, -1),
        }
        return {"score": self.score} | {
            f"{prefix}-{name.replace('_', '-')}": value
            for prefix, tally in tallies.items()
            for name, value in vars(tally).items()
        }

    def _open_tallies(self) -> list[Tally]:
        return [self.total, self.current_run] if self.running else [self.total]
