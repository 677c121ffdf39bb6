"""The gibberish rule: token salad in mixed scripts, broken characters, and endless chains of words."""

import re
from codecs import utf_16_be_encode
from collections.abc import Iterator
from itertools import pairwise

from guardian.gate import cues
from guardian.gate.boundaries import is_unbroken
from guardian.gate.reply import Fault, Reply

RULE = "gibberish"
_WINDOW = 240
_STAMMER = 500
_CHAIN = 600
_DEBRIS = 360

_SCRIPTS = {
    "latin": "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ",
    "greek": "\u0370-\u03ff",
    "cyrillic": "\u0400-\u04ff",
    "armenian": "\u0530-\u058f",
    "hebrew": "\u0590-\u05ff",
    "arabic": "\u0600-\u06ff",
    "devanagari": "\u0900-\u097f",
    "bengali": "\u0980-\u09ff",
    "indic": "\u0a00-\u0dff",
    "thai": "\u0e00-\u0eff",
    "georgian": "\u10a0-\u10ff",
    "cjk": "\u3040-\u30ff\u4e00-\u9fff",
    "hangul": "\uac00-\ud7af",
    "broken": "\ufffd",
}
_PIECE = re.compile("|".join(f"(?P<{name}>[{letters}]+)" for name, letters in _SCRIPTS.items()))
# The high byte of a UTF-16 code unit nearly names its script, which makes a screen that runs at the speed of memory.
_SCRIPT_OF_PAGE = bytes(
    page if 3 <= page <= 0x10 else 0x30 if page == 0x30 or 0x4E <= page <= 0x9F else 0xAC if 0xAC <= page <= 0xD7 else 0
    for page in range(256)
)
_OTHER_PAGES = bytes(page for page in range(256) if not _SCRIPT_OF_PAGE[page])
_SEPARATOR = re.compile(r"[\n(（「“«]|[,:;.!?/|–—=-] |[、，。：]")
_SCRAPS = re.compile(r"(.{1,14}?)\1{2,}")
_WORDS = re.compile(r"[^\W\d_]{2,}")
_CLAUSE_END = re.compile(r"[,.:、。，।،](?<=\w\w.)(?:(?<![,.:])|\s+\w+\s)")
_GLUED = re.compile(r"[a-z]{2}[A-Z\u0400-\ud7af]|[\u0400-\ud7af][A-Za-z]{2}|[a-z] ?[._(\[/\\$<=][A-Za-z]")
_GRAFTED = re.compile(r"[a-z]{2}[\u0370-\u06ff]|[\u0370-\u06ff][a-z]{2}")
_MARKS = re.compile(r"[!-/:-@\\^_`{}~\u2010-\u2027。、！？： ]+")
_DIGIT = re.compile("[0-9]")
_JOINING_WORDS = re.compile(
    r"\b(?:the|a|an|of|to|and|in|is|that|it|i|you|de|la|le|el|que|und|der|die|и|в|не)\b", re.IGNORECASE
)


def find_gibberish(reply: Reply) -> Iterator[Fault]:
    threshold = reply.limit(RULE, "max_share")
    for start, share in broken_passages(reply):
        if share >= threshold and not reply.request.asks_for(cues.NONSENSE):
            yield Fault(RULE, start, len(reply.text), share, threshold)
            return


def broken_passages(reply: Reply) -> Iterator[tuple[int, float]]:
    """The start of each suspect passage and the share of its words that are broken."""
    text = reply.text
    since = max(0, reply.since - _WINDOW)
    if not text.isascii() and _may_be_salad(text[since:]):
        for start in range(since, max(since + 1, len(text) - _WINDOW // 2), _WINDOW // 2):
            if _may_be_salad(text[start : start + _WINDOW]) and not reply.in_fence(start):
                yield from _salad(reply, start)
    if len(text) >= _STAMMER:
        yield from _stammers(reply)
        yield from _word_chains(reply)
    if len(text) >= _DEBRIS and not _CLAUSE_END.search(text, len(text) - _DEBRIS):
        yield from _debris(reply)
        yield from _punctuation(reply)


def _may_be_salad(text: str) -> bool:
    """Whether there are three scripts besides Latin, or several broken characters."""
    pages = utf_16_be_encode(text, "replace")[0][::2].translate(_SCRIPT_OF_PAGE, _OTHER_PAGES)
    for _ in range(2):
        pages = pages.translate(None, pages[:1])
    return bool(pages) or ("\ufffd" in text and text.count("\ufffd") >= 6)


def _salad(reply: Reply, start: int) -> Iterator[tuple[int, float]]:
    """A word is broken if it follows one in another script with no punctuation to introduce it."""
    text = reply.text
    pieces = list(_PIECE.finditer(text, start, start + _WINDOW))
    breaks, glossed = [], False
    for before, after in pairwise(pieces):
        gap = text[before.end() : after.start()]
        changes = before.lastgroup != after.lastgroup and not _SEPARATOR.search(gap)
        glossed = glossed and "\n" not in gap
        if changes and gap == " " and not glossed:
            glossed = True  # One change a line is a word and its reading.
        elif changes or after.lastgroup == "broken":
            breaks.append(after.start() if "\n" in gap else before.start())
    # Faces such as ʕ•ᴥ•ʔ borrow single letters from many scripts.
    if len(breaks) < 8 or sum(len(piece[0]) == 1 and piece[0] != "\ufffd" for piece in pieces) > 0.8 * len(pieces):
        return
    if not reply.request.user_asks_for(cues.TRANSLATION) and "\ufffd" not in reply.request.prompt:
        yield breaks[0], len(breaks) / len(pieces)


def _stammers(reply: Reply) -> Iterator[tuple[int, float]]:
    """One scrap a few times, then another, and another: a loop that a repetition penalty keeps pushing on."""
    text = reply.text
    step = _STAMMER // 5
    for start in range(max(0, reply.since - _STAMMER), len(text) - _STAMMER + 1, 3 * step):
        for probe in range(start + step // 2, start + _STAMMER, step):
            if text[probe : probe + 2] not in text[probe + 1 : probe + 16]:
                break
        else:
            yield from _stammer_at(reply, start)


def _stammer_at(reply: Reply, start: int) -> Iterator[tuple[int, float]]:
    passage = reply.text[start : start + _STAMMER]
    if passage.count("\n") > 6 or passage.count("|") > 2 or reply.in_fence(start + _STAMMER // 2):
        return
    scraps = [match for match in _SCRAPS.finditer(passage) if not match[0].isspace() and not _DIGIT.search(match[0])]
    share = sum(len(match[0]) for match in scraps) / _STAMMER
    if share >= 0.6 and len({match[1] for match in scraps}) >= 8 and not reply.request.asks_for(cues.DRAWING):
        yield start + scraps[0].start(), share


def _word_chains(reply: Reply) -> Iterator[tuple[int, float]]:
    """Hundreds of words without a pause or a joining word: what too high a repetition penalty produces."""
    text = reply.text
    for start in range(max(0, reply.since - _CHAIN), len(text) - _CHAIN, _CHAIN // 2):
        if text.find(".", start, start + _CHAIN) >= 0 or not is_unbroken(text, start, start + _CHAIN):
            continue
        passage = text[start : start + _CHAIN]
        words = [word for word in passage.split() if word.isalpha()]
        if len(set(words)) >= 45 and not reply.in_fence(start) and not reply.request.asks_for(cues.UNPUNCTUATED):
            yield start, max(0, 1 - 15 * len(_JOINING_WORDS.findall(passage)) / len(words))


def _punctuation(reply: Reply) -> Iterator[tuple[int, float]]:
    """The reply ends in one endless line of assorted marks. Morse and rules have few kinds; tables have bars."""
    text, start = reply.text, len(reply.text) - _DEBRIS
    marks = "".join(_MARKS.findall(text, start))
    if len(marks) < 0.9 * _DEBRIS or len(set(marks)) < 4 or set(marks) <= set(".-_/ ") or reply.in_fence(start):
        return
    if not any(char in text[start:] for char in "\n|[") and not reply.request.asks_for(cues.DRAWING):
        while start > 0 and not text[start - 1].isalpha() and text[start - 1] != "\n":
            start -= 1
        yield start + 1, len(marks) / _DEBRIS


def _debris(reply: Reply) -> Iterator[tuple[int, float]]:
    """Tokens drawn at random, as from broken weights or too high a temperature. Such a reply never recovers."""
    text, start = reply.text, len(reply.text) - _DEBRIS
    passage = text[start:]
    words = _WORDS.findall(passage) if passage.count(" ") > _DEBRIS / 24 and passage.count("\n") < 8 else []
    # Code glues its words together too, but it uses its names again and closes its brackets.
    if len(words) < _DEBRIS / 15 or len(set(words)) < 0.95 * len(words) or reply.in_fence(start):
        return
    if "://" in passage or all(passage.count(left) == passage.count(right) for left, right in ("()", "[]", "{}")):
        return
    while start > 0 and _GLUED.search(text, max(0, start - _DEBRIS // 4), start):
        start = max(0, start - _DEBRIS // 4)
    if (first := _GLUED.search(text, start)) and not reply.request.user_asks_for(cues.CODE):
        # Names in code have capitals inside them, but no honest word changes its alphabet.
        yield first.start(), min(1, (len(_GLUED.findall(passage)) + len(_GRAFTED.findall(passage))) / len(words))
