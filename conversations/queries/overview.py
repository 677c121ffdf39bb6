"""The overview's figures. They come from the hourly tallies, so their cost does not grow with the messages."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from django.db.models import Count, F, Q, QuerySet, Sum

from conversations.models import Bot, Message, Outcome, Role, Tally, Thread
from conversations.queries.periods import Period
from conversations.queries.threads import with_opening
from conversations.queries.visible import visible_threads

ROUTES_LISTED, THREADS_LISTED = 8, 5
# Counts of rows stop here, and are shown as "or more".
MOST_COUNTED = 1000
# A model stands out if it trips this often, at this share of its replies, and this many times as much as the others.
OUTLIER_TRIPS, OUTLIER_RATE, OUTLIER_FACTOR = 5, 0.05, 3
OUTCOMES = (Outcome.HEALED, Outcome.REGENERATED, Outcome.FALLBACK)
CHARTED = ("replies", "tripped", *(f"outcome:{outcome}" for outcome in OUTCOMES))


@dataclass
class Counts:
    counters: Counter[str] = field(default_factory=Counter)

    @property
    def replies(self) -> int:
        return self.counters["replies"]

    @property
    def tripped(self) -> int:
        return self.counters["tripped"]

    @property
    def rate(self) -> float | None:
        return self.tripped / self.replies if self.replies else None

    @property
    def outcomes(self) -> dict[str, int]:
        """What became of the replies that tripped."""
        return {outcome: self.counters[f"outcome:{outcome}"] for outcome in OUTCOMES}

    @property
    def rules(self) -> list[tuple[str, int]]:
        ranked = self.counters.most_common()
        return [(name.removeprefix("rule:"), count) for name, count in ranked if name.startswith("rule:") and count]


@dataclass(frozen=True)
class Bar:
    start: datetime
    end: datetime
    counts: Counts


@dataclass(frozen=True)
class Route:
    """One model as one provider serves it."""

    model: str
    provider: str
    counts: Counts
    others: Counts

    @property
    def stands_out(self) -> bool:
        if self.counts.rate is None or self.others.rate is None or self.others.replies < self.counts.tripped:
            return False
        bar = max(OUTLIER_RATE, OUTLIER_FACTOR * self.others.rate)
        return self.counts.tripped >= OUTLIER_TRIPS and self.counts.rate >= bar


@dataclass(frozen=True)
class Figures:
    total: Counts
    bars: list[Bar]
    routes: list[Route]


@dataclass(frozen=True)
class Backlog:
    """Flagged replies that nobody has reviewed."""

    replies: int
    fallbacks: int

    @property
    def or_more(self) -> bool:
        return self.replies == MOST_COUNTED


def figures(period: Period, bot: Bot | None) -> Figures:
    tallies = _tallies(period, bot)

    bars = [Bar(start, end, Counts()) for start, end in pairwise(period.edges)]
    # One row an hour, since reading a row's time costs more than summing it.
    sums = {f"sum_{place}": Sum("count", filter=Q(counter=name), default=0) for place, name in enumerate(CHARTED)}
    for hour, *hourly in tallies.values_list("hour").annotate(**sums):
        counters = bars[bisect_right(period.edges, hour) - 1].counts.counters
        for name, count in zip(CHARTED, hourly, strict=True):
            counters[name] += count

    total, by_route = Counts(), defaultdict[tuple[str, str], Counts](Counts)
    for model, provider, counter, count in tallies.values_list("model", "provider", "counter").annotate(Sum("count")):
        by_route[model, provider].counters[counter] += count
        total.counters[counter] += count
    routes = [
        Route(model, provider, counts, Counts(total.counters - counts.counters))
        for (model, provider), counts in sorted(by_route.items())
        if counts.replies
    ]
    routes.sort(key=lambda route: (route.stands_out, route.counts.tripped, route.counts.replies), reverse=True)
    return Figures(total, bars, routes)


def backlog(bot: Bot | None) -> Backlog:
    waiting = Message.objects.filter(flagged=True, review="", **_of(bot)).order_by("-sent_at", "-id")
    newest = waiting.only("outcome")[:MOST_COUNTED]
    return Backlog(**newest.aggregate(replies=Count("pk"), fallbacks=Count("pk", filter=Q(outcome=Outcome.FALLBACK))))


def tripping_threads(period: Period, bot: Bot | None) -> list[Thread]:
    """Of the threads that tripped most lately, those that have done so most often."""
    tripped = visible_threads().filter(last_tripped_at__gte=period.start, last_tripped_at__lt=period.end, **_of(bot))
    lately = tripped.order_by("-last_tripped_at", "-id").values("pk")[:MOST_COUNTED]
    worst = Thread.objects.filter(pk__in=lately, trip_count__gt=1).order_by("-trip_count", "-last_tripped_at")
    return list(with_opening(worst).prefetch_related("bot")[:THREADS_LISTED])


def newest_reply_at(bot: Bot | None) -> datetime | None:
    replies = Message.objects.filter(role=Role.ASSISTANT, **_of(bot))
    return replies.order_by("-sent_at").values_list("sent_at", flat=True).first()


def _tallies(period: Period, bot: Bot | None) -> QuerySet[Tally]:
    rows = Tally.objects.filter(hour__gte=period.start, hour__lt=period.end)
    # Adding zero keeps SQLite on the index by time. The bot's index would lead it through the bot's whole history.
    return rows.alias(owner=F("bot_id") + 0).filter(owner=bot.pk) if bot else rows


def _of(bot: Bot | None) -> dict[str, Bot]:
    return {"bot": bot} if bot else {}
