"""The default avoider: it looks several steps ahead, and counts on reacting as it goes."""

import math
from typing import NamedTuple

from sidestep.avoid.aisles import Aisles, choose_lanes, is_cramped, new_aisles, price_passages
from sidestep.avoid.backup import Backup, back_up, new_backup
from sidestep.avoid.effort import doubt, plan_effort
from sidestep.avoid.giving_way import GIVING_WAY, give_way, held_up_for, start_afresh
from sidestep.avoid.horizon import price_horizon
from sidestep.avoid.scene import Scene, best_move
from sidestep.avoid.temperament import new_temperament
from sidestep.core.grid import MOVE_COST, MOVE_COUNT, NO_MOVE, REST
from sidestep.core.window import CENTRE, SPOTS, spot_after
from sidestep.jit.kernels import Array, Record, component, inline, kernel, new_record
from sidestep.planning.local_graph import MAX_DEPTH, MAX_PLACES, NO_PLACE
from sidestep.predict.courtesy import COURTESY, watch_courtesy
from sidestep.predict.futures import MAX_FUTURES, Futures, imagine, new_futures
from sidestep.predict.lanes import watch_lanes
from sidestep.predict.motion_model import CLEAR, lay_ground
from sidestep.predict.passages import find_passages
from sidestep.predict.risk import collision_chance

ENOUGH_PLACES = 60  # five moves deep in the open, and much deeper in aisles
WARY_STEPS = 40  # after the last mover, for which it still keeps to quiet lanes
FUTURES_ROW = MAX_FUTURES + 8  # rows a power of two apart would crowd the processor's cache


@component
class Lookahead(NamedTuple):
    temperament: Record
    giving_way: Record
    courtesy: Record
    aisles: Aisles
    stream: Record
    futures: Futures
    backup: Backup

    def outlook(self, scene: Scene) -> tuple[int, int]:
        _watch(self, scene)
        return plan_effort(self.temperament, scene.tracks).steps, ENOUGH_PLACES

    def choose(self, scene: Scene) -> int:
        _value_moves(self, scene)
        polite = give_way(self.giving_way, self.temperament, scene, self.stream)
        return best_move(scene, self.stream) if polite == NO_MOVE else polite


def new_lookahead(caution: float, size: tuple[int, int], stream: Record) -> Lookahead:
    return Lookahead(
        new_temperament(caution),
        new_record(GIVING_WAY),
        new_record(COURTESY),
        new_aisles(size),
        stream,
        new_futures(MAX_DEPTH, MAX_PLACES, FUTURES_ROW, stream),
        new_backup(FUTURES_ROW),
    )


@inline
def _watch(lookahead: Lookahead, scene: Scene) -> None:
    """Take in the ground and the movers on it, before the survey is made."""
    aisles, tracks, guidance = lookahead.aisles, scene.tracks, scene.guidance
    lay_ground(scene.motion, scene.costmap, tracks)
    find_passages(aisles.passages, aisles.guessed_walls, scene.motion, scene.costmap, tracks)
    watch_lanes(aisles.lanes, aisles.passages, tracks)
    watch_courtesy(lookahead.courtesy, tracks, scene.motion)
    if guidance.state.wary == 0:  # a new trip, or a long time alone
        start_afresh(lookahead.giving_way)
    guidance.state.wary = WARY_STEPS if tracks.state.count > 0 else max(guidance.state.wary - 1, 0)


@kernel
def _value_moves(lookahead: Lookahead, scene: Scene) -> None:
    """Fill `scene.values`. A close choice with much at stake gets more rounds of futures."""
    temperament, futures, tracks = lookahead.temperament, lookahead.futures, scene.tracks
    aisles, backup = lookahead.aisles, lookahead.backup
    effort, cramped = plan_effort(temperament, tracks), is_cramped(aisles, scene)
    steps, radius = effort.steps, 2 * effort.steps if effort.predictable else effort.steps + 2
    penalty, later_penalty = _penalties(lookahead, scene, effort.predictable, cramped)
    _aim_futures(futures, scene, steps)
    for done in range(effort.rounds):
        imagine(futures, scene.motion, tracks, steps, effort.futures, radius)
        price_horizon(backup.beyond, temperament, scene, futures.crowd, cramped)
        choose_lanes(aisles, temperament, scene, later_penalty, backup.beyond)
        price_passages(aisles, temperament, scene, futures, backup.tolls[: steps + 1])
        back_up(backup, temperament, scene, futures, effort, later_penalty)
        _average_in(scene, backup.means[1], penalty, done)
        if doubt(scene, backup.costs[1], effort.futures, done + 1) < temperament.doubt:
            break


@inline
def _average_in(scene: Scene, after: Array, penalty: float, done: int) -> None:
    """Join a round's cost to go `after[place]` with the values of the rounds already done."""
    links = scene.guidance.places[0].links
    for move in range(MOVE_COUNT):
        if links[move] == NO_PLACE:
            scene.values[move] = -math.inf
            continue
        risk = collision_chance(scene.tracks, move)
        bounced = penalty * (1 + _tries_again(scene, move)) + after[0]
        value = -MOVE_COST[move] - (1 - risk) * after[links[move]] - risk * bounced
        scene.values[move] = (value + done * scene.values[move]) / (done + 1) if done else value


@inline
def _aim_futures(futures: Futures, scene: Scene, steps: int) -> None:
    """Have the futures note only the places that the agent can reach by each step."""
    state = scene.guidance.state
    for spot in range(SPOTS):
        futures.place_at[spot] = MAX_PLACES
    for index in range(state.count):
        futures.place_at[scene.guidance.places[index].spot] = index
    for step in range(1, steps):  # the first step's risk is known exactly
        futures.within[step] = state.within[min(step + 1, state.depth)]


@inline
def _penalties(
    lookahead: Lookahead, scene: Scene, predictable: bool, cramped: bool
) -> tuple[float, float]:
    """The price of a collision at the next step, and at later ones.

    It falls while the agent is stalled, so that a risk which never passes cannot freeze it.
    """
    temperament, heedless = lookahead.temperament, 1 - scene.tracks.state.courtesy
    repeats = 1 + predictable * cramped * heedless * (temperament.cramped - 1)
    patience = temperament.patience * max(heedless, temperament.shared_patience)
    share = 1 / (1 + (held_up_for(lookahead.giving_way, scene) / patience) ** 2)
    share *= repeats * (temperament.purposeful if predictable else 1.0)
    penalty = max(temperament.penalty * share, temperament.least_penalty)
    return (
        penalty * max(heedless, temperament.shared_penalty),
        max(penalty * heedless, min(penalty, temperament.penalty * temperament.jam_penalty)),
    )


@inline
def _tries_again(scene: Scene, move: int) -> bool:
    """Whether a move is for an empty cell that a mover has just contested.

    The collision put both back where they were, so this could go on for ever.
    """
    agent = scene.tracks.state
    stayed = agent.x == agent.from_x and agent.y == agent.from_y
    empty = scene.motion.ground[spot_after(CENTRE, move)] == CLEAR
    return bool(move == agent.move != REST and stayed and empty)
