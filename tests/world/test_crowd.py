import numpy as np
import pytest

from sidestep import SidestepError, Simulation
from sidestep.core.grid import MOVES
from sidestep.world.generators import scattered
from sidestep.world.habits import HABITS

WORLD = scattered(8, 7, seed=1)


def is_free(x, y):
    return 0 <= x < 8 and 0 <= y < 7 and not WORLD.blocked[y, x]


@pytest.mark.parametrize("habit", HABITS)
def test_every_step_keeps_the_collision_rule(habit):
    simulation = Simulation(WORLD, 12, habit, sight=8, announce=True)
    rng, collisions = np.random.default_rng(0), 0
    for step in range(400):
        if step % 50 == 0:
            simulation.begin(WORLD.start, step)
        seen, (dx, dy) = simulation.observe(), MOVES[rng.integers(len(MOVES))]
        x, y = here = seen["position"]
        is_open = is_free(x + dx, y + dy) and is_free(x + dx, y) and is_free(x, y + dy)
        there = (x + dx, y + dy) if is_open else here
        cells = [seen["movers"][number] for number in range(12)]
        ends = [tuple(np.add(cell, seen["intents"][n]).tolist()) for n, cell in enumerate(cells)]
        walks = list(zip(cells, ends, strict=True))
        assert len({here, *cells}) == len(set(ends)) + 1 == 13
        assert all(is_free(*end) and (end == cell or end not in cells) for cell, end in walks)

        collided = there in ends or (there, here) in walks
        assert simulation.step((dx, dy)) == collided
        assert simulation.position == (here if collided else there)
        expected = [cell if collided and end in (here, there) else end for cell, end in walks]
        assert list(map(tuple, simulation.mover_cells.tolist())) == expected
        collisions += collided
    assert collisions > 20


def test_a_trips_movers_depend_on_the_seed_and_its_number_alone():
    def cells(simulation, number):
        simulation.begin(WORLD.start, number)
        simulation.step((0, 0))
        return simulation.mover_cells.tolist()

    used = Simulation(WORLD, 12, "mixture", seed=3)
    earlier = [cells(used, number) for number in range(3)]
    assert earlier[2] == cells(Simulation(WORLD, 12, "mixture", seed=3), 2) != earlier[1]
    assert earlier[2] != cells(Simulation(WORLD, 12, "mixture", seed=4), 2)


def test_movers_can_fill_all_but_the_agents_cell():
    simulation = Simulation(np.zeros((3, 3), bool), 8)
    simulation.begin((1, 1))
    assert len({(1, 1), *map(tuple, simulation.mover_cells.tolist())}) == 9
    with pytest.raises(SidestepError, match="do not fit"):
        Simulation(np.zeros((3, 3), bool), 9)
