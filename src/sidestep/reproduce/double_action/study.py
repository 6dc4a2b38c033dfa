"""Which trials the reproduction needs, and running them."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sidestep.avoid.learning import COMBINATIONS, UPDATES, Learning
from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.limits import MAX_SEED
from sidestep.jit.kernels import Array
from sidestep.reproduce.double_action import paper
from sidestep.reproduce.double_action.trial import Setting, Trial
from sidestep.simulation.loop import ARRIVED

SWEEP = range(10, 101, 10)  # obstacles, for Figures 10 to 12
CROWDED = 50  # obstacles, where the penalty and the variants are tried
PENALISED = (("daql", 1.0), ("daql", 0.5), ("q-learning", None))
PENALTY_FACTORS = (1, 3, 10)
VARIANT_ACCURACY = 0.8  # short of 1, so that the predicted and expected updates can differ
MAX_EPISODES = 1_000_000  # over all seeds
MAX_WORKERS = 1024


@dataclass(frozen=True)
class Study:
    """`learning` is what every trial starts from. The seeds count up from `first_seed`."""

    learning: Learning = field(default_factory=lambda: Learning(pretrained=False))
    episodes: int = paper.EPISODES
    seeds: int = 5
    first_seed: int = 0

    def __post_init__(self) -> None:
        checks.whole_number(self.episodes, "episodes", 1, MAX_EPISODES)
        checks.whole_number(self.seeds, "seeds", 2, 1000)
        checks.whole_number(self.first_seed, "seed", 0, MAX_SEED - self.seeds)
        if self.episodes * self.seeds > MAX_EPISODES:
            raise SidestepError(f"episodes times seeds is past the limit of {MAX_EPISODES:,}")

    @property
    def is_short(self) -> bool:
        """Early episodes hold most of the learning, so fewer than the paper's do not scale up."""
        return self.episodes < paper.EPISODES

    def setting(self, agent: str, accuracy: float | None, obstacles: int) -> Setting:
        learning = replace(self.learning, accuracy=1.0 if accuracy is None else accuracy)
        return Setting(agent, obstacles, learning)

    def rivals(self, obstacles: int) -> tuple[Setting, Setting]:
        """DAQL with perfect prediction, and Q-learning."""
        return self.setting("daql", 1.0, obstacles), self.setting("q-learning", None, obstacles)

    @property
    def table_1(self) -> list[Setting]:
        return [self.setting(*row, n) for row in paper.SUM_OF_REWARDS for n in paper.DENSITIES]

    @property
    def penalties(self) -> list[Setting]:
        """The paper's remedy for goal seeking that overrules avoidance."""
        return [
            _changed(self.setting(agent, accuracy, CROWDED), penalty=self.learning.penalty * factor)
            for agent, accuracy in PENALISED
            for factor in PENALTY_FACTORS
        ]

    @property
    def variants(self) -> list[Setting]:
        usual = self.setting("daql", VARIANT_ACCURACY, CROWDED)
        updates = [_changed(usual, update=update) for update in UPDATES]
        combinations = [_changed(usual, combine=combine) for combine in COMBINATIONS]
        return list(dict.fromkeys(updates + combinations))

    @property
    def settings(self) -> list[Setting]:
        sweep = [setting for obstacles in SWEEP for setting in self.rivals(obstacles)]
        return list(dict.fromkeys(self.table_1 + sweep + self.penalties + self.variants))


def _changed(setting: Setting, **changes: float | str) -> Setting:
    return replace(setting, learning=replace(setting.learning, **changes))  # type: ignore[arg-type]


class EpisodeTally(NamedTuple):
    """What was counted with one setting."""

    steps: Array  # [seed, episode]
    collisions: Array  # [seed, episode]
    causes: Array  # [seed, cause]
    timeouts: Array  # [seed]


Tallies = dict[Setting, EpisodeTally]


def run_study(study: Study, workers: int, report: Callable[[int, int], None]) -> Tallies:
    """Run every setting on every seed, in threads. `report` is told `(done, total)`."""
    checks.whole_number(workers, "workers", 1, MAX_WORKERS)
    settings, stop = study.settings, threading.Event()
    for setting in study.rivals(0):  # compile here, where Ctrl-C is heard
        Trial(setting, 0, 1).advance()

    def run(setting: Setting, seed: int) -> EpisodeTally:
        trial = Trial(setting, seed, study.episodes)
        while not trial.finished and not stop.is_set():
            trial.advance()
        steps, collisions = (trial.trips[name].astype(np.int32) for name in ("steps", "collisions"))
        timeouts = np.sum(trial.trips["outcome"] != ARRIVED)
        return EpisodeTally(steps, collisions, trial.causes.sum(axis=0), np.array(timeouts))

    seeds, tallies = range(study.first_seed, study.first_seed + study.seeds), {}
    pool = ThreadPoolExecutor(workers)
    try:
        pending = {setting: [pool.submit(run, setting, n) for n in seeds] for setting in settings}
        for setting in settings:
            by_seed = [future.result() for future in pending.pop(setting)]
            tallies[setting] = EpisodeTally(*map(np.stack, zip(*by_seed, strict=True)))
            report(len(tallies), len(settings))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    return tallies
