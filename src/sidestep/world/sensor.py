"""What an agent can see of the true world: a square of cells round it."""

from typing import NamedTuple

from sidestep.core.compiled import Array, inline
from sidestep.core.grid import BLOCKED, NO_MOVE, UNSEEN
from sidestep.core.sight import Sight
from sidestep.world.crowd import Crowd, crowd_cell


class Sensor(NamedTuple):
    occlusion: bool  # walls hide what lies behind them
    announce: bool  # movers tell their next move
    anonymous: bool  # movers cannot be told apart


@inline
def see_walls(walls: Array, x: int, y: int, occlusion: bool, view: Array) -> None:
    """Fill a view centred on `(x, y)` from int8 `walls[y, x]`. Outside the map is blocked."""
    radius = len(view) // 2
    height, width = walls.shape
    for dy in range(-radius, radius + 1):
        for dx in range(-radius, radius + 1):
            inside = 0 <= x + dx < width and 0 <= y + dy < height
            view[dy + radius, dx + radius] = walls[y + dy, x + dx] if inside else BLOCKED
    if occlusion:
        for dy in range(-radius, radius + 1):
            for dx in range(-radius, radius + 1):
                if _is_hidden(walls, x, y, dx, dy):
                    view[dy + radius, dx + radius] = UNSEEN


@inline
def _is_hidden(walls: Array, x: int, y: int, dx: int, dy: int) -> bool:
    """Whether a wall lies on the line to a cell. Where it grazes two cells, either lets it by."""
    steps = max(abs(dx), abs(dy))
    for step in range(1, steps):
        walled = 0
        for rounding in (steps - 1, steps):
            column = x + (2 * dx * step + rounding) // (2 * steps)
            row = y + (2 * dy * step + rounding) // (2 * steps)
            inside = 0 <= row < walls.shape[0] and 0 <= column < walls.shape[1]
            walled += int(walls[row, column]) if inside else 1
        if walled == 2:
            return True
    return False


@inline
def sense(sensor: Sensor, walls: Array, crowd: Crowd, sight: Sight) -> None:
    """Fill `sight` for an observer at its present position."""
    observer, radius, count = sight.observer, len(sight.cells) // 2, 0
    x, y = observer.x, observer.y
    see_walls(walls, x, y, sensor.occlusion, sight.cells)
    for row in range(max(y - radius, 0), min(y + radius + 1, walls.shape[0])):
        for column in range(max(x - radius, 0), min(x + radius + 1, walls.shape[1])):
            cell = crowd_cell(crowd, column, row)
            index = crowd.occupants[cell] - 1
            if index < 0 or crowd.movers[index].cell != cell:
                continue
            if sight.cells[row - y + radius, column - x + radius] != UNSEEN:
                sighting = sight.movers[count]
                sighting.x, sighting.y = column, row
                sighting.id = count if sensor.anonymous else index
                sighting.intent = int(crowd.movers[index].move) if sensor.announce else NO_MOVE
                count += 1
    observer.mover_count, observer.anonymous = count, sensor.anonymous
