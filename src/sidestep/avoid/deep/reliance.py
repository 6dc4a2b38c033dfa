"""How far to rely on the search, and how far on the learned value.

Among a few movers the search is right. In a crowd its futures are too few and too short, and show
nobody who has yet to come into sight. The network has met all that, but cannot follow a routine.
They err in different ways, so a blend is better than either. The search's weight is 1 less the
square of the network's, since each adds something that the other lacks.
"""

from sidestep.avoid.choice import Choice
from sidestep.avoid.deep.inputs import SLOPE_DEPTH
from sidestep.core.grid import MOVE_COUNT, REST
from sidestep.jit.kernels import inline
from sidestep.mapping.stays import LEAST_STAY
from sidestep.planning.survey import MAX_DEPTH
from sidestep.predict.tracks import Tracks


@inline
def share_the_work(choice: Choice, tracks: Tracks) -> None:
    """Set `choice.reliance` on the network, the search's `horizon`, and the survey's `depth`."""
    tuning, in_sight, astir, newcomers, foreseen = choice.tuning, 0, 0, 0, 0.0
    for track in tracks.movers[: tracks.state.count]:
        if track.unseen == 0:
            has_moved, in_sight = track.heading != REST, in_sight + 1
            astir += int(has_moved and track.stayed < LEAST_STAY)
            newcomers += int(track.leg == 1 and track.last_leg == 0 and track.rested == 0)
            for move in range(MOVE_COUNT):  # the chance that a guess by lot is right
                foreseen += track.chances[move] ** 2
    choice.company = max(choice.company * (1 - 1 / tuning.lately) + newcomers, astir)
    crowded = min(max(2 * (choice.company / tuning.crowd - 1), 0.0), 1.0)
    is_erratic = foreseen < tuning.erratic * in_sight
    choice.reliance = crowded * (1.0 if is_erratic else tuning.reliance) if tuning.horizon else 1.0
    # In a dense crowd every step has a risk of its own, so to wait for a safer time gains less.
    choice.trust = min(max(tuning.crowd / max(in_sight, 1), tuning.least_trust), 1.0)
    affordable = max(tuning.work // max(in_sight, 1), SLOPE_DEPTH)
    choice.horizon = 0 if choice.reliance == 1 else min(affordable, tuning.horizon)
    choice.depth = min(max(choice.horizon, SLOPE_DEPTH), MAX_DEPTH)
