"""Keyed digests that recognise a text again, whole or as a reformatted chunk, without keeping it.

Digests are stored, so changing what goes into one needs a migration.
"""

import re
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

NOT_A_LETTER = re.compile(r"[\W_]+")
ASCII_MARKS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
BLOCK = 32
# The shortest stretch that is sure to hold a whole block.
PASSAGE_LETTERS = 2 * BLOCK - 1
# Room for what a channel adds around a chunk, such as "(2/8)" or the bot's name.
DECORATION_LETTERS = 12


def digest(key: bytes, *parts: str) -> int:
    """A signed 64-bit number, which both databases index cheaply."""
    data = "\x1f".join(parts).encode(errors="surrogatepass")
    return int.from_bytes(blake2b(data, key=key, digest_size=8).digest(), signed=True)


def turn_digest(key: bytes, role: str, text: str, tool_calls: Sequence[Any] | None = None) -> int:
    """Identify a turn as a client resends it. Clients strip text and re-encode arguments, but keep call ids."""
    call_ids = (str(call.get("id", "")) for call in tool_calls or () if isinstance(call, dict))
    return digest(key, role, text.strip(), *call_ids)


def letters(text: str) -> str:
    """What is left of a text whatever a channel does to its spacing, case and markup."""
    # Most of what goes is ASCII, which is four times as quick to take out by table as by pattern.
    data = text.lower().encode(errors="ignore").translate(None, ASCII_MARKS)
    return NOT_A_LETTER.sub("", data.decode())


def wording_digest(key: bytes, text: str) -> int:
    return digest(key, letters(text) or "".join(text.split()))


def passage_digests(key: bytes, text: str) -> set[int]:
    """What is stored of a text: its letters, block by block."""
    plain = letters(text)
    return {digest(key, plain[start : start + BLOCK]) for start in range(0, len(plain) - BLOCK + 1, BLOCK)}


def probes(key: bytes, text: str) -> list[set[int]]:
    """What is looked up for a text: its start, middle and end, each at every offset that a stored block could have.

    If that stretch occurs in a stored text, its set holds one of that text's passage digests.
    """
    plain = letters(text)
    last = len(plain) - PASSAGE_LETTERS
    if last < 0:
        return []
    margin = min(DECORATION_LETTERS, last // 2)
    return [
        {digest(key, plain[offset : offset + BLOCK]) for offset in range(start, start + BLOCK)}
        for start in (margin, last // 2, last - margin)
    ]
