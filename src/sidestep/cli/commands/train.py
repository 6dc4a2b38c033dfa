"""`sidestep train`: make the default navigator's value, or tune it to a map and a habit."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sidestep.cli import places
from sidestep.cli.console import JsonOption, SeedOption, print_json, print_summary, progress_bar

_MAP = "Tune the shipped value to this map. Without one, train from nothing on generated worlds."
_HABIT = "As for `run`, or a class of your own, as FILE.py:CLASS."
_SYSTEM = "Train only the network for strict, or the one for soft and priority."


def command(
    out: Annotated[Path, typer.Option(help="The .npz file to write. The same command resumes.")],
    map_name: Annotated[str | None, typer.Argument(metavar="MAP", help=_MAP)] = None,
    movers: Annotated[int, typer.Option(help="How many there are on MAP.")] = 0,
    habit: Annotated[str, typer.Option(help=_HABIT)] = "random",
    announce: Annotated[bool, typer.Option("--announce", help="Movers tell their moves.")] = False,
    anonymous: Annotated[bool, typer.Option("--anonymous", help="They have no ids.")] = False,
    occlusion: Annotated[bool, typer.Option("--occlusion", help="Walls hide things.")] = False,
    sight: Annotated[int | None, typer.Option(help="Cells seen in each direction.")] = None,
    moves: Annotated[int, typer.Option(help="4, or 8 with diagonals.")] = 4,
    collision_system: Annotated[str | None, typer.Option(help=_SYSTEM)] = None,
    steps: Annotated[int | None, typer.Option(help="Of experience, for each network.")] = None,
    start: Annotated[Path | None, typer.Option(help="A value to go on from.")] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Train the default navigator's value, or tune it to your own map and habit."""
    from sidestep.experiments.plugins import as_plugin, names_a_class
    from sidestep.training.trainer import curve_files, train

    world = None if map_name is None else places.open_map(map_name)
    own_habit = as_plugin(habit, Path()).new(seed=seed) if names_a_class(habit) else habit
    switches = {"announce": announce, "anonymous": anonymous, "occlusion": occlusion}
    settings: dict[str, Any] = {name: True for name, is_on in switches.items() if is_on}
    settings |= {} if sight is None else {"sight": sight}
    settings |= {"steps": steps, "seed": seed, "moves": moves, "start": start}
    with progress_bar("Training") as report:
        settings |= {"collision_system": collision_system, "progress": report}
        value = train(out, world, movers, own_habit, **settings)
    done, picture = value.training["steps"], curve_files(out)[0]
    if as_json:
        print_json({"value": str(out), "curve": str(picture), "steps": done})
    else:
        rows = {f"Steps, {system}": f"{count:,}" for system, count in done.items()}
        print_summary(f"Wrote {out}", rows | {"Learning curve": str(picture)})
