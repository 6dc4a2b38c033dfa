"""The chance that the agent's next move ends in a collision."""

from sidestep.core.grid import DX, DY, NO_MOVE, REST
from sidestep.jit.kernels import Record, inline, kernel
from sidestep.predict.tracks import PARKED, Tracks, collides

PERSISTS = 0.88  # the chance that a mover thought to have been bounced back tries again
STOPS_SHORT = 0.2  # the least chance that a mover which gives way stays where it is


@kernel
def collision_chance(tracks: Tracks, move: int) -> float:
    """A mover that pushes at an agent at rest cannot be seen to, so that risk is only supposed."""
    total = supposed = 0.0
    for index in range(tracks.state.count):
        track = tracks.movers[index]
        dx, dy = track.x - tracks.state.x, track.y - tracks.state.y
        if track.unseen == 0 and abs(dx) <= 2 and abs(dy) <= 2:
            chance = _chance_of_meeting(track, dx, dy, move, tracks.state)
            held = track.was_seen and (track.hit or track.move == NO_MOVE)
            if move == REST and held and track.intent == NO_MOVE:
                supposed += chance
            else:
                total += chance
    return min(total + PERSISTS * min(supposed, 1.0), 1.0)


@inline
def _chance_of_meeting(track: Record, dx: int, dy: int, move: int, state: Record) -> float:
    chance = 0.0
    for mover_move in range(state.mover_moves):
        chance += track.chances[mover_move] * collides(dx, dy, move, mover_move)
    if track.intent != NO_MOVE:
        return chance
    if (dx, dy) == (DX[move], DY[move]):  # one that gives way may stop short, and cannot vanish
        return max(chance, STOPS_SHORT * float(state.courtesy))
    # Whoever is farther up, or else farther left, has the right of way, unless it looks parked.
    heeds = (dy, dx) > (0, 0) and state.rested < PARKED
    return chance * (1 - float(state.courtesy) * heeds)
