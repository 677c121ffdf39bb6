"""Tables of markers. A row's pattern runs only on a text in which the scanner has seen its literal."""

import re
from collections import defaultdict
from dataclasses import dataclass

from guardian.gate import scanner
from guardian.gate.reply import Reply
from guardian.gate.verdict import Span

type Rows = dict[str, tuple[str, ...]]


@dataclass(frozen=True, slots=True, eq=False)
class _Row:
    """Compared by identity, since hashing a long pattern takes longer than running it."""

    pattern: re.Pattern[str]
    first_line: re.Pattern[str] | None = None


class Table:
    def __init__(self, rows: Rows, lines: Rows | None = None) -> None:
        """`rows` maps a literal opening to patterns for what follows it.

        `lines` maps literals, parted by `|`, to patterns for the start of a line. Each match needs one of the literals.
        """
        self._rows: dict[int, list[_Row]] = defaultdict(list)
        for lead, rests in rows.items():
            self._rows[scanner.register(lead)].append(_Row(re.compile(f"{re.escape(lead)}(?:{'|'.join(rests)})")))
        for literals, starts in (lines or {}).items():
            # `re` skips ahead to a line break far faster than it tries `^` everywhere.
            row = _Row(re.compile(f"\n(?:{'|'.join(starts)})"), re.compile("|".join(starts)))
            for literal in literals.split("|"):
                self._rows[scanner.register(literal)].append(row)
        self.numbers = frozenset(self._rows)

    def spans(self, reply: Reply, since: int | None = None) -> list[Span]:
        """Every marker in order, from `since` or else from where the rules are looking."""
        if self.numbers.isdisjoint(reply.literals):
            return []
        return self._search(reply.text, reply.since if since is None else since, reply.literals)

    def may_be_in(self, reply: Reply) -> bool:
        return not self.numbers.isdisjoint(reply.literals)

    def is_in(self, text: str) -> bool:
        return bool(self._search(text, 0, scanner.scan(scanner.encode(f"\n{text}"))))

    def _search(self, text: str, since: int, literals: set[int]) -> list[Span]:
        found = []
        for row in {row for number in self.numbers & literals for row in self._rows[number]}:
            pattern, first_line = row.pattern, row.first_line
            if first_line and not since and (match := first_line.match(text)):
                found.append(match.span())
            found += [(match.start() + bool(first_line), match.end()) for match in pattern.finditer(text, since)]
        return sorted(found)
