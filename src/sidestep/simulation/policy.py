"""A policy from the Gymnasium environments, as an agent of the simulator."""

import hashlib
import inspect
import itertools
import math
import reprlib
from typing import Any, NamedTuple

import numpy as np

from sidestep.core import checks
from sidestep.core.copying import CopiesDeeply
from sidestep.core.errors import SidestepError
from sidestep.core.grid import FIRST_DIAGONAL, FREE, MOVE_COUNT, Cell
from sidestep.core.limits import MAX_SIGHT
from sidestep.core.sight import Sight
from sidestep.jit.kernels import Array, Interpreted, kernel
from sidestep.jit.records import Rows
from sidestep.simulation.stepped_world import SteppedWorld
from sidestep.world.crowd import Mover
from sidestep.world.observation import draw_costs, draw_goal, draw_movers, planes_of

# For each size of action space: the agent's moves, and the move of action 0. A maze has no rest.
ACTIONS = {4: (4, 1), 5: (4, 0), 9: (8, 0)}
USUAL_SIGHT = 3  # that of `Sidestep/Crowd-v0`
PROBES = 256  # observations whose actions tell one policy from another


class Layout(NamedTuple):
    """The parts of an observation."""

    sight: int
    planes: int  # of `movers`, or 0 if that is left out
    has_intents: bool
    has_costs: bool

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """In the order of Gymnasium's `Dict`."""
        square = (2 * self.sight + 1,) * 2
        shapes = {
            "costs": square * self.has_costs,
            "goal": (2,),
            "intents": (self.planes, *square) * self.has_intents,
            "movers": (self.planes, *square) * (self.planes > 0),
            "position": (2,),
            "walls": square,
        }
        return {name: shape for name, shape in shapes.items() if shape}


class Policy(CopiesDeeply):
    """Any function from an observation of `Sidestep/Crowd-v0` to an action.

    Args:
        policy: The function, or a model with `predict`. If the model has an `observation_space`,
            as Stable-Baselines3's do, it is shown what it was trained on: no farther, and flat or
            not. Otherwise it is shown what an environment with the world's settings would show.
        moves: 4 or 8. By default, as the model's `action_space` says, or else 4.

    Attributes:
        sight: How far it is taken to have seen in training.
    """

    def __init__(self, policy: Any, moves: int | None = None) -> None:
        if not is_policy(policy):
            raise SidestepError(
                "a policy must be a function of the observation, or a model with `predict`, "
                f"not {reprlib.repr(policy)}"
            )
        self._function = getattr(policy, "predict", policy)
        model = getattr(policy, "__self__", policy)
        self._space: Any = getattr(model, "observation_space", None)
        usual = 1 + checks.move_count(4 if moves is None else moves)
        self._actions = int(getattr(getattr(model, "action_space", None), "n", usual))
        if self._actions not in ACTIONS:
            raise SidestepError(f"the policy has {self._actions} actions, not 4, 5 or 9")
        self.moves, self._first_move = ACTIONS[self._actions]
        if moves not in (None, self.moves):
            raise SidestepError(f"moves is {moves}, but the policy has {self._actions} actions")
        self._keywords = _keywords_of(self._function)
        self._state: Any = None
        self._layouts = [] if self._space is None else _layouts_of(self._space)
        self.sight = self._layouts[0].sight if self._layouts else USUAL_SIGHT

    def reset(self, *_: Any, **__: Any) -> None:
        self._state = None

    def choose(self, observation: dict[str, Array]) -> int:
        """The number of its move. A recurrent model gets its state back at the next call."""
        given: Any = observation
        if getattr(self._space, "shape", None):
            given = np.concatenate(list(observation.values()), axis=None).astype(self._space.dtype)
        offered = {"deterministic": True, "state": self._state}
        wanted = {key: offered[key] for key in offered.keys() & self._keywords}
        answer = self._function(given, **wanted)
        if isinstance(answer, tuple) and len(answer) == 2:
            answer, self._state = answer
        is_batch_of_one = getattr(answer, "shape", None) == (1,)
        action = checks.whole_or_none(answer[0] if is_batch_of_one else answer)
        if action is None or not 0 <= action < self._actions:
            raise SidestepError(
                f"a policy's action must be a whole number from 0 to {self._actions - 1}, "
                f"not {reprlib.repr(answer)}"
            )
        return self._first_move + action

    def layout_in(self, simulation: SteppedWorld) -> Layout:
        """What it is to be shown there."""
        world = simulation.world
        sight, planes = len(world.sight.cells) // 2, planes_of(world)
        if world.sensor.anonymous:
            raise SidestepError("a policy sees each mover's last move, so they cannot be anonymous")
        if not self._layouts:
            has_costs = simulation.costs is not None
            return Layout(sight, planes, world.sensor.announce and planes > 0, has_costs)
        layout = min(self._layouts, key=lambda one: one.planes != planes)
        if layout.sight > sight:
            raise SidestepError(f"the policy needs sight = {layout.sight}, but this is {sight}")
        if layout.has_intents and planes and not world.sensor.announce:
            raise SidestepError("the policy needs movers that announce their moves")
        return layout

    def fingerprint(self, simulation: SteppedWorld) -> str:
        """A hash of its answers to made-up observations, since its weights cannot be read."""
        rng, size = np.random.default_rng(0), simulation.map.size
        shapes, moves = self.layout_in(simulation).shapes, []
        for _ in range(PROBES):
            parts: dict[str, Array] = {
                name: (rng.random(shape) < 0.05).astype(np.int8) for name, shape in shapes.items()
            }
            here, there = rng.integers(size, size=(2, 2), dtype=np.int32)
            parts["position"], parts["goal"] = here, there - here
            if "costs" in parts:
                parts["costs"] = 1 + parts["costs"].astype(np.float32)
            moves.append(self.choose(parts))
        self.reset()
        return hashlib.sha256(bytes(moves)).hexdigest()


class PolicyDriver(Interpreted):
    """A policy on one trip, as the loop takes an agent."""

    def __init__(self, policy: Policy, simulation: SteppedWorld, goals: tuple[Cell, ...]) -> None:
        self._policy, self._layout = policy, policy.layout_in(simulation)
        self._movers, self._goals = simulation.world.crowd.movers, np.array(goals, np.int32)
        self._costs = np.ones((0, 0), np.float32) if simulation.costs is None else simulation.costs
        self._announce = simulation.world.sensor.announce

    def decide(self, sight: Sight) -> int:
        square, layout = sight.cells.shape, self._layout
        parts: dict[str, Array] = {
            "costs": np.zeros(square if self._costs.size else (0, 0), np.float32),
            "goal": np.zeros(2, np.int32),
            "intents": np.zeros((MOVE_COUNT * self._announce, *square), np.int8),
            "movers": np.zeros((MOVE_COUNT, *square), np.int8),
            "position": np.zeros(2, np.int32),
        }
        _draw(sight, self._movers, self._goals, self._costs, tuple(parts.values()))
        parts["walls"] = sight.cells
        if layout.has_costs and not self._costs.size:
            parts["costs"] = (sight.cells == FREE).astype(np.float32)
        if not self._announce:
            parts["intents"] = np.zeros_like(parts["movers"])
        if layout.planes and parts["movers"][layout.planes :].any():
            raise SidestepError(
                "a mover went diagonally, which the policy's observation cannot show"
            )
        shapes = layout.shapes.items()
        return self._policy.choose({name: _cropped(parts[name], shape) for name, shape in shapes})


def is_policy(value: Any) -> bool:
    return callable(getattr(value, "predict", value)) and not isinstance(value, type)


@kernel
def _draw(
    sight: Sight, movers: Rows[Mover], goals: Array, costs: Array, parts: tuple[Array, ...]
) -> None:
    costs_seen, goal, intents, last_moves, position = parts
    draw_goal(goals, sight.observer, position, goal)
    draw_costs(costs, sight, costs_seen)
    draw_movers(movers, sight, last_moves, intents)


def _cropped(part: Array, shape: tuple[int, ...]) -> Array:
    """The middle of a square, or of the first of a stack of them."""
    if part.ndim == 1:
        return part
    margin = (part.shape[-1] - shape[-1]) // 2
    middle = slice(margin, margin + shape[-1])
    planes = part[: shape[0]] if part.ndim == 3 else part
    return planes[..., middle, middle].copy()


def _keywords_of(function: Any) -> set[str]:
    try:
        return set(list(inspect.signature(function).parameters)[1:])
    except ValueError:  # a compiled function has no signature
        return set()


def _layouts_of(space: Any) -> list[Layout]:
    """Those that have a `Dict` space's shapes, or a flattened one's size.

    Flattened, five planes with their intents are as large as nine with costs.
    """
    shapes = {name: part.shape for name, part in getattr(space, "spaces", {}).items()}
    flat, either = getattr(space, "shape", None), (False, True)
    for sight in range(1, MAX_SIGHT + 1):
        kinds = itertools.product([sight], (0, FIRST_DIAGONAL, MOVE_COUNT), either, either)
        if found := [
            layout
            for layout in itertools.starmap(Layout, kinds)
            if shapes == layout.shapes or flat == (sum(map(math.prod, layout.shapes.values())),)
        ]:
            return found
    raise SidestepError(
        f"the policy observes {reprlib.repr(space)}, which no Sidestep environment gives. If it "
        "was trained with a wrapper, pass a function that does the wrapper's work"
    )
