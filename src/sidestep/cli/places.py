"""Maps and the places on them, as typed on the command line."""

from typing import Annotated

import typer

from sidestep.simulation.places import open_map, parse_place, parse_point, start_and_goals

__all__ = ["open_map", "parse_place", "parse_point", "start_and_goals"]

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
