"""The REST API, for bots that keep their history in Guardian."""

import asyncio

from django.http import HttpRequest
from ninja import Body, Router

from conversations.models import Message, Outcome, Source, Thread
from conversations.queries.installation import thresholds_for
from conversations.queries.judging import judgement_json
from conversations.queries.rows import one
from conversations.queries.window import window_of
from conversations.services import curation, posting, responding
from conversations.services.backfill import Missed, backfill
from conversations.services.decisions import Decision
from conversations.services.executor import LONG_TEXT_CHARS, aside_if_long, in_database
from conversations.services.replies import inspect
from conversations.services.turns import add_turn
from guardian import gate
from guardian.ladder import Rung
from guardian.refusals import Refusal
from guardian.upstream.completion import Json
from guardian.usage import Usage

from . import schemas
from .bodies import checked_key
from .routing import answers, bot_of, on_executor

PAGE_TURNS = 100

router = Router()


@router.post("/check", response=answers(schemas.CheckOut))
async def check(request: HttpRequest, body: Body[schemas.CheckIn]) -> Json:
    """Gate a text with this bot's rules, and store nothing."""
    bot = bot_of(request)
    thresholds = await in_database(thresholds_for, bot)
    setting: Json = {"system": bot.system_prompt, "thresholds": thresholds, "usual_length": bot.usual_length}
    prompt = body.prompt or ""
    verdict = await aside_if_long(len(body.text) + len(prompt), gate.inspect, body.text, prompt, **setting)
    return {"tripped": verdict.tripped, "text": verdict.text, "findings": verdict.findings}


@router.post("/threads/{path:key}/messages", response=answers(schemas.MessageOut))
@on_executor
def add_message(request: HttpRequest, key: str, body: Body[schemas.TurnIn]) -> Json:
    """Store a user turn, or a tool result."""
    message = add_turn(
        bot_of(request),
        _key(key),
        body.text,
        source=Source.REST,
        external_id=body.external_id or "",
        tool_call_id=body.tool_call_id or "",
    )
    return _message(message)


@router.get("/threads/{path:key}/messages", response=answers(schemas.TranscriptOut))
@on_executor
def transcript(request: HttpRequest, key: str, cursor: schemas.Cursor = "") -> Json:
    """The audit transcript, oldest first: every turn and attempt, with its raw text."""
    thread = _thread(request, key)
    messages = thread.messages.select_related("judgement").prefetch_related("findings").order_by("position")
    if cursor:
        # An id and not a position, which a backfill may move.
        last = thread.messages.filter(pk=cursor).values_list("position", flat=True).first()
        if last is None:
            raise Refusal(404, "unknown_cursor", "cursor must be the `next` of an earlier page of this thread.")
        messages = messages.filter(position__gt=last)
    page = list(messages[: PAGE_TURNS + 1])
    return {
        "items": list(map(_message, page[:PAGE_TURNS])),
        "next": str(page[PAGE_TURNS - 1].pk) if len(page) > PAGE_TURNS else None,
    }


@router.get("/threads/{path:key}/window", response=answers(schemas.WindowOut))
@on_executor
def window(request: HttpRequest, key: str) -> Json:
    """The history to call the model with."""
    return {"messages": window_of(_thread(request, key)).messages}


@router.post("/threads/{path:key}/replies", response=answers(schemas.DecisionOut))
async def post_reply(request: HttpRequest, key: str, body: Body[schemas.ReplyIn]) -> Json:
    """Gate and store a reply that the bot generated. The answer says whether to send it or to regenerate."""
    bot, key, verdict = bot_of(request), _key(key), None
    posted = posting.Posted(
        body.text or "",
        external_id=body.external_id or "",
        in_reply_to=body.in_reply_to,
        tool_calls=[call.model_dump(exclude_unset=True) for call in body.tool_calls or ()],
        model=body.model or "",
        provider=body.provider or "",
        usage=Usage.read(body.usage),
    )
    if len(posted.text) >= LONG_TEXT_CHARS:
        verdict = await asyncio.to_thread(inspect, await in_database(posting.draft_for, bot, key, posted))
    return await in_database(lambda: _decision(posting.post_reply(bot, key, posted, verdict)))


@router.post("/threads/{path:key}/respond", response=answers(schemas.DecisionOut))
async def respond(request: HttpRequest, key: str) -> Json:
    """Let Guardian call the model for the newest turn. Asking again gets the same answer."""
    thread = await in_database(_thread, request, key)
    return await in_database(_decision, await responding.respond(thread, source=Source.REST))


@router.post("/threads/{path:key}/backfill", response=answers(schemas.CountsOut))
@on_executor
def add_missed(request: HttpRequest, key: str, body: Body[schemas.BackfillIn]) -> Json:
    """Add the user turns of a channel's log that the thread lacks."""
    turns = [Missed(turn.role, turn.text or "", turn.external_id or "", turn.sent_at) for turn in body.messages]
    return backfill(bot_of(request), _key(key), turns, source=Source.REST)._asdict()


@router.post("/messages/{int:id}/curation", response=answers(schemas.MessageOut))
@on_executor
def curate(request: HttpRequest, id: int, body: Body[schemas.CurationIn]) -> Json:
    """Trim, edit, quarantine, restore or release a message."""
    bot = bot_of(request)
    message = bot.messages.filter(pk=id).first()
    if message is None:
        raise Refusal(404, "unknown_message", "This bot has no message with this id.")
    actor = f"API key {bot.key_prefix}…"
    changed = curation.curate(
        message, body.action, actor=actor, keep_chars=body.keep_chars, text=body.text, version=body.version
    )
    return _message(changed)


def _key(key: str) -> str:
    return checked_key(key, "A thread's key")


def _thread(request: HttpRequest, key: str) -> Thread:
    thread = one(Thread, bot_id=bot_of(request).pk, key=_key(key), loading=False)
    if thread is None:
        raise Refusal(404, "unknown_thread", "This bot has no thread with this key. The first write creates one.")
    thread.bot = bot_of(request)
    return thread


def _findings(message: Message) -> list[gate.Finding]:
    has_some = message.flagged or message.style_flagged or message.tripped
    return [finding.as_gate_finding() for finding in message.findings.all()] if has_some else []


def _message(message: Message) -> Json:
    always = ("id", "role", "content", "raw", "quarantined", "tool_calls", "sent_at", "version")
    optional = ("outcome", "discarded", "external_id", "tool_call_id", "reasoning", "model", "provider")
    return (
        {name: getattr(message, name) for name in always}
        | {name: getattr(message, name) or None for name in optional}
        | {"findings": _findings(message), "judgement": judgement_json(message) if message.outcome else None}
    )


def _decision(decision: Decision) -> Json:
    message = decision.message
    answer = {
        "id": message.pk,
        "action": decision.action.value,
        "outcome": str(decision.outcome),
        "text": decision.text,
        "chunks": decision.chunks,
        "findings": _findings(message),
        "tool_calls": message.tool_calls,
        "retry": posting.retry_of(message) if decision.action == Rung.REGENERATE else None,
    }
    if decision.action == Rung.SEND and message.quarantined:
        # It is asked for again, but the owner has taken it out since.
        line = message.bot.fallback_text
        answer |= {"outcome": Outcome.FALLBACK.value, "text": line, "chunks": [line], "tool_calls": None}
    return answer
