"""Where a plan takes the robot, and how much time it loses.

A plan is two legs, after which the robot follows its route. During a leg it aims for a share of
the route's velocity plus a velocity of the leg's own. Positions are taken from the robot's.
"""

import math

import numpy as np

from sidestep.jit.kernels import Array, Record, inline, kernel, record_type
from sidestep.mapping.floor import Floor, aim_from, cost_at, free_share, space_at, to_lattice, toll

BATCH = 48  # plans
STEP_LENGTHS = np.array([1, 1, 1, 1, 1, 1.5, 1.5, 1.5, 2, 2, 2.5, 3])  # in shortest steps
MOMENTS = len(STEP_LENGTHS) + 1
HURRY = 0.1  # the weight of progress along the way, without which delay could be put off for ever
LINGER = 0.4  # how much each step after arrival counts, beside the one before
BUMP_COST = 0.3  # s, for a plan that later meets a wall at full speed, and must be mended
UNSAFE_COST = 1e6  # s, for one whose first move leaves no room to stop short of a wall

PLAN = record_type(
    duration=(np.float64, 2),  # of each leg
    pace=(np.float64, 2),
    vx=(np.float64, 2),
    vy=(np.float64, 2),
    aim_vx=np.float64,  # the velocity that it wants now
    aim_vy=np.float64,
    cost=np.float64,  # seconds
)
SITUATION = record_type(
    x=np.float64,
    y=np.float64,
    vx=np.float64,
    vy=np.float64,
    goal_x=np.float64,
    goal_y=np.float64,
    radius=np.float64,
    contact=np.float64,  # the distance between centres at which it touches a person
    max_speed=np.float64,
    accel=np.float64,  # what it can keep up; huge if there is no limit
    stretch=np.float64,  # its sluggishness, which lengthens every look ahead
    change=np.float64,  # the most that the next command may alter the velocity
    period=np.float64,  # the usual seconds between commands
    hold=np.float64,  # the most that the next is likely to last
    needed=np.float64,  # room from the walls; less than the floor's if it is already too near
    routed=np.bool_,  # it follows the floor's cost, not a straight line
    parked=np.bool_,  # it is to stay at the goal, not just to get there
    caution=np.float64,
)
# A batch of plans under way, one in each lane. In a single record the compiler can see that the
# rows do not overlap, and so works on several lanes at once.
_LANES = (np.float64, BATCH)
PATHS = record_type(
    times=(np.float64, MOMENTS),  # from 0
    path_x=(np.float32, (MOMENTS, BATCH)),
    path_y=(np.float32, (MOMENTS, BATCH)),
    exposure=(np.float32, (MOMENTS, BATCH)),  # 1 until arrival, then fading
    risk=(np.float32, BATCH),
    press=(np.float32, BATCH),  # of the people round it, in all and as a vector
    press_x=(np.float32, BATCH),
    press_y=(np.float32, BATCH),
    leg_end=(np.float64, (2, BATCH)),
    leg_pace=(np.float64, (2, BATCH)),
    leg_vx=(np.float64, (2, BATCH)),
    leg_vy=(np.float64, (2, BATCH)),
    **dict.fromkeys(["x", "y", "vx", "vy", "dx", "dy", "aim_vx", "aim_vy"], _LANES),
    to_go=_LANES,
    way_x=_LANES,  # the offset to the place that the route heads for
    way_y=_LANES,
    exposed=_LANES,
    finish=_LANES,  # the time of arrival, as it looks so far
    cost=_LANES,
)


@inline
def limit(x: float, y: float, most: float) -> tuple[float, float]:
    """A vector, shortened to `most` if it is longer."""
    scale = min(most / (math.sqrt(x * x + y * y) + 1e-300), 1.0)
    return x * scale, y * scale


@inline
def command_toward(now: Record, vx: float, vy: float) -> tuple[float, float]:
    change_x, change_y = limit(vx - now.vx, vy - now.vy, now.change)
    return now.vx + change_x, now.vy + change_y


@kernel
def roll_out(now: Record, floor: Floor, plans: Array, paths: Record) -> None:
    """Write each plan's path into its lane, and set its cost to the time that it takes."""
    for lane in range(len(plans)):
        _start(now, plans[lane], paths, lane)
    _find_ways(now, floor, paths, len(plans))
    for step in range(1, MOMENTS):
        _accelerate(now, paths, step)
        for lane in range(len(plans) if step == 1 else 0):
            plans[lane].aim_vx, plans[lane].aim_vy = paths.aim_vx[lane], paths.aim_vy[lane]
        for lane in range(len(plans) if floor.state.walled else 0):
            _meet_walls(now, floor, paths, lane)
        for lane in range(BATCH):
            paths.x[lane] += paths.dx[lane]
            paths.y[lane] += paths.dy[lane]
            paths.path_x[step, lane], paths.path_y[step, lane] = paths.x[lane], paths.y[lane]
            paths.exposure[step, lane] = paths.exposed[lane]
        _find_ways(now, floor, paths, len(plans))
        _count_time(now, paths, step)
    for lane in range(len(plans)):
        plans[lane].cost = paths.cost[lane] + _time_left(now, paths, lane)
        if floor.state.walled:
            plans[lane].cost += _overshoot_cost(now, floor, plans[lane])


@inline
def _start(now: Record, plan: Record, paths: Record, lane: int) -> None:
    for leg in range(2):
        paths.leg_end[leg, lane] = plan.duration[0] + leg * plan.duration[1]
        paths.leg_pace[leg, lane] = plan.pace[leg]
        paths.leg_vx[leg, lane], paths.leg_vy[leg, lane] = plan.vx[leg], plan.vy[leg]
    paths.x[lane] = paths.y[lane] = paths.finish[lane] = paths.cost[lane] = 0.0
    paths.vx[lane], paths.vy[lane], paths.exposed[lane] = now.vx, now.vy, 1.0


@kernel
def _find_ways(now: Record, floor: Floor, paths: Record, lanes: int) -> None:
    goal_x, goal_y = now.goal_x - now.x, now.goal_y - now.y
    for lane in range(BATCH):
        paths.way_x[lane], paths.way_y[lane] = goal_x - paths.x[lane], goal_y - paths.y[lane]
        paths.to_go[lane] = math.sqrt(paths.way_x[lane] ** 2 + paths.way_y[lane] ** 2)
    for lane in range(lanes if now.routed else 0):
        if paths.to_go[lane] < now.radius:  # no wall can lie between
            continue
        x, y = now.x + paths.x[lane], now.y + paths.y[lane]
        column, row = to_lattice(floor.state, x, y)
        cost, node_column, node_row = cost_at(floor, column, row)
        aim_x, aim_y = aim_from(floor, node_column, node_row) if cost < math.inf else (x, y)
        paths.way_x[lane], paths.way_y[lane] = aim_x - x, aim_y - y
        paths.to_go[lane] = min(max(cost, paths.to_go[lane]), UNSAFE_COST)


@inline
def _route_velocity(
    paths: Record, lane: int, limits: tuple[float, float, float], span: float
) -> tuple[float, float]:
    """As fast as will neither pass the place ahead within `span`, nor fail to stop at the goal."""
    max_speed, accel, period = limits
    slack = accel * period / 2
    stoppable = math.sqrt(slack**2 + 2 * accel * paths.to_go[lane]) - slack
    rate = 1 / span
    return limit(paths.way_x[lane] * rate, paths.way_y[lane] * rate, min(stoppable, max_speed))


@kernel
def _accelerate(now: Record, paths: Record, step: int) -> None:
    """Set each lane's velocity at the end of a step, and its move during it."""
    start, span = paths.times[step - 1], paths.times[step] - paths.times[step - 1]
    max_speed, accel, period = limits = now.max_speed, now.accel, now.period
    rate, inertia = 1 / span, 1 / accel
    for lane in range(BATCH):
        route_vx, route_vy = _route_velocity(paths, lane, limits, span)
        first = min(max((paths.leg_end[0, lane] - start) * rate, 0.0), 1.0)  # shares of the step
        second = min(max((paths.leg_end[1, lane] - start) * rate, 0.0), 1.0) - first
        pace = 1 + first * (paths.leg_pace[0, lane] - 1) + second * (paths.leg_pace[1, lane] - 1)
        paths.aim_vx[lane], paths.aim_vy[lane] = limit(
            pace * route_vx + first * paths.leg_vx[0, lane] + second * paths.leg_vx[1, lane],
            pace * route_vy + first * paths.leg_vy[0, lane] + second * paths.leg_vy[1, lane],
            max_speed,
        )
    for lane in range(BATCH):
        change_x, change_y = limit(
            paths.aim_vx[lane] - paths.vx[lane], paths.aim_vy[lane] - paths.vy[lane], accel * span
        )
        ramp = min(math.sqrt(change_x**2 + change_y**2) * inertia, span)
        lag = max(ramp - period, 0.0) / 2  # a change that takes several commands comes late
        paths.vx[lane] += change_x
        paths.vy[lane] += change_y
        paths.dx[lane] = paths.vx[lane] * span - lag * change_x
        paths.dy[lane] = paths.vy[lane] * span - lag * change_y


@inline
def _meet_walls(now: Record, floor: Floor, paths: Record, lane: int) -> None:
    """Cut a move short at a wall, and charge for passing near one."""
    x, y, dx, dy = now.x + paths.x[lane], now.y + paths.y[lane], paths.dx[lane], paths.dy[lane]
    share = free_share(floor, x, y, dx, dy, now.needed)
    column, row = to_lattice(floor.state, x + share * dx / 2, y + share * dy / 2)
    length = share * math.sqrt(dx**2 + dy**2) if now.routed else 0.0  # leaving a wall is free
    cost = length * toll(floor.state, space_at(floor, column, row)) / now.max_speed
    if share < 1:
        cost += BUMP_COST * (paths.vx[lane] ** 2 + paths.vy[lane] ** 2) / now.max_speed**2
        paths.dx[lane], paths.dy[lane] = share * dx, share * dy
        paths.vx[lane] = paths.vy[lane] = 0.0
    paths.cost[lane] += paths.exposed[lane] * cost


@inline
def _count_time(now: Record, paths: Record, step: int) -> None:
    time, span = paths.times[step], paths.times[step] - paths.times[step - 1]
    slowness, radius = 1 / now.max_speed, now.radius
    if now.parked:
        for lane in range(BATCH):
            paths.cost[lane] += span * paths.to_go[lane] * slowness
        return
    weight = HURRY * span / paths.times[MOMENTS - 1]
    for lane in range(BATCH):
        under_way, beyond = paths.exposed[lane] == 1, paths.to_go[lane] - radius
        paths.finish[lane] = time + beyond * slowness if under_way else paths.finish[lane]
        paths.exposed[lane] *= 1.0 if under_way & (beyond > 0) else LINGER
        paths.cost[lane] += weight * paths.finish[lane]


@inline
def _time_left(now: Record, paths: Record, lane: int) -> float:
    finish = paths.finish[lane]
    if paths.exposed[lane] == 1 and not now.parked:  # it must still get up to speed
        vx, vy = _route_velocity(paths, lane, (now.max_speed, now.accel, now.period), now.period)
        shortfall = (vx - paths.vx[lane]) ** 2 + (vy - paths.vy[lane]) ** 2
        finish += shortfall / (2 * now.accel * now.max_speed)
    return float((1 - HURRY) * finish)


@inline
def _overshoot_cost(now: Record, floor: Floor, plan: Record) -> float:
    """Nothing, if the robot could follow the plan's first command and still stop in time.

    Braking in a straight line is always among the plans, so once safe the robot stays safe.
    """
    vx, vy = command_toward(now, plan.aim_vx, plan.aim_vy)
    speed = math.sqrt(vx**2 + vy**2)
    seconds = now.hold + speed / (2 * now.accel)
    share = free_share(floor, now.x, now.y, vx * seconds, vy * seconds, now.needed)
    return 0.0 if share == 1 else UNSAFE_COST * (1 + (1 - share) * speed * seconds)
