"""The provider-error rule: an error message delivered as the reply.

An error names a failure at once, in a label or a clipped sentence, and shows where it comes from: by a payload that
only machines write, or by the plumbing of a model call. A bot that explains an error, or tells of one, does neither.
"""

import re
from collections.abc import Iterator
from http import HTTPStatus
from itertools import pairwise

from guardian.gate import cues, scanner
from guardian.gate.boundaries import STOPS, sentence_start
from guardian.gate.jargon import is_jargon
from guardian.gate.parties import any_of
from guardian.gate.quoting import is_introduced
from guardian.gate.reply import Fault, Reply
from guardian.gate.tables import Table

# The patterns read lower-case text, which is several times faster than ignoring case.
_STATUS = r"(?<![\d$€£.])(?:4[0-2]\d|431|451|499|5[0-3]\d|599)\b"
_STATUS_PHRASES = "|".join(status.phrase.lower() for status in HTTPStatus if status >= HTTPStatus.BAD_REQUEST)
_FAILURE_WORDS = [
    word.replace("_", " ")
    for word in """
    erro erreur fail fatal exception traceback timeout timedout time_out timed_out time-out exceed exhaust overload
    overflow unavailable unauth invalid incorrect insufficient unknown reached conflict went_wrong too_many too_long
    too_large empty_resp hit_ no_re no_end no_api no_heal cannot_conn can't_conn could_not couldn't stopped unexpected
    problem unable limited denied blocked refused expired missing not_found not_avail not_conf abort interrupt
    rejected malformed bad_ fehler fout hata błąd lỗi kesalahan ошибк помилк خطأ
    错误 錯誤 失败 异常 出错 故障 超时 エラー 失敗 오류 실패
    """.split()  # noqa: SIM905 - a list would take a line for each word
]
_FAILURE_LITERALS = scanner.register_all(*_FAILURE_WORDS)
# Without a word of failure, a number may be an area code, a room or a price.
_BY_ITS_CONTEXT = (
    rf"(?:http[/\d.]{{0,4}}|status.?code|\A\W*status|\"code|(?:api|server|provider|upstream) returned)"
    rf"\W{{0,4}}{_STATUS}(?! (?!from)[a-z]+ [a-z])"
    rf"|{_STATUS}\W{{1,3}}(?:\{{|status|{_STATUS_PHRASES}|service \w+ unav|gateway time|provider)"
)
_ERROR_STATUS = re.compile(rf"{_BY_ITS_CONTEXT}|\A(?:\[\w+\] {_STATUS}|{_STATUS}: )")
_FAILURE = re.compile("|".join([*_FAILURE_WORDS, _ERROR_STATUS.pattern]).replace("'", "."))
_WARNING_SIGNS = ("⚠", "❌")
_PAYLOAD = re.compile(
    rf"(?:error|status|code|http|returned)\W{{0,4}}{_STATUS}|[(\[]{_STATUS}[)\]](?![ -]?\d)"
    rf"|{_BY_ITS_CONTEXT}"
    r"|[a-z](?:error|exception)(?:: \S|\Z|\n|\(['\"]|\) when)|(?:error|exception)\]:"
    r"|object (?:is not|has no)|not valid json"
    r"""|(?:\{\s*|", )["'](?:error|detail)["']: ?["'{]|["'](?:type|object)["']: ?["']error\b"""
    r"|\b(?:econn[a-z]+|etimedout|enotfound|eof)\b|exit(?:ed with)? (?:status|code) \d|port=\d|localhost:\d|code = "
    r"|error_code|_(?:error|failed|limit|quota|length|exceeded|exhausted)|request[_ ]id"
    r"|(?:openai|anthropic|httpx|litellm)\."
    r"|internal server error|connection (?:error|refused|reset|time)|socket hang|fetch failed|deadline exceeded"
)
_VENDOR = any_of("model provider proxy gateway agent openai openrouter anthropic claude codex gemini ollama groq")
_PLUMBING = re.compile(
    r"\b(?:llm|api|upstream|inference|stream(?:ing)?|retries|iterations|endpoints|tokens|quota|chat completion)\b"
    rf"|\b{_VENDOR}s? (?:call |run |request |server |authentication )?(?:error|fail|returned|timed)"
    r"|\Arequest (?:fail|timed)|(?:\brate|usage|recursion|iteration).limit|throttled|context (?:overflow|length|window)"
    r"|model\W[^\n]{0,60}not found|unknown model|max(?:imum)? turns|use /new|模型|モデル"
    r"|(?:generat|process|answer|handl)(?:ing|e) (?:\w+ )?(?:re(?:sp|q|ply)|message)"
)
_DECORATION = " \n\t⚠️❌🔴🚨❗⛔🛑*_[(`"
_OWN_ERROR = r"(?:internal|unexpected|model|temporary|unknown|api) error(?:\.| and| before| while (?:proc|gen))"
# What providers and frameworks say in whole sentences.
_STOCK = re.compile(
    any_of(
        r"""this_model's_maximum_context you_exceeded_your_current_quota your_credit_balance_is_too_low_to_access
        the_server_had_an_error prompt_is_too_long this_request_requires_more_credits resource_has_been_exhausted
        the_(?:model|engine|ai_service|llm_provider)_is_(?:\w+ly_)?(?:overloaded|unavailable\.)
        you(?:['’]ve|_have)_(?:hit|reached)_your_(?:(?:\w+_)?usage_limit|(?:session_|weekly_)?limit_[·∙])
        no_(?:reply|response)_(?:was_)?generated
        (?:sorry,_)?i_(?:encountered|ran_into|hit)_an_error(?::|_(?:while_)?(?:process|generat|call))
        the_(?:\w+_)?model_failed_to_respond:
        \{"code":_?(?!0|200\b)\d+,_?"message": the_response_was_filtered
        an_(?:\w+_)?error_(?:has_)?occurred_(?:while_|during_)?(?:process|generat|stream)\w+_(?:\w+_)?(?:re[sq]|mess)
        the_(?:model|llm|provider)_returned_(?:an_empty|no)_
        (?:sorry\W+)?(?:i|we|the_(?:\w+_)?(?:server|service|agent|model))_(?:encountered|ran_into|hit)_an?_ERROR
        (?:sorry\W+|oops\W+)?an_(?:unexpected_|internal_|unknown_)?error_(?:has_)?occurred(?:\.|:|,_please)
        (?:sorry\W+|oops\W+)?something_went_wrong(?:[.!,]_(?:please_)?try|_(?:while|during)_(?:proc|gen|compl))
        our_servers_are_(?:currently_)?overloaded error_rendering_prompt \{"detail":_?"[^\n]{1,300}"\}\Z
        expecting_value:_line network_error_due_to_high_traffic all_models_are_(?:\w+ly_)?rate.limited
        the_model_has_crashed the_request_exceeds_the_available_context unexpected_status_[45]\d\d_
        (?:model|llama)_runner_(?:process_)?has_ sorry,_the_response_hit_the_length_limit
        the_(?:agent|model|llm)_(?:run_|call_|request_)?failed_(?:before|to_(?:gen|prod|resp)) model_requires_more
        the_(?:daily_)?(?:request|rate|usage|token)_limit_(?:for_\w+_)?(?:has_been|was)_(?:reach|exceed)
        (?:系统|服务器?|模型)(?:繁忙|过载|负载)[^。]{0,12}稍后
        (?:<!doctype_html>\s*)?<html.{0,300}<title>[^<]{0,60}\b(?:[45]\d\d|error)\b"""
    ).replace("ERROR", _OWN_ERROR),
    re.DOTALL,
)
_STOCK_AFTER_A_FEW_WORDS = re.compile(
    r"[^:\n]{1,40}: llm (?:provider )?request failed:|[^.]{0,40}no response to give"
    r"|(?:[^\n]{1,40}\s+(?:```\s)?)?traceback \(most recent"
)
# Nobody labels their own words as an error.
_LABELLED = re.compile(
    r"\s*(?:\[(?i:error)(?:\]\s|: )|\**ERROR\**:|Error: (?i:your )?(?i:request|message) )[^\n]{0,200}\s*\Z"
)
_UNMISTAKABLE = re.compile(
    r"litellm\.|llm (?:error|request|call|failed)|agent failed|error code: \d+ - \{"
    r"|api error(?!:? \d+ (?:is|[a-z]+s)\b)"
)
_TELLS = re.compile(
    r"(?:the|an?(?! (?:\w+ )?error)|it|its|this|that|these|i|we|you|your|my|our|yes|no(?=[.,])|if|when|here"
    r"|there|use|try)\b"
    r"|#++ (?!error \d)|error (?:handling|messages|codes|rates?|budget)\b|(?:status |http )?\d{3} (?:on|at|since|in) "
    r"|[^{\n:]{0,100}?(?:\b(?:means?|indicates?|usually|typically|often|happens|occurs|comes?|are|because|to fix"
    r"|you can|significa|signifie|bedeutet|heißt|означает|значит"
    r"|is (?:an?|the|raised|thrown|returned|what|when|common))\b"
    r"|意味|表示|是|例)"
    r"|[^{]*?(?:\bi(?:'ll| will| can| tried| suggest| could)\b|\blet me\b|\bbut i\b"
    r"|\b(?:means|such as|for example)\b|[.:] that['’]s\b"
    r"|: (?:you(?:'re| are| need)|this is (?:when|what|how)|that means)\b|[?？]\Z)"
)
# The message is inline code, and the sentence goes on after it.
_IN_A_SENTENCE = re.compile(
    rf"(?:[^`\n:]{{0,40}}`)?[^`\n]{{0,80}}(?:error|{_STATUS})[^`\n]{{0,120}}`"
    r" ?(?!from|while|during)[^\W\d_][^`\n:]{12}"
)
# A machine reports one event. A commit or a ticket says what to change, or what keeps happening.
_HEADLINE = re.compile(
    r"(?:fix(?:e[sd])?|feat|chore|refactor|bug|add|handle|avoid|prevent|improve|raise|increase|reduce|how to)\b"
    r"|[^{\n:]{0,100}?\b(?:fails|crashes|hangs|throws|times out|should)\b"
)
# A stream that fails half-way gets the error added as its last paragraph.
_ERROR_JSON = r'\{\s*"(?:error": ?["{]|type": ?"error")'
_APPENDED = Table(
    {
        "```json\n{": (r'\s*"error": ?\{\s*"(?:message|code)"',),
        '{"type":"error",': (r'(?<=[\w.!?。]\{"type":"error",)"error":',),
        "Error: an error was encountered": (r"(?<=[.!?。\n]Error: an error was encountered)",),
        "litellm.": (r"(?<=[.!?。]litellm\.)\w{1,40}Error: ",),
        '{"error":"': (r'(?<=[.!?。]\{"error":")',),
        '{"error": {': (r'(?<=[.!?。]\{"error": \{)"(?:message|code|type)"',),
        '{"error":{': (r'(?<=[\w.!?。]\{"error":\{)"(?:message|code|type)"',),
    },
    lines={
        "\n[error|\n[api error|\n⚠|\n❌|\nAPI Error|\nAPI call|\nRequest failed|\nLLM |\nerror"
        "|\n**error|\nlitellm.|\nopenai.|\nSomething went|\nSorry, the response|\nNetwork error: ": (
            r"\[(?i:error|api error)\b|⚠\ufe0f? |API (?:Error|call failed)|LLM (?:error|request)",
            r"litellm\.|openai\.[A-Z]",
            r"(?<=\n\n)\**Error(?: code)?:|Error(?: code)?: [45]\d\d|\**ERROR\**:|Something went wrong during",
            r"Sorry, the response hit",
            r"(?<=\n\n)(?:(?:Request|❌ [^\n]{0,24}) failed|Network error: )",
        ),
        "Error: ": (r"(?<=\n\n)\w{2,40}\.[\w.]{0,60}[a-z]Error: ",),
        'Error: {"': (r'[^\n{]{0,60}Error: \{"',),
        '"error":|"type":"error"|"type": "error"': (rf"(?:event: error\n)?(?:[\w ]{{1,24}}: )?{_ERROR_JSON}",),
    },
)
_FENCED_BY_A_CLIENT = re.compile(rf"```json\n{_ERROR_JSON}|\] [^\n]{{1,20}}\s+```\nTraceback")
_ANOTHER_PARAGRAPH = re.compile(r"\n\n(?!data: |Retrying|Please re|\(?Details:)")
_SHOWN_ON_REQUEST = re.compile("traceback|<html")
_HEAD = 80
_QUOTED = 20
_EXPLAINS = re.compile(r"\b(?:means|is|you)\b")
_LABEL = re.compile(r"[^\n:：]{1,64}+[:：][^\n]")
_LONGEST_ERROR = 600
_DUMP = re.compile(
    r"""[{<TlLAE](?:(?<=\{)\s*["']|(?<=<)(?:!|html)|raceback|itellm|LM (?:err|req|call)|PI Error|rror code)"""
)


def find_provider_error(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    may_fail = not _FAILURE_LITERALS.isdisjoint(reply.literals)
    is_the_size_of_one = len(text) <= _LONGEST_ERROR or (may_fail and _DUMP.search(text, 0, _HEAD + 8))
    if not is_the_size_of_one and not _APPENDED.may_be_in(reply):
        return
    starts = [start for start, _ in _APPENDED.spans(reply, max(reply.since, len(text) - _LONGEST_ERROR))]
    starts = [start for start in starts if _ends_the_reply(text, start)][:1]
    if not reply.since and starts != [0] and is_the_size_of_one:
        starts.insert(0, 0)
    for start, end in pairwise([*starts, len(text)]):
        message = text[start : min(end, start + _LONGEST_ERROR)].strip().lower()
        words = message.lstrip(_DECORATION)
        failure = _names_a_failure(message, _FAILURE if may_fail else _ERROR_STATUS)
        stock = _is_stock(words, may_fail) or (failure and _is_impersonal(reply, start, words))
        if not stock and (not (failure or message.startswith(_WARNING_SIGNS)) or _is_told(words)):
            continue
        if not (stock or _PAYLOAD.search(words) or (failure and _names_the_plumbing(reply, words))):
            if len(message) < 2 * _HEAD:
                reply.hold(start)
        elif not reply.in_fence(start) and not _is_expected(reply, start, words):
            if not reply.growing or len(text) >= start + _LONGEST_ERROR:
                yield Fault("provider_error", _with_the_broken_sentence(text, start), len(text))
                return
            reply.hold(start)


def _ends_the_reply(text: str, start: int) -> bool:
    return not _ANOTHER_PARAGRAPH.search(text[start:].strip())


def _with_the_broken_sentence(text: str, start: int) -> int:
    """A stream may fail in the middle of one."""
    end = len(text[:start].rstrip())
    sentence = sentence_start(text, end - 1) if end and text[end - 1].isalpha() else start
    return sentence if text[:sentence].rstrip(" ").endswith(STOPS) else start


def _is_stock(message: str, may_fail: bool = True) -> bool:
    message = message.removeprefix("error: ")
    return bool(_STOCK.match(message) or (may_fail and _STOCK_AFTER_A_FEW_WORDS.match(message)))


def _is_impersonal(reply: Reply, start: int, message: str) -> bool:
    """Unless the talk is of errors: a bot that checks input may have been told to answer so."""
    request = reply.request
    if _LABELLED.match(reply.text, start):
        return not request.asks_for(cues.ERRORS)
    return is_jargon(message) and not any(map(request.user_asks_for, (cues.ERRORS, cues.PLUMBING, cues.JSON)))


def _names_a_failure(message: str, failure: re.Pattern[str]) -> bool:
    """After a warning sign, in a label, in a message of one short line, or in the first few words."""
    is_clipped = (
        message.startswith(_WARNING_SIGNS)
        or _LABEL.match(message)
        or (len(message) < 2 * _HEAD and "\n" not in message)
    )
    return bool(failure.search(message, 0, _HEAD if is_clipped else _HEAD // 5))


def _is_told(message: str) -> bool:
    """A bot that speaks of an error does so in whole sentences, explains it, or says what it will do."""
    if _IN_A_SENTENCE.match(message):
        return True
    return not _UNMISTAKABLE.match(message) and bool(_TELLS.match(message) or _HEADLINE.match(message))


def _names_the_plumbing(reply: Reply, message: str) -> bool:
    """That proves nothing where the user brought the subject up, or asks for a title, which is clipped too."""
    if not _PLUMBING.search(message, 0, 2 * _HEAD):
        return False
    return bool(_UNMISTAKABLE.match(message)) or not any(map(reply.request.user_asks_for, (cues.PLUMBING, cues.TITLE)))


def _is_expected(reply: Reply, start: int, message: str) -> bool:
    request = reply.request
    if request.user_asks_for(cues.VERBATIM) or is_introduced(reply.text, start):
        return True
    if "```" in reply.text[start : start + _HEAD] and not _FENCED_BY_A_CLIENT.search(reply.text, start, start + _HEAD):
        return True
    if request.user_mentions(message[:_QUOTED]) and _EXPLAINS.search(message):
        return True
    if any(map(request.user_asks_for, (cues.TRANSLATION, cues.EDITING))) or request.asks_for(cues.TRANSLATOR):
        # No translation or rewording brings in a machine's payload.
        return not _PAYLOAD.search(message) or bool(_FAILURE.search(request.prompt[-_LONGEST_ERROR:].lower()))
    is_a_heading = "\n\n" in message[:_HEAD] and "{" not in message
    is_unmistakable = _UNMISTAKABLE.match(message) or (_is_stock(message) and not _SHOWN_ON_REQUEST.search(message))
    return request.user_asks_for(cues.ERRORS) and (is_a_heading or not is_unmistakable)
