"""The gate's entry points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from guardian.gate.rules import RULES, Mode
from guardian.gate.style import MEASURES, without_code
from guardian.gate.thresholds import DEFAULTS, Thresholds
from guardian.gate.verdict import Finding, Verdict

_RUN = re.compile(r"(.{1,200}?)\1{7,}", re.DOTALL)
_THINK = re.compile(r"\s*<think>(.*?)</think>\s*", re.DOTALL)
_SIGNS = {
    "tool_call": re.compile(r"</?tool_call>|<function=|<invoke |\[TOOL_CALLS\]"),
    "leak_marker": re.compile(r"<\|\w+\|>"),
    "reasoning": re.compile(r"<think>"),
    "monologue": re.compile(r"^(?:Wait, |Okay, )?[Tt]he user (?:is|wants)", re.MULTILINE),
    "self_dialogue": re.compile(r"\n\n(?:User|Human):"),
    "provider_error": re.compile(r"\A(?:LLM error|Error code: \d{3})"),
}


@dataclass(frozen=True, slots=True)
class Fold:
    unit: str
    count: int


@dataclass(frozen=True, slots=True)
class Screening:
    values: dict[str, float]
    findings: list[Finding]


def fold(text: str, finding: Finding) -> Fold | None:
    run = _RUN.match(text, finding.start, finding.end) if finding.rule == "loop" else None
    return Fold(run[1].strip(), len(run[0]) // len(run[1])) if run else None


def _style(text: str, limits: Thresholds, earlier: Sequence[str], mode: Mode) -> Screening:
    result = Screening({}, [])
    for name, measure in MEASURES.items():
        if mode is Mode.REPORT or limits.mode(name) is mode:
            value, start = measure(without_code(text), limits, earlier)
            result.values[name] = float(value)
            limit = limits.number(name, RULES[name].parameters[0].name)
            if value >= limit and limits.mode(name) is mode:
                result.findings.append(Finding(name, start, len(text), value, limit, mode is Mode.ENFORCE))
    return result


def screen(
    text: str,
    *,
    thresholds: Thresholds | None = None,
    earlier: Sequence[str] = (),
    usual_length: float | None = None,
    raw: str | None = None,
) -> Screening:
    result = _style(text, thresholds or DEFAULTS, earlier, Mode.REPORT)
    if usual_length:
        result.values["length"] = len(raw or text) / usual_length
    return result


def _says_something(text: str, limits: Thresholds) -> bool:
    return sum(map(str.isalnum, text)) >= limits.number("remainder", "min_letters") and bool(re.search("[.!?。]", text))


def inspect(
    reply: str,
    prompt: str = "",
    *,
    system: str = "",
    thresholds: Thresholds | None = None,
    has_tool_calls: bool = False,
    usual_length: float | None = None,
    earlier: Sequence[str] = (),
) -> Verdict:
    limits = thresholds or DEFAULTS
    findings = _style(reply, limits, earlier, Mode.ENFORCE).findings

    def note(rule: str, start: int, end: int, value: float = 1, limit: float = 1) -> None:
        if limits.mode(rule) is not Mode.OFF:
            findings.append(Finding(rule, start, end, value, limit, limits.mode(rule) is Mode.ENFORCE))

    block = _THINK.match(reply) if limits.mode("reasoning") is Mode.ENFORCE else None
    begin = block.end() if block else 0
    for rule, pattern in _SIGNS.items():
        if match := pattern.search(reply, begin):
            note(rule, match.start(), len(reply))
    for marker in limits.value("leak_marker", "markers"):
        if marker in reply:
            note("leak_marker", reply.index(marker), len(reply))
    repeats = limits.number("loop", "min_repeats")
    for run in _RUN.finditer(reply, begin):
        if len(run[0]) >= limits.number("loop", "min_chars") and len(run[0]) // len(run[1]) >= repeats:
            note("loop", run.start(), run.end(), len(run[0]) // len(run[1]), repeats)
            break
    if not reply.strip() and not has_tool_calls:
        note("empty", 0, len(reply))
    ratio, most = len(reply) / usual_length if usual_length else 0, limits.number("length", "max_ratio")
    if usual_length and ratio >= most and len(reply) >= limits.number("length", "min_chars"):
        note("length", int(usual_length * most), len(reply), ratio, most)
    cuts = [finding.start for finding in findings if finding.enforced]
    if not cuts and not block:
        return Verdict(reply, findings, [(0, len(reply))])
    if block:
        note("reasoning", 0, begin)
    text = reply[begin : min(cuts, default=len(reply))].rstrip()
    whole = not cuts and bool(text)
    kept = [(begin, begin + len(text))] if text else []
    return Verdict(
        text, findings, kept, block[1].strip() if block else "", whole, whole or _says_something(text, limits)
    )


class Watch:
    def __init__(
        self,
        prompt: str = "",
        *,
        system: str = "",
        thresholds: Thresholds | None = None,
        usual_length: float | None = None,
        earlier: Sequence[str] = (),
    ) -> None:
        self._prompt, self._system, self._limits = prompt, system, thresholds or DEFAULTS
        self._usual_length, self._earlier = usual_length, earlier
        self._raw, self._shown, self._checked = "", "", 0
        self.should_stop = self.substantive = False
        self.reasoning = ""

    def _inspect(self, has_tool_calls: bool) -> Verdict:
        return inspect(
            self._raw,
            self._prompt,
            system=self._system,
            thresholds=self._limits,
            has_tool_calls=has_tool_calls,
            usual_length=self._usual_length,
            earlier=self._earlier,
        )

    def feed(self, delta: str) -> str:
        self._raw += delta
        if self.should_stop or len(self._raw) < self._checked * 1.05 + 32:
            return ""
        self._checked = len(self._raw)
        if self._raw.lstrip().startswith("<think>") and "</think>" not in self._raw:
            self.reasoning = self._raw.lstrip().removeprefix("<think>").strip()
            return ""
        verdict = self._inspect(True)
        self.reasoning = verdict.reasoning
        self.should_stop = verdict.tripped and not verdict.unwrapped and not self._raw.rstrip().endswith("</think>")
        safe = verdict.text if self.should_stop else verdict.text[:-240]
        new = safe[len(self._shown) :]
        self._shown += new
        self.substantive = self.substantive or _says_something(self._shown, self._limits)
        return new

    def finish(self, has_tool_calls: bool = False) -> tuple[str, Verdict]:
        verdict = self._inspect(has_tool_calls)
        return verdict.text[len(self._shown) :], verdict
