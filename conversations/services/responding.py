"""Answering a stored turn by calling the bot's model."""

from django.db.models import F
from django.utils import timezone

from conversations.models import Attempt, Exchange, Message, Role, Source, Thread
from conversations.queries.questions import exchanges_of, newest_question
from conversations.queries.window import window_of
from conversations.services import attempts
from conversations.services.attempts import Plan
from conversations.services.decisions import Decision, decide, reply_draft
from conversations.services.driver import Busy, Driver, detached
from conversations.services.threads import lock_thread
from conversations.services.upstreams import require_upstream
from guardian import gate, ladder
from guardian.refusals import Refusal


async def respond(thread: Thread, *, source: Source, user_turn: Message | None = None) -> Decision:
    """Answer a turn, by default the newest. However often it is asked, and from wherever, there is one answer."""
    return await detached(Driver(_Claim(thread, source, user_turn)).run())


class _Claim:
    """Works out the next attempt from those recorded, so that races and restarts cannot add a third."""

    def __init__(self, thread: Thread, source: Source, turn: Message | None) -> None:
        self.thread, self.source, self.turn = thread, source, turn

    def __call__(self) -> Plan | Decision:
        thread, bot = self.thread, self.thread.bot
        lock_thread(thread)
        # Read again each time: a backfill may have moved it.
        self.turn = turn = thread.messages.filter(pk=self.turn.pk).first() if self.turn else newest_question(thread)
        if turn is None:
            raise Refusal(409, "nothing_to_answer", "This thread has no user turn to answer.")
        if answer := _answer_to(thread, turn):
            return Decision(answer)
        if turn.quarantined:
            raise Refusal(409, "nothing_to_answer", "The turn to answer is quarantined, so no model may see it.")
        require_upstream(bot)
        exchange = exchanges_of(thread, turn).filter(reply=None).last() or Exchange(source=self.source)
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
    answer = Message.objects.filter(answered_exchange__user_turn=turn, discarded="").order_by("position").first()
    if answer is None:
        # An imported reply has no exchange, and answers the turn before it.
        later = thread.messages.filter(position__gt=turn.position, discarded="").order_by("position")
        following = later.annotate(exchange=F("answered_exchange")).first()
        answer = following if following and following.role == Role.ASSISTANT and not following.exchange else None
    if answer:
        answer.bot = thread.bot
    return answer
