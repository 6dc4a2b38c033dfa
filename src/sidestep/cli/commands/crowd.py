"""`sidestep crowd`: drive a robot among recorded people, or simulated ones on a floor plan."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sidestep.cli import console, places
from sidestep.core import checks
from sidestep.core.errors import SidestepError
from sidestep.core.limits import MAX_TRIPS
from sidestep.core.map import Map

if TYPE_CHECKING:
    from sidestep.jit.kernels import Array

DEFAULT_WALKERS = 20
USUAL_TRIPS = 20
PLACE_HELP = "X,Ym in metres or, on a map, X,Y in cells. By default, drawn for each trip."


def _option(help: str, panel: str, default: bool | str = True) -> Any:
    return typer.Option(help=help, rich_help_panel=panel, show_default=default)


def command(
    file: Annotated[str, typer.Argument(help="A recording, or a ROS map to put walkers on.")],
    fps: Annotated[
        float | None, typer.Option(help="The recording's frame numbers per second.")
    ] = None,
    map_file: Annotated[
        str | None, typer.Option("--map", help="A ROS map in the recording's frame.")
    ] = None,
    walkers: Annotated[
        int | None, typer.Option(help="How many to simulate.", show_default=str(DEFAULT_WALKERS))
    ] = None,
    trips: Annotated[int, typer.Option(help="What the robot learns carries over.")] = USUAL_TRIPS,
    start: Annotated[str | None, typer.Option(metavar="X,Y", help=PLACE_HELP)] = None,
    goal: Annotated[str | None, typer.Option(metavar="X,Y", help="As --start.")] = None,
    radius: Annotated[float, _option("In metres.", "Robot")] = 0.3,
    person_radius: Annotated[float, _option("In metres.", "Robot")] = 0.2,
    max_speed: Annotated[float, _option("In m/s.", "Robot")] = 1.5,
    max_accel: Annotated[float | None, _option("In m/s².", "Robot", "2.0")] = None,
    dt: Annotated[float, _option("Seconds between commands.", "Robot")] = 0.2,
    caution: Annotated[float, _option("Scales the delay accepted to avoid a risk.", "Robot")] = 1.0,
    sight: Annotated[float, _option("Range, in metres.", "Sensor")] = 8.0,
    noise: Annotated[float | None, _option("Standard deviation, in m.", "Sensor", "0.05")] = None,
    missed: Annotated[float | None, _option("The share of people lost.", "Sensor", "0.05")] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="True positions with ids, and no limit on acceleration.")
    ] = False,
    replay: Annotated[
        Path | None, typer.Option(help="Save the last trip: .html, .gif or .png.")
    ] = None,
    seed: console.SeedOption = 0,
    as_json: console.JsonOption = False,
) -> None:
    """Drive a robot through a recorded crowd, or among simulated walkers on a ROS map."""
    import numpy as np

    from sidestep.core.random import derive_seed
    from sidestep.core.replay import CrowdReplay
    from sidestep.formats import ros
    from sidestep.formats.crowds import load_recording
    from sidestep.render import check_replay_path, save_replay
    from sidestep.simulation.floor.scenario import recorded_scene, simulated_scene
    from sidestep.simulation.floor.setup import Setup
    from sidestep.simulation.floor.trips import FloorSimulation, summarise

    trips, seed = checks.whole_number(trips, "trips", 1, MAX_TRIPS), checks.as_seed(seed)
    if replay is not None:
        check_replay_path(replay)
    setup = Setup(radius, person_radius, max_speed, dt=dt, caution=caution, sight=sight)
    flaws: dict[str, Any] = {"max_accel": max_accel, "noise": noise, "missed": missed}
    given = {name: value for name, value in flaws.items() if value is not None}
    setup = replace(setup.made_exact() if exact else setup, **given)
    if Path(file).suffix.lower() in ros.SUFFIXES:
        if fps is not None or map_file is not None:
            raise SidestepError(f"--fps and --map go with a recording, but {file} is a map")
        recording, map_file = None, file
    elif walkers is not None:
        raise SidestepError(f"--walkers goes with a ROS map, but {file} is not one")
    else:
        recording = load_recording(file, fps)
    world = None if map_file is None else places.open_map(map_file)
    ends = _parse_end(start, "start", world), _parse_end(goal, "goal", world)

    with console.progress_bar("Trips") as progress:
        robot = setup.new_robot(seed, world)
        if recording is not None:
            scenario = recorded_scene(recording, setup, world)
        elif world is not None:
            walkers = DEFAULT_WALKERS if walkers is None else walkers
            scenario = simulated_scene(world, walkers, setup, seed)
        course, outcomes = FloorSimulation(scenario, setup, seed), []
        random = np.random.default_rng(derive_seed(seed, "trips"))
        for number in range(1, trips + 1):
            trip, film = scenario.draw_trip(setup, random, ends), None
            if replay is not None and number == trips:
                film = CrowdReplay(tuple(trip.goal), radius, person_radius, world, Path(file).name)
            outcomes.append(course.drive(robot, trip, film))
            progress(number, trips)
    if replay is not None and film is not None:
        save_replay(film, replay)

    result = {**summarise(outcomes), "people": scenario.playback.recording.people}
    if as_json:
        console.print_json({**result, "calibration": robot.calibration})
    else:
        console.print_summary(
            f"{Path(file).name}: {result['people']} people", _describe(result, robot.calibration)
        )
    if trips == 1 and not outcomes[0].arrived:
        raise typer.Exit(console.NOT_REACHED)


def _parse_end(text: str | None, name: str, world: Map | None) -> "Array | None":
    import numpy as np

    from sidestep.agent.robot_inputs import as_point

    if text is None:
        return None
    point, in_metres = places.parse_point(text, name)
    if world is not None:
        cell = places.parse_place(text, name, world)
        point = point if in_metres else world.to_metres(cell)
    return np.array(as_point(point, name))


def _describe(
    result: dict[str, Any], calibration: dict[float, dict[float, float]]
) -> dict[str, str]:
    rows = {
        "Trips": str(result["trips"]),
        "Arrived": f"{result['arrived']:.1%}",
        "Clean": f"{result['clean']:.1%}",
    }
    if result["mean_seconds"] is not None:
        seconds, ratio = result["mean_seconds"], result["time_over_shortest"]
        rows["Mean time"] = f"{seconds:.1f} s, {ratio:.2f} times that of the way at full speed"
    if result["least_clearance"] is not None:
        rows["Least clearance"] = f"{result['least_clearance']:.2f} m from people"
    if result["least_wall_clearance"] is not None:
        rows["Least wall clearance"] = f"{result['least_wall_clearance']:.2f} m"
    for lead, shares in list(calibration.items())[1:2]:
        rows["Forecasts"] = f"{shares[0.9]:.0%} fell inside their 90% disc, {lead:g} s ahead"
    return rows
