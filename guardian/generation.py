"""One reply under watch while it arrives: its text, its reasoning and its tool calls."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from guardian import gate, ladder
from guardian.asides import ARGUMENT_LOOP, REASONING_LOOP, Asides, arguments_of, with_loops
from guardian.upstream.completion import Completion, Json
from guardian.window import calls_of

# Fields of a message that are an answer in themselves, so that it is not empty without text.
OTHER_ANSWERS = ("refusal", "audio", "images")
CUT_OFF = "cut_off"


@dataclass(frozen=True)
class Result:
    raw: str
    verdict: gate.Verdict
    reasoning: str
    # Whole, or none. In observe mode, as they came.
    tool_calls: list[Json]
    usable: bool
    # For a client that has seen the beginning: what is still to show, and all that it will have seen.
    rest: str
    shown: str

    def has_finding(self, rule: str) -> bool:
        return any(finding.rule == rule for finding in self.verdict.findings)


class Generation:
    def __init__(self, watch: gate.Watch, asides: Asides, *, wants_json: bool, unwraps: bool, observed: bool) -> None:
        """With `unwraps`, a leading reasoning block is moved to the reasoning, and is no fault."""
        self.completion = Completion()
        self._watch, self._asides = watch, asides
        self._wants_json, self._unwraps, self._observed = wants_json, unwraps, observed
        self._text_chars = 0
        self._safe: list[str] = []
        self._shown: list[str] = []

    def feed(self, deltas: Iterable[Json]) -> None:
        texts, with_more = [], []
        for delta in deltas:
            if text := delta.get("content"):
                texts.append(text)
            if not text or len(delta) > 1:
                with_more.append(delta)
        if text := "".join(texts):
            self._text_chars += len(text)
            self._safe.append(self._watch.feed(text))
        if with_more:
            self._asides.feed(with_more)

    @property
    def received_chars(self) -> int:
        return self._text_chars + self._asides.received_chars

    @property
    def should_stop(self) -> bool:
        return self._watch.should_stop or self._asides.should_stop

    @property
    def reasoning(self) -> str:
        return self.completion.reasoning or self._watch.reasoning

    def show(self) -> str:
        """The text that a client may see now: none until it is worth sending, so that the ladder can still act."""
        may_begin = self._watch.substantive and not self._wants_json and not self._asides.should_stop
        if not (self._shown or may_begin):
            return ""
        text = "".join(self._safe)
        self._safe.clear()
        if text:
            self._shown.append(text)
        return text

    def finish(self, *, interrupted: bool) -> Result:
        """Judge all that has arrived. `interrupted` means that the model was not done."""
        completion, message, shown = self.completion, self.completion.message, "".join(self._shown)
        raw, calls = completion.text, calls_of(message)
        has_other_answer = any(map(message.get, OTHER_ANSWERS)) or completion.finish_reason == "content_filter"
        rest, verdict = self._watch.finish(has_tool_calls=bool(calls) or has_other_answer)
        reasoning = completion.reasoning or verdict.reasoning
        # A block whose opening tag was in the prompt may have been shown before its end gave it away.
        if self._unwraps and verdict.text.startswith(shown):
            raw, verdict = _without_leading_reasoning(raw, verdict)

        is_cut_off = self._is_cut_off(verdict.text, calls)
        if is_cut_off:
            verdict = ladder.with_finding(verdict, gate.Finding(CUT_OFF, len(raw), len(raw), 0, 0, enforced=True))
        loops = self._asides.finish()
        raw, verdict = with_loops(raw, verdict, loops.values(), observed=self._observed)
        # An answer that came after the thinking had looped is still an answer.
        is_broken = is_cut_off or ARGUMENT_LOOP in loops or (REASONING_LOOP in loops and interrupted)
        whole_calls = [] if interrupted or is_broken else calls
        usable = ladder.is_usable(verdict, has_tool_calls=bool(whole_calls), wants_json=self._wants_json)
        rest = "".join([*self._safe, rest]) if shown else ""
        return Result(
            raw=raw,
            verdict=verdict,
            reasoning="" if REASONING_LOOP in loops and not self._observed else reasoning,
            tool_calls=calls if self._observed and not interrupted else whole_calls,
            usable=bool(shown) or (usable and not is_broken),
            rest=rest,
            shown=shown + rest,
        )

    def _is_cut_off(self, text: str, calls: list[Json]) -> bool:
        """The reply ends in the middle of JSON, which unlike prose is of no use in part."""
        reason = self.completion.finish_reason
        if calls:
            return reason == "length" and not all(ladder.is_json(arguments_of(call)) for call in calls)
        if not (reason and self._wants_json) or ladder.is_json(text):
            return False
        # A stop sequence cuts JSON short too, and some servers call every ending a stop.
        return reason == "length" or ladder.is_unclosed_json(text)


def _without_leading_reasoning(raw: str, verdict: gate.Verdict) -> tuple[str, gate.Verdict]:
    offset = verdict.kept[0][0] if verdict.kept else len(raw)
    enforced = [finding for finding in verdict.findings if finding.enforced]
    only_leading = all(finding.rule == "reasoning" and finding.end <= offset for finding in enforced)
    if not (verdict.unwrapped and enforced and only_leading):
        return raw, verdict
    reports = [
        replace(finding, start=max(finding.start - offset, 0), end=finding.end - offset)
        for finding in verdict.findings
        if finding.end > offset
    ]
    return verdict.text, gate.Verdict(verdict.text, reports)
