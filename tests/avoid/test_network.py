"""The default avoider's arithmetic, against dense NumPy and worked examples."""

import numpy as np
import pytest

from sidestep import Navigator, SidestepError, Simulation, Value
from sidestep.agent.constants import COLLISION_PRICE, default_tuning
from sidestep.avoid.deep import inputs
from sidestep.avoid.deep.network import Activations, Network, Sparse, evaluate
from sidestep.avoid.deep.policy import BLOW, FADING
from sidestep.avoid.deep.value import SHIPPED, shipped_value
from sidestep.core.grid import MOVES
from sidestep.predict.motion_model import REMOTE
from sidestep.simulation.trips import summarise
from sidestep.training.gradients import new_optimiser
from tests.avoid.scripted import without_search

TUNING = default_tuning()


def dense_outputs(network, rows, weights):
    units = weights @ network["embedding"][rows].astype(float)
    for layer in ("second", "third", "last"):
        units = np.append(np.maximum(units, 0), 1) @ network[layer]
    return 10 * units[0], np.exp(units[1])


@pytest.mark.parametrize("count", [1, 4, 7, 90])
def test_the_sparse_layers_give_what_dense_ones_would(count):
    rng, network = np.random.default_rng(count), shipped_value().networks[0]
    rows, weights = rng.integers(inputs.INPUTS, size=count), rng.random(count) / 4
    active = Sparse.new(count=count)
    active["rows"][:count], active["weights"][:count] = rows, weights
    found = evaluate(network, active, Activations.new())
    assert found == pytest.approx(dense_outputs(network, rows, weights), rel=1e-3, abs=1e-4)


def facing_a_random_mover(caution):
    """Its network says 5 steps and 0.01 collisions, whatever it is shown."""
    networks = Network.zeros(2)
    networks["last"][:, -1] = 0.5, np.log(0.01)
    settings = {"caution": caution, "predictor": "uniform", "value": Value(networks, {})}
    navigator = without_search(Navigator((9, 9), (8, 4), **settings))
    navigator.act((4, 4), movers={0: (6, 4)})  # it steps left, onto the route, one time in five
    return -navigator.parts.choice["values"][:3]


def test_a_moves_cost_is_its_regret_its_risk_and_what_follows():
    (rest, up, right), price = facing_a_random_mover(0.02), 0.02 * COLLISION_PRICE
    follows = 5 + price * 0.01  # with one mover in sight, it counts them in full
    assert (rest, up) == pytest.approx((1 + follows, 2 + follows / FADING))
    if_made = follows * FADING - TUNING.route_bonus * price
    danger = price * (1 / 5 - REMOTE)
    assert right == pytest.approx(4 / 5 * if_made + (rest + BLOW) / 5 + danger)


def test_a_move_whose_risk_alone_rules_it_out_is_not_appraised():
    rest, _, right = facing_a_random_mover(2)
    danger = 2 * COLLISION_PRICE * (1 / 5 - REMOTE)
    assert rest < right == pytest.approx((1 + BLOW) / 5 + danger)


def planes_after(move, goal, movers):
    navigator = without_search(Navigator((21, 21), goal))
    navigator.act((10, 10), movers=dict(enumerate(movers)), intents={0: (0, 0)})
    active = navigator.parts.avoider.state["policy"]["inputs"][MOVES.index(move)]
    rows = active["rows"][: active["count"]].tolist()
    marks = (divmod(row, inputs.PLANES) for row in rows if row < inputs.BIAS)
    return sorted((inputs.OFFSETS[offset], plane) for offset, plane in marks)


def test_the_scene_is_turned_so_that_the_goal_lies_up_and_to_the_right():
    upright = planes_after((0, -1), (12, 0), [(11, 7), (8, 10)])
    assert ((1, -2), inputs.ANNOUNCED) in upright
    assert ((0, -1), inputs.DOWNHILL) in upright
    assert ((-1, 0), inputs.DOWNHILL) not in upright

    def where(marks):
        return [mark for mark in marks if mark[1] < inputs.GOES_ON or mark[1] >= inputs.ANNOUNCED]

    assert where(planes_after((1, 0), (20, 12), [(13, 11), (10, 8)])) == where(upright)
    assert where(planes_after((0, -1), (8, 0), [(9, 7), (12, 10)])) == where(upright)


def test_the_shipped_value_is_small_and_holds_no_pickle():
    assert SHIPPED.stat().st_size <= 2_000_000
    with np.load(SHIPPED, allow_pickle=False) as archive:
        assert {archive[name].dtype.kind for name in archive} == {"u", "f"}


def test_a_value_of_ones_own_is_saved_with_the_navigator(tmp_path):
    own = Value(shipped_value().networks[::-1].copy(), {"seed": 7})
    own.save(tmp_path / "own.npz")
    Navigator((5, 5), (4, 4), value=tmp_path / "own.npz").save(tmp_path / "navigator.npz")
    loaded = Navigator.load(tmp_path / "navigator.npz").value
    assert (loaded.training, loaded.networks.tobytes()) == ({"seed": 7}, own.networks.tobytes())
    with pytest.raises(SidestepError, match="is not a file from `sidestep train`"):
        Value.load(tmp_path / "navigator.npz")
    assert Value.from_bytes(own.to_bytes()).networks.tobytes() == own.networks.tobytes()


def test_the_shipped_weights_cross_a_crowd_sooner_than_random_ones():
    untrained = Value(new_optimiser(np.random.default_rng(0))[[0, 0]], {})
    costs = []
    for value in (None, untrained):
        simulation = Simulation(np.zeros((21, 21), bool), 100, announce=True, seed=1)
        navigator = without_search(Navigator((21, 21), (20, 20), value=value))
        trips = simulation.run(navigator, [((0, 0), (20, 20))] * 200)
        costs.append(summarise(trips)["cost_over_shortest"])
    assert costs[0] < 0.98 * costs[1]
