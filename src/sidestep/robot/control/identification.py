"""Learning a base's delay, lag and deadband from its measured velocity.

A bank of models is given the same commands as the base. The one whose velocity has been nearest
to the measured is believed. Until the slower ones have been ruled out, they are allowed for.
"""

import math
from typing import Annotated

import numpy as np

from sidestep.jit.kernels import Array, inline, kernel
from sidestep.jit.records import Record
from sidestep.robot.constants import (
    DEADBANDS,
    DELAYS,
    EVIDENCE,
    FADING,
    LAGS,
    LONGEST_DELAY,
    SURPRISE,
)
from sidestep.robot.control.motion import (
    Motion,
    MotionModel,
    advance,
    legal,
    limit_parts,
    obeying,
    pooled,
    sizes,
)

KEPT_COMMANDS = 128
LAG_COUNT, DEADBAND_COUNT = len(LAGS), len(DEADBANDS)

EachModel = Annotated[Array, np.float64, DELAYS, LAG_COUNT, DEADBAND_COUNT, 2]


class Identification(Record):
    sent: Annotated[Array, np.float64, KEPT_COMMANDS, 2]  # a ring of commands
    count: int  # since the trip began
    noise: float  # the mean squared error of the best model
    velocities: EachModel
    errors: EachModel  # squared, as shares of the top speed


@inline
def _sent(bank: Identification, ago: int) -> tuple[float, float]:
    """The command before the last `ago`."""
    index = (bank.count - 1 - ago) % KEPT_COMMANDS
    return bank.sent[index, 0], bank.sent[index, 1]


@inline
def _delays(model: MotionModel) -> tuple[int, int]:
    """How many delays are tried, and the cycles between them."""
    cycles = min(math.ceil(LONGEST_DELAY / model.period - 0.1), KEPT_COMMANDS - DELAYS - 2)
    stride = max(math.ceil(cycles / (DELAYS - 1)), 1)
    return cycles // stride + 1, stride


@kernel
def note_command(bank: Identification, a: float, b: float) -> None:
    bank.sent[bank.count % KEPT_COMMANDS, 0], bank.sent[bank.count % KEPT_COMMANDS, 1] = a, b
    bank.count += 1


@kernel
def learn_base(
    bank: Identification, model: MotionModel, a: float, b: float, elapsed: float
) -> None:
    """Take in the velocity that was measured `elapsed` seconds after the last command."""
    count, stride = _delays(model)
    (last_a, last_b), (before_a, before_b) = _sent(bank, 0), _sent(bank, 1)
    kept = 1 - FADING * sizes(model, last_a - before_a, last_b - before_b)[0] / model.top[0]
    # Each model is drawn to the measured velocity, but as slowly as the slowest one lags.
    correction, least = 1 - math.exp(-elapsed / LAGS[-1]), math.inf
    for delay in range(count):
        command = _sent(bank, delay * stride)
        size = sizes(model, command[0], command[1])
        for lag in range(LAG_COUNT):
            gain = 1 - math.exp(-elapsed / LAGS[lag]) if lag else 1.0
            for band in range(DEADBAND_COUNT):
                velocity = bank.velocities[delay, lag, band]
                errors, total = bank.errors[delay, lag, band], 0.0
                for part in range(2):
                    is_obeyed = size[part] >= DEADBANDS[band] * model.top[part] * 0.99
                    velocity[part] += gain * (is_obeyed * command[part] - velocity[part])
                    miss = (b if part else a) - velocity[part]
                    velocity[part] += miss if bank.count == 0 else correction * miss
                    # A greater error than this is a bump or a stop button, and tells nothing.
                    error = min(abs(miss) / model.top[part], DEADBANDS[-1])
                    squared = error**2 if bank.count else 0.0
                    errors[part], total = kept * errors[part] + squared, total + squared
                least = min(least, total)
    bank.noise += FADING * (least - bank.noise)
    _believe(bank, model)


@inline
def _believe(bank: Identification, model: MotionModel) -> None:
    (count, stride), least, slowest = _delays(model), math.inf, 0.0
    for weighing in range(2):  # first find the best, then the slowest that is nearly as good
        for delay in range(count):
            for lag in range(LAG_COUNT):
                error, band_a, band_b = _best_deadbands(bank, model, delay, lag)
                if error < least:
                    least, model.delay, model.lag = error, delay * stride, LAGS[lag]
                    model.deadband[0] = DEADBANDS[band_a] * model.top[0]
                    model.deadband[1] = DEADBANDS[band_b] * model.top[1]
                if weighing and error < least + EVIDENCE + SURPRISE * bank.noise:
                    slowest = max(slowest, delay * stride * model.period + LAGS[lag])
    model.doubt = slowest - model.delay * model.period - model.lag


@inline
def _best_deadbands(
    bank: Identification, model: MotionModel, delay: int, lag: int
) -> tuple[float, int, int]:
    least_a, least_b, band_a, band_b = math.inf, math.inf, 0, 0
    for band in range(DEADBAND_COUNT):
        errors = bank.errors[delay, lag, band]
        error_a, error_b = pooled(model, errors[0], errors[1])
        price = band * bank.noise  # a deadband is believed only if it explains more than noise
        if error_a + price < least_a:
            least_a, band_a = error_a + price, band
        if error_b + price < least_b:
            least_b, band_b = error_b + price, band
    return least_a + least_b, band_a, band_b


@kernel
def commit(
    bank: Identification, model: MotionModel, pose: tuple[float, float, float], a: float, b: float
) -> tuple[float, float, float, float, float, float, float]:
    """The fields of the `Motion` at the moment when the base will take the next command.

    Commands follow on from each other, not from the measured velocity, which trails them. But
    they never run far ahead of a base that is held back, or behind one that is pushed.
    """
    for index in range(KEPT_COMMANDS if bank.count == 0 else 0):
        bank.sent[index, 0], bank.sent[index, 1] = a, b
    motion = Motion(pose[0], pose[1], pose[2], a, b, a, b)
    for ago in range(model.delay - 1, -1, -1):
        command_a, command_b = _sent(bank, ago)
        motion = advance(
            model, obeying(motion, command_a, command_b), command_a, command_b, model.period
        )
    last_a, last_b = _sent(bank, 0)
    trail = (model.delay + 2) * model.period + model.lag + model.doubt
    lead_a, lead_b = limit_parts(
        model,
        last_a - a,
        last_b - b,
        model.accel[0] * trail + DEADBANDS[-1] * model.top[0],
        model.accel[1] * trail + DEADBANDS[-1] * model.top[1],
    )
    command_a, command_b = legal(model, a + lead_a, b + lead_b)
    excess = sizes(model, a + lead_a - command_a, b + lead_b - command_b)
    for part in range(2):  # shedding any excess speed comes first
        model.change[part] = max(model.change[part] - excess[part], 0.0)
    return motion.x, motion.y, motion.heading, motion.a, motion.b, command_a, command_b
