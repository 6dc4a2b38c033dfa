"""Sidestep's mouse. All that it knows of the maze comes through the protocol."""

import contextlib
from collections.abc import Sequence

import numpy as np

from sidestep.core import checks
from sidestep.core.grid import MOVES, NO_MOVE, OPPOSITE, RIGHT, UNSEEN, Cell
from sidestep.exploration.explorer import Explorer, Task, blank_chart, to_numbers
from sidestep.exploration.proof import Prover, new_prover
from sidestep.exploration.replanning import Replanner
from sidestep.formats.micromouse import centre_cells, to_square
from sidestep.mouse.body import Body, Reset
from sidestep.mouse.display import Display
from sidestep.mouse.protocol import Exchange
from sidestep.mouse.routes import SIDES, cell_distances, straightest_route
from sidestep.routing.chart import SEEN, as_grid, record_view
from sidestep.routing.planner import new_planner


class Mouse:
    """`goals` are maze cells, by default the centre. A reset costs it its place, not its map."""

    def __init__(self, exchange: Exchange, goals: Sequence[Cell] = ()) -> None:
        self._body = Body(exchange)
        size = width, height = self._body.size
        cells = checks.as_goals(goals or centre_cells(size), size)
        squares = tuple(to_square(cell, size) for cell in cells)
        self._task = Task((2 * width + 1, 2 * height + 1), self._body.start, squares, 4, True)
        self._chart = blank_chart(self._task)
        self._planner = new_planner(self._chart)
        self._display = Display(exchange, size)

    def run(self) -> bool:
        """Find the goal, prove a route, return, and run it. False if the goal is walled off."""
        self._display.goals(self._task.goals)
        self._display.outer_wall()
        self._follow(Replanner(self._planner))
        if self._body.square not in self._task.goals:
            return False
        prover = new_prover(self._task, self._chart, self._planner)
        self._follow(prover)
        while True:
            with contextlib.suppress(Reset):
                self._make_fast_run(prover)
                return True

    def _follow(self, explorer: Explorer) -> None:
        while True:
            with contextlib.suppress(Reset):
                self._sense()
                cell = int(to_numbers(self._chart, (self._body.square,))[0])
                move = explorer.choose(self._chart, cell)
                self._display.distances(cell_distances(self._planner, self._chart))
                if move == NO_MOVE:
                    self._body.stop()
                    return
                self._body.step(move)

    def _sense(self) -> None:
        """Stop to look, unless this cell's walls are all known."""
        x, y = self._body.square
        flags = as_grid(self._chart, self._chart.flags)[y - 1 : y + 2, x - 1 : x + 2]
        if (flags & SEEN).all():
            return
        self._body.stop()
        view = np.full((3, 3), UNSEEN, np.int8)
        for side in SIDES:
            gap = 1 + MOVES[side][1], 1 + MOVES[side][0]
            if not flags[gap] & SEEN:
                view[gap] = self._body.senses_wall(side)
                if view[gap]:
                    self._display.wall((x, y), side)
        record_view(self._chart, x, y, view)

    def _make_fast_run(self, prover: Prover) -> None:
        home = straightest_route(prover.sure, prover.sure_chart, [self._body.square])
        back = straightest_route(prover.sure, prover.sure_chart, self._task.goals)
        route = [int(OPPOSITE[move]) for move in reversed(back)]
        self._display.route(self._body.start, route)
        self._body.drive(home)
        self._body.drive(route)
        if not route:
            self._body.face(RIGHT)  # mms notices a mouse in the goal only after it has moved
