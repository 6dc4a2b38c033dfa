"""`sidestep explore`: walk a static maze, and prove a route shortest."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sidestep.cli import console, places
from sidestep.core.map import Map

if TYPE_CHECKING:
    from sidestep.mazes.exploration.result import Exploration

MAX_CORNERS = 150
VERDICTS = {
    "reached": "Reached the goal",
    "unreachable": "The goal is unreachable: the walls seen leave no way",
    "stuck": "Gave up, with no proof that the goal is unreachable",
}


def command(
    map: Annotated[
        str, typer.Argument(help="A maze or map file, or a generated one such as maze:31x31.")
    ],
    start: places.StartOption = None,
    goal: places.GoalOption = None,
    explorer: Annotated[
        str, typer.Option(help="replan, distance-frequency, distance or q-learning.")
    ] = "replan",
    moves: Annotated[int, typer.Option(help="4, or 8 with diagonals.")] = 4,
    prove: Annotated[bool, typer.Option(help="Walk on until the verdict is proven.")] = True,
    sight: Annotated[int, typer.Option(help="How many cells away the explorer sees.")] = 1,
    max_moves: Annotated[
        int | None, typer.Option(help="When the explorer gives up. The proof has no limit.")
    ] = None,
    radius: places.RadiusOption = None,
    cell_size: places.CellSizeOption = None,
    replay: Annotated[
        Path | None, typer.Option(help="Draw the walk to a .gif, .png or .html file.")
    ] = None,
    seed: console.SeedOption = 0,
    json: console.JsonOption = False,
) -> None:
    """Explore a static maze and give the route, proven shortest."""
    from sidestep.mazes.exploration.api import as_task, explore, sight_in_squares
    from sidestep.mazes.exploration.replay import replay_of
    from sidestep.render import check_replay_path, save_replay

    if replay is not None:
        check_replay_path(replay)
    world = places.open_map(map, radius, cell_size)
    origin, goals = places.both_ends(world, start, goal)
    with console.progress_bar("Exploring"):
        result = explore(
            *(world, origin, goals, explorer, moves, prove),
            sight=sight,
            seed=seed,
            max_moves=max_moves,
        )
    facts = _facts(result, world)
    if json:
        console.print_json(facts)
    else:
        console.print_summary(VERDICTS[result.outcome], _rows(facts))
    if result.route and world.resolution and radius is None:
        console.report_warning("this route is for a robot of no size. --radius gives it one.")
    if replay is not None:
        briefing = as_task(world, origin, goals, moves)
        squares = sight_in_squares(sight, briefing)
        save_replay(replay_of(result, world, briefing, squares, explorer, seed), replay)
    raise typer.Exit(0 if result.route else console.NOT_REACHED)


def _facts(result: "Exploration", world: Map) -> dict[str, Any]:
    """A micromouse maze is reported as builders count it: in cells, from the bottom left."""
    from sidestep.formats.micromouse import to_maze_cell

    route, length = result.route, result.route_length
    if world.thin_walls:
        size = world.size[0] // 2, world.size[1] // 2
        route, length = [to_maze_cell(square, size) for square in route[::2]], length / 2
    return {
        "outcome": result.outcome,
        "proven_shortest": result.proven_shortest,
        "route_moves": result.route_moves if route else None,
        "route_length": length if route else None,
        "route_metres": length * world.resolution if route and world.resolution else None,
        "travel": result.travel,
        "proof_travel": result.proof_travel,
        "episodes": result.episodes,
        "route": route,
    }


def _rows(facts: dict[str, Any]) -> dict[str, str]:
    rows, route = {}, facts["route"]
    if route:
        sizes = [f"{facts['route_moves']:,} moves"]
        if facts["route_metres"]:
            sizes.append(f"{facts['route_metres']:.2f} m")
        elif facts["route_length"] != facts["route_moves"]:
            sizes.append(f"length {facts['route_length']:.2f}")
        proof = "proven shortest" if facts["proven_shortest"] else "not proven shortest"
        rows["Route"] = ", ".join([*sizes, proof])
        corners = [f"{x},{y}" for x, y in _corners(route)]
        too_many = f"{len(corners):,}; --json lists the route"
        rows["Corners"] = " ".join(corners) if len(corners) <= MAX_CORNERS else too_many
    rows["Walked"] = f"{facts['travel']:,} moves"
    if facts["proof_travel"]:
        rows["Walked"] += f", {facts['proof_travel']:,} of them for the proof"
    if facts["episodes"] > 1:
        rows["Episodes"] = f"{facts['episodes']:,}"
    return rows


def _corners(route: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The ends of a route, and the cells at which it turns."""
    turns = [
        (x, y)
        for before, (x, y), after in zip(route, route[1:], route[2:], strict=False)
        if (before[0] + after[0], before[1] + after[1]) != (2 * x, 2 * y)
    ]
    return list(dict.fromkeys([route[0], *turns, route[-1]]))
