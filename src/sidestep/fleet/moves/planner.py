"""One step of the fleet's planner: routes, a window of paths, and two searches to improve it."""

import numpy as np

from sidestep.core.cells import cells_at, positions_of
from sidestep.core.pickling import PicklesCompactly
from sidestep.fleet.constants import (
    DEPTH,
    MAX_DEPTH,
    PUSH,
    REFRESHING,
    RESCUE,
    ROUTING,
    ROUTING_PER_AGENT,
    WORK,
    WORK_PER_AGENT,
    WORK_PER_STEP,
)
from sidestep.fleet.floor import Floor
from sidestep.fleet.inputs import Orders
from sidestep.fleet.moves.gathering import Group, gather
from sidestep.fleet.moves.hazards import mark_hazards, new_hazards
from sidestep.fleet.moves.neighbourhoods import improve, new_neighbourhood
from sidestep.fleet.moves.pibt import new_pibt
from sidestep.fleet.moves.priorities import note_progress, prioritise, take_goals
from sidestep.fleet.moves.retiming import advance
from sidestep.fleet.moves.rollouts import roll_out
from sidestep.fleet.moves.stalls import give_orders, note_stalls
from sidestep.fleet.moves.window import Member, Step, new_window
from sidestep.fleet.roster import regrouped
from sidestep.fleet.routing.reduced_costs import CURRENT
from sidestep.fleet.routing.router import UNLIMITED, new_router, reroute, set_legs
from sidestep.jit.kernels import Array
from sidestep.planning.nearest import nearest_reachable
from sidestep.predict.forecast import Forecast


class Planner(PicklesCompactly):
    def __init__(self, floor: Floor, effort: float, caution: float, nearest: bool, seed: int):
        cells = len(floor.barred)
        self.floor, self.effort, self.nearest = floor, effort, nearest
        self.router, self.window = new_router(floor), new_window(cells, seed)
        self._hazards, self._groups = new_hazards(cells, caution), Group.lazy_zeros(cells)
        self._openings = 0

    def regroup(self, previous: Array) -> None:
        """Change the agents. `previous` holds the number that each had, or NOBODY if it is new."""
        agents = len(previous)
        scratch = new_pibt(agents), new_neighbourhood(agents), np.zeros(agents, np.int32)
        self.router, self.window = regrouped(self.router, self.window, self.floor, previous)
        self._pibt, self._hood, self._scratch = scratch
        self._best = Member.zeros(agents), Step.zeros((agents, MAX_DEPTH + 1))

    def choose(self, orders: Orders, forecast: Forecast) -> Array:
        """The number of each agent's action."""
        window, floor, costs = self.window, self.floor, self.router.costs
        now = self.router.state.step + 1
        note_stalls(window, floor, self.router.flow, orders.states, orders.held, now)
        note_progress(window, costs, floor, orders.states, orders.goals)
        advance(window, floor, orders.states)
        self._route(orders)
        take_goals(window, costs, floor, orders.dwell, orders.are_passing, now)
        nearest_first = np.argsort(window.members["remaining"], kind="stable")
        gather(window, costs, floor, self._groups, nearest_first)
        prioritise(window, costs, floor)
        mark_hazards(self._hazards, window, forecast)

        effort = max(self.effort, RESCUE * (window.members["waited"] > DEPTH).any())
        work = int(effort * max(WORK, WORK_PER_AGENT * len(window.members)))
        window.state.depth, rollouts = self._depth_and_rollouts(work)
        order = np.argsort(-window.members["age"], kind="stable")
        roll_out(self._pibt, window, costs, floor, order, self._best, rollouts)
        work += work // 2 if floor.motion.heading_bits else 0  # a push then takes more tries
        improve(self._hood, window, costs, floor, work)
        give_orders(window, costs, floor, self._scratch)
        return np.asarray(window.members["order"])

    def refused(self, cells: Array) -> Array:
        """Given where the agents are now, the empty cells that they were sent into in vain."""
        before, sent = (self.window.paths["state"][:, :2] >> self.floor.motion.heading_bits).T
        sent = sent[(cells == before) & (sent != before)].astype(np.int64)
        return np.asarray(sent[~np.isin(sent, cells)] if len(sent) else sent)

    @property
    def unreachable(self) -> Array:
        legs = self.router.costs.legs[:, CURRENT]
        return np.asarray((legs["width"] == 0) & (legs["searched"] > 0))

    def _route(self, orders: Orders) -> None:
        """The first step finds every route. Later ones spread a rush of new goals over a few."""
        router, floor = self.router, self.floor
        scale = max(self.effort, 1)
        allowance = int(scale * (ROUTING + ROUTING_PER_AGENT * len(orders.states)))
        allowance = allowance if router.state.step else UNLIMITED
        set_legs(router, floor, orders.states, orders.goals)
        legs = router.costs.legs[:, CURRENT]
        if self.nearest and self._openings != floor.costmap.state.openings:
            self._openings = int(floor.costmap.state.openings)
            legs["due"][legs["aim"] != legs["wanted"]], legs["aim"] = True, legs["wanted"]
        reroute(router, floor, allowance, int(scale * REFRESHING) << int(floor.motion.heading_bits))
        if self.nearest:
            self._aim_nearer(orders)

    def _aim_nearer(self, orders: Orders) -> None:
        """Send each agent that has no way to its goal to the nearest cell that it can reach."""
        router, floor = self.router, self.floor
        legs, tried = router.costs.legs[:, CURRENT], np.zeros(len(orders.states), bool)
        while (is_lost := self.unreachable & ~tried).any():
            agent = int(is_lost.argmax())
            tried[agent], grid = True, floor.costmap.state
            start = int(orders.states[agent]) >> int(floor.motion.heading_bits)
            goal = positions_of(grid, legs["wanted"][[agent]])
            aim = cells_at(grid, nearest_reachable(floor.costmap, start, goal, floor.barred))
            # One flood serves a group. Any of it that are shut off from that cell come round again.
            group = is_lost & (legs["wanted"] == legs["wanted"][agent]) & (legs["aim"] != aim)
            legs["aim"][group], legs["due"][group] = aim, True
            if group.any():
                reroute(router, floor, UNLIMITED, 0)

    def _depth_and_rollouts(self, work: int) -> tuple[int, int]:
        """If goals hold still, and those not on them are few and near, the window sees the end."""
        state, members = self.window.state, self.window.members
        agents = max(len(members), 1)
        hold_still = not members["passing"].any() and 2 * state.retargeted < len(members)
        each = 2 * int(self.floor.motion.actions) * MAX_DEPTH  # the work of one agent in a rollout
        filling = each * np.count_nonzero(members["age"])
        lengths = self.router.costs.legs["length"][:, CURRENT]
        if hold_still and 0 < filling < work and lengths.max() <= MAX_DEPTH:
            return MAX_DEPTH, max(work // (each * agents), 1)
        depth = np.clip(work // (WORK_PER_STEP * agents), PUSH, DEPTH)
        return int(depth) if work else 1, 0
