"""The HTML player: a scene's data, packed into one page with the scripts in `assets/`."""

import base64
import gzip
import io
import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sidestep.core.replay import CERTAIN, Rows, shared_tail
from sidestep.render.markup import asset, page
from sidestep.render.scene import Scene, joint_legend
from sidestep.render.style import FORECAST_FADE, INKS, square_edges

MAX_MOVER_STEPS = 3_000_000  # past this, a page leaves out the movers that stay farthest away
_SCRIPTS = ("trip.js", "pane.js", "card.js", "player.js")
_CHANCE_UNIT = 200  # a forecast's chances are kept to half a percent


def player_page(scenes: Sequence[Scene]) -> str:
    """Titles travel inside the packed data, and the scripts only ever show them as text."""
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=5, mtime=0) as stream:
        for line in _lines(scenes):
            stream.write(json.dumps(line, separators=(",", ":")).encode() + b"\n")
    scripts = "\n".join(map(asset, _SCRIPTS))
    body = f"""{asset("player.html")}
<script id="data" type="application/gzip">{base64.b64encode(packed.getvalue()).decode()}</script>
<script type="module">
{scripts}</script>"""
    return page("Sidestep replay", "player.css", body)


def _lines(scenes: Sequence[Scene]) -> Iterator[Any]:
    """What `trip.js` reads, as lines of JSON: the style, then each trip followed by its steps."""
    yield {"inks": INKS, "forecastFade": FORECAST_FADE, "legend": joint_legend(scenes)}
    for scene in scenes:
        # Tables hold whole numbers: `unit` of them make a cell.
        unit = 100 * (scene.map.resolution or 1) if scene.is_crowd else 1
        shown, count = _movers_to_show(scene, MAX_MOVER_STEPS // len(scenes))
        note = "" if shown is None else f"the nearest {len(shown)} of {count} movers"
        yield _trip(scene, unit) | {"note": note}
        yield from _steps(scene, unit, shown)


def _trip(scene: Scene, unit: float) -> dict[str, Any]:
    return {
        "title": scene.replay.title,
        "outcome": scene.replay.outcome,
        "isCrowd": scene.is_crowd,
        "known": scene.known,
        "resolution": scene.map.resolution,
        "edges": [square_edges(side, scene.map.thin_walls).tolist() for side in scene.map.size],
        "walls": base64.b64encode(np.packbits(scene.map.blocked).tobytes()).decode(),
        "agentRadius": scene.agent_radius,
        "moverRadius": scene.mover_radius,
        "collisions": scene.replay.collisions,
        "seconds": np.round(scene.seconds, 3).tolist(),
        "places": np.round(scene.replay.walk, 2).tolist(),
        "unit": unit,
        "chanceUnit": _CHANCE_UNIT,
        "riskUnit": CERTAIN,
        "walk": _differences(scene.walk * unit),
        "goals": _differences(scene.goals * unit),
        "route": _differences(scene.route * unit),
    }


def _steps(scene: Scene, unit: float, shown: Rows | None) -> Iterator[list[Any]]:
    """Each step as it differs from the last, in small numbers that compress well."""
    last_movers = last_plan = np.empty((0, 2), int)
    for frame in scene.frames():
        movers = _whole((frame.movers if shown is None else frame.movers[shown]) * unit)
        moved = movers - last_movers if len(movers) == len(last_movers) else movers
        plan = _whole(frame.plan * unit)
        kept = shared_tail(plan, last_plan)
        if scene.is_crowd:
            forecast = frame.forecast * unit
        else:
            forecast = _whole(frame.forecast * (1, 1, 1, _CHANCE_UNIT / CERTAIN))
            forecast = forecast[forecast[:, 3] > 0]
        tables = (frame.in_sight * unit, plan[: len(plan) - kept], forecast, frame.seen)
        yield [
            moved.ravel().tolist(),
            kept,
            *map(_differences, tables),
            frame.move.ravel().tolist(),
            frame.risk.tolist(),
        ]
        last_movers, last_plan = movers, plan


def _movers_to_show(scene: Scene, mover_steps: int) -> tuple[Rows | None, int]:
    """The indices of the movers that come nearest, or None for all; and how many there are."""
    count, room = len(next(scene.frames()).movers), mover_steps // len(scene.walk)
    if scene.is_crowd or count <= room:
        return None, count
    nearest = np.full(count, np.inf)
    for position, frame in zip(scene.walk, scene.frames(), strict=True):
        if len(frame.movers) != count:
            return None, count
        nearest = np.minimum(nearest, np.hypot(*(frame.movers - position).T))
    return np.argsort(nearest)[:room], count


def _differences(rows: Rows) -> list[list[int]]:
    """A table's columns, each as its first number and the changes from there."""
    if not len(rows):
        return []
    changes = _whole(rows)
    changes[1:] -= changes[:-1].copy()
    columns: list[list[int]] = changes.T.tolist()
    return columns


def _whole(rows: Rows) -> Rows:
    whole: Rows = np.rint(rows).astype(int)
    return whole
