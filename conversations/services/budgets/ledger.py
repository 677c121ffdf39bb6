"""Reservations and spend. Every model call runs these statements, so they skip the ORM's costly query building."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from conversations.models import Installation, Metered, Reservation, Spend
from conversations.queries.prices import Rates
from conversations.queries.spend import today
from guardian.runs.money import dollars, nanodollars

SPEND, HELD = Spend._meta.db_table, Reservation._meta.db_table

LOCK = f"SELECT 1 FROM {Installation._meta.db_table} FOR UPDATE"
# One statement sees a call that is settling either as held or as spent, never as neither.
BALANCE = f"""
    SELECT * FROM (
        SELECT SUM(tokens) FILTER (WHERE bot_id = %(bot)s), SUM(nanodollars) FILTER (WHERE bot_id = %(bot)s),
            SUM(nanodollars)
        FROM {SPEND} WHERE day = %(day)s
    ) AS spent, (
        SELECT SUM(tokens) FILTER (WHERE bot_id = %(bot)s), SUM(nanodollars) FILTER (WHERE bot_id = %(bot)s),
            SUM(nanodollars), SUM(tokens) FILTER (WHERE run_id = %(run)s)
        FROM {HELD} WHERE expires_at > %(now)s
    ) AS held
"""
LAST_PRICED = f"""
    SELECT nanodollars, tokens - unpriced_tokens FROM {SPEND}
    WHERE bot_id = %s AND model = %s AND day >= %s AND nanodollars > 0 ORDER BY day DESC LIMIT 1
"""
HOLD = f"""
    INSERT INTO {HELD} (bot_id, run_id, model, url, input_guess, tokens, nanodollars, expires_at)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s) RETURNING id
"""
RELEASE = f"DELETE FROM {HELD} WHERE id = %s RETURNING model, url, input_guess"
CHARGE = f"""
    INSERT INTO {SPEND} (day, bot_id, model, tokens, estimated_tokens, unpriced_tokens, nanodollars)
    VALUES (%s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (bot_id, model, day) DO UPDATE SET
        tokens = {SPEND}.tokens + excluded.tokens,
        estimated_tokens = {SPEND}.estimated_tokens + excluded.estimated_tokens,
        unpriced_tokens = {SPEND}.unpriced_tokens + excluded.unpriced_tokens,
        nanodollars = {SPEND}.nanodollars + excluded.nanodollars
"""


class Balance(NamedTuple):
    """Today's totals, in tokens and nanodollars: what is settled, and what calls in flight hold."""

    bot_tokens: int = 0
    bot_cost: int = 0
    account_cost: int = 0
    bot_tokens_held: int = 0
    bot_cost_held: int = 0
    account_cost_held: int = 0
    run_tokens_held: int = 0


class Call(NamedTuple):
    model: str
    url: str
    input_guess: int = 0


def lock() -> None:
    """Make capped calls reserve one at a time. On SQLite, every transaction that writes does so already."""
    if connection.features.has_select_for_update:
        execute(LOCK, ())


def balance(bot_id: int, run_id: int | None) -> Balance:
    day = connection.ops.adapt_datefield_value(today())
    totals = execute(BALANCE, {"bot": bot_id, "run": run_id, "day": day, "now": moment(timezone.now())})
    return Balance(*(int(total or 0) for total in totals))


def usual_rates(bot_id: int, model: str) -> Rates | None:
    """What an unlisted model has lately cost per token, if its provider reports costs. Good for reserving only."""
    since = connection.ops.adapt_datefield_value(today() - timedelta(days=30))
    if row := execute(LAST_PRICED, (bot_id, model, since)):
        rate = dollars(row[0]) / row[1]
        return Rates(Decimal(0), rate, rate)
    return None


def hold(bot_id: int, run_id: int | None, call: Call, metered: Metered, until: datetime) -> None:
    (metered.reservation_id,) = execute(
        HOLD, (bot_id, run_id, *call, metered.tokens, nanodollars(metered.cost), moment(until))
    )


def release(metered: Metered) -> Call | None:
    """None if the reservation has expired meanwhile."""
    row, metered.reservation_id = execute(RELEASE, (metered.reservation_id,)), None
    return Call(*row) if row else None


def charge(bot_id: int, model: str, metered: Metered) -> None:
    if tokens := metered.tokens:
        day = connection.ops.adapt_datefield_value(today())
        estimated, unpriced = tokens * metered.estimated, tokens * (metered.cost is None)
        execute(CHARGE, (day, bot_id, model, tokens, estimated, unpriced, nanodollars(metered.cost)))


def moment(time: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(time)


def execute(sql: str, params: Any) -> tuple[Any, ...]:
    """Run one statement and return its first row, if it has one."""
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return (cursor.description and cursor.fetchone()) or ()
