"""What each of the robot's mechanisms is worth: `python benchmarks/robot_ablations.py DATA`.

Each is switched off in turn, in a scene of `robot_scenes.py` or a world of `robot_laser.py`.
"""

import argparse
import functools
import math
import statistics
from pathlib import Path
from typing import Any
from unittest.mock import patch

import robot_laser
import robot_scenes

from sidestep.robot.constants import WEIGHTS


def stub(name: str, result: Any = None) -> Any:
    return patch(f"sidestep.robot.{name}", lambda *_: result)


ABLATIONS = {  # how to switch it off, where, and for how many trips
    "base": (stub("control.controller.learn_base"), "posts-late", 8),
    "specks": (stub("sensor.drop_specks"), "posts-late", 8),
    "corners": (stub("control.speed_limits.corner_speed", (math.inf, 0)), "corner", 24),
    "returns": (stub("control.controller.near_returns", 0), "corner", 24),
    "backing-out": (stub("planning.encounter.Encounter._retreat"), "back-out", 2),
    "keeping-right": (patch.dict(WEIGHTS, keeping_right=0.0), "squeeze", 3),
}


def trial(data: Path, seed: int, world: str, count: int) -> str:
    if world in robot_scenes.SCENES:
        scene = robot_scenes.SCENES[world][0]
        good, seconds, _ = zip(*map(scene, range(seed, seed + count)), strict=True)
        return f"{sum(good)} of {count}, in {statistics.mean(seconds):.0f} s"
    setup, draw = robot_laser.rows(data, count, seed)[world]
    result = robot_laser.score(list(draw(setup)), setup, seed)
    return f"{count * result['clean']:.0f} of {count}, in {result['mean_seconds']:.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds crowds/ and ros/")
    parser.add_argument("mechanisms", nargs="*", default=list(ABLATIONS), help=", ".join(ABLATIONS))
    parser.add_argument("--seed", type=int, default=50)
    options = parser.parse_args()
    run = functools.partial(trial, options.data, options.seed)
    run_whole = functools.cache(run)
    print("| Mechanism | Where | With it | Without |\n" + "| --- " * 4 + "|")
    for name in options.mechanisms:
        switched_off, world, count = ABLATIONS[name]
        whole = run_whole(world, count)
        with switched_off:
            print(f"| {name} | {world} | {whole} | {run(world, count)} |", flush=True)


if __name__ == "__main__":
    main()
