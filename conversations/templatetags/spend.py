"""Money, runs and today's spend in pages."""

from decimal import Decimal
from typing import Any

from django import template
from django.utils.html import format_html

from conversations.models import Run, RunState
from conversations.queries.installation import installation
from conversations.queries.spend import Cap, spend_today
from guardian.runs.money import format_dollars

register = template.Library()

STATE_TONES = {RunState.RUNNING: "info", RunState.MODEL: "good", RunState.IDLE: "", RunState.OWNER: "warn"}


@register.filter
def dollars(amount: Decimal | None) -> str:
    return "unknown" if amount is None else format_dollars(amount)


@register.filter
def run_cost(run: Run) -> str:
    return f"{dollars(run.priced_cost)}+" if run.unpriced and run.priced_cost else dollars(run.cost)


@register.filter
def cap_tone(cap: Cap | None) -> str:
    return "" if cap is None else "bad" if cap.reached else "warn" if cap.near else ""


@register.simple_tag
def run_badge(run: Run) -> str:
    state = run.state
    if run.observed:
        return format_html('<span class="badge warn outline">Would have stopped: {}</span>', state.label.lower())
    return format_html('<span class="badge {}">{}</span>', STATE_TONES.get(state, "bad"), state.label)


@register.simple_tag
def todays_spend() -> dict[str, Any]:
    day, account = spend_today(), installation()
    bot_caps = list(day.bot_caps())
    return {
        "day": day,
        "cap": day.account_cap,
        "confirmed": account.spend_cap_confirmed,
        "typed_cap": "" if account.daily_spend_cap is None else f"{account.daily_spend_cap.normalize():f}",
        "bot_caps": bot_caps,
        "near_caps": [cap for cap in (day.account_cap, *bot_caps) if cap and cap.near],
    }
