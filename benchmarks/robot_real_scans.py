"""What the robot makes of real scans: `python benchmarks/robot_real_scans.py FILE.bag OUT.png`.

The bag is demo_stationary_simple_environment.bag, from Angus Leigh's leg_tracker on GitHub: a
scanner that stands still while people walk by. Reading it takes `pip install rosbags`.

With a scanner that stands still, the true walls are known without the robot: they are where a beam
ends in most scans. Any other wall on its map was left by a walker.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from rosbags.highlevel import AnyReader
from scipy.spatial import KDTree

import sidestep

POSE = (0.0, 0.0, 0.0)
LASTING = 0.2  # the share of scans in which a beam must end at one range, for that to be a wall
ON_A_WALL, ON_A_TRACK = 0.25, 0.5  # m
PICTURES = 6


def read(path: Path) -> list[tuple[float, sidestep.Scan]]:
    scans = []
    with AnyReader([path]) as bag:
        topics = [connection for connection in bag.connections if connection.topic == "/scan"]
        for connection, stamp, raw in bag.messages(topics):
            message = bag.deserialize(raw, connection.msgtype)
            angles = message.angle_min, message.angle_increment
            limits = message.range_max, message.range_min
            scans.append((stamp / 1e9, sidestep.Scan(message.ranges, *angles, *limits)))
    return scans


def true_walls(scans: list[sidestep.Scan]) -> KDTree:
    places = [np.unique(np.rint(scan.points(POSE) / 0.1), axis=0) for scan in scans]
    cells, counts = np.unique(np.vstack(places), axis=0, return_counts=True)
    return KDTree(0.1 * cells[counts > LASTING * len(scans)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bag", type=Path)
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()
    scans, robot = read(options.bag), sidestep.Robot(POSE[:2], dt=0.1)
    walls, figure = true_walls([scan for _, scan in scans]), Figure((12, 10), layout="tight")
    panels = dict(
        zip(
            np.linspace(100, len(scans) - 1, PICTURES, dtype=int),
            figure.subplots(2, 3).flat,
            strict=True,
        )
    )
    covered, stray, tracks = [], [], []
    for number, (time, scan) in enumerate(scans):
        robot.act(POSE, scan=scan, time=time)
        points, people, world = scan.points(POSE), robot.forecast[:, 0, :2], robot.map
        mapped = np.argwhere(world.walls[::-1])[:, ::-1] + 0.5
        mapped = mapped * world.resolution + world.origin[:2]
        walkers = points[walls.query(points)[0] > ON_A_WALL]
        gaps = np.linalg.norm(walkers[:, None] - people, axis=2).min(axis=1, initial=np.inf)
        covered += (gaps < ON_A_TRACK).tolist()
        stray.append(np.sum(walls.query(mapped)[0] > ON_A_WALL))
        tracks.append(people)
        if number in panels:
            panel = panels[number]
            panel.plot(*np.vstack(tracks[-60:]).T, ".", color="orange", markersize=2)
            panel.plot(*mapped.T, "ks", markersize=2)
            panel.plot(*points.T, "m.", markersize=1)
            panel.plot(*people.T, "o", fillstyle="none", markersize=14)
            panel.set(aspect=1, xlim=(-0.5, 6), ylim=(-6, 6), title=f"{time - scans[0][0]:.0f} s")
    figure.savefig(options.picture, dpi=80)
    print(f"Returns from walkers that lie on a track: {np.mean(covered):.1%}")
    print(
        f"Tracks that lie on a wall: {np.mean(walls.query(np.vstack(tracks))[0] < ON_A_WALL):.1%}"
    )
    print(
        f"Wall cells away from true walls: {np.mean(stray):.1f} on average, {stray[-1]} at the end"
    )


if __name__ == "__main__":
    main()
