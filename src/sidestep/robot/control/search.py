"""The search for the plan that loses least to delay and risk together.

Each round tries a batch of plans and keeps the best few so far. The first batch holds the last
decision's best and a fan of swerves, the second is drawn at random, and the rest vary the best,
until those agree.
"""

import math
from typing import NamedTuple

from sidestep.core.random import Stream, draw_below, draw_uniform, new_stream
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.jit.records import Rows
from sidestep.robot.constants import (
    BATCH,
    CROSSING_TIME,
    ELITE,
    NEGLIGIBLE,
    ROUNDS,
)
from sidestep.robot.control.braking import return_overrun, wall_overrun
from sidestep.robot.control.critics.driving import driving_cost
from sidestep.robot.control.critics.people import add_risks
from sidestep.robot.control.critics.walls import wall_cost
from sidestep.robot.control.motion import limit, next_command
from sidestep.robot.control.outline import wall_gap
from sidestep.robot.control.rollout import roll_out
from sidestep.robot.control.situation import Paths, Plan, Rollout, Situation, starting_motion
from sidestep.robot.mapping.clearance import clearance_at
from sidestep.robot.mapping.floor import Floor
from sidestep.robot.planning.fast_marching import Field

FOLLOW, STOP, SLOW, BACK = range(4)  # the lanes of the plans that are always tried
PLAIN_PLANS = BACK + 1
CHOSEN, UNHINDERED = 0, 1  # the lanes that hold those paths after a decision


class Search(NamedTuple):
    stream: Stream
    batch: Rows[Plan]
    best: Rows[Plan]  # the best first
    unhindered: Plan  # just following the route
    rollout: Rollout
    paths: Paths


def new_search(seed: int) -> Search:
    stream, batch, best = new_stream(seed, "robot"), Plan.zeros(BATCH), Plan.zeros(ELITE)
    return Search(stream, batch, best, Plan.new(), Rollout.new(), Paths.new())


@kernel
def steer(
    search: Search, now: Situation, floor: Floor, field: Field, forecast: Array, returns: Array
) -> tuple[float, float]:
    """The command to send."""
    batch, best = search.batch, search.best
    _set_margins(now, floor)
    _propose_first(search, now)
    for rank in range(ELITE):
        best[rank].cost = best[rank].overrun = math.inf
    _try_batch(search, now, floor, field, forecast, returns, as_index(1))
    search.unhindered.delay = best[0].delay
    is_hindered = best[0].overrun > 0 or best[0].cost > best[0].delay + NEGLIGIBLE
    for round_number in range(ROUNDS if is_hindered else 0):
        for lane in range(BATCH if round_number > 0 else 0):
            if round_number == 1:
                _draw(search.stream, now, batch[lane])
            else:
                batch[lane] = best[draw_below(search.stream, ELITE) * lane // BATCH]
                _vary(search.stream, now, batch[lane])
        _try_batch(search, now, floor, field, forecast, returns, as_index(BATCH))
        is_settled = abs(best[ELITE - 1].cost - best[0].cost) < NEGLIGIBLE
        if round_number > 1 and is_settled and now.impatience == 0:
            break
    _keep_paths(search, now, floor, field)
    return next_command(now.model, starting_motion(now), best[0].a, best[0].b)


@kernel
def _keep_paths(search: Search, now: Situation, floor: Floor, field: Field) -> None:
    for plan, lane in ((search.unhindered, UNHINDERED), (search.best[0], CHOSEN)):
        roll_out(now, floor, field, plan, search.rollout, search.paths, as_index(lane))


@kernel
def brake(now: Situation) -> tuple[float, float]:
    """The command that slows it as fast as its limits allow."""
    return next_command(now.model, starting_motion(now), 0.0, 0.0)


@inline
def _set_margins(now: Situation, floor: Floor) -> None:
    """A robot that is already too near a wall may move, so long as it gets no nearer."""
    state, start = floor.state, starting_motion(now)
    now.needed, now.margin = state.needed, state.needed - state.radius
    if state.walled:
        now.needed = min(now.needed, clearance_at(floor, start.x, start.y) - 1e-6)
        now.margin = min(now.margin, wall_gap(now.footprint, floor, start, state.spacing) - 1e-6)


@kernel
def _try_batch(
    search: Search,
    now: Situation,
    floor: Floor,
    field: Field,
    forecast: Array,
    returns: Array,
    lanes: int,
) -> None:
    """Roll out and judge the first `lanes` plans, and keep those that are among the best."""
    batch, best, rollout = search.batch, search.best, search.rollout
    for lane in range(lanes):
        plan = batch[lane]
        roll_out(now, floor, field, plan, rollout, search.paths, lane)
        plan.delay = driving_cost(now, rollout)
        plan.cost = plan.delay + wall_cost(now, rollout)
    add_risks(now, search.paths, lanes, forecast)
    # When someone steps in too near, even braking overruns. Any plan that does no worse may serve.
    unavoidable = _overrun_of_returns(now, floor, returns, 0.0, 0.0)
    for lane in range(lanes):
        plan = batch[lane]
        plan.cost, plan.overrun = plan.cost + search.paths.risk[lane], 0.0
        if _is_better(plan, best[ELITE - 1]):
            overrun = _overrun_of_returns(now, floor, returns, plan.a, plan.b)
            plan.overrun = max(overrun - unavoidable, 0.0)
            if floor.state.walled:
                a, b = next_command(now.model, starting_motion(now), plan.a, plan.b)
                plan.overrun += wall_overrun(now, floor, a, b)
            _keep(best, plan)


@inline
def _overrun_of_returns(now: Situation, floor: Floor, returns: Array, a: float, b: float) -> float:
    a, b = next_command(now.model, starting_motion(now), a, b)
    return return_overrun(now, returns, floor.state.spacing / 2, a, b) if len(returns) else 0.0


@inline
def _is_better(plan: Plan, other: Plan) -> bool:
    """Room to stop comes before any cost."""
    return plan.cost < other.cost if plan.overrun == other.overrun else plan.overrun < other.overrun


@inline
def _keep(best: Rows[Plan], plan: Plan) -> None:
    """Put a plan in its place among the best, unless it only equals one of them."""
    rank = ELITE
    while rank > 0 and _is_better(plan, best[rank - 1]):
        rank -= 1
    if rank < ELITE and (rank == 0 or _is_better(best[rank - 1], plan)):
        for lower in range(ELITE - 1, rank, -1):
            best[lower] = best[lower - 1]
        best[rank] = plan


@inline
def _propose_first(search: Search, now: Situation) -> None:
    batch, first_swerve, longest = search.batch, PLAIN_PLANS + ELITE, CROSSING_TIME * now.stretch
    for lane in range(BATCH):
        _set_leg(batch[lane], 1, 0.0, 1.0, 0.0, 0.0)
        batch[lane].is_backward = False
    _set_leg(batch[FOLLOW], 0, 0.0, 1.0, 0.0, 0.0)
    _set_leg(batch[STOP], 0, longest, 0.0, 0.0, 0.0)
    _set_leg(batch[SLOW], 0, longest / 2, 0.5, 0.0, 0.0)
    _set_leg(batch[BACK], 0, longest, 1.0, 0.0, 0.0)
    batch[BACK].is_backward = now.model.has_reverse_gear
    for rank in range(ELITE):
        batch[PLAIN_PLANS + rank] = search.best[rank]
        _drop_the_past(batch[PLAIN_PLANS + rank], now.model.period)
    turn, speed = draw_uniform(search.stream), now.model.speed_limit
    for lane in range(first_swerve, BATCH):
        angle = math.tau * (lane + turn) / (BATCH - first_swerve)
        vx, vy = speed * math.cos(angle), speed * math.sin(angle)
        _set_leg(batch[lane], 0, longest * draw_uniform(search.stream), float(lane % 2), vx, vy)
        _draw_gear(search.stream, now, batch[lane])


@inline
def _set_leg(plan: Plan, leg: int, duration: float, pace: float, vx: float, vy: float) -> None:
    plan.duration[leg], plan.pace[leg], plan.vx[leg], plan.vy[leg] = duration, pace, vx, vy


@inline
def _drop_the_past(plan: Plan, elapsed: float) -> None:
    plan.duration[0] -= elapsed
    if plan.duration[0] <= 0:
        left = max(plan.duration[0] + plan.duration[1], 0.0)
        _set_leg(plan, 0, left, plan.pace[1], plan.vx[1], plan.vy[1])
        _set_leg(plan, 1, 0.0, 1.0, 0.0, 0.0)
        plan.is_backward = False


@kernel
def _draw(stream: Stream, now: Situation, plan: Plan) -> None:
    speed = now.model.speed_limit
    for leg in range(2):
        vx, vy = limit(speed * _draw_signed(stream), speed * _draw_signed(stream), speed)
        duration = CROSSING_TIME * now.stretch * draw_uniform(stream)
        _set_leg(plan, leg, duration, draw_uniform(stream), vx, vy)
    _draw_gear(stream, now, plan)


@kernel
def _vary(stream: Stream, now: Situation, plan: Plan) -> None:
    """Nudge one leg or both, by anything from a hair to half of each number's range."""
    size, spared = draw_uniform(stream) ** 2 / 2, draw_below(stream, 4)
    speed, longest = now.model.speed_limit, CROSSING_TIME * now.stretch
    for leg in range(2):
        if leg == spared:
            continue
        duration = min(abs(plan.duration[leg] + longest * size * _draw_signed(stream)), longest)
        pace = min(max(plan.pace[leg] + size * _draw_signed(stream), 0.0), 2.0)
        vx = plan.vx[leg] + speed * size * _draw_signed(stream)
        vy = plan.vy[leg] + speed * size * _draw_signed(stream)
        vx, vy = limit(vx, vy, 2 * speed)  # enough to cancel the route's velocity, and go back
        _set_leg(plan, leg, duration, pace, vx, vy)


@inline
def _draw_gear(stream: Stream, now: Situation, plan: Plan) -> None:
    """A plan that makes for somewhere behind the robot is as likely to back there as to turn."""
    heading = starting_motion(now).heading
    is_behind = plan.vx[0] * math.cos(heading) + plan.vy[0] * math.sin(heading) < 0
    plan.is_backward = now.model.has_reverse_gear and is_behind and draw_below(stream, 2) == 1


@inline
def _draw_signed(stream: Stream) -> float:
    return 2 * draw_uniform(stream) - 1
