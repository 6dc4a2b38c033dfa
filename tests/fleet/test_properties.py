"""No conflict and no starvation, on random floors and with every option mixed."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidestep import Fleet
from sidestep.world.generators import maze
from tests.fleet.driving import AHEAD, hold_up, rules_of, validate, views_of, walls_of

BODIES = [{"moves": 4}, {"moves": 8}, {"turning": True}]


def scatter(rng, walls, count, turning):
    cells = rng.permutation(np.argwhere(~walls)[:, ::-1])[:count]
    return np.c_[cells, rng.integers(4, size=len(cells))] if turning else cells


def some(rng, names, share, draw):
    return {name: draw() for name in names if rng.random() < share}


@given(
    st.integers(0, 10**6),
    st.sampled_from(BODIES),
    st.floats(0.05, 1),
    st.sampled_from([0, 0.1]),
    st.tuples(*[st.booleans()] * 4),
)
def test_agents_never_conflict(seed, body, crowding, effort, switches):
    rng, (known, following, nearest, dwells) = np.random.default_rng(seed), switches
    walls = rng.random(rng.integers(1, 11, 2)) < 0.3
    walls[0, 0], size = False, walls.shape[::-1]
    free = [(x, y) for y, x in np.argwhere(~walls).tolist()]
    one_way = some(rng, free, 0.1, lambda: AHEAD[rng.integers(4)])
    costs = rng.choice([1, 1, 1, 0.3, 5, 1e6], walls.shape)
    settings = {"following": following, "one_way": one_way, "nearest": nearest, "costs": costs}
    fleet = Fleet(walls if known else size, seed=seed, effort=effort, **body, **settings)
    poses = dict(enumerate(scatter(rng, walls, math.ceil(crowding * len(free)), fleet.turning)))
    goals = {}
    for step in range(20):
        if rng.random() < 0.2:  # one leaves, and another comes in its place
            poses[f"new {step}"] = poses.pop(list(poses)[rng.integers(len(poses))])
        goals = {name: goal for name, goal in goals.items() if name in poses}
        goals |= some(rng, poses, 0.1 if step else 0.9, lambda: rng.integers(size))
        held = some(rng, poses, 0.05, lambda: rng.choice([1, 3, math.inf]))
        rows = np.array(list(poses.values()))
        moves = fleet.act(
            poses,
            goals,
            None if known else dict(zip(poses, views_of(walls, rows, 1), strict=True)),
            rng.choice(free, rng.integers(3)).tolist(),
            held=held,
            next_goals=some(rng, poses, 0.5 * dwells, lambda: free[0]),
            dwell=2 if dwells else None,
        )
        after = validate(walls, rows, [moves[name] for name in poses], **rules_of(fleet))
        assert not any(any(moves[name]) for name in held)
        assert set(fleet.waits) == {name for name in poses if not any(moves[name])}
        plan = np.array(list(fleet.plan.values()))
        assert np.array_equal(plan[:, :2], np.stack([rows, after], axis=1))
        is_plain = known and not any(fleet.stalled.values()) and step < 3
        for time in range(1, min(plan.shape[1] - 1, 6) if is_plain else 0):
            changes = plan[:, time + 1] - plan[:, time]
            changes[:, 2:] = (changes[:, 2:] + 1) % 4 - 1
            validate(walls, plan[:, time], changes, **rules_of(fleet))
        names, late = np.array(list(poses), object), rng.random(len(poses)) < 0.1
        assert fleet.must_wait(names[late]) == set(names[hold_up(rows, after, late)])
        poses = dict(zip(poses, after, strict=True))


def aisles():
    walls = walls_of("." * 11, *["..#######..", "." * 11] * 3)
    return walls, {(x, y): (1 if y % 4 else -1, 0) for x in range(2, 9) for y in range(0, 7, 2)}


FLOORS = {
    "aisles": lambda _: aisles(),
    "maze": lambda seed: (maze(11, 11, seed=seed, loops=0.4).blocked, {}),
    "dead ends": lambda _: (walls_of("." * 9, "." * 9, *["#.##.##.#"] * 5), {}),
}


def longest_errand(seed, floor, body, following, effort, steps=400):
    """Eight agents run errands, dwell and are often late, and a ninth is idle."""
    rng, (walls, one_way) = np.random.default_rng(seed), FLOORS[floor](seed)
    fleet = Fleet(walls, 9, seed=seed, effort=effort, following=following, one_way=one_way, **body)
    poses, free = scatter(rng, walls, 9, fleet.turning), np.argwhere(~walls)[:, ::-1]
    goals, ages, longest = rng.choice(free, 9), np.zeros(9, int), 0
    held = np.zeros(9, int)
    for _ in range(steps):
        moves = fleet.act(poses, [*goals[:8], None], held=held, dwell=2)
        after = validate(walls, poses, moves, **rules_of(fleet))
        hold_up(poses, after, rng.random(9) < 0.1)
        poses, is_served = after, held == 1
        held = np.where(held, held - 1, 2 * (poses[:, :2] == goals).all(1))
        goals[is_served], held[8] = rng.choice(free, is_served.sum()), 0
        ages = np.where(is_served, 0, ages + 1)
        longest = max(longest, ages[:8].max())
    return longest


@pytest.mark.parametrize("effort", [0, 0.05])
@pytest.mark.parametrize("following", [True, False])
@pytest.mark.parametrize("body", BODIES, ids=["4", "8", "turning"])
@pytest.mark.parametrize("floor", FLOORS)
def test_no_agent_starves(floor, body, following, effort):
    assert longest_errand(0, floor, body, following, effort) < (
        200 if floor == "dead ends" else 150
    )
