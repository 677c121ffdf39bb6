"""What is measured after the send: style breaches, and a value per rule for the owner's histograms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from guardian.gate import diversity, gibberish, healing, monologue, narration, repeats, style
from guardian.gate.reply import Reply, Setting
from guardian.gate.request import Request
from guardian.gate.rules import Mode
from guardian.gate.thresholds import DEFAULTS, Thresholds
from guardian.gate.verdict import Finding


@dataclass(frozen=True)
class Screening:
    findings: list[Finding]
    """Breaches of the style rules that are set to report. `inspect` has already recorded the enforced ones."""
    _style: dict[str, float]
    _raw: Reply

    @cached_property
    def values(self) -> dict[str, float]:
        """By rule name, what its main threshold is compared with; by "rule.parameter", the same for another one."""
        return {name: float(value) for name, value in (self._style | _health(self._raw)).items()}


def screen(
    text: str,
    *,
    thresholds: Thresholds | None = None,
    earlier: Sequence[str] = (),
    usual_length: float | None = None,
    raw: str | None = None,
) -> Screening:
    """Measure the style of the text that was sent, and the rest on `raw` where the gate changed it."""
    setting = Setting(Request("", ""), thresholds or DEFAULTS, usual_length=usual_length, earlier=earlier)
    sent = Reply(text, setting)
    measures = {rule: style.measure(rule, sent) for rule in style.MEASURES}
    findings = [
        Finding(rule, fault.start, fault.end, float(fault.value), float(fault.threshold), enforced=False)
        for rule, measured in measures.items()
        if setting.thresholds.mode(rule) is Mode.REPORT
        for fault in style.breach(rule, measured, sent)
    ]
    values = {rule: measured.value for rule, measured in measures.items()}
    values["self_repeat.min_chars"] = len(text)
    values["caps.min_letters"] = sum(char.isupper() or char.islower() for char in style.without_code(text))
    if not raw or raw == text:
        return Screening(findings, values, sent)
    values["remainder"], values["remainder.min_letters"] = healing.substance(text)
    return Screening(findings, values, Reply(raw, setting))


def _health(reply: Reply) -> dict[str, float]:
    prose = [repeat for repeat in repeats.find_repeats(reply) if repeat.kind in repeats.PROSE]
    values = {
        "loop": max((int(repeat.copies) for repeat in prose), default=1),
        "loop.min_chars": max((repeat.end - repeat.start for repeat in prose), default=0),
        "low_diversity": diversity.ending_share(reply),
        "low_diversity.min_chars": diversity.stale_ending_chars(reply),
        "gibberish": max((share for _, share in gibberish.broken_passages(reply)), default=0),
        "monologue": max((signs for _, signs in monologue.monologue_signs(reply)), default=0),
        "narration": max((signs for _, signs in narration.narration_signs(reply)), default=0),
        "length.min_chars": len(reply.text),
    }
    if usual := reply.setting.usual_length:
        values["length"] = len(reply.text) / usual
    return values
