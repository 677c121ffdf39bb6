"""Long jobs write a little at a time, so that a send never waits long for the database."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import QuerySet

BATCH = 100


def in_batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    """Hand out ids for one transaction each, and make way for other writers in between."""
    for start in range(0, len(ids), BATCH):
        began = time.monotonic()
        yield ids[start : start + BATCH]
        if start + BATCH < len(ids):
            make_way(time.monotonic() - began)


def make_way(seconds_held: float) -> None:
    """SQLite's waiting writers poll for the lock. They would never find it free if the next batch began at once."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min(seconds_held / 2, 0.1))


def delete_rows(rows: QuerySet[Any]) -> None:
    for batch in in_batches(ids_of(rows)):
        rows.model._default_manager.filter(pk__in=batch).delete()


def ids_of(rows: QuerySet[Any]) -> list[int]:
    return list(rows.order_by().values_list("pk", flat=True))
