"""The TF tree, and poses in a plane."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from sidestep.core.errors import SidestepError
from sidestep.jit.kernels import Array
from sidestep.robot.inputs import Pose
from sidestep.robot.localising.course import Frame

MAP_FRAME = "map"
ORIGIN: Pose = (0.0, 0.0, 0.0)
LIFETIME = 5.0  # s for which a moving transform is trusted. Localisers repeat theirs at each scan


class Link(NamedTuple):
    parent: str
    transform: Any  # a geometry_msgs/Transform
    received: float  # infinite if it is static


class Frames:
    """The latest transform from each frame to its parent.

    That is all that a scanner's mount and a localiser's correction need, so no history is kept.
    """

    def __init__(self) -> None:
        self._links: dict[str, Link] = {}

    def add(self, stamped: Any, received: float) -> None:
        """Take a `TransformStamped`."""
        link = Link(frame_of(stamped), stamped.transform, received)
        self._links[stamped.child_frame_id.lstrip("/")] = link

    def detach(self, frame: str) -> None:
        """Forget where a frame lies in its parent, unless that is static."""
        if frame in self._links and self._links[frame].received < math.inf:
            del self._links[frame]

    def parent_of(self, frame: str, now: float) -> str | None:
        """None if it has none, or that transform has ceased."""
        link = self._links.get(frame)
        return link.parent if link and now - link.received <= LIFETIME else None

    def lineage(self, frame: str) -> list[str]:
        """A frame, its parent, and so on up to the root."""
        frames = [frame]
        while (link := self._links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames

    def lookup(self, frame: str, within: str, now: float) -> Array:
        """The 4 x 4 matrix of one frame's pose within another."""
        inner, outer = self.lineage(frame), self.lineage(within)
        if inner[-1] != outer[-1]:
            raise SidestepError(f"TF does not join the frame {frame!r} to {within!r}")
        matrix = self._chain([name for name in inner if name not in outer], now)
        return np.linalg.solve(
            self._chain([name for name in outer if name not in inner], now), matrix
        )

    def pose(self, frame: str, within: str, now: float) -> Pose:
        return flattened(self.lookup(frame, within, now))

    def _chain(self, frames: list[str], now: float) -> Array:
        matrix = np.eye(4)
        for frame in frames:
            parent, transform, received = self._links[frame]
            about = f"TF's transform from {parent!r} to {frame!r}"
            if now - received > LIFETIME:
                raise SidestepError(f"{about} has not come for {LIFETIME:g} s")
            shift, turn, step = transform.translation, transform.rotation, np.eye(4)
            step[:3, 3], quaternion = (shift.x, shift.y, shift.z), (turn.x, turn.y, turn.z, turn.w)
            if not (np.isfinite(step).all() and 0 < math.hypot(*quaternion) < math.inf):
                raise SidestepError(f"{about} is not a valid one")
            step[:3, :3] = Rotation.from_quat(quaternion).as_matrix()
            matrix = step @ matrix
        return matrix


def flattened(matrix: Array) -> Pose:
    """The `(x, y, yaw)` of a 4 x 4 pose, seen from above."""
    return float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0])


def compose(frame: Pose, pose: Pose) -> Pose:
    """A pose that is given in a frame, in the terms of that frame's own pose."""
    return Frame.of(frame).after(Frame.of(pose)).pose


def invert(pose: Pose) -> Pose:
    return Frame.of(pose).step_to(Frame.of(ORIGIN)).pose


def separation(one: Pose, other: Pose) -> tuple[float, float]:
    """The metres and the radians between two poses."""
    return math.dist(one[:2], other[:2]), abs(math.remainder(one[2] - other[2], math.tau))


def frame_of(message: Any) -> str:
    return str(message.header.frame_id.lstrip("/"))


def stamp_of(message: Any) -> float:
    return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)
