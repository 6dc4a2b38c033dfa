"""Where a replay goes: to a file whose suffix names its format, or into a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from sidestep.core.errors import file_error
from sidestep.core.files import AnyPath, as_path, atomic_write, check_writable
from sidestep.core.fleet_replay import FleetReplay
from sidestep.core.replay import Replay
from sidestep.render.player import player_page
from sidestep.render.scene import scenes_of

Replays = Replay | FleetReplay | Sequence[Replay | FleetReplay]

SUFFIXES = (".gif", ".png", ".html")


def check_replay_path(path: AnyPath) -> None:
    """Refuse a name that `save_replay` would, so that a command can do so before its work."""
    if as_path(path).suffix.lower() not in SUFFIXES:
        raise file_error(path, f"a replay's name must end in one of {', '.join(SUFFIXES)}")
    check_writable(path)


def save_replay(replays: Replays, path: AnyPath) -> None:
    """Write a trip, two together or a fleet's run, as a GIF, a PNG of its end or an HTML page."""
    from sidestep.render import film  # Pillow is imported only to draw
    from sidestep.render.fleet import FleetSheet

    check_replay_path(path)
    suffix, fleet = as_path(path).suffix.lower(), _fleet_in(replays)
    with atomic_write(path) as file:
        if suffix == ".html":
            file.write(_page(replays).encode())
            return
        write = film.write_gif if suffix == ".gif" else film.write_png
        if fleet:
            write(film.Film(FleetSheet(fleet).draw, len(fleet.frames) - 1), file)
        else:
            write(film.film_of(scenes_of(replays)), file)


def _fleet_in(replays: Any) -> FleetReplay | None:
    is_one = isinstance(replays, list | tuple) and len(replays) == 1
    replay = replays[0] if is_one else replays
    return replay if isinstance(replay, FleetReplay) else None


def _page(replays: Replays) -> str:
    from sidestep.render.fleet import fleet_page

    fleet = _fleet_in(replays)
    return fleet_page(fleet) if fleet else player_page(scenes_of(replays))


@dataclass(frozen=True)
class InlinePage:
    """A page that notebooks display, in a frame that keeps its keys and styles to itself."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Replay" sandbox="allow-scripts" srcdoc="{escape(self.html)}" '
            'style="width: 100%; height: 720px; border: 0"></iframe>'
        )


def show(replays: Replays) -> InlinePage:
    """The HTML player, for the last line of a notebook's cell."""
    return InlinePage(_page(replays))
