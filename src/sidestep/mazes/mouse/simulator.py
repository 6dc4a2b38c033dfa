"""The simulator's side of the protocol. It holds the true maze."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidestep.core.grid import Cell
from sidestep.mazes.mouse.protocol import DRAWING, HEADINGS, MouseStopped
from sidestep.mazes.mouse.scoring import Scorecard, Tally

# The angles of sensors and turns are in eighths of a circle, clockwise.
_SIDES = ("Front", "FrontRight", "Right", "BackRight", "Back", "BackLeft", "Left", "FrontLeft")
SENSORS = {f"wall{side}": angle for angle, side in enumerate(_SIDES)}
TURNS = {
    f"turn{side}{degrees}": sign * angle
    for side, sign in (("Right", 1), ("Left", -1))
    for degrees, angle in (("", 2), ("90", 2), ("45", 1))
}
STRIDES = {"moveForward": 2, "moveForwardHalf": 1}  # half cells
COUNT = re.compile(r"[-+]?[0-9]{1,9}")
PATIENCE = 100  # for each cell: moves and turns in all, and questions in a row


class Standing(NamedTuple):
    """How a mouse is doing at one moment."""

    score: float
    half_cells: int
    turns: int
    crashes: int
    best_run: Tally | None


class Simulator:
    """Positions are in half cells from the bottom left corner, as in mms.

    Args:
        blocked: The maze's squares.
        goals: Maze cells.
        reset_after: Press the reset button once this many moves and turns have been asked for.

    Attributes:
        best_standing: At the arrival with the lowest score so far, if there has been one.
        strays, first_stray: How many lines were no command, and the first of them.
    """

    def __init__(
        self, blocked: NDArray[np.bool_], goals: Collection[Cell], reset_after: int | None = None
    ) -> None:
        self._walls = blocked[::-1]
        self._size = blocked.shape[1] // 2, blocked.shape[0] // 2
        self._goals, self._reset_after = frozenset(goals), reset_after
        self._x, self._y, self._heading = 1, 1, 0
        self._movements, self._was_reset = 0, False
        self.scorecard = Scorecard()
        self.crashes = self.half_cells = self.strays = self._questions = 0
        self.first_stray = ""
        self.best_standing: Standing | None = None
        self._patience = PATIENCE * self._size[0] * self._size[1]

    @property
    def standing(self) -> Standing:
        card = self.scorecard
        return Standing(card.score, self.half_cells, card.total.turns, self.crashes, card.best_run)

    def respond(self, line: str) -> str:
        """The reply to a command, or "" if it takes none. As in mms, other lines are ignored."""
        reply = self._obey(line)
        self._questions += bool(reply)
        if self._questions > self._patience:
            raise MouseStopped(f"stood still for {self._patience:,} commands")
        return reply

    def _obey(self, line: str) -> str:
        match line.split():
            case []:
                return ""
            case [name, *_] if name in DRAWING:
                return ""
            case [name, *count] if name in SENSORS and COUNT.fullmatch(" ".join(count) or "1"):
                reach = max(1, int(count[0])) if count else 1
                return _boolean(self._room(SENSORS[name], reach) < reach)
            case [name, *count] if name in STRIDES and COUNT.fullmatch(" ".join(count) or "1"):
                return self._move(STRIDES[name] * (int(count[0]) if count else 1))
            case [name] if name in TURNS:
                return self._turn(TURNS[name])
            case ["mazeWidth" | "mazeHeight" as name]:
                return str(self._size[name == "mazeHeight"])
            case ["wasReset"]:
                return _boolean(self._was_reset)
            case ["ackReset"]:
                self._x, self._y, self._heading, self._was_reset = 1, 1, 0, False
                self.scorecard.add_reset()
                return "ack"
            case ["getStat", name] if name in self.scorecard.statistics():
                return f"{self.scorecard.statistics()[name]:g}"
        self.strays, self.first_stray = self.strays + 1, self.first_stray or line.strip()
        return ""

    @property
    def _cell(self) -> Cell:
        return self._x // 2, self._y // 2

    def _room(self, angle: int, most: int) -> int:
        """The half cells to the first wall or post in a direction, up to `most`."""
        dx, dy = HEADINGS[(self._heading + angle) % 8]
        room = 0
        while room < most and not self._walls[self._y - (room + 1) * dy, self._x + (room + 1) * dx]:
            room += 1
        return room

    def _move(self, half_cells: int) -> str:
        """A mouse goes as far as it can, and mms charges it for all that it asked."""
        self._count_movement()
        room = self._room(0, half_cells)
        if room > 0:
            if self._cell == (0, 0):
                self.scorecard.start_run()
            self.scorecard.add_move(half_cells)
            dx, dy = HEADINGS[self._heading]
            self._x, self._y = self._x + room * dx, self._y - room * dy
            self.half_cells += room
        is_whole = 0 < room == half_cells
        self.crashes += not is_whole
        if room > 0:
            self._come_to_rest()
        return "ack" if is_whole else "crash"

    def _turn(self, angle: int) -> str:
        self._count_movement()
        self._heading = (self._heading + angle) % 8
        self.scorecard.add_turn()
        self._come_to_rest()
        return "ack"

    def _come_to_rest(self) -> None:
        if self._cell in self._goals:
            self.scorecard.finish_run()
            if self.best_standing is None or self.scorecard.score < self.best_standing.score:
                self.best_standing = self.standing
        elif self._cell == (0, 0):
            self.scorecard.running = False

    def _count_movement(self) -> None:
        self._movements, self._questions = self._movements + 1, 0
        self._was_reset |= self._movements == self._reset_after
        if self._movements > self._patience:
            raise MouseStopped(f"was still going after {self._patience:,} moves and turns")


def _boolean(value: bool) -> str:
    return "true" if value else "false"
