"""Closed blocks that a model copies from its context, or a front end adds, ahead of a whole answer.

A tool call is not among them. What follows a call that was only written down reports on something that never ran.
"""

import re
from typing import NamedTuple

from guardian.gate import scanner
from guardian.gate.boundaries import EMOJI
from guardian.gate.markers import CONTEXT_TAGS
from guardian.gate.reply import Reply
from guardian.gate.verdict import Span

_LONGEST = 8_000
_FENCE_END = r"\n```(?=\n|\Z)"
_ITS_TAG = "</TAG>"
_TAG = re.compile(r"<([\w-]+)")
# A gateway's line about a tool that it ran, after an emoji or its short name
_PROGRESS = rf'(?:[{EMOJI}]\ufe0f?|:\w{{1,24}}:) (?:[a-z]{{2,20}}_[a-z_]{{2,30}}|terminal): "'
_ANSWER_LABEL = r"\n(?i:(?:final ?)?answer|response):"
# "Thought:" and "Response:" may be a therapist's worksheet, and a second thought takes the first answer back.
_ONE_THOUGHT = (
    rf"(?:(?=[^\n]{{0,600}}\buser\b)|(?=[^\n]*+\n+Final))"
    rf"[^\n]{{1,600}}+\n*{_ANSWER_LABEL}(?!(?s:.){{0,2000}}\nThought:)"
)
_REST_OF_JSON = r'(?:[^"\\\n]|\\.){1,4000}+"\}\s*+[^\s{\[]'
_RESULT_TAGS = r"(?:tool|function)_(?:results?|responses?|outputs?)"

# The rule, literals of which the opening has one, the opening, and what closes the block
_KINDS = (
    ("reasoning", "```th|```reas", r"```(?:think(?:ing)?|thoughts?|reasoning)\n", _FENCE_END),
    ("reasoning", "💭", r"💭 ?\*\*(?:Reasoning|Thinking):?\*\*:?\n```\n", _FENCE_END),
    ("reasoning", "Thinking...", r"<details[^<>\n]{0,200}>\s*<summary>\s*Thinking\.\.\.\s*</summary>", _ITS_TAG),
    ("reasoning", "Reasoning:", r"Reasoning:\n[_*](?=\w)|[_*]Reasoning: ", r"(?<![_*])[_*]\n\n"),
    ("reasoning", "my thought process:", r"Here is my thought process:", r"\nHere is my response:"),
    ("reasoning", "Thinking...", r"Thinking\.\.\.\n", r"\.\.\.done thinking\."),
    ("reasoning", "thought: ", rf"T(?:hought|HOUGHT): (?={_ONE_THOUGHT})", _ANSWER_LABEL),
    ("reasoning", '{"th|{"reas', rf'\{{"(?:thought|thinking|reasoning)": ?"(?={_REST_OF_JSON})', r'(?<!\\)"\}'),
    ("reasoning", "analysis<", r"<\|channel\|>analysis<\|message\|>(?=[^<]{1,4000}+<\|end\|>[^<\s])", r"<\|end\|>"),
    ("reasoning", "/*PLANNING*/|/*REASONING*/", r"/\*(?:PLANNING|REASONING)\*/", r"/\*FINAL_ANSWER\*/"),
    ("tool_call", "[Tools: ", r"\[Tools: \w{2,64} → ", r"\]\n"),
    ("tool_call", "<tool_|<function_", rf"(?:\[Tool results?\]\s*)?<{_RESULT_TAGS}(?: [^<>\n]{{0,200}})?>", _ITS_TAG),
    ("tool_call", "```tool_", r"```tool_outputs?\n", _FENCE_END),
    ("tool_call", ': "', _PROGRESS, rf"\n++(?!{_PROGRESS})"),
    ("leak_marker", "<<<BEGIN_", r"<<<BEGIN_[A-Z_]{0,30}CONTEXT>>>", r"<<<END_[A-Z_]{1,40}>>>"),
    ("leak_marker", "<", rf"<{CONTEXT_TAGS}>", _ITS_TAG),
    ("leak_marker", "(untrusted", r"[\w ]{1,40}+\(untrusted metadata\):\n```json\n", _FENCE_END),
)
_OPENS = re.compile(r"\s{0,8}+(?:" + "|".join(f"({opening})" for _, _, opening, _ in _KINDS) + ")")
LITERALS = scanner.register_all(*(each for _, literals, _, _ in _KINDS for each in literals.split("|")))


class Envelope(NamedTuple):
    rule: str
    inside: Span
    end: int | None
    """None while it is open."""


def envelope_at(reply: Reply, start: int) -> Envelope | None:
    text = reply.text
    opening = None if LITERALS.isdisjoint(reply.literals) else _OPENS.match(text, start)
    if not opening or not opening.lastindex:
        return None
    (rule, _, _, closer), inside = _KINDS[opening.lastindex - 1], opening.end()
    if tag := _TAG.search(opening[0]):
        closer = closer.replace("TAG", tag[1])
    closing = re.compile(rf"{closer}\s*").search(text, inside, inside + _LONGEST)
    if not closing:
        return Envelope(rule, (inside, len(text)), None) if len(text) < inside + _LONGEST else None
    if closer == _FENCE_END and _holds_a_fence(text, inside, closing.span()):
        return Envelope(rule, (inside, len(text)), len(text))
    return Envelope(rule, (inside, closing.start()), closing.end())


def _holds_a_fence(text: str, inside: int, closing: Span) -> bool:
    """Then nothing says which fence is the block's own, and all that follows goes with it."""
    following = text.find("```", closing[1], closing[1] + _LONGEST)
    return "```" in text[inside : closing[0]] or (following >= 0 and not text[following + 3 : following + 4].isalpha())
