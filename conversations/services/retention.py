"""Deleting what is older than the owner's retention period."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.models import Alert, Bot, Exchange, Installation, Run, Thread
from conversations.services.batches import in_batches
from conversations.services.erasure import discard_thread, expire_messages

SLICE = 1000
# Longer periods keep everything too, and would overflow a date.
LONGEST_DAYS = 365_000


def prune() -> bool:
    """Delete one slice of what has expired. Return whether there was any."""
    days = Installation.load().retention_days
    if not days:
        return False
    cutoff = timezone.now() - timedelta(days=min(days, LONGEST_DAYS))
    deleted = sum(_prune_messages(bot, cutoff) for bot in Bot.objects.all())
    # Last, since whatever belongs to a message has gone with it by then.
    deleted = deleted or (
        _prune_threads(cutoff)
        + _prune_rows(Alert.objects.filter(created_at__lt=cutoff))
        + _prune_rows(Run.objects.filter(live_until__lt=cutoff))
    )
    return deleted > 0


def _prune_messages(bot: Bot, cutoff: datetime) -> int:
    expired = bot.messages.filter(sent_at__lt=cutoff, thread__loading=False).order_by("sent_at")
    thread_of = dict(expired.values_list("pk", "thread")[:SLICE])
    expire_messages(thread_of)
    _prune_rows(Exchange.objects.filter(thread__in=set(thread_of.values()), created_at__lt=cutoff, reply=None))
    return len(thread_of)


def _prune_threads(cutoff: datetime) -> int:
    emptied = Thread.objects.filter(last_message_at__lt=cutoff, message_count=0, loading=False)
    ids = _slice(emptied)
    for batch in in_batches(ids):
        # Looked up again under the lock, in case someone has just come back to one.
        with transaction.atomic():
            for thread in emptied.filter(pk__in=batch).order_by("pk").select_for_update():
                discard_thread(thread)
    return len(ids)


def _prune_rows(rows: QuerySet[Any]) -> int:
    ids = _slice(rows)
    for batch in in_batches(ids):
        rows.filter(pk__in=batch).delete()
    return len(ids)


def _slice(rows: QuerySet[Any]) -> list[int]:
    return list(rows.order_by().values_list("pk", flat=True)[:SLICE])
