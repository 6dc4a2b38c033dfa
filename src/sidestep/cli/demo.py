"""The demo makes one short trip, so most kernels would take longer to compile than to interpret."""

import contextlib
import gc
from collections.abc import Iterator
from typing import Any

from sidestep.agent.navigator import Navigator
from sidestep.avoid.deep.lookahead import look_ahead
from sidestep.avoid.deep.network import evaluate
from sidestep.jit.kernels import compiling_only
from sidestep.predict.futures import draw_futures


class DemoNavigator(Navigator):
    """The default navigator. With a part of its own, it is put together in Python."""

    def reset(self, goal: Any, forget_map: bool = False) -> None:
        self.own_parts = self.own_parts or {"avoider": self.parts.avoider}
        super().reset(goal, forget_map)


@contextlib.contextmanager
def compiling_little() -> Iterator[None]:
    gc.disable()  # the compiler makes millions of objects, and frees few
    try:
        with compiling_only(draw_futures, look_ahead, evaluate):  # nine tenths of the work
            yield
    finally:
        gc.enable()
