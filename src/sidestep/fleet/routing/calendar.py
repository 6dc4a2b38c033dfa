"""An open list for keys that rise in small steps: a calendar queue (Brown, 1988).

A key goes in the bucket of its remainder, like a date in a diary that serves for every year. A
fleet's searches start afresh and take most of what they add, which suits this better than a heap.
"""

from typing import Annotated, NamedTuple

import numpy as np

from sidestep.jit.kernels import Array, inline
from sidestep.jit.records import Int32, Record, Rows

YEAR = 2**14  # more than most tolls, or each visit to a bucket would walk past later years' keys
END = 0  # of a bucket's list; that entry is not used
NEVER = 2**62


class Entry(Record):
    key: int
    number: Int32
    below: Int32


class CalendarState(Record):
    today: int  # no key that waits is less
    added: int
    waiting: int
    buckets: Annotated[Array, np.int32, YEAR]


class Calendar(NamedTuple):
    state: CalendarState
    entries: Rows[Entry]


def new_calendar(most: int) -> Calendar:
    """`most` is the count of numbers that can be added between one emptying and the next."""
    return Calendar(CalendarState.new(), Entry.lazy_zeros(most + 1))


@inline
def empty(calendar: Calendar) -> None:
    state = calendar.state
    state.today = state.added = state.waiting = 0
    for day in range(YEAR):
        state.buckets[day] = END


@inline
def add(calendar: Calendar, number: int, key: int) -> None:
    state, day = calendar.state, np.uint64(key & YEAR - 1)
    state.added, state.waiting = state.added + 1, state.waiting + 1
    state.today = min(state.today, key)
    entry = calendar.entries[np.uint64(state.added)]
    entry.key, entry.number, entry.below = key, number, state.buckets[day]
    state.buckets[day] = state.added


@inline
def take(calendar: Calendar) -> int:
    """A number with the least key, which becomes `today`. One must be waiting."""
    state, entries = calendar
    while True:
        soonest = NEVER
        for key in range(state.today, state.today + YEAR):
            day, above = np.uint64(key & YEAR - 1), END
            index = state.buckets[day]
            while index != END:
                entry = entries[np.uint64(index)]
                if entry.key == key:
                    if above == END:
                        state.buckets[day] = entry.below
                    else:
                        entries[above].below = entry.below
                    state.today, state.waiting = key, state.waiting - 1
                    return int(np.int64(entry.number))
                soonest, above, index = min(soonest, entry.key), index, entry.below
        state.today = soonest  # a year has passed with nothing due
