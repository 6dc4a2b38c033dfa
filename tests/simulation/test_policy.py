"""A policy is shown in the simulator just what it was shown in Gymnasium."""

from types import SimpleNamespace

import numpy as np
import pytest

from sidestep import SidestepError, Simulation
from sidestep.simulation.policy import Policy
from sidestep.world.generators import scattered
from tests.foreign import each_library

gymnasium = pytest.importorskip("gymnasium")
data_equivalence = pytest.importorskip("gymnasium.utils.env_checker").data_equivalence
WORLD = scattered(9, 7, seed=1)
TRIP = WORLD.start, WORLD.goals
MUD = 1 + np.arange(63).reshape(7, 9) % 3


class Model:
    """As Stable-Baselines3's are: it has spaces, and returns an action and a state."""

    def __init__(self, env):
        self.observation_space, self.action_space = env.observation_space, env.action_space
        self.shown, self.rng = [], np.random.default_rng(0)

    def predict(self, observation, state=None, episode_start=None, deterministic=False):
        self.shown.append(observation)
        self.told = state, deterministic
        return self.rng.integers(self.action_space.n, size=()), (state or 0) + 1


class Grazes:
    def move(self, mover, rng):
        return mover.open_moves[-1]


def make(task="Crowd", **settings):
    return gymnasium.make(f"sidestep.envs:Sidestep/{task}-v0", map=WORLD, max_steps=30, **settings)


def shown_in(env):
    model, (observation, _) = Model(env), env.reset(seed=4)
    for _ in range(30):
        observation = env.step(model.predict(observation)[0])[0]
    return model.shown


@pytest.mark.parametrize("is_flat", [False, True])
@pytest.mark.parametrize(
    ("trained", "tried"),
    [
        ({"movers": 9}, {"movers": 9, "announce": True}),
        (
            {"movers": 9, "moves": 8, "sight": 2, "occlusion": True},
            {"movers": 9, "occlusion": True},
        ),
        ({"announce": True, "costs": MUD}, {"movers": 8, "announce": True, "costs": MUD}),
        ({"costs": np.ones((7, 9))}, {"movers": 8}),
        ({"task": "Maze"}, {}),
        ({"habit": Grazes(), "costs": MUD}, {"movers": 8, "habit": Grazes(), "costs": MUD}),
    ],
)
def test_a_model_is_shown_what_it_was_trained_on(trained, tried, is_flat):
    env = gymnasium.wrappers.FlattenObservation(make(**trained)) if is_flat else make(**trained)
    model = Model(env)
    Simulation(WORLD, seed=4, max_steps=30, **tried).run(model.predict, [TRIP])
    assert data_equivalence(model.shown, shown_in(env), exact=True)
    assert model.told == (29, True)


def test_a_function_is_shown_what_an_environment_with_those_settings_shows():
    settings = {"movers": 9, "sight": 2, "announce": True, "costs": MUD}
    model = Model(env := make(moves=8, **settings))
    policy = Policy(lambda observation: model.predict(observation)[0], moves=8)
    Simulation(WORLD, seed=4, max_steps=30, **settings).run(policy, [TRIP])
    assert data_equivalence(model.shown, shown_in(env), exact=True)


@each_library
def test_its_action_may_come_from_any_library(foreign):
    (result,) = Simulation(np.zeros((1, 4))).run(lambda _: foreign(2), [foreign([(0, 0), (3, 0)])])
    assert (result.clean, result.steps) == (True, 3)


@pytest.mark.parametrize(
    ("policy", "settings", "message"),
    [
        (lambda: lambda _: 5, {}, "from 0 to 4, not 5"),
        (lambda: lambda _: np.ones(5), {}, "from 0 to 4, not array"),
        (lambda: Model(make()), {"sight": 2}, "needs sight = 3"),
        (lambda: Model(make(announce=True)), {"movers": 3}, "announce"),
        (lambda: Model(make()), {"movers": 3, "anonymous": True}, "cannot be anonymous"),
        (lambda: Model(gymnasium.wrappers.FrameStackObservation(make(), 2)), {}, "wrapper"),
        (lambda: Policy(Model(make()), moves=8), {}, "has 5 actions"),
        (lambda: SimpleNamespace(), {}, "unless it is a Gymnasium policy"),
    ],
)
def test_a_policy_that_does_not_fit_is_told_why(policy, settings, message):
    with pytest.raises(SidestepError, match=message):
        Simulation(WORLD, **settings).run(policy(), [TRIP])
