"""What a folder of results was made from: settings, versions, and hashes of the inputs."""

import dataclasses
import functools
import hashlib
import json
import os
import sysconfig
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import sidestep
from sidestep.core.errors import file_error
from sidestep.core.files import read_text, write_text
from sidestep.core.map import Map
from sidestep.experiments.plugins import Plugin
from sidestep.experiments.source import Source
from sidestep.experiments.sweep import describe, is_list
from sidestep.experiments.worlds import map_digest

if TYPE_CHECKING:
    from sidestep.experiments.experiment import Experiment

MANIFEST = "manifest.json"
FORMAT = "sidestep compare 1"
LIBRARIES = ("numpy", "scipy", "numba")
DECIDING_PACKAGES = ("core", "world", "routing", "predict", "avoid", "agent", "simulation")
# Two experiments are the same if these parts are. A title or a baseline changes only the report.
IDENTITY = {
    "seeds": "its seeds differ",
    "worlds": "its worlds differ",
    "agents": "its agents differ",
    "inputs": "a map, scenario or class has changed",
    "code": "Sidestep itself has changed",
    "versions": "it ran with other versions of the libraries, which its manifest lists",
}


@functools.cache
def code_digest() -> str:
    """A hash of the source that decides how a trip goes."""
    root, digest = Path(sidestep.__file__).parent, hashlib.sha256()
    for package in DECIDING_PACKAGES:
        for path in sorted((root / package).glob("*.py")):
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


def manifest_of(experiment: "Experiment", folder: Path) -> dict[str, Any]:
    classes = {plugin.name: plugin for plugin in experiment.plugins}  # a sweep repeats them
    inputs = experiment.file_digests | {name: plugin.digest for name, plugin in classes.items()}
    for name, world in experiment.worlds.items():
        if world.loaded:
            inputs[f"cells of {name}"] = map_digest(world.loaded)
    versions = {"sidestep": sidestep.__version__, "python": sysconfig.get_python_version()}
    manifest = {
        "format": FORMAT,
        "title": experiment.title,
        "versions": versions | {name: metadata.version(name) for name in LIBRARIES},
        "code": code_digest(),
        "inputs": inputs,
        "seeds": experiment.seeds,
        "worlds": [{"name": name, **one.settings} for name, one in experiment.worlds.items()],
        "agents": [{"name": name, **one.settings} for name, one in experiment.agents.items()],
        "experiment": None if experiment.needs_python else experiment.source.document,
        "experiment_folder": _relative(experiment.source.folder, folder.resolve()),
    }
    return dict(json.loads(json.dumps(manifest, default=_plain)))


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    write_text(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(read_text(folder / MANIFEST))
    except (ValueError, RecursionError):
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise file_error(folder / MANIFEST, "is not a manifest that this `sidestep compare` wrote")
    return manifest


def difference(old: Mapping[str, Any], new: Mapping[str, Any]) -> str | None:
    """Why two manifests are not of the same experiment, if they are not."""
    return next((why for key, why in IDENTITY.items() if old.get(key) != new[key]), None)


def source_of(folder: Path, manifest: Mapping[str, Any]) -> Source:
    """The experiment as it was when the results were made, whatever its file says by now."""
    document, relative = manifest.get("experiment"), manifest.get("experiment_folder")
    if not isinstance(document, dict) or not isinstance(relative, str):
        raise file_error(folder, "was made from objects in Python: use `Comparison.replay` there")
    return Source(document, Path(os.path.normpath(folder.resolve() / relative)), str(folder))


def _relative(path: Path, start: Path) -> Path:
    """Windows has no relative path from one drive to another."""
    return Path(os.path.relpath(path, start)) if path.anchor == start.anchor else path


def _plain(value: Any) -> Any:
    if isinstance(value, Plugin):
        return {"class": value.name, **value.arguments}
    if isinstance(value, Path):
        return value.as_posix()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if dataclasses.is_dataclass(value) and not isinstance(value, Map):
        return vars(value)
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if is_list(value) else describe(value)
