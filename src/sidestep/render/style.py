"""The look that every picture shares, in Okabe and Ito's colour-blind safe hues."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

BLUE, VERMILION, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
ORANGE, SKY, BLACK = "#e69f00", "#56b4e9", "#000000"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK)

INKS = {
    "free": "#ffffff",
    "wall": "#2b3440",
    "unseen_free": "#d9dee4",
    "unseen_wall": "#aab3be",
    "paper": "#f4f5f7",
    "text": "#1c232c",
    "faint": "#66707c",
    "agent": BLUE,
    "trail": SKY,
    "plan": GREEN,
    "route": PURPLE,
    "goal": GREEN,
    "mover": VERMILION,
    "hidden_mover": "#c47a48",
    "forecast": ORANGE,
    "collision": BLACK,
}

WALL_THICKNESS = 0.3  # of a micromouse maze, whose cells are 2 apart
FORECAST_FADE = 0.7  # how much of its colour a forecast keeps with each step ahead


def rgb(ink: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(INKS[ink][1:]))


def square_edges(count: int, thin_walls: bool) -> NDArray[Any]:
    """Where each square of a row begins, and the last ends. Square `i` is centred on `i`."""
    edges = np.arange(count + 1) - 0.5
    if thin_walls:
        edges[0::2] += (1 - WALL_THICKNESS) / 2
        edges[1::2] -= (1 - WALL_THICKNESS) / 2
    return edges
