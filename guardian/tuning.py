"""What a rule's settings do to a reply, and which threshold a bot's own replies suggest."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum, StrEnum

from guardian import gate
from guardian.histogram import percentile

USUAL_SHARE = 0.99
HEADROOM = 1.2
MOST_LENIENT = 3
# This rule finds nothing itself. It decides what becomes of a reply that another rule cut.
REMAINDER = "remainder"


class Effect(IntEnum):
    """What one rule does to one reply, mildest first."""

    PASSES = 0
    REPORTED = 1
    CUT = 2
    REGENERATED = 3


class Change(StrEnum):
    FLAGGED = "flagged"
    RELEASED = "released"
    STRICTER = "stricter"
    MILDER = "milder"


def findings_of(rule: str, findings: Sequence[gate.Finding]) -> list[gate.Finding]:
    return [found for found in findings if found.rule == rule or (rule == REMAINDER and found.enforced)]


def effect_of(own_findings: Sequence[gate.Finding], verdict: gate.Verdict) -> Effect:
    if not own_findings:
        return Effect.PASSES
    if not any(found.enforced for found in own_findings):
        return Effect.REPORTED
    return Effect.CUT if verdict.substantive else Effect.REGENERATED


def change_between(before: Effect, after: Effect) -> Change | None:
    if before == after:
        return None
    if Effect.PASSES in (before, after):
        return Change.FLAGGED if after else Change.RELEASED
    return Change.STRICTER if after > before else Change.MILDER


def in_raw_text(found: gate.Finding, kept: Sequence[Sequence[int]] | None) -> gate.Finding:
    """Move a span in the healed text to the raw text, of which the healed text is the `kept` spans joined."""
    start, end, healed_offset = found.start, found.end, 0
    for raw_start, raw_end in kept or ():
        shift, length = raw_start - healed_offset, raw_end - raw_start
        if healed_offset <= found.start < healed_offset + length:
            start = found.start + shift
        if healed_offset < found.end <= healed_offset + length:
            end = found.end + shift
        healed_offset += length
    return replace(found, start=start, end=max(start, end))


def suggest_threshold(
    rule: gate.Rule, *, healthy: Sequence[float], false_alarms: Sequence[float], faults: Sequence[float]
) -> float:
    """A threshold with room above nearly all healthy replies, and above the false alarms where that pays."""
    parameter = rule.parameters[0]
    assert not isinstance(parameter.default, tuple)
    # A bot that never used an emoji gives no reason to flag its first, nor a quiet week to make a cutting rule keener.
    lowest = parameter.default / 2 if rule.style else parameter.default
    # One odd reply that the owner wanted must not all but switch a cutting rule off.
    passable = [value for value in false_alarms if rule.style or value <= parameter.default * MOST_LENIENT]
    usual = percentile(sorted(healthy), USUAL_SHARE)
    wanted = max(usual * HEADROOM, _worth_passing(sorted(passable), sorted(faults)) * 1.01, lowest)
    # Round up to two digits.
    places = 1 - math.floor(math.log10(wanted))
    places = min(places, 0) if parameter.whole else places
    rounded = round(math.ceil(round(wanted * 10**places, 6)) / 10**places, places)
    suggestion = min(max(rounded, parameter.minimum), parameter.maximum)
    return int(suggestion) if parameter.whole else suggestion


def _worth_passing(false_alarms: Sequence[float], faults: Sequence[float]) -> float:
    """The lowest value up to which the false alarms most outnumber the faults. Both lists are sorted."""
    return max([0, *false_alarms], key=lambda value: bisect_right(false_alarms, value) - bisect_right(faults, value))
