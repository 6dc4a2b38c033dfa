"""Saved fleets: a versioned `.npz` of the settings, the map and all that has been learned.

Agents and their plans are left out. The first call after loading gives the one and makes the other.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from sidestep.agent.observation import Labels
from sidestep.core import checks
from sidestep.core.archives import Archive, read_archive
from sidestep.core.errors import SidestepError
from sidestep.core.files import AnyPath
from sidestep.core.grid import BLOCKED, UNSEEN, Cell, Move
from sidestep.core.limits import MAX_FLEET_CELLS, MAX_KINDS
from sidestep.core.terrain import MIN_COST
from sidestep.fleet.moves.planner import Planner
from sidestep.jit.kernels import Array
from sidestep.mapping.costmap import SEEN, SHUT, WALL, as_grid, believed_map
from sidestep.predict.motion_model import GROUND_ROW, WALLED, MotionModel

FORMAT, VERSION = "sidestep-fleet", 1
SETTINGS = ("agents", "moves", "seed", "effort", "caution", "turning", "following", "nearest")
LEARNED = ("factors", "evidence", "likeness")  # of the motion model


def arrays_of(
    planner: Planner, model: MotionModel, one_way: dict[Cell, Move], shutting: set[Cell]
) -> dict[str, Array]:
    costmap, flow = planner.floor.costmap, planner.router.flow
    is_shut = as_grid(costmap, costmap.flags) & SHUT > 0
    movers = as_grid(costmap, flow.obstacles["movers"]) * flow.state.fading
    arrows = [(*cell, *arrow) for cell, arrow in one_way.items()]
    return {
        "walls": believed_map(costmap),
        "costs": np.where(is_shut, np.inf, as_grid(costmap, costmap.terrain) + 1.0).astype("f4"),
        "one_way": np.array(arrows, np.int32).reshape(-1, 4),
        "shutting": np.array(sorted(shutting), np.int32).reshape(-1, 2),
        "movers": movers.astype(np.float32),
        "turnover": np.array([planner.window.state.turnover]),
        **{name: getattr(model, name) for name in LEARNED},
    }


class Saved:
    """A file being loaded: first the arguments of a new fleet, and then what it had learned."""

    def __init__(self, archive: Archive) -> None:
        self._archive, header = archive, archive.header
        width, height = size = checks.map_size(header["size"])
        require(width * height <= MAX_FLEET_CELLS, "size")
        self._shape, kinds = (height, width), header["kinds"]
        require(len(kinds) < MAX_KINDS and all(isinstance(kind, str) for kind in kinds), "kinds")
        self.labels = Labels([None, *kinds])
        self.was_given_map = checks.flag(header["was_given_map"], "was_given_map")
        arrows = archive.array("one_way", np.int32, (width * height, 4), or_shorter=True).tolist()
        doors = archive.array("shutting", np.int32, (width * height, 2), or_shorter=True).tolist()
        self.shutting = {checks.as_cell(door, "a door", size) for door in doors}
        costs = archive.array("costs", np.float32, self._shape)
        self.arguments: dict[str, Any] = {name: header[name] for name in SETTINGS} | {
            "world": size,
            "costs": np.where(costs > 0, np.maximum(costs, MIN_COST), costs),  # rounded on saving
            "one_way": {(x, y): (dx, dy) for x, y, dx, dy in arrows},
        }

    def restore(self, planner: Planner, model: MotionModel) -> None:
        archive, costmap = self._archive, planner.floor.costmap
        walls = archive.array("walls", np.int8, self._shape)
        movers = archive.array("movers", np.float32, self._shape)
        turnover = archive.array("turnover", np.float64, (1,))
        require((walls >= UNSEEN) & (walls <= BLOCKED), "walls")
        require((movers >= 0) & (movers < 2), "movers")
        require((turnover >= 0) & (turnover <= 1), "turnover")
        flags = (walls != UNSEEN) * SEEN | (walls == BLOCKED) * WALL
        as_grid(costmap, costmap.flags)[...] |= flags.astype(np.uint8)
        as_grid(costmap, planner.router.flow.obstacles["movers"])[movers > 0] = movers[movers > 0]
        planner.window.state.turnover = turnover[0]
        for name in LEARNED:
            table = getattr(model, name)
            table[...] = archive.array(name, table.dtype, table.shape)
            require(np.isfinite(table) & (table >= 0), name)
        require(model.factors[:, :GROUND_ROW] > 0, "factors")
        require(model.factors[:, GROUND_ROW, WALLED] == 0, "factors")
        require(min(model.evidence.min(), model.likeness.min()) >= 1, "evidence")


@contextmanager
def opened(source: AnyPath | bytes) -> Iterator[Saved]:
    with read_archive(source, FORMAT, VERSION, "a saved fleet") as archive:
        yield Saved(archive)


def require(holds: Any, what: str) -> None:
    if not np.all(holds):
        raise SidestepError(f"is inconsistent: {what} holds a value that cannot occur")
