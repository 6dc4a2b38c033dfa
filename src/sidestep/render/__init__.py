"""Everything that draws: replays, figures and reports.

A replay of `core.replay` becomes a `Scene`, in the cells of its map. `captions` has its words and
`style` its inks and marks. From there `film` makes pictures, of a `sheet` of `panel`s, and `player`
makes a page for the scripts in `assets/`. `fleet` does the same for a fleet's run.

To show something new, give `Frame` a table and `Scene.legend` an entry. Draw it in `Panel`, and
for the page list it in `player._steps` and draw it in `pane.js`.
"""

from sidestep.render.output import check_replay_path, save_replay, show

__all__ = ["check_replay_path", "save_replay", "show"]
