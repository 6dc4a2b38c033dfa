"""The scene of one agent on a grid, or in a maze."""

import itertools

import numpy as np

from sidestep.core import checks
from sidestep.core.frames import Rows, cell_table
from sidestep.core.grid_frames import CERTAIN, GridFrame
from sidestep.core.map import Map
from sidestep.core.replay import GridReplay
from sidestep.render.ground import ground_of
from sidestep.render.scene import (
    SO_FAR,
    Collision,
    Layer,
    Scene,
    Table,
    joined,
    notes_of,
    statuses_of,
    subtitle_of,
)
from sidestep.render.scenes import marks
from sidestep.render.style import DIAMOND, FULL, SQUARE

MAX_ROWS = 3_000_000  # of movers, and of plans, over all steps. Past it, the nearest are kept
_MAZE_BODY = 0.6  # squares of radius: a maze's cells are 2 apart
_FORECAST_FADE = 0.7  # how much of its colour a forecast keeps with each step ahead
_CHANCE_UNIT = 50  # a forecast's chances are kept to half a percent


def grid_scene(replay: GridReplay) -> Scene:
    world, proof = replay.map, replay.proof_begins
    if proof is not None:
        proof = checks.whole_number(proof, "proof_begins", 0, len(replay.walk) - 1)
    frames, omission = _trimmed_frames(replay)
    user_frame = _user_frame(world)
    collisions = [_collision(step, frames[step], user_frame) for step in replay.collisions]
    body = _MAZE_BODY if world.thin_walls else marks.GRID_BODY
    return Scene(
        title=replay.title,
        subtitle=subtitle_of(replay, world),
        map=world,
        known=replay.known,
        ground=ground_of(world, replay.known, replay.costs),
        tables=_walk_tables(replay, frames, proof, collisions) | _frame_tables(frames),
        layers=_layers(body),
        body=body,
        statuses=statuses_of(_moments(replay, user_frame), collisions, replay.outcome),
        notes=notes_of(collisions, _remarks(replay, frames, proof), replay.reasons),
        collisions=collisions,
        user_frame=user_frame,
        proof_begins=proof,
        omission=omission,
    )


def _layers(body: float) -> list[Layer]:
    least, line = marks.LEAST_AGENT, body / 2
    return [
        Layer("forecast", "forecast", "cell", "forecast", pane="belief"),
        Layer("walked", "walked", "line", "trail", line, 2, span=SO_FAR, landmark=True),
        Layer("walked for the proof", "proof", "line", "proof", line, 2, span=SO_FAR),
        Layer("best route", "route", "line", "route", line, 2),
        Layer("plan", "plan", "dots", "plan", line, 2, pane="belief"),
        Layer("the proof begins", "proof_start", DIAMOND, "proof", 2 * body, 12, span=SO_FAR),
        marks.goal_layer(body),
        marks.cross_layer(body),
        Layer("out of sight", "movers", "ring", "hidden_mover", 0.75 * body, 0.5, pane="truth"),
        Layer("mover", "in_sight", "disc", "mover", body, 2),
        Layer("", "agents", "disc", "free", 1.15 * body, least + 1.5),
        Layer("agent", "agents", "disc", "agent", body, least, ("waiting", 0)),
        Layer("waiting", "agents", SQUARE, "waiting", body, least, ("waiting", 1)),
        Layer("", "agents", "disc", "free", body / 3, least / 3),
        *marks.collision_layers(body, body),
        marks.edge_layer(),
    ]


def _trimmed_frames(replay: GridReplay) -> tuple[list[GridFrame], str]:
    """Every frame, and words for the movers that had to be left out."""
    room, frames, most = max(MAX_ROWS // len(replay.walk), 1), [], 0
    for (x, y), frame in zip(replay.walk, replay.frames(), strict=True):
        movers, most = frame.movers, max(most, len(frame.movers))
        if len(movers) > room:
            columns, rows = movers.T.astype(np.float32)
            nearest = movers[np.argpartition((columns - x) ** 2 + (rows - y) ** 2, room)[:room]]
            movers = nearest[np.lexsort(nearest.T)]  # in reading order they compress well
        frames.append(frame._replace(movers=movers, plan=frame.plan[:room].copy()))
    return frames, f"the nearest {room:,} of {most:,} movers" * (most > room)


def _walk_tables(
    replay: GridReplay, frames: list[GridFrame], proof: int | None, collisions: list[Collision]
) -> dict[str, Table]:
    x, y = np.array(replay.walk, np.int16).T
    steps, goals = np.arange(len(x)), set(replay.goals)
    waiting = [
        len(frame.move) and not frame.move.any() and cell not in goals
        for cell, frame in zip(replay.walk, frames, strict=True)
    ]
    agents = Table.at(steps, x=x, y=y, waiting=np.array(waiting, bool))
    route, attempts = cell_table(replay.route, "route"), [np.empty((0, 5), int)]
    for step in replay.collisions:
        if len(move := frames[step].move):
            starts = np.vstack([replay.walk[step], frames[step].hit])
            moves = replay.walk[step] + move - starts
            attempts.append(np.column_stack([[step] * len(starts), starts, moves]))
    paths = {"walked": steps}
    if proof is not None:
        paths = {
            "walked": steps[: proof + 1],
            "proof": steps[proof:],
            "proof_start": steps[[proof]],
        }
    return {name: Table.at(part, x=x[part], y=y[part]) for name, part in paths.items()} | {
        "agents": agents,
        "goals": Table.of([np.reshape(replay.goals, (-1, 2))]),
        "route": Table.at([steps[-1]] * len(route), x=route[:, 0], y=route[:, 1]),
        "collisions": marks.collision_table(collisions, agents),
        "attempts": marks.attempt_table(np.concatenate(attempts)),
    }


def _frame_tables(frames: list[GridFrame]) -> dict[str, Table]:
    names = {"seen": "x y state", "forecast": "x y ahead chance", "risk": "dx dy chance"}
    tables = {
        name: Table.of(steps, names.get(name, "x y"))
        for name, steps in zip(GridFrame._fields, zip(*frames, strict=True), strict=True)
    }
    forecast = tables["forecast"].columns
    fade = _FORECAST_FADE ** (forecast["ahead"] - 1.0)
    strength = FULL * fade * np.sqrt(forecast["chance"].clip(0, CERTAIN) / CERTAIN)
    forecast["strength"] = np.rint(strength).astype(np.int8)
    forecast["chance"] = np.rint(forecast["chance"] / _CHANCE_UNIT).astype(np.int16) * _CHANCE_UNIT
    return tables


def _user_frame(world: Map) -> Rows:
    """A micromouse maze is counted as its builders do: in cells, from the bottom left."""
    if world.thin_walls:
        return np.array([(0.5, 0), (0, -0.5), (-0.5, world.size[1] / 2 - 1)])
    return np.eye(3, 2)


def _collision(step: int, frame: GridFrame, user_frame: Rows) -> Collision:
    places = ("({:g}, {:g})".format(*np.append(cell, 1) @ user_frame) for cell in frame.hit)
    whom = " and ".join(f"the mover from {place}" for place in places)
    if len(frame.move):
        dx, dy = frame.move[0].tolist()
        return Collision(step, 0, marks.collided(dx, dy, whom))
    return Collision(step, 0, joined(" with ", "collided", whom))


def _moments(replay: GridReplay, user_frame: Rows) -> list[str]:
    places = (replay.walk @ user_frame[:2] + user_frame[2]).tolist()
    return [f"step {step} at ({x:g}, {y:g})" for step, (x, y) in enumerate(places)]


def _remarks(replay: GridReplay, frames: list[GridFrame], proof: int | None) -> list[str]:
    """For each step, whether a wall stopped its move, or it walks only for a proof."""
    remarks, collided = [""] * len(frames), set(replay.collisions)
    for step, (here, there) in enumerate(itertools.pairwise(replay.walk)):
        if here == there and step not in collided and frames[step].move.any():
            remarks[step] = f"{marks.attempt(*frames[step].move[0])}, but could not"
        elif proof is not None and step >= proof:
            remarks[step] = f"walking on for the proof, since step {proof}"
    return remarks
