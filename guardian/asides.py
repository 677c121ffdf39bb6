"""What a model writes beside its answer: reasoning and tool arguments. These are checked for loops only."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from guardian import gate, ladder
from guardian.upstream.completion import REASONING_FIELDS, Json
from guardian.window import calls_of

REASONING_LOOP, ARGUMENT_LOOP = "reasoning_loop", "argument_loop"


@dataclass(frozen=True)
class Loop:
    text: str
    finding: gate.Finding


class Asides:
    """Feed it a whole message, or the deltas of one as they arrive."""

    def __init__(self, prompt: str, thresholds: gate.Thresholds) -> None:
        self.received_chars = 0
        # An owner who has told the gate not to cut loops means these too.
        self._is_enforced = thresholds.mode("loop") is gate.Mode.ENFORCE
        self._prompt = prompt
        self._watches: dict[str, gate.Watch] = {}
        self._pieces: dict[str, list[str]] = {}

    def feed(self, deltas: Sequence[Json]) -> None:
        self._feed(REASONING_LOOP, "".join(map(reasoning_of, deltas)))
        self._feed(ARGUMENT_LOOP, "".join(arguments_of(call) for delta in deltas for call in calls_of(delta)))

    @property
    def should_stop(self) -> bool:
        return any(watch.should_stop for watch in self._watches.values())

    def finish(self) -> dict[str, Loop]:
        """The loops, by their rule."""
        loops = {}
        for rule, watch in self._watches.items():
            if found := next((finding for finding in watch.finish()[1].findings if finding.enforced), None):
                loops[rule] = Loop("".join(self._pieces[rule]), replace(found, rule=rule))
        return loops

    def _feed(self, rule: str, text: str) -> None:
        self.received_chars += len(text)
        if not (text and self._is_enforced):
            return
        if rule not in self._watches:
            self._watches[rule], self._pieces[rule] = gate.Watch(self._prompt, thresholds=gate.LOOPS_ONLY), []
        self._watches[rule].feed(text)
        self._pieces[rule].append(text)


def loops_in(message: Json, prompt: str, thresholds: gate.Thresholds) -> dict[str, Loop]:
    asides = Asides(prompt, thresholds)
    asides.feed([message])
    return asides.finish()


def with_loops(raw: str, verdict: gate.Verdict, loops: Iterable[Loop], *, observed: bool) -> tuple[str, gate.Verdict]:
    """Keep looping text after the raw reply, where its finding can point at it. An observed reply stays as it came."""
    for loop in loops:
        if observed:
            start = end = len(raw)
        else:
            raw += "\n\n" if raw else ""
            start, end = len(raw) + loop.finding.start, len(raw) + loop.finding.end
            raw += loop.text
        verdict = ladder.with_finding(verdict, replace(loop.finding, start=start, end=end))
    return raw, verdict


def reasoning_of(message: Json) -> str:
    # A refusal counts too, since it is free text that the gate does not see.
    texts = map(message.get, (*REASONING_FIELDS, "refusal"))
    return next((text for text in texts if text and isinstance(text, str)), "") or _detailed_reasoning(message)


def _detailed_reasoning(message: Json) -> str:
    """OpenRouter's list of parts, some of which hold only a signature."""
    if not isinstance(parts := message.get("reasoning_details"), list):
        return ""
    return "".join(str(part.get("text") or part.get("summary") or "") for part in parts if isinstance(part, dict))


def arguments_of(call: Json) -> str:
    for kind, name in (("function", "arguments"), ("custom", "input")):
        if isinstance(details := call.get(kind), dict) and isinstance(details.get(name), str):
            return str(details[name])
    return ""


def without_reasoning(message: Json) -> Json:
    return {name: value for name, value in message.items() if not name.startswith("reasoning")}


def without_calls(message: Json) -> Json:
    return {name: value for name, value in message.items() if name not in ("tool_calls", "function_call")}
