"""A map that tells walls from what is unknown, and can be saved as a ROS map."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sidestep.core.errors import SidestepError
from sidestep.core.files import AnyPath, as_path, atomic_write, check_writable, write_text
from sidestep.core.map import Map

FREE_GREY, UNKNOWN_GREY, WALL_GREY = 254, 205, 0  # as ROS's map savers write them


@dataclass(frozen=True, eq=False)
class OccupancyMap(Map):
    """As with any ROS map, unknown cells are blocked.

    Attributes:
        unknown: True where nothing has been seen, indexed `[y, x]`.
    """

    unknown: NDArray[np.bool_] = field(kw_only=True)

    @property
    def walls(self) -> NDArray[np.bool_]:
        """True where a wall is known to be, indexed `[y, x]`."""
        return self.blocked & ~self.unknown

    def save(self, path: AnyPath) -> None:
        """Write a YAML file, and a PGM image beside it, as `load_map` and ROS's map server read."""
        import yaml
        from PIL import Image

        path = as_path(path)
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise SidestepError(f"{path}: a ROS map's name must end in .yaml")
        check_writable(path)
        image = path.with_suffix(".pgm")
        greys = np.select([self.unknown, self.blocked], [UNKNOWN_GREY, WALL_GREY], FREE_GREY)
        with atomic_write(image) as file:
            Image.fromarray(greys.astype(np.uint8)).save(file, "PPM")
        about = {
            "image": image.name,
            "mode": "trinary",
            "resolution": self.resolution,
            "origin": list(self.origin),
            "negate": 0,
            "occupied_thresh": 0.65,
            "free_thresh": 0.196,
        }
        text = yaml.safe_dump(about, sort_keys=False, default_flow_style=None, allow_unicode=True)
        write_text(path, text)
