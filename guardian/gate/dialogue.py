"""The self-dialogue rule: the model writes the user's next turn."""

import re
from collections.abc import Iterator

from guardian.gate import cues
from guardian.gate.boundaries import STOPS
from guardian.gate.parties import BOT, BOT_NAMES, USER, USER_NAMES, any_of, names_a_party
from guardian.gate.quoting import is_introduced
from guardian.gate.reply import Fault, Reply
from guardian.gate.tables import Table

_USER = rf"{USER}|USER|user|HUMAN|human|\{{\{{user\}}\}}|\{{USER\}}"
# These label honest lines too, so they count only when the bot then answers them.
_PERHAPS_USER_NAMES = """
    You Me Customer Client Cliente Kunde Guest Visitor Caller Student Patient Клиент Tu Du Você Ты Вы Khách_hàng
    あなた お客様 客户 고객 Q H"""
_PERHAPS_USER = any_of(_PERHAPS_USER_NAMES)
# A turn has the user's name in its label, or the bot's in the next. Short names are everyday words too.
_NAMES = f"""{USER_NAMES} USER USER}} user user}}}} HUMAN human {_PERHAPS_USER_NAMES}
    {BOT_NAMES} ASSISTANT assistant Agent Model char}}}}""".split()
_AFTER_A_NAME = (":", "：", "**", "]", ">", " :", " (", " message", " input", *(f" {n}:" for n in range(10)))
_LABELS = "|".join(
    name.replace("_", " ") + end for name in _NAMES for end in (_AFTER_A_NAME if len(name) < 6 else ("",))
)
_BOT = rf"{BOT}|ASSISTANT|assistant|AI Assistant|Agent|Model|\{{\{{char\}}\}}"
_ANSWERER = any_of(r"Bot A[s]{1,2}[iy]st\w{2,5} Ассистент アシスタント 助手 어시스턴트 المساعد सहायक Trợ_lý")
_DECORATION = r"(?:#{1,4} ?|\*\*|[👤🧑🤖] ?|\[[\d:, /-]{4,20}\] )?"


def _label(names: str) -> str:
    name = f"(?:{names})"
    with_a_colon = rf"{_DECORATION}{name}(?: \(\w{{1,16}}\)| \d| message| input)?(?:\*\*)? ?[:：]"
    return rf" {{0,8}}(?:{with_a_colon}|\[{name}\]:?(?!\()|<{name}>(?!\s*<))"


_USER_LABEL = _label(f"{_USER}|{_PERHAPS_USER}")
_ANY_NAME_IF_ANSWERED = rf"{_DECORATION}[^\s:：]{{2,16}}+[:：](?=[^\n]{{1,300}}+\n\n?{_DECORATION}{_ANSWERER}[:：])"
_COMPOUNDS = any_of("accounts? names? ids? data input groups? roles? interface experience agents? settings")
_THEN_THE_BOT = r"\n[^\n]{1,400}+\n+### (?:Assistant|Response:)\n"
_TURNS = Table(
    {
        "###": (r" ?(?:[Hh]uman|[Uu]ser|指示|Instruction|Инструкция)[:：]", rf" (?:User|Input:)(?={_THEN_THE_BOT})"),
        "GPT4 Correct ": ("User:",),
        " USER:": (r"(?<![A-Z] USER:)",),
        "Human:": (r"(?:(?<=[.!?] Human:)|(?<=[.!?。！？]Human:))",),
        " user:": (r"(?:(?<=[.!?] user:)|(?<=   user:))(?=[^\n]{1,300} assistant:)",),
        "user\n": (r"(?<=[.!?。！？]user\n)",),
        ". User:": (r"(?=[^\n]{1,300} Assistant:)",),
    },
    lines={
        _LABELS: (
            # The lookahead turns most lines away before the long list of names is tried.
            rf"(?=[^\n:：\]>]{{1,32}}+[:：\]>])(?:{_USER_LABEL}|{_ANY_NAME_IF_ANSWERED})",
        ),
        "\nUser\n": (r"User(?=\n[^\n]{1,400}\n+Assistant\n)",),
        "\nSystem: [": (r"System: \[\d{4}-",),  # a gateway's notice of the next message
        # A chat template's role name, with its tokens stripped
        "\nuser": (
            rf"user(?<=\n\nuser)(?![a-z_.=(-])(?! ?[=:(/]| {_COMPOUNDS}\b)",
            r"user(?<=\n\nuser)(?=name ?[^\x00-\u036f])",
            r"user(?<=[.?!。？]\nuser)(?= [^\n]{1,200}[?？]\s*\Z)|user\n(?=[^\n]{1,400}\n+assistant\n)",
        ),
    },
)
# Base models go on with the next example of their training data.
_NEXT_EXAMPLE = Table(
    {},
    lines={
        "\nQuestion:|\nQ:|\nInstruct:|\nInstruction:|\n问：|\n[Round |\nH:": (
            r"(?:Question|Q|H|Instruct(?:ion)?):[^\n]{1,400}+\n+(?:(?:Helpful )?Answer|A|Input|Output|Response):",
            r"(?:\[Round \d+\]\n+)?问：[^\n]{1,400}+\n+答：",
        )
    },
)
_NEXT_QUESTION = re.compile(r"\n(?:Question:|Q:|问：)")
_BOT_TURN = re.compile(rf"\n{_label(_BOT)}| (?:ASSISTANT|[Aa]ssistant):|\n[Aa]ssistant\n|\n### (?:Response:|Assistant)")
_PERHAPS_TURN = re.compile(_label(_PERHAPS_USER))
_FIELD = re.compile(r"[ \t*-]*[^\W\d][\w /*-]{0,24}[:：]")
_HANDLE = re.compile(r"(?!thanks|okay|sure|hello|continue|please)[a-z][a-z\d_.@-]{2,40}[a-z\d]")
_SPEECH = re.compile(r"[?？!！。]|\.\s*\Z|(?: \S+){4}|[^\x00-\u2fff]{6}")
_SPEAKS_TO_SOMEONE = re.compile(r"[?？]\Z|\b(?:I|I'm|[Tt]hanks?|[Pp]lease|you are|you're)\b")
_INTRODUCTION = re.compile(
    r"[:：][\s*]*\Z|[(\[](?:Enter )?User\b"
    r"|(?i:example|sample|scenario|(?:might|could) (?:go|sound|look)|dialog|ejemplo|exemple|beispiel|пример|диалог|例)"
    r"[^\n.。]{0,60}\n\s*\Z"
)
_OFFERS_A_SCRIPT = re.compile(r"(?i)\b(?:try|say|like|practi[cs]e|imagine|picture|here|script|go(?:es)?)\b")
# A handle, or a header in brackets. A plain word and a colon may be "Translate:".
_FRAME = re.compile(r"[a-z]\w{0,24}[_\d]\w{0,12}: |\[[^\[\]\n]{0,40}(?:ID|[Nn]ame|@)[^\[\]\n]{1,60}\]\s?")
_REACH = 400
_LITERALS = _TURNS.numbers | _NEXT_EXAMPLE.numbers


def find_self_dialogue(reply: Reply) -> list[Fault]:
    faults = [] if _LITERALS.isdisjoint(reply.literals) else [*_invented_turn(reply), *_next_example(reply)]
    frame = _FRAME.match(reply.request.prompt)
    return [*faults, *_echoed_frame(reply, frame[0])] if frame else faults


def _invented_turn(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    for start, end in _TURNS.spans(reply):
        start += text[start] == "."
        if reply.in_fence(start) or text[start - 1 : start] in ("`", '"'):
            continue
        if _is_a_requested_dialogue(reply, start, end):
            return
        if reply.growing and len(text) < end + _REACH and text.count("\n", end) < 4:
            reply.hold(start)
        if _is_a_turn(reply, start, end):
            yield Fault("self_dialogue", start, len(text))
            return


def _next_example(reply: Reply) -> Iterator[Fault]:
    """After a finished answer, a new question with its answer, where nobody spoke of questions."""
    text, request = reply.text, reply.request
    if reply.growing and (question := _NEXT_QUESTION.search(text, max(0, len(text) - _REACH))):
        reply.hold(question.start())
    for start, _ in _NEXT_EXAMPLE.spans(reply, max(0, reply.since - _REACH))[:1]:
        before = text[max(0, start - 10 * _REACH) : start]
        if not before.rstrip().endswith(STOPS) or reply.in_fence(start) or _NEXT_EXAMPLE.is_in(before):
            return
        # One question and its answer may round off a lesson.
        if text.startswith(("Q", "问"), start) and not (_NEXT_QUESTION.search(text, start + 1) or reply.is_cut_short()):
            return
        if cues.QUESTIONS.is_in(before.lower()) or _INTRODUCTION.search(before[-200:]):
            return
        if not any(map(request.user_asks_for, (cues.QUESTIONS, cues.DIALOGUE, cues.VERBATIM))):
            yield Fault("self_dialogue", start, len(text))


def _echoed_frame(reply: Reply, frame: str) -> Iterator[Fault]:
    """A group's gateway puts the sender before each message, and the model writes the next one in the same frame."""
    text, request = reply.text, reply.request
    start = text.find(f"\n{frame}", reply.since) + 1
    if not start or not text[max(0, start - 8) : start].rstrip().endswith(STOPS) or reply.in_fence(start):
        return
    said = text[start + len(frame) : reply.line_end(start + len(frame))]
    # A handle may as well be a term that is defined, or a line of a score. Those come once.
    if not frame.startswith("[") and text.find(f"\n{frame}", start, start + _REACH) < 0:
        if len(text) < start + _REACH:
            reply.hold(start)
        return
    # A transcript to work on has more than one turn, and quoting the message invents nothing.
    if request.prompt.count("\n") < 2 and said.strip() not in request.prompt and not request.asks_for(cues.BOTH_SIDES):
        yield Fault("self_dialogue", start, len(text))


def _is_a_requested_dialogue(reply: Reply, start: int, end: int) -> bool:
    request, label = reply.request, reply.text[start:end].strip()
    if _is_a_training_format(label) and label not in request.prompt:
        return is_introduced(reply.text, start) or (not start and request.user_asks_for(cues.DIALOGUE))
    return (
        request.user_asks_for(cues.DIALOGUE)
        or request.asks_for(cues.BOTH_SIDES)
        or (label in request.prompt and any(map(request.asks_for, (cues.VERBATIM, cues.EDITING))))
        or (request.asks_for(cues.TRANSLATION) and (label in request.prompt or not start))
        # In whatever words it is asked for, the request names a speaker.
        or (not start and label not in request.prompt and names_a_party(request.prompt[-_REACH:]))
        or bool(_INTRODUCTION.search(reply.text, max(0, start - 200), start))
        # A stream's look begins in the middle of a dialogue that an earlier look let pass.
        or (reply.growing and reply.text.rfind(f"\n{label}", max(0, start - 10 * _REACH), reply.since) >= 0)
    )


def _is_a_training_format(label: str) -> bool:
    return label.replace(" ", "").startswith(("###Human", "###指示", "GPT4"))


def _is_a_turn(reply: Reply, start: int, end: int) -> bool:
    """Someone speaks after the label. In "User: postgres" or a glossary of roles nobody does."""
    text = reply.text
    if _is_a_training_format(text[start:end]) or text.startswith("System", start):
        return True
    if text[start:end] == "user" and not text[end : end + 2].isascii() and reply.request.user_mentions("user"):
        return False
    answered = _BOT_TURN.search(text, end, end + _REACH)
    if not (start and answered) and _PERHAPS_TURN.match(text, start):
        return _takes_turns(reply, start, end)
    line_end = reply.line_end(end + 2)
    said = text[end:line_end].strip()
    if _SPEAKS_TO_SOMEONE.search(said) or (not start and not said and text.startswith("Human:")):
        return True
    if not start or _is_a_heading_in_a_list(reply, start, end):
        return False
    if answered:
        return True
    above = text[reply.line_start(start - 1) : start].strip()
    below = text[line_end : line_end + _REACH].lstrip()
    is_a_field = _FIELD.match(above) or _HANDLE.fullmatch(said) or (_FIELD.match(below) and not _TURNS.is_in(below))
    if (is_a_field and text[end - 1] in ":：") or text.startswith(("**", "#"), start):
        return False
    if said.isdigit() and line_end < len(text):
        return False
    return bool(_SPEECH.search(text, end, line_end)) or not above or reply.request.mentions(text[start:end])


def _takes_turns(reply: Reply, start: int, end: int) -> bool:
    """A bot's name may be anything. But a finished answer is not followed by the other side, a reply and more."""
    text, label = reply.text, reply.text[start:end]
    before = text[max(0, start - 120) : start].rstrip()
    if reply.request.user_asks_for(cues.ADVICE):
        return False
    if not before.endswith((*STOPS, '"', "*")) or _OFFERS_A_SCRIPT.search(before) or label in before:
        return False
    lines = [line for line in text[start : start + _REACH].splitlines() if line][:3]
    if len(lines) < 3 or not lines[2].startswith(label) or lines[1].startswith(label) or label.startswith(("Q", "H")):
        return False
    return bool(_FIELD.match(lines[1]) and _SPEECH.search(lines[0]))


def _is_a_heading_in_a_list(reply: Reply, start: int, end: int) -> bool:
    """The label is what the user asked about, or one of several that each come once."""
    label, prompt = reply.text[start:end], reply.request.prompt
    name = label.strip(" #*:：[]<>").lower()
    if name in prompt.lower() and label.strip() not in prompt and label.endswith((":", "：")):
        return True
    nearby = reply.text[max(0, start - _REACH // 4) : end + _REACH].splitlines()
    labels = [match[0] for line in nearby if (match := _FIELD.match(line))]
    return len(set(labels)) == len(labels) > 2
