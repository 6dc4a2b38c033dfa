"""Smooth marks and text on arrays of palette indices.

Each ink has a ramp of shades from white, so edges are smoothed without mixing colours, and a
GIF needs no quantising. That is what makes replays quick to draw.
"""

import functools
import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from sidestep.core.replay import Rows
from sidestep.render.style import INKS, rgb

Pixels: TypeAlias = NDArray[np.uint8]  # palette indices, [y, x]

SHADES = 12
FULL = SHADES - 1
_RAMPS = {ink: number * SHADES for number, ink in enumerate(INKS)}
_OVERSAMPLING = 4
_FRINGE = 2  # a mark's pixels this faint are left out: on grey they would show as a pale rim


def shade(ink: str, level: Any = FULL) -> Any:
    """The palette index of an ink, from level 0 (its background) to FULL."""
    return _RAMPS[ink] + level


def palette() -> bytes:
    backgrounds = {"unseen_wall": "unseen_free"}
    ramps = [np.linspace(rgb(backgrounds.get(ink, "free")), rgb(ink), SHADES) for ink in INKS]
    return np.rint(ramps).astype(np.uint8).tobytes().ljust(768, b"\0")


def blank(width: int, height: int) -> Pixels:
    return np.full((height, width), shade("free"), np.uint8)


def stamp(pixels: Pixels, centres: Rows, shape: str, ink: str, radius: float) -> None:
    """Draw a mark at each `(x, y)`, cut off at the picture's edge."""
    if not len(centres):
        return
    dx, dy, levels = _mark(shape, round(radius * 4) / 4)
    height, width = pixels.shape
    near = centres[((centres > -radius) & (centres < (width + radius, height + radius))).all(1)]
    x, y = dx + near[:, 0], dy + near[:, 1]
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    pixels[y[inside], x[inside]] = np.broadcast_to(shade(ink, levels), x.shape)[inside]


def write(pixels: Pixels, x: int, y: int, text: str, ink: str = "text", size: int = 14) -> int:
    """Write from a top left corner on white, and return where the text ends."""
    for word in text.split():
        levels = _word(word, size)
        area = pixels[y : y + len(levels), x : x + levels.shape[1]]
        area[:] = shade(ink, levels[: area.shape[0], : area.shape[1]])
        x += levels.shape[1]
    return x


def text_width(text: str, size: int = 14) -> int:
    return sum(_word(word, size).shape[1] for word in text.split())


@functools.lru_cache(maxsize=64)
def _mark(shape: str, radius: float) -> tuple[Rows, Rows, Rows]:
    """Columns of a mark's offsets and shades, palest first, so that overlaps keep the darkest."""
    reach = math.ceil(radius)
    image = Image.new("L", ((2 * reach + 1) * _OVERSAMPLING,) * 2)
    draw, middle, size = ImageDraw.Draw(image), (image.width - 1) / 2, radius * _OVERSAMPLING
    box = (middle - size, middle - size, middle + size, middle + size)

    def rim(turns: float, share: float) -> tuple[float, float]:
        angle = turns * math.tau
        return middle + share * size * math.sin(angle), middle - share * size * math.cos(angle)

    if shape == "disc":
        draw.ellipse(box, fill=255)
    elif shape == "ring":
        draw.ellipse(box, outline=255, width=round(1.6 * _OVERSAMPLING))
    elif shape == "star":
        draw.polygon([rim(point / 10, 0.45 if point % 2 else 1) for point in range(10)], fill=255)
    elif shape == "cross":
        for turns in (1 / 8, 3 / 8):
            draw.line([rim(turns, 1), rim(turns + 1 / 2, 1)], fill=255, width=round(size / 2.5))
    else:
        draw.rectangle(box, fill=255)
    levels = _levels(image.reduce(_OVERSAMPLING))
    order = np.argsort(levels, axis=None)[np.count_nonzero(levels <= _FRINGE) :, None]
    y, x = np.unravel_index(order, levels.shape)
    return x - reach, y - reach, levels[y, x]


@functools.lru_cache(maxsize=256)
def _word(word: str, size: int) -> Pixels:
    """The shades of a word and the space after it. Captions repeat most of theirs."""
    font = _font(size, word.isascii())
    image = Image.new("L", (math.ceil(font.getlength(word) + size / 4), size + 5))
    ImageDraw.Draw(image).text((0, size), word, fill=255, font=font, anchor="ls")
    return _levels(image)


@functools.cache
def _font(size: int, is_ascii: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font has no accents. Matplotlib's has, but is slow to find."""
    if is_ascii:
        return ImageFont.load_default(size)
    from matplotlib.font_manager import findfont

    return ImageFont.truetype(findfont("DejaVu Sans"), size)


def _levels(coverage: Image.Image) -> Pixels:
    levels: Pixels = np.rint(np.asarray(coverage) * (FULL / 255)).astype(np.uint8)
    return levels
