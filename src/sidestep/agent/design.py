"""What a navigator is made of, and putting one together."""

import reprlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sidestep.agent import plugins
from sidestep.agent.observation import Labels
from sidestep.agent.pipeline import Agent
from sidestep.avoid.blind import Blind
from sidestep.avoid.daql import new_double_action
from sidestep.avoid.detours import new_detours
from sidestep.avoid.learning import Learning
from sidestep.avoid.lookahead import new_lookahead
from sidestep.avoid.pairwise import new_rule
from sidestep.avoid.q_learning import new_single_action
from sidestep.avoid.scene import Scene
from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.grid import MOVE_COUNT
from sidestep.core.random import new_stream
from sidestep.jit.kernels import Array
from sidestep.mapping.costmap import Costmap, new_costmap
from sidestep.planning.beeline import Beeline
from sidestep.planning.incremental import new_planner
from sidestep.planning.local_graph import new_guidance
from sidestep.predict.fixed import FixedRule
from sidestep.predict.learned import new_learner
from sidestep.predict.motion_model import Motion, new_motion
from sidestep.predict.tracks import new_tracks

AGENTS = ("sidestep", "daql", "q-learning", "blind")
PREDICTORS = ("learned", "uniform", "repeat")
EXPLORERS = ("replan", "beeline")
MOST_CAUTION = 1000.0
REPEATS = 0.8  # the `repeat` predictor's trust in the last move
TRACK_MEMORY = 8  # steps


@dataclass(frozen=True)
class Design:
    """A navigator's settings. `Navigator` describes them."""

    agent: Any = "sidestep"
    moves: int = 4
    seed: int = 0
    caution: float = 1.0
    predictor: Any = None
    explorer: Any = "replan"
    learning: Learning = field(default_factory=Learning)

    def __post_init__(self) -> None:
        usual = "uniform" if isinstance(self.agent, str) and self.agent != "sidestep" else "learned"
        predictor = usual if self.predictor is None else self.predictor
        checked = {
            "agent": _part(self.agent, "agent", AGENTS, "choose"),
            "moves": checks.move_count(self.moves),
            "seed": checks.as_seed(self.seed),
            "caution": checks.real_number(self.caution, "caution", 0, MOST_CAUTION),
            "predictor": _part(predictor, "predictor", PREDICTORS, "predict"),
            "explorer": _part(self.explorer, "explorer", EXPLORERS, "cost_to_go"),
        }
        if not isinstance(self.learning, Learning):
            raise SidestepError(f"learning must be a Learning, not {reprlib.repr(self.learning)}")
        for name, value in checked.items():
            object.__setattr__(self, name, value)


def _part(value: Any, name: str, built_in: tuple[str, ...], method: str) -> Any:
    if isinstance(value, str):
        return checks.one_of(value, name, built_in)
    if isinstance(value, type) or not callable(getattr(value, method, None)):
        raise SidestepError(
            f"{name} must be one of {', '.join(built_in)}, or an instance with a "
            f"`{method}` method, not {reprlib.repr(value)}"
        )
    return value


def assemble(design: Design, size: tuple[int, int], known: Array | None, labels: Labels) -> Agent:
    costmap, motion = new_costmap(size, design.moves, known), new_motion()
    tracks = new_tracks(1 if design.predictor in ("uniform", "repeat") else TRACK_MEMORY)
    scene = Scene(costmap, new_guidance(), tracks, motion, np.zeros(MOVE_COUNT))
    as_in_the_paper = design.agent in ("daql", "q-learning") and design.explorer == "beeline"
    detours = new_detours(enabled=design.agent != "blind" and not as_in_the_paper)
    predictor = _predictor(design, motion, labels)
    return Agent(
        scene, detours, _explorer(design, costmap), predictor, _avoider(design, size, labels)
    )


def _explorer(design: Design, costmap: Costmap) -> Any:
    if design.explorer == "replan":
        return new_planner(costmap)
    return Beeline() if design.explorer == "beeline" else plugins.PluggedExplorer(design.explorer)


def _predictor(design: Design, motion: Motion, labels: Labels) -> Any:
    if design.predictor == "learned":
        return new_learner(motion)
    if design.predictor in ("uniform", "repeat"):
        persistence = REPEATS if design.predictor == "repeat" else 0.0
        stream = new_stream(design.seed, "predictor")
        return FixedRule(persistence, design.learning.accuracy, stream)
    return plugins.PluggedPredictor(design.predictor, labels)


def _avoider(design: Design, size: tuple[int, int], labels: Labels) -> Any:
    stream = new_stream(design.seed, "avoider")
    if design.agent == "sidestep":
        return new_lookahead(design.caution, size, stream)
    if design.agent in ("daql", "q-learning"):
        new_table = new_double_action if design.agent == "daql" else new_single_action
        rule = new_rule(design.learning, design.moves, design.caution)
        return new_table(rule, design.learning.pretrained, stream)
    return (
        Blind(stream) if design.agent == "blind" else plugins.PluggedAvoider(design.agent, labels)
    )
