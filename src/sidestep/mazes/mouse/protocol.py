"""mms's text protocol: the mouse prints a command, and reads a reply unless it was drawing."""

import sys
from collections.abc import Callable

from sidestep.core.errors import SidestepError
from sidestep.core.grid import Move

Exchange = Callable[[str], str]  # sends a command, and gives the reply or ""

# Clockwise from north, which is up.
HEADINGS: tuple[Move, ...] = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
DRAWING = frozenset(
    [
        "setWall",
        "clearWall",
        "setColor",
        "clearColor",
        "clearAllColor",
        "setText",
        "clearText",
        "clearAllText",
    ]
)


class MouseFailure(SidestepError):
    """A mouse did something that ends its attempt at a maze."""


class MouseStopped(MouseFailure):
    """A mouse did not exit, and was stopped at a limit."""


def over_standard_streams(command: str) -> str:
    print(command, flush=True)
    if command.split()[0] in DRAWING:
        return ""
    reply = sys.stdin.readline()
    if not reply:
        raise SidestepError(f"the simulator closed without answering {command!r}")
    return reply.strip()
