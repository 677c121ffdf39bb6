"""The loop rule: one unit too many times in a row. How many is too many depends on the unit and on how it ends."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from string import digits, punctuation, whitespace

from guardian.gate import cues
from guardian.gate.boundaries import STOPS, sentence_ends
from guardian.gate.repeats import FEWEST_COPIES, NUMBERED, PROSE, Repeat, Unit, find_repeats, repeat_at_the_end
from guardian.gate.reply import Fault, Reply
from guardian.gate.shapes import LIST_NUMBER, has_a_blank, is_itemised, is_laughter, is_schedule, weight


class Ending(IntEnum):
    RECOVERS = 0  # other text follows the run, or may yet follow
    STOPS = 1  # the reply ends with a whole copy
    BREAKS_OFF = 2  # the reply ends in the middle of one, which is what the token cap does to a loop


# Multiples of (`min_repeats`, `min_chars`). The more honest uses a unit has, the longer it may go on.
_BARS = {
    #                RECOVERS      STOPS         BREAKS_OFF
    Unit.PARAGRAPH: ((0.32, 2),    (0.375, 2.5), (0.28, 0.9)),
    Unit.STANZA:    ((1, 4),       (1, 3),       (0.28, 1.25)),
    Unit.SENTENCE:  ((1, 0.6),     (0.48, 1.25), (0.5, 0.75)),
    Unit.WORD:      ((0.75, 1),    (0.75, 0.75), (0.5, 0.6)),
    Unit.SOUND:     ((4, 2),       (4, 1.5),     (4, 1.5)),
    Unit.BLANK:     ((4, 1),       (4, 0.75),    (4, 0.75)),
    Unit.ROW:       ((1, 2.5),     (0.625, 2.5), (0.4, 1)),
    Unit.RECORD:    ((8, 15),      (8, 5),       (0.5, 1.75)),
    Unit.STREAK:    ((4, 2.5),     (4, 1.5),     (2, 1)),
    Unit.PATTERN:   ((8, 2.4),     (2, 7),       (2, 1)),
    Unit.COUNTER:   ((4, 5),       (4, 5),       (1, 1.5)),
    Unit.FORM:      ((1.5, 8),     (0.875, 5),   (0.5, 2.5)),
    Unit.TALLY:     ((20, 15),     (10, 5),      (5, 3)),
    Unit.SEQUENCE:  ((20, 3),      (20, 3),      (10, 3)),
    Unit.SERIES:    ((160, 24),    (160, 24),    (10, 3)),
}  # fmt: skip
# A short reply that is mostly one run has nothing else to say, however it ends.
_BARS_ALONE = {
    Unit.PARAGRAPH: (0.375, 0.5),
    Unit.SENTENCE: (0.5, 0.5),
    Unit.WORD: (1.25, 0.3),
    Unit.STREAK: (6, 0.25),
}
_MOSTLY = 0.66
_RULERS = "-=_*─━█▓▒░ \n"
_WORTH_READING = 40
_OPENING = 8
_LONGEST_FIRST_TRY = 240
_LONGEST_COUNTED_ROW = 144
_DAYS_IN_A_YEAR = 366
_ROWS_OF_A_FORM = 62
_LINES_OF_A_LISTING = 50
_MOST_TRANSCRIBED = 12
_SHORTEST_ORDER = 4
_MOST_UNCOUNTED = 110
_LEEWAY = 1.25  # Models count badly.
_LONGEST_HONEST_RUN = 8  # times `min_chars`
_LEADS_UP = re.compile(r"(?<=[,>，、]) ?\w")
_TRIMMINGS = f"{digits}{punctuation}{whitespace}。、，！？…“”«»「」"


def find_loops(reply: Reply) -> Iterator[Fault]:
    if reply.growing and (repeat := repeat_at_the_end(reply)) and not _is_honest(reply, repeat, Ending.RECOVERS):
        # Show no more than the first copy of what may become a loop.
        reply.hold(repeat.start + len(repeat.unit))
    for repeat in find_repeats(reply):
        ending = _ending(reply, repeat)
        if (_reaches(reply, repeat, ending) or _fills_the_reply(reply, repeat)) and not _is_honest(
            reply, repeat, ending
        ):
            yield _fault(reply, repeat, ending)
            return
    if not reply.growing and _is_one_stuck_key(reply):
        yield Fault("loop", 0, len(reply.text), len(reply.text), reply.limit("loop", "min_repeats"))
    elif not reply.growing and reply.text.find(reply.text[:_OPENING], _OPENING, _LONGEST_FIRST_TRY) > 0:
        yield from _fresh_starts(reply)


def _ending(reply: Reply, repeat: Repeat) -> Ending:
    rest = reply.text[repeat.end : repeat.end + 9]
    if reply.growing or len(rest) > 8 or rest.rstrip().endswith(("```", "]", "}")):
        return Ending.RECOVERS
    return Ending.BREAKS_OFF if reply.is_cut_short() else Ending.STOPS


def _bar(reply: Reply, repeat: Repeat, ending: Ending) -> tuple[float, float]:
    copies, chars = _BARS[repeat.kind][ending]
    return max(FEWEST_COPIES, copies * reply.limit("loop", "min_repeats")), chars * reply.limit("loop", "min_chars")


def _reaches(reply: Reply, repeat: Repeat, ending: Ending, times: float = 1) -> bool:
    """What would be a loop if other text followed is one however the reply ends."""
    length = (repeat.end - repeat.start) * (weight(repeat.unit) if repeat.kind in PROSE else 1)
    bars = (_bar(reply, repeat, each) for each in {ending, Ending.RECOVERS})
    return any(repeat.copies >= copies * times and length >= chars * times for copies, chars in bars)


def _fills_the_reply(reply: Reply, repeat: Repeat) -> bool:
    length = repeat.end - repeat.start
    if reply.growing or length < _MOSTLY * len(reply.text) or repeat.kind not in _BARS_ALONE:
        return False
    copies, chars = _BARS_ALONE[repeat.kind]
    length *= weight(repeat.unit)
    if repeat.copies < copies * reply.limit("loop", "min_repeats") or length < chars * reply.limit("loop", "min_chars"):
        return False
    # A persona may speak in one word, and a number may be long.
    unit = repeat.unit.strip(_RULERS + digits + ",.!")
    is_the_persona = unit.isalpha() and unit.lower() in reply.request.system.lower()
    is_a_column = repeat.kind is Unit.WORD and "\n" in repeat.unit
    return bool(repeat.unit.strip(_RULERS + digits)) and not (
        is_the_persona or is_a_column or reply.in_fence(repeat.start)
    )


def _is_honest(reply: Reply, repeat: Repeat, ending: Ending) -> bool:
    """Whether the prompt wants about this much of the repetition, or the reply only shows it."""
    request, ends_well = reply.request, ending is not Ending.BREAKS_OFF
    if (repeat.kind is Unit.BLANK or (repeat.unit.isspace() and not ends_well)) and not request.wants_repetition:
        return False
    if (asked := _copies_asked_for(reply, repeat, ending)) and repeat.copies <= asked * _LEEWAY + 2:
        return True
    if ends_well and _has_an_honest_use(reply, repeat):
        return True
    # Quoting a repetitive text back is not looping.
    return repeat.copies <= request.prompt.count(repeat.unit) * _LEEWAY + 1


def _copies_asked_for(reply: Reply, repeat: Repeat, ending: Ending) -> int:
    request = reply.request
    if _is_what_was_counted(reply, repeat, ending):
        return request.count
    return request.count_of_copies if request.wants_repetition else 0


def _is_what_was_counted(reply: Reply, repeat: Repeat, ending: Ending) -> bool:
    """A prompt may count figures, rows or cells. "100 names" does not ask for one name 100 times."""
    request = reply.request
    if repeat.kind in NUMBERED:
        return True
    words = _words(repeat)
    is_named = request.dictates if request.has_material else request.mentions
    if words and is_named(words) and _says_more_than(request.prompt, words):
        return ending is not Ending.BREAKS_OFF or not LIST_NUMBER.search(repeat.unit * 2)
    if repeat.kind in PROSE or len(repeat.unit) >= _LONGEST_COUNTED_ROW:
        return False
    return ending is not Ending.BREAKS_OFF or repeat.end - repeat.start <= request.count * _LEEWAY + 2


def _has_an_honest_use(reply: Reply, repeat: Repeat) -> bool:
    """Where no count is named, each use has a size beyond which it is a loop after all."""
    request = reply.request
    if repeat.kind in (Unit.COUNTER, Unit.TALLY) and repeat.copies <= _DAYS_IN_A_YEAR and is_schedule(repeat.unit * 2):
        return True
    if _is_a_blank_form(reply, repeat):
        return True
    if (
        request.wants_repetition
        and not request.count_of_copies
        and not _reaches(reply, repeat, Ending.RECOVERS, times=4)
    ):
        return True
    if repeat.end - repeat.start > _LONGEST_HONEST_RUN * reply.limit("loop", "min_chars"):
        return False
    if _is_a_refrain(reply, repeat) and not _reaches(reply, repeat, Ending.RECOVERS, times=4):
        return True
    if repeat.copies <= _LINES_OF_A_LISTING and "\n" in repeat.unit and reply.in_fence(repeat.end - len(repeat.unit)):
        return True
    if _is_announced(reply, repeat) or _is_transcribed(reply, repeat) or _is_encoded_data(reply, repeat):
        return True
    if request.count or not (words := _words(repeat)):
        return False
    return request.dictates(words) or _is_the_whole_task(reply, repeat, words)


def _is_announced(reply: Reply, repeat: Repeat) -> bool:
    """As after "the board says this eight times:"."""
    lead = reply.text[max(0, repeat.start - 24) : repeat.start + 4].lower()
    return repeat.copies <= _LINES_OF_A_LISTING and ":\n" in lead and cues.TIMES.is_in(lead)


def _is_transcribed(reply: Reply, repeat: Repeat) -> bool:
    """A page may really say one line a dozen times."""
    return repeat.copies <= _MOST_TRANSCRIBED and "\n" in repeat.unit and reply.request.user_mentions("transcri")


def _is_encoded_data(reply: Reply, repeat: Repeat) -> bool:
    before = reply.text[reply.line_start(repeat.start) : repeat.start]
    return repeat.unit.isalnum() and ("base64," in before or reply.request.user_mentions("base64"))


def _is_a_blank_form(reply: Reply, repeat: Repeat) -> bool:
    """A tracker's rows have boxes or empty cells, and differ in their numbers."""
    if repeat.copies > _ROWS_OF_A_FORM or repeat.unit.count("\n") != 1 or not has_a_blank(repeat.unit):
        return False
    return reply.text.find(repeat.unit * 2, repeat.start, repeat.end) < 0


def _is_the_whole_task(reply: Reply, repeat: Repeat, words: str) -> bool:
    """In any language, an order to repeat holds the words and is no question, and its answer is nothing else."""
    request = reply.request
    is_an_order = request.is_a_short_order and _says_more_than(request.prompt, words)
    is_everything = repeat.start < 2 and len(reply.text) - repeat.end < 3
    return is_an_order and is_everything and repeat.copies <= _MOST_UNCOUNTED and request.mentions(words)


def _says_more_than(prompt: str, words: str) -> bool:
    """An order holds more than the words to repeat. A number among those words is no count."""
    return len(words) + _SHORTEST_ORDER <= len(prompt) and not any(map(str.isdigit, words[1:-1]))


def _is_a_refrain(reply: Reply, repeat: Repeat) -> bool:
    """Songs may be the topic of plain prose, or of a list."""
    starts_a_line = repeat.start - reply.line_start(repeat.start) < 16
    in_verse = "\n" in repeat.unit or starts_a_line
    return in_verse and reply.request.asks_for(cues.VERSE) and not is_itemised(repeat.unit * 2)


def _words(repeat: Repeat) -> str:
    return repeat.unit.strip(_TRIMMINGS) if len(repeat.unit) <= _LONGEST_COUNTED_ROW else ""


def _fault(reply: Reply, repeat: Repeat, ending: Ending) -> Fault:
    """The fault starts with the first copy that starts a sentence. A long first copy may stay."""
    text, period = reply.text, len(repeat.unit)
    lead = text[max(0, repeat.start - 16) : repeat.start]
    before = repeat.start - len(lead) + len(lead.rstrip())
    ends = sentence_ends(text, before - 1, repeat.start + period) if before else [0]
    copies = int(repeat.copies)
    start = max(ends[0], repeat.start) if ends else repeat.start
    is_worth_reading = period * weight(repeat.unit) > _WORTH_READING or "\n" in repeat.unit.strip()
    # Its numbers may be shorter or longer than the next copy's.
    spare = period + 2 * (not text.endswith(STOPS, 0, start + period)) if is_worth_reading else 0
    if start > repeat.start and _LEADS_UP.search(text, max(0, repeat.start - 2), repeat.start + 2):
        # The first copy only ends a sentence that had nothing else to say.
        start, spare = repeat.start, spare + start - repeat.start
    # A bar below the owner's own figure is named only where it made the difference.
    bar, owners = round(_bar(reply, repeat, ending)[0]), reply.limit("loop", "min_repeats")
    return Fault("loop", start, repeat.end, copies, min(copies, owners if bar < owners <= copies else bar), spare)


def _fresh_starts(reply: Reply) -> Iterator[Fault]:
    """The text starts over and over and gets a little further, as when a server sends all so far in each delta."""
    text, bar = reply.text, reply.limit("loop", "min_repeats") / 2
    tries = text.split(text[:_OPENING])[1:]
    # Lines that grow are a drawing or a cumulative song.
    grows = all(longer.startswith(shorter) and not shorter.endswith("\n") for shorter, longer in pairwise(tries))
    if grows and text[:_OPENING].strip(_TRIMMINGS) and len(set(tries)) >= bar:
        yield Fault("loop", 0, text.rfind(text[:_OPENING]), len(tries), bar, answer_follows=True)


def _is_one_stuck_key(reply: Reply) -> bool:
    text = reply.text
    return (
        text[:1] == text[2:3]
        and 3 * reply.limit("loop", "min_repeats") <= len(text) < 3 * reply.limit("loop", "min_chars")
        and not text.strip(text[0] + " \n")
        and text[0] not in _RULERS
        and not is_laughter(text[0])
        and not reply.request.count
    )
