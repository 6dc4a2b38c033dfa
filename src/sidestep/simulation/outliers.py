"""Whether a few trips make most of a total, so that its mean says little of the usual trip."""

import itertools
from collections import Counter
from typing import NamedTuple

FAR_OUT = 5  # an outlier is this many times the median, or times 1 if that is more
FEW = 0.1  # of all trips


class Outliers(NamedTuple):
    few: int
    trips: int
    share: float  # of the total
    mean_without: float

    def sentence(self, what: str) -> str:
        verb = "holds" if self.few == 1 else "hold"
        return (
            f"{self.few:,} of {self.trips:,} trips {verb} {self.share:.0%} of the {what}. "
            f"The others have {self.mean_without:,.3g} each"
        )


def dominant_outliers(tally: Counter[int]) -> Outliers | None:
    """Those that hold more than half of the total, given how many trips had each value."""
    trips, values = tally.total(), sorted(tally)
    seen = itertools.accumulate(tally[value] for value in values)
    median = next((one for one, count in zip(values, seen, strict=True) if 2 * count > trips), 0)
    far, count = [], 0
    for value in reversed(values):
        if value < FAR_OUT * max(median, 1) or count + tally[value] > FEW * trips:
            break
        far.append(value)
        count += tally[value]
    held, total = (sum(value * tally[value] for value in some) for some in (far, values))
    if 2 * held <= total:
        return None
    return Outliers(count, trips, held / total, (total - held) / (trips - count))
