"""A generated office: two rows of rooms with desks, on either side of a hall with pillars."""

import numpy as np

from sidestep.core import checks
from sidestep.core.map import Map

RESOLUTION = 0.05  # m. The sizes below are in cells
ROOMS, ROOM_WIDTH, ROOM_DEPTH, HALL, WALL = 4, 110, 90, 80, 3
DOOR, DESK, PILLAR = 36, (16, 30), 8


def office(seed: int = 0) -> Map:
    """22 m by 13 m. Every room opens on the hall, and some on the next room too."""
    random = np.random.default_rng(checks.as_seed(seed))
    blocked = np.ones((2 * ROOM_DEPTH + HALL, ROOMS * ROOM_WIDTH + WALL), bool)
    blocked[ROOM_DEPTH:-ROOM_DEPTH, WALL:-WALL] = False
    for side in (blocked, blocked[::-1]):
        for left in range(WALL, ROOMS * ROOM_WIDTH, ROOM_WIDTH):
            room = side[WALL:ROOM_DEPTH, left : left + ROOM_WIDTH - WALL]
            room[:-WALL] = False
            door = random.integers(PILLAR, room.shape[1] - DOOR - PILLAR)
            room[-WALL:, door : door + DOOR] = False
            desk = random.integers(room.shape[1] - DESK[1])
            room[: DESK[0], desk : desk + DESK[1]] = True
            if left > WALL and random.random() < 0.5:
                side[ROOM_DEPTH // 3 : ROOM_DEPTH // 3 + DOOR, left - WALL : left] = False
    top = (len(blocked) - PILLAR) // 2
    for left in range(ROOM_WIDTH, ROOMS * ROOM_WIDTH, ROOM_WIDTH):
        blocked[top : top + PILLAR, left : left + PILLAR] = True
    return Map(blocked, resolution=RESOLUTION, name="office")
