"""What an explorer is, and what it knows before its first step."""

from typing import NamedTuple, Protocol

import numpy as np

from sidestep.core.compiled import Array, Record, inline
from sidestep.core.grid import DX, DY, Cell
from sidestep.routing.chart import SEEN, WALL, Chart, as_grid, new_chart, set_goals


class Explorer(Protocol):
    def next_move(self, chart: Chart, cell: int) -> int:
        """The next move from a cell whose neighbours are on the chart, or NO_MOVE to stop."""


class Task(NamedTuple):
    """All that an explorer is told."""

    size: tuple[int, int]
    start: Cell
    goals: tuple[Cell, ...]
    moves: int = 4
    thin_walls: bool = False

    @property
    def hop(self) -> int:
        """The squares that one move covers: in a micromouse maze, a gap and the next cell."""
        return 2 if self.thin_walls else 1


def blank_chart(task: Task) -> Chart:
    """In a micromouse maze the posts, the cells and the outer wall go without saying."""
    chart = new_chart(task.size, task.moves)
    if task.thin_walls:
        flags = as_grid(chart, chart.flags)
        flags[1::2, 1::2] = SEEN
        flags[::2, ::2] = flags[[0, -1]] = flags[:, [0, -1]] = SEEN | WALL
    set_goals(chart, np.array(task.goals, np.int64))
    return chart


def to_numbers(chart: Chart, cells: tuple[Cell, ...]) -> Array:
    """The chart's number for each `(x, y)`."""
    x, y = np.array(cells, np.int64).T
    return np.asarray((y + 1) * chart.state["stride"] + x + 1)


def to_cells(chart: Chart, numbers: Array) -> list[Cell]:
    """The `(x, y)` of each of the chart's numbers."""
    y, x = np.divmod(numbers, chart.state["stride"])
    return list(zip((x - 1).tolist(), (y - 1).tolist(), strict=True))


@inline
def landing(state: Record, cell: int, move: int, hop: int) -> int:
    """The cell at which a move ends."""
    return int(cell + hop * (DY[move] * state.stride + DX[move]))
