"""The paper's measures, with confidence intervals over seeds, and whether its claims hold."""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sidestep.core.intervals import interval
from sidestep.jit.kernels import Array
from sidestep.reproduce.double_action import paper
from sidestep.reproduce.double_action.study import EpisodeTally, Study, Tallies
from sidestep.reproduce.double_action.trial import CAUSES, Setting
from sidestep.simulation.arena import SHORTEST

NEAR = 2.5  # the factor within which a figure counts as reproduced
FEWER = 0.9  # the share of Q-learning's collisions that DAQL should save in a crowd

Measure = Callable[[EpisodeTally], Array]  # gives a value for each seed


class Claim(NamedTuple):
    claim: str
    holds: bool | None  # None if the study is too short to tell
    evidence: str


def collisions(tally: EpisodeTally) -> Array:
    return tally.collisions.sum(axis=1)  # type: ignore[no-any-return]


def sum_of_rewards(tally: EpisodeTally) -> Array:
    """Scored at the paper's -10 a collision, whatever penalty the agent learned from."""
    return paper.COLLISION_REWARD * collisions(tally)


def mean_steps(tally: EpisodeTally) -> Array:
    return tally.steps.mean(axis=1)  # type: ignore[no-any-return]


def percent_over_shortest(tally: EpisodeTally) -> Array:
    return 100 * (mean_steps(tally) / SHORTEST - 1)


PUBLISHED: dict[Measure, Any] = {
    sum_of_rewards: paper.SUM_OF_REWARDS,
    percent_over_shortest: paper.PERCENT_OVER_SHORTEST,
}


def published(measure: Measure, setting: Setting) -> float | None:
    """The paper's figure for this agent, accuracy and density, if it gives one."""
    if measure is collisions:
        rewards = published(sum_of_rewards, setting)
        return None if rewards is None else rewards / paper.COLLISION_REWARD
    if measure is mean_steps:
        percent = published(percent_over_shortest, setting)
        return None if percent is None else SHORTEST * (1 + percent / 100)
    row = PUBLISHED[measure].get((setting.agent, setting.accuracy), ())
    return dict(zip(paper.DENSITIES, row, strict=False)).get(setting.obstacles)


def factor_apart(ours: float, theirs: float) -> float:
    return max(ours / theirs, theirs / ours) if ours else math.inf


def summary_row(setting: Setting, tally: EpisodeTally) -> dict[str, Any]:
    """Means over the seeds. Each `_ci` is half the width of a 95% confidence interval."""
    row: dict[str, Any] = {
        "agent": setting.agent,
        "accuracy": setting.accuracy,
        "obstacles": setting.obstacles,
        **{name: getattr(setting.learning, name) for name in ("penalty", "update", "combine")},
    }
    for measure in (sum_of_rewards, collisions, mean_steps):
        row[measure.__name__], row[f"{measure.__name__}_ci"] = map(float, interval(measure(tally)))
    row |= dict(zip(CAUSES, tally.causes.mean(axis=0).tolist(), strict=True))
    return row | {"timeouts": float(tally.timeouts.mean())}


def over_papers_episodes(tallies: Tallies) -> Tallies:
    """Steps and collisions, without any episodes past the paper's last."""
    first = np.s_[:, : paper.EPISODES]
    return {
        setting: tally._replace(steps=tally.steps[first], collisions=tally.collisions[first])
        for setting, tally in tallies.items()
    }


def judge_claims(study: Study, tallies: Tallies) -> list[Claim]:
    claims = _claims(study, over_papers_episodes(tallies))
    if study.is_short:
        why = f"it is about {paper.EPISODES:,} episodes, and this run has {study.episodes:,}"
        return [claim._replace(holds=None, evidence=why) for claim in claims]
    return claims


def _claims(study: Study, tallies: Tallies) -> list[Claim]:
    def count(setting: Setting) -> float:
        return float(collisions(tallies[setting]).mean())

    accuracies = [accuracy for agent, accuracy in paper.SUM_OF_REWARDS if agent == "daql"]
    by_accuracy = {
        obstacles: [count(study.setting("daql", accuracy, obstacles)) for accuracy in accuracies]
        for obstacles in paper.DENSITIES
    }
    rivals = {obstacles: list(map(count, study.rivals(obstacles))) for obstacles in (50, 100)}
    saved = {n: 1 - daql / plain if plain else 0.0 for n, (daql, plain) in rivals.items()}
    return [
        _nearness("Every cell of Table 1", sum_of_rewards, study, tallies),
        _nearness(f"Every share of steps over {SHORTEST}", percent_over_shortest, study, tallies),
        Claim(
            "More accurate prediction gives fewer collisions at every density",
            all(a < b for counts in by_accuracy.values() for a, b in itertools.pairwise(counts)),
            "; ".join(
                f"{obstacles} obstacles: " + ", ".join(f"{n:.0f}" for n in counts)
                for obstacles, counts in by_accuracy.items()
            ),
        ),
        Claim(
            f"In a crowd DAQL has at least {FEWER:.0%} fewer collisions than Q-learning",
            min(saved.values()) >= FEWER,
            "; ".join(f"{n} obstacles: {share:.1%} fewer" for n, share in saved.items()),
        ),
    ]


def _nearness(subject: str, measure: Measure, study: Study, tallies: Tallies) -> Claim:
    factors = {
        setting: factor_apart(float(measure(tallies[setting]).mean()), theirs)
        for setting in study.table_1
        if (theirs := published(measure, setting)) is not None
    }
    worst = max(factors, key=factors.__getitem__)
    return Claim(
        f"{subject} is within a factor of {NEAR} of the paper's",
        factors[worst] <= NEAR,
        f"the farthest is {factors[worst]:.2f}: {worst.label}, {worst.obstacles} obstacles",
    )
