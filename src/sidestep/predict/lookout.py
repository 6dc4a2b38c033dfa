"""Tracking and predicting movers for many observers at once, who pool what they see."""

from typing import NamedTuple

from sidestep.core.association import new_matching
from sidestep.core.cells import cell_at, neighbour, position_of
from sidestep.core.grid import NO_MOVE, REST
from sidestep.core.limits import MAX_FLEET_MOVERS, MAX_SIDE
from sidestep.core.sight import Sighting
from sidestep.jit.kernels import Array, inline, kernel
from sidestep.jit.records import Record, Rows
from sidestep.mapping.costmap import AGENT, MOVER, Costmap, CostmapState
from sidestep.predict.actions import displacement_of, note_walk
from sidestep.predict.forecast import Forecast, new_forecast
from sidestep.predict.futures import draw_futures, list_next_moves
from sidestep.predict.layers import note_movers, note_vacancies
from sidestep.predict.learned import learn_moves, predict_moves
from sidestep.predict.motion_model import MotionModel, mark_agent
from sidestep.predict.priors import new_learned_model
from sidestep.predict.tracks import TRACK_MEMORY, Track, Tracks, new_tracker_state, update_tracks

EVERYWHERE = 2 * MAX_SIDE


class LookoutState(Record):
    reach: int  # the farthest that anyone has seen a mover


class Lookout(NamedTuple):
    """Call `watch` at each step, and then read `forecast`. The rest is its own."""

    state: LookoutState
    tracks: Tracks
    model: MotionModel

    @property
    def forecast(self) -> Forecast:
        return self.tracks.forecast


def new_lookout(steps: int = 10, futures: int = 8) -> Lookout:
    """`futures`, a power of two, are drawn to forecast so many `steps`."""
    room = 2 * MAX_FLEET_MOVERS  # for those that have just gone out of sight, too
    state, movers = new_tracker_state(TRACK_MEMORY, is_pooled=True), Track.zeros(room)
    scratch = new_matching(room, room), new_forecast(steps, futures, MAX_FLEET_MOVERS)
    return Lookout(LookoutState.new(), Tracks(state, movers, *scratch), new_learned_model())


@kernel
def watch(
    lookout: Lookout,
    costmap: Costmap,
    cells: Array,
    views: Array,
    sightings: Rows[Sighting],
    anonymous: bool,
    refused: Array,
) -> None:
    """Take in the movers seen from `cells`, note who stays put, and forecast where all will go.

    `refused` holds the cells that agents were sent into and did not get to.
    """
    tracks, model = lookout.tracks, lookout.model
    update_tracks(tracks, costmap, sightings, anonymous)
    _determine_actions(tracks, costmap, refused)
    note_movers(costmap, tracks)
    _measure_reach(lookout, costmap.state, cells)
    for agent in range(len(cells) if costmap.state.stay_count else 0):
        x, y = position_of(costmap.state, cells[agent])
        note_vacancies(costmap, x, y, lookout.state.reach, views[agent])
    if len(sightings):
        learn_moves(model, tracks)
        for cell in cells:
            mark_agent(costmap, cell, True)
        predict_moves(model, costmap, tracks)
        for cell in cells:
            mark_agent(costmap, cell, False)
    list_next_moves(costmap, tracks, EVERYWHERE)
    draw_futures(model, costmap, tracks, len(tracks.forecast.counts), costmap.state.clock)


@inline
def _determine_actions(tracks: Tracks, costmap: Costmap, refused: Array) -> None:
    """One that stays beside a refused cell has probably tried to enter it, and will again."""
    for cell in refused:
        mark_agent(costmap, cell, not costmap.flags[cell] & MOVER)
    for track in tracks.movers[: tracks.state.count]:
        if track.was_seen and track.unseen == 0:
            walked = track.move = displacement_of(track)
            cell = cell_at(costmap.state, track.x, track.y)
            for move in range(1, tracks.state.mover_moves if walked == REST else 0):
                if costmap.flags[neighbour(costmap.state, cell, move)] & AGENT:
                    walked, track.move = move, NO_MOVE  # too doubtful to learn from
            note_walk(tracks.state, track, walked)
    for cell in refused:
        mark_agent(costmap, cell, False)


@inline
def _measure_reach(lookout: Lookout, grid: CostmapState, cells: Array) -> None:
    """A mover that has just come into sight is about as far from an agent as can be seen."""
    for index in range(lookout.tracks.state.count):
        track, nearest = lookout.tracks.movers[index], EVERYWHERE
        if track.unseen == 0 and not track.was_seen:
            for cell in cells:
                x, y = position_of(grid, cell)
                nearest = min(nearest, max(abs(track.x - x), abs(track.y - y)))
            lookout.state.reach = max(lookout.state.reach, nearest)
