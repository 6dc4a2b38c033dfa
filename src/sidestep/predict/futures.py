"""Filling a forecast: futures in which each mover goes on as the motion model says."""

import numpy as np

from sidestep.core.cells import cell_at
from sidestep.core.grid import DX, DY, MOVE_COUNT, NO_MOVE, REST
from sidestep.core.random import draw_bits
from sidestep.jit.kernels import Array, as_index, inline, kernel
from sidestep.mapping.costmap import ALL_FLAGS, MOVER, WALL, Costmap
from sidestep.predict.forecast import Forecast, ForecastState, Walker
from sidestep.predict.history import ABSOLUTE, RECALLS
from sidestep.predict.motion_model import MotionModel, weigh_moves
from sidestep.predict.recall import imagine
from sidestep.predict.tracks import (
    NOTHING,
    STAND_OFF,
    Tracks,
    distance_to,
    leap_of,
    on_the_way,
    pace_of,
)

NEGLIGIBLE = 1e-3  # the chance of a move, after the next, that is not worth listing


@kernel
def list_next_moves(costmap: Costmap, tracks: Tracks, radius: int) -> None:
    """Begin a forecast for the movers in sight within `radius`, and list its first step."""
    forecast = tracks.forecast
    forecast.state.walkers = 0
    for step in range(len(forecast.counts)):
        forecast.counts[step] = 0
    for index in range(tracks.state.count):
        track = tracks.movers[index]
        if track.unseen == 0 and distance_to(tracks.state, track) <= radius:
            walker = forecast.walkers[forecast.state.walkers]
            walker.track, walker.pace = index, pace_of(tracks.state, track)
            forecast.state.walkers += 1
            _send_home(costmap, tracks, walker)
            _list_arrivals(costmap, tracks, walker, 0, 0, 0.0)


@kernel
def draw_futures(
    model: MotionModel, costmap: Costmap, tracks: Tracks, steps: int, seed: int
) -> None:
    """List the steps after the first, up to `steps` in all. `list_next_moves` must have run.

    The draws form a Latin hypercube: over the futures, each mover's draws at each step are spread
    evenly, so a few futures give about the right share to each move.
    """
    forecast = tracks.forecast
    state, walkers = forecast.state, forecast.walkers[: forecast.state.walkers]
    state.part = np.uint64(2**64 - 1) // np.uint64(state.futures) + np.uint64(1)
    for future in range(state.futures):
        state.stream.state = np.uint64(seed)
        for step in range(1, steps):
            _show(costmap, forecast, 0)
            for walker in walkers:
                _walk(costmap, tracks, walker, _draw_move(state, future, walker.chances))
            _show(costmap, forecast, MOVER)
            for walker in walkers:
                _predict_again(model, costmap, tracks, walker, step, future)
                _list_arrivals(costmap, tracks, walker, step, future, NEGLIGIBLE)
        _show(costmap, forecast, 0)
        for walker in walkers:
            _send_home(costmap, tracks, walker)
        _show(costmap, forecast, MOVER)


@inline
def _send_home(costmap: Costmap, tracks: Tracks, walker: Walker) -> None:
    track = tracks.movers[walker.track]
    walker.cell = cell_at(costmap.state, track.x, track.y)
    walker.heading, walker.leg, walker.last_leg = track.heading, track.leg, track.last_leg
    walker.turn, walker.rested = track.turn, track.rested
    for recall in range(RECALLS):
        walker.runs[recall] = track.runs[recall]
        walker.cursors[recall] = track.cursors[recall]
    for move in range(MOVE_COUNT):
        walker.chances[move] = track.chances[move]


@inline
def _show(costmap: Costmap, forecast: Forecast, flag: int) -> None:
    """Set or clear MOVER on the walkers' cells, so that they stand in each other's way."""
    for index in range(forecast.state.walkers):
        cell = np.uint64(forecast.walkers[index].cell)
        costmap.flags[cell] = costmap.flags[cell] & (ALL_FLAGS - MOVER) | flag


@inline
def _draw_move(state: ForecastState, future: int, chances: Array) -> int:
    """The lot is a fraction of 2**64. Each future adds an odd number of equal parts to it."""
    bits = draw_bits(state.stream)
    bits += (bits | np.uint64(1)) * np.uint64(future) * state.part
    lot, move = np.float32(np.int64(bits >> np.uint64(40))) * np.float32(2.0**-24), 0
    for other in range(MOVE_COUNT):
        lot -= chances[other]
        move += int(lot >= 0)
    return move if move < MOVE_COUNT else REST


@inline
def _predict_again(
    model: MotionModel, costmap: Costmap, tracks: Tracks, walker: Walker, step: int, future: int
) -> None:
    """One that announces will announce again. An equal that is coming on would stop short."""
    track = tracks.movers[np.uint64(walker.track)]
    if track.presumed != NOTHING:
        if track.presumed_move != REST or step >= tracks.forecast.state.grace:
            for move in range(MOVE_COUNT):
                walker.chances[move] = STAND_OFF if move == track.presumed_move != REST else 0.0
        return
    weigh_moves(model, costmap, track, walker, as_index(walker.cell), tracks.state.mover_moves)
    for relative in range(MOVE_COUNT):
        walker.chances[np.uint64(ABSOLUTE[np.uint64(walker.heading), relative])] = model.chances[
            relative
        ]
    if track.intent != NO_MOVE and track.chances[track.intent] == 1:
        announced = _draw_move(tracks.forecast.state, future, walker.chances)
        for other in range(MOVE_COUNT):
            walker.chances[other] = other == announced


@inline
def _walk(costmap: Costmap, tracks: Tracks, walker: Walker, move: int) -> None:
    track = tracks.movers[np.uint64(walker.track)]
    move = move if track.presumed == NOTHING else as_index(track.presumed_move)
    covered = _covered(costmap, tracks, walker, move)
    walker.cell += _offset(costmap, tracks, walker, move, covered)
    imagine(track, walker, move, walker)


@inline
def _covered(costmap: Costmap, tracks: Tracks, walker: Walker, move: int) -> int:
    """The cells of a move that a mover gets through, before any wall stops it."""
    most = as_index(walker.pace if move != REST else 1)
    for part in range(most):
        cell = walker.cell + _offset(costmap, tracks, walker, move, part + 1)
        if costmap.flags[np.uint64(cell)] & WALL:
            return part
    return most


@inline
def _offset(costmap: Costmap, tracks: Tracks, walker: Walker, move: int, part: int) -> int:
    """From a mover's cell to the one that it is on after so many cells of a move."""
    dx, dy, pace = part * DX[np.uint64(move)], part * DY[np.uint64(move)], walker.pace
    if pace > 1:
        dx, dy = leap_of(tracks.state, tracks.movers[walker.track], move)
        dx, dy = on_the_way(dx, part, pace), on_the_way(dy, part, pace)
    return int(dy * costmap.state.stride + dx)


@inline
def _list_arrivals(
    costmap: Costmap, tracks: Tracks, walker: Walker, step: int, future: int, least: float
) -> None:
    """A fast mover arrives on every cell of its leap, as it may stop short. A wall stops it."""
    arrivals, count = tracks.forecast.arrivals[step, :], tracks.forecast.counts[step]
    for move in range(tracks.state.mover_moves):
        if walker.chances[move] > least and count + walker.pace <= len(arrivals):
            covered = _covered(costmap, tracks, walker, move)
            for part in range(min(covered, 1), covered + 1):
                arrival, count = arrivals[np.uint64(count)], count + 1
                arrival.origin = walker.cell
                arrival.cell = walker.cell + _offset(costmap, tracks, walker, move, part)
                arrival.chance, arrival.future = walker.chances[move], future
                arrival.move, arrival.in_passing = move, part < covered
    tracks.forecast.counts[step] = count
