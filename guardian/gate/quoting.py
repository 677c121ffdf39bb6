"""Telling a marker that leaked from one that the reply shows or explains."""

import re

from guardian.gate import cues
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
_DEFINES = re.compile(r" (?:is|are|tags?|tokens?|marks|and|means|block|est|es|ist|это|—)\s|\s?(?:是|标签|は|タグ|とは)")


def is_shown(reply: Reply, start: int, end: int) -> bool:
    """Whether the marker at this span is code, a quotation or the subject of a sentence."""
    text = reply.text
    if reply.in_fence(start):
        # A model that stops in the middle of code leaves the fence open.
        return reply.growing or not reply.in_open_fence(start) or bool(text[end : end + _CONTEXT].strip())
    if text[start] in "<[" and (rest := _REST_OF_TAG.match(text, end)):
        end = rest.end()
    line_start = reply.line_start(start)
    before, after = text[line_start:start], text[end : min(reply.line_end(end), end + _CONTEXT)]
    if (before.count("`") - before.count("```")) % 2 and not before.endswith("```") and "`" in after:
        return True
    if text[start + 1 : start + 2] == "/" and (opening := before.rfind(text[start] + text[start + 2 : end])) > 0:
        # A closing tag is explained if its opening tag is.
        return is_shown(reply, line_start + opening, line_start + opening + end - start - 1)
    if before.endswith(tuple(_QUOTES)) and any(quote in after for quote in _QUOTE_ENDS):
        return True
    if _SHOWN_LINE.match(before + after) and before and (after or not any(map(str.isalnum, before))):
        return True
    in_a_sentence = _ENDS_IN_A_WORD.search(before[-8:]) if before.strip() else None
    if (in_a_sentence and _GOES_ON_IN_PROSE.match(after)) or _DEFINES.match(after):
        return True
    return _is_the_topic(reply, start, end, before, after)


def _is_the_topic(reply: Reply, start: int, end: int, before: str, after: str) -> bool:
    """Where the talk is of tags and tokens, only a marker that trails a finished sentence is a leak."""
    request, marker = reply.request, reply.text[start:end]
    if not (request.user_asks_for(cues.MARKUP) or marker in request.prompt):
        return bool(after) and after[0] not in "{<" and cues.MARKUP.is_in(before[-_CONTEXT:].lower())
    if not after.strip() and before.rstrip().endswith(tuple(".!?。！？")):
        return False
    lead = reply.text[max(0, start - 5 * _CONTEXT) : start]
    is_the_whole_answer = len(reply.text.strip()) == end - start
    return bool(before.strip()) or is_the_whole_answer or ":\n" in lead or "：\n" in lead
