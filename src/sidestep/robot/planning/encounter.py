"""Meeting someone in a corridor, such as another robot, with no word between them.

Both keep to their right. If that gets them nowhere, one backs out to a refuge and waits there until
the other has gone by. Each waits for a time first, and the times differ: at first by the compass
bearing of the other, which differs by half a turn if they share a frame, and after that at random.
"""

import math
from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sidestep.core.grid import Point
from sidestep.jit.kernels import Array
from sidestep.robot.constants import BACKOFF, CREEP, LIMB, PARKING, SQUEEZE
from sidestep.robot.footprint import Footprint
from sidestep.robot.mapping.clearance import clearance_at, free_share
from sidestep.robot.mapping.floor import SEEN, Floor, flags_at
from sidestep.robot.perception import Perception
from sidestep.robot.planning import tolls
from sidestep.robot.planning.leg import Leg
from sidestep.robot.planning.route import Route

MAX_TRAIL = 400  # places, a radius apart, among which it looks for a refuge


class People(NamedTuple):
    places: Array
    velocities: Array
    radii: Array


class Encounter:
    """Places and directions are complex numbers here.

    Attributes:
        other: Where the one whom it has met was last seen, or None.
        onward: The direction in which the robot meant to pass them.
        berth, beside: It should keep that far to the right of that place, which is theirs unless
            the wall is too near. The berth is zero if it need not.
        refuge: Where it is to wait while they go by, or None.
        is_aside: It has got to the refuge.
    """

    def __init__(self, footprint: Footprint, speed: float, seed: int) -> None:
        self._radius, self._half_width = float(footprint.radius), float(footprint.half_width)
        self._speed, self._seed = speed, seed
        self._least_pace = min(CREEP, speed / 2)  # of someone who is coming
        self._trail: deque[complex] = deque(maxlen=MAX_TRAIL)
        self.onward = self.beside = self._met_at = self._came_to = 0j
        self._mouth = self._outward = 0j
        self._contact = self._turn = self._patience = self._waited = self.berth = 0.0
        self.is_aside = self._has_room = False
        self.begin()

    def begin(self) -> None:
        self._trail.clear()
        self.forget()

    def forget(self) -> None:
        """The robot has somewhere else to go."""
        self._retreats = 0
        self._part()

    def redirect(self, leg: Leg, route: Route, perception: Perception, times: Array) -> Leg:
        """The same leg, or one to a refuge."""
        here, floor, forecast = complex(*perception.pose[:2]), perception.floor, perception.forecast
        places = forecast[:, :2, 0] + 1j * forecast[:, :2, 1]
        people = People(places[:, 0], (places[:, 1] - places[:, 0]) / times[1], forecast[:, 0, 3])
        # If both turn back, the one whose turn was the later goes on again.
        has_left = self.other is not None and self._track(self.other, people)
        if has_left and (self.refuge is None or self._turn >= 0.5):
            self._part()
        if self.refuge is None:
            self._extend_trail(here)
            if self.other is None and not leg.is_parked:
                self._look_out(here, floor, route.ahead, people)
            if self.other is not None:
                self._watch(here, self.other, leg, route)
            if self.other is not None and self._has_waited(
                self.other, route, perception.clock.elapsed
            ):
                self._retreat(here, route)
        elif self._may_go_on(self.refuge, route, people):
            self._part()
        if self.refuge is None:
            return leg
        self.is_aside = self.is_aside or abs(here - self.refuge) <= self._half_width
        return Leg(_point(self.refuge), PARKING * self._half_width, self.is_aside)

    def _part(self) -> None:
        self.other: complex | None = None
        self.refuge: complex | None = None
        self._stuck_before = math.inf  # the seconds without headway that are not the other's doing
        self.berth = self._waited = 0.0
        self.is_aside = self._has_room = False

    def _extend_trail(self, here: complex) -> None:
        """Steps that it retraces are taken off, so that the trail leads straight back."""
        trail = self._trail
        while len(trail) > 1 and abs(trail[-2] - here) < abs(trail[-2] - trail[-1]):
            trail.pop()
        if not trail or abs(trail[-1] - here) > self._half_width:
            trail.append(here)

    def _look_out(self, here: complex, floor: Floor, ahead: Array, people: People) -> None:
        """Find the nearest person who is coming along the route, where it is narrow."""
        if len(ahead) < 2 or not len(people.places):
            return
        route, places = ahead[:, 0] + 1j * ahead[:, 1], people.places
        distances = np.abs(places[:, None] - route[1:])
        nearest, contacts = distances.argmin(axis=1) + 1, self._half_width + people.radii
        onwards = np.exp(1j * np.angle(route[nearest] - route[np.maximum(nearest - 3, 0)]))
        closing = -(people.velocities / onwards).real
        is_coming = (distances.min(axis=1) < 2 * contacts) & (closing > self._least_pace)
        if not is_coming.any():
            return
        row = np.where(is_coming, np.abs(places - here), np.inf).argmin()
        self.onward = complex(onwards[row])
        self._find_onward(ahead, complex(places[row]))
        self._contact = float(contacts[row])
        play = self._play(floor, route[nearest[row] // 2])
        if play < math.inf:
            self.other = self._met_at = self._came_to = complex(places[row])
            self._has_room = play > self._contact + LIMB  # so it is worth trying for longer
            self._turn = self._draw_turn(self.other)
            self._patience = BACKOFF * (self._turn + self._has_room / 2)

    def _play(self, floor: Floor, place: complex) -> float:
        """How far it could move from side to side. Infinite where that is no corridor."""
        across = 3j * self._contact * self.onward
        share = _free_share(floor, place, across) + _free_share(floor, place, -across)
        return share * abs(across) if share < 1 else math.inf

    def _find_onward(self, ahead: Array, other: complex) -> None:
        """The middle half of the route to the other runs along the corridor."""
        route = ahead[:, 0] + 1j * ahead[:, 1]
        count = int(np.abs(route - other).argmin()) if len(route) else 0
        if count >= 4 and (chord := complex(route[3 * count // 4] - route[count // 4])):
            self.onward = chord / abs(chord)

    def _draw_turn(self, other: complex) -> float:
        """From 0 to 1. Two robots may have the same seed, so where the other is goes in too."""
        if self._retreats == 0:
            # Turns begin at a slant, as corridors often run along the axes.
            return (math.atan2(self.onward.imag, self.onward.real) + 1) / math.tau % 1
        return np.random.default_rng([self._seed, abs(hash(other))]).random()

    def _track(self, other: complex, people: People) -> bool:
        """Note where the other now is. True if they have turned back."""
        distances = np.abs(people.places - other)
        if distances.min(initial=math.inf) < self._contact:
            self.other = other = complex(people.places[distances.argmin()])
        receded = ((other - self._came_to) / self.onward).real
        self._came_to = other if receded < 0 else self._came_to
        return receded > self._contact

    def _watch(self, here: complex, other: complex, leg: Leg, route: Route) -> None:
        if abs(other - here) > 4 * self._contact:  # nearer, the route bends round them
            self._find_onward(route.ahead, other)
        offset = (other - here) / self.onward  # ahead, and to the left
        if offset.real < 0 or leg.is_parked:
            self._part()
            return
        self._keep_right(route.planner.floor, here, other, offset.imag)

    def _has_waited(self, other: complex, route: Route, elapsed: float) -> bool:
        """Its wait begins when it is held up. Creeping on ends it only if there is room to pass."""
        stuck, stall_time = route.progress.stuck, route.progress.stall_time
        self._stuck_before = min(self._stuck_before, stuck)
        is_held_up = stuck - self._stuck_before > stall_time / 2
        is_waiting = is_held_up or (self._waited > 0 and not self._has_room)
        self._waited = self._waited + elapsed if is_waiting else 0.0
        has_come = abs(other - self._met_at) > self._half_width
        return has_come and self._waited > self._patience * stall_time

    def _keep_right(self, floor: Floor, here: complex, other: complex, apart: float) -> None:
        """It is `apart` metres to their right. Someone who keeps left is passed on the left."""
        self.berth, right = 0.0, -1j * self.onward
        if self._play(floor, here) < math.inf and apart > -self._contact / 2:
            self.berth = self._contact + 2 * LIMB
            most = apart + self.berth * _free_share(floor, here, self.berth * right) - LIMB / 2
            self.beside = other - right * max(self.berth - most, 0.0)

    def _retreat(self, here: complex, route: Route) -> None:
        """Make for the nearest place beside its trail that leaves the other room to pass."""
        floor, aside = route.planner.floor, self._contact + self._radius
        roomy = floor.state.needed + route.tolls.overhang + SQUEEZE
        trail = list(reversed(self._trail))
        # It may have begun in the corridor, so the trail is carried straight on past its start.
        trail += [trail[-1] - self.onward * self._half_width * n for n in range(1, MAX_TRAIL // 4)]
        self._patience, self._waited = BACKOFF, 0.0  # if there is none, it looks again later
        for before, place in pairwise(trail):
            if clearance_at(floor, place.real, place.imag) < floor.state.radius / 2:
                return
            outward = (place - before) / abs(place - before)
            for refuge in (place + 1j * aside * outward, place - 1j * aside * outward):
                x, y = _point(refuge)
                is_open = _free_share(floor, place, refuge - place) == 1
                if is_open and clearance_at(floor, x, y) >= roomy and flags_at(floor, x, y) & SEEN:
                    self.refuge, self._mouth, self._outward = refuge, place, outward
                    self._met_at, self.berth, self._retreats = here, 0.0, self._retreats + 1
                    tolls.drop_all(route.tolls)
                    return

    def _may_go_on(self, refuge: complex, route: Route, people: People) -> bool:
        """Someone has come out of the corridor, or nobody has in the time that it would take."""
        offsets = (people.places - self._mouth) / self._outward
        is_out = (offsets.real > 0) & (np.abs(offsets) < 2 * abs(refuge - self._mouth))
        allowed = abs(self._met_at - self._mouth) / self._speed + route.progress.stall_time
        return bool(self.is_aside and is_out.any()) or route.progress.stuck > allowed


def _free_share(floor: Floor, start: complex, move: complex) -> float:
    x, y, dx, dy = map(float, (start.real, start.imag, move.real, move.imag))
    return free_share(floor, x, y, dx, dy, float(floor.state.radius))


def _point(place: complex) -> Point:
    return place.real, place.imag
