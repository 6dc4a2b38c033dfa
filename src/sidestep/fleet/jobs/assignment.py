"""Which agent serves which of the jobs that are not yet begun."""

import numpy as np

from sidestep.fleet.constants import AGING_RATE, BACKLOG_WEIGHT, LENGTH_WEIGHT, PUSH, REVIEWS
from sidestep.fleet.jobs.matching import pair_up
from sidestep.fleet.jobs.schedule import IDLE, NONE, Schedule, inverse, taken
from sidestep.fleet.jobs.search import STEP, Place
from sidestep.fleet.jobs.travel import Travel, new_places
from sidestep.jit.kernels import Array
from sidestep.jit.records import Rows


def assign(
    schedule: Schedule,
    travel: Travel,
    agents: Rows[Place],
    can_work: Array,
    aging: float,
    step: int,
) -> Schedule:
    """Match the free agents, and some that are on their way to a first stop, with the open jobs."""
    firsts, regions = schedule.first_rows(), travel.regions[agents["cell"]]
    if schedule.stops["order"][firsts].all():
        return schedule
    own, job_regions = _own_jobs(schedule), _regions_of_jobs(schedule, firsts, travel)
    is_bound = (schedule.upcoming("order") > 0) | (schedule.stood > 0)
    own[~is_bound & (~can_work | (job_regions[own] != regions))] = NONE

    is_taken = inverse(own, len(firsts)) != NONE
    is_ready = can_work & ~is_bound & _is_among(regions, job_regions)
    waiting = np.flatnonzero(~is_taken & _is_among(job_regions, regions[is_ready]))
    free, under_way = (np.flatnonzero(is_ready & has) for has in (own == NONE, own != NONE))
    has_news = len(free) or schedule.stops["added"][-1] == step
    if not has_news and step % PUSH:  # only being pushed can make another job the better one
        return schedule.with_rows(np.append(firsts, IDLE)[own])
    prices = _prices(schedule, firsts, is_taken, aging)
    jobs = new_places(schedule.stops["cell"][firsts], steps=prices)
    reviews = min(2 * (1 + len(free)), REVIEWS)  # it is a free agent that makes most changes pay
    if len(under_way) > reviews:
        pairs = taken(agents, under_way), taken(jobs, own[under_way])
        gains = _gains(travel, *pairs, taken(agents, free), taken(jobs, waiting))
        gains = gains * np.random.default_rng(step).random(len(gains))  # so that each gets a turn
        under_way = under_way[np.sort(np.argpartition(-gains, reviews)[:reviews])]

    bidders, offers = np.append(under_way, free), np.append(own[under_way], waiting)
    paired = np.append(np.arange(len(under_way)), np.full(len(free), NONE))
    chosen = pair_up(travel, taken(agents, bidders), taken(jobs, offers), paired)
    own[bidders] = np.append(offers, NONE)[chosen]
    return schedule.with_rows(np.append(firsts, IDLE)[own])


def blocked_jobs(schedule: Schedule, travel: Travel, cells: Array, is_fixed: Array) -> Array:
    """The serial numbers of the jobs that no agent which may do them can get to."""
    firsts, regions = schedule.first_rows(), travel.regions[cells]
    job_regions, is_begun = (
        _regions_of_jobs(schedule, firsts, travel),
        schedule.upcoming("order") > 0,
    )
    is_blocked, own = ~_is_among(job_regions, regions[~is_fixed]), _own_jobs(schedule)[is_begun]
    is_blocked[own] |= job_regions[own] != regions[is_begun]
    return np.asarray(schedule.stops["job"][firsts[is_blocked]])


def _own_jobs(schedule: Schedule) -> Array:
    """For each agent, its job's place among the open jobs, or NONE."""
    return np.append(NONE, np.cumsum(schedule.stops["is_last"][:-1]) - 1)[schedule.rows]


def _is_among(regions: Array, others: Array) -> Array:
    is_there = np.zeros(max(regions.max(initial=0), others.max(initial=0)) + 2, bool)
    is_there[others] = True  # the last place is NONE's
    return np.asarray(is_there[regions])


def _regions_of_jobs(schedule: Schedule, firsts: Array, travel: Travel) -> Array:
    """The region that holds all of a job's stops, or NONE."""
    regions = travel.regions[schedule.stops["cell"]]
    lowest, highest = np.minimum.reduceat(regions, firsts), np.maximum.reduceat(regions, firsts)
    return np.where(lowest == highest, lowest, NONE)


def _prices(schedule: Schedule, firsts: Array, is_taken: Array, aging: float) -> Array:
    """What each job costs besides the way to it, in steps from zero up.

    A visit takes up a stop for its dwell, and for the push that gets the visitor out of the way.
    """
    stops, firsts = schedule.stops[1:], firsts - 1
    work = (stops["dwell"] + PUSH) * np.repeat(is_taken, np.diff(firsts, append=len(stops)))
    backlog = np.bincount(stops["cell"], work)[stops["cell"]] - work
    prices = np.add.reduceat(LENGTH_WEIGHT * stops["leg"] + BACKLOG_WEIGHT * backlog, firsts)
    return np.asarray(prices + aging * AGING_RATE * (stops["added"][firsts] - stops["added"][0]))


def _gains(
    travel: Travel, agents: Rows[Place], jobs: Rows[Place], free: Rows[Place], waiting: Rows[Place]
) -> Array:
    """Roughly, what is saved if each agent takes a waiting job, or a free agent takes its job."""
    by_another_job = travel.bounds(waiting)[agents["cell"]] - jobs["cost"]
    by_another_agent = travel.bounds(free)[jobs["cell"]]
    remaining = STEP * travel.span(agents["cell"], jobs["cell"])
    return np.asarray(remaining - np.minimum(by_another_job, by_another_agent))
