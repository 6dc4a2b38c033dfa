"""Training one network. An epoch draws new worlds, and then plays and fits by turns."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sidestep.avoid.deep.value import SYSTEMS, Value
from sidestep.jit.kernels import Array
from sidestep.training import curriculum
from sidestep.training.curriculum import Game, OwnWorld
from sidestep.training.experience import ARRIVES, UNUSED, Sample, set_targets
from sidestep.training.gradients import BATCH, WEIGHTS, Workspace, as_numbers, fit, new_optimiser

TURN = 16_384  # samples, or a little more
TURNS = {"strict": 20, "soft": 10}  # in an epoch
TURNS_KEPT, REUSE = 4, 2  # each sample is fitted about twice, among those of a few turns
SELF_PLAY_SHARE = 0.16  # under `strict`; otherwise it is all self-play
OWN_SHARE = 0.75  # of the worlds, for a user's own. The rest keep the value sensible elsewhere
FIRST_RATE, TUNING_RATE, LAST_RATE = 1e-3, 2e-4, 1e-5
FIRST_DISCOUNT = 0.93  # a long horizon from the start diverges
LAST_DISCOUNT = {"strict": 0.99, "soft": 0.97}  # under `strict`, distance discounts as well


class Progress(NamedTuple):
    """A point of the learning curve. The worlds differ from epoch to epoch, and it explores."""

    steps: int  # so far
    regret: float  # steps lost for each step taken
    collisions: float  # for each thousand steps, or refused moves
    arrivals: float  # likewise


class Learner:
    def __init__(
        self, system: str, steps: int, seed: int, start: Value | None, own: OwnWorld | None
    ) -> None:
        self.system, self.steps, self._own = system, steps, own
        self._seed, self._is_tuning = [seed, zlib.crc32(system.encode())], start is not None
        self.optimiser = new_optimiser(np.random.default_rng(self._seed))
        if start is not None:
            self.optimiser[WEIGHTS] = start.networks[SYSTEMS.index(system)]
        self.curve: list[Progress] = []

    @property
    def done(self) -> int:
        return self.curve[-1].steps if self.curve else 0

    def run_epoch(self, is_stopped: Callable[[], bool] = lambda: False) -> None:
        """It depends only on the seed, its number and the optimiser, so resuming alters nothing."""
        rng, optimiser = (
            np.random.default_rng([*self._seed, len(self.curve)]),
            self.optimiser.copy(),
        )
        networks = np.lib.stride_tricks.as_strided(optimiser[WEIGHTS:], (len(SYSTEMS),), (0,))
        games = self._draw_games(Value(networks, {}), rng)
        sizes = [game.shape[0] * game.shape[1] for game in games]
        samples, workspace = np.zeros((TURNS_KEPT, sum(sizes)), Sample.dtype), Workspace.new()
        samples["sequel"], done, totals = UNUSED, self.done, np.zeros(4)
        for turn in range(TURNS[self.system]):
            if is_stopped():
                return
            rate, discount = self._schedule(done / self.steps)
            newest = samples[turn % TURNS_KEPT]
            for game, share in zip(games, np.split(newest, np.cumsum(sizes)[:-1]), strict=True):
                game.play(share.reshape(game.shape))
                for sequence in share.reshape(game.shape):
                    set_targets(sequence, discount, self.system == "strict")
            usable = np.flatnonzero(samples["sequel"] != UNUSED)
            order = rng.choice(usable, REUSE * len(newest) // BATCH * BATCH)
            fit(optimiser, as_numbers(optimiser), workspace, samples.ravel(), order, rate)
            done, totals = done + len(newest), totals + _totals(newest)
            if done >= self.steps:
                break
        regret, collisions, arrivals = (totals[1:] / totals[0]).tolist()
        self.optimiser = optimiser
        self.curve.append(Progress(done, regret, 1000 * collisions, 1000 * arrivals))

    def _draw_games(self, value: Value, rng: np.random.Generator) -> list[Game]:
        games: list[Game] = []
        while sum(game.shape[0] * game.shape[1] for game in games) < min(TURN, self.steps):
            is_strict = self.system == "strict"
            if self._own and rng.random() < OWN_SHARE:
                games.append(
                    curriculum.own_solo(self._own, value, rng)
                    if is_strict
                    else curriculum.own_self_play(self._own, value, rng)
                )
            elif is_strict and rng.random() > SELF_PLAY_SHARE:
                games.append(curriculum.draw_solo(value, rng))
            else:
                games.append(curriculum.draw_self_play(value, rng, self.system))
        return games

    def _schedule(self, share: float) -> tuple[float, float]:
        """The learning rate and the discount, at a share of the way through."""
        first = TUNING_RATE if self._is_tuning else FIRST_RATE
        grown = 1.0 if self._is_tuning else min(4 * share, 1.0)
        horizon = (1 - FIRST_DISCOUNT) ** (1 - grown) * (1 - LAST_DISCOUNT[self.system]) ** grown
        return LAST_RATE + first * max(1 - share, 0) ** 2, 1 - horizon


def _totals(samples: Array) -> Array:
    used = samples["sequel"] != UNUSED
    regret = np.where(samples["held_up"], 1, np.minimum(samples["regret"], 2))
    columns = used, regret, samples["collided"], samples["sequel"] == ARRIVES
    return np.array([column[used].sum() for column in columns])
