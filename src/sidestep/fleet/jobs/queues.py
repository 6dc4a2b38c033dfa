"""Queues at busy stations: first come, first served, and those who must wait stand aside.

The next to be admitted moves up to the nearest free bay, so that the station does not wait for it.
"""

import numpy as np

from sidestep.fleet.constants import QUEUE_RADIUS
from sidestep.fleet.jobs.matching import pair_up
from sidestep.fleet.jobs.schedule import NONE
from sidestep.fleet.jobs.search import STEP
from sidestep.fleet.jobs.travel import Travel, new_places
from sidestep.jit.kernels import Array
from sidestep.jit.records import Record, Rows


class Ticket(Record):
    station: int  # the cell that its agent queues for, or NONE
    joined: float  # the step, and a fraction that puts the nearest first
    turn: int  # the agents that are to leave before it is admitted
    bay: int  # where it waits, or NONE if it is to go to the station


def line_up(
    tickets: Rows[Ticket], travel: Travel, cells: Array, stations: Array, stops: Array, step: int
) -> None:
    """Bring each agent's ticket up to date.

    Args:
        stations: Where each is to go, or NONE.
        stops: The cells of all open jobs, on which nobody may wait.
    """
    spans = travel.span(cells, stations)
    tickets["station"][tickets["station"] != stations] = NONE
    joins = (tickets["station"] != stations) & (spans <= QUEUE_RADIUS)
    tickets["station"][joins] = stations[joins]
    tickets["joined"][joins] = step + spans[joins] / (QUEUE_RADIUS + 1)

    queued = np.flatnonzero(tickets["station"] != NONE)
    queued = queued[np.lexsort((tickets["joined"][queued], spans[queued] > 0, stations[queued]))]
    ranks = np.arange(len(queued)) - np.searchsorted(stations[queued], stations[queued])
    # A station has room for the one that it serves, and for one more on each open side.
    turns = np.zeros(len(tickets), int)
    turns[queued] = ranks - travel.sides[stations[queued]]
    waits, moves_up = turns > 0, (turns == 1) & (tickets["turn"] > 1)
    tickets["bay"][~waits | joins | moves_up], tickets["turn"] = NONE, turns

    if len(new := np.flatnonzero(waits & (tickets["bay"] == NONE))):
        bays = travel.bays[~np.isin(travel.bays, np.r_[tickets["bay"], stops])]
        ends, unpaired = (new_places(bays), new_places(stations[new])), np.full(len(bays), NONE)
        takers = pair_up(travel, *ends, unpaired, limit=2 * QUEUE_RADIUS * STEP)
        tickets["bay"][new[takers[takers != NONE]]] = bays[takers != NONE]
