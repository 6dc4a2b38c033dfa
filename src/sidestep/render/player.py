"""The HTML player: scenes, packed into one page with the scripts in `assets/`."""

import base64
import gzip
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from sidestep.core.frames import Rows
from sidestep.core.grid_frames import CERTAIN
from sidestep.render import style
from sidestep.render.ground import GROUND_NAMES, ground_shades
from sidestep.render.markup import asset, page
from sidestep.render.scene import Scene, Table, joined, legend_of

_SCRIPTS = ("run.js", "marks.js", "pane.js", "card.js", "player.js", "controls.js")
_ALIGNMENT = 4  # bytes, as a browser's typed arrays need


def player_page(scenes: Sequence[Scene]) -> str:
    """Names travel inside the packed data, and the scripts only ever show them as text."""
    columns = _Columns()
    header = {"style": _style(scenes), "runs": [_run(scene, columns) for scene in scenes]}
    code = "\n".join(map(asset, _SCRIPTS))
    body = f"""{asset("player.html")}
<script id="data" type="application/gzip">{columns.packed_with(header)}</script>
<script type="module">
{code}</script>"""
    names = " and ".join(scene.title or "Replay" for scene in scenes)
    title = joined(": ", names, scenes[0].subtitle)
    # A file's name may hold stray bytes.
    return page(title.encode(errors="replace").decode(), "player.css", body)


class _Columns:
    """Arrays of numbers as bytes, in the form that `run.js` reads."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._size = 0

    def add(self, values: Rows, lag: int = 1, precision: float = 1) -> dict[str, Any]:
        """Each is kept as its change since `lag` places before, which compresses well."""
        is_real = values.dtype.kind == "f"
        whole = np.rint(values * precision) if is_real else values
        low, high = int(whole.min(initial=0)), int(whole.max(initial=0))
        width = next((size for size in (1, 2) if max(~low, high) < 2 ** (8 * size - 1)), 4)
        changes = whole.astype(f"<i{width}")
        changes[lag:] -= changes[:-lag].copy()  # this may wrap round, and the sum wraps back
        entry = {"offset": self._size, "length": len(values), "width": width, "lag": lag}
        self._parts += [changes.tobytes(), bytes(-changes.nbytes % _ALIGNMENT)]
        self._size += changes.nbytes + len(self._parts[-1])
        return entry | ({"precision": precision} if is_real else {})

    def packed_with(self, header: Any) -> str:
        """The columns, then the header as JSON, then where that begins."""
        text = json.dumps(header, separators=(",", ":")).encode()
        content = b"".join([*self._parts, text, self._size.to_bytes(4, "little")])
        return base64.b64encode(gzip.compress(content, compresslevel=4, mtime=0)).decode()


def _style(scenes: Sequence[Scene]) -> dict[str, Any]:
    layers = [layer for scene in scenes for layer in scene.layers]
    return {
        "inks": style.INKS,
        "palette": list(style.palette()),
        "full": style.FULL,
        "swatches": style.SWATCHES,
        "rimWidths": style.RIM_WIDTHS,
        "widestLine": style.WIDEST_LINE,
        "smallestMark": style.SMALLEST_MARK,
        "edgeInset": style.EDGE_INSET,
        "heat": [style.HOTTEST_SHARE, style.LEAST_HEAT_STEPS, style.HEAT_OPACITY],
        "groundNames": GROUND_NAMES,
        "certain": CERTAIN,
        "legend": [entry._asdict() for entry in legend_of(scenes, layers, scenes[0].panes[0])],
    }


def _run(scene: Scene, columns: _Columns) -> dict[str, Any]:
    world = scene.map
    plain = (
        "title subtitle known body least_body statuses notes collisions agents chosen is_metric "
        "steps_a_second proof_begins omission words"
    )
    return {name: getattr(scene, name) for name in plain.split()} | {
        "edges": [style.square_edges(side, world.thin_walls).tolist() for side in world.size],
        "resolution": world.resolution,
        "user_frame": scene.user_frame.tolist(),
        "panes": {pane: ground_shades(pane).tolist() for pane in scene.panes},
        "ground": columns.add(scene.ground.codes.ravel()),
        "layers": [layer._asdict() for layer in scene.layers],
        "tables": {
            name: _table(table, scene.precision, columns) for name, table in scene.tables.items()
        },
    }


def _table(table: Table, precision: float, columns: _Columns) -> dict[str, Any]:
    """Where every step has as many rows, each row most resembles its own at the step before."""
    counts = np.diff(table.starts)
    lag = max(int(counts[0]), 1) if len(counts) > 1 and not np.ptp(counts) else 1
    packed = {name: columns.add(values, lag, precision) for name, values in table.columns.items()}
    return packed | {"starts": columns.add(table.starts)}
