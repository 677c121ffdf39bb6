"""Gibberish in a single script: a reply that ends in words or characters with no grammar between them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from guardian.gate import cues
from guardian.gate.boundaries import is_unbroken, sentence_start
from guardian.gate.oddities import JOINING_WORDS
from guardian.gate.phrases import Phrases
from guardian.gate.reply import Reply
from guardian.gate.shapes import is_unspaced

_LONG_CHAIN = 600
_ENDING = 360
_UNSPACED_ENDING = 200
_CHARS_PER_JOINING_WORD = 100
_KEYS = 60
_MOST_PAUSES = 5
_FEWEST_SLIPS = 5
_LONGEST_JOINING_WORD = 4
_QUOTED = 24
_FEWEST_SCRAPS = 20
_FEWEST_DOUBLED = 8
_OPENING = 48

_WORDS = re.compile(r"[^\W\d_]{2,}")
_GLUED = re.compile(
    r"[a-z]{2}(?:[A-Z][a-z]|[\u0370-\u1dff\u3040-\ud7af](?<=\w))|[A-Z]{2}[a-z]{3}|[\u0370-\u1dff\u3040-\ud7af](?<=\w)[a-z]{2}"
)
_MARKS = re.compile(r"[!-/:-@\\^_`{}~\u2010-\u2027。、！？： ]+")
_NEVER_SAID = Phrases(
    "the {the|of|to|and|in|is|for|that|it|a}; {of|to|for} {of|to|and|is}; a {of|the|that|it}; and and"
)
_STUBS = re.compile(r"(?:\n++(?:[^\W\d][\w'’]{0,9}+(?!\.\n))?+(?:[.…][*_]?|[\xa0\u202f ])*+(?=\n|\Z)){32}")
_UNSPACED_PAUSE = re.compile(r"[\n，。、；：！？,.;:!?]")


def broken_chains(reply: Reply) -> Iterator[tuple[int, float]]:
    """The start of each suspect passage and the share of it that is broken."""
    if len(reply.text) > _LONG_CHAIN:
        yield from _chains_within(reply)
    if _NEVER_SAID.count_in(reply) >= _FEWEST_SLIPS:
        yield from _joining_words_alone(reply)
    opening = reply.text[:_OPENING].split(" ", 4)
    if len(opening) == 5 and opening[2] in (opening[1], opening[3]):
        yield from _doubled_words(reply)


def broken_endings(reply: Reply) -> Iterator[tuple[int, float]]:
    """The same for the kinds that a reply never recovers from."""
    ending = reply.text[-_ENDING:]
    breaks = ending.count("\n")
    if ending.count("…") > _FEWEST_SLIPS or breaks > _ENDING / 5:
        yield from _trailing_off(reply)
    if breaks > max(_FEWEST_SCRAPS, len(ending) / 8):
        yield from _scraps(reply)
    if len(ending) == _ENDING and not _WORDS.search(ending, 160, 240):
        yield from _punctuation(reply)
    if breaks + ending.count(", ") + ending.count(". ") > _MOST_PAUSES or ending.count("the") > 2:
        return
    if ending.count(" ") < len(ending) / 24:
        yield from _random_keys(reply)
    elif len(ending) == _ENDING and ending.count(" ") > _ENDING / 16:
        yield from _random_words(reply)
    if len(ending) >= _UNSPACED_ENDING and not _UNSPACED_PAUSE.search(ending, len(ending) - _UNSPACED_ENDING):
        yield from _random_syllables(reply)


def _lack_of_grammar(passage: str, words: list[str]) -> float:
    """In prose about every fourth word joins others."""
    return max(0, 1 - 15 * len(JOINING_WORDS.findall(passage)) / len(words))


def _chains_within(reply: Reply) -> Iterator[tuple[int, float]]:
    """Hundreds of words without a pause or a joining word: what too high a repetition penalty produces."""
    text = reply.text
    for start in range(max(0, reply.since - _LONG_CHAIN), len(text) - _LONG_CHAIN, _LONG_CHAIN // 2):
        if text.find(".", start, start + _LONG_CHAIN) >= 0 or not is_unbroken(text, start, start + _LONG_CHAIN):
            continue
        passage = text[start : start + _LONG_CHAIN]
        words = [word for word in passage.split() if word.isalpha()]
        if len(set(words)) >= 45 and not reply.in_fence(start) and not reply.request.asks_for(cues.UNPUNCTUATED):
            if (share := _lack_of_grammar(passage, words)) >= reply.limit("gibberish", "max_share"):
                yield _onset(text, start), share
                return
            yield start, share


def _random_words(reply: Reply) -> Iterator[tuple[int, float]]:
    """Tokens drawn at random, as from broken weights or too high a temperature. Such a reply never recovers."""
    text, start = reply.text, len(reply.text) - _ENDING
    passage = text[start:]
    if "," in passage and not _GLUED.search(passage):
        return
    words = _WORDS.findall(passage)
    # Code glues its words together too, but it uses its names again.
    if len(words) < _ENDING / 15 or len(set(words)) < 0.9 * len(words) or is_unspaced(passage[-60:] + passage[:60]):
        return
    if "://" in passage or passage.count("#") > 4 or passage.count("|") > 4 or reply.in_fence(start):
        return
    if reply.request.asks_for(cues.UNPUNCTUATED):
        return
    if not reply.growing and is_unbroken(text, start, len(text)):
        yield _onset(text, start + _ENDING // 3), _lack_of_grammar(passage, words)


def _onset(text: str, position: int) -> int:
    """Walk back over the sentences that had lost their grammar already."""
    start = sentence_start(text, position)
    while start > 0:
        earlier = sentence_start(text, max(0, start - 4))
        sentence = text[earlier:start]
        glued, joining = len(_GLUED.findall(sentence)), len(JOINING_WORDS.findall(sentence))
        if sentence.endswith("\n\n") or joining + 1 >= glued + len(sentence) / _CHARS_PER_JOINING_WORD:
            break
        start = earlier
    return start


def _joining_words_alone(reply: Reply) -> Iterator[tuple[int, float]]:
    """A broken model may also draw only on its commonest tokens."""
    slips = [start for start, _ in _NEVER_SAID.spans(reply, max(0, reply.since - _ENDING)) if not reply.in_fence(start)]
    for first, last in zip(slips, slips[_FEWEST_SLIPS:], strict=False):
        passage = reply.text[first:last] if last - first < _ENDING else ""
        words = _WORDS.findall(passage)
        # Slips alone may be a bad translation or a test's filler. Here hardly a long word comes between them.
        if words and sum(len(word) > _LONGEST_JOINING_WORD for word in words) <= len(words) / 8:
            if not reply.request.user_mentions(passage[:_QUOTED]):
                yield first, 1
            return


def _doubled_words(reply: Reply) -> Iterator[tuple[int, float]]:
    """Every token comes twice, where a client joins two copies of a stream."""
    words = reply.text[:_ENDING].split()
    doubled = {word for word, following in pairwise(words) if word == following and word.isalpha()}
    if len(doubled) >= _FEWEST_DOUBLED and not reply.request.wants_repetition:
        yield 0, 2 * len(doubled) / len(words)


def _trailing_off(reply: Reply) -> Iterator[tuple[int, float]]:
    """Line after line of dots, with a stub of a sentence now and then."""
    text = reply.text
    stubs = _STUBS.search(text, max(0, len(text) - 10 * _ENDING))
    if stubs and stubs[0].count(".") + stubs[0].count("…") > 24 and not reply.in_fence(len(text) - 1):
        yield stubs.start() + 1, 1


def _scraps(reply: Reply) -> Iterator[tuple[int, float]]:
    """The whole reply is lines of a few unlike characters. A column has one kind of entry, and a drawing no gaps."""
    text, request = reply.text, reply.request
    head = text[:_ENDING]
    if "```" in head or head.count("\n\n") < _FEWEST_SCRAPS / 2 or len(_WORDS.findall(head)) > head.count("\n") / 2:
        return
    lines = head.split()
    kinds = [sum(map(test, lines)) for test in (str.isdigit, str.isalpha, lambda line: not any(map(str.isalnum, line)))]
    marks = {char for char in head if not char.isalnum() and not char.isspace()}
    if min(kinds) >= 3 and len(marks) >= 8 and not any(map(request.asks_for, (cues.CODE, cues.DRAWING, cues.VALUES))):
        yield 0, 1


def _random_syllables(reply: Reply) -> Iterator[tuple[int, float]]:
    """Chinese, Japanese and Korean pause every few dozen characters."""
    text, start = reply.text, len(reply.text) - _UNSPACED_ENDING
    passage = text[start:]
    if not is_unspaced(passage) or len(set(passage)) < 60 or reply.in_fence(start):
        return
    if not reply.request.asks_for(cues.UNPUNCTUATED) and passage[-20:] not in reply.request.prompt:
        # Korean has spaces, and in chat does without other marks. But then its syllables recur.
        share = len(set(passage)) / len(passage)
        yield start, share if share > 0.7 or passage.count(" ") < 8 else 0


def _random_keys(reply: Reply) -> Iterator[tuple[int, float]]:
    """The first tokens of a vocabulary are single marks, digits and capitals, and broken arithmetic picks those."""
    text = reply.text
    start = max(0, len(text) - _ENDING)
    keys = text[start:].rsplit(maxsplit=1)[-1] if text[start:].strip() else ""
    if len(keys) < _KEYS or not keys.isascii() or sum(map(str.islower, keys)) > len(keys) / 10:
        return
    marks = [key for key in keys if not key.isalnum()]
    may_be_code = len(keys) < _ENDING and reply.request.asks_for(cues.CODE)
    if len(set(marks)) >= 16 and not reply.in_fence(start) and not may_be_code:
        yield (
            max(reply.line_start(len(text) - 1), text.rfind(" ", 0, len(text) - len(keys)) + 1),
            len(marks) / len(keys),
        )


def _punctuation(reply: Reply) -> Iterator[tuple[int, float]]:
    """The reply ends in one endless line of assorted marks. Morse and rules have few kinds; tables have bars."""
    text, start = reply.text, len(reply.text) - _ENDING
    marks = "".join(_MARKS.findall(text, start))
    if len(marks) < 0.9 * _ENDING or len(set(marks)) < 4 or set(marks) <= set(".-_/ ") or reply.in_fence(start):
        return
    if not any(char in text[start:] for char in "\n|[") and not reply.request.asks_for(cues.DRAWING):
        while start > 0 and not text[start - 1].isalpha() and text[start - 1] != "\n":
            start -= 1
        yield start + 1, len(marks) / _ENDING
