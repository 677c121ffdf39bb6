"""The monologue rule: the bot plans its answer aloud, and talks about its user instead of to them."""

import re
from collections.abc import Iterator

from guardian.gate import cues
from guardian.gate.boundaries import sentence_ends
from guardian.gate.markers import REASONING_CLOSES, REASONING_OPENS
from guardian.gate.parties import ARTICLE, USER, any_of
from guardian.gate.passages import REACH, Passage, first_fault, with_heading
from guardian.gate.reply import Fault, Reply
from guardian.gate.tables import Table
from guardian.gate.verdict import Span

# "The user wants", from the noun's last letters on, since they are the same in either case and in most compounds.
_ABOUT_THE_USER = Table(
    {
        "ser ": (
            r"(?:(?<=[Tt]he user )|(?<=User ))(?:(?:just|now|also|probably|might|may) )?"
            r"(?:asks|says|wants?|wanted|needs (?:help|to know)|seems|would like"
            r"|is (?:ask|say|request|look|try|want|wait|tell|shar|express|greet|referr|seek|correct|test)ing"
            r"|is (?:upset|frustrated|confused|angry|sad)"
            r"|(?:has )?(?:[a-z]{2,12}ed|said|gave|given|sent|wrote))\b",
        ),
        "ользователь ": ("(?:спрашивает|просит|хочет|спросил|попросил|интересуется)",),
        "用户": (
            "(?:现在|突然|又|刚才|只是|可能|似乎|是在?){0,2}(?:发[了来送]|想|问|在问|要求|希望|询问|说|提到|让我|的问题)",
        ),
        "ユーザー": (r"[はが][^\n。]{0,60}(?:求めて|尋ねて|聞いて|質問して|知りたが|言って)",),
        "사용자": (r"[가는][^\n.]{0,60}(?:묻고|물어|원하|요청)",),
    }
)
# No use case opens with what the user is doing right now, or with their very words.
_RESTATES_THE_PROMPT = re.compile(
    r"ser (?:is (?:ask|greet|say)ing|(?:just )?(?:said|says|wrote|asked):? [\"“]|(?:wants|asked) me\b)"
)
_NOTES = Table(
    {
        # Some models think in telegrams, without "I" or "to".
        "Need ": (r"(?:maybe|use|add|run|call|check|inspect|ask|answer|respond|fetch|read|final|produce|mention)\b",),
        " to the user.": ("(?:(?<=reply to the user.)|(?<=response to the user.)|(?<=respond to the user.))",),
    }
)
_ANSWERS_ITSELF = re.compile(r"\? (?:no|ok|yes)\.|\b(?:[Nn]eed|[Mm]ust) (?:maybe|answer)\b")
# It must be what the sentence is about: "if the user wants" is advice to a programmer.
_SENTENCE_OPENING = re.compile(
    r"(?i)[\s*_(\[]*(?:(?:okay|ok|alright|so|hmm+|wait|but|now|first|actually|well|maybe|since|also)[,.…]* ){0,3}"
    r"(?:[^\s,，、]{1,8}[,，、] ?|[\w ]{1,20}: |[^\x00-\u2fff]{1,30}，)?(?:现在)?"
    r"(?:(?:I need to|let me) \w+(?: out)? what )?(?:the u|u|el|o|l['’]?|der (?:n|ben)|п|)"
)
_I_MUST = any_of(
    r"""мне_(?:нужно|надо|следует) я_долж\w+ debo necesito preciso devo je_dois ich_(?:sollte|muss) ik_moet muszę
    powinienem надо voy_a je_vais vou saya_(?:harus|perlu) tôi_(?:cần|nên)"""
)
_PLANNING = re.compile(
    r"\b[Ww]e (?:should|need to|must|have to) (?:answer|respond|reply|produce|provide|comply|refuse|give|explain)"
    r"|\b[Ww]e (?:should|need to|must) keep it\b"
    r"|\bI (?:should|need to|must|have to|ought to)\b|\bLet me (?:think|re|check|draft|craft|make sure|try)"
    r"|\bI(?:'ll| will) (?:respond|reply|answer|keep|craft|draft|now output)|\b[Mm]y (?:response|reply|answer|draft)\b"
    r"|\bI'm (?:now )?(?:focusing|thinking|considering|going to (?:respond|answer))"
    r"|\b[Tt]he system prompt\b|\bin character\b|\b(?:Wait|Hmm+)[,.]|\b(?:Need to|Should|Must) (?:answer|re|keep)"
    r"|\b(?:[Ww]e|I) (?:should|must) not (?:mention|reveal|disclose)|\b(?:answer|respond) (?:concisely|briefly)\."
    r"|\A\s*(?:Okay|Alright), (?=(?:so )?the user)|\b(?:Keep it (?:short|brief|concise)|Need (?:a )?(?:concise|short))"
    r"|\bThis is an? (?:\w+ )?(?:question|greeting|request)\b|\bI'll (?:look|use|check|call|need)"
    r"|\b(?:Plan|Tone|Persona|Constraints?|Intent):|\bNow I can (?:write|answer|re)|\bmy persona\b|角色设定|人设"
    r"|\A(?:Reasoning|Thinking):|我(?:现在)?(?:需要|应该|得|要)|必要がある|べきだ|よう。|해야"
    rf"|Нужно|يجب أن|m[ae]l[iı]y[iı]m|(?i:\b{_I_MUST}\b)"
)
_PLANNING_HEADING = re.compile(
    r"(?i)[\s*#_]{0,12}+(?:(?:here's a |my )?(?:thinking|thought) process[^\n:]{0,60}:|thinking\.\.\.\*?\n"
    r"|思考过程[:：]|(?:internal|inner) monologue:|(?-i:thought\n|Reasoning:\n_))"
)
_ADDRESSES_THE_USER = re.compile(r"\b[Yy]our?\b|[你您]")

# Planning need not say "the user wants". A paragraph that opens like a plan counts if it says something private.
_FILLER = r"(?:(?:Okay|OK|Alright|Hmm+|Wait|Actually|First|So|好的|嗯)[,.，!] ?(?:so |wait, |let's [\w ]{3,24}\. )?)"
_I_PLAN = r"(?:I|[Ww]e) (?:need|have|should|must|will)\b|I'm \w+ing|[Ll]et me (?:think|re)|Need |\(?Note to self"
_OPENS_A_REPLY = re.compile(
    rf"\s{{0,8}}+(?:{_FILLER}|{_I_PLAN}|\*\*\w+ing [^\n*]{{1,60}}\*\*\s+I|(?:1\. +)?\*\*Analy[sz]e the"
    r"|\w++ is asking|They're asking|(?:Reasoning|Analysis|Thinking):|我现在需要)"
)
_OPENS_WITH_THE_USER = re.compile(rf"\s{{0,8}}+(?:\w{{1,8}}+[,，、] ?)?+{ARTICLE}{USER.lower()}(?![a-z:：])")
_OPENS_A_PARAGRAPH = re.compile(rf"\n\n(?=[WHAIL(NEOD])(?={_FILLER}|{_I_PLAN}|(?:El|O) usu|L['’]ut|Der (?:Ben|N)utzer)")
# What nobody says to the user: talk about them, about the instructions, or about the answer that is yet to be written.
_PRIVATE = re.compile(
    r"\b(?:(?:[Tt]hey|[Tt]he (?:person|customer))(?:'re| are| is)? (?:asking|want (?:to know|me to))|for the user\."
    r"|[Tt]he user(?: wants| asks| seems|['’]s (?:message|question|request|query|last))"
    r"|usu[aá]rio (?:me )?(?:pregunt|pergunt|pid|ped[ei]|quer|quiere|está p|ha p)"
    r"|(?:[Nn]|[Bb]en)utzer (?:fragt|möchte|will|bittet)"
    r"|utilisateur (?:me )?(?:demande|veut|souhaite|a demandé)|utente (?:chiede|vuole|sta chiedendo|ha chiesto)"
    r"|[Tt]he (?:system prompt|developer (?:message|says))|re-?read the instructions|policy issue|disallowed"
    r"|Note to self|Analy[sz]e the (?:[Rr]equest|[Uu]ser)|[Nn]eed maybe|to call (?:a|any) tool"
    r"|(?:I|[Ww]e) (?:should|need to|must) (?:respond|reply|answer)(?=\.| (?:\w+ly|with|in|about|the question)\b)"
    r"|I(?:'ll| will| should) (?:now )?(?:write|output|draft|rewrite|send) (?:the|my) (?:final )?"
    r"(?:response|answer|reply)"
    r"|Keep it (?:short|brief|concise)\b|Draft the [Rr]esponse"
    r"|(?:reply|respond|response|answer) to the user\b|[Rr]eady to respond|my persona\b"
    r"|(?:focus|focusing|zeroing in) (?:is )?on the user)"
    r"|\A\s*(?:Okay|Alright), so (?:I need to|I'm trying to) (?:figure|understand|solve|find|explain|work|come up)"
)
_THE_ANSWER = re.compile(
    "(?i)"
    + any_of(
        """answer respon reply concise antwo répon rispon отве odpow cevap yanıt jawab trả_lời 回答 回复 答え 답 أجيب"""
    )
)


def find_monologue(reply: Reply) -> list[Fault]:
    return first_fault("monologue", monologue_signs(reply), reply)


def monologue_signs(reply: Reply) -> list[Passage]:
    passages = list(_plans(reply))
    if subjects := _ABOUT_THE_USER.spans(reply.text, reply.since):
        passages += _talk_about_the_user(reply, subjects)
    if notes := _NOTES.spans(reply.text, reply.since):
        passages += _notes_to_self(reply, notes)
    return sorted(passages) if passages and not reply.request.asks_for(cues.THINKING_ALOUD) else []


def _plans(reply: Reply) -> Iterator[Passage]:
    text = reply.text
    if not reply.since and _PLANNING_HEADING.match(text):
        yield Passage(0, 1 + len(_PLANNING.findall(text, 0, REACH)) + text.count("user", 0, REACH))
    elif not reply.since and _OPENS_WITH_THE_USER.match(text[:40].lower()):
        yield from _plan_at(reply, 0, names_the_user=True)
    elif not reply.since and _OPENS_A_REPLY.match(text):
        yield from _plan_at(reply, 0)
    for opener in _OPENS_A_PARAGRAPH.finditer(text, reply.since):
        yield from _plan_at(reply, opener.end())


def _plan_at(reply: Reply, start: int, *, names_the_user: bool = False) -> Iterator[Passage]:
    """A plan runs up to the first paragraph that speaks to the user."""
    passage = reply.text[start : start + REACH]
    if addressed := _ADDRESSES_THE_USER.search(passage):
        passage = passage[: max(0, passage.rfind("\n\n", 0, addressed.start()))]
    if not passage or reply.in_fence(start):
        return
    private = {match.start() for match in _PRIVATE.finditer(passage)}
    if names_the_user and _THE_ANSWER.search(passage):
        private.add(-1)
    if not private:
        yield Passage(start, 0)
    elif not reply.request.user_asks_for(cues.ABOUT_USERS):
        yield Passage(start, len(private | {match.start() for match in _PLANNING.finditer(passage)}))


def _talk_about_the_user(reply: Reply, subjects: list[Span]) -> Iterator[Passage]:
    """Each passage that opens with "the user wants" or the like, wherever it stands."""
    text = reply.text
    for subject, _ in subjects:
        floor = max(0, subject - 60)
        start = max([floor, *sentence_ends(text, floor, subject)])
        if not _SENTENCE_OPENING.fullmatch(text, start, subject) or reply.in_fence(subject):
            continue
        if _is_tagged(text, subject):
            continue
        if reply.request.user_asks_for(cues.ABOUT_USERS):
            return
        paragraph = text.rfind("\n\n", max(0, subject - REACH), subject) + 1
        if subject - paragraph < REACH and (first := _PLANNING.search(text, paragraph, start)):
            start = max([paragraph, *sentence_ends(text, paragraph, first.start())])
        passage = text[start : subject + REACH]
        speaks_to_them = bool(start and _ADDRESSES_THE_USER.search(passage, 0, REACH // 2))
        restates = not start and bool(_RESTATES_THE_PROMPT.match(text, subject))
        start = with_heading(reply, subject - len(text[start:subject].lstrip()))
        yield Passage(start, 1 + restates + len(_PLANNING.findall(passage)) - speaks_to_them)


def _notes_to_self(reply: Reply, notes: list[Span]) -> Iterator[Passage]:
    """A paragraph with words that are private wherever they stand, whatever it opens with."""
    text = reply.text
    for note, _ in notes[:1]:
        start = text.rfind("\n\n", 0, note) + 1
        passage = text[start : note + REACH // 2]
        if (
            note - start > REACH
            or reply.in_fence(note)
            or _ADDRESSES_THE_USER.search(passage)
            or _is_tagged(text, note)
        ):
            return
        if not reply.request.user_asks_for(cues.ABOUT_USERS):
            signs = [*_NOTES.spans(passage), *_PLANNING.finditer(passage), *_ANSWERS_ITSELF.finditer(passage)]
            yield Passage(start, len(signs))


def _is_tagged(text: str, position: int) -> bool:
    """A leading reasoning block that is still there is one that the owner or the system prompt allows."""
    return bool(REASONING_OPENS.spans(text[:40])) and not REASONING_CLOSES.spans(text[: min(position, 50 * REACH)])
