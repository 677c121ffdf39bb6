"""One reply under watch while it arrives: its text, its reasoning and its tool calls."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from guardian import gate, ladder
from guardian.upstream.completion import REASONING_FIELDS, Completion, Json
from guardian.window import calls_of

# Fields of a message that are an answer in themselves, so that it is not empty without text.
OTHER_ANSWERS = ("refusal", "audio", "images")


@dataclass(frozen=True)
class Result:
    raw: str
    verdict: gate.Verdict
    reasoning: str
    # Whole, or none.
    tool_calls: list[Json]
    usable: bool
    # For a client that has seen the beginning: what is still to show, and all that it will have seen.
    rest: str
    shown: str


class Generation:
    def __init__(self, watch: gate.Watch, *, prompt: str, wants_json: bool, unwraps: bool) -> None:
        """With `unwraps`, a leading reasoning block is moved to the reasoning, and is no fault."""
        self.completion = Completion()
        self.received_chars = 0
        self._watch, self._prompt, self._wants_json, self._unwraps = watch, prompt, wants_json, unwraps
        self._asides: dict[str, _Aside] = {}
        self._safe: list[str] = []
        self._shown: list[str] = []

    def feed(self, deltas: Iterable[Json]) -> None:
        texts, thoughts = [], []
        arguments: list[str] = []
        for delta in deltas:
            if text := delta.get("content"):
                texts.append(text)
            if len(delta) > bool(text):
                thoughts.append(next(filter(None, map(delta.get, (*REASONING_FIELDS, "refusal"))), ""))
                arguments += map(_arguments, calls_of(delta))
        if text := "".join(texts):
            self.received_chars += len(text)
            self._safe.append(self._watch.feed(text))
        self._feed_aside("reasoning_loop", "".join(thoughts))
        self._feed_aside("argument_loop", "".join(arguments))

    @property
    def should_stop(self) -> bool:
        return self._watch.should_stop or any(aside.watch.should_stop for aside in self._asides.values())

    @property
    def shown(self) -> str:
        return "".join(self._shown)

    @property
    def reasoning(self) -> str:
        return self.completion.reasoning or self._watch.reasoning

    def show(self) -> str:
        """The text that a client may see now: none until it is worth sending, so that the ladder can still act."""
        if self._wants_json or not (self._shown or self._watch.substantive):
            return ""
        text = "".join(self._safe)
        self._safe.clear()
        if text:
            self._shown.append(text)
        return text

    def finish(self, *, interrupted: bool) -> Result:
        """Judge all that has arrived. `interrupted` means that the model was not done."""
        completion, message = self.completion, self.completion.message
        raw, calls = completion.text, calls_of(message)
        capped = completion.finish_reason == "length"
        is_whole = not interrupted and not (capped and not all(ladder.is_json(_arguments(call)) for call in calls))
        has_other_answer = bool(calls) or any(map(message.get, OTHER_ANSWERS))
        rest, verdict = self._watch.finish(
            has_tool_calls=has_other_answer or completion.finish_reason == "content_filter"
        )
        reasoning = completion.reasoning or verdict.reasoning
        # A block whose opening tag was in the prompt may have been shown before its end gave it away.
        if self._unwraps and verdict.text.startswith(self.shown):
            raw, verdict = _without_leading_reasoning(raw, verdict)

        is_broken = False
        if capped and (not is_whole or (self._wants_json and not calls and not ladder.is_json(verdict.text))):
            verdict, is_broken = (
                ladder.with_finding(verdict, gate.Finding("cut_off", len(raw), len(raw), 0, 0, True)),
                True,
            )
        for rule, aside in self._asides.items():
            if loop := aside.loop():
                # The looping text is kept with the raw reply, where its finding can point at it.
                raw += "\n\n" if raw else ""
                moved = replace(loop, rule=rule, start=len(raw) + loop.start, end=len(raw) + loop.end)
                raw, verdict = raw + "".join(aside.pieces), ladder.with_finding(verdict, moved)
                # An answer that came after the thinking had looped is still an answer.
                is_broken |= rule == "argument_loop" or interrupted
                reasoning = "" if rule == "reasoning_loop" else reasoning

        calls = calls if is_whole and not is_broken else []
        usable = not is_broken and ladder.is_usable(verdict, has_tool_calls=bool(calls), wants_json=self._wants_json)
        rest = "".join([*self._safe, rest]) if self._shown else ""
        return Result(raw, verdict, reasoning, calls, usable or bool(self._shown), rest, self.shown + rest)

    def _feed_aside(self, rule: str, text: str) -> None:
        if text:
            if rule not in self._asides:
                self._asides[rule] = _Aside(gate.Watch(self._prompt, thresholds=gate.LOOPS_ONLY), [])
            self._asides[rule].watch.feed(text)
            self._asides[rule].pieces.append(text)
            self.received_chars += len(text)


@dataclass
class _Aside:
    """Text beside the reply, which is watched for loops only."""

    watch: gate.Watch
    pieces: list[str]

    def loop(self) -> gate.Finding | None:
        return next((finding for finding in self.watch.finish()[1].findings if finding.enforced), None)


def _arguments(call: Json) -> str:
    arguments = (call.get("function") or {}).get("arguments") or (call.get("custom") or {}).get("input")
    return arguments if isinstance(arguments, str) else ""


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
