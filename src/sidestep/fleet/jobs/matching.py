"""Pairing origins with destinations at the least total cost, without a table of all the costs."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from sidestep.fleet.constants import SHORTLISTS
from sidestep.fleet.jobs.schedule import NONE, inverse, taken
from sidestep.fleet.jobs.search import END, FAR, STEP, Place
from sidestep.fleet.jobs.travel import Travel
from sidestep.jit.kernels import Array
from sidestep.jit.records import Rows


def pair_up(
    travel: Travel, origins: Rows[Place], destinations: Rows[Place], paired: Array, limit: int = FAR
) -> Array:
    """Each origin's destination, or NONE. The searches start from the smaller side.

    Args:
        paired: The same before. A pair is split only for a gain.
    """
    if len(origins) <= len(destinations):
        return _match(travel, origins, destinations, paired, False, limit)
    paired = inverse(paired, len(destinations))
    return inverse(_match(travel, destinations, origins, paired, True, limit), len(origins))


def _match(
    travel: Travel,
    sources: Rows[Place],
    targets: Rows[Place],
    paired: Array,
    backward: bool,
    limit: int,
) -> Array:
    """Match on shortlists. A source that loses all of its own gets another, of the rest."""
    partners, rows = np.full(len(sources), NONE), np.arange(len(sources))
    for length in SHORTLISTS:
        left = np.flatnonzero(inverse(partners, len(targets)) == NONE)
        if not len(rows) or not len(left):
            break
        # A place for each source makes the matching exact, which is worth up to twice the length.
        count = min(len(rows) if length < len(rows) <= 2 * length else length, len(left))
        found, costs = travel.cheapest(
            taken(sources, rows), taken(targets, left), count, backward, limit
        )
        may_have_more = (found[:, -1] != END) & (count < len(left))
        # Any target that is not on a shortlist costs at least as much as the last that is.
        fallbacks = np.where(may_have_more & (paired == NONE), costs[:, -1] + 1, FAR)
        spans = travel.span(sources["cell"][rows], targets["cell"][paired])
        found, costs = _keeping_pairs(found, costs, paired, spans * STEP + targets["cost"][paired])
        chosen = _solve(
            found, np.column_stack([costs, fallbacks]), sources["cost"][rows], len(left)
        )
        partners[rows[chosen != NONE]] = left[chosen[chosen != NONE]]
        rows = rows[(chosen == NONE) & may_have_more]
        paired = np.full(len(rows), NONE)
    return partners


def _keeping_pairs(found: Array, costs: Array, paired: Array, bounds: Array) -> tuple[Array, Array]:
    """Let a source's present partner win a tie. One that is off its list is added, at a bound."""
    is_missing = (found != paired[:, None]).all(axis=1) & (found[:, -1] != END)
    found = np.column_stack([found, np.where(is_missing, paired, END)])
    costs = np.column_stack([costs, np.maximum(costs[:, -1], bounds)])
    return found, costs - (found == paired[:, None])


def _solve(found: Array, costs: Array, own_costs: Array, targets: int) -> Array:
    """Each source's target. Its last cost is that of going without: FAR as a last resort."""
    sources = len(found)
    columns = np.column_stack([found, targets + np.arange(sources)]).astype(np.int32)
    is_edge, is_last_resort = columns != END, costs == FAR
    weights = (costs + own_costs[:, None] + 2).astype(float)  # above zero
    weights[is_last_resort] = weights[is_edge & ~is_last_resort].max(initial=1) * (sources + 1)
    starts = np.append(0, np.cumsum(is_edge.sum(axis=1))).astype(np.int32)
    edges = weights[is_edge], columns[is_edge], starts
    graph = sparse.csr_array(edges, shape=(sources, targets + sources))
    chosen = min_weight_full_bipartite_matching(graph)[1]
    return np.where(chosen < targets, chosen, NONE)
