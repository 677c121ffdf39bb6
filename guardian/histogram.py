"""A histogram of measured values against a threshold, laid out in percentages of the drawing."""

import bisect
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

BARS = 30
SHORTEST_BAR = 3


@dataclass(frozen=True)
class Bar:
    low: float
    # None for the last bar, which takes everything beyond.
    high: float | None
    count: int
    reaches: bool
    x: float
    width: float
    height: float

    @property
    def y(self) -> float:
        return 100 - self.height


@dataclass(frozen=True)
class Histogram:
    bars: Sequence[Bar]
    threshold: float
    end: float
    # The last bar holds values beyond the end.
    overflows: bool

    @property
    def total(self) -> int:
        return sum(bar.count for bar in self.bars)

    @property
    def reaching(self) -> int:
        return sum(bar.count for bar in self.bars if bar.reaches)

    @property
    def threshold_x(self) -> float:
        return self.x(self.threshold)

    def x(self, value: float) -> float:
        return round(100 * min(value / self.end, 1), 2)


def histogram(values: Sequence[float], threshold: float, *, whole: bool = False, include: float = 0) -> Histogram:
    """No bar straddles the threshold. The axis reaches past it and past `include`, but not out to every outlier."""
    ordered = sorted(values)
    reach = max(max(threshold, include) * 1.25, min(percentile(ordered, 0.99), threshold * 4))
    if max(threshold, include, *ordered[-1:]) <= 1 and not whole:
        reach = min(reach, 1)
    step = math.ceil(reach / BARS) if whole else reach / BARS
    below, above = math.ceil(threshold / step - 1e-9), max(math.ceil((reach - threshold) / step - 1e-9), 1)
    edges = [0, *(threshold + step * index for index in range(1 - below, above + 1))]
    firsts = [*(bisect.bisect_left(ordered, edge) for edge in edges[:-1]), len(ordered)]
    counts = [after - first for first, after in itertools.pairwise(firsts)]
    # On a linear scale the few replies near the threshold, which are the ones that matter, would be invisible.
    tallest, end = math.log1p(max(counts)), edges[-1]
    bars = [
        Bar(
            low,
            None if high == end else high,
            count,
            low >= threshold,
            x=round(100 * low / end, 2),
            width=round(100 * (high - low) / end, 2),
            height=round(max(100 * math.log1p(count) / tallest, SHORTEST_BAR), 1),
        )
        for (low, high), count in zip(itertools.pairwise(edges), counts, strict=True)
        if count
    ]
    return Histogram(bars, threshold, end, overflows=max(ordered, default=0) > end)


def percentile(ordered: Sequence[float], share: float) -> float:
    return ordered[math.ceil(share * len(ordered)) - 1] if ordered else 0
