"""Equation 1 of Ngai and Yung (2005), worked by hand. The goal lies east of (5, 5)."""

import numpy as np
import pytest

from sidestep import Navigator
from sidestep.avoid.learning import Learning
from sidestep.core.grid import RIGHT

EAST, WEST, STILL = (1, 0), (-1, 0), (0, 0)


def new_agent(**learning):
    """A navigator, and its table as `q[dy + 2, dx + 2, agent's action]`."""
    settings = Learning(**{"pretrained": False, **learning})
    agent = Navigator((11, 11), (10, 5), agent="q-learning", learning=settings)
    return agent, agent.parts.avoider.state["single_q"][0].reshape(5, 5, 9)[:, :, :5]


def at(dx, dy):
    return dy + 2, dx + 2


def test_a_value_moves_toward_the_best_of_the_next_state():
    agent, q = new_agent(rate=0.5, discount=0.8)
    q[*at(2, 1), RIGHT] = 1
    q[at(0, 1)] = [-4, -9, -2, -3, -7]
    assert agent.act((5, 5), movers={1: (7, 6)}) == EAST
    agent.act((6, 5), movers={1: (6, 6)})
    assert q[*at(2, 1), RIGHT] == pytest.approx(1 + 0.5 * (0.8 * -2 - 1))


def test_a_collision_is_punished_and_leaves_the_state_as_it_was():
    agent, q = new_agent()
    q[at(1, 1)] = -1
    assert agent.act((5, 5), movers={1: (6, 6)}) == EAST
    assert agent.act((5, 5), movers={1: (6, 6)}, collided=True) != EAST
    assert q[at(1, 1)].tolist() == pytest.approx([-1, -1, -1 + 0.6 * (-10 - 0.9 + 1), -1, -1])


def test_leaving_the_window_is_terminal():
    agent, q = new_agent()
    q[:] = -5
    agent.act((5, 5), movers={1: (3, 5)})
    agent.act((6, 5), movers={})
    assert q[*at(-2, 0), RIGHT] == pytest.approx(-2)


@pytest.mark.parametrize(
    ("combine", "joined"), [("sum", [-5, -2, -11, -4, 0]), ("max", [-1, 0, -3, -2, 0])]
)
@pytest.mark.parametrize("intent", [WEST, STILL])
def test_movers_are_joined_whatever_they_will_do(combine, joined, intent):
    agent, q = new_agent(combine=combine)
    q[at(1, 0)], q[at(0, 2)] = [-4, 0, -8, -2, 0], [-1, -2, -3, -2, 0]
    agent.act((5, 5), movers={1: (6, 5), 2: (5, 7)}, intents={1: intent})
    assert (agent.parts.choice["values"][:5] - [0, -1, 1, -1, -1]).tolist() == joined


def test_the_pretrained_table_is_the_expected_penalty_of_a_random_mover():
    """An action with no risk always exists, so every next state is worth 0."""
    _, q = new_agent(pretrained=True)
    np.testing.assert_allclose(q[at(1, 0)], [-2, 0, -4, 0, 0])
    np.testing.assert_allclose(q[at(1, 1)], [0, 0, -2, -2, 0])
    np.testing.assert_allclose(q[at(2, 2)], 0)
