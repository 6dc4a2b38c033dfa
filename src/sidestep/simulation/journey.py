"""One trip under way: a `Navigator` through the compiled loop, or any agent through `act`."""

import reprlib
import time
from typing import TYPE_CHECKING, Any

import numpy as np

from sidestep.agent.navigator import Navigator
from sidestep.core import checks
from sidestep.core.errors import SidestepError, Unreachable
from sidestep.core.grid import MOVE_COST, MOVES, Move
from sidestep.jit.kernels import new_record
from sidestep.simulation import loop
from sidestep.simulation.trips import Trip, TripResult
from sidestep.world.world import World

if TYPE_CHECKING:
    from sidestep.simulation.simulation import Simulation

BURST_SECONDS = 0.05  # kernels return about this often, so that Ctrl-C is heard
FIRST_BURST, LONGEST_BURST = 128, 512  # steps
FIRST_BURST_WORK = 2**21  # movers moved and cells looked at, before a burst has been timed
MAX_NUMBER = 2**62


class Journey:
    def __init__(
        self, simulation: "Simulation", agent: Any, trip: Trip, number: int, forget_map: bool | None
    ) -> None:
        world = simulation.map
        if not all(callable(getattr(agent, method, None)) for method in ("reset", "act")):
            raise SidestepError(f"an agent needs `reset` and `act` methods: {reprlib.repr(agent)}")
        if isinstance(agent, Navigator) and agent.size != world.size:
            raise SidestepError(f"the navigator's map is {agent.size}, but this is {world.size}")
        if not isinstance(trip, tuple | list) or len(trip) < 2:
            raise SidestepError(f"a trip must be (start, goal), not {reprlib.repr(trip)}")
        self.simulation, self.agent, self.seconds = simulation, agent, 0.0
        self.start = checks.as_cell(trip[0], "start", world.size, world.blocked)
        self.goals = checks.as_goals(trip[1], world.size, world.blocked)
        self.number = checks.whole_number(number, "a trip's number", 0, MAX_NUMBER)
        self.moves = checks.move_count(
            agent.design.moves if isinstance(agent, Navigator) else getattr(agent, "moves", 4)
        )
        usual = not getattr(agent, "was_given_map", False)
        self.forget_map = checks.flag(usual if forget_map is None else forget_map, "forget_map")
        self._run = new_record(loop.RUN, max_steps=simulation.max_steps, forget_map=self.forget_map)
        self._trips = np.array([(number, *self.start, 0, len(self.goals), 0, 0, 0, 0)], loop.TRIP)
        self._trip = self._trips[0]
        self._compiled = type(agent) is Navigator  # a subclass may act in its own way
        if self._compiled:
            self._burst(0)  # loading or compiling is no part of the time
            self.seconds = 0.0

    @property
    def outcome(self) -> str:
        return loop.OUTCOMES[self._trip["outcome"]]

    def finish(self) -> None:
        budget = _first_budget(self.simulation.world)
        while self._trip["outcome"] == loop.UNDER_WAY:
            if not self._compiled:
                self.step()
            elif self._burst(budget) < BURST_SECONDS:
                budget = min(2 * budget, LONGEST_BURST)
            else:
                budget = budget // 2 + 1

    def step(self) -> Move | None:
        """Make one move and return it, or return None if the trip ended instead."""
        if not self._compiled:
            began = time.perf_counter()
            move = self._step_through_act()
            self.seconds += time.perf_counter() - began
            return move
        self._burst(1)
        return None if self._run["done"] else MOVES[self.agent.parts.scene.tracks.state["told"]]

    def result(self, shortest: float) -> TripResult:
        steps, collisions, cost = self._trip.item()[-3:]
        return TripResult(
            self.number, self.start, self.goals, self.outcome, steps, collisions, cost, shortest
        )

    def _burst(self, budget: int) -> float:
        began, goals = time.perf_counter(), np.array(self.goals, np.int64)
        loop.run_steps(
            self.simulation.world, self.agent.parts, self._run, self._trips, goals, budget
        )
        spent = time.perf_counter() - began
        self.seconds += spent
        return spent

    def _step_through_act(self) -> Move | None:
        simulation, trip, goals = self.simulation, self._trip, self.goals
        if not self._run["begun"]:
            simulation.begin(self.start, self.number)
            self.agent.reset(goals[0] if len(goals) == 1 else goals, forget_map=self.forget_map)
            self._run["begun"] = True
        if simulation.position in goals or trip["steps"] == simulation.max_steps:
            trip["outcome"] = loop.ARRIVED if simulation.position in goals else loop.TIMEOUT
            return None
        try:
            chosen = self.agent.act(**simulation.observe())
        except Unreachable:
            trip["outcome"] = loop.UNREACHABLE
            return None
        move = checks.move_number(chosen, "the agent's move", self.moves)
        trip["collisions"] += simulation.step(MOVES[move])
        trip["steps"] += 1
        trip["cost"] += MOVE_COST[move]
        return MOVES[move]


def _first_budget(world: World) -> int:
    view = world.sight.cells
    work = len(world.crowd.movers) + view.size * (len(view) if world.sensor.occlusion else 1)
    return max(1, min(FIRST_BURST, FIRST_BURST_WORK // work))
