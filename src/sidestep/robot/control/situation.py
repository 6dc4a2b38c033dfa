"""The records that the controller's kernels share."""

from typing import Annotated

import numpy as np

from sidestep.jit.kernels import Array, inline
from sidestep.jit.records import Record, Rows
from sidestep.robot.constants import BATCH, STEP_LENGTHS
from sidestep.robot.control.motion import Motion, MotionModel, Pair
from sidestep.robot.footprint import MAX_DISCS, Footprint

STEPS = len(STEP_LENGTHS)
MOMENTS = STEPS + 1


class Weights(Record):
    """Of the critics. `constants.py` gives their values and units."""

    overshoot: float
    effort: float
    reversing: float
    speeding: float
    keeping_right: float
    collision_risk: float
    sharp_turns: float
    intrusion: float


class Target(Record):
    """What the robot heads for."""

    x: float
    y: float
    is_routed: bool  # it follows the planner's field, and not a straight line
    is_backward: bool  # it backs all the way there
    stop_at: float  # the cost to go at which it stops
    arrival: float  # how near to that counts as arriving. Negative if it will only wait there
    is_parked: bool  # it is to stay there, and not just to get there
    has_heading: bool  # once there, it turns
    heading: float
    is_waypoint: bool  # it drives on, at up to `final_speed`, toward the next
    final_speed: float
    next_x: float
    next_y: float


class Oncoming(Record):
    """Someone who is met in a corridor, and the unit vector along which the robot drives there."""

    x: float
    y: float
    dx: float
    dy: float
    berth: float  # how far to the right of them it should pass. Zero if there is nobody


class Situation(Record):
    """All that a decision rests on, but for the walls, the returns and the forecast."""

    model: MotionModel
    footprint: Footprint
    weights: Weights
    target: Target
    oncoming: Oncoming
    x: float  # where the robot is
    y: float
    start: Annotated[Array, np.float64, len(Motion._fields)]  # when the next command takes effect
    stretch: float  # its sluggishness, which lengthens every look ahead
    needed: float  # clearance of its origin; less than the floor's if it is already too near
    margin: float  # the same for its outline
    impatience: float  # from 0 to 1, as it goes without headway
    caution: float
    person_radius: float
    personal_space: float
    latency: float  # s by which scans are out of date
    swerve_rate: float  # of walkers: sharp turns a second


class Plan(Record):
    """Two legs, after which the robot follows its route.

    During a leg it aims for a share of the route's velocity, the pace, plus a velocity of the leg's
    own. The motion model turns that into commands, so one kind of plan serves every drive.
    """

    duration: Pair  # of each leg
    pace: Pair
    vx: Pair
    vy: Pair
    is_backward: bool  # during the first leg
    a: float  # the command that it makes for now
    b: float
    delay: float  # s: what its own driving costs
    cost: float  # s: that, and what the walls and the people cost
    overrun: float  # zero if its first command leaves room to stop


class Step(Record):
    """One step of a rollout. Places and speeds are those at its end."""

    time: float
    span: float
    x: float
    y: float
    distance: float  # driven during the step
    turn: float  # radians, anticlockwise
    is_backward: bool  # and there was room to turn round instead
    toll: float  # extra metres, for passing near walls and those who stand in the way
    to_go: float  # the cost to go, in metres
    closing: float  # the speed along the route
    weight: float  # 1 until the step in which it arrives, and then fading


class Rollout(Record):
    steps: Annotated[Rows[Step], STEPS]
    time_to_speed_up: float  # what it will lose after the last step, if it has not arrived


class Paths(Record):
    """The paths of a batch of plans, one in each lane, as offsets from where the robot is.

    In one record the compiler can see that rows do not overlap, and works on eight lanes at once.
    """

    steps: Annotated[Array, np.float64, MOMENTS]  # seconds from when the command takes effect
    times: Annotated[Array, np.float64, MOMENTS]  # the same from now, but that the first is 0
    x: Annotated[Array, np.float32, MAX_DISCS, MOMENTS, BATCH]  # of each of the footprint's discs
    y: Annotated[Array, np.float32, MAX_DISCS, MOMENTS, BATCH]
    exposure: Annotated[Array, np.float32, MOMENTS, BATCH]  # how much the people matter
    risk: Annotated[Array, np.float32, BATCH]  # s: what they cost
    gap: Annotated[Array, np.float32, BATCH]  # working space, for the gap to one person


@inline
def starting_motion(now: Situation) -> Motion:
    start = now.start
    return Motion(start[0], start[1], start[2], start[3], start[4], start[5], start[6])
