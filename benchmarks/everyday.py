"""Small, ordinary scenes: a few guards in a room, or a few navigators that meet.

    python benchmarks/everyday.py

The map is known and every mover is in sight. Each scene gets a new navigator, so it has watched
nobody before. It uses only what release 0.2.0 has too, so it measures that as well.
"""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sidestep import Navigator
from sidestep.core.grid import MOVES, Cell

LIMIT = 200  # steps
Beat = list[Cell]  # a mover's cell at each step, over and over


class Scene(NamedTuple):
    walls: np.ndarray
    trips: list[tuple[Cell, Cell]]
    beats: list[Beat]


def two_rooms(rng: np.random.Generator, trips: int = 1) -> Scene:
    """A wall with one or two doors parts the starts from the goals. Trips go each way in turn."""
    width, height = rng.integers((9, 5), (15, 10)).tolist()
    walls = np.zeros((height, width), bool)
    walls[:, width // 2] = True
    walls[rng.integers(height, size=2), width // 2] = False
    west, east = ([(x, y) for y in rng.permutation(height).tolist()] for x in (0, width - 1))
    ends = [(west[n], east[n]) if n % 2 == 0 else (east[n], west[n]) for n in range(trips)]
    return Scene(walls, ends, [])


def guarded(rng: np.random.Generator, shape: Callable[[Beat], Beat]) -> Scene:
    """A guard on each side of the wall. `shape` makes its beat from a line that runs down."""
    scene = two_rooms(rng)
    height, width = scene.walls.shape
    for x in rng.integers((1, width // 2 + 1), (width // 2 - 1, width - 2)).tolist():
        length = int(rng.integers(3, min(height, 6) + 1))
        top = int(rng.integers(height - length + 1))
        beat = shape([(x, y) for y in range(top, top + length)])
        phase = int(rng.integers(len(beat)))
        scene.beats.append(beat[phase:] + beat[:phase])
    return scene


def to_and_fro(line: Beat, steps_per_cell: int = 1, pause: int = 0) -> Beat:
    there, back = line[:-1] + line[-1:] * pause, line[:0:-1] + line[:1] * pause
    return [cell for cell in there + back for _ in range(steps_per_cell)]


def hallway(rng: np.random.Generator) -> Scene:
    length, width = rng.integers((9, 2), (20, 5)).tolist()
    ends = (0, width // 2), (length - 1, width // 2)
    return Scene(np.zeros((width, length), bool), [ends, ends[::-1]], [])


def guarded_door(rng: np.random.Generator) -> Scene:
    """The only door opens onto the beat of a guard who walks at half speed."""
    walls, door = np.zeros((9, 11), bool), int(rng.integers(2, 7))
    walls[:, 5], walls[door, 5] = True, False
    top, bottom = door - int(rng.integers(1, 3)), door + int(rng.integers(1, 3))
    beat = to_and_fro([(6, y) for y in range(top, bottom + 1)], 2)
    phase, (west, east) = int(rng.integers(len(beat))), rng.integers(9, size=2).tolist()
    return Scene(walls, [((0, west), (10, east))], [beat[phase:] + beat[:phase]])


def guarded_passage(rng: np.random.Generator) -> Scene:
    """A guard paces a passage one cell wide. The only way past is to wait in its bay."""
    length, first = int(rng.integers(12, 17)), int(rng.integers(2, 4))
    walls = np.array([[True], [False]]).repeat(length, axis=1)
    walls[0, first + int(rng.integers(2, 4))] = False
    beat = to_and_fro([(x, 1) for x in range(first, length - 3)])
    phase = int(rng.integers(len(beat)))
    return Scene(walls, [((0, 1), (length - 1, 1))], [beat[phase:] + beat[:phase]])


FAMILIES = {
    "Two parked": lambda rng: guarded(rng, lambda line: line[1:2]),
    "Two pacing": lambda rng: guarded(rng, to_and_fro),
    "Two at half speed": lambda rng: guarded(rng, lambda line: to_and_fro(line, 2)),
    "Two that pause to turn": lambda rng: guarded(rng, lambda line: to_and_fro(line, pause=2)),
    "Two on rounds": lambda rng: guarded(
        rng, lambda line: line + [(x + 1, y) for x, y in line[::-1]]
    ),
    "A slow guard at the only door": guarded_door,
    "A guard in a passage with a bay": guarded_passage,
    "Two navigators in a hallway": hallway,
    "Two navigators, two rooms": lambda rng: two_rooms(rng, 2),
    "Four navigators, two rooms": lambda rng: two_rooms(rng, 4),
}


def meet(one: tuple[Cell, Cell], other: tuple[Cell, Cell]) -> bool:
    """Whether two moves, each from a cell to a cell, end together or exchange cells."""
    return one[1] == other[1] or one == other[::-1]


def clairvoyant_steps(scene: Scene, trip: tuple[Cell, Cell], moves: int) -> int:
    """For one that knows the guards' future. Other navigators are left out."""
    free, reached = {(x, y) for y, x in np.argwhere(~scene.walls).tolist()}, {trip[0]}
    for step in range(LIMIT):
        if trip[1] in reached:
            return step
        guards = [(beat[step % len(beat)], beat[(step + 1) % len(beat)]) for beat in scene.beats]
        reached = {
            (x + dx, y + dy)
            for x, y in reached
            for dx, dy in MOVES[: moves + 1]
            if {(x + dx, y), (x, y + dy), (x + dx, y + dy)} <= free
            and not any(meet(((x, y), (x + dx, y + dy)), guard) for guard in guards)
        }
    return LIMIT


def play(scene: Scene, make: Callable[..., Navigator], moves: int) -> tuple[int, bool]:
    """The steps until all have arrived, and whether any collided. A collision stops everyone."""
    navigators = {n: make(scene.walls, goal, moves, n) for n, (_, goal) in enumerate(scene.trips)}
    cells, clock, has_collided = {n: start for n, (start, _) in enumerate(scene.trips)}, 0, False
    for step in range(LIMIT):
        if not cells:
            return step, has_collided
        ways = {
            f"guard {n}": (beat[clock % len(beat)], beat[(clock + 1) % len(beat)])
            for n, beat in enumerate(scene.beats)
        }
        now = {name: way[0] for name, way in ways.items()} | cells
        for n, (x, y) in cells.items():
            others = {name: cell for name, cell in now.items() if name != n}
            dx, dy = navigators[n].act((x, y), movers=others)
            ways[n] = (x, y), (x + dx, y + dy)
        if any(meet(ways[n], way) for n in cells for name, way in ways.items() if name != n):
            has_collided = True
        else:
            cells, clock = (
                {n: ways[n][1] for n in cells if ways[n][1] != scene.trips[n][1]},
                clock + 1,
            )
    return LIMIT, has_collided


def score(
    family: str, scenes: int, moves: int = 4, make: Callable[..., Navigator] = Navigator
) -> str:
    """Steps over the clairvoyant's, then the shares that dithered and that collided."""
    rows = []
    for seed in range(scenes):
        scene = FAMILIES[family](np.random.default_rng(seed))
        if (best := max(clairvoyant_steps(scene, trip, moves) for trip in scene.trips)) < LIMIT:
            rows.append((*play(scene, make, moves), best))
    steps, collided, best = np.array(rows).T
    return f"{steps.sum() / best.sum():.2f}, {np.mean(steps > 2 * best):.0%}, {collided.mean():.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scenes", type=int, default=100)
    scenes = parser.parse_args().scenes
    print("| Scene | 4 moves | 8 moves |\n| --- | --- | --- |")
    for family in FAMILIES:
        print(f"| {family} | {score(family, scenes)} | {score(family, scenes, 8)} |", flush=True)


if __name__ == "__main__":
    main()
