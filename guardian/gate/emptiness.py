"""The empty rule: a reply with nothing to read."""

import re
from collections.abc import Iterator

import regex

from guardian.gate import cues
from guardian.gate.reply import Fault, Reply

_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}\p{Mn}\p{Default_Ignorable_Code_Point}\u2800\ufffd]")
_HANGUL_FILLERS = "\u115f\u1160\u3164\uffa0"
_LONGEST_PLACEHOLDER = 80
_PLACEHOLDER = re.compile(
    r"(?i)(?:[(\[<](?:system: )?|⚠️? )"
    r"(?:(?:empty|blank|silent)"
    r"(?:(?:[ _][a-z]+)?[ _](?:response|reply|content|message|output|turn|string)(?:[ _][a-z]+){0,5})?"
    r"|no[ _](?:response|reply|content|message|output|text(?! detected| found))(?:[ _][a-z]+){0,3})\.?[)\]>]?"
    r"|[(（\[](?:空(?:响应|回复|消息)|无(?:回复|内容|响应))[)）\]]"
    r"|\[object Object\]|<None>|(?:<br ?/?>|&nbsp;|\s)+|```\s*```|(?-i:NO_REPLY|\[DO_NOT_REPLY\]|HEARTBEAT_OK)"
    r"|[(\[]no (?:reply|response) (?:is )?(?:needed|required|necessary)[^\n()\[\]]*[)\]]"
    r"|empty (?:response|reply)\.?|no response requested\.?|[*_]{1,2}no (?:response|content)[*_]{1,2}"
)
_EMPHASIS = re.compile(r"\A[*_]+(?=[(\[])|(?<=[)\]])[*_]+\Z")
# What a program prints for a missing value, or a model that has nothing to say. Each also answers some questions.
_NEXT_TO_NOTHING = ("null", "undefined", ".", "。", '""')


def find_emptiness(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    if len(text) >= _LONGEST_PLACEHOLDER and _is_visible(text):
        return
    said = text.strip()
    if not _is_visible(text) or (_PLACEHOLDER.fullmatch(_EMPHASIS.sub("", said)) and not _is_wanted(reply, said)):
        reply.hold(0)
        if not reply.growing and not reply.setting.has_tool_calls:
            yield Fault("empty", 0, len(text))
    elif said in _NEXT_TO_NOTHING and not reply.growing and not reply.setting.has_tool_calls:
        yield Fault("empty", 0, len(text), sure=not _may_be_the_answer(reply, said))


def _is_wanted(reply: Reply, said: str) -> bool:
    request = reply.request
    return request.mentions(said) or (said.startswith(("<br", "&")) and any(map(request.mentions, ("html", "entity"))))


def _is_visible(text: str) -> bool:
    first = text[:1]
    return (first.isalnum() and first not in _HANGUL_FILLERS) or bool(_VISIBLE.search(text))


def _may_be_the_answer(reply: Reply, said: str) -> bool:
    request = reply.request
    if any(map(request.asks_for, (cues.CODE, cues.JSON, cues.VALUES))) or any(map(str.isdigit, request.prompt[:400])):
        return True
    return said.isalpha() and request.mentions(said)
