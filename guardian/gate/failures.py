"""The rules for a reply that is no reply: an error message, or nothing at all.

An error names a failure at once, in a label or a clipped sentence, and shows where it comes from: by a payload that
only machines write, or by the plumbing of a model call. A bot that explains an error, or tells of one, does neither.
"""

import re
from collections.abc import Iterator
from http import HTTPStatus

import regex

from guardian.gate import cues
from guardian.gate.parties import any_of
from guardian.gate.quoting import is_introduced
from guardian.gate.reply import Fault, Reply

# The patterns read lower-case text, which is several times faster than ignoring case.
_STATUS = r"(?<![\d$€£.])[45]\d\d\b"
_STATUS_PHRASES = "|".join(status.phrase.lower() for status in HTTPStatus if status >= HTTPStatus.BAD_REQUEST)
_FAILURE = re.compile(
    any_of(
        r"""err(?:o|eur) fail fatal exception traceback timed?_?out exceed exhaust overload overflow unavailable unauth
        invalid incorrect insufficient unknown reached conflict went_wrong too_(?:many|long|large) empty_resp hit_
        no_(?:re|end|api|heal) can(?:not|'t)_conn could_not stopped unexpected problem fehler fout hata błąd lỗi
        kesalahan ошибк помилк خطأ 错误 錯誤 失败 异常 出错 故障 エラー 失敗 오류 실패 4\d\d 5\d\d
        couldn.t unable limited denied blocked refused expired missing not_(?:found|avail|conf) abort interrupt"""
    )
)
_WARNING_SIGNS = ("⚠", "❌")
_PAYLOAD = re.compile(
    rf"(?:error|status|code|http|returned)\W{{0,4}}{_STATUS}|[(\[]{_STATUS}[)\]]"
    rf"|{_STATUS}\W{{1,3}}(?:\{{|status|{_STATUS_PHRASES}|service \w+ unav|gateway time|provider)"
    r"|[a-z](?:error|exception)(?:: \S|\Z|\n|\(['\"]|\) when)|(?:error|exception)\]:"
    r"|object (?:is not|has no)|not valid json"
    r"""|\{\s*["'](?:error|detail)["']: ?["'{]|["'](?:type|object)["']: ?["']error\b"""
    r"|\b(?:econn[a-z]+|etimedout|enotfound|eof)\b|exit(?:ed with)? (?:status|code) \d|port=\d|localhost:\d|code = "
    r"|_(?:error|failed|limit|quota|length|exceeded|exhausted)|request[_ ]id|(?:openai|anthropic|httpx|litellm)\."
    r"|internal server error|connection (?:error|refused|reset|time)|socket hang|fetch failed|deadline exceeded"
)
_VENDOR = any_of("model provider proxy gateway agent openai openrouter anthropic claude codex gemini ollama groq")
_PLUMBING = re.compile(
    r"\b(?:llm|api|upstream|inference|stream(?:ing)?|retries|iterations|endpoints|tokens|quota|chat completion)\b"
    rf"|\b{_VENDOR}s? (?:call |run |request |server |authentication )?(?:error|fail|returned|timed)"
    r"|\Arequest (?:fail|timed)|(?:rate|usage|recursion|iteration) limit|throttled|context (?:overflow|length|window)"
    r"|model\W[^\n]{0,60}not found|unknown model|max(?:imum)? turns|use /new|模型|モデル"
    r"|(?:generat|process|answer|handl)(?:ing|e) (?:\w+ )?(?:re(?:sp|q|ply)|message)"
)
_DECORATION = " \n\t⚠️❌🚨❗⛔🛑*_[("
# What providers and frameworks say in whole sentences.
_STOCK = re.compile(
    any_of(
        r"""this_model's_maximum_context you_exceeded_your_current_quota your_credit_balance_is_too_low
        the_server_had_an_error prompt_is_too_long this_request_requires_more_credits resource_has_been_exhausted
        the_(?:model|engine|ai_service|llm_provider)_is_(?:\w+ly_)?(?:overloaded|unavailable\.)
        you(?:'ve|_have)_(?:hit|reached)_your_(?:\w+_)?usage_limit no_(?:reply|response)_(?:was_)?generated
        (?:sorry,_)?i_(?:encountered|ran_into|hit)_an_error(?::|_(?:while_)?(?:process|generat|call))
        the_(?:\w+_)?model_failed_to_respond: [^:\n]{1,40}:_llm_(?:provider_)?request_failed:
        \{"code":_?(?!0|200\b)\d+,_?"message": the_response_was_filtered
        an_(?:\w+_)?error_(?:has_)?occurred_(?:while_|during_)?(?:process|generat|stream)\w+_(?:\w+_)?(?:re[sq]|mess)
        the_(?:model|llm|provider)_returned_(?:an_empty|no)_ [^.]{0,40}no_response_to_give
        (?:<!doctype_html>\s*)?<html.{0,300}<title>[^<]{0,60}\b[45]\d\d\b"""
    ),
    re.DOTALL,
)
_UNMISTAKABLE = re.compile(r"litellm\.|llm (?:error|request|call|failed)|api error|agent failed|error code: \d+ - \{")
_TELLS = re.compile(
    r"(?:the|an?(?! (?:\w+ )?error)|it|its|this|that|these|i|we|you|your|my|our|yes|if|when|here|there|use|try)\b"
    r"|error (?:handling|messages|codes|rates?|budget)\b|(?:status |http )?\d{3} (?:on|at|since|in) "
    r"|[^{\n:]{0,100}?(?:\b(?:means?|indicates?|usually|typically|often|happens|occurs|comes?|are|because|to fix"
    r"|you can|significa|signifie|bedeutet|heißt|означает|is (?:an?|the|raised|thrown|returned|what|when|common))\b"
    r"|意味|表示|是|例)"
    r"|[^{]*?(?:\bi(?:'ll| will| can| tried| suggest| could)\b|\blet me\b"
    r"|: (?:you(?:'re| are| need)|this is (?:when|what|how)|that means)\b|[?？]\Z)"
)
# A machine reports one event. A commit or a ticket says what to change, or what keeps happening.
_HEADLINE = re.compile(
    r"(?:fix(?:e[sd])?|feat|chore|refactor|bug|add|handle|avoid|prevent|improve|raise|increase|reduce|how to)\b"
    r"|[^{\n:]{0,100}?\b(?:fails|crashes|hangs|throws|times out|should)\b"
)
# A stream that fails half-way gets the error added as its last paragraph.
_APPENDED = re.compile(
    r"\n(?:\[(?i:error|api error)\b|⚠️? |API Error|LLM error|(?<=\n\n)\**Error(?: code)?:|Error(?: code)?: [45]\d\d"
    r'|litellm\.|openai\.[A-Z]|(?:data: )?\{"(?:error|type": ?"error))'
)
_HEAD = 80
_LABEL = re.compile(r"[^\n:：]{1,64}+[:：][^\n]")
_LONGEST_ERROR = 600
_DUMP = re.compile(r'[^\n{]{0,80}+\{\s*["\']|\s*<(?:!|html)|Traceback|\W{0,3}(?:litellm|LLM|API Error|Error code)')

_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}\p{Mn}\p{Default_Ignorable_Code_Point}\u2800\ufffd]")
_HANGUL_FILLERS = "\u115f\u1160\u3164\uffa0"
_PLACEHOLDER = re.compile(
    r"(?i)(?:[(\[<]|⚠️? )(?:(?:empty|blank|silent)(?: \w+){0,2}|no (?:response|reply|content|message|output|text)"
    r"(?: \w+){0,2})\.?[)\]>]?|\[object Object\]|(?:<br ?/?>|&nbsp;|\s)+|```\s*```|(?-i:NO_REPLY|HEARTBEAT_OK)"
    r"|[(\[]no (?:reply|response) (?:is )?(?:needed|required|necessary)[^\n()\[\]]*[)\]]"
)
# What a program prints for a missing value, and also the right answer to some questions.
_PRINTED_NOTHING = ("null", "undefined")


def find_provider_error(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    floor = max(reply.since, len(text) - _LONGEST_ERROR)
    last_paragraph = text.rstrip().rfind("\n\n", floor)
    appended = _APPENDED.search(text, max(floor, last_paragraph))
    starts = [appended.start()] if appended else []
    if not reply.since and (len(text) <= _LONGEST_ERROR or _DUMP.match(text)):
        starts.insert(0, 0)
    for start in starts:
        message = text[start : start + _LONGEST_ERROR].strip().lower()
        words = message.lstrip(_DECORATION)
        stock = _STOCK.match(words)
        failure = _names_a_failure(message)
        if not stock and (not (failure or message.startswith(_WARNING_SIGNS)) or _is_told(words)):
            continue
        if not (stock or _PAYLOAD.search(words) or (failure and _names_the_plumbing(reply, words))):
            if len(message) < 2 * _HEAD:
                reply.hold(start)
        elif not reply.in_fence(start) and "```" not in words[:_HEAD] and not _is_expected(reply, start, words):
            if not reply.growing or len(text) >= start + _LONGEST_ERROR:
                yield Fault("provider_error", start, len(text))
                return
            reply.hold(start)


def _names_a_failure(message: str) -> bool:
    """After a warning sign, in a label, in a message of one short line, or in the first few words."""
    is_clipped = (
        message.startswith(_WARNING_SIGNS)
        or _LABEL.match(message)
        or (len(message) < 2 * _HEAD and "\n" not in message)
    )
    return bool(_FAILURE.search(message, 0, _HEAD if is_clipped else _HEAD // 5))


def _is_told(message: str) -> bool:
    """A bot that speaks of an error does so in whole sentences, explains it, or says what it will do."""
    return not _UNMISTAKABLE.match(message) and bool(_TELLS.match(message) or _HEADLINE.match(message))


def _names_the_plumbing(reply: Reply, message: str) -> bool:
    """That proves nothing where the user brought the subject up, or asks for a title, which is clipped too."""
    if not _PLUMBING.search(message, 0, 2 * _HEAD):
        return False
    return bool(_UNMISTAKABLE.match(message)) or not any(map(reply.request.user_asks_for, (cues.PLUMBING, cues.TITLE)))


def _is_expected(reply: Reply, start: int, message: str) -> bool:
    request = reply.request
    is_a_heading = "\n\n" in message[:_HEAD] and "{" not in message
    return (
        request.user_asks_for(cues.TRANSLATION)
        or request.asks_for(cues.TRANSLATOR)
        or request.user_asks_for(cues.VERBATIM)
        or (request.user_asks_for(cues.ERRORS) and (is_a_heading or not _UNMISTAKABLE.match(message)))
        or is_introduced(reply.text, start)
    )


def _is_visible(text: str) -> bool:
    first = text[:1]
    return (first.isalnum() and first not in _HANGUL_FILLERS) or bool(_VISIBLE.search(text))


def find_emptiness(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    placeholder = len(text) < 80 and _PLACEHOLDER.fullmatch(text.strip()) and not reply.request.mentions(text.strip())
    if placeholder or not _is_visible(text):
        reply.hold(0)
        if not reply.growing and not reply.setting.has_tool_calls:
            yield Fault("empty", 0, len(text))
    elif text in _PRINTED_NOTHING and not reply.growing:
        yield Fault("empty", 0, len(text), sure=False)
