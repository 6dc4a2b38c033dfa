import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from minigrid.core import constants
from minigrid.core.world_object import Ball, Door
from minigrid.wrappers import FullyObsWrapper, ImgObsWrapper, RGBImgPartialObsWrapper

from sidestep import SidestepError, Unreachable
from sidestep.adapters import minigrid as adapter
from sidestep.adapters.minigrid import MiniGridDriver, goal_cells


def begin(task, seed=0, **settings):
    env = gymnasium.make(f"MiniGrid-{task}-v0", **settings)
    observation, _ = env.reset(seed=seed)
    return env, observation


def solves(env, driver):
    driver.reset(goal_cells(env))
    observation, ended = env.unwrapped.gen_obs(), False
    while not ended:
        action = driver.act(observation, env.unwrapped.agent_pos)
        assert action in env.action_space
        observation, reward, terminated, truncated, _ = env.step(action)
        ended = terminated or truncated
    return reward > 0


def test_the_numbers_are_minigrids():
    names = {name: name.upper() for name in constants.OBJECT_TO_IDX} | {"unseen": "HIDDEN"}
    assert {name: getattr(adapter, ours) for name, ours in names.items()} == constants.OBJECT_TO_IDX
    assert np.array_equal(adapter.HEADINGS, constants.DIR_TO_VEC)


@pytest.mark.parametrize("view_size", [3, 7])
@pytest.mark.parametrize("direction", range(4))
def test_the_view_is_put_where_it_belongs(direction, view_size):
    env, _ = begin("Dynamic-Obstacles-Random-6x6", seed=3, agent_view_size=view_size)
    world, driver = env.unwrapped, MiniGridDriver(goal_cells(env), (6, 6), agent="daql")
    world.agent_dir = direction
    driver.act(world.gen_obs(), world.agent_pos)
    seen = [(x, y) for x in range(6) for y in range(6) if world.in_view(x, y)]
    kinds = {cell: getattr(world.grid.get(*cell), "type", None) for cell in seen}
    expected = np.full((6, 6), -1)
    for (x, y), kind in kinds.items():
        expected[y, x] = kind == "wall"
    assert np.array_equal(driver.navigator.believed_map, expected)
    balls = {cell for cell, kind in kinds.items() if kind == "ball"}
    assert {mover.cell for mover in driver.navigator.movers} == balls


@pytest.mark.parametrize(
    "task",
    [
        "FourRooms",
        "SimpleCrossingS11N5",
        "LavaCrossingS11N5",
        "Dynamic-Obstacles-8x8",
        "MultiRoom-N2-S4",
    ],
)
def test_one_driver_solves_episode_after_episode(task):
    driver = MiniGridDriver((1, 1), agent="daql")
    assert all(solves(begin(task, seed)[0], driver) for seed in range(8))


def test_it_turns_once_on_an_open_floor():
    env, _ = begin("Empty-8x8")
    assert solves(env, MiniGridDriver((1, 1), agent="daql"))
    assert env.unwrapped.step_count == 5 + 1 + 5


def test_it_goes_round_a_ball_that_stays():
    env, _ = begin("Empty-6x6")
    env.unwrapped.grid.set(2, 1, Ball())
    assert solves(env, MiniGridDriver((1, 1), agent="daql"))


def test_locked_doors_are_walls():
    env, _ = begin("Empty-5x5")
    for y in (1, 2, 3):
        env.unwrapped.grid.set(2, y, Door("red", is_locked=True))
    with pytest.raises(Unreachable):
        solves(env, MiniGridDriver((1, 1), agent="daql"))


@pytest.mark.parametrize("wrapper", [FullyObsWrapper, ImgObsWrapper, RGBImgPartialObsWrapper])
def test_other_kinds_of_observation_are_refused(wrapper):
    observation, _ = wrapper(begin("Empty-5x5")[0]).reset()
    with pytest.raises(SidestepError, match="image"):
        MiniGridDriver((3, 3), agent="daql").act(observation, (1, 1))


@given(
    arrays(
        np.int8,
        st.sampled_from([(3, 3, 3), (5, 5, 3), (4, 4, 3), (3, 3), (1, 1, 3)]),
        elements=st.integers(0, 10),
    ),
    st.integers(-1, 4),
    st.tuples(st.integers(-1, 9), st.integers(0, 9)),
)
def test_any_observation_gives_a_safe_action_or_is_refused(image, direction, position):
    driver = MiniGridDriver((7, 7), (9, 9), agent="daql")
    try:
        action = driver.act({"image": image, "direction": direction}, position)
    except SidestepError:
        return
    ahead = constants.IDX_TO_OBJECT[image[len(image) // 2, -2, 0]]
    assert action != adapter.FORWARD or ahead in ("empty", "floor", "door", "goal")
