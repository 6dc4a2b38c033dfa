"""The mouse's wheels and sensors: grid moves in, mms commands out."""

from collections.abc import Iterable

from sidestep.core.errors import SidestepError
from sidestep.core.grid import MOVES, UP, Cell
from sidestep.formats.micromouse import MAX_MAZE_SIDE, to_square
from sidestep.mouse.protocol import Exchange

# By quarter turns clockwise from the heading.
SENSORS = ("wallFront", "wallRight", "wallBack", "wallLeft")
TURNS = ((), ("turnRight",), ("turnRight", "turnRight"), ("turnLeft",))


class Reset(Exception):
    """The reset button was pressed, and the mouse is back at the start."""


class Body:
    """Moves along a straight line are saved up and made as one, which mms scores as faster.

    Attributes:
        size: Of the maze, in cells.
        square: Where the mouse is, once it has made the moves saved up.
    """

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self.size = self._side("mazeWidth"), self._side("mazeHeight")
        self.start: Cell = to_square((0, 0), self.size)
        self.square, self._heading, self._saved = self.start, UP, 0

    def step(self, move: int) -> None:
        """Go to the next cell."""
        self.face(move)
        (x, y), (dx, dy) = self.square, MOVES[move]
        self.square, self._saved = (x + 2 * dx, y + 2 * dy), self._saved + 1

    def drive(self, moves: Iterable[int]) -> None:
        for move in moves:
            self.step(move)
        self.stop()

    def face(self, move: int) -> None:
        for turn in TURNS[(move - self._heading) % 4]:
            self.stop()
            self._ask(turn, "ack")
        self._heading = move

    def stop(self) -> None:
        """Make the moves saved up. Raises Reset instead if the button has been pressed."""
        if self._ask("wasReset", "true", "false") == "true":
            self._ask("ackReset", "ack")
            self.square, self._heading, self._saved = self.start, UP, 0
            raise Reset
        if self._saved:
            self._ask(f"moveForward {self._saved}" if self._saved > 1 else "moveForward", "ack")
            self._saved = 0

    def senses_wall(self, side: int) -> bool:
        """Whether there is a wall on one side of the cell in which the mouse has stopped."""
        return self._ask(SENSORS[(side - self._heading) % 4], "true", "false") == "true"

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
