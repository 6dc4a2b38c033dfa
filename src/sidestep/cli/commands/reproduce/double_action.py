"""`sidestep reproduce double-action`: the paper's results, beside ours."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from sidestep.avoid.learning import Learning
from sidestep.cli.console import (
    JsonOption,
    output,
    print_json,
    print_summary,
    print_table,
    progress_bar,
)
from sidestep.core.files import make_folder


def _learning(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Learning")


_UPDATE = "A next state's value: mean (equation 3), max (equation 2), predicted or expected."


def command(
    out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("double-action"),
    episodes: Annotated[int, typer.Option(help="Episodes in each run.")] = 2000,
    seeds: Annotated[int, typer.Option(help="Runs of each setting.")] = 5,
    seed: Annotated[int, typer.Option(help="The first run's seed.")] = 0,
    workers: Annotated[int | None, typer.Option(help="Threads. By default, one a core.")] = None,
    update: Annotated[str, _learning(_UPDATE)] = Learning.update,
    combine: Annotated[str, _learning("Join obstacles' values by sum or max.")] = Learning.combine,
    penalty: Annotated[float, _learning("What a collision costs the learner.")] = Learning.penalty,
    rate: Annotated[float, _learning("Alpha.")] = Learning.rate,
    discount: Annotated[float, _learning("Gamma.")] = Learning.discount,
    as_json: JsonOption = False,
) -> None:
    """Double-Action Q-learning (Ngai and Yung, 2005)."""
    from sidestep.render.report import REPORT
    from sidestep.reproduce.double_action import analysis, report
    from sidestep.reproduce.double_action.study import Study, run_study

    learning = Learning(rate, discount, penalty, update, combine, pretrained=False)
    study = Study(learning, episodes, seeds, seed)
    threads = (os.cpu_count() or 1) if workers is None else workers
    make_folder(out)  # find out now, not after the work
    with progress_bar("Settings") as progress:
        tallies = run_study(study, threads, progress)
        report.DoubleActionReport(study, tallies, out).write()

    claims = analysis.judge_claims(study, tallies)
    if as_json:
        rows = [
            analysis.summary_row(setting, tallies[setting])
            | {"paper_sum_of_rewards": analysis.published(analysis.sum_of_rewards, setting)}
            for setting in study.table_1
        ]
        print_json({"rows": rows, "claims": [claim._asdict() for claim in claims]})
        return
    rewards = report.beside_paper(study, tallies, analysis.sum_of_rewards)
    print_table("Sum of rewards", report.DENSITY_HEADER, rewards)
    output.print(report.table_note(study))
    for claim, holds, evidence in claims:
        if holds is not None:
            print_summary(claim, {report.VERDICTS[holds]: evidence})
    output.print(f"\nReport: {out / REPORT}", soft_wrap=True)
