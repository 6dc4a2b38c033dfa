"""Many agents that share one map, driven step by step from the user's own loop."""

import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from sidestep.agent.observation import Labels, as_cost_changes, as_sightings, as_world
from sidestep.core import checks, rows
from sidestep.core.archives import Saveable, pack_archive
from sidestep.core.cells import cells_at, positions_of
from sidestep.core.errors import SidestepError
from sidestep.core.files import AnyPath
from sidestep.core.grid import MOVES, Cell, Move
from sidestep.core.limits import MAX_AGENTS, MAX_FLEET_CELLS, MAX_FLEET_MOVERS
from sidestep.core.map import Map
from sidestep.core.pickling import PicklesCompactly
from sidestep.fleet import inputs, storage
from sidestep.fleet.constants import HORIZON
from sidestep.fleet.floor import new_floor, poses_of, states_at, travel_graph
from sidestep.fleet.moves.planner import Planner
from sidestep.fleet.moves.window import NOBODY
from sidestep.fleet.pooling import record_views
from sidestep.fleet.routing.flow import count_movers
from sidestep.fleet.waits import MOVER, MOVING, REASONS, Wait, explain_waits, held_up
from sidestep.jit.kernels import Array
from sidestep.mapping.costmap import believed_map, new_costmap, record_costs
from sidestep.planning.nearest import nearest_reachable
from sidestep.predict.lookout import EVERYWHERE, new_lookout, watch

MAX_EFFORT = MAX_CAUTION = 100
_STEPS = np.array(MOVES)

ByAgent = ArrayLike | Mapping[Any, Any] | Collection[Any]


class Fleet(PicklesCompactly, Saveable):
    """Moves many agents to their goals, never into one another, and round movers.

    Args:
        world: `(width, height)` if the map is unknown. A `Map` or an array of walls if it is known.
        agents: How many there are. Without it they have names, and may come and go: arguments and
            results are then dicts by name, where they would be arrays with a row for each agent.
        moves: 4, or 8 with diagonals.
        costs: Of entering each `[y, x]`. Infinity is a cell that is never entered.
        effort: Scales the work of a step. More gives better plans; 0 is plain PIBT.
        caution: Scales the time that an agent will give up to avoid a collision with a mover.
        turning: Agents have headings, and either step straight ahead or make a quarter turn.
        following: An agent may enter a cell that another is leaving. If not, any may be late.
        one_way: `{(x, y): (dx, dy)}`. No move into or out of such a cell goes against its arrow.
        nearest: A goal that cannot be reached means the nearest cell that can.
    """

    def __init__(
        self,
        world: tuple[int, int] | Map | ArrayLike,
        agents: int | None = None,
        moves: int = 4,
        seed: int = 0,
        *,
        costs: ArrayLike | None = None,
        effort: float = 1.0,
        caution: float = 1.0,
        turning: bool = False,
        following: bool = True,
        one_way: Mapping[Cell, Move] | None = None,
        nearest: bool = False,
    ) -> None:
        self.size, known, terrain = as_world(world, costs)
        if self.size[0] * self.size[1] > MAX_FLEET_CELLS:
            raise SidestepError(f"a fleet's map can have at most {MAX_FLEET_CELLS:,} cells")
        self.agents = (
            None if agents is None else checks.whole_number(agents, "agents", 1, MAX_AGENTS)
        )
        self.moves, self.was_given_map = checks.move_count(moves), known is not None
        self.seed, self.nearest = checks.as_seed(seed), checks.flag(nearest, "nearest")
        self.effort = checks.real_number(effort, "effort", 0, MAX_EFFORT)
        self.caution = checks.real_number(caution, "caution", 1 / MAX_CAUTION, MAX_CAUTION)
        self.turning = checks.flag(turning, "turning")
        self.following = checks.flag(following, "following")
        if self.turning and self.moves != 4:
            raise SidestepError("agents that turn have four headings, so they need moves=4")
        self.headings = 4 if self.turning else 1
        self._one_way = inputs.as_arrows(one_way, self.size)
        self.names: inputs.Names = [] if self.agents is None else range(self.agents)
        self._lookout, self._labels = new_lookout(HORIZON), Labels()
        self._movers = np.zeros((0, 2), np.int64)
        self._shutting: set[Cell] = set()  # cells that are to be walls, once no agent is on them
        with self._enough_memory(len(self.names)):
            costmap = new_costmap(self.size, self.moves, known, terrain)
            floor = new_floor(costmap, self.turning, self.following, self._one_way)
            self._planner = Planner(floor, self.effort, self.caution, self.nearest, self.seed)
            self._planner.regroup(np.full(len(self.names), NOBODY))
        self.update_map({})  # so that these kernels are not first loaded in mid-game
        if self.nearest:
            nearest_reachable(new_costmap((1, 1), 4), 4, np.zeros((1, 2), np.int64))

    def act(
        self,
        positions: ByAgent,
        goals: ByAgent | None = None,
        views: ByAgent | None = None,
        movers: Mapping[Any, Cell] | Collection[Cell] | None = None,
        intents: Mapping[Any, Move] | None = None,
        kinds: Mapping[Any, Hashable] | None = None,
        *,
        held: ByAgent | None = None,
        next_goals: ByAgent | None = None,
        dwell: ByAgent | None = None,
    ) -> Any:
        """Take in an observation, and return each agent's `(dx, dy)`, or `(dx, dy, turn)`.

        Args:
            positions: Where each agent really is: `(x, y)`, or with turning `(x, y, heading)`.
                Headings 0 to 3 are +x, +y, -x and -y.
            goals: Each agent's `(x, y)`, or None if it is idle. Any may change at any call.
            views: `[agent, y, x]`, a square centred on each: 0 free, 1 blocked, -1 not seen.
            movers: Those that any agent sees and the fleet does not control, as `{id: (x, y)}`
                or, without identities, a sequence of cells.
            intents: The next moves of those that announce them.
            kinds: A label for each mover, where there are types to learn separately.
            held: `{agent: steps}` for those that cannot move for so long, or for `math.inf`.
            next_goals: Where agents will be sent after their goals, as far as that is known.
            dwell: The steps that agents will be held on reaching their goals.
        """
        planner, floor = self._planner, self._planner.floor
        costmap, names = floor.costmap, inputs.as_names(positions, self.agents)
        poses = inputs.as_poses(positions, names, self.turning, self.size)
        targets = [
            inputs.as_goals(goals, names, "goal", costmap),
            inputs.as_goals(next_goals, names, "next goal", costmap),
        ]
        orders = inputs.Orders(
            states_at(floor, poses),
            np.stack(targets, axis=1).astype(np.int32),
            inputs.as_steps(held, names, "held"),
            inputs.as_steps(dwell, names, "dwell"),
            dwell is not None,
        )
        seen = inputs.as_views(views, names)
        rows.require_apart(poses[:, :2], names)
        inputs.require_free(costmap, poses[:, :2], seen, names)
        labels = Labels(self._labels.kinds)
        sightings, anonymous = as_sightings(
            movers, intents, kinds, (0, 0), self.size, labels, EVERYWHERE
        )
        if len(sightings) > MAX_FLEET_MOVERS:
            raise SidestepError(f"a fleet can follow at most {MAX_FLEET_MOVERS:,} movers at once")

        self._take_names(names)
        self._labels, self._movers = labels, np.stack([sightings["x"], sightings["y"]], axis=1)
        cells = orders.states >> int(floor.motion.heading_bits)
        if self._shutting:
            self._change_map(dict.fromkeys(self._shutting, math.inf), cells)
        record_views(costmap, cells, seen)
        watch(self._lookout, costmap, cells, seen, sightings, anonymous, planner.refused(cells))
        count_movers(planner.router.flow, cells_at(costmap.state, self._movers))
        actions = planner.choose(orders, self._lookout.forecast)
        moves = _STEPS[floor.motion.moves[orders.states % self.headings, actions]]
        if self.turning:
            moves = np.column_stack([moves, floor.motion.turns[actions]])
        if self.agents is None:
            return dict(zip(names, map(tuple, moves.tolist()), strict=True))
        return moves

    def must_wait(self, late: Iterable[Hashable]) -> set[Hashable]:
        """Given the agents that will not make their last moves, all who must stay put."""
        listed = list(late) if isinstance(late, Iterable) and not isinstance(late, str) else 0
        numbers = inputs.numbers_of(listed, self.names, "late")
        cells, targets = (self._planned_states()[:, :2] // self.headings).T
        return {self.names[agent] for agent in held_up(cells, targets, numbers)}

    def update_map(self, changes: Mapping[Cell, float]) -> None:
        """Take news from beyond its sight: the cost of entering each cell.

        Infinity is a wall. Like a lift's door, it waits for any agent in its way to leave.
        """
        self._change_map(changes, self._planned_states()[:, :2] // self.headings)

    @property
    def plan(self) -> Any:
        """For each agent, a row for each step: where it is, where it was sent, and so on."""
        steps = None if self._planner.router.state.step else 0
        return self._by_agent(poses_of(self._planner.floor, self._planned_states()[:, :steps]))

    @property
    def unreachable(self) -> Any:
        """For each agent, whether the walls as last seen leave it no way to its goal."""
        return self._by_agent(self._planner.unreachable)

    @property
    def stalled(self) -> Any:
        """For each agent, how many of its orders in a row it has not carried out."""
        return self._by_agent(self._planner.window.members["missed"].astype(np.int64))

    @property
    def waits(self) -> dict[Hashable, Wait]:
        """Why it waits, for each agent that was told to rest."""
        found: dict[Hashable, Wait] = {}
        codes, blockers = (array.tolist() for array in self.wait_codes())
        for name, code, number in zip(self.names, codes, blockers, strict=True):
            if code == MOVER:
                found[name] = Wait("mover", divmod(number, self.size[0])[::-1])
            elif code != MOVING:
                blocker = None if number == NOBODY else self.names[number]
                found[name] = Wait(REASONS[code], blocker)
        return found

    def wait_codes(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """`waits` as two arrays, with -1 for none.

        The first indexes `REASONS`. The second indexes `names`, or is a mover's `y * width + x`.
        """
        planner, answers = self._planner, np.zeros((len(self.names), 2), np.int64)
        explain_waits(planner.window, planner.router.costs, planner.floor, answers)
        codes, blockers = answers.T
        if (is_afraid := codes == MOVER).any():
            feared = positions_of(planner.floor.costmap.state, blockers[is_afraid])
            nearest = KDTree(self._movers).query(feared)[1]
            blockers[is_afraid] = self._movers[nearest] @ (1, self.size[0])
        return codes, blockers

    @property
    def believed_map(self) -> NDArray[np.int8]:
        """0 (free), 1 (blocked) or -1 (not seen) for each `[y, x]`."""
        return believed_map(self._planner.floor.costmap)

    @property
    def one_way(self) -> dict[Cell, Move]:
        return dict(self._one_way)

    @property
    def map_version(self) -> int:
        """A number that changes whenever `travel_graph` may have."""
        return int(self._planner.floor.costmap.state.logged)

    def travel_graph(self) -> csr_array:
        """The cost in steps of each action on an empty floor, as `[from, to]` for SciPy's searches.

        A state's number is `(y * width + x) * headings + heading`.
        """
        return travel_graph(self._planner.floor)

    def to_bytes(self) -> bytes:
        """Its settings, its map and what it has learned. Plans are made afresh after loading."""
        header = {
            name: getattr(self, name) for name in (*storage.SETTINGS, "size", "was_given_map")
        }
        header |= {"format": storage.FORMAT, "version": storage.VERSION}
        arrays = storage.arrays_of(
            self._planner, self._lookout.model, self._one_way, self._shutting
        )
        return pack_archive(header | {"kinds": self._labels.kinds[1:]}, arrays)

    @classmethod
    def _read(cls, source: AnyPath | bytes) -> Self:
        with storage.opened(source) as saved:
            fleet = cls(**saved.arguments)
            saved.restore(fleet._planner, fleet._lookout.model)
        fleet._labels, fleet.was_given_map = saved.labels, saved.was_given_map
        fleet._shutting = saved.shutting
        return fleet

    def _change_map(self, changes: Mapping[Cell, float], taken: Array) -> None:
        costmap, (places, costs) = self._planner.floor.costmap, as_cost_changes(changes, self.size)
        must_wait = np.isinf(costs) & np.isin(cells_at(costmap.state, places), taken)
        record_costs(costmap, places[~must_wait], costs[~must_wait])
        self._shutting -= {(x, y) for x, y in places.tolist()}
        self._shutting |= {(x, y) for x, y in places[must_wait].tolist()}

    def _take_names(self, names: inputs.Names) -> None:
        if names != self.names:
            numbers = {name: number for number, name in enumerate(self.names)}
            with self._enough_memory(len(names)):
                self._planner.regroup(np.array([numbers.get(name, NOBODY) for name in names], int))
            self.names = names

    def _planned_states(self) -> Array:
        """`[agent, step]`. An agent that is ordered on though it seems stuck is shown to obey."""
        window, motion = self._planner.window, self._planner.floor.motion
        states = window.paths["state"][:, : window.state.depth + 1].copy()
        sent = states[:, 0] + motion.forth[states[:, 0] % self.headings, window.members["order"]]
        states[window.members["suspect"], 1:] = sent[window.members["suspect"], None]
        return np.asarray(states)

    def _by_agent(self, values: Array) -> Any:
        if self.agents is not None:
            return values
        return dict(zip(self.names, values.tolist() if values.ndim == 1 else values, strict=True))

    @contextmanager
    def _enough_memory(self, agents: int) -> Iterator[None]:
        try:
            yield
        except (MemoryError, OSError):
            raise SidestepError(
                f"there is not enough memory for {agents:,} agents on a map of "
                f"{self.size[0]} x {self.size[1]}"
            ) from None
