"""A text without its digits, in any script."""

import re
from bisect import bisect_left
from itertools import groupby
from operator import itemgetter

from guardian.gate.scanner import encode

# Arabic, Persian, the scripts of India, Thai, Lao, Tibetan, Burmese, Khmer and full width
_ZEROS = (0x660, 0x6F0, *range(0x966, 0xDE7, 0x80), 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0, 0xFF10)
# By their first byte in UTF-8, which is quickly found or ruled out
_OTHER_DIGITS = [
    (first, re.compile(b"|".join(b"%b[%c-%c]" % (zero[:-1], zero[-1], zero[-1] + 9) for zero in zeros)))
    for first, zeros in groupby((chr(zero).encode() for zero in _ZEROS), key=itemgetter(0))
]
_DIGITS = "".join(chr(zero + digit) for zero in (ord("0"), *_ZEROS) for digit in range(10))
_DIGIT_RUN = re.compile(f"[{_DIGITS}]+")
_PAGE = 1_000


def _without_digits(encoded: bytes) -> str:
    # Deleting bytes is several times faster than any substitution in a string.
    encoded = encoded.translate(None, b"0123456789")
    for first, pattern in () if encoded.isascii() else _OTHER_DIGITS:
        if first in encoded:
            encoded = pattern.sub(b"", encoded)
    return encoded.decode("utf-8", "surrogatepass")


class Digitless:
    """A view in which "Step 9" and "Step 10" are the same, and the way back to the offsets of its source."""

    def __init__(self, source: str, encoded: bytes) -> None:
        self.text = _without_digits(encoded)
        self._source = source
        self._page_ends = [0]
        """Where each page of the source ends in `text`, as far as anyone has asked."""

    def grow(self, source: str, added: bytes) -> None:
        self.text += _without_digits(added)
        self._source = source

    def source_offset(self, offset: int) -> int:
        """Digits that stood at `offset` count as coming after it."""
        source, ends = self._source, self._page_ends
        if len(self.text) == len(source) or not offset:
            return offset
        if offset >= len(self.text):
            return len(source.rstrip(_DIGITS))
        while ends[-1] < offset and (end := len(ends) * _PAGE) <= len(source):
            ends.append(self._after(ends[-1], source[end - _PAGE : end]))
        page = bisect_left(ends, offset) - 1
        position, reached = page * _PAGE, ends[page]
        while lacking := offset - reached:
            if digits := _DIGIT_RUN.match(source, position):
                position = digits.end()
            position, reached = position + lacking, self._after(reached, source[position : position + lacking])
        return position

    def _after(self, offset: int, piece: str) -> int:
        """Where a piece of the source that starts at this offset of `text` ends."""
        return offset + len(piece if self.text.startswith(piece, offset) else _without_digits(encode(piece)))
