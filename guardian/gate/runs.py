"""Finding stretches of text that repeat with a fixed period, by probing a few places and comparing slices."""

from collections.abc import Iterator
from typing import NamedTuple

PROBE = 16
_STRIDE = 88
_SHORT_PERIOD = 240
LONGEST_PERIOD = 6_000


class Run(NamedTuple):
    start: int
    end: int
    period: int

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def copies(self) -> float:
        return (self.end - self.start) / self.period


def runs(text: str, since: int = 0) -> Iterator[Run]:
    """The runs of two or more copies that reach past `since`."""
    last = len(text) - PROBE
    covered = 0
    for count, position in enumerate((*range(since + _STRIDE, last, _STRIDE), last) if last > 0 else (), start=1):
        # A long unit makes a long run, which need not be looked for so often.
        reach = LONGEST_PERIOD if position == last or count % 6 == 0 else _SHORT_PERIOD
        if position < covered:
            continue
        floor = position - reach if position > reach else 0
        if text.rfind(text[position : position + PROBE], floor, position + PROBE - 1) >= 0 and (
            run := run_at(text, position)
        ):
            # A run may be a part of a longer unit, as a row's cells are. A probe across its end finds that one.
            outer = run_at(text, run.end - PROBE // 2) if run.end < last and run.period < PROBE else None
            run = outer if outer and outer.length > run.length else run
            yield run
            covered = run.end


def run_at(text: str, position: int) -> Run | None:
    """The run that holds the probe at `position` in its second or a later copy."""
    probe = text[position : position + PROBE]
    floor = max(0, position - LONGEST_PERIOD)
    earlier, best = position, None
    # The probe may also recur inside one copy, so the nearest match is not always a period away.
    for _ in range(3):
        earlier = text.rfind(probe, floor, earlier + PROBE - 1)
        if earlier < 0:
            break
        half = (position - earlier) // 2
        if text.startswith(text[earlier : earlier + half], position) or (
            earlier >= half and text.startswith(text[earlier - half : earlier], position - half)
        ):
            start, end = earlier - _agree_before(text, earlier, position), position + _agree(text, earlier, position)
            run = Run(start, end, position - earlier)
            if run.copies >= 2 and (best is None or run.length > best.length):
                best, earlier = run, start
                if run.length > _SHORT_PERIOD:
                    break
    return best


def _agree(text: str, first: int, second: int) -> int:
    """How many characters are the same going forward from two offsets."""
    length, step = 0, PROBE
    while step:
        if second + length + step <= len(text) and text.startswith(
            text[first + length : first + length + step], second + length
        ):
            length += step
            step *= 2
        else:
            step //= 4 if step > 3 else 2
    return length


def _agree_before(text: str, first: int, second: int) -> int:
    """How many characters are the same going backward from two offsets."""
    length, step = 0, PROBE
    while step:
        if length + step <= first and text.endswith(text[first - length - step : first - length], 0, second - length):
            length += step
            step *= 2
        else:
            step //= 4 if step > 3 else 2
    return length
