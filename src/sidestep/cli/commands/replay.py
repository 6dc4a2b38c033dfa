"""`sidestep replay`: watch a trip of a finished experiment."""

from pathlib import Path
from typing import Annotated

import typer

from sidestep.cli.console import JsonOption, compilation_notice, print_json, print_summary
from sidestep.core.errors import SidestepError


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `sidestep compare` wrote.")],
    agent: Annotated[list[str], typer.Option(help="Its name. Give two to see them side by side.")],
    world: Annotated[str | None, typer.Option(help="Its name, if there are several.")] = None,
    seed: Annotated[int | None, typer.Option(help="By default, the first.")] = None,
    trip: Annotated[int, typer.Option(help="Its number, from 0.")] = 0,
    out: Annotated[Path, typer.Option(help="A .html, .gif or .png file.")] = Path("trip.html"),
    as_json: JsonOption = False,
) -> None:
    """Watch a trip of a finished experiment, or two agents on the same trip."""
    from sidestep.experiments.replay import experiment_in, replay_trip
    from sidestep.render import check_replay_path, save_replay

    check_replay_path(out)
    with compilation_notice():
        experiment = experiment_in(folder)
        if world is None and len(experiment.worlds) > 1:
            raise SidestepError(f"give --world, one of: {', '.join(experiment.worlds)}")
        world = next(iter(experiment.worlds)) if world is None else world
        seed = experiment.seeds[0] if seed is None else seed
        recordings = replay_trip(experiment, folder, world, agent, seed, trip)
    save_replay([replay for _, replay in recordings], out)
    results = {replay.title: result for result, replay in recordings}
    if as_json:
        rows = [
            {
                "agent": name,
                "outcome": one.outcome,
                "steps": one.steps,
                "collisions": one.collisions,
            }
            for name, one in results.items()
        ]
        print_json({"rows": rows, "replay": str(out)})
    else:
        lines = {
            name: f"{one.outcome}; steps: {one.steps:,}; collisions: {one.collisions:,}"
            for name, one in results.items()
        }
        print_summary(f"Trip {trip} in {world} with seed {seed}", lines | {"Replay": str(out)})
