"""What the mouse draws in mms: the walls and distances that it knows, and its route."""

from collections.abc import Iterable

import numpy as np

from sidestep.core.grid import Cell, Move
from sidestep.formats.micromouse import to_maze_cell
from sidestep.jit.kernels import Array
from sidestep.mazes.mouse.protocol import Exchange
from sidestep.mazes.mouse.routes import SIDES, beyond

GOAL_COLOUR, ROUTE_COLOUR = "G", "B"  # dark green, dark blue


class Display:
    def __init__(self, exchange: Exchange, size: tuple[int, int]) -> None:
        self._exchange, self._size = exchange, size
        self._shown = np.full(size[::-1], np.inf)

    def wall(self, square: Cell, side: Move) -> None:
        self._draw("setWall", square, "nesw"[SIDES.index(side)])

    def outer_wall(self) -> None:
        north, east, south, west = SIDES
        right, bottom = (2 * side - 1 for side in self._size)
        for x in range(1, right + 1, 2):
            self.wall((x, 1), north)
            self.wall((x, bottom), south)
        for y in range(1, bottom + 1, 2):
            self.wall((1, y), west)
            self.wall((right, y), east)

    def goals(self, squares: Iterable[Cell]) -> None:
        for square in squares:
            self._draw("setColor", square, GOAL_COLOUR)

    def route(self, square: Cell, moves: Iterable[Move]) -> None:
        for move in moves:
            self._draw("setColor", square, ROUTE_COLOUR)
            square = beyond(square, move)

    def distances(self, distances: Array) -> None:
        """Only those that have changed are sent."""
        for row, column in np.argwhere(distances != self._shown).tolist():
            square, distance = (2 * column + 1, 2 * row + 1), distances[row, column]
            self._draw("setText", square, "-" if distance == np.inf else str(int(distance)))
        self._shown = distances

    def _draw(self, command: str, square: Cell, value: str) -> None:
        x, y = to_maze_cell(square, self._size)
        self._exchange(f"{command} {x} {y} {value}")
