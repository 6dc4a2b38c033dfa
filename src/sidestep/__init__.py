"""Get an agent to its goal across a map it has never seen, among obstacles that move."""

from importlib import import_module
from typing import Any

from sidestep.core.errors import SidestepError, Unreachable

__version__ = "0.1.0"

# Imported on first use, so that `sidestep --help` does not wait for Numba.
_HOMES = {
    "Map": "core.map",
    "load_map": "formats.maps",
    "Navigator": "agent.navigator",
    "Simulation": "simulation.simulation",
    "explore": "exploration.api",
    "Robot": "robot.robot",
    "compare": "experiments.compare",
}

__all__ = ["SidestepError", "Unreachable"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sidestep' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"sidestep.{_HOMES[name]}"), name)
    return globals()[name]
