"""Knowing a stored text again in the copy that a client or a channel has made of it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from guardian.fingerprints import BLOCK, DECORATION_LETTERS, letters

LETTER = re.compile(r"[^\W_]")
CLOSING_MARKS = re.compile(r"[^\w\s]*")
# What a bot numbers its chunks with, such as "(2/8)".
COUNTER = re.compile(r"\A\s{0,4}[(\[]\d{1,3} ?/ ?\d{1,3}[)\]]\s*|[(\[]\d{1,3} ?/ ?\d{1,3}[)\]]\s{0,4}\Z")
# Room for the markup that a channel may close a text with.
MARKUP_CHARS = 4
# Two texts seldom share this many letters in a row by chance.
TRACE_LETTERS = 16


def unnumbered(chunk: str) -> str:
    return COUNTER.sub("", chunk)


def is_part(plain: str, whole: str) -> bool:
    """Whether a chunk's letters are among a text's, but for a short label at either end."""
    core = plain[DECORATION_LETTERS:-DECORATION_LETTERS]
    return (core if len(core) >= BLOCK else plain) in whole


def surviving(copy: str, content: str) -> str:
    """The part of a client's copy, however it was reformatted, that is still in a message's content."""
    content = content.strip()
    if content in copy:
        return content
    plain, kept = letters(copy), letters(content)
    if not plain or not kept:
        return ""
    part = copy if plain in kept else _kept_stretch(copy, plain, kept)
    return _ending_like(part, content) if letters(part).endswith(kept[-BLOCK:]) or kept.endswith(plain) else part


def is_rewritten(copy: str, raw: str, content: str) -> bool:
    """Whether a copy has words of its own, and no stretch of what was removed from the raw text."""
    plain, whole = letters(copy), letters(raw)
    if plain in whole:
        return False
    removed = {whole[start : start + TRACE_LETTERS] for start in range(0, len(whole), TRACE_LETTERS)}
    return removed.isdisjoint(_stretches(plain) - _stretches(letters(content)))


class Haystack:
    """The letters of many texts, indexed so that a search does not read them all."""

    STEP = 12
    # The shortest stretch that is sure to hold one of the indexed blocks.
    SHORTEST = 2 * STEP - 1

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(texts)
        self._whole: dict[str, list[int]] = defaultdict(list)
        self._blocks: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(self.texts):
            self._whole[text].append(number)
            for block in {text[start : start + self.STEP] for start in range(0, len(text), self.STEP)}:
                self._blocks[block].append(number)

    def holders(self, plain: str) -> list[int]:
        """The numbers of up to two texts that hold these letters. A few letters must be the whole text."""
        if len(plain) < self.SHORTEST:
            return self._whole.get(plain, [])[:2]
        # Replies often open or close alike, so the search goes by whichever end is the rarer.
        rarest = min((self._near(plain, 0), self._near(plain, len(plain) - self.SHORTEST)), key=len)
        return list(islice((number for number in rarest if plain in self.texts[number]), 2))

    def _near(self, plain: str, start: int) -> set[int]:
        blocks = (plain[offset : offset + self.STEP] for offset in range(start, start + self.STEP))
        return set().union(*(self._blocks.get(block, ()) for block in blocks))


def _stretches(plain: str) -> set[str]:
    return {plain[start : start + TRACE_LETTERS] for start in range(len(plain) - TRACE_LETTERS + 1)}


def _kept_stretch(copy: str, plain: str, kept: str) -> str:
    """Cut a copy where the kept letters begin and end. Nothing is left if it has other text in between."""
    begins = plain.find(kept[:BLOCK])
    if begins >= 0 and plain.startswith(kept, begins):
        ends = begins + len(kept)
    else:
        last_block = plain.find(kept[-BLOCK:], max(begins, 0))
        ends = last_block + len(kept[-BLOCK:]) if last_block >= 0 else -1
        core = plain[begins if begins >= 0 else DECORATION_LETTERS : ends if ends >= 0 else -DECORATION_LETTERS]
        if len(core) < BLOCK or core not in kept:
            return ""
    offsets = [letter.start() for letter in LETTER.finditer(copy)]
    start = offsets[begins] if begins > 0 else 0
    marks = CLOSING_MARKS.match(copy, offsets[min(ends, len(offsets)) - 1] + 1) if ends >= 0 else None
    return copy[start : marks.end() if marks else None]


def _ending_like(part: str, content: str) -> str:
    """Letters say nothing of a run of emoji or marks that was cut after the last of them."""
    marks, allowed = _marks_at_end(part), _marks_at_end(content)
    return part[: len(part) - marks + allowed].rstrip() if marks > allowed + MARKUP_CHARS else part


def _marks_at_end(text: str) -> int:
    last = LETTER.search(text[::-1])
    return last.start() if last else len(text)
