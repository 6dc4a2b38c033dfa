"""A learner's state between epochs, so that training resumes after a kill."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sidestep.core.archives import read_archive, write_archive
from sidestep.core.errors import SidestepError
from sidestep.training.gradients import as_numbers
from sidestep.training.learner import Learner, Progress

FORMAT, VERSION = "sidestep-checkpoint", 1


def save_checkpoint(path: Path, learner: Learner, settings: Mapping[str, Any]) -> None:
    header = {"format": FORMAT, "version": VERSION, "settings": settings, "curve": learner.curve}
    write_archive(path, header, {"optimiser": as_numbers(learner.optimiser)})


def resume(path: Path, learner: Learner, settings: Mapping[str, Any]) -> None:
    """Go on from a checkpoint, if there is one."""
    if not path.exists():
        return
    with read_archive(path, FORMAT, VERSION, "a checkpoint of `sidestep train`") as archive:
        if changed := [k for k, v in settings.items() if archive.header["settings"].get(k) != v]:
            raise SidestepError(
                f"is from a run with another {changed[0]}. Delete it, or write to another file"
            )
        numbers = as_numbers(learner.optimiser)
        numbers[...] = archive.array("optimiser", np.float32, numbers.shape)
        learner.curve = [Progress(*point) for point in archive.header["curve"]]
