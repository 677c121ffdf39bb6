"""Splitting a reply into the pieces that a chat channel delivers."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import regex

SHORTENED_MARK = " […]"
# From the best place for a break to the worst.
BOUNDARIES = tuple(
    map(re.compile, (r"\n\s*\n", r"\n", r"[.!?…؟।][\"'”’)*_]*\s|[。！？][」』）]*", r"[,;:]\s|[、，；]", r"\s"))
)
GRAPHEME = regex.compile(r"\X")
VISIBLE = re.compile(r"\S")


@dataclass(frozen=True)
class Chunks:
    pieces: list[str]
    # How many pieces the whole text takes.
    needed: int
    # How far into the text the pieces reach.
    delivered_chars: int

    @property
    def shortened(self) -> bool:
        return self.needed > len(self.pieces)


def split(text: str, size: int, limit: int | None, measure: Callable[[str], int] = len) -> Chunks:
    """Split at natural boundaries. If more than `limit` pieces are needed, the last one shows that it was cut short."""
    starts, pieces, end = [], [], 0
    text = text.rstrip()
    while visible := VISIBLE.search(text, end):
        starts.append(visible.start())
        end = _piece_end(text, starts[-1], size, measure)
        pieces.append(text[starts[-1] : end].rstrip())
    if limit is None or len(pieces) <= limit:
        return Chunks(pieces, len(pieces), end)
    start = starts[limit - 1]
    end = _piece_end(text, start, size - measure(SHORTENED_MARK), measure)
    return Chunks([*pieces[: limit - 1], text[start:end].rstrip() + SHORTENED_MARK], len(pieces), end)


def _piece_end(text: str, start: int, size: int, measure: Callable[[str], int]) -> int:
    room = size
    while (excess := measure(text[start : start + room]) - size) > 0:
        room = min(room, len(text) - start) - (excess + 1) // 2
    if start + room >= len(text):
        return len(text)
    for boundary in BOUNDARIES:
        # A break in the first half would waste pieces, of which there are few.
        if ends := [found.end() for found in boundary.finditer(text, start + room // 2, start + room)]:
            return ends[-1]
    whole = [found.end() for found in GRAPHEME.finditer(text, start, start + room + 1) if found.end() <= start + room]
    return whole[-1] if whole else start + room
