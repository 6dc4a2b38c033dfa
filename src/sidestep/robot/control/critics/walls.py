"""The critics of a plan's place among the walls. The examples are for a top speed of 1 m/s."""

from sidestep.jit.kernels import inline
from sidestep.robot.control.situation import STEPS, Rollout, Situation


@inline
def wall_cost(now: Situation, rollout: Rollout) -> float:
    return wall_tolls(now, rollout) + speeding(now, rollout) + keeping_right(now, rollout)


@inline
def wall_tolls(now: Situation, rollout: Rollout) -> float:
    """The tolls that a route would pay on the same path. Tolls of 0.8 m cost 0.8 s."""
    metres = 0.0
    for index in range(STEPS):
        metres += rollout.steps[index].weight * rollout.steps[index].toll
    return metres / now.model.speed_limit


@inline
def speeding(now: Situation, rollout: Rollout) -> float:
    """For passing a blind corner too fast, as it may to escape someone whom it can see.

    A second at 0.5 m/s over the limit costs 2.25 s.
    """
    model, metres = now.model, 0.0
    for index in range(STEPS if model.escape_speed > model.speed_limit else 0):
        step = rollout.steps[index]
        metres += max(step.distance - model.speed_limit * step.span, 0.0)
    return now.weights.speeding * metres


@inline
def keeping_right(now: Situation, rollout: Rollout) -> float:
    """For not being to the right of someone who is met in a corridor, until it has passed them.

    A second in line with them costs 3 s, and a second with half the berth costs 1.5 s. Two robots
    that both do this open a gap that neither would have expected of the other.
    """
    other, seconds = now.oncoming, 0.0
    for index in range(STEPS if other.berth > 0 else 0):
        step = rollout.steps[index]
        dx, dy = step.x - other.x, step.y - other.y
        if dx * other.dx + dy * other.dy < 0:
            seconds += step.span * max(1 - (dx * other.dy - dy * other.dx) / other.berth, 0.0)
    return now.weights.keeping_right * seconds
