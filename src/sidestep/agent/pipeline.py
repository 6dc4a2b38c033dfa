"""One decision, from an observation to a move. The simulator and `Navigator.act` both call this."""

import math
from typing import Any, NamedTuple

from sidestep.avoid.choice import Choice, choose, end_stall, gain_of, note_progress
from sidestep.avoid.deep.reliance import share_the_work
from sidestep.core.cells import cell_at, neighbour
from sidestep.core.grid import NO_MOVE, REST
from sidestep.core.sight import Sight
from sidestep.jit.kernels import Array, component, composite, dispatched, inline
from sidestep.jit.records import Record
from sidestep.mapping.costmap import MOVER, SEEN, Costmap, forget_walls, record_view
from sidestep.mapping.stays import LEAST_STAY, forget_stays
from sidestep.mapping.traffic import SWEEP_EVERY, note_watch, sweep_tolls
from sidestep.planning.planner import cost_to_go, revise, route_move, set_goals
from sidestep.planning.survey import survey_costs
from sidestep.predict.layers import note_movers, note_vacancies
from sidestep.predict.motion_model import MotionModel, predict
from sidestep.predict.recall import BY_MOVES
from sidestep.predict.tracks import ATTENTION, MATCHABLE, TrackerState, Tracks, drop_tracks, follow

PARKED = 0.99  # the chance of a rest, from which a mover is left to the costmap

# Whole numbers, since Numba takes a nested record only if its size is a multiple of 8 bytes.


class Switches(Record):
    layers: int  # it keeps the costmap's learned layers
    is_deep: int  # it has the default avoider
    was_given_map: int
    has_observed: int  # it is deciding again, for another goal, on what it has already taken in


@dispatched
def begin_trip(agent: Any, goals: Array, forget_map: bool) -> None:
    """Take new goals, given as `(x, y)` rows. Drop the tracks, and keep what was learned."""


@dispatched
def aim(agent: Any, goals: Array) -> None:
    """Take new goals in mid-trip."""


@dispatched
def decide(agent: Any, sight: Sight) -> int:
    """The next move, or NO_MOVE if the walls as last seen leave no way to a goal."""
    raise NotImplementedError


@component
class Agent(NamedTuple):
    """A navigator as kernels take it. The last three parts may be a user's own."""

    switches: Switches
    costmap: Costmap
    tracks: Tracks
    model: MotionModel
    choice: Choice
    planner: Any
    predictor: Any
    avoider: Any

    def begin_trip(self, goals: Array, forget_map: bool) -> None:
        drop_tracks(self.tracks, self.costmap)
        forget_stays(self.costmap)
        if forget_map:
            forget_walls(self.costmap)
        aim(self, goals)
        end_stall(self.choice)
        self.choice.company = 0.0
        self.choice.consulted = False

    def aim(self, goals: Array) -> None:
        set_goals(self.planner, self.costmap, goals)
        self.choice.goal_x, self.choice.goal_y = goals[0, 0], goals[0, 1]

    def decide(self, sight: Sight) -> int:
        costmap, tracks, choice = self.costmap, self.tracks, self.choice
        x, y = sight.observer.x, sight.observer.y
        if not self.switches.has_observed:
            record_view(costmap, x, y, sight.cells)
            follow(tracks, costmap, sight)
            if self.switches.layers and tracks.state.reach > 0:
                _keep_layers(costmap, tracks, sight.cells, choice)
            if tracks.state.count > 0:
                predict(self.predictor, self.model, costmap, tracks)
        revise(self.planner, costmap)
        here, move = cell_at(costmap.state, x, y), NO_MOVE
        if cost_to_go(self.planner, costmap, here) < math.inf:
            heading = _heading_to_keep(self.switches, choice, costmap, tracks.state)
            move = choice.survey.route_move = route_move(self.planner, costmap, here, heading)
            note_progress(choice, costmap, tracks.state)
            choice.consulted = move == NO_MOVE or _has_company(self, here, heading)
            choice.gain = 1.0
            if choice.consulted:
                if self.switches.is_deep:
                    share_the_work(choice, tracks)
                survey_costs(self.planner, costmap, choice.survey, here, choice.depth)
                move = choose(self.avoider, choice, self.model, costmap, tracks)
                choice.gain = gain_of(choice, move)
        tracks.state.told = move
        return int(move)


@inline
def _keep_layers(costmap: Costmap, tracks: Tracks, view: Array, choice: Choice) -> None:
    x, y, reach = tracks.state.x, tracks.state.y, tracks.state.reach
    note_movers(costmap, tracks)
    note_vacancies(costmap, x, y, reach, view)
    note_watch(costmap, x, y, reach, view)
    price, tuning = choice.collision_price, choice.tuning
    # A jam comes and goes sooner than a stream of traffic does.
    if costmap.state.clock % (SWEEP_EVERY if price > 0 else SWEEP_EVERY // 4) == 0:
        sweep_tolls(costmap, price, tuning.congestion, tuning.contraflow)


@inline
def _heading_to_keep(
    switches: Switches, choice: Choice, costmap: Costmap, agent: TrackerState
) -> int:
    """REST among movers or unseen walls, where it is better to keep the most routes open."""
    goal = cell_at(costmap.state, choice.goal_x, choice.goal_y)
    is_known = switches.was_given_map and costmap.flags[goal] & SEEN  # it may have been forgotten
    choice.goes_straight = bool(is_known and switches.is_deep and not choice.consulted)
    return max(agent.told, REST) if choice.goes_straight else REST


@composite
def _has_company(agent: Agent, cell: int, heading: int) -> bool:
    """Whether any mover in sight may move, or is parked on the route.

    The other avoiders are asked whenever a mover is or was just in sight, but never on the goal.
    """
    tracks, costmap, in_sight = agent.tracks, agent.costmap, 0
    if not agent.switches.is_deep:
        lately = 0
        for track in tracks.movers[: tracks.state.count]:
            lately += int(track.unseen <= MATCHABLE)
        return bool(lately > 0 and agent.choice.survey.route_move != REST)
    for track in tracks.movers[: tracks.state.count]:
        is_parked = track.chances[REST] >= PARKED and track.periods[BY_MOVES] == 1
        # Where a collision does no harm it need not be sure, and the network would hang back.
        is_parked |= agent.choice.collision_price == 0 and track.stayed >= LEAST_STAY
        if track.unseen == 0 and (track.is_equal or track.has_seen_wait or not is_parked):
            return True
        in_sight += int(track.unseen == 0)
    for _ in range(ATTENTION if in_sight else 0):
        move = route_move(agent.planner, costmap, cell, heading)
        cell, heading = (
            neighbour(costmap.state, cell, max(move, REST)),
            max(move, REST) if heading else REST,
        )
        if costmap.flags[cell] & MOVER:
            return True
    return False
