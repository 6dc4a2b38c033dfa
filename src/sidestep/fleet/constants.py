"""The numbers of the fleet and its dispatcher that were set by hand, each with unit and reason."""

STEP = 12  # the cost of one step. Costs are whole numbers, and twelfths make a diagonal 17

# Work, in actions tried. It is counted and not timed, so that a seed gives one result.
WORK, WORK_PER_AGENT = 110_000, 40  # whichever is more, to improve the window in a step
ROUTING, ROUTING_PER_AGENT = 250_000, 250  # in a step at most, for routes: half a frame
REFRESHING = 40_000  # of that, for each heading, to keep routes up with the traffic
HASTE = 2.0  # the weight of a search's estimate, when routes take just that much work

# The window.
PUSH = 6  # steps. Turning round and leaving takes three, and to push another away twice that
DEPTH = 15  # steps, where there is work enough. A push and a pass then fit
WORK_PER_STEP = 50  # for each agent. With less, a shallower window gives better plans
MAX_DEPTH = 64  # steps, when goals hold still and the window can hold the rest of every trip
NEIGHBOURHOOD = 30  # agents that one attempt may displace, and times that it may backtrack

# Fairness.
IMPATIENCE = 0.1  # the weight that an agent's delay gains for each step without progress
PATIENCE = 120  # steps without progress, after which an agent is overdue
RESCUE = 0.1  # the least effort while any has waited for DEPTH steps, since PIBT alone can deadlock

# Routes.
HEAD_ON, CROSSING, CROWDING = 150.0, 4.0, 0.75  # tolls in steps, were the flows one agent a step
TURNING = 10  # times those, for agents that must turn to get out of each other's way
BRIEFEST = 48  # steps. An errand counts as at least this long, or short ones would be mostly noise
PATCH_AREA = 2**13  # cells for which an agent keeps its reduced costs

# Agents that do not move, and movers.
MISSES = 3  # orders in a row. One in a thousand, for a robot that misses one in ten
TRAFFIC_MEMORY = 200  # steps, in which the count of what has been on a cell fades to 1 / e
COLLISION = 1000 * STEP  # its price at a caution of 1
HORIZON = 10  # steps for which movers are forecast

# A job's cost to an agent is the travel to its first stop, plus these three terms, in steps.
LENGTH_WEIGHT = 0.25  # for each cell between its stops: short jobs first lowers the mean wait
BACKLOG_WEIGHT = 0.5  # for each step that other agents will take up at its stops
AGING_RATE = 0.1  # taken off for each step that it has waited, times the user's `aging`
REVIEWS = 16  # agents on their way to a first stop whose jobs are reconsidered in a step
SHORTLISTS = (2, 2, 4, 16, 64, 256)  # the choices searched for in each round of matching
QUEUE_RADIUS = 10  # cells from a station at which an agent joins its queue

# These follow from the rest.
DODGE = 2 * STEP  # the cost of a step aside and back, to let a mover by
MEETING = 2 * PUSH * STEP  # and of being in its way: to be pushed back, and to return
STOPPED_AFTER = 2 * MISSES  # missed steps in a row, after which an agent loses its job
LATENESS_GAIN = 1 / STOPPED_AFTER  # of the running share of its orders that an agent misses
SUSPICION = 1 - (1 - LATENESS_GAIN) ** (MISSES - 0.5)  # MISSES in a row take that share past this
