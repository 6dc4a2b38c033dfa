"""`sidestep run`: cross a map among movers."""

import contextlib
import math
import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sidestep.cli import places
from sidestep.cli.console import (
    NOT_REACHED,
    JsonOption,
    SeedOption,
    in_panel,
    print_json,
    print_summary,
    progress_bar,
)
from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.files import check_writable
from sidestep.core.limits import MAX_TRIPS
from sidestep.core.map import Map

if TYPE_CHECKING:
    from sidestep.agent.navigator import Navigator
    from sidestep.simulation.trips import Trip, TripResult

DEMO_MAP, DEMO_MOVERS, DEMO_HABIT = "rooms:47x31", 60, "errands"
DEMO_REPLAY = Path("sidestep-demo.gif")


_MAP = "A map file, or a generated map: arena, scattered, rooms, maze or warehouse, as rooms:64x48."
_HABIT = (
    "random (default), steady, errands, dwelling, patrols, circling, lanes, mixture or changing."
)
_COSTS = "Of entering each cell: a .npy file, an image, or prices for letters, as S=3,W=10."
_POLICY = "Your own Gymnasium policy instead, as FILE.py:NAME: a function, or a model with predict."
_SIGHT = "Cells seen in each direction: 5, or as many as a policy was trained with."
_AGENT = "sidestep (the default), daql, q-learning or blind."


def command(
    map_name: Annotated[str | None, typer.Argument(metavar="MAP", help=_MAP)] = None,
    start: places.StartOption = None,
    goal: places.GoalOption = None,
    scen: Annotated[Path | None, typer.Option(help="Take the trips from a .scen file.")] = None,
    trips: Annotated[int, typer.Option(help="How many trips to make.")] = 1,
    seed: SeedOption = 0,
    movers: Annotated[int | None, in_panel("How many there are.", "World")] = None,
    habit: Annotated[str | None, in_panel(_HABIT, "World")] = None,
    announce: Annotated[
        bool, in_panel("Movers tell their next move.", "World", "--announce")
    ] = False,
    anonymous: Annotated[
        bool, in_panel("Movers have no identities.", "World", "--anonymous")
    ] = False,
    sight: Annotated[int | None, in_panel(_SIGHT, "World")] = None,
    occlusion: Annotated[
        bool, in_panel("Walls hide what is behind.", "World", "--occlusion")
    ] = False,
    max_steps: Annotated[int | None, in_panel("When a trip times out.", "World")] = None,
    costs: Annotated[str | None, in_panel(_COSTS, "World")] = None,
    radius: places.RadiusOption = None,
    cell_size: places.CellSizeOption = None,
    agent: Annotated[str | None, in_panel(_AGENT, "Agent")] = None,
    policy: Annotated[str | None, in_panel(_POLICY, "Agent")] = None,
    moves: Annotated[int | None, in_panel("4 (the default), or 8 with diagonals.", "Agent")] = None,
    caution: Annotated[
        float | None, in_panel("Above 1 is safer, below is faster.", "Agent")
    ] = None,
    predictor: Annotated[str | None, in_panel("learned, uniform or repeat.", "Agent")] = None,
    value: Annotated[Path | None, in_panel("A file from `sidestep train`.", "Agent")] = None,
    known: Annotated[bool, in_panel("Give the agent the map.", "Agent", "--known")] = False,
    load: Annotated[Path | None, in_panel("Go on with a saved navigator.", "Agent")] = None,
    save: Annotated[Path | None, in_panel("Save the navigator afterwards.", "Output")] = None,
    replay: Annotated[Path | None, in_panel("Draw a trip: .gif, .png or .html.", "Output")] = None,
    replay_trip: Annotated[int, in_panel("Which trip to draw, from 0.", "Output")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Cross an unknown map among movers. Without arguments, a demo."""
    # The demo is mostly interpreted, which would not do for a thicker crowd or a longer trip.
    is_demo = (map_name, movers, habit, sight, trips) == (None, None, None, None, 1)
    is_demo &= not (agent or policy or load or save or as_json)
    if is_demo:
        _hurry_the_compiler()
    from sidestep.agent.navigator import Navigator
    from sidestep.cli.demo import DemoNavigator, compiling_little
    from sidestep.formats.costs import with_costs
    from sidestep.render import check_replay_path, save_replay
    from sidestep.simulation.journey import moves_of
    from sidestep.simulation.places import shown_world
    from sidestep.simulation.simulation import Simulation
    from sidestep.simulation.trips import summarise

    if map_name is None:
        if scen:
            raise SidestepError("--scen needs the map that it is for")
        map_name, habit = DEMO_MAP, habit or DEMO_HABIT
        movers = DEMO_MOVERS if movers is None else movers
        replay = replay or (None if as_json else DEMO_REPLAY)
    checks.whole_number(trips, "--trips", 1, MAX_TRIPS)
    if replay:
        check_replay_path(replay)
    if save:
        check_writable(save)
    world = places.open_map(map_name, radius, cell_size)
    world, terrain = (world, None) if costs is None else with_costs(world, costs)
    itinerary = _itinerary(world, start, goal, scen, trips, seed)
    checks.whole_number(replay_trip, "--replay-trip", 0, len(itinerary) - 1)
    given = {
        "agent": agent,
        "moves": moves,
        "caution": caution,
        "predictor": predictor,
        "value": value,
    }
    settings: dict[str, Any] = {name: one for name, one in given.items() if one is not None}

    if load and (settings or known):
        raise SidestepError(f"--{next(iter(settings), 'known')} cannot change a loaded navigator")
    navigators_own = given | {"moves": None, "known": known or None, "load": load, "save": save}
    for name in navigators_own if policy else ():
        if navigators_own[name] is not None:
            raise SidestepError(f"--{name} does not apply to a policy")

    compiling = compiling_little() if is_demo else contextlib.nullcontext()
    with progress_bar("Trips") as report, compiling:
        sensing = {"occlusion": occlusion, "announce": announce, "anonymous": anonymous}
        walker: Any = _load_policy(policy, moves) if policy else None
        limits: dict[str, Any] = {"max_steps": max_steps, "costs": terrain, **sensing}
        if policy or sight is not None:
            limits["sight"] = walker.sight if sight is None else sight
        simulation = Simulation(world, movers or 0, habit or "random", seed=seed, **limits)
        shown, priced = shown_world(world, terrain, known)
        if load:
            walker = _load_navigator(load, world, priced)
        elif not policy:
            kind = DemoNavigator if is_demo else Navigator
            walker = kind(shown, itinerary[0].goal, seed=seed, costs=priced, **settings)
        collisions: Counter[int] = Counter()
        impossible = 0

        def results() -> "Iterator[TripResult]":
            nonlocal impossible
            for number, trip in enumerate(itinerary):
                report(number, len(itinerary))
                if replay and number == replay_trip:
                    result, recording = simulation.record(walker, trip, number=number)
                    save_replay(recording, replay)
                else:
                    (result,) = simulation.results(walker, [trip], first=number)
                collisions[result.collisions] += 1
                if not result.clean:
                    bound = simulation.clairvoyant_steps(*trip, number, moves_of(walker))
                    impossible += bound == math.inf
                yield result

        with _users_code(policy, seed) if policy else contextlib.nullcontext():
            summary = summarise(results())
        summary |= {"impossible": impossible, "seconds": simulation.seconds}
        if save:
            walker.save(save)

    if as_json:
        print_json(summary)
    else:
        title = (
            f"{policy or walker.design.agent} on {world.name} ({world.size[0]} x {world.size[1]})"
        )
        title += f" among {movers} {habit or 'random'} movers" if movers else ""
        rows = _rows(summary, collisions)
        if not is_demo:  # whose trip waits for the compiler
            rows["Steps"] += f" in {summary['seconds']:.2f} s"
        print_summary(title, rows | ({"Replay": str(replay)} if replay else {}))
    if trips == 1 and not summary["arrived"]:
        raise typer.Exit(NOT_REACHED)


def _hurry_the_compiler() -> None:
    """One short trip needs no optimised code. Its kernels are kept apart, for no other to use."""
    import platformdirs

    if "numba" not in sys.modules:  # or it has read its settings
        cache = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sidestep")
        os.environ.update(NUMBA_OPT="0", NUMBA_CACHE_DIR=str(Path(cache, "demo")))


def _load_policy(name: str, moves: int | None) -> Any:
    from sidestep.experiments.policies import as_policy

    return as_policy(name, Path()).policy(moves)


@contextlib.contextmanager
def _users_code(name: str, seed: int) -> Iterator[None]:
    from sidestep.experiments.plugins import explained, seeded_globals

    with explained(name), seeded_globals(seed):
        yield


def _load_navigator(path: Path, world: Map, costs: Any) -> "Navigator":
    from sidestep.agent.navigator import Navigator

    navigator = Navigator.load(path)
    if navigator.was_given_map and (
        navigator.size != world.size or (navigator.believed_map != world.blocked).any()
    ):
        raise SidestepError(f"{path} was given another map than {world.name}")
    if costs is not None and not _has_costs(navigator, costs):
        raise SidestepError(f"{path} was given other costs than these")
    return navigator


def _has_costs(navigator: "Navigator", costs: Any) -> bool:
    import numpy as np

    from sidestep.mapping.costmap import as_grid

    costmap = navigator.parts.costmap
    own = 1 + as_grid(costmap, costmap.terrain)
    return own.shape == costs.shape and bool((np.isclose(own, costs) | np.isinf(costs)).all())


def _itinerary(
    world: Map, start: str | None, goal: list[str] | None, scen: Path | None, count: int, seed: int
) -> "list[Trip]":
    """From the scenario, the places given or marked on the map, or else drawn at random."""
    from sidestep.formats.movingai import sift_scenario
    from sidestep.simulation.trips import Trip, random_trips

    if scen:
        if start or goal:
            raise SidestepError("give either --scen, or --start and --goal")
        problems, left_out = sift_scenario(scen, world)
        if (total := len(problems) + left_out) < count:
            raise SidestepError(f"{scen} holds {total} problems, fewer than {count} trips")
        return [Trip(problem.start, problem.goal) for problem in problems[:count]]
    if start is None and not (goal or world.start or world.goals):
        return random_trips(world, count, seed)
    return [Trip(*places.both_ends(world, start, goal))] * count


def _rows(summary: dict[str, Any], collisions: Counter[int]) -> dict[str, str]:
    from sidestep.simulation.outliers import dominant_outliers

    trips, stretch = summary["trips"], summary["cost_over_shortest"]
    shares = {"With no collision": "clean", "Arrived": "arrived"}
    shares |= {
        label: label.lower() for label in ("Unreachable", "Timeout") if summary[label.lower()]
    }
    rows = {label: f"{round(summary[key] * trips):,} of {trips:,}" for label, key in shares.items()}
    if impossible := summary["impossible"]:
        rows["Impossible"] = f"{impossible:,}, which nobody could make in time with no collision"
    rows["Collisions"] = f"{summary['collisions']:,}"
    if outliers := dominant_outliers(collisions):
        rows["Collisions"] += f". {outliers.sentence('collisions')}"
    rows["Steps"] = f"{summary['steps']:,}"
    if stretch is not None:
        rows["Cost"] = f"{stretch:.2f} times the shortest with the map known and no movers"
    return rows
