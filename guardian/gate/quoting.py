"""Telling a marker that leaked from one that the reply shows or explains."""

import re

from guardian.gate import cues
from guardian.gate.boundaries import STOPS
from guardian.gate.reply import Reply

_CONTEXT = 120
_QUOTES = "\"'“„‘«「『"
_QUOTE_ENDS = "\"'”“’»」』"
_SHOWN_LINE = re.compile(r"(?: {4}|\t|>|\|[^\n]*\|\s*\Z)")
_ENDS_IN_A_WORD = re.compile(r"(?:[\w,:—–-] |[(/]|\*\*|<code>|^\s*(?:[-*•]|\d+\.) )\Z")
_GOES_ON_IN_PROSE = re.compile(
    r"(?:\*\*|</code>)?(?:[,.;:)?!](?:\s|\Z)| [(—–-]| [^\W\d_A-Z]++(?![_({\d])|\.\.\.|…"
    r"|[^<>{\n]{0,30}</\w+>[ ,.] ?[a-z])"
)
_REST_OF_TAG = re.compile(r"(?<![>\]])[^<>\[\]\n]{0,80}[>\]]")
_DEFINES = re.compile(
    r" (?:is|are|tags?|tokens?|marks|and|means|block|est|es|ist|это|—|=)\s"
    r"|\s?(?:是(?!的)|和 ?<|表示|标签|は(?!い)|タグ|とは)"
)
_OPENS_A_SAMPLE = re.compile(r"<\|im_start\|>(?:user|system)|(?:<s>)?\[INST\]|<start_of_turn>user")
_ENDS_A_LEAD_IN = re.compile(r"[:：] ?\n")
_ANNOUNCES_AN_EXAMPLE = re.compile(
    r"(?i)(?:like (?:this|so)|looks? like|example|for instance|format|beispiel|exempl[eo]|ejemplo|пример|例|예시)"
    r"[^\n.:：]{0,40}[:：] ?\n\n?(?:[^\n]+\n){0,8}[^\n]*\Z"
)


def is_an_example(text: str, position: int) -> bool:
    """Whether this lies in a paragraph that "it looks like this:" or the like announces. "Let me check:" does not."""
    floor = max(0, position - 4 * _CONTEXT)
    return bool(_ENDS_A_LEAD_IN.search(text, floor, position) and _ANNOUNCES_AN_EXAMPLE.search(text, floor, position))


def is_introduced(text: str, position: int) -> bool:
    """Whether a colon leads up to this position."""
    return text[max(0, position - 8) : position].rstrip().endswith((":", "："))


def is_shown(reply: Reply, start: int, end: int) -> bool:
    """Whether the marker at this span is code, a quotation or the subject of a sentence."""
    text = reply.text
    if reply.in_fence(start):
        # A model that stops in the middle of code leaves the fence open.
        return reply.growing or not reply.in_open_fence(start) or bool(text[end : end + _CONTEXT].strip())
    if text[start] in "<[" and (rest := _REST_OF_TAG.match(text, end)):
        end = rest.end()
    if text[start] == "[" and text.startswith("](", end - 1):
        return True  # a link
    line_start, line_end = reply.line_start(start), reply.line_end(end)
    before, after = text[line_start:start], text[end:line_end]
    if closers := _open_quotation(before):
        if any(closer in after for closer in closers):
            return True
        if reply.growing and line_end == len(text):
            reply.hold(start)
            return True
    if text[start + 1 : start + 2] == "/" and (opening := before.rfind(text[start] + text[start + 2 : end])) > 0:
        # A closing tag is explained if its opening tag is.
        return is_shown(reply, line_start + opening, line_start + opening + end - start - 1)
    return (
        _is_set_apart(before, after) or _is_in_prose(before, after) or _is_the_topic(reply, start, end, before, after)
    )


def _open_quotation(before: str) -> str:
    """The characters that would close the inline code or quotation that is open at the end of `before`."""
    if (before.count("`") - before.count("```")) % 2 and not before.endswith("```"):
        return "`"
    # French sets a space inside its quotation marks.
    return _QUOTE_ENDS if before.endswith((*_QUOTES, "« ", "«\xa0", "«\u202f")) else ""


def _is_set_apart(before: str, after: str) -> bool:
    """In indented code, a block quote or a table, and not just trailing the line."""
    return bool(
        before and _SHOWN_LINE.match(before + after) and (after or "<" in before or not any(map(str.isalnum, before)))
    )


def _is_in_prose(before: str, after: str) -> bool:
    if before.endswith(STOPS):
        return False
    in_a_sentence = before.strip() and _ENDS_IN_A_WORD.search(before[-8:])
    return bool((in_a_sentence and _GOES_ON_IN_PROSE.match(after)) or _DEFINES.match(after))


def _is_the_topic(reply: Reply, start: int, end: int, before: str, after: str) -> bool:
    """Where the talk is of tags and tokens, only a marker that trails a finished sentence is a leak."""
    request, marker = reply.request, reply.text[start:end]
    if _OPENS_A_SAMPLE.match(reply.text) and request.user_asks_for(cues.MARKUP):
        return True
    if not (request.user_asks_for(cues.MARKUP) or marker in request.prompt):
        return bool(after) and after[0] not in "{<" and cues.MARKUP.is_in(before[-_CONTEXT:].lower())
    if not after.strip() and before.rstrip().endswith(STOPS):
        return False
    lead = reply.text[max(0, start - 5 * _CONTEXT) : start]
    is_the_whole_answer = len(reply.text.strip()) == end - start
    return bool(before.strip()) or is_the_whole_answer or ":\n" in lead or "：\n" in lead
