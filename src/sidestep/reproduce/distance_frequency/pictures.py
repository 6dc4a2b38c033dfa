"""The paper's situations, walked by its explorers and drawn."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from sidestep.core.grid import Cell
from sidestep.core.map import Map
from sidestep.mazes.exploration.api import explore
from sidestep.mazes.exploration.distance import new_distance_frequency
from sidestep.mazes.exploration.expedition import Expedition
from sidestep.mazes.exploration.replanning import Watchful
from sidestep.render.figures import draw_map, new_figure
from sidestep.render.style import COLOURS
from sidestep.reproduce.distance_frequency.mazes import task_of
from sidestep.reproduce.distance_frequency.method import NEVER, new_method_run, run_method


class LabelledPath(NamedTuple):
    title: str
    maze: Map
    path: list[Cell]

    @property
    def moves(self) -> int:
        return len(self.path) - 1


def distance_only(maze: Map) -> LabelledPath:
    result = explore(maze, explorer="distance", prove=False)
    return LabelledPath(f"Distance-Only: {result.outcome}", maze, result.walk)


def distance_frequency(maze: Map) -> list[LabelledPath]:
    """The first path, then with Closed-Loop Omitting, then with Loop Pinching too."""
    expedition = Expedition(maze.blocked, task_of(maze))
    explorer = new_distance_frequency(expedition.briefing, expedition.costmap)
    expedition.follow(Watchful(explorer, expedition.planner))
    paths = {
        "Distance-and-Frequency": expedition.trail,
        "After CLO": expedition.second_path(pinch=False),
        "After CLO and LP": expedition.second_path(),
    }
    return [LabelledPath(title, maze, expedition.squares(path)) for title, path in paths.items()]


def lemma_2(maze: Map) -> LabelledPath:
    """The first path, as far as the paper's rule lets it go."""
    run, walk = new_method_run(maze), distance_frequency(maze)[0].path
    run_method(run, 1)
    if run.findings.given_up_at == NEVER:
        return LabelledPath("The paper's rule: reached", maze, walk)
    return LabelledPath("The paper's rule: unreachable", maze, walk[: run.findings.given_up_at + 1])


def proven(maze: Map) -> LabelledPath:
    result = explore(maze)
    if result.route:
        return LabelledPath("Proven shortest", maze, result.route)
    return LabelledPath(f"Replanning: proven {result.outcome}", maze, result.walk)


def draw_panels(panels: list[LabelledPath]) -> Figure:
    figure, all_axes = new_figure(1, len(panels), size=(3.1 * len(panels), 3.4))
    for axes, panel in zip(all_axes, panels, strict=True):
        draw_map(axes, panel.maze)
        axes.set_title(f"{panel.title}\n{panel.moves} moves", fontsize=10)
        # The line drifts within its cells, so that a second visit does not hide the first.
        revisits = len(set(panel.path)) < len(panel.path)
        drift = np.linspace(0, 0.35, len(panel.path))[:, None] * revisits
        x, y = (np.array(panel.path) + drift).T
        arrows = x[:-1], y[:-1], np.diff(x), np.diff(y)
        axes.quiver(*arrows, angles="xy", scale_units="xy", scale=1, width=0.012, color=COLOURS[0])
    return figure
