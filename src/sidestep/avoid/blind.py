"""The baseline that ignores movers."""

from typing import NamedTuple

from sidestep.avoid.scene import Scene, best_move, progress
from sidestep.core.grid import MOVE_COUNT
from sidestep.jit.kernels import Record, component


@component
class Blind(NamedTuple):
    stream: Record

    def outlook(self, scene: Scene) -> tuple[int, int]:
        return 1, MOVE_COUNT

    def choose(self, scene: Scene) -> int:
        for move in range(MOVE_COUNT):
            scene.values[move] = progress(scene, move)
        return best_move(scene, self.stream)
