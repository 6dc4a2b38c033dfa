"""`sidestep fleet`: many agents that share one map."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from sidestep.cli import places
from sidestep.cli.console import JsonOption, SeedOption, in_panel
from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.limits import MAX_AGENTS, MAX_TRIPS
from sidestep.core.map import Map

DEMO_MAP, DEMO_MOVERS, DEMO_REPLAY = "warehouse:62x31", 20, Path("sidestep-fleet.html")
AGENTS, ERRAND_STEPS, TRIP_STEPS = 60, 300, 2000
SIGHT = 5

_MAP = (
    "A map file, a generated map such as warehouse:62x31 or maze:31x31, or the .json of a problem "
    "of the League of Robot Runners."
)
_AGENTS = f"How many there are: {AGENTS} by default. Several, as 50,100,200, size the fleet."
_STEPS = (
    f"By default {ERRAND_STEPS}. In a sizing, 1000 a run, or more on a large map. With --scen, "
    f"until all have arrived or {TRIP_STEPS}."
)
_PLACES = "A place that errands or jobs lead to; repeat it. By default, every free cell."
_JOBS = "Jobs in place of errands: the map's letter for each stop, as S,E, or a number of stops."


def command(
    map_name: Annotated[str | None, typer.Argument(metavar="MAP", help=_MAP)] = None,
    agents: Annotated[str | None, typer.Option(metavar="N[,N...]", help=_AGENTS)] = None,
    steps: Annotated[int | None, typer.Option(help=_STEPS)] = None,
    seed: SeedOption = 0,
    scen: Annotated[
        Path | None, in_panel("Solve its first problems at once, in place of errands.", "Work")
    ] = None,
    goal: Annotated[list[str] | None, in_panel(_PLACES, "Work", metavar="X,Y")] = None,
    jobs: Annotated[str | None, in_panel(_JOBS, "Work")] = None,
    dwell: Annotated[int, in_panel("Steps to stay at each goal or stop.", "Work")] = 0,
    turning: Annotated[
        bool, in_panel("They step ahead or make a quarter turn.", "Robots", "--turning")
    ] = False,
    moves: Annotated[int, in_panel("4, or 8 with diagonals.", "Robots")] = 4,
    no_following: Annotated[
        bool, in_panel("A cell must be empty before it is entered.", "Robots", "--no-following")
    ] = False,
    late: Annotated[float, in_panel("The chance that one misses a step.", "Robots")] = 0.0,
    broken: Annotated[int, in_panel("So many stop for good within 100 steps.", "Robots")] = 0,
    movers: Annotated[int | None, in_panel("How many it does not control.", "World")] = None,
    habit: Annotated[str, in_panel("How they move, as for `run`.", "World")] = "errands",
    heedless: Annotated[bool, in_panel("Movers walk into agents.", "World", "--heedless")] = False,
    sight: Annotated[int, in_panel("Cells seen in each direction.", "World")] = SIGHT,
    occlusion: Annotated[
        bool, in_panel("Walls hide what is behind.", "World", "--occlusion")
    ] = False,
    costs: Annotated[
        str | None, in_panel("An image, a .npy file, or as S=3,W=10.", "World")
    ] = None,
    radius: places.RadiusOption = None,
    cell_size: places.CellSizeOption = None,
    known: Annotated[
        bool, in_panel("Give it the map, as a sizing and the contest do.", "Fleet", "--known")
    ] = False,
    effort: Annotated[float, in_panel("More plans better, less is quicker.", "Fleet")] = 1.0,
    caution: Annotated[float, in_panel("Above 1 is safer, below is faster.", "Fleet")] = 1.0,
    aging: Annotated[
        float | None, in_panel("The weight of a job's wait: 1, or 0 in the contest.", "Fleet")
    ] = None,
    seeds: Annotated[int | None, in_panel("Runs of each size: 3 by default.", "Sizing")] = None,
    demand: Annotated[float | None, in_panel("The jobs a step that are needed.", "Sizing")] = None,
    plot: Annotated[Path | None, in_panel("Draw it: .png, .svg or .pdf.", "Sizing")] = None,
    replay: Annotated[Path | None, in_panel("Draw the run: .html, .gif or .png.", "Output")] = None,
    results: Annotated[Path | None, in_panel("Write a .json for PlanViz.", "Output")] = None,
    as_json: JsonOption = False,
) -> None:
    """Run many agents that share one map, or find how many a site needs.

    Without arguments, a warehouse among people.
    """
    from sidestep.cli import fleet_runs
    from sidestep.formats.costs import with_costs
    from sidestep.formats.movingai import first_problems
    from sidestep.formats.robot_runners import load_problem
    from sidestep.simulation.robot_runners import rules_of

    counts = _parse_counts(agents)
    is_sizing, is_contest = len(counts) > 1, (map_name or "").lower().endswith(".json")
    if is_sizing:
        _refuse("a sizing", scen=scen, replay=replay, results=results)
    else:
        _refuse(
            "one fleet: give several, as --agents 50,100", seeds=seeds, demand=demand, plot=plot
        )
    if scen:
        _refuse("--scen", goal=goal, jobs=jobs, dwell=dwell or None)
    if map_name is None:
        if scen:
            raise SidestepError("--scen needs the map that it is for")
        map_name, movers = DEMO_MAP, DEMO_MOVERS if movers is None else movers
        replay = replay or (None if as_json or is_sizing or results else DEMO_REPLAY)
    if steps is not None:
        checks.whole_number(steps, "--steps", 1, MAX_TRIPS)

    site: dict[str, Any] = {"movers": movers or 0, "habit": habit, "heedless": heedless}
    site |= {"turning": turning, "following": not no_following, "late": late, "broken": broken}
    site |= {"dwell": dwell, "occlusion": occlusion, "seed": seed}
    known = known or is_sizing or is_contest
    site["sight"] = 1 if known and not movers and sight == SIGHT else sight  # nothing to see
    if is_contest:
        _refuse("a contest's problem", agents=agents, scen=scen, goal=goal, jobs=jobs)
        _refuse("a contest's problem", radius=radius, cell_size=cell_size)
        site |= rules_of(load_problem(map_name))
    else:
        world = places.open_map(map_name, radius, cell_size)
        site |= {"world": world, "agents": counts if is_sizing else counts[0]}
        site["places"] = (
            [places.parse_place(text, "goal", world) for text in goal] if goal else None
        )
        site["jobs"] = None if jobs is None else _parse_jobs(jobs, world)
    if costs:
        site["world"], site["costs"] = with_costs(site["world"], costs)
    if scen:
        problems = first_problems(scen, site["world"], counts[0], "agents", at_once=True)
        site["agents"] = [problem[:2] for problem in problems]

    fleet = {"moves": moves, "effort": effort, "caution": caution}
    if site.get("jobs") is None:
        _refuse("errands: give --jobs", aging=aging)
    else:
        fleet["aging"] = float(not is_contest) if aging is None else aging
    if is_sizing:
        fleet_runs.size(site, fleet, steps, 3 if seeds is None else seeds, demand, plot, as_json)
    else:
        steps = steps or (TRIP_STEPS if scen else ERRAND_STEPS)
        fleet_runs.run(site, fleet | {"known": known}, steps, replay, results, as_json)


def _refuse(case: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise SidestepError(f"--{name.replace('_', '-')} does not go with {case}")


def _parse_counts(text: str | None) -> list[int]:
    if text is None:
        return [AGENTS]
    parts = re.split(r"[\s,;]+", text.strip(" ,;"))
    if not all(re.fullmatch(r"-?(0|[1-9]\d{0,11})", part) for part in parts):  # as in 1,000
        raise SidestepError(f"--agents must look like 1000 or, for a sizing, 50,100; not {text!r}")
    return sorted({checks.whole_number(int(part), "--agents", 1, MAX_AGENTS) for part in parts})


def _parse_jobs(text: str, world: Map) -> int | list[Any]:
    """The number of stops, or the cells of each."""
    import numpy as np

    from sidestep.formats.movingai import MovingAIMap

    if re.fullmatch(r"\d{1,9}", text.strip()):
        return int(text)
    if not isinstance(world, MovingAIMap):
        raise SidestepError(
            f"{world.name} has no letters: give --jobs a number of stops, such as 2"
        )
    stops = []
    for letters in text.upper().replace(" ", "").split(","):
        for letter in letters or ",":
            if not (world.letters[~world.blocked] == ord(letter)).any():
                raise SidestepError(f"--jobs {text}: no free cell of {world.name} is {letter!r}")
        stops.append(np.argwhere(np.isin(world.letters, list(letters.encode())))[:, ::-1])
    return stops
