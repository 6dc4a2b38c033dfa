"""An experiment's worlds: for each seed a map, its movers, and the trips that all agents make."""

import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sidestep.core.errors import SidestepError
from sidestep.core.files import read_bytes
from sidestep.core.limits import MAX_SEED
from sidestep.core.map import Map
from sidestep.core.random import derive_seed
from sidestep.experiments.plugins import Plugin
from sidestep.experiments.settings import Variant
from sidestep.formats.movingai import load_scenario
from sidestep.simulation.places import generator_of, open_map, start_and_goals
from sidestep.simulation.simulation import Simulation
from sidestep.simulation.trips import Trip, random_trips

GENERATOR_OPTIONS = {"density": "scattered", "loops": "maze"}
TRIPS_AT_ONCE = 4096  # random trips are drawn in blocks, so that their number costs no memory


@dataclass(frozen=True)
class Stage(Variant):
    """A world with its files already read, so that a worker needs none of them."""

    loaded: Map | None  # None if each seed generates its own
    problems: tuple[Trip, ...]

    def map_for(self, seed: int) -> Map:
        return self.loaded or _open(self.settings, self.settings["map"], seed)

    def simulation(self, seed: int, max_steps: int | None = None) -> Simulation:
        settings, habit = self.settings, self.settings["habit"]
        return Simulation(
            self.map_for(seed),
            settings["movers"],
            habit.new(seed=seed) if isinstance(habit, Plugin) else habit,
            max_steps=max_steps or settings["max_steps"],
            seed=seed,
            **{key: settings[key] for key in ("sight", "occlusion", "announce", "anonymous")},
        )

    def trips(self, world: Map, seed: int) -> Iterator[Trip]:
        """From the scenario, the places given or marked on the map, or else drawn at random."""
        count, goal = self.settings["trips"], self.settings["goal"]
        if self.problems:
            return iter(self.problems)
        start, goals = start_and_goals(world, self.settings["start"], [goal] if goal else None)
        if self.settings["random_trips"] or (start is None and not goals):
            return _random_trips(world, count, seed)
        if start is None or not goals:
            missing = "start" if start is None else "goal"
            raise SidestepError(f"{world.name} marks no {missing}: give {missing} = [x, y]")
        return itertools.repeat(Trip(start, goals), count)


class Files:
    """Reads each map and scenario once, however many worlds name it, and keeps their hashes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.digests: dict[str, str] = {}
        self._maps: dict[tuple[Any, ...], Map] = {}

    def stage(self, variant: Variant) -> Stage:
        settings = variant.settings
        _require_consistent(settings)
        loaded, scen = self._map(settings), settings["scen"]
        problems = self._problems(scen, loaded, settings["trips"]) if scen else ()
        return Stage(variant.table, settings, variant.swept, loaded, problems)

    def _problems(self, scen: str, world: Map | None, count: int) -> tuple[Trip, ...]:
        if world is None:
            raise SidestepError("scen needs the file of the map that it is for")
        found = load_scenario(self.folder / scen, world, count)
        if len(found) < count:
            raise SidestepError(f"{scen} holds {len(found)} problems, fewer than {count} trips")
        self._hash(scen)
        return tuple(Trip(problem.start, problem.goal) for problem in found)

    def _map(self, settings: dict[str, Any]) -> Map | None:
        name = settings["map"]
        if isinstance(name, Map):
            return name
        if generator_of(name):
            return None
        key = (name, settings["radius"], settings["cell_size"])
        if key not in self._maps:
            self._maps[key] = _open(settings, str(self.folder / name), 0)
            self._hash(name)
        return self._maps[key]

    def _hash(self, name: str) -> None:
        self.digests[name] = hashlib.sha256(read_bytes(self.folder / name)).hexdigest()


def map_digest(world: Map) -> str:
    """A hash of a map as it was read, which covers the image that a ROS map's file names."""
    marks = repr((world.size, world.start, world.goals, world.resolution, world.origin))
    return hashlib.sha256(marks.encode() + np.packbits(world.blocked).tobytes()).hexdigest()


def _require_consistent(settings: dict[str, Any]) -> None:
    name = settings["map"]
    if name is None:
        raise SidestepError('no map is given: write map = "FILE", or one such as "rooms:64x48"')
    for key, generator in GENERATOR_OPTIONS.items():
        if settings[key] is not None and (isinstance(name, Map) or generator_of(name) != generator):
            raise SidestepError(f"{key} applies only to a map such as {generator}:31x31")
    if isinstance(name, Map) and (settings["radius"] or settings["cell_size"]):
        raise SidestepError("radius and cell_size apply only to the file of a ROS map")
    ways = settings["scen"], settings["random_trips"], settings["start"] or settings["goal"]
    if sum(map(bool, ways)) > 1:
        raise SidestepError("give only one of scen, random_trips, or start and goal")
    if settings["practice"] >= settings["trips"]:
        raise SidestepError(f"practice must leave some of the {settings['trips']} trips to count")


def _open(settings: dict[str, Any], name: str, seed: int) -> Map:
    options = {key: settings[key] for key in GENERATOR_OPTIONS if settings[key] is not None}
    return open_map(name, settings["radius"], settings["cell_size"], seed, **options)


def _random_trips(world: Map, count: int, seed: int) -> Iterator[Trip]:
    for first in range(0, count, TRIPS_AT_ONCE):
        own_seed = int(derive_seed(seed, f"trips from {first}")) & MAX_SEED if first else seed
        yield from random_trips(world, min(TRIPS_AT_ONCE, count - first), own_seed)
