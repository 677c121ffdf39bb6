"""An attempt at a reply against its run's limits and the daily caps."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from conversations.models import Attempt, Bot, Reservation, Run
from conversations.services.inserting import insert, update
from guardian.refusals import Refusal
from guardian.runs import Stop
from guardian.runs.limits import Denial, Limits
from guardian.runs.money import nanodollars
from guardian.runs.tokens import estimate_text
from guardian.usage import Usage

from . import ledger, refusals
from .calls import Quote, describe, meter, refuse_at_cap, settle_call
from .runs import SCRIPTED_WITHIN, find_run, note_stop, request_digest

# How long a run still shows as running between two calls.
BETWEEN_STEPS = timedelta(minutes=2)
LIMITS = ("max_steps", "token_budget", "run_timeout", "stuck_after")
DIGESTS = ("prompt_digest", "request_digest")
ADVANCED = ("started_at", "steps", "listed", "live_until", "scripted", "trail", "results_due", *DIGESTS, *LIMITS)

# Sums, so that a run's parallel calls need not read it first.
ADD_TO_RUN = f"""
    UPDATE {Run._meta.db_table} SET
        tokens = tokens + %s, nanodollars = nanodollars + %s, model_seconds = model_seconds + %s,
        unpriced = unpriced OR %s, estimated = estimated OR %s, listed = listed OR %s, results_due = results_due OR %s,
        input_surplus = COALESCE(%s, input_surplus), answered = %s, replied_at = %s, live_until = %s
    WHERE id = %s
"""


class Allowance(NamedTuple):
    max_tokens: int | None
    # Until the run's deadline.
    seconds: float | None


def admit(attempt: Attempt, *, body: Mapping[str, Any], max_tokens: int | None, run_key: str = "") -> Allowance:
    """Reserve for an unsaved attempt, or raise Refusal. Commit either way, so that a stop and its alert last."""
    bot, now = attempt.thread.bot, timezone.now()
    if bot.paused:
        raise refusals.paused(bot)
    messages = body.get("messages") or ()
    run = find_run(attempt, run_key, messages, now)
    run.bot = bot
    if run.halted:
        raise refusals.stopped(run, bot)
    if run.stopped_by and not bot.observing:
        note_stop(run, Stop(run.stopped_by))
        raise refusals.stopped(run, bot)
    if not run.stopped_by:
        for name in LIMITS:
            setattr(run, name, getattr(bot, name))

    quote = Quote(bot, describe(attempt.model, bot.upstream_url, body), max_tokens or bot.max_output_tokens, run)
    granted = _grant(attempt, run, quote, now)
    seconds = None if bot.observing else bot.run_timeout - run.seconds_at(now)

    if attempt.number == 1:
        run.steps += 1
        run.request_digest = None if run.key else request_digest(attempt.thread, messages)
    run.listed |= bool(run.key) or run.steps > 1
    run.live_until = attempt.lease_until
    if run.pk:
        update(run, *ADVANCED)
    else:
        insert([run])
    attempt.run = run
    quote.hold(attempt, granted, attempt.lease_until)
    return Allowance(granted if granted < quote.max_tokens else max_tokens, seconds)


def _grant(attempt: Attempt, run: Run, quote: Quote, now: datetime) -> int:
    """The call's output cap. A limit that forbids the call stops the run; in observe mode it is only noted."""
    bot = quote.bot
    if run.stopped_by:
        return quote.max_tokens
    # A regeneration is part of the step that it mends.
    is_step = attempt.number == 1
    reached = Limits(bot.max_steps, bot.run_timeout, bot.stuck_after).reached(
        steps=run.steps if is_step else 0, seconds=run.seconds_at(now), trail=run.trail if is_step else ()
    )
    granted = reached or quote.grant()
    if isinstance(granted, int):
        return quote.max_tokens if bot.observing else granted
    if isinstance(granted, Denial) and (granted.crowded or granted.budget.stop != Stop.TOKEN_BUDGET):
        refusal = refuse_at_cap(granted, bot)
        # A cap turns away every chat turn alike. Only a run under way has a story to tell.
        if run.listed and not granted.crowded:
            note_stop(run, granted.budget.stop, observed=bot.observing)
    else:
        note_stop(run, reached or Stop.TOKEN_BUDGET, observed=bot.observing)
        refusal = refusals.stopped(run, bot)
    if bot.observing:
        return quote.max_tokens
    raise refusal


def renew(attempt: Attempt) -> None:
    """Keep a long call's reservation for as long as its lease."""
    if Reservation.objects.filter(pk=attempt.reservation_id or 0).update(expires_at=attempt.lease_until):
        Run.objects.filter(pk=attempt.run_id or 0).update(live_until=attempt.lease_until)


def settle(
    attempt: Attempt, usage: Usage | None, *, generated: int, hung_up: bool = False, timed_out: bool = False
) -> Refusal | None:
    """Count a finished attempt, before it is saved. One that was cut at the deadline stops its run."""
    bot, now = attempt.thread.bot, attempt.finished_at or timezone.now()
    text, hung_up = attempt.message.raw_text if attempt.message else "", hung_up or timed_out
    call = settle_call(bot, attempt, usage, generated=generated, text=text, hung_up=hung_up, model=attempt.model)
    run = attempt.run
    if run is None:
        return None
    replied = attempt.message is not None
    calls_tools = bool(attempt.message and attempt.message.tool_calls)
    answered = replied and not calls_tools and not timed_out
    ledger.execute(
        ADD_TO_RUN,
        (
            attempt.tokens,
            nanodollars(attempt.cost),
            (now - attempt.started_at).total_seconds(),
            attempt.cost is None,
            attempt.estimated,
            calls_tools,
            replied,
            max(usage.input_tokens - call.input_guess, 0) if usage and call.input_guess else None,
            answered,
            ledger.moment(now),
            ledger.moment(now + _pause_expected(run, answered)),
            run.pk,
        ),
    )
    return _time_out(run.pk, bot) if timed_out else None


def _pause_expected(run: Run, answered: bool) -> timedelta:
    if run.key or not answered:
        return BETWEEN_STEPS
    return SCRIPTED_WITHIN if run.scripted else timedelta(0)


def _time_out(run_id: int, bot: Bot) -> Refusal | None:
    run = Run.objects.filter(pk=run_id).first()
    if run and not run.halted:
        note_stop(run, Stop.TIMEOUT)
    return refusals.stopped(run, bot) if run else None


def record(attempt: Attempt, usage: Usage | None) -> None:
    """Count a reply that a REST bot generated itself. It is spent already, so nothing can be refused."""
    bot = attempt.thread.bot
    call = describe(attempt.model or bot.model, bot.upstream_url)
    attempt.estimated = usage is None
    written = estimate_text(attempt.message.raw_text) if attempt.message else 0
    meter(attempt, usage or Usage(0, written), call)
    ledger.charge(bot.pk, call.model, attempt)
