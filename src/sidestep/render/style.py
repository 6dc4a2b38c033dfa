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
    "proof": ORANGE,
    "plan": GREEN,
    "route": PURPLE,
    "goal": GREEN,
    "mover": VERMILION,
    "hidden_mover": "#c47a48",
    "forecast": ORANGE,
    "collision": BLACK,
}

# Marks with corners: for each, the turns clockwise from the top, and its share of the radius.
OUTLINES: dict[str, list[tuple[float, float]]] = {
    "star": [(corner / 10, 0.45 if corner % 2 else 1) for corner in range(10)],
    "diamond": [(corner / 4, 1) for corner in range(4)],
    "arrow": [
        (0, 1),
        (1 / 4, 0.6),
        (1 / 4, 0.2),
        (0.468, 1),
        (0.532, 1),
        (3 / 4, 0.2),
        (3 / 4, 0.6),
    ],
}
RIM_WIDTHS = {"ring": 1.6, "hoop": 2.8}  # pixels
ARROW_PLACE = 0.6  # how far along an attempted move its arrow's middle is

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
