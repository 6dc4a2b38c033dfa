"""Maps and the places on them, as users name them on a command line or in an experiment."""

import re

import numpy as np
from numpy.typing import NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.floorplan import coarsen, inflate
from sidestep.core.grid import Cell
from sidestep.core.map import Map
from sidestep.formats.micromouse import to_square

_NUMBER = r"([-+]?(?:\d{1,12}\.?\d*|\.\d+))\s*(m?)"
_PLACE = re.compile(rf"\(?\s*{_NUMBER}(?:\s*[,;]\s*|\s+){_NUMBER}\s*\)?\s*(m?)", re.IGNORECASE)
_GENERATED = re.compile(r"([a-z]+):(\d{1,9})x(\d{1,9})(?::(\d{1,18}))?")


def generator_of(name: str) -> str | None:
    """The generator that a map's name calls for, or None if it names a file."""
    generated = _GENERATED.fullmatch(name)
    return generated[1] if generated else None


def open_map(
    name: str,
    radius: float | None = None,
    cell_size: float | None = None,
    seed: int = 0,
    **options: float,
) -> Map:
    """A map file, or a generated map such as `rooms:64x48` or, with its own seed, `maze:31x31:7`.

    A generator also gets `options`, and `seed` if the name gives none.
    """
    if generated := _GENERATED.fullmatch(name):
        from sidestep.world.generators import GENERATORS

        kind, width, height, own_seed = generated.groups()
        generator = GENERATORS[checks.one_of(kind, "generator", GENERATORS)]
        world = generator(int(width), int(height), int(own_seed or seed), **options)
    else:
        from sidestep.formats.maps import load_map

        world = load_map(name)
    world = world if radius is None else inflate(world, radius)
    return world if cell_size is None else coarsen(world, cell_size)


def shown_world(
    world: Map, costs: NDArray[np.float32] | None, known: bool
) -> tuple[Map | tuple[int, int], NDArray[np.float32] | None]:
    """What an agent is told of a map. Unless that is `known`, the costs do not betray its walls."""
    if known:
        return world, costs
    return world.size, None if costs is None else np.where(world.blocked, np.float32(1), costs)


def parse_point(text: str, name: str) -> tuple[tuple[float, float], bool]:
    """Two numbers, and whether they were marked as metres."""
    match = _PLACE.fullmatch(text.strip())
    if not match:
        raise SidestepError(f"{name} must look like 12,7 or, in metres, 1.5,-2m; not {text!r}")
    return (float(match[1]), float(match[3])), bool(match[2] or match[4] or match[5])


def parse_place(text: str, name: str, world: Map) -> Cell:
    """A free cell of `world`."""
    (x, y), in_metres = parse_point(text, name)
    if in_metres:
        column, row = world.to_cell((x, y))
        if world.blocked[row, column]:
            raise SidestepError(f"{name} ({x:g}, {y:g}) m is on a wall, or too near one")
        return column, row
    if not (x.is_integer() and y.is_integer()):
        raise SidestepError(f"{name} {text} is not a cell. For metres, write {x:g},{y:g}m")
    if world.thin_walls:
        size = world.size[0] // 2, world.size[1] // 2
        return to_square(checks.as_cell((int(x), int(y)), name, size), size)
    return checks.as_cell((int(x), int(y)), name, world.size, world.blocked)


def start_and_goals(
    world: Map, start: str | None, goals: list[str] | None
) -> tuple[Cell | None, tuple[Cell, ...]]:
    """The places given, or else those that the map marks."""
    return (
        world.start if start is None else parse_place(start, "start", world),
        tuple(parse_place(goal, "goal", world) for goal in goals) if goals else world.goals,
    )
