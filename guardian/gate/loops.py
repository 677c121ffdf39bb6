"""The loop rule: one unit many times in a row, exactly or with changing numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from guardian.gate import cues
from guardian.gate.boundaries import breaks_off, sentence_ends
from guardian.gate.reply import Digitless, Fault, Reply
from guardian.gate.runs import PROBE, Run, run_at, runs
from guardian.gate.shapes import LIST_NUMBER, is_laughter, is_layout, is_record, is_verse
from guardian.gate.verdict import Finding


class Unit(Enum):
    """What repeats. The more honest uses a kind has, the longer it may go on."""

    PARAGRAPH = auto()
    STANZA = auto()
    SENTENCE = auto()
    WORD = auto()
    SOUND = auto()  # laughter, a drawn-out vowel, emoji
    BLANK = auto()
    ROW = auto()  # a line or block of code or data, with words in it
    RECORD = auto()  # the same in a log or JSON; an array; the padding of a table
    STREAK = auto()  # a few symbols along one line
    PATTERN = auto()  # drawings and matrices
    COUNTER = auto()  # a line of prose around one rising number
    SEQUENCE = auto()  # figures that only ever rise


class Ending(Enum):
    RECOVERS = auto()  # other text follows the run, or may yet follow
    STOPS = auto()  # the reply ends with a whole copy
    BREAKS_OFF = auto()  # the reply ends in the middle of one


# What makes a run a loop, as multiples of (`min_repeats`, `min_chars`), for each `Ending` in turn.
_BARS = {
    Unit.PARAGRAPH: ((0.375, 2.5), (0.375, 2.5), (0.28, 1.25)),
    Unit.STANZA: ((1, 4), (1, 3), (0.28, 1.25)),
    Unit.SENTENCE: ((1, 0.6), (1, 0.6), (0.5, 0.75)),
    Unit.WORD: ((0.75, 1), (0.75, 0.75), (0.5, 0.6)),
    Unit.SOUND: ((4, 2), (4, 1.5), (4, 1.5)),
    Unit.BLANK: ((4, 1), (4, 0.75), (4, 0.75)),
    Unit.ROW: ((1.5, 3), (0.625, 3), (0.5, 1.5)),
    Unit.RECORD: ((8, 15), (8, 5), (0.75, 2.5)),
    Unit.STREAK: ((4, 2.5), (4, 1.5), (2, 1)),
    Unit.PATTERN: ((8, 6), (2.5, 6), (2, 1.5)),
    Unit.COUNTER: ((4, 5), (4, 5), (2, 2.5)),
    Unit.SEQUENCE: ((20, 3), (20, 3), (10, 3)),
}
PROSE = (Unit.PARAGRAPH, Unit.STANZA, Unit.SENTENCE, Unit.WORD)
_SHORT_UNIT = 40
_LONG_UNIT = 72
_NEAR_THE_END = 8
_FLOOD = re.compile(r"\n\s{5,}+(?:\S{1,3}+\s{6,}+)*+")
_NUMBER = re.compile(r"[0-9]{1,18}")


@dataclass(frozen=True, slots=True)
class Fold:
    unit: str
    count: int


@dataclass(frozen=True, slots=True)
class Loop:
    """A run, in the reply's own offsets, and what it is made of."""

    start: int
    end: int
    copies: float
    unit: str
    kind: Unit


def find_loops(reply: Reply) -> Iterator[Fault]:
    if reply.growing:
        _hold_repeats(reply)
    for loop in candidates(reply):
        ending = _ending(reply, loop)
        copies, chars = _bar(reply, loop, ending)
        if loop.copies >= copies and loop.end - loop.start >= chars and not _was_asked_for(reply, loop, ending):
            yield _fault(reply.text, loop, copies)
            return
    if not reply.growing and _is_one_stuck_key(reply):
        yield Fault("loop", 0, len(reply.text), len(reply.text), reply.limit("loop", "min_repeats"))


def candidates(reply: Reply) -> Iterator[Loop]:
    text, digitless = reply.text, reply.digitless()
    shortest = reply.limit("loop", "min_chars") / 2
    digits = len(text) - len(digitless)
    # A run is still one without its digits, so most replies need one search. Only digits alone would vanish.
    suspect = digits >= shortest
    for run in runs(digitless, max(0, reply.since - digits)):
        suspect = suspect or run.length >= shortest / 2 or run.copies >= 8
        if digits and run.copies >= 3 and suspect and (loop := _numbered(reply, run)):
            yield loop
    for run in runs(text, reply.since) if suspect else ():
        if run.length >= shortest:
            yield _exact(reply, run)
    if suspect:
        yield from _blank_flood(reply)


def _blank_flood(reply: Reply) -> Iterator[Loop]:
    """Spaces and line breaks in no order, with at most a stray scrap among them."""
    text = reply.text
    for flood in _FLOOD.finditer(text, max(0, reply.since - 1_000)):
        if (breaks := flood[0].count("\n")) > 8 and len(flood[0].split()) < breaks / 4:
            yield Loop(flood.start(), flood.end(), breaks, "\n", Unit.BLANK)


def _exact(reply: Reply, run: Run) -> Loop:
    unit = reply.text[run.start : run.start + run.period]
    return Loop(run.start, run.end, _copies(run, unit), unit, _kind(reply, unit, run.start + run.period))


def _copies(run: Run, unit: str) -> float:
    """The last copy counts even if it lacks the space that would have led to the next."""
    missing = unit[run.length % run.period :]
    return run.length // run.period + 1 if missing.isspace() and not unit.isspace() else run.copies


def _kind(reply: Reply, unit: str, position: int) -> Unit:
    if unit.isspace() and "\n" in unit:
        return Unit.BLANK
    layout = reply.in_fence(position) or is_layout(unit)
    if len(unit) <= 6 and not layout and is_laughter(unit):
        return Unit.SOUND
    if not any(map(str.isalpha, unit)) or (layout and len(unit) <= 6):
        if "\n" not in unit and reply.text.rfind("|", max(0, position - 1_000), position) >= 0:
            return Unit.RECORD
        if "," in unit and any(map(str.isdigit, unit)):
            return Unit.RECORD
        return Unit.PATTERN if "\n" in unit or "," in unit else Unit.STREAK
    if is_record(unit):
        return Unit.RECORD
    if layout:
        return Unit.ROW
    if len(unit) >= _LONG_UNIT:
        return Unit.STANZA if is_verse(unit * 2) else Unit.PARAGRAPH
    is_sentence = len(unit.encode(errors="replace")) > 12 and sentence_ends(unit * 2, 0, len(unit))
    return Unit.SENTENCE if is_sentence else Unit.WORD


def _numbered(reply: Reply, run: Run) -> Loop | None:
    """A run of the digitless text is a loop if its numbers only count. Numbers that tell something make it data."""
    edges = [reply.offset(run.start + 1 + copy * run.period) for copy in range(min(int(run.copies), 8))]
    units = [reply.text[left:right] for left, right in pairwise(edges)]
    columns = zip(*(map(int, _NUMBER.findall(unit)) for unit in units), strict=False)
    changing = [column for column in columns if len(set(column)) > 1]
    steps = {after - before for column in changing for before, after in pairwise(column)}
    if not changing or min(steps) <= 0:
        return None
    shape = reply.digitless()[run.start : run.start + run.period]
    kind = _kind(reply, shape, edges[1])
    items = set(map(int, LIST_NUMBER.findall(reply.text, edges[0], edges[-1] + 8)))
    figures = sum(not items.issuperset(column[1:]) for column in changing)
    if not figures or kind is Unit.BLANK:
        pass
    elif kind in PROSE and not is_layout(units[0]):
        kind = Unit.COUNTER if figures == 1 and max(steps) == 1 else Unit.SEQUENCE
    elif figures > 1 or kind is Unit.RECORD:
        return None
    else:
        kind = Unit.SEQUENCE
    if not any(map(str.isalpha, shape)) and kind is not Unit.BLANK:
        kind = Unit.SEQUENCE
    return Loop(reply.offset(run.start), reply.offset(run.end), _copies(run, shape), units[0], kind)


def _ending(reply: Reply, loop: Loop) -> Ending:
    text = reply.text
    if reply.growing or len(text) - loop.end > _NEAR_THE_END or text[loop.end :].strip().endswith(("```", "]", "}")):
        return Ending.RECOVERS
    if reply.ran_away or reply.in_open_fence(loop.end - 1) or breaks_off(text):
        return Ending.BREAKS_OFF
    return Ending.STOPS


def _bar(reply: Reply, loop: Loop, ending: Ending) -> tuple[float, float]:
    """The copies and characters that make this run a loop."""
    copies, chars = _BARS[loop.kind][ending.value - 1]
    if loop.kind is Unit.SEQUENCE and (ending is not Ending.BREAKS_OFF) and _is_data(reply, loop):
        copies, chars = copies * 8, chars * 8
    return max(2.2, copies * reply.limit("loop", "min_repeats")), chars * reply.limit("loop", "min_chars")


def _is_data(reply: Reply, loop: Loop) -> bool:
    return reply.text[:8].lstrip().startswith(("{", "[")) or reply.in_fence(loop.start) or "\n" in loop.unit


def _was_asked_for(reply: Reply, loop: Loop, ending: Ending) -> bool:
    """Whether the prompt wants this repetition, and about this much of it."""
    request = reply.request
    if loop.kind is Unit.BLANK and not request.wants_repetition:
        return False
    about_the_count = request.count * 1.25 + 2 if request.count else 0
    if loop.copies <= about_the_count:
        words = _NUMBER.sub("", loop.unit).strip(" \n.,!?-*。、")
        if (
            request.wants_repetition
            or loop.kind in (Unit.COUNTER, Unit.SEQUENCE)
            or (words and request.mentions(words))
        ):
            return True
        # A count of rows, cells or digits. "100 names" does not ask for one name 100 times.
        if loop.kind not in PROSE and len(loop.unit) < 2 * _LONG_UNIT:
            return ending is not Ending.BREAKS_OFF or loop.end - loop.start <= about_the_count
    if ending is not Ending.BREAKS_OFF and (
        request.asks_for(cues.VERSE) or (request.wants_repetition and not request.count)
    ):
        copies, chars = _bar(reply, loop, Ending.RECOVERS)
        return loop.copies < 4 * copies or loop.end - loop.start < 3 * chars
    # Quoting a repetitive text back is not looping.
    return loop.copies <= request.prompt.count(loop.unit) * 1.25 + 1


def _fault(text: str, loop: Loop, threshold: float) -> Fault:
    """The fault starts with the first whole copy. A long first copy may stay."""
    period = len(loop.unit)
    ends = sentence_ends(text, loop.start - 1, loop.start + period) if loop.start else [0]
    start = ends[0] if ends else loop.start
    spare = period if period > _SHORT_UNIT or not ends or "\n" in loop.unit.strip() else 0
    return Fault("loop", start, loop.end, int(loop.copies), min(threshold, int(loop.copies)), spare)


def _is_one_stuck_key(reply: Reply) -> bool:
    text = reply.text.strip()
    return (
        len(text) >= 3 * reply.limit("loop", "min_repeats")
        and text[0] == text[-1]
        and not text.strip(text[0])
        and not is_laughter(text[0])
        and text[0] not in "-=_*─━"
        and not reply.request.count
    )


def _hold_repeats(reply: Reply) -> None:
    """Keep a stream from showing more than the first copy of what may become a loop."""
    text = reply.text
    if (run := run_at(text, len(text) - PROBE)) and not _was_asked_for(reply, _exact(reply, run), Ending.RECOVERS):
        reply.hold(run.start + run.period)


def fold(text: str, finding: Finding) -> Fold | None:
    """The unit and count of a loop finding in the raw reply, so that a page can show one copy."""
    if finding.rule not in ("loop", "reasoning_loop", "argument_loop"):
        return None
    span = text[finding.start : finding.end]
    span = span.lstrip() or span
    digitless = Digitless()
    for view in (span, digitless.follow(span)):
        run = max(runs(view), key=lambda run: run.length, default=None)
        if run and run.length >= 0.8 * len(view):
            unit = view[run.start : run.start + run.period]
            shown = unit if view is span else span[: digitless.source_offset(run.start + run.period)]
            return Fold(shown.strip() or shown, int(_copies(run, unit)))
    return None
