"""What may change from one episode to the next, and Gymnasium's ways of seeding."""

import math
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from sidestep import Map, SidestepError
from sidestep.core.grid import FIRST_DIAGONAL
from sidestep.world import generators
from tests.envs.test_environments import DOWN, LEFT, REST, RIGHT, make, make_vec
from tests.world.test_plugged_habit import Chases


def first_views(env, seed, count):
    return [env.reset(seed=None if n else seed)[0]["walls"].tobytes() for n in range(count)]


@pytest.mark.parametrize("new", [make, make_vec])
def test_its_own_seed_repeats_an_unseeded_run(new):
    env = new()
    unseeded = [env.reset() for _ in range(3)]
    seed = env.unwrapped.np_random_seed
    assert data_equivalence([env.reset(seed=seed), env.reset(), env.reset()], unseeded, exact=True)
    assert not data_equivalence(env.reset(seed=2**127), env.reset(seed=2**126))


@pytest.mark.parametrize("new", [make, make_vec])
def test_an_assigned_generator_decides_the_episodes(new):
    env, runs = new(), []
    env.reset(seed=0)
    for seed in (1, 1, 2):
        env.unwrapped.np_random = np.random.default_rng(seed)
        runs.append([env.reset(), env.reset()])
    assert data_equivalence(runs[0], runs[1], exact=True)
    assert not data_equivalence(runs[0], runs[2])


def test_the_spec_has_the_step_limit_of_the_map():
    assert make().spec.max_episode_steps == make_vec().spec.max_episode_steps == 4 * 16 * 16
    assert make(maps=["rooms:40x30", "arena:4x4"]).spec.max_episode_steps == 4 * 40 * 30
    assert make_vec(max_episode_steps=7).spec.max_episode_steps == 7
    timed = gymnasium.wrappers.TimeAwareObservation(make(max_steps=9))
    assert timed.max_timesteps == 9


def test_a_generator_gives_a_new_map_to_each_episode_by_the_seed():
    env = make("Maze", maps="maze:11x11", sight=10)
    views = first_views(env, 3, 20)
    assert len(set(views)) == 20
    assert first_views(env, 3, 20) == views
    assert len(set(first_views(make("Maze", maps="maze:11x11:4", sight=10), 3, 5))) == 1


def test_a_generated_map_with_no_way_is_drawn_again():
    env = make("Maze", maps="scattered:4x2", sight=3)
    for seed in range(40):
        walls = env.reset(seed=seed)[0]["walls"][3:5, 3:]
        assert not (walls[0, :-1] & walls[1, 1:] | walls[1, :-1] & walls[0, 1:]).any()


def test_a_list_of_maps_is_drawn_from_and_passes_the_checker():
    maps = [generators.arena(3, 2), generators.arena(2, 7)]
    env = make(maps=maps, movers=2, render_mode="rgb_array")
    assert {tuple(env.reset(seed=seed)[0]["goal"]) for seed in range(20)} == {(2, 1), (1, 6)}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


def test_random_trips_ignore_the_marks():
    env = make(maps="rooms:15x15", random_trips=True)
    assert len({tuple(env.reset(seed=seed)[0]["position"]) for seed in range(10)}) > 5


def test_a_start_and_goal_in_the_options_hold_for_one_episode():
    env = make(map=generators.arena(9, 9), movers=0)
    observation, _ = env.reset(options={"start": (4, 4), "goal": [(0, 0), (5, 5)]})
    assert (observation["position"].tolist(), observation["goal"].tolist()) == ([4, 4], [1, 1])
    assert [env.step(action)[2] for action in (RIGHT, DOWN)] == [False, True]
    assert env.reset(options={"goal": (2, 0)})[0]["goal"].tolist() == [2, 0]
    assert env.reset()[0]["goal"].tolist() == [8, 8]


def test_faulty_options_change_nothing():
    env, twin = make_vec(), make_vec()
    env.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(SidestepError, match="outside"):
        env.reset(seed=5, options={"start": (16, 0)})
    assert data_equivalence(env.step([LEFT] * 3), twin.step([LEFT] * 3), exact=True)


def test_terrain_is_seen_and_paid_for():
    world = Map(np.zeros((2, 3), bool), start=(0, 0), goals=((2, 0),))
    env = make(map=world, costs=[[1, 5, 2], [3, math.inf, 1]], movers=0, sight=1)
    observation, _ = env.reset()
    assert observation in env.observation_space
    assert observation["costs"].tolist() == [[0, 0, 0], [0, 1, 5], [0, 3, 0]]
    rewards = [env.step(action)[1] for action in (RIGHT, DOWN, REST, RIGHT)]
    assert rewards == pytest.approx([-0.05, -0.05, -0.05, 1 - 0.02])


def test_a_habit_of_ones_own_chases_the_agent():
    env = make(movers=1, habit=Chases(), end_on_collision=True)
    env.reset(seed=0)
    moves, terminated = set(), False
    while not terminated:
        observation, _, terminated, _, info = env.step(REST)
        moves |= set(np.nonzero(observation["movers"])[0])
    assert info["collided"]
    assert max(moves) >= FIRST_DIAGONAL
