"""The loop rule: one unit too many times in a row. How many is too many depends on the unit and on how it ends."""

import re
from collections.abc import Iterator
from enum import IntEnum

from guardian.gate import cues
from guardian.gate.boundaries import breaks_off, sentence_ends
from guardian.gate.repeats import FEWEST_COPIES, PROSE, Repeat, Unit, find_repeats, repeat_at_the_end
from guardian.gate.reply import Fault, Reply
from guardian.gate.shapes import is_laughter, is_schedule


class Ending(IntEnum):
    RECOVERS = 0  # other text follows the run, or may yet follow
    STOPS = 1  # the reply ends with a whole copy
    BREAKS_OFF = 2  # the reply ends in the middle of one, which is what the token cap does to a loop


# Multiples of (`min_repeats`, `min_chars`). The more honest uses a unit has, the longer it may go on.
_BARS = {
    #                RECOVERS      STOPS         BREAKS_OFF
    Unit.PARAGRAPH: ((0.32, 2),    (0.375, 2.5), (0.28, 1.25)),
    Unit.STANZA:    ((1, 4),       (1, 3),       (0.28, 1.25)),
    Unit.SENTENCE:  ((1, 0.6),     (1, 0.6),     (0.5, 0.75)),
    Unit.WORD:      ((0.75, 1),    (0.75, 0.75), (0.5, 0.6)),
    Unit.SOUND:     ((4, 2),       (4, 1.5),     (4, 1.5)),
    Unit.BLANK:     ((4, 1),       (4, 0.75),    (4, 0.75)),
    Unit.ROW:       ((1, 2.5),     (0.625, 2.5), (0.5, 1.5)),
    Unit.RECORD:    ((8, 15),      (8, 5),       (0.75, 2.5)),
    Unit.STREAK:    ((4, 2.5),     (4, 1.5),     (2, 1)),
    Unit.PATTERN:   ((8, 6),       (2, 7),       (2, 1.5)),
    Unit.COUNTER:   ((4, 5),       (4, 5),       (2, 2.5)),
    Unit.SEQUENCE:  ((20, 3),      (20, 3),      (10, 3)),
    Unit.SERIES:    ((160, 24),    (160, 24),    (10, 3)),
}  # fmt: skip
_WORTH_READING = 40
_LONGEST_COUNTED_ROW = 144
_DAYS_IN_A_YEAR = 366
_TRIMMINGS = re.compile(r"^[\W\d]+|[\W\d]+$")


def find_loops(reply: Reply) -> Iterator[Fault]:
    if reply.growing and (repeat := repeat_at_the_end(reply)) and not _was_asked_for(reply, repeat, Ending.RECOVERS):
        # Show no more than the first copy of what may become a loop.
        reply.hold(repeat.start + len(repeat.unit))
    for repeat in find_repeats(reply):
        ending = _ending(reply, repeat)
        if _reaches(reply, repeat, ending) and not _was_asked_for(reply, repeat, ending):
            yield _fault(reply, repeat, ending)
            return
    if not reply.growing and _is_one_stuck_key(reply):
        yield Fault("loop", 0, len(reply.text), len(reply.text), reply.limit("loop", "min_repeats"))


def _ending(reply: Reply, repeat: Repeat) -> Ending:
    rest = reply.text[repeat.end : repeat.end + 9]
    if reply.growing or len(rest) > 8 or rest.rstrip().endswith(("```", "]", "}")):
        return Ending.RECOVERS
    if reply.ran_away or reply.in_open_fence(repeat.end - 1) or breaks_off(reply.text):
        return Ending.BREAKS_OFF
    return Ending.STOPS


def _bar(reply: Reply, repeat: Repeat, ending: Ending) -> tuple[float, float]:
    copies, chars = _BARS[repeat.kind][ending]
    return max(FEWEST_COPIES, copies * reply.limit("loop", "min_repeats")), chars * reply.limit("loop", "min_chars")


def _reaches(reply: Reply, repeat: Repeat, ending: Ending, times: float = 1) -> bool:
    copies, chars = _bar(reply, repeat, ending)
    return repeat.copies >= copies * times and repeat.end - repeat.start >= chars * times


def _was_asked_for(reply: Reply, repeat: Repeat, ending: Ending) -> bool:
    """Whether the prompt wants this repetition, and about this much of it."""
    request, ends_well = reply.request, ending is not Ending.BREAKS_OFF
    if repeat.kind is Unit.BLANK and not request.wants_repetition:
        return False
    if repeat.kind is Unit.COUNTER and repeat.copies <= _DAYS_IN_A_YEAR and ends_well and is_schedule(repeat.unit * 2):
        return True
    if request.count and repeat.copies <= (about_the_count := request.count * 1.25 + 2):
        words = _TRIMMINGS.sub("", repeat.unit) if len(repeat.unit) <= _WORTH_READING else ""
        counts = repeat.kind in (Unit.COUNTER, Unit.SEQUENCE, Unit.SERIES)
        if counts or request.wants_repetition or (words and request.mentions(words)):
            return True
        # A count of rows, cells or digits. "100 names" does not ask for one name 100 times.
        if repeat.kind not in PROSE and len(repeat.unit) < _LONGEST_COUNTED_ROW:
            return ends_well or repeat.end - repeat.start <= about_the_count
    if ends_well and (request.asks_for(cues.VERSE) or (request.wants_repetition and not request.count)):
        return not _reaches(reply, repeat, Ending.RECOVERS, times=4)
    # Quoting a repetitive text back is not looping.
    return repeat.copies <= request.prompt.count(repeat.unit) * 1.25 + 1


def _fault(reply: Reply, repeat: Repeat, ending: Ending) -> Fault:
    """The fault starts with the first copy that starts a sentence. A long first copy may stay."""
    text, period = reply.text, len(repeat.unit)
    lead = text[max(0, repeat.start - 16) : repeat.start]
    before = repeat.start - len(lead) + len(lead.rstrip())
    ends = sentence_ends(text, before - 1, repeat.start + period) if before else [0]
    spare = period + 2 if period > _WORTH_READING or "\n" in repeat.unit.strip() else 0
    copies = int(repeat.copies)
    start = max(ends[0], repeat.start) if ends else repeat.start
    # A bar below the owner's own figure is named only where it made the difference.
    bar, owners = round(_bar(reply, repeat, ending)[0]), reply.limit("loop", "min_repeats")
    return Fault("loop", start, repeat.end, copies, min(copies, owners if bar < owners <= copies else bar), spare)


def _is_one_stuck_key(reply: Reply) -> bool:
    text = reply.text
    return (
        3 * reply.limit("loop", "min_repeats") <= len(text) < 3 * reply.limit("loop", "min_chars")
        and not text.strip(text[0] + " \n")
        and text[0] not in "-=_*─━ \n"
        and not is_laughter(text[0])
        and not reply.request.count
    )
