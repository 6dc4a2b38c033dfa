"""The pose that scans are placed by: the given one, corrected by matching them to the map.

The course follows the given position step by step. A step that differs sharply from the last may
be real, a wild reading or a localiser's jump. So a steady course is kept too, without that step,
until the scans have chosen between them.
"""

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

from sidestep.robot.beams import Beams
from sidestep.robot.constants import (
    AVERAGED,
    CALIBRATION,
    ENOUGH,
    JUMP,
    LEAP,
    LEVER,
    MOST,
    ROUGHNESS,
    UNCHECKED,
)
from sidestep.robot.localising.course import Course, Frame
from sidestep.robot.localising.matching import SEARCH, Fit, match
from sidestep.robot.mapping.floor import Floor


class Unplaced(Protocol):
    """A scan in the robot's frame."""

    @property
    def began(self) -> float: ...

    def place(self, course: Course) -> Beams: ...


class Localiser(ABC):
    """Keeps the robot's course in the floor's frame.

    Attributes:
        lost: Why the course cannot be trusted, or None.
        error: The usual distance in metres from the last matched scan to the map.
    """

    def __init__(self, position: Frame, time: float) -> None:
        self.course = Course.from_rest(time, position)
        self.lost: str | None = None
        self.error, self._position, self._step = 0.0, position, Frame(0j, 0.0)
        self._steady: Course | None = None
        self._doubted_at = time

    @abstractmethod
    def follow(self, position: Frame, time: float, spacing: float) -> None:
        """Move on to the next position. `spacing` is the floor's."""

    @abstractmethod
    def correct(self, floor: Floor, scans: Sequence[Unplaced]) -> Frame | None:
        """Move the course to where the scans fit. Returns a motion that the map must make too."""

    def _take_step(self, position: Frame, time: float, spacing: float, scale: float) -> Frame:
        """Extend the course, and return the step. A leap is left out."""
        step, steady = self._position.step_to(position), self._steady or self.course
        step, expected = Frame(scale * step.place, step.heading), steady.expected_step(time)
        surprise = min(_apart(step, expected, spacing), _apart(step, self._step, spacing))
        self._position, self._step = position, step
        leap = LEAP * max(time - self.course.times[-1], 1.0)  # it may drive on through a pause
        if min(surprise * spacing, abs(step.place - expected.place)) > leap:
            step = expected
        elif surprise > JUMP:
            self._steady, self._doubted_at = steady.stepped(expected, time), time
        if self._steady and self._doubted_at < time:
            self._steady = steady.stepped(step, time)
        self.course = self.course.stepped(step, time)
        return step

    def _choose(self, floor: Floor, scans: Sequence[Unplaced]) -> Fit:
        """Match the course and any steady one. That is kept until a scan begins after the doubt."""
        fit = self._match(floor, scans, self.course)
        if self._steady:
            steady = self._match(floor, scans, self._steady)
            if _is_better(steady, fit):
                self.course, self._steady, fit = self._steady, None, steady
            elif _is_better(fit, steady) or min(scan.began for scan in scans) >= self._doubted_at:
                self._steady = None
        self.error = fit.error
        return fit

    @abstractmethod
    def _match(self, floor: Floor, scans: Sequence[Unplaced], course: Course) -> Fit: ...


class Odometry(Localiser):
    """The position is wheel odometry, which drifts. The match is the pose."""

    def __init__(self, position: Frame, time: float) -> None:
        super().__init__(position, time)
        self._scale, self._driven, self._unchecked, self._tries = 1.0, 0.0, 0.0, 0

    def follow(self, position: Frame, time: float, spacing: float) -> None:
        step = self._take_step(position, time, spacing, self._scale)
        self._driven += step.place.real
        self._unchecked += abs(step.place)

    def correct(self, floor: Floor, scans: Sequence[Unplaced]) -> None:
        fit = self._choose(floor, scans)
        if _is_poor(fit) or (self._tries and fit.support < ENOUGH):
            fit = self._match(floor, scans, self.course.ending_at(self._nearby(self.course.last)))
            self._tries *= not _is_good(fit)
        else:
            self._calibrate(self.course.last.step_to(fit.frame).place.real, floor.state.spacing)
            self._tries = 0
        self._driven, self.lost = 0.0, "its scans do not fit its map" if self._tries else None
        if not self.lost:
            self.course = self.course.ending_at(fit.frame)
            self._unchecked *= fit.support < ENOUGH / 3
        if self._unchecked > UNCHECKED:
            self.lost = f"it has seen nothing to localise by for {UNCHECKED:g} m"

    def _match(self, floor: Floor, scans: Sequence[Unplaced], course: Course) -> Fit:
        return match(floor, [scan.place(course) for scan in scans], course.last, course.last, True)

    def _calibrate(self, correction: float, spacing: float) -> None:
        """Learn how far the wheels really go, for where no wall can say."""
        if abs(correction) < spacing < 5 * abs(self._driven):  # else it slipped, or stands still
            self._scale += correction * math.copysign(1, self._driven) / CALIBRATION
            self._scale = min(max(self._scale, 0.8), 1.25)

    def _nearby(self, frame: Frame) -> Frame:
        """One more pose to match from, in case it was knocked. They spread evenly and widen."""
        self._tries += 1
        out, bearing, turned = (self._tries * math.sqrt(prime) % 1 for prime in (2, 3, 5))
        size = min(self._tries / AVERAGED, 1.0) * LEAP / 2
        place = cmath.rect(size * out, math.tau * bearing)
        return frame.after(Frame(place, size * (2 * turned - 1)))


class Believed(Localiser):
    """The position is a localiser's. The match smooths its jitter, and its lasting jumps hold."""

    def __init__(self, position: Frame, time: float) -> None:
        super().__init__(position, time)
        self._leaps, self._strays = 0, 0  # calls, and scans, in a row that were far from the course
        self._offset, self._turned = 0j, 0.0  # the mean of the position, from the match
        self._scatter = 0.0  # nodes by which it strays from that

    def follow(self, position: Frame, time: float, spacing: float) -> None:
        self._take_step(position, time, spacing, 1.0)
        self._leaps = self._leaps + 1 if abs(position.place - self.course.last.place) > LEAP else 0
        self.lost = "its position has leapt, and is not yet believed" if self._leaps == 1 else None
        if self._leaps > 1:  # either the robot was moved or the frame was, as the scans will tell
            self._steady, self.course = self._steady or self.course, self.course.ending_at(position)

    def correct(self, floor: Floor, scans: Sequence[Unplaced]) -> Frame | None:
        fit, spacing = self._choose(floor, scans), float(floor.state.spacing)
        if self.lost and not _is_good(fit):
            return None
        frame, self.lost = self._position if _is_poor(fit) else fit.frame, None
        self._strays = self._strays + 1 if self._has_strayed(frame, spacing) else 0
        frame = frame if self._strays else self._anchored(frame, spacing)
        self.course = self.course.ending_at(frame)
        return self._realign(spacing)

    def _match(self, floor: Floor, scans: Sequence[Unplaced], course: Course) -> Fit:
        guess = course.last
        prior = guess if self._has_strayed(guess, floor.state.spacing) else self._position
        return match(floor, [scan.place(course) for scan in scans], guess, prior, False)

    def _has_strayed(self, frame: Frame, spacing: float) -> bool:
        """Whether the position has jumped by more than it usually does, or crept out of reach."""
        usual = Frame(frame.place + self._offset, frame.heading + self._turned)
        apart, unusual = (_apart(each, self._position, spacing) for each in (frame, usual))
        return apart > SEARCH or min(apart, unusual) > JUMP + 2 * self._scatter

    def _anchored(self, frame: Frame, spacing: float) -> Frame:
        """Lean toward where the position has been on average, or the map would drift from it."""
        offset, turned = self._position.place - frame.place, frame.step_to(self._position).heading
        self._offset += (offset - self._offset) / AVERAGED
        self._turned += (turned - self._turned) / AVERAGED
        away = abs(offset - self._offset) / spacing + LEVER * abs(turned - self._turned)
        self._scatter += (away - self._scatter) / AVERAGED
        share = 1 / (1 + abs(self._offset) / spacing + LEVER * abs(self._turned))  # under a node
        return Frame(frame.place + share * self._offset, frame.heading + share * self._turned)

    def _realign(self, spacing: float) -> Frame | None:
        """Take up a lasting offset. The smaller it is, the longer it may prove to be an error.

        One of a few centimetres matters only where the robot stops, and waits until then.
        """
        is_lasting = abs(self._offset) / spacing > 3 * self._scatter + ROUGHNESS / 2
        is_far = _apart(self.course.last, self._position, spacing) > SEARCH
        if self._strays > (1 if is_far else AVERAGED):
            target = self._position
        elif is_lasting and abs(self._step.place) < spacing / 5:
            target = Frame(self._position.place, self.course.last.heading)
        else:
            return None
        motion = self.course.last.motion_to(target)
        self.course, self._steady = self.course.ending_at(target), None
        self._offset, self._turned, self._strays = 0j, 0.0, 0
        return motion


def _apart(one: Frame, other: Frame, spacing: float) -> float:
    """How many nodes a typical return moves between two poses."""
    step = one.step_to(other)
    return abs(step.place) / spacing + LEVER * abs(step.heading)


def _is_good(fit: Fit) -> bool:
    return fit.support > ENOUGH and fit.agreement > MOST


def _is_poor(fit: Fit) -> bool:
    return fit.conflicts > ENOUGH and fit.agreement < 1 - MOST


def _is_better(one: Fit, other: Fit) -> bool:
    return _is_good(one) and one.support > other.support + ENOUGH / 3
