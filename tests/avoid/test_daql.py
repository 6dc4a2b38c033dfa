"""Ngai and Yung (2005), worked by hand. The agent starts at (5, 5), and its goal lies east."""

import numpy as np
import pytest

from sidestep import Navigator, Simulation
from sidestep.avoid.learning import Learning
from sidestep.core.grid import DOWN, LEFT, MOVES, REST, RIGHT, UP

EAST, WEST, NORTH, STILL = (1, 0), (-1, 0), (0, -1), (0, 0)


def new_agent(predictor="uniform", goal=(10, 5), **learning):
    """A navigator, and its table as `q[dy + 2, dx + 2, mover's action, agent's action]`."""
    settings = Learning(**{"pretrained": False, **learning})
    agent = Navigator((11, 11), goal, agent="daql", predictor=predictor, learning=settings)
    return agent, agent.parts.avoider.state["double_q"][0].reshape(5, 5, 9, 9)[:, :, :5, :5]


def at(dx, dy):
    return dy + 2, dx + 2


def learned(q):
    """Every entry that is not 0, by the mover's offset, its action and the agent's."""
    return {
        (x - 2, y - 2, theirs, ours): pytest.approx(q[y, x, theirs, ours])
        for y, x, theirs, ours in np.argwhere(q).tolist()
    }


def avoidance(agent):
    """The values of rest, up, right, down and left, less what goal seeking adds."""
    return (agent.parts.choice["values"][:5] - [0, -1, 1, -1, -1]).tolist()


@pytest.mark.parametrize(
    ("update", "next_value", "result"),
    [
        ("mean", (-2 - 8 - 1 - 3 - 6) / 5, -1.76),  # equation 3
        ("max", -1, -0.14),  # equation 2
        ("predicted", -6, -2.84),
        ("expected", 0.04 * (-2 - 8 - 1 - 3) + 0.84 * -6, -2.624),
    ],
)
def test_each_update_rule(update, next_value, result):
    agent, q = new_agent("repeat", update=update)  # it expects `left` again, with chance 0.84
    q[*at(2, 1), LEFT, RIGHT] = 1
    q[at(0, 1)] = -20
    for theirs, best in {REST: -2, UP: -8, RIGHT: -1, DOWN: -3, LEFT: -6}.items():
        q[*at(0, 1), theirs, (theirs + 1) % 5] = best
    assert agent.act((5, 5), movers={1: (7, 6)}) == EAST
    agent.act((6, 5), movers={1: (6, 6)})
    assert 1 + 0.6 * (0 + 0.9 * next_value - 1) == pytest.approx(result)
    assert q[*at(2, 1), LEFT, RIGHT] == pytest.approx(result)


def test_leaving_the_window_is_terminal():
    agent, q = new_agent()
    q[:] = -5
    assert agent.act((5, 5), movers={1: (3, 5)}) == EAST
    agent.act((6, 5), movers={1: (3, 5)})
    assert q[*at(-2, 0), REST, RIGHT] == pytest.approx(-5 + 0.6 * (0 + 5))


@pytest.mark.parametrize(
    ("combine", "joined", "chosen"),
    [
        ("sum", [-5, -2, -8.5, -4, 0], WEST),
        ("max", [-1, 0, -0.5, -2, 0], EAST),  # the harmless mover hides the one in its way
    ],
)
def test_equation_4_joins_each_movers_value_for_its_predicted_action(combine, joined, chosen):
    agent, q = new_agent(combine=combine)
    q[:] = -100
    q[*at(1, 0), LEFT] = [-4, 0, -8, -2, 0]
    q[*at(0, 2), UP] = [-1, -2, -0.5, -2, 0]
    movers = {1: (6, 5), 2: (5, 7), "out of range": (8, 5)}
    move = agent.act((5, 5), movers=movers, intents={1: WEST, 2: NORTH})
    assert avoidance(agent) == joined
    assert move == chosen


def test_a_failed_prediction_weighs_the_five_actions_alike():
    agent, q = new_agent(accuracy=0)
    q[*at(1, 0), :, RIGHT] = [-10, 0, 0, 0, -5]
    agent.act((5, 5), movers={1: (6, 5)}, intents={1: NORTH})
    assert avoidance(agent) == pytest.approx([0, 0, -3, 0, 0])


def test_accuracy_is_the_share_of_predictions_that_are_certain():
    agent, _ = new_agent(accuracy=0.8)
    chances = []
    for _ in range(1000):
        agent.act((5, 5), movers={1: (5, 7)}, intents={1: STILL})
        chances.append(round(agent.movers[0].chances[STILL], 3))
    assert set(chances) == {1, 0.2}
    assert chances.count(1) == pytest.approx(800, abs=40)


def test_goal_seeking_can_overrule_avoidance():
    for danger, move in ((-0.9, EAST), (-1.1, STILL)):
        agent, q = new_agent()
        q[*at(1, 0), REST, RIGHT] = danger
        assert agent.act((5, 5), movers={1: (6, 5)}, intents={1: STILL}) == move


@pytest.mark.parametrize(
    ("cell", "intent", "entry"),
    [
        ((6, 6), None, (1, 1, UP, RIGHT)),
        ((7, 5), None, (2, 0, LEFT, RIGHT)),
        ((6, 5), None, (1, 0, REST, RIGHT)),
        ((6, 5), WEST, (1, 0, LEFT, RIGHT)),  # an exchange looks like a rest unless announced
    ],
)
def test_the_action_that_a_collision_undid_is_determined(cell, intent, entry):
    agent, q = new_agent()
    assert agent.act((5, 5), movers={1: cell}, intents={1: intent}) == EAST
    agent.act((5, 5), movers={1: cell}, collided=True)
    assert learned(q) == {entry: 0.6 * -10}


def test_only_the_mover_that_collided_is_punished():
    movers = {1: (6, 6), 2: (6, 4)}
    agent, q = new_agent(accuracy=0)  # learning does not depend on the prediction
    agent.act((5, 5), movers=movers, intents={1: STILL, 2: (0, 1)})
    agent.act((5, 5), movers=movers, collided=True)
    assert learned(q) == {(1, -1, DOWN, RIGHT): -6}


def test_nothing_is_learned_when_either_of_two_movers_may_have_collided():
    agent, q = new_agent()
    agent.act((5, 5), movers={1: (6, 6), 2: (6, 4)})
    agent.act((5, 5), movers={1: (6, 6), 2: (6, 4)}, collided=True)
    assert learned(q) == {}


def test_kinds_learn_separately():
    agent, q = new_agent()
    for collided in (False, True):
        agent.act((5, 5), movers={1: (6, 6)}, kinds={1: "cart"}, collided=collided)
    assert learned(q) == {}
    assert agent.parts.avoider.state["double_q"][1].min() == -6


def test_the_pretrained_table_holds_the_penalty_of_each_collision():
    _, q = new_agent(pretrained=True, penalty=7)
    together, exchanges = 5 * 5 - 5, 4  # five of the pairs of actions would start on one cell
    q[at(0, 0)] = 0
    assert set(q.ravel()) == {0, -7}
    assert np.count_nonzero(q) == together + exchanges
    assert q[*at(1, 0), LEFT].tolist() == [-7, 0, -7, 0, 0]


def test_whole_episodes_follow_figure_1():
    """The paper's algorithm, written plainly, learns the same table from the true moves."""
    agent, q = new_agent(accuracy=0.5, goal=(3, 3))
    q[:] = np.random.default_rng(0).uniform(-1, 1, q.shape)
    expected, collisions = q.copy(), 0
    world = Simulation(np.zeros((4, 4), bool), 1, sight=3, announce=True)
    for episode in range(100):
        world.begin((0, 0), episode)
        agent.reset((3, 3))
        while (ours := MOVES.index(agent.act(**world.observe()))) or world.position != (3, 3):
            theirs = MOVES.index(world.observe()["intents"][0])
            state = world.mover_cells[0] - world.position
            collided = world.step(MOVES[ours])
            next_state, collisions = world.mover_cells[0] - world.position, collisions + collided
            if abs(state).max() <= 2 and world.position != (3, 3):
                in_range = abs(next_state).max() <= 2
                onward = expected[at(*next_state)].max(axis=1).mean() if in_range else 0
                entry = (*at(*state), theirs, ours)
                expected[entry] += 0.6 * (-10 * collided + 0.9 * onward - expected[entry])
    assert collisions > 5
    np.testing.assert_allclose(q, expected)


@pytest.mark.parametrize(("explorer", "urge"), [("beeline", 1), ("replan", 2.9)])
@pytest.mark.parametrize("agent", ["daql", "q-learning"])
def test_they_grow_impatient_only_outside_the_papers_arena(agent, explorer, urge):
    navigator = Navigator((11, 11), (10, 5), agent=agent, explorer=explorer)
    for _ in range(20):
        navigator.act((5, 5), movers={1: (0, 0)})
    assert navigator.parts.choice["values"][RIGHT] == pytest.approx(urge)
