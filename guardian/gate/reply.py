"""A reply as the rules see it, whole or still growing, and the faults that they find in it."""

import logging
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from guardian.gate import scanner
from guardian.gate.boundaries import breaks_off
from guardian.gate.digitless import Digitless
from guardian.gate.request import Request
from guardian.gate.thresholds import LOOPS_ONLY, Thresholds

logger = logging.getLogger(__name__)

_FENCE = re.compile(r"[`~](?:(?<=`)``+|(?<=~)~~+)")
_FENCE_INDENT = re.compile(r"[ \t>]*(?:[-*]|\d+\.)?[ \t]*")
_LONGEST_LINE = 2_000


@dataclass(slots=True)
class Fault:
    rule: str
    start: int
    end: int
    value: float = 1
    threshold: float = 1
    spare: int = 0
    """How many of its first characters may stay: one copy of a looping paragraph is worth reading."""
    sure: bool = True
    """False for a signal too weak to cut on."""
    answer_follows: bool = False
    """A whole answer begins at its end, so it comes off like a wrapper."""


@dataclass(slots=True)
class Setting:
    """Everything but the text that bears on a verdict."""

    request: Request
    thresholds: Thresholds
    has_tool_calls: bool = False
    usual_length: float | None = None
    earlier: Sequence[str] = ()

    def for_reasoning(self) -> Setting:
        """Reasoning may say anything, as long as it does not loop."""
        return Setting(self.request, LOOPS_ONLY)


class Reply:
    """Rules look at `text` from `since` on. What they derive from it is extended, not rebuilt, as a stream grows."""

    def __init__(self, text: str, setting: Setting, *, growing: bool = False) -> None:
        self.text = text
        self.setting = setting
        self.request = setting.request
        self.limit = setting.thresholds.number
        self.growing = growing
        self.since = 0
        self.held = len(text)
        self.ran_away = False
        """The text is what came before a loop, so a clean ending proves nothing."""
        encoded = scanner.encode(text)
        self.literals: set[int] = set()
        """The numbers of the rules' literals that stand anywhere in the text, which counts as starting a line."""
        self.scan_failed = False
        self._scan(b"\n" + encoded)
        self.digitless = Digitless(text, encoded)
        self._fences: list[int] = []
        self._fence = ""
        self._fences_read = 0

    def grow(self, text: str, since: int) -> None:
        encoded = scanner.encode(text[len(self.text) :])
        self._scan(self._last_scanned[-scanner.LONGEST_LITERAL :] + encoded)
        self.digitless.grow(text, encoded)
        self.text, self.since, self.held = text, since, len(text)

    def _scan(self, encoded: bytes) -> None:
        self._last_scanned = encoded
        try:
            self.literals |= scanner.scan(encoded)
        except Exception:
            logger.exception("The gate's scanner failed.")
            self.scan_failed = True

    def hold(self, position: int) -> None:
        """Ask a stream not to show the text from here on yet."""
        self.held = min(self.held, position)

    def offset(self, digitless_offset: int) -> int:
        return self.digitless.source_offset(digitless_offset)

    def line_start(self, position: int) -> int:
        floor = max(0, position - _LONGEST_LINE)
        return self.text.rfind("\n", floor, position) + 1 or floor

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position, position + _LONGEST_LINE)
        return end if end >= 0 else min(len(self.text), position + _LONGEST_LINE)

    def in_fence(self, position: int) -> bool:
        self._read_fences()
        return bisect_right(self._fences, position) % 2 == 1

    def in_open_fence(self, position: int) -> bool:
        return self.in_fence(position) and position >= self._fences[-1]

    def is_cut_short(self) -> bool:
        """Whether only the token cap, or a cut, ended the text."""
        return not self.growing and (self.ran_away or self.in_open_fence(len(self.text) - 1) or breaks_off(self.text))

    def _read_fences(self) -> None:
        text = self.text
        if text.find("```", self._fences_read) < 0 and text.find("~~~", self._fences_read) < 0:
            self._fences_read = max(self._fences_read, len(text) - 2)
            return
        for match in _FENCE.finditer(text, self._fences_read):
            start, end = match.span()
            if self.growing and end == len(text):
                self._fences_read = start
                return
            starts_line = _FENCE_INDENT.fullmatch(text, self.line_start(start), start)
            if not self._fence:
                if starts_line or (match[0] == "```" and text[end : self.line_end(end)].isalpha()):
                    self._fence = match[0]
                    self._fences.append(end)
            elif match[0].startswith(self._fence) and (starts_line or match[0] == "```"):
                self._fence = ""
                self._fences.append(end)
            self._fences_read = end
        self._fences_read = max(self._fences_read, len(text) - 2)
