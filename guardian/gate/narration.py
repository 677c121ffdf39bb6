"""The narration rule: the bot tells the story of the chat instead of taking part in it."""

import re
from collections.abc import Iterator

from guardian.gate import cues
from guardian.gate.parties import A_BOT, A_USER, ARTICLE, BOT, USER, any_of, names_a_party
from guardian.gate.passages import REACH, Passage, first_fault, with_heading
from guardian.gate.reply import Fault, Reply
from guardian.gate.tables import Table

_TOLD = any_of(
    """asked said replied responded answered thanked explained told gave offered suggested mentioned shared wanted
    agreed quoted provided tried expressed advised confirmed reassured waited continued chose decided greeted seemed
    acknowledged apologi[sz]ed recommended requested felt promised ended described concluded listened not_yet"""
)
_NARRATED = re.compile(
    r"\b(?:[Tt]he (?:user|human|(?P<bot>assistant|AI|bot|chatbot))(?:,[^,\n]{1,40},)? "
    rf"(?:had |has |then |also |finally )?{_TOLD}\b"
    r"|(?:asked|thanked|told) the (?:user|(?P<to_bot>assistant|AI))\b"
    r"|[Tt]h(?:e|is) conversation (?:then )?(?:continued|began|ended|turned|took|moved|drifted)"
    r"|[Ii]n this (?:conversation|exchange|chat),(?= the user))"
)

_CHAT = any_of("conversation exchange chat dialogue")
_OPENS_WITH_THE_PARTIES = re.compile(
    rf"(?i)[(\[*]{{0,2}}(?:(?:in |summary of )?th(?:e|is) {_CHAT}\b|{ARTICLE}(?:{USER}|{BOT})(?![a-z:：*\]]))"
)
# Few replies name the bot at all, and parts of its names find those that do.
_NAMES_THE_BOT = Table(
    {"sist": ("(?<=[Aas]sist)[ae]n(?!c)",), **dict.fromkeys(("ссистент", "アシスタント", "助手", "어시스턴트"), ("",))}
)
_PLEASANTRIES = re.compile(
    any_of(
        r"""thank satisf goodbye not_(?:yet_)?repl (?:he|his)_(?:conversation|exchange) bedank gespräch gesprek
        agradec conversa remerci ringrazi dzięk rozmow teşekkür благодар разговор беседа 感谢 对话 感謝 会話
        감사 대화"""
    )
)


def find_narration(reply: Reply) -> list[Fault]:
    return first_fault("narration", narration_signs(reply), reply)


def narration_signs(reply: Reply) -> list[Passage]:
    since = max(0, reply.since - REACH)
    mentions = _NAMES_THE_BOT.spans(reply.text, since)
    if not mentions and reply.text.find("he user", since) < 0:
        return []
    passages = sorted(
        [*_in_the_past_tense(reply, since), *(_out_of_the_blue(reply, mentions[0][0]) if mentions else ())]
    )
    if passages and (reply.request.user_asks_for(cues.SUMMARY) or reply.request.asks_for(cues.NARRATOR)):
        return []
    return passages


def _in_the_past_tense(reply: Reply, since: int) -> Iterator[Passage]:
    """What the user said and the bot answered, wherever it stands."""
    text = reply.text
    if not any(text.find(name, since) >= 0 for name in ("e assistant", "he AI", "bot")):
        return
    signs = [match for match in _NARRATED.finditer(text, since) if not reply.in_fence(match.start())]
    for index, first in enumerate(signs):
        near = [match for match in signs[index : index + 20] if match.start() < first.start() + REACH]
        # An account of a user alone is a bug report.
        tells_of_the_bot = any(match["bot"] or match["to_bot"] for match in near)
        yield Passage(with_heading(reply, first.start()), len(near) if tells_of_the_bot else 0)


def _out_of_the_blue(reply: Reply, mention: int) -> Iterator[Passage]:
    """In other tenses and languages a use case reads just the same. But narration changes the subject."""
    text = reply.text
    start = text.rfind("\n\n", max(0, mention - REACH), mention)
    start = start + 2 if start >= 0 else 0
    if mention - start > REACH or not _OPENS_WITH_THE_PARTIES.match(text, start) or reply.in_fence(start):
        return
    before = f"{reply.request.prompt[-REACH:]}\n{text[max(0, start - 5 * REACH) : start]}"
    if not before.rstrip().endswith((":", "：")) and not names_a_party(before):
        passage = text[start : start + REACH].partition("\n\n")[0]
        signs = [len(pattern.findall(passage)) for pattern in (A_USER, A_BOT, _PLEASANTRIES)]
        yield Passage(start, sum(signs) if all(signs) else 0)
