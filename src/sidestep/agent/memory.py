"""All that an agent remembers between steps, by name, and the proof that a copy of it is sound.

These names and shapes are the stored format. Changing one needs a new version and a migration.
"""

import math
from typing import Any

import numpy as np

from sidestep.agent.pipeline import Agent
from sidestep.avoid.detours import MAX_CLOSURES
from sidestep.avoid.giving_way import ASIDE
from sidestep.avoid.lookahead import WARY_STEPS, Lookahead
from sidestep.core.errors import SidestepError
from sidestep.core.grid import FIRST_DIAGONAL, MOVE_COUNT, MOVES, NO_MOVE, REST
from sidestep.core.window import ATTENTION
from sidestep.jit.kernels import Array, Record
from sidestep.mapping import costmap as costmaps
from sidestep.planning.incremental import DIAGONAL, NO_WAY, Planner
from sidestep.predict.history import LONGEST_MEMORY
from sidestep.predict.learned import LEAST_FACTOR, LEAST_LIKENESS, MOST_FACTOR, MOST_LIKENESS
from sidestep.predict.motion_model import CLEAR, GROUND_ROW, ROWS, WALLED
from sidestep.predict.tracks import MAX_TRACKS

LARGE = 1e15


def memory_of(agent: Agent) -> dict[str, Array]:
    """Views of the agent's own arrays. Scratch space and settings are left out."""
    scene, explorer, avoider = agent.scene, agent.explorer, agent.avoider
    arrays = {"chart": scene.costmap.flags, "motion": scene.motion.factors}
    arrays |= _fields("guidance", scene.guidance.state, "stalled", "wary")
    arrays |= _fields("tracker", scene.tracks.state) | _fields("tracks", scene.tracks.movers)
    arrays |= _fields("detours", agent.detours.state) | _fields("closures", agent.detours.closures)
    if isinstance(explorer, Planner):
        arrays |= _fields("planner", explorer.nodes, "h", "toward")
    for owner, part in (("predictor", agent.predictor), ("avoider", avoider)):
        for name in ("evidence", "likeness", "q", "stream", "giving_way", "courtesy"):
            if name in part._fields:
                arrays |= _fields(f"{owner}.{name}", getattr(part, name))
    if isinstance(avoider, Lookahead):
        arrays |= _fields("avoider.lanes", avoider.aisles.lanes)
    return arrays


def _fields(owner: str, holder: Array | Record, *names: str) -> dict[str, Array]:
    array: Any = holder.base if isinstance(holder, np.void) else holder  # a record is a row
    if array.dtype.names is None:
        return {owner: array}
    return {f"{owner}.{name}": array[name] for name in names or array.dtype.names}


def restore(agent: Agent, kinds: int) -> None:
    """Check memory that was filled from outside, then derive the rest of the state from it."""
    costmap, arrays = agent.scene.costmap, memory_of(agent)
    ranges = _ranges(costmap.state, kinds)
    for name, array in arrays.items():
        if array.dtype.kind == "b":
            _require(array.view(np.uint8) <= 1, name)
        elif name in ranges or array.dtype.kind == "f":
            least, most = ranges.get(name, (0, LARGE))
            _require((least <= array) & (array <= most), name)
    _check_models(agent, arrays)
    _check_costmap(agent)
    costmaps.set_goals(costmap, np.array(costmaps.goal_cells(costmap), np.int64))
    costmap.state["seen_top"], costmap.state["seen_bottom"] = 0, costmap.state["height"] - 1
    if isinstance(agent.explorer, Planner):
        _check_planner(agent.explorer, costmap)
        agent.explorer.used[:] = True
    _check_position(agent)


def _require(holds: Any, what: str) -> None:
    if not np.all(holds):
        raise SidestepError(f"is inconsistent: {what} holds a value that cannot occur")


def _ranges(costmap: Record, kinds: int) -> dict[str, tuple[float, float]]:
    """For all that a kernel indexes by. Other floats need only be finite and not negative."""
    last = MOVE_COUNT - 1
    groups: dict[str, tuple[float, float]] = {
        "tracker.x tracker.from_x tracks.x tracks.from_x": (0, costmap["width"] - 1),
        "tracker.y tracker.from_y tracks.y tracks.from_y": (0, costmap["height"] - 1),
        "tracker.told": (NO_MOVE, costmap["moves"]),
        "tracker.move tracks.move tracks.intent": (NO_MOVE, last),
        "tracks.heading tracks.turn tracks.faced avoider.giving_way.toward": (REST, last),
        "avoider.giving_way.last_move": (REST, last),
        "tracks.rested tracks.leg tracks.last_leg": (0, LONGEST_MEMORY),
        "tracks.chances tracks.odds tracks.nearing_chance": (0, 1.001),
        "tracker.courtesy": (0, 1),
        "tracks.kind": (0, kinds - 1),
        "tracks.rows": (0, ROWS - 1),
        "tracker.count": (0, MAX_TRACKS),
        "tracker.reach": (0, ATTENTION),
        "tracker.memory tracks.unseen guidance.stalled": (0, 2**31 - 2),
        "avoider.giving_way.steps avoider.giving_way.excused": (0, 2**31 - 2),
        "guidance.wary": (0, WARY_STEPS),
        "tracker.mover_moves": (FIRST_DIAGONAL, MOVE_COUNT),
        "detours.count": (0, MAX_CLOSURES),
        "detours.nearest detours.last": (0, math.inf),
        "motion": (0, MOST_FACTOR),
        "planner.h": (0, NO_WAY),
        "planner.toward": (REST, costmap["moves"]),
        "predictor.evidence": (1, LARGE),
        "predictor.likeness": (LEAST_LIKENESS, MOST_LIKENESS),
        "avoider.q": (-LARGE, 0),
        "avoider.giving_way.phase": (0, ASIDE),
    }
    return {name: bounds for names, bounds in groups.items() for name in names.split()}


def _check_models(agent: Agent, arrays: dict[str, Array]) -> None:
    factors, tracks = agent.scene.motion.factors, agent.scene.tracks
    _require(factors[:, :GROUND_ROW] >= np.float32(LEAST_FACTOR), "motion")
    _require((factors[:, GROUND_ROW, CLEAR] == 1) & (factors[:, GROUND_ROW, WALLED] == 0), "motion")
    _require(tracks.state["mover_moves"] in (FIRST_DIAGONAL, MOVE_COUNT), "tracker.mover_moves")
    _require(arrays["tracks.manner"][: tracks.state["count"]] > 0, "tracks.manner")


def _check_costmap(agent: Agent) -> None:
    costmap, detours = agent.scene.costmap, agent.detours
    flags = costmap.flags.reshape(-1, costmap.state["stride"])
    _require(flags[[0, -1]] == costmaps.WALL, "the costmap's border")
    _require(flags[:, [0, -1]] == costmaps.WALL, "the costmap's border")
    _require(flags >> costmaps.TRAFFIC_SHIFT < MOVE_COUNT, "the costmap's traffic")
    _require((flags & costmaps.GOAL).any(), "the costmap's goal")
    closed = np.sort(detours.closures["cell"][: detours.state["count"]])
    _require(np.array_equal(closed, np.flatnonzero(flags & costmaps.CLOSED)), "closures.cell")


def _check_planner(planner: Planner, costmap: costmaps.Costmap) -> None:
    """The estimates must be consistent, and each route must lead downhill to a goal."""
    state, straight = costmap.state, int(planner.state["straight"])
    flags, toward, stored = (
        array.reshape(-1, state["stride"])
        for array in (costmap.flags, planner.nodes["toward"], planner.nodes["h"])
    )
    y, x = np.ogrid[-1 : state["height"] + 1, -1 : state["width"] + 1]
    dx = abs(x - np.clip(x, state["goal_left"], state["goal_right"]))
    dy = abs(y - np.clip(y, state["goal_top"], state["goal_bottom"]))
    saving = 0 if state["moves"] == 4 else 2 * straight - DIAGONAL
    unhindered = straight * (dx + dy) - saving * np.minimum(dx, dy)
    h = np.where(stored == 0, unhindered, stored)
    passable, goal = flags & costmaps.IMPASSABLE == 0, flags & costmaps.GOAL != 0
    _require((h >= unhindered).all() and not h[goal].any(), "planner.h")
    _require(passable[toward != REST], "planner.toward")

    def beside(array: Array, dx: int, dy: int) -> Array:
        return np.roll(array, (-dy, -dx), (0, 1))

    for number, (dx, dy) in enumerate(MOVES[1 : state["moves"] + 1], 1):
        legal = (
            passable & beside(passable, dx, dy) & beside(passable, dx, 0) & beside(passable, 0, dy)
        )
        through = beside(h, dx, dy) + (DIAGONAL if dx and dy else straight)
        _require((h <= through)[legal], "planner.h")
        in_tree = legal & (h == through) & beside(goal | (toward != REST), dx, dy)
        _require(in_tree[toward == number], "planner.toward")


def _check_position(agent: Agent) -> None:
    """The last move must stay on the map, and movers in sight must be near."""
    costmap, state = agent.scene.costmap, agent.scene.tracks.state
    if state["told"] != NO_MOVE:
        here = costmaps.cell_at(costmap.state, state["x"], state["y"])
        _require(costmaps.can_move(costmap, here, state["told"], costmaps.WALL), "tracker.told")
    tracks = agent.scene.tracks.movers[: state["count"]]
    distance = np.maximum(abs(tracks["x"] - state["x"]), abs(tracks["y"] - state["y"]))
    _require(distance[tracks["unseen"] == 0] <= ATTENTION, "tracks.x")
