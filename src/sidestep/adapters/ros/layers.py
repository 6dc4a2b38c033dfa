"""The given map and masks, from files or from topics."""

import cmath
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sidestep.adapters.ros.frames import MAP_FRAME, compose, frame_of, invert, separation
from sidestep.adapters.ros.settings import NodeSettings
from sidestep.core.map import Map, cell_size_of
from sidestep.formats.maps import load_map
from sidestep.formats.ros import from_occupancy_grid, load_mask
from sidestep.robot.inputs import Pose
from sidestep.robot.robot import Robot
from sidestep.robot.speed_mask import SpeedMask, load_speed_mask

TOPICS = {"map": "map", "keep_out": "keepout_filter_mask", "speed_mask": "speed_filter_mask"}
MOST_SHIFT = 0.05  # m by which a layer may lag its frame. Moving it costs a new route


class Layer(NamedTuple):
    grid: Map | SpeedMask
    frame: str


class Layers:
    """Layers are named as in `TOPICS`. One that comes from a file takes no messages."""

    def __init__(self, settings: NodeSettings) -> None:
        self._scale: dict[str, Any] = {
            "base": settings.speed_mask_base,
            "multiplier": settings.speed_mask_multiplier,
            "percent": settings.speed_mask_percent,
        }
        self._layers: dict[str, Layer] = {}
        if settings.map is not None:
            self._layers["map"] = Layer(load_map(settings.map), MAP_FRAME)
        if settings.keep_out is not None:
            self._layers["keep_out"] = Layer(load_mask(settings.keep_out), MAP_FRAME)
        if settings.speed_mask is not None:
            mask = load_speed_mask(settings.speed_mask, **self._scale)
            self._layers["speed_mask"] = Layer(mask, MAP_FRAME)
        self.topics = {name: topic for name, topic in TOPICS.items() if name not in self._layers}
        self._map: Map | None = None  # as the robot has it
        self._placed: dict[str, Pose] = {}  # where each layer's frame was last put

    def __len__(self) -> int:
        return len(self._layers)

    def on_grid(self, name: str, message: Any) -> None:
        """Take an `OccupancyGrid`. As in Nav2, its unknown cells may be entered."""
        grid: Map | SpeedMask = from_occupancy_grid(message, block_unknown=False)
        if name == "speed_mask":
            values = np.reshape(message.data, (message.info.height, message.info.width))[::-1]
            grid = SpeedMask(values, message.info.resolution, grid.origin, **self._scale)
        self._layers[name] = Layer(grid, frame_of(message) or MAP_FRAME)
        self._placed.pop(name, None)

    def place(self, robot: Robot, locate: Callable[[str], Pose]) -> None:
        """Hand the layers to a robot, if they are new or have moved. `locate` places a frame."""
        frames = {name: locate(layer.frame) for name, layer in self._layers.items()}
        if not any(
            _has_moved(self._placed.get(name), at, robot.pose) for name, at in frames.items()
        ):
            return
        grids: dict[str, Any] = {
            name: replace(grid, origin=compose(frames[name], grid.origin))
            for name, (grid, _) in self._layers.items()
        }
        world = _lined_up(grids["map"], self._map) if "map" in grids else None
        robot.set_map(world, grids.get("keep_out"))
        robot.set_speed_mask(grids.get("speed_mask"))
        self._placed, self._map = frames, world


def _lined_up(world: Map, last: Map | None) -> Map:
    """Shifted so that its cells lie on the last map's, if that is near, and the route is kept.

    A SLAM package moves its map's origin by any fraction of a cell as the map grows.
    """
    (x, y, yaw), size = world.origin, cell_size_of(world)
    if last is None or (size, yaw) != (last.resolution, last.origin[2]):
        return world
    corner, side = complex(*last.origin[:2]), cmath.rect(size, yaw)
    cells = (complex(x, y) - corner) / side
    corner += side * complex(round(cells.real), round(cells.imag))
    is_near = abs(corner - complex(x, y)) < MOST_SHIFT
    return replace(world, origin=(corner.real, corner.imag, yaw)) if is_near else world


def _has_moved(before: Pose | None, after: Pose, robot: Pose) -> bool:
    """As seen from the robot, with a radian counted as a metre."""
    if before is None:
        return True
    return sum(separation(*(compose(invert(at), robot) for at in (before, after)))) > MOST_SHIFT
