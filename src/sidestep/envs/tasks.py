"""What each environment asks of its agent.

Actions number the moves: rest, up, right, down, left, then the diagonals clockwise from up-right.
A move into a wall leaves the agent where it is.

An observation is a dict of new arrays. Squares are indexed `[y, x]` and centred on the agent.
    walls: A square of 0 (free), 1 (blocked) or -1 (hidden).
    movers: Five squares, one for each of the first five moves, with a 1 where a mover stands whose
        last move was that one. A plug-in habit may move diagonally, and has nine. Left out if there
        are no movers.
    intents: The same for the move that each will make next. Only if movers announce it.
    costs: A square of the cost of entering each cell, and 0 at walls and where hidden. Only if the
        task has terrain.
    position: The agent's `(x, y)`.
    goal: The `(dx, dy)` from the agent to the nearest goal.

An episode terminates on a goal. It is truncated after `max_steps`, by default four per free cell.
"""

import os
import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from sidestep.core import checks
from sidestep.core.errors import SidestepError, Unreachable
from sidestep.core.grid import MOVES, Cell, Move
from sidestep.core.map import Map, as_map
from sidestep.formats.costs import CostSource, with_costs
from sidestep.jit.kernels import Array
from sidestep.simulation.arena import paper_arena
from sidestep.simulation.places import open_map
from sidestep.simulation.policy import USUAL_SIGHT
from sidestep.simulation.simulation import Simulation
from sidestep.simulation.stepped_world import MAX_NUMBER
from sidestep.world import generators
from sidestep.world.plugins import ArrayHabit, Habit
from sidestep.world.scripts import Script, as_scripts

STEPS_PER_CELL = 4


class Rewards(NamedTuple):
    """A step's reward is the sum of those that apply."""

    goal: float = 0.0
    collision: float = 0.0
    step: float = 0.0  # times the cost of the cell on which the step ends
    progress: float = 0.0  # for each cell of Euclidean distance gained toward the goal


def _no_cells() -> Array:
    return np.zeros((0, 2), np.int32)


@dataclass(frozen=True)
class Task:
    simulation: Simulation  # the pattern for every copy
    moves: tuple[Move, ...]  # each action's
    rewards: Rewards
    costs: Array | None
    regions: Array  # [y, x]: cells that connect share a number, and walls have 0
    max_steps: int
    end_on_collision: bool
    start: Cell | None = None  # None if each episode draws its own
    goal: tuple[Cell, ...] = ()  # any of them counts; none if each episode draws its own
    starts: Array = field(default_factory=_no_cells)  # (x, y) rows: `start`, or all to draw from
    goals: Array = field(default_factory=_no_cells)


def crowd(
    map: Any = None,
    movers: int | Sequence[Cell] | None = None,
    habit: str | Habit | ArrayHabit = "random",
    *,
    scripts: Sequence[Script] = (),
    moves: int = 4,
    sight: int = USUAL_SIGHT,
    occlusion: bool = False,
    announce: bool = False,
    costs: CostSource | None = None,
    **episode: Any,
) -> Task:
    """`Sidestep/Crowd-v0`: cross a map among movers. By default it is 16 x 16, open and unmarked.

    It has 8 movers unless you give `movers` or `scripts`.

    Actions: 5, or 9 with `moves=8`.
    Rewards: 1 on a goal, -1 for a collision, and -0.01 for every step, times its terrain's cost.
    """
    world = open_task_map(np.zeros((16, 16), bool) if map is None else map)
    world, terrain = (world, None) if costs is None else with_costs(world, costs)
    if movers is None:
        movers = 0 if as_scripts(scripts) else 8
    simulation = Simulation(
        world, movers, habit, scripts=scripts, sight=sight, occlusion=occlusion, announce=announce
    )
    rewards = Rewards(goal=1, collision=-1, step=-0.01)
    return _task(simulation, MOVES[: checks.move_count(moves) + 1], rewards, terrain, **episode)


def maze(map: Any = None, *, sight: int = 1, **episode: Any) -> Task:
    """`Sidestep/Maze-v0`: the task of Al-Dayaa and Megherbi (2006), by default a 13 x 13 maze.

    Actions: 4, which are up, right, down and left. There is no rest.
    Rewards: 1 on a goal.
    """
    world = generators.maze(13, 13) if map is None else open_task_map(map)
    return _task(Simulation(world, sight=sight), MOVES[1:5], Rewards(goal=1), None, **episode)


def double_action(movers: int = 50, *, announce: bool = True, **episode: Any) -> Task:
    """`Sidestep/DoubleAction-v0`: the arena of Ngai and Yung (2005).

    Actions: 5.
    Rewards: The paper's -10 for a collision, and its goal seeking: the distance gained.
    """
    simulation = paper_arena(movers, announce=announce)
    return _task(simulation, MOVES[:5], Rewards(collision=-10, progress=1), None, **episode)


TASKS: dict[str, Callable[..., Task]] = {
    "Crowd": crowd,
    "Maze": maze,
    "DoubleAction": double_action,
}


def with_ends(task: Task, start: Any = None, goal: Any = None) -> Task:
    """The task with another start, or goal, or both."""
    world, walls = task.simulation.map, task.simulation.map.blocked
    start = task.start if start is None else checks.as_cell(start, "start", world.size, walls)
    goal = task.goal if goal is None else checks.as_goals(goal, world.size, walls)
    starts, goals = _ends(world, task.regions, (start,) if start else (), goal)
    return replace(task, start=start, goal=goal, starts=starts, goals=goals)


def open_task_map(source: Any) -> Map:
    return open_map(str(source)) if isinstance(source, str | os.PathLike) else as_map(source)


def _task(
    simulation: Simulation,
    moves: tuple[Move, ...],
    usual_rewards: Rewards,
    terrain: Array | None,
    /,
    *,
    start: Cell | None = None,
    goal: Any = None,
    random_trips: bool = False,
    rewards: Mapping[str, float] | None = None,
    max_steps: int | None = None,
    end_on_collision: bool = False,
) -> Task:
    world = simulation.map
    if not checks.flag(random_trips, "random_trips"):
        start = world.start if start is None else start
        goal = (world.goals or None) if goal is None else goal
    limit = STEPS_PER_CELL * int(np.sum(~world.blocked)) if max_steps is None else max_steps
    task = Task(
        simulation,
        moves,
        changed_rewards(usual_rewards, {} if rewards is None else rewards),
        terrain,
        ndimage.label(~world.blocked)[0],  # a diagonal needs its sides free, so joins no more
        checks.whole_number(limit, "max_steps", 1, MAX_NUMBER),
        checks.flag(end_on_collision, "end_on_collision"),
    )
    return with_ends(task, start, goal)


def changed_rewards(rewards: Rewards, changes: Any) -> Rewards:
    if not isinstance(changes, Mapping):
        raise SidestepError(f"rewards must be like {{'goal': 1}}, not {reprlib.repr(changes)}")
    for name, value in changes.items():
        checks.real_number(value, f"the {checks.one_of(name, 'reward', Rewards._fields)} reward")
    return rewards._replace(**changes)


def _ends(
    world: Map, regions: Array, starts: tuple[Cell, ...], goals: tuple[Cell, ...]
) -> tuple[Array, Array]:
    """Rows for the starts and the goals. Those not given are all the cells that connect."""
    start_regions, goal_regions = ({regions[y, x] for x, y in cells} for cells in (starts, goals))
    if starts and goals:
        if starts[0] in goals:
            raise SidestepError(f"the start {starts[0]} is already on a goal")
        if not start_regions & goal_regions:
            raise Unreachable(f"{world.name} has no way from {starts[0]} to the goal")
        return np.array(starts, np.int32), np.array(goals, np.int32)
    largest = 1 + np.bincount(regions.ravel(), minlength=2)[1:].argmax()
    connected = np.isin(regions, list(start_regions | goal_regions or {largest}))
    for x, y in starts + goals:
        connected[y, x] = False
    others = np.argwhere(connected)[:, ::-1].astype(np.int32, order="C")
    if len(others) < (1 if starts or goals else 2):
        raise SidestepError(f"{world.name} has no two free cells that connect a start to a goal")
    return (
        np.array(starts, np.int32) if starts else others,
        np.array(goals, np.int32) if goals else others,
    )
