"""One model call against the budgets, whoever makes it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.utils import timezone

from conversations.models import Bot, Metered, Run
from conversations.models.spend import MODEL_CHARS
from conversations.queries import prices
from conversations.queries.installation import installation
from conversations.queries.spend import Cap
from guardian.refusals import Refusal
from guardian.runs import Stop
from guardian.runs.limits import Budget, Denial, grant
from guardian.runs.money import dollars
from guardian.runs.tokens import estimate_input, estimate_length, estimate_text
from guardian.text import storable
from guardian.usage import MAX_COST, MAX_TOKENS, Usage

from . import ledger, refusals
from .ledger import Call

COST_PLACES = Decimal("1e-8")


@dataclass
class Quote:
    """A call that is about to be made."""

    bot: Bot
    call: Call
    max_tokens: int
    run: Run | None = None
    input_tokens: int = field(init=False)
    input_cost: Decimal | None = field(init=False, default=None)
    token_cost: Decimal = field(init=False, default=Decimal(0))

    def __post_init__(self) -> None:
        self.max_tokens = min(self.max_tokens, MAX_TOKENS)
        self.input_tokens = self.call.input_guess + (self.run.input_surplus if self.run else 0)
        call = self.call
        if rates := prices.rates(call.url, call.model, self.input_tokens) or ledger.usual_rates(
            self.bot.pk, call.model
        ):
            self.input_cost, self.token_cost = rates.call + rates.input * self.input_tokens, rates.output

    def grant(self, *, divisible: bool = True) -> int | Denial:
        """The output cap that fits every budget. Call `hold` in the same transaction."""
        return grant(self.max_tokens, self._budgets(), divisible=divisible)

    def hold(self, metered: Metered, max_tokens: int, until: datetime) -> None:
        metered.input_tokens, metered.output_tokens, metered.estimated = self.input_tokens, max_tokens, True
        metered.cost = None if self.input_cost is None else _rounded(self.input_cost + self.token_cost * max_tokens)
        ledger.hold(self.bot.pk, self.run.pk if self.run else None, self.call, metered, until)

    def _budgets(self) -> Iterator[Budget]:
        bot, run, account = self.bot, self.run, installation()
        account_cap = account.daily_spend_cap if account.spend_cap_confirmed else None
        is_capped = bot.daily_token_cap is not None or (
            self.input_cost is not None and (bot.daily_spend_cap is not None or account_cap is not None)
        )
        if is_capped:
            ledger.lock()
        run_id = run.pk if run else None
        used = ledger.balance(bot.pk, run_id) if is_capped or run_id else ledger.Balance()
        if run:
            yield Budget(Stop.TOKEN_BUDGET, bot.token_budget, run.tokens, self.input_tokens, 1, used.run_tokens_held)
        if bot.daily_token_cap is not None:
            yield Budget(
                Stop.DAILY_TOKEN_CAP, bot.daily_token_cap, used.bot_tokens, self.input_tokens, 1, used.bot_tokens_held
            )
        for stop, cap, spent, held in (
            (Stop.DAILY_SPEND_CAP, bot.daily_spend_cap, used.bot_cost, used.bot_cost_held),
            (Stop.ACCOUNT_SPEND_CAP, account_cap, used.account_cost, used.account_cost_held),
        ):
            if cap is not None and self.input_cost is not None:
                yield Budget(stop, cap, dollars(spent), self.input_cost, self.token_cost, dollars(held))


def describe(model: str, url: str, body: Mapping[str, Any] | None = None) -> Call:
    return Call(storable(model[:MODEL_CHARS]), url, estimate_input(body) if body else 0)


def reserve(bot: Bot, metered: Metered, *, model: str, body: Mapping[str, Any], max_tokens: int, url: str = "") -> None:
    """Reserve for a call outside any run, whole or not at all, or raise Refusal.

    The judge gives its own `url`. Its calls are Guardian's, so caps hold for them in observe mode too.
    """
    if bot.paused:
        raise refusals.paused(bot)
    with transaction.atomic(savepoint=False):
        quote = Quote(bot, describe(model, url or bot.upstream_url, body), max_tokens)
        granted = max_tokens if bot.observing and not url else quote.grant(divisible=False)
        if not isinstance(granted, Denial):
            quote.hold(metered, granted, timezone.now() + timedelta(seconds=bot.total_timeout))
            return
        refusal = refuse_at_cap(granted, bot)
    raise refusal


def refuse_at_cap(denial: Denial, bot: Bot) -> Refusal:
    budget = denial.budget
    if denial.crowded:
        return refusals.crowded(budget, bot)
    cap = Cap(budget.stop, budget.limit, budget.spent, None if budget.stop == Stop.ACCOUNT_SPEND_CAP else bot)
    refusals.alert_refusal(cap)
    return refusals.capped(cap, bot)


def settle_call(
    bot: Bot,
    metered: Metered,
    usage: Usage | None,
    *,
    generated: int = 0,
    text: str = "",
    hung_up: bool = False,
    model: str = "",
) -> Call:
    """Turn a reservation into spend. `model` is the one that answered.

    Without usage, the output is estimated from the number of characters `generated` and from the reply's `text`.
    """
    with transaction.atomic(savepoint=False):
        call = ledger.release(metered) or describe(model, bot.upstream_url)
        if usage is None and hung_up:
            metered.at_reservation = True
        elif usage is None and not generated:
            metered.input_tokens, metered.output_tokens, metered.cost, metered.estimated = 0, 0, Decimal(0), False
        else:
            metered.estimated = usage is None
            meter(metered, usage or _estimate(metered, generated, text), call, model)
        ledger.charge(bot.pk, call.model, metered)
    return call


def _estimate(reserved: Metered, generated: int, text: str) -> Usage:
    written = max(estimate_length(generated), estimate_text(text))
    return Usage(reserved.input_tokens or 0, min(written, reserved.output_tokens or 0))


def meter(metered: Metered, usage: Usage, call: Call, answered_as: str = "") -> None:
    metered.input_tokens, metered.output_tokens, cost = usage.input_tokens, usage.output_tokens, usage.cost
    if cost is None and (price := prices.pricing(call.url, call.model) or prices.pricing(call.url, answered_as)):
        cost = price(usage)
    metered.cost = None if cost is None else _rounded(cost)


def _rounded(cost: Decimal) -> Decimal:
    return min(cost, Decimal(MAX_COST)).quantize(COST_PLACES)
