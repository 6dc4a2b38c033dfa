"""Conventions by which navigators pass without a word, as each works out the same answer.

They keep right. Where two could take one cell, one has right of way, and the other leaves the cell
alone. To count on that is a risk, so a mover is trusted only once each has stopped for the other.
"""

import math

from sidestep.avoid.choice import Choice
from sidestep.core.cells import cell_at
from sidestep.core.grid import DX, DY, MOVE_COUNT, NO_MOVE, OPPOSITE, REST
from sidestep.core.sight import move_between
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.mapping.costmap import WALL, Costmap, can_move
from sidestep.predict.onward import likeliest
from sidestep.predict.recall import BY_MOVES, BY_PLACE, GAP
from sidestep.predict.tracks import (
    AGENT_FIRST,
    BY_RULE,
    GOES,
    MOVER_FIRST,
    NOTHING,
    STAND_OFF,
    WAITS,
    Track,
    TrackerState,
    Tracks,
)

MOST_LAPSES = 4
ROUND = 3  # graces, in which each has had its turn to make way


@inline
def keep_right(choice: Choice, tracks: Tracks, costs: Array) -> None:
    """Before an oncoming mover, step to the right early, and to the left only at the last."""
    agent, routed = tracks.state, choice.survey.route_move
    for track in tracks.movers[: agent.count if routed > REST else 0]:
        way_x, way_y = -DX[track.heading], -DY[track.heading]
        dx, dy = track.x - agent.x, track.y - agent.y
        ahead, aside = dx * way_x + dy * way_y, dy * way_x - dx * way_y
        is_oncoming = ahead > 0 and DX[routed] * way_x + DY[routed] * way_y >= 0
        if is_oncoming and track.unseen == 0 and track.rested == 0 and -1 <= aside <= 0:
            for move in range(MOVE_COUNT):
                rightward = DY[move] * way_x - DX[move] * way_y
                gain = rightward if aside == 0 else min(rightward, 0)
                costs[move] -= choice.tuning.keep_right * gain
            return


@kernel
def give_way(choice: Choice, costmap: Costmap, tracks: Tracks, costs: Array) -> None:
    """Add to the cost of each move that breaks a convention, and presume that equals keep them."""
    agent, tuning = tracks.state, choice.tuning
    choice.wary = max(choice.wary - 1, 0)
    in_crowd = choice.company > 2 * tuning.crowd or choice.horizon == 0
    for track in tracks.movers[: agent.count]:
        if track.presumed == WAITS and track.unseen == 0 and _has_intruded(costmap, agent, track):
            track.is_equal, choice.lapses = False, min(choice.lapses + 1, MOST_LAPSES)
            choice.wary = 8**choice.lapses
        track.presumed, gap = NOTHING, _gap(costmap, track.x - agent.x, track.y - agent.y)
        if track.stayed > ROUND * tuning.grace:
            track.pauses = False
        elif track.rested > 0 and gap > tuning.near and track.unseen == 0 and not in_crowd:
            track.pauses |= not _has_neighbour(tracks, track, tuning.near)
        if gap > tuning.near + 2:  # they have parted
            track.turn_of, track.has_seen_wait = BY_RULE, False
        if track.unseen or gap > tuning.near or in_crowd or _is_certain(track):
            track.near_for = 0
        else:
            _meet(choice, costmap, tracks, track, gap, costs)


@inline
def _meet(
    choice: Choice, costmap: Costmap, tracks: Tracks, track: Track, gap: int, costs: Array
) -> None:
    agent, tuning = tracks.state, choice.tuning
    track.near_for = min(track.near_for + 1, 100)
    track.has_seen_wait |= choice.stayed > 0
    its_turn = _has_right_of_way(choice, costmap, agent, track, gap)
    is_routine = track.periods[BY_MOVES] > 1 and track.runs[BY_MOVES] > track.rested + 2
    is_routine |= track.runs[BY_PLACE] > track.rested + 2
    has_settled = track.stayed > tuning.grace * (1 if track.heading == REST else ROUND)
    is_stuck = choice.stalled > ROUND * tuning.grace
    if has_settled:
        track.is_equal = False
    elif not (is_routine or track.is_equal or (track.pauses and not is_stuck)):
        track.is_equal = _has_stopped_short(choice, tracks, track)
    if its_turn and (track.is_equal or not (is_routine or has_settled)):
        _leave_room(choice, costmap, agent, track, costs)
    if track.is_equal and choice.wary == 0 and not track.hit:
        _presume(choice, agent, track, its_turn, costs)
    elif not is_routine and _both_dodged(choice, costmap, agent, track):
        costs[REST] -= tuning.pause  # an equal will stop too, and so each will know the other


@inline
def _is_certain(track: Track) -> bool:
    """Its next move is announced, or a user's predictor has no doubt of it."""
    return bool(track.intent != NO_MOVE or track.chances[likeliest(track.chances)] == 1)


@inline
def _gap(costmap: Costmap, dx: int, dy: int) -> int:
    """In the agent's own moves."""
    return abs(dx) + abs(dy) if costmap.state.moves == 4 else max(abs(dx), abs(dy))


@inline
def _has_intruded(costmap: Costmap, agent: TrackerState, track: Track) -> bool:
    """Whether a mover has just stepped onto a cell that the agent could have taken."""
    before = _gap(costmap, track.from_x - agent.from_x, track.from_y - agent.from_y)
    after = _gap(costmap, track.x - agent.from_x, track.y - agent.from_y)
    return bool(track.hit or after <= 1 < before)


@inline
def _has_right_of_way(
    choice: Choice, costmap: Costmap, agent: TrackerState, track: Track, gap: int
) -> bool:
    """If both stand face to face for a while, the one that was to make way cannot: they swap."""
    by_rule = _rank(costmap, track.x, track.y) < _rank(costmap, agent.x, agent.y)
    its_turn = by_rule if track.turn_of == BY_RULE else track.turn_of == MOVER_FIRST
    still = min(choice.stayed, track.stayed, track.near_for - 1)
    if gap <= 2 and still > 0 and still % choice.tuning.grace == 0:
        its_turn = not its_turn
        track.turn_of = MOVER_FIRST if its_turn else AGENT_FIRST
    return its_turn


@inline
def _rank(costmap: Costmap, x: int, y: int) -> int:
    """The lower goes first: whoever is in a passage, and otherwise in reading order."""
    cell, flags, stride = cell_at(costmap.state, x, y), costmap.flags, costmap.state.stride
    across = (flags[cell - 1] & WALL) + (flags[cell + 1] & WALL)
    along = (flags[cell - stride] & WALL) + (flags[cell + stride] & WALL)
    return cell - len(flags) * int(across + along == 2 and across != 1)


@inline
def _has_stopped_short(choice: Choice, tracks: Tracks, track: Track) -> bool:
    """It has just stopped for the agent: facing it or holding it up, with nobody else in its way.

    One that never takes two steps running only walks slowly.
    """
    dx, dy = tracks.state.x - track.x, tracks.state.y - track.y
    is_facing = dx * DX[track.heading] + dy * DY[track.heading] >= 0
    if not (0 < track.rested <= 2 and (is_facing or choice.stalled > 1)):
        return False
    if _has_neighbour(tracks, track, as_index(1)):
        return False
    for index in range(1, track.length):
        earlier, later = track.moves[index - 1], track.moves[index]
        if min(earlier, later) > REST and max(earlier, later) < GAP:
            return True
    return False


@kernel
def _has_neighbour(tracks: Tracks, track: Track, reach: int) -> bool:
    """Whether another mover is, or just was, within so many straight moves of it."""
    for other in tracks.movers[: tracks.state.count]:
        now = abs(other.x - track.x) + abs(other.y - track.y)
        before = abs(other.from_x - track.x) + abs(other.from_y - track.y)
        if other.unseen == 0 and now > 0 and min(now, before) <= reach:
            return True
    return False


@inline
def _both_dodged(choice: Choice, costmap: Costmap, agent: TrackerState, track: Track) -> bool:
    before = _gap(costmap, track.from_x - agent.from_x, track.from_y - agent.from_y)
    has_turned = track.leg == 1 and track.rested == 0 and track.runs[BY_PLACE] < 2
    return bool(agent.told > REST and choice.stalled > 0 and before <= 2 and has_turned)


@inline
def _leave_room(
    choice: Choice, costmap: Costmap, agent: TrackerState, track: Track, costs: Array
) -> None:
    """Keep off the cells that a mover could take. Any mover can foresee a walk straight on."""
    cell = cell_at(costmap.state, track.x, track.y)
    for move in range(1, costmap.state.moves + 1):
        theirs = move_between(agent.x + DX[move] - track.x, agent.y + DY[move] - track.y)
        is_open = REST < theirs <= costmap.state.moves and can_move(costmap, cell, theirs)
        if is_open and (track.has_seen_wait or move != agent.told):
            costs[move] += choice.tuning.trespass * choice.collision_price


@inline
def _presume(
    choice: Choice, agent: TrackerState, track: Track, its_turn: bool, costs: Array
) -> None:
    """An equal waits its turn. If it has the turn, and stands ahead, it wants to come this way."""
    tuning, routed = choice.tuning, max(choice.survey.route_move, REST)
    dx, dy = track.x - agent.x, track.y - agent.y
    is_ahead = dx * DY[routed] == dy * DX[routed] and dx * DX[routed] + dy * DY[routed] > 0
    toward, coming = move_between(dx, dy), OPPOSITE[routed]
    if toward > REST and choice.survey.regrets[toward] < math.inf:  # neither steps on the other
        if track.stayed > 0:  # it is waiting for the agent's cell, even if that is the goal
            is_ahead, coming = True, OPPOSITE[toward]
        if its_turn:
            costs[REST] += STAND_OFF * choice.collision_price if is_ahead else tuning.pause
        costs[toward] += tuning.trespass * choice.collision_price
        track.chances[REST] += track.chances[OPPOSITE[toward]]
        track.chances[OPPOSITE[toward]] = 0
    is_going_by = track.stayed == 0 and not is_ahead
    if (its_turn and not is_going_by) or (track.has_seen_wait and not its_turn):
        track.presumed = GOES if its_turn else WAITS
        track.presumed_move = coming if its_turn and is_ahead else REST
        for move in range(MOVE_COUNT):
            track.chances[move] = move == REST
