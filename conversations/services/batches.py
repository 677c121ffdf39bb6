"""Long jobs write a little at a time, so that a send never waits long for the database."""

import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import accumulate
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.db.models.functions import Coalesce, Length
from django.utils import timezone

from conversations.models import Exchange, Message

BATCH = 100
# Fingerprinting takes time by the character, and runaways are long.
BATCH_CHARS = 40_000
# Beside live traffic, a job that nobody waits for writes less at a time and rests this many times as long.
GENTLE_CHARS = 5000
GENTLE_REST = 3
LIVE_FOR = timedelta(seconds=10)


def in_batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    """Hand out ids for one transaction each, and make way for other writers in between."""
    return _paced(_slices(ids))


def message_batches(message_ids: Sequence[int]) -> Iterator[Sequence[int]]:
    """The same for messages, with fewer to a batch where they are long."""
    return _paced(batch for ids in _slices(message_ids) for batch in _by_length(ids))


def next_batch(rows: QuerySet[Any], *, gently: bool) -> list[int]:
    """The ids of the first rows that make one batch. Each row has a message."""
    lengths = rows.values_list("pk", Length(Coalesce("message__raw", "message__content")))
    return _fitting(list(lengths[:BATCH]), GENTLE_CHARS if gently else BATCH_CHARS)


def has_live_traffic() -> bool:
    """Whether sends compete just now for SQLite's one write lock, or for the cores that PostgreSQL runs on."""
    newest = Exchange.objects.order_by("-pk").values_list("created_at", flat=True).first()
    return newest is not None and timezone.now() - newest < LIVE_FOR


def make_way(seconds_held: float, *, gently: bool = False) -> None:
    """SQLite's waiting writers poll for the lock. They would never find it free if the next batch began at once."""
    if (gently or connection.vendor == "sqlite") and not connection.in_atomic_block:
        time.sleep(GENTLE_REST * seconds_held if gently else min(seconds_held / 2, 0.1))


def delete_rows(rows: QuerySet[Any]) -> None:
    for batch in in_batches(ids_of(rows)):
        rows.model._default_manager.filter(pk__in=batch).delete()


def ids_of(rows: QuerySet[Any]) -> list[int]:
    return list(rows.order_by().values_list("pk", flat=True))


def _slices(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))


def _by_length(message_ids: Sequence[int]) -> Iterator[list[int]]:
    messages = Message.objects.filter(pk__in=message_ids).order_by("pk")
    lengths = list(messages.values_list("pk", Length(Coalesce("raw", "content"))))
    while batch := _fitting(lengths, BATCH_CHARS):
        yield batch
        del lengths[: len(batch)]


def _fitting(lengths: list[tuple[int, int]], chars: int) -> list[int]:
    count = sum(total <= chars for total in accumulate(length for _, length in lengths))
    return [id for id, _ in lengths[: count or 1]]


def _paced(batches: Iterable[Sequence[int]]) -> Iterator[Sequence[int]]:
    held = 0.0
    for batch in batches:
        make_way(held)
        began = time.monotonic()
        yield batch
        held = time.monotonic() - began
