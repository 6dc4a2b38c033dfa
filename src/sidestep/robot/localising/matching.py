"""Matching a scan to the map: point-to-line ICP (Censi, 2008) with a robust kernel that narrows.

Lengths here are in the floor's nodes, so that they follow the robot's size.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.jit.records import Record, Rows
from sidestep.robot.beams import HIT, Beams
from sidestep.robot.constants import CLUTTER, JUMP, LEVER, PATCH, ROUGHNESS
from sidestep.robot.localising.course import Frame
from sidestep.robot.mapping.evidence import is_fixed
from sidestep.robot.mapping.floor import GIVEN, SCANNED, SEEN, Floor, cell_under, to_lattice
from sidestep.robot.plane import squared

WIDTHS = (*np.geomspace(JUMP, ROUGHNESS, 4).tolist(), ROUGHNESS)  # by iteration
SEARCH = 2 * JUMP + 2  # nodes: the farthest that a patch looks for its wall


class Patch(Record):
    """A small piece of surface, placed from the robot and along the lattice's axes."""

    place: complex
    normal: complex  # toward the scanner
    is_line: bool  # else it is too small to have a direction
    is_flat: bool  # and too long to be part of a person


class Fit(NamedTuple):
    """A matched pose, and how well it fits."""

    frame: Frame
    support: float  # patches that lie on the map's walls
    conflicts: int  # flat ones that lie in its free space, or behind its walls
    error: float  # m: the usual distance from a supporting patch to its wall

    @property
    def agreement(self) -> float:
        return self.support / max(self.support + self.conflicts, 1)


def match(floor: Floor, scans: list[Beams], guess: Frame, prior: Frame, use_given: bool) -> Fit:
    """The pose near `guess`, from which the scans were placed, that best lays them on the walls."""
    state, layers = floor.state, SCANNED | GIVEN * use_given
    axis = complex(state.cos, state.sin) * float(state.spacing)
    patches, count = Patch.zeros(sum(len(beams.ends) for beams in scans)), 0
    for beams in scans:
        points = (beams.ends[beams.kinds == HIT] - guess.place) / axis
        count += _find_patches(points, (beams.origin - guess.place) / axis, patches[count:])
    patches, start = patches[:count], complex(*to_lattice(state, *guess.pose[:2]))
    away = (prior.place - guess.place) / axis
    wanted = np.array([away.real, away.imag, LEVER * guess.step_to(prior).heading])
    change, sums = np.zeros(3), np.zeros((4, 4))
    support, conflicts, error = _align(floor, patches, start, wanted, layers, sums, change)
    x, y, turned = change.tolist()
    frame = Frame(guess.place + complex(x, y) * axis, guess.heading + turned / LEVER)
    return Fit(frame, support, conflicts, error * abs(axis))


@kernel
def _align(
    floor: Floor,
    patches: Rows[Patch],
    start: complex,
    wanted: Array,
    layers: int,
    sums: Array,
    change: Array,
) -> tuple[float, int, float]:
    """Fill `change` with the shift and the turn. Returns the support, conflicts and error.

    The prior, `wanted`, is worth one patch. It decides what no wall does, as along a corridor.
    """
    place, turn, moved, support, error = start, 1 + 0j, math.inf, 0.0, 0.0
    for width in WIDTHS:
        if width > ROUGHNESS and moved < ROUGHNESS / 4:
            continue  # it is already within reach of the finest
        place, turn = start + complex(change[0], change[1]), cmath.rect(1.0, change[2] / LEVER)
        support = _add_equations(floor, patches, place, turn, width, layers, sums)
        error = math.sqrt(sums[3, 3] / max(sums[0, 0] + sums[1, 1], 1.0))
        for part in range(3):
            sums[part, part] += 1
            sums[part, 3] += wanted[part] - change[part]
        _solve(sums)
        moved = math.sqrt(sums[0, 3] ** 2 + sums[1, 3] ** 2 + sums[2, 3] ** 2)
        for part in range(3):
            change[part] += sums[part, 3]
    return support, _count_conflicts(floor, patches, place, turn, layers), error


@inline
def _solve(sums: Array) -> None:
    """Gauss-Jordan elimination of three positive definite rows. The last column is the answer."""
    for pivot in range(3):
        for column in range(3, pivot - 1, -1):
            sums[pivot, column] /= sums[pivot, pivot]
            for row in range(3):
                if row != pivot:
                    sums[row, column] -= sums[row, pivot] * sums[pivot, column]


@kernel
def _find_patches(points: Array, origin: complex, patches: Rows[Patch]) -> int:
    """Fit a line round returns that are evenly spaced, so that near walls do not outvote far."""
    count, taken = 0, complex(math.inf)
    for index in range(len(points)):
        if squared(points[index] - taken) < (PATCH / 2) ** 2:
            continue
        taken = points[index]
        first, last = _end_of_patch(points, index, -1), _end_of_patch(points, index, 1)
        mean, moment, spread, size = 0j, 0j, 0.0, last - first + 1
        for other in range(first, last + 1):
            mean += points[other] / size
        for other in range(first, last + 1):
            offset = points[other] - mean
            moment, spread = moment + offset * offset / size, spread + squared(offset) / size
        normal = cmath.rect(1.0, (cmath.phase(moment) + math.pi) / 2)
        length = math.sqrt(squared(moment))
        along, across = (spread + length) / 2, (spread - length) / 2  # variances
        patch, count = patches[count], count + 1
        patch.normal = normal if ((origin - taken) * normal.conjugate()).real > 0 else -normal
        patch.is_line = size > 2 and along > 4 * across + (PATCH / 8) ** 2
        patch.is_flat = patch.is_line and along > (PATCH / 2) ** 2 and along > 30 * across
        patch.place = taken
        if patch.is_flat:  # the line has less noise than the return
            patch.place -= normal * ((taken - mean) * normal.conjugate()).real
    return count


@kernel
def _end_of_patch(points: Array, middle: int, way: int) -> int:
    """The first return that is PATCH from the middle one, or the last before a gap."""
    end = middle
    while 0 <= end + way < len(points) and squared(points[end] - points[middle]) < PATCH**2:
        if squared(points[end + way] - points[end]) > PATCH**2:
            break
        end += way
    return end


@kernel
def _add_equations(
    floor: Floor,
    patches: Rows[Patch],
    place: complex,
    turn: complex,
    width: float,
    layers: int,
    sums: Array,
) -> float:
    """Fill `sums` with the normal equations, bordered by the residual. Returns the support."""
    support = 0.0
    for entry in range(16):
        sums[entry // 4, entry % 4] = 0.0
    for index in range(len(patches)):
        patch = patches[index]
        arm, normal = turn * patch.place, turn * patch.normal
        scale = width * math.sqrt(1 + squared(arm) / (4 * LEVER) ** 2)  # far patches stray more
        reach = min(int(2 * scale) + 1, SEARCH)
        gap = _gap_to_wall(floor, place + arm, normal, reach, layers, patch.is_flat)
        if math.isinf(gap.real):
            continue
        residual = (gap * normal.conjugate()).real ** 2 if patch.is_line else squared(gap)
        weight = 1 / (1 + residual / scale**2) ** 2  # Geman-McClure
        support += weight
        weight *= 1.0 if patch.is_flat else CLUTTER
        for direction in range(1 if patch.is_line else 2):
            way = normal * 1j if direction else normal
            lever = (arm.conjugate() * way).imag / LEVER
            row = way.real, way.imag, lever, (gap * way.conjugate()).real
            for entry in range(16):
                sums[entry // 4, entry % 4] += weight * row[entry // 4] * row[entry % 4]
    return support


@kernel
def _gap_to_wall(
    floor: Floor, point: complex, normal: complex, reach: int, layers: int, is_flat: bool
) -> complex:
    """From a point to the nearest wall within `reach` nodes, or infinity.

    A wall that has not yet stood for long may be a person, so only a flat patch is matched to it.
    The given map comes before a scanned wall that is about as near, or the two would drift apart.
    """
    state, edge = floor.state, SEARCH + 2
    if not (edge < point.real < state.columns - edge and edge < point.imag < state.rows - edge):
        return complex(math.inf)
    column, row = int(point.real + 0.5), int(point.imag + 0.5)
    facing = int(math.copysign(1, normal.real))
    if abs(normal.imag) > abs(normal.real):
        facing = int(math.copysign(state.columns, normal.imag))
    best, least, layer, handicap = 0, math.inf, 0, 4.0 if layers & GIVEN else 0.0
    for ring in range(reach + 1):
        for up in range(-ring, ring + 1 if least > (ring - 0.5) ** 2 else -ring):
            for across in range(-ring, ring + 1, 1 if abs(up) == ring else 2 * ring):
                cell = (row + up) * state.columns + column + across
                if floor.flags[np.uint64(cell)] & layers:
                    distance = squared(complex(column + across, row + up) - point)
                    if layers & GIVEN and distance < least and _is_face(floor, cell, facing):
                        best, least, layer = cell, distance, GIVEN
                    elif distance + handicap < least and _is_mark(floor, cell, is_flat):
                        best, least, layer = cell, distance + handicap, SCANNED
    if layer == 0:
        return complex(math.inf)
    total, weights = 0j, 0.0  # a wall's returns spill into the cells beside it
    for way in range(9):
        across, up = way % 3 - 1, way // 3 - 1
        cell = best + up * state.columns + across
        if layer == GIVEN and _is_face(floor, cell, facing):
            total, weights = total + complex(across, up), weights + 1
        elif layer == SCANNED and _is_mark(floor, cell, is_flat):
            mark = floor.marks[cell]
            total += mark.weight * complex(across + mark.mean_x, up + mark.mean_y)
            weights += mark.weight
    return complex(best % state.columns, best // state.columns) + total / weights - point


@inline
def _is_face(floor: Floor, cell: int, facing: int) -> bool:
    return bool(floor.flags[cell] & ~floor.flags[cell + facing] & GIVEN)


@inline
def _is_mark(floor: Floor, cell: int, may_be_new: bool) -> bool:
    return bool(floor.flags[cell] & SCANNED and (may_be_new or is_fixed(floor, cell)))


@kernel
def _count_conflicts(
    floor: Floor, patches: Rows[Patch], place: complex, turn: complex, layers: int
) -> int:
    count = 0
    for index in range(len(patches)):
        patch = patches[index]
        point, normal = place + turn * patch.place, turn * patch.normal
        if patch.is_flat and math.isinf(_gap_to_wall(floor, point, normal, 2, layers, True).real):
            count += _is_ruled_out(floor, place, point, normal)
    return count


@inline
def _is_ruled_out(floor: Floor, place: complex, point: complex, normal: complex) -> bool:
    """Whether a surface is well inside space that is known, or is seen through a scanned wall."""
    behind, state = point - PATCH * normal, floor.state
    for end in (place, point, behind):
        if not (0 < end.real < state.columns - 1 and 0 < end.imag < state.rows - 1):
            return False
    if floor.flags[cell_under(floor, behind.real, behind.imag)] & SEEN:
        return bool(floor.flags[cell_under(floor, point.real, point.imag)] & SEEN)
    steps = int(math.sqrt(squared(point - place)))
    for step in range(steps):
        passed = place + (point - place) * (step / steps)
        if _is_mark(floor, cell_under(floor, passed.real, passed.imag), False):
            return True
    return False
