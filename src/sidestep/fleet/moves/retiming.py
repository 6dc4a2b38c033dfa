"""Moving the window on by a step, so that the work that went into its paths is kept."""

from sidestep.core.grid import REST
from sidestep.fleet.floor import Floor, cell_of
from sidestep.fleet.moves.window import NOBODY, Window, must_rest, reserve, reserve_path, step_of
from sidestep.jit.kernels import Array, kernel


@kernel
def advance(window: Window, floor: Floor, states: Array) -> None:
    """Empty the window, and shift each agent's actions to begin at its state.

    An agent that was late makes them all a step later, until it catches up by leaving out a wait.
    """
    motion, depth = floor.motion, window.state.depth
    for agent in range(len(states)):
        member, is_on_time = window.members[agent], states[agent] == step_of(window, agent, 1).state
        is_late = not is_on_time and states[agent] == step_of(window, agent, 0).state
        member.kept = depth - 1 if is_on_time or is_late else 0
        reserve_path(window, motion, agent, -1, NOBODY)
        for time in range(depth - 1):
            step = step_of(window, agent, time)
            is_late = is_late and (step.action != REST or must_rest(member, step.stage, time))
            if not is_late:
                step.action = step_of(window, agent, time + 1).action
    for agent in range(len(states)):
        step_of(window, agent, 0).state = states[agent]
        reserve(window, cell_of(motion, states[agent]), 0, agent)
