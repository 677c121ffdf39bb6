"""Error messages in plain words. Each framework has its own, but all draw on the same few hundred words."""

import re

# A request, a session or a network may be the user's own, and a support bot speaks of those all day.
_THE_MACHINE = re.compile(
    r"\b(?<!that )(?<!your )(?:response|model|provider|json|internal|upstream|backend|api|llm|generat)"
    r"|encountered an error|模型|接口|响应|生成"
)
_JARGON = frozenset(
    """
    a an the this that your our my its of in on at to for from with while during after before due by or and but is was
    be been has have had not could cannot can did t i we it again please sorry apologize apologies oops
    error errors exception failed failure fail unable timeout timed time out unavailable exceeded exceeds invalid bad
    malformed unexpected unknown internal temporary temporarily currently repeated fatal unhandled empty missing wrong
    occurred happened encountered went something found returned received reached rejected refused aborted closed lost
    request requests response reply message messages server service network model provider json upstream backend
    session api call calls tool function output input id connection stream token tokens context length size limit
    maximum max rate traffic high load capacity status code line column position character string literal control
    parse parsing process processing generate generating generation get getting send sending fetch read complete
    completion try retry later moment contact administrator admin support check logs log refresh regenerate reload page
    details information more if problem issue persists agent run chat llm compatible openai end valid key
    """.split()  # noqa: SIM905 - a list would take a line for each word
)
_CHINESE_JARGON = re.compile(
    "请求|服务器?|模型|接口|响应|系统|生成|失败|错误|异常|超时|出错|抱歉|对不起|发生|出现|内部|未知|网络|连接|调用|处理|回复|消息"
    "|稍后|重试|再试|联系|管理员|检查|配置|暂时|不可用|[请了时或的]"
)
_WORD = re.compile(r"[^\W\d_]+")
_ANSWERS = ("no", "yes", "the ", "your ")
_LONGEST = 160
_FEWEST_WORDS = 3
_ALLOWED = 0.12
"""The share of other words. A bot that could not reach the weather service has more."""


def is_jargon(message: str) -> bool:
    """Whether a lower-case message of failure speaks of the machinery, and not of the user's own matter."""
    if len(message) > _LONGEST or "\n" in message or message.startswith(_ANSWERS) or not _THE_MACHINE.search(message):
        return False
    rest, chinese = _CHINESE_JARGON.subn(" ", message)
    words = _WORD.findall(rest)
    others = sum(word not in _JARGON and not word.endswith("error") for word in words)
    return len(words) + chinese >= _FEWEST_WORDS and others <= _ALLOWED * (len(words) + chinese)
