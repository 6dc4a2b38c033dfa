"""How long replays take to draw, and how large they are: `python benchmarks/replays.py DATA`."""

import argparse
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from timing import measure

import sidestep
from sidestep.core.replay import GridReplay
from sidestep.render import save_replay
from sidestep.world.generators import rooms


def record(world: sidestep.Map, movers: int, habit: str, max_steps: int) -> GridReplay:
    """A trip of the default agent from the first free cell to the last."""
    start, goal = (tuple(cell) for cell in np.argwhere(~world.blocked)[[0, -1], ::-1].tolist())
    simulation = sidestep.Simulation(world, movers, habit, max_steps=max_steps)
    return simulation.record(sidestep.Navigator(world.size, goal), (start, goal))[1]


def time_and_size(replay: GridReplay, path: Path) -> str:
    def save() -> int:
        save_replay(replay, path)
        return 1

    return f"{1 / measure(save, repeats=3).median:.2f} s, {path.stat().st_size / 1e6:.2f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds movingai/")
    maps = parser.parse_args().data / "movingai"
    large = sidestep.load_map(maps / "16room_000.map")
    cases = [
        (rooms(47, 31), 60, "errands"),
        (sidestep.load_map(maps / "den520d.map"), 500, "random"),
        (large, 500, "random"),
        (large, 40_000, "random"),
    ]
    print("| Map | Movers | Steps | GIF | PNG | HTML |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for world, movers, habit in cases:
            replay = record(world, movers, habit, max_steps=1000)
            paths = [Path(folder, f"trip.{suffix}") for suffix in ("gif", "png", "html")]
            files = [time_and_size(replay, path) for path in paths]
            name = "{} ({} x {})".format(world.name, *world.size)
            print(f"| {name} | {movers} | {len(replay.walk) - 1} | {' | '.join(files)} |")

    maze = sidestep.load_map(maps / "maze512-8-0.map")
    tracemalloc.start()
    replay = record(maze, 500, "random", max_steps=2000)
    held, steps = tracemalloc.get_traced_memory()[0], len(replay.walk) - 1
    print(f"\n{steps} recorded steps on {maze.name} among 500 movers hold {held / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
