"""Matching a client's copy of a conversation with the stored one."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from guardian.fingerprints import BLOCK, DECORATION_LETTERS, letters

LETTER = re.compile(r"[^\W_]")
CLOSING_MARKS = re.compile(r"[^\w\s]*")


def align(stored: Sequence[int], sent: Sequence[int]) -> dict[int, int]:
    """Pair equal turns, keeping their order. Maps indexes of `sent` to indexes of `stored`."""
    overlap = _overlap(stored, sent)
    start = _common_start(stored, sent)
    # What nearly every request is: the end of the thread, and then turns that are new.
    if overlap and overlap >= min(start, len(sent) - 1) and set(sent[overlap:-1]).isdisjoint(stored):
        return {index: len(stored) - overlap + index for index in range(overlap)}
    rest = best_pairs(stored[start:], sent[start:])
    return {index: index for index in range(start)} | {start + index: start + at for index, at in rest.items()}


def best_pairs(stored: Sequence[int], sent: Sequence[int]) -> dict[int, int]:
    """Pair the longest runs first. Comparing backwards makes the newest of two equal turns the match."""
    blocks = SequenceMatcher(None, stored[::-1], sent[::-1]).get_matching_blocks()
    return {len(sent) - 1 - to - step: len(stored) - 1 - at - step for at, to, size in blocks for step in range(size)}


def surviving(copy: str, content: str) -> str:
    """The part of a client's copy, however it was reformatted, that is still in a message's content."""
    content = content.strip()
    if content in copy:
        return content
    plain, kept = letters(copy), letters(content)
    if not plain or not kept:
        return ""
    if plain in kept:
        return copy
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


def _overlap(stored: Sequence[int], sent: Sequence[int]) -> int:
    """The most turns that both end `stored` and begin `sent`."""
    for size in range(min(len(stored), len(sent)), 0, -1):
        if stored[-size] == sent[0] and stored[-1] == sent[size - 1] and stored[-size:] == sent[:size]:
            return size
    return 0


def _common_start(stored: Sequence[int], sent: Sequence[int]) -> int:
    pairs = enumerate(zip(stored, sent, strict=False))
    return next((index for index, (ours, theirs) in pairs if ours != theirs), min(len(stored), len(sent)))
