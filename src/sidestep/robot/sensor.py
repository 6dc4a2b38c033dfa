"""One scanner: its scans as beams, what is known of its faults, and whether it can see."""

import math
import statistics
from itertools import pairwise

import numpy as np

from sidestep.jit.kernels import Array
from sidestep.robot.beams import EMPTY, Beams, classify, range_noise
from sidestep.robot.constants import (
    AVERAGED,
    FALSE_ALARM,
    FAULTY,
    HISTORY,
    LEAST_SILENCE,
    REPEATS,
    WIDEST,
)
from sidestep.robot.footprint import Footprint
from sidestep.robot.localising.course import LEAD, Course, Frame
from sidestep.robot.mapping.evidence import stop_at_walls
from sidestep.robot.mapping.floor import OPAQUE, SIGHT, Floor, flags_at
from sidestep.robot.mapping.specks import Specks, drop_specks
from sidestep.robot.mapping.sweep import PITCH, Return, read_beams
from sidestep.robot.scan import Scan
from sidestep.robot.tracking.detection import Sweeps


class Sensor:
    """Takes a scan, places it by a course, and then reads it against the floor.

    Attributes:
        returns: Those of its last scan, in the floor's frame.
        latency: The age of that scan's middle beam when it came, in seconds.
    """

    def __init__(self, index: int) -> None:
        self.sweeps, self.returns = Sweeps.new(), Return.zeros(0)
        self.sweeps.latest.sensor, self._specks = 1 << index, Specks.new()
        self._heard: list[float] = []  # the times of its last scans
        self._stamp: float | None = None
        self._own, self.latency = np.ones(0), 0.0
        self._dropout, self._evidence = FAULTY, 1.0  # and the scans that this share rests on
        self._fault: str | None = None

    def take(
        self, scan: Scan, time: float | None, now: float, footprint: Footprint, sight: float
    ) -> bool:
        """Begin on a scan, if it is new and can be placed. `time` is the caller's `now`."""
        ages = -scan.time_increment * np.arange(len(scan.ranges))
        if scan.time is None or time is None:
            ages -= ages.min()
        elif scan.time == self._stamp:
            return False
        else:
            ages += time - scan.time
        self._stamp, oldest, newest = scan.time, ages.max(), ages.min()
        if oldest > HISTORY or newest < -LEAD:
            when = f"{oldest:.3g} s old" if oldest > HISTORY else f"{-newest:.3g} s ahead of time"
            self._fault = f"sends scans that are {when}. Are they on the clock that act is given?"
            return False
        self.latency = max(float(oldest + newest) / 2, 0.0)
        if len(self._own) != len(ages):
            self._own = np.ones(len(ages))
        sweep, self._heard = self.sweeps.latest, [*self._heard[-5:], now]
        sweep.time, sweep.age, sweep.beam_time = now, ages[0], scan.time_increment
        sweep.beams, sweep.increment = len(ages), abs(scan.angle_increment)
        sweep.range_min, sweep.range_max = scan.range_min, min(scan.range_max, sight)
        sweep.noise = range_noise(scan.ranges)
        self._kinds, self._ends = classify(scan, footprint, sight, float(sweep.noise), self._own)
        self._mount, self._ages = complex(*scan.mount[:2]), ages if ages.any() else ages[:1]
        return True

    @property
    def began(self) -> float:
        """The time of the scan's earliest beam."""
        return self._heard[-1] - float(self._ages.max())

    def place(self, course: Course) -> Beams:
        """The scan's beams, each from where the robot was at its time."""
        places, turns = course.at(self._ages)
        origin = places[len(places) // 2] + turns[len(places) // 2] * self._mount
        return Beams(self._kinds, places + turns * self._ends, complex(origin))

    def read(self, floor: Floor, beams: Beams, error: float) -> bool:
        """Fill the latest sweep and the returns, on a floor that covers them. False if it is blind.

        `error` is how far the beams that were matched lie from the map.
        """
        sweep, count = self.sweeps.latest, len(beams.kinds)
        sweep.x, sweep.y = beams.origin.real, beams.origin.imag
        sweep.noise = max(sweep.noise, error)
        credit = min(math.log(self._dropout) / math.log(FALSE_ALARM), 0.5)
        sweep.credit = self.sweeps.earlier["credit"] = credit
        drop_specks(self._specks, floor, sweep, beams)
        returns = Return.zeros(count)
        returns = returns[: read_beams(sweep, beams, returns)]
        silent, length = stop_at_walls(floor, sweep)
        silent_beams = silent * PITCH / max(sweep.increment, 1e-9)
        answers = int(np.count_nonzero(beams.kinds > EMPTY))
        is_wide = length > WIDEST or silent_beams > count / 2  # so it is no person who has left
        is_lost = np.count_nonzero(beams.kinds >= EMPTY) <= FAULTY * count
        if is_lost and not _faces_a_wall(floor, beams, float(sweep.range_min)):
            self._fault = "has lost its beams. If its driver sends 0 or NaN for none, set no_return"
        elif answers <= FAULTY * min(count, 3 * silent_beams) and is_wide:
            self._fault = "gets no return from walls that are on the map"
        else:
            self._fault, self.returns = None, returns
            if len(self._heard) > 2:  # until then no wall has stood, to be found silent
                self._note_dropouts(silent_beams, answers, count)
        return self._fault is None

    def fault(self, now: float) -> str | None:
        """Why it cannot see, if it cannot."""
        if not self._heard:
            return self._fault or "has sent no scan yet"
        gaps = [later - earlier for earlier, later in pairwise(self._heard)]
        period, silence = statistics.median_low(gaps or [0.0]), now - self._heard[-1]
        if silence > min(max(REPEATS * period, LEAST_SILENCE), HISTORY):
            return self._fault or f"has sent no scan for {silence:.1f} s"
        return self._fault

    def move(self, motion: Frame) -> None:
        """Follow the scanned layer. Earlier sweeps cannot, and are dropped."""
        places = motion.turn * (self.returns["x"] + 1j * self.returns["y"]) + motion.place
        self.returns["x"], self.returns["y"], self.sweeps.kept = places.real, places.imag, 0

    def points(self) -> Array:
        return np.column_stack([self.returns["x"], self.returns["y"]])

    def _note_dropouts(self, silent: float, answers: int, count: int) -> None:
        """Scans count by how much answers them, so someone who leaves open ground is no fault."""
        tried, weight = silent + answers, answers / count
        self._evidence = min(self._evidence + weight, AVERAGED)
        self._dropout += weight / self._evidence * (silent / max(tried, 1) - self._dropout)
        self._dropout = min(max(self._dropout, FALSE_ALARM), 1 - FAULTY)


def _faces_a_wall(floor: Floor, beams: Beams, range_min: float) -> bool:
    """Whether most beams end on the map too near to be measured, as a camera's do at a dock."""
    spacing = float(floor.state.spacing)
    steps = spacing * np.arange(min(range_min / spacing + 1, SIGHT))
    ways = beams.ends[:: math.ceil(len(beams.ends) / AVERAGED)] - beams.origin
    rays = beams.origin + np.outer(ways / np.abs(ways), steps)
    met = [any(flags_at(floor, z.real, z.imag) & OPAQUE for z in ray) for ray in rays.tolist()]
    return bool(np.mean(met) > 0.5)
