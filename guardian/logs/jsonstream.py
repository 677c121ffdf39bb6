"""Walks JSON and JSON Lines a value at a time, knowing its line.

Values are decoded by the standard library, the one parser at hand that takes all that real logs hold: half an emoji,
NaN, and integers of any size.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from guardian.logs import limits
from guardian.logs.errors import LogError

_BLOCK = 256 * 1024
# A byte-order mark is left in the middle when files are concatenated.
_CONTENT = re.compile(r"[^ \t\r\n\ufeff]")
_LONGEST_TOKEN = len(r"\ud83d\ude00")
_decode = json.JSONDecoder().raw_decode


class JsonStream:
    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._buffer = ""
        self._at = 0
        self._line = 1
        self._line_counted_to = 0

    @property
    def line(self) -> int:
        """The line on which the next value starts."""
        self.peek()
        return self._line_at(self._at)

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while not (found := _CONTENT.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> Any:
        line = self.line
        while True:
            try:
                value, end = _decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - _LONGEST_TOKEN
                if not (ran_out and self._read_more()):
                    raise self._explain(error, line) from None
            except RecursionError:
                raise _too_deep(line) from None
            except ValueError:
                raise LogError("a number here has thousands of digits", line=line) from None
            else:
                # A number at the edge of the buffer may go on in the next block.
                if end > len(self._buffer) - _LONGEST_TOKEN and self._read_more():
                    continue
                brackets = self._buffer.count("[", self._at, end) + self._buffer.count("{", self._at, end)
                if brackets > limits.NESTING and _is_too_deep(value):
                    raise _too_deep(line)
                self._at = end
                return value

    def items(self) -> Iterator[int]:
        """Step into an array, and give the line of each item. The caller takes the item."""
        return self._members("[", "]")

    def keys(self) -> Iterator[str]:
        """Step into an object, and give each key. The caller takes its value."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._expected("a name in double quotes")
            key = self.value()
            self._take(":")
            yield key

    def _members(self, opening: str, closing: str) -> Iterator[int]:
        self._take(opening)
        while self.peek() != closing:
            yield self.line
            if self.peek() != closing:
                self._take(",")
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._expected(repr(mark))
        self._at += 1

    def _expected(self, what: str) -> LogError:
        cause = f"expected {what}" if self.peek() else "the file is cut short"
        return LogError(f"not valid JSON: {cause}", line=self.line)

    def _explain(self, error: json.JSONDecodeError, start_line: int) -> LogError:
        # A JSON Lines record that lacks its end only fails once the next record begins.
        if error.pos == len(self._buffer) or self._buffer[error.pos - 1 : error.pos + 1] == "\n{":
            return LogError("not valid JSON: the record that starts here is cut short", line=start_line)
        cause = re.sub(r"( starting)? at$", "", error.msg).lower()
        if self._buffer[error.pos] == "\n":
            cause = "the line ends inside a string"
        return LogError(f"not valid JSON: {cause}", line=self._line_at(error.pos))

    def _line_at(self, position: int) -> int:
        self._line += self._buffer.count("\n", self._line_counted_to, position)
        self._line_counted_to = position
        return self._line

    def _read_more(self) -> bool:
        line, pending = self._line_at(self._at), len(self._buffer) - self._at
        if pending >= limits.CONVERSATION_CHARS:
            raise LogError(f"this record is over the limit of {limits.in_words(limits.CONVERSATION_CHARS)}", line=line)
        # Doubling keeps the repeated attempts at one long value linear in all.
        more = self._text.read(max(_BLOCK, pending))
        if more:
            self._buffer = self._buffer[self._at :] + more
            self._at = self._line_counted_to = 0
        return bool(more)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        if not containers:
            return False
        level = [child for each in containers for child in (each.values() if isinstance(each, dict) else each)]
    return True


def _too_deep(line: int) -> LogError:
    return LogError(f"the JSON is nested deeper than the limit of {limits.NESTING} levels", line=line)
