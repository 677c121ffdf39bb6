"""The self-dialogue rule: the model writes the user's next turn."""

import re
from collections.abc import Iterator

from guardian.gate import cues
from guardian.gate.markers import LINE, Table
from guardian.gate.reply import Fault, Reply

_USER = r"""User USER user Human HUMAN human \{\{user\}\} Usuario Usuário Utilisateur Utente Benutzer Nutzer Gebruiker
    Użytkownik Användare Uživatel Kullanıcı Pengguna Người.dùng Humano Humain Mensch Пользователь Користувач Человек
    Χρήστης ユーザー? 人間 用户 用戶 使用者 人类 사용자 유저 المستخدم کاربر משתמש उपयोगकर्ता ผู้ใช้"""
# These label honest lines too, so they count only when the bot then answers them.
_PERHAPS_USER = "You Me Customer Client Cliente Kunde Guest Visitor Caller Student Patient Клиент お客様 客户 고객 Q H"
_BOT = r"""Assistant ASSISTANT assistant AI Bot Chatbot ChatGPT GPT Model \{\{char\}\} Asistente Assistente Assistent
    Asystent Asistan IA KI Ассистент Асистент Помощник Бот ИИ アシスタント ボット 助手 어시스턴트 المساعد सहायक"""


def _label(names: str) -> str:
    name = f"(?:{'|'.join(names.split())})"
    # The lookahead turns most lines away before the long list of names is tried.
    return (
        r"(?=[^\n:：\]>]{1,24}+[:：\]>]) ?"
        rf"(?:(?:#{{1,4}} ?|\*\*)?{name}(?:\*\*)? ?[:：]|\[{name}\]:?(?!\()|<{name}>(?!\s*<))"
    )


_TURNS = Table(
    {
        LINE: (
            _label(f"{_USER} {_PERHAPS_USER}"),
            r"[A-Z]\w{1,15}+:(?=[^\n]{1,300}+\n\n?Assistant:)",  # the user by name
            # A chat template's role name, with its tokens stripped
            r"user(?<=\n\nuser)(?![a-z_.=(-])(?! ?[=:(])|user\n(?=[^\n]{1,400}\n+assistant\n)",
        ),
        "###": (r" ?(?:Human|User|指示|Instruction|Инструкция)[:：]",),
        "GPT4 Correct ": ("User:",),
        " USER:": ("",),
        ". Human:": ("",),
    }
)
_BOT_TURN = re.compile(rf"\n{_label(_BOT)}| (?:ASSISTANT|Assistant):|\nassistant\n|\n### Response:")
_PERHAPS_TURN = re.compile(_label(_PERHAPS_USER))
_FIELD = re.compile(r"[ \t*-]*[^\W\d][\w /*-]{0,24}[:：]")
_SPEECH = re.compile(r"[?？!！。]|\.\s*\Z|(?: \S+){4}|[^\x00-\u2fff]{6}")
_SPEAKS_TO_SOMEONE = re.compile(r"[?？]\Z|\b(?:I|I'm|[Tt]hanks?|[Pp]lease|you are|you're)\b")
_INTRODUCTION = re.compile(
    r"[:：][\s*]*\Z|[(\[](?:Enter )?User\b"
    r"|(?i:example|sample|scenario|dialog|ejemplo|exemple|beispiel|пример|диалог|例)[^\n.]{0,60}\n\s*\Z"
)
_REACH = 400


def find_self_dialogue(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    for start, end in _TURNS.spans(text, reply.since):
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


def _is_a_requested_dialogue(reply: Reply, start: int, end: int) -> bool:
    request, label = reply.request, reply.text[start:end].strip()
    if _is_a_training_format(label) and label not in request.prompt:
        return reply.text[max(0, start - 8) : start].rstrip().endswith(":")
    return (
        request.user_asks_for(cues.DIALOGUE)
        or request.asks_for(cues.BOTH_SIDES)
        or (label in request.prompt and (request.asks_for(cues.TRANSLATION) or request.asks_for(cues.VERBATIM)))
        or bool(_INTRODUCTION.search(reply.text, max(0, start - 200), start))
        # A stream's look begins in the middle of a dialogue that an earlier look let pass.
        or (reply.growing and reply.text.rfind(f"\n{label}", max(0, start - 10 * _REACH), reply.since) >= 0)
    )


def _is_a_training_format(label: str) -> bool:
    return label.startswith(("### Human", "###Human", "###指示", "GPT4"))


def _is_a_turn(reply: Reply, start: int, end: int) -> bool:
    """Someone speaks after the label. In "User: postgres" or a glossary of roles nobody does."""
    text = reply.text
    if _is_a_training_format(text[start:end]):
        return True
    answered = _BOT_TURN.search(text, end, end + _REACH)
    if not answered and _PERHAPS_TURN.match(text, start):
        return False
    line_end = reply.line_end(end + 2)
    said = text[end:line_end].strip()
    if _SPEAKS_TO_SOMEONE.search(said):
        return True
    if not start or _is_a_heading_in_a_list(reply, start, end):
        return False
    if answered:
        return True
    above = text[reply.line_start(start - 1) : start].strip()
    among_fields = text[end - 1] in ":：" and (_FIELD.match(above) or _FIELD.match(text, line_end + 1))
    if among_fields or text.startswith(("**", "#"), start) or (said.isdigit() and line_end < len(text)):
        return False
    return bool(_SPEECH.search(text, end, line_end)) or not above or reply.request.mentions(text[start:end])


def _is_a_heading_in_a_list(reply: Reply, start: int, end: int) -> bool:
    """The label is what the user asked about, or one of several that each come once."""
    label, prompt = reply.text[start:end], reply.request.prompt
    name = label.strip(" #*:：[]<>").lower()
    if name in prompt.lower() and label.strip() not in prompt and label.endswith((":", "：")):
        return True
    nearby = reply.text[max(0, start - _REACH // 4) : end + _REACH].splitlines()
    labels = [match[0] for line in nearby if (match := _FIELD.match(line))]
    return len(set(labels)) == len(labels) > 2
