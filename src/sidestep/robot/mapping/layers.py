"""The given map, the keep-out mask and what was scanned, kept apart on one floor."""

import math

import numpy as np

from sidestep.core.errors import SidestepError
from sidestep.core.grid import Point
from sidestep.core.map import Map, cell_size_of
from sidestep.core.occupancy import OccupancyMap
from sidestep.jit.kernels import kernel
from sidestep.robot.beams import Beams
from sidestep.robot.constants import SCAN_MARGIN
from sidestep.robot.footprint import Footprint
from sidestep.robot.localising.course import Frame
from sidestep.robot.mapping.evidence import clear_under
from sidestep.robot.mapping.export import Box, box_of, occupancy_of
from sidestep.robot.mapping.floor import (
    GIVEN,
    LIFTED,
    MAX_SIDE,
    ROUNDING,
    SCANNED,
    SEEN,
    SIGHT,
    SWEPT,
    TILE,
    WALL,
    Floor,
    FloorState,
    cell_under,
    empty_floor,
    flags_of,
    floor_of,
    is_inside,
    lay_keep_out,
    lay_map,
    open_ground,
    to_lattice,
    to_metres,
)

FIRST_SIDE = 2048  # nodes


class Layers:
    """Keeps a floor. It is replaced by a new one when it grows, or a layer changes wholesale.

    Attributes:
        may_correct: Scans may clear the given map's walls.
    """

    def __init__(
        self,
        radius: float,
        given: Map | None = None,
        keep_out: Map | None = None,
        may_correct: bool = False,
        overhang: float = 0.0,
    ) -> None:
        """`overhang` is how far past `radius` the robot's farthest corner lies."""
        self._radius, self._overhang, self.may_correct = radius, overhang, may_correct
        _check_layers(given, keep_out)
        self.floor = self._unscanned(given, keep_out)
        self.given, self.keep_out = given, keep_out
        self._lifted_at: complex | None = None

    @property
    def spacing(self) -> float:
        return float(self.floor.state.spacing)

    def set_maps(self, given: Map | None, keep_out: Map | None, position: Point) -> None:
        """Replace the given layers, and keep what was scanned.

        A map whose cells line up with the last one's is laid on the same floor, so that the route
        is only mended. A SLAM package sends one every few seconds.
        """
        _check_layers(given, keep_out)
        if self.floor.state.scanned and self._has_room_for(given):
            self._lay_again(given, keep_out)
            return
        old, self.floor = self.floor, self._unscanned(given, keep_out)
        self.given, self.keep_out = given, keep_out
        if old.state.scanned:
            self.begin_scanning()
            self.floor = self._spanning(position, old)
            _carry(old, self.floor, 1, 0, SWEPT)

    def forget_scans(self) -> None:
        if self.floor.state.scanned:
            self.floor = self._unscanned(self.given, self.keep_out)

    def begin_scanning(self) -> None:
        state = self.floor.state
        if not state.scanned:
            state.walled = state.scanned = True
            state.needed += SCAN_MARGIN
            self.floor.tiles.fill(0)

    def cover(self, position: Point, distance: float) -> None:
        """See that the floor reaches `distance` metres round a point.

        At its greatest size it moves instead, and scans that are left far behind are forgotten.
        """
        state = self.floor.state
        span, (column, row) = distance / state.spacing + 2 * TILE, to_lattice(state, *position)
        if not (span <= column < state.columns - span and span <= row < state.rows - span):
            self.move_scans(1, 0, position)

    def cover_beams(self, position: Point, beams: Beams) -> bool:
        """The same for a scan. False if it lies so far from the robot that a pose was wild."""
        length = float(np.abs(beams.ends - beams.origin).max())
        distance = abs(beams.origin - complex(*position)) + length
        if distance > 3 * SIGHT * self.spacing:
            return False
        self.cover(position, distance)
        return True

    def stand(self, footprint: Footprint, frame: Frame, is_start: bool) -> None:
        """Clear the walls under the robot, and put back given ones that it has left.

        A scanner may not see the rim of where it starts. Later that would let it creep on unseeing.
        """
        skirt = 1.0 if is_start else -1.0
        under, restores = (self.floor, footprint, frame.place, frame.turn), not self.may_correct
        if self._lifted_at is not None:
            clear_under(*under, self._lifted_at, skirt, restores)
        self._lifted_at = frame.place if clear_under(*under, frame.place, skirt, restores) else None

    def move_scans(self, turn: complex, shift: complex, position: Point) -> None:
        """Move each scanned point `z` to `turn * z + shift`. The robot ends up at `position`."""
        old = self.floor
        self.floor = self._spanning(position, old, turn, shift)
        _carry(old, self.floor, turn, shift, SWEPT | LIFTED * self.may_correct)

    def occupancy(self) -> OccupancyMap | None:
        """The given map with what scans have shown. The keep-out mask is no part of it."""
        return occupancy_of(self.floor, self.given, self.may_correct)

    def _unscanned(self, given: Map | None, keep_out: Map | None) -> Floor:
        floor = open_ground(self._radius) if given is None else floor_of(given, self._radius)
        floor.state.reach += self._overhang
        if keep_out is not None:
            lay_keep_out(floor, keep_out)
        return floor

    def _spanning(
        self, position: Point, scanned: Floor, turn: complex = 1, shift: complex = 0
    ) -> Floor:
        """A floor on the present lattice, with space for the robot, the map and those scans."""
        state = np.array([self.floor.state], FloorState.dtype)[0]
        held = [_moved_box(scanned, box_of(scanned, SWEPT), state, turn, shift)]
        held += [box_of(self.floor, SEEN)] if self.given is not None else []
        column, row = to_lattice(state, *position)
        left, columns = _extent(column, [(box.left, box.right) for box in held if box.width])
        low, rows = _extent(row, [(box.low, box.top) for box in held if box.width])
        state.x, state.y = to_metres(state, float(left), float(low))
        state.changes += 1
        floor = empty_floor(state, columns, rows)
        _lay(floor, self.given, self.keep_out)
        return floor

    def _has_room_for(self, given: Map | None) -> bool:
        """Whether a map lies within the floor, with its cells square on the present map's."""
        if given is None or self.given is None:
            return given is self.given
        (x, y, yaw), size, state = given.origin, cell_size_of(given), self.floor.state
        if (size, yaw) != (cell_size_of(self.given), self.given.origin[2]):
            return False
        corner = np.array(to_lattice(state, x, y))
        shift = (corner - to_lattice(state, *self.given.origin[:2])) * state.spacing / size
        far = corner + np.multiply(given.size, size / state.spacing)
        is_within = (corner > 1).all() and (far + 2 < (state.columns, state.rows)).all()
        return bool(is_within and np.abs(shift - shift.round()).max() < ROUNDING)

    def _lay_again(self, given: Map | None, keep_out: Map | None) -> None:
        """Change the given layers in place, and outdate only the tiles near walls that differ."""
        floor, state = self.floor, self.floor.state
        laid = floor._replace(flags=floor.flags & (SCANNED | SWEPT))
        _lay(laid, given, keep_out)
        changes = (flags_of(floor) ^ flags_of(laid)).reshape(-1, TILE, state.columns)
        changes = np.bitwise_or.reduce(changes, axis=1).reshape(len(changes), -1, TILE)
        span = math.ceil((state.reach / state.spacing + 1) / TILE)
        tiles = floor.tiles.reshape(len(changes), -1)
        for row, column in np.argwhere((changes & WALL).any(axis=2)).tolist():
            tiles[
                max(row - span, 0) : row + span + 1, max(column - span, 0) : column + span + 1
            ] = 0
        floor.flags[:], self.given, self.keep_out = laid.flags, given, keep_out
        state.changes += 1


def _lay(floor: Floor, given: Map | None, keep_out: Map | None) -> None:
    if given is not None:
        lay_map(floor, given)
    if keep_out is not None:
        lay_keep_out(floor, keep_out)


def _check_layers(given: Map | None, keep_out: Map | None) -> None:
    for name, layer in (("map", given), ("keep_out", keep_out)):
        if isinstance(layer, Map):
            cell_size_of(layer)
        elif layer is not None:
            raise SidestepError(
                f"{name} must be load_map(path) or Map(blocked, resolution=...), "
                f"not a {type(layer).__name__}"
            )


def _extent(centre: float, ranges: list[tuple[int, int]]) -> tuple[int, int]:
    """Along one axis, the first node and the count that hold those ranges and `centre`."""
    middle, half = TILE * round(centre / TILE), FIRST_SIDE // 2
    low, high = middle - half, middle + half
    for first, end in ranges:
        low, high = min(low, TILE * (first // TILE - 1)), max(high, TILE * (end // TILE + 2))
    low, high = max(low, middle + half - MAX_SIDE), min(high, middle - half + MAX_SIDE)
    if high - low > MAX_SIDE:
        low = max(low, min(middle - MAX_SIDE // 2, high - MAX_SIDE))
    return low, min(high - low, MAX_SIDE)


def _between(
    old: FloorState, new: FloorState, turn: complex, shift: complex
) -> tuple[complex, complex]:
    """`(scale, offset)`, where a place `z` on the old lattice is at `scale * z + offset`."""
    old_axis, new_axis = (state.spacing * complex(state.cos, state.sin) for state in (old, new))
    origin = turn * complex(old.x, old.y) + shift - complex(new.x, new.y)
    return complex(turn * old_axis / new_axis), complex(origin / new_axis)


def _moved_box(old: Floor, box: Box, new: FloorState, turn: complex, shift: complex) -> Box:
    scale, offset = _between(old.state, new, turn, shift)
    return Box.around(scale * box.corners() + offset) if box.width else box


def _carry(old: Floor, new: Floor, turn: complex, shift: complex, kept: int) -> None:
    """Copy the scanned walls, and the flags in `kept`, moving each point as `move_scans` does."""
    source = box_of(old, SWEPT)
    target = _moved_box(old, source, new.state, turn, shift).within(new.state)
    _resample(old, source, new, target, *_between(old.state, new.state, turn, shift), kept)


@kernel
def _resample(
    old: Floor, source: Box, new: Floor, target: Box, scale: complex, offset: complex, kept: int
) -> None:
    inverse = 1 / scale
    for row in range(target.low, target.top):
        for column in range(target.left, target.right):
            place = (complex(column, row) - offset) * inverse
            cell = row * new.state.columns + column
            if is_inside(old.state, place.real, place.imag):
                flags = old.flags[cell_under(old, place.real, place.imag)]
                new.flags[cell] |= flags & kept & SWEPT
                if flags & kept & LIFTED and new.flags[cell] & GIVEN:
                    new.flags[cell] ^= GIVEN | LIFTED
    for row in range(source.low, source.top):
        for column in range(source.left, source.right):
            if old.flags[row * old.state.columns + column] & SCANNED:
                mark = old.marks[row * old.state.columns + column]
                place = scale * complex(column + mark.mean_x, row + mark.mean_y) + offset
                if is_inside(new.state, place.real, place.imag):
                    cell = cell_under(new, place.real, place.imag)
                    new.flags[cell] |= SCANNED | SWEPT
                    new.marks[cell] = mark
                    moved = new.marks[cell]
                    moved.x = moved.mean_x = place.real - math.floor(place.real + 0.5)
                    moved.y = moved.mean_y = place.imag - math.floor(place.imag + 0.5)
