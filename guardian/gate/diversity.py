"""The low-diversity rule: a stretch that reuses the reply's own phrases and brings no new words.

Both halves matter. Tables, logs and form letters reuse phrases but keep bringing new names and figures. And honest
text often says a thing twice, as in a corrected listing, so the phrases must mostly be there for the third time.
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from guardian.gate import cues
from guardian.gate.reply import Fault, Reply
from guardian.gate.runs import LONGEST_PERIOD, PROBE, ends_in_a_run
from guardian.gate.shapes import LIST_NUMBER, is_itemised, is_layout, is_record, is_unspaced, is_verse
from guardian.gate.shuffles import RULE, before_stock_lines, find_shuffles

_SAMPLES = 32
_STRIDE = 1_500
_MEMORY = 2 * LONGEST_PERIOD
_CHARS_PER_NEW_WORD = 240, 140
"""What counts as bringing new words, in a reply that may end well and in one that broke off."""
_LONGEST_FORM = 2_400
_LONGEST_WORKING = 3
_MOST_LABELS = 6
_ITEM = re.compile(r"\n(?:[#* ]{0,6}|\w{1,12} )\d{1,3}[.):]")
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W\d_]+|\d+(?:[.:,]\d+)*")


class Bar(NamedTuple):
    """What makes a stretch stale, as multiples of the owner's thresholds."""

    length: float
    second_uses: float
    third_uses: float
    despite_new_words: bool = False


# For each shape of text: the bar while the reply may still end well, and the bars once it has broken off.
_PROSE = Bar(2.5, 1, 0.9), (Bar(1, 0.88, 0.6), Bar(1, 1.05, 0.5), Bar(6, 0.7, 0.6, True), Bar(4, 1.1, 1.1, True))
_LAST_WORDS = Bar(1.25, 1.1, 0.85)
"""For prose that stops after a whole sentence, where the token cap may fall too."""
_VERSE = Bar(8, 1, 1.1), (Bar(1, 1, 0.5), Bar(2.5, 0.75, 0.45))
_LAYOUT = Bar(6, 1, 1.1), (Bar(2.5, 1, 0.8),)
_CODE = _LAYOUT[0], (*_LAYOUT[1], Bar(10, 1.15, 1.1, True))
_SYMBOLS = Bar(6, 1, 1.1), (Bar(3, 1, 0.8),)
_DRAWING = Bar(10, 1, 1.1), (Bar(3, 1, 0.8),)


def find_stale_text(reply: Reply) -> Iterator[Fault]:
    shortest = int(reply.limit(RULE, "min_chars"))
    if len(reply.text) < 2 * shortest and not reply.text.isascii() and is_unspaced(reply.text[-60:]):
        shortest //= 2
    if len(reply.text) <= shortest:
        return
    text = reply.digitless.text
    for end in (len(text),) if reply.growing else (*range(2 * _STRIDE, len(text) - shortest, _STRIDE), len(text)):
        if end > shortest and _echoes(text, end, shortest) and (fault := _stale_phrases(reply, text, end)):
            yield fault
            return
    yield from find_shuffles(reply, 2 * int(reply.limit(RULE, "min_chars")))


def ending_share(reply: Reply) -> float:
    """The rule's measure on any reply, for histograms."""
    text = reply.digitless.text
    length = min(len(text), int(reply.limit(RULE, "min_chars")))
    return _shares(text, len(text), length, _phrase_length(text[-length:]))[0]


def stale_ending_chars(reply: Reply) -> int:
    """For histograms: how long the reply has been saying mostly old things when it ends."""
    text = reply.digitless.text
    return len(text) - _onset(text, len(text), _phrase_length(text[-60:]))


def _echoes(text: str, end: int, length: int) -> bool:
    """A screen that healthy text leaves after three searches: two of four phrases must have come before."""
    floor = end - _MEMORY if end > _MEMORY else 0
    phrase = PROBE // 2 if text[end - 2] > "\u3000" else PROBE - 3
    misses = 0
    for position in range(end - phrase, end - length, -(length // 4)):
        misses += text.find(text[position : position + phrase], floor, position + phrase - 1) < 0
        if misses == 3:
            return False
    return True


def _stale_phrases(reply: Reply, text: str, end: int) -> Fault | None:
    """`text` is the digitless reply, and `end` an offset in it."""
    shortest, threshold = reply.limit(RULE, "min_chars"), reply.limit(RULE, "max_repeated")
    phrase = _phrase_length(text[max(0, end - int(shortest)) : end])
    window, shortest = int(shortest), shortest * phrase / PROBE
    if not _shares(text, end, min(end, int(shortest * 1.5)), phrase, threshold / 2, samples=_SAMPLES // 4)[0]:
        return None
    cut_short = end == len(text) and reply.is_cut_short()
    is_over = end == len(text) and not reply.growing
    shortest_bar = _LAST_WORDS if is_over else _PROSE[0]
    if not cut_short and not _shares(text, end, int(shortest * shortest_bar.length), phrase, threshold)[0]:
        return None
    raw_end = len(reply.text) if end == len(text) else reply.offset(end)
    sample = reply.text[max(0, raw_end - window) : raw_end]
    patient, after_the_end = _bars(reply, sample, raw_end)
    if not cut_short:
        after_the_end = (_LAST_WORDS,) if is_over and patient is _PROSE[0] and _is_running_text(sample) else ()
    for bar in (*after_the_end, patient):
        length = int(shortest * bar.length)
        twice, thrice = _shares(text, end, length, phrase, threshold * bar.second_uses)
        if not twice or thrice < min(1, threshold * bar.third_uses):
            continue
        if ends_in_a_run(reply.text, raw_end, length) or _was_asked_for(reply, raw_end, phrase, bar):
            return None
        is_brief = bar is not patient and bar.length < _LONGEST_WORKING
        if is_brief and _works_with_figures(reply.text, raw_end, length, phrase):
            continue
        # With its digits gone, any table of figures is a run.
        if not cut_short and ends_in_a_run(text, end, length):
            return None
        # All words are new in the first half of a short reply.
        stretch = reply.offset(max(end - length, min(end // 2, window)))
        if bar.despite_new_words or not _says_more(reply.text, stretch, raw_end, cut_short):
            start = before_stock_lines(reply.text, reply.offset(_onset(text, end, phrase)))
            return Fault(RULE, start, raw_end, twice, threshold * bar.second_uses)
    return None


def _bars(reply: Reply, sample: str, end: int) -> tuple[Bar, tuple[Bar, ...]]:
    if sum(map(str.isalpha, sample)) < len(sample) / 4:
        padded_table = reply.text.count("|", max(0, end - LONGEST_PERIOD), end) > 4
        return _DRAWING if padded_table or reply.request.asks_for(cues.DRAWING) else _SYMBOLS
    if is_record(sample) or "|" in sample:
        return _LAYOUT
    if is_layout(sample) or sample.count(" " * 8) > 3 or reply.in_fence(end - len(sample)):
        return _LAYOUT if sum(map(str.isdigit, sample)) > len(sample) / 10 else _CODE
    may_be_verse = "\n" in sample and not is_itemised(sample)
    return _VERSE if is_verse(sample) or (may_be_verse and reply.request.asks_for(cues.VERSE)) else _PROSE


def _is_running_text(sample: str) -> bool:
    """No column of answers, and no working with figures."""
    return sample.count("\n") + sum(map(str.isdigit, sample)) < len(sample) / 10


def _phrase_length(sample: str) -> int:
    return PROBE // 2 if is_unspaced(sample) else PROBE


def _shares(
    text: str, end: int, length: int, phrase: int, at_least: float = 0, samples: int = _SAMPLES
) -> tuple[float, float]:
    """The shares of sampled phrases in the `length` characters before `end` that are a second and a third use.

    It gives up as soon as the first share cannot reach `at_least`.
    """
    if not phrase < length <= end:
        return 0, 0
    step = (length - phrase) / samples
    floor = max(0, end - length - _MEMORY)
    fresh, most_fresh, thrice = 0, (1 - at_least) * samples, 0
    for sample in range(samples):
        position = end - phrase - int(sample * step)
        words = text[position : position + phrase]
        earlier = text.rfind(words, floor, position + phrase - 1)
        if earlier >= 0:
            thrice += text.rfind(words, floor, earlier + phrase - 1) >= 0
        elif (fresh := fresh + 1) > most_fresh:
            return 0, 0
    return 1 - fresh / samples, thrice / samples


def _works_with_figures(text: str, end: int, length: int, phrase: int) -> bool:
    """A calculation says the same words about the same few figures, but combines them anew."""
    figures = sum(map(str.isdigit, LIST_NUMBER.sub("", text[end - length : end])))
    return figures > length / 40 and not _shares(text, end, length, 2 * phrase, 0.6)[0]


def _says_more(text: str, start: int, end: int, cut_short: bool) -> bool:
    enough = (end - start) / _CHARS_PER_NEW_WORD[cut_short]
    return any(islice(_new_words(text, start, end), int(enough), None)) or _fills_in_a_form(text, end)


def _fills_in_a_form(text: str, end: int) -> bool:
    """Each of the latest items has a word of its own, as in a questionnaire, and no item comes twice."""
    items = list(pairwise(_ITEM.finditer(text, max(0, end - _LONGEST_FORM), end)))
    if len(items) < 3 or len({text[item.end() : after.start()] for item, after in items}) < len(items):
        return False
    return sum(any(_new_words(text, item.start(), after.start())) for item, after in items[-3:]) >= 2


def _new_words(text: str, start: int, end: int) -> Iterator[str]:
    """The numbers of a list's items are no news, nor are the halves of words at the edges."""
    before = text[max(0, start - _MEMORY) : start].lower()
    words = _WORD.findall(LIST_NUMBER.sub("", text[start:end]).lower())
    return (word for word in set(words[text[start].isalnum() : -1]) if word not in before)


def _was_asked_for(reply: Reply, end: int, phrase: int, bar: Bar) -> bool:
    request = reply.request
    ending = reply.text[max(0, end - 2 * phrase) : end]
    if request.prompt.count(ending) >= 3 or (bar.despite_new_words and reply.text.count("\n") < request.count):
        return True
    # A list of labels or answers draws on the few words that the prompt offers.
    words = set(_WORD.findall(LIST_NUMBER.sub("", reply.text[max(0, end - 10 * phrase) : end]))[1:-1])
    if 1 < len(words) <= _MOST_LABELS and len(request.prompt) > end and all(map(request.mentions, words)):
        return True
    return request.wants_repetition and reply.text.count(ending, 0, end) <= max(request.count_of_copies * 1.25, 30)


def _onset(text: str, end: int, phrase: int) -> int:
    """Walk back to where the reply stopped saying mostly new things."""
    phrase = phrase * 3 // 4
    best, lead, position = end, 0, end - phrase
    while position > 0 and lead > -60:
        floor = max(0, position - LONGEST_PERIOD)
        words = text[position : position + phrase]
        if not words.isspace():
            lead += 2 if text.rfind(words, floor, position + phrase - 1) >= 0 else -3
        if lead >= 0:
            best, lead = position, 0
        position -= 13
    return best
