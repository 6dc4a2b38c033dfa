"""Timing for the benchmarks: warm up, repeat, and print each rate beside its peer."""

import statistics
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

Work = Callable[[], float]  # does a job once, and returns its size: steps or trips, say
REPEATS = 5


class Spread(NamedTuple):
    median: float
    low: float
    high: float

    def __str__(self) -> str:
        median, low, high = (f"{n:,.0f}" if n >= 100 else f"{n:.3g}" for n in self)
        return f"{median} ({low} to {high})"


class Row(NamedTuple):
    name: str
    ours: Spread
    peer: Spread
    ratio: Spread


def spread(values: Iterable[float]) -> Spread:
    ordered = sorted(values)
    return Spread(statistics.median(ordered), ordered[0], ordered[-1])


def rate(work: Work, clock: Callable[[], float] = time.process_time) -> float:
    """The size of one job per second. CPU time leaves out waiting for a busy machine."""
    began = clock()
    size = work()
    return size / (clock() - began)


def measure(work: Work, repeats: int = REPEATS) -> Spread:
    """The rate of a job that has no peer, after one run to warm up."""
    work()
    return spread(rate(work) for _ in range(repeats))


def race(name: str, ours: Work, peer: Work, repeats: int = REPEATS) -> Row:
    """Warm both up, then run them in turn, so that a drift in the machine's speed cancels."""
    ours()
    peer()
    pairs = [(rate(ours), rate(peer)) for _ in range(repeats)]
    our_rates, peer_rates = zip(*pairs, strict=True)
    return Row(name, spread(our_rates), spread(peer_rates), spread(a / b for a, b in pairs))


def print_table(rows: Iterable[Row], unit: str, peer: str) -> None:
    """Print Markdown, a row as soon as it is measured."""
    print(f"| Work | {unit} | {peer} | Times the peer |\n" + "| --- " * 4 + "|")
    for row in rows:
        print(f"| {row.name} | {row.ours} | {row.peer} | {row.ratio} |", flush=True)
