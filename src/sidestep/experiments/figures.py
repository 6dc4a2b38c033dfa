"""The report's figures."""

import itertools
import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from sidestep.experiments.scores import Score
from sidestep.experiments.settings import Variant
from sidestep.experiments.statistics import MEASURES, Estimate
from sidestep.render.figures import new_figure, plain, series_style
from sidestep.render.style import COLOURS

SAFETY, TIME = "clean", "cost_over_shortest"
MARKERS = "osD^vP"
LEGEND_ROW_INCHES = 0.22


def learning_curves(curves: Mapping[str, Mapping[float, Mapping[str, Estimate]]]) -> Figure:
    """For each agent, the measures at each trip's number."""
    figure, panels = new_figure(1, 2)
    for axes, key in zip(panels, (SAFETY, "efficiency"), strict=True):
        for index, (agent, curve) in enumerate(curves.items()):
            mean, low, high = _arrays(point[key] for point in curve.values())
            style = series_style(index)
            axes.plot(list(curve), mean, label=plain(agent), marker=".", **style)
            axes.fill_between(list(curve), low, high, color=style["color"], alpha=0.15, linewidth=0)
        axes.set(xlabel="Trip", ylabel=MEASURES[key].label)
        axes.locator_params(axis="x", integer=True)
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    add_legend(figure, panels[0])
    return figure


def safety_against_time(worlds: Sequence[Sequence[Score]], agents: Mapping[str, Variant]) -> Figure:
    """A panel for each world."""
    figure, panels, columns = new_panels([scores[0].world for scores in worlds])
    for axes, scores in zip(panels, worlds, strict=True):
        _plot_world(axes, scores, agents)
    for first_of_row in panels[::columns]:
        first_of_row.set(ylabel=MEASURES[SAFETY].label)
    add_legend(figure, panels[0])
    return figure


def new_panels(titles: Sequence[str]) -> tuple[Figure, list[Axes], int]:
    """A figure, a panel with each title, and the number of columns."""
    columns = 2 if len(titles) == 4 else min(len(titles), 3)
    rows = math.ceil(len(titles) / columns)
    size = (7.5, 4.4) if len(titles) == 1 else (10, 0.6 + 3.3 * rows)
    figure, panels = new_figure(rows, columns, size=size)
    for axes, title in zip(panels, titles, strict=False):
        axes.set_title(plain(textwrap.fill(title, 100 // columns)), fontsize=11)
    for spare in panels[len(titles) :]:
        spare.set_visible(False)
    return figure, panels[: len(titles)], columns


def _plot_world(axes: Axes, scores: Sequence[Score], agents: Mapping[str, Variant]) -> None:
    """A point for each agent. A line joins those that differ only in their last swept number."""
    families = itertools.groupby(scores, lambda score: _family(agents[score.agent]))
    for index, (family, group) in enumerate(families):
        members, colour = list(group), COLOURS[index % len(COLOURS)]
        x, *x_ends = _arrays(score.means[TIME] for score in members)
        y, *y_ends = _arrays(score.means[SAFETY] for score in members)
        marks: dict[str, Any] = {"marker": MARKERS[index % len(MARKERS)], "color": colour}
        axes.errorbar(
            x, y, abs(y_ends - y), abs(x_ends - x), fmt="none", ecolor=colour, elinewidth=0.8
        )
        line = "-" if len(members) > 1 else "none"
        axes.plot(x, y, label=plain(family), linestyle=line, **marks)
        for score, point in zip(members, zip(x, y, strict=True), strict=True):
            if score.failures:
                axes.plot(*point, markerfacecolor="white", **marks)
            if len(members) > 1:
                label = plain(str([*agents[score.agent].swept.values()][-1]))
                axes.annotate(label, point, (5, 5), textcoords="offset points", color=colour)
    axes.set(xlabel=MEASURES[TIME].label)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _family(agent: Variant) -> str:
    """An agent's name, without the value of its last swept setting if that is a number."""
    if agent.swept and isinstance([*agent.swept.values()][-1], int | float):
        stem, key = agent.name.rpartition("=")[0].rsplit(" ", 1)
        return f"{stem}, by {key}"
    return agent.name


def _arrays(estimates: Iterable[Estimate]) -> NDArray[np.float64]:
    """Rows of means, lows and highs, with NaN where there is none."""
    return np.array(list(estimates), float).T


def add_legend(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    figure.set_figheight(figure.get_figheight() + LEGEND_ROW_INCHES * ((len(labels) - 1) // 3))
    figure.legend(handles, labels, loc="outside lower center", ncols=3, frameon=False)
