"""One pass over a text that says which of all the rules' literals it holds.

A healthy reply holds few, so the rules can know thousands of markers and phrases and still run hardly any pattern.
"""

import threading
from functools import cache, lru_cache
from itertools import islice
from typing import Any

import hyperscan

LONGEST_LITERAL = 64
"""In bytes."""

_numbers: dict[str, int] = {}


def register(literal: str) -> int:
    """The number by which scans report this literal. One without capitals is found in either case."""
    if len(literal.encode()) > LONGEST_LITERAL:
        raise ValueError(f"A stream would miss the literal {literal!r}, which is too long.")
    return _numbers.setdefault(literal, len(_numbers))


def register_all(*literals: str) -> frozenset[int]:
    return frozenset(map(register, literals))


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def scan(encoded: bytes) -> set[int]:
    """The numbers of the literals in a text."""
    database, scratch = _database_and_scratch(len(_numbers), threading.get_ident())
    found: set[int] = set()
    database.scan(encoded, _note, 0, found, scratch)
    return found


def _note(number: int, _start: int, _end: int, _flags: int, found: Any) -> None:
    found.add(number)


@lru_cache(maxsize=256)
def _database_and_scratch(count: int, _thread: int) -> tuple[hyperscan.Database, hyperscan.Scratch]:
    """A scan lets other threads run, and each needs memory of its own."""
    return _database(count), hyperscan.Scratch(_database(count))


@cache
def _database(count: int) -> hyperscan.Database:
    spellings = [(each, literal) for literal in islice(_numbers, count) for each in _spellings(literal)]
    database = hyperscan.Database()
    database.compile(
        expressions=[spelling.encode() for spelling, _ in spellings],
        ids=[_numbers[literal] for _, literal in spellings],
        flags=[
            hyperscan.HS_FLAG_SINGLEMATCH | hyperscan.HS_FLAG_CASELESS * literal.islower() for _, literal in spellings
        ],
        literal=True,
    )
    return database


def _spellings(literal: str) -> set[str]:
    """Hyperscan ignores the case of ASCII only, and models write either apostrophe."""
    capitalised = literal if literal[0].isascii() else literal[0].upper() + literal[1:]
    return {literal, capitalised, literal.replace("'", "’")}
