"""Cells and moves. A cell is `(x, y)` from the top left; kernels know a move by its number."""

import math

import numpy as np

Cell = tuple[int, int]
Move = tuple[int, int]
Point = tuple[float, float]  # in metres

# Rest comes first and the diagonals last, so an agent with n moves has numbers 0 to n.
MOVES: tuple[Move, ...] = (
    (0, 0),
    *((0, -1), (1, 0), (0, 1), (-1, 0)),
    *((1, -1), (1, 1), (-1, 1), (-1, -1)),
)
REST, UP, RIGHT, DOWN, LEFT, FIRST_DIAGONAL = range(6)
MOVE_COUNT = len(MOVES)
NO_MOVE = -1

DX = np.array([dx for dx, _ in MOVES])
DY = np.array([dy for _, dy in MOVES])
OPPOSITE = np.array([MOVES.index((-dx, -dy)) for dx, dy in MOVES])
MOVE_COST = np.array([max(1.0, math.hypot(*move)) for move in MOVES])  # a rest takes a step too
MOVE_AT = np.array([[MOVES.index((dx, dy)) for dx in (-1, 0, 1)] for dy in (-1, 0, 1)])
# The two straight moves that make up a diagonal. Any other move is itself, twice.
SIDES_OF = np.array(
    [(n, n) if n < FIRST_DIAGONAL else (n - 4, n % 4 + 1) for n in range(MOVE_COUNT)]
)

# What a view says of a cell.
FREE, BLOCKED, UNSEEN = 0, 1, -1
