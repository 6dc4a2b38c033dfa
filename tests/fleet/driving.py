"""A loop that drives a fleet, and a validator that shares no code with the product."""

import numpy as np


def walls_of(*rows):
    return np.array([[letter == "#" for letter in row] for row in rows])


def validate(walls, positions, moves, diagonals=False):
    """Where the agents end, after checking that no move is illegal and no two conflict."""
    starts = [tuple(cell) for cell in np.asarray(positions).tolist()]
    ends = [(x + dx, y + dy) for (x, y), (dx, dy) in zip(starts, moves.tolist(), strict=True)]
    for (x, y), (to_x, to_y) in zip(starts, ends, strict=True):
        across, down = abs(to_x - x), abs(to_y - y)
        assert (max(across, down) if diagonals else across + down) <= 1
        assert 0 <= to_x < walls.shape[1]
        assert 0 <= to_y < walls.shape[0]
        assert not walls[[to_y, y, to_y], [to_x, to_x, x]].any()
    assert len(set(ends)) == len(ends), "two agents end on one cell"
    edges = {(start, end) for start, end in zip(starts, ends, strict=True) if start != end}
    assert not any((end, start) in edges for start, end in edges), "two agents exchange cells"
    return np.array(ends)


def views_of(walls, positions, sight):
    padded = np.pad(walls, sight, constant_values=True).astype(np.int8)
    return np.array([padded[y : y + 2 * sight + 1, x : x + 2 * sight + 1] for x, y in positions])


def drive(fleet, walls, starts, goals, steps, sight=None, **observed):
    """Each agent's cell at each step, until all are on their goals."""
    history = [np.array(starts)]
    while len(history) <= steps and (history[-1] != goals).any():
        views = views_of(walls, history[-1], sight) if sight else None
        moves = fleet.act(history[-1], goals, views, **observed)
        history.append(validate(walls, history[-1], moves, fleet.moves == 8))
    return np.array(history)
