"""The paper's figures, drawn from our runs. Bands and bars are 95% confidence intervals."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from sidestep.core.grid import MOVES
from sidestep.core.intervals import interval
from sidestep.jit.kernels import Array
from sidestep.render.figures import new_figure, series_style
from sidestep.render.style import COLOURS, INKS
from sidestep.reproduce.double_action import paper
from sidestep.reproduce.double_action.analysis import Measure, mean_steps, published, sum_of_rewards
from sidestep.reproduce.double_action.situations import Moment
from sidestep.reproduce.double_action.study import SWEEP, Study, Tallies
from sidestep.reproduce.double_action.trial import CAUSES

ACTIONS = ("rest", "up", "right", "down", "left")
SHOWN = 3  # cells on each side of the agent, in a picture of a situation


def rewards_by_episode(study: Study, tallies: Tallies, obstacles: int) -> Figure:
    """Figures 5 and 8."""
    figure, (axes,) = new_figure()
    for index, setting in enumerate(study.rivals(obstacles)):
        sums = paper.COLLISION_REWARD * tallies[setting].collisions.cumsum(axis=1)
        _curve(axes, np.arange(1, study.episodes + 1), sums, index, setting.label)
        if not study.is_short:
            _paper_marks(axes, [paper.EPISODES], [published(sum_of_rewards, setting)], index)
    axes.set(xlabel="Episode", ylabel="Sum of rewards", title=f"{obstacles} obstacles")
    axes.legend(frameon=False)
    return figure


def steps_by_episode(study: Study, tallies: Tallies, obstacles: int) -> Figure:
    """Figures 6 and 9."""
    figure, panels = new_figure(1, 2, sharey=True)
    for index, (axes, setting) in enumerate(zip(panels, study.rivals(obstacles), strict=True)):
        steps, colour = tallies[setting].steps[0], COLOURS[index]
        mean, margin = interval(mean_steps(tallies[setting]))
        episodes = np.arange(1, len(steps) + 1)
        axes.plot(episodes, steps, ".", color=colour, markersize=2, label="the first seed")
        axes.axhline(mean, color="black", label=f"mean of all seeds, {mean:.2f} ± {margin:.2f}")
        if study.episodes == paper.EPISODES and (theirs := published(mean_steps, setting)):
            label = f"the paper's mean, {theirs:.2f}"
            axes.axhline(theirs, color="black", linestyle=":", label=label)
        axes.set(xlabel="Episode", title=f"{setting.label}, {obstacles} obstacles")
        axes.legend(loc="upper right")
    panels[0].set(ylabel="Steps")
    return figure


def by_density(study: Study, tallies: Tallies, measure: Measure, label: str) -> Figure:
    """Figures 10 to 12."""
    figure, (axes,) = new_figure()
    for index, settings in enumerate(zip(*map(study.rivals, SWEEP), strict=True)):
        by_seed = np.column_stack([measure(tallies[setting]) for setting in settings])
        _curve(axes, np.array(SWEEP), by_seed, index, settings[0].label)
        if study.episodes == paper.EPISODES:
            _paper_marks(axes, SWEEP, [published(measure, setting) for setting in settings], index)
    axes.set(xlabel="Obstacles", ylabel=label)
    axes.legend(frameon=False)
    return figure


def causes_by_penalty(study: Study, tallies: Tallies) -> Figure:
    labels = list(dict.fromkeys(setting.label for setting in study.penalties))
    figure, panels = new_figure(1, len(labels), size=(10, 3.6))
    for axes, label in zip(panels, labels, strict=True):
        settings = [setting for setting in study.penalties if setting.label == label]
        counts = np.array([tallies[setting].causes.mean(axis=0) for setting in settings])
        places, penalties = range(len(settings)), [f"{s.learning.penalty:g}" for s in settings]
        for index, cause in enumerate(CAUSES):
            axes.bar(places, counts[:, index], bottom=counts[:, :index].sum(axis=1), label=cause)
        axes.set_xticks(places, penalties)
        axes.set(xlabel="Penalty", title=label)
    panels[0].set(ylabel="Collisions")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def _curve(axes: Axes, x: Array, by_seed: Array, index: int, label: str) -> None:
    mean, margin = interval(by_seed)
    axes.plot(x, mean, label=label, **series_style(index))
    axes.fill_between(x, mean - margin, mean + margin, color=COLOURS[index], alpha=0.2, linewidth=0)


def _paper_marks(axes: Axes, x: Sequence[int], y: Sequence[float | None], index: int) -> None:
    axes.plot(x, np.array(y, float), "D", color=COLOURS[index], fillstyle="none", label="the paper")


def situation_picture(moments: Sequence[Moment]) -> Figure:
    """Each step from above, and beneath it the value of each action."""
    columns = len(moments)
    size = (max(3.2 * columns, 4.2), 5)
    figure, panels = new_figure(2, columns, size=size, height_ratios=(2, 1))
    for moment, above, below in zip(moments, panels[:columns], panels[columns:], strict=True):
        _draw_moment(above, moment)
        _tabulate_values(below, moment)
    return figure


def _draw_moment(axes: Axes, moment: Moment) -> None:
    near = abs(moment.offsets).max(axis=1) <= SHOWN
    obstacles = zip(moment.offsets[near].tolist(), moment.obstacle_moves[near], strict=True)
    discs = [(cell, move, "mover") for cell, move in obstacles] + [((0, 0), moment.chosen, "agent")]
    for (x, y), move, ink in discs:
        axes.add_patch(Circle((x, y), 0.3, color=INKS[ink]))
        if move:
            dx, dy = 0.55 * np.array(MOVES[move])
            axes.arrow(x, y, dx, dy, width=0.07, head_length=0.22, color=INKS[ink], linewidth=0)
    edges = np.arange(-SHOWN - 0.5, SHOWN + 1)
    axes.set(xticks=edges, yticks=edges, xlim=edges[[0, -1]], ylim=edges[[-1, 0]], aspect="equal")
    axes.tick_params(length=0, labelbottom=False, labelleft=False)
    axes.spines[:].set_visible(True)
    axes.set_title(f"Episode {moment.episode + 1}, at {moment.position}", fontsize=10)


def _tabulate_values(axes: Axes, moment: Moment) -> None:
    numbers = np.column_stack([moment.avoidance, moment.goal_seeking, moment.values]).round(2) + 0
    cells = [
        [action, *(f"{number:.2f}" for number in row), "yes" if collides else ""]
        for action, row, collides in zip(ACTIONS, numbers, moment.collides, strict=True)
    ]
    header = ["action", "avoid", "goal", "sum", "collides"]
    table = axes.table(cells, colLabels=header, bbox=axes.dataLim.unit(), cellLoc="right")
    table.auto_set_font_size(False)
    table.set_fontsize(9)
    for (row, _), cell in table.get_celld().items():
        cell.set_edgecolor(INKS["unseen_free"])
        if row == 1 + moment.chosen:
            cell.set_facecolor(INKS["trail"])
    axes.set_axis_off()
