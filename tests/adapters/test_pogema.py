import pytest

from sidestep import SidestepError
from sidestep.adapters.pogema import PogemaAgents, PogemaFleet

pogema = pytest.importorskip("pogema", reason="POGEMA needs an environment of its own")


def environment(**settings):
    usual = {"size": 16, "density": 0.3, "obs_radius": 5, "observation_type": "POMAPF", "seed": 1}
    return pogema.pogema_v0(pogema.GridConfig(**usual | settings))


def play(env, policy):
    observations, _ = env.reset()
    policy.reset_states()
    while True:
        observations, _, terminated, truncated, infos = env.step(policy.act(observations))
        if all(terminated) or all(truncated):
            return infos[0]["metrics"]


def test_every_agent_arrives_episode_after_episode():
    policy = PogemaAgents(16)
    for seed in range(3):
        assert play(environment(num_agents=6, max_episode_steps=128, seed=seed), policy)["ISR"] == 1


def test_rows_and_columns_are_not_swapped():
    env = environment(map="a.#.\n#.#.\n#..A", size=4, num_agents=1)
    assert play(env, PogemaAgents(4))["ep_length"] == 5


def test_it_takes_each_new_target_of_a_lifelong_episode():
    env = environment(num_agents=2, on_target="restart", max_episode_steps=128)
    assert play(env, PogemaAgents(16))["avg_throughput"] * 128 > 6


def test_the_wrong_kind_of_observation_names_the_right_one():
    observations, _ = environment(observation_type="default").reset()
    with pytest.raises(SidestepError, match="POMAPF"):
        PogemaAgents(16).act(observations)


def test_a_size_that_is_too_small_is_refused():
    with pytest.raises(SidestepError, match="larger than size=2"):
        play(environment(num_agents=4), PogemaAgents(2))


def test_navigators_that_are_given_the_map_take_no_wrong_turn():
    maze = ".....\n.###.\na..#A"
    env = environment(map=maze, size=5, num_agents=1, obs_radius=1, observation_type="MAPF")
    assert play(env, PogemaAgents(5, known=True))["ep_length"] == 8
    assert play(env, PogemaAgents(5))["ep_length"] > 8


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("on_target", ["finish", "nothing"])
def test_a_fleet_brings_everyone_home(on_target, known):
    usual = {"observation_type": "MAPF", "collision_system": "soft", "max_episode_steps": 128}
    env = environment(num_agents=24, on_target=on_target, **usual)
    assert play(env, PogemaFleet(known, on_target))["CSR"] == 1


@pytest.mark.parametrize("system", ["soft", "priority", "block_both"])
def test_a_fleet_finds_out_whether_agents_may_follow_each_other(system):
    usual = {"observation_type": "MAPF", "collision_system": system, "max_episode_steps": 128}
    policy = PogemaFleet()
    assert play(environment(num_agents=24, **usual), policy)["CSR"] == 1
    assert policy.fleet.following == (system == "soft")


def test_a_fleet_needs_the_global_fields():
    observations, _ = environment().reset()
    with pytest.raises(SidestepError, match='"MAPF"'):
        PogemaFleet().act(observations)
