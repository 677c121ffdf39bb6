"""A text without its digits, in any script."""

import re
from bisect import bisect_left
from itertools import groupby
from operator import itemgetter

# Arabic, Persian, the scripts of India, Thai, Lao, Tibetan, Burmese, Khmer and full width
_ZEROS = (0x660, 0x6F0, *range(0x966, 0xDE7, 0x80), 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0, 0xFF10)
_OTHERS = "".join(f"{chr(zero)}-{chr(zero + 9)}" for zero in _ZEROS)
# By their first byte in UTF-8, which is quickly found or ruled out
_OTHER_DIGITS = [
    (first, re.compile(b"|".join(b"%b[%c-%c]" % (zero[:-1], zero[-1], zero[-1] + 9) for zero in zeros)))
    for first, zeros in groupby((chr(zero).encode() for zero in _ZEROS), key=itemgetter(0))
]
# Spelled so because `re` skips ahead quickly only to a plain first character.
_NUMBER = re.compile(f"[0-9{_OTHERS}][0-9{_OTHERS}]*")
_PAGE = 400


def _without_digits(text: str) -> str:
    # Deleting bytes is several times faster than any substitution in a string.
    encoded = text.encode("utf-8", "surrogatepass").translate(None, b"0123456789")
    for first, pattern in () if text.isascii() else _OTHER_DIGITS:
        if first in encoded:
            encoded = pattern.sub(b"", encoded)
    return encoded.decode("utf-8", "surrogatepass")


class Digitless:
    """A view in which "Step 9" and "Step 10" are the same, and the way back to the offsets of its source."""

    def __init__(self) -> None:
        self.text = ""
        self._source = ""
        self._page_ends = [0]
        """Where each page of the source ends in `text`, as far as anyone has asked."""

    def follow(self, source: str) -> str:
        if len(source) > len(self._source):
            self.text += _without_digits(source[len(self._source) :])
            self._source = source
        return self.text

    def source_offset(self, offset: int) -> int:
        """Digits that stood at `offset` count as coming after it."""
        source, ends = self._source, self._page_ends
        if len(self.text) == len(source) or not offset:
            return offset
        if offset == len(self.text) and not source[-1].isdigit():
            return len(source)
        while ends[-1] < offset and (end := len(ends) * _PAGE) <= len(source):
            ends.append(ends[-1] + len(_without_digits(source[end - _PAGE : end])))
        page = bisect_left(ends, offset) - 1
        position = page * _PAGE + offset - ends[page]
        for number in _NUMBER.finditer(source, page * _PAGE, (page + 1) * _PAGE):
            if number.start() >= position:
                break
            position += len(number[0])
        return position
