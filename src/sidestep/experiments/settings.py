"""The keys of an experiment's worlds and agents, with their defaults and checks."""

import dataclasses
import reprlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sidestep.agent.design import AGENTS, EXPLORERS, MOST_CAUTION, PREDICTORS
from sidestep.avoid.learning import Learning
from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.limits import MAX_MOVERS, MAX_SIGHT, MAX_TRIPS
from sidestep.core.map import Map, as_map
from sidestep.experiments.plugins import Plugin, as_plugin, names_a_class
from sidestep.experiments.source import as_name
from sidestep.experiments.sweep import describe, is_list
from sidestep.simulation.journey import MAX_NUMBER
from sidestep.world.habits import HABITS

Check = Callable[[Any, str], Any]  # takes a value and its key, and returns the value to use


class Setting(NamedTuple):
    check: Check
    default: Any = None
    pluggable: bool = False  # a user's class may stand in for a built-in name

    def read(self, value: Any, key: str, folder: Path) -> Any:
        if self.pluggable and names_a_class(value):
            return as_plugin(value, folder)
        return self.check(value, key)


@dataclasses.dataclass(frozen=True)
class Variant:
    """One world or one agent: a table of the experiment, with one choice from each list."""

    table: str
    settings: dict[str, Any]
    swept: dict[str, Any]

    @property
    def name(self) -> str:
        return " ".join([self.table, *(f"{key}={value}" for key, value in self.swept.items())])

    @property
    def plugins(self) -> list[Plugin]:
        return [value for value in self.settings.values() if isinstance(value, Plugin)]

    def value_of(self, dotted_key: str) -> Any:
        """A setting as a table's cell, or None if this variant has no such thing."""
        if dotted_key in self.swept:
            return self.swept[dotted_key]
        key, _, inner = dotted_key.partition(".")
        value = self.settings.get(key)
        if inner:
            within = vars(value) if isinstance(value, Learning) else getattr(value, "arguments", {})
            value = within.get(inner)
        return describe(value)


def _whole(least: int, most: int) -> Check:
    return lambda value, key: checks.whole_number(value, key, least, most)


def _real(most: float) -> Check:
    return lambda value, key: checks.real_number(value, key, 0, most)


def _among(*known: str) -> Check:
    return lambda value, key: checks.one_of(value, key, known)


def _map(value: Any, key: str) -> str | Map:
    return as_map(value) if isinstance(value, Map | np.ndarray) else as_name(value, key)


def _place(value: Any, key: str) -> str:
    if isinstance(value, str):
        return as_name(value, key)
    return "{},{}".format(*checks.whole_pair(value, key))


def _learning(value: Any, key: str) -> Learning:
    if not isinstance(value, Mapping):
        raise SidestepError(f"{key} must be a table such as {{rate = 0.5}}: {reprlib.repr(value)}")
    for name in value:
        checks.one_of(name, f"key of {key}:", vars(Learning()))
    return Learning(**value)


def is_one_place(key: str, value: Any) -> bool:
    """`start = [3, 4]` is a cell, and no sweep."""
    if key not in ("start", "goal") or not is_list(value):
        return False
    return not any(isinstance(item, str) or is_list(item) for item in value[:2])


WORLD_SETTINGS = {
    "map": Setting(_map),
    "density": Setting(_real(1)),
    "loops": Setting(_real(1)),
    "radius": Setting(_real(1e6)),
    "cell_size": Setting(_real(1e6)),
    "trips": Setting(_whole(1, MAX_TRIPS), 20),
    "practice": Setting(_whole(0, MAX_TRIPS), 0),
    "scen": Setting(as_name),
    "start": Setting(_place),
    "goal": Setting(_place),
    "random_trips": Setting(checks.flag, False),
    "movers": Setting(_whole(0, MAX_MOVERS), 0),
    "habit": Setting(_among(*HABITS), "random", pluggable=True),
    "sight": Setting(_whole(1, MAX_SIGHT), 5),
    "occlusion": Setting(checks.flag, False),
    "announce": Setting(checks.flag, False),
    "anonymous": Setting(checks.flag, False),
    "max_steps": Setting(_whole(1, MAX_NUMBER)),
}
AGENT_SETTINGS = {
    "agent": Setting(_among(*AGENTS), pluggable=True),
    "moves": Setting(lambda value, _: checks.move_count(value)),
    "caution": Setting(_real(MOST_CAUTION)),
    "predictor": Setting(_among(*PREDICTORS), pluggable=True),
    "explorer": Setting(_among(*EXPLORERS), pluggable=True),
    "learning": Setting(_learning),
    "known": Setting(checks.flag, False),
    "forget_map": Setting(checks.flag),
}
