"""Writing the reproduction: an HTML report, PNG figures and CSV data."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from sidestep.core.intervals import interval
from sidestep.render.report import REPORT, FolderReport
from sidestep.reproduce.double_action import analysis, figures, paper
from sidestep.reproduce.double_action.analysis import Measure
from sidestep.reproduce.double_action.situations import find_situation, wanted_situations
from sidestep.reproduce.double_action.study import CROWDED, VARIANT_ACCURACY, Study, Tallies
from sidestep.reproduce.double_action.trial import CAUSES, Setting
from sidestep.simulation.arena import SHORTEST

VERDICTS = {True: "Holds", False: "Fails", None: "Not judged"}
DENSITY_HEADER = ("", *(f"{obstacles} obstacles" for obstacles in paper.DENSITIES))


def beside_paper(study: Study, tallies: Tallies, measure: Measure) -> list[list[str]]:
    """A row for each agent that the paper reports: ours ± its interval, then the paper's."""
    rows: dict[str, list[str]] = {}
    comparable = analysis.over_papers_episodes(tallies)
    for setting in study.table_1:
        if (theirs := analysis.published(measure, setting)) is not None:
            cell = _estimate(comparable, setting, measure)
            cell += "" if study.is_short else f" ({theirs:,g})"
            rows.setdefault(setting.label, [setting.label]).append(cell)
    return list(rows.values())


def table_note(study: Study) -> str:
    """What the cells of `beside_paper` hold."""
    if study.is_short:
        return (
            f"Over {study.episodes:,} episodes. The paper's figures are over {paper.EPISODES:,}, "
            "so they are left out, and its claims are not judged."
        )
    return f"Over the first {paper.EPISODES:,} episodes. The paper's figures are in brackets."


def _estimate(tallies: Tallies, setting: Setting, measure: Measure) -> str:
    mean, margin = interval(measure(tallies[setting]))
    places = 0 if measure in (analysis.sum_of_rewards, analysis.collisions) else 2
    return f"{mean:,.{places}f} ± {margin:,.{places}f}"


class DoubleActionReport(FolderReport):
    def __init__(self, study: Study, tallies: Tallies, folder: Path) -> None:
        super().__init__("Double-Action Q-learning, reproduced", folder)
        self.study, self.tallies = study, tallies

    def write(self) -> None:
        self._data()
        self._introduction()
        self._tables()
        self._curves()
        self._causes()
        self._variants()
        self._situations()
        self.save(self.folder / REPORT)

    def _data(self) -> None:
        rows = [analysis.summary_row(*item) for item in self.tallies.items()]
        self.data_file("summary", list(rows[0]), (row.values() for row in rows))
        header = ("agent", "obstacles", "seed", "episode", "steps", "collisions")
        self.data_file("episodes", header, self._episodes())

    def _episodes(self) -> Iterator[Sequence[object]]:
        """The data of Figures 5, 6, 8 and 9."""
        for setting in (*self.study.rivals(10), *self.study.rivals(50)):
            tally = self.tallies[setting]
            by_seed = zip(tally.steps.tolist(), tally.collisions.tolist(), strict=True)
            for seed, columns in enumerate(by_seed, self.study.first_seed):
                for episode, counts in enumerate(zip(*columns, strict=True), 1):
                    yield setting.agent, setting.obstacles, seed, episode, *counts

    def _introduction(self) -> None:
        study, learning = self.study, self.study.learning
        self.text(
            "D. C. K. Ngai and N. H. C. Yung, Performance Evaluation of Double Action Q-Learning "
            "in Moving Obstacle Avoidance Problem, 2005."
        )
        self.text(
            f"Each figure of ours is a mean over seeds {study.first_seed} to "
            f"{study.first_seed + study.seeds - 1}, ± its 95% confidence interval, after "
            f"{study.episodes:,} episodes (the paper: {paper.EPISODES:,}). Learning rate "
            f"{learning.rate:g}, discount {learning.discount:g}, penalty {learning.penalty:g}, "
            f"update by the {learning.update} value, obstacles combined by {learning.combine}."
        )
        self.text(
            "The paper leaves out several settings. The size of the obstacles' box and the default "
            "learning rate were fitted to its Table 1, so agreement with it is not a prediction."
        )
        if timeouts := sum(int(tally.timeouts.sum()) for tally in self.tallies.values()):
            self.text(f"{timeouts:,} episodes were cut off at the step limit.")
        claims = analysis.judge_claims(study, self.tallies)
        rows = [(claim, VERDICTS[holds], evidence) for claim, holds, evidence in claims]
        self.table(("Claim", "Verdict", "Evidence"), rows)

    def _tables(self) -> None:
        for title, measure in (
            ("Table 1: sum of rewards", analysis.sum_of_rewards),
            (f"Mean steps, in percent over {SHORTEST}", analysis.percent_over_shortest),
        ):
            self.heading(title)
            self.text(table_note(self.study))
            self.table(DENSITY_HEADER, beside_paper(self.study, self.tallies, measure))

    def _curves(self) -> None:
        study, tallies = self.study, self.tallies
        self.heading("Learning, and the effect of density")
        for number, obstacles in ((5, 10), (8, 50)):
            rewards = figures.rewards_by_episode(study, tallies, obstacles)
            self._numbered(number, rewards, f"Sum of rewards, with {obstacles} obstacles.")
            steps = figures.steps_by_episode(study, tallies, obstacles)
            self._numbered(number + 1, steps, f"Steps per episode, with {obstacles} obstacles.")
        for number, measure, label in (
            (10, analysis.sum_of_rewards, "Sum of rewards"),
            (11, analysis.collisions, "Collisions"),
            (12, analysis.mean_steps, "Mean steps"),
        ):
            figure = figures.by_density(study, tallies, measure, label)
            self._numbered(number, figure, f"{label}, against the number of obstacles.")

    def _causes(self) -> None:
        self.heading("Why collisions happen")
        self.text(
            "The paper names two causes. In a trap, all five actions collide. Avoidance is "
            "overruled by goal seeking when, alone, it valued some safe action above the one "
            "taken. The remaining collisions were unforeseen: not yet learned, or mispredicted."
        )
        rows = [(s.label, s.obstacles, *self._counts(s)) for s in self.study.table_1]
        self._table_of_counts(("Agent", "Obstacles"), rows)
        self.heading("The paper's remedy: a higher penalty", 3)
        rows = [(s.label, s.learning.penalty, *self._counts(s)) for s in self.study.penalties]
        self._table_of_counts(("Agent", "Penalty"), rows)
        figure = figures.causes_by_penalty(self.study, self.tallies)
        self.figure_file("penalty", figure, f"Collisions by cause, with {CROWDED} obstacles.")

    def _variants(self) -> None:
        self.heading("The other updates, and combining by maximum")
        self.text(
            f"DAQL with {CROWDED} obstacles and {VARIANT_ACCURACY:.0%} accuracy. The update by "
            "mean is equation 3, and by max equation 2. Combining by sum is equation 4."
        )
        variants = self.study.variants
        rows = [(s.learning.update, s.learning.combine, *self._counts(s)) for s in variants]
        self._table_of_counts(("Update", "Combined by"), rows)

    def _situations(self) -> None:
        self.heading("Situations from the runs")
        self.text(
            "The agent is blue and the obstacles are red, each with an arrow for its next move. "
            "The goal is toward the bottom right. The action taken is highlighted."
        )
        for situation in wanted_situations(self.study):
            if moments := find_situation(situation, self.study):
                picture = figures.situation_picture(moments)
                self._numbered(situation.figure, picture, situation.caption)
            else:
                earlier_runs = self.folder / f"{_name_of(situation.figure)}.png"
                earlier_runs.unlink(missing_ok=True)
                self.text(f"Nothing like Figure {situation.figure} was found in this run.")

    def _counts(self, setting: Setting) -> list[str]:
        causes = self.tallies[setting].causes.mean(axis=0)
        return [
            _estimate(self.tallies, setting, analysis.collisions),
            *(f"{count:,.1f}" for count in causes),
            _estimate(self.tallies, setting, analysis.mean_steps),
        ]

    def _table_of_counts(self, keys: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        self.table((*keys, "Collisions", *map(str.title, CAUSES), "Mean steps"), rows)

    def _numbered(self, number: int, figure: Figure, caption: str) -> None:
        self.figure_file(_name_of(number), figure, f"Figure {number}. {caption}")


def _name_of(number: int) -> str:
    return f"figure-{number:02}"
