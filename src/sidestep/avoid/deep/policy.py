"""The default avoider's choice: the move whose delay and collisions, now and to come, cost least.

The next step's regret and risk are worked out exactly. The network gives what follows it. A price
joins the two currencies, so `caution` needs no retraining.
"""

import math

import numpy as np

from sidestep.avoid.deep.features import SCENE, add_input, describe_move, set_scene
from sidestep.avoid.deep.inputs import IN_TURN, RISK
from sidestep.avoid.deep.network import ACTIVATIONS, SPARSE, evaluate
from sidestep.core.grid import MOVE_COUNT, REST
from sidestep.core.random import draw_uniform
from sidestep.jit.kernels import Record, inline, kernel, record_type
from sidestep.mapping.costmap import Costmap
from sidestep.planning.survey import CENTRE
from sidestep.predict.risk import assess_risks
from sidestep.predict.tracks import Tracks

COLLISION_SYSTEMS = ("strict", "soft", "priority")
STRICT, SOFT, PRIORITY = range(len(COLLISION_SYSTEMS))

COLLISION_PRICE = 100.0  # steps, at a caution of 1
PATIENCE = 40.0  # steps without progress, after which that price has halved
LEAST_PRICE = 20.0  # however long it waits
RESTLESSNESS = 0.02  # steps of noise in each move's cost, for each step without progress
MOST_NOISE = 1.0

POLICY = record_type(
    system=np.int64,
    caution=np.float64,
    noise=np.float64,  # more than 0 only in training, to explore
    # For each move. Those that walls bar have only a risk.
    risks=(np.float64, MOVE_COUNT),
    delays=(np.float64, MOVE_COUNT),  # to come after it, in steps
    collisions=(np.float64, MOVE_COUNT),
    costs=(np.float64, MOVE_COUNT),  # in all, before any noise
    inputs=(SPARSE, MOVE_COUNT),
    scene=SCENE,
    activations=ACTIVATIONS,
)


@kernel
def appraise_moves(
    policy: Record, network: Record, choice: Record, model: Record, costmap: Costmap, tracks: Tracks
) -> None:
    """Fill in the policy's figures for each move."""
    assess_risks(tracks, policy.system == STRICT, policy.risks)
    set_scene(policy.scene, choice, model, costmap, tracks)
    price, regrets = _collision_price(policy, choice.stalled), choice.survey.regrets
    for move in range(MOVE_COUNT):
        policy.costs[move], inputs = math.inf, policy.inputs[move]
        if move == REST and choice.survey.costs[CENTRE] == 0:  # on its goal, it loses nothing
            policy.costs[move] = price * policy.risks[move]
        elif regrets[move] < math.inf:
            inputs.count = 0
            add_input(inputs, RISK, 2 * policy.risks[move])
            add_input(inputs, IN_TURN, 1.0 if policy.system == PRIORITY else 0.0)
            describe_move(policy.scene, choice, costmap, tracks.state, move, inputs)
            delay, collisions = evaluate(network, inputs, policy.activations)
            policy.delays[move], policy.collisions[move] = delay, collisions
            danger = price * (policy.risks[move] + collisions)
            policy.costs[move] = regrets[move] + max(delay, -1.0) + danger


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
