"""Tables of markers. A row's pattern runs only on a text in which the scanner has seen its literal."""

import re

from guardian.gate import scanner
from guardian.gate.reply import Reply
from guardian.gate.verdict import Span

type Rows = dict[str, tuple[str, ...]]


class Table:
    def __init__(self, rows: Rows, lines: Rows | None = None) -> None:
        """`rows` maps a literal opening to patterns for what follows it.

        `lines` maps literals, parted by `|`, to patterns for the start of a line. Each match needs one of the literals.
        """
        self._patterns: dict[int, re.Pattern[str]] = {}
        self._first_line: dict[re.Pattern[str], re.Pattern[str]] = {}
        for lead, rests in rows.items():
            self._patterns[scanner.register(lead)] = re.compile(f"{re.escape(lead)}(?:{'|'.join(rests)})")
        for literals, starts in (lines or {}).items():
            # `re` skips ahead to a line break far faster than it tries `^` everywhere.
            pattern = re.compile(f"\n(?:{'|'.join(starts)})")
            self._first_line[pattern] = re.compile("|".join(starts))
            self._patterns |= {scanner.register(literal): pattern for literal in literals.split("|")}
        self.numbers = frozenset(self._patterns)

    def spans(self, reply: Reply, since: int | None = None) -> list[Span]:
        """Every marker in order, from `since` or else from where the rules are looking."""
        if self.numbers.isdisjoint(reply.literals):
            return []
        return self._search(reply.text, reply.since if since is None else since, reply.literals)

    def may_be_in(self, reply: Reply) -> bool:
        return not self.numbers.isdisjoint(reply.literals)

    def is_in(self, text: str) -> bool:
        return bool(self._search(text, 0, scanner.scan(text)))

    def _search(self, text: str, since: int, literals: set[int]) -> list[Span]:
        found = []
        for pattern in {self._patterns[number] for number in self.numbers & literals}:
            first_line = self._first_line.get(pattern)
            if first_line and not since and (match := first_line.match(text)):
                found.append(match.span())
            found += [(match.start() + bool(first_line), match.end()) for match in pattern.finditer(text, since)]
        return sorted(found)
