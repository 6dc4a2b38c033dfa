"""The layout of a picture: a caption and panels for each trip, above one legend."""

import bisect
import math
from collections.abc import Sequence

import numpy as np

from sidestep.render import captions
from sidestep.render.paint import Pixels, blank, shade, stamp, text_width, write
from sidestep.render.panel import Camera, Panel
from sidestep.render.scene import LegendEntry, Scene, joint_legend
from sidestep.render.style import OUTLINES

# In pixels.
_MARGIN, _TITLE_HEIGHT, _LINE_HEIGHT = 12, 22, 22
_CAPTION_HEIGHT = _TITLE_HEIGHT + _LINE_HEIGHT
_LONGEST_TEXT = 200  # characters
_BORDER = 6  # round a whole map, so that a mark in its corner is not cut off
_SIDE, _WIDE_SIDE, _NARROWEST = 520, 700, 420
_LEAST_BODY, _CLOSE_BODY, _LARGEST_BODY = 4, 9, 20  # the agent's radius


class Card:
    """One trip, played forwards: the whole map and, where that is too fine, a close-up."""

    def __init__(self, scene: Scene, widest: int = _WIDE_SIDE) -> None:
        self._scene, self._seconds = scene, scene.seconds
        self._frames, self._step = scene.frames(), -1
        whole = _whole_map(scene, widest)
        if whole.scale * scene.body_radius >= _LEAST_BODY:
            self.panels = [Panel(scene, whole)]
        else:
            whole = _whole_map(scene, _SIDE)
            side = max(whole.height, _NARROWEST)
            close = Camera(side, side, _crisp(_CLOSE_BODY / scene.body_radius), scene.walk[0])
            self.panels = [Panel(scene, whole), Panel(scene, close, follows=True)]
        widths = [panel.camera.width + _MARGIN for panel in self.panels]
        self.width = max(sum(widths) - _MARGIN, _NARROWEST)
        self._note_top = _CAPTION_HEIGHT + max(panel.camera.height for panel in self.panels)
        self.height = self._note_top + _LINE_HEIGHT * captions.has_notes(scene)

    def draw(self, area: Pixels, step: int) -> None:
        while self._step < min(step, self._scene.last_step):
            self._step, self._frame = self._step + 1, next(self._frames)
            for panel in self.panels if len(self._frame.seen) else ():
                panel.ground.take_in(self._frame.seen)
        pictures = [panel.draw(self._step, self._frame) for panel in self.panels]
        if len(pictures) == 2:
            self._outline_close_up(pictures[0])
        left = 0
        for picture in pictures:
            height, width = picture.shape
            area[_CAPTION_HEIGHT:, left:][:height, :width] = picture
            left += width + _MARGIN
        status = self._status()
        status_left = self.width - text_width(status)
        write(
            area[:, : status_left - _MARGIN],
            0,
            0,
            self._scene.replay.title[:_LONGEST_TEXT],
            size=16,
        )
        write(area, status_left, 2, status, "faint")
        write(area, 0, _TITLE_HEIGHT, captions.subtitle(self._scene)[:_LONGEST_TEXT], "faint")
        note = captions.note(self._scene, self._step, self._frame)
        write(area, 0, self._note_top + 3, note[:_LONGEST_TEXT])

    def _status(self) -> str:
        step, replay = self._step, self._scene.replay
        parts = [f"{self._seconds[step]:.1f} s" if self._seconds else f"step {step}"]
        if count := bisect.bisect_right(replay.collisions, step):
            parts.append(f"{count} collision{'s' * (count > 1)}")
        if step == self._scene.last_step and replay.outcome:
            parts.append(replay.outcome[:30])
        return ", ".join(parts)

    def _outline_close_up(self, picture: Pixels) -> None:
        whole, close = (panel.camera for panel in self.panels)
        reach = np.array([[-0.5], [0.5]]) * close[:2] / close.scale
        corners = whole.to_pixels(close.centre + reach).clip(0, np.subtract(whole[:2], 1))
        (left, top), (right, bottom) = corners
        picture[[top, bottom], left : right + 1] = shade("agent")
        picture[top:bottom, [left, right]] = shade("agent")


class Sheet:
    """Whole pictures of one trip or two. Steps must be asked for in order."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._cards = [Card(scene, _WIDE_SIDE if len(scenes) == 1 else _SIDE) for scene in scenes]
        stacked = any(len(card.panels) == 2 for card in self._cards)
        self._areas = []
        left = top = _MARGIN
        for card in self._cards:
            self._areas.append(np.s_[top : top + card.height, left : left + card.width])
            top += (card.height + _MARGIN) * stacked
            left += (card.width + _MARGIN) * (not stacked)
        height, width = np.max([(y.stop, x.stop) for y, x in self._areas], axis=0) + _MARGIN
        self._background = np.vstack(
            [blank(width, height), legend_strip(joint_legend(scenes), width)]
        )

    def draw(self, step: int) -> Pixels:
        pixels = self._background.copy()
        for card, area in zip(self._cards, self._areas, strict=True):
            card.draw(pixels[area], step)
        return pixels


def _whole_map(scene: Scene, widest: int) -> Camera:
    width, height = scene.map.size
    scale = _crisp(min(widest / width, _SIDE / height, _LARGEST_BODY / scene.body_radius))
    centre = np.array([width - 1, height - 1]) / 2
    across, down = (math.ceil(side * scale) + 2 * _BORDER for side in (width, height))
    return Camera(across, down, scale, centre)


def _crisp(scale: float) -> float:
    """Whole pixels for each cell, unless that would shrink the picture much."""
    return math.floor(scale) if math.floor(scale) > 0.85 * scale else scale


def legend_strip(keys: Sequence[LegendEntry], width: int) -> Pixels:
    lines, left = [], width
    for shape, ink, label in keys:
        if left + 22 + text_width(label) > width - _MARGIN:
            lines.append(blank(width, _LINE_HEIGHT))
            left = _MARGIN
        offsets = {"line": range(-6, 7), "dots": (-6, 0, 6)}.get(shape)
        centres = np.array([(left + 8 + offset, 9) for offset in offsets or [0]])
        if offsets:
            stamp(lines[-1], centres, "square" if shape == "line" else "disc", ink, 1.6)
        else:
            stamp(lines[-1], centres, shape, ink, 8 if shape in OUTLINES else 6)
        left = write(lines[-1], left + 22, 0, label) + _MARGIN
    return np.vstack([*lines, blank(width, 4)])
