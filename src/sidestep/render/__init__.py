"""Everything that draws: replays, figures and reports."""

from sidestep.render.output import check_replay_path, save_replay, show

__all__ = ["check_replay_path", "save_replay", "show"]
