"""Matching a search against text. It is done here because SQLite and PostgreSQL disagree on case beyond ASCII."""

import re
import unicodedata
from collections.abc import Callable

TERM = re.compile(r'"([^"]+)"|(\S+)')


def matcher(query: str) -> Callable[[str], bool]:
    """A test for text that holds every word and "quoted phrase" of the query, in any case."""
    terms = [phrase or word for phrase, word in TERM.findall(_folded(query).replace("“", '"').replace("”", '"'))]

    def matches(text: str) -> bool:
        folded = _folded(text)
        return all(term in folded for term in terms)

    return matches


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    # Folding İ leaves a dot behind, and phones type a curly apostrophe.
    return unicodedata.normalize("NFC", text).casefold().replace("i\u0307", "i").replace("’", "'")
