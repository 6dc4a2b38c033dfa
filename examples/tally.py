"""A predictor in plain Python, which predictors.toml compares with the built-in ones."""

from collections import Counter

from sidestep.agent.plugins import TrackedMover
from sidestep.core.grid import Move


class Tally:
    """Counts which move has followed which, over all movers, and expects more of the same."""

    def __init__(self, prior: float = 1.0) -> None:
        self.prior = prior
        self.counts: Counter[tuple[Move, Move]] = Counter()
        self.before: dict[object, Move | None] = {}

    def predict(self, mover: TrackedMover) -> dict[Move, float]:
        earlier, last = self.before.get(mover.id), mover.last_move
        self.before[mover.id] = last
        if last is None:  # it has only just come into sight
            return dict.fromkeys(mover.open_moves, 1.0)
        if earlier is not None:
            self.counts[earlier, last] += 1
        return {move: self.prior + self.counts[last, move] for move in mover.open_moves}
