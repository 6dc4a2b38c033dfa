"""The danger of aisles too narrow to pass in.

With a mover coming along one, the agent has a single way out, and anyone not yet in sight may
shut it. Futures of the movers in sight cannot show that, so it is charged as a toll on each step.
"""

from sidestep.avoid.scene import Scene
from sidestep.core.compiled import Array, Record, inline, kernel
from sidestep.core.grid import FIRST_DIAGONAL, REST, RIGHT, UP
from sidestep.core.window import spot_after, spot_at
from sidestep.predict.gait import TO_LEFT, TO_RIGHT
from sidestep.predict.lanes import COLUMN, ROW, busyness
from sidestep.predict.motion import WALLED, Motion, ground_toward
from sidestep.routing.chart import position_of

SHADOW = 8  # cells ahead of a mover in which it is felt
GOES_STRAIGHT = 0.85  # at each opening


@kernel
def price_aisles(
    temperament: Record, scene: Scene, lanes: Array, place_at: Array, tolls: Array
) -> bool:
    """Fill `tolls[step, place]` with the chance of being shut in. Return whether any is narrow."""
    motion, tracks, count = scene.motion, scene.tracks, scene.guidance.state.count
    cramped = False
    for index in range(count):
        place, toll = scene.guidance.places[index], 0.0
        along_row = is_narrow(motion, place.spot, RIGHT)
        if along_row or is_narrow(motion, place.spot, UP):
            cramped = True
            x, y = position_of(scene.chart.state, place.cell)
            excess = busyness(lanes, ROW if along_row else COLUMN, y if along_row else x) - 1
            toll = temperament.aisle_toll + temperament.lane_toll * min(excess, 1.0)
        for step in range(len(tolls)):  # never so low that lingering pays
            tolls[step, index] = max(toll, -0.5 / (temperament.penalty * temperament.cramped + 1))
    for index in range(tracks.state.count):
        track = tracks.movers[index]
        if track.unseen > 0 or not REST < track.heading < FIRST_DIAGONAL:
            continue
        spot = spot_at(track.x - tracks.state.x, track.y - tracks.state.y)
        toll = temperament.approach_toll * (track.chances[track.heading] + track.chances[REST])
        for distance in range(1, len(tolls) + SHADOW):
            spot = spot_after(spot, track.heading)
            if motion.ground[spot] == WALLED:
                break
            if not is_narrow(motion, spot, track.heading):
                toll *= GOES_STRAIGHT
            elif place_at[spot] < count:
                for step in range(max(distance - SHADOW, 1), min(distance, len(tolls))):
                    if toll > tolls[step, place_at[spot]]:
                        tolls[step, place_at[spot]] = toll
    return cramped


@inline
def is_narrow(motion: Motion, spot: int, heading: int) -> bool:
    """Whether there are walls on both sides of one who goes that way."""
    left = ground_toward(motion, heading, spot, TO_LEFT)
    return left == WALLED and ground_toward(motion, heading, spot, TO_RIGHT) == WALLED
