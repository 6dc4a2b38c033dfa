"""The robot, its sensor and the rules of a simulated trip."""

from dataclasses import dataclass, replace

from sidestep.agent.robot import Robot
from sidestep.core import checks
from sidestep.core.map import Map


@dataclass(frozen=True)
class Setup:
    """Metres and seconds. The first six are as in `Robot`, which checks them.

    Attributes:
        sight: The sensor's range. Walls hide people too.
        noise: The standard deviation of a detection, along each axis.
        missed: The chance that a person in sight is not detected.
        anonymous: Detections come shuffled, without ids.
        grace: Recordings let people appear from nowhere. For this long they cannot be touched.
        patience: The time allowed, over that of the way at full speed.
    """

    radius: float = 0.3
    person_radius: float = 0.2
    max_speed: float = 1.5
    max_accel: float | None = 2.0
    dt: float = 0.2
    caution: float = 1.0
    sight: float = 8.0
    noise: float = 0.05
    missed: float = 0.05
    anonymous: bool = True
    grace: float = 1.0
    patience: float = 3.0

    def __post_init__(self) -> None:
        checks.real_number(self.sight, "sight", 0, 1000)
        checks.real_number(self.noise, "noise", 0, 10)
        checks.real_number(self.missed, "missed", 0, 1)
        checks.flag(self.anonymous, "anonymous")
        checks.real_number(self.grace, "grace", 0, 1000)
        checks.real_number(self.patience, "patience", 1, 100)

    def made_exact(self) -> "Setup":
        """The same with a perfect sensor, and a robot that can change its velocity at once."""
        return replace(self, max_accel=None, noise=0.0, missed=0.0, anonymous=False)

    def new_robot(self, seed: int, world: Map | None = None) -> Robot:
        return Robot(
            (0.0, 0.0) if world is None else world.to_metres((0, 0)),
            radius=self.radius,
            person_radius=self.person_radius,
            max_speed=self.max_speed,
            max_accel=self.max_accel,
            dt=self.dt,
            seed=seed,
            map=world,
            caution=self.caution,
        )

    def time_allowed(self, length: float) -> float:
        getting_going = 0.0 if self.max_accel is None else self.max_speed / self.max_accel
        return self.patience * (length / self.max_speed + getting_going + self.dt)
