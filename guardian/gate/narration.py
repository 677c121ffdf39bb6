"""The narration rule: the bot tells the story of the chat instead of taking part in it."""

import re
from collections.abc import Iterator

from guardian.gate import cues
from guardian.gate.boundaries import sentence_start
from guardian.gate.parties import names_a_party
from guardian.gate.passages import (
    REACH,
    Passage,
    Sign,
    addressed_at,
    find_signs,
    first_fault,
    groups,
    with_heading,
)
from guardian.gate.phrases import Phrases
from guardian.gate.reply import Fault, Reply

_THE_USER = Phrases(
    """
    the {user|human}; User; {el|al|del} usuario; {o|ao|do} {usuário|utilizador}
    l'{utilisateur|utente}; {der|dem|den} {nutzer|benutzer}; de gebruiker; użytkownik~; kullanıcı~
    pengguna; người dùng; пользовател~; користувач~; 用户; 用戶; 使用者; ユーザー; 사용자; المستخدم; उपयोगकर्ता; ผู้ใช้
    """
)
_THE_BOT = Phrases(
    """
    the {assistant|bot|chatbot}; {the|The} AI; Assistant; I {replied|responded|answered}
    {el|al|del} asistente; {o|ao|do} assistente
    l'{assistant|assistente}; {der|dem|den|de} assistent~; asystent~; asistan~; asisten; trợ lý; ассистент~; асистент~
    助手; 助理; アシスタント; 어시스턴트; المساعد; सहायक; ผู้ช่วย
    """
)
# What was said. The present tense counts only where a use case would not read just the same.
_TOLD = Phrases(
    """
    {asked|inquired|said|replied|responded|answered|thanked|explained|told|gave|offered|suggested|mentioned|shared}
    {agreed|quoted|provided|expressed|advised|confirmed|reassured|waited|chose|decided|greeted|seemed|acknowledged}
    {apologized|apologised|recommended|requested|promised|proposed|reported|listed|wished|congratulated|informed}
    thanks the; asks {about|the}; explains how; says {that|goodbye}; mentions; greets; responds with empathy; not yet
    {stayed|stays} silent; is waiting for
    {preguntó|pidió|solicitó|explicó|respondió|agradeció|confirmó}
    {perguntou|informou|pediu|explicou|respondeu|agradeceu}
    a {demandé|proposé|répondu|expliqué|remercié}; ha {chiesto|risposto|spiegato|confermato|ringraziato}
    {fragte|erkundigte|antwortete|erklärte|bedankte|nannte|empfahl}; {vroeg|antwoordde|bedankte}
    {zapytał|odpowiedział|podziękował}; {sordu|açıkladı|belirtti|yanıtladı}; {bertanya|menjawab|menjelaskan}
    {спросил|попросил|ответил|объяснил|поблагодарил|предложил|интересовался|запитав|відповів}
    {询问|追问|告知|介绍了|回答了|解释了|推荐了|感谢|尚未}; {質問し|尋ね|答えま|紹介しま|説明しま|感謝}
    {물었|질문했|답했|안내했|설명했|감사}
    """
)
_THE_CHAT = Phrases(
    """
    {conversation|chat|session|turn|context} summary; summary of {this|the|earlier} {turn~|conversation|chat|exchange}
    conversation so far; {the|this} {conversation|exchange} {then|continued|began|ended|has ended}
    {the|this} {conversation|exchange} {turned|took|moved|came}
    in this {conversation|exchange|chat|response}; from a previous conversation; no {reply|response} {is |}needed
    resumen de la conversación; resumo da conversa; résumé de la conversation; riassunto della conversazione
    das gespräch; la conversa~; {диалог|разговор} заверш~; 对话摘要; 对话总结; 会話の要約; 대화 요약
    """
)
_DID = re.compile(r" (?:then )?[a-z]{3,}ed\b|(?<=[户手])[^，。]{0,8}了")
# A report on the reply, in place of it
_REPORTS = Phrases("{Replied to|Responded to|Answered|Greeted} the user; Provided the user with; 已向用户; 已回复用户")
_OTHER_NAMES = re.compile(r"[Tt]he (?:human|AI(?! assistant)|bot|chatbot)\b")
_OPENING_WORDS = 48

LITERALS = _THE_USER.numbers | _THE_BOT.numbers


def find_narration(reply: Reply) -> list[Fault]:
    return first_fault("narration", narration_signs(reply), reply)


def narration_signs(reply: Reply) -> Iterator[Passage]:
    kinds = (_REPORTS, _THE_CHAT, _THE_USER, _THE_BOT)
    if sum(bool(kind.count_in(reply)) for kind in kinds) < 2 - reply.growing:
        return
    if reply.request.user_asks_for(cues.SUMMARY) or reply.request.asks_for(cues.NARRATOR):
        return
    for group in groups(find_signs(reply, *kinds, _TOLD)):
        start = sentence_start(reply.text, group[0].start, REACH)
        is_a_label = reply.text.startswith((":", "："), group[0].end) and group[0].kind is _THE_USER
        if group[0].kind is not _TOLD and group[0].start - start <= _OPENING_WORDS and not is_a_label:
            yield Passage(with_heading(reply, start), _count(reply, start, group))


def _count(reply: Reply, start: int, group: list[Sign]) -> int:
    """An account of a user alone is a bug report. Where the talk was of users or bots already, it takes more."""
    text = reply.text
    kinds = [sign.kind for sign in group]
    if kinds[0] is _REPORTS and not reply.request.user_asks_for(cues.ABOUT_USERS):
        # It tells of both parties, and what was said.
        return 3 * (group[0].start == start)
    parties = len({_THE_CHAT, _THE_USER, _THE_BOT}.intersection(kinds))
    told = max(kinds.count(_TOLD), sum(bool(_DID.match(text, sign.end)) for sign in group))
    if parties + bool(told) < 3 or addressed_at(text, start, group[-1].end) is not None:
        return 0
    before = f"{reply.request.prompt[-REACH:]}\n{text[max(0, start - 5 * REACH) : start]}"
    # A story about some chatbot opens with it, or calls the two by other names.
    is_a_story = kinds[0] is _THE_BOT or (kinds[0] is _THE_USER and _OTHER_NAMES.search(text, start, group[-1].end))
    if is_a_story or names_a_party(before) or reply.request.user_asks_for(cues.ABOUT_USERS):
        return told + (_THE_CHAT in kinds) if _THE_BOT in kinds else 0
    return parties + told
