"""Noticing trouble that no single reply shows: a thread that keeps tripping, and a jump in a bot's trip rate."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.utils import timezone

from conversations.models import Alert, Bot, Message, Outbox, Review, Role, Thread
from conversations.queries.alerts import live_replies
from conversations.services.alerts import record_alert

# A reply is dated a moment before it is committed, so each look overlaps the last.
OVERLAP = timedelta(seconds=30)

THREAD_REPLIES = 10
THREAD_TRIPS = 3
THREAD_REST = timedelta(hours=1)

RATE_REPLIES = 200
RATE_WINDOW = timedelta(hours=1)
RATE_REST = timedelta(hours=6)
USUAL_WINDOW = timedelta(days=7)
LOWEST_USUAL_RATE = 0.01
# A jump is this many times the expected trips, plus a margin that keeps a few unlucky replies from counting.
JUMP_FACTOR = 3
JUMP_MARGIN = 5


def watch_trips() -> None:
    """Look at the threads and bots that have tripped since the last look, however long ago that was."""
    now, since = timezone.now(), Outbox.load().watched_until - OVERLAP
    trips = live_replies().filter(flagged=True, tripped=True, sent_at__gt=since)
    places = set(trips.values_list("bot", "thread"))
    if not places:
        return
    rested = ~Exists(_raised(Alert.Kind.THREAD_TRIPPING, now - THREAD_REST).filter(thread=OuterRef("pk")))
    threads = Thread.objects.filter(rested, pk__in=trips.values("thread"), trip_count__gte=THREAD_TRIPS)
    for thread in threads.select_related("bot"):
        _watch_thread(thread)
    for bot in Bot.objects.filter(pk__in={bot for bot, _ in places}):
        if not _raised(Alert.Kind.TRIP_RATE, now - RATE_REST).filter(bot=bot).exists():
            _watch_rate(bot, now)
    Outbox.change(watched_until=now)


def _raised(kind: str, since: datetime) -> QuerySet[Alert]:
    return Alert.objects.filter(kind=kind, created_at__gt=since)


def _first_tries(replies: QuerySet[Message]) -> QuerySet[Message]:
    """One message for each exchange: a regeneration only ever follows a first try that tripped."""
    return replies.filter(role=Role.ASSISTANT, attempt__number=1).only("tripped", "review", "sent_at", "thread", "bot")


def _trips(replies: list[Message]) -> list[Message]:
    return [reply for reply in replies if reply.tripped and reply.review != Review.FALSE_ALARM]


def _watch_thread(thread: Thread) -> None:
    last = thread.alerts.filter(kind=Alert.Kind.THREAD_TRIPPING).order_by("id").last()
    fresh = thread.messages.filter(sent_at__gt=last.created_at) if last else thread.messages.all()
    replies = list(_first_tries(fresh).order_by("-position")[:THREAD_REPLIES])
    trips = _trips(replies)
    if len(trips) >= THREAD_TRIPS:
        record_alert(
            Alert.Kind.THREAD_TRIPPING,
            thread=thread,
            message=trips[0],
            summary=f"{len(trips)} of its last {len(replies)} replies tripped. Its history may be poisoned.",
            once=f"tripping:{thread.pk}:{last.pk if last else 0}",
            began_at=trips[THREAD_TRIPS - 1].sent_at,
        )


def _watch_rate(bot: Bot, now: datetime) -> None:
    recent = _first_tries(bot.messages.filter(sent_at__gt=now - RATE_WINDOW))
    replies = list(recent.order_by("-sent_at")[:RATE_REPLIES])
    trips = _trips(replies)
    if len(trips) <= JUMP_MARGIN:
        return
    rate, usual = len(trips) / len(replies), _usual_rate(bot, now)
    if len(trips) >= JUMP_FACTOR * max(usual or 0, LOWEST_USUAL_RATE) * len(replies) + JUMP_MARGIN:
        last = bot.alerts.filter(kind=Alert.Kind.TRIP_RATE).order_by("created_at").last()
        before = "" if usual is None else f", against {usual:.1%} in the week before"
        record_alert(
            Alert.Kind.TRIP_RATE,
            bot=bot,
            summary=f"{len(trips)} of its last {len(replies)} replies tripped: {rate:.0%}{before}.",
            once=f"rate:{bot.pk}:{last.pk if last else 0}",
            began_at=trips[JUMP_MARGIN].sent_at,
        )


def _usual_rate(bot: Bot, now: datetime) -> float | None:
    # Tallies are hourly, so the hour that the window begins in is left out too.
    week = bot.tallies.filter(hour__range=(now - USUAL_WINDOW, now - RATE_WINDOW - timedelta(hours=1)))
    totals = dict(week.filter(counter__in=["replies", "tripped"]).values_list("counter").annotate(Sum("count")))
    return totals.get("tripped", 0) / totals["replies"] if totals.get("replies") else None
