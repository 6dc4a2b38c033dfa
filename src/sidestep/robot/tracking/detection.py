"""Finding what moves in a scan.

A thing has moved if it stands where its sensor's beams passed earlier, or has left a place just
before it. A wall that comes into view has done neither. Once tracked, a person stays a mover, and
anything else does until it has stood for so long that it may as well be a wall.
"""

import math
from typing import Annotated

from sidestep.jit.kernels import inline, kernel
from sidestep.jit.records import Record, Rows
from sidestep.robot.constants import (
    CLAIM,
    CROSSING_TIME,
    KEPT_SWEEPS,
    LIMB,
    NEAR_FUTURE,
    OVERLAP,
    REPEATS,
    STRIDE,
    STRIDE_TIME,
    SURE,
    WALKING_PACE,
    WIDEST,
)
from sidestep.robot.mapping.evidence import clear_wake, is_fixed
from sidestep.robot.mapping.floor import TILE, Floor, cell_under, to_lattice
from sidestep.robot.mapping.sweep import (
    Return,
    Sweep,
    bearing_of,
    is_faint,
    is_in_range,
    seen_through,
)
from sidestep.robot.tracking.outlines import (
    Disc,
    distance_between,
    end_of_outline,
    fit_disc,
    half_width,
    is_whole,
)
from sidestep.robot.tracking.tracker import ANONYMOUS, Detection, Track, Tracker


class Sweeps(Record):
    """One sensor's recent sweeps."""

    latest: Sweep
    earlier: Annotated[Rows[Sweep], KEPT_SWEEPS]  # a ring
    kept: int  # how many have been put in it


class Search(Record):
    """One call's search for movers, which all sensors add to."""

    elapsed: float  # s since the tracks were updated
    person_radius: float
    count: int  # of detections so far
    leg: int  # the last of them, if it is a lone leg. Else -1


@kernel
def find_movers(
    search: Search,
    sweeps: Sweeps,
    floor: Floor,
    tracker: Tracker,
    returns: Rows[Return],
    people: Rows[Detection],
    found: Rows[Detection],
) -> None:
    """Say which returns are from movers, add those to `found`, and clear the walls in their wake.

    `people` are detections that the caller has made. They are not walls, and are not found again.
    """
    for index in range(len(returns)):
        returns[index].is_fixed = _is_by_a_wall(floor, returns[index], LIMB / 2)
    first, search.leg = 0, -1
    while first < len(returns):
        end = end_of_outline(returns, first, sweeps.latest.increment)
        is_small = (
            not returns[first].is_fixed and distance_between(returns, first, end - 1) < WIDEST
        )
        if is_small and search.count < len(found):
            is_mover = _is_detected(people, returns[(first + end) // 2])
            is_mover = is_mover or _detect(
                search, sweeps, floor, tracker, returns, first, end, found
            )
            for index in range(first, end):
                returns[index].is_mover = is_mover
        first = end
    for row in range(search.count):
        clear_wake(floor, found[row].x, found[row].y, found[row].radius + CLAIM)
    _keep_sweep(sweeps)


@kernel
def _is_by_a_wall(floor: Floor, point: Return, metres: float) -> bool:
    """A real wall is no smoother for a small robot, whose lattice is finer."""
    nodes = min(max(round(metres / floor.state.spacing), 1), TILE)
    column, row = to_lattice(floor.state, point.x, point.y)
    cell = cell_under(floor, column, row)
    for up in range(-nodes, nodes + 1):
        for across in range(-nodes, nodes + 1):
            if is_fixed(floor, cell + across + up * floor.state.columns):
                return True
    return False


@inline
def _is_detected(people: Rows[Detection], point: Return) -> bool:
    for row in range(len(people)):
        person = people[row]
        if math.hypot(person.x - point.x, person.y - point.y) < person.radius + 2 * CLAIM:
            return True
    return False


@kernel
def _detect(
    search: Search,
    sweeps: Sweeps,
    floor: Floor,
    tracker: Tracker,
    returns: Rows[Return],
    first: int,
    end: int,
    found: Rows[Detection],
) -> bool:
    """If an outline is a mover's, add its disc to `found` and say so."""
    sweep, outline, middle = sweeps.latest, returns[first:end], returns[(first + end) // 2]
    whole = is_whole(returns, first, end, sweep.beams)
    age = sweep.age - middle.beam * sweep.beam_time
    radius, usual = half_width(returns, first, end, sweep.increment), search.person_radius
    slot = _claimant(tracker, middle, radius, search.elapsed - age)
    if slot >= 0:
        track = tracker.tracks[slot]
        usual, is_mover = track.radius, not _has_settled(track, search.person_radius)
    else:
        is_mover = (
            not is_faint(sweep, middle.range)  # earlier beams may have hit it unawares
            and not _is_by_a_wall(floor, middle, CLAIM)
            and (_has_arrived(sweeps, outline) or (whole and _has_receded(sweeps, outline)))
        )
    if is_mover:
        disc = fit_disc(outline, (sweep.x, sweep.y), radius if whole else max(radius, usual))
        hidden = 0.0 if whole else max(1 - radius / usual, 0.1)
        error = hidden * disc[2] / 2  # its centre may be anywhere behind what is hidden
        row = _add(search, found, disc, error**2, radius < LIMB)
        found[row].age, found[row].sensor, found[row].id = age, sweep.sensor, ANONYMOUS
    return is_mover


@inline
def _claimant(tracker: Tracker, point: Return, radius: float, elapsed: float) -> int:
    """The slot of the track that a return is on, if it is large enough for the outline, or -1."""
    best, least = -1, CLAIM
    for slot in range(tracker.state.used):
        track = tracker.tracks[slot]
        if track.hits and track.unseen < STRIDE_TIME / 2 and radius < track.radius + CLAIM:
            dx, dy = track.x + elapsed * track.vx - point.x, track.y + elapsed * track.vy - point.y
            gap = math.sqrt(dx**2 + dy**2) - track.radius
            if gap < least:
                best, least = slot, gap
    return best


@inline
def _has_settled(track: Track, person_radius: float) -> bool:
    """Whether it may as well be a wall. A person who stops is still a person.

    What is larger, such as a door or a cart, settles once it has stood for as long as it moved.
    """
    is_person = track.rest_age > 0 and track.radius < person_radius + CLAIM
    return not is_person and track.age - track.rest_age > max(track.rest_age, STRIDE_TIME)


@inline
def _has_arrived(sweeps: Sweeps, outline: Rows[Return]) -> bool:
    """Whether more than one of an outline's returns stands where earlier beams passed.

    Beams that were farther apart than it is wide may have passed on both sides of it.
    """
    moved, widths = 0, outline[len(outline) - 1].beam - outline[0].beam
    for index in range(len(outline)):
        point, proof = outline[index], 0.0
        for kept in range(min(sweeps.kept, KEPT_SWEEPS)):
            sweep = sweeps.earlier[kept]
            distance = math.sqrt((point.x - sweep.x) ** 2 + (point.y - sweep.y) ** 2)
            if proof < 1 and distance < widths * point.range + point.stray:
                more = seen_through(sweep, sweep.clear, point.x, point.y, SURE * point.stray)
                proof += more if more == 1 or is_in_range(sweep, distance) else 0.0
        moved += proof > 0.99
    return moved >= 2


@inline
def _has_receded(sweeps: Sweeps, outline: Rows[Return]) -> bool:
    """Whether something was lately a little nearer along the same lines, and is there no more."""
    if sweeps.kept < 2 or len(outline) < 3:
        return False
    sweep, latest, left = sweeps.earlier[(sweeps.kept - 2) % KEPT_SWEEPS], sweeps.latest, 0
    for index in range(len(outline)):
        point = outline[index]
        dx, dy, margin = point.x - sweep.x, point.y - sweep.y, SURE * point.stray
        distance, bearing = math.sqrt(dx**2 + dy**2), bearing_of(math.atan2(dy, dx))
        then = float(sweep.clear[bearing])
        is_near = margin < distance - then < 2 * WALKING_PACE * (latest.time - sweep.time)
        if is_near and then > 0 and sweep.answered[bearing]:
            x, y = sweep.x + dx * then / distance, sweep.y + dy * then / distance
            left += seen_through(latest, latest.clear, x, y, margin) > 0
    return left >= 2


@inline
def _add(search: Search, found: Rows[Detection], disc: Disc, variance: float, is_leg: bool) -> int:
    """Add a detection, or join it to one of the same mover. Returns its row."""
    x, y, radius = disc[0], disc[1], max(disc[2], search.person_radius)
    for row in range(search.count):
        other = found[row]
        apart = math.sqrt((other.x - x) ** 2 + (other.y - y) ** 2)
        is_pair = is_leg and row == search.leg and apart < STRIDE / 2
        if is_pair or apart < OVERLAP * (other.radius + radius):
            share = 0.5 if is_pair else (other.variance + 1e-6) / (other.variance + variance + 2e-6)
            other.x += share * (x - other.x)
            other.y += share * (y - other.y)
            other.radius = max(other.radius, radius, apart / 2 + LIMB / 2)
            other.variance, search.leg = min(other.variance, variance), -1
            return row
    new = found[search.count]
    new.x, new.y, new.radius, new.variance = x, y, radius, variance
    search.leg = search.count if is_leg else -1
    search.count += 1
    return search.count - 1


@inline
def _keep_sweep(sweeps: Sweeps) -> None:
    last = sweeps.earlier[(sweeps.kept - 1) % KEPT_SWEEPS]
    if sweeps.kept == 0 or sweeps.latest.time - last.time > NEAR_FUTURE / KEPT_SWEEPS:
        sweeps.earlier[sweeps.kept % KEPT_SWEEPS] = sweeps.latest
        sweeps.kept += 1


@kernel
def expect_the_hidden(sweep: Sweep, tracker: Tracker) -> None:
    """Someone unseen is kept for longer while something hides them, and less if nothing does.

    Only the sensor that last saw them can say which. What has never walked is soon forgotten.
    """
    for slot in range(tracker.state.used):
        track = tracker.tracks[slot]
        if track.hits and track.unseen > 0 and track.sensor == sweep.sensor:
            x, y = track.x - sweep.age * track.vx, track.y - sweep.age * track.vy
            is_too_near = math.hypot(x - sweep.x, y - sweep.y) < sweep.range_min + track.radius
            proof = 0.0 if is_too_near else seen_through(sweep, sweep.clear, x, y, track.radius / 2)
            is_missing = proof == 1
            for other in tracker.tracks[: tracker.state.used]:
                apart = math.sqrt((other.x - track.x) ** 2 + (other.y - track.y) ** 2)
                is_missing |= other.hits > 0 and other.unseen == 0 and apart < other.radius
            # Beams with no return neither hide them nor show them gone: dark clothes return few.
            sure = min(STRIDE_TIME / REPEATS * track.hits, STRIDE_TIME if proof else CROSSING_TIME)
            track.memory = STRIDE_TIME / 4 if is_missing or track.rest_age == 0 else sure
