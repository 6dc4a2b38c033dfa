"""What a saved navigator remembers, as tables of named columns. All else is rebuilt on loading.

Each table has a version of its own. To change a column's meaning or shape, raise that version and
convert the old one in `migration.py`. A migration may leave a column at its starting value.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sidestep.agent.pipeline import Agent
from sidestep.avoid.built_in import DOUBLE_ACTION, SINGLE_ACTION
from sidestep.avoid.deep.manners import MOST_LAPSES
from sidestep.core.cells import cells_at, positions_of
from sidestep.core.errors import SidestepError
from sidestep.core.grid import (
    BLOCKED,
    DOWN,
    FIRST_DIAGONAL,
    MOVE_COUNT,
    MOVES,
    NO_MOVE,
    REST,
    RIGHT,
    UNSEEN,
)
from sidestep.core.limits import MAX_PACE
from sidestep.core.terrain import MAX_COST, MIN_COST
from sidestep.jit.kernels import Array
from sidestep.mapping import costmap as costmaps
from sidestep.mapping.costmap import MAX_STAYS, MOVER, PRICED, SEEN, SHUT, TRAVELLED, WALL, as_grid
from sidestep.predict.history import LONGEST_MEMORY, NO_MATCH
from sidestep.predict.learned import LEAST_FACTOR, LEAST_LIKENESS, MOST_FACTOR, MOST_LIKENESS
from sidestep.predict.motion_model import CLEAR, GROUND_ROW, NEAR_AGENT, RECALL_ROW, ROWS, WALLED
from sidestep.predict.recall import LONGEST_MATCH, TRAIL
from sidestep.predict.tracks import ATTENTION, MAX_TRACKS

Tables = Mapping[str, Array]  # by "table.column"
Bounds = dict[str, tuple[float, float]]  # by columns, with spaces between them

VERSIONS = dict.fromkeys(("map", "traffic", "stays", "clock", "agent", "q", "streams"), 1)
VERSIONS |= {"progress": 2, "tracks": 2, "motion": 2}
LARGE, LAST_MOVE = 1e15, MOVE_COUNT - 1
ANY = (-(2.0**64), 2.0**64)


def _columns(agent: Agent, kinds: int) -> dict[str, Bounds]:
    """Kernels index by many of these, so each has its bounds."""
    state = agent.costmap.state
    across, down, steps = (0, state.width - 1), (0, state.height - 1), (0, 2**31 - 2)
    return {
        "map": {"walls": (UNSEEN, BLOCKED), "terrain": (MIN_COST - 1.000001, np.inf)},
        "traffic": {
            "x": across,
            "y": down,
            "tolls blocking flows watched": (0, 1e12),
            "faded": steps,
            "last_move": (REST, LAST_MOVE),
            "counted": (0, 1),
            "passage": (0, 100),
            "axis": (REST, DOWN),
        },
        "stays": {"x": across, "y": down, "since confirmed": (-(2**31), 2**31)},
        "clock": {"clock": steps, "swept": (0, len(agent.costmap.flags) - 1)},
        "agent": {
            "x from_x": across,
            "y from_y": down,
            "told": (NO_MOVE, state.moves),
            "move": (NO_MOVE, LAST_MOVE),
            "reach": (0, ATTENTION),
            "mover_moves": (FIRST_DIAGONAL, MOVE_COUNT),
            "paces": (1, MAX_PACE),
            "serial": (0, 2**62),
        },
        "progress": {
            "stalled": steps,
            "setback": (0, LARGE),
            "gain": (-1, 1),
            "advance_count": steps,
            "advances": ANY,
            "stayed wary": steps,
            "lapses": (0, MOST_LAPSES),
            "company": (0, LARGE),
            "consulted goes_straight": (0, 1),
        },
        "tracks": {
            "id": ANY,
            "x from_x": across,
            "y from_y": down,
            "unseen stayed": (0, 2**30),
            "kind": (0, kinds - 1),
            "intent move": (NO_MOVE, LAST_MOVE),
            "heading turn faced": (REST, LAST_MOVE),
            "pace": (0, MAX_PACE),
            "was_seen hit": (0, 1),
            "rested leg last_leg": (0, LONGEST_MEMORY),
            "chances odds": (0, 1.001),
            "manner": (1e-9, 1e6),
            "made expected": (0, 1e6),
            "rows": (0, ROWS - 1),
            "grounds": (CLEAR, NEAR_AGENT),
            "length periods": (0, TRAIL),
            "moves places": (0, 255),
            "matches": (0, LONGEST_MATCH),
            "runs": (NO_MATCH, LONGEST_MATCH),
            "cursors": (0, TRAIL - 1),
            "unbroken is_equal pauses has_seen_wait": (0, 1),
            "recalled": (NO_MOVE, LAST_MOVE),
            "slots": (0, ROWS * MOVE_COUNT - 1),
            "boosts": (0, float(MOST_FACTOR)),
            "near_for": (0, 100),
            "turn_of presumed": (0, 2),
            "presumed_move": (REST, LAST_MOVE),
        },
        "motion": {
            "factors": (0, float(MOST_FACTOR)),
            "evidence": (0, LARGE),
            "likeness": (0, MOST_LIKENESS),
            "upsets": (0, 2**62),
        },
        "q": {"values": (-LARGE, 0)},
        "streams": {"predictor avoider": ANY},
    }


def _fixed_columns(agent: Agent) -> dict[str, dict[str, Array]]:
    """Views of the tables whose size does not depend on what has been seen."""
    avoider = agent.avoider.state
    q = {DOUBLE_ACTION: "double_q", SINGLE_ACTION: "single_q"}.get(int(avoider["agent"]))
    return {
        "clock": _views(agent.costmap.state),
        "agent": _views(agent.tracks.state),
        "progress": _views(agent.choice),
        "motion": _views(agent.model),
        "q": {"values": avoider[q]} if q else {},
        "streams": {
            "predictor": _views(agent.predictor.state["stream"])["state"],
            "avoider": _views(avoider["stream"])["state"],
        },
    }


def _views(record: Any) -> dict[str, Array]:
    """A writable array for each field. A lone number has the shape `(1,)`."""
    return {name: np.atleast_1d(record[...][name]) for name in record.dtype.names}


def tables_of(agent: Agent, kinds: int) -> dict[str, Array]:
    costmap, state = agent.costmap, agent.costmap.state
    stays = state.stays[: state.stay_count]
    counted = costmap.flags & TRAVELLED > 0
    watched = costmap.traffic["watched"] > 0 if state.clock else False
    visited = np.union1d(np.flatnonzero(counted | watched), stays["cell"])

    def located(rows: Array, cells: Array) -> dict[str, Any]:
        x, y = positions_of(state, cells).T
        return {name: rows[name] for name in rows.dtype.names or ()} | {"x": x, "y": y}

    terrain = as_grid(costmap, np.where(costmap.flags & SHUT, np.float32(np.inf), costmap.terrain))
    tracks = agent.tracks.movers[: agent.tracks.state.count]
    sources = _fixed_columns(agent) | {
        "map": {"walls": costmaps.believed_map(costmap)}
        | ({"terrain": terrain} if terrain.any() else {}),
        "traffic": located(costmap.traffic[visited], visited) | {"counted": counted[visited]},
        "stays": located(stays, stays["cell"]),
        "tracks": {name: tracks[name] for name in tracks.dtype.names or ()},
    }
    return {
        f"{table}.{name}": sources[table][name]
        for table, bounds in _columns(agent, kinds).items()
        for name in " ".join(bounds).split()
        if name in sources[table]
    }


def longest_tables(agent: Agent) -> dict[str, int]:
    """The most rows that each table of no fixed size can have."""
    return {"traffic": len(agent.costmap.flags), "stays": MAX_STAYS, "tracks": MAX_TRACKS}


def restore(agent: Agent, kinds: int, tables: Tables) -> None:
    """Check tables that came from outside, and fill a new agent from them."""
    found: dict[str, dict[str, Array]] = {table: {} for table in VERSIONS}
    for table, bounds in _columns(agent, kinds).items():
        for names, (least, most) in bounds.items():
            for name in (name for name in names.split() if f"{table}.{name}" in tables):
                column = found[table][name] = tables[f"{table}.{name}"]
                column = column.view(np.uint8) if column.dtype == bool else column
                _require((least <= column) & (column <= most), f"{table}.{name}")
    for table, views in _fixed_columns(agent).items():
        for name, column in found[table].items():
            views[name][tuple(map(slice, column.shape))] = column  # an older model has fewer rows
    _restore_costmap(agent, found)
    _restore_tracks(agent, found["tracks"])
    _check_model(agent)


def _require(holds: Any, what: str) -> None:
    if not np.all(holds):
        raise SidestepError(f"is inconsistent: {what} holds a value that cannot occur")


def _restore_costmap(agent: Agent, found: dict[str, dict[str, Array]]) -> None:
    costmap, state, walls = agent.costmap, agent.costmap.state, found["map"]["walls"]
    as_grid(costmap, costmap.flags)[...] = (walls != UNSEEN) * SEEN | (walls == BLOCKED) * WALL
    if "terrain" in found["map"]:
        terrain, shut = found["map"]["terrain"], np.isinf(found["map"]["terrain"])
        _require((terrain <= MAX_COST) | shut, "map.terrain")
        as_grid(costmap, costmap.terrain)[~shut] = terrain[~shut]
        as_grid(costmap, costmap.flags)[shut] |= SHUT | WALL | SEEN
        costmap.flags[costmap.terrain != 0] |= PRICED
        state.cheapest = 1 + float(min(costmap.terrain.min(), 0))
    traffic, stays = dict(found["traffic"]), dict(found["stays"])
    visited, held = (cells_at(state, np.c_[t.pop("x"), t.pop("y")]) for t in (traffic, stays))
    _require(len(np.unique(held)) == len(held), "stays.x")
    _require(np.isin(traffic["axis"], (RIGHT, DOWN)) | (traffic["passage"] == 0), "traffic.axis")
    costmap.flags[visited[traffic.pop("counted")]] |= TRAVELLED
    for name, column in traffic.items():
        costmap.traffic[name][visited] = column
    costmap.flags[visited] |= PRICED
    for name, column in (stays | {"cell": held}).items():
        state.stays[name][: len(held)] = column
    costmap.traffic["stay"][held], state.stay_count = 1 + np.arange(len(held)), len(held)
    state.seen_top, state.seen_bottom = 0, state.height - 1
    state.logged += costmaps.LOG_SIZE + 1


def _restore_tracks(agent: Agent, columns: dict[str, Array]) -> None:
    costmap, state = agent.costmap, agent.tracks.state
    state.count = len(columns["id"])
    tracks = agent.tracks.movers[: state.count]
    tracks["runs"], tracks["recalled"] = NO_MATCH, NO_MOVE  # for tracks saved with no trail
    for name, column in columns.items():
        tracks[name][tuple(map(slice, column.shape))] = column  # an older model had fewer tables
    length, is_matched = tracks["length"][:, None], tracks["runs"] != NO_MATCH
    is_within = (
        (tracks["cursors"] < length) & (tracks["periods"] > 0) & (tracks["periods"] <= length)
    )
    _require(is_within | ~is_matched, "tracks.cursors")
    is_weighed = (tracks["slots"] >= RECALL_ROW * MOVE_COUNT) & (tracks["boosts"] >= LEAST_FACTOR)
    is_unused = (tracks["recalled"] == NO_MOVE) | ~tracks["odds"].any(axis=1, keepdims=True)
    _require(is_weighed | is_unused, "tracks.slots")
    in_sight = tracks[tracks["unseen"] == 0]
    distance = np.maximum(abs(in_sight["x"] - state.x), abs(in_sight["y"] - state.y))
    _require(distance <= ATTENTION, "tracks.x")
    as_grid(costmap, costmap.flags)[in_sight["y"], in_sight["x"]] |= MOVER
    _require(state.mover_moves in (FIRST_DIAGONAL, MOVE_COUNT), "agent.mover_moves")
    x, y = np.add((state.x, state.y), MOVES[max(state.told, REST)])
    _require(0 <= x < costmap.state.width and 0 <= y < costmap.state.height, "agent.told")


def _check_model(agent: Agent) -> None:
    model = agent.model
    factors, ground = model.factors, model.factors[:, GROUND_ROW]
    _require(np.delete(factors, GROUND_ROW, axis=1) >= LEAST_FACTOR, "motion.factors")
    _require((ground[:, CLEAR] == 1) & (ground[:, WALLED] == 0), "motion.factors")
    if agent.predictor.state["learns"]:
        _require(model.evidence >= 1, "motion.evidence")
        _require(model.likeness >= LEAST_LIKENESS, "motion.likeness")
