"""Where a replay goes: to a file whose suffix names its format, or into a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

from sidestep.core.errors import file_error
from sidestep.core.files import AnyPath, as_path, atomic_write, check_writable
from sidestep.core.replay import Replay
from sidestep.render.player import player_page
from sidestep.render.scene import scenes_of

SUFFIXES = (".gif", ".png", ".html")


def check_replay_path(path: AnyPath) -> None:
    """Refuse a name that `save_replay` would, so that a command can do so before its work."""
    if as_path(path).suffix.lower() not in SUFFIXES:
        raise file_error(path, f"a replay's name must end in one of {', '.join(SUFFIXES)}")
    check_writable(path)


def save_replay(replays: Replay | Sequence[Replay], path: AnyPath) -> None:
    """Write a trip, or two together, as an animated GIF, a PNG of its end, or an HTML player."""
    from sidestep.render import film  # Pillow is imported only to draw

    check_replay_path(path)
    scenes, suffix = scenes_of(replays), as_path(path).suffix.lower()
    with atomic_write(path) as file:
        if suffix == ".gif":
            film.write_gif(scenes, file)
        elif suffix == ".png":
            film.write_png(scenes, file)
        else:
            file.write(player_page(scenes).encode())


@dataclass(frozen=True)
class InlinePage:
    """A page that notebooks display, in a frame that keeps its keys and styles to itself."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Replay" sandbox="allow-scripts" srcdoc="{escape(self.html)}" '
            'style="width: 100%; height: 720px; border: 0"></iframe>'
        )


def show(replays: Replay | Sequence[Replay]) -> InlinePage:
    """The HTML player, for the last line of a notebook's cell."""
    return InlinePage(player_page(scenes_of(replays)))
