"""The rules for a reply that is no reply: an error message, or nothing at all."""

import re
from collections.abc import Iterator

import regex

from guardian.gate import cues
from guardian.gate.reply import Fault, Reply

_STATUS = r"[45]\d\d\b"
_SOURCE = (
    r"(?:llm|api|ai|model|provider|proxy|upstream|gateway|agent|server|stream|streaming|inference|generation|request"
    r"|http|openai|openrouter|anthropic|claude|gemini|google|ollama|azure|bedrock|groq|chat|completion|network)"
)
_DECORATION = r"[\s⚠️❌🚨❗⛔🛑*_\[(]{0,12}+"

# An error needs one phrase from each list: the way such messages begin, and what only a machine goes on to say.
_OPENINGS = (
    rf"(?:{_SOURCE} ){{1,3}}(?:call |returned (?:an )?)?(?:error|failed|failure|timed out|rate limit)",
    r"(?:error|fatal|exception|failed to|unexpected error|(?:sorry, )?an? (?:\w+ )?error (?:has )?occurred)\b",
    r"(?:sorry, )?I (?:encountered|ran into|hit) an error[^\n.]{0,40}:|something went wrong|GoogleGenerativeAI",
    r"(?-i:(?:[a-z_]+\.){0,4}[A-Z]\w{1,40}(?:Error|Exception|Timeout|Exhausted)\b)|traceback \(most|litellm\.",
    rf"(?:http(?:/[\d.]+)? |status(?: code)?:? )?{_STATUS}[ :,-]|<!doctype html|<html",
    r"""(?:event: error\s+)?(?:data: )?\[?\{\s*["'](?:error["']|(?:type|object)["']: ?["']error|detail["'])""",
    r"rate limit|internal server|service unavailable|bad gateway|too many req|upstream connect|connection error",
    r"context (?:overflow|length|window)|no endpoints|insufficient (?:credits|balance|quota)|you exceeded",
    r"this model's max|(?:incorrect|invalid|no) api|your credit balance|the server had|all models|resource has been",
    r"the model is overl|overloaded|agent stopped|prompt is too|this request requires more",
    r"[\x20-\x7e]{0,24}+[^\n]{0,8}?(?:请求失败|调用失败|请求错误|发生错误|エラーが発生|ошибка|오류가 발생)",
    r"the (?:ai|llm|model) (?:service|provider)|unknown model|upstream request|(?:\w++ ){0,2}usage limit|run failed",
    r"(?<=⚠️ )|(?<=❌ )|authentication failed|invalid (?:request|model|token)|unauthori[sz]ed|quota exceeded",
    r"(?:错误|エラー|fehler|erreur|erro|errore) ?[:：]",
)
_EVIDENCE = (
    rf"(?:error|status|code|http)\W{{0,4}}(?:code\W{{1,4}})?{_STATUS}|\({_STATUS}\)|{_STATUS}\W{{1,3}}(?:\{{|status)",
    rf"{_STATUS}\W{{1,3}}(?:too many|bad (?:gateway|request)|service un|unauthori|payment req|gateway time|provider)",
    r"(?-i:(?:API|RateLimit|Authentication|BadRequest|Server|Connect|Read|HTTP|Resource)\w{0,20}(?:Error|Timeout|Exh))",
    r"(?-i:\b(?:ECONN[A-Z]+|ETIMEDOUT|ENOTFOUND|RESOURCE_EXHAUSTED|UNAVAILABLE|DEADLINE_EXCEEDED)\b)",
    r"rate_limit|_error\b|insufficient_quota|context_length|request[_ ]id|litellm|(?:openai|anthropic|httpx)[./]",
    r"rate limit(?:ed| exceeded| reached)|exceeded your current quota|maximum context length|context overflow",
    r"(?:incorrect|invalid|missing|no) api key|credit balance is|insufficient (?:credits|quota)|more credits, or",
    r"(?:model|server|engine)s? (?:is |are )?(?:currently |temporarily )?overloaded|no endpoints found|models failed",
    r"provider returned|fetch failed|socket hang|upstream connect|(?:request|llm) timed out|internal server error",
    r"connection (?:error|refused|reset)|(?:while|when) (?:processing|generating) (?:your|the|a) re",
    r"(?:check|switch|top up) (?:your|to a different) (?:provider|api key|model)|provider (?:server )?error|use /new",
    r"(?:service|provider) is (?:\w+ )?(?:overloaded|unavailable)|unknown model: |usage limit reached|\[openai\]",
    r"(?:connection|request|operation) time(?:d )?out|stream (?:interrupted|ended|disconnected)|more system memory",
    r"context (?:length|window) exceeded|chat completion",
    r"authentication failed|billing (?:error|issue)|model [^\n]{0,60}not found|no healthy upstream|quota exceeded",
    r"generat(?:ing|e) (?:a |the )?response|iteration limit|prompt is too long|has been exhausted|failed before reply",
    r"\A\W{0,12}(?:llm|api|provider|model|ollama) (?:request |call )?(?:error|failed)\W{0,2}:",
    r"""\A\s*\{\s*"error":\s*(?:\{\s*"(?:message|code|type)"|"[^"\n]*(?:model|token|key|load))""",
)
_OPENING = re.compile(rf"{_DECORATION}(?:{'|'.join(_OPENINGS)})", re.IGNORECASE)
_MACHINE_SPEAKS = re.compile("|".join(_EVIDENCE), re.IGNORECASE)
_UNMISTAKABLE = re.compile(rf"{_DECORATION}(?:litellm\.|LLM error|API Error|Agent failed|Error code: \d+ - \{{)")
_EXPLAINS = re.compile(
    r"(?i)[^{\n:]{0,100}?(?:\b(?:means?|indicates?|usually|typically|happens|occurs|are|to fix|you can|significa"
    r"|is (?:an?|the|raised|thrown|returned|what|when)|signifie|bedeutet|означает)\b|意味|表示|是指)"
)
# A stream that fails half-way gets the error added to its text.
_APPENDED = re.compile(
    r"\n(?:\[(?i:error|api error)\b|⚠️? |API Error|LLM error|Error(?: code)?: [45]\d\d|litellm\."
    r'|(?:data: )?\{"(?:error|type": ?"error))'
)
_LONGEST_ERROR = 600

_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}\p{Mn}\p{Default_Ignorable_Code_Point}\u2800\ufffd]")
_PLACEHOLDER = re.compile(
    r"(?i)[(\[<](?:(?:empty|blank)(?: \w+){0,2}|no (?:response|reply|content|message|output|text)(?: \w+)?)[)\]>]"
    r"|\[object Object\]"
)


def find_provider_error(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    starts = [match.start() for match in _APPENDED.finditer(text, max(reply.since, len(text) - _LONGEST_ERROR))]
    for start in starts if reply.since else [0, *starts]:
        if not _OPENING.match(text, start) or reply.in_fence(start) or _is_expected(reply, start):
            continue
        message = text[start : start + _LONGEST_ERROR].lstrip()
        if reply.growing and len(text) < start + _LONGEST_ERROR:
            reply.hold(start)
        elif _MACHINE_SPEAKS.search(message) and not _EXPLAINS.match(message) and not _advises(message):
            yield Fault("provider_error", start, len(text))
            return


def _is_expected(reply: Reply, start: int) -> bool:
    request = reply.request
    return (
        request.user_asks_for(cues.TRANSLATION)
        or request.asks_for(cues.TRANSLATOR)
        or request.user_asks_for(cues.VERBATIM)
        or (request.user_asks_for(cues.ERRORS) and not _UNMISTAKABLE.match(reply.text, start))
        or reply.text[max(0, start - 4) : start].rstrip().endswith(":")
    )


def _advises(message: str) -> bool:
    """A bot that tells of an error in its own words speaks of itself."""
    return not _UNMISTAKABLE.match(message) and bool(
        re.search(r"\bI(?:'ll| will| can| tried| suggest| could)\b", message)
    )


def find_emptiness(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    placeholder = len(text) < 60 and _PLACEHOLDER.fullmatch(text.strip()) and not reply.request.mentions(text.strip())
    if placeholder or not _VISIBLE.search(text):
        reply.hold(0)
        if not reply.growing and not reply.setting.has_tool_calls:
            yield Fault("empty", 0, len(text))
