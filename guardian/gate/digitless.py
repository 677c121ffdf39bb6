"""A text without its digits, in any script."""

import re
from bisect import bisect_right
from itertools import accumulate

# Arabic, Persian, the scripts of India, Thai, Lao, Tibetan, Burmese, Khmer and full width
_ZEROS = (0x660, 0x6F0, *range(0x966, 0xDE7, 0x80), 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0, 0xFF10)
_OTHERS = "".join(f"{chr(zero)}-{chr(zero + 9)}" for zero in _ZEROS)
_OTHER_DIGIT = re.compile(f"[{_OTHERS}]")
_FIRST_BYTES = {chr(zero).encode()[0] for zero in _ZEROS}
# Spelled so because `re` skips ahead quickly only to a plain first character.
_DIGITS = re.compile(f"([0-9{_OTHERS}][0-9{_OTHERS}]*)")
_READ_AHEAD = 400


def _without_digits(text: str) -> str:
    # Deleting bytes is several times faster than any substitution in a string.
    encoded = text.encode(errors="surrogatepass").translate(None, b"0123456789")
    rest = encoded.decode(errors="surrogatepass")
    return rest if rest.isascii() or not any(map(encoded.__contains__, _FIRST_BYTES)) else _OTHER_DIGIT.sub("", rest)


class Digitless:
    """A view in which "Step 9" and "Step 10" are the same, and the way back to the offsets of its source."""

    def __init__(self) -> None:
        self.text = ""
        self._source = ""
        self._indexed = 0
        self._gaps = [-1]
        self._removed = [0]

    def follow(self, source: str) -> str:
        if len(source) > len(self._source):
            self.text += _without_digits(source[len(self._source) :])
            self._source = source
        return self.text

    def source_offset(self, offset: int) -> int:
        """Digits that stood at `offset` count as coming after it."""
        if len(self.text) == len(self._source):
            return offset
        if offset == len(self.text) and not self._source[-1].isdigit():
            return len(self._source)
        while self._indexed < len(self._source) and (behind := offset + self._removed[-1] - self._indexed) >= 0:
            limit = min(len(self._source), self._indexed + behind + _READ_AHEAD)
            lengths = list(map(len, _DIGITS.split(self._source[self._indexed : limit])))
            self._gaps += list(accumulate(lengths[:-1:2], initial=self._indexed - self._removed[-1]))[1:]
            self._removed[-1:] = accumulate(lengths[1::2], initial=self._removed[-1])
            self._indexed = limit
        return offset + self._removed[bisect_right(self._gaps, offset - 1) - 1]
