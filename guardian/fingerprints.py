"""Keyed digests that recognise a text again, whole or as a reformatted chunk, without keeping it.

Digests are stored, so changing what goes into one needs a migration.
"""

import re
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any
from zlib import crc32

NOT_A_LETTER = re.compile(r"[\W_]+")
SHINGLE_LETTERS = 32
SHINGLES_PER_SAMPLE = 32
# Two texts that share this many letters in a row always share a sample.
PASSAGE_LETTERS = SHINGLE_LETTERS + SHINGLES_PER_SAMPLE - 1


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
    return NOT_A_LETTER.sub("", text.lower())


def wording_digest(key: bytes, text: str) -> int:
    return digest(key, letters(text) or "".join(text.split()))


def passage_digests(key: bytes, text: str) -> set[int]:
    """Sample a text by winnowing: the same stretch gives the same samples wherever a chunk begins."""
    plain = letters(text)
    shingles = [plain[start : start + SHINGLE_LETTERS] for start in range(len(plain) - SHINGLE_LETTERS + 1)]
    ranks = list(map(crc32, map(str.encode, shingles)))
    chosen, start = set(), 0
    while start + SHINGLES_PER_SAMPLE <= len(ranks):
        lowest = ranks.index(min(ranks[start : start + SHINGLES_PER_SAMPLE]), start)
        chosen.add(shingles[lowest])
        start = lowest + 1
    return {digest(key, shingle) for shingle in chosen}
