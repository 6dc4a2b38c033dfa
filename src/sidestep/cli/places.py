"""Maps and the places on them, as typed on the command line."""

from typing import Annotated

import typer

from sidestep.core.errors import SidestepError
from sidestep.core.grid import Cell
from sidestep.core.map import Map
from sidestep.simulation.places import open_map, parse_place, parse_point, start_and_goals

__all__ = ["open_map", "parse_place", "parse_point"]

_PLACE_HELP = "X,Y in cells, or X,Ym in metres. A micromouse maze counts from its bottom left."
StartOption = Annotated[str | None, typer.Option(metavar="X,Y", help=_PLACE_HELP)]
GoalOption = Annotated[
    list[str] | None, typer.Option(metavar="X,Y", help="As --start. Repeat it for several goals.")
]
RadiusOption = Annotated[
    float | None, typer.Option(help="On a ROS map, widen the walls by this many metres.")
]
CellSizeOption = Annotated[
    float | None, typer.Option(help="On a ROS map, coarsen cells to this many metres.")
]


def both_ends(
    world: Map, start: str | None, goal: list[str] | None
) -> tuple[Cell, tuple[Cell, ...]]:
    """The start and the goals, from the options or else the map's marks."""
    origin, goals = start_and_goals(world, start, goal)
    if origin is None or not goals:
        missing = "start" if origin is None else "goal"
        raise SidestepError(f"{world.name} marks no {missing}: give --{missing} X,Y")
    return origin, goals
