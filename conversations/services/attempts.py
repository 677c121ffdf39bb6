"""The two short transactions around a model call: one begins an attempt, and one finishes it."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from http import HTTPStatus

from django.db import transaction
from django.utils import timezone

from conversations.models import Attempt, Bot, Exchange, Message, Metered
from conversations.queries.installation import thresholds_for
from conversations.services import budgets
from conversations.services.decisions import Decision, decide
from conversations.services.inserting import insert, update
from conversations.services.replies import Draft, store_turn
from conversations.services.threads import try_lock_thread
from guardian import gate, ladder
from guardian.refusals import Refusal
from guardian.text import storable
from guardian.upstream import UpstreamError
from guardian.upstream.completion import Json
from guardian.upstream.quirks import own_cap
from guardian.usage import Usage
from guardian.window import Turn

# Renewed while the call lasts, so that a crash holds nobody up for long.
LEASE = timedelta(seconds=20)
# Finish reasons of Guardian's own, beside the provider's.
GATE, CLIENT, DEADLINE, REFUSED, ERROR = "gate", "client", "deadline", "refused", "error"
METERED = [field.name for field in Metered._meta.fields]
FINISHED = ("finished_at", "finish_reason", "error", "model", "provider", "message", *METERED)


@dataclass
class Plan:
    """An attempt that is about to be made."""

    exchange: Exchange
    number: int
    # The request, without its messages.
    parameters: Json
    window: list[Turn]
    run_key: str = ""

    @property
    def bot(self) -> Bot:
        return self.exchange.thread.bot

    @property
    def body(self) -> Json:
        return self.parameters | {"messages": [turn.message for turn in self.window]}

    @property
    def wants_json(self) -> bool:
        return asks_for_json(self.parameters)


@dataclass(frozen=True)
class Begun:
    plan: Plan
    attempt: Attempt
    allowance: budgets.Allowance
    thresholds: gate.Thresholds


@dataclass(frozen=True)
class Ending:
    """How a model call went."""

    draft: Draft
    usable: bool
    reason: str
    received_chars: int
    usage: Usage | None
    error: UpstreamError | None
    at: datetime = field(default_factory=timezone.now)

    @property
    def hung_up(self) -> bool:
        """Guardian ended the call, so the provider may have gone on generating, and billing."""
        timed_out = self.error is not None and self.error.status == HTTPStatus.GATEWAY_TIMEOUT
        return self.reason in (GATE, CLIENT) or (self.reason == ERROR and timed_out)

    @property
    def leaves_no_reply(self) -> bool:
        """The call failed, or its caller left before there was anything worth sending."""
        if self.reason == CLIENT:
            return not (self.usable and self.draft.text)
        return self.error is not None or self.reason == DEADLINE


def asks_for_json(request: Json) -> bool:
    return (request.get("response_format") or {}).get("type") in ("json_object", "json_schema")


def new_attempt(exchange: Exchange, number: int, window: list[Turn], model: str) -> Attempt:
    ids = [id for turn in window for id in turn.ids]
    return Attempt(
        exchange=exchange,
        thread=exchange.thread,
        number=number,
        model=storable(model[: Message.NAME_CHARS]),
        window=ids,
        window_floor=min(ids, default=None),
    )


def begin(claim: Callable[[], Plan | Decision]) -> Begun | Decision:
    """Claim an attempt and reserve for it. `claim` locks the thread, and may find that no call is needed."""
    with transaction.atomic():
        plan = claim()
        if isinstance(plan, Decision):
            return plan
        try:
            return _admit(plan)
        except Refusal as caught:
            # The transaction still commits, so that the stop and its alert last.
            refusal = caught
    raise refusal


def _admit(plan: Plan) -> Begun:
    bot = plan.bot
    attempt = new_attempt(plan.exchange, plan.number, plan.window, plan.parameters.get("model") or "")
    attempt.lease_until = attempt.started_at + LEASE
    cap = own_cap(plan.parameters) or (None if bot.observing else bot.max_output_tokens)
    allowance = budgets.admit(attempt, body=plan.body, max_tokens=cap, run_key=plan.run_key)
    if plan.exchange.pk is None:
        insert([plan.exchange])
    insert([attempt])
    return Begun(plan, attempt, allowance, thresholds_for(bot))


def renew(attempt: Attempt) -> None:
    attempt.lease_until = timezone.now() + LEASE
    update(attempt, "lease_until")
    budgets.renew(attempt)


def finish(begun: Begun, ending: Ending) -> Decision | Refusal | None:
    """Store what came and settle for it. Only a call that ran its course, or that the gate ended, is decided on."""
    # Copies, so that a transaction that fails leaves nothing half changed for the next try.
    attempt, draft = copy(begun.attempt), replace(ending.draft)
    attempt.finished_at, attempt.finish_reason = ending.at, storable(ending.reason[:32])
    attempt.error = storable(ending.error.message) if ending.error else ""
    attempt.model = draft.model = storable(draft.model[: Message.NAME_CHARS]) or attempt.model
    attempt.provider = storable(draft.provider[: Message.NAME_CHARS])
    with transaction.atomic():
        exists = try_lock_thread(attempt.thread)
        decision = _store(begun.plan, attempt, draft, ending) if exists else None
        refusal = budgets.settle(
            attempt,
            ending.usage,
            generated=ending.received_chars,
            hung_up=ending.hung_up,
            timed_out=ending.reason == DEADLINE,
        )
        if not exists:
            return Refusal(410, "thread_erased", "The thread was erased while its reply was being written.")
        update(attempt, *FINISHED)
    return refusal or decision


def finish_again(begun: Begun, ending: Ending) -> Decision | Refusal | None:
    """Finish after the database was lost, which may have been just after it committed."""
    done = Attempt.objects.filter(pk=begun.attempt.pk, finished_at=ending.at).select_related("message__bot").first()
    if done is None:
        return finish(begun, ending)
    return Decision(done.message) if done.message and not ending.leaves_no_reply else None


def _store(plan: Plan, attempt: Attempt, draft: Draft, ending: Ending) -> Decision | None:
    if ending.leaves_no_reply or _was_taken_over(attempt):
        if draft.text:
            draft.discarded = Message.Discarded.FAILED
            attempt.message = store_turn(draft)
        return None
    may_regenerate = attempt.number < ladder.MAX_ATTEMPTS
    rung = ladder.next_rung(usable=ending.usable, may_regenerate=may_regenerate, wants_json=plan.wants_json)
    decision = decide(plan.exchange, draft, rung, is_second=attempt.number > 1)
    attempt.message = decision.message
    return decision


def _was_taken_over(attempt: Attempt) -> bool:
    """A process that stalled past its lease was taken for dead, and another may have carried on in its place."""
    if attempt.lease_until > timezone.now():
        return False
    exchange = Exchange.objects.filter(pk=attempt.exchange_id)
    return exchange.exclude(reply=None).exists() or exchange.filter(attempts__number__gt=attempt.number).exists()
