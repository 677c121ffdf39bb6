"""Searching a text for many markers at the cost of a few.

A table maps a literal opening to patterns for what follows it. `START` opens the reply, and `LINE` any line.
"""

import re

from guardian.gate.verdict import Span

START = ""
LINE = "\n"

_COMMONEST = " etaoinsrldhucmfpg.ybw,\nvk-:TAISCE'()PMRNHOBDLG"


class Table:
    def __init__(self, rows: dict[str, tuple[str, ...]]) -> None:
        patterns = {lead: f"(?:{'|'.join(rest)})" for lead, rest in rows.items()}
        if LINE in patterns:
            # Blank lines and the items of lists are most lines, and none of them is a marker.
            patterns[LINE] = rf"(?=[^\n0-9-])(?![ *] ){patterns[LINE]}"
        # A search for a text that ends in a space stops at every word.
        self._rows = [
            (max(lead, key=_rarity), lead.rstrip() or lead, re.compile(re.escape(lead) + rest))
            for lead, rest in patterns.items()
            if lead != START
        ]
        self._ascii_rows = [row for row in self._rows if row[1].isascii()]
        first = patterns.get(START) or patterns.get(LINE)
        self._first_line = re.compile(first) if first else None

    def spans(self, text: str, since: int = 0) -> list[Span]:
        """Every marker from `since` on, in order."""
        found = []
        if self._first_line and not since and (match := self._first_line.match(text)):
            found.append(match.span())
        recent = text[since:]
        for rarest, lead, pattern in self._ascii_rows if text.isascii() else self._rows:
            # Each test is about ten times cheaper than the next.
            if rarest in recent and (at := recent.find(lead)) >= 0 and (first := pattern.search(text, since + at)):
                skip = lead == LINE
                found += [(match.start() + skip, match.end()) for match in pattern.finditer(text, first.start())]
                found.sort()
        return found


def _rarity(char: str) -> int:
    return _COMMONEST.index(char) if char in _COMMONEST else len(_COMMONEST)
