"""What a robot is told about itself. Each setting's default, range and meaning is written here."""

import math
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, TypeVar

from sidestep.core import checks
from sidestep.robot.polygon import Polygon, as_polygon

DRIVES = ("holonomic", "differential")

Value = TypeVar("Value")


def setting(default: Value, meaning: str, *bounds: float) -> Value:
    """A dataclass field, with the least and the most that a number may be."""
    return field(default=default, metadata={"help": meaning, "bounds": bounds})


@dataclass(frozen=True)
class RobotSettings:
    """Each is also an argument of `Robot`. A field's metadata has its `help` and its `bounds`."""

    radius: float = setting(0.3, "The robot's radius, in metres.", 0.001, 100)
    person_radius: float = setting(0.2, "The least radius of a person, in metres.", 0, 100)
    max_speed: float = setting(1.5, "The top speed, in m/s.", 0.001, 100)
    max_accel: float | None = setting(None, "The limit on acceleration, in m/s^2.", 0.001, 1e5)
    dt: float = setting(0.2, "The seconds between commands.", 1e-4, 10)
    caution: float = setting(1.0, "Scales the delay that it accepts to avoid a risk.", 0, 1000)
    drive: str = setting("holonomic", "holonomic, for (vx, vy), or differential, for (v, w).")
    max_turn_rate: float = setting(2.0, "The top rate of turn, in rad/s.", 0.001, 100)
    max_turn_accel: float | None = setting(
        None, "The limit on the change of that rate, in rad/s^2.", 0.001, 1e5
    )
    reverse: bool = setting(True, "Whether a differential drive may go backward.")
    personal_space: float = setting(
        0.0, "The metres that it tries to keep from where people are about to walk.", 0, 100
    )
    footprint: Polygon | None = setting(  # noqa: RUF009 (it makes a field)
        None, "The corners of its outline in metres, with x forward. It replaces the radius."
    )
    tolerance: float | None = setting(
        None, "The metres from its goal within which it must stop.", 0.001, 100
    )
    give_up_after: float | None = setting(
        None, "The seconds without headway after which it gives up.", 0.001, 1e9
    )
    localise: bool = setting(False, "Whether to correct wheel odometry by matching scans.")
    correct_map: bool = setting(False, "Whether scans may clear the walls of a given map.")

    def __post_init__(self) -> None:
        keep = partial(object.__setattr__, self)
        for each in fields(RobotSettings):
            keep(each.name, checked(each.name, getattr(self, each.name)))
        if self.footprint is not None:
            keep("radius", max(math.hypot(*corner) for corner in self.footprint))

    @property
    def is_differential(self) -> bool:
        return self.drive == "differential"

    def for_robot(self) -> dict[str, Any]:
        """As arguments of `Robot`, without any fields that a subclass adds."""
        return {each.name: getattr(self, each.name) for each in fields(RobotSettings)}


def checked(name: str, value: Any) -> Any:
    """A value for the setting of that name, or a `SidestepError`."""
    declared = RobotSettings.__dataclass_fields__[name]
    if value is None and declared.default is None:
        return None
    if name == "drive":
        return checks.one_of(value, name, DRIVES)
    if name == "footprint":
        return as_polygon(value, *RobotSettings.__dataclass_fields__["radius"].metadata["bounds"])
    if isinstance(declared.default, bool):
        return checks.flag(value, name)
    return checks.real_number(value, name, *declared.metadata["bounds"])
