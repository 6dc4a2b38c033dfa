"""The default avoider's constants. They were tuned together, and users set only `caution`."""

from dataclasses import asdict, dataclass

import numpy as np

from sidestep.jit.kernels import Record, new_record, record_type


@dataclass(frozen=True)
class Temperament:
    # A collision, priced in steps.
    penalty: float = 190.0
    fading: float = 0.96  # per step ahead, since the real agent will plan better than its model
    patience: float = 40.0  # steps without progress, after which the penalty has halved
    least_penalty: float = 30.0  # however long it waits: retreat beats being rammed
    trap: float = 1.2  # collisions for each trap, since one may lead to another
    purposeful: float = 1.45  # and for each with a predictable mover, which will try again
    cramped: float = 1.9  # times that, where there is no room to part
    foresight: float = 0.5  # the share of a future's own luck that its choices may anticipate

    # Among movers that give way.
    shared_penalty: float = 0.08  # a share of `penalty`, for the next step
    jam_penalty: float = 0.02  # and for later ones, where meeting someone only costs time
    shared_patience: float = 0.1  # a share of `patience`

    # The effort of a decision.
    work: float = 3600.0  # imagined moves in a round
    least_steps: float = 4.0
    most_steps: float = 12.0
    most_work: float = 14400.0  # in all rounds, which bounds the time taken
    most_rounds: float = 4.0
    doubt: float = 0.35  # steps that may be at stake, for it to imagine another round

    # Beyond the horizon, in steps.
    pace: float = 1.15  # for each cell
    crowding: float = 1.7  # for each mover on or beside a cell, more than usual
    softness: float = 1.3  # times log 2, for a cell with one way on instead of two
    last_step: float = 7.0  # for entering the goal, which there is no way round
    dense: float = 0.1  # the share of cells held, below which softness and last_step fall with it

    # The chance, at each step in a passage, of being shut in.
    aisle_toll: float = 2.5  # times the traffic toward a mover that shuts one way out
    doorway_toll: float = 1.0  # the same, where both ways out are near
    pincer: float = 6.0  # times the traffic each way, with nobody in sight
    linger: float = 4.0  # steps' toll, for being inside at the horizon

    # Giving way.
    standoff: float = 2.0  # steps before it may back out
    tiring: float = 0.4  # the chance that it does, at each step after
    wait_aside: float = 5.0  # steps
    deference: float = 25.0  # the most, in steps, that a move may lose by it


TEMPERAMENT = record_type(**dict.fromkeys(asdict(Temperament()), np.float64))


def new_temperament(caution: float) -> Record:
    temperament = new_record(TEMPERAMENT, **asdict(Temperament()))
    temperament["penalty"] *= caution
    for name in ("least_penalty", "crowding", "softness", "last_step"):
        temperament[name] *= min(caution, 1)
    return temperament
