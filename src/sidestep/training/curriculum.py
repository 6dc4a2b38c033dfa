"""The worlds that a value is trained in, drawn at random from the map generators."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sidestep.agent.navigator import Navigator
from sidestep.avoid.deep.value import Value
from sidestep.core.map import Map
from sidestep.simulation.simulation import Simulation
from sidestep.simulation.trips import Trip, largest_region, random_trips
from sidestep.training.self_play import SelfPlay
from sidestep.training.solo import Solo
from sidestep.world import generators
from sidestep.world.plugins import ArrayHabit, Habit

Game = Solo | SelfPlay

EXPLORATION = 0.25  # steps of noise in each move's cost
TRIPS, LONGEST_TRIP = 32, 150
# For each kind of map: its share of the worlds, and the least and most movers for each cell.
STRICT_MAPS = {
    "arena": (0.49, 0.05, 0.16),
    "scattered": (0.05, 0.02, 0.12),
    "halls": (0.06, 0.01, 0.06),
    "rooms": (0.2, 0.015, 0.06),
    "maze": (0.03, 0.005, 0.04),
    "warehouse": (0.17, 0.01, 0.05),
}
FORESEEN_HABITS, FORESEEN_CROWDING = ("patrols", "circling", "lanes"), 1.8  # or it is too easy
SOFT_MAPS = {
    "scattered": (0.33, 0.06, 0.26),
    "rooms": (0.05, 0.03, 0.15),
    "maze": (0.42, 0.05, 0.24),
    "warehouse": (0.2, 0.06, 0.2),
}
MEETING_MAPS = {"corridor": 0.45, "rooms": 0.2, "maze": 0.15, "scattered": 0.15, "arena": 0.05}
OPEN_HABITS = {"random": 0.32, "steady": 0.25, "errands": 0.07, "mixture": 0.06, "dwelling": 0.04}
OPEN_HABITS |= {"patrols": 0.11, "circling": 0.11, "lanes": 0.04}
WALLED_HABITS = {"errands": 0.6, "steady": 0.14, "dwelling": 0.1, "mixture": 0.07}
WALLED_HABITS |= {"random": 0.05, "patrols": 0.04}


@dataclass(frozen=True)
class OwnWorld:
    """A user's map and movers, with the other arguments of their `Simulation`."""

    map: Map
    movers: Any  # a count, or cells
    habit: str | Habit | ArrayHabit
    moves: int
    sensing: dict[str, Any]
    system: str = "strict"


def _pick(rng: np.random.Generator, shares: dict[str, float]) -> str:
    return str(rng.choice(list(shares), p=list(shares.values())))


def _draw_moves(rng: np.random.Generator) -> int:
    return 8 if rng.random() < 0.1 else 4


def _draw_map(kind: str, rng: np.random.Generator) -> Map:
    def whole(least: int, most: int) -> int:
        return int(rng.integers(least, most + 1))

    seed, width, height = whole(0, 2**31), whole(15, 27), whole(15, 27)
    if kind == "scattered":
        return generators.scattered(width, height, seed, rng.uniform(0.05, 0.33))
    if kind == "rooms":
        return generators.rooms(width + 8, height + 8, seed, whole(3, 7), 1 + whole(0, 3) // 3)
    if kind == "halls":
        halls = generators.rooms(2 * width, 2 * height, seed, whole(6, 14), whole(2, 6))
        return Map(halls.blocked | (rng.random(halls.blocked.shape) < rng.uniform(0, 0.05)))
    if kind == "warehouse":
        aisle, shelf, margin = 1 + whole(0, 5) // 5, whole(5, 12), whole(1, 9)
        return generators.warehouse(2 * width + 8, height + 4, seed, aisle, shelf, margin)
    if kind == "corridor":  # with a few bays, and perhaps a room at an end
        blocked = np.ones((3, whole(8, 17)), bool)
        bays = rng.integers((1, 0), (blocked.shape[1] - 1, 2), size=(whole(1, 3), 2))
        blocked[1] = blocked[2 * bays[:, 1], bays[:, 0]] = False
        blocked[:, : max(whole(-4, 3), 0)] = False
        return Map(blocked)
    if kind == "maze":
        maze = generators.maze(width | 1, height | 1, seed, rng.uniform(0.1, 0.7))
        return Map(maze.blocked & (rng.random(maze.blocked.shape) > rng.uniform(0, 0.25)))
    return generators.arena(width, height)


def _draw_world(maps: dict[str, Any], rng: np.random.Generator) -> tuple[str, Map, Any, int]:
    """A kind of map, one of that kind, its largest region, and a number of movers."""
    kind = _pick(rng, {name: share for name, (share, _, _) in maps.items()})
    world = _draw_map(kind, rng)
    region = largest_region(world)
    return kind, world, region, max(2, int(region.sum() * rng.uniform(*maps[kind][1:])))


def _navigator(world: Map, value: Value, rng: np.random.Generator, **settings: Any) -> Navigator:
    """It follows `value` as that changes."""
    shown, seed = world if rng.random() < 0.3 else world.size, int(rng.integers(2**31))
    y, x = np.argwhere(~world.blocked)[0]
    navigator = Navigator(shown, (x, y), seed=seed, value=value, **settings)
    navigator.parts.avoider.state["policy"]["noise"] = EXPLORATION
    navigator.parts.choice.tuning.horizon = 0  # the network is to learn what it can do alone
    return navigator


def draw_solo(value: Value, rng: np.random.Generator) -> Solo:
    kind, world, region, movers = _draw_world(STRICT_MAPS, rng)
    habit = _pick(rng, OPEN_HABITS if kind == "arena" else WALLED_HABITS)
    announce = bool(rng.random() < (0.35 if kind == "arena" else 0.1))
    if announce or habit in FORESEEN_HABITS:
        movers = min(int(FORESEEN_CROWDING * movers), int(region.sum()) - 1)
    sensing = {
        "announce": announce,
        "anonymous": not announce and bool(rng.random() < 0.1),
        "occlusion": kind != "arena" and bool(rng.random() < 0.1),
        "sight": int(rng.choice([3, 4, 5, 7], p=[0.04, 0.04, 0.86, 0.06])),
    }
    own = OwnWorld(world, movers, habit, _draw_moves(rng), sensing)
    return own_solo(own, value, rng, persistence=rng.uniform(0.6, 0.9))


def own_solo(
    own: OwnWorld, value: Value, rng: np.random.Generator, persistence: float | None = None
) -> Solo:
    seed, limit = int(rng.integers(2**31)), LONGEST_TRIP + 2 * sum(own.map.size)
    simulation = Simulation(
        own.map, own.movers, own.habit, max_steps=limit, seed=seed, **own.sensing
    )
    if persistence is not None:
        habit = simulation.world.habit._replace(persistence=persistence)
        simulation.world = simulation.world._replace(habit=habit)
    navigator = _navigator(own.map, value, rng, moves=own.moves)
    trips = random_trips(own.map, TRIPS, seed)
    if not own.map.blocked.any():  # random trips seldom end in a corner, which is the hardest place
        right, bottom = np.subtract(own.map.size, 1).tolist()
        corners = [(0, 0), (right, bottom), (right, 0), (0, bottom)]
        trips[::2] = [Trip(corners[n], corners[n ^ 1]) for n in rng.integers(4, size=TRIPS // 2)]
    return Solo(simulation, navigator, trips, rng.random() < 0.5)


def draw_self_play(value: Value, rng: np.random.Generator, system: str) -> SelfPlay:
    if system == "strict":
        world = Map(_draw_map(_pick(rng, MEETING_MAPS), rng).blocked[: rng.integers(3, 14), :17])
        region = largest_region(world)
        count, moves = int(np.clip(region.sum() * rng.uniform(0.03, 0.08), 2, 8)), 4
    else:
        _, world, region, count = _draw_world(SOFT_MAPS, rng)
        system, moves = "priority" if rng.random() < 0.15 else system, _draw_moves(rng)
    return own_self_play(OwnWorld(world, count, "random", moves, {}, system), value, rng)


def own_self_play(own: OwnWorld, value: Value, rng: np.random.Generator) -> SelfPlay:
    system = own.system
    anonymous, no_bumper = system != "strict", system != "strict" or rng.random() < 0.5
    sensing: dict[str, Any] = {"anonymous": anonymous} | own.sensing | {"announce": False}
    simulation = Simulation(own.map, own.movers, habitat=largest_region(own.map), **sensing)
    navigator = _navigator(own.map, value, rng, moves=own.moves, collision_system=system)
    # A stay's toll would turn a waiting agent back at no regret, so it would never learn to yield.
    navigator.parts.switches.layers = system == "strict"
    return SelfPlay(simulation, navigator, no_bumper, rng)
