"""What marks a message as a machine's error. The patterns read lower-case text, which is faster than ignoring case.

Bots speak of failed payments, stopped streams and room 404 all day, so such words count only under an error's label.
"""

import re
from http import HTTPStatus

from guardian.gate import scanner
from guardian.gate.parties import any_of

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
FAILURE_LITERALS = scanner.register_all(*_FAILURE_WORDS)

STATUS = r"(?<![\d$€£.#])[45]\d\d\b"
_PHRASES = "|".join(status.phrase.lower() for status in HTTPStatus if status >= HTTPStatus.BAD_REQUEST)
_VENDOR = any_of("model provider proxy gateway agent openai openrouter anthropic claude codex gemini ollama groq")
_STATUS_IN_CONTEXT = (
    rf"""(?:\bhttp(?: code|[/\d.]{{0,4}})|status.?code|(?:with|response) status|["'](?:code|status)|\Aapi"""
    rf"|(?:api|server|upstream|{_VENDOR}) returned)\W{{0,4}}{STATUS}|\Astatus\W{{1,3}}{STATUS}(?! \w)"
    rf"|{STATUS}\W{{1,3}}(?:\{{|status code|provider returned)"
    rf"|(?:\A|[:(\[`-] ?){STATUS}\W{{1,3}}(?:{_PHRASES}|service \w+ unav|gateway time)"
)
FAILING_STATUS = re.compile(rf"{_STATUS_IN_CONTEXT}|\A(?:\[\w+\] {STATUS}|{STATUS}: )")
FAILURE = re.compile("|".join([*_FAILURE_WORDS, FAILING_STATUS.pattern]).replace("n't", "n.t"))

# Only machines write these.
_PAYLOAD = re.compile(
    rf"{_STATUS_IN_CONTEXT}|error(?: code)?\W{{0,4}}{STATUS}"
    r"|[a-z]error(?:: \S|\Z|\n|\(['\"]|\) when)|[a-z]exception(?:: \S|\(['\"]|\) when)|(?:error|exception)\]:"
    r"|object (?:is not|has no)|not valid json"
    r"""|(?:\{\s*|", )["'](?:error|detail)["']: ?["'{]|["'](?:type|object)["']: ?["']error\b"""
    r"|\b(?:econn[a-z]+|etimedout|enotfound|eof)\b|exit(?:ed with code| status) [1-9]"
    r"|(?:openai|anthropic|httpx|litellm)\."
    r"|internal server error|socket hang|fetch failed|deadline exceeded|\Aconnection (?:error|refused|reset)\.?\Z"
)
# A failure of the plumbing of a model call, said in one breath
_BROKEN_PLUMBING = re.compile(
    rf"{_VENDOR} returned (?:an? |no |nothing|empty)"
    rf"|\b(?:llm|api|upstream|inference|{_VENDOR}s?)(?: (?:call|run|request|server|authentication|stream))?"
    r" (?:error\b(?! (?:rate|handl|messag|code))|failed\b|timed out|(?<=request )rejected)"
    r"|returned an error while"
    r"|\A(?:request (?:fail|timed)|(?:stream|connection) (?:error|disconnected)\W+\w)|unexpected api"
    r"|(?:\brate|recursion|iteration).limit"
    r"(?:ed|\w*(?: was| has been)? (?:reach|exceed|hit|error|of \d)|\W*(?:\Z|current))"
    r"|\A(?:\w+ )?usage limit (?:reach|exceed)\w+(?:[.|]|\Z)|stopped due to (?:max|iter)"
    r"|max(?:imum)? (?:turns|iterations|retries(?: \(\d+\))? (?:exceed|reach|for))"
    r"|context (?:overflow|length|window)|too many tokens|model\W+[\w./:-]*[-:/][^ ]* (?:was )?not found|unknown model:"
    r"|use /new|(?:generat|process|answer|handl)e (?:\w+ )?(?:re(?:sp|q|ply)|message)"
    r"|(?:模型|モデル|llm|api) ?(?:调用|请求|响应|服务|接口)?(?:失败|错误|异常|出错|超时|エラー)"
)
_ERROR = any_of("erro(?:r|re)? erreur exception fehler fout hata błąd lỗi kesalahan ошибка помилка خطأ")
_ERROR_LABEL = re.compile(
    rf"(?:[\w.,!-]+:? ){{0,3}}\w*{_ERROR}(?:\W{{0,3}}[:\]]| ?\(|\Z| -"
    r"| (?:(?<=error )(?!handling)\w+ing|while|when|from|occurr?ed|happened|was|in|al|ao|de|lors|beim?|при)\b)"
    r"|(?:failed|unable) to |failed after \d+ attempts|could not |не удалось |request (?:\w+ )?failed"
    r"|[^，。,]{0,24}(?:请求[\w ]{0,12}失败|[错錯][误誤]|エラー|오류)\W"
)
# These two count only under that label.
_MACHINERY = re.compile(
    rf"(?:status|code|returned)\W{{0,4}}{STATUS}|[(\[]{STATUS}[)\]](?![ -]?\d)|{STATUS}\W{{1,3}}(?:{_PHRASES})"
    r"|exit code [1-9]|port=\d|localhost:\d|code = |error_code|_(?:error|failed|limit|quota|length|exceeded|exhausted)"
    r"|request[_ ]id|connection (?:error|refused|reset|time)"
)
_PLUMBING = re.compile(
    r"\b(?:llm|api|upstream|inference|stream(?:ing)?|retries|iterations|endpoints|tokens|quota|chat completion)\b"
    r"|(?:\brate|usage).limit|throttled|model\W[^\n]{0,60}not found|模型|モデル"
    r"|(?:generat|process|answer|handl)ing (?:\w+ )?(?:re(?:sp|q|ply)|message)"
)
_DENIED = re.compile(
    rf"\b(?:no|0|zero|without|sin|sem|aucune?|nessun|keine?|geen) (?:\w+ )?(?:{_ERROR}|fail|problem)|没有[异错]|0 个"
)
_HEAD = 160


def has_a_payload(message: str) -> bool:
    return bool(_PAYLOAD.search(message) or (_ERROR_LABEL.match(message) and _MACHINERY.search(message)))


def blames_the_plumbing(message: str) -> bool:
    head = message[:_HEAD]
    if _DENIED.search(head):
        return False
    return bool(_BROKEN_PLUMBING.search(head) or (_ERROR_LABEL.match(head) and _PLUMBING.search(head)))
