"""Smooth marks and text on arrays of palette indices.

Each ink has a ramp of shades from white, so edges are smoothed without mixing colours, and a
GIF needs no quantising. That is what makes replays quick to draw.
"""

import functools
import math
import re
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from sidestep.core.frames import Rows
from sidestep.render.style import FULL, RIM_WIDTHS, Outline, shade

Pixels: TypeAlias = NDArray[np.uint8]  # palette indices, [y, x]

_OVERSAMPLING = 4
_FRINGE = 2  # a mark's pixels this faint are left out: on grey they would show as a pale rim


def blank(width: int, height: int) -> Pixels:
    return np.full((height, width), shade("free"), np.uint8)


def stamp(
    pixels: Pixels, centres: Rows, shape: str | Outline, ink: str, radius: float, turn: int = 0
) -> None:
    """Draw a mark at each `(x, y)`, cut off at the picture's edge. `turn` is in degrees."""
    if not len(centres):
        return
    dx, dy, levels, reach = _mark(shape, round(radius * 4) / 4, turn)
    height, width = pixels.shape
    x, y = centres.T
    inset = np.minimum(np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y))
    if inset.min() >= reach:
        pixels[dy + y, dx + x] = shade(ink, levels)
    elif (near := inset >= -reach).any():
        x, y = dx + x[near], dy + y[near]
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        pixels[y[inside], x[inside]] = shade(ink, levels).repeat(x.shape[1], axis=1)[inside]


def trace(pixels: Pixels, starts: Rows, ends: Rows, ink: str, thickness: int) -> None:
    """Draw straight lines with a square pen. Pillow's would cost two copies of the picture."""
    height, width = pixels.shape
    counts = np.minimum(abs(ends - starts).max(axis=1), width + height) + 1
    line = np.repeat(np.arange(len(counts)), counts)
    firsts, gaps = counts.cumsum() - counts, np.maximum(counts - 1, 1)
    along = (np.arange(len(line)) - firsts[line]) / gaps[line]
    pen = np.arange(thickness)[:, None] - thickness // 2
    # What lies beyond an edge lands on it, where a panel has its frame.
    x, y = (
        (np.rint(start[line] + along * (end - start)[line]).astype(int) + pen).clip(0, side - 1)
        for start, end, side in zip(starts.T, ends.T, (width, height), strict=True)
    )
    pixels[y[:, None], x] = shade(ink)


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


@functools.lru_cache(maxsize=256)
def _mark(shape: str | Outline, radius: float, turn: int) -> tuple[Rows, Rows, Rows, int]:
    """Columns of its offsets and shades, palest first so overlaps keep the darkest; its reach."""
    reach = math.ceil(radius if isinstance(shape, str) else radius * math.sqrt(2))
    image = Image.new("L", ((2 * reach + 1) * _OVERSAMPLING,) * 2)
    draw, middle, size = ImageDraw.Draw(image), (image.width - 1) / 2, radius * _OVERSAMPLING
    box = (middle - size, middle - size, middle + size, middle + size)
    if not isinstance(shape, str):
        cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
        corners = middle + size * np.array(shape) @ [[cos, sin], [-sin, cos]]
        draw.polygon(corners.ravel().tolist(), fill=255)
    elif shape in RIM_WIDTHS:
        draw.ellipse(box, outline=255, width=round(RIM_WIDTHS[shape] * _OVERSAMPLING))
    else:
        draw.ellipse(box, fill=255)
    levels = _levels(image.reduce(_OVERSAMPLING))
    order = np.argsort(levels, axis=None)[np.count_nonzero(levels <= _FRINGE) :, None]
    y, x = np.unravel_index(order, levels.shape)
    return x - reach, y - reach, levels[y, x], reach


@functools.lru_cache(maxsize=256)
def _word(word: str, size: int) -> Pixels:
    """The shades of a word and the space after it. A number is new at most steps; no digit is."""
    pieces = re.findall(r"[0-9]|[^0-9]+", f"{word} ")
    return np.hstack([_lettering(piece, size, word.isascii()) for piece in pieces])


@functools.lru_cache(maxsize=256)
def _lettering(text: str, size: int, is_ascii: bool) -> Pixels:
    font = _font(size, is_ascii)
    image = Image.new("L", (round(font.getlength(text)) + text.endswith(" "), size + 5))
    ImageDraw.Draw(image).text((0, size), text, fill=255, font=font, anchor="ls")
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
