"""An experiment's HTML report."""

import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import harmonic_mean
from typing import Any

from sidestep.experiments import figures
from sidestep.experiments.database import Database
from sidestep.experiments.experiment import Experiment
from sidestep.experiments.scores import Score, WorstTrip, learning_curve
from sidestep.experiments.settings import Variant
from sidestep.experiments.sweep import describe
from sidestep.experiments.tables import Scores
from sidestep.experiments.wording import PARTIAL_NOTE, failure_cell, measure_cells
from sidestep.render.report import Report

# A larger sweep has all its figures in the CSV files, and all its tables here.
MAX_DRAWN_WORLDS, MAX_DRAWN_AGENTS, MAX_CURVES = 12, 40, 8

METHOD = (
    "With each seed, every agent starts afresh and makes the same trips, among movers that start "
    "alike. Each figure is a mean over the seeds, with its 95% confidence interval in brackets: "
    "Student's t, with one observation for each seed, and no correction for the number of "
    "comparisons. No interval is shown where there is one seed, or where all seeds agree, which "
    "does not prove that another would.",
    "A trip that timed out or ended unreachable is a failure. Cost over shortest is the time "
    "taken, over the least possible with the map known and no movers; it exists only for trips "
    "that arrived. Efficiency is its inverse, and 0 for a failure. Every other figure counts "
    "failures too.",
)


class ExperimentReport(Report):
    def __init__(
        self, experiment: Experiment, scores: Scores, database: Database, out: Path | None
    ):
        """`out` is the folder that replay commands name, or None if it does not last."""
        super().__init__(experiment.title)
        self._experiment, self._scores, self._database, self._out = (
            experiment,
            scores,
            database,
            out,
        )
        for paragraph in METHOD:
            self.text(paragraph)
        for index, world in enumerate(experiment.worlds):
            own = [scores[world, agent] for agent in experiment.agents]
            self._describe_world(world)
            self._tabulate(own)
            if index < MAX_DRAWN_WORLDS:
                self._draw(own[:MAX_DRAWN_AGENTS])
        self.heading("The worst trips")
        self.text(
            "Failures rank first, then collisions, then cost. Each command makes the earlier "
            "trips again, so that the agent knows what it knew then. Name a second agent to watch "
            "it on the same trip. Paths start from where the experiment was run."
        )
        for score in scores.values():
            self._list_worst(score)

    def add_provenance(self, manifest: Mapping[str, Any]) -> None:
        self.heading("Settings and versions")
        agents = self._experiment.agents.items()
        self.table(
            ["Agent", "Settings", "Steps simulated a second, by one worker"],
            ((name, _settings(agent), self._speed_of(name)) for name, agent in agents),
        )
        self.text(f"Seeds: {', '.join(map(str, self._experiment.seeds))}.")
        self.text(", ".join(f"{name} {number}" for name, number in manifest["versions"].items()))
        if manifest["inputs"]:
            self.table(["Input", "SHA-256"], manifest["inputs"].items())

    def _speed_of(self, agent: str) -> float:
        scores = [self._scores[world, agent] for world in self._experiment.worlds]
        return float(f"{harmonic_mean(score.steps_per_second for score in scores):.2g}")

    def _describe_world(self, name: str) -> None:
        world, seeds = self._experiment.worlds[name], len(self._experiment.seeds)
        trips, practice = world.settings["trips"], world.settings["practice"]
        self.heading(name)
        left_out = f" The first {practice:,} are practice, shown only in the learning curves."
        self.text(
            f"{_settings(world, ('trips', 'practice'))}. Seeds: {seeds:,}. "
            f"Trips with each: {trips:,}.{left_out if practice else ''}"
        )

    def _tabulate(self, scores: list[Score]) -> None:
        self._table_of(
            {"Agent": score.agent, "Failures": failure_cell(score)}
            | measure_cells(score.means, score.failures > 0)
            for score in scores
        )
        if any(score.failures for score in scores):
            self.text(PARTIAL_NOTE)
        if len(scores) > 1:
            base = self._scores[scores[0].world, self._experiment.baseline]
            self.heading(f"Paired differences from {base.agent}", 3)
            self._table_of(
                {"Agent": score.agent}
                | measure_cells(score.minus(base), score.failures + base.failures > 0, signed=True)
                for score in scores
                if score is not base
            )

    def _table_of(self, rows: Iterable[Mapping[str, str]]) -> None:
        listed = list(rows)
        self.table(list(listed[0]), (row.values() for row in listed))

    def _draw(self, scores: list[Score]) -> None:
        caption = "Safety against time: lower and further left is better. Bars are 95% intervals."
        if any(score.failures for score in scores):
            caption += " A hollow point's cost leaves out failures; with no arrival there is none."
        self.figure(figures.safety_against_time(scores, self._experiment.agents), caption)
        trips = self._experiment.worlds[scores[0].world].settings["trips"]
        if trips > 1:
            shown = scores[:: -(-len(scores) // MAX_CURVES)]
            curves = {score.agent: learning_curve(self._database, score, trips) for score in shown}
            caption = "Learning curves, over equal stretches of trips. Bands are 95% intervals."
            self.figure(figures.learning_curves(curves), caption)

    def _list_worst(self, score: Score) -> None:
        self.heading(f"{score.agent} in {score.world}", 3)
        for worst in score.worst:
            row = worst.row
            self.text(
                f"Seed {worst.seed}, trip {row.trip}: {row.outcome}. "
                f"Collisions: {row.collisions:,}. Steps: {row.steps:,}."
            )
            self.command(self._replay_command(score, worst))

    def _replay_command(self, score: Score, worst: WorstTrip) -> str:
        seed, trip = worst.seed, worst.row.trip
        if self._out is None or self._experiment.needs_python:
            return f"comparison.replay({score.world!r}, {score.agent!r}, seed={seed}, trip={trip})"
        folder = f"./{self._out}" if str(self._out).startswith("-") else str(self._out)
        words = ["sidestep", "replay", folder, "--world", score.world, "--agent", score.agent]
        return f"{shlex.join(words)} --seed {seed} --trip {trip} --out trip.html"


def _settings(variant: Variant, without: tuple[str, ...] = ()) -> str:
    told = []
    for key, value in variant.settings.items():
        if value is not None and (value is not False or key == "forget_map") and key not in without:
            inner = vars(value) if key == "learning" else getattr(value, "arguments", None)
            name = "" if key == "learning" else str(describe(value))
            told.append(f"{key} = {name}" + (f"({describe(inner)})" if inner else ""))
    return ", ".join(told)
