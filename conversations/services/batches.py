"""Long jobs write a little at a time, so that a send never waits long for the database."""

import time
from collections.abc import Iterator, Sequence

from django.db import connection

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
