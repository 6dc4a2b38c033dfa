"""Putting a navigator together from its design."""

from typing import Any

from sidestep.agent import plugins
from sidestep.agent.constants import COLLISION_PRICE, default_tuning
from sidestep.agent.design import Design
from sidestep.agent.observation import Labels
from sidestep.agent.own_predictors import PluggedPredictor
from sidestep.agent.pipeline import Switches
from sidestep.agent.store import AgentState, Store
from sidestep.avoid.built_in import AGENTS, AvoiderState
from sidestep.avoid.daql import fill_fixed_point
from sidestep.avoid.deep.policy import COLLISION_SYSTEMS
from sidestep.avoid.deep.value import Value
from sidestep.avoid.pairwise import new_rule
from sidestep.avoid.q_learning import iterate_values
from sidestep.core.random import new_stream
from sidestep.jit.kernels import Array
from sidestep.mapping.costmap import Costmap
from sidestep.planning.incremental import blank_planner
from sidestep.predict.built_in import PredictorState
from sidestep.predict.motion_model import new_motion_model
from sidestep.predict.priors import new_learned_model
from sidestep.predict.tracks import TRACK_MEMORY, new_tracker_state

REPEATS = 0.8  # the `repeat` predictor's trust in the last move


def new_store(design: Design, costmap: Costmap, value: Value) -> Store:
    """All the built-in parts, including those that a user's own will replace."""
    states, planner = AgentState.zeros(1), blank_planner(costmap, design.explorer == "beeline")
    state, is_deep = states[0], design.agent == "sidestep"
    by_rule = design.predictor in ("uniform", "repeat")
    as_in_the_paper = design.agent in ("daql", "q-learning") and design.explorer == "beeline"
    layers = design.agent != "blind" and not as_in_the_paper
    state.switches = Switches.new(layers=layers, is_deep=is_deep)
    state.costmap, state.planner = costmap.state, planner.state
    state.tracker = new_tracker_state(1 if by_rule else TRACK_MEMORY)
    state.choice.depth, state.choice.tuning = 1, default_tuning()
    if not design.is_strict:  # with no collision to fear, the search would see no reason to yield
        state.choice.tuning.horizon = 0
    else:
        state.choice.tuning.congestion = state.choice.tuning.contraflow = 0
    state.choice.collision_price = COLLISION_PRICE * design.caution * design.is_strict
    state.model = new_learned_model() if design.predictor == "learned" else new_motion_model()
    state.predictor = PredictorState.new(
        learns=design.predictor == "learned",
        persistence=REPEATS if design.predictor == "repeat" else 0.0,
        accuracy=design.learning.accuracy,
        stream=new_stream(design.seed, "predictor"),
    )
    if isinstance(design.agent, str):
        _set_up_avoider(state.avoider, design, impatient=not as_in_the_paper)
    arrays = costmap.flags, costmap.terrain, costmap.traffic, planner.nodes
    return Store._make([states, *(a[None] for a in arrays), network_of(design, value)])


def network_of(design: Design, value: Value) -> Array:
    """A view of the one of a value's networks that serves the design's collision system."""
    return value.networks[:1] if design.is_strict else value.networks[1:]


def _set_up_avoider(avoider: AvoiderState, design: Design, impatient: bool) -> None:
    avoider.agent = AGENTS.index(design.agent)
    avoider.stream = new_stream(design.seed, "avoider")
    avoider.policy.system = COLLISION_SYSTEMS.index(design.collision_system)
    avoider.rule = rule = new_rule(design.learning, design.moves, design.caution, impatient)
    if design.agent == "daql" and design.learning.pretrained:
        fill_fixed_point(rule, avoider.double_q)
    if design.agent == "q-learning" and design.learning.pretrained:
        iterate_values(rule, avoider.single_q[0])
        avoider.single_q[1:] = avoider.single_q[0]


def own_parts(design: Design, labels: Labels) -> dict[str, Any]:
    """The user's parts, by the fields of `Agent` that they replace."""
    parts: dict[str, Any] = {}
    if not isinstance(design.explorer, str):
        parts["planner"] = plugins.PluggedExplorer(design.explorer)
    if not isinstance(design.predictor, str):
        parts["predictor"] = PluggedPredictor(design.predictor, labels)
    if not isinstance(design.agent, str):
        parts["avoider"] = plugins.PluggedAvoider(design.agent, labels, design.is_strict)
    return parts
