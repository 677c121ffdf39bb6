"""A reply laid out for reading: what was kept, what was cut, and where each finding fired."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from guardian import gate

# More marks than this explain nothing further.
MOST_FINDINGS = 40
KEPT_SHOWN = 1200
CUT_SHOWN = 280


@dataclass(frozen=True)
class Note:
    """A finding in plain words."""

    number: int
    finding: gate.Finding

    @property
    def title(self) -> str:
        return rule_title(self.finding.rule)

    @property
    def sentence(self) -> str:
        return gate.explain(self.finding)

    @property
    def explanation(self) -> str:
        return gate.RULES[self.finding.rule].explanation if self.finding.rule in gate.RULES else ""


@dataclass(frozen=True)
class Passage:
    """A stretch of the raw text that has one fate and at most one note."""

    start: int
    text: str
    kept: bool
    note: Note | None
    # The notes that begin here.
    labels: list[Note]
    fold: gate.Fold | None

    @property
    def lead_in(self) -> str:
        """The start of a long healthy stretch, which stays folded: its end is where things went wrong."""
        if not self.kept or self.note or len(self.text) < 2 * KEPT_SHOWN:
            return ""
        return self.text[: _break_after(self.text, len(self.text) - KEPT_SHOWN, within=KEPT_SHOWN // 2)]

    @property
    def rest(self) -> str:
        """The end of a long cut stretch, which stays folded: its start tells the story."""
        if self.kept or len(self.text) < 2 * CUT_SHOWN:
            return ""
        return self.text[_break_after(self.text, CUT_SHOWN, within=CUT_SHOWN // 2) :]

    @property
    def shown(self) -> str:
        middle = self.text[len(self.lead_in) : len(self.text) - len(self.rest)]
        return middle if self.kept else middle.strip()


@dataclass(frozen=True)
class Layout:
    raw: str
    passages: list[Passage]
    notes: list[Note]
    more_findings: int

    @property
    def headline(self) -> str:
        """The names of what went wrong, with enforced rules first."""
        titles = list(dict.fromkeys(note.title for note in sorted(self.notes, key=lambda n: not n.finding.enforced)))
        named = [*titles[:1], *(title.lower() for title in titles[1:])]
        return (
            f"{', '.join(named[:2])} and {len(named) - 2} more" if len(named) > 3 else ", ".join(named) or "No findings"
        )

    @property
    def kept(self) -> list[Passage]:
        return [passage for passage in self.passages if passage.kept]

    @property
    def cut(self) -> list[Passage]:
        return [passage for passage in self.passages if not passage.kept]

    @property
    def kept_chars(self) -> int:
        return sum(len(passage.text) for passage in self.kept)

    @property
    def cut_chars(self) -> int:
        return len(self.raw) - self.kept_chars


def rule_title(name: str) -> str:
    return gate.RULES[name].title if name in gate.RULES else name


def lay_out(raw: str, kept: Sequence[Sequence[int]], findings: Sequence[gate.Finding]) -> Layout:
    """Split the raw text wherever a kept span or a finding starts or ends. The passages join up to it again."""
    findings = _merged(findings)
    first = findings[:MOST_FINDINGS]
    notes = [Note(number, found) for number, found in enumerate(first, start=1)]
    spans = [*kept, *((found.start, found.end) for found in first), (0, len(raw))]
    edges = sorted({min(edge, len(raw)) for span in spans for edge in span})
    passages = []
    for start, end in pairwise(edges):
        covering = [note for note in notes if note.finding.start <= start < note.finding.end]
        note = covering[-1] if covering else None
        is_kept = any(low <= start < high for low, high in kept)
        labels = [note for note in covering if note.finding.start == start]
        passages.append(Passage(start, raw[start:end], is_kept, note, labels, _fold(raw, covering, start, end)))
    return Layout(raw, passages, notes, len(findings) - len(notes))


def _merged(findings: Sequence[gate.Finding]) -> list[gate.Finding]:
    """In order of their starts. Neighbours that touch and say the same become one."""
    merged: list[gate.Finding] = []
    for found in sorted(findings, key=lambda found: (found.start, -found.end)):
        last = merged[-1] if merged else None
        if last and found.start <= last.end and replace(found, start=last.start, end=last.end) == last:
            merged[-1] = replace(last, end=max(last.end, found.end))
        else:
            merged.append(found)
    return merged


def _fold(raw: str, covering: list[Note], start: int, end: int) -> gate.Fold | None:
    """The loop that this passage is the bulk of."""
    bulky = (note.finding for note in covering if 2 * (end - start) > note.finding.end - note.finding.start)
    return next(filter(None, (gate.fold(raw, found) for found in bulky)), None)


def _break_after(text: str, index: int, within: int) -> int:
    """The next line or word boundary, if one is near."""
    for separator in "\n ":
        if (found := text.find(separator, index, index + within)) >= 0:
            return len(text) - len(text[found:].lstrip())
    return index
