"""Answering a stored turn: with a reply that the bot made itself, or by calling its model."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from conversations.models import Attempt, Bot, Exchange, Message, Role, Source, Thread
from conversations.queries.window import next_user_position, window_of
from conversations.services import attempts, budgets
from conversations.services.attempts import Plan
from conversations.services.decisions import Decision, decide, reply_draft
from conversations.services.driver import Busy, Driver, detached
from conversations.services.inserting import insert
from conversations.services.replies import inspect
from conversations.services.threads import lock_thread, open_thread
from conversations.services.turns import already_stored, with_external_id
from conversations.services.upstreams import require_upstream
from guardian import gate, ladder
from guardian.refusals import Refusal
from guardian.upstream.completion import Json
from guardian.usage import Usage


async def respond(thread: Thread, *, source: Source, user_turn: Message | None = None) -> Decision:
    """Answer a turn, by default the newest. However often it is asked, and from wherever, there is one answer."""
    return await detached(Driver(_Claim(thread, source, user_turn)).run())


@transaction.atomic
def post_reply(
    bot: Bot,
    thread_key: str,
    text: str,
    *,
    external_id: str = "",
    in_reply_to: int | str | None = None,
    tool_calls: list[Json] | None = None,
    model: str = "",
    provider: str = "",
    usage: Usage | None = None,
) -> Decision:
    """Gate a reply that the bot generated itself, and say what to do with it."""
    thread = open_thread(bot, thread_key, Source.REST)
    if repeated := already_stored(thread, external_id, Role.ASSISTANT):
        return Decision(repeated)
    turn = _newest_question(thread, _named_turn(thread, in_reply_to))
    made = list(Attempt.objects.filter(exchange__in=_exchanges(thread, turn)).select_related("exchange").order_by("id"))
    is_second = (
        bool(made) and made[-1].number == 1 and made[-1].message_id is not None and not made[-1].exchange.reply_id
    )
    exchange = (
        made[-1].exchange if is_second else Exchange.objects.create(thread=thread, source=Source.REST, user_turn=turn)
    )
    exchange.thread, exchange.user_turn = thread, turn
    window = list(window_of(thread, halved=is_second, answering=turn).turns)

    draft = reply_draft(thread, window, text)
    draft.external_id, draft.tool_calls, draft.model, draft.provider = external_id, tool_calls, model, provider
    rung = ladder.next_rung(
        usable=ladder.is_usable(inspect(draft), has_tool_calls=bool(tool_calls)),
        may_regenerate=not is_second and all(attempt.number == 1 for attempt in made),
    )
    decision = decide(exchange, draft, rung, is_second=is_second)

    attempt = attempts.new_attempt(exchange, 1 + is_second, window, model)
    attempt.message, attempt.provider, attempt.finished_at = (
        decision.message,
        decision.message.provider,
        attempt.started_at,
    )
    budgets.record(attempt, usage)
    insert([attempt])
    return decision


def retry_of(failed: Message) -> Json:
    """What a bot should call its model with to regenerate."""
    window = window_of(failed.thread, halved=True, answering=failed.attempt.exchange.user_turn)
    return {"messages": window.messages, "frequency_penalty": failed.bot.retry_penalty}


class _Claim:
    """Works out the next attempt from those recorded, so that races and restarts cannot add a third."""

    def __init__(self, thread: Thread, source: Source, turn: Message | None) -> None:
        self.thread, self.source, self.turn = thread, source, turn

    def __call__(self) -> Plan | Decision:
        thread, bot = self.thread, self.thread.bot
        lock_thread(thread)
        # Read again each time: a backfill may have moved it.
        self.turn = turn = thread.messages.get(pk=self.turn.pk) if self.turn else _newest_question(thread)
        if turn is None:
            raise Refusal(409, "nothing_to_answer", "This thread has no user turn to answer.")
        if answer := _answer_to(thread, turn):
            return Decision(answer)
        require_upstream(bot)
        exchange = _exchanges(thread, turn).filter(reply=None).last() or Exchange(source=self.source)
        exchange.thread, exchange.user_turn = thread, turn
        number = _next_number(exchange)
        window = list(window_of(thread, halved=number > 1, answering=turn).turns)
        if number <= ladder.MAX_ATTEMPTS:
            return Plan(exchange, number, {"model": bot.model} if bot.model else {}, window)
        draft = reply_draft(thread, window)
        draft.verdict, draft.observed, draft.model = gate.Verdict(""), False, bot.model
        return decide(exchange, draft, ladder.Rung.FALLBACK, is_second=True)


def _next_number(exchange: Exchange) -> int:
    last = exchange.attempts.order_by("number").last() if exchange.pk else None
    if last is None:
        return 1
    if last.finished_at is None and last.lease_until > timezone.now():
        raise Busy
    if last.finish_reason == attempts.REFUSED:
        # Nothing was generated, so an outage uses up no attempt.
        Attempt.objects.filter(pk=last.pk).delete()
        return last.number
    return last.number + 1


def _answer_to(thread: Thread, turn: Message) -> Message | None:
    answer = Message.objects.filter(answered_exchange__user_turn=turn).order_by("position").first()
    if answer is None:
        # An imported reply has no exchange, and answers the turn before it.
        later = thread.messages.filter(position__gt=turn.position, discarded="").order_by("position")
        following = later.annotate(exchange=F("answered_exchange")).first()
        answer = following if following and following.role == Role.ASSISTANT and not following.exchange else None
    if answer:
        answer.bot = thread.bot
    return answer


def _exchanges(thread: Thread, turn: Message | None) -> QuerySet[Exchange]:
    return Exchange.objects.filter(user_turn=turn) if turn else thread.exchanges.filter(user_turn=None)


def _newest_question(thread: Thread, user_turn: Message | None = None) -> Message | None:
    """The newest user turn, or the given one. In its tool loop, each result begins an exchange of its own."""
    questions = thread.messages.filter(role__in=(Role.USER, Role.TOOL), discarded="")
    if user_turn is None:
        return questions.order_by("-position").first()
    later = questions.filter(position__gt=user_turn.position).order_by("position")
    if end := next_user_position(thread, user_turn):
        later = later.filter(position__lt=end)
    return later.last() or user_turn


def _named_turn(thread: Thread, name: int | str | None) -> Message | None:
    """A turn by its id, or by its external id."""
    if name is None:
        return None
    turn = with_external_id(thread, name) if isinstance(name, str) else None
    if turn is None and str(name).isascii() and str(name).isdecimal():
        turn = thread.messages.filter(pk=int(name)).first()
    if turn is None or turn.role not in (Role.USER, Role.TOOL):
        raise Refusal(
            404, "unknown_turn", "in_reply_to is neither the id nor the external_id of a user turn in this thread."
        )
    return turn
