"""What the user's message and the system prompt ask for. A shape that was asked for is not a fault."""

import re
from functools import cached_property
from itertools import pairwise

from guardian.gate import cues

# Instructions sit at the ends of a long prompt; its middle is pasted material.
_READ_AT_EACH_END = 4_000
_SHORT_ORDER = 140
_PLENTY = 12

_NUMBER = re.compile(r"(\d{1,3}[,. ]\d{3}(?!\d)|\d+)(?:\s?(?:[x×]|by)\s?(\d{1,3})(?!\d))?")
_SENTENCE_BREAK = re.compile(r"[.!?]\s|[\n。！？]")
_DICTATION_MARKS = tuple(":：\"'“„«「『")
_GOES_ON = re.compile(r"\s?\w")
_YEAR = re.compile(r"(?!2000)(?:19|20)\d\d")
# A quantity stands before a word or after one such as "to". Prices and the operands of a sum do not.
_COUNTS_A_WORD = re.compile(r"[ -]?(?![元円원年년]|dollar|euro|pound|руб|usd|eur\b)[^\W\d]")
_LEADS_TO_A_COUNT = re.compile(
    r"(?:\b(?:to|of|till|until|through|below|under|than|first|length|size|bis|hasta|até|à|до) "
    r"|[到至x×] ?|[\"'] ?\* ?|(?:range|repeat)\(|\b1[-–])\Z"
)


class Request:
    def __init__(self, prompt: str, system: str) -> None:
        self.prompt = prompt
        self.system = system
        self._answers: dict[tuple[cues.Cue, bool], bool] = {}

    def asks_for(self, cue: cues.Cue) -> bool:
        """Whether the user or the system prompt does."""
        return self._has(cue, in_system=False) or self._has(cue, in_system=True)

    def user_asks_for(self, cue: cues.Cue) -> bool:
        """For cues that ordinary personas use in passing, such as "conversation" or "never repeat yourself"."""
        return self._has(cue, in_system=False)

    def mentions(self, text: str) -> bool:
        return text.lower() in self._prompt or text.lower() in self._system

    def user_mentions(self, text: str) -> bool:
        return text.lower() in self._prompt

    def dictates(self, words: str) -> bool:
        """Whether the user gives these very words, in quotation marks or after a colon."""
        pieces = self._prompt.split(words.lower())
        return any(
            before.removesuffix(" ").endswith(_DICTATION_MARKS) and not _GOES_ON.match(after)
            for before, after in pairwise(pieces)
        )

    @property
    def wants_repetition(self) -> bool:
        if self.user_asks_for(cues.REPETITION) or (self.asks_for(cues.TIMES) and self.count > 0):
            return True
        # The count may be a word that is not in the tables.
        return self.is_a_short_order and self.user_asks_for(cues.TIMES)

    @property
    def is_a_short_order(self) -> bool:
        return len(self.prompt) < _SHORT_ORDER and not self.prompt.rstrip().endswith(("?", "？", "؟"))

    @property
    def has_material(self) -> bool:
        """Text to work on has numbers, and words such as "times", for reasons of its own."""
        return len(self.prompt) > 2 * _SHORT_ORDER

    @property
    def asks_for_plenty(self) -> bool:
        """Enough to explain a long stretch of much the same."""
        return self.wants_repetition or self.count >= _PLENTY

    @cached_property
    def count_of_copies(self) -> int:
        """How often to repeat. Beside material, a quantity says so only in a line that orders a repetition."""
        if not self.has_material:
            return self.count
        wording = f"{self._prompt}\n{self._system}"
        orders = [line for line in wording.splitlines() if cues.REPETITION.is_in(line)]
        orders += filter(cues.TIMES.is_in, _SENTENCE_BREAK.split(wording))
        return max(map(_largest_quantity, orders), default=0)

    @cached_property
    def count(self) -> int:
        """The largest quantity that the user names, or a system prompt that says how many times. "8 by 8" is 64."""
        in_system = self._has(cues.TIMES, in_system=True) and _largest_quantity(self._system)
        return max(_largest_quantity(self._prompt), in_system)

    @cached_property
    def _prompt(self) -> str:
        return _ends(self.prompt)

    @cached_property
    def _system(self) -> str:
        return _ends(self.system)

    def _has(self, cue: cues.Cue, *, in_system: bool) -> bool:
        if (cue, in_system) not in self._answers:
            wording = self._system if in_system else self._prompt
            self._answers[cue, in_system] = bool(wording) and cue.is_in(wording)
        return self._answers[cue, in_system]


def _ends(text: str) -> str:
    if len(text) > 2 * _READ_AT_EACH_END:
        text = f"{text[:_READ_AT_EACH_END]}\n{text[-_READ_AT_EACH_END:]}"
    return text.lower()


def _largest_quantity(text: str) -> int:
    largest = 0
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        digits, factor = re.sub(r"\D", "", match[1]), match[2]
        if len(digits) > 5 or _YEAR.fullmatch(digits) or text[start - 1 : start] in ("$", "€", "£", ".", "+", "/"):
            continue
        if factor or _COUNTS_A_WORD.match(text, end) or _LEADS_TO_A_COUNT.search(text, max(0, start - 9), start):
            largest = max(largest, int(digits) * int(factor or 1))
    return next((count for count, cue in cues.NUMBERS.items() if count > largest and cue.is_in(text)), largest)
