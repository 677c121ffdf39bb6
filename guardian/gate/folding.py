"""Showing a loop as one copy and a count."""

from dataclasses import dataclass

from guardian.gate.digitless import Digitless
from guardian.gate.repeats import whole_copies
from guardian.gate.runs import runs
from guardian.gate.scanner import encode
from guardian.gate.verdict import Finding

_LOOP_RULES = ("loop", "reasoning_loop", "argument_loop")


@dataclass(frozen=True, slots=True)
class Fold:
    unit: str
    count: int


def fold(text: str, finding: Finding) -> Fold | None:
    """The unit and count of a loop finding in the raw reply. None for any other finding."""
    if finding.rule not in _LOOP_RULES:
        return None
    span = text[finding.start : finding.end]
    span = span.lstrip() or span
    digitless = Digitless(span, encode(span))
    for view in (span, digitless.text):
        run = max(runs(view), key=lambda run: run.length, default=None)
        if run and run.length >= 0.8 * len(view):
            unit = view[run.start : run.start + run.period]
            shown = unit if view is span else span[: digitless.source_offset(run.start + run.period)]
            return Fold(shown.strip() or shown, int(whole_copies(run, unit)))
    return None
