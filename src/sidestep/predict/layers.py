"""From tracks to the costmap's learned layers."""

from sidestep.core.cells import cell_at, position_of
from sidestep.core.grid import NO_MOVE, REST, UNSEEN
from sidestep.jit.kernels import Array, kernel
from sidestep.mapping.costmap import MOVER, Costmap
from sidestep.mapping.stays import LEAST_STAY, confirm_stay, end_stay, expire_stays
from sidestep.mapping.traffic import note_move
from sidestep.predict.history import LONGEST_MEMORY
from sidestep.predict.tracks import Tracks


@kernel
def note_movers(costmap: Costmap, tracks: Tracks) -> None:
    """Count a step, the moves that were made in it, and who stayed put."""
    state = costmap.state
    state.clock += 1
    for index in range(tracks.state.count):
        track = tracks.movers[index]
        if track.was_seen and track.unseen == 0:
            left = cell_at(state, track.from_x, track.from_y)
            if track.move != NO_MOVE and not track.is_equal:  # an equal is no danger in a passage
                note_move(costmap, left, track.move if track.stayed == 0 else REST)
            if track.stayed == 0 and costmap.traffic[left].stay:
                end_stay(costmap, left)
    for index in range(tracks.state.count):
        track = tracks.movers[index]
        cell = cell_at(state, track.x, track.y)
        if track.unseen == 0 and (track.stayed >= LEAST_STAY or costmap.traffic[cell].stay):
            confirm_stay(costmap, cell, track.stayed)
            slot = costmap.traffic[cell].stay
            if slot and not track.was_seen:  # it has presumably been there all along
                track.rested = min(state.clock - state.stays[slot - 1].since, LONGEST_MEMORY)
    expire_stays(costmap)


@kernel
def note_vacancies(costmap: Costmap, x: int, y: int, reach: int, view: Array) -> None:
    """End the stays whose cells are seen, from `(x, y)`, to be empty.

    The sensor's shape is not known. If it sees `reach` cells along an axis, then any usual shape
    covers the diamond of that radius.
    """
    state, radius = costmap.state, len(view) // 2
    for index in range(state.stay_count - 1, -1, -1):
        cell = int(state.stays[index].cell)
        column, row = position_of(state, cell)
        dx, dy = column - x, row - y
        if abs(dx) + abs(dy) <= reach and not costmap.flags[cell] & MOVER:
            in_view = max(abs(dx), abs(dy)) <= radius
            if not in_view or view[dy + radius, dx + radius] != UNSEEN:
                end_stay(costmap, cell)
