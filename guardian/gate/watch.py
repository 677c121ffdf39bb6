"""The gate on a stream: the same rules, run again over the newest text every few tokens."""

import re
from collections.abc import Sequence
from dataclasses import replace

from guardian.gate.boundaries import sentence_ends, whole_graphemes
from guardian.gate.checks import find_faults
from guardian.gate.envelopes import envelope_at
from guardian.gate.healing import is_substantive, judge
from guardian.gate.markers import REASONING_CLOSES
from guardian.gate.reply import Fault, Reply, Setting
from guardian.gate.request import Request
from guardian.gate.rules import Mode
from guardian.gate.runs import PROBE
from guardian.gate.thresholds import DEFAULTS, Thresholds
from guardian.gate.verdict import Verdict
from guardian.gate.wrappers import Wrapper, find_wrappers

_STEP = 48
"""Characters between two looks."""
_LAG = 20
"""Always held back, since a marker or a repeat may be starting there."""
_CONTEXT = 48
"""What must follow a marker to tell whether it is quoted, and how far a look reaches back into shown text."""
_SURELY_NO_UNIT = 400
_BREAK = "\n\n"
_SUSPECT_OPENINGS = r"Action|Tool|user|assistant|###|```|[*(\[](?:call|invok|I am|The assistant)"
_UNFINISHED = re.compile(
    r"[<\[{][^<>\]}\n]{0,48}\Z"
    rf"|(?:\A|\n)(?:[^\n]{{0,40}}|(?:{_SUSPECT_OPENINGS})[^\n]{{0,70}}(?:\n[^\n]{{0,14}})?)\Z"
)
"""An open bracket or a young line, either of which may turn out to be a marker."""


class Watch:
    """Feed it a reply as it is generated. It releases what is safe to show, and says when to hang up."""

    def __init__(
        self,
        prompt: str = "",
        *,
        system: str = "",
        thresholds: Thresholds | None = None,
        usual_length: float | None = None,
        earlier: Sequence[str] = (),
    ) -> None:
        self.should_stop = False
        self.substantive = False
        """The text shown so far is worth sending, even if all that follows is cut."""
        self.reasoning = ""
        """The content of the leading reasoning block so far."""
        self._setting = Setting(Request(prompt, system), thresholds or DEFAULTS, False, usual_length, earlier)
        self._raw = ""
        self._deltas: list[str] = []
        self._due = _STEP
        self._shown = ""
        # The rules see the text after the last wrapper, which starts at `_base`. `_passed` of it is shown.
        self._base = self._passed = 0
        self._reply = Reply("", self._setting, growing=True)
        self._thoughts = Reply("", self._setting.for_reasoning(), growing=True)
        self._block: Wrapper | None = None
        self._next_confirmation = 0
        self._owes_a_break = False
        """Some reasoning was shown before its closing tag gave it away, and the answer must not run on from it."""

    def feed(self, delta: str) -> str:
        """Take the next piece of the reply. Return the text that is now safe to show, often none."""
        self._deltas.append(delta)
        self._due -= len(delta)
        if self._due > 0 or self.should_stop:
            return ""
        self._collect()
        released = self._look()
        # A look costs as much as the text held back, plus a copy of the rest. Longer steps keep the sum linear.
        held = 0 if self._block else len(self._raw) - self._base - self._passed
        self._due = max(_STEP, held // 32, len(self._raw) // 256)
        if released and not self.substantive:
            self._shown += released
            self.substantive = self._says_something()
        return released

    def finish(self, has_tool_calls: bool = False) -> tuple[str, Verdict]:
        """End the stream. Return what is still to show, and the verdict on all that was fed."""
        self._collect()
        verdict = judge(self._raw, replace(self._setting, has_tool_calls=has_tool_calls))
        cursor = self._base + self._passed
        rest = "".join(self._raw[max(start, cursor) : end] for start, end in verdict.kept if end > cursor)
        if rest and (self._owes_a_break or (self._passed and verdict.kept[0][0] >= cursor)):
            rest = _BREAK + rest
        self._base, self._passed, self._owes_a_break = len(self._raw), 0, False
        self.reasoning = verdict.reasoning or self.reasoning
        self.substantive = self.substantive or verdict.substantive
        return rest, verdict

    def _collect(self) -> None:
        self._raw += "".join(self._deltas)
        self._deltas.clear()

    def _look(self) -> str:
        """Pass over each closed wrapper, and release the text up to the first doubt."""
        if self._block and self._is_still_thinking():
            return ""
        self._block, released = None, ""
        while not self.should_stop:
            reply = self._reply
            reply.grow(self._raw[self._base :], max(0, self._passed - _CONTEXT))
            wrapper = self._first_wrapper()
            if wrapper is None:
                return released + self._release(self._first_doubt(len(reply.text)))
            if wrapper.start > self._passed:
                if (doubt := self._first_doubt(wrapper.start)) < wrapper.start:
                    return released + self._release(doubt)
                released += self._release(wrapper.start)
            if not wrapper.closed:
                self._enter(wrapper)
                break
            if wrapper.end + _LAG > len(reply.text):
                # More of it may follow: space, a second block, an opening token.
                self._block = wrapper if wrapper.rule == "reasoning" else None
                break
            if self._base and not (self._shown and wrapper.inside[0] > wrapper.start):
                # A stray token or closing tag this late, or block after block with no answer, is no wrapper.
                self._stop_if_confirmed()
            if not self._shown and not released and wrapper.rule == "reasoning":
                self.reasoning = reply.text[slice(*wrapper.inside)].strip() or self.reasoning
            self._owes_a_break = self._owes_a_break or wrapper.start < self._passed
            released += self._gap(wrapper)
            self._base, self._passed = self._base + wrapper.end, 0
            self._reply = Reply("", self._setting, growing=True)
        return released

    def _first_wrapper(self) -> Wrapper | None:
        try:
            wrappers = find_wrappers(self._reply)
        except Exception:  # noqa: BLE001 - the verdict meets the same error, and records it
            return None
        enforced = [each for each in wrappers if self._setting.thresholds.mode(each.rule) is Mode.ENFORCE]
        if len(enforced) > 1 and enforced[1].start == enforced[0].end and enforced[1].rule == "leak_marker":
            # Some tokens are wrappers only right after reasoning.
            return replace(enforced[0], end=enforced[1].end)
        return enforced[0] if enforced else None

    def _first_doubt(self, end: int) -> int:
        """Run the rules on the text before `end`. Return how far it is safe, and stop if it is beyond hope."""
        reply = self._reply
        text = reply.text
        if not self._passed and (envelope := envelope_at(reply, 0)) and not envelope.end:
            return 0
        faults = [fault for fault in _sure_faults(reply) if fault.start < end]
        first = min(faults, key=lambda fault: fault.start, default=None)
        if first and first.rule == "monologue" and not self._shown and not text[: first.start].strip():
            # The template may have opened a reasoning block in the prompt; its closing tag is still to come.
            self._enter(Wrapper("reasoning", 0, len(text), closed=False))
        elif first and len(text) - first.start >= _CONTEXT + _LAG:
            self._stop_if_confirmed()
        if unfinished := _UNFINISHED.search(text, max(0, len(text) - 100)):
            reply.hold(unfinished.start())
        return min(end, reply.held, len(text) - _LAG, first.start if first else end)

    def _release(self, end: int) -> str:
        """Text is shown in whole words. Trailing space waits, since healed text never ends in it."""
        text, start = self._reply.text, self._passed
        if end <= start:
            return ""
        if text[end - 1 : end + 1].isalnum() and (space := text.rfind(" ", max(start, end - _LAG), end)) >= 0:
            end = space
        self._passed = max(start, whole_graphemes(text, start + len(text[start:end].rstrip())))
        if self._owes_a_break and self._passed > start:
            self._owes_a_break = False
            return _BREAK + text[start : self._passed]
        return text[start : self._passed]

    def _gap(self, wrapper: Wrapper) -> str:
        """The space before a wrapper in the middle of an answer, which parts what is on either side."""
        return self._reply.text[self._passed : wrapper.start]

    def _enter(self, block: Wrapper) -> None:
        self._block = block
        self._thoughts = Reply("", self._setting.for_reasoning(), growing=True)
        self._follow(block, self._reply.text)

    def _is_still_thinking(self) -> bool:
        """Inside reasoning only two things matter: its closing tag, and a loop."""
        text = self._raw[self._base :]
        if self._block is None or REASONING_CLOSES.is_in(text[max(0, len(self._thoughts.text) - _CONTEXT) :]):
            return False
        self._follow(self._block, text)
        return True

    def _follow(self, block: Wrapper, text: str) -> None:
        if block.inside[0] and not self._shown and not self._passed:
            # The newest characters may be the start of the closing tag.
            self.reasoning = text[block.inside[0] : -_CONTEXT].strip()
        self._thoughts.grow(text, max(block.start, len(self._thoughts.text) - _CONTEXT))
        if _sure_faults(self._thoughts):
            self._stop_if_confirmed()

    def _stop_if_confirmed(self) -> None:
        """Hang up only on text that the verdict will cut too."""
        if len(self._raw) >= self._next_confirmation:
            self._next_confirmation = len(self._raw) * 5 // 4
            verdict = judge(self._raw, self._setting)
            self.should_stop = verdict.tripped and not verdict.unwrapped

    def _says_something(self) -> bool:
        shown = self._shown
        known = shown + self._reply.text[self._passed : self._passed + _CONTEXT]
        if len(shown) < _SURELY_NO_UNIT:
            # An opening that starts again may be a loop's unit, which does not count.
            ends = sentence_ends(known, 0, len(shown))
            shown = shown[: ends[-1]] if ends and known.count(known.lstrip()[:PROBE]) == 1 else ""
        return is_substantive(shown, self._setting.thresholds)


def _sure_faults(reply: Reply) -> list[Fault]:
    return [fault for fault in find_faults(reply, enforced_only=True) if fault.sure]
