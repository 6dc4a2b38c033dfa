"""Fleets and their jobs: the contest, working floors, people, a game's tick, scale and ablations.

DATA holds `movingai/` (movingai.com/benchmarks) and `runners/`, with maps and the main rounds'
problems from the archive of the League of Robot Runners (leagueofrobotrunners.org).
"""

import argparse
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np

from sidestep import Fleet, FleetSimulation, load_map, warm_up
from sidestep.fleet.moves.planner import Planner, roll_out
from sidestep.formats.robot_runners import load_problem
from sidestep.simulation.errands import free_cells
from sidestep.simulation.robot_runners import rules_of
from sidestep.world.generators import rooms, warehouse

ROBOTS = {"turning": True, "dwell": 5, "late": 0.1}
CONTEST = {  # steps, and the best score of any team
    "MR23-I-04": (500, 1741),
    "MR23-I-03": (500, 3042),
    "MR23-I-05": (1000, 7432),
    "MR23-I-07": (1000, 5914),
    "MR23-I-08": (2000, 6059),
    "MR23-I-01": (1500, 10_385),
    "MR23-I-10": (5000, 194_677),
    "RANDOM-01": (600, 696),
    "RANDOM-02": (600, 1260),
    "RANDOM-03": (800, 2368),
    "RANDOM-04": (1000, 2585),
    "CITY-01": (3000, 8445),
    "WAREHOUSE": (5000, 154_834),
}


def movingai(options, name: str):
    return load_map(options.data / "movingai" / f"{name}.map")


def lettered(options, name: str):
    """A map of the contest, and its shelves and stations."""
    world = load_map(options.data / "runners" / f"{name}.map")
    return world, [np.argwhere(world.letters == ord(letter))[:, ::-1] for letter in "SE"]


def run(site: dict, steps: int, settling: int = 0, **settings):
    """The result, and the throughput after `settling`. The fleet knows the map unless told not."""
    simulation = FleetSimulation(**({} if site.get("movers") else {"sight": 1}) | site)
    fleet = simulation.new_fleet(**{"known": True} | settings)
    early = simulation.run(fleet, settling).errands if settling else 0
    result = simulation.run(fleet, steps - settling)
    return result, (result.errands - early) / (steps - settling)


def _timed(site: dict, steps: int, settings: dict) -> tuple[int, str]:
    warm_up("jobs")
    act, spent = Fleet.act, []

    def timed_act(*arguments, **named):
        began, moves = time.process_time(), act(*arguments, **named)
        spent.append(time.process_time() - began)
        return moves

    with patch.object(Fleet, "act", timed_act):
        result = run(site, steps, **settings)[0]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    each = 1e3 * (result.seconds - spent[0]) / steps
    rest = f" ({1e3 * (result.seconds - sum(spent)) / steps:.1f})" if "jobs" in site else ""
    return result.errands, f"{spent[0]:.1f} | {each:.1f}{rest} | {megabytes:,}"


def timed(site: dict, steps: int, **settings) -> tuple[int, str]:
    """The errands or jobs finished, and the TIMES of a run in a process of its own."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_timed, site, steps, settings).result()


TIMES = "First step, s | Later steps, ms (the dispatcher's) | Peak MB"


def contest(options) -> Iterator[str]:
    yield f"Problem | Agents | Steps | Finished | Share of the best | {TIMES}"
    for name in options.problems:
        problem = load_problem(next((options.data / "runners").glob(f"*/*/{name}.json")))
        (whole, best), aging = CONTEST[name], {} if problem.backlog is None else {"aging": 0}
        steps = min(options.steps or whole, whole)
        finished, times = timed(rules_of(problem), steps, effort=options.effort, **aging)
        share = f"{finished / best:.3f}" if steps == whole else ""
        yield f"{name} | {len(problem.starts):,} | {steps:,} | {finished:,} | {share} | {times}"


def floor(options) -> Iterator[str]:
    yield "Robots | Faults | Jobs a step | Longest job | Milliseconds a step"
    world, stops = lettered(options, "warehouse_small")
    rows = [(100, {}), (200, {}), (300, {}), (100, {"broken": 3}), (200, {"following": False})]
    for agents, faults in rows:
        site = {"world": world, "agents": agents, "jobs": stops} | ROBOTS | faults
        results, rates = zip(
            *(run(site | {"seed": n}, 1500, 200) for n in options.seeds), strict=True
        )
        named = ", ".join(f"`{key}={value}`" for key, value in faults.items())
        longest = max(result.longest_errand for result in results)
        each = np.mean([result.seconds for result in results]) / 1.5
        yield f"{agents} | {named} | {np.mean(rates):.2f} | {longest} | {each:.0f}"


def large(options) -> Iterator[str]:
    yield f"Map | Agents | Steps | Throughput | {TIMES}"
    for name, agents, steps in (("sortation_small", 600, 450), ("warehouse_large", 8000, 1000)):
        world, places = lettered(options, name)
        finished, times = timed(
            {"world": world, "agents": agents, "places": np.vstack(places)}, steps
        )
        yield f"{name} | {agents:,} | {steps:,} | {finished / steps:.1f} | {times}"


def scale(_) -> Iterator[str]:
    yield f"Warehouse | Robots | Open jobs | Jobs finished | {TIMES}"
    usual, tenfold = (62, 31), (196, 98)
    for size, agents, backlog in (
        (usual, 100, 1.5),
        (usual, 100, 15),
        (tenfold, 100, 1.5),
        (tenfold, 1000, 1.5),
    ):
        site = {"world": warehouse(*size), "agents": agents, "jobs": 2, "backlog": backlog}
        finished, times = timed(site | ROBOTS, 300)
        counts = f"{agents:,} | {agents * backlog:,.0f} | {finished:,}"
        yield f"{size[0]} x {size[1]} | {counts} | {times}"


def people(options) -> Iterator[str]:
    yield "Map | Agents | People | | Throughput | Mean errand | Longest | Collisions per 1000"
    aisles, small = (movingai(options, name) for name in ("warehouse-10-20-10-2-1", "room-32-32-4"))
    halls = rooms(49, 49, room=11, door=1)
    rows = [
        (aisles, 100, 0),
        (aisles, 100, 100),
        (small, 30, 0),
        (small, 30, 20),
        (halls, 80, 0),
        (halls, 80, 60),
        (halls, 8, 60),
    ]
    for world, agents, movers, announce in [
        *((*row, False) for row in rows),
        (halls, 80, 60, True),
    ]:
        site = {"world": world, "agents": agents, "movers": movers, "announce": announce}
        result, rate = run(site, 1000, known=not movers)
        figures = f"{rate:.2f} | {result.mean_errand:.0f} | {result.longest_errand}"
        hits, told = 1000 * result.collisions / result.errands, "announce their moves" * announce
        yield f"{world.name} | {agents} | {movers} | {told} | {figures} | {hits:.1f}"


def game(options) -> Iterator[str]:
    yield "Map | Goals | Slowest tick, ms | Set off at once | Ticks until all have routes"
    for name in ("AR0011SR", "16room_000"):
        world, rng = movingai(options, name), np.random.default_rng(0)
        for count in (1, 200):
            fleet, cells = Fleet(world, 200, moves=8), rng.permutation(free_cells(world))
            positions, goals, ticks, moving = (
                cells[:200],
                np.resize(cells[-count:], (200, 2)),
                [],
                [],
            )
            fleet.act(positions, positions)
            while not ticks or fleet._planner.router.costs.legs["guessed"].any():
                began = time.process_time()
                moves = fleet.act(positions, goals)
                ticks.append(1e3 * (time.process_time() - began))
                moving.append(moves.any(axis=1).sum())
                positions += moves
            yield f"{name} | {count} | {max(ticks):.0f} | {moving[0]} | {len(ticks)}"


def undoing(field: str, value):
    """Switch off a part of the planner, by overwriting its work before the window is filled."""

    def undo_and_fill(pibt, window, *arguments):
        window.members[field] = value
        roll_out(pibt, window, *arguments)

    return patch("sidestep.fleet.moves.planner.roll_out", undo_and_fill)


def without_tolls():
    route = Planner._route

    def route_without_tolls(planner, orders):
        planner.router.flow.state.scale = 0
        route(planner, orders)

    return patch.object(Planner, "_route", route_without_tolls)


def parts(options) -> Iterator[str]:
    yield "Without | Rooms, 250 robots | Aisles, 120 robots | Dead ends, 40 robots"
    aisles, hall = warehouse(40, 19), np.zeros((21, 31), bool)
    hall[:3], hall[:3, [5, 15, 25]] = True, False
    cells = np.argwhere(~hall)[:, ::-1]  # from the dead ends down to the three rows of shelves
    stations = [(x, y) for x in (0, 39) for y in (3, 9, 15)]
    sites = [
        {"world": movingai(options, "room-32-32-4"), "agents": 250, "turning": True, "late": 0.1},
        {"world": aisles, "agents": 120, "jobs": [free_cells(aisles), stations]} | ROBOTS,
        {"world": hall, "agents": 40, "jobs": [cells[-93:], cells[:3]]} | ROBOTS,
    ]
    switches = {
        "Nothing": nullcontext(),
        "Improvement": patch("sidestep.fleet.moves.planner.improve", lambda *_: None),
        "Tolls for the fleet's flow": without_tolls(),
        "Refreshed routes": patch("sidestep.fleet.moves.planner.REFRESHING", 0),
        "Kept paths": undoing("kept", 0),
        "Weights": undoing("weight", 1),
        "Overdue agents": undoing("overdue", False),
        "Queues": patch("sidestep.fleet.jobs.queues.QUEUE_RADIUS", -2),
        "Reassignment": patch("sidestep.fleet.jobs.assignment.REVIEWS", 0),
        "Short jobs first": patch("sidestep.fleet.jobs.assignment.LENGTH_WEIGHT", 0),
        "The stations' backlog": patch("sidestep.fleet.jobs.assignment.BACKLOG_WEIGHT", 0),
    }
    for name, switch in switches.items():
        figures = []
        for site in sites:
            if "jobs" not in site and name in list(switches)[-4:]:  # the dispatcher's parts
                figures.append("")
                continue
            with switch:
                rates = [run(site | {"seed": n}, 400, 100, effort=0.5)[1] for n in options.seeds]
            figures.append(f"{np.mean(rates):.3g}")
        yield " | ".join([name, *figures])


def main() -> None:
    tables = {
        table.__name__: table for table in (contest, floor, large, scale, people, game, parts)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--problems", nargs="+", choices=CONTEST, default=CONTEST)
    parser.add_argument("--steps", type=int, help="cut the contest's problems short")
    parser.add_argument("--effort", type=float, default=1, help="in the contest")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], help="of `floor` and `parts`")
    options = parser.parse_args()
    for name in options.tables:
        if name in ("floor", "game"):  # the others time nothing, or do so in a new process
            warm_up("jobs")
        rows = tables[name](options)
        header = next(rows)
        print(f"\n| {header} |\n{'| --- ' * (header.count('|') + 1)}|")
        for row in rows:
            print(f"| {row} |", flush=True)


if __name__ == "__main__":
    main()
