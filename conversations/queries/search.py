"""Matching text in Python. SQLite folds the case of ASCII only, so the two databases would find different rows."""

import unicodedata
from bisect import bisect_left
from dataclasses import dataclass

from guardian.text import storable

LEAD_CHARS = 40
TAIL_CHARS = 160


@dataclass(frozen=True)
class Excerpt:
    before: str
    match: str
    after: str


class Phrase:
    """What the owner typed, found literally, in any letter case and Unicode form."""

    def __init__(self, typed: str) -> None:
        self.folded = _fold(storable(typed).strip())

    def __bool__(self) -> bool:
        return bool(self.folded)

    def is_in(self, *texts: str | None) -> bool:
        return any(text and self.folded in _fold(text) for text in texts)

    def excerpt(self, *texts: str | None) -> Excerpt | None:
        """The first match in these texts, with the words around it."""
        text = next((text for text in texts if text and self.is_in(text)), None)
        if text is None:
            return None
        text, found = unicodedata.normalize("NFKC", text), _fold(text).index(self.folded)
        start, end = _unfolded(text, found), _unfolded(text, found + len(self.folded))
        before = text[:start] if start <= LEAD_CHARS else "…" + text[start - LEAD_CHARS : start]
        return Excerpt(before, text[start:end], text[end : end + TAIL_CHARS])


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    # Folding İ leaves a dot behind, and phones type a curly apostrophe.
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").replace("’", "'")


def _unfolded(text: str, offset: int) -> int:
    """Folding lengthens a few letters, such as ß, so an offset into the folded text may lie earlier in the text."""
    return bisect_left(range(len(text)), offset, key=lambda end: len(_fold(text[:end])))
