"""Low diversity in which no phrase need recur: a few words, emoji or short lines in ever new orders."""

import re
from collections import Counter
from collections.abc import Iterator

from guardian.gate import cues
from guardian.gate.boundaries import is_unbroken, sentence_start
from guardian.gate.reply import Fault, Reply
from guardian.gate.runs import PROBE, ends_in_a_run
from guardian.gate.shapes import is_itemised, is_laughter, is_layout

RULE = "low_diversity"
_FULL_STOPS = (".", "!", "。", "！", ".)")
_SHORT_LINE = 56
_AHEAD = 4_000
_NEW_SENTENCE = re.compile(r"\. [A-Z]")
_MOST_HASHTAGS = 64
_HASHTAGS = re.compile(rf"#\w++(?: #\w++){{{_MOST_HASHTAGS}}}")
_SCRAP = 4
_MOST_SCRAPS = 64
_FEWEST_LINES = 48
_FEWEST_KINDS = 5
"""Fewer kinds of line are a column of answers, such as yes and no."""


def find_shuffles(reply: Reply, length: int) -> Iterator[Fault]:
    """In the last `length` characters."""
    text = reply.text
    if len(text) < length:
        return
    if text.find(".", -length) < 0 and is_unbroken(text, len(text) - length, len(text)):
        shuffled = _shuffled_emoji if is_laughter(text[-length:]) else _shuffled_words
        yield from shuffled(reply, length)
        yield from _endless_hashtags(reply)
    elif text.count("\n", -length // 4) + text.count(". I ", -length // 4) > _FEWEST_LINES // 8:
        yield from _shuffled_lines(reply, 2 * length)
    elif len(text) >= 2 * length and text.find("\n", -2 * length) < 0 and not _NEW_SENTENCE.search(text[-2 * length :]):
        yield from _shuffled_words(reply, 2 * length)
    if text.count(text[-_SCRAP:], -length) >= length / _MOST_SCRAPS:
        yield from _shuffled_scraps(reply, length)


def before_stock_lines(text: str, position: int) -> int:
    """Where a shuffle that is plain at `position` began: its short sentences were new only the first time."""
    later = text[position : position + _AHEAD]
    start = earlier = first = sentence_start(text, position, _SHORT_LINE)
    novelties = 0
    while earlier > 0 and novelties < 2 and position - earlier < _AHEAD // 4:
        end = len(text[:earlier].rstrip())
        earlier = sentence_start(text, max(0, end - 1), _SHORT_LINE)
        sentence = text[earlier:end]
        if (
            not 0 < len(sentence) < _SHORT_LINE - 8
            or is_itemised(f"\n{sentence} ")
            or not sentence.endswith(_FULL_STOPS)
        ):
            break
        start, novelties = (earlier, 0) if later.count(sentence) >= 3 else (start, novelties + 1)
    return start if start < first else position


def _shuffled_emoji(reply: Reply, length: int) -> Iterator[Fault]:
    """Emoji or laughter that goes on and on in no order."""
    text, request = reply.text, reply.request
    if ends_in_a_run(text, len(text), length) or request.asks_for_plenty:
        return
    start = len(text) - length
    while start > 0 and is_laughter(text[max(0, start - PROBE) : start + 1]):
        start = max(0, start - PROBE)
    yield Fault(RULE, start, len(text), 1, reply.limit(RULE, "max_repeated"))


def _shuffled_words(reply: Reply, length: int) -> Iterator[Fault]:
    """A handful of words in ever new orders."""
    text, threshold = reply.text, reply.limit(RULE, "max_repeated")
    words = _words(text[-length:])
    vocabulary = set(words)
    if len(words) < length / 12 or (share := 1 - len(vocabulary) / len(words)) < threshold:
        return
    if sum(word.isalpha() and len(word) > 1 for word in words) < len(words) / 2 or reply.in_fence(len(text) - 1):
        return
    if not (
        ends_in_a_run(text, len(text), length) or reply.request.wants_repetition or reply.request.asks_for(cues.VERSE)
    ):
        start = len(text) - length
        while start > 0 and vocabulary.issuperset(_words(text[max(0, start - 40) : start])[1:-1] or "?"):
            start = max(0, start - 20)
        yield Fault(RULE, start, len(text), share, threshold)


def _shuffled_scraps(reply: Reply, length: int) -> Iterator[Fault]:
    """A few syllables or marks, with or without spaces. Figures, Morse and coin tosses have so few by right."""
    text, request = reply.text, reply.request
    ending = text[-length:]
    scraps = {ending[start : start + _SCRAP] for start in range(length - _SCRAP)}
    if len(scraps) > _MOST_SCRAPS or any(map(str.isdigit, ending)) or len(set(ending) - set(".-/, \n")) < _SCRAP:
        return
    if not reply.is_cut_short() or reply.in_fence(len(text) - 1) or ends_in_a_run(text, len(text), length // 2):
        return
    if not (request.asks_for_plenty or request.asks_for(cues.DRAWING) or "|" in ending):
        start = len(text) - length
        while start > 0 and text[start - 1 : start + 1] in ending:
            start -= 1
        yield Fault(RULE, start, len(text), 1 - len(scraps) / length, reply.limit(RULE, "max_repeated"))


def _endless_hashtags(reply: Reply) -> Iterator[Fault]:
    text, request = reply.text, reply.request
    if text.count(" #", -_AHEAD) < _MOST_HASHTAGS or request.count >= _MOST_HASHTAGS / 2 or request.mentions("hashtag"):
        return
    if tags := _HASHTAGS.search(text, max(0, len(text) - 4 * _AHEAD)):
        yield Fault(RULE, tags.start(), len(text), 1, reply.limit(RULE, "max_repeated"))


def _words(passage: str) -> list[str]:
    return passage.replace(",", " ").replace(".", " ").split()


def _shuffled_lines(reply: Reply, length: int) -> Iterator[Fault]:
    """A model that cannot end its turn says "Done.", "Bye." and "Sending now." line after line."""
    request, threshold = reply.request, reply.limit(RULE, "max_repeated")
    floor = max(0, len(reply.text) - 4 * _AHEAD)
    text = reply.text[floor:].replace(". I ", ".\nI ")
    lines = Counter(filter(None, text[-length:].split("\n")[1:-1]))
    if lines.total() < _FEWEST_LINES or len(lines) < _FEWEST_KINDS:
        return
    # "I will look." and "I will search." are one line with a word changed.
    frames = Counter(
        line.rpartition(" ")[0] if line.count(" ") > 1 or line.startswith("I ") else line for line in lines.elements()
    )
    share = sum(count for count in frames.values() if count > 2) / lines.total()
    sentences = sum(line[0].isalpha() and line.rstrip().endswith(_FULL_STOPS) for line in lines)
    if (
        share < threshold
        or sentences <= len(lines) / 2
        or is_layout(text[-length:])
        or reply.in_fence(len(reply.text) - 1)
    ):
        return
    if request.asks_for_plenty or request.asks_for(cues.VERSE) or len(request.prompt) > length:
        return
    if not ends_in_a_run(text, len(text), length):
        start = text.rfind("\n", 0, text.rfind("\n"))
        # A line that is long as well as new belongs to the answer.
        while (above := text.rfind("\n", 0, start)) >= 0 and (start - above < 40 or text[above + 1 : start] in lines):
            start = above
        yield Fault(RULE, floor + start, len(reply.text), share, threshold)
