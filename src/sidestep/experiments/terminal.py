"""An experiment's scores, as tables for a terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from sidestep.experiments.experiment import Experiment
from sidestep.experiments.scores import Score
from sidestep.experiments.tables import Scores
from sidestep.experiments.wording import bound_notes, failure_cell, footnotes, measure_cells

SHOWN = {
    "throughput": "Throughput",
    "clean": "Arrived with\nno collision",
    "collisions_per_1000_trips": "Collisions per\n1000 trips",
    "cost_over_shortest": "Cost over\nshortest",
    "sum_of_costs": "Sum of\ncosts",
}


def print_scores(experiment: Experiment, scores: Scores, console: Console) -> None:
    for world in experiment.worlds:
        rivals = [scores[world, agent] for agent in experiment.agents]
        console.print(world, style="bold")
        notes = footnotes(rivals, SHOWN) + bound_notes(rivals)
        console.print(_table(rivals), *notes, "", sep="\n")
    console.print(f"Seeds: {len(experiment.seeds)}. Brackets hold 95% confidence intervals.")


def _table(scores: Sequence[Score]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    shown = [key for key in SHOWN if key in scores[0].means]
    first, *labels = (SHOWN[key] for key in shown)
    for label in ("Agent", first, "Failures", *labels):
        table.add_column(label, overflow="fold")
    for score in scores:
        cells = measure_cells({key: score.means[key] for key in shown}, [score])
        lead, *others = (cell.replace(" (", "\n(") for cell in cells.values())
        table.add_row(score.agent, lead, failure_cell(score), *others)
    return table
