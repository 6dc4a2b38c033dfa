"""The critics of the robot's own driving. The examples are for a top speed of 1 m/s."""

import math

from sidestep.jit.kernels import inline
from sidestep.robot.constants import PARKING
from sidestep.robot.control.situation import STEPS, Rollout, Situation, starting_motion
from sidestep.robot.plane import wrap


@inline
def driving_cost(now: Situation, rollout: Rollout) -> float:
    if now.target.is_parked:
        cost = absence(now, rollout) + fidgeting(now, rollout)
    else:
        cost = travel_time(now, rollout) + overshoot(now, rollout)
    return cost + turning(now, rollout) + reversing(now, rollout)


@inline
def travel_time(now: Situation, rollout: Rollout) -> float:
    """When it will arrive, as judged at the last step.

    With 10 m to go and an arrival radius of 0.3 m, driving straight on costs 9.7 s. Resting for a
    second first costs 10.7 s. As the robot grows impatient it is judged at the earlier steps too,
    or plans that dawdle, and then pass a tight place by luck, could hold it up for ever.
    """
    arrival = mean = 0.0
    for index in range(STEPS):
        step = rollout.steps[index]
        if step.weight == 1:
            arrival = step.time + (step.to_go - now.target.arrival) / now.model.speed_limit
        mean += arrival * step.span / rollout.steps[STEPS - 1].time
    return now.impatience * mean + (1 - now.impatience) * (arrival + rollout.time_to_speed_up)


@inline
def overshoot(now: Situation, rollout: Rollout) -> float:
    """For coming in so fast that it would stop with the goal no longer under it.

    At the goal at 1 m/s, with brakes of 0.5 m/s^2, it rolls on for 0.95 m. For a radius of 0.3 m
    that is 0.75 m too far, and costs 2.7 s: twice the time to drive it at the speed from which it
    could stop within its radius.
    """
    model, radius, worst = now.model, now.footprint.half_width, 0.0
    for index in range(0 if now.target.is_waypoint else STEPS):
        speed = max(rollout.steps[index].closing, 0.0)
        rolling = speed * (model.lag + max(speed / model.accel[0] - model.period, 0.0) / 2)
        worst = max(worst, rolling - rollout.steps[index].to_go - (1 - PARKING) * radius)
    gentle = min(math.sqrt(2 * model.accel[0] * radius), model.speed_limit)
    return now.weights.overshoot * worst / gentle


@inline
def turning(now: Situation, rollout: Rollout) -> float:
    """For every turn, so that it keeps to the side that it chose, and never spins to pass time.

    At a top rate of 2 rad/s, a radian to the left and a radian back cost 0.3 s.
    """
    radians = 0.0
    for index in range(STEPS):
        radians += rollout.steps[index].weight * abs(rollout.steps[index].turn)
    return float(now.weights.effort * radians / now.model.top[1])


@inline
def absence(now: Situation, rollout: Rollout) -> float:
    """For being away from where it is parked. Half a metre off for a second costs 0.5 s."""
    cost = 0.0
    for index in range(STEPS):
        cost += rollout.steps[index].span * rollout.steps[index].to_go / now.model.speed_limit
    return cost


@inline
def fidgeting(now: Situation, rollout: Rollout) -> float:
    """For moving about where it is parked, or not facing as it should. A metre costs 0.3 s."""
    model, moving, heading, askew = now.model, 0.0, starting_motion(now).heading, 0.0
    for index in range(STEPS):
        step = rollout.steps[index]
        heading += step.turn
        if now.target.has_heading:
            askew += step.span * abs(wrap(now.target.heading - heading)) / model.top[1]
        elif step.to_go == 0:
            moving += step.distance / model.speed_limit
    return now.weights.effort * (moving + askew)


@inline
def reversing(now: Situation, rollout: Rollout) -> float:
    """For going backward where there is room to turn round. A metre costs 3 s."""
    metres = 0.0
    for index in range(STEPS):
        step = rollout.steps[index]
        metres += step.weight * step.distance * step.is_backward
    return now.weights.reversing * metres / now.model.speed_limit
