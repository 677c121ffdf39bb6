"""The rules for a bot that talks about its user instead of to them: inner monologue, and narration of the chat."""

import re
from collections.abc import Iterator

from guardian.gate import cues
from guardian.gate.boundaries import sentence_ends
from guardian.gate.markers import REASONING_CLOSES, REASONING_OPENS, Table
from guardian.gate.reply import Fault, Reply

_REACH = 400
"""How close together signs must come to count as one passage."""

# "The user wants", from the noun's last letters on, since they are the same in either case and in most compounds.
_ABOUT_THE_USER = Table(
    {
        "ser": (
            r"(?:(?<=[Tt]he user)|(?<=User))(?:['’]s (?:message|question|request|query|last)"
            r"| (?:(?:just|now|also|probably|might|may) )?(?:asks|says|wants?|wanted|needs|seems|would like"
            r"|is (?:ask|say|request|look|try|want|wait|tell|shar|express|greet|referr|seek|correct|test)ing"
            r"|is (?:upset|frustrated|confused|angry|sad)"
            r"|(?:has )?(?:[a-z]{2,12}ed|said|gave|given|sent|wrote)))\b",
        ),
        " usu": ("[aá]rio (?:me )?(?:pregunt|pergunt|pid|ped[ei]|quiere|quer|está p|ha p)",),
        "utilisateu": ("r (?:me )?(?:demande|veut|souhaite|a demandé)",),
        "utz": ("er (?:fragt|möchte|will|bittet)",),
        "'utente": (" (?:chiede|vuole|sta chiedendo|ha chiesto)",),
        "ользователь ": ("(?:спрашивает|просит|хочет|спросил|попросил|интересуется)",),
        "用户": ("(?:现在)?(?:想|问|在问|要求|希望|询问|说|提到|让我|需要|的问题)",),
        "ユーザー": (r"[はが][^\n。]{0,60}(?:求めて|尋ねて|聞いて|質問して|知りたが|言って)",),
        "사용자": (r"[가는][^\n.]{0,60}(?:묻고|물어|원하|요청)",),
    }
)
# It must be what the sentence is about: "if the user wants" is advice to a programmer.
_SENTENCE_OPENING = re.compile(
    r"(?i)[\s*(\[]*(?:(?:okay|ok|alright|so|hmm+|wait|but|now|first|actually|well|maybe|since|also)[,.…]* ){0,3}"
    r"(?:[^\s,，、]{1,8}[,，、] ?|[\w ]{1,20}: )?"
    r"(?:(?:I need to|let me) \w+(?: out)? what )?(?:the u|u|el|o|l['’]?|der (?:n|ben)|п|)"
)
_PLANNING = re.compile(
    r"\b[Ww]e (?:should|need to|must|have to) (?:answer|respond|reply|produce|provide|comply|refuse|give|explain|keep)"
    r"|\bI (?:should|need to|must|have to|ought to)\b|\bLet me (?:think|re|check|draft|craft|make sure|try)"
    r"|\bI(?:'ll| will) (?:respond|reply|answer|keep|craft|draft|now output)|\b[Mm]y (?:response|reply|answer|draft)\b"
    r"|\bI'm (?:now )?(?:focusing|thinking|considering|going to (?:respond|answer))"
    r"|\b[Tt]he system prompt\b|\bin character\b|\b(?:Wait|Hmm+)[,.]|\b(?:Need to|Should|Must) (?:answer|re|keep)"
    r"|\A\s*(?:Okay|Alright), (?=(?:so )?the user)|我(?:需要|应该|得|要)|必要がある|べきだ|해야"
    r"|(?i:\b(?:мне (?:нужно|надо|следует)|я долж\w+|debo|necesito|preciso|devo|je dois|ich (?:sollte|muss))\b)|Нужно"
)
_PLANNING_HEADING = re.compile(
    r"(?i)[\s*#_]{0,12}(?:(?:here's a |my )?(?:thinking|thought) process[^\n:]{0,60}:|thinking\.\.\.\*?\n|思考过程[:：]"
    r"|(?:internal|inner) monologue:|(?-i:thought\n))"
)
_ADDRESSES_THE_USER = re.compile(r"\b[Yy]our?\b|[你您]")

_TOLD = "|".join(
    [
        "asked",
        "said",
        "replied",
        "responded",
        "answered",
        "thanked",
        "explained",
        "told",
        "gave",
        "offered",
        "suggested",
        "mentioned",
        "shared",
        "wanted",
        "agreed",
        "quoted",
        "provided",
        "tried",
        "expressed",
        "advised",
        "confirmed",
        "reassured",
        "waited",
        "continued",
        "chose",
        "decided",
        "greeted",
        "seemed",
        "acknowledged",
        "apologi[sz]ed",
        "recommended",
        "requested",
        "felt",
        "promised",
        "ended",
        "described",
        "concluded",
        "listened",
        "not.yet",
    ]
)
_NARRATED = re.compile(
    r"\b[Tt]he (?:user|human|(?P<bot>assistant|AI|bot|chatbot|companion))(?:,[^,\n]{1,40},)? "
    rf"(?:had |has |then |also |finally )?(?:{_TOLD})\b"
    r"|\b(?:asked|thanked|told) the (?:user|(?P<to_bot>assistant|AI))\b"
    r"|\b[Tt]h(?:e|is) conversation (?:then )?(?:continued|began|ended|turned|took|moved|drifted)"
    r"|\b[Ii]n this (?:conversation|exchange|chat),(?= the user)"
)


def find_monologue(reply: Reply) -> Iterator[Fault]:
    return _first_passage("monologue", monologue_signs(reply), reply)


def find_narration(reply: Reply) -> Iterator[Fault]:
    return _first_passage("narration", narration_signs(reply), reply)


def _first_passage(rule: str, passages: Iterator[tuple[int, int]], reply: Reply) -> Iterator[Fault]:
    for start, signs in passages:
        if signs >= (needed := reply.limit(rule, "min_signs")):
            yield Fault(rule, start, len(reply.text), signs, needed)
            return
        if len(reply.text) < start + _REACH:
            reply.hold(start)


def monologue_signs(reply: Reply) -> Iterator[tuple[int, int]]:
    """Where each passage that opens with "the user wants" or the like starts, and its signs of planning."""
    text, request = reply.text, reply.request
    if not reply.since and _PLANNING_HEADING.match(text) and not request.asks_for(cues.THINKING_ALOUD):
        planning = len(_PLANNING.findall(text, 0, _REACH)) + text.count("user", 0, _REACH)
        yield 0, 1 + planning
    for subject, _ in _ABOUT_THE_USER.spans(text, reply.since):
        floor = max(0, subject - 60)
        start = max([floor, *sentence_ends(text, floor, subject)])
        if (
            not _SENTENCE_OPENING.fullmatch(text, start, subject)
            or reply.in_fence(subject)
            or _is_tagged(text, subject)
        ):
            continue
        if request.asks_for(cues.THINKING_ALOUD) or request.user_asks_for(cues.ABOUT_USERS):
            return
        paragraph = text.rfind("\n\n", max(0, subject - _REACH), subject) + 1
        if subject - paragraph < _REACH and (first := _PLANNING.search(text, paragraph, start)):
            start = max([paragraph, *sentence_ends(text, paragraph, first.start())])
        passage = text[start : subject + _REACH]
        yield start, 1 + len(_PLANNING.findall(passage)) - bool(start and _ADDRESSES_THE_USER.search(passage, 0, 200))


def _is_tagged(text: str, position: int) -> bool:
    """A leading reasoning block that is still there is one that the owner or the system prompt allows."""
    return bool(REASONING_OPENS.spans(text[:40])) and not REASONING_CLOSES.spans(text[: min(position, 50 * _REACH)])


def narration_signs(reply: Reply) -> Iterator[tuple[int, int]]:
    """Where each passage that tells of the user and the bot in the past tense starts, and how often it does."""
    text, since = reply.text, max(0, reply.since - _REACH)
    if text.find("he user", since) < 0 and text.find("e assis", since) < 0:
        return
    signs = [match for match in _NARRATED.finditer(text, since) if not reply.in_fence(match.start())]
    if not signs or reply.request.user_asks_for(cues.SUMMARY) or reply.request.asks_for(cues.NARRATOR):
        return
    for index, first in enumerate(signs):
        near = [match for match in signs[index : index + 20] if match.start() < first.start() + _REACH]
        # An account of a user alone is a bug report.
        tells_of_the_bot = any(match["bot"] or match["to_bot"] for match in near)
        yield _with_heading(reply, first.start()), len(near) if tells_of_the_bot else 0


def _with_heading(reply: Reply, position: int) -> int:
    """A list goes with its heading; within a line of prose, only the sentence goes."""
    line = reply.line_start(position)
    if position - line > 4:
        return position
    heading = reply.line_start(line - 1) if line else 0
    return heading if reply.text[heading:line].rstrip().endswith(("]", ":")) else line
