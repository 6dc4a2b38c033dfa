"""An experiment, read and checked in full before any work starts."""

import collections
import functools
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.map import Map
from sidestep.experiments import sweep
from sidestep.experiments.agents import AgentVariant, require_plain_policy
from sidestep.experiments.fleets import require_fit
from sidestep.experiments.inputs import Inputs
from sidestep.experiments.plugins import Plugin, explained, seeded_globals, sha256
from sidestep.experiments.runs import Run
from sidestep.experiments.settings import (
    AGENT_SETTINGS,
    WORLD_SETTINGS,
    Variant,
    defaults_of,
    is_one_value,
)
from sidestep.experiments.source import Source, as_name
from sidestep.experiments.worlds import WorldVariant

GENERAL_KEYS = ("title", "seeds", "baseline", "worlds", "agents")
SECTIONS = {"worlds": WORLD_SETTINGS, "agents": AGENT_SETTINGS}
USUAL_SEEDS = 5


@dataclass(frozen=True)
class Experiment:
    source: Source
    title: str
    seeds: list[int]
    worlds: dict[str, WorldVariant]
    agents: dict[str, AgentVariant]
    baseline: str
    input_digests: dict[str, str]

    @functools.cached_property
    def runs(self) -> list[Run]:
        """World by world, then agent by agent. The database knows a run by its place here."""
        worlds, agents = self.worlds.values(), self.agents.values()
        return [
            Run(world, agent, seed) for world in worlds for agent in agents for seed in self.seeds
        ]

    @property
    def plugins(self) -> list[Plugin]:
        variants = *self.worlds.values(), *self.agents.values()
        return [plugin for variant in variants for plugin in variant.plugins]

    @property
    def needs_python(self) -> bool:
        """Whether it holds a class, a map or an array that no file could name."""
        return any(plugin.given is not None for plugin in self.plugins) or any(
            isinstance(value, Map | np.ndarray)
            for world in self.worlds.values()
            for value in world.settings.values()
        )

    def run_of(self, world: str, agent: str, seed: int) -> Run:
        if checks.as_seed(seed) not in self.seeds:
            raise SidestepError(f"the seeds are {reprlib.repr(self.seeds)}, without {seed}")
        variant = self.worlds[checks.one_of(world, "world", self.worlds)]
        return Run(variant, self.agents[checks.one_of(agent, "agent", self.agents)], seed)


def read_experiment(source: Source) -> Experiment:
    document, inputs = source.document, Inputs(source.folder)
    for key in document:
        with source.blame(str(key)):
            checks.one_of(key, "key", (*GENERAL_KEYS, *WORLD_SETTINGS, *AGENT_SETTINGS))
    with source.blame("title"):
        title = as_name(document.get("title", Path(source.name).stem), "title")
    with source.blame("seeds"):
        seeds = _seeds(document.get("seeds", USUAL_SEEDS))
    agents, worlds = {}, {}
    for name, variant in _variants(source, "agents", len(seeds)).items():
        with source.blame(*_place_of(source, "agents", variant.table, "value")):
            agents[name] = inputs.agent(variant)
    seeing = _with_sight_of_policies(source, agents.values())
    for name, variant in _variants(seeing, "worlds", len(seeds) * len(agents)).items():
        worlds[name] = _read_world(source, inputs, variant, seeds)
    has_fleets = {world.settings["fleet"] is not None for world in worlds.values()}
    with source.blame("worlds"):
        if len(has_fleets) > 1:
            raise SidestepError("either every world has a fleet, or none has")
    for agent in agents.values():
        if agent.settings["policy"]:
            with source.blame(*_place_of(source, "agents", agent.table, "policy")):
                require_plain_policy(agent, True in has_fleets)
                inputs.digests[f"actions of {agent.name}"] = _try_policy(agent, worlds, seeds[0])
        with source.blame(*_place_of(source, "agents", agent.table, "agent")):
            require_fit(agent, True in has_fleets)
    with source.blame("baseline"):
        baseline = checks.one_of(document.get("baseline", next(iter(agents))), "baseline", agents)
    return Experiment(source, title, seeds, worlds, agents, baseline, inputs.digests)


def _with_sight_of_policies(source: Source, agents: Iterable[Variant]) -> Source:
    """Unless a world says otherwise, every agent sees as far as the policies did in training."""
    policies = [agent.settings["policy"] for agent in agents if agent.settings["policy"]]
    if not policies:
        return source
    sight = max(policy.policy(None).sight for policy in policies)
    return source._replace(document={"sight": sight, **source.document})


def _read_world(source: Source, inputs: Inputs, variant: Variant, seeds: list[int]) -> WorldVariant:
    def blame(key: str) -> AbstractContextManager[None]:
        return source.blame(*_place_of(source, "worlds", variant.table, key))

    with blame("recording" if variant.settings["map"] is None else "map"):
        world = inputs.world(variant)
    with blame("costs"):
        world = inputs.add_costs(world)
    with blame("recording"):
        world = inputs.add_recording(world)
    with blame("scen"):
        world = inputs.add_problems(world)
    with blame("map"):
        _try_world(world, seeds)
    return world


def _seeds(value: Any) -> list[int]:
    if not sweep.is_list(value):
        return list(range(checks.whole_number(value, "seeds", 1, sweep.MAX_RUNS)))
    seeds = [checks.as_seed(seed) for seed in sweep.items_of(value, "seeds")]
    _require_distinct(seeds, "seed")
    return seeds


def _variants(source: Source, section: str, runs_each: int) -> dict[str, Variant]:
    with source.blame(section):
        tables = _tables(source.document, section)
    variants: list[Variant] = []
    for name, table in tables.items():
        variants += _sweep_table(source, section, name, table)
        with source.blame(section):
            sweep.require_room(len(variants) * runs_each)
    with source.blame(section):
        _require_distinct((variant.name for variant in variants), section[:-1])
    return {variant.name: variant for variant in variants}


def _tables(document: Mapping[str, Any], section: str) -> Mapping[str, Any]:
    """A section's tables by name. With no section, the keys at the top make the only one."""
    tables = document.get(section, {"world" if section == "worlds" else "sidestep": {}})
    if section not in document and section == "agents":
        tables = {key: {} for key in ("agent", "policy") if key in document} or tables
    if section == "agents" and sweep.is_list(tables):
        names = [sweep.describe(item) for item in sweep.items_of(tables, section)]
        _require_distinct(names, "agent")
        if not any(isinstance(item, Mapping) for item in tables):
            tables = {name: {"agent": item} for name, item in zip(names, tables, strict=True)}
    if not isinstance(tables, Mapping) or not tables:
        raise SidestepError(f"{section} must be one or more tables, each headed [{section}.NAME]")
    for name, table in tables.items():
        as_name(name, f"a name in {section}")
        if not isinstance(table, Mapping):
            raise SidestepError(f"{name} belongs in a table headed [{section}.NAME]")
    return tables


def _sweep_table(source: Source, section: str, name: str, table: Any) -> Iterator[Variant]:
    known = SECTIONS[section]
    for key in table:
        with source.blame(section, name, str(key)):
            _require_key(key, section)
    given = {key: source.document[key] for key in source.document if key in known} | dict(table)
    is_policy = "policy" in table or ("policy" in given and section not in source.document)
    if section == "agents" and not is_policy:
        given.setdefault("agent", name)
    if given.get("fleet") is not None and given.get("scen") is not None:
        given.setdefault("trips", 1)
    options = {}
    for key, value in given.items():
        with source.blame(*_place_of(source, section, name, key)):
            found = sweep.choices([value] if is_one_value(key, value) else value, key)
            options[key] = [
                sweep.Choice(_read(source, section, key, one, name), swept) for one, swept in found
            ]
    with source.blame(*_place_of(source, section, name, "")):
        combinations = sweep.combinations(options)
    return (Variant(name, defaults_of(known) | chosen, swept) for chosen, swept in combinations)


def _read(source: Source, section: str, key: str, value: Any, table: str) -> Any:
    try:
        return SECTIONS[section][key].read(value, key, source.folder)
    except SidestepError as error:
        if key == "agent" and value is table:
            hint = 'A table with a name of its own needs a line such as agent = "sidestep"'
            raise SidestepError(f"{error}. {hint}") from None
        raise


def _require_key(key: Any, section: str) -> None:
    if key in GENERAL_KEYS:
        raise SidestepError(f"{key} belongs at the top of the file, before any table")
    for other, known in SECTIONS.items():
        if key in known and other != section:
            raise SidestepError(f"{key} belongs in [{other}.NAME], or at the top of the file")
    checks.one_of(key, "key", SECTIONS[section])


def _place_of(source: Source, section: str, table: str, key: str) -> tuple[str, ...]:
    """The keys that lead to where a table's setting is written, or else to the table."""
    tables = source.document.get(section)
    if not isinstance(tables, Mapping):
        return (key if key in source.document else section,)
    if key in tables[table]:
        return section, table, key
    return (key,) if key in source.document else (section, table)


def _require_distinct(values: Iterable[Any], what: str) -> None:
    for value, count in collections.Counter(values).most_common(1):
        if count > 1:
            raise SidestepError(f"the {what} {value!r} comes twice")


def _try_world(world: WorldVariant, seeds: list[int]) -> None:
    """A place that is free on one seed's generated map may be a wall on another's."""
    if world.settings["fleet"]:
        world.fleet_simulation(seeds[0])
        return
    next(world.trips(world.simulation(seeds[0]).map, seeds[0]))
    if not world.loaded and (world.settings["start"] or world.settings["goal"]):
        for seed in seeds[1:]:
            try:
                world.trips(world.map_for(seed), seed)
            except SidestepError as error:
                raise SidestepError(f"with seed {seed}, {error}") from None


def _try_policy(agent: AgentVariant, worlds: Mapping[str, WorldVariant], seed: int) -> str:
    """A hash of how it acts, so that a retrained model never takes over another's results."""
    policy, hashes = agent.settings["policy"].policy(agent.settings["moves"]), []
    for name, world in worlds.items():
        with explained(f"in world {name!r}"), seeded_globals(seed):
            hashes.append(policy.fingerprint(world.simulation(seed)))
    return sha256("".join(hashes).encode())
