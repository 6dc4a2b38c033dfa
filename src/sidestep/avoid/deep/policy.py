"""The default avoider's choice: the move whose delay and collisions, now and to come, cost least.

A move's regret, and the risks of two steps, are worked out. The network gives what follows. A price
joins the two currencies, so `caution` needs no retraining.
"""

import math

import numpy as np

from sidestep.avoid.choice import gain_of
from sidestep.avoid.deep.features import SCENE, add_input, describe_move, set_scene
from sidestep.avoid.deep.inputs import FORCED, IN_TURN, RISK
from sidestep.avoid.deep.network import ACTIVATIONS, SPARSE, evaluate
from sidestep.core.grid import MOVE_COUNT, REST
from sidestep.core.random import draw_uniform
from sidestep.jit.kernels import Record, inline, kernel, record_type
from sidestep.mapping.costmap import Costmap, cell_at
from sidestep.planning.survey import CENTRE, SPOT_STEP
from sidestep.predict.risk import assess_risks
from sidestep.predict.tracks import Tracks
from sidestep.predict.traps import TRAPS, forced_risk, list_prospects

COLLISION_SYSTEMS = ("strict", "soft", "priority")
STRICT, SOFT, PRIORITY = range(len(COLLISION_SYSTEMS))

COLLISION_PRICE = 500.0  # steps, at a caution of 1
TRUST = 0.4  # the network's collisions count for this much, as they are less sure than the rest
ROUTE_BONUS = 1.0  # steps. Among near equals, the planner knows better which way to explore
PATIENCE = 80.0  # steps without progress, after which that price has halved
LEAST_PRICE = 100.0  # however long it waits
RESTLESSNESS = 0.02  # steps of noise in each move's cost, for each step without progress
MOST_NOISE = 1.0
# What lies farther on counts for less, by this for each cell. A discount by time alone would pay
# the agent to put off a danger that it must face in any case.
FADING = 0.9
# A move that has been made before without progress is trusted less each time, by this share of
# the network's figure. It is the frequency rule of Al-Dayaa and Megherbi (2006), and ends cycles.
DOUBT = 0.1

POLICY = record_type(
    system=np.int64,
    caution=np.float64,
    noise=np.float64,  # more than 0 only in training, to explore
    # For each move. Those that walls bar have only a risk.
    risks=(np.float64, MOVE_COUNT),
    forced=(np.float64, MOVE_COUNT),  # the risk that it leaves for the step after
    delays=(np.float64, MOVE_COUNT),  # to come after it, in steps
    collisions=(np.float64, MOVE_COUNT),
    costs=(np.float64, MOVE_COUNT),  # in all, before any noise
    inputs=(SPARSE, MOVE_COUNT),
    weights=(np.float64, MOVE_COUNT),  # on those two, for the ground that it gains
    scene=SCENE,
    traps=TRAPS,
    activations=ACTIVATIONS,
)


@kernel
def appraise_moves(
    policy: Record, network: Record, choice: Record, model: Record, costmap: Costmap, tracks: Tracks
) -> None:
    """Fill in the policy's figures for each move."""
    assess_risks(tracks, policy.system == STRICT, policy.risks)
    set_scene(policy.scene, choice, model, costmap, tracks)
    policy.traps.count = 0
    if policy.system == STRICT:
        list_prospects(policy.traps, model, costmap, tracks)
    price, regrets = _collision_price(policy, choice.stalled), choice.survey.regrets
    for move in range(MOVE_COUNT):
        policy.costs[move], inputs = math.inf, policy.inputs[move]
        if move == REST and choice.survey.costs[CENTRE] == 0:  # on its goal, it loses nothing
            policy.costs[move] = price * policy.risks[move]
        elif regrets[move] < math.inf:
            arrives = choice.survey.costs[CENTRE + SPOT_STEP[move]] == 0
            forced = 0.0 if arrives else forced_risk(policy.traps, costmap, tracks.state, move)
            policy.forced[move], inputs.count = forced, 0
            add_input(inputs, FORCED, 2 * math.sqrt(forced))
            add_input(inputs, RISK, 2 * policy.risks[move])
            add_input(inputs, IN_TURN, 1.0 if policy.system == PRIORITY else 0.0)
            describe_move(policy.scene, choice, costmap, tracks.state, move, inputs)
            delay, collisions = evaluate(network, inputs, policy.activations)
            policy.delays[move], policy.collisions[move] = delay, collisions
            policy.weights[move] = FADING ** gain_of(choice, move)
            delay, collisions = outlook(policy, choice, move)
            learned = delay - regrets[move] + price * TRUST * (collisions - forced)
            doubt = DOUBT * _frequency(choice, costmap, tracks.state, move) * abs(learned)
            # To be run into is a lesser fault than to drive at someone who will likely be there.
            risk = policy.risks[move] * (2 if move != REST and policy.risks[move] > 1 / 2 else 1)
            exact = regrets[move] + price * (risk + forced)
            bonus = ROUTE_BONUS if move == choice.survey.route_move else 0.0
            policy.costs[move] = exact + learned + doubt - bonus


@inline
def _frequency(choice: Record, costmap: Costmap, agent: Record, move: int) -> int:
    """How often it has made a move from this cell since it last made progress. Rests are free."""
    step, count = cell_at(costmap.state, agent.x, agent.y) * MOVE_COUNT + move, 0
    for index in range(min(choice.stalled, len(choice.tried)) if move != REST else 0):
        count += int(choice.tried[index] == step)
    return count


@inline
def outlook(policy: Record, choice: Record, move: int) -> tuple[float, float]:
    """A move's delay in all, and its collisions after the next step."""
    delay = choice.survey.regrets[move] + policy.weights[move] * max(policy.delays[move], -1.0)
    return float(delay), float(policy.forced[move] + policy.weights[move] * policy.collisions[move])


@inline
def _collision_price(policy: Record, stalled: int) -> float:
    """It falls while the agent is stalled, so that a risk which never passes cannot freeze it."""
    if policy.system != STRICT:
        return 0.0
    price = COLLISION_PRICE * policy.caution
    return float(max(price / (1 + (stalled / PATIENCE) ** 2), min(price, LEAST_PRICE)))


@inline
def value_moves(policy: Record, choice: Record, stream: Record) -> None:
    """Gumbel noise makes the best move a softmax draw, which breaks deadlocks between equals."""
    noise = policy.noise + min(RESTLESSNESS * choice.stalled, MOST_NOISE)
    for move in range(MOVE_COUNT):
        choice.values[move] = -policy.costs[move]
        if noise > 0 and policy.costs[move] < math.inf:
            choice.values[move] -= noise * math.log(-math.log(draw_uniform(stream) + 1e-300))
