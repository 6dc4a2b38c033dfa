"""A fleet's replay, as pictures and as a page for `assets/fleet.js`."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from sidestep.core.fleet_replay import FleetReplay
from sidestep.render.markup import packed_page
from sidestep.render.paint import FULL, Pixels, blank, shade, stamp, text_width, write
from sidestep.render.scene import LegendEntry
from sidestep.render.sheet import legend_strip
from sidestep.render.style import INKS

HEAT = 0.7  # how much of its ink the busiest cell gets
LEGEND = [
    ("disc", "agent", "agent"),
    ("diamond", "goal", "goal"),
    ("disc", "mover", "mover in sight"),
    ("ring", "hidden_mover", "mover out of sight"),
    ("cross", "collision", "collision"),
    ("square", "forecast", "traffic so far"),
    ("square", "unseen_free", "not yet seen"),
]
# In pixels.
_WIDEST, _TALLEST, _NARROWEST, _LARGEST_CELL = 1000, 700, 460, 12
_MARGIN, _CAPTION_HEIGHT = 12, 56


class FleetSheet:
    """Whole pictures of a fleet. Steps must be asked for in order."""

    def __init__(self, replay: FleetReplay) -> None:
        self._replay, self._counted = replay, 0
        self._visits = np.zeros(replay.map.blocked.shape, np.int64)
        width, height = replay.map.size
        scale = min(_WIDEST / width, _TALLEST / height, _LARGEST_CELL)
        self._scale = math.floor(scale) or scale
        rows, columns = (
            (np.arange(math.ceil(side * self._scale)) // self._scale).astype(int).clip(0, side - 1)
            for side in (height, width)
        )
        self._cells = np.ix_(rows, columns)  # that each pixel shows
        self._area = np.s_[_CAPTION_HEIGHT:, _MARGIN : _MARGIN + len(columns)]
        self._size = max(len(columns), _NARROWEST) + 2 * _MARGIN, _CAPTION_HEIGHT + len(rows)
        legend = legend_strip(_legend(replay), self._size[0])
        self._footer = np.vstack([blank(self._size[0], _MARGIN // 2), legend])

    def draw(self, step: int) -> Pixels:
        replay, frame, pixels = self._replay, self._replay.frames[step], blank(*self._size)
        for past in replay.frames[self._counted : step + 1]:
            self._visits[past.agents[:, 1], past.agents[:, 0]] += 1
        self._counted, area = step + 1, pixels[self._area]
        area[:] = self._ground(step)[self._cells]
        for cells, shape, ink, size in (
            (frame.goals, "diamond", "goal", 0.35),
            (frame.movers[~frame.in_sight], "ring", "hidden_mover", 0.45),
            (frame.movers[frame.in_sight], "disc", "mover", 0.45),
            (frame.agents, "disc", "agent", 0.45),
            (frame.agents[frame.hit], "cross", "collision", 0.8),
        ):
            centres = ((cells + 0.5) * self._scale).astype(int)
            stamp(area, centres, shape, ink, max(size * self._scale, 1))
        status = f"step {step}, arrivals: {frame.errands:,}"
        left = self._size[0] - _MARGIN - text_width(status)
        write(pixels[:, : left - _MARGIN], _MARGIN, 8, replay.title, size=16)
        write(pixels, left, 10, status, "faint")
        write(pixels, _MARGIN, 30, replay.subtitle, "faint")
        return np.vstack([pixels, self._footer])

    def _ground(self, step: int) -> Pixels:
        """The heat is relative to a busy cell, since the busiest is where an agent is parked."""
        blocked, visits = self._replay.map.blocked, self._visits
        busy = 3 * visits.sum() / np.count_nonzero(visits)
        heat = shade("forecast", np.rint(HEAT * FULL * np.minimum(visits / max(busy, 10), 1)))
        unseen = np.where(blocked, shade("unseen_wall"), shade("unseen_free"))
        seen = np.where(blocked, shade("wall"), heat)
        return np.asarray(np.where(self._replay.discovered <= step, seen, unseen), np.uint8)


def fleet_page(replay: FleetReplay) -> str:
    return packed_page(replay.title, "fleet.html", ("fleet_run.js", "fleet.js"), _lines(replay))


def _legend(replay: FleetReplay) -> list[LegendEntry]:
    has_movers = len(replay.frames[0].movers) > 0
    is_shown = {
        "mover": has_movers,
        "hidden_mover": has_movers,
        "collision": any(frame.hit.any() for frame in replay.frames),
        "unseen_free": bool(replay.discovered.max() > 0),
    }
    return [LegendEntry(*entry) for entry in LEGEND if is_shown.get(entry[1], True)]


def _lines(replay: FleetReplay) -> Iterator[Any]:
    """The run, and then each frame as it differs from the last, in numbers that compress well."""
    first, steps = replay.frames[0], len(replay.frames)
    yield {
        "title": replay.title,
        "subtitle": replay.subtitle,
        "inks": INKS,
        "heat": HEAT,
        "legend": _legend(replay),
        "size": replay.map.size,
        "agents": len(first.agents),
        "followed": replay.followed,
        "walls": replay.map.blocked.astype(int).ravel().tolist(),
        "discovered": np.minimum(replay.discovered, steps).ravel().tolist(),
    }
    last: Any = 0
    for frame in replay.frames:
        places = np.concatenate([frame.agents, frame.goals, frame.movers])
        yield {
            "moved": (places - last).ravel().tolist(),
            "hit": np.flatnonzero(frame.hit).tolist(),
            "inSight": frame.in_sight.astype(int).tolist(),
            "errands": frame.errands,
        }
        last = places
