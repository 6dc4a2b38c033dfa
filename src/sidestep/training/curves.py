"""The learning curve, as a picture and as data."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from sidestep.core.files import atomic_write
from sidestep.render.figures import new_figure
from sidestep.render.tables import write_csv
from sidestep.training.learner import Progress

LABELS = {
    "regret": "Steps lost for each step",
    "collisions": "Collisions or refusals per 1000 steps",
    "arrivals": "Arrivals per 1000 steps",
}
POINTS = 25  # about so many means are drawn through the epochs, whose worlds differ


def save_curves(curves: Mapping[str, Sequence[Progress]], picture: Path, data: Path) -> None:
    rows = ((system, *point) for system, curve in curves.items() for point in curve)
    write_csv(data, ("collision_system", *Progress._fields), rows)
    figure, all_axes = new_figure(len(curves), len(LABELS))
    panels = iter(all_axes)
    for system, curve in curves.items():
        epochs = np.array(curve) / [1e6, 1, 1, 1]
        groups = np.array_split(epochs, min(POINTS, len(epochs)))
        means = np.array([group.mean(axis=0) for group in groups])
        for column, (label, axes) in enumerate(zip(LABELS.values(), panels, strict=False), 1):
            (line,) = axes.plot(means[:, 0], means[:, column], marker=".")
            axes.scatter(epochs[:, 0], epochs[:, column], 6, line.get_color(), alpha=0.25)
            axes.set(title=f"{label} ({system})", xlabel="Millions of steps")
    with atomic_write(picture) as file:
        figure.savefig(file, format="png", dpi="figure")
