"""A plain flood-fill mouse for mms, to compare with and to start your own from.

It goes to the goal, back to the start and to the goal again, a cell at a time, always downhill on
the distances that its known walls give. It needs nothing but Python.

    sidestep mouse --maze MAZES --command "python examples/flood_fill_mouse.py {goals}"

Each argument is a goal cell, X,Y. With none, the goal is the centre, as in mms.
"""

import sys
from collections import deque

STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]  # north, east, south, west
SENSORS = {0: "wallFront", 1: "wallRight", 3: "wallLeft"}  # by quarter turns to the right
TURNS = {0: [], 1: ["turnRight"], 3: ["turnLeft"], 2: ["turnRight", "turnRight"]}


def ask(command: str) -> str:
    print(command, flush=True)
    return input()


class FloodFillMouse:
    def __init__(self) -> None:
        self.width, self.height = int(ask("mazeWidth")), int(ask("mazeHeight"))
        self.cell, self.heading = (0, 0), 0
        self.walls: set[frozenset[tuple[int, int]]] = set()  # each is the two cells that it parts

    def beyond(self, cell: tuple[int, int], heading: int) -> tuple[int, int] | None:
        """The next cell in a direction, unless a known wall is in the way."""
        x, y = cell[0] + STEPS[heading % 4][0], cell[1] + STEPS[heading % 4][1]
        inside = 0 <= x < self.width and 0 <= y < self.height
        return (x, y) if inside and frozenset([cell, (x, y)]) not in self.walls else None

    def flood(self, targets: list[tuple[int, int]]) -> dict[tuple[int, int] | None, int]:
        distances: dict[tuple[int, int] | None, int] = dict.fromkeys(targets, 0)
        queue = deque(targets)
        while queue:
            cell = queue.popleft()
            for heading in range(4):
                if (near := self.beyond(cell, heading)) and near not in distances:
                    distances[near] = distances[cell] + 1
                    queue.append(near)
        return distances

    def sense(self) -> bool:
        """Whether there was a new wall."""
        known = len(self.walls)
        for turn, sensor in SENSORS.items():
            if (near := self.beyond(self.cell, self.heading + turn)) and ask(sensor) == "true":
                self.walls.add(frozenset([self.cell, near]))
        return len(self.walls) > known

    def go_to(self, targets: list[tuple[int, int]]) -> bool:
        distances = self.flood(targets)
        while self.cell not in targets:
            if self.sense():
                distances = self.flood(targets)
            if self.cell not in distances:
                return False
            for turn, commands in TURNS.items():  # straight on, if that is as good as any
                near = self.beyond(self.cell, self.heading + turn)
                if near and distances[near] < distances[self.cell]:
                    for command in [*commands, "moveForward"]:
                        ask(command)
                    self.cell, self.heading = near, (self.heading + turn) % 4
                    break
        return True


def main() -> None:
    mouse = FloodFillMouse()
    given = [(int(x), int(y)) for x, y in (argument.split(",") for argument in sys.argv[1:])]
    columns, rows = ({(side - 1) // 2, side // 2} for side in (mouse.width, mouse.height))
    goals = given or [(x, y) for x in columns for y in rows]
    if mouse.go_to(goals):
        mouse.go_to([(0, 0)])
        mouse.go_to(goals)


if __name__ == "__main__":
    main()
