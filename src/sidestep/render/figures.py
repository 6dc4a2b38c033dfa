"""Matplotlib figures in one style. Nothing here touches pyplot or the user's settings."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from sidestep.core.grid import Cell
from sidestep.core.map import as_map
from sidestep.render.style import COLOURS, INKS, square_edges

_DASHES = ("-", "--", "-.", ":")


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, list[Axes]]:
    """A figure, `size` in inches, and its axes row by row. `options` go to `Figure.subplots`."""
    size = size or (min(1.6 + 4.4 * columns, 13), 0.4 + 3.4 * rows)
    figure = Figure(figsize=size, dpi=130, layout="constrained", facecolor="white")
    all_axes = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for axes in all_axes:
        axes.set_prop_cycle(color=COLOURS)
        axes.set_axisbelow(True)
        axes.grid(color=INKS["unseen_free"], linewidth=0.6)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, all_axes


def series_style(index: int) -> dict[str, Any]:
    """Arguments for `Axes.plot` that tell a line from the others, in grey print too."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": _DASHES[index % len(_DASHES)]}


def plain(label: str) -> str:
    """A user's name as a label that Matplotlib neither reads as a formula nor hides."""
    return ("\N{ZERO WIDTH SPACE}" if label.startswith("_") else "") + label.replace("$", r"\$")


def draw_map(
    axes: Axes,
    walls: Any,
    paths: Mapping[str, ArrayLike] | None = None,
    start: Cell | None = None,
    goals: Sequence[Cell] = (),
) -> None:
    """Draw a `Map` or an array of walls, with labelled paths of `(x, y)` cells.

    Cell `(x, y)` is centred on those coordinates. Earlier paths are wider, so that none hides
    another. `start` and `goals` default to the map's own.
    """
    world, paths = as_map(walls), paths or {}
    x_edges, y_edges = (square_edges(count, world.thin_walls) for count in world.size)
    shades = ListedColormap([INKS["free"], INKS["wall"]])
    axes.pcolorfast(x_edges, y_edges, world.blocked.view(np.uint8), cmap=shades, vmin=0, vmax=1)
    for index, (label, cells) in enumerate(paths.items()):
        x, y = np.reshape(cells, (-1, 2)).T
        width = 1.6 * (len(paths) - index)
        axes.plot(x, y, label=plain(label), color=COLOURS[index % len(COLOURS)], linewidth=width)
    marks: dict[str, Any] = {"markeredgecolor": "white", "linestyle": "none", "clip_on": False}
    if start := start or world.start:
        axes.plot(*start, marker="o", markersize=9, color=INKS["agent"], **marks)
    if goals := goals or world.goals:  # an empty line that is not clipped would upset the layout
        axes.plot(
            *np.reshape(goals, (-1, 2)).T, marker="*", markersize=15, color=INKS["goal"], **marks
        )
    axes.set(xlim=x_edges[[0, -1]], ylim=y_edges[[-1, 0]], xticks=[], yticks=[], aspect="equal")
    axes.spines[:].set_visible(True)
    if paths:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False)
