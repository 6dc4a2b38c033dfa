"""The scene of a fleet."""

from typing import Any, NamedTuple

import numpy as np

from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.fleet_replay import MOVER, NONE, WALL, FleetFrame, FleetReplay
from sidestep.core.frames import Rows
from sidestep.core.grid import UNSEEN
from sidestep.render.ground import ground_of
from sidestep.render.scene import (
    SO_FAR,
    Collision,
    Layer,
    Scene,
    Shape,
    Table,
    counted,
    joined,
    statuses_of,
    subtitle_of,
    turns_of,
)
from sidestep.render.scenes import marks
from sidestep.render.style import CHEVRON, DIAMOND, SQUARE, STAR, TRIANGLE

MOVING, WAITING, ON_GOAL, IDLE, STOPPED, AWAY = range(6)  # an activity, which decides a look
_ACTIVITIES = ["", "standing still", "on its goal", "idle", "stopped", "away"]  # if no reason
_WAY = 30  # steps of the chosen agent's way that are drawn, behind it and ahead
_NAMED_AGENTS = 8  # in a note on the collisions of one step
_MOST_CROSSES = 30  # more would hide the fleet, so they start switched off


class Reason(NamedTuple):
    activity: int
    words: str  # if they end in a space, whom it waits for comes next
    tally: str = ""  # after the number of agents that have this reason


# Those of `Fleet.waits`, and then those that only the true world knows. Others are shown as given.
_REASONS = {
    "arrived": Reason(ON_GOAL, "on its goal"),
    "idle": Reason(IDLE, "idle"),
    "held": Reason(STOPPED, "held, and cannot move", "held"),
    "unreachable": Reason(WAITING, "waiting, with no way to its goal", "cut off"),
    "queue": Reason(WAITING, "queuing for its goal, behind ", "queuing"),
    "agent": Reason(WAITING, "waiting for ", "waiting for an agent"),
    "mover": Reason(WAITING, "waiting for ", "waiting for a mover"),
    "route": Reason(WAITING, "waiting for a better plan", "waiting for a plan"),
    "dwell": Reason(ON_GOAL, "working at its stop"),
    "bay": Reason(WAITING, "waiting its turn at its stop", "waiting their turn"),
    "late": Reason(WAITING, "late: it did not make its move", "late"),
    "broken": Reason(STOPPED, "broken down", "broken down"),
}


def fleet_scene(replay: FleetReplay) -> Scene:
    frames, count = _with_everyone(replay.frames), len(replay.frames[-1].poses)
    if not count:
        raise SidestepError("a replay with no agents cannot be drawn")
    names = [str(name) for name in replay.names or range(count)]
    reasons = [
        _REASONS.get(name, Reason(WAITING, name, name))
        for name in [*replay.reasons, "dwell", "bay"]
    ]
    tables = _agent_tables(frames, replay.reasons, reasons)
    crashes = Table.of([frame.collisions for frame in frames], "agent dx dy other x y")
    wall = "a wall or a one-way arrow" if replay.one_way else "a wall"
    collisions = _collisions(crashes, wall, names)
    tables |= _wait_tables(tables, count) | _collision_tables(crashes, tables["agents"], count)
    tables["collisions"] = marks.collision_table(collisions, tables["agents"], count)
    tables["seen"] = Table.of([frame.seen for frame in frames], "x y state")
    tables["movers"] = Table.of([frame.movers for frame in frames], "x y in_sight")
    arrows = np.reshape(list(replay.one_way.items()), (-1, 4)).astype(int).T
    tables["one_way"] = Table([len(arrows.T)], x=arrows[0], y=arrows[1], turn=turns_of(*arrows[2:]))
    return Scene(
        title=replay.title or f"A fleet of {max(frame.present.sum() for frame in frames):,}",
        subtitle=subtitle_of(replay, replay.map),
        map=replay.map,
        known=replay.known,
        ground=ground_of(replay.map, replay.known, replay.costs),
        tables=tables,
        layers=_layers(marks.GRID_BODY, "turn" in tables["agents"].columns, len(collisions)),
        body=marks.GRID_BODY,
        statuses=statuses_of(_moments(replay), collisions, replay.outcome),
        notes=_notes(tables, reasons, collisions, names),
        collisions=collisions,
        agents=count,
        chosen=_followed(replay, count),
        panes=("both",),
        words={
            "reasons": [reason.words for reason in reasons],
            "activities": _ACTIVITIES,
            "jobs": list(replay.jobs),
            "names": names if replay.names else [],
        },
    )


def _with_everyone(frames: list[FleetFrame]) -> list[FleetFrame]:
    """An agent that is yet to come is away, where it will first appear."""
    blanks = {"present": False, "begun": False, "goals": NONE, "next_goals": NONE, "jobs": NONE}
    filled = [frames[-1]]
    for frame in reversed(frames[:-1]):
        if len(later := filled[-1].poses[len(frame.poses) :]):
            longer: dict[str, Any] = {"poses": np.array([*frame.poses, *later])}
            for name, blank in blanks.items():
                rows = getattr(frame, name)
                more = np.full((len(later), *rows.shape[1:]), blank, rows.dtype)
                longer[name] = np.concatenate([rows, more])
            frame = frame._replace(**longer)
        filled.append(frame)
    return filled[::-1]


def _followed(replay: FleetReplay, count: int) -> int | None:
    if replay.followed is None:
        return None
    if not replay.names:
        return checks.whole_number(replay.followed, "followed", 0, count - 1)
    if replay.followed not in list(replay.names):
        raise SidestepError(f"followed is {replay.followed!r}, but no agent has that name")
    return replay.names[replay.followed]


def _layers(body: float, is_turning: bool, collisions: int) -> list[Layer]:
    def agents(label: str, shape: Shape, ink: str, activity: int) -> Layer:
        return Layer(label, "agents", shape, ink, body, 1.2, ("activity", activity))

    heat, given = Layer("", "agents", "heat", "", span=SO_FAR, landmark=True), ("given", 1)
    way = Layer("", "agents", "line", "trail", body / 2, 2, chosen=True)
    goal = Layer("its goal", "goals", STAR, "goal", 2 * body, 9, given, chosen=True)
    present = ("present", 1)
    front = Layer("front", "agents", TRIANGLE, "free", 0.4 * body, 0, present, ahead=0.5 * body)
    load = Layer("job begun", "agents", "disc", "load", 0.3 * body, 0, ("begun", 1))
    return [
        heat._replace(
            label="traffic so far",
            ink="trail",
            where=("activity", MOVING),
            switch="Traffic",
            off=True,
        ),
        heat._replace(
            label="waiting so far", ink="forecast", where=("activity", WAITING), switch="Waiting"
        ),
        Layer("one-way cell", "one_way", CHEVRON, "unseen_wall", 0.35, span=SO_FAR),
        Layer("goal", "goals", DIAMOND, "goal", 0.75 * body, 0, given, switch="Goals"),
        way._replace(label="where it has been", span=(-_WAY, 0)),
        way._replace(label="where it will turn out to go", shape="dots", span=(0, _WAY)),
        goal._replace(label="its goal after that", table="next_goals", ink="trail"),
        goal._replace(landmark=True),
        marks.cross_layer(body)._replace(switch="Collisions", off=collisions > _MOST_CROSSES),
        Layer("mover out of sight", "movers", "ring", "hidden_mover", body, 0.5, ("in_sight", 0)),
        Layer("mover", "movers", "disc", "mover", body, 1.2, ("in_sight", 1)),
        agents("agent", "disc", "agent", MOVING),
        agents("waiting", SQUARE, "waiting", WAITING),
        agents("on its goal", "disc", "goal", ON_GOAL),
        agents("idle", "disc", "faint", IDLE),
        agents("held or broken down", SQUARE, "mover", STOPPED),
        *([front] if is_turning else []),
        load._replace(ahead=-0.4 * body) if is_turning else load,
        Layer("towards whom it waits for", "towards", TRIANGLE, "waiting", 0.5 * body, ahead=0.55),
        Layer("the agent chosen", "agents", "ring", "text", 1.7 * body, 8, present, chosen=True),
        Layer("whom it waits for", "waits", "hoop", "waiting", 1.7 * body, 8, given, chosen=True),
        *marks.collision_layers(body, body),
        goal._replace(label="to its goal, out of view", shape="edge", size=0, least=11),
    ]


def _agent_tables(
    frames: list[FleetFrame], numbers: dict[str, int], reasons: list[Reason]
) -> dict[str, Table]:
    """An agent that gave no reason is judged by whether it then stays as it is."""
    poses = np.array([frame.poses for frame in frames])  # [step, agent]
    present = np.array([frame.present for frame in frames])
    agents = Table.of(list(poses[..., :2]))
    goals = Table.of([frame.goals for frame in frames])
    next_goals = Table.of([frame.next_goals for frame in frames])
    waits = Table.of([frame.waits for frame in frames], "agent reason other x y")
    for table in (goals, next_goals, waits):
        table.columns["given"] = table["x"] != NONE
    jobs = np.concatenate([frame.jobs for frame in frames])
    stays = np.zeros(poses.shape[:2], bool)
    stays[:-1] = (poses[1:] == poses[:-1]).all(axis=2) & present[1:]
    stays[-1] = stays[-min(len(stays), 2)]  # so that a picture of the end shows its jams
    is_there = (agents["x"] == goals["x"]) & (agents["y"] == goals["y"])
    activity = np.full(len(is_there), MOVING, np.int8)
    activity[stays.ravel()] = WAITING
    activity[is_there], activity[~goals["given"] & goals["given"].any()] = ON_GOAL, IDLE
    activities = np.array([reason.activity for reason in reasons], np.int8)
    own = waits.steps * poses.shape[1] + waits["agent"]
    # A dispatcher holds an agent at a stop, and parks one that queues. The last reasons say so.
    held, parked = (waits["reason"] == numbers.get(name, NONE) for name in ("held", "arrived"))
    waits["reason"][(jobs[own] != NONE) & held & is_there[own]] = len(reasons) - 2
    waits["reason"][(jobs[own] != NONE) & parked & ~is_there[own]] = len(reasons) - 1
    activity[own] = activities[waits["reason"]]
    activity[~present.ravel()] = AWAY
    agents.columns |= {
        "present": present.ravel(),
        "activity": activity,
        "job": jobs,
        "begun": np.concatenate([frame.begun for frame in frames]),
    }
    if poses.shape[2] == 3:
        agents.columns["turn"] = (poses[..., 2].ravel() + 1) % 4 * 90  # heading 0 is +x
    return {"agents": agents, "goals": goals, "next_goals": next_goals, "waits": waits}


def _own_cells(table: Table, agents: Table, count: int) -> Rows:
    """Where the agent of each row is."""
    return agents.points(table.steps * count + table["agent"])


def _wait_tables(tables: dict[str, Table], count: int) -> dict[str, Table]:
    waits = tables["waits"]
    here = _own_cells(waits, tables["agents"], count)[waits["given"]]
    turn = turns_of(*(waits.points(waits["given"]) - here).T)
    return {"towards": Table.at(waits.steps[waits["given"]], x=here[:, 0], y=here[:, 1], turn=turn)}


def _collision_tables(crashes: Table, agents: Table, count: int) -> dict[str, Table]:
    steps, is_named = crashes.steps, crashes["other"] != NONE
    here = _own_cells(crashes, agents, count)
    return {
        "hit": Table.at(steps[is_named], x=crashes["x"][is_named], y=crashes["y"][is_named]),
        "attempts": marks.attempt_table(
            np.column_stack([steps, here, crashes["dx"], crashes["dy"]])
        ),
    }


def _collisions(crashes: Table, wall: str, names: list[str]) -> list[Collision]:
    collisions = []
    for step, agent, dx, dy, other, x, y in np.column_stack(
        [crashes.steps, *crashes.columns.values()]
    ).tolist():
        others = {NONE: "", WALL: wall, MOVER: f"the mover from ({x}, {y})"}
        words = marks.collided(dx, dy, others[other] if other < 0 else f"agent {names[other]}")
        collisions.append(Collision(step, agent, words))
    return collisions


def _moments(replay: FleetReplay) -> list[str]:
    floor = ~replay.map.blocked
    total, known, found, moments = max(int(floor.sum()), 1), np.zeros_like(floor), 0, []
    noun, verb = ("job", "done") if replay.jobs else ("goal", "reached")
    for step, frame in enumerate(replay.frames):
        x, y, state = frame.seen.T
        now = floor[y, x] & (state != UNSEEN)
        found, known[y, x] = found + int(now.sum()) - int(known[y, x].sum()), now
        mapped = not replay.known and f"{100 * found // total}% of the floor known"
        done = frame.done and f"{counted(frame.done, noun)} {verb}"
        moments.append(joined(", ", f"step {step}", mapped, done))
    return moments


def _collision_note(happened: list[Collision], names: list[str]) -> str:
    if len(happened) == 1:
        return f"Agent {names[happened[0].agent]} {happened[0].words}"
    named = [names[one.agent] for one in happened[:_NAMED_AGENTS]]
    more = "..." if len(happened) > _NAMED_AGENTS else ""
    return joined(", ", f"{len(happened):,} collisions: agents {named[0]}", *named[1:], more)


def _notes(
    tables: dict[str, Table], reasons: list[Reason], collisions: list[Collision], names: list[str]
) -> list[str]:
    """Each step's collisions, or else how many agents are held up, and by what."""
    activity, waits = tables["agents"]["activity"].reshape(-1, len(names)), tables["waits"]
    held_up = ((activity == WAITING) | (activity == STOPPED)).sum(axis=1).tolist()
    notes = []
    for step, unexplained in enumerate(held_up):
        if happened := collisions[tables["collisions"].between(step, step)]:
            notes.append(_collision_note(happened, names))
            continue
        numbers = np.bincount(waits["reason"][waits.between(step, step)], minlength=len(reasons))
        tallies = [
            (int(n), one.tally) for n, one in zip(numbers, reasons, strict=True) if one.tally
        ]
        tallies.append((unexplained - sum(number for number, _ in tallies), "standing still"))
        tallies.sort(reverse=True)
        notes.append(", ".join(f"{number:,} {tally}" for number, tally in tallies if number))
    return notes
