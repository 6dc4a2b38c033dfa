"""The numbers by which the default navigator chooses, each with its unit and its reason."""

from sidestep.avoid.deep.lookahead import HORIZON
from sidestep.avoid.tuning import Tuning
from sidestep.predict.tracks import STAND_OFF

COLLISION_PRICE = 500.0  # steps that it will give up to avoid a collision, at a caution of 1


def default_tuning() -> Tuning:
    return Tuning.new(
        # Steps without progress after which the price has halved, as a risk that never passes must
        # not freeze it. No move gains more than the search's steps, so at that price it never rams.
        patience=80,
        least_price=HORIZON,
        # The most steps that it searches, and the steps of movers in each future. Among many
        # movers the second shortens the search.
        horizon=HORIZON,
        work=72,
        # The share of what a future shows that the agent would not have known a step earlier.
        blur=0.2,
        # Steps in favour of the route's move and of a rest, so that it does not fidget.
        inertia=0.3,
        # A crowd begins at this many movers: those astir in sight, or those met in so many steps.
        crowd=3.5,
        lately=32,
        # The network's weight in a crowd. It decides alone where a mover's next move, guessed by
        # lot, would be right less often than `erratic`.
        reliance=0.7,
        erratic=0.4,
        # The weight of foreseen collisions in the densest crowd, beside the next step's risk.
        least_trust=0.4,
        # Collisions in favour of the route's move: about the network's error.
        route_bonus=0.002,
        # Steps of noise, at most, in the network's figures while it is stalled. With no search to
        # find the way out, it could otherwise go round in a circle for ever.
        noise=1.0,
        # Steps in favour of passing an oncoming mover on the right. A sidestep costs more.
        keep_right=0.5,
        # Moves within which two agents settle who goes, and the steps that it takes to make way.
        near=4,
        grace=3,
        # Collisions against taking a cell out of turn: more than a stand-off, or it would.
        trespass=2 * STAND_OFF,
        # Steps by which manners urge a rest or a move: between a rest's regret and a step back's.
        pause=1.5,
        # Where collisions do no harm: steps to enter a cell that always holds a mover, and more
        # if that mover always comes the other way.
        congestion=4,
        contraflow=20,
    )
