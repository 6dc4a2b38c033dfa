"""The default avoider's numbers, as kernels read them. `agent/constants.py` sets and explains each.

Kept in a record, they can be changed for an ablation with nothing compiled again.
"""

from sidestep.jit.records import Record


class Tuning(Record):
    patience: float
    least_price: float
    # The search
    horizon: int
    work: int
    blur: float
    inertia: float
    # The learned value
    lately: float
    crowd: float
    erratic: float
    reliance: float
    least_trust: float
    route_bonus: float
    noise: float
    # Manners
    keep_right: float
    near: int
    grace: int
    trespass: float
    pause: float
    # Routes
    congestion: float
    contraflow: float
