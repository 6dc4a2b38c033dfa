"""The chance that the agent's next move ends in a collision."""

from sidestep.core.grid import DX, DY, MOVE_COUNT, OPPOSITE, REST
from sidestep.core.sight import move_between
from sidestep.jit.kernels import Array, inline, kernel
from sidestep.predict.tracks import Tracks, leap_of, pace_of


@inline
def on_the_way(leap: int, part: int, pace: int) -> int:
    """How far along one axis a mover is, after so many cells of a leap."""
    return (2 * leap * part + pace) // (2 * pace)


@kernel
def assess_risks(tracks: Tracks, is_strict: bool, risks: Array) -> None:
    """Fill `risks[move]`. A fast mover counts all along its way, as it may stop short."""
    state = tracks.state
    for move in range(MOVE_COUNT):
        risks[move] = 0.0
    for index in range(state.count):
        track = tracks.movers[index]
        dx, dy, pace = track.x - state.x, track.y - state.y, pace_of(state, track)
        if track.unseen > 0 or max(abs(dx), abs(dy)) > pace + 1:
            continue
        for action in range(state.mover_moves):
            leap_x, leap_y = leap_of(state, track, action)
            for part in range(1, 2 if action == REST else pace + 1):
                x, y = dx + on_the_way(leap_x, part, pace), dy + on_the_way(leap_y, part, pace)
                if move_between(x, y) >= REST:
                    risks[move_between(x, y)] += track.chances[action]
            if action != REST and dx == -DX[action] and dy == -DY[action]:  # they would exchange
                risks[OPPOSITE[action]] += track.chances[action]
    for move in range(MOVE_COUNT):
        risks[move] = min(risks[move], 1.0)
    if not is_strict:  # in the other collision systems, whoever stands still is never hit
        risks[REST] = 0.0
