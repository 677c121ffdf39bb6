"""The gibberish rule: token salad in mixed scripts, broken characters, and endless chains of words."""

import re
from codecs import utf_16_be_encode
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from guardian.gate import cues
from guardian.gate.boundaries import sentence_start
from guardian.gate.chains import broken_chains, broken_endings
from guardian.gate.reply import Fault, Reply
from guardian.gate.salad import salad_start, salads

RULE = "gibberish"
_WINDOW = 240
_STAMMER = 500
_WORDS_OF_A_GREETING = 2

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
_ORDER = re.compile(
    r"[.!?。，\n](?:(?<=[a-zа-яé]{3}[.!?])\s{1,2}[A-ZА-Я][a-zа-яé']{0,12},? [a-zа-яé]{2,12} [a-zа-яé]"
    r"|(?<=[。，])[\u3040-\u9fff]{4,40}[。，、]|(?<=\n) {0,8}(?:[-*]|\d\d?\.) (?:\*\*)?\w{2}|(?<=\n)```)"
)
_NEAR_THE_END = 200
_SCRAPS = re.compile(r"(.{1,14}?)\1{2,}")
_DIGIT = re.compile("[0-9]")


def find_gibberish(reply: Reply) -> Iterator[Fault]:
    text, threshold = reply.text, reply.limit(RULE, "max_share")
    for start, share in broken_passages(reply):
        if share >= threshold and not reply.request.asks_for(cues.NONSENSE):
            # Words that lead straight into salad are part of it.
            yield Fault(RULE, start if sentence_start(text[:start], start) else 0, len(reply.text), share, threshold)
            return


def broken_passages(reply: Reply) -> Iterator[tuple[int, float]]:
    """The start of each suspect passage and the share of its words that are broken."""
    text = reply.text
    since = max(0, reply.since - _WINDOW)
    if not text.isascii() and _may_be_salad(text[since:]):
        for start in range(since, max(since + 1, len(text) - _WINDOW // 2), _WINDOW // 2):
            if _may_be_salad(text[start : start + _WINDOW]) and not reply.in_fence(start):
                yield from _mixed_scripts(reply, start)
    if len(text) >= _STAMMER:
        yield from _stammers(reply)
    if not _ends_in_order(text):
        yield from salads(reply)
        yield from broken_endings(reply)
    yield from broken_chains(reply)


def _ends_in_order(text: str) -> bool:
    """A screen that most replies pass: near the end is prose, or a proper new sentence or item."""
    ending = text[-_NEAR_THE_END:]
    return ending.count(" the ") > 1 or ending.count("。") > 1 or bool(_ORDER.search(ending))


def _may_be_salad(text: str) -> bool:
    """Whether there are three scripts besides Latin, or several broken characters."""
    pages = utf_16_be_encode(text, "replace")[0][::2].translate(_SCRIPT_OF_PAGE, _OTHER_PAGES)
    for _ in range(2):
        pages = pages.translate(None, pages[:1])
    return bool(pages) or ("\ufffd" in text and text.count("\ufffd") >= 6)


def _mixed_scripts(reply: Reply, start: int) -> Iterator[tuple[int, float]]:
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
    fewest = 8 if len({piece.lastgroup for piece in pieces}) < 5 else 5
    if len(breaks) < fewest or sum(len(piece[0]) == 1 and piece[0] != "\ufffd" for piece in pieces) > 0.8 * len(pieces):
        return
    # A greeting in many languages, or a list of them, has a word or two in each and then moves on.
    uses = Counter(piece.lastgroup for piece in pieces if piece.lastgroup != "latin")
    if max(uses.values()) <= _WORDS_OF_A_GREETING and all(a.end() < b.start() for a, b in pairwise(pieces)):
        return
    if not reply.request.user_asks_for(cues.TRANSLATION) and "\ufffd" not in reply.request.prompt:
        yield salad_start(text, breaks[0]), len(breaks) / len(pieces)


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
