"""The costmap's layer of movers that stay put.

A mover that has stood for some time is expected to stand about as long again, so its cell carries
a toll that grows with its stay. Routes go round it once that is the cheaper way. It is never a
wall, so it never makes a goal unreachable.
"""

from sidestep.jit.kernels import inline, kernel
from sidestep.mapping.costmap import MAX_STAYS, Costmap, note_price

LEAST_STAY = 4  # steps, before it counts
STAY_TOLL = 3.0  # for each step of the stay
STAY_MEMORY = 16  # out of sight, a stay is believed for this many times its length


@kernel
def confirm_stay(costmap: Costmap, cell: int, steps: int) -> None:
    """A mover is on a cell, and has just been seen there for so many steps."""
    state, traffic = costmap.state, costmap.traffic[cell]
    if traffic.stay == 0:
        if state.stay_count == MAX_STAYS:
            return
        stay = state.stays[state.stay_count]
        stay.cell, stay.since = cell, state.clock - steps
        state.stay_count += 1
        traffic.stay = state.stay_count
    stay = state.stays[traffic.stay - 1]
    stay.confirmed = state.clock
    toll = STAY_TOLL * (state.clock - stay.since)
    if toll >= 2 * traffic.blocking:  # by doubling, so that planners have little to repair
        traffic.blocking = toll
        note_price(costmap, cell)


@kernel
def end_stay(costmap: Costmap, cell: int) -> None:
    """Nobody stays on a cell any longer. The last stay takes its place in the list."""
    state, traffic = costmap.state, costmap.traffic[cell]
    if traffic.stay > 0:
        state.stay_count -= 1
        last, freed = state.stays[state.stay_count], state.stays[traffic.stay - 1]
        freed.cell, freed.since, freed.confirmed = last.cell, last.since, last.confirmed
        costmap.traffic[freed.cell].stay = traffic.stay
        traffic.stay, traffic.blocking = 0, 0.0
        note_price(costmap, cell)


@inline
def expire_stays(costmap: Costmap) -> None:
    state = costmap.state
    for index in range(state.stay_count - 1, -1, -1):
        stay = state.stays[index]
        if state.clock - stay.confirmed > STAY_MEMORY * (stay.confirmed - stay.since):
            end_stay(costmap, stay.cell)


@inline
def forget_stays(costmap: Costmap) -> None:
    while costmap.state.stay_count > 0:
        end_stay(costmap, costmap.state.stays[0].cell)
