"""What `sidestep fleet` does once its options are read: one run, or a sizing."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from sidestep.cli.console import (
    NOT_REACHED,
    output,
    print_json,
    print_summary,
    print_table,
    progress_bar,
)
from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.files import check_writable
from sidestep.formats.robot_runners import save_results
from sidestep.render import check_replay_path, save_replay
from sidestep.simulation.fleet import FleetSimulation
from sidestep.simulation.fleet_recording import record_fleet
from sidestep.simulation.fleet_result import FleetResult
from sidestep.simulation.robot_runners import record_results

if TYPE_CHECKING:
    from sidestep.experiments.sizing import FleetSize

SIZING_PLOT = Path("sidestep-sizing.png")

Settings = dict[str, Any]


def run(
    site: Settings,
    fleet: Settings,
    steps: int,
    replay: Path | None,
    results: Path | None,
    as_json: bool,
) -> None:
    """`site` holds the arguments of a `FleetSimulation`, and `fleet` those of its `new_fleet`."""
    if replay and results:
        raise SidestepError("give either --replay or --results: one seed gives both the same run")
    if replay:
        check_replay_path(replay)
    if results:
        check_writable(results)
    with progress_bar("Steps") as report:
        simulation = FleetSimulation(**site, max_steps=steps + 1)
        driver = simulation.new_fleet(**fleet)
        if replay:
            save_replay(record_fleet(simulation, driver, steps, report), replay)
        elif results:
            save_results(record_results(simulation, driver, steps, report), results)
        else:
            for _ in simulation.play(driver, steps):
                report(simulation.steps, steps)

    result = simulation.result
    if as_json:
        print_json(dataclasses.asdict(result))
    else:
        files = {"Replay": replay, "Results": results}
        rows = _rows(result, _unit(site)) | {
            name: str(path) for name, path in files.items() if path
        }
        print_summary(f"A fleet of {result.agents:,} {_place(site)}", rows)
    if result.throughput is None and result.errands < result.agents:
        raise typer.Exit(NOT_REACHED)


def size(
    site: Settings,
    fleet: Settings,
    steps: int | None,
    seeds: int,
    demand: float | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """As `run`, with a list of `agents`."""
    from sidestep.experiments.sizing import enough_for, size_fleet, usual_steps
    from sidestep.experiments.sizing_plot import check_plot_path, save_plot

    steps = steps or usual_steps(site["world"])
    if demand is not None:
        checks.real_number(demand, "--demand", 0, 1e6)
    if plot := plot or (None if as_json else SIZING_PLOT):
        check_plot_path(plot)
    with progress_bar("Runs") as report:
        sizes = size_fleet(steps=steps, seeds=seeds, fleet=fleet, progress=report, **site)
    enough = None if demand is None else enough_for(sizes, demand)
    if as_json:
        print_json({"sizes": list(map(_as_object, sizes)), "enough": enough and enough.agents})
    else:
        unit = _unit(site)
        header = (
            "Agents",
            f"{unit.title()}s a step",
            "Mean time",
            "95% within",
            "Waiting",
            "Jams at",
        )
        title = f"Fleets {_place(site)}, {seeds} runs of {steps:,} steps each"
        print_table(title, header, map(_size_row, sizes))
        if demand is not None:
            verdict = (
                f"Of these, {enough.agents:,} is the fewest that" if enough else "None of these"
            )
            output.print(f"{verdict} surely makes {demand:g} {unit}s a step.")
    if plot:
        save_plot(sizes, site["world"], plot, demand)
        if not as_json:
            output.print(f"Plot: {plot}", soft_wrap=True)
    if demand is not None and not enough:
        raise typer.Exit(NOT_REACHED)


def _unit(site: Settings) -> str:
    return "errand" if site.get("jobs") is None else "job"


def _place(site: Settings) -> str:
    world, movers = site["world"], site["movers"]
    among = f" among {movers:,} {site['habit']} movers" if movers else ""
    return f"on {world.name} ({world.size[0]} x {world.size[1]}){among}"


def _rows(result: FleetResult, unit: str) -> dict[str, str]:
    if result.throughput is None:
        rows = {"Arrived": f"{result.errands:,} of {result.agents:,}"}
        rows["Sum of costs"] = f"{result.sum_of_costs:,} steps"
    else:
        rows = {"Throughput": f"{result.throughput:.2f} {unit}s a step, {result.errands:,} in all"}
    if result.mean_errand is not None:
        rows[f"Mean {unit}"] = f"{result.mean_errand:,.0f} steps"
    return rows | {
        f"Longest {unit}": f"{result.longest_errand:,} steps"
        + ", from its opening" * (unit == "job"),
        "Collisions": f"{result.collisions:,} with movers, {result.conflicts:,} between agents",
        "Waiting": f"{result.waiting:.1%} of the steps off a goal",
        "Steps": f"{result.steps:,}, planned in {result.seconds:.2f} s",
    }


def _size_row(size: "FleetSize") -> list[str]:
    times = (
        "-" if time is None else f"{time:,.0f}" for time in (size.job_time, size.slow_job_time)
    )
    jams = " ".join("{},{}".format(*jam.cell) for jam in size.jams)
    throughput = f"{size.throughput:.2f} ± {size.margin:.2f}"
    return [f"{size.agents:,}", throughput, *times, f"{size.waiting:.0%}", jams or "-"]


def _as_object(size: "FleetSize") -> dict[str, Any]:
    fields = {name: value for name, value in vars(size).items() if name != "waits"}
    return fields | {"jams": [jam._asdict() for jam in size.jams]}
