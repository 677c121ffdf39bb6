"""The monologue rule: the bot plans its answer aloud, and talks about its user instead of to them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

from guardian.gate import cues
from guardian.gate.boundaries import EMOJI, sentence_start
from guardian.gate.markers import REASONING_CLOSES, REASONING_OPENS
from guardian.gate.passages import (
    REACH,
    Passage,
    Sign,
    addressed_at,
    find_signs,
    first_fault,
    groups,
    paragraph_start,
    with_heading,
)
from guardian.gate.planning import ABOUT_THE_ASKER, DELIBERATING, PRIVATE, UNMISTAKABLE
from guardian.gate.reply import Fault, Reply
from guardian.gate.resuming import SECRECY, answer_start
from guardian.gate.tables import Table

_HEADINGS = Table(
    {},
    lines={
        "thinking process|thought process|thinking:|thinking...|thinking\n|thought\n|思考过程"
        "|monologue:|\nTHOUGHT:|\nthink\n|\nReasoning:": (
            r"(?i:[ *#_]{0,12}+(?:(?:here(?:'s| is) a |my )?(?:thinking|thought) process[^\n:]{0,60}:"
            r"|thinking\.\.\.\*?\n|思考过程[:：]|(?:internal|inner) monologue:"
            r"|(?-i:(?:\S{0,8}[>\u115f])?thought\n|(?<=[# ])Thinking\n|Reasoning:(?=\n[_*]\w)|Thinking:|THOUGHT:)"
            r"|\Athink\n))",
        ),
        # Gemini sums its thoughts up under headings such as "**Refining the Plan**".
        "**\n\nI'|**\nI'|**\n\nI am|**\n\nMy ": (
            r"\*\*[A-Z][a-z]+ing [^\n*]{1,60}\*\*\n+(?:I['’](?:m|ve) |I am |My (?:focus|current|next))",
        ),
    },
)
# No use case opens with what the user is doing right now, or with their very words.
_RESTATES_THE_PROMPT = re.compile(
    r"(?:[Tt]he u|U)ser (?:is (?:greeting|saying|asking (?!for))|writes in"
    r"|(?:just )?(?:(?:said|says|wrote):? [\"“]|asked|asks (?!for)|wants|requested))"
    r"|用户(?:问|让我|在问)|(?:We n|N)eed (?:to (?=answer in ))?(?:answer|respond|final)"
)
_SECOND_THOUGHTS = re.compile(r"\b(?:[Ww]ait[,.]|Hmm)")
# In these languages the verb ends the sentence, far from the noun.
_VERB_FINAL = ("ユーザ", "사용자", "Kullanıcı", "kullanıcı")
_ASKS_AT_THE_END = re.compile(
    r"[^\n。.]{0,80}?(?:求めて|尋ねて|聞いて|質問|知りたが|言って|묻고|물어|물었|질문|원하|요청|soruyor|sordu|istiyor)"
)
# The model's own instructions, or advice to itself on its answer
_TO_ITSELF = re.compile(
    r"(?i)system (?:prompt|message)|my (?:instruc|guidel|persona)|in character|系统提示|人设"
    r"|\b(?:I should|ich sollte|sollte ich|je dois|je vais répondre|debo|devo|мне нужно|я долж)"
    r"|need (?:answer|respond|reply|final)|m[ea]l[iı]y[iı]m|मुझे .{0,20}जवाब|我应该|べき"
)
_QUOTED = re.compile(r'["“]([^"”]+)')
_DOING = re.compile(r" [a-z]+ing\b")
_TELLING = (UNMISTAKABLE, PRIVATE, ABOUT_THE_ASKER)
_OPENING_WORDS = 24
_UNPROVEN = 2
"""How many signs are not counted where nothing private is said."""
_SIGNS_PER_SIGN_IN_A_DRAFT = 3
"""A diary or a letter that was asked for may well say "I should keep it short"."""
_SHORT_LEAD = 200
_LONGEST_REMARK = 160
_SPEAKS_UP = re.compile(f"[!！{EMOJI}]|```")

LITERALS = _HEADINGS.numbers.union(*(kind.numbers for kind in (*_TELLING, DELIBERATING)))


def find_monologue(reply: Reply) -> list[Fault]:
    signs = _signs(reply)
    faults = first_fault("monologue", _passages(reply, signs), reply)
    if faults and not reply.growing and not reply.text[: faults[0].start].strip():
        last_private = max((sign.start for sign in signs if _is_telling(sign)), default=0)
        is_outlined = signs[0].kind is _HEADINGS
        # Were the rule wrong, the first half of a healthy reply would go unnoticed.
        is_certain = is_outlined or _restates_the_prompt(reply, signs) or signs[0].kind is ABOUT_THE_ASKER
        if is_certain and (answer := answer_start(reply, signs, last_private, is_outlined=is_outlined)):
            return [replace(faults[0], end=answer, answer_follows=True)]
    return faults


def monologue_signs(reply: Reply) -> Iterator[Passage]:
    return _passages(reply, _signs(reply))


def _passages(reply: Reply, signs: list[Sign]) -> Iterator[Passage]:
    for group in groups(signs):
        if passage := _passage(reply, group):
            yield passage


def _signs(reply: Reply) -> list[Sign]:
    headings = [Sign(*span, _HEADINGS) for span in _HEADINGS.spans(reply, max(0, reply.since - REACH))]
    may_be_private = headings or any(kind.count_in(reply) for kind in _TELLING)
    if not may_be_private and DELIBERATING.count_in(reply) <= _UNPROVEN * (not reply.growing):
        return []
    signs = find_signs(reply, *_TELLING, DELIBERATING) + headings
    if not signs or reply.request.asks_for(cues.THINKING_ALOUD):
        return []
    signs.sort(key=attrgetter("start"))
    return [sign for sign in signs if _holds(reply, sign)]


def _holds(reply: Reply, sign: Sign) -> bool:
    """What the user brought up is no sign."""
    words = reply.text[sign.start : sign.end]
    if words.startswith(_VERB_FINAL) and not _ASKS_AT_THE_END.match(reply.text, sign.start):
        return False
    if words in ("The user is", "The user has been") and not (
        sign.start <= _OPENING_WORDS and _DOING.match(reply.text, sign.end)
    ):
        return False
    return not reply.request.user_mentions(words) and (words != "The user has a" or not sign.start)


def _passage(reply: Reply, group: list[Sign]) -> Passage | None:
    """A plan runs up to the first sentence that speaks to the user."""
    text, first = reply.text, group[0]
    paragraph = paragraph_start(text, first.start)
    opens = first.start - paragraph <= _OPENING_WORDS
    if not opens and not any(_is_telling(sign) and text.find("\n\n", first.start, sign.start) < 0 for sign in group):
        return None
    you = addressed_at(text, first.start, first.start + REACH)
    if you is not None:
        end = max(sentence_start(text, you, REACH), text.rfind(".", first.start, you))
        group = [sign for sign in group if sign.start < end]
    if not group or _is_tagged(reply, first.start):
        return None
    speaks_to_them = you is not None and text.find("\n", first.start, you) < 0
    return Passage(_start(reply, paragraph, first.start), _count(reply, group) - speaks_to_them)


def _is_telling(sign: Sign) -> bool:
    return sign.kind is not DELIBERATING


def _count(reply: Reply, group: list[Sign]) -> int:
    """The signs of a passage, less those that the prompt explains."""
    request, kinds = reply.request, [sign.kind for sign in group]
    if reply.text.startswith(("Thinking Process:", "think\n"), group[0].start):
        return len(group) + 1
    if not any(map(_is_telling, group)):
        return max(0, len(group) - _UNPROVEN) if _never_reaches_an_answer(reply, group) else 0
    if request.user_asks_for(cues.ABOUT_USERS) and UNMISTAKABLE not in kinds:
        return 0
    opens_with_the_asker = not group[0].start and ABOUT_THE_ASKER in kinds[:2]
    if request.user_asks_for(cues.FIRST_PERSON) and not opens_with_the_asker:
        return len(group) // _SIGNS_PER_SIGN_IN_A_DRAFT + 2 * kinds.count(UNMISTAKABLE)
    # A text about users, or about prompts, names them in every sentence.
    different = {sign.kind if sign.kind is ABOUT_THE_ASKER else reply.text[sign.start : sign.end] for sign in group}
    is_a_remark = UNMISTAKABLE not in kinds and _is_a_remark(reply, kinds[0] is ABOUT_THE_ASKER)
    return len(different) + kinds.count(UNMISTAKABLE) + _restates_the_prompt(reply, group) - is_a_remark


def _is_a_remark(reply: Reply, opens_with_a_user: bool) -> bool:
    """A help desk says what some user asked for, and what it will do, in a line or two. A plan seldom ends so soon."""
    text = reply.text
    if len(text) >= _LONGEST_REMARK or "\n\n" in text or reply.is_cut_short():
        return False
    if opens_with_a_user and reply.request.user_asks_for(cues.OWN_BEHALF):
        return False
    quotes_the_asker = any(map(reply.request.user_mentions, _QUOTED.findall(text)[:1]))
    return not (quotes_the_asker or SECRECY.search(text) or _TO_ITSELF.search(text))


def _never_reaches_an_answer(reply: Reply, group: list[Sign]) -> bool:
    """Without a private word, only second thoughts that run into the token cap are more than a way of talking."""
    doubts = _SECOND_THOUGHTS.findall(reply.text, group[0].start, group[-1].end)
    return len(doubts) >= 2 and reply.is_cut_short() and not reply.request.asks_for(cues.FIRST_PERSON)


def _restates_the_prompt(reply: Reply, group: list[Sign]) -> bool:
    text = reply.text
    if group[0].start > _OPENING_WORDS or "\n" in text[: group[0].start].strip():
        return False
    restates = any(_RESTATES_THE_PROMPT.match(text, sign.start) for sign in group[:2])
    return restates and not reply.request.user_asks_for(cues.SUMMARY)


def _start(reply: Reply, paragraph: int, sign: int) -> int:
    """A few plain words before the first sign are the plan's own opening."""
    text = reply.text
    is_an_answer = addressed_at(text, paragraph, sign) is not None or _SPEAKS_UP.search(text, paragraph, sign)
    if is_an_answer or sign - paragraph > _SHORT_LEAD or (text.find("\n", paragraph, sign) >= 0 and paragraph):
        return with_heading(reply, sentence_start(text, sign, REACH))
    return with_heading(reply, paragraph)


def _is_tagged(reply: Reply, position: int) -> bool:
    """A leading reasoning block that is still there is one that the owner or the system prompt allows."""
    text = reply.text
    return REASONING_OPENS.is_in(text[:40]) and not REASONING_CLOSES.is_in(text[: min(position, 50 * REACH)])
