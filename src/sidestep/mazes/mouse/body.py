"""The mouse's wheels and sensors: steps between squares in, mms commands out."""

from sidestep.core.errors import SidestepError
from sidestep.core.grid import Cell, Move
from sidestep.formats.micromouse import MAX_MAZE_SIDE, to_square
from sidestep.mazes.mouse.protocol import HEADINGS, Exchange

NORTH = HEADINGS[0]
# By eighths of a circle, clockwise from the heading.
SENSORS = {0: "wallFront", 2: "wallRight", 4: "wallBack", 6: "wallLeft"}
TURNS = {1: "turnRight45", 2: "turnRight", -2: "turnLeft", -1: "turnLeft45"}


class Reset(Exception):
    """The reset button was pressed, and the mouse is back at the start."""


class Body:
    """Steps along a straight line are saved up and made as one, which mms scores as faster.

    Attributes:
        size: Of the maze, in cells.
        square: Where the mouse is, once it has made the steps saved up.
    """

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self.size = self._side("mazeWidth"), self._side("mazeHeight")
        self.start: Cell = to_square((0, 0), self.size)
        self.square, self.heading, self._saved = self.start, NORTH, 0

    def step(self, *steps: Move) -> None:
        """Each step is to a neighbouring square, so half a cell."""
        for dx, dy in steps:
            self.face((dx, dy))
            self.square = self.square[0] + dx, self.square[1] + dy
            self._saved += 1

    def face(self, heading: Move) -> None:
        angle = (self._angle_to(heading) + 3) % 8 - 3
        while angle:
            turn = max(-2, min(angle, 2))
            self.stop()
            self._ask(TURNS[turn], "ack")
            angle -= turn
        self.heading = heading

    def stop(self) -> None:
        """Make the steps saved up. Raises Reset instead if the button has been pressed."""
        steps, self._saved = self._saved, 0
        if self._ask("wasReset", "true", "false") == "true":
            self._ask("ackReset", "ack")
            self.square, self.heading = self.start, NORTH
            raise Reset
        if steps % 2:
            self._ask(f"moveForwardHalf {steps}", "ack")
        elif steps:
            self._ask(f"moveForward {steps // 2}" if steps > 2 else "moveForward", "ack")

    def senses_wall(self, side: Move) -> bool:
        """Whether there is a wall on one side of the cell in which the mouse has stopped."""
        return self._ask(SENSORS[self._angle_to(side)], "true", "false") == "true"

    def _angle_to(self, heading: Move) -> int:
        return (HEADINGS.index(heading) - HEADINGS.index(self.heading)) % 8

    def _ask(self, command: str, *expected: str) -> str:
        reply = self._exchange(command)
        if reply not in expected:
            wanted = " or ".join(expected)
            raise SidestepError(f"the simulator answered {command} with {reply!r}, not {wanted}")
        return reply

    def _side(self, command: str) -> int:
        reply = self._exchange(command)
        if not (reply.isdecimal() and len(reply) < 9 and 1 <= int(reply) <= MAX_MAZE_SIDE):
            raise SidestepError(
                f"the simulator answered {command} with {reply!r}, not 1 to {MAX_MAZE_SIDE}"
            )
        return int(reply)
