"""Finding stretches of text that repeat with a fixed period, by probing a few places and comparing slices."""

from collections.abc import Iterator
from typing import NamedTuple

PROBE = 16
_STRIDE = 192
_LONG_STRIDE = 6 * _STRIDE
_SHORT_PERIOD = 240
LONGEST_PERIOD = 6_000
_PROBE_LEADS = (0, 0, 0, 4 * PROBE)
"""How much of the text before the probe must match too, in each try."""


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
    for position in (*range(since + _STRIDE, last, _STRIDE), last) if last > _STRIDE else (last * 2 // 3, last):
        if position >= covered:
            # A long unit makes a long run, which need not be looked for so often.
            reach = _SHORT_PERIOD if (position - since) % _LONG_STRIDE and position < last else LONGEST_PERIOD
            floor, probe = position - reach if position > reach else 0, text[position : position + PROBE]
            if text.find(probe, floor, position + PROBE - 1) >= 0 and (run := widest_run_at(text, position)):
                yield run
                covered = run.end


def run_at(text: str, position: int) -> Run | None:
    """The run that holds the probe at `position` in its second or a later copy."""
    floor = max(0, position - LONGEST_PERIOD)
    earlier = position
    # The probe may also recur inside one copy, as in lines of one mould. A longer one then finds the period.
    for lead in _PROBE_LEADS if position > 0 else ():
        earlier = text.rfind(text[max(0, position - lead) : position + PROBE], floor, earlier + PROBE - 1) + lead
        if not lead <= earlier < position:
            break
        half = (position - earlier) // 2
        if text.startswith(text[earlier : earlier + half], position) or (
            earlier >= half and text.startswith(text[earlier - half : earlier], position - half)
        ):
            start, end = earlier - _agree_before(text, earlier, position), position + _agree(text, earlier, position)
            if end - start >= 2 * (position - earlier):
                return Run(start, end, position - earlier)
    return None


def widest_run_at(text: str, position: int) -> Run | None:
    """A run may be part of a longer unit, as a row's cells are. A probe across its edge finds that one."""
    run = run_at(text, position)
    if run is None or run.length > _SHORT_PERIOD or run.start < PROBE:
        return run
    outer = run_at(text, run.start - PROBE // 2)
    return outer if outer and outer.length > run.length and outer.end > position else run


def ends_in_a_run(text: str, end: int, length: int) -> bool:
    """Whether exact copies fill the `length` characters before `end`. Those are the loop rule's to judge."""
    run = widest_run_at(text, end - 2 * PROBE)
    return run is not None and run.copies >= 3 and run.length >= 0.9 * length and end - run.end < PROBE


def _agree(text: str, first: int, second: int) -> int:
    """How many characters are the same going forward from two offsets."""
    length, step = 0, 32
    while text.startswith(text[first + length : first + length + step], second + length):
        length, step = length + step, step * 2
    while step := step // 2:
        if text.startswith(text[first + length : first + length + step], second + length):
            length += step
    return length


def _agree_before(text: str, first: int, second: int) -> int:
    """How many characters are the same going backward from two offsets."""
    length, step = 0, 16
    while length + step <= first and text.endswith(text[first - length - step : first - length], 0, second - length):
        length, step = length + step, step * 2
    while step := step // 2:
        if length + step <= first and text.endswith(text[first - length - step : first - length], 0, second - length):
            length += step
    return length
