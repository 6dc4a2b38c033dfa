"""Exploring public maps, and micromouse scores: `python benchmarks/mazes.py DATA`."""

import shlex
import sys
import time
from pathlib import Path
from statistics import fmean

import sidestep
from sidestep.formats.movingai import load_scenario
from sidestep.mazes.mouse.contest import Rules, attempt, load_maze, maze_files

FLOOD_FILL = Path(__file__).parents[1] / "examples" / "flood_fill_mouse.py"
MICE = {
    "Flood fill": Rules(shlex.join([sys.executable, str(FLOOD_FILL), "{goals}"]), timeout=300),
    "Sidestep": Rules(),
    "Sidestep, `--diagonals`": Rules(diagonals=True),
}
MAPS = ("den312d", "Berlin_0_256", "16room_000", "random512-25-0", "maze512-8-0")
PROBLEMS = 5


def print_header(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n" + "| --- " * len(names) + "|")


def print_row(name: str, *values: str) -> None:
    print(f"| {name} | {' | '.join(values)} |", flush=True)


def explore_mazes(mazes: list[sidestep.Map]) -> None:
    print_header("Walker", "Proven shortest", "Route", "Own walk", "With proof")
    for name in ("replan", "distance-frequency", "distance", "q-learning"):
        results = [sidestep.explore(maze, explorer=name) for maze in mazes]
        moves = [(one.route_moves, one.travel - one.proof_travel, one.travel) for one in results]
        proven = sum(one.proven_shortest for one in results)
        means = (f"{fmean(column):,.0f}" for column in zip(*moves, strict=True))
        print_row(f"`{name}`", f"{proven} of {len(mazes)}", *means)


def explore_maps(folder: Path) -> None:
    print_header("Map", "Route", "Own walk", "With proof", "CPU seconds")
    for name in MAPS:
        world = sidestep.load_map(folder / f"{name}.map")
        problems = load_scenario(folder / f"{name}.map.scen", world)
        spacing, began = len(problems) // PROBLEMS, time.process_time()
        sample = problems[spacing // 2 :: spacing]
        results = [sidestep.explore(world, problem.start, problem.goal) for problem in sample]
        seconds = (time.process_time() - began) / len(results)
        moves = [(one.route_moves, one.travel - one.proof_travel, one.travel) for one in results]
        means = (f"{fmean(column):,.0f}" for column in zip(*moves, strict=True))
        print_row(f"{name}, {world.size[0]} x {world.size[1]}", *means, f"{seconds:.3f}")


def score_mice(mazes: list[sidestep.Map]) -> None:
    print_header("Mouse", "Solved", "Crashes", "Score", "Moves", "Turns", "Beats flood fill in")
    attempts = {name: [attempt(maze, rules) for maze in mazes] for name, rules in MICE.items()}
    for name, found in attempts.items():
        solved, crashes = sum(not one.failure for one in found), sum(one.crashes for one in found)
        columns = zip(*((one.score, one.moves, one.turns) for one in found), strict=True)
        wins = sum(a.score < b.score for a, b in zip(found, attempts["Flood fill"], strict=True))
        means = (f"{fmean(column):.1f}" for column in columns)
        print_row(name, f"{solved} of {len(mazes)}", str(crashes), *means, str(wins))


if __name__ == "__main__":
    data = Path(sys.argv[1])
    every_maze = map(load_maze, maze_files([data / "micromouse"]))
    solvable = [maze for maze in every_maze if sidestep.explore(maze).route]
    explore_mazes(solvable)
    explore_maps(data / "movingai")
    score_mice(solvable)
