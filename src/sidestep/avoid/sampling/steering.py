"""The search for the plan that loses least to delay and risk together.

Each round tries a batch of plans and keeps the best few so far. The first batch holds the last
decision's best and a fan of swerves, the second is drawn at random, and the rest vary the best.
"""

import math
from typing import NamedTuple

import numpy as np

from sidestep.avoid.sampling.risk import add_risks
from sidestep.avoid.sampling.rollout import (
    BATCH,
    PATHS,
    PLAN,
    STEP_LENGTHS,
    command_toward,
    limit,
    roll_out,
)
from sidestep.core.random import draw_below, draw_uniform, new_stream
from sidestep.jit.kernels import Array, Record, inline, kernel, new_record
from sidestep.mapping.floor import Floor

ROUNDS, KEPT = 7, 6
SHORTEST_STEP = 0.2  # s
LONGEST_LEG = 2.5  # s, for a nimble robot
NIMBLE, MOST_SLUGGISH = 1.05, 10.0  # s to move a metre from rest; and how many times that
NEGLIGIBLE_RISK = 0.002  # s
PLAIN_PLANS = 4  # follow the route, stop, and two slower paces


class Search(NamedTuple):
    stream: Record
    batch: Array  # PLAN
    best: Array  # PLAN, the cheapest first
    paths: Record  # after a decision, lane 0 holds the chosen path


def sluggishness(max_speed: float, accel: float) -> float:
    """How many times further ahead than a nimble robot this one must look, to get round people."""
    speed = min(max_speed, math.sqrt(2 * accel))
    return min(max((1 / speed + speed / (2 * accel)) / NIMBLE, 1.0), MOST_SLUGGISH)


def new_search(period: float, stretch: float, seed: int) -> Search:
    stretches = stretch ** np.linspace(0, 2, len(STEP_LENGTHS)).clip(0, 1)  # the first stay short
    steps = np.maximum(STEP_LENGTHS * SHORTEST_STEP * stretches, period)
    paths = new_record(PATHS, times=np.append(0.0, np.cumsum(steps)))
    return Search(new_stream(seed, "robot"), np.zeros(BATCH, PLAN), np.zeros(KEPT, PLAN), paths)


@kernel
def steer(search: Search, now: Record, floor: Floor, forecast: Array) -> tuple[float, float]:
    """The velocity to command."""
    batch, best = search.batch, search.best
    _propose_first(search, now)
    for rank in range(KEPT):
        best[rank].cost = math.inf
    _try_batch(search, now, floor, forecast, 1)
    if floor.state.walled or search.paths.risk[0] > NEGLIGIBLE_RISK:
        for round_number in range(ROUNDS):
            for lane in range(BATCH if round_number > 0 else 0):
                if round_number == 1:
                    _draw_leg(search.stream, now, batch[lane], 0)
                    _draw_leg(search.stream, now, batch[lane], 1)
                else:
                    batch[lane] = best[draw_below(search.stream, KEPT) * lane // BATCH]
                    _vary(search.stream, now, batch[lane])
            _try_batch(search, now, floor, forecast, BATCH)
    roll_out(now, floor, best[:1], search.paths)
    return command_toward(now, best[0].aim_vx, best[0].aim_vy)


@kernel
def _try_batch(search: Search, now: Record, floor: Floor, forecast: Array, lanes: int) -> None:
    batch, best = search.batch, search.best
    roll_out(now, floor, batch[:lanes], search.paths)
    add_risks(now, search.paths, lanes, forecast)
    for lane in range(lanes):
        batch[lane].cost += search.paths.risk[lane]
        rank = KEPT
        while rank > 0 and batch[lane].cost < best[rank - 1].cost:
            rank -= 1
        if rank < KEPT and (rank == 0 or batch[lane].cost > best[rank - 1].cost):
            for lower in range(KEPT - 1, rank, -1):
                best[lower] = best[lower - 1]
            best[rank] = batch[lane]


@inline
def _propose_first(search: Search, now: Record) -> None:
    batch, first_swerve, longest = search.batch, PLAIN_PLANS + KEPT, LONGEST_LEG * now.stretch
    for lane in range(BATCH):
        _set_leg(batch[lane], 1, 0.0, 1.0, 0.0, 0.0)
    _set_leg(batch[0], 0, 0.0, 1.0, 0.0, 0.0)
    _set_leg(batch[1], 0, longest, 0.0, 0.0, 0.0)
    _set_leg(batch[2], 0, longest / 2, 0.25, 0.0, 0.0)
    _set_leg(batch[3], 0, longest / 2, 0.6, 0.0, 0.0)
    for rank in range(KEPT):
        batch[PLAIN_PLANS + rank] = search.best[rank]
        _advance(batch[PLAIN_PLANS + rank], now.period)
    turn = draw_uniform(search.stream)
    for lane in range(first_swerve, BATCH):
        angle = 2 * math.pi * (lane + turn) / (BATCH - first_swerve)
        vx, vy = now.max_speed * math.cos(angle), now.max_speed * math.sin(angle)
        duration = longest * (0.15 + 0.85 * draw_uniform(search.stream))
        _set_leg(batch[lane], 0, duration, float(lane % 2), vx, vy)


@inline
def _set_leg(plan: Record, leg: int, duration: float, pace: float, vx: float, vy: float) -> None:
    plan.duration[leg], plan.pace[leg], plan.vx[leg], plan.vy[leg] = duration, pace, vx, vy


@inline
def _advance(plan: Record, elapsed: float) -> None:
    """Drop the part of a plan that is past."""
    plan.duration[0] -= elapsed
    if plan.duration[0] <= 0:
        left = max(plan.duration[0] + plan.duration[1], 0.0)
        _set_leg(plan, 0, left, plan.pace[1], plan.vx[1], plan.vy[1])
        _set_leg(plan, 1, 0.0, 1.0, 0.0, 0.0)


@kernel
def _draw_leg(stream: Record, now: Record, plan: Record, leg: int) -> None:
    vx, vy = limit(1.2 * _draw_signed(stream), 1.2 * _draw_signed(stream), 1.0)
    duration, pace = 0.7 * LONGEST_LEG * now.stretch * draw_uniform(stream), draw_uniform(stream)
    _set_leg(plan, leg, duration, pace, now.max_speed * vx, now.max_speed * vy)


@inline
def _vary(stream: Record, now: Record, plan: Record) -> None:
    """Nudge one leg or both, by anything from a hair to a stride."""
    size, choice = 0.03 + 0.5 * draw_uniform(stream) ** 2, draw_below(stream, 4)
    for leg in range(2):
        if choice == leg:
            continue
        duration = abs(plan.duration[leg] + 2 * now.stretch * size * _draw_signed(stream))
        duration = min(duration, LONGEST_LEG * now.stretch)
        pace = min(max(plan.pace[leg] + size * _draw_signed(stream), 0.0), 1.5)
        vx = plan.vx[leg] + now.max_speed * size * _draw_signed(stream)
        vy = plan.vy[leg] + now.max_speed * size * _draw_signed(stream)
        vx, vy = limit(vx, vy, 1.5 * now.max_speed)
        _set_leg(plan, leg, duration, pace, vx, vy)


@inline
def _draw_signed(stream: Record) -> float:
    return 2 * draw_uniform(stream) - 1
