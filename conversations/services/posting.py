"""Taking a reply that a bot generated itself up the ladder."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from conversations.models import Attempt, Bot, Exchange, Message, Role, Source, Thread
from conversations.queries.installation import thresholds_for
from conversations.queries.questions import exchanges_of, newest_question
from conversations.queries.rows import one
from conversations.queries.window import window_of
from conversations.services import attempts, budgets
from conversations.services.decisions import Decision, decide, reply_draft
from conversations.services.inserting import insert
from conversations.services.replies import Draft, inspect_with_asides
from conversations.services.threads import open_thread
from conversations.services.turns import already_stored, with_external_id
from guardian import gate, ladder
from guardian.refusals import Refusal
from guardian.upstream.completion import Json
from guardian.usage import Usage
from guardian.window import Turn


@dataclass(frozen=True)
class Posted:
    """A reply that a bot generated itself."""

    text: str
    external_id: str = ""
    in_reply_to: int | str | None = None
    tool_calls: list[Json] | None = None
    model: str = ""
    provider: str = ""
    usage: Usage | None = None


def draft_for(bot: Bot, thread_key: str, posted: Posted) -> Draft:
    """A reply with its context, to gate before `post_reply` takes the write lock. Worth it for a long text."""
    thread = one(Thread, bot_id=bot.pk, key=thread_key)
    if thread is None:
        return _draft(Thread(bot=bot), [Turn({"role": Role.SYSTEM, "content": bot.system_prompt})], posted)
    thread.bot = bot
    return _draft(thread, window_of(thread, answering=_named_turn(thread, posted.in_reply_to)).turns, posted)


@transaction.atomic
def post_reply(bot: Bot, thread_key: str, posted: Posted, verdict: gate.Verdict | None = None) -> Decision:
    """Gate a reply, unless it comes with its verdict, and say what to do with it."""
    thread = open_thread(bot, thread_key, Source.REST)
    if repeated := already_stored(thread, posted.external_id, Role.ASSISTANT):
        return Decision(repeated)
    turn = newest_question(thread, _named_turn(thread, posted.in_reply_to))
    made = list(
        Attempt.objects.filter(exchange__in=exchanges_of(thread, turn)).select_related("exchange").order_by("id")
    )
    is_second = bool(made) and _awaits_regeneration(made[-1])
    exchange = made[-1].exchange if is_second else Exchange(thread=thread, source=Source.REST)
    exchange.thread, exchange.user_turn = thread, turn
    if not is_second:
        insert([exchange])
    window = list(window_of(thread, halved=is_second, answering=turn).turns)

    draft = _draft(thread, window, posted)
    draft.verdict = verdict
    verdict, loops = inspect_with_asides(draft, {"tool_calls": posted.tool_calls})
    rung = ladder.next_rung(
        usable=not loops and ladder.is_usable(verdict, has_tool_calls=bool(posted.tool_calls)),
        may_regenerate=not is_second and all(attempt.number == 1 for attempt in made),
    )
    decision = decide(exchange, draft, rung, is_second=is_second)

    attempt = attempts.new_attempt(exchange, 2 if is_second else 1, window, posted.model)
    attempt.message, attempt.provider = decision.message, decision.message.provider
    attempt.finished_at = attempt.started_at
    budgets.record(attempt, posted.usage)
    insert([attempt])
    return decision


def _draft(thread: Thread, window: Sequence[Turn], posted: Posted) -> Draft:
    draft = reply_draft(thread, window, posted.text)
    draft.external_id, draft.tool_calls = posted.external_id, posted.tool_calls
    draft.model, draft.provider, draft.thresholds = posted.model, posted.provider, thresholds_for(thread.bot)
    return draft


def _awaits_regeneration(attempt: Attempt) -> bool:
    return attempt.number == 1 and attempt.message_id is not None and attempt.exchange.reply_id is None


def retry_of(failed: Message) -> Json:
    """What a bot should call its model with to regenerate."""
    window = window_of(failed.thread, halved=True, answering=failed.attempt.exchange.user_turn)
    return {"messages": window.messages, "frequency_penalty": failed.bot.retry_penalty}


def _named_turn(thread: Thread, name: int | str | None) -> Message | None:
    """A turn by its id, or by its external id."""
    if name is None:
        return None
    questions, text = thread.messages.filter(role__in=(Role.USER, Role.TOOL)), str(name)
    by_id = questions.filter(pk=int(text)).first() if text.isascii() and text.isdecimal() else None
    by_external_id = with_external_id(thread, text)
    # Some channels number their messages, so either may look like the other.
    turn = (by_id or by_external_id) if isinstance(name, int) else (by_external_id or by_id)
    if turn is None or turn.role not in (Role.USER, Role.TOOL):
        raise Refusal(
            404, "unknown_turn", "in_reply_to is neither the id nor the external_id of a user turn in this thread."
        )
    return turn
