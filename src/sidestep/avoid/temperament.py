"""The default avoider's constants. They were tuned together, and users set only `caution`."""

from dataclasses import asdict, dataclass

import numpy as np

from sidestep.core.compiled import Record, new_record, record_type


@dataclass(frozen=True)
class Temperament:
    # A collision, priced in steps.
    penalty: float = 135.0
    fading: float = 0.935  # per step ahead, since the real agent will plan better than its model
    patience: float = 40.0  # steps without progress, after which the penalty has halved
    least_share: float = 0.06  # of the penalty, however long it waits: retreat beats being rammed
    trap: float = 1.05  # collisions for each trap, since one may lead to another
    cramped: float = 2.1  # and for each with a purposeful mover where there is no room to part
    foresight: float = 0.5  # the share of a future's own luck that its choices may anticipate
    pace: float = 1.15  # steps that each cell beyond the horizon will take

    # Among movers that give way.
    shared_penalty: float = 0.08  # a share of `penalty`, for the next step
    jam_penalty: float = 0.02  # and for later ones, where meeting someone only costs time
    shared_patience: float = 0.1  # a share of `patience`

    # The effort of a decision.
    work: float = 3200.0  # imagined moves
    least_steps: float = 4.0
    most_steps: float = 12.0

    # In an aisle, the chance per step of being shut in.
    approach_toll: float = 0.05  # with a mover coming
    aisle_toll: float = 0.002  # without
    lane_toll: float = 0.004  # more or less, as the lane is busier or quieter than most

    # Giving way.
    standoff: float = 2.0  # steps before it may back out
    tiring: float = 0.4  # the chance that it does, at each step after
    wait_aside: float = 5.0  # steps
    deference: float = 6.0  # the most, in steps, that a move may lose by it


TEMPERAMENT = record_type(**dict.fromkeys(asdict(Temperament()), np.float64))


def new_temperament(caution: float) -> Record:
    temperament = new_record(TEMPERAMENT, **asdict(Temperament()))
    temperament["penalty"] *= caution
    return temperament
