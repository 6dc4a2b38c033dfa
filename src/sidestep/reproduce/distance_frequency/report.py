"""The reproduction's HTML report, PNG figures and CSV data."""

from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.ticker import PercentFormatter

from sidestep.render.figures import new_figure, series_style
from sidestep.render.report import REPORT, FolderReport
from sidestep.reproduce.distance_frequency import mazes, pictures, study
from sidestep.reproduce.distance_frequency.claims import CLAIMS, LEMMA, SECOND_PATH, Share
from sidestep.reproduce.distance_frequency.timing import MAX_TRAINING_MOVES, Timing
from sidestep.reproduce.distance_frequency.travel import Travel

TIMED = {"method_seconds": "Distance-and-Frequency", "q_seconds": "Q-learning"}
FAILURE_HEADER = ("Size", "Mazes", "Wrongly unreachable", "Second path not shortest")
TRAVEL_HEADER = ("Size", "Walker", "Shortest", "Own walk", "Reached", "Found it", "With proof")


def size_name(size: study.Size) -> str:
    return f"{size[0]} x {size[1]}"


def failure_rows(results: study.Results) -> list[list[str]]:
    return [
        [size_name(size), f"{results.count(study.CLAIM_SHARES[size]):,}"]
        + [f"{share:.1%} ({low:.1%} to {high:.1%})" for share, low, high in shares]
        for size, shares in results.failures.items()
    ]


def travel_rows(results: study.Results) -> list[list[str]]:
    formats = ("s", ".1f", ",.1f", ".0%", ".0%", ",.1f")
    return [
        [size_name(size), *map(format, row, formats)]
        for size, rows in results.travel.items()
        for row in rows
    ]


def saving_sentence(results: study.Results) -> str:
    return (
        f"By equation 10, Distance-and-Frequency takes {results.saving:.2%} less CPU time than "
        f"Q-learning. The paper reports about {study.PAPER_SAVING:.0%} less."
    )


def refutations(results: study.Results) -> list[str]:
    """Each false claim, with how often it fails in the largest mazes."""
    size, shares = max(results.failures.items())
    where = f"of solvable {size_name(size)} mazes"
    return [
        "Lemma 2 claims that the goal is unreachable once the explorer repeats a move. That is "
        f"false: it gives up on a goal in reach in {shares[LEMMA].share:.0%} {where}.",
        "The paper claims that the second path, left after both loop removals, is the shortest. "
        f"That is false: a shorter one exists in {shares[SECOND_PATH].share:.0%} {where}.",
    ]


class DistanceFrequencyReport(FolderReport):
    def __init__(self, results: study.Results, folder: Path) -> None:
        super().__init__("Distance-and-Frequency, reproduced", folder)
        self._results = results
        self._paths: list[tuple[object, ...]] = []

    def write(self) -> None:
        results = self._results
        self.text(
            "H. S. Al-Dayaa and D. B. Megherbi, Fast Reinforcement Learning Techniques Using the "
            "Euclidean Distance and Agent State Occurrence Frequency, 2006. Random mazes are "
            f"solvable and {mazes.DENSITY:.0%} blocked, with a random start and goal."
        )
        for finding in (saving_sentence(results), *refutations(results)):
            self.finding(finding)
        options = f"--mazes {results.mazes} --seed {results.seed}"
        self.command(f"sidestep reproduce distance-frequency {options}")
        self._situations()
        self._speed()
        self._claims()
        self._travel()
        self.data_file("paths", ("figure", "panel", "move", "x", "y"), self._paths)
        self.save(self.folder / REPORT)

    def _panels(self, name: str, panels: list[pictures.LabelledPath], caption: str) -> None:
        self.figure_file(name, pictures.draw_panels(panels), caption)
        for panel in panels:
            self._paths += [(name, panel.title, i, *cell) for i, cell in enumerate(panel.path)]

    def _situations(self) -> None:
        self.heading("The paper's situations")
        self.text(
            "The mazes are ours, made to match the paper's descriptions. The last is rebuilt from "
            "the moves that section 4 lists. The dot is the start and the star is the goal."
        )
        self._panels(
            "distance-only",
            [pictures.distance_only(maze) for maze in (mazes.SCATTERED, mazes.DEAD_END)],
            "Like Figures 3 and 4: Distance-Only succeeds, and is stuck.",
        )
        for name, maze, stages, caption in (
            ("dead-end", mazes.DEAD_END, 2, "Like Figure 10: a dead end, which CLO omits."),
            ("infinite-circle", mazes.CIRCLE, 3, "Like Figure 11: an infinite circle, and LP."),
        ):
            panels = [pictures.distance_only(maze), *pictures.distance_frequency(maze)[:stages]]
            self._panels(name, panels, caption)
        self._panels(
            "unreachable",
            [pictures.lemma_2(mazes.WALLED_OFF), pictures.proven(mazes.WALLED_OFF)],
            "Figure 12. Lemma 2, the paper's rule, gives up at the first repeated move. It is "
            "right here, but has not seen the left of the maze, and so has proven nothing.",
        )

    def _speed(self) -> None:
        results = self._results
        self.heading("CPU time against Q-learning")
        self.text(
            "Distance-and-Frequency is timed over its first path and both loop removals. "
            "Q-learning (reward 1 at the goal, gamma 0.95, epsilon 0.1, learning rate 1) is told "
            f"when its greedy path is shortest, and stops then or after {MAX_TRAINING_MOVES:,} "
            f"moves. Each point is the median of {results.count(study.TIMING_SHARE)} mazes."
        )
        figure, (axes,) = new_figure(size=(7, 4))
        areas = list(results.timings)
        for index, (measure, name) in enumerate(TIMED.items()):
            style, fit = series_style(index), results.fit(measure)
            axes.plot(areas, results.medians(measure), "o", color=style["color"], label=name)
            axes.plot(areas, [fit.at(area) for area in areas], **style, label="A exp(Bx)")
        axes.set(xlabel="Area (cells)", ylabel="CPU time (s)", yscale="log")
        axes.legend(frameon=False, ncols=2)
        self.figure_file("cpu-time", figure, "Figures 13a and 13b, on a logarithmic scale.")

        fits = [(name, *results.fit(key), results.area_under(key)) for key, name in TIMED.items()]
        self.table(("Method", "A (s)", "B", "Area under A exp(Bx), equation 10"), fits)
        self.data_file("fits", ("method", "a", "b", "area"), fits)
        shortest = [
            [
                f"{fmean(getattr(one, key) for one in found):.0%}"
                for found in results.timings.values()
            ]
            for key in ("method_shortest", "q_shortest")
        ]
        moves = results.medians("method_moves"), results.medians("q_moves")
        self.table(
            ("Area", "D-and-F: moves", "Q-learning: moves", "D-and-F: shortest", "Q: shortest"),
            zip(areas, *moves, *shortest, strict=True),
        )
        every_maze = (one for found in results.timings.values() for one in found)
        self.data_file("cpu-time", Timing._fields, every_maze)

    def _claims(self) -> None:
        results = self._results
        self.heading("Two claims that do not hold")
        for refutation in refutations(results):
            self.text(refutation)
        self.text(
            "Shares of solvable mazes, with 95% Wilson intervals. For the second claim the "
            "explorer ignores Lemma 2 and walks on to the goal."
        )
        self.table(FAILURE_HEADER, failure_rows(results))
        figure, (axes,) = new_figure(size=(7, 4))
        names = list(map(size_name, results.failures))
        for claim, label in enumerate(FAILURE_HEADER[2:]):
            share, low, high = np.array([row[claim] for row in results.failures.values()]).T
            errors = np.abs([share - low, high - share])
            axes.errorbar(names, share, errors, marker="o", label=label, **series_style(claim))
        axes.set(xlabel="Maze size", ylabel="Share of solvable mazes")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(frameon=False)
        self.figure_file("claims", figure, "How often each claim fails as mazes grow.")
        rows = (
            (*size, results.count(study.CLAIM_SHARES[size]), claim, *share)
            for size, shares in results.failures.items()
            for claim, share in zip(CLAIMS, shares, strict=True)
        )
        header = ("width", "height", "mazes", "claim", *Share._fields)
        self.data_file("claims", header, rows)

        lemma, second = (results.counterexamples[claim] for claim in (LEMMA, SECOND_PATH))
        panels = [pictures.lemma_2(lemma), pictures.proven(lemma)]
        panels += [pictures.distance_frequency(second)[-1], pictures.proven(second)]
        self._panels(
            "counterexamples",
            panels,
            "The smallest counterexamples, from a search of every maze in order of area: "
            f"{lemma.blocked.size} cells for Lemma 2, {second.blocked.size} for the second path.",
        )

    def _travel(self) -> None:
        results = self._results
        self.heading("Each explorer's travel")
        counts = ", ".join(str(results.count(share)) for share in study.TRAVEL_SHARES.values())
        self.text(
            f"Mean moves over the same mazes ({counts} of each size in turn). Reached and Found it "
            "are the shares in which the explorer's own walk gave a route, and the shortest. With "
            "proof, each walks on until its route is proven shortest. Q-learning counts every "
            f"episode, up to {MAX_TRAINING_MOVES:,} moves; its route is the best through the cells "
            "that it has seen."
        )
        self.table(TRAVEL_HEADER, travel_rows(results))
        figure, all_axes = new_figure(1, len(results.travel), size=(12, 3), sharey=True)
        for axes, (size, rows) in zip(all_axes, results.travel.items(), strict=True):
            names = [row.explorer for row in rows]
            axes.barh(names, [row.moves_with_proof for row in rows], label="with proof")
            axes.barh(names, [row.own_moves for row in rows], height=0.4, label="own walk")
            axes.set(title=size_name(size), xlabel="Mean moves", xscale="log", xlim=(1, None))
        all_axes[0].invert_yaxis()
        all_axes[0].legend(frameon=False)
        self.figure_file("travel", figure, "Moves made, on a logarithmic scale.")
        every_row = ((*size, *row) for size, rows in results.travel.items() for row in rows)
        self.data_file("travel", ("width", "height", *Travel._fields), every_row)
