"""The HTML player: a scene's data, packed into one page with the scripts in `assets/`."""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sidestep.core.replay import CERTAIN, Rows, shared_tail
from sidestep.render import captions, style
from sidestep.render.markup import packed_page
from sidestep.render.scene import Scene, joint_legend

MAX_MOVER_STEPS = 3_000_000  # past this, a page leaves out the movers that stay farthest away
_SCRIPTS = ("trip.js", "pane.js", "card.js", "player.js")
_CHANCE_UNIT = 200  # a forecast's chances are kept to half a percent


def player_page(scenes: Sequence[Scene]) -> str:
    return packed_page(_page_title(scenes), "player.html", _SCRIPTS, _lines(scenes))


def _page_title(scenes: Sequence[Scene]) -> str:
    agents = " and ".join(str(scene.replay.title or "Replay") for scene in scenes)
    return f"{agents}: {captions.subtitle(scenes[0])}".rstrip(": ")


def _lines(scenes: Sequence[Scene]) -> Iterator[Any]:
    """What `trip.js` reads, as lines of JSON: the style, then each trip followed by its steps."""
    yield {
        "inks": style.INKS,
        "outlines": style.OUTLINES,
        "rimWidths": style.RIM_WIDTHS,
        "arrowPlace": style.ARROW_PLACE,
        "forecastFade": style.FORECAST_FADE,
        "legend": joint_legend(scenes),
    }
    for scene in scenes:
        # Tables hold whole numbers: `unit` of them make a cell.
        unit = 100 * (scene.map.resolution or 1) if scene.is_crowd else 1
        shown, count = _movers_to_show(scene, MAX_MOVER_STEPS // len(scenes))
        omission = "" if shown is None else f"the nearest {len(shown)} of {count} movers"
        yield _trip(scene, unit) | {"omission": omission}
        yield from _steps(scene, unit, shown)


def _trip(scene: Scene, unit: float) -> dict[str, Any]:
    return {
        "title": scene.replay.title,
        "subtitle": captions.subtitle(scene),
        "hasNotes": captions.has_notes(scene),
        "proofBegins": scene.proof_begins,
        "userCoordinates": np.transpose(captions.user_coordinates(scene.map)).tolist(),
        "outcome": scene.replay.outcome,
        "isCrowd": scene.is_crowd,
        "known": scene.known,
        "resolution": scene.map.resolution,
        "edges": [
            style.square_edges(side, scene.map.thin_walls).tolist() for side in scene.map.size
        ],
        "walls": base64.b64encode(np.packbits(scene.map.blocked).tobytes()).decode(),
        "agentRadius": scene.agent_radius,
        "moverRadius": scene.mover_radius,
        "collisions": scene.replay.collisions,
        "seconds": np.round(scene.seconds, 3).tolist(),
        "metres": np.round(scene.replay.walk, 2).tolist() if scene.is_crowd else None,
        "unit": unit,
        "chanceUnit": _CHANCE_UNIT,
        "riskUnit": CERTAIN,
        "walk": _differences(scene.walk * unit),
        "goals": _differences(scene.goals * unit),
        "route": _differences(scene.route * unit),
    }


def _steps(scene: Scene, unit: float, shown: Rows | None) -> Iterator[dict[str, Any]]:
    """Each step as it differs from the last, in small numbers that compress well."""
    last_movers = last_plan = np.empty((0, 2), int)
    for step, frame in enumerate(scene.frames()):
        movers = _whole((frame.movers if shown is None else frame.movers.take(shown, 0)) * unit)
        moved = movers - last_movers if len(movers) == len(last_movers) else movers
        plan = _whole(frame.plan * unit)
        kept = shared_tail(plan, last_plan)
        forecast = frame.forecast
        if not scene.is_crowd:
            forecast = _whole(forecast * (1, 1, 1, _CHANCE_UNIT / CERTAIN))
            forecast = forecast[forecast[:, 3] > 0]
        # The scripts find each of these in `trip.now`, under its name.
        tables = {
            "inSight": frame.in_sight,
            "forecast": forecast,
            "hit": frame.hit,
            "scan": frame.scan,
            "nose": frame.nose,
            "attempts": scene.attempts(step, frame),
        }
        yield {
            "moved": moved.ravel().tolist(),
            "kept": kept,
            "planHead": _differences(plan[: len(plan) - kept]),
            "seen": _differences(frame.seen),
            "move": frame.move.ravel().tolist(),
            "risk": frame.risk.tolist(),
            "note": captions.note(scene, step, frame),
            "tables": {name: _differences(rows * unit) for name, rows in tables.items()},
        }
        last_movers, last_plan = movers, plan


def _movers_to_show(scene: Scene, mover_steps: int) -> tuple[Rows | None, int]:
    """The indices of the movers that come nearest, or None for all; and how many there are."""
    count, room = len(next(scene.frames()).movers), mover_steps // len(scene.walk)
    if scene.is_crowd or count <= room:
        return None, count
    nearest = np.full(count, np.inf, np.float32)  # squared
    for (x, y), frame in zip(scene.walk.tolist(), scene.frames(), strict=True):
        if len(frame.movers) != count:
            return None, count
        columns, rows = frame.movers.astype(np.float32).T
        np.minimum(nearest, (columns - x) ** 2 + (rows - y) ** 2, out=nearest)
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
