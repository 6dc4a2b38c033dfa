"""Named agents, who come and go, as the numbered ones that a fleet's replay keeps."""

import reprlib
from collections.abc import Mapping
from typing import Any

from sidestep.core import checks
from sidestep.core.errors import SidestepError


def by_number(step: Any, numbers: Mapping[Any, int], last_poses: list[Any]) -> dict[str, Any]:
    """The fields of a `FleetStep` that go by name, with a row for each agent that was ever there.

    One that is away keeps its last pose, and does nothing.
    """

    def number(name: Any, field: str) -> int:
        if not _is_among(name, step.positions):
            raise SidestepError(f"{field} names {reprlib.repr(name)}, who is not in positions")
        return numbers[name]

    def given(field: str) -> dict[int, Any]:
        return {number(name, field): one for name, one in items_of(getattr(step, field), field)}

    def rows(field: str, otherwise: Any) -> list[Any] | None:
        if getattr(step, field) is None or not numbers:
            return None
        own = given(field)
        return [own.get(agent, otherwise) for agent in range(len(numbers))]

    def whom(other: Any, field: str) -> Any:
        """A mover's cell, "wall" and None stay as they are."""
        is_agent = _is_among(other, numbers) or checks.whole_or_none(other) is not None
        return number(other, field) if is_agent else other

    poses = list((dict(enumerate(last_poses)) | given("positions")).values())
    rest = (0,) * checks.as_array(poses[:1], "positions").shape[-1]
    waits = {agent: as_wait(wait) for agent, wait in given("waits").items()}
    return {
        "positions": poses,
        "moves": rows("moves", rest),
        "begun": rows("begun", False),
        **{field: rows(field, None) for field in ("goals", "next_goals", "jobs")},
        "waits": {agent: (why, whom(other, "waits")) for agent, (why, other) in waits.items()},
        "collisions": {
            agent: whom(other, "collisions") for agent, other in given("collisions").items()
        },
    }


def items_of(mapping: Any, name: str) -> Any:
    if not isinstance(mapping, Mapping):
        raise SidestepError(f"{name} must be a dict, not {reprlib.repr(mapping)}")
    return mapping.items()


def as_wait(wait: Any) -> tuple[Any, Any]:
    if not isinstance(wait, tuple | list) or len(wait) != 2:
        raise SidestepError(f"a wait must be (reason, blocker), not {reprlib.repr(wait)}")
    return wait[0], wait[1]


def _is_among(name: Any, names: Mapping[Any, Any]) -> bool:
    try:
        return name in names
    except TypeError:  # such as a cell given as a list
        return False
