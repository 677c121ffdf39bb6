"""Running the rules over a reply. A rule that raises is recorded, and the others still apply."""

import logging
from collections.abc import Callable, Iterable
from functools import lru_cache, partial

from guardian.gate import (
    dialogue,
    diversity,
    emptiness,
    failures,
    gibberish,
    leaks,
    length,
    loops,
    monologue,
    narration,
    style,
)
from guardian.gate.reply import Fault, Reply
from guardian.gate.rules import Mode
from guardian.gate.thresholds import Thresholds

logger = logging.getLogger(__name__)

CHECKS: dict[str, Callable[[Reply], Iterable[Fault]]] = {
    "tool_call": leaks.find_tool_calls,
    "leak_marker": leaks.find_leaked_markers,
    "provider_error": failures.find_provider_error,
    "self_dialogue": dialogue.find_self_dialogue,
    "monologue": monologue.find_monologue,
    "narration": narration.find_narration,
    "loop": loops.find_loops,
    "low_diversity": diversity.find_stale_text,
    "gibberish": gibberish.find_gibberish,
    "empty": emptiness.find_emptiness,
    "length": length.find_unusual_length,
    **{rule: partial(style.find_breach, rule) for rule in style.MEASURES},
}
# These have nothing to say about a reply that holds none of their literals, and most replies hold none.
_LITERALS = {"monologue": monologue.LITERALS, "narration": narration.LITERALS}
# These would only describe the same wreckage again. After a cut they run on the text that is left.
_FOR_WHAT_IS_LEFT = ("low_diversity", "gibberish")
# Where they are enforced these wait too, or their cut could leave too little wreckage to be recognised.
_FOR_HEALED_TEXT = ("length", *style.MEASURES)


def find_faults(reply: Reply, *, enforced_only: bool = False) -> list[Fault]:
    faults = [rule_error(reply)] if reply.scan_failed else []
    for rule, literals in _rules_to_run(reply.setting.thresholds, enforced_only):
        if literals and literals.isdisjoint(reply.literals):
            continue
        if faults and _waits(rule, reply) and any(_cuts(fault, reply) for fault in faults):
            continue
        try:
            faults += CHECKS[rule](reply)
        except Exception:
            logger.exception("The gate's %s rule failed.", rule)
            faults.append(rule_error(reply))
    return faults


def rule_error(reply: Reply) -> Fault:
    return Fault("rule_error", 0, len(reply.text), sure=False)


def _waits(rule: str, reply: Reply) -> bool:
    if rule in _FOR_WHAT_IS_LEFT:
        return True
    return rule in _FOR_HEALED_TEXT and not reply.growing and reply.setting.thresholds.mode(rule) is Mode.ENFORCE


def _cuts(fault: Fault, reply: Reply) -> bool:
    return fault.sure and reply.setting.thresholds.mode(fault.rule) is Mode.ENFORCE


@lru_cache(maxsize=256)
def _rules_to_run(thresholds: Thresholds, enforced_only: bool) -> list[tuple[str, frozenset[int] | None]]:
    """Style rules that only report are left for `screen`, after the send."""
    return [
        (rule, _LITERALS.get(rule))
        for rule in CHECKS
        if thresholds.mode(rule) is Mode.ENFORCE
        or (thresholds.mode(rule) is Mode.REPORT and not enforced_only and rule not in style.MEASURES)
    ]
