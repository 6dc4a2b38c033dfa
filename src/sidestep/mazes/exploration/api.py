"""`sidestep.explore`: checks its input, and gives the maze to the chosen explorer."""

from typing import Any

import numpy as np

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.limits import MAX_SIGHT
from sidestep.core.map import Map, as_map
from sidestep.mazes.exploration.distance import new_distance_frequency, new_distance_only
from sidestep.mazes.exploration.expedition import Expedition
from sidestep.mazes.exploration.explorer import Briefing
from sidestep.mazes.exploration.replanning import Replanner, Watchful
from sidestep.mazes.exploration.result import Exploration

EXPLORERS = ("replan", "distance-frequency", "distance", "q-learning")
MOVES_PER_CELL, MAX_WALK = 100, 2_000_000  # least-visited and random walks can take for ever
TRAINING_MOVES = 10_000_000


def explore(
    blocked: Any,
    start: Any = None,
    goal: Any = None,
    explorer: str = "replan",
    moves: int = 4,
    prove: bool = True,
    *,
    sight: int = 1,
    seed: int = 0,
    max_moves: int | None = None,
) -> Exploration:
    """Walk through a maze that the explorer has never seen, and give the best route found.

    Args:
        blocked: A map, or an array `[y, x]` that is True at each wall.
        start, goal: A cell `(x, y)`; and a cell or several. By default, those that the map marks.
        explorer: "replan", "distance-frequency", "distance" or "q-learning".
        moves: 4, or 8 with diagonals.
        prove: Go on from where the explorer stops, until the route is proven shortest or the
            goal is proven unreachable.
        sight: How many cells away it sees. At 1, only those that it could move to.
        seed: For Q-learning. The other explorers draw no random numbers.
        max_moves: When the explorer gives up. This does not limit the proof.
    """
    world = as_map(blocked)
    briefing = as_task(world, start, goal, moves)
    name = checks.one_of(explorer, "explorer", EXPLORERS)
    prove, seed = checks.flag(prove, "prove"), checks.as_seed(seed)
    if max_moves is not None:
        max_moves = checks.whole_number(max_moves, "max_moves", 1, 2**31 - 2)
    if name == "q-learning" and sight_in_squares(sight, briefing) > 1:
        raise SidestepError("q-learning senses only its neighbours, so sight must be 1")
    expedition = Expedition(world.blocked, briefing, sight_in_squares(sight, briefing))

    walk_limit = min(MOVES_PER_CELL * world.blocked.size, MAX_WALK)
    best_route = expedition.mapped_route
    if name == "replan":
        expedition.follow(Replanner(expedition.planner), max_moves or np.inf)
    elif name == "q-learning":
        max_moves = max_moves or TRAINING_MOVES
        expedition.train(seed, min(walk_limit, max_moves), max_moves)
    else:
        new = new_distance_only if name == "distance" else new_distance_frequency
        watched = Watchful(new(briefing, expedition.costmap), expedition.planner)
        expedition.follow(watched, max_moves or walk_limit)
        best_route = expedition.second_path
    if prove:
        return expedition.verdict(expedition.prove())
    return expedition.verdict(best_route() if expedition.at_goal else None)


def as_task(world: Map, start: Any, goal: Any, moves: Any) -> Briefing:
    if start is None and world.start is None:
        raise SidestepError(f"{world.name} marks no start, so one must be given")
    if goal is None and not world.goals:
        raise SidestepError(f"{world.name} marks no goal, so one must be given")
    briefing = Briefing(
        world.size,
        checks.as_cell(world.start if start is None else start, "start", world.size, world.blocked),
        checks.as_goals(world.goals if goal is None else goal, world.size, world.blocked),
        checks.move_count(moves),
    )
    if not world.thin_walls:
        return briefing
    walls = world.blocked
    framed = walls[::2, ::2].all() and walls[[0, -1]].all() and walls[:, [0, -1]].all()
    if not framed or walls[1::2, 1::2].any():
        raise SidestepError("a micromouse maze needs its outer wall, every post, and free cells")
    for x, y in (briefing.start, *briefing.goals):
        if not x % 2 == y % 2 == 1:
            raise SidestepError(f"({x}, {y}) lies between two maze cells, whose x and y are odd")
    return briefing._replace(moves=4, thin_walls=True)  # the posts leave no diagonal open


def sight_in_squares(sight: Any, briefing: Briefing) -> int:
    """In a micromouse maze, a sight of 1 shows the walls of the mouse's own cell."""
    return (
        briefing.hop * (checks.whole_number(sight, "sight", 1, MAX_SIGHT // briefing.hop) - 1) + 1
    )
