"""`sidestep reproduce distance-frequency`: the paper's results, beside ours."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sidestep.cli import console
from sidestep.core.files import make_folder

if TYPE_CHECKING:
    from sidestep.reproduce.distance_frequency.study import Results

OutOption = Annotated[Path, typer.Option(help="The folder for the results.")]
MazesOption = Annotated[
    int, typer.Option(help="Random mazes in the largest samples. The others scale with it.")
]


def command(
    out: OutOption = Path("distance-frequency"),
    mazes: MazesOption = 2500,
    seed: console.SeedOption = 0,
    json: console.JsonOption = False,
) -> None:
    """Distance-and-Frequency exploration (Al-Dayaa and Megherbi, 2006)."""
    from sidestep.render.report import REPORT
    from sidestep.reproduce.distance_frequency import report
    from sidestep.reproduce.distance_frequency.study import run_study

    make_folder(out)  # find out now, not after the work
    with console.progress_bar("Exploring") as show:
        results = run_study(mazes, seed, show)
        report.DistanceFrequencyReport(results, out).write()
    if json:
        console.print_json(_facts(results))
        return
    failures = report.failure_rows(results)
    console.print_table("How often the paper's claims fail", report.FAILURE_HEADER, failures)
    console.print_table("Mean moves", report.TRAVEL_HEADER, report.travel_rows(results))
    console.output.print(report.saving_sentence(results))
    console.output.print(f"Report: {out / REPORT}", soft_wrap=True)


def _facts(results: "Results") -> dict[str, Any]:
    from sidestep.reproduce.distance_frequency.mazes import letters

    return {
        "failures": [
            {"size": size, "lemma_2": lemma._asdict(), "second_path": second._asdict()}
            for size, (lemma, second) in results.failures.items()
        ],
        "counterexamples": [letters(maze).split() for maze in results.counterexamples],
        "cpu_time_saving": results.saving,
        "travel": [
            {"size": size, **row._asdict()} for size, rows in results.travel.items() for row in rows
        ],
    }
