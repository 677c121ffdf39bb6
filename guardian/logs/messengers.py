"""What logs from messengers lack: roles, and replies in one piece."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache

from guardian.logs.conversation import Turn

_PHONE_NUMBER = re.compile(r"(whatsapp:)?\+?[\d\s().\-\u2010\u2011]{7,}")
# Stamps may be to the minute, and a rate limit spaces chunks out.
_CHUNK_GAP = timedelta(minutes=2)
# Splitters cut at 1,500 to 4,096 characters, or earlier at a paragraph's end.
_SPLIT_REPLY_CHARS = 1000
_LOOPING_BUBBLES = 3


def mark_assistant(turns: list[Turn], name: str) -> bool:
    """Give the named sender's turns to the assistant, and tell whether there were any."""
    own = [turn for turn in turns if _comparable(turn.sender) == _comparable(name)] if name else []
    for turn in own:
        turn.role = "assistant"
    return bool(own)


def join_chunks(turns: Iterable[Turn]) -> Iterator[Turn]:
    """Put a reply that was sent in chunks together again. A few short bubbles in a row stay as they are."""
    for burst in _bursts(turns):
        texts = [turn.text for turn in burst]
        if len(burst) > 1 and (
            sum(map(len, texts)) > _SPLIT_REPLY_CHARS or max(Counter(texts).values()) >= _LOOPING_BUBBLES
        ):
            yield replace(burst[0], text=_joined(texts))
        else:
            yield from burst


def _joined(chunks: list[str]) -> str:
    """Put back what the splitter most likely took out: a paragraph's end, a space, or nothing."""
    size = max(map(len, chunks))
    full = [len(chunk) == size for chunk in chunks[:-1]]
    # Cutting at a round number whatever is there fills most chunks. The others lost white space at an edge.
    is_cut_blindly = (size % 100 == 0 or size % 1024 == 0) and 2 * sum(full) >= len(full)
    seams = []
    for chunk, is_full, next_is_full in zip(chunks[:-1], full, [*full[1:], True], strict=True):
        if len(chunk) < _SPLIT_REPLY_CHARS:
            seams.append("\n\n")
        elif is_cut_blindly and is_full and next_is_full:
            seams.append("")
        else:
            seams.append(" " if chunk[-1].isalnum() or chunk[-1] == "," else "\n\n")
    return "".join(chunk + seam for chunk, seam in zip(chunks, [*seams, ""], strict=True))


def _bursts(turns: Iterable[Turn]) -> Iterator[list[Turn]]:
    burst: list[Turn] = []
    for turn in turns:
        if burst and not _continues(burst[-1], turn):
            yield burst
            burst = []
        burst.append(turn)
    if burst:
        yield burst


def _continues(earlier: Turn, later: Turn) -> bool:
    if not earlier.role == later.role == "assistant":
        return False
    return not (earlier.sent_at and later.sent_at) or abs(later.sent_at - earlier.sent_at) <= _CHUNK_GAP


@lru_cache(maxsize=1024)
def _comparable(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return re.sub(r"\D", "", name) if _PHONE_NUMBER.fullmatch(name) else name
