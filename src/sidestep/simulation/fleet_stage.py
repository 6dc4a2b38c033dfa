"""The movers and the sensor of a fleet's simulation."""

from typing import Any

import numpy as np

from sidestep.core.cells import cells_at
from sidestep.core.errors import SidestepError
from sidestep.core.grid import MOVES
from sidestep.jit.kernels import Array
from sidestep.simulation.stepped_world import SteppedWorld
from sidestep.world.collisions import new_resolver
from sidestep.world.crowd import BARRED, mover_cells
from sidestep.world.fleet import Outcome, claim_round, move_all, scatter_round, sense_from

MAX_VIEW_CELLS = 2**28  # in all the agents' views together


class FleetStage(SteppedWorld):
    """A world with many agents in it. Their `positions` are a row of `(x, y)` for each."""

    def admit(self, positions: Array, heedless: bool) -> None:
        """Place the movers round the agents, and let them choose their first moves."""
        crowd, agents = self.world.crowd, len(positions)
        taken = np.count_nonzero(crowd.occupants[cells_at(crowd.state, positions)] != BARRED)
        if len(crowd.movers) > (room := len(crowd.habitat) - taken):
            raise SidestepError(f"{len(crowd.movers)} movers do not fit: there is room for {room}")
        if agents * self.world.sight.cells.size > MAX_VIEW_CELLS:
            raise SidestepError(f"that sight is too far for {agents:,} agents")
        self._resolver = new_resolver(len(crowd.occupants), agents + len(crowd.movers))
        scatter_round(self.world, positions)
        self.choose_moves(positions, heedless)

    def choose_moves(self, positions: Array, heedless: bool) -> None:
        """Let each mover choose its next move: unless it is `heedless`, not onto an agent."""
        cells = cells_at(self.world.crowd.state, positions)
        self.world.crowd.state.agent = int(cells[0])  # the one that a habit is shown
        claim_round(self.world, cells[:0] if heedless else cells)

    def sense(self, positions: Array) -> tuple[dict[str, Any], Array]:
        """What the agents sense, as arguments of `Fleet.act`, and whether each mover is seen."""
        world, crowd = self.world, self.world.crowd
        views = np.empty((len(positions), *world.sight.cells.shape), np.int8)
        seen, sensor = np.zeros(len(crowd.movers), bool), world.sensor._replace(anonymous=False)
        sense_from(sensor, world.walls, crowd, world.sight, positions, views, seen)
        numbers = np.flatnonzero(seen).tolist()
        cells = [(x, y) for x, y in mover_cells(crowd)[numbers].tolist()]
        moves = (MOVES[move] for move in crowd.movers["move"][numbers])
        named = dict(zip(numbers, cells, strict=True))
        return {
            "views": views,
            "movers": sorted(cells) if world.sensor.anonymous else named,
            "intents": dict(zip(numbers, moves, strict=True)) if sensor.announce else None,
        }, seen

    def move(self, positions: Array, moves: Array, late: Array, following: bool) -> Outcome:
        """Move the movers, and settle how the agents' moves come out."""
        crowd = self.world.crowd
        cells, targets = cells_at(crowd.state, np.stack([positions, positions + moves]))
        return move_all(crowd, self._resolver, cells, targets, late, following)
