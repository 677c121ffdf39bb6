"""Claims that last as long as their worker lives.

A mail server or a model may take minutes, but a killed worker's claim should end in seconds. So a lease is short, and
a thread renews it.
"""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import Q, QuerySet
from django.utils import timezone

LEASE = timedelta(seconds=15)
RENEWALS_PER_LEASE = 5

logger = logging.getLogger(__name__)


def unclaimed() -> Q:
    return Q(lease_until=None) | Q(lease_until__lt=timezone.now())


@contextmanager
def hold(row: QuerySet[Any]) -> Iterator[bool]:
    """Claim a `Leased` row for the length of the block. Yields false if another worker has it."""
    holder = uuid.uuid4()
    if not row.filter(unclaimed()).update(lease_holder=holder, lease_until=timezone.now() + LEASE):
        yield False
        return
    mine, done = row.filter(lease_holder=holder), threading.Event()
    renewer = threading.Thread(target=_renew, args=(mine, done), name="lease", daemon=True)
    renewer.start()
    try:
        yield True
    finally:
        done.set()
        renewer.join()
        mine.update(lease_holder=None, lease_until=None)


def _renew(mine: QuerySet[Any], done: threading.Event) -> None:
    while not done.wait(LEASE.total_seconds() / RENEWALS_PER_LEASE):
        try:
            mine.update(lease_until=timezone.now() + LEASE)
        except DatabaseError:
            logger.warning("A lease could not be renewed.", exc_info=True)
        finally:
            connection.close()
