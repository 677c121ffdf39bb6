"""Today's spend, and the caps on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from conversations.models import Bot, Spend
from conversations.queries.installation import installation
from guardian.runs import Stop
from guardian.runs.money import dollars, format_dollars

WARNING_SHARE = Decimal("0.8")


@dataclass(frozen=True)
class Cap:
    """One daily cap, and how much of it is used."""

    stop: Stop
    limit: int | Decimal
    spent: int | Decimal
    # None for the account's cap.
    bot: Bot | None = None

    @property
    def name(self) -> str:
        kind = "token" if self.stop == Stop.DAILY_TOKEN_CAP else "spend"
        return f"{f'{self.bot}’s' if self.bot else 'the account’s'} daily {kind} cap of {self.limit_text}"

    @property
    def limit_text(self) -> str:
        return f"{self.limit:,} tokens" if self.stop == Stop.DAILY_TOKEN_CAP else format_dollars(Decimal(self.limit))

    @property
    def spent_text(self) -> str:
        return f"{self.spent:,}" if self.stop == Stop.DAILY_TOKEN_CAP else format_dollars(Decimal(self.spent))

    @property
    def reached(self) -> bool:
        return self.spent > 0 and self.spent >= self.limit

    @property
    def near(self) -> bool:
        return self.spent > 0 and self.spent >= self.limit * WARNING_SHARE

    @property
    def percent(self) -> int:
        return min(int(100 * self.spent / self.limit), 100) if self.limit else 100


@dataclass(frozen=True)
class Day:
    """One day's spend, of all bots."""

    rows: list[Spend]

    @property
    def tokens(self) -> int:
        return sum(row.tokens for row in self.rows)

    @property
    def cost(self) -> Decimal:
        return dollars(sum(row.nanodollars for row in self.rows))

    @property
    def estimated(self) -> bool:
        return any(row.estimated_tokens for row in self.rows)

    @property
    def unpriced_models(self) -> list[str]:
        return sorted({row.model for row in self.rows if row.unpriced_tokens})

    @property
    def cost_unknown(self) -> bool:
        return bool(self.unpriced_models) and not self.cost

    @property
    def account_cap(self) -> Cap | None:
        limit = installation().daily_spend_cap
        return None if limit is None else Cap(Stop.ACCOUNT_SPEND_CAP, limit, self.cost)

    def bot_caps(self) -> Iterator[Cap]:
        for bot in dict.fromkeys(row.bot for row in self.rows if row.bot):
            own = Day([row for row in self.rows if row.bot_id == bot.pk])
            if bot.daily_token_cap is not None:
                yield Cap(Stop.DAILY_TOKEN_CAP, bot.daily_token_cap, own.tokens, bot)
            if bot.daily_spend_cap is not None and not own.cost_unknown:
                yield Cap(Stop.DAILY_SPEND_CAP, bot.daily_spend_cap, own.cost, bot)


def today() -> date:
    """Caps start again at midnight in the owner's time zone."""
    return datetime.now(installation().zone).date()


def spend_today() -> Day:
    return Day(list(Spend.objects.filter(day=today()).select_related("bot").order_by("bot__name")))
