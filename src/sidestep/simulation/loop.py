"""The one loop that runs trips. With built-in parts it is compiled whole."""

import numpy as np

from sidestep.agent.pipeline import Agent, begin_trip, decide
from sidestep.core.grid import MOVE_COST, NO_MOVE
from sidestep.jit.kernels import Array, Record, composite, record_type
from sidestep.world.world import World, begin_world, step_world

OUTCOMES = ("under way", "arrived", "timeout", "unreachable")
UNDER_WAY, ARRIVED, TIMEOUT, UNREACHABLE = range(len(OUTCOMES))

TRIP = record_type(
    number=np.int64,  # with the seed, it decides what the movers do
    start_x=np.int64,
    start_y=np.int64,
    first_goal=np.int64,  # its rows of the table of goals
    goal_count=np.int64,
    outcome=np.int64,
    steps=np.int64,
    collisions=np.int64,
    cost=np.float64,
)
RUN = record_type(done=np.int64, begun=np.bool_, max_steps=np.int64, forget_map=np.bool_)


@composite
def run_steps(
    world: World, agent: Agent, run: Record, trips: Array, goals: Array, budget: int
) -> None:
    """Go on with the trips for at most `budget` steps, so that Python can hear Ctrl-C."""
    observer = world.sight.observer
    while budget > 0 and run.done < len(trips):
        trip = trips[run.done]
        own_goals = goals[trip.first_goal : trip.first_goal + trip.goal_count]
        budget -= 1
        if not run.begun:
            begin_world(world, trip.number, trip.start_x, trip.start_y)
            begin_trip(agent, own_goals, run.forget_map)
            run.begun = True
        for index in range(len(own_goals)):
            if own_goals[index, 0] == observer.x and own_goals[index, 1] == observer.y:
                trip.outcome = ARRIVED
        if trip.outcome == UNDER_WAY and trip.steps == run.max_steps:
            trip.outcome = TIMEOUT
        if trip.outcome == UNDER_WAY:
            move = decide(agent, world.sight)
            if move == NO_MOVE:
                trip.outcome = UNREACHABLE
            else:
                trip.collisions += step_world(world, move)
                trip.cost += MOVE_COST[move]
                trip.steps += 1
        if trip.outcome != UNDER_WAY:
            run.done, run.begun = run.done + 1, False
