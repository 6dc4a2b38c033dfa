"""`sidestep compare`: many agents, maps and seeds, with statistics."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Table

from sidestep.cli.console import JsonOption, messages, output, print_json, progress_bar

if TYPE_CHECKING:
    from sidestep.experiments.compare import Comparison

SHOWN = {
    "clean": "Arrived with\nno collision",
    "collisions_per_1000_trips": "Collisions per\n1000 trips",
    "cost_over_shortest": "Cost over\nshortest",
    "throughput": "Throughput",
    "sum_of_costs": "Sum of\ncosts",
}


def command(
    experiment: Annotated[Path, typer.Argument(help="A TOML file of worlds, agents and seeds.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write here, or resume what is here.")],
    workers: Annotated[
        int | None, typer.Option(help="How many processes. By default, one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Give many agents the same trips, and write statistics and a report."""
    from sidestep.experiments.compare import compare
    from sidestep.experiments.database import TRIPS
    from sidestep.render.report import REPORT

    kept = None
    try:
        with progress_bar("Trips") as show:

            def report(done: int, total: int) -> None:
                nonlocal kept
                if kept is None and (kept := done):
                    messages.print(f"{kept:,} of the {total:,} trips are already in {out}.")
                show(done, total)

            result = compare(experiment, out, workers=workers, scheduler=scheduler, progress=report)
    except KeyboardInterrupt:
        messages.print("Stopped. The same command resumes.")
        raise
    if as_json:
        files = {"report": str(out / REPORT), "csv": str(out / TRIPS)}
        print_json({"rows": result.summary, "differences": result.differences, **files})
    else:
        _print_scores(result)
        output.print(f"Report: {out / REPORT}\nTrips:  {out / TRIPS}", soft_wrap=True)


def _print_scores(comparison: "Comparison") -> None:
    from sidestep.experiments.wording import PARTIAL_NOTE, failure_cell, measure_cells

    experiment = comparison.experiment
    for world in experiment.worlds:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        shown = [key for key in SHOWN if key in comparison.scores[world, experiment.baseline].means]
        for label in ("Agent", "Failures", *(SHOWN[key] for key in shown)):
            table.add_column(label, overflow="fold")
        for agent in experiment.agents:
            score = comparison.scores[world, agent]
            cells = measure_cells({key: score.means[key] for key in shown}, score.failures > 0)
            two_lines = (cell.replace(" (", "\n(") for cell in cells.values())
            table.add_row(agent, failure_cell(score), *two_lines)
        output.print(world, style="bold")
        output.print(table, "")
    output.print(f"Seeds: {len(experiment.seeds)}. Brackets hold 95% confidence intervals.")
    if any(score.failures for score in comparison.scores.values()):
        output.print(PARTIAL_NOTE)
