"""The repeats in a reply, exact or with changing numbers, sorted by what it is that repeats."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from guardian.gate import cues
from guardian.gate.boundaries import sentence_ends
from guardian.gate.reply import Reply
from guardian.gate.runs import PROBE, Run, run_at, runs
from guardian.gate.shapes import LIST_NUMBER, is_laughter, is_layout, is_record, is_verse, weight


class Unit(Enum):
    PARAGRAPH = auto()
    STANZA = auto()
    SENTENCE = auto()
    WORD = auto()
    SOUND = auto()  # laughter, a drawn-out vowel, emoji
    BLANK = auto()
    ROW = auto()  # a line or block of code or of a table
    RECORD = auto()  # a line of a log, an item of JSON, the padding of a table
    STREAK = auto()  # a few symbols along one line
    PATTERN = auto()  # a row of a drawing or matrix
    COUNTER = auto()  # a line of prose around one number that counts up or down
    FORM = auto()  # a paragraph around one
    TALLY = auto()  # rows of a table that say the same around one number that counts
    SEQUENCE = auto()  # figures that only ever rise
    SERIES = auto()  # the same in code, JSON or a column


class Repeat(NamedTuple):
    start: int
    end: int
    copies: float
    unit: str
    kind: Unit


PROSE = (Unit.PARAGRAPH, Unit.STANZA, Unit.SENTENCE, Unit.WORD)
NUMBERED = (Unit.COUNTER, Unit.FORM, Unit.TALLY, Unit.SEQUENCE, Unit.SERIES)
FEWEST_COPIES = 2.2
_SYLLABLE = 6
_PARAGRAPH = 72
_PAGE = 600
_SAMPLED = 8
_NUMBER = re.compile(r"\d{1,18}")
_FLOOD = re.compile(r"\n\s{5,}+(?:\S{1,3}+\s{6,}+)*+")


def find_repeats(reply: Reply) -> Iterator[Repeat]:
    """A run is still one without its digits, so most replies need only that one search."""
    text, digitless = reply.text, reply.digitless.text
    bar = reply.limit("loop", "min_chars")
    shortest = bar / (2 if text[-1:] < "\u3040" and len(text) > bar else 4)
    digits = len(text) - len(digitless)
    has_blanks, digits_matter = False, digits >= shortest
    for run in runs(digitless, max(0, reply.since - digits)):
        has_blanks = has_blanks or digitless[run.start : run.start + run.period].isspace()
        if run.copies < FEWEST_COPIES or run.length + min(digits, 4 * run.copies) < shortest:
            continue
        start, end = reply.offset(run.start), reply.offset(run.end)
        if end - start == run.length:
            yield _exact(reply, Run(start, end, run.period))
            continue
        digits_matter = True
        if run.copies >= 3 and (repeat := _numbered(reply, run)):
            yield repeat
    if digits_matter:
        yield from (_exact(reply, run) for run in runs(text, reply.since) if run.length >= shortest)
    if has_blanks or text[-64:].isspace():
        yield from _blank_floods(reply)


def repeat_at_the_end(reply: Reply) -> Repeat | None:
    """What a growing reply is repeating right now, if only for the second time."""
    text, digitless = reply.text, reply.digitless.text
    if run := run_at(text, len(text) - PROBE):
        return _exact(reply, run)
    if len(digitless) < len(text) and (run := run_at(digitless, len(digitless) - PROBE)):
        if run.copies >= 3:
            return _numbered(reply, run)
        start = reply.offset(run.start)
        return Repeat(start, len(text), run.copies, text[start : reply.offset(run.start + run.period)], Unit.COUNTER)
    return None


def whole_copies(run: Run, unit: str) -> float:
    """The last copy counts even if it lacks the space that would have led to the next."""
    missing = unit[run.length % run.period :]
    return run.length // run.period + 1 if missing.isspace() and not unit.isspace() else run.copies


def _exact(reply: Reply, run: Run) -> Repeat:
    unit = reply.text[run.start : run.start + run.period]
    return Repeat(run.start, run.end, whole_copies(run, unit), unit, _kind(reply, unit, run.start + run.period))


def _kind(reply: Reply, unit: str, position: int) -> Unit:
    if unit.isspace() and "\n" in unit:
        return Unit.BLANK
    layout = reply.in_fence(position) or is_layout(unit)
    if len(unit) <= _SYLLABLE and not layout and is_laughter(unit):
        return Unit.SOUND
    if not any(map(str.isalpha, unit)) or (layout and len(unit) <= _SYLLABLE):
        return _kind_of_symbols(reply, unit, position)
    if is_record(unit):
        return Unit.RECORD
    if len(unit) >= _PAGE:
        return Unit.PARAGRAPH
    if layout:
        return Unit.ROW
    if len(unit) * weight(unit) >= _PARAGRAPH:
        return Unit.STANZA if is_verse(unit * 2) else Unit.PARAGRAPH
    is_sentence = len(unit.encode(errors="replace")) > 2 * _SYLLABLE and sentence_ends(unit * 2, 0, len(unit))
    return Unit.SENTENCE if is_sentence else Unit.WORD


def _kind_of_symbols(reply: Reply, unit: str, position: int) -> Unit:
    pads_a_cell = "\n" not in unit and reply.text.rfind("|", max(0, position - 1_000), position) >= 0
    if pads_a_cell or ("," in unit and any(map(str.isdigit, unit))):
        return Unit.RECORD
    return Unit.PATTERN if "\n" in unit or "," in unit else Unit.STREAK


def _numbered(reply: Reply, run: Run) -> Repeat | None:
    """A run of the digitless text repeats if its numbers only count. Numbers that tell something make it data."""
    # A long one may begin with honest figures and only then get stuck.
    first = int(run.copies) - _SAMPLED if run.copies > 20 * _SAMPLED else 0
    copies = range(first, min(int(run.copies), first + _SAMPLED))
    edges = [reply.offset(run.start + 1 + copy * run.period) for copy in copies]
    units = [reply.text[left:right] for left, right in pairwise(edges)]
    columns = zip(*(map(int, _NUMBER.findall(unit)) for unit in units), strict=False)
    changing = [column for column in columns if len(set(column)) > 1]
    steps = {after - before for column in changing for before, after in pairwise(column)}
    counts_down = steps == {-1} and len(changing) == 1 and not reply.request.asks_for(cues.COUNTDOWN)
    if not changing or (min(steps) <= 0 and not counts_down):
        return None
    shape = reply.digitless.text[run.start : run.start + run.period]
    kind = _kind(reply, shape, edges[1])
    if counts_down and (kind not in PROSE or is_layout(units[0])):
        return None
    items = set(map(int, LIST_NUMBER.findall(reply.text, edges[0], edges[-1] + 8)))
    figures = sum(not items.issuperset(column[1:]) for column in changing)
    if figures and kind in PROSE and not is_layout(units[0]):
        if figures == 1 and (steps == {1} or counts_down):
            kind = Unit.COUNTER if len(shape) < 2 * _PARAGRAPH else Unit.FORM
        else:
            kind = Unit.SERIES if "\n" in shape else Unit.SEQUENCE
    elif figures == len(changing) == len(steps) == 1 and "|\n|" in shape * 2 and any(map(str.isalpha, shape)):
        kind = Unit.TALLY
    elif figures > 1 and steps == {1} and reply.in_open_fence(edges[1]) and not is_record(shape):
        kind = Unit.SERIES  # each line of code builds on the one before
    elif figures > 1 or (figures and is_record(shape)):
        return None
    elif kind is not Unit.BLANK and (figures or not any(map(str.isalpha, shape))):
        is_data = "\n" in shape or reply.in_fence(edges[1]) or reply.text[:8].lstrip().startswith(("{", "["))
        kind = Unit.SERIES if is_data else Unit.SEQUENCE
    return Repeat(reply.offset(run.start), reply.offset(run.end), whole_copies(run, shape), units[0], kind)


def _blank_floods(reply: Reply) -> Iterator[Repeat]:
    """Spaces and line breaks in no order, with at most a stray scrap among them."""
    for flood in _FLOOD.finditer(reply.text, max(0, reply.since - 1_000)):
        if (breaks := flood[0].count("\n")) > 8 and len(flood[0].split()) < breaks / 4:
            yield Repeat(flood.start(), flood.end(), breaks, "\n", Unit.BLANK)
