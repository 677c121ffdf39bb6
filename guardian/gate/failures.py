"""The provider-error rule: an error message delivered as the reply.

An error names a failure at once, in a label or a clipped sentence, and shows where it comes from: by a payload that
only machines write, or by the plumbing of a model call. A bot that explains an error, or tells of one, does neither.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from guardian.gate import cues, symptoms
from guardian.gate.boundaries import STOPS, sentence_start
from guardian.gate.jargon import is_jargon
from guardian.gate.parties import any_of
from guardian.gate.quoting import is_introduced
from guardian.gate.reply import Fault, Reply
from guardian.gate.tables import Table

_WARNING_SIGNS = ("⚠", "❌")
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
_MAKES_AMENDS = re.compile(r"(?:, so|\.) (?:i|we)(?:['’]ve| have)? (?:sent|\w+ed) ")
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
    rf"(?:[^`\n:]{{0,40}}`)?[^`\n]{{0,80}}(?:error|{symptoms.STATUS})[^`\n]{{0,120}}(?<! )`"
    r" ?(?!from|while|during)[^\W\d_][^`\n:]{12}"
)
# A machine reports one event. A commit, a ticket or an agent says what to change, what changed or what keeps happening.
_HEADLINE = re.compile(
    r"(?:fix(?:e[sd])?|feat|chore|refactor|bug|add|handle|avoid|prevent|improve|raise|increase|reduce|how to)\b"
    r"|(?:done|todo|(?:add|updat|implement|remov|renam|creat|delet|merg|open|deploy|chang|handl|resolv)ed)\b"
    r"|(?:build|deploy|ci|tests?|lint|migration|backup) failed"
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
        "|\n**error|\nlitellm.|\nopenai.|\nSomething went|\nSorry, the response"
        "|\nNetwork error: |\n**NETWORK ERROR|\nstream disconnected": (
            r"\[(?i:error|api error)\b|⚠\ufe0f? |API (?:Error|call failed)|LLM (?:error|request)",
            r"litellm\.|openai\.[A-Z]",
            r"(?<=\n\n)\**Error(?: code)?:|Error(?: code)?: [45]\d\d|\**ERROR\**:|Something went wrong during",
            r"Sorry, the response hit",
            r"(?<=\n\n)(?:(?:Request|❌ [^\n]{0,24}) failed|Network error: |\*\*NETWORK ERROR DUE)",
            r"stream disconnected before completion: ",
        ),
        "Error: ": (r"(?<=\n\n)\w{2,40}\.[\w.]{0,60}[a-z]Error: ",),
        'Error: {"': (r'[^\n{]{0,60}Error: \{"',),
        '"error":|"type":"error"|"type": "error"': (rf"(?:event: error\n)?(?:[\w ]{{1,24}}: )?{_ERROR_JSON}",),
    },
)
_FENCED_BY_A_CLIENT = re.compile(rf"```json\n{_ERROR_JSON}|\] [^\n]{{1,20}}\s+```\nTraceback")
_ANOTHER_PARAGRAPH = re.compile(r"\n\n(?!data: |Retrying|Please (?:resend|retry)|\(?Details:|\(error_code)")
_SHOWN_ON_REQUEST = re.compile("traceback|<html")
_HEAD = 80
_QUOTED = 20
_YOUNG_PARAGRAPH = 20
_EXPLAINS = re.compile(r"\b(?:means|is|you)\b")
_LABEL = re.compile(r"[^\n:：]{1,64}+[:：][^\n]")
_LONGEST_ERROR = 600
_DUMP = re.compile(
    r"""[{<TlLAE](?:(?<=\{)\s*["']|(?<=<)(?:!|html)|raceback|itellm|LM (?:err|req|call)|PI Error|rror code)"""
)


def find_provider_error(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    may_fail = not symptoms.FAILURE_LITERALS.isdisjoint(reply.literals)
    is_the_size_of_one = len(text) <= _LONGEST_ERROR or (may_fail and _DUMP.search(text, 0, _HEAD + 8))
    if not is_the_size_of_one and not _APPENDED.may_be_in(reply):
        return
    starts = [start for start, _ in _APPENDED.spans(reply, max(reply.since, len(text) - _LONGEST_ERROR))]
    starts = [start for start in starts if _ends_the_reply(reply, start)][:1]
    if not reply.since and starts != [0] and is_the_size_of_one:
        starts.insert(0, 0)
    for start, end in pairwise([*starts, len(text)]):
        message = text[start : min(end, start + _LONGEST_ERROR)].strip().lower()
        words = message.lstrip(_DECORATION)
        failure = _names_a_failure(message, symptoms.FAILURE if may_fail else symptoms.FAILING_STATUS)
        stock = _is_stock(words, may_fail) or (failure and _is_impersonal(reply, start, words))
        if not stock and (not (failure or message.startswith(_WARNING_SIGNS)) or _is_told(words)):
            continue
        if not (stock or symptoms.has_a_payload(words) or (failure and _names_the_plumbing(reply, words))):
            if len(message) < 2 * _HEAD:
                reply.hold(start)
        elif not reply.in_fence(start) and not _is_expected(reply, start, words):
            if not reply.growing or len(text) >= start + _LONGEST_ERROR:
                yield Fault("provider_error", _with_the_broken_sentence(text, start), len(text))
                return
            reply.hold(start)


def _ends_the_reply(reply: Reply, start: int) -> bool:
    """In a stream, a paragraph that has only begun may yet be more of the error."""
    rest = reply.text[start:].strip()
    gap = _ANOTHER_PARAGRAPH.search(rest)
    return not gap or (reply.growing and len(rest) - gap.end() < _YOUNG_PARAGRAPH)


def _with_the_broken_sentence(text: str, start: int) -> int:
    """A stream may fail in the middle of one."""
    end = len(text[:start].rstrip())
    sentence = sentence_start(text, end - 1) if end and text[end - 1].isalpha() else start
    return sentence if text[:sentence].rstrip(" ").endswith(STOPS) else start


def _is_stock(message: str, may_fail: bool = True) -> bool:
    message = message.removeprefix("error: ")
    is_stock = _STOCK.match(message) or (may_fail and _STOCK_AFTER_A_FEW_WORDS.match(message))
    return bool(is_stock and not _MAKES_AMENDS.search(message))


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
    if not symptoms.blames_the_plumbing(message):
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
        return not symptoms.has_a_payload(message) or bool(
            symptoms.FAILURE.search(request.prompt[-_LONGEST_ERROR:].lower())
        )
    is_a_heading = "\n\n" in message[:_HEAD] and "{" not in message
    is_unmistakable = _UNMISTAKABLE.match(message) or (_is_stock(message) and not _SHOWN_ON_REQUEST.search(message))
    return request.user_asks_for(cues.ERRORS) and (is_a_heading or not is_unmistakable)
