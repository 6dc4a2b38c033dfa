"""The words round a replay, which pictures and the player share."""

import numpy as np

from sidestep.core.grid import Cell
from sidestep.core.map import Map
from sidestep.core.replay import Frame, Rows
from sidestep.render.scene import Scene

DIRECTIONS = (
    ("up-left", "up", "up-right"),
    ("left", "", "right"),
    ("down-left", "down", "down-right"),
)


def subtitle(scene: Scene) -> str:
    """Which trip this is."""
    replay = scene.replay
    numbers = {"seed": replay.seed, "trip": replay.trip}
    parts = [replay.world or scene.map.name]
    parts += [f"{name} {number}" for name, number in numbers.items() if number is not None]
    return ", ".join(filter(None, parts))


def user_coordinates(world: Map) -> tuple[Rows, Rows]:
    """What users call square (0, 0), and what each further square adds.

    A micromouse maze is counted as its builders do: in cells, from the bottom left.
    """
    if world.thin_walls:
        return np.array([-0.5, world.size[1] / 2 - 1]), np.array([0.5, -0.5])
    return np.zeros(2), np.ones(2)


def note(scene: Scene, step: int, frame: Frame) -> str:
    """What happens at a step, where the picture alone would not say."""
    parts = []
    if step in scene.replay.collisions:
        parts.append(_collision(scene, frame))
    if scene.reasons:
        parts.append(scene.reasons[step].strip())
    if scene.proof_begins is not None and scene.proof_begins <= step < scene.last_step:
        parts.append(f"walking on for the proof, since step {scene.proof_begins}")
    text = "; ".join(filter(None, parts))
    return text[:1].upper() + text[1:]


def has_notes(scene: Scene) -> bool:
    return bool(scene.replay.collisions or any(scene.reasons) or scene.proof_begins is not None)


def _collision(scene: Scene, frame: Frame) -> str:
    if scene.is_crowd:
        return "touched a person" if len(frame.hit) else "contact"
    whom = f" with the mover from {_place(scene.map, frame.hit[0])}" if len(frame.hit) else ""
    if not len(frame.move):
        return f"collided{whom}"
    dx, dy = np.sign(frame.move[0])
    way = DIRECTIONS[dy + 1][dx + 1]
    return f"{f'tried to go {way}' if way else 'rested'} and collided{whom}"


def _place(world: Map, square: Cell) -> str:
    first, stride = user_coordinates(world)
    return "({:g}, {:g})".format(*first + stride * square)
