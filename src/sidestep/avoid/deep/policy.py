"""The default avoider's choice: the move whose delay and collisions, now and to come, cost least.

A move's regret and risk are worked out. What follows it comes from the search, from the network, or
from both. A price joins the two currencies, so `caution` needs no retraining.
"""

import math
from typing import Annotated

import numpy as np

from sidestep.avoid.choice import Choice, gain_of
from sidestep.avoid.deep.features import Scene, add_input, describe_move, set_scene
from sidestep.avoid.deep.inputs import FORCED, IN_TURN, RISK
from sidestep.avoid.deep.lookahead import (
    FUTURES,
    Lookahead,
    danger,
    drop_walled_off,
    is_route_clear,
    look_ahead,
)
from sidestep.avoid.deep.manners import give_way, keep_right
from sidestep.avoid.deep.network import Activations, Network, Sparse, evaluate
from sidestep.core.cells import cell_at
from sidestep.core.grid import FIRST_DIAGONAL, MOVE_COUNT, NO_MOVE, REST, UP
from sidestep.core.random import Stream, draw_uniform
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.jit.records import Record, Rows
from sidestep.mapping.costmap import Costmap
from sidestep.planning.survey import CENTRE, SPOT_STEP
from sidestep.predict.futures import draw_futures
from sidestep.predict.motion_model import REMOTE, MotionModel
from sidestep.predict.onward import foresee
from sidestep.predict.risk import STRIKING_DISTANCE, assess_risks
from sidestep.predict.tracks import ATTENTION, TrackerState, Tracks
from sidestep.predict.traps import Traps, forced_risk, list_prospects

COLLISION_SYSTEMS = ("strict", "soft", "priority")
STRICT, SOFT, PRIORITY = range(len(COLLISION_SYSTEMS))

# What lies farther on counts for less, by this for each cell. A discount by time alone would pay
# the agent to put off a danger that it must face in any case. Where collisions are harmless there
# is no danger, and this would only make it unwilling to back off.
FADING = 0.9
BLOW = 0.01  # steps: of two sure collisions, it would rather stand than ram
HOPELESS = 24.0  # times the noise: a move that is further behind is never drawn


class Policy(Record):
    system: int
    noise: float  # more than 0 only in training, to explore
    # For each move. One that is barred or hopeless has only a risk, and a least cost.
    risks: Annotated[Array, np.float64, MOVE_COUNT]
    searched: Annotated[Array, np.float64, MOVE_COUNT]  # what follows it, by the search
    forced: Annotated[Array, np.float64, MOVE_COUNT]  # the risk that it leaves for the step after
    delays: Annotated[Array, np.float64, MOVE_COUNT]  # to come after it, in steps
    collisions: Annotated[Array, np.float64, MOVE_COUNT]
    weights: Annotated[Array, np.float64, MOVE_COUNT]  # on those two, for the ground that it gains
    costs: Annotated[Array, np.float64, MOVE_COUNT]  # in all, before any noise
    inputs: Annotated[Rows[Sparse], MOVE_COUNT]
    scene: Scene
    traps: Traps
    activations: Activations


@inline
def appraise_moves(
    policy: Policy,
    network: Network,
    search: Lookahead,
    choice: Choice,
    model: MotionModel,
    costmap: Costmap,
    tracks: Tracks,
) -> None:
    """Fill in `policy.costs`, and the figures that they are made of."""
    for move in range(MOVE_COUNT):
        policy.searched[move] = 0
    # Remote chances are only the model's doubt, which no wait would end, until they come true.
    choice.remote_risk = REMOTE / (1 + model.upsets)
    give_way(choice, costmap, tracks, policy.searched)
    radius = ATTENTION if choice.horizon > 0 else STRIKING_DISTANCE
    assess_risks(costmap, tracks, policy.system == STRICT, policy.risks, radius)
    price, survey, resting = _collision_price(choice), choice.survey, 0.0
    if choice.horizon > 0:
        _search(policy, search, choice, model, costmap, tracks)
    if policy.system != STRICT:
        _count_in_steps(choice, costmap, tracks.state)
    for move in range(MOVE_COUNT):
        regret = 0.0 if move == REST and survey.costs[CENTRE] == 0 else survey.regrets[move]
        risk = danger(policy.risks[move], price, choice.remote_risk)
        cost = regret + policy.searched[move]
        resting = cost if move == REST else resting
        policy.costs[move] = _if_it_may_collide(move, cost, resting, policy.risks[move]) + risk
    if choice.reliance > 0:
        consult_network(policy, network, choice, model, costmap, tracks)


@inline
def _if_it_may_collide(move: int, cost: float, resting: float, risk: float) -> float:
    """A move that collides gets no farther than a rest, and is the worse for the blow."""
    return cost if move == REST else cost + risk * max(resting + BLOW - cost, 0.0)


@inline
def _search(
    policy: Policy,
    search: Lookahead,
    choice: Choice,
    model: MotionModel,
    costmap: Costmap,
    tracks: Tracks,
) -> None:
    """The same lots are drawn at every step, so that chance alone never changes its mind."""
    tuning, forecast = choice.tuning, tracks.forecast.state
    forecast.futures, forecast.grace = FUTURES, tuning.grace - 1
    drop_walled_off(choice, costmap, tracks)
    draw_futures(model, costmap, tracks, choice.horizon, 0)
    keep_right(choice, tracks, policy.searched)
    is_alone = choice.reliance == 0  # neither the network nor manners may choose another move
    for move in range(MOVE_COUNT):
        is_alone &= policy.searched[move] == 0
    is_needed = not (is_alone and is_route_clear(choice, costmap, tracks))
    if is_needed:
        look_ahead(search, choice, costmap, tracks, choice.trust * _collision_price(choice))
        if choice.reliance == 0:
            _count_traps(policy, search, choice, model, costmap, tracks)
    for move in range(MOVE_COUNT):
        follows = policy.searched[move] + is_needed * search.means[CENTRE + SPOT_STEP[move]]
        follows -= tuning.inertia if move == REST or move == choice.survey.route_move else 0.0
        policy.searched[move] = (1 - choice.reliance**2) * follows  # see `reliance.py`


@inline
def _count_traps(
    policy: Policy,
    search: Lookahead,
    choice: Choice,
    model: MotionModel,
    costmap: Costmap,
    tracks: Tracks,
) -> None:
    """A few futures can miss a trap in the step after next, but that one can be worked out."""
    foresee(model, costmap, tracks, as_index(ATTENTION))
    list_prospects(policy.traps, model, costmap, tracks)
    for move in range(costmap.state.moves + 1):
        if choice.survey.regrets[move] < math.inf:
            spot = CENTRE + SPOT_STEP[move]
            forced = _forced(policy, choice, costmap, tracks.state, move)
            least = danger(forced, _collision_price(choice), choice.remote_risk)
            search.means[spot] = max(search.means[spot], least)


@inline
def _forced(
    policy: Policy, choice: Choice, costmap: Costmap, agent: TrackerState, move: int
) -> float:
    """A move that arrives ends the trip, and so forces no risk."""
    arrives = choice.survey.costs[CENTRE + SPOT_STEP[move]] == 0
    return 0.0 if arrives else forced_risk(policy.traps, costmap, agent, move)


@inline
def _count_in_steps(choice: Choice, costmap: Costmap, agent: TrackerState) -> None:
    """Tolls for congestion choose the route. They must not make it dearer to step back."""
    traffic, toll = costmap.traffic[cell_at(costmap.state, agent.x, agent.y)], 0.0
    for move in range(UP, FIRST_DIAGONAL):
        toll += traffic.tolls[move] / 4
    for move in range(UP, MOVE_COUNT):
        choice.survey.regrets[move] /= 1 + toll


@kernel
def consult_network(
    policy: Policy,
    network: Network,
    choice: Choice,
    model: MotionModel,
    costmap: Costmap,
    tracks: Tracks,
) -> None:
    """Add what follows to the cost of a rest, and then of each move that could still be best."""
    set_scene(policy.scene, choice, model, costmap, tracks)
    policy.traps.count = 0
    if policy.system == STRICT:
        list_prospects(policy.traps, model, costmap, tracks)
    price, costs = _collision_price(choice), policy.costs
    move, appraised, resting, least = REST, 0, 0.0, math.inf
    # Appraisal can lower a cost by the bonus, and by a delay of a little under -1.
    bonus = choice.tuning.route_bonus * choice.collision_price
    margin = bonus + 2 + HOPELESS * _noise(policy, choice)
    while move != NO_MOVE and costs[move] < least + margin:
        cost = 0.0  # resting on its goal, it loses nothing
        if move != REST or choice.survey.costs[CENTRE] > 0:
            _foresee_move(policy, network, choice, costmap, tracks.state, move)
            later = _cost_to_come(policy, choice, move, price)
            later -= bonus if move == choice.survey.route_move else 0.0
            cost = choice.survey.regrets[move] + choice.reliance * later
        cost += policy.searched[move]
        resting = cost if move == REST else resting
        cost = _if_it_may_collide(move, cost, resting, policy.risks[move])
        costs[move] = cost + danger(policy.risks[move], price, choice.remote_risk)
        least, appraised = min(least, costs[move]), appraised | 1 << move
        move = _most_promising(costs, appraised)


@inline
def _most_promising(costs: Array, appraised: int) -> int:
    """Of the open moves whose bits are not set, the one of least cost so far, or NO_MOVE."""
    best, least = NO_MOVE, math.inf
    for move in range(MOVE_COUNT):
        if costs[move] < least and not appraised >> move & 1:
            best, least = move, costs[move]
    return best


@inline
def _cost_to_come(policy: Policy, choice: Choice, move: int, price: float) -> float:
    delay, collisions = outlook(policy, move)
    return float(price * (policy.forced[move] + choice.trust * collisions) + delay)


@inline
def _foresee_move(
    policy: Policy,
    network: Network,
    choice: Choice,
    costmap: Costmap,
    agent: TrackerState,
    move: int,
) -> None:
    """Work out the risk that a move forces, and ask the network what follows."""
    forced, inputs = _forced(policy, choice, costmap, agent, move), policy.inputs[move]
    policy.forced[move], inputs.count = forced, 0
    add_input(inputs, FORCED, 2 * math.sqrt(forced))
    add_input(inputs, RISK, 2 * policy.risks[move])
    add_input(inputs, IN_TURN, 1.0 if policy.system == PRIORITY else 0.0)
    describe_move(policy.scene, choice, costmap, agent, move, inputs)
    policy.delays[move], policy.collisions[move] = evaluate(network, inputs, policy.activations)
    policy.weights[move] = FADING ** gain_of(choice, move) if policy.system == STRICT else 1.0


@inline
def outlook(policy: Policy, move: int) -> tuple[float, float]:
    """The delay and the collisions that the network expects after a move, as they count now."""
    weight = policy.weights[move]
    return float(weight * max(policy.delays[move], -1.0)), float(weight * policy.collisions[move])


@inline
def _collision_price(choice: Choice) -> float:
    """It falls while the agent is stalled, so that a risk which never passes cannot freeze it."""
    price, tuning = choice.collision_price, choice.tuning
    fallen = price / (1 + (choice.stalled / tuning.patience) ** 2)
    return float(max(fallen, min(price, tuning.least_price)))


@inline
def _noise(policy: Policy, choice: Choice) -> float:
    stalled = choice.tuning.noise * min(choice.stalled / choice.tuning.patience, 1.0)
    return float(policy.noise + (choice.horizon == 0) * stalled)


@inline
def value_moves(policy: Policy, choice: Choice, stream: Stream) -> None:
    """Gumbel noise makes the best move a softmax draw."""
    noise = _noise(policy, choice)
    for move in range(MOVE_COUNT):
        choice.values[move] = -policy.costs[move]
        if noise > 0 and policy.costs[move] < math.inf:
            choice.values[move] -= noise * math.log(-math.log(draw_uniform(stream) + 1e-300))
