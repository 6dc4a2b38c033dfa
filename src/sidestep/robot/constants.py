"""The robot's numbers that are set by hand, each with its unit and its reason, and what follows.

A node is the spacing of the floor's lattice, about a sixth of the robot's radius, and a block is
four of them. A time that is "stretched" is multiplied by `sluggishness`, so that a slow robot looks
as far ahead, in metres, as a nimble one. Flags and the sizes of arrays stand beside their code.
"""

import math

import numpy as np

# Evidence
REPEATS = 3  # readings that settle a doubt, such as whether a sensor is silent or a wall has gone
AVERAGED = 10  # readings in a running mean: about a second's worth
LEARNED = 5000  # samples on which what is learned of people rests
FALSE_ALARM = 1e-3  # the chance that noise alone passes for proof of something
SURPRISE = -2 * math.log(FALSE_ALARM)  # the squared error, in variances, that is that unlikely

# People
WALKING_PACE = 1.3  # m/s. Also the spread of a velocity that has not been seen
CREEP = 0.3  # m/s, under which someone is standing, and a touch does no harm
MAX_PERSON_SPEED = 12.0  # m/s: anything faster is another person under the same id
STRIDE_TIME = 1.0  # s for two steps: long enough to tell walking from standing, or to miss them
STRIDE = WALKING_PACE * STRIDE_TIME  # m. Companions are this near, and a door is about this wide
SWERVE = 0.5  # m/s by which a walker's velocity may change in a stride
NEAR_FUTURE = 1.5  # s for which a walker keeps to a course, and so can be foreseen
CROSSING_TIME = 2.5  # s, stretched, to let someone cross. A longer wait is a stall
LIMB = 0.1  # m: a leg's greatest radius, and how far a body may reach outside its disc
SWAY = 0.06  # m: the spread of that reach, even for someone who is foreseen exactly
FREEDOM = 5.0  # of the t distribution of a forecast's errors, whose tails are those of real walkers

# The clock
LATENESS = 1.5  # how much longer than any recent interval the next may prove
LONGEST_PAUSE = 3.0  # s between calls, across which tracks are still joined
GAP = 500  # times `dt`: a longer pause, time after time, suggests milliseconds

# Scans
HISTORY = 2.0  # s of poses that are kept. An older scan cannot be placed, or driven by
LEAST_SILENCE = 0.5  # s without a scan, after which even a quick sensor has stopped
LEAST_STRAY = 0.02  # m: real surfaces are this rough, however exact the scanner
LEAST_BENDS = 100  # beams from which a scanner's noise can be measured
TRUSTED = 0.9  # of the range of a scanner, or from which a wall has answered. Beyond, beams fail
NARROW = 0.2  # rad: a gap in the returns that may be a dropout, or the shadow of the robot's post
FAULTY = 0.03  # the share of a cheap scanner's beams that are false or lost, until it is measured

# Matching
PATCH = 5.0  # nodes to each side of a return, over which its surface is fitted: more than a person
JUMP, ROUGHNESS = 3, 0.8  # nodes: a localiser's usual jump, and how far a mapped wall strays
LEVER = 40.0  # nodes: the range of a typical return, at which a turn is weighed against a shift
CLUTTER = 0.1  # the weight of a patch that is not flat, whose face depends on where it is seen from
ENOUGH = 15  # patches, fewer of which prove nothing
MOST = 0.75  # of the patches that the map can judge. If so many agree or conflict, that settles it
LEAP = 2.0  # m: a step so far from the expected one is not taken on trust
UNCHECKED = 30.0  # m driven with nothing to match, after which odometry may be metres out
CALIBRATION = 5.0  # m over which the wheels' scale is learned

# Finding and tracking movers
KEPT_SWEEPS = 8  # of the last NEAR_FUTURE seconds, beside which a scan is judged
CLAIM = 0.15  # m from a thing, within which returns and new walls are its own
SURE = 2.0  # times what a return may stray: a greater distance is no noise
WIDEST = 2.0  # m: anything wider is a wall
FITS = 4  # Gauss-Newton steps in fitting a disc
DAMPING = 0.3  # returns that its first guess is worth, as a short arc leaves its centre in doubt
OVERLAP = 0.7  # two discs are one mover if their centres are nearer than this share of touching
LEADS = np.array([0.4, 0.8, 1.6, 3.2])  # s ahead, at which forecasts are learned

# Margins from walls
HAIR = 0.005  # m: less than any sensor or base can tell apart
SCAN_MARGIN = 0.012  # m more from walls that a scanner has placed, for its noise and the pose's
SQUEEZE = 0.03  # m of spare room that it keeps at a walking pace. A tighter gap is taken slowly
COMFORT = 4 / 3  # radii of spare room, past which a wall costs nothing

# The route. Tolls are in extra metres for each metre
WALL_TOLL = 0.8  # for skimming a wall, so that it keeps clear where there is room
SQUEEZE_TOLL = WALKING_PACE / CREEP - 1  # for a gap that must be crept through
STANDER_TOLL = 4.0  # through someone, for each metre that could have been driven while waiting
BREACH = 100.0  # m for each block of a scanned wall, which may have gone by the time it is reached
IN_SIGHT = 3.0  # m, within which someone who is not tracked has gone
NEARBY = 3  # blocks, across which a straight line serves in place of the roadmap
LOOKAHEAD = 0.5  # s at full speed: how far along its route the robot aims
BUDGET = 1500  # blocks for each call while the route serves: half a millisecond
HASTE = 6  # times that while the route is blocked, and as many times again while there is none

# Trips
HEADWAY = 0.5  # m, less than which in CROSSING_TIME is a stall
PARKING = 1 / 3  # of the radius or the tolerance: two wheels that are this near stop aiming
HEADING_TOLERANCE = 0.1  # rad, within which it faces its goal's heading, or its route
BACKOFF = 3.0  # stall times, over which the waits of two robots that block each other are spread

# The base
REVERSE_SHARE = 0.5  # of the top speed, which is the most when going backward
STILL = 0.02  # of the top speed and turn rate, below which it has stopped at its goal
LONGEST_DELAY, DELAYS = 0.6, 13  # s, and how many delays up to that are tried
LAGS = np.array([0, 0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0])  # s, all tried
AT_REST = float(HAIR / LAGS[-1])  # m/s, from which the laziest base rolls on by only a hair
DEADBANDS = np.array([0, 0.025, 0.05, 0.08, 0.12, 0.17, 0.23, 0.3])  # of the top speed, all tried
FADING = 0.03  # of a model's old errors, for each change of command by the top speed
EVIDENCE = 0.003  # the squared error that rules a model out, beyond what noise explains

# The search for a plan
BATCH, ELITE = 48, 6  # plans in a round, and plans that go on to the next
ROUNDS = 10  # at most
SHORTEST_STEP = 0.2  # s. Also the time in which a small error of heading is made good
STEP_LENGTHS = np.array([1, 1, 1, 1, 1, 1.5, 1.5, 1.5, 2, 2, 2.5, 3])  # shortest steps, stretched
NEGLIGIBLE = 0.01  # s: a cost that is not worth a search
LINGER = 0.4  # how much each step after arrival counts, beside the one before
SHARP_TURN_REACH = 1.3  # times the way that someone walks before the robot can dodge
CUTOFF = 5.0  # spreads beyond contact, past which a risk is not worth computing

# The critics' weights. Every cost is in seconds of delay
WEIGHTS = {
    "overshoot": 2.0,  # times the time to drive that far: more than overshooting could gain
    "effort": 0.3,  # s for each second's worth of turning, or of driving when it should rest
    "reversing": 3.0,  # extra metres for each metre backward, where few scanners see
    "keeping_right": 3.0,  # s for each second in line with someone oncoming: more than wall tolls
    "collision_risk": 44.0,  # s for each second spent at the edge of touching someone
    "speeding": 4.5,  # s for each metre over a blind corner's limit: more than it gains on a creep
    "sharp_turns": 550.0,  # s lost if someone turns sharply, too near for the robot to dodge
    "intrusion": 36.0,  # s for each second in the very middle of someone's way
}
