"""A fleet's run, as its simulator or a user's own loop records it for `sidestep.render`."""

import reprlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sidestep.core import checks, rows
from sidestep.core.errors import SidestepError
from sidestep.core.fleet_names import as_wait, by_number, items_of
from sidestep.core.frames import NOTHING_SEEN, Belief, ReplayBase, Rows, as_reason, cell_table
from sidestep.core.grid import MOVES, Cell, Move
from sidestep.core.map import Map, as_map
from sidestep.core.terrain import as_costs

MAX_BODY_STEPS = 10_000_000  # agents and movers, times steps
NONE = -1  # in place of a cell's x and y, a job's number or an agent's
MOVER, WALL = -2, -3  # in place of another agent's number


@dataclass(frozen=True)
class FleetStep:
    """One moment of a fleet's run: where everyone is, and what comes of its moves from there.

    If agents have names, whatever is given for each agent is a dict by name, as `Fleet`'s are.

    Attributes:
        positions: A row of `(x, y)`, or of `(x, y, heading)`, for each agent.
        goals, next_goals: An `(x, y)` or None for each, as `Fleet.act` takes them.
        moves: What `Fleet.act` returned.
        waits: `{agent: (reason, blocker)}`, as `Fleet.waits` is. A reason may be any words.
        collisions: For each agent whose move ended in one: the other agent, the mover's
            cell, "wall", or None if that is not known.
        jobs: For each agent, its job's name or None, as `Dispatcher.assigned` is.
        begun: For each agent, whether it has made its job's first stop.
        movers: The true `(x, y)` of every mover.
        in_sight: For each mover, whether the fleet sees it. By default it sees all.
        believed_map: The fleet's. It shows if the replay's map is not `known`.
        done: The jobs finished so far, or without jobs the goals reached.
    """

    positions: Any
    goals: Any = None
    moves: Any = None
    waits: Mapping[Any, tuple[str, Any]] = field(default_factory=dict)
    collisions: Mapping[Any, Any] = field(default_factory=dict)
    jobs: Any = None
    begun: Any = None
    next_goals: Any = None
    movers: ArrayLike = ()
    in_sight: ArrayLike | None = None
    believed_map: ArrayLike | None = None
    done: int | None = None


class FleetFrame(NamedTuple):
    """A `FleetStep` read back as tables of whole numbers."""

    poses: Rows  # (x, y) or (x, y, heading)
    present: Rows  # false for a named agent that is away
    goals: Rows  # (x, y)
    next_goals: Rows  # (x, y)
    jobs: Rows  # an index into the replay's `jobs`
    begun: Rows
    waits: Rows  # (agent, an index into the replay's `reasons`, other, its x, its y)
    collisions: Rows  # (agent, dx, dy, other, its x, its y)
    movers: Rows  # (x, y, whether in sight)
    seen: Rows  # (x, y, state), only where the belief changed
    done: int | None


@dataclass(eq=False)
class FleetReplay(ReplayBase):
    """A run of n steps has n + 1 frames. Its agents are numbered, or are named and come and go.

    Attributes:
        known: Whether the fleet was given the map.
        costs, one_way: As `Fleet` takes them.
        followed: The agent that the player follows at first, if any.
        outcome: Why the run ended, in a few words.
        names, jobs, reasons: The number of each that has been recorded.
    """

    map: Map
    title: str = ""
    known: bool = True
    costs: ArrayLike | None = field(default=None, repr=False)
    one_way: Mapping[Cell, Move] = field(default_factory=dict, repr=False)
    followed: Hashable = None
    outcome: str = ""
    frames: list[FleetFrame] = field(default_factory=list, init=False, repr=False)
    names: dict[Hashable, int] = field(default_factory=dict, init=False, repr=False)
    jobs: dict[str, int] = field(default_factory=dict, init=False, repr=False)
    reasons: dict[str, int] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.map = as_map(self.map)
        self.costs = None if self.costs is None else as_costs(self.costs, self.map.size)
        self.one_way = {
            checks.as_cell(cell, "a one-way cell", self.map.size): MOVES[
                checks.move_number(arrow, f"the arrow of {cell}")
            ]
            for cell, arrow in items_of(self.one_way or {}, "one_way")
        }
        self._belief = Belief(self.map, self.known)

    def record(self, step: FleetStep) -> None:
        """Add a step. Bad input raises, and adds nothing."""
        names, present, is_named = self.names, None, isinstance(step.positions, Mapping)
        if self.frames and is_named != bool(names or not len(self.frames[0].poses)):
            raise SidestepError("agents must have names at every step, or at none")
        if is_named:
            names = {name: row for row, name in enumerate({**names, **step.positions})}
            present = [name in step.positions for name in names]
            last_poses = self.frames[-1].poses.tolist() if self.frames else []
            step = replace(step, **by_number(step, names, last_poses))
        is_empty = is_named and not names  # nobody has come yet
        poses = np.zeros((0, 2), np.int16) if is_empty else self._poses(step.positions, is_named)
        movers = cell_table(step.movers, "movers")
        agents = len(poses)
        require_room(len(self.frames), agents + len(movers))
        in_sight = _flags(step.in_sight, "in_sight", len(movers), default=True)
        done = None if step.done is None else checks.whole_number(step.done, "done", 0, 2**62)
        frame = FleetFrame(
            poses,
            _flags(present, "present", agents, default=True),
            self._goals(step.goals, "goal", agents),
            self._goals(step.next_goals, "next goal", agents),
            self._jobs(step.jobs, agents),
            _flags(step.begun, "begun", agents, default=False),
            self._waits(step.waits, poses),
            _collisions(step, poses),
            np.column_stack([movers, in_sight]),
            self._news(step.believed_map),
            done,
        )
        self.frames.append(frame)
        self.names = names

    def _poses(self, positions: ArrayLike, is_named: bool) -> Rows:
        table = checks.whole_array(positions, "positions")
        last = self.frames[-1].poses if self.frames and len(self.frames[-1].poses) else table
        shape = (len(table), *last.shape[1:]) if is_named else last.shape
        is_whole = table.dtype.kind in "iu" and table.size > 0
        if table.shape != shape or shape[1:] not in ((2,), (3,)) or not is_whole:
            raise SidestepError(
                "positions must be a row of (x, y) or (x, y, heading) for the same agents at "
                f"every step, not {reprlib.repr(positions)}"
            )
        cells = rows.as_cells(table[:, :2], "position", len(table), self.map.size)
        return np.column_stack([cells, table[:, 2:] % 4]).astype(np.int16)

    def _goals(self, goals: Any, name: str, agents: int) -> Rows:
        if goals is None:
            return np.broadcast_to(np.int16(NONE), (agents, 2))
        if isinstance(goals, list | tuple):
            goals = [(NONE, NONE) if goal is None else goal for goal in goals]
        elif isinstance(goals, np.ma.MaskedArray):
            goals = goals.filled(NONE)
        given = rows.as_rows(goals, name, agents)
        lacking = (given == NONE).all(axis=1, keepdims=True)
        cells = rows.as_cells(np.where(lacking, 0, given), name, agents, self.map.size)
        return np.where(lacking, NONE, cells).astype(np.int16)

    def _jobs(self, jobs: Any, agents: int) -> Rows:
        if jobs is None:
            return np.broadcast_to(np.int32(NONE), agents)
        if not isinstance(jobs, Sequence | np.ndarray) or len(jobs) != agents:
            raise SidestepError(f"jobs must be a name or None for each of the {agents} agents")
        return np.array(
            [NONE if job is None else _number(self.jobs, str(job)) for job in jobs], np.int32
        )

    def _waits(self, waits: Mapping[int, tuple[str, Any]], poses: Rows) -> Rows:
        table = []
        for agent, wait in items_of(waits, "waits"):
            words, other = as_wait(wait)
            reason = _number(self.reasons, as_reason(words))
            table.append((_agent(agent, poses), reason, *_other(other, poses)))
        return _placed(table, 5, poses)

    def _news(self, believed_map: ArrayLike | None) -> Rows:
        if believed_map is None or self.known:
            return NOTHING_SEEN
        states = checks.as_array(believed_map, "believed_map")
        is_map = states.shape == self.map.blocked.shape and states.dtype.kind == "i"
        if not is_map or states.min() < -1 or states.max() > 1:
            raise SidestepError("believed_map must be -1, 0 or 1 for each [y, x] of the map")
        return self._belief.news_in_map(states)


def require_room(steps: int, bodies: int) -> None:
    if steps > (most := MAX_BODY_STEPS // max(bodies, 1)):
        raise SidestepError(f"a replay of so many agents and movers holds at most {most:,} steps")


def _collisions(step: FleetStep, poses: Rows) -> Rows:
    moves = np.zeros_like(poses) if step.moves is None else checks.as_array(step.moves, "moves")
    if moves.shape != poses.shape:
        raise SidestepError(f"moves must have the shape of positions, {poses.shape}")
    table = []
    for number, other in items_of(step.collisions, "collisions"):
        agent = _agent(number, poses)
        move = MOVES[checks.move_number(moves[agent, :2], f"agent {agent}'s move")]
        is_wall = isinstance(other, str) and other == "wall"
        whom = (WALL, *(poses[agent, :2] + move)) if is_wall else _other(other, poses)
        table.append((agent, *move, *whom))
    return _placed(sorted(table), 6, poses)


def _agent(number: Any, poses: Rows) -> int:
    return checks.whole_number(number, "an agent's number", 0, len(poses) - 1)


def _other(other: Any, poses: Rows) -> tuple[int, int, int]:
    """Its number, and the cell of a mover. `_placed` adds those of agents."""
    if other is None:
        return NONE, NONE, NONE
    if checks.whole_or_none(other) is not None:
        return _agent(other, poses), NONE, NONE
    x, y = cell_table([checks.whole_pair(other, "a mover's cell")], "a mover's cell")[0]
    return MOVER, x, y


def _placed(entries: list[tuple[Any, ...]], columns: int, poses: Rows) -> Rows:
    table = np.array(entries, np.int32).reshape(-1, columns)
    is_agent = table[:, -3] >= 0
    table[is_agent, -2:] = poses[table[is_agent, -3], :2]
    return table


def _flags(flags: ArrayLike | None, name: str, count: int, default: bool) -> Rows:
    if flags is None:
        return np.broadcast_to(default, count)
    array = checks.as_array(flags, name)
    if array.shape != (count,) or array.dtype.kind not in "biuf":
        raise SidestepError(f"{name} must be {count} flags, not {reprlib.repr(flags)}")
    return array.astype(bool)


def _number(numbers: dict[str, int], name: str) -> int:
    return numbers.setdefault(name, len(numbers))
