"""Steps a second of 64 Gymnasium environments, whose movers have a habit that a user wrote.

The default world: 16 x 16, with 8 movers. Each habit picks one of the open moves at random.
"""

from stepping import vector
from timing import print_table, race

COPIES = 64


class OneAtATime:
    def move(self, mover, rng):
        return mover.open_moves[rng.integers(len(mover.open_moves))]


class AllAtOnce:
    def move_all(self, movers):
        return movers.moves[(movers.random(9) * movers.open).argmax(axis=1)]


def main() -> None:
    built_in = vector(COPIES, 5000)
    jobs = ("`move_all`", 1000, AllAtOnce()), ("`move`", 30, OneAtATime())
    rows = (race(name, vector(COPIES, steps, habit=own), built_in) for name, steps, own in jobs)
    print_table(rows, "Steps a second", "With a built-in habit")


if __name__ == "__main__":
    main()
