"""What happens to a reply after the gate: send it, else regenerate once, else fall back."""

import json
import re
from dataclasses import replace
from enum import StrEnum

from guardian import gate

MAX_ATTEMPTS = 2
MAX_PENALTY = 2.0
PENALTY_STEP = 0.5
JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)


class Rung(StrEnum):
    SEND = "send"
    REGENERATE = "regenerate"
    FALLBACK = "fallback"
    # In place of the fallback line, where the caller needs JSON.
    FAIL = "fail"


def next_rung(*, usable: bool, may_regenerate: bool, wants_json: bool = False) -> Rung:
    if usable:
        return Rung.SEND
    if may_regenerate:
        return Rung.REGENERATE
    return Rung.FAIL if wants_json else Rung.FALLBACK


def is_usable(verdict: gate.Verdict, *, has_tool_calls: bool = False, wants_json: bool = False) -> bool:
    if not verdict.tripped or has_tool_calls:
        return True
    if wants_json:
        return is_json(verdict.text) or (verdict.unwrapped and verdict.substantive)
    return verdict.substantive


def raised_penalty(callers: object, bots: float) -> float:
    """The frequency penalty of a regeneration, which is above the caller's own. A bot's 0 turns it off."""
    if bots and isinstance(callers, int | float):
        return min(max(bots, callers + PENALTY_STEP), MAX_PENALTY)
    return bots


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError, RecursionError:
        return False
    return True


def is_unclosed_json(text: str) -> bool:
    outside = JSON_STRING.sub("", text).lstrip()
    return outside.startswith(("{", "[")) and sum(map(outside.count, "{[")) > sum(map(outside.count, "}]"))


def with_finding(verdict: gate.Verdict, finding: gate.Finding) -> gate.Verdict:
    """Add what the send path saw and the string rules could not."""
    kept = verdict.kept if verdict.tripped else [(0, len(verdict.text))]
    return replace(verdict, findings=[*verdict.findings, finding], kept=kept, unwrapped=False)
