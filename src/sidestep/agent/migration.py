"""Navigators that earlier releases saved, as today's tables.

The map, goals, tracks and all that was learned carry over. What they lack keeps its starting value.
"""

from collections.abc import Mapping

import numpy as np

from sidestep.agent.pipeline import Agent
from sidestep.core.archives import Archive
from sidestep.core.errors import SidestepError
from sidestep.core.grid import DOWN, FIRST_DIAGONAL, LEFT, MOVE_COUNT, RIGHT, UNSEEN, UP, Cell
from sidestep.jit.kernels import Array
from sidestep.mapping.stays import LEAST_STAY, STAY_TOLL
from sidestep.predict.learned import LEAST_FACTOR
from sidestep.predict.motion_model import GROUND_ROW, HELD, NEAR_AGENT, RECALL_ROW

# The columns that version 2 of each table added.
ADDED = {
    "progress": "stayed wary lapses company consulted goes_straight",
    "motion": "upsets",
    "tracks": "length periods moves places matches runs cursors unbroken recalled slots boosts "
    "is_equal pauses has_seen_wait near_for turn_of presumed presumed_move",
}

FIRST_TABLES = 4  # of the motion model, before the one for rivals

# The layout of format 1, which must not follow today's.
WALL, SEEN, GOAL, LAST_MOVE_SHIFT = 1, 4, 8, 4
TRACKS, CLOSURES = 512, 64
BYTE_COLUMNS = ("kind", "heading", "turn", "faced", "rested", "leg", "last_leg")
NEW_COLUMNS = ("tracks.stayed", "tracks.pace", "tracks.grounds", "agent.paces")
RENAMED = {
    "motion.factors": "motion",
    "motion.evidence": "predictor.evidence",
    "motion.likeness": "predictor.likeness",
    "q.values": "avoider.q",
    "streams.avoider": "avoider.stream.state",
    "streams.predictor": "predictor.stream.state",
    "progress.stalled": "guidance.stalled",
}


def as_stored(like: dict[str, Array], versions: Mapping[str, int]) -> dict[str, Array]:
    """Today's columns, cut down to those that tables of the given versions have."""
    stored = dict(like)
    for table, columns in ADDED.items():
        for column in columns.split() if versions.get(table, 1) == 1 else ():
            del stored[f"{table}.{column}"]
    for column in ("motion.factors", "motion.evidence") if versions.get("motion", 1) == 1 else ():
        stored[column] = like[column][:, :RECALL_ROW]
    if versions.get("tracks", 1) == 1:
        stored["tracks.rows"] = like["tracks.rows"][:, :FIRST_TABLES]
    return stored


def _flags(archive: Archive, size: tuple[int, int]) -> Array:
    """`[y, x]`, with a border of walls."""
    shape = size[1] + 2, size[0] + 2
    return archive.array("chart", np.uint8, (shape[0] * shape[1],)).reshape(shape)


def goals(archive: Archive, size: tuple[int, int]) -> list[Cell]:
    return [(x, y) for y, x in np.argwhere(_flags(archive, size)[1:-1, 1:-1] & GOAL).tolist()]


def tables_of(archive: Archive, agent: Agent, like: dict[str, Array]) -> dict[str, Array]:
    """Those of format 1, which had no tables."""
    size = int(agent.costmap.state.width), int(agent.costmap.state.height)
    flags, count = _flags(archive, size), _count(archive, "tracker.count", TRACKS)
    inner = flags[1:-1, 1:-1]
    tables = {"map.walls": np.where(inner & SEEN, (inner & WALL).astype(np.int8), UNSEEN)}
    for name, array in like.items():
        table, _, column = name.partition(".")
        old = RENAMED.get(name, f"tracker.{column}" if table == "agent" else name)
        if table == "tracks" and name not in NEW_COLUMNS:
            dtype = np.dtype(np.uint8) if column in BYTE_COLUMNS else array.dtype
            tables[name] = archive.array(old, dtype, (TRACKS, *array.shape[1:]))[:count]
        elif old in archive and name not in NEW_COLUMNS:
            tables[name] = archive.array(old, array.dtype, array.shape)
    held = archive.array("tracks.held", np.uint16, (TRACKS,))[:count, None]
    tables["tracks.grounds"] = HELD * (held >> np.arange(MOVE_COUNT) & 1)
    tables["tracks.stayed"] = tables["tracks.rested"]
    # How far movers gave way is now the motion model's factor for stepping up beside the agent.
    factors = tables["motion.factors"] = tables["motion.factors"].copy()
    courtesy = archive.array("tracker.courtesy", np.float64, (1,))[0]
    factors[:, GROUND_ROW, NEAR_AGENT] = np.maximum(1 - courtesy, LEAST_FACTOR)
    return tables | _layers(archive, flags)


def _count(archive: Archive, name: str, most: int) -> int:
    if not 0 <= (count := int(archive.array(name, np.int64, (1,))[0])) <= most:
        raise SidestepError(f"is inconsistent: {name} holds a value that cannot occur")
    return count


def _layers(archive: Archive, flags: Array) -> dict[str, Array]:
    """Closed cells become stays. A lane's traffic is shared among its known passages."""
    last_moves, walls = flags[1:-1, 1:-1] >> LAST_MOVE_SHIFT, flags & WALL > 0
    watched = np.zeros(last_moves.shape, np.float32)
    flows = np.zeros((*watched.shape, FIRST_DIAGONAL), np.float32)
    if "avoider.lanes.watched" in archive:
        shape = 2, max(watched.shape) + 1
        seen = archive.array("avoider.lanes.watched", np.float32, shape)
        passed = archive.array("avoider.lanes.passed", np.float32, (*shape, 2))
        by_rows = walls, watched, flows, [RIGHT, LEFT]
        by_columns = walls.T, watched.T, flows.swapaxes(0, 1), [DOWN, UP]
        for axis, (walled, counts, moves, ways) in enumerate((by_rows, by_columns)):
            narrow = walled[:-2, 1:-1] & walled[2:, 1:-1] & ~walled[1:-1, 1:-1]
            shares = narrow / np.maximum(narrow.sum(axis=1, keepdims=True), 1)
            counts += shares * seen[axis, : len(narrow), None]
            moves[..., ways] += shares[..., None] * passed[axis, : len(narrow), None]
    closed = archive.array("closures.cell", np.int64, (CLOSURES,))
    rows, columns = np.divmod(closed[: _count(archive, "detours.count", CLOSURES)], flags.shape[1])
    blocking = np.zeros(flags.shape, np.float32)
    blocking[rows.clip(0, len(flags) - 1), columns] = STAY_TOLL * LEAST_STAY
    y, x = np.nonzero((last_moves > 0) | (watched > 0) | (blocking[1:-1, 1:-1] > 0))
    traffic = {"last_move": last_moves, "watched": watched, "flows": flows}
    traffic["blocking"] = blocking[1:-1, 1:-1]
    return {f"traffic.{name}": layer[y, x] for name, layer in traffic.items()} | {
        "traffic.passage": np.zeros_like(x),  # these are measured again as it goes
        "traffic.axis": np.zeros_like(x),
        "traffic.counted": np.ones(len(x), bool),
        "traffic.x": x,
        "traffic.y": y,
        "stays.x": columns - 1,
        "stays.y": rows - 1,
        "stays.since": np.full(len(rows), -LEAST_STAY),
    }
