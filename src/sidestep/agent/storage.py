"""Saved navigators: a versioned `.npz` of plain arrays, and one of JSON for the settings."""

import dataclasses
import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from sidestep.agent.memory import memory_of, restore
from sidestep.avoid.learning import Learning
from sidestep.core import checks
from sidestep.core.errors import SidestepError, file_error
from sidestep.core.files import AnyPath, atomic_write, read_bytes
from sidestep.core.limits import MAX_KINDS
from sidestep.jit.kernels import Array, Interpreted

if TYPE_CHECKING:
    from sidestep.agent.navigator import Navigator

FORMAT, VERSION = "sidestep-navigator", 1
MAX_HEADER_BYTES = 2**20
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError)


def save(navigator: "Navigator", path: AnyPath) -> None:
    if any(isinstance(part, Interpreted) for part in navigator.parts):
        raise SidestepError("a navigator with a part of your own cannot be saved: it would lose it")
    header = {
        "format": FORMAT,
        "version": VERSION,
        "size": navigator.size,
        "was_given_map": navigator.was_given_map,
        "on_first_step": navigator.on_first_step,
        "design": dataclasses.asdict(navigator.design),
        "kinds": navigator.labels.kinds[1:],
    }
    arrays: dict[str, Any] = memory_of(navigator.parts)
    with atomic_write(path) as file:
        text = np.frombuffer(json.dumps(header).encode(), np.uint8)
        np.savez_compressed(file, header=text, **arrays)


def load(build: Callable[..., "Navigator"], path: AnyPath) -> "Navigator":
    """Build a new navigator as the file describes, and fill it once all has been checked."""
    content = read_bytes(path)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            navigator = _build(build, json.loads(_read(archive, "header", None).tobytes()))
            for name, array in memory_of(navigator.parts).items():
                array[...] = _read(archive, name, array)
        restore(navigator.parts, len(navigator.labels.kinds))
    except SidestepError as error:
        raise file_error(path, str(error)) from None
    except (*_DAMAGE, KeyError, TypeError, ValueError) as error:
        raise file_error(path, f"is damaged, or is not a saved navigator ({error})") from None
    return navigator


def _build(build: Callable[..., "Navigator"], header: Any) -> "Navigator":
    if header["format"] != FORMAT:
        raise SidestepError("is not a saved navigator")
    if (version := checks.whole_number(header["version"], "its version", 1, 2**31)) > VERSION:
        raise SidestepError(
            f"has format version {version}, but this Sidestep reads up to {VERSION}: upgrade it"
        )
    design, kinds = dict(header["design"]), list(header["kinds"])
    if len(kinds) >= MAX_KINDS or not all(isinstance(kind, str) for kind in kinds):
        raise SidestepError("is inconsistent: its kinds of mover are not a short list of names")
    design["learning"] = Learning(**design["learning"])
    navigator = build(checks.map_size(header["size"]), (0, 0), **design)
    navigator.was_given_map = checks.flag(header["was_given_map"], "was_given_map")
    navigator.on_first_step = checks.flag(header["on_first_step"], "on_first_step")
    navigator.labels.kinds += kinds
    return navigator


def _read(archive: zipfile.ZipFile, name: str, like: Array | None) -> Array:
    """An array of the expected type and shape, which are checked before anything is allocated."""
    with archive.open(f"{name}.npy") as member:
        np.lib.format.read_magic(member)
        shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(member)
        if like is None:
            fits = dtype == np.uint8 and len(shape) == 1 and 0 < shape[0] <= MAX_HEADER_BYTES
        else:
            fits = dtype == like.dtype and shape == like.shape
        if fortran_order or not fits:
            raise SidestepError(f"is inconsistent: {name} has the wrong type or shape")
        size = math.prod(shape) * dtype.itemsize
        data = member.read(size + 1)  # reaching the end is what verifies the checksum
        return np.frombuffer(data, dtype).reshape(shape)
