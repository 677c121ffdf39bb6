"""From a reply to its verdict: take off the wrappers, cut at the first fault, and check what is left."""

import logging
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from guardian.gate.boundaries import clean_cut, sentence_ends
from guardian.gate.checks import find_faults, rule_error
from guardian.gate.reply import Fault, Reply, Setting
from guardian.gate.request import Request
from guardian.gate.rules import Mode
from guardian.gate.thresholds import DEFAULTS, Thresholds
from guardian.gate.verdict import Finding, Span, Verdict
from guardian.gate.wrappers import Wrapper, find_wrappers

logger = logging.getLogger(__name__)

# A cut can bare another fault. Text that is still sick after this many is not worth keeping.
_MOST_PASSES = 8
# A heading or "Here it is:" promises something that the cut took away.
_LEAD_INS = (":", "：", "**")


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
    """Gate a whole reply.

    `usual_length` is this bot's usual reply length in characters, and `earlier` its earlier replies.
    """
    return judge(reply, Setting(Request(prompt, system), thresholds or DEFAULTS, has_tool_calls, usual_length, earlier))


def judge(raw: str, setting: Setting) -> Verdict:
    healing = _Healing(raw, setting)
    for _ in range(_MOST_PASSES):
        if not healing.improve():
            break
    else:
        healing.remove([(0, len(healing.text))])
    return healing.verdict()


def is_substantive(text: str, thresholds: Thresholds) -> bool:
    """Whether what survived a cut holds enough whole sentences to be worth sending."""
    if thresholds.mode("remainder") is not Mode.ENFORCE:
        return bool(text.strip())
    sentences, letters = (thresholds.number("remainder", name) for name in ("min_sentences", "min_letters"))
    # The first few words nearly always settle it.
    heads = [*(text[:length] for length in (80, 240) if length < len(text)), text]
    return any(found[0] >= sentences and found[1] >= letters for found in map(substance, heads))


def substance(text: str) -> tuple[int, int]:
    """How many whole sentences a text has, and how many letters they hold."""
    # A long line counts as a sentence, since chat often does without the full stop.
    ends = sentence_ends(text + "\n" * (len(text) > 80), 0, len(text))
    ends = [end for end in ends if not text.endswith(_LEAD_INS, 0, end)]
    return len(ends), _letters(text[: ends[-1]]) if ends else 0


def _letters(text: str) -> int:
    """A character of Chinese, Japanese or Korean says about as much as two letters."""
    found = "".join(filter(str.isalnum, text))
    return len(found) if found.isascii() else len(found) + sum(char >= "\u3040" for char in found)


class _Healing:
    """The text that is left of a raw reply, and where in the raw reply it came from."""

    def __init__(self, raw: str, setting: Setting) -> None:
        self.raw = self.text = raw
        self.setting = setting
        self.kept: list[Span] = [(0, len(raw))] if raw else []
        self._kept_ends = [len(raw)] if raw else []
        """Where each kept span ends in `text`."""
        self.findings: list[Finding] = []
        self.reasoning = ""
        self.cut_at: int | None = None
        """Where the first fault starts in `text`. Beyond it lies at most a spared copy."""
        self.ran_away = False

    def improve(self) -> bool:
        """Make one pass, and say whether it changed the text."""
        before = self.text
        reply = Reply(before, self.setting)
        if self._unwrap(reply):
            return True
        if self.cut_at is not None and not before:
            return False
        reply.ran_away = self.ran_away
        if cuts := [fault for fault in find_faults(reply) if self._record(fault)]:
            first = min(cuts, key=lambda fault: fault.start + fault.spare)
            if first.answer_follows:
                self.remove([(0, first.end)])
            else:
                self._cut(first)
        return self.text != before

    def _unwrap(self, reply: Reply) -> bool:
        try:
            found = find_wrappers(reply)
        except Exception:
            logger.exception("The gate's reasoning rule failed.")
            self._record(rule_error(reply))
            return False
        wrappers = [each for each in found if self._record(Fault(each.rule, each.start, each.end))]
        if not wrappers:
            return False
        self.reasoning = self.reasoning or _leading_reasoning(self.text, wrappers)
        if not (last := wrappers[-1]).closed:
            self._record_loops_in(last)
            self._cut(Fault(last.rule, last.start, last.end))
        self.remove([(each.start, each.end) for each in wrappers if each.closed])
        self.remove([(len(self.text.rstrip()), len(self.text))])
        return True

    def _record_loops_in(self, block: Wrapper) -> None:
        for fault in find_faults(Reply(self.text[block.start :], self.setting.for_reasoning())):
            self._record(replace(fault, start=block.start + fault.start, end=block.start + fault.end))

    def _record(self, fault: Fault) -> bool:
        """Add the fault's finding, and say whether it is enforced."""
        enforced = fault.sure and self.setting.thresholds.mode(fault.rule) is Mode.ENFORCE
        start = self._raw_offset(fault.start)
        end = max(start, self._raw_offset(fault.end - 1) + 1) if fault.end else start
        if enforced or all(finding.rule != fault.rule for finding in self.findings):
            self.findings.append(Finding(fault.rule, start, end, float(fault.value), float(fault.threshold), enforced))
        return enforced

    def _raw_offset(self, offset: int) -> int:
        index = bisect_right(self._kept_ends, offset)
        if index == len(self.kept):
            return self.kept[-1][1] if self.kept else 0
        return self.kept[index][1] - (self._kept_ends[index] - offset)

    def _cut(self, fault: Fault) -> None:
        self.ran_away = fault.rule in ("loop", "low_diversity") and self.cut_at is None
        self.cut_at = fault.start if self.cut_at is None else min(self.cut_at, fault.start)
        self.remove([(clean_cut(self.text, fault.start + fault.spare), len(self.text))])

    def remove(self, spans: list[Span]) -> None:
        """Take these ordered spans of `text` out of it."""
        kept, passed, holes = [], 0, spans[::-1]
        for start, end in self.kept:
            shift, passed = start - passed, passed + end - start
            while holes and holes[-1][0] + shift < end:
                left, right = holes.pop()
                kept.append((start, left + shift))
                start = min(end, right + shift)
                if right + shift > end:
                    holes.append((passed, right))
            kept.append((start, end))
        self.kept = [(start, end) for start, end in kept if start < end]
        self._kept_ends = list(accumulate(end - start for start, end in self.kept))
        self.text = "".join(self.raw[start:end] for start, end in self.kept)

    def verdict(self) -> Verdict:
        if not self.findings or not any(finding.enforced for finding in self.findings):
            return Verdict(self.raw, self.findings, self.kept)
        findings = sorted(self.findings, key=lambda finding: finding.start)
        if self.cut_at is None and (self.text or self.setting.has_tool_calls):
            return Verdict(self.text, findings, self.kept, self.reasoning, unwrapped=True)
        substantive = is_substantive(self.text[: self.cut_at], self.setting.thresholds)
        return Verdict(self.text, findings, self.kept, self.reasoning, substantive=substantive)


def _leading_reasoning(text: str, wrappers: list[Wrapper]) -> str:
    position = 0
    for wrapper in wrappers:
        if wrapper.start > position or not wrapper.closed:
            break
        if wrapper.rule == "reasoning" and (content := text[slice(*wrapper.inside)].strip()):
            return content
        position = wrapper.end
    return ""
