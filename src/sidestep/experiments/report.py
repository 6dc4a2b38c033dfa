"""An experiment's HTML report."""

import math
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import harmonic_mean
from typing import Any

from sidestep.experiments import figures, findings, throughput
from sidestep.experiments.database import Database
from sidestep.experiments.experiment import Experiment
from sidestep.experiments.scores import Score, learning_curve
from sidestep.experiments.settings import (
    AGENT_SETTINGS,
    WORLD_SETTINGS,
    Variant,
    defaults_of,
    parts_of,
)
from sidestep.experiments.statistics import MEASURES
from sidestep.experiments.sweep import describe
from sidestep.experiments.tables import Scores
from sidestep.experiments.wording import (
    bound_notes,
    estimate_text,
    failure_cell,
    footnotes,
    measure_cells,
)
from sidestep.render.report import Marked, Report
from sidestep.render.style import COLOURS

# A larger sweep has all its figures in the CSV files, and all its tables here.
MAX_DRAWN_WORLDS, MAX_DRAWN_AGENTS = 12, 40
LONGEST_STEM = 30  # characters of a file's name that come from the world, or from the agent

METHOD = (
    "With each seed, every agent starts afresh and makes the same trips, among movers that start "
    "alike. Each figure is a mean over the seeds, with its 95% confidence interval in brackets: "
    "Student's t, with one observation for each seed, and no correction for the number of "
    "comparisons. No interval is shown where there is one seed, or where all seeds agree, which "
    "does not prove that another would.",
    "A trip that timed out or ended unreachable is a failure. Cost over shortest is the time "
    "taken, over the least possible with the map known and no movers; it exists only for trips "
    "that arrived. Efficiency is its inverse, and 0 for a failure. Every other figure counts "
    "failures too, but for steps over the clairvoyant's, which is over trips with no collision.",
    "Where the movers ignore the agent, each trip is also solved by a search that knows the map "
    "and every mover's future. No trip without a collision is shorter than this clairvoyant's. If "
    "it finds no way in time, or walls leave none, the trip is impossible, and is counted apart.",
)
MARKS = (
    "The best value of each column is bold. A difference is marked \N{CHECK MARK} (better) or "
    "\N{BALLOT X} (worse) if it has an interval that excludes zero. Cost and steps are not "
    "marked for an agent with failures, which can flatter them."
)


class ExperimentReport(Report):
    def __init__(
        self, experiment: Experiment, scores: Scores, database: Database, out: Path | None
    ) -> None:
        """`out` is the folder that replay commands name, or None if it does not last."""
        super().__init__(experiment.title)
        self._experiment, self._scores = experiment, scores
        self._database, self._out = database, out
        self._worlds = [
            [scores[world, agent] for agent in experiment.agents] for world in experiment.worlds
        ]
        self._replay_stems: set[str] = set()

    def write(self, manifest: Mapping[str, Any], other_software: str | None) -> None:
        """`other_software` is what made the trips, unless that is what writes this report."""
        for key in findings.headlines(self._worlds):
            self.finding(findings.overall_finding(self._worlds, key))
        for caution in findings.cautions(self._worlds):
            self.finding(caution)
        self._draw_fleets()
        if len(self._worlds) > 1:
            self._tabulate_worlds(findings.headlines(self._worlds)[0])
        if other_software:
            self.text(
                f"These trips were made by {other_software}. One that goes otherwise now cannot "
                "be replayed."
            )
        self._draw_safety_against_time()
        self.text(MARKS)
        for index, scores in enumerate(self._worlds):
            self._describe_world(scores)
            self._tabulate(scores)
            self._tabulate_differences(scores)
            self._offer_two_fleets(scores)
            if index < MAX_DRAWN_WORLDS:
                self._draw_learning_curves(scores[:MAX_DRAWN_AGENTS])
        self.heading("Method")
        for paragraph in METHOD:
            self.text(paragraph)
        self._list_worst_trips()
        self._add_provenance(manifest)

    def _list_worst_trips(self) -> None:
        self.heading("The worst trips")
        self.text(
            "Failures rank first, then collisions, then cost. Each command makes the earlier "
            "trips again, so that the agent knows what it knew then. Name a second agent to watch "
            "it on the same trip. Paths start from where the experiment was run."
        )
        for score in self._scores.values():
            self._list_worst(score)

    def _add_provenance(self, manifest: Mapping[str, Any]) -> None:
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

    def _describe_world(self, scores: Sequence[Score]) -> None:
        name = scores[0].world
        world, seeds = self._experiment.worlds[name], len(self._experiment.seeds)
        trips, practice = world.settings["trips"], world.settings["practice"]
        self.heading(name)
        each = " for every agent of the fleet" if world.settings["fleet"] else ""
        left_out = f" The first {practice:,} are practice, shown only in the learning curves."
        self.text(
            f"{_settings(world, ('trips', 'practice'))}. Seeds: {seeds:,}. "
            f"Trips with each: {trips:,}{each}.{left_out if practice else ''}"
        )
        for key in findings.headlines([scores]) if len(self._worlds) > 1 else ():
            self.text(findings.world_finding(scores, key))
        for note in bound_notes(scores):
            self.text(note)

    def _tabulate_worlds(self, key: str) -> None:
        rows = (
            [scores[0].world, *(estimate_text(score.means[key], key) for score in scores)]
            for scores in self._worlds
        )
        self.table([MEASURES[key].label, *self._experiment.agents], rows)

    def _tabulate(self, scores: Sequence[Score]) -> None:
        best = {
            (one.agent, key) for key in scores[0].means for one in findings.leaders(scores, key)
        }
        rows = []
        for score in scores:
            cells = measure_cells(score.means, [score])
            clean, *others = (
                Marked(text, "best") if (score.agent, key) in best else text
                for key, text in cells.items()
            )
            rows.append([score.agent, clean, failure_cell(score), *others])
        first, *labels = (MEASURES[key].label for key in cells)
        self.table(["Agent", first, "Failures", *labels], rows)
        for note in footnotes(scores):
            self.text(note)

    def _tabulate_differences(self, scores: Sequence[Score]) -> None:
        base = self._scores[scores[0].world, self._experiment.baseline]
        if rows := {one.agent: _difference_cells(one, base) for one in scores if one is not base}:
            self.heading(f"Paired differences from {base.agent}", 3)
            labels = [MEASURES[key].label for key in next(iter(rows.values()))]
            self.table(["Agent", *labels], ([name, *row.values()] for name, row in rows.items()))

    def _draw_fleets(self) -> None:
        for key in throughput.LABELS:
            worlds = [one[:MAX_DRAWN_AGENTS] for one in self._worlds if key in one[0].means]
            if drawn := worlds[:MAX_DRAWN_WORLDS]:
                figure = throughput.against_fleet_size(drawn, self._experiment.worlds, key)
                better = "higher" if MEASURES[key].higher_is_better else "lower"
                caption = f"{MEASURES[key].label}: {better} is better. Bars are 95% intervals."
                self.figure(figure, caption)

    def _draw_safety_against_time(self) -> None:
        drawn = [scores[:MAX_DRAWN_AGENTS] for scores in self._worlds[:MAX_DRAWN_WORLDS]]
        caption = "Safety against time: higher and further left is better. Bars are 95% intervals."
        if any(score.failures for scores in drawn for score in scores):
            caption += " A hollow point's cost leaves out failures; with no arrival there is none."
        if drawn:
            self.figure(figures.safety_against_time(drawn, self._experiment.agents), caption)
        for what, count, most in (
            ("worlds", len(self._experiment.worlds), MAX_DRAWN_WORLDS),
            ("agents", len(self._experiment.agents), MAX_DRAWN_AGENTS),
        ):
            if count > most:
                self.text(f"Figures show the first {most} of {count:,} {what}. Tables hold all.")

    def _draw_learning_curves(self, scores: Sequence[Score]) -> None:
        """In as many figures as give each curve a colour of its own."""
        trips = self._experiment.worlds[scores[0].world].trip_count
        each = math.ceil(len(scores) / math.ceil(len(scores) / len(COLOURS)))
        for first in range(0, len(scores), each) if trips > 1 else ():
            shown = scores[first : first + each]
            curves = {score.agent: learning_curve(self._database, score, trips) for score in shown}
            which = f" of agents {first + 1} to {first + len(shown)}" if each < len(scores) else ""
            self.figure(
                figures.learning_curves(curves),
                f"Learning curves{which}, over equal stretches of trips. Bands are 95% intervals.",
            )

    def _list_worst(self, score: Score) -> None:
        self.heading(f"{score.agent} in {score.world}", 3)
        for worst in score.worst:
            row = worst.row
            self.text(
                f"Seed {worst.seed}, trip {row.trip}: {row.outcome}. "
                f"Collisions: {row.collisions:,}. Steps: {row.steps:,}."
            )
            self.command(self._replay_command(score.world, [score.agent], worst.seed, row.trip))

    def _offer_two_fleets(self, scores: Sequence[Score]) -> None:
        """A replay runs until its trip ends, so the last trip shows nearly the whole run."""
        name, world = scores[0].world, self._experiment.worlds[scores[0].world]
        if world.settings["fleet"] and len(scores) > 1:
            rival = next(one.agent for one in scores if one.agent != self._experiment.baseline)
            agents, seed = [self._experiment.baseline, rival], self._experiment.seeds[0]
            self.text("To watch two of these fleets side by side:")
            self.command(self._replay_command(name, agents, seed, world.trip_count - 1))

    def _replay_command(self, world: str, agents: list[str], seed: int, trip: int) -> str:
        if self._out is None or self._experiment.needs_python:
            names = ", ".join(map(repr, [world, *agents]))
            return f"comparison.replay({names}, seed={seed}, trip={trip})"
        folder = f"./{self._out}" if str(self._out).startswith("-") else str(self._out)
        words = ["sidestep", "replay", folder, "--world", world]
        words += [word for agent in agents for word in ("--agent", agent)]
        words += ["--seed", str(seed), "--trip", str(trip)]
        return shlex.join([*words, "--out", self._replay_name([world, *agents], seed, trip)])

    def _replay_name(self, parts: list[str], seed: int, trip: int) -> str:
        """A file's name that no other command of this report writes to, on any system."""
        names = (re.sub(r"\W+", "-", name)[:LONGEST_STEM] for name in parts)
        stem = f"{'-'.join(names)}-seed-{seed}-trip-{trip}".lstrip("-").lower()
        if stem in self._replay_stems:
            stem += f"-{len(self._replay_stems)}"
        self._replay_stems.add(stem)
        return f"{stem}.html"


def _difference_cells(score: Score, base: Score) -> dict[str, str | Marked]:
    differences, has_failures = score.minus(base), score.failures + base.failures > 0
    cells: dict[str, str | Marked] = {**measure_cells(differences, [score, base], signed=True)}
    for key, text in cells.items():
        is_fair = not (has_failures and key in findings.FLATTERED_BY_FAILURE)
        if is_fair and differences[key].excludes_zero:
            is_gain = findings.is_gain(differences[key], key)
            cells[key] = Marked(str(text), "better" if is_gain else "worse")
    return cells


def _settings(variant: Variant, without: tuple[str, ...] = ()) -> str:
    """All but those that are off by default, and were left so."""
    told, defaults = [], defaults_of(WORLD_SETTINGS | AGENT_SETTINGS)
    for key, value in variant.settings.items():
        is_left_off = value is None or (value is False and defaults[key] is False)
        if not is_left_off and key not in without:
            parts = parts_of(value)
            name = "" if parts and key in ("learning", "costs") else str(describe(value))
            if key in ("movers", "scripts") and isinstance(value, list):
                name = f"{len(value):,}" + " placed" * (key == "movers")
            told.append(f"{key} = {name}" + (f"({describe(parts)})" if parts else ""))
    return ", ".join(told)
