"""Everything that draws: replays, figures and reports."""
